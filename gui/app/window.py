"""The main window: how it starts where the user left off, and closes without losing work."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QCloseEvent

from algorithms.foreign.methods import loaded_as
from algorithms.pipeline import InputError
from algorithms.pipeline.memory import release_spare
from algorithms.pipeline.progress import dismiss_helpers
from algorithms.registry import ONNX, method_names, ready_names
from gui.app.desk import Desk
from gui.app.home import OVERVIEW, RECENT_LECTURES, Home
from gui.app.menus import Menus
from gui.shell.dialogs import confirm
from gui.shell.files import READING_STEP
from gui.shell.memory import Remembered
from gui.shell.opening import Request
from gui.shell.spare_boxes import SpareBoxes
from gui.views.theme import theme


class Window(Desk):
    closed = Signal()

    def __init__(self) -> None:
        theme.dark = Remembered().text("theme") != "light"
        theme.apply()
        super().__init__()
        self.spare_boxes = SpareBoxes(self.workspace, self.say_for_long)
        self.menus = Menus(self)
        self.home: Home | None = None
        self._starting = False  # Is a lesson being opened behind the home screen?
        self.wants_home.connect(self.show_home)
        self.restyled.connect(self._restyle_home)
        self.workspace.step_changed.connect(self._show_lesson)
        self.workspace.open_failed.connect(self._give_up_starting)
        self.lectures.document.changed.connect(self._note_lecture)
        self.workspace.picture_changed.connect(self._note_recent)
        if not self.restoreGeometry(self.remembered.data("geometry")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        self._restyle()

    def start(
        self,
        file: Path | None = None,
        method: str | None = None,
        model: str | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        """With nothing named, show the home screen, in front of where the user left off."""
        last = self.remembered.text("method")
        code = "" if method or model or settings else self.remembered.text("code")
        last = last if last in ready_names(labs=True) else ""
        if not method and (file or model or settings):
            method = last if last in ready_names() else next(iter(method_names()))
        opener = self.files.openers.get(file.suffix.lower()) if file else None

        at_home = not (file or method)

        def then() -> None:
            if at_home:
                self._resume_step()
            self._starting = False
            if self.workspace.picture.chosen:  # One was dropped in the meantime.
                self.leave_home()
            self.spare_boxes.recover()
            if file and opener:
                opener(file)
            if opener != self.lectures.open:
                self.lectures.document.recover()
            if code and not opener:
                self.own_code.offer_again(code, "" if file else self.remembered.text("step"))
            if self.home:
                self.home.proceed()

        self._starting = at_home
        if at_home:
            self.show_home()
        request = Request(
            method=method or last or None,
            picture=None if opener else file,
            model=model,
            settings=settings,
            step=READING_STEP if method == ONNX else None,
            then=then,
            instead=OVERVIEW if at_home else None,
        )
        self.workspace.request(request)

    def show_home(self) -> Home:
        self.presenter.leave()
        self.view.transport.pause()
        self.home = self.home or Home(self)
        self.home.notice.hide()
        self.show_in_front(self.home)
        self.home.refresh()
        return self.home

    def closeEvent(self, event: QCloseEvent) -> None:
        names = ", ".join(each.name for each, _ in self.workspace.truth.unsaved.values())
        question = f"The ground truth that you drew on {names} is not saved."
        save = partial(self.workspace.truth.save_all, self)
        if names and not confirm(self, "Quit", question, "Discard and quit", save=save):
            event.ignore()
            return
        if not self.lectures.put_away():
            event.ignore()
            return
        self.spare_boxes.put_away(wanted=False)
        self._shut_down()

    def close_unasked(self) -> None:
        """For when nobody is there to answer: all unsaved work waits for the next start."""
        self.spare_boxes.put_away(wanted=True)
        with suppress(InputError):
            self.lectures.document.put_away()
        self._shut_down()

    def _shut_down(self) -> None:
        self.presenter.leave()
        self.live.stop()
        self.remembered.keep(geometry=self.saveGeometry(), theme="dark" if theme.dark else "light")
        if self.workspace.ready:
            self.remembered.keep(method=self.workspace.method.name, step=self.workspace.step)
            own = loaded_as(self.workspace.method.name)
            self.remembered.keep(code=own.reference if own else "")
        self.view.transport.pause()
        self.strip.stop()
        for tool in self.tools.values():
            tool.close()
        self.hide()
        self.workspace.workers.close()
        dismiss_helpers()
        release_spare()
        self.own_code.close()
        self.closed.emit()

    def _show_lesson(self) -> None:
        if not self._starting:
            self.leave_home()

    def _give_up_starting(self) -> None:
        self._starting = False

    def _restyle_home(self) -> None:
        if self.home and self.home.isVisible():
            self.home.refresh()

    def _note_lecture(self) -> None:
        path = self.lectures.document.path
        if path and [path.absolute()] != self.remembered.recent_files(RECENT_LECTURES)[:1]:
            self.remembered.add_recent(path.absolute(), RECENT_LECTURES)

    def _resume_step(self) -> None:
        if (step := self.remembered.text("step")) in self.workspace.method.step_names:
            self.workspace.go_to(step)

    def _note_recent(self) -> None:
        """Browsing a folder takes one place in the list."""
        picture = self.workspace.picture
        if picture.chosen and picture.path:
            last = next(iter(self.remembered.recent_files()), picture.path)
            neighbour = last if last.parent == picture.path.parent else None
            self.remembered.add_recent(picture.path, replacing=neighbour)
