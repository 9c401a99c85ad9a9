"""Detectors as points of accuracy against time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from gui.shell.sheets import Plot
from gui.state.selection import Point
from gui.tools.history.content import Entry, Figure
from gui.views import Axis, Curve, Label, Layer, Points
from gui.views.formula import duration
from gui.views.layer import View
from gui.views.theme import theme

MEASURES = {"map": "mAP of 20 classes", "person": "AP of people"}
# Where a name may stand, the best first: to the right of its point, above, left, below, aslant.
_SIDES = ((1, 0), (0, -1), (-1, 0), (0, 1), (1, 1), (1, -1), (-1, -1), (-1, 1))


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    series: str  # Neighbouring rows of one series are joined by a line, and named once.
    role: str
    era: str
    seconds: float | None  # A row without both figures is in the table only.
    accuracy: float | None

    @property
    def place(self) -> Point | None:
        if not self.seconds or self.accuracy is None:
            return None
        return math.log10(self.seconds), self.accuracy


@dataclass(frozen=True, eq=False)
class _Names(Layer):
    """Each name goes on the side of its point where it covers the fewest points and names."""

    named: Sequence[tuple[Row, Point]]
    places: Sequence[Point]

    def paint(self, view: View) -> None:
        gap, metrics = theme.em(0.45), QFontMetricsF(theme.font(0.92))
        taken = [QRectF(x - 4, y - 4, 8, 8) for x, y in view.points(self.places)]
        for each, place in self.named:
            x, y = view.points(place)
            width, height = metrics.horizontalAdvance(each.series) + 6, metrics.height()
            centred = QRectF(x - width / 2, y - height / 2, width, height)
            reach_x, reach_y = gap + width / 2, gap + height / 2
            options = [centred.translated(dx * reach_x, dy * reach_y) for dx, dy in _SIDES]
            inside = [option for option in options if view.rect.contains(option)] or options
            taken.append(min(inside, key=lambda option: sum(map(option.intersects, taken))))
            view.text(each.series, taken[-1].center(), each.role)


def published_row(figure: Figure) -> Row:
    source, entry = figure.source, figure.entry
    seconds = source.seconds(figure.speed)
    cells = figure.name, str(figure.accuracy), duration(seconds), source.hardware, source.short
    return Row(cells, figure.series, entry.role, entry.era, seconds, figure.accuracy)


def our_row(entry: Entry, accuracy: float | None, seconds: float | None, remark: str = "") -> Row:
    figure = "–" if accuracy is None else f"{accuracy:.1f}"
    cells = entry.name, figure, duration(seconds) if seconds else "", remark
    return Row(cells, entry.name, entry.role, entry.era, seconds, accuracy)


def accuracy_plot(
    caption: str, metric: str, rows: Sequence[Row], current: int = -1, empty: str = ""
) -> Plot:
    """`current` is the row to mark. `empty` is shown while no row has a place."""
    placed = [(each, place) for each in rows if (place := each.place)]
    if not placed:
        prompt = Label(-0.5, 50, empty, "muted", size=1.2)
        return Plot("figures", caption, prompt, x=_time_axis(-2, 1), y=Axis(metric, (0, 100)))
    layers: list[Layer] = []
    named = []
    for _, grouped in groupby(placed, lambda pair: pair[0].series):
        series = list(grouped)
        first, points = series[0][0], np.array([place for _, place in series])
        layers += [
            Curve(points[:, 0], points[:, 1], first.role, width=1.5),
            Points(points, first.role, size=9, name=first.era),
        ]
        named.append(series[-1])
    if current >= 0 and (here := rows[current].place):
        layers.append(Points(here, size=14, shape="cross"))
    places = [place for _, place in placed]
    (fastest, worst), (slowest, best) = np.min(places, axis=0), np.max(places, axis=0)
    spare = max(best - worst, 20) * 0.1
    x, y = _time_axis(fastest, slowest), Axis(metric, (worst - spare, best + spare), whole=True)
    return Plot("figures", caption, *layers, _Names(named, places), x=x, y=y)


def _time_axis(low: float, high: float) -> Axis:
    """The ends are powers of ten of seconds. A short axis gets ticks between the powers too."""
    spare = max((high - low) * 0.1, 0.4)
    multiples = (1,) if high - low > 2.5 else (1, 2, 5)
    ticks = {
        math.log10(seconds): duration(seconds).replace(".0 ", " ")
        for seconds in (each * 10.0**power for power in range(-3, 4) for each in multiples)
        if low - spare <= math.log10(seconds) <= high + spare / 2  # The last must have room.
    }
    return Axis("time for a picture (log scale)", (low - spare, high + spare), ticks)
