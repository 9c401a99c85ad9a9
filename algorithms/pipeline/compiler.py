"""A child process that compiles kernels into the cache on disk, where its parent then finds them.

Compiling holds the GIL for seconds, which a window cannot spare. The child compiles whichever
kernel its parent misses, and in between it does a job that calls kernels which will be wanted
later. If it fails in any way, the parent compiles as it would without one.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from typing import IO, ClassVar, NoReturn

from algorithms.pipeline.progress import Monitor, stop_if_cancelled

_ROOT = Path(__file__).parents[2]
# The working folder stays off the import path: it may hold a student's algorithms.py.
_CHILD = "import sys; sys.path.insert(0, sys.argv[1]); import {} as m; m.serve(sys.argv[2])"
_NICENESS = 5  # Mild, since the parent may be waiting on a machine that is busy with other things.
_POLL = 0.02  # s
_RIGHT_OF_WAY = 0.3  # s after a missed kernel, in which the parent is likely to miss the next
_IDLE = 20.0  # s without work, after which the child ends
_RESTING = 75  # Its exit status then. After any other, no child is started again.

_Message = tuple[str, str, bytes]  # "kernel" or "job", its name, and a kernel's pickled signature


class Compiler:
    """The parent's end. The child starts when there is work, and never outlives its parent."""

    current: ClassVar["Compiler | None"] = None  # The one that kernels turn to.

    def __init__(self, work: str, changed: Callable[[], None] = lambda: None) -> None:
        """`work` is "module:function", and takes a job's name. Any thread may call `changed`."""
        self.done: set[str] = set()  # jobs
        self.job = ""  # The one under way.
        self.waiting = False  # Is a thread of ours waiting for a kernel?
        self.closed = False
        self._work, self._changed = work, changed
        self._child: subprocess.Popen[bytes] | None = None
        self._missed: dict[_Message, threading.Event] = {}
        self._lock = threading.RLock()
        Compiler.current = self

    def compile(self, kernel: str, signature: object) -> None:
        """Wait until the child has tried to compile "module:name". The wait can be cancelled."""
        stop_if_cancelled()
        message = "kernel", kernel, pickle.dumps(signature)
        with self._lock:
            if self.closed:
                return
            answered = self._missed.setdefault(message, threading.Event())
            self._send(message)
        self.waiting = True
        self._changed()
        try:
            while not answered.wait(_POLL):
                stop_if_cancelled()
        finally:
            self.waiting = False
            self._changed()

    def start(self, job: str) -> None:
        """The job under way is dropped for this one."""
        with self._lock:
            if not self.closed and job != self.job:
                self.job = job
                self._send(("job", job, b""))

    def close(self) -> None:
        """From now on the parent compiles for itself."""
        with self._lock:
            if self.closed:
                return
            self.closed, self.job = True, ""
            if self._child:
                self._child.kill()
                self._child.wait()
            while self._missed:
                self._missed.popitem()[1].set()
        self._changed()

    def _send(self, message: _Message) -> None:
        if self._child is None:
            try:
                self._child = _spawn(self._work)
            except OSError:
                self.close()
                return
            threading.Thread(target=self._listen, args=(self._child,), daemon=True).start()
        assert self._child.stdin
        with suppress(OSError):  # It has just ended, which `_listen` sees to.
            _write(self._child.stdin, message)

    def _listen(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._hear(pickle.load(child.stdout))
        with self._lock:
            self._child = None
            with suppress(OSError), child:  # Closes its pipes.
                child.wait()
            if child.returncode != _RESTING or self.closed:
                self.close()
                return
            for message in [*self._missed, ("job", self.job, b"")]:  # Sent as it grew idle.
                if message[1]:
                    self._send(message)

    def _hear(self, message: _Message) -> None:
        kind, name, _ = message
        with self._lock:
            if kind == "job":
                self.done = self.done | {name}
                self.job = "" if self.job == name else self.job
            elif answered := self._missed.pop(message, None):
                answered.set()
        self._changed()


def _spawn(work: str) -> subprocess.Popen[bytes]:
    flags = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")  # Only Windows has them.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD.format(__name__), _ROOT, work],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # What fails there fails in the parent too, and is said there.
        creationflags=sum(getattr(subprocess, flag, 0) for flag in flags),
    )


def _write(pipe: IO[bytes], message: _Message) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve(work: str) -> NoReturn:
    """All that the child does."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
    _Child().serve(work)


class _Child:
    def __init__(self) -> None:
        # Off the standard streams: libraries print, and on Windows loading one hangs while
        # another thread reads standard input.
        self._orders, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self._kernels = SimpleQueue[_Message]()
        self._jobs = SimpleQueue[tuple[_Message, Monitor]]()
        self._needed_until = 0.0
        self._lock = threading.Lock()

    def serve(self, work: str) -> NoReturn:
        for task in (self._listen, self._compile):
            threading.Thread(target=task, daemon=True).start()
        while True:
            try:
                message, monitor = self._jobs.get(timeout=_IDLE)
            except Empty:
                if time.monotonic() > self._needed_until + _IDLE:
                    os._exit(_RESTING)
                continue
            with suppress(Exception), monitor.watching():
                self._give_way()
                resolve_name(work)(message[1])
            if not monitor.cancelled.is_set():
                self._reply(message)

    def _listen(self) -> None:
        """The pipe closes however the parent ends."""
        monitor = Monitor()
        try:
            while message := pickle.load(self._orders):
                if message[0] == "kernel":
                    self._needed_until = float("inf")
                    self._kernels.put(message)
                else:
                    monitor.cancelled.set()
                    monitor = Monitor(give_way=self._give_way)
                    self._jobs.put((message, monitor))
        finally:
            os._exit(0)

    def _compile(self) -> None:
        while message := self._kernels.get():
            self._needed_until = float("inf")
            with suppress(Exception):
                resolve_name(message[1]).compile(pickle.loads(message[2]))
            self._needed_until = time.monotonic() + _RIGHT_OF_WAY
            self._reply(message)

    def _give_way(self) -> None:
        while time.monotonic() < self._needed_until:
            time.sleep(_POLL)

    def _reply(self, message: _Message) -> None:
        with self._lock:
            _write(self._replies, message)
