"""The main window without its tools: the side panel, the strip, the lesson and its messages."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QMainWindow, QWidget

from algorithms.networks.precision import runs_in_int8
from algorithms.pipeline.picture import INPUT
from gui.shell.files import Files
from gui.shell.heap import trim_heap
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.links import request_for
from gui.shell.notice import Notice
from gui.shell.own_code import OwnCode
from gui.shell.sidebar import Sidebar
from gui.shell.strip import Strip
from gui.shell.term_label import TermLabel
from gui.shell.workspace import Workspace
from gui.views.layout import column, label, row
from gui.views.theme import theme

_ARROWS = {Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down}
_CONTROL_KEYS = _ARROWS | {Qt.Key.Key_Space}


class Frame(QMainWindow):
    restyled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.presenting = False
        self.workspace = workspace = Workspace(self)
        self.files = Files(workspace, self)
        self.own_code = OwnCode(workspace, self)
        self.sidebar, self.strip = Sidebar(workspace, self.files), Strip(workspace)
        self.view, self.message = LessonView(workspace), Notice(closable=True)
        self.code_notice = Notice(closable=True)  # It outlasts every change of settings.
        self._lasting = False  # Is the message one that outlasts the run?
        self.about_picture = label()
        self.statusBar().addPermanentWidget(self.about_picture)
        self._lesson = column(self.strip, self.message, self.code_notice, (self.view, 1))
        self._work = row(self.sidebar, (self._lesson, 1), spacing=10)
        self._front: QWidget | None = None
        self.setCentralWidget(column((self._work, 1), margin=6))
        self.view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view.setFocus()

        workspace.message.connect(self._say)
        self.own_code.said.connect(self.code_notice.present)
        workspace.status.connect(lambda text: self.statusBar().showMessage(text, 6000))
        workspace.run_changed.connect(self._outdate_message)
        trimming = workspace.workers.background()
        workspace.method_changed.connect(lambda: trimming.submit(trim_heap, lambda _: None))
        workspace.step_changed.connect(self.strip.resume)
        workspace.step_changed.connect(self._place_strip)
        for text in self.view.heading.findChildren(TermLabel):
            workspace.method_changed.connect(partial(self._name_lesson, text))
            text.followed.connect(lambda link: workspace.request(request_for(link)))
        self.view.settled.connect(self.strip.wake)
        self.view.settled.connect(self._describe_picture)
        self.setAcceptDrops(True)
        self.setWindowTitle("detscope")
        self.setMinimumSize(960, 600)

    @property
    def busy(self) -> bool:
        return self.workspace.workers.busy or self.strip.waiting

    def add_bar(self, bar: QWidget) -> None:
        """Put something under the lesson."""
        if layout := self._lesson.layout():
            layout.addWidget(bar)

    def add_top_bar(self, bar: QWidget) -> None:
        if isinstance(layout := self._lesson.layout(), QBoxLayout):
            layout.insertWidget(0, bar)

    def show_in_front(self, home: QWidget) -> None:
        """Put the home screen in the place of the lesson."""
        if (content := self.centralWidget()) and (layout := content.layout()):
            layout.addWidget(home)
        self._front = home
        self._work.hide()
        self.about_picture.hide()
        self.setWindowTitle("detscope")
        home.show()

    def leave_home(self) -> None:
        if home := self._front:
            self._front = None
            home.hide()
            self._work.show()
            self.about_picture.show()
            self.view.setFocus()
            if self.workspace.ready:
                self._describe_picture()

    def set_dark(self, dark: bool) -> None:
        theme.dark = dark
        self._restyle()

    def say_for_long(self, text: str) -> None:
        """Where work has gone, or come back, is not missed because a scene opens next."""
        self.leave_home()
        earlier = self.message.text.text() if self._lasting and self.message.isVisible() else ""
        self.message.present(text if earlier in text else f"{earlier}\n{text}")
        self._lasting = True

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focus = QApplication.focusWidget()
            on_control = focus not in (None, self.view) and not isinstance(focus, QLineEdit)
            if on_control and event.key() in _CONTROL_KEYS and not event.modifiers():
                event.accept()  # A control reached with Tab keeps its arrows and its space bar.
                return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_type()

    def fit_type(self) -> None:
        self._place_strip()
        size = theme.size_for(self.width(), self.height(), self.presenting)
        if (size, self.presenting) != (theme.font_size, theme.presenting):
            theme.font_size, theme.presenting = size, self.presenting
            self._restyle()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _place_strip(self) -> None:
        """Before a class its room goes to the step, and the presenter's waymarks stand in."""
        if self.workspace.ready:
            self.strip.setVisible(len(self.workspace.method.steps) > 1 and not self.presenting)

    def _name_lesson(self, text: TermLabel) -> None:
        text.lesson = self.workspace.method.name

    def _say(self, text: str) -> None:
        self._lasting = False
        self.message.present(text)

    def _outdate_message(self) -> None:
        if not (self._lasting or self.workspace.live):
            self.message.hide()

    def _restyle(self) -> None:
        theme.apply()
        for part in (self.sidebar, self.strip, self.view):
            part.restyle()
        self.restyled.emit()

    def _describe_picture(self) -> None:
        run, text = self.workspace.run, ""
        title = [lesson_text(run.method.name).title, "detscope"]
        if INPUT in run.keys and run.is_ready(INPUT):
            prepared, name = run[INPUT], self.workspace.picture.source.name
            title.insert(0, name)
            text = "{}   {} × {}".format(name, *prepared.original_size)
            if prepared.size != prepared.original_size:
                cause = "shrunk by max_side" if prepared.shrunk else "scaled"
                text += ", {} to {} × {}".format(cause, *prepared.size)
        if runs_in_int8(run):
            text += "   computed in int8"
        self.about_picture.setText(text)
        self.setWindowTitle("detscope" if self._front else " – ".join(title))
