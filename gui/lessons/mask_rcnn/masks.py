"""The small mask of each detection, and the masks pasted on the picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes.scored import THRESHOLD
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from algorithms.two_stage.masks import MASK_SIDE, MASKS, PASTED, Masks, stretch_mask
from gui.lessons.shared.marks import detection_boxes
from gui.lessons.shared.proposals.following import centres
from gui.lessons.shared.proposals.regions import whole
from gui.lessons.shared.two_stage.chosen import cell_at, cell_box
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    follow,
    nothing,
    on_box,
    picture_of,
)
from gui.state.actions import tune
from gui.state.selection import Field, Followed, Selection
from gui.views import (
    Axis,
    Boxes,
    Curve,
    Grid,
    HeatMap,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    Rule,
    number,
    tint,
)
from gui.views.contact_sheet import around
from gui.views.region import Region

MASK, MASK_POINT, MASK_ROW = Field[int]("mask", 0), Followed("mask_point"), Followed("mask_row")
_TINTS = ("tint2", "tint1", "tint3", "kept", "tint4")  # They only tell neighbours apart.
_pasted = Memo[list[Layer]]()


def with_masks(run: Run) -> list[Layer]:
    owner, used = run[PASTED].owner, _TINTS[: len(run[PASTED].areas)]
    tints = np.where(owner >= 0, owner % len(_TINTS), -1)
    regions = [
        Region(tints == each, whole(run), role, fill=0.5, width=1) for each, role in enumerate(used)
    ]
    return [picture_of(run, 0.15), *regions]


def _detections(masks: Masks, selection: Selection) -> Timeline:
    count = len(masks.detections)
    return Timeline(min(selection[MASK], count - 1), count, "detection", MASK.to, rate=1)


def _no_masks(run: Run) -> Sheet:
    why = "Only detections get a mask, and there are none. Lower score_threshold."
    return replace(nothing(picture_of(run)), formula=why)


def _masks_thumbnail(run: Run) -> Sequence[Layer]:
    return [HeatMap(small, levels=(0, 1)) for small in run[MASKS].probabilities[:1]]


def _masks_sheet(run: Run, selection: Selection) -> Sheet:
    masks, found = run[MASKS], run[MASKS].detections
    if not len(found):
        return _no_masks(run)
    timeline = _detections(masks, selection)
    small, box = masks.probabilities[timeline.index], found.boxes[timeline.index]
    label, square = str(found.labels[timeline.index]), (0, 0, MASK_SIDE, MASK_SIDE)
    at = cell_at(MASK_POINT.at(selection) or (MASK_SIDE / 2,) * 2, small.shape)
    pixel, origin = np.tile(box[2:] - box[:2], 2) / MASK_SIDE, np.tile(box[:2], 2)
    picture = PictureCanvas(
        "picture",
        "Click a detection",
        picture_of(run),
        detection_boxes(found),
        Boxes(box, "current", width=3),
        Points(centres(origin + cell_box(*at) * pixel), "tint1"),
        click=on_box(found.boxes, MASK.to),
    )

    def close_up(name: str, caption: str, *layers: Layer) -> Canvas:
        marked = *layers, Boxes(cell_box(*at), "tint1", width=3)
        return Canvas(name, caption, *marked, extent=square, camera="mask", **follow(MASK_POINT))

    squeezed = Picture(run[INPUT].image, (np.array(whole(run)) - origin) / pixel, numbers=False)
    grid = Grid(square, MASK_SIDE, MASK_SIDE, opacity=0.15)
    patch = close_up("patch", "Its box, made square", squeezed, grid)
    heat = HeatMap(small, levels=(0, 1), decimals=2, name="probability")
    mask = close_up("small", f"Its {MASK_SIDE} × {MASK_SIDE} mask, as {label}", heat)
    formula = (
        f"p(this point is part of the {tint(label, 'current')}) = "
        f"{tint(number(small[at], 2), 'tint1')} &emsp; one point stands for "
        f"{number(pixel[0], 1)} × {number(pixel[1], 1)} px of the picture"
    )
    return Sheet(
        Row((picture, 2), (patch, 3), (mask, 3)), formula, timeline, facts={"label": label}
    )


def _pasted_sheet(run: Run, selection: Selection) -> Sheet:
    masks, found, size = run[MASKS], run[MASKS].detections, run[INPUT].size
    if not len(found):
        return _no_masks(run)
    timeline, threshold = _detections(masks, selection), float(run.settings["mask_threshold"])
    index, box = timeline.index, found.boxes[timeline.index]
    picture = PictureCanvas(
        "picture",
        "Every mask, in its place",
        *_pasted.get(run.keys[PASTED], lambda: with_masks(run)),
        Boxes(box, "current", width=1.6, labels=[str(found.labels[index])]),
        click=on_box(found.boxes, MASK.to),
    )
    x0, y0 = np.clip(np.rint(box[:2]), 0, np.subtract(size, 1)).astype(int)
    x1, y1 = np.clip(np.rint(box[2:]), (x0 + 1, y0 + 1), size).astype(int)
    large = stretch_mask(masks.probabilities[index], box, size)[y0:y1, x0:x1]
    place, point = (x0, y0, x1, y1), MASK_ROW.at(selection)
    y = int(point[1]) if point and y0 <= point[1] < y1 else (y0 + y1) // 2
    heat = HeatMap(large, place, levels=(0, 1), opacity=0.6, legend=False)
    middle, half = centres(box), min(MASK_SIDE, *(box[2:] - box[:2])) / 2
    stretched = Canvas(
        "stretched",
        "One mask, stretched",
        picture_of(run),
        Later("stretch", heat, before=replace(heat, box=np.r_[middle - half, middle + half])),
        Later("cut", Region(large >= threshold, place, fill=0, width=3, name="cut")),
        Lines((x0, y + 0.5, x1, y + 0.5), "tint1"),
        extent=around(box, 0.06),
        **follow(MASK_ROW),
    )
    profile = Plot(
        "profile",
        "Along that row. Drag the line",
        Curve(np.arange(x0, x1) + 0.5, large[y - y0], "tint1"),
        Rule(y=threshold, width=2),
        x=Axis(range=(x0, x1), whole=True),
        y=Axis(range=(-0.05, 1.08), whole=True),
        pick=lambda at: tune(run, "mask_threshold", at[1]),
    )
    inside = int(run[PASTED].areas[index])
    formula = (
        f"{MASK_SIDE} × {MASK_SIDE} becomes {x1 - x0} × {y1 - y0} px &emsp; keep where p ≥ "
        f"{tint(number(threshold, 2), 'current')}: {tint(f'{inside:,} px', 'current')}, "
        f"{inside / large.size:.0%} of the box"
    )
    return Sheet(
        Row((stretched, 2), (Column((picture, 3), profile, fixed=True), 3)), formula, timeline
    )


MASKS_PAGE = Page(
    _masks_sheet, _masks_thumbnail, related=(THRESHOLD,), selection=(MASK, MASK_POINT)
)
PASTED_PAGE = Page(_pasted_sheet, with_masks, related=(THRESHOLD,), selection=(MASK, MASK_ROW))
