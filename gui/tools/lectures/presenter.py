"""Presenter mode: full screen, large type, a clicker, questions before answers, a spotlight."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from algorithms.formats.scenes import Scene
from algorithms.pipeline.picture import INPUT
from gui.shell.frame import Frame
from gui.shell.lesson import lesson_text, outline_of
from gui.state.showing import LAST, Showing
from gui.tools.lectures.dials import Dials, Waymarks
from gui.tools.lectures.panel import LecturePanel
from gui.views import Picture
from gui.views.canvas import CanvasView
from gui.views.layout import column, fill, label
from gui.views.theme import theme

_FEW_FRAMES = 30  # In a lecture the arrows go through this many at most, or else to the next scene.


class _Overlay(QWidget):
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


class Spotlight(_Overlay):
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


class Blackout(_Overlay):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))


class Curtain(_Overlay):
    """Hides a scene, thumbnails and all, behind its question and its bare picture."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAutoFillBackground(True)
        self.question, self.picture = label(style="question", wrap=True), CanvasView()
        self.hint = label(style="try")
        for text in (self.question, self.hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        fill(self, column(self.question, (self.picture, 1), self.hint, spacing=14), 24)


class Presenter(QObject):
    def __init__(self, window: Frame, lectures: LecturePanel) -> None:
        super().__init__(window)
        self._window, self._document = window, lectures.document
        self._was_maximised = False
        self._tab_before = 0
        self._backwards = False
        content = window.centralWidget()
        assert content
        self.curtain, self.spotlight = Curtain(content), Spotlight(content)
        self.blackout, self._skipping = Blackout(content), False
        self.place = label(style="muted")
        window.view.heading.add(self.place)
        self.dials, self.waymarks = Dials(window.workspace), Waymarks(window.workspace)
        window.add_bar(self.dials)
        window.add_top_bar(self.waymarks)
        window.view.staged.connect(self._follow)
        window.workspace.run_changed.connect(lambda: self.dials.present(self.dials.isVisible()))
        self._backdrops = window.workspace.workers.steady()
        self._document.shown.connect(self._ask)
        window.workspace.open_failed.connect(self._excuse)
        lectures.wants_presenting.connect(self.toggle)

    @property
    def active(self) -> bool:
        return self._window.presenting

    def toggle(self) -> None:
        if self.active:
            self.leave()
            return
        window = self._window
        window.presenting, self._backwards, self._was_maximised = True, False, window.isMaximized()
        self.dress()
        window.view.set_showing(Showing(0, window.view.showing.enlarged))
        window.showFullScreen()
        self._document.show(self._document.index)

    def leave(self) -> None:
        self.spotlight.switch_off()
        self.blackout.hide()
        if self.active:
            self._window.presenting = False
            self.curtain.hide()
            (self._window.showMaximized if self._was_maximised else self._window.showNormal)()
            self.dress()

    def blank(self) -> None:
        if self.active and not self.blackout.isVisible():
            self.blackout.cover()
        else:
            self.blackout.hide()

    def turn(self, by: int) -> None:
        """The page keys: through the builds, then the scenes of a lecture, or else the steps."""
        view, workspace = self._window.view, self._window.workspace
        if self.blackout.isVisible():
            self.blackout.hide()
        elif self.curtain.isVisible() and by > 0 and not self._skipping:
            self.curtain.hide()
        elif not self.curtain.isVisible() and view.turn_build(by):
            return
        elif self.active and self._document.scene:
            self._backwards = by < 0
            self._window.sidebar.hide()
            self._document.show(self._document.index + by)
        else:
            step = workspace.step
            workspace.turn_step(by)
            if by < 0 and workspace.step != step:
                view.set_showing(Showing(LAST))

    def nudge(self, by: int) -> None:
        """The arrow keys: within the step; when presenting, after its builds and past its ends."""
        view = self._window.view
        transport, building = view.transport, view.build < len(view.slide.builds) - 1
        within = transport.timeline and 0 <= transport.index + by < transport.timeline.count
        long = (
            self._document.scene and transport.timeline and transport.timeline.count > _FEW_FRAMES
        )
        if self.active and (self.curtain.isVisible() or building or long or not within):
            self.turn(by)
        else:
            transport.move_by(by)

    def dress(self) -> None:
        """Make the window look as `Frame.presenting` says, at the size that it has."""
        window, view = self._window, self._window.view
        bars = window.menuBar(), window.statusBar(), window.sidebar
        extras = (
            view.heading.invitation,
            view.heading.buttons,
            view.heading.paper,
            view.transport.speed,
            view.transport.loop,
        )
        for part in (*bars, *extras):
            part.setVisible(not self.active)
        self.place.setVisible(self.active)
        view.presenting = self.active
        tabs = window.sidebar.tabs
        if self.active:
            self._tab_before = tabs.currentIndex()
        # The list of scenes would give them away.
        tabs.setCurrentIndex(0 if self.active else self._tab_before)
        if (content := window.centralWidget()) and (layout := content.layout()):
            side = 24 if self.active else 6
            layout.setContentsMargins(side, 6, side, 6)
        window.fit_type()
        view.set_showing(view.showing)
        view.setFocus()

    def _follow(self) -> None:
        view, workspace = self._window.view, self._window.workspace
        framed = self.active and not view.enlarged
        self.dials.present(framed)
        self.waymarks.setVisible(framed)
        if framed:
            self.waymarks.present((view.build + 1) / len(view.slide.builds))
            steps, scenes = outline_of(workspace.method).steps, self._document.lecture.scenes
            place = lesson_text(workspace.method.name).title
            if self._document.scene:
                place += f", scene {self._document.index + 1} of {len(scenes)}"
            elif workspace.step in steps:
                place += f", step {steps.index(workspace.step) + 1} of {len(steps)}"
            self.place.setText(place)

    def _excuse(self) -> None:
        """The class must not take the last scene for one that could not be opened."""
        if self.active and (scene := self._document.scene) and not self._document.in_place:
            self._skipping = True
            self.curtain.question.setText(scene.title)
            self.curtain.hint.setText("This scene could not be opened. The next key skips it.")
            self.curtain.picture.hide()
            self.curtain.cover()

    def _ask(self, scene: Scene) -> None:
        self._skipping = False
        self.curtain.hide()
        if not self.active:
            return
        if self._backwards:
            self._window.view.set_showing(Showing(LAST, scene.enlarged))
        if scene.question and not self._backwards:
            run = self._window.workspace.run
            self.curtain.question.setText(scene.question)
            self.curtain.hint.setText("Make a guess. The next key shows the answer.")
            self.curtain.picture.draw("")
            self.curtain.picture.setVisible(INPUT in run.keys)
            self.curtain.cover()
            self.spotlight.raise_()
            if INPUT in run.keys:
                self._backdrops.submit(
                    lambda: Picture(run[INPUT].image),
                    lambda layer: self.curtain.picture.draw("", layer),
                )
