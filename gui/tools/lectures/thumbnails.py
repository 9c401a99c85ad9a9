"""A scene in small: its leading panel, or its bare picture."""

import cv2
import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter

from algorithms.pipeline import Array
from gui.shell.sheets import Canvas, Plot, Sheet
from gui.views.layer import View, as_image, extent_of
from gui.views.theme import theme

SIZE = QSize(320, 200)


def bare_thumbnail(pixels: Array) -> QImage:  # worker thread
    shrink = min(SIZE.width() / pixels.shape[1], SIZE.height() / pixels.shape[0])
    size = np.maximum(np.multiply(pixels.shape[1::-1], shrink), 1).astype(int)
    small = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
    grey = small.ndim == 2
    return as_image(small, QImage.Format.Format_Grayscale8 if grey else QImage.Format.Format_RGB888)


def sheet_thumbnail(sheet: Sheet) -> QImage:
    """It has its own background, so that it outlasts a change of theme."""
    panel = sheet.panels[sheet.lead if sheet.lead in sheet.panels else sheet.order[0]]
    extent = extent_of([layer for layer in panel.layers if layer.is_picture] or panel.layers)
    if isinstance(panel, Canvas) and panel.extent is not None:
        extent = np.asarray(panel.extent)
    low, high = np.reshape((0, 0, 1, 1) if extent is None else extent, (2, 2)).astype(float)
    for at, axis in enumerate((panel.x, panel.y) if isinstance(panel, Plot) else ()):
        if axis and axis.range:
            low[at], high[at] = axis.range
    room = np.array(SIZE.toTuple())
    scale = room / np.maximum(high - low, 1e-9)
    scale = scale * (0.9, -0.9) if isinstance(panel, Plot) else np.full(2, scale.min())
    image = QImage(SIZE, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.ink("panel")))
    with QPainter(image) as painter:
        offset = room / 2 - (low + high) / 2 * scale
        View.paint_all(painter, QRectF(image.rect()), scale, offset, panel.layers, thumbnail=True)
    return image
