"""The picture divided into cells, and the chosen one."""

from collections.abc import Callable, Sequence

import numpy as np

from algorithms.boxes.decoding import centre_and_size
from algorithms.boxes.result import RESULT
from algorithms.one_stage.anchors import Anchors
from algorithms.one_stage.yolo.stages import CLASSES, GRID
from algorithms.pipeline import Array, Run
from gui.lessons.shared.one_stage.choosing import ANCHOR, Chosen, choose
from gui.shell.sheets import Canvas, PictureCanvas, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Grid, Later, Layer, Lines, Picture, Points

TINTS = ("tint1", "tint2", "tint3", "tint4")
_FEW_CELLS = 13


def chosen_box(run: Run, selection: Selection) -> Chosen:
    """For v2 and v3."""
    return choose(run[GRID].anchors, run[CLASSES], selection)


def opening_on(example: Callable[[], int], selection: Selection) -> Selection:
    """Until the user pins a box, a step may choose the one that shows its point best."""
    return selection.after(ANCHOR.to(example())) if selection[ANCHOR] is None else selection


def finest_first(anchors: Anchors) -> list[int]:
    """Give the levels in the order of their strides. Darknet lists them the other way round."""
    return sorted(range(len(anchors.levels)), key=lambda level: anchors.levels[level].stride)


def grid_role(anchors: Anchors, level: int) -> str:
    """Each of several grids keeps one colour through a lesson."""
    return TINTS[finest_first(anchors).index(level) % len(TINTS)]


def grid_name(anchors: Anchors, level: int) -> str:
    return f"{anchors.levels[level].cols} × {anchors.levels[level].rows}"


def cell_lines(chosen: Chosen) -> Layer:
    """The grid, bolder than usual where it is coarse."""
    rows, cols, _ = chosen.level.shape
    x0, y0, x1, y1 = chosen.anchors.extent(chosen.place.level)
    if cols > _FEW_CELLS:
        return chosen.grid()
    across = [(x0, y, x1, y) for y in np.linspace(y0, y1, rows + 1)]
    down = [(x, y0, x, y1) for x in np.linspace(x0, x1, cols + 1)]
    return Lines(across + down, "neutral", width=1, opacity=3.5 / max(cols, 7))


def centres_panel(run: Run, chosen: Chosen) -> PictureCanvas:
    anchors, level, found = chosen.anchors, chosen.place.level, run[RESULT].shown
    centres = centre_and_size(found.boxes)[0]
    owners = [anchors.cell_box(level, *anchors.cell_under(level, *each)) for each in centres]
    return PictureCanvas(
        "picture",
        "An object belongs to the cell that holds its centre",
        picture_of(run, 0.2),
        cell_lines(chosen),
        Later("objects", Boxes(found.boxes, name="object found")),
        Later("owners", Boxes(owners, fill=0.55, width=0, name="its cell"), Boxes(found.boxes)),
        Later("objects", Points(centres, "kept", size=7)),
        Boxes(chosen.cell, "current"),
        **chosen.mouse(),
    )


def square_panel(chosen: Chosen, image: Array, to_square: Array, marks: Sequence[Layer]) -> Canvas:
    """`to_square` multiplies a box of the picture into `image`, which the network sees."""
    height, width = image.shape[:2]
    return Canvas(
        "square",
        f"What the network sees: {width} × {height}",
        Picture(image, dim=0.2),
        Grid((0, 0, width, height), chosen.level.rows, chosen.level.cols, opacity=0.6),
        *marks,
        Boxes(chosen.cell * to_square, "current", fill=0.4, name="the cell"),
        extent=(0, 0, width, height),
        **chosen.mouse(lambda point: tuple(point / to_square[:2])),
    )
