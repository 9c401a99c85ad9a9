"""A ready lecture in presenter mode at 1920x1080: the next scene, and the memory that it takes.

DETSCOPE_LECTURES=a,b chooses the lectures, and lists the slowest scenes. By default it is the first
that comes with detscope. Then a lecture of 200 scenes is edited and saved.
"""

import os
import resource
import statistics
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent

from algorithms.formats.lectures import shipped_lecture
from algorithms.formats.samples import SHIPPED_LECTURES
from gui.state.showing import LAST, Showing
from tests.benchmarks.harness import Ratio, cascade_call, hidden_window, repainted, side_by_side

CHOSEN = os.environ.get("DETSCOPE_LECTURES", "")
NAMES = CHOSEN.split(",") if CHOSEN else [next(iter(SHIPPED_LECTURES))]
LAPS, MOST_MEMORY = 3, 2.5e9


def turns(app):
    """Go through the lecture, and give the seconds from each press to the painted scene."""
    document, presenter, seconds = app.window.lectures.document, app.window.presenter, []
    document.show(0)
    for _ in document.lecture.scenes[1:]:
        presenter.curtain.hide()
        app.settle(background=True).view.set_showing(Showing(LAST))  # The lecturer talks.
        app.settle()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as Qt's loop does
        started = time.perf_counter()
        presenter.turn(1)
        app.wait(lambda: document.in_place)
        repainted(app)
        seconds.append(time.perf_counter() - started)
    return seconds


def presenting(app, name, yardstick):
    lectures, lecture = app.window.lectures, shipped_lecture(name)
    lectures.document.start_over(lecture)
    lectures.get_ready()
    app.wait(lambda: not app.window.busy, timeout=3600).present()
    laps, memory = [], []
    for _ in range(LAPS):
        laps.append(turns(app))
        memory.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)  # on Linux
    seconds, call = [*map(statistics.median, zip(*laps, strict=True))], yardstick()
    work = f"The next scene of {name}"
    yield Ratio(f"{work}, the median", "One cascade call", statistics.median(seconds), call, 0.5)
    for at in sorted(range(len(seconds)), key=seconds.__getitem__)[: -6 if CHOSEN else -2 : -1]:
        yield Ratio(f"{work}: scene {at + 2}, of the slowest", "The same", seconds[at], call, 0.5)
    yield Ratio(
        f"Peak memory after {LAPS} times through", "2.5 GB", memory[-1], MOST_MEMORY, 1, "MB"
    )
    yield Ratio("The same", "The time before", memory[-1], memory[-2], 1.05, "MB")
    app.present(None)


def editing(app, opencv):
    panel, lecture = app.window.lectures, shipped_lecture(NAMES[0])
    document, path = panel.document, Path(tempfile.mkdtemp()) / "long.detscope"
    document.start_over(replace(lecture, scenes=tuple(islice(cycle(lecture.scenes), 200))))
    panel.wants_attention.emit()
    document.show(0)
    ways = cycle((1, -1))
    for work, action in {
        "A letter typed": lambda: document.reword(title=document.scene.title + "a"),
        "A scene moved": lambda: document.move(next(ways)),
        "The window's wait for a save": lambda: document.save(path),
    }.items():
        app.settle(background=True)
        times = side_by_side(lambda action=action: (action(), repainted(app)), opencv)
        yield Ratio(f"{work}, in a lecture of 200 scenes", "One cascade call", *times, 0.5)
    app.settle(background=True)


def measure():
    app, opencv = hidden_window().open("nms"), cascade_call()
    for name in NAMES:
        yield from presenting(app, name, lambda: side_by_side(opencv, opencv, 7)[0])
    yield from editing(app, opencv)
    app.close()
