"""One long job at a time, with its progress, a way to cancel it, and what it had to say."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from algorithms.formats.truth import Ambiguous
from algorithms.pipeline.progress import Progress
from gui.shell.notice import Notice
from gui.shell.workers import Workers, error_text
from gui.tools.tuning.question import Question
from gui.tools.widgets import named, yielding
from gui.views.layout import button, column, fill, label, row

T = TypeVar("T")
_MOST_REMARKS = 3


class JobBar(QWidget):
    idle = Signal()  # The last job has ended, in whatever way.

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._channel = workers.background()
        self.notice = Notice(closable=True)
        self.question = Question()
        self.title, self.detail = label(style="caption"), label(style="muted")
        yielding(self.detail)
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.cancel_button = button("Cancel", self.cancel)
        self._running = row(self.title, (self.bar, 2), (self.detail, 1), self.cancel_button)
        self._running.hide()
        fill(self, column(self.notice, self.question, self._running))
        self._channel.busy_changed.connect(self._show_running)

    @property
    def busy(self) -> bool:
        return self._channel.busy

    def start(
        self,
        title: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        answered: Callable[[str, str], None] | None = None,
        partial_result: Callable[[object], None] | None = None,
    ) -> None:
        """If the work meets a doubt, it is asked. `answered` gets the option and its value."""

        def failed(error: Exception) -> None:
            if isinstance(error, Ambiguous) and answered:
                self.question.ask(error, partial(answered, error.option))
            else:
                self.say([error_text(error)])

        self.notice.hide()
        self.question.hide()
        self.title.setText(title)
        self.detail.clear()
        self.bar.setRange(0, 0)  # It only pulses until the work reports.
        self._channel.submit(work, done, failed, partial(self._advance, partial_result))

    def cancel(self) -> None:
        self._channel.cancel()

    def say(self, remarks: Sequence[str]) -> None:
        more = len(remarks) - _MOST_REMARKS
        rest = [f"and {more} more"] if more > 0 else []
        self.notice.present("\n".join([*remarks[:_MOST_REMARKS], *rest]))

    def _show_running(self, busy: bool) -> None:
        self._running.setVisible(busy)
        if not busy:
            self.idle.emit()

    def _advance(self, show: Callable[[object], None] | None, progress: Progress) -> None:
        if show:
            show(progress.partial)
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(progress.fraction * 1000))
        self.detail.setText(progress.message)
