"""The response maps, and their sum, laid out as the paper's matching figure."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from algorithms.boxes.geometry import box_at
from algorithms.dpm.anatomy import Anatomy
from algorithms.dpm.distance import distance_transform
from algorithms.dpm.model import FILTERS, Component
from algorithms.dpm.places import best_window, centres, rival_scores
from algorithms.dpm.pyramid import PYRAMID
from algorithms.dpm.scoring import SCORES, TRANSFORM
from algorithms.pipeline import Array, Run
from gui.lessons.dpm.chosen import (
    CHOSEN_PART,
    CHOSEN_WINDOW,
    choose,
    choose_part,
    chosen_part,
    window_page,
)
from gui.lessons.dpm.drawing import on_parts, on_roots, root_response, signed, span, whole_picture
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.filters import CHOSEN, PART, ROOT, assembled, filter_glyphs
from gui.shell.sheets import (
    Canvas,
    Column,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    Circles,
    HeatMap,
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

PROBE = Field[Point | None]("probe", None)  # Where the chosen part is tried.
_DETAIL = Detail("scores", "each part's vote")
_TELLING = 30  # The page opens on a part that fits better at about so many other places.
_MARKED = 200  # of the places where a part fits better
_SURROUNDINGS = 1.4  # The side of a tile of the matching figure, in lengths of the root.


def _sizes(run: Run, selection: Selection, anatomy: Anatomy) -> Slider:
    levels = run[PYRAMID].root_levels
    covers = "{:.0f} × {:.0f}".format(*anatomy.component.size * anatomy.coarse.stride)

    def resize(index: int) -> Reply:
        return choose(anatomy, selection, level=levels[0] + index)

    index = anatomy.window.level - levels[0]
    return Slider("sizes", "Object size", index, len(levels), resize, covers)


def _part_chooser(component: Component, part: int) -> Canvas:
    return Canvas(
        "parts",
        "Pick a part" if len(component.parts) else "No parts",
        *assembled(component, np.zeros(2), part),
        extent=around(np.r_[0, 0, component.size], 0.03),
        zoomable=False,
        pick=partial(choose_part, component),
    )


def _root_map(
    run: Run, selection: Selection, anatomy: Anatomy, caption: str, heat: HeatMap, value: float
) -> PictureCanvas:
    layers = (
        picture_of(run, 0.35),
        heat,
        Boxes(anatomy.root_box, ROOT, width=3, labels=[number(value, 2)]),
    )
    move = partial(choose, anatomy, selection)
    return PictureCanvas("picture", caption, *layers, extent=whole_picture(run), pick=move)


def _responses(run: Run, selection: Selection, anatomy: Anatomy) -> Sheet:
    component, part = anatomy.component, chosen_part(anatomy, selection)
    if selection[CHOSEN_PART] is None and len(component.parts):
        counts = [len(_better_places(anatomy, each)) for each in range(len(component.parts))]
        part = int(np.abs(np.log1p(counts) - np.log1p(_TELLING)).argmin())
    caption, heat = "Where the root fits: coarse", root_response(run, anatomy)
    picture = _root_map(run, selection, anatomy, caption, heat, anatomy.root)
    whole = np.r_[0, 0, component.size]
    layers = filter_glyphs(component.root, whole), Boxes(whole, ROOT)
    root = Canvas("root", "Root", *layers, extent=around(whole, 0.03), zoomable=False)
    formula = f"root, over {component.root.size:,} products, {signed(anatomy.root, ROOT)}"
    part_map, timeline = PictureCanvas("part_map", "This model has no parts"), None
    point = "Each filter gets a response map, which is bright where it fits."
    if len(component.parts):
        better = _better_places(anatomy, part)
        if len(better):
            point = (
                f"Each filter gets a response map. On its own, part {part + 1} fits better at "
                f"{plural(len(better), 'other place')}, so all the parts must decide together."
            )
        timeline = Timeline(part, len(component.parts), "part", CHOSEN_PART.to, rate=1)
        tried = anatomy.moved(part, np.array(probe)) if (probe := selection[PROBE]) else anatomy
        box, value, weights = tried.part_boxes[part], tried.appearance[part], component.parts[part]
        part_map = PictureCanvas(
            "part_map",
            f"Where part {part + 1} fits: twice as fine",
            picture_of(run, 0.35),
            on_parts(anatomy, anatomy.responses[part], "response"),
            Points(better[:_MARKED], "rejected", size=11, shape="cross", name="fits better here"),
            filter_glyphs(weights, box, backdrop=False),
            Boxes(box, CHOSEN, width=3, labels=[number(value, 2)]),
            extent=whole_picture(run),
            hover=PROBE.to,
        )
        formula += f" &emsp; part {part + 1}, over {weights.size:,}, {signed(value, CHOSEN)}"
    filters = Row(root, _part_chooser(component, part), fixed=True)
    panels = Row((Column(picture, filters), 2), (part_map, 3))
    layout = Column(panels, _sizes(run, selection, anatomy))
    return Sheet(layout, formula, timeline, facts={"point": point})


def _better_places(anatomy: Anatomy, part: int) -> Array:
    """Give (n, 2) pixels, best first: peaks that beat the part's response in this window."""
    response = np.ascontiguousarray(anatomy.responses[part], np.float32)
    peaks = response == cv2.dilate(response, np.ones((5, 5), np.uint8))
    rows, cols = np.nonzero(peaks & (response > anatomy.appearance[part] + 1e-3))
    cells = np.c_[cols, rows][np.argsort(-response[rows, cols])] + anatomy.fine.padded.corner
    return centres(anatomy.fine.boxes(cells, anatomy.component.part_size))


def _total(run: Run, anatomy: Anatomy) -> HeatMap:
    level, component = anatomy.window[:2]
    return on_roots(anatomy, run[SCORES].levels[level][component], "score")


def _scores(run: Run, selection: Selection, anatomy: Anatomy) -> Sheet:
    window, part, log = anatomy.window, chosen_part(anatomy, selection), run.events(SCORES)
    first, cols = int(log.starts[window.level - run[PYRAMID].interval]), anatomy.coarse.roots.cols
    index, beats = first + window.row * cols + window.col, _approach(run)
    timeline = Timeline(index, len(log), "root", _seek, 10, cols, beats=beats)
    gains = anatomy.appearance - anatomy.deformation
    parts = f"part {part + 1} {signed(gains[part], CHOSEN)} &emsp;" if len(gains) else ""
    if len(gains) and not _DETAIL.wanted(selection):
        parts = f"parts {signed(gains.sum(), PART)} &emsp;"
    elif len(gains) > 1:
        parts += f"other parts {signed(gains.sum() - gains[part], PART)} &emsp;"
    formula = (
        f"root {signed(anatomy.root, ROOT)} &emsp;{parts}bias "
        f"{number(anatomy.bias + anatomy.scale_prior, 2, sign=True)} &emsp;= "
        f"{tint(number(anatomy.score, 2), 'current')}"
    )
    panels = (_votes if _DETAIL.wanted(selection) else _sum)(run, selection, anatomy)
    layout = Column(panels, _sizes(run, selection, anatomy))
    return _DETAIL.offered(Sheet(layout, formula, timeline), selection)


def _votes(run: Run, selection: Selection, anatomy: Anatomy) -> Row:
    """One part's vote among the others, and the components that compete for this root."""
    window, part = anatomy.window, chosen_part(anatomy, selection)
    caption = "The score of every root"
    picture = _root_map(run, selection, anatomy, caption, _total(run, anatomy), anatomy.score)
    scores = rival_scores(run, window)
    base = float(np.floor(scores.min() - 0.2))
    rivals = Plot(
        "rivals",
        f"No. {scores.argmax() + 1} wins here",
        Bars(np.arange(len(scores)) + 1, scores, base=base),
        Bars(window.component + 1, scores[window.component], ROOT, base=base),
        Rule(y=float(run.settings["score_threshold"]), role="text", width=1),
        x=Axis("component", whole=True),
        y=Axis(range=(base, max(float(scores.max()), 0) + 0.2), whole=True),
        pick=lambda at: choose(anatomy, selection, component=max(round(at[0]) - 1, 0)),
    )
    side = Column(picture, Row(_part_chooser(anatomy.component, part), (rivals, 2), fixed=True))
    return Row((_figure(run, selection, anatomy, part), 5), (side, 3))


def _sum(run: Run, selection: Selection, anatomy: Anatomy) -> Row:
    """The root's map, all the parts' votes, and their sum, each on the picture."""
    level, component = anatomy.window[:2]
    votes = run[TRANSFORM].levels[level].gains[component]
    gain = float((anatomy.appearance - anatomy.deformation).sum())
    terms = [("figure", "Where the outline fits (root)", root_response(run, anatomy), anatomy.root)]
    if len(votes):
        heat = on_roots(anatomy, votes.sum(axis=0), "votes")
        terms.append(("votes", f"+ where the {len(votes)} parts vote", heat, gain))
    terms.append(("picture", "+ bias = the score", _total(run, anatomy), anatomy.score))
    panels = [
        Canvas(
            name,
            caption,
            picture_of(run, 0.15),
            replace(heat, levels=span(heat.values, 0.95), name="", ends=("low", "high")),
            Boxes(anatomy.root_box, ROOT, width=3, labels=[number(value, 2, sign=True)]),
            focus=around(anatomy.root_box, 0.25),
            camera="sum",
            click=partial(choose, anatomy, selection),
        )
        for name, caption, heat, value in terms
    ]
    return Row(*panels, fixed=True)


def _approach(run: Run) -> range:
    """Give the events that slide the root along its row, onto the best place."""
    best, pyramid = best_window(run), run[PYRAMID]
    start = int(run.events(SCORES).starts[best.level - pyramid.interval])
    start += best.row * pyramid.levels[best.level].roots.cols
    return range(start + max(best.col - 8, 0), start + best.col + 1)


def _seek(index: int) -> Reply:
    return CHOSEN_WINDOW.to(("event", "scores", index))


RESPONSES_PAGE = window_page(
    _responses,
    lambda run, anatomy: [picture_of(run), root_response(run, anatomy)],
    related=(FILTERS,),
    selection=(PROBE,),
)
SCORES_PAGE = window_page(
    _scores,
    lambda run, anatomy: [picture_of(run), _total(run, anatomy)],
    related=(TRANSFORM,),
    selection=(_DETAIL.field,),
)


def _figure(run: Run, selection: Selection, anatomy: Anatomy, part: int) -> Canvas:
    """Above, one part's way from response to vote. Below, the maps that are added up."""
    level, component = anatomy.window[:2]
    root_at = centres(anatomy.root_box)
    tiles = {(0, 1): (root_response(run, anatomy), root_at, "root", ROOT)}
    if len(gains := run[TRANSFORM].levels[level].gains[component]):
        response = on_parts(anatomy, anatomy.responses[part], "response")
        spread = distance_transform(anatomy.responses[part], anatomy.springs[part]).values
        others = gains.sum(axis=0) - gains[part]
        tiles |= {
            (0, 0): (response, centres(anatomy.part_boxes[part]), f"part {part + 1}", CHOSEN),
            (1, 0): (
                on_parts(anatomy, spread, "spread", response.levels),
                centres(anatomy.anchor_boxes[part]),
                "spread",
                CHOSEN,
            ),
            (1, 1): (on_roots(anatomy, gains[part], "gain"), root_at, "+ shifted", CHOSEN),
            (2, 1): (on_roots(anatomy, others, "gain"), root_at, "+ the others", PART),
        }
    tiles[sum(row for _, row in tiles), 1] = _total(run, anatomy), root_at, "= score", ROOT
    side = float(np.ptp(anatomy.root_box.reshape(2, 2), axis=0).max()) * _SURROUNDINGS
    origin, pitch = root_at - side / 2, np.multiply(side, (1.16, 1.3))
    layers: list[Layer] = []
    for place, (heat, point, name, role) in tiles.items():
        corner = pitch * place
        drawn = [
            _tile(heat, origin, side, corner),
            Boxes(np.r_[corner, corner + side], role),
            Circles(corner + np.clip(point - origin, 0, side), side / 14, ROOT),
            Label(corner[0] + side / 2, corner[1] - side / 50, name, role, anchor=(0.5, 1)),
        ]
        layers += [Later("added", layer) for layer in drawn] if place[1] else drawn
    if len(gains):
        arrows = np.array([(0.9, 0.5, 1.26, 0.5), (2.1, 0.9, 2.1, 1.4)]) * side
        layers.append(Lines(arrows, "truth", width=2.5, arrows=True))
    boxes = np.array([np.r_[pitch * place, pitch * place + side] for place in tiles])
    added = boxes[[row == 1 for _, row in tiles]]

    def move(point: Point) -> Reply:
        if (index := box_at(added, *point)) is None:
            return None
        return choose(anatomy, selection, tuple(origin + point - added[index, :2]))

    caption = "Around this root: every part votes for it"
    extent = around(boxes, 0.01) - (0, 0.2 * side, 0, 0)
    return Canvas("figure", caption, *layers, extent=extent, click=move)


def _tile(heat: HeatMap, origin: Array, side: float, corner: Array) -> HeatMap:
    """The square of a map that starts at `origin`, drawn at `corner`."""
    box, shape = np.array(heat.extent()) - np.tile(origin, 2), np.array(heat.values.shape[::-1])
    cell = (box[2:] - box[:2]) / shape
    first = np.clip(np.rint(-box[:2] / cell), 0, shape).astype(int)
    last = np.clip(np.rint((side - box[:2]) / cell), first, shape).astype(int)
    piece = np.clip(np.r_[box[:2] + first * cell, box[:2] + last * cell], 0, side)
    return replace(
        heat,
        values=heat.values[first[1] : last[1], first[0] : last[0]],
        box=piece + np.tile(corner, 2),
        opacity=1.0,
        name="",
        ends=("low", "high"),
    )
