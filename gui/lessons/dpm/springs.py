"""One detection as a puppet: pull a part, and watch the score or the predicted box follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.geometry import box_at
from algorithms.boxes.nms import NMS
from algorithms.dpm.anatomy import Anatomy, Window, dissect
from algorithms.dpm.hypotheses import BOXES, PARTS
from algorithms.dpm.model import FILTERS
from algorithms.dpm.places import best_window, centres
from algorithms.dpm.scoring import TRANSFORM
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.dpm.chosen import CHOSEN_PART, CHOSEN_WINDOW, chosen_part, window_page
from gui.lessons.dpm.drawing import coil, on_parts, puppet, signed
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.filters import CHOSEN, PART, ROOT, SPRING, filter_glyphs
from gui.shell.sheets import Canvas, Column, PictureCanvas, Plot, Row, Sheet, Timeline, picture_of
from gui.state.actions import Animate, Reply, Select
from gui.state.selection import Field, Latest, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    Drag,
    Label,
    Later,
    Layer,
    Lines,
    Points,
    Rule,
    number,
    plural,
    tint,
)
from gui.views.contact_sheet import around
from gui.views.formula import telling_apart

PULLED = Field[tuple[int, float, float] | None]("pulled", None)  # The held part, and its centre.
_DETAIL = Detail("parts", "all the numbers")
_SNAP = 0.35  # s that a released part takes to spring back
_OVERSHOOT = 1.7  # It passes its place by a tenth of the way.
_ROOM = 0.1  # around the root, as a share of its longer side
_WORTH_SPAN = 1.0  # How far below its best the colours of a part's worth reach.
_EXAMPLES = 6
_EDGES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class _Pose:
    best: Anatomy
    now: Anatomy  # `best` itself, unless the part is being pulled.
    part: int

    @property
    def extent(self) -> Array:
        """It ignores the parts, so that it holds still under a drag."""
        extent = around(self.best.root_box, _ROOM)
        wider = max((extent[3] - extent[1]) * 1.5 - (extent[2] - extent[0]), 0) / 2
        return extent + np.array([-wider, 0, wider, 0])

    def close_up(self, run: Run, caption: str, *marks: Layer) -> Canvas:
        layers, boxes = (picture_of(run, 0.3), *marks), self.best.part_boxes
        drag, hover = partial(_drag, boxes), partial(_hover, boxes)
        return Canvas("close_up", caption, *layers, extent=self.extent, drag=drag, hover=hover)


def _sheet(
    draw: Callable[[Run, _Pose], tuple[Canvas, Plot, str]],
    compare: Callable[[Run, _Pose], tuple[Canvas, Canvas]],
    run: Run,
    selection: Selection,
    anatomy: Anatomy,
) -> Sheet:
    windows, kept, timeline = run[PARTS].windows, run[NMS].kept, None
    if len(windows):
        rank = int((windows == anatomy.window).all(axis=1).argmax())
        timeline = Timeline(rank, len(windows), "candidate", _seek, rate=1, beats=kept.tolist())
    pose = _Pose(anatomy, anatomy, chosen_part(anatomy, selection))
    if selection[CHOSEN_PART] is None and len(anatomy.springs):
        pose = replace(pose, part=int(_gains(anatomy).argmax()))
    if (pulled := selection[PULLED]) and pulled[0] < len(anatomy.springs):
        pose = _Pose(anatomy, anatomy.moved(pulled[0], np.array(pulled[1:])), pulled[0])
    roots, middles = run[PARTS].detections.boxes[kept], centres(run[PARTS].filter_boxes[kept, 0])

    def click(point: Point) -> Reply:
        x, y = point if (index := box_at(roots, *point)) is None else middles[index]
        return CHOSEN_WINDOW.to(("near", x, y))

    picture = PictureCanvas(
        "picture",
        f"{plural(len(windows), 'root')} passed. Pick one",
        picture_of(run, 0.15),
        Boxes(roots[:200], width=1.5),
        Boxes(anatomy.root_box, ROOT, width=2.5),
        click=click,
    )
    close_up, plot, formula = draw(run, pose)
    layout = Row((close_up, 3), (Column(picture, plot), 2))
    if not _DETAIL.wanted(selection) and len(anatomy.springs):
        before, after = compare(run, pose)
        layout = Row((before, 3), (after, 3), (picture, 2), fixed=True)
    return _DETAIL.offered(Sheet(layout, formula, timeline), selection)


def _rigid(anatomy: Anatomy) -> Anatomy:
    """Put every part back on its anchor."""
    for part, centre in enumerate(centres(anatomy.anchor_boxes)):
        anatomy = anatomy.moved(part, centre)
    return anatomy


def _gains(anatomy: Anatomy) -> Array:
    """Give (parts,) what each has won by moving."""
    return anatomy.appearance - anatomy.deformation - _rigid(anatomy).appearance


def _settling(run: Run, pose: _Pose) -> tuple[Canvas, Canvas]:
    """One part, on its anchor and where it is now."""
    now, part, rigid = pose.now, pose.part, _rigid(pose.best)
    home, box = rigid.part_boxes[part], now.part_boxes[part]
    focus = around(np.r_[home, pose.best.part_boxes[part]].reshape(2, 4), 0.55)

    def marks(anatomy: Anatomy, *more: Layer) -> tuple[Layer, ...]:
        at, fit = anatomy.part_boxes[part], number(anatomy.appearance[part], 2, sign=True)
        return (
            picture_of(run, 0.1),
            *more,
            Boxes(at, CHOSEN, width=5),
            Points(centres(home), SPRING, size=14, shape="square"),
            Label(centres(at)[0], at[1], f"fit {fit}", CHOSEN, anchor=(0.5, 1.1), size=1.3),
        )

    cost = f"spring {number(-now.deformation[part], 2, sign=True)}"
    spring = (
        Boxes(home, SPRING, width=1.5, opacity=0.7),
        Lines(coil(centres(home), centres(box), now.fine.stride * 0.9), SPRING, width=4),
        Points(centres(box), CHOSEN, size=14),
        Label(centres(box)[0], max(box[3], home[3]), cost, SPRING, anchor=(0.5, -0.1), size=1.3),
    )
    panel = partial(Canvas, focus=focus, camera="part")
    drag = partial(_drag, pose.best.part_boxes, held=part)
    return (
        panel("before", f"Part {part + 1}, held at its usual place", *marks(rigid)),
        panel("close_up", "Free to move: drag it", *marks(now, *spring), drag=drag),
    )


def _correcting(run: Run, pose: _Pose) -> tuple[Canvas, Canvas]:
    """The root's box, and the one that the parts predict."""
    now, size, predict = pose.now, run[INPUT].size, bool(run.settings["box_prediction"])
    root, (box, _) = clip(now.root_box, *size), now.predicted_box(size, predict)
    edge = int(np.abs(box - root).argmax())
    start, end = centres(root), centres(root)
    start[edge % 2], end[edge % 2] = root[edge], box[edge]
    moved = f"{_EDGES[edge]} edge moves {abs(box[edge] - root[edge]):.0f} px"
    x, y = centres(pose.best.root_box)
    reach = float((pose.best.root_box[2:] - pose.best.root_box[:2]).max()) * 0.65
    panel = partial(Canvas, focus=(x - reach, y - reach, x + reach, y + reach), camera="box")
    above = edge != 3
    height = min(box[1], root[1]) if above else max(box[3], root[3])
    photo = picture_of(run, 0.1)
    return panel(
        "before", "Before: a fixed shape", photo, Boxes(root, ROOT, width=4, name="root")
    ), panel(
        "close_up",
        "After: moved by the parts" if predict else "Box prediction is off",
        photo,
        Boxes(root, ROOT, width=1.5, opacity=0.7),
        Points(centres(now.part_boxes), PART, size=10, name="parts"),
        Boxes(box, width=4, name="predicted"),
        Lines(np.r_[start, end], "truth", width=4, arrows=True),
        Label(x, height, moved, "kept", anchor=(0.5, 1.1 if above else -0.1), bold=True),
        drag=partial(_drag, pose.best.part_boxes),
    )


def _sure(run: Run) -> Array:
    """Give (candidates,) bool: those well above the threshold."""
    scores, threshold = run[PARTS].detections.scores, float(run.settings["score_threshold"])
    return scores >= (scores.max(initial=-np.inf) + 2 * threshold) / 3


def _most_gained(run: Run) -> Window:
    """Of a few sure detections, the one in which a part wins most by moving."""
    kept = run[NMS].kept[:_EXAMPLES]
    windows = [Window(*map(int, each)) for each in run[PARTS].windows[kept[_sure(run)[kept]]]]
    return max(
        windows or [best_window(run)], key=lambda each: _gains(dissect(run, each)).max(initial=0)
    )


def _most_corrected(run: Run) -> Window:
    """Of the sure candidates, the one whose box changes most."""
    if not len(sure := np.flatnonzero(_sure(run))):
        return best_window(run)
    roots = clip(run[PARTS].detections.boxes[sure], *run[INPUT].size)
    moves = np.abs(run[BOXES].detections.boxes[sure] - roots).max(axis=1)
    shares = moves / np.maximum(roots[:, 3] - roots[:, 1], 1)
    return Window(*map(int, run[PARTS].windows[sure[shares.argmax()]]))


def _seek(index: int) -> Reply:
    return CHOSEN_WINDOW.to(("event", "parts", index))


def _part_at(boxes: Array, point: Point) -> int | None:
    """Of the parts under a point, the one whose centre is nearest."""
    under = np.flatnonzero(((boxes[:, :2] <= point) & (boxes[:, 2:] >= point)).all(axis=1))
    distances = np.hypot(*(centres(boxes[under]) - point).T)
    return int(under[distances.argmin()]) if len(under) else None


def _hover(boxes: Array, point: Point | None) -> Reply:
    if point is None or (part := _part_at(boxes, point)) is None:
        return None
    return Latest(lambda _, now: None if now[CHOSEN_PART] == part else CHOSEN_PART.to(part))


def _drag(boxes: Array, drag: Drag, held: int | None = None) -> Reply:
    if (part := _part_at(boxes, drag.start) if held is None else held) is None:
        return PULLED.to(None) if drag.began else None
    home, pull = centres(boxes[part]), np.subtract(drag.at, drag.start)

    def returning(share: float) -> tuple[Select]:
        left = 1 - share
        x, y = home + pull * left**2 * ((1 + _OVERSHOOT) * left - _OVERSHOOT)
        return (PULLED.to((part, x, y) if left else None),)

    return CHOSEN_PART.to(part), returning(0), Animate(returning, _SNAP) if drag.done else None


def _springs(run: Run, pose: _Pose) -> tuple[Canvas, Plot, str]:
    best, now, part = pose.best, pose.now, pose.part
    threshold, held = float(run.settings["score_threshold"]), list[Layer]()
    sign, verdict = ("≥", "kept") if now.score >= threshold else ("&lt;", "rejected")
    if now is not best:
        peak = float(best.appearance[part] - best.deformation[part])
        values, least = best.worth(part), peak - _WORTH_SPAN
        near_best = np.where(values > least, values, np.nan)
        held = [
            replace(on_parts(best, near_best, "worth here", (least, peak)), opacity=0.5),
            filter_glyphs(now.component.parts[part], now.part_boxes[part], backdrop=False),
        ]
    numbers, (x, y) = np.arange(len(now.springs)) + 1, pose.extent[:2]
    score = Label(
        x, y, f"score {number(now.score, 2)}", verdict, anchor=(0, 0), size=1.6, bold=True
    )
    caption = "Drag a part, and let go" if len(numbers) else "No parts: a rigid template"
    reach = float(np.abs(best.appearance).max(initial=0.1)) * 1.25
    plot = Plot(
        "plot",
        "What each part earns, and pays",
        Bars(numbers, np.clip(now.appearance, -9, 9), PART, width=0.7, name="appearance"),
        Bars(numbers, np.clip(-now.deformation, -9, 9), SPRING, width=0.4, name="deformation"),
        Boxes((part + 0.55, -reach, part + 1.45, reach) if len(numbers) else [], CHOSEN),
        Rule(y=0, role="text", dashed=False, width=1),
        x=Axis(range=(0.4, len(numbers) + 0.6), whole=True),
        y=Axis(range=(-reach * 1.03, reach * 1.03)),
    )
    decimals = telling_apart(now.score, threshold)
    formula = (
        f"root {signed(now.root, ROOT)} &ensp;parts {signed(now.appearance.sum(), PART)} &ensp;"
        f"deformation {signed(-now.deformation.sum(), SPRING)} &ensp;bias "
        f"{number(now.bias + now.scale_prior, 2, sign=True)} &ensp;= "
        f"{tint(number(now.score, decimals), verdict)} {sign} "
        f"{number(threshold, decimals)} → {tint(verdict, verdict)}"
    )
    if len(numbers):
        move, loss = now.placements[part] - now.anchors[part], best.score - now.score
        dx, dy = (number(each, sign=bool(each)) for each in move)
        worse = f"{number(loss, 2)} worse than " if loss > 1e-4 else ""
        formula += (
            f"<br>{tint(f'part {part + 1}', CHOSEN)} is ({dx}, {dy}) cells from its anchor: "
            f"appearance {signed(now.appearance[part], PART)}, spring "
            f"{signed(-now.deformation[part], SPRING)}, {worse}its best place"
        )
    at_rest = puppet(replace(now, placements=now.anchors), part)
    moving = [Later("settle", *pair) for pair in zip(puppet(now, part), at_rest, strict=True)]
    return pose.close_up(run, caption, *held, *moving, Later("settle", score)), plot, formula


def _puppets(run: Run, anatomy: Anatomy) -> Sequence[Layer]:
    windows = run[PARTS].windows[run[NMS].kept[:5]]
    found = [dissect(run, Window(*window)) for window in windows] or [anatomy]
    return [picture_of(run, 0.25), *(layer for each in found for layer in puppet(each)[:2])]


def _prediction(run: Run, pose: _Pose) -> tuple[Canvas, Plot, str]:
    now, size, predict = pose.now, run[INPUT].size, bool(run.settings["box_prediction"])
    root, (box, _) = clip(now.root_box, *size), now.predicted_box(size, predict)
    middles = np.tile(centres(root), (4, 1))
    starts, ends = middles.copy(), middles.copy()
    starts[range(4), [0, 1, 0, 1]], ends[range(4), [0, 1, 0, 1]] = root, box
    close_up = pose.close_up(
        run,
        "Drag a part, and the box follows" if predict else "Box prediction is off",
        Boxes(now.part_boxes, PART, width=1),
        Boxes(now.part_boxes[pose.part : pose.part + 1], CHOSEN),
        Points(centres(now.part_boxes), PART, size=9, name="part centres"),
        Boxes(root, ROOT, name="root"),
        Later("predict", Boxes(box, width=4, name="predicted"), before=Boxes(root, ROOT)),
        Later("predict", Lines(np.c_[starts, ends], "truth", width=3, arrows=True)),
    )
    outwards = (box - root) * (-1, -1, 1, 1)
    reach = max(float((root[2:] - root[:2]).max()) * 0.1, float(np.abs(outwards).max()) * 1.4, 1)
    plot = Plot(
        "plot",
        "Pixels that each edge moves outwards",
        Bars(range(4), outwards, "kept", labels=[number(each, 0, sign=True) for each in outwards]),
        Rule(y=0, role="text", dashed=False, width=1),
        x=Axis(ticks=dict(enumerate(_EDGES))),
        y=Axis(range=(-reach, reach)),
    )
    before, after = (", ".join(number(edge, 0) for edge in each) for each in (root, box))
    formula = (
        f"{tint(f'[{before}]', ROOT)} + size · (weights · {tint('centres', PART)}) = "
        f"{tint(f'[{after}]', 'kept')}"
    )
    if not now.component.box_weights.any():
        formula += "<br>This model has no box prediction, so the root's box stays."
    return close_up, plot, formula


def _roots_and_boxes(run: Run, anatomy: Anatomy) -> Sequence[Layer]:
    kept = run[NMS].kept[:20]
    roots, boxes = run[PARTS].detections.boxes[kept], run[BOXES].detections.boxes[kept]
    return [picture_of(run, 0.25), Boxes(roots, ROOT), Boxes(boxes)]


SPRINGS_PAGE = window_page(
    partial(_sheet, _springs, _settling),
    _puppets,
    (TRANSFORM, FILTERS),
    (PULLED, _DETAIL.field),
    _most_gained,
)
BOXES_PAGE = window_page(
    partial(_sheet, _prediction, _correcting),
    _roots_and_boxes,
    selection=(PULLED, _DETAIL.field),
    example=_most_corrected,
)
