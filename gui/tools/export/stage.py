"""A lesson view off the screen, for `render`, playbacks and handouts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSize, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QWidget

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError, SettingsConflict
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.shell.workspace import Workspace
from gui.tools.export.figures import paint, photograph, writing_pdf
from gui.tools.lectures.edits import name_of
from gui.tools.lectures.scenes import prepare, show_scene
from gui.views.controls import Segments
from gui.views.layer import rgb_of

PAGE = QSize(1123, 794)  # A4 on its side, at 96 pixels an inch

Tell = Callable[[float], None]  # Hears of the progress, and may raise Cancelled.


def _hide_controls(widget: QWidget) -> list[QWidget]:
    """Hide what only serves the mouse. Sliders, chosen options and buttons called "name" stay.

    In a tool, so do all options and fields: there they are part of what is shown.
    """
    controls: list[QWidget]
    if isinstance(widget, LessonView):
        page = widget.page
        page.land()
        controls = [each for each in page.findChildren(QPushButton) if not each.isChecked()]
        controls += [*page.findChildren(QLineEdit), *page.findChildren(Segments, "tools")]
        controls += [widget.heading.buttons, widget.heading.invitation]
    else:
        controls = [each for each in widget.findChildren(QPushButton) if not each.isCheckable()]
    controls = [each for each in controls if each.isVisible() and each.objectName() != "name"]
    for each in controls:
        each.hide()
    return controls


@contextmanager
def without_controls(widget: QWidget) -> Iterator[None]:
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    controls = _hide_controls(widget)
    try:
        yield
    finally:
        for each in controls:
            each.show()
        if focused:
            focused.setFocus()


def _printed(scene: Scene) -> str:
    choices = "    ".join(f"{letter}: {text}" for letter, text in scene.lettered.items())
    answer = f"Answer {scene.verdict}" if scene.answer else ""
    return "\n".join(filter(None, (scene.question, choices, answer, scene.caption)))


class Stage:
    def __init__(self, size: QSize, tell: Tell = lambda fraction: None) -> None:
        self.workspace = Workspace()
        self.view = view = LessonView(self.workspace)
        self._tell, self.fraction = tell, 0.0
        self._problems: list[str] = []
        self.workspace.message.connect(self._problems.append)
        self.workspace.fetch_needed.connect(lambda error, _: self._problems.append(str(error)))
        view.playable = False
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setContentsMargins(12, 10, 12, 10)
        view.setFixedSize(size)
        view.show()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.workspace.workers.close()
        self.view.close()
        for part in (self.view, self.workspace):
            part.deleteLater()
            QApplication.sendPostedEvents(part, QEvent.Type.DeferredDelete)

    def show(self, opened: Opened) -> None:
        self.workspace.adopt(Request(), opened)
        self.settle()

    def show_scene(self, lecture: Lecture, scene: Scene) -> None:
        show_scene(self.view, scene, partial(prepare, lecture, scene))
        self.settle()

    def save_playback(self, path: Path, frames: int | None = None) -> None:
        """Its story; or, given a number of `frames`, at most so many, sampled evenly."""
        from algorithms.formats.animations import writing_animation  # PyAV is slow to import.

        timeline = self.view.transport.timeline
        if timeline is None or not timeline.count:
            raise InputError("this step has nothing to play on this picture; a .png shows it still")
        indices, rate = timeline.story, timeline.pace
        if frames:
            indices = np.unique(
                np.linspace(0, timeline.count - 1, frames).round().astype(int)
            ).tolist()
            rate = max(timeline.rate * len(indices) / timeline.count, 1 if len(indices) < 20 else 4)
        encoder = self.workspace.workers.steady()
        with writing_animation(path, min(rate, 12.0)) as add:
            try:
                for number, index in enumerate(indices):
                    self.fraction = number / len(indices)
                    self.view.seek(index)
                    self.settle()
                    _hide_controls(self.view)  # For good: each change lays the page out anew.
                    frame = rgb_of(photograph(self.view))
                    encoder.submit(partial(add, frame), lambda _: None)
                self.settle()
            finally:
                encoder.join(60)

    def save_handout(self, path: Path, lecture: Lecture) -> None:
        """A page for each scene, with its question above its caption. The notes stay out."""
        if not lecture.scenes:
            raise InputError("the lecture has no scenes")
        with writing_pdf(path, self.view.size(), lecture.title or path.stem) as (pdf, painter):
            for number, scene in enumerate(lecture.scenes):
                self.fraction = number / len(lecture.scenes)
                try:
                    words = {"title": f"{number + 1}. {name_of(scene)}", "caption": _printed(scene)}
                    self.show_scene(lecture, scene.model_copy(update=words))
                except SettingsConflict:
                    pass  # The scene is there to show that very message.
                except InputError as error:
                    raise InputError(f"scene {number + 1}: {error}") from error
                if number:
                    pdf.newPage()
                with without_controls(self.view):
                    paint(self.view, painter)

    def settle(self) -> None:
        """The window stays alive meanwhile. What went wrong is raised."""
        self.view.setUpdatesEnabled(False)  # Nobody would see it.
        try:
            while self.workspace.workers.busy:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
                self._tell(self.fraction)
        finally:
            self.view.setUpdatesEnabled(True)
        if self._problems:
            raise InputError(self._problems.pop())
        if self.view.error:
            raise self.view.error
