"""The legend under a panel: a swatch for each named mark, a colour bar for each map."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui.views.layer import DASHES, Key
from gui.views.theme import theme

_TEXT_SIZE = 0.88


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: list[Key] = []
        self.on_picture = False
        self._placed: tuple[object, list[tuple[Key | str, QRectF]]] = None, []

    def present(self, keys: list[Key], on_picture: bool) -> None:
        if (keys, on_picture) != (self.keys, self.on_picture):
            before = self.heightForWidth(self.width())
            self.keys, self.on_picture = keys, on_picture
            if self.heightForWidth(self.width()) != before:
                self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        pieces = self.pieces(width)
        return int(pieces[-1][1].bottom()) if pieces else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(_TEXT_SIZE))
            for piece, place in self.pieces(self.width()):
                if isinstance(piece, Key):
                    inset = theme.em(0.22)
                    self.swatch(painter, piece, place.adjusted(0, inset, 0, -inset))
                else:
                    painter.setPen(QColor(theme.ink("muted")))
                    painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, piece)

    def pieces(self, width: float) -> list[tuple[Key | str, QRectF]]:
        """Give each swatch and text its place. Only an entry wider than a line is broken."""
        wanted = self.keys, width, theme.font_size, theme.presenting
        if wanted != self._placed[0]:
            self._placed = wanted, self._set_out(width)
        return self._placed[1]

    def _set_out(self, width: float) -> list[tuple[Key | str, QRectF]]:
        metrics, line = QFontMetricsF(theme.font(_TEXT_SIZE)), theme.em(1.3)
        placed: list[tuple[Key | str, QRectF]] = []
        x, y = 0.0, 0.0

        def length(piece: Key | str) -> float:
            if isinstance(piece, str):
                return metrics.horizontalAdvance(piece)
            return theme.em(3.5 if piece.shape == "bar" else 1.35)

        for key in self.keys:
            runs = _runs(key, broken=False)
            if sum(map(length, runs[0])) > width:
                runs = _runs(key, broken=True)
            for run in runs:
                if x and x + sum(map(length, run)) > width:
                    x, y = 0, y + line
                for piece in run:
                    placed.append((piece, QRectF(x, y, length(piece), line)))
                    x += length(piece)
            x += theme.em(0.9)
        return placed

    def swatch(self, painter: QPainter, key: Key, rect: QRectF) -> None:
        if key.shape == "bar":
            ramp = QLinearGradient(rect.topLeft(), rect.topRight())
            for index, rgb in enumerate(key.colours):
                ramp.setColorAt(index / (len(key.colours) - 1), QColor.fromRgba(rgb))
            painter.fillRect(rect, ramp)
            return
        if key.role in ("white", "black"):
            painter.fillRect(rect, QColor("#7d8694"))
            painter.fillRect(rect.adjusted(1, 1, -1, -1), QColor(key.role))
            return
        if self.on_picture:
            painter.fillRect(rect, QColor(theme.mark("window")))
        colour = QColor(theme.mark(key.role) if self.on_picture else theme.fill(key.role))
        inner, middle = rect.adjusted(2, 2, -2, -2), rect.center()
        style = DASHES.get(key.role) if key.shape == "box" else None
        style = Qt.PenStyle.DotLine if key.shape == "dashes" else style
        painter.setPen(QPen(colour, 1.5 * theme.font_size / 13, style or Qt.PenStyle.SolidLine))
        painter.setBrush(colour if key.shape in ("fill", "point") else Qt.BrushStyle.NoBrush)
        if key.shape in ("box", "fill"):
            painter.drawRect(inner)
        elif key.shape in ("point", "circle"):
            painter.drawEllipse(middle, inner.height() / 2.2, inner.height() / 2.2)
        elif key.shape == "cross":
            painter.drawLine(middle + QPointF(-4, -4), middle + QPointF(4, 4))
            painter.drawLine(middle + QPointF(-4, 4), middle + QPointF(4, -4))
        else:
            painter.drawLine(QLineF(inner.left(), middle.y(), inner.right(), middle.y()))


def _runs(key: Key, broken: bool) -> list[list[Key | str]]:
    """Give an entry's pieces, in runs that stay on one line."""
    words = key.name.split() if broken else [key.name]
    runs: list[list[Key | str]]
    if key.shape == "bar":
        runs = [[f"{word} "] for word in words if word]
        runs.append([f" {key.ends[0]} ", key, f" {key.ends[1]}"])
        return runs if broken else [[piece for run in runs for piece in run]]
    runs = [[f" {word}"] for word in words]
    return [[key, *runs[0]], *runs[1:]]
