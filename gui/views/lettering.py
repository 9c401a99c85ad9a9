"""Finds each label of a panel a place where it covers no other, and is not cut off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

_SIDESTEPS = 0.0, 0.25, -0.25, 0.5, -0.5, 0.75, -0.75, 1.0, -1.0  # of a line


@dataclass(frozen=True)
class Words:
    text: str
    font: QFont
    colour: QColor
    spots: Sequence[tuple[QPointF, tuple[float, float]]]  # point and anchor, the best first
    optional: bool = False  # It is left out where none of its spots is free.
    of: tuple[str, int] | None = None  # the layer and the box that it names


@dataclass(frozen=True)
class Written:
    words: Words
    place: QRectF

    def paint(self, painter: QPainter, backing: QColor) -> None:
        if backing.alpha():
            painter.fillRect(self.place, backing)
        painter.setFont(self.words.font)
        painter.setPen(self.words.colour)
        painter.drawText(self.place, Qt.AlignmentFlag.AlignCenter, self.words.text)


def set_out(wanted: Sequence[Words], room: QRectF) -> tuple[list[Written], list[str]]:
    """Give what is written, and the texts that should have been but found no room.

    Earlier text comes before later, and all of it before optional text.
    """
    written: list[Written] = []
    taken: list[QRectF] = []
    lost: list[str] = []
    for words in sorted(wanted, key=lambda words: words.optional):
        if not words.optional and text_size(words.font, words.text)[0] + 6 > room.width():
            words = replace(words, text=wrapped(words.text, words.font, room.width() - 6))
        for place in _places(words, room):
            inner = place.adjusted(1, 1, -1, -1)
            if not any(map(inner.intersects, taken)):
                taken.append(place)
                written.append(Written(words, place))
                break
        else:
            if not words.optional:
                lost.append(words.text)
    return written, lost


def wrapped(text: str, font: QFont, width: float) -> str:
    """Break text between words. A single word may still be too wide."""
    metrics, lines = QFontMetricsF(font), list[str]()
    for word in text.split():
        if lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def text_size(font: QFont, text: str) -> tuple[float, float]:
    size = QFontMetricsF(font).size(0, text)
    return size.width(), size.height()


def _places(words: Words, room: QRectF) -> Iterator[QRectF]:
    width, height = text_size(words.font, words.text)
    width, height = width + 6, height + 1
    x0, y0, x1, y1 = room.left(), room.top(), room.right(), room.bottom()
    if width > x1 - x0 or height > y1 - y0:
        return
    for share in (0.0,) if words.optional else _SIDESTEPS:
        shift = share * (QFontMetricsF(words.font).height() + 1) if share else 0
        for at, (across, down) in words.spots:
            left = max(min(at.x() - across * width, x1 - width), x0)
            top = max(min(at.y() - down * height + shift, y1 - height), y0)
            yield QRectF(left, top, width, height)
