"""Where a panel paints. The lowest layers seldom change from frame to frame, so they are kept."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, is_dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from algorithms.pipeline import Array
from gui.views.axes import Axes
from gui.views.images import Raster
from gui.views.layer import WEB_IMAGES, Layer, View
from gui.views.motion import Blank
from gui.views.theme import theme

# Thin lines can end a pixel apart in a kept copy, and exports must not depend on earlier frames.
EXPORTING = ContextVar("exporting", default=False)
_SMALL = 1 << 14  # bytes. A larger array is a result, which never changes in place.
_COMPARED = 1 << 20  # bytes. Larger arrays in two places are taken to differ.
_PLAIN = {type(None), bool, int, float, str, np.int64, np.float32, np.float64, np.str_}
_SETTLED = 4  # frames, after which a further layer is taken to stay


@dataclass(frozen=True)
class _Underlay:
    pixels: QPixmap
    count: int  # of layers
    view: View  # with the text that they asked for


class Surface(QWidget):
    def __init__(self, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # Qt skips all that is behind.
        self._paint = paint
        self._setting: object = None
        self._looks: list[object] = []
        self._rasters: dict[int, tuple[Raster, object]] = {}  # They never change, nor their looks.
        self._underlay: _Underlay | None = None
        self._outgrown = 0  # frames in a row with more steady layers than are kept

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget()

    def paint_layers(self, view: View, layers: Sequence[Layer], axes: Axes | None) -> None:
        """Paint all but the text."""
        density = self.devicePixelRatioF()
        on_screen = view.is_raster and view.painter.deviceTransform().m11() == density
        kept = False
        # At a fractional scale, the pixels of a copy would not line up with those of the screen.
        if on_screen and not EXPORTING.get() and density.is_integer() and self.isVisible():
            kept = self._keep_steady(view, layers, axes)
        if kept and self._underlay:
            view.painter.drawPixmap(0, 0, self._underlay.pixels)
            view.carry_on_from(self._underlay.view)
            layers = layers[self._underlay.count :]
        else:
            self._clear(view.painter, axes)
        view.paint(layers)

    def _keep_steady(self, view: View, layers: Sequence[Layer], axes: Axes | None) -> bool:
        """Bring the underlay up to date. Is there one?"""
        setting = (
            self.size(), self.devicePixelRatioF(), *vars(theme).values(), axes, view.rect,
            view.on_picture, view.scale.tolist(), view.offset.tolist(),
        )  # fmt: skip
        if setting != self._setting:
            self._forget()
            self._setting = setting
            self._count_steady(layers)
            return False
        steady, kept = self._count_steady(layers), self._underlay
        if kept and steady >= kept.count:
            self._outgrown = self._outgrown + 1 if steady > kept.count else 0
            if self._outgrown < _SETTLED:
                return True
        self._underlay, self._outgrown = None, 0
        if steady or axes:
            pixels = QPixmap(self.size() * self.devicePixelRatioF())
            pixels.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(pixels) as painter:
                aside = View(painter, view.rect, view.scale, view.offset, view.on_picture)
                self._clear(painter, axes)
                aside.paint(layers[:steady])
            self._underlay = _Underlay(pixels, steady, aside)
        return self._underlay is not None

    def _count_steady(self, layers: Sequence[Layer]) -> int:
        """How many, from the bottom, are known to be as in the last frame?"""
        before, self._looks = self._looks, []
        known, self._rasters = self._rasters, {}
        for index, layer in enumerate(layers):
            self._looks.append(look := known.get(id(layer), (None, None))[1] or _look(layer))
            if isinstance(layer, Raster):
                self._rasters[id(layer)] = layer, look
            if index < len(before) and self._looks[index] != before[index]:
                return index
        return min(len(before), len(layers))

    def _clear(self, painter: QPainter, axes: Axes | None) -> None:
        if not WEB_IMAGES.get():  # A web page has its own background.
            painter.fillRect(self.rect(), QColor(theme.ink("panel")))
        if axes:
            axes.paint(painter)

    def _forget(self) -> None:
        self._setting, self._looks, self._underlay, self._outgrown = None, [], None, 0
        self._rasters = {}


@dataclass(frozen=True)
class _Held:
    values: Array

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Held):
            return False
        ours, theirs = self.values, other.values
        if (ours.ctypes.data, ours.strides) == (
            theirs.ctypes.data,
            theirs.strides,
        ):
            return True
        return ours.nbytes < _COMPARED and ours.tobytes() == theirs.tobytes()


def _look(value: object) -> object:
    """Give something that is equal only for layers that paint the same."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes() if value.nbytes < _SMALL else _Held(value)
    if is_dataclass(value):
        return type(value), _look([getattr(value, name) for name in value.__dataclass_fields__])
    if isinstance(value, (tuple, list)):
        return [each if type(each) in _PLAIN else _look(each) for each in value]
    return Blank if isinstance(value, Blank) else object()
