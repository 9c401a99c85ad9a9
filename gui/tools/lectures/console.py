"""The lecturer's own screen: the notes, what the next press brings, and a clock."""

import time

from PySide6.QtCore import QRect, QSize, Qt, QTime, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from algorithms.formats.scenes import Scene
from gui.shell.frame import Frame
from gui.shell.keys import key_name
from gui.shell.opening import Opened, Request
from gui.state.showing import Showing
from gui.tools.export.figures import photograph
from gui.tools.export.stage import Stage
from gui.tools.lectures.document import Document
from gui.tools.lectures.edits import name_of
from gui.tools.lectures.scene_list import SceneGrid
from gui.tools.lectures.scenes import show_scene
from gui.tools.widgets import yielding
from gui.views.layout import button, column, control, fill, label, row

_REST = 750  # ms after a press before the next is drawn, so that the class's screen glides first
_KEYS = f"G scenes    Backspace back    R restore    {key_name('Ctrl+P')} pen    B blank"


class Preview(QWidget):
    """A view as large as the class's, drawn off the screen and shown in small."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._stage: Stage | None = None
        self._wanted: tuple[Opened, Scene | None, Showing, QSize] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    def present(self, wanted: tuple[Opened, Scene | None, Showing, QSize] | None) -> None:
        self._wanted, self.image = wanted, QImage()
        self.update()
        if wanted:
            self._timer.start(_REST)
        else:
            self._timer.stop()

    def put_away(self) -> None:
        self.present(None)
        if self._stage:
            self._stage.close()
            self._stage = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.image.isNull():
            size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(QRect(0, 0, size.width(), size.height()), self.image)

    def _go_on(self) -> None:
        if self._wanted:
            (opened, scene, showing, size), self._wanted = self._wanted, None
            stage = self._stage = self._stage or Stage(size)
            stage.view.setFixedSize(size)
            stage.view.presenting = True
            stage.view.heading.invitation.hide()
            stage.view.heading.buttons.hide()
            if scene:
                show_scene(stage.view, scene, opened)
            else:
                stage.workspace.adopt(Request(whole=lambda: opened), opened)
            stage.view.set_showing(showing)
        if self._stage and self._stage.workspace.workers.busy:
            self._timer.start(30)
        elif self._stage:
            self.image = photograph(self._stage.view)
            self.update()


class Console(QWidget):
    def __init__(self, window: Frame, document: Document) -> None:
        super().__init__()  # Desktops keep a child on its parent's screen.
        window.destroyed.connect(self.deleteLater)
        self.setWindowTitle("detscope – your screen")
        self.addActions(window.actions())  # The clicker works whichever window is active.
        self._window, self._document = window, document
        self._began = time.monotonic()
        self._coming: object = None
        self.title, self.clock = yielding(label(style="title")), label(style="title")
        self.notes = control(QPlainTextEdit(readOnly=True, placeholderText="No notes"), "Notes")
        self.notes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.next, self.preview = yielding(label(style="body", wrap=True)), Preview()
        self.grid = SceneGrid(document, public=False)
        self.grid.hide()
        self.swap = button("Swap screens", lambda: None)
        ahead = column(self.next, (self.preview, 1))
        self._sides = row((self.notes, 2), (ahead, 3), spacing=20)
        restart = button("Restart the clock", self.restart)
        for each in (restart, self.swap):  # Space and the arrows are the lesson's.
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        below = row((yielding(label(_KEYS, "muted")), 1), restart, self.swap)
        top = row((self.title, 1), self.clock, spacing=20)
        fill(self, column(top, (self._sides, 1), (self.grid, 1), below, spacing=12), 16)
        self._ticking = QTimer(self, interval=1000)
        self._ticking.timeout.connect(self._tick)

    def restart(self) -> None:
        self._began = time.monotonic()
        self._ticking.start()
        self._tick()

    def put_away(self) -> None:
        self.hide()
        self._ticking.stop()
        self.preview.put_away()
        self._coming = None

    def show_grid(self, wanted: bool) -> None:
        self._sides.setVisible(not wanted)
        self.grid.setVisible(wanted)

    def follow(self, asking: bool) -> None:
        """`asking` is true while a question covers the scene."""
        document, view, scene = self._document, self._window.view, self._document.scene
        title = view.heading.title.text()
        if scene:
            title = f"{document.index + 1} of {len(document.lecture.scenes)}: {name_of(scene)}"
        self.title.setText(title)
        answer = f"Answer {scene.verdict}" if scene and scene.answer else ""
        notes = "\n\n".join(filter(None, (answer, scene.notes))) if scene else ""
        if notes != self.notes.toPlainText():
            self.notes.setPlainText(notes)
        words, opened, scene, showing = self._next_press(asking)
        self.next.setText(words)
        coming = opened and id(opened.run), id(scene), showing
        if coming != self._coming:
            self._coming = coming
            self.preview.present((opened, scene, showing, view.size()) if opened else None)

    def _next_press(self, asking: bool) -> tuple[str, Opened | None, Scene | None, Showing]:
        document, view, workspace = self._document, self._window.view, self._window.workspace
        build, builds = view.build + (not asking), view.slide.builds
        if view.stale:
            return "Computing…", None, None, Showing()
        if build < len(builds):
            words = f"Next: build {build + 1} of {len(builds)}"
            return words, workspace.opened, document.on_show, Showing(build)
        for scene in document.lecture.scenes[document.index + 1 :][:1]:
            words = f"Next: “{scene.question}”" if scene.question else f"Next: {name_of(scene)}"
            showing = Showing(scene.build, scene.enlarged)
            return words, document.shelf.opened(scene), scene, showing
        return "The end" if document.scene else "Next: the next step", None, None, Showing()

    def _tick(self) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self.clock.setText(f"{minutes}:{seconds:02} in    {QTime.currentTime().toString('HH:mm')}")
