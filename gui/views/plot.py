"""A panel with axes. pyqtgraph draws those; the marks are the same layers as on a canvas."""

import html
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QTransform

from gui.views.axes import TICK_SIZE, Axis, ticks_for
from gui.views.formula import number
from gui.views.layer import Layer, View, extent_of
from gui.views.lettering import wrapped
from gui.views.panel import PanelView
from gui.views.pointer import Point
from gui.views.theme import theme

pg.setConfigOptions(imageAxisOrder="row-major")
_REACH = 25  # px from the mouse, within which a point is chosen


class _Marks(pg.GraphicsObject):
    """One lasting item that paints all layers, in pixels, so that redrawing builds no items."""

    def __init__(self, area: pg.ViewBox, paint: Callable[[QPainter], None]) -> None:
        super().__init__(area)
        self._area, self._paint = area, paint

    def boundingRect(self) -> QRectF:
        return self._area.boundingRect()

    def paint(self, painter: QPainter, *_: object) -> None:
        self._paint(painter)


class PlotView(PanelView):
    def __init__(self) -> None:
        chart = pg.PlotWidget(enableMenu=False, background=None)
        super().__init__(chart, chart.viewport())
        chart.setStyleSheet("background: transparent")
        chart.hideButtons()
        chart.setMinimumSize(1, 1)  # In little room, the legend must not be what gives way.
        chart.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        chart.setAcceptDrops(False)
        chart.setMouseEnabled(False, False)
        self.chart = chart
        self._area = chart.getViewBox()
        self._area.disableAutoRange()
        self._marks = _Marks(self._area, self._paint)
        self._axes = (Axis(), (0.0, 1.0)), (Axis(), (0.0, 1.0))  # x and y, with their spans
        self._fitted: object = None
        self._looks: dict[str, object] = {}
        self._unnamed: list[str] = []  # Ticks for which there is no room.

    def draw(
        self, caption: str, *layers: Layer, x: Axis | None = None, y: Axis | None = None
    ) -> None:
        extent = extent_of(layers)
        x0, y0, x1, y1 = (0, 0, 1, 1) if extent is None else extent
        x, y = x or Axis(), y or Axis()
        across = x.range or _padded(x0, x1, 0.02, 0.02)
        up = y.range or _padded(y0, y1, 0.08 if y0 else 0, 0.14)
        self._axes = (x, across), (y, up)
        self._fit_axes()
        self._area.setRange(xRange=across, yRange=up, padding=0)
        self._set_layers(caption, layers)
        self.surface.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_axes()
        return super().eventFilter(watched, event)

    def to_own(self, position: QPointF) -> Point:
        point = self._area.mapSceneToView(self.chart.mapToScene(position.toPoint()))
        return point.x(), point.y()

    def to_screen(self, point: Point) -> QPointF:
        return QPointF(self.chart.mapFromScene(self._area.mapViewToScene(QPointF(*point))))

    def nearest(self, mouse: Point, points: Sequence[Point]) -> int | None:
        """Give the index of the point that is nearest on the screen, if it is within reach."""
        gaps = [(self.to_screen(each) - self.to_screen(mouse)).manhattanLength() for each in points]
        return gaps.index(min(gaps)) if gaps and min(gaps) <= _REACH else None

    def _place(self, x: float, y: float) -> str:
        return f"x {number(x)}  y {number(y)}"

    def _paint(self, painter: QPainter) -> None:
        self._area.updateMatrix()
        mapping: QTransform = self._area.childTransform()
        scale, offset = np.array([[mapping.m11(), mapping.m22()], [mapping.dx(), mapping.dy()]])
        layers = self.glide.on_the_way(self.layers)
        view = View.paint_all(painter, self._area.rect(), scale, offset, layers, backed=True)
        self.written, self.lost = view.written, [*view.lost, *self._unnamed]

    def _fit_axes(self) -> None:
        """Choose the ticks and wrap the titles for the room that there is."""
        room = self.surface.width(), self.surface.height()
        wanted = repr(self._axes), room, theme.dark, theme.font_size
        if wanted == self._fitted:
            return
        self._fitted, ((x, across), (y, up)) = wanted, self._axes
        font = theme.font(TICK_SIZE)
        metrics = QFontMetricsF(font)
        line, top, gap = metrics.height(), theme.em(0.6), _gap() + 6

        def widest(*texts: str) -> float:
            return max((metrics.size(0, text).width() for text in texts), default=0)

        def lines(text: str) -> float:
            return (text.count("\n") + 1) * line if text else 0

        # Numbers get room that seldom changes, so that the plot holds still during playback.
        heights = (
            y.ticks.values() if y.ticks is not None else ticks_for(y, up, 999, True)[0].values()
        )
        left = widest(*heights, "−0.0" if y.ticks is None else "") + 12
        below = gap + line * (bool(x.label) + (x.ticks != {}))
        y_title = wrapped(y.label, font, room[1] - below - top)
        left += lines(y_title)
        right = max(
            widest(*(x.ticks or {end: number(end, 0) for end in across}).values()) / 2,
            theme.em(1.2),
        )
        right = min(right, theme.em(2.5)) + 2
        left = max(left, right)  # Room for half of a tick's text, at either end.
        x_title = wrapped(x.label, font, room[0] - left - right)
        x_ticks, self._unnamed = ticks_for(x, across, room[0] - left - right, upright=False)
        below = max(gap + max(map(lines, x_ticks.values()), default=0) + lines(x_title), top)
        y_ticks, unnamed = ticks_for(y, up, room[1] - below - top, upright=True)
        self._unnamed += unnamed
        self.chart.getPlotItem().layout.setContentsMargins(1, top, round(right), 1)
        self._set_axis("bottom", x_ticks, x_title, round(below))
        self._set_axis("left", y_ticks, y_title, round(left))

    def _set_axis(self, side: str, ticks: dict[float, str], title: str, depth: int) -> None:
        item = self.chart.getAxis(side)
        item.setTicks([list(ticks.items())])
        look = title, depth, theme.dark, theme.font_size
        if look == self._looks.get(side):
            return
        self._looks[side] = look
        item.enableAutoSIPrefix(False)
        item.setPen(theme.ink("border"))
        item.setTextPen(theme.ink("muted"))
        # A number here is how far a tick's text may reach past the end of the axis.
        item.setStyle(tickFont=theme.font(TICK_SIZE), tickLength=3, hideOverlappingLabels=300)
        if side == "bottom":
            item.setStyle(tickTextOffset=_gap())
        item.label.setFont(theme.font(TICK_SIZE))
        item.setLabel(html.escape(title).replace("\n", "<br>"), color=theme.ink("muted"))
        (item.setWidth if side == "left" else item.setHeight)(depth)
        item.resizeEvent()  # It centres the title.


def _gap() -> int:
    """Between the x axis and its ticks' texts: they clear the lowest text of the y axis."""
    return theme.em(0.3)


def _padded(low: float, high: float, below: float, above: float) -> tuple[float, float]:
    span = (high - low) or 1.0
    return float(low - span * below), float(high + span * above)
