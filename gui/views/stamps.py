"""Many equal dots. Qt copies a finished one far sooner than it smooths another's edge."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from algorithms.pipeline import Array
from gui.views.layer import batch_of

_PHASES = 4  # places within a pixel, each way


def stamp_dots(painter: QPainter, centres: Array, colour: QColor, diameter: float) -> None:
    density = painter.deviceTransform().m11()
    sheet = _sheet(colour.rgba(), diameter * density)
    side = sheet.width() // _PHASES
    centres = centres[np.isfinite(centres).all(axis=1)]
    pixels, phases = np.divmod(np.rint(centres * density * _PHASES), _PHASES)
    fragments = np.empty((len(centres), 10))
    fragments[:, :2], fragments[:, 2:4] = pixels / density, phases * side
    fragments[:, 4:] = side, side, 1 / density, 1 / density, 0, 1  # size, scale, angle, opacity
    if len(fragments):
        batch = batch_of(QPainter.PixmapFragment, fragments)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*batch.drawargs(), sheet)  # type: ignore[call-arg]


@lru_cache(maxsize=32)
def _sheet(rgba: int, diameter: float) -> QPixmap:
    """Give the dot at each of its places, in squares with an even side."""
    side = 2 * math.ceil(diameter / 2 + 1)
    sheet = QPixmap(side * _PHASES, side * _PHASES)
    sheet.fill(Qt.GlobalColor.transparent)
    places = [(phase + 0.5) * side + phase / _PHASES for phase in range(_PHASES)]
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgba(rgba))
        for x in places:
            for y in places:
                painter.drawEllipse(QPointF(x, y), diameter / 2, diameter / 2)
    return sheet
