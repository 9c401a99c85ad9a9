"""Rows of bars and tables of counts, with a name for each row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from algorithms.evaluation.mistakes import Mistakes
from algorithms.pipeline import Array
from gui.shell.sheets import Plot, Sheet, Slider
from gui.state.actions import Reply, Select
from gui.state.selection import Point
from gui.views import Axis, Boxes, Layer
from gui.views.layer import View
from gui.views.theme import theme

T = TypeVar("T")
PAGE = 21  # rows
_LONGEST = 18  # letters of a name
_FEWEST_ROWS = 6  # Fewer stay as thick as these would be.
_SHADES = 6


@dataclass(frozen=True)
class Listing:
    """A sheet, and the objects or detections that its chosen part stands for."""

    sheet: Sheet | None  # None if the list is all there is.
    about: str  # What is listed, as a sentence without its full stop.
    listed: Mistakes


@dataclass(frozen=True, eq=False)
class CellCounts(Layer):
    """Numbers that stay in their cells, shrink to fit, and leave the cells' shades on show."""

    cells: Array  # (n, 4), all of one size
    counts: Array  # (n,)

    def paint(self, view: View) -> None:
        if not len(self.counts):
            return
        texts, cell = [_brief(count) for count in self.counts.tolist()], view.rect_of(self.cells[0])
        size = min(1.55 * cell.width() / max(map(len, texts)), 0.8 * cell.height(), theme.em(1.1))
        view.painter.setFont(theme.font(size / theme.font_size))
        view.painter.setPen(QColor(theme.ink("text")))
        for box, text in zip(self.cells, texts, strict=True):
            view.painter.drawText(view.rect_of(box), Qt.AlignmentFlag.AlignCenter, text)


def rows_axis(names: Sequence[str], label: str = "") -> Axis:
    """Row n lies at y = −n."""
    spare = max(_FEWEST_ROWS - len(names), 0) / 2
    ticks = {float(-row): shortened(name) for row, name in enumerate(names)}
    return Axis(label, (0.5 - len(names) - spare, 0.5 + spare), ticks)


def shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…"


def bar_boxes(starts: ArrayLike, ends: ArrayLike) -> Array:
    """Give a box for each row."""
    left, right = np.broadcast_arrays(starts, ends)
    y = -np.arange(len(right))
    return np.c_[left, y - 0.38, right, y + 0.38]


def bars(boxes: Array, role: str, name: str = "", fill: float = 0.85) -> Boxes:
    return Boxes(boxes[boxes[:, 2] > boxes[:, 0]], role, width=0, fill=fill, name=name)


def chosen_mark(box: ArrayLike) -> Boxes:
    return Boxes(box, "current", width=3)


def on_row(count: int, choose: Callable[[int, float], Reply]) -> Callable[[Point], Reply]:
    """Give a handler that passes on the row under the mouse, and its x."""
    return lambda at: choose(row, at[0]) if 0 <= (row := round(-at[1])) < count else None


def count_table(
    name: str,
    caption: str,
    counts: Array,
    good: Array,
    axes: tuple[Sequence[str], Sequence[str], str, str],
    chosen: tuple[int, int] | None,
    choose: Callable[[int, int], Reply],
) -> Plot:
    """Shade (rows, columns) counts by their share of the row. `good` says which cells are hits.

    `axes` has the names of the rows and of the columns, and then what each side is.
    """
    (down, across), (rows, columns, y_label, x_label) = np.indices(counts.shape), axes
    cells = np.stack([across - 0.48, -down - 0.46, across + 0.48, -down + 0.46], axis=-1)
    shades = np.ceil(_SHADES * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    layers: list[Layer] = [Boxes(cells[counts == 0], "neutral", width=0, fill=0.07)]
    for role, own in (("kept", good), ("rejected", ~good)):
        for shade in range(1, _SHADES + 1):
            fill = 0.1 + 0.35 * shade / _SHADES
            layers.append(Boxes(cells[own & (shades == shade)], role, width=0, fill=fill))
    layers.append(CellCounts(cells[counts > 0], counts[counts > 0]))
    if chosen:
        layers.append(chosen_mark(cells[chosen]))

    def click(row: int, x: float) -> Reply:
        return choose(row, round(x)) if 0 <= round(x) < len(columns) else None

    ticks = {float(at): shortened(each) for at, each in enumerate(columns)}
    x, y = Axis(x_label, (-0.5, len(columns) - 0.5), ticks), rows_axis(rows, y_label)
    return Plot(name, caption, *layers, x=x, y=y, click=on_row(len(rows), click))


def paged(items: Sequence[T], page: int) -> tuple[Sequence[T], Slider]:
    """Give a page of a long list of classes, and the slider that turns it."""
    pages = max(math.ceil(len(items) / PAGE), 1)
    first = min(page, pages - 1) * PAGE
    shown = items[first : first + PAGE]
    text = f"{first + 1} to {first + len(shown)} of {len(items):,}"
    return shown, Slider(
        "page",
        "Classes",
        first // PAGE,
        pages,
        lambda at: Select("page", at),
        text,
        shown=pages > 1,
    )


def _brief(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"
