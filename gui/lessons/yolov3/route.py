"""The route: a coarse map is upsampled, and stacked on a finer one from the backbone."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.colours import false_colours
from algorithms.one_stage.yolo.head_v3 import Route
from algorithms.one_stage.yolo.stages import CONFIDENCE, GRID
from algorithms.one_stage.yolov3.stages import ROUTE
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Slider,
    follow,
    nothing,
    picture_of,
)
from gui.state.selection import POINT, Field, Selection
from gui.views import Boxes, HeatMap, Later, Layer, Picture, terms, tint

JOIN = Field[int]("route", 0)
_painted = Memo[list[Array]](2)


def _routes(run: Run) -> list[Route[Array]]:
    """In the order in which the network takes them."""
    return sorted(run[ROUTE].routes, key=lambda route: len(route.earlier))


def _colours(run: Run, at: int) -> list[Array]:
    route = _routes(run)[at]
    return _painted.get(
        (run.keys[ROUTE], at),
        lambda: [false_colours([maps], maps)[0] for maps in (route.upsampled, route.earlier)],
    )


def _thumbnail(run: Run) -> Sequence[Layer]:
    if not run[ROUTE].routes:
        return [picture_of(run)]
    return [Picture(_colours(run, 0)[0], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    if not (routes := _routes(run)):
        return nothing(picture_of(run))
    at = min(selection[JOIN], len(routes) - 1)
    (rows, cols, above), below = routes[at].upsampled.shape, routes[at].earlier.shape[2]
    whole, (upsampled, earlier) = np.array([0, 0, *run[INPUT].size]), _colours(run, at)
    coarse, fine = f"{cols // 2} × {rows // 2}", f"{cols} × {rows}"
    mark = Boxes(_cell_under(selection, whole[2:] / (cols, rows)), "current")
    doubled = Later(
        "doubled",
        Picture(upsampled, whole, numbers=False),
        before=Picture(upsampled[::2, ::2], whole / 2, numbers=False),
    )
    maps = [
        ("upsampled", f"From {coarse}, upsampled: what", doubled),
        ("earlier", "From the backbone: where", Picture(earlier, whole, numbers=False)),
    ]
    panels = [
        Canvas(name, caption, layer, mark, extent=whole, camera="route", **follow(POINT))
        for name, caption, layer in maps
    ]
    layers = picture_of(run, 0.3), *_confidence(run, rows, cols), mark
    caption = f"Stacked, they give the {fine} grid its boxes"
    picture = PictureCanvas("picture", caption, *layers, **follow(POINT))
    slider = Slider(
        "routes", "Route", at, len(routes), JOIN.to, f"to {fine}", shown=len(routes) > 1
    )
    formula = terms(
        f"{coarse} × {above}, upsampled to {fine} × {above}",
        f", with {fine} × {below}",
        f" = {tint(f'{fine} × {above + below}', 'current')}",
    )
    layout = Row((Column(*panels), 2), (Column(picture, slider), 3))
    return Sheet(layout, formula, facts={"grid": fine})


def _cell_under(selection: Selection, cell_size: Array) -> Array:
    point = POINT.at(selection)
    corner = np.reshape([point] if point else [], (-1, 2)) // cell_size
    return np.c_[corner, corner + 1] * np.tile(cell_size, 2)


def _confidence(run: Run, rows: int, cols: int) -> list[Layer]:
    """Each cell's surest box, on the grid of this shape."""
    anchors, layers = run[GRID].anchors, list[Layer]()
    for level, own in enumerate(anchors.levels):
        if own.shape[:2] == (rows, cols):
            best = anchors.on_level(run[CONFIDENCE].objectness, level).max(axis=2)
            extent, name = anchors.extent(level), "confidence"
            layers.append(
                HeatMap(best, extent, levels=(0, 1), opacity=0.9, numbers=False, name=name)
            )
    return layers


ROUTE_PAGE = Page(_sheet, _thumbnail, selection=(JOIN,))
