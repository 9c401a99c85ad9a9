"""A pen that draws over whatever is on show."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui.tools.lectures.overlays import Overlay
from gui.views.layer import HALO
from gui.views.theme import theme


class Pen(Overlay):
    """Once it is put down its ink stays, and the mouse works through it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.strokes: list[list[tuple[float, float]]] = []  # as shares of the width and height
        self.in_hand = False
        self.setCursor(Qt.CursorShape.CrossCursor)

    def toggle(self) -> None:
        self.take(not self.in_hand)

    def take(self, in_hand: bool) -> None:
        self.in_hand = in_hand
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not in_hand)
        if in_hand or self.strokes:
            self.cover()
        else:
            self.hide()

    def erase(self) -> None:
        if self.strokes:
            self.strokes = []
            self.update()
        self.take(self.in_hand)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.strokes.append([])
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes:
            at, stroke = event.position(), self.strokes[-1]
            stroke.append((at.x() / self.width(), at.y() / self.height()))
            before, reach = self._on_screen(stroke[-2:][0]), theme.em(0.5)
            stretch = QRectF(before, at).normalized().toAlignedRect()
            self.update(stretch.adjusted(-reach, -reach, reach, reach))

    def paintEvent(self, event: QPaintEvent) -> None:
        width = theme.font_size / 4
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, thick in ((HALO, width + 3), (QColor(theme.mark("current")), width)):
                round_ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
                painter.setPen(QPen(colour, thick, Qt.PenStyle.SolidLine, *round_ends))
                for stroke in self.strokes:
                    painter.drawPoint(self._on_screen(stroke[0]))
                    painter.drawPolyline([*map(self._on_screen, stroke)])

    def _on_screen(self, point: tuple[float, float]) -> QPointF:
        return QPointF(point[0] * self.width(), point[1] * self.height())
