"""A panel for pictures: square pixels, zoom with the wheel, pan with a drag."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakSet

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QWheelEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from algorithms.pipeline import Array
from gui.views.layer import Box, Layer, View, extent_of, has_picture
from gui.views.motion import mix
from gui.views.panel import PanelView
from gui.views.pointer import Point

_MAX_PIXEL = 160  # Zooming stops when one unit is this many pixels of the screen.


@dataclass
class Camera:
    """Zoom and centre as shares of the extent, so that canvases of any size can share one."""

    zoom: float = 1.0
    centre: Array = field(default_factory=lambda: np.full(2, 0.5))
    surfaces: WeakSet[QWidget] = field(default_factory=WeakSet)

    def move(self, zoom: float, centre: Array) -> None:
        self.zoom = max(zoom, 1.0)
        self.centre = np.clip(centre, 0.5 / self.zoom, 1 - 0.5 / self.zoom)
        for surface in filter(isValid, self.surfaces):
            surface.update()

    def mapping(self, extent: Array, rect: QRectF) -> tuple[Array, Array]:
        """Give the scale and offset from the extent's coordinates to those of `rect`."""
        (x0, y0, x1, y1), (across, down) = extent.tolist(), self.centre.tolist()
        width, height, middle = max(x1 - x0, 1e-9), max(y1 - y0, 1e-9), rect.center()
        scale = max(min(rect.width() / width, rect.height() / height), 1e-9) * self.zoom
        x, y = x0 + across * width, y0 + down * height
        return np.array([scale, scale]), np.array([middle.x() - x * scale, middle.y() - y * scale])


class CanvasView(PanelView):
    def __init__(
        self, camera: Camera | None = None, *, zoomable: bool = True, quiet: bool = False
    ) -> None:
        """Canvases that are given the same camera zoom and pan together."""
        super().__init__()
        self.camera = camera or Camera()
        self.camera.surfaces.add(self.surface)
        self.zoomable = zoomable
        if quiet:
            self.caption.setObjectName("muted")
            self.legend.hide()
        self.extent = np.array([0.0, 0, 1, 1])
        self._cropped = False
        self._focus: Array | None = None
        self._left = self.extent  # What was on show when it began to glide.

    @property
    def shape(self) -> float | None:
        """The width over the height of what it must show; None if its layers take any."""
        if not self._cropped and extent_of(self.layers) is None:
            return None
        box = self.extent if self._focus is None else self._focus
        width, height = np.maximum(box[2:] - box[:2], 1e-9)
        return float(width / height)

    @property
    def framed(self) -> Array:
        """The extent; or the focus, with as much of the extent around it as fills the panel."""
        if self._focus is None:
            return self.extent
        room = np.maximum(self.surface.size().toTuple(), 1)
        (low, high), (first, last) = self.extent.reshape(2, 2), self._focus.reshape(2, 2)
        size = np.minimum(room * ((last - first) / room).max(), high - low)
        corner = np.clip((first + last - size) / 2, low, high - size)
        return np.r_[corner, corner + size]

    def draw(
        self, caption: str, *layers: Layer, extent: Box | None = None, focus: Box | None = None
    ) -> None:
        """Show `extent`, and nothing outside it; by default, every picture among the layers."""
        shown = _fitting(layers) if extent is None else np.array(extent, float)
        self.extent, self._cropped = shown, extent is not None
        self._focus = None if focus is None else np.array(focus, float)
        self._set_layers(caption, layers)

    def set_off(self, seconds: float) -> None:
        self._left = mix(self._left, self.framed, self.glide.share)
        super().set_off(seconds)

    def overlays(self) -> Sequence[Layer]:
        """Layers that the canvas adds to those it was given."""
        return ()

    def to_own(self, position: QPointF) -> Point:
        scale, offset = self._mapping()
        x, y = ((position.x(), position.y()) - offset) / scale
        return float(x), float(y)

    def to_screen(self, point: Point) -> QPointF:
        scale, offset = self._mapping()
        return QPointF(*(point * scale + offset))

    def pan(self, by: QPointF) -> None:
        shift = (by.x(), by.y()) / self._mapping()[0] / self._size()
        self.camera.move(self.camera.zoom, self.camera.centre - shift)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if not self.zoomable:
            return
        camera = self.camera
        factor = min(factor, max(_MAX_PIXEL / self._mapping()[0][0], 1.0))
        fixed = camera.centre
        if about is not None:
            fixed = (self.to_own(about) - self.framed[:2]) / self._size()
        camera.move(camera.zoom * factor, fixed + (camera.centre - fixed) / factor)

    def reset_zoom(self) -> None:
        self.camera.move(1.0, np.full(2, 0.5))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())
            return True
        return super().eventFilter(watched, event)

    def _size(self) -> Array:
        return np.maximum(self.framed[2:] - self.framed[:2], 1e-9)

    def _mapping(self) -> tuple[Array, Array]:
        return self.camera.mapping(self.framed, QRectF(self.surface.rect()))

    def _paint(self, painter: QPainter) -> None:
        room, shown, layers = QRectF(self.surface.rect()), self.framed, self.layers
        if self.glide.share < 1:
            shown, layers = mix(self._left, shown, self.glide.share), self.glide.on_the_way(layers)
        scale, offset = self.camera.mapping(shown, room)
        rect = room
        if self._cropped:
            corners = (shown if self._focus is None else self.extent).reshape(2, 2) * scale + offset
            rect = room & QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
        layers = [*layers, *self.overlays()]
        view = View(painter, rect, scale, offset, has_picture(layers))
        self.surface.paint_layers(view, layers, None)
        view.write(room)
        self.labels, self.written, self.lost = view.labels, view.written, view.lost


def thumbnail_of(
    layers: Sequence[Layer], size: QSize, density: float = 1.0, crop: float = 1.35
) -> QImage:
    """Paint layers to fill a size: enlarged up to `crop` times, they lose their edges."""
    image = QImage(size * density, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(density)
    image.fill(Qt.GlobalColor.transparent)
    rect, extent = QRectF(0, 0, size.width(), size.height()), _fitting(layers)
    ratios = (size.width(), size.height()) / np.maximum(extent[2:] - extent[:2], 1e-9)
    camera = Camera(min(ratios.max() / ratios.min(), crop))
    with QPainter(image) as painter:
        View.paint_all(painter, rect, *camera.mapping(extent, rect), layers, thumbnail=True)
    return image


def _fitting(layers: Sequence[Layer]) -> Array:
    extent = extent_of([layer for layer in layers if layer.is_picture] or layers)
    return np.array([0.0, 0, 1, 1]) if extent is None else extent
