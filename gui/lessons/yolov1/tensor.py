"""The 7x7x30 block, and one cell's 30 numbers."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.yolov1.stages import GRID, TENSOR
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.yolo.block import block_panel
from gui.lessons.shared.yolo.scores import likeliest
from gui.lessons.yolov1.cells import box_role, chosen_box
from gui.shell.sheets import Canvas, Page, Row, Sheet
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Boxes, HeatMap, Label, Later, Layer, number, plural, terms, tint

_BOX_NUMBERS = ("x", "y", "√w", "√h", "conf.")
_ACROSS = len(_BOX_NUMBERS)
_CELL_WIDTH, _NAME_WIDTH = 1.5, 2.2  # in heights of a row
_MOST_CLASS_ROWS = 4
_CLASSES_ROLE = "neutral"
NUMBER = Field[int | None]("number", None)


def _slice(run: Run, which: int, opacity: float = 1) -> HeatMap:
    values, extent = run[TENSOR].numbers[..., which], (0, 0, *run[INPUT].size)
    return HeatMap(values, extent, levels=(0, 1), opacity=opacity, numbers=False, name="number")


def _sheet(run: Run, selection: Selection) -> Sheet:
    chosen, grid = chosen_box(run, selection), run[GRID]
    place, labels = chosen.place, chosen.scored.labels
    numbers = run[TENSOR].numbers[place.row, place.col]
    names = [f"{name} of box {at + 1}" for at in range(grid.boxes) for name in _BOX_NUMBERS]
    names += labels
    which = selection[NUMBER]
    which = _ACROSS * place.anchor + 4 if which is None else min(which, len(names) - 1)
    slabs = [(f"box {at + 1}", _ACROSS, box_role(at)) for at in range(grid.boxes)]
    slabs.append((plural(len(labels), "class"), min(len(labels), 20), _CLASSES_ROLE))
    front = Later("slice", _slice(run, which, 0.85))
    block = block_panel(run, chosen, f"In front, one slice: {names[which]}", slabs, front)
    shape = " × ".join(map(str, run[TENSOR].numbers.shape))
    depth = f"{grid.boxes} · 5 + {len(labels)}"
    formula = terms(
        f"{grid.side} × {grid.side} × ({depth}) = {tint(shape, 'current')}",
        f"&emsp;{grid.describe(place.row * grid.side + place.col)}: {names[which]} = "
        + tint(number(numbers[which], 2), "current"),
    )
    layout = Row((block, 3), (_table(numbers, grid.boxes, labels, which), 2))
    facts = {"shape": shape, "depth": len(numbers), "classes": len(labels)}
    return Sheet(
        layout, formula, chosen.timeline(), facts=facts | {"each": plural(grid.boxes, "box")}
    )


def _table(numbers: Array, boxes: int, labels: Sequence[str], which: int) -> Canvas:
    """Five numbers a row: the boxes, and then the classes, or the likeliest if there are many."""
    first, room = _ACROSS * boxes, _ACROSS * _MOST_CLASS_ROWS
    classes = first + np.sort(np.argsort(-numbers[first:], kind="stable")[:room])
    shown = np.r_[:first, classes].tolist()
    rows = -(-len(shown) // _ACROSS)
    values = np.full(rows * _ACROSS, np.nan)
    values[: len(shown)] = numbers[shown]
    right = _NAME_WIDTH + _ACROSS * _CELL_WIDTH
    box = _NAME_WIDTH, 0, right, rows
    heat = HeatMap(values.reshape(rows, -1), box, levels=(0, 1), decimals=2, legend=False)
    layers: list[Layer] = [heat]
    for at, name in enumerate(_BOX_NUMBERS):
        layers.append(Label(_NAME_WIDTH + (at + 0.5) * _CELL_WIDTH, -0.5, name))
    for at in range(boxes):
        layers.append(Label(_NAME_WIDTH, at + 0.5, f"box {at + 1}", box_role(at), anchor=(1, 0.5)))
        layers.append(Boxes((_NAME_WIDTH, at, right, at + 1), box_role(at)))
    layers.append(Label(_NAME_WIDTH, (boxes + rows) / 2, "classes", anchor=(1, 0.5)))
    best = likeliest(numbers[first:])[0]
    layers.append(Label((_NAME_WIDTH + right) / 2, rows + 0.5, f"the likeliest: {labels[best]}"))
    places = np.array([divmod(at, _ACROSS)[::-1] for at, each in enumerate(shown) if each == which])
    corners = places.reshape(-1, 2) * (_CELL_WIDTH, 1) + (_NAME_WIDTH, 0)
    layers.append(Boxes(np.c_[corners, np.add(corners, (_CELL_WIDTH, 1))], "current", width=3))

    def pick(point: Point) -> Reply:
        col, row = int((point[0] - _NAME_WIDTH) // _CELL_WIDTH), int(point[1] // 1)
        at = row * _ACROSS + col
        return NUMBER.to(shown[at]) if 0 <= col < _ACROSS and 0 <= at < len(shown) else None

    caption = f"This cell's {len(numbers)} numbers"
    if len(shown) < len(numbers):
        caption = f"{len(shown)} of this cell's {len(numbers)} numbers"
    extent = (0, -1, right + 0.2, rows + 1)
    return Canvas("table", caption, *layers, extent=extent, zoomable=False, pick=pick)


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [_slice(run, _ACROSS * chosen_box(run, Selection()).place.anchor + 4)]


TENSOR_PAGE = Page(_sheet, _thumbnail, selection=(NUMBER,))
