"""Extra work on a run, which waits until the page or the strip has computed its result."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer

from algorithms.boxes.result import RESULT
from algorithms.pipeline import Run
from gui.shell.workspace import Workspace

T = TypeVar("T")
_LOOK_EVERY = 60  # ms


class Afterwards(QObject):
    """Work that waits for the result. Started sooner, it would compute steps that nobody sees."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._channel = workspace, workspace.workers.background()
        self._start: Callable[[Run], None] = lambda run: None
        self._timer = QTimer(self, interval=_LOOK_EVERY)
        self._timer.timeout.connect(self._look)

    @property
    def pending(self) -> bool:
        return self._timer.isActive() or self._channel.busy

    def submit(self, work: Callable[[Run], T], done: Callable[[T | None], None]) -> None:
        """A failure gives None: the page says what is wrong."""
        self._channel.cancel()
        self._start = lambda run: self._channel.submit(
            lambda: work(run), done, lambda _: done(None)
        )
        self._timer.start()

    def cancel(self) -> None:
        self._timer.stop()
        self._channel.cancel()

    def _look(self) -> None:
        run = self._workspace.run
        if RESULT in run.keys and run.is_ready(RESULT):
            self._timer.stop()
            self._start(run)
