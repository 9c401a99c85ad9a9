"""What can cover the presenter's window."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from algorithms.formats.scenes import Scene
from gui.views.canvas import CanvasView
from gui.views.layout import column, fill, label, row
from gui.views.theme import theme


class Overlay(QWidget):
    """Covers the whole of its parent."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        parent.installEventFilter(self)
        self.hide()

    def cover(self) -> None:
        self.setGeometry(self.parent().rect())  # type: ignore[union-attr]
        self.show()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False


class Spotlight(Overlay):
    """Dims all but a circle around the pointer. The mouse works through it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.centre = QPointF()
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._follow)

    def toggle(self) -> None:
        if self.isVisible():
            self.switch_off()
        else:
            self.cover()
            self._follow()
            self._timer.start()

    def switch_off(self) -> None:
        self._timer.stop()
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        shade, circle = QPainterPath(), self._circle()
        shade.addRect(QRectF(self.rect()))
        shade.addEllipse(circle)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shade, QColor(0, 0, 0, 150))
            painter.setPen(QPen(QColor(theme.mark("current")), 2))
            painter.drawEllipse(circle)

    def _circle(self) -> QRectF:
        radius = self.height() / 7
        return QRectF(self.centre.x() - radius, self.centre.y() - radius, 2 * radius, 2 * radius)

    def _follow(self) -> None:
        if (centre := QPointF(self.mapFromGlobal(QCursor.pos()))) != self.centre:
            before, self.centre = self._circle(), centre
            self.update((before | self._circle()).toRect().adjusted(-4, -4, 4, 4))


class Blackout(Overlay):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))


class Curtain(Overlay):
    """Hides a scene behind its question, its choices and its bare picture."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAutoFillBackground(True)
        self.question, self.picture = label(style="question", wrap=True), CanvasView()
        self.choices, self.hint = label(style="choices", wrap=True), label(style="try")
        for text in (self.question, self.hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.choices.setMinimumWidth(1)
        middle = row((self.picture, 3), (self.choices, 2), spacing=30)
        fill(self, column(self.question, (middle, 1), self.hint, spacing=14), 24)

    def ask(self, scene: Scene, with_picture: bool) -> None:
        choices = "\n\n".join(f"{letter}   {text}" for letter, text in scene.lettered.items())
        self._say(scene.question, choices, "Make a guess. The next key shows the answer.")
        self.picture.draw("")
        self.picture.setVisible(with_picture)
        beside = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        self.choices.setAlignment(beside if with_picture else Qt.AlignmentFlag.AlignCenter)

    def excuse(self, title: str) -> None:
        self._say(title, "", "This scene could not be opened. The next key skips it.")
        self.picture.hide()

    def _say(self, question: str, choices: str, hint: str) -> None:
        self.question.setText(question)
        self.choices.setText(choices)
        self.choices.setVisible(bool(choices))
        self.hint.setText(hint)
        self.cover()
