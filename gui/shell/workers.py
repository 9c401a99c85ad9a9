"""Work off the interface thread. Callbacks always run back on it."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from algorithms.pipeline import Cancelled, InputError, Monitor
from algorithms.pipeline.clock import pause_clock, resume_clock
from algorithms.pipeline.progress import Progress, is_awaited

T = TypeVar("T")
_GRACE = 0.2  # s. Work this short may finish when superseded, so that a drag shows frames.
_PROGRESS_GAP = 0.05  # s


@dataclass
class _Request:
    work: Callable[[], Callable[[], object]]  # It gives the call that hands its result over.
    failed: Callable[[Exception], None]
    progress: Callable[[Progress], None] | None
    monitor: Monitor = field(default_factory=Monitor)
    started: float = 0.0
    reported: float = 0.0


def error_text(error: Exception) -> str:
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for these settings."
    return f"Something went wrong inside detscope ({type(error).__name__}: {error})"


class Channel(QObject):
    """Runs one request at a time; the newest wins. Its thread lives only while there is work."""

    busy_changed = Signal(bool)
    _post = Signal(object)

    def __init__(self, workers: "Workers", background: bool) -> None:
        super().__init__(workers)
        self._workers = workers
        self._background = background
        self._lock = threading.Lock()
        self._running: _Request | None = None
        self._waiting: _Request | None = None
        self._undelivered: list[_Request] = []
        self._thread: threading.Thread | None = None
        self._post.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """True until the last callback has run."""
        return bool(self._undelivered)

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], None] | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        """Without `failed`, an error becomes a message in the window."""
        if self._workers.closed:
            return
        was_busy = self.busy
        if self._background:
            self.cancel()
        request = _Request(
            lambda: partial(done, work()), failed or self._workers.failed.emit, progress
        )
        request.monitor.give_way = lambda: self._give_way(request)
        request.monitor.on_progress = lambda report: self._report(request, report)
        with self._lock:
            self._undelivered = [r for r in self._undelivered if r is not self._waiting] + [request]
            self._waiting = request
            if self._running is None:
                self._running, self._waiting = request, None
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()
        if not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """No callback of any earlier request will run."""
        for request in self._undelivered:
            request.monitor.cancelled.set()

    def join(self, timeout: float) -> None:
        if self._thread:
            self._thread.join(timeout)

    def _serve(self) -> None:  # worker thread
        while request := self._running:
            self._post.emit(self._perform(request))
            with self._lock:
                self._running, self._waiting = self._waiting, None
                if self._running is None:
                    return

    def _perform(self, request: _Request) -> Callable[[], None]:  # worker thread
        request.started = time.monotonic()
        try:
            if request.monitor.cancelled.is_set():
                raise Cancelled
            with request.monitor.watching():
                deliver = request.work()
        except Exception as error:
            if not isinstance(error, InputError | Cancelled):
                traceback.print_exc()
            failure = error.with_traceback(None)  # The frames would keep large arrays alive.
            deliver = partial(request.failed, failure)
        return lambda: self._finish(request, deliver)

    def _give_way(self, request: _Request) -> None:  # worker thread, at every checkpoint
        if self._waiting and time.monotonic() - request.started > _GRACE:
            request.monitor.cancelled.set()
        if self._background and self._workers.view._running:
            pause_clock()
            while self._workers.view._running and not is_awaited():
                if request.monitor.cancelled.wait(0.01):
                    break
            resume_clock()

    def _report(self, request: _Request, report: Progress) -> None:  # worker thread
        due = time.monotonic() - request.reported > _PROGRESS_GAP
        if (tell := request.progress) and (due or report.partial is not None):
            request.reported = time.monotonic()
            self._post.emit(lambda: request.monitor.cancelled.is_set() or tell(report))

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    def _finish(self, request: _Request, deliver: Callable[[], object]) -> None:
        try:
            if not request.monitor.cancelled.is_set():
                deliver()
        finally:
            request.monitor = Monitor()  # Its callbacks hold the request, and so its arrays.
            self._undelivered = [other for other in self._undelivered if other is not request]
            if not self.busy:
                self.busy_changed.emit(False)


class Workers(QObject):
    """The view, probes (hover and click), and background jobs, which give way to the view."""

    failed = Signal(Exception)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.closed = False
        self._channels: list[Channel] = []
        self.view = self._add(background=False)
        self.probe = self._add(background=False)
        self.files = self._add(background=False)

    def background(self) -> Channel:
        """Give a channel of its own to one kind of long job. A new request cancels the last."""
        return self._add(background=True)

    def steady(self) -> Channel:
        """Give a channel for short work that must not wait for the view, such as saving."""
        return self._add(background=False)

    @property
    def busy(self) -> bool:
        return any(channel.busy for channel in self._channels)

    def close(self) -> None:
        self.closed = True
        for channel in self._channels:
            channel.cancel()
        for channel in self._channels:
            channel.join(timeout=30)

    def _add(self, background: bool) -> Channel:
        self._channels.append(Channel(self, background))
        return self._channels[-1]
