"""The block of numbers that YOLOv2 and v3 give, and one cell's share of it."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.yolo.stages import GRID, TENSOR
from algorithms.pipeline import Array, Run
from gui.lessons.shared.one_stage.choosing import Chosen, pin_anchor
from gui.lessons.shared.yolo.block import block_panel
from gui.lessons.shared.yolo.cells import TINTS, chosen_box, grid_name
from gui.shell.sheets import Canvas, Column, Page, Row, Sheet
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Boxes, HeatMap, Label, Later, Layer, number, terms, tint

_BOX_NUMBERS = ("tx", "ty", "tw", "th", "to")
_OBJECTNESS = 4
_CLASSES_LISTED = 4
_CELL_WIDTH, _NAME_WIDTH = 1.6, 2.8  # in heights of a row
_REACH = 16.0  # The table's colours run from minus this to this.
NUMBER = Field[int]("number", _OBJECTNESS)


def _slice(run: Run, chosen: Chosen, which: int, opacity: float = 1) -> HeatMap:
    place = chosen.place
    values = chosen.anchors.on_level(run[TENSOR].numbers, place.level)[:, :, place.anchor, which]
    extent = chosen.anchors.extent(place.level)
    levels = float(np.median(values)), float(values.max()) + 1e-6  # Most cells are left clear.
    return HeatMap(values, extent, levels=levels, opacity=opacity, numbers=False, name="raw number")


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [_slice(run, chosen_box(run, Selection()), _OBJECTNESS)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    chosen = chosen_box(run, selection)
    names, place = (*_BOX_NUMBERS, *chosen.scored.labels), chosen.place
    which, numbers = min(selection[NUMBER], len(names) - 1), run[TENSOR].numbers[chosen.siblings]
    slabs = [
        (
            f"anchor {at + 1}: {len(names)}",
            len(names),
            "current" if at == place.anchor else "neutral",
        )
        for at in range(len(numbers))
    ]
    caption = f"In front, one slice: “{names[which]}” of anchor {place.anchor + 1}"
    front = Later("slice", _slice(run, chosen, which, opacity=0.75))
    block = block_panel(run, chosen, caption, slabs, front)
    cells = grid_name(run[GRID].anchors, place.level)
    formula = terms(
        f"{cells} × {numbers.size}: ",
        f"{len(numbers)} anchors × (4 for the box + 1 for confidence + {len(names) - 5} classes)",
        f"<br>Row {place.row + 1}, column {place.col + 1}, anchor {place.anchor + 1}, "
        + tint(f"{names[which]} = {number(numbers[place.anchor, which], 2)}", "current"),
    )
    left, table = Column(block, chosen.level_slider("Grid")), _table(chosen, numbers, names, which)
    facts = {"cells": cells, "depth": numbers.size, "anchors": len(numbers), "each": len(names)}
    return Sheet(Row((left, 3), (table, 2)), formula, chosen.timeline(), facts=facts)


def _table(chosen: Chosen, numbers: Array, names: Sequence[str], which: int) -> Canvas:
    strongest = (5 + np.argsort(-numbers[chosen.place.anchor, 5:], kind="stable")).tolist()
    classes = dict.fromkeys([which, *strongest] if which >= 5 else strongest)
    rows = [*range(5), *sorted([*classes][:_CLASSES_LISTED])]
    right, heat = _NAME_WIDTH + len(numbers) * _CELL_WIDTH, numbers[:, rows].T
    box, levels = (_NAME_WIDTH, 0, right, len(rows)), (-_REACH, _REACH)
    layers: list[Layer] = [
        HeatMap(heat, box, palette="signed", levels=levels, decimals=1, legend=False)
    ]
    for place, each in enumerate(rows):
        role = TINTS[each] if each < len(TINTS) else "text"
        layers.append(Label(_NAME_WIDTH, place + 0.5, names[each][:11], role, anchor=(1, 0.5)))
    for at in range(len(numbers)):
        layers.append(Label(_NAME_WIDTH + (at + 0.5) * _CELL_WIDTH, -0.5, str(at + 1)))
    x, y = _NAME_WIDTH + chosen.place.anchor * _CELL_WIDTH, rows.index(which)
    layers.append(Boxes((x, y, x + _CELL_WIDTH, y + 1), "current"))
    if others := len(names) - len(rows):
        layers.append(
            Label((_NAME_WIDTH + right) / 2, len(rows) + 0.5, f"and {others} more classes")
        )

    def pick(point: Point) -> Reply:
        if not 0 <= point[1] < len(rows):
            return None
        anchor = int((point[0] - _NAME_WIDTH) // _CELL_WIDTH)
        pin = pin_anchor(chosen.siblings.take(anchor, mode="clip")) if anchor >= 0 else None
        return NUMBER.to(rows[int(point[1])]), pin

    caption, extent = "This cell's numbers, by anchor", (0, -1, right + 0.2, len(rows) + 1)
    return Canvas("table", caption, *layers, extent=extent, zoomable=False, pick=pick)


TENSOR_PAGE = Page(_sheet, _thumbnail, selection=(NUMBER,))
