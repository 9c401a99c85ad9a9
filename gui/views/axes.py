"""A plot's axes: which ticks there is room to write, and where all their text goes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gui.views.formula import number
from gui.views.lettering import text_size, wrapped
from gui.views.theme import theme

LOG_FLOOR = -0.3
TICK_SIZE = 0.85
_TICK = 3  # px

Span = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    range: tuple[float, float] | None = None  # By default, that of the layers.
    ticks: Mapping[float, str] | None = None
    whole: bool = False  # Ticks at whole numbers only.

    @classmethod
    def powers_of_ten(cls, label: str, largest: float) -> "Axis":
        """For counts drawn as their log10. Bars start from `LOG_FLOOR`, so that 1 has a height."""
        top = float(np.log10(max(largest, 10)))
        ticks = {float(power): f"{10**power:,}" for power in range(int(top) + 1)}
        return cls(label, (LOG_FLOOR, top * 1.12), ticks)


class Axes:
    """Two axes, set out for a room of some size in the theme's type."""

    def __init__(self, x: Axis, across: Span, y: Axis, up: Span, room: tuple[int, int]) -> None:
        self.font = font = theme.font(TICK_SIZE)
        line, top = QFontMetricsF(font).height(), theme.em(0.6)
        gap = theme.em(0.3)  # The x ticks' texts clear the lowest text of the y axis.

        def widest(*texts: str) -> float:
            return max((text_size(font, text)[0] for text in texts), default=0)

        def lines(text: str) -> float:
            return (text.count("\n") + 1) * line if text else 0

        # Numbers get room that seldom changes, so that the plot holds still during playback.
        heights = y.ticks if y.ticks is not None else ticks_for(y, up, 999, True)[0]
        left = widest(*heights.values(), "−0.0" if y.ticks is None else "") + 12
        below = gap + 6 + line * (bool(x.label) + (x.ticks != {}))
        y_title = wrapped(y.label, font, room[1] - below - top)
        left += lines(y_title)
        ends = x.ticks or {end: number(end, 0) for end in across}
        right = min(max(widest(*ends.values()) / 2, theme.em(1.2)), theme.em(2.5)) + 2
        left = max(left, right)  # Room for half of a tick's text, at either end.
        x_title = wrapped(x.label, font, room[0] - left - right)
        x_ticks, unnamed = ticks_for(x, across, room[0] - left - right, upright=False)
        below = max(gap + 6 + max(map(lines, x_ticks.values()), default=0) + lines(x_title), top)
        y_ticks, more = ticks_for(y, up, room[1] - below - top, upright=True)
        self.unnamed = unnamed + more  # Ticks for which there is no room.

        x0, x1, y1 = 1 + round(left), room[0] - round(right), room[1] - 1 - round(below)
        self.area = QRectF(x0, top, max(x1 - x0, 1), max(y1 - top, 1))
        wide = self.area.width() / (across[1] - across[0])
        high = self.area.height() / (up[0] - up[1])
        self.scale = np.array([wide, high])
        self.offset = np.array([x0 - across[0] * wide, top - up[1] * high])
        self._lines = [QLineF(x0 - 1, top, x0 - 1, y1), QLineF(x0 - 1, y1, x1, y1)]
        self.texts: list[tuple[QRectF, str]] = []
        for at, text in x_ticks.items():
            place = x0 + (at - across[0]) * wide
            self._lines.append(QLineF(place, y1, place, y1 + _TICK))
            row = line if text.startswith("\n") else 0
            self._add(text.removeprefix("\n"), place, y1 + _TICK + gap + row, 0.5, 0)
        for at, text in y_ticks.items():
            place = top + (at - up[1]) * high
            self._lines.append(QLineF(x0 - 1 - _TICK, place, x0 - 1, place))
            self._add(text, x0 - _TICK - 5, place, 1, 0.5)
        self._add(x_title, (x0 + x1) / 2, room[1], 0.5, 1)
        length, depth = text_size(font, y_title)
        self.upright = QRectF(0, (top + y1 - length) / 2, depth, length), y_title

    def paint(self, painter: QPainter) -> None:
        painter.save()
        painter.setPen(QColor(theme.ink("border")))
        painter.drawLines(self._lines)
        painter.setFont(self.font)
        painter.setPen(QColor(theme.ink("muted")))
        centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        for place, text in self.texts:
            painter.drawText(place, centred, text)
        place, title = self.upright
        painter.translate(place.bottomLeft())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, place.height(), place.width()), centred, title)
        painter.restore()

    def _add(self, text: str, x: float, y: float, across: float, down: float) -> None:
        if text:
            width, height = text_size(self.font, text)
            self.texts.append((QRectF(x - across * width, y - down * height, width, height), text))


def log_height(counts: object) -> np.ndarray:
    return np.log10(np.maximum(np.asarray(counts, float), 10**LOG_FLOOR))


def ticks_for(
    axis: Axis, span: Span, length: float, upright: bool
) -> tuple[dict[float, str], list[str]]:
    """Give ticks whose texts keep apart on an axis of `length` px, and the names left out.

    Crowded numbers are thinned. Crowded names first break their lines, or take two rows in turn.
    """
    low, high = sorted(span)
    if not 0 < high - low < math.inf:
        return {}, []
    font, unit = theme.font(TICK_SIZE), max(length, 1) / (high - low)

    def apart(ticks: list[tuple[float, str]], gap: float = 0.15) -> bool:
        sizes = [text_size(font, text) for _, text in ticks]
        halves = [(height * 0.8 if upright else width) / 2 for width, height in sizes]
        return all(
            (second - first) * unit >= one + other + theme.em(gap)
            for ((first, _), one), ((second, _), other) in pairwise(zip(ticks, halves, strict=True))
        )

    if axis.ticks is None:
        least = max((high - low) / 11, float(axis.whole))
        gaps = (
            g * 10.0**power for power in count(math.floor(math.log10(least))) for g in (1, 2, 5)
        )
        even = (_every(gap, low, high) for gap in gaps if gap >= least)
        return dict(next(ticks for ticks in even if apart(ticks, 1.2))), []
    ticks = sorted((at, text) for at, text in axis.ticks.items() if low <= at <= high)
    named = any(sum(map(str.isalpha, text)) > 1 for _, text in ticks)
    if named and not upright and not apart(ticks):
        if apart(broken := [(at, text.replace(" ", "\n", 1)) for at, text in ticks]):
            return dict(broken), []
        if apart(ticks[::2]) and apart(ticks[1::2]):
            return dict(ticks) | {at: f"\n{text}" for at, text in ticks[1::2]}, []
    gap = 0.15 if named or upright else 0.5
    shown = dict(next(ticks[::nth] for nth in count(1) if apart(ticks[::nth], gap)))
    return shown, [text for at, text in ticks if named and at not in shown]


def _every(gap: float, low: float, high: float) -> list[tuple[float, str]]:
    return _named(gap, range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1))


@lru_cache(maxsize=256)
def _named(gap: float, notches: range) -> list[tuple[float, str]]:
    decimals = max(0, -math.floor(math.log10(gap) + 1e-9))
    return [(notch * gap, number(notch * gap, decimals)) for notch in notches]
