"""Progress, cancellation and threads for long stages.

A stage stays a plain function: it calls `checkpoint` or `report_progress`, which do nothing
unless the caller has put a `Monitor` around it.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from algorithms.pipeline.errors import Cancelled

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADS = min(os.cpu_count() or 1, 8)
# Threads are made when none is idle. There is room for several callers, since one may be paused.
_new_helpers = partial(ThreadPoolExecutor, 8 * THREADS, "helper")
_helpers = _new_helpers()


@dataclass(frozen=True)
class Progress:
    fraction: float  # 0 to 1
    message: str
    partial: object = None  # What there is to show so far, if anything.


@dataclass(eq=False)
class Monitor:
    on_progress: Callable[[Progress], None] = lambda progress: None
    give_way: Callable[[], None] = lambda: None  # May block while more urgent work runs.
    cancelled: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _monitor.set(self)
        try:
            yield
        finally:
            _monitor.reset(token)


_monitor: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


class Audience:
    """The threads that wait for another's work. They hear of its progress as of their own."""

    def __init__(self) -> None:
        self.monitors: list[Monitor] = []

    @contextmanager
    def joined(self) -> Iterator[None]:
        self.monitors.append(monitor := _monitor.get() or Monitor())
        try:
            yield
        finally:
            self.monitors.remove(monitor)

    @contextmanager
    def served(self) -> Iterator[None]:
        token = _audiences.set((*_audiences.get(), self))
        try:
            yield
        finally:
            _audiences.reset(token)


_audiences: ContextVar[tuple[Audience, ...]] = ContextVar("audiences", default=())


def is_awaited() -> bool:
    """Does another thread wait for this one's work? Then it must not give way to that thread."""
    return any(audience.monitors for audience in _audiences.get())


def checkpoint() -> None:
    """Raise `Cancelled` if the work is no longer wanted. Call it between pieces of work."""
    if monitor := _monitor.get():
        monitor.give_way()
    stop_if_cancelled()


def stop_if_cancelled() -> None:
    """A checkpoint that does not give way, for code that holds a lock."""
    if (monitor := _monitor.get()) and monitor.cancelled.is_set():
        raise Cancelled


def report_progress(fraction: float, message: str = "", partial: object = None) -> None:
    """Tell the caller how far the work is. Also a checkpoint."""
    checkpoint()
    waiting = [monitor for audience in _audiences.get() for monitor in audience.monitors]
    for monitor in filter(None, (_monitor.get(), *waiting)):
        monitor.on_progress(Progress(fraction, message, partial))


def parallel_map(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """Map over threads, keeping order, with a checkpoint before each item.

    Numba's own `parallel=True` aborts the process when two threads use it at once, so kernels
    release the GIL and are spread here instead. The caller works too, and never waits for a
    helper that has not begun, so calls may be nested.
    """
    waiting, outcomes = deque(enumerate(items)), dict[int, Outcome]()
    failures: dict[int, BaseException] = {}

    def serve() -> None:
        with suppress(IndexError):  # Nothing is left.
            while not failures:
                place, item = waiting.popleft()
                try:
                    checkpoint()
                    outcomes[place] = work(item)
                except BaseException as error:
                    failures[place] = error

    others = range(min(THREADS, len(waiting)) - 1)
    helping = []
    with suppress(RuntimeError):  # They are being dismissed, or Python is ending.
        for _ in others:
            helping.append(_helpers.submit(copy_context().run, serve))
    serve()
    for helper in helping:
        if not helper.cancel():
            helper.result()
    if failures:
        try:
            raise failures[min(failures)]
        finally:
            failures.clear()  # Or a cycle through the traceback would keep large arrays alive.
    return [outcomes[place] for place in range(len(outcomes))]


def dismiss_helpers() -> None:
    """End the threads that `parallel_map` keeps, once they are done."""
    global _helpers
    dismissed, _helpers = _helpers, _new_helpers()
    dismissed.shutdown()
