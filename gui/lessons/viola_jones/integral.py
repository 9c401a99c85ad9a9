"""The integral image: built cell by cell, then four look-ups for any rectangle.

Entry [y, x] of the table is drawn on pixel (x − 1, y − 1), the last one that it includes.
"""

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT, to_grey
from algorithms.viola_jones.integral import INTEGRAL, integral_image, rectangle_sum
from gui.shell.sheets import (
    Canvas,
    Column,
    Mouse,
    NumberBox,
    Options,
    Page,
    Row,
    Sheet,
    Text,
    playhead,
)
from gui.state.actions import Focus, Reply, ResetZoom
from gui.state.selection import ZOOM, Corners, Field, Point, Selection, frame_of
from gui.views import Boxes, Drag, Grid, HeatMap, Label, Later, Layer, Picture, Points, plural, tint
from gui.views.pointer import dragged_box

_Three = tuple[int, int, int]
MODE = Field[str]("integral_mode", "picture")
GRID = Field[tuple[_Three, _Three, _Three]]("grid", ((1, 2, 3), (4, 5, 6), (7, 8, 9)))
GRID_CELL = Field[tuple[int, int]]("grid_cell", (0, 0))
GRID_BOX = Field[Corners]("integral_grid", (0, 0, 2, 2))
PICTURE_BOX = Field[Corners | None]("integral_picture", None)
HOVER = Field[Point | None]("integral_hover", None)
_FINISH = frame_of(INTEGRAL).to(None)
_MODES = {"picture": "Your picture", "grid": "A 3 × 3 grid to edit"}
_TINTS = {"A": "tint1", "B": "tint2", "C": "tint3", "D": "tint4"}
_Marks = tuple[list[Layer], list[Layer], str]  # on the pixels, on the table, and the formula


def _sheet(run: Run, selection: Selection) -> Sheet:
    small = selection[MODE] == "grid"
    if small:
        values, (x, y) = np.array(selection[GRID], np.uint8), selection[GRID_CELL]
        table, wanted = integral_image(values), np.array(selection[GRID_BOX])
        ground: list[Layer] = [
            HeatMap(values, palette="grey", levels=(0, 3.0 * max(values.max(), 1)), legend=False),
            Grid((0, 0, 3, 3), 3, 3),
            Points((x + 0.85, y + 0.85), "truth", name="the cell to edit"),
        ]
    else:
        values, table = to_grey(run[INPUT].image), run[INTEGRAL].sums
        default = np.array([0.3, 0.2, 0.62, 0.5]) * np.tile(values.shape[::-1], 2)
        wanted, ground = np.array(selection[PICTURE_BOX] or default), [Picture(values)]
    height, width = values.shape
    box, rate = _whole_pixels(wanted, width, height), values.size / 25 / selection[ZOOM] ** 3
    timeline = playhead(
        selection, INTEGRAL, values.size, "cell", default=-1, rate=max(1.2, rate), row=width
    )
    if timeline.index < values.size - 1:
        left, right, formula = _building(values, table, timeline.index)
    else:
        left, right, formula = _rectangle(values, table, box, selection[HOVER])

    def drag(drag: Drag) -> Reply:
        if small:
            edit = GRID_BOX.to(np.r_[np.floor(drag.box[:2]), np.ceil(drag.box[2:])])
        else:
            edit = PICTURE_BOX.to(dragged_box(box, drag, (width, height)))
        return edit, HOVER.to(None), _FINISH

    def linked(name: str, caption: str, *layers: Layer) -> Canvas:
        mouse = Mouse(drag=drag, hover=HOVER.to)
        if small and name == "pixels":
            mouse["click"] = _choose_cell
        return Canvas(name, caption, *layers, extent=extent, camera="pixels", **mouse)

    extent = (-1, -1, width, height)
    sums = HeatMap(table, extent, levels=(0, max(table[-1, -1], 1)), name="sum")
    panels = Row(
        linked("pixels", "Pixels", *ground, *left),
        linked("table", "Integral image: all that lies above and to the left", sums, *right),
    )
    facts = {"pixels": plural(np.prod(box[2:] - box[:2]), "pixel")}
    return Sheet(Column(_controls(selection, small), panels), formula, timeline, facts=facts)


PAGE = Page(
    _sheet,
    lambda run: [HeatMap(run[INTEGRAL].sums[::4, ::4])],
    selection=(MODE, GRID, GRID_CELL, GRID_BOX, PICTURE_BOX, HOVER),
)


def _controls(selection: Selection, small: bool) -> Row:
    grid, (x, y) = selection[GRID], np.clip(selection[GRID_CELL], 0, 2)

    def switch(mode: str) -> Reply:
        return ResetZoom(), MODE.to(mode), _FINISH

    def edit(value: int) -> Reply:
        edited = np.array(grid)
        edited[y, x] = value
        return GRID.to(edited)

    return Row(
        Options("modes", "Pixels", _MODES, "grid" if small else "picture", switch),
        None,
        Text("hint", "Click a cell, then set its value:", shown=small),
        NumberBox("value", "Value of the chosen cell", grid[y][x], 255, edit, shown=small),
    )


def _choose_cell(point: Point) -> Reply:
    return GRID_CELL.to(np.clip(point, 0, 2).astype(int)), Focus("value")


def _whole_pixels(box: Array, width: int, height: int) -> Array:
    first = np.clip(np.rint(box[:2]), 0, (width - 1, height - 1))
    return np.r_[first, np.clip(np.rint(box[2:]), first + 1, (width, height))].astype(int)


def _entry(x: int, y: int, role: str, name: str = "") -> list[Layer]:
    """Light up the table's entry [y, x]."""
    cell = Boxes((x - 1, y - 1, x, y), role, width=4)
    return [cell, Label(x - 1, y - 1, name, role, anchor=(0, 0), size=1.1, bold=True)]


def _regions(x0: int, y0: int, x1: int, y1: int) -> list[Layer]:
    """All that D holds shrinks to the rectangle, as the strips B and C are taken away."""

    def shade(role: str, *box: int) -> Boxes:
        return Boxes(box, role, width=0, fill=0.35)

    whole = Later("take_d", shade("tint4", 0, 0, x1, y1))
    lower = Later("take_b", shade("tint4", 0, y0, x1, y1), before=whole)
    layers: list[Layer] = [Later("take_c", shade("tint4", x0, y0, x1, y1), before=lower)]
    for cue, role, (x, y), text, middle in (
        ("take_b", "tint2", (x1, y0), "− B", ((x0 + x1) / 2, y0 / 2)),
        ("take_c", "tint3", (x0, y1), "− C", (x0 / 2, (y0 + y1) / 2)),
        ("take_a", "tint1", (x0, y0), "+ A", (x0 / 2, y0 / 2)),
    ):
        if x and y:
            label = Label(*middle, text, role, size=1.2, bold=True, optional=True)
            layers += [Later(cue, shade(role, 0, 0, x, y)), Later(cue, label)]
    return layers


def _rectangle(values: Array, table: Array, box: Array, hover: Point | None) -> _Marks:
    x0, y0, x1, y1 = box.tolist()
    looked_up, direct = rectangle_sum(table, box), values[y0:y1, x0:x1]
    rectangle = Boxes(box, "current", width=3, handles=True, name="the rectangle")
    left: list[Layer] = [*_regions(x0, y0, x1, y1), rectangle]
    right: list[Layer] = [Boxes(box, "current", width=1)]
    corners = (x0, y0), (x1, y0), (x0, y1), (x1, y1)
    for (name, role), corner in zip(_TINTS.items(), corners, strict=True):
        right += _entry(*corner, role, name)
    if hover and 0 <= hover[0] < values.shape[1] and 0 <= hover[1] < values.shape[0]:
        x, y = int(hover[0]) + 1, int(hover[1]) + 1
        left.append(Boxes((0, 0, x, y), "truth", width=1, fill=0.15))
        right.append(Boxes((x - 1, y - 1, x, y), "truth"))
    a, b, c, d = (tint(getattr(looked_up, name.lower()), role) for name, role in _TINTS.items())
    letters = "{3} − {1} − {2} + {0}".format(*(tint(name, role) for name, role in _TINTS.items()))
    formula = (
        f"{letters} = {d} − {b} − {c} + {a} = {tint(looked_up.total, 'current')}<br>adding its "
        f"{direct.size:,} pixels one by one gives {tint(direct.sum(), 'current')} as well"
    )
    return left, right, formula


def _building(values: Array, table: Array, cell: int) -> _Marks:
    (height, width), (y, x) = values.shape, divmod(cell, values.shape[1])
    left: list[Layer] = [
        Boxes((0, 0, x + 1, y + 1), "current", width=1, fill=0.25, name="summed in this cell"),
        Boxes((x, y, x + 1, y + 1), "tint4", width=4, name="pixel"),
    ]
    to_come = [(x + 1, y, width, y + 1), (0, y + 1, width, height)]
    right: list[Layer] = [Boxes(to_come, "window", width=0, fill=1)]
    right += _entry(x, y, "tint1") + _entry(x + 1, y, "tint2") + _entry(x, y + 1, "tint3")
    right += _entry(x + 1, y + 1, "current")
    formula = (
        f"pixel {tint(values[y, x], 'tint4')} + above {tint(table[y, x + 1], 'tint2')} + left "
        f"{tint(table[y + 1, x], 'tint3')} − above left {tint(table[y, x], 'tint1')} = "
        f"{tint(table[y + 1, x + 1], 'current')}"
    )
    return left, right, formula
