"""The region proposal network: anchors under the cursor, their objectness, and where they move."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import iou
from algorithms.networks.features import FEATURES
from algorithms.pipeline import Array, Report, Run
from algorithms.proposals.ranking import PROPOSALS
from algorithms.two_stage.inspection import time_spent
from algorithms.two_stage.rpn import ANCHORS, OBJECTNESS, RATIOS, REFINED, SHAPES, SIZES
from algorithms.two_stage.shared_map import SHARED_MAP
from gui.lessons.shared.proposals.following import centres
from gui.lessons.shared.proposals.ranking import proposals_page
from gui.lessons.shared.proposals.regions import whole
from gui.lessons.shared.two_stage.chosen import cell_box, example_box
from gui.lessons.shared.two_stage.offsets import CROWD, close_up, moving, offsets_formula
from gui.shell.sheets import (
    Canvas,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
    follow,
    on_box,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import POINT, Field, Selection
from gui.views import Boxes, Grid, HeatMap, Label, Later, Layer, number, tint
from gui.views.formula import duration

SHAPE = Field[int | None]("anchor", None)  # The cursor chooses the cell.
_CLEAR = 0.05  # Lower objectness is left unpainted, so that the picture shows.
_RATIO_NAMES = {0.5: "wide", 1.0: "square", 2.0: "tall"}


def _name(shape: int) -> str:
    size, ratio = divmod(shape, len(RATIOS))
    return f"{SIZES[size]} {_RATIO_NAMES.get(RATIOS[ratio], RATIOS[ratio])}"


def _tiles(width: float, height: float) -> Array:
    """(shapes, 4): a row for each size, and a column for each ratio."""
    down, across = np.divmod(np.arange(len(SHAPES)), len(RATIOS))
    corners = np.c_[across * width, down * height] * 1.06
    return np.c_[corners, corners + np.array([width, height])]


def _chosen(run: Run, selection: Selection, *, far: bool = False) -> tuple[int, int, int]:
    """By default an anchor that ends on the best detection, or the cell's best shape.

    With `far`, it is one that has a long way to go there.
    """
    scores, chosen = run[OBJECTNESS].scores, selection[SHAPE]
    if point := POINT.at(selection):
        down, across = run[ANCHORS].under(*point)
        shape = int(scores[down, across].argmax())
    else:
        example = example_box(run)
        fit = iou(run[REFINED].boxes, example)
        merit = scores * (fit**2 * (fit - iou(run[ANCHORS].boxes, example)) if far else fit)
        down, across, shape = map(int, np.unravel_index(merit.argmax(), merit.shape))
    return down, across, shape if chosen is None else min(chosen, len(SHAPES) - 1)


def _timeline(shape: int) -> Timeline:
    return Timeline(shape, len(SHAPES), "shape", SHAPE.to, rate=1.5, row=len(RATIOS))


def _point_at(run: Run, report: Report) -> Reply:
    if "row" not in report.focus:
        return None
    box = run[ANCHORS].boxes[report.focus["row"], report.focus["col"], 0]
    return SHAPE.to(report.focus["anchor"]), POINT.pin(tuple(centres(box)))


def _anchors_thumbnail(run: Run) -> Sequence[Layer]:
    boxes = run[ANCHORS].boxes
    middle = boxes[len(boxes) // 2, boxes.shape[1] // 2]
    return [picture_of(run, 0.4), Boxes(middle, "current", width=1)]


def _anchors_sheet(run: Run, selection: Selection) -> Sheet:
    (down, across, shape), every = _chosen(run, selection), run[ANCHORS].boxes
    boxes, (rows, cols, shapes) = every[down, across], every.shape[:3]
    cell = cell_box(down, across) / run[SHARED_MAP].to_cells
    picture = PictureCanvas(
        "picture",
        f"The {shapes} anchors of one cell",
        picture_of(run, 0.25),
        Grid(whole(run), rows, cols, opacity=0.25),
        moving("grow", np.tile(cell, (shapes, 1)), Boxes(boxes, "tint3", name="its anchors")),
        Boxes(cell, "tint2", fill=0.6, name="cell"),
        Later("grow", Boxes(boxes[shape], "current", width=4, labels=[_name(shape)])),
        extent=whole(run),
        **follow(POINT),
    )
    tiles = _tiles(1.15, 1)
    halves, middles = SHAPES / SHAPES.max() * 0.37, centres(tiles) - (0, 0.1)
    held = Canvas(
        "shapes",
        "Their sizes and aspect ratios",
        Boxes(np.c_[middles - halves, middles + halves], "tint3", fill=0.3),
        Boxes(tiles[shape], "current", width=3),
        *(Label(t[0], t[3], _name(i), anchor=(0, 1), size=0.8) for i, t in enumerate(tiles)),
        extent=(-0.04, -0.04, *tiles[-1, 2:] + 0.04),
        zoomable=False,
        click=on_box(tiles, SHAPE.to),
    )
    width, height = SHAPES[shape]
    formula = (
        f"this one: {tint(f'{width:.0f} × {height:.0f}', 'current')} px to the network &emsp; "
        f"{tint(f'{cols} × {rows} cells', 'tint2')} × {len(SIZES)} sizes × {len(RATIOS)} "
        f"ratios = {rows * cols * shapes:,} anchors"
    )
    facts = {"shapes": shapes, "anchors": rows * cols * shapes}
    return Sheet(Row((picture, 2), held), formula, _timeline(shape), facts=facts)


def _objectness_sheet(run: Run, selection: Selection) -> Sheet:
    (down, across, shape), scores = _chosen(run, selection), run[OBJECTNESS].scores
    score, cell = scores[down, across, shape], cell_box(down, across)
    seen = (cell + np.array([-1, -1, 1, 1])) / run[SHARED_MAP].to_cells
    anchor = run[ANCHORS].boxes[down, across, shape]
    levels = (0.0, max(float(np.ceil(scores.max() * 10)) / 10, 0.3))  # The same for all shapes.
    visible = np.where(scores[..., shape] >= _CLEAR, scores[..., shape], np.nan)
    picture = PictureCanvas(
        "picture",
        f"Is there an object the shape of the “{_name(shape)}” anchor here?",
        picture_of(run, 0.25),
        Later("heat", HeatMap(visible, whole(run), levels=levels, opacity=0.8, name="objectness")),
        Boxes(seen, "tint1", name="the cells that it reads"),
        Boxes(anchor, "current", width=3, labels=[number(score, 2)], name="the anchor"),
        **follow(POINT),
    )
    tiles = _tiles(*scores.shape[1::-1])
    maps = Canvas(
        "maps",
        "One map for each shape",
        *(
            HeatMap(scores[..., each], tile, levels=levels, legend=False, numbers=False)
            for each, tile in enumerate(tiles)
        ),
        Boxes(tiles[shape], "current", width=3),
        *(Label(t[0], t[3], _name(i), anchor=(0, 1), size=0.8) for i, t in enumerate(tiles)),
        zoomable=False,
        click=on_box(tiles, SHAPE.to),
    )
    channels = run[SHARED_MAP].values.shape[2]
    formula = (
        f"{tint(f'3 × 3 cells × {channels} channels', 'tint1')} → two layers → sigmoid = "
        f"{tint(number(score, 3), 'current')}, which is number {(scores > score).sum() + 1:,} "
        f"of {scores.size:,} anchors"
    )
    return Sheet(Row((picture, 2), maps), formula, _timeline(shape), facts={"score": float(score)})


def _refined_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[REFINED].detections.boxes[:30], width=1)]


def _refined_sheet(run: Run, selection: Selection) -> Sheet:
    at, anchors = _chosen(run, selection, far=True), run[ANCHORS].boxes
    refined, objectness = run[REFINED], run[OBJECTNESS]
    goes_on = (refined.anchor == at).all(axis=1).any()
    caption = (
        f"Objectness {objectness.scores[at]:.2f}: {'among' if goes_on else 'not among'} "
        f"the best {len(refined.anchor):,}"
    )
    large = close_up(run, caption, anchors[at], refined.boxes[at], ("anchor", "refined"))
    best = tuple(refined.anchor[:CROWD].T)
    picture = PictureCanvas(
        "picture",
        f"The best {len(best[0])} anchors",
        picture_of(run, 0.15),
        moving("crowd", anchors[best], Boxes(refined.boxes[best], "neutral", width=1)),
        Boxes(anchors[at], "current", width=3),
        moving("move", anchors[at], Boxes(refined.boxes[at], width=3)),
        **follow(POINT),
    )
    formula = offsets_formula(anchors[at], objectness.offsets[at])
    return Sheet(Row((large, 3), (picture, 2)), formula, _timeline(at[2]))


def _on_the_rpn(run: Run, index: int) -> tuple[str, str]:
    cost, score = duration(time_spent(run).proposing), run[PROPOSALS].detections.scores[index]
    return f"{cost} on top of the backbone", f"has objectness {number(score, 2)}"


_page = partial(Page, related=(FEATURES,), selection=(SHAPE,), point_at=_point_at)
ANCHORS_PAGE = _page(_anchors_sheet, _anchors_thumbnail)
OBJECTNESS_PAGE = _page(_objectness_sheet, lambda run: [HeatMap(run[OBJECTNESS].scores.max(2))])
REFINED_PAGE = _page(_refined_sheet, _refined_thumbnail)
PROPOSALS_PAGE = proposals_page(_on_the_rpn)
