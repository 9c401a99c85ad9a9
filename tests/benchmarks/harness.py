"""What the benchmarks share. Each `bench_*.py` has a `measure()` that yields `Ratio`s."""

import os
import statistics
import tempfile
import time
import tracemalloc
from collections import deque
from dataclasses import dataclass
from unittest.mock import patch

import cv2
import numpy as np
from PySide6.QtCore import QCoreApplication, QEventLoop
from skimage import data

from algorithms.formats.folders import home_folder
from algorithms.pipeline import Cache, Run, memory
from algorithms.registry import get_method


@dataclass(frozen=True)
class Ratio:
    work: str
    beside: str
    ours: float  # seconds
    theirs: float
    target: float
    unit: str = "ms"  # or MB, for bytes


def side_by_side(ours, theirs, repeats=15):
    """Give the median seconds of two calls, warmed up, then run in turns."""
    times = ([], [])
    for _ in range(repeats + 1):
        for call, taken in zip((ours, theirs), times, strict=True):
            started = time.perf_counter()
            call()
            taken.append(time.perf_counter() - started)
    return tuple(statistics.median(taken[1:]) for taken in times)


def vga_picture():
    """A real photograph at 640x480, RGB."""
    return cv2.resize(data.astronaut()[:384], (640, 480), interpolation=cv2.INTER_CUBIC)


def peak_bytes(call):
    """The most that Python and NumPy hold at once, of what the call allocates."""
    tracemalloc.start()
    with patch.object(memory, "_spare", deque(maxlen=0)):  # Recycled memory would not count.
        call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def at_both_sizes(work, beside, pair, target, repeats=15):
    """`pair(picture)` gives our call and theirs. Also checks how ours grows with the pixels."""
    small = vga_picture()
    large = np.tile(small, (4, 4, 1))[:1518, :2024].copy()  # As much detail in each pixel.
    seconds, peaks = [], []
    for picture, turns in ((small, repeats), (large, max(repeats // 2, 1))):
        ours, theirs = pair(picture)
        times = side_by_side(ours, theirs, turns)
        yield Ratio("{}, {}x{}".format(work, *picture.shape[1::-1]), beside, *times, target)
        peaks.append(peak_bytes(ours))
        seconds.append(times[0])
    yield Ratio(f"{work}, time at ten times the pixels", "640x480", *seconds[::-1], 13)
    yield Ratio(f"{work}, memory at ten times the pixels", "640x480", *peaks[::-1], 13, "MB")


def fresh(method, picture, step="result", **settings):
    """Give a call that computes a step and all before it, unshrunk, and keeps their results."""
    start = Run(method, {"picture": picture}, {"max_side": 0, **settings}, Cache(0))
    return lambda: start.changed()[step]


def cascade_call():
    """Give the window's yardstick: OpenCV's default cascade on the 640x480 picture."""
    grey = cv2.cvtColor(vga_picture(), cv2.COLOR_RGB2GRAY)
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    return lambda: cascade.detectMultiScale(grey, 1.1, 3)


def repainted(app):
    """Wait until the page is composed and painted."""
    while app.workspace.workers.view.busy or app.workspace.workers.probe.busy:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QCoreApplication.processEvents()  # The paint events that the new sheet asked for.


def hidden_window():
    """The real window, painted off the screen, with settings of its own."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("DETSCOPE_WEIGHTS", str(home_folder() / "models"))
    os.environ.setdefault("DETSCOPE_HOME", tempfile.mkdtemp())
    from gui.shell.start import application
    from tests.gui.driver import Driver

    application()
    return Driver()


def is_fetched(name):
    models = get_method(name, labs=True).models
    return not models or not any(e.missing for e in models.entries() if e.name == models.default)
