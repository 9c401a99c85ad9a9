"""The frame with every tool in its place."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from algorithms.foreign.function.host import is_calling
from algorithms.formats.samples import LECTURE_SUFFIX
from algorithms.formats.video import VIDEO_SUFFIXES
from algorithms.pipeline import InputError
from gui.shell.frame import Frame
from gui.shell.keys import key_name, shortcuts
from gui.shell.lesson_view import exercise_here
from gui.shell.memory import Remembered
from gui.tools.lectures.panel import LecturePanel
from gui.tools.lectures.presenter import Presenter
from gui.tools.live import LiveBar
from gui.tools.stepper import Stepper
from gui.tools.why import WhyPanel
from gui.tools.windows import CHECKER, VIDEO, Tool


class Desk(Frame):
    wants_home = Signal()

    def __init__(self) -> None:
        super().__init__()
        workspace, view = self.workspace, self.view
        self.remembered = Remembered()
        self.why, self.stepper = WhyPanel(workspace, view), Stepper(workspace, view)
        self.live, self.lectures = LiveBar(workspace, view), LecturePanel(workspace, view)
        self.tools: dict[str, QWidget] = {}
        for tab, title in ((self.why, "Why?"), (self.stepper, "Break"), (self.lectures, "Lecture")):
            self.sidebar.tabs.addTab(tab, title)
            tab.wants_attention.connect(partial(self.reveal, tab))
        self.add_bar(self.live)
        self.live.wants_plots.connect(partial(self.open_tool, VIDEO))
        self.presenter = Presenter(self, self.lectures)
        self.files.openers |= dict.fromkeys(VIDEO_SUFFIXES, self.live.start)
        self.files.openers[LECTURE_SUFFIX] = self.lectures.open
        self.files.openers[".py"] = self.own_code.open
        self.lectures.remarked.connect(self.say_for_long)
        self.restyled.connect(self.why.restyle)
        view.heading.exercise.clicked.connect(self._open_exercise)

    def stop(self) -> None:
        """Esc: end whatever is under way."""
        self.view.transport.pause()
        self.message.hide()
        self.own_code.stop()
        if self.presenter.dismiss():
            return
        if self.view.enlarged:
            self.view.enlarge()
        elif self.presenter.active:
            self.presenter.leave()
        elif self.workspace.live:
            self.live.freeze()
        elif self.workspace.workers.view.busy:
            self.view.stop()
            self.strip.stop()
        else:
            if is_calling():  # For a thumbnail, which would wait on an endless loop for ever.
                self.strip.stop()
            self.stepper.cancel()
            self.workspace.mark(None)
        self.view.setFocus()

    def find_anything(self) -> None:
        from gui.app.finder import Finder

        Finder(self).open()

    def reveal(self, tab: QWidget) -> None:
        self.leave_home()
        self.sidebar.setVisible(not self.presenter.active or tab is self.why)
        self.sidebar.tabs.setCurrentWidget(tab)

    def open_tool(self, tool: Tool) -> QWidget:
        if tool.title not in self.tools:
            self.tools[tool.title] = tool.build(self.workspace, self)
            for keys in shortcuts("Ctrl+M") if tool.scene else ():
                QShortcut(keys, self.tools[tool.title], partial(self.add_scene_of, tool))
        widget = self.tools[tool.title]
        widget.show()
        widget.raise_()
        widget.activateWindow()
        return widget

    def add_scene_of(self, tool: Tool) -> None:
        if tool.title not in self.tools:
            self.open_tool(tool)
            self.workspace.status.emit(f"Set it up, and press {key_name('Ctrl+M')} there.")
            return
        try:
            self.lectures.add_from(self.tools[tool.title])
        except InputError as error:
            self.workspace.message.emit(str(error))

    def _open_exercise(self) -> None:
        from gui.tools.check.checker import Checker

        checker = self.open_tool(CHECKER)
        assert isinstance(checker, Checker)
        checker.turn_to(exercise_here(self.workspace))
