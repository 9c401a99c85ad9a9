"""The three grids with their anchors, and the sizes of object that each one finds."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes.scored import THRESHOLD
from algorithms.one_stage.yolo.stages import CLASSES, GRID
from algorithms.one_stage.yolov3.stages import SIZES
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.one_stage.choosing import Chosen, pin_anchor
from gui.lessons.shared.yolo.cells import chosen_box, finest_first, grid_name, grid_role, opening_on
from gui.shell.sheets import (
    Canvas,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    nothing,
    picture_of,
)
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Grid, Later, Layer, Lines, Picture, Points, plural, terms, tint

_TICKS = {float(power): f"{2**power}" for power in range(3, 11)}
_DETAIL = Detail("sizes", "what NMS keeps")


def _grid_panel(run: Run, chosen: Chosen, level: int, name: str) -> Canvas:
    anchors, image, own = chosen.anchors, run[GRID].image, chosen.anchors.levels[level]
    place, role = anchors.cell_under(level, *chosen.middle), grid_role(anchors, level)
    whole, scale = (0, 0, *image.shape[1::-1]), anchors.to_network
    return Canvas(
        name,
        f"{grid_name(anchors, level)} cells, {own.stride:g} px apart",
        Picture(image, dim=0.35),
        Grid(whole, own.rows, own.cols, opacity=float(np.clip(12 / own.cols, 0.25, 0.7))),
        Boxes(anchors.boxes[anchors.at_cell(level, *place)] * scale, role, width=3),
        Boxes(anchors.cell_box(level, *place) * scale, "current", width=1, fill=0.8),
        extent=whole,
        camera="square",
        hover=chosen.mouse(lambda point: tuple(point / scale[:2]))["hover"],
        click=lambda point: pin_anchor(chosen.best_at(tuple(point / scale[:2]), level)),
    )


def _coarse_box(run: Run) -> int:
    """The best of the coarsest grid, where the large anchors have room."""
    anchors = run[GRID].anchors
    level = finest_first(anchors)[-1]
    best = int(anchors.on_level(run[CLASSES].scores, level).argmax()) // len(run[CLASSES].labels)
    return int(anchors.starts[level]) + best


def _grids_sheet(run: Run, selection: Selection) -> Sheet:
    chosen = chosen_box(run, opening_on(lambda: _coarse_box(run), selection))
    anchors, levels = chosen.anchors, finest_first(chosen.anchors)[::-1]
    panels = [_grid_panel(run, chosen, level, f"grid{at}") for at, level in enumerate(levels, 1)]
    counts = [
        tint(
            f"{grid_name(anchors, level)} × {len(anchors.levels[level].shapes)}",
            grid_role(anchors, level),
        )
        for level in levels
    ]
    formula = terms(" + ".join(counts), f" = {len(anchors.boxes):,} boxes, from one pass")
    facts = {"grids": plural(len(levels), "grid"), "boxes": len(anchors.boxes)}
    return Sheet(Row(*panels), formula, chosen.timeline(), facts=facts)


def _grids_thumbnail(run: Run) -> Sequence[Layer]:
    chosen = chosen_box(run, Selection())
    anchors, layers = chosen.anchors, list[Layer]([picture_of(run, 0.3)])
    for level in range(len(anchors.levels)):
        own = anchors.at_cell(level, *anchors.cell_under(level, *chosen.middle))
        layers.append(Boxes(anchors.boxes[own], grid_role(anchors, level)))
    return layers


def _found_boxes(run: Run) -> list[Layer]:
    anchors, finders, found = run[GRID].anchors, run[SIZES], run[THRESHOLD].detections
    layers: list[Layer] = []
    for at, level in enumerate(finest_first(anchors)[::-1], 1):
        own = found[finders.kept & (finders.levels == level)]
        role, name = grid_role(anchors, level), grid_name(anchors, level)
        boxes = Boxes(own.boxes, role, labels=own.labels.tolist(), width=3, name=name)
        layers.append(Later(f"grid{at}", boxes))
    return layers


def _sizes_sheet(run: Run, selection: Selection) -> Sheet:
    if not len(run[SIZES].sizes):
        return nothing(picture_of(run))
    sheet = _kept_sheet(run) if _DETAIL.wanted(selection) else _by_grid_sheet(run)
    return _DETAIL.offered(sheet, selection)


def _by_grid_sheet(run: Run) -> Sheet:
    anchors, finders, found = run[GRID].anchors, run[SIZES], run[THRESHOLD].detections
    (width, height), levels = run[INPUT].size, finest_first(anchors)[::-1]
    shapes = [anchors.boxes[anchors.at_cell(level, 0, 0)] for level in levels]
    halves = [(each[:, 2:] - each[:, :2]) / 2 for each in shapes]
    reach = np.vstack(halves).max(axis=0)
    middle, half = np.array([width / 2, 1.05 * height + reach[1]]), max(width / 2, reach[0])
    words = {levels[0]: "Coarse", levels[-1]: "Fine"}
    panels, typical = [], []
    for at, level in enumerate(levels):
        own, role = finders.levels == level, grid_role(anchors, level)
        mine, cells = found[own], anchors.levels[level]
        best = np.unique(mine.labels, return_index=True)[1]
        panels.append(
            Canvas(
                f"grid{at + 1}",
                f"{words.get(level, 'Middle')} grid, {grid_name(anchors, level)}: its boxes",
                picture_of(run, 0.3),
                Grid(anchors.extent(level), cells.rows, cells.cols, opacity=0.25),
                Boxes(mine.boxes, role, width=1, opacity=0.4),
                Boxes(mine.boxes[best], role, width=4, labels=mine.labels[best].tolist()),
                Boxes(
                    np.c_[middle - halves[at], middle + halves[at]],
                    role,
                    name="its anchors, to scale",
                ),
                extent=(middle[0] - half, 0, middle[0] + half, middle[1] + 1.05 * reach[1]),
            )
        )
        typical.append(
            tint(f"{np.median(finders.sizes[own]):.0f} px" if own.any() else "none", role)
        )
    return Sheet(Row(*panels, fixed=True), f"The typical box, coarse to fine: {', '.join(typical)}")


def _kept_sheet(run: Run) -> Sheet:
    anchors, finders = run[GRID].anchors, run[SIZES]
    caption = "Each detection, in the colour of its grid"
    picture = PictureCanvas("picture", caption, picture_of(run, 0.3), *_found_boxes(run))
    levels, powers = finest_first(anchors), np.log2(np.maximum(finders.sizes, 1))
    dots: list[Layer] = []
    counts, every = [], powers.tolist()
    for row, level in enumerate(levels):
        own, role = finders.levels == level, grid_role(anchors, level)
        for shown, size, opacity in ((own & ~finders.kept, 7, 0.4), (own & finders.kept, 13, 1)):
            places = np.c_[np.full(shown.sum(), row), powers[shown]]
            dots.append(Points(places, role, size=size, opacity=opacity))
        priors = np.log2(anchors.levels[level].shapes.prod(axis=1)) / 2
        every += priors.tolist()
        ticks = [(row - 0.35, power, row - 0.12, power) for power in priors]
        dots.append(Lines(ticks, "neutral", width=3, name="its anchors"))
        typical = f", about {np.median(finders.sizes[own]):.0f} px" if own.any() else ""
        counts.append(tint(f"{grid_name(anchors, level)}: {own.sum()}{typical}", role))
    names = {float(row): str(anchors.levels[level].cols) for row, level in enumerate(levels)}
    plot = Plot(
        "sizes",
        "Boxes over the threshold",
        *dots,
        x=Axis("cells across the grid", (-0.5, len(levels) - 0.5), names),
        y=Axis("size in network pixels", (min(every) - 0.4, max(every) + 0.4), _TICKS),
    )
    return Sheet(Row((picture, 2), (plot, 1)), "&emsp;".join(counts[::-1]))


GRIDS_PAGE = Page(_grids_sheet, _grids_thumbnail)
SIZES_PAGE = Page(
    _sizes_sheet,
    lambda run: [picture_of(run, 0.3), *_found_boxes(run)],
    related=(GRID,),
    selection=(_DETAIL.field,),
)
