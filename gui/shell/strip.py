"""The whole pipeline, always in view: its phases, and a live thumbnail and time for each step."""

from PySide6.QtCore import QLineF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMoveEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from algorithms.pipeline import Run, checkpoint, report_progress
from algorithms.pipeline.progress import Progress
from gui.shell.glimpses import Glimpse, glimpse_key, glimpse_of
from gui.shell.lesson import Lesson, lesson_text, outline_of
from gui.shell.outline import DIAGRAM, Outline, has_diagram
from gui.shell.workspace import Workspace
from gui.views.theme import theme

_REST = 120  # ms without a change before thumbnails are made, so that a drag has the cores
_TYPE, _CROP = 0.88, 1.35
_PHASES = 1.45  # em, for their names


class Tile(QAbstractButton):
    placed = Signal()

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setText(text)
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.glimpse: Glimpse | None = None
        self.stale = True

    def sizeHint(self) -> QSize:
        return QSize(theme.em(3), theme.em(4.7))

    def moveEvent(self, event: QMoveEvent) -> None:
        self.placed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.placed.emit()

    def present(self, glimpse: Glimpse) -> None:
        self.glimpse, self.stale = glimpse, glimpse.waits
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        picture = frame.adjusted(3, 3, -3, -theme.em(1.35))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge = "current" if self.isChecked() else "panel"
            painter.setPen(QPen(QColor(theme.fill("text" if self.hasFocus() else edge)), 2))
            painter.setBrush(QColor(theme.ink("panel")))
            painter.drawRoundedRect(frame, 5, 5)
            self.paint_picture(painter, picture)
            painter.setFont(theme.font(_TYPE))
            painter.setPen(QColor(theme.ink("current" if self.isChecked() else "text")))
            text = painter.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideRight, self.width() - 2
            )
            below = QRectF(0, picture.bottom(), self.width(), frame.bottom() - picture.bottom())
            painter.drawText(below, Qt.AlignmentFlag.AlignCenter, text)

    def paint_picture(self, painter: QPainter, place: QRectF) -> None:
        if not (glimpse := self.glimpse):
            return
        painter.setOpacity(0.55 if self.stale else 1)
        if glimpse.picture:
            image = glimpse.picture.image(place.size().toSize(), self.devicePixelRatioF(), _CROP)
            painter.drawImage(place.topLeft(), image)
        painter.setFont(theme.font(_TYPE))
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        badge = painter.boundingRect(place, corner, glimpse.time).adjusted(-2, 0, 0, 0)
        if glimpse.time and badge.width() <= place.width() + 2:
            painter.fillRect(badge, QColor(theme.ink("panel")))
            painter.setPen(QColor(theme.ink("muted")))
            painter.drawText(badge, corner, glimpse.time)
        painter.setOpacity(1)


class DiagramTile(Tile):
    """Its picture is the diagram's sign: four parts on two rows, joined."""

    def paint_picture(self, painter: QPainter, place: QRectF) -> None:
        side = min(place.width(), place.height()) / 3.4
        centre = place.center()
        parts = [
            QRectF(centre.x() + x * side - side / 2, centre.y() + y * side - side / 2, side, side)
            for y in (-0.8, 0.8)
            for x in (-0.9, 0.9)
        ]
        painter.setPen(QPen(QColor(theme.ink("muted")), side / 6))
        painter.drawPolyline([part.center() for part in parts])
        painter.setPen(Qt.PenStyle.NoPen)
        for part, role in zip(parts, ("tint2", "tint1", "tint3", "tint4"), strict=True):
            painter.setBrush(QColor(theme.fill(role)))
            painter.drawRoundedRect(part, side / 5, side / 5)


class Strip(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.tiles: dict[str, Tile] = {}  # by step
        self.diagram = DiagramTile("Whole")
        self.diagram.setToolTip("The whole method, as a diagram")
        self.diagram.clicked.connect(lambda: workspace.go_to(DIAGRAM))
        self.diagram.setParent(self)
        self._outline: Outline | None = None
        self._layout = QHBoxLayout(self)
        self._layout.setSpacing(1)
        self._channel = workspace.workers.background()
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(self._refresh)
        workspace.method_changed.connect(self._rebuild)
        workspace.run_changed.connect(self._outdate)
        workspace.step_changed.connect(self._mark)

    @property
    def waiting(self) -> bool:
        return self._rest.isActive()

    def stop(self) -> None:
        self._rest.stop()
        self._channel.cancel()

    def resume(self) -> None:
        if not self._channel.busy and any(tile.stale for tile in self.tiles.values()):
            self._rest.start()

    def wake(self) -> None:
        """A page is done, which may have trained what a thumbnail was waiting for."""
        if any(tile.glimpse and tile.glimpse.waits for tile in self.tiles.values()):
            self.resume()

    def restyle(self) -> None:
        self._layout.setContentsMargins(0, theme.em(_PHASES), 0, 0)
        for tile in (self.diagram, *self.tiles.values()):
            tile.setMaximumWidth(theme.em(4.6 if tile is self.diagram else 9))
            tile.updateGeometry()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Each phase has its name and a line above its tiles; the line is dashed for training."""
        if not (outline := self._outline):
            return
        height = theme.em(_PHASES)
        with QPainter(self) as painter:
            for phase in outline.phases:
                first, last = (self.tiles[phase.steps[end]].geometry() for end in (0, -1))
                place = QRectF(first.left() + 2, 0, last.right() - first.left() - 3, height - 4)
                role = outline.role(phase)
                style = Qt.PenStyle.DashLine if phase.apart else Qt.PenStyle.SolidLine
                painter.setPen(QPen(QColor(theme.fill(role)), 2, style))
                painter.drawLine(QLineF(place.left(), height - 2, place.right(), height - 2))
                painter.setFont(theme.font(_TYPE))
                painter.setPen(QColor(theme.ink(role)))
                name = painter.fontMetrics().elidedText(
                    phase.name, Qt.TextElideMode.ElideRight, round(place.width())
                )
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, name)

    def _rebuild(self) -> None:
        while self._layout.takeAt(0):
            pass
        for tile in self.tiles.values():
            tile.hide()
            tile.deleteLater()
        method = self.workspace.method
        texts, outline = lesson_text(method.name).steps, outline_of(method)
        self._outline, self.tiles = outline, {x: Tile(texts[x].short) for x in outline.steps}
        self.diagram.setVisible(has_diagram(method))
        self._layout.addWidget(self.diagram, _share(self.diagram.text()))
        for phase in outline.phases:
            self._layout.addSpacing(12 if phase.apart else 5)
            for step in phase.steps:
                tile = self.tiles[step]
                tile.setToolTip(texts[step].title)
                tile.clicked.connect(lambda _=False, step=step: self.workspace.go_to(step))
                tile.placed.connect(self.update)  # Its phase's name goes with it.
                named = max(tile.text(), phase.name, key=_share)
                self._layout.addWidget(tile, _share(tile.text() if phase.steps[1:] else named))
        self._layout.addStretch()
        self.restyle()

    def _mark(self) -> None:
        self.tiles.get(self.workspace.step, self.diagram).setChecked(True)

    def _outdate(self) -> None:
        self._channel.cancel()
        for step, tile in self.tiles.items():
            key = glimpse_key(self.workspace.run, step)
            if not tile.stale and tile.glimpse and tile.glimpse.key != key:
                tile.stale = True
                tile.update()
        self._rest.start()

    def _refresh(self) -> None:
        run, lesson = self.workspace.run, self.workspace.lesson
        steps = [step for step, tile in self.tiles.items() if tile.stale]
        self._channel.submit(
            lambda: _glimpse_all(run, lesson, steps), lambda _: None, None, self._show
        )

    def _show(self, progress: Progress) -> None:
        if isinstance(progress.partial, Glimpse):
            self.tiles[progress.partial.step].present(progress.partial)


def _share(name: str) -> int:
    """Where the strip is crowded, long names get more room."""
    return max(QFontMetrics(theme.font(_TYPE)).horizontalAdvance(name), theme.em(2.9)) + 4


def _glimpse_all(run: Run, lesson: Lesson, steps: list[str]) -> None:  # worker thread
    outline = outline_of(run.method)
    for step in steps:
        checkpoint()  # The view goes first: it may be training what this step would wait for.
        report_progress(0, partial=glimpse_of(run, step, lesson.page(step), outline))
