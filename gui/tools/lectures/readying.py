"""Get ready: fetch, compile and compute all that a lecture needs, and name what is missing."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from algorithms.foreign.methods import NotNamed
from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import ModelEntry
from algorithms.pipeline.models import NotFetched
from gui.shell.heap import trim_heap
from gui.shell.opening import Request
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.tools.lectures.detectors import missing_models
from gui.tools.lectures.document import Document
from gui.tools.lectures.shelf import Computed, compute
from gui.views import plural
from gui.views.layout import button, control, fill, row

_MOST_NAMED = 6  # problems


class Readying(QWidget):
    """Its bar is on show while it works."""

    finished = Signal(str)

    def __init__(self, workspace: Workspace, document: Document) -> None:
        super().__init__()
        self._workspace, self._document = workspace, document
        self._channel = workspace.workers.background()
        self._problems: dict[str, list[int]] = {}  # and the numbers of their scenes
        self._unnamed: NotNamed | None = None
        self.bar = control(QProgressBar(format="Scene %v of %m"), "Getting ready")
        fill(self, row((self.bar, 1), button("Stop", self.stop), spacing=3))
        document.replaced.connect(self.stop)
        self.hide()

    def start(self) -> None:
        lecture = self._document.lecture
        self._problems, self._unnamed = {}, None
        self.bar.setRange(0, len(lecture.scenes))
        self.show()
        import_module("pyqtgraph")  # It would hold up the first scene that has many shapes.
        self._channel.submit(partial(missing_models, lecture), partial(self._begin, lecture))

    def stop(self) -> None:
        self._channel.cancel()
        self.hide()

    def _begin(self, lecture: Lecture, missing: list[ModelEntry]) -> None:
        """It goes on without them, and starts again if they come."""
        if missing:
            self._workspace.fetch_needed.emit(NotFetched("", missing), self._again())
        self._go_on(lecture, 0)

    def _again(self) -> Request:
        return Request(whole=lambda: self._workspace.opened, then=self.start)

    def _go_on(self, lecture: Lecture, index: int) -> None:
        document, scenes = self._document, lecture.scenes
        while index < len(scenes) and document.shelf.opened(scenes[index]):
            index += 1
        if index == len(scenes):
            self._finish(index)
            return

        def done(outcome: Computed | Exception) -> None:
            if isinstance(outcome, Computed):
                document.shelf.put(document.lecture, document.index, outcome)
            else:
                self._problems.setdefault(error_text(outcome), []).append(index + 1)
            if isinstance(outcome, NotNamed):
                self._unnamed = outcome
            self._go_on(lecture, index + 1)

        self.bar.setValue(index + 1)
        self._channel.submit(partial(_computed, lecture, scenes[index]), done, done)

    def _finish(self, count: int) -> None:
        self.hide()
        lines = [
            f"{'Scenes' if numbers[1:] else 'Scene'} {', '.join(map(str, numbers))}: {problem}"
            for problem, numbers in self._problems.items()
        ]
        if len(lines) > _MOST_NAMED:
            lines[_MOST_NAMED:] = [f"And {len(lines) - _MOST_NAMED} more."]
        if lines:
            lacking = sum(map(len, self._problems.values()))
            self.finished.emit("\n".join([f"Not ready: {lacking} of {count} scenes.", *lines]))
        else:
            self.finished.emit(f"Ready: {plural(count, 'scene')}, and no network is needed.")
        if self._unnamed:
            self._workspace.code_needed.emit(self._unnamed, self._again())


def _computed(lecture: Lecture, scene: Scene) -> Computed:  # worker thread
    computed = compute(lecture, scene)
    trim_heap()
    return computed
