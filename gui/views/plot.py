"""A panel with axes. The marks are the same layers as on a canvas."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from gui.views.axes import Axes, Axis, Span
from gui.views.formula import number
from gui.views.layer import Layer, View, extent_of, has_picture
from gui.views.panel import PanelView
from gui.views.pointer import Point
from gui.views.theme import theme

_REACH = 25  # px from the mouse, within which a point is chosen


class PlotView(PanelView):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._wanted = Axis(), (0.0, 1.0), Axis(), (0.0, 1.0)  # x and y, with their spans
        self._fitted: tuple[object, Axes] | None = None

    @property
    def axes(self) -> Axes:
        room = self.surface.width(), self.surface.height()
        wanted = self._wanted, room, theme.font_size, theme.presenting
        if self._fitted is None or self._fitted[0] != wanted:
            self._fitted = wanted, Axes(*self._wanted, room)
        return self._fitted[1]

    def draw(
        self, caption: str, *layers: Layer, x: Axis | None = None, y: Axis | None = None
    ) -> None:
        x, y = x or Axis(), y or Axis()
        extent = None if x.range and y.range else extent_of(layers)
        x0, y0, x1, y1 = (0, 0, 1, 1) if extent is None else extent
        across = x.range or _padded(x0, x1, 0.02, 0.02)
        up = y.range or _padded(y0, y1, 0.08 if y0 else 0, 0.14)
        self._wanted = x, _usable(across), y, _usable(up)
        self._set_layers(caption, layers)

    def to_own(self, position: QPointF) -> Point:
        x, y = ((position.x(), position.y()) - self.axes.offset) / self.axes.scale
        return float(x), float(y)

    def to_screen(self, point: Point) -> QPointF:
        return QPointF(*(point * self.axes.scale + self.axes.offset))

    def nearest(self, mouse: Point, points: Sequence[Point]) -> int | None:
        """Give the index of the point that is nearest on the screen, if it is within reach."""
        gaps = [(self.to_screen(each) - self.to_screen(mouse)).manhattanLength() for each in points]
        return gaps.index(min(gaps)) if gaps and min(gaps) <= _REACH else None

    def _place(self, x: float, y: float) -> str:
        return f"x {number(x)}  y {number(y)}"

    def _paint(self, painter: QPainter) -> None:
        axes, layers = self.axes, self.glide.on_the_way(self.layers)
        view = View(painter, axes.area, axes.scale, axes.offset, has_picture(layers))
        self.surface.paint_layers(view, layers, axes)
        view.write(axes.area, backed=True)
        self.written, self.lost = view.written, [*view.lost, *axes.unnamed]


def _padded(low: float, high: float, below: float, above: float) -> Span:
    span = (high - low) or 1.0
    return low - span * below, high + span * above


def _usable(span: Span) -> Span:
    """Give one that rises, and has a finite length."""
    low, high = sorted(map(float, span))
    if not math.isfinite(high - low):
        return 0.0, 1.0
    return (low, high) if high > low else (low - 0.5, high + 0.5)
