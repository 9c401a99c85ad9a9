"""Each feature through each of its interfaces, on a small input and on one ten times as large.

A row sets an interface beside OpenCV where that can do the job, and else beside the feature's
first interface. Commands run in this process: `command` times the start. Memory is what Python and
NumPy allocate. It takes a quarter hour; DETSCOPE_FEATURES=match,trace picks by part of a name.
"""

import os
import statistics
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tests.benchmarks.features import features
from tests.benchmarks.harness import Ratio, hidden_window, peak_bytes
from tests.benchmarks.workload import Workload

CHOSEN = os.environ.get("DETSCOPE_FEATURES", "").split(",")
PATIENCE = 1.0  # s. Up to five turns are taken in that time.


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def once(door, load, app, gauge=seconds):
    for tool in app.window.tools.values():
        tool.close()
    app.workspace.mark(None)
    app.workspace.reset_parameters()
    app.open("nms").settle(background=True)
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        taken = gauge(door(load, app))
    app.settle(background=True)
    return taken


def timed(door, load, app):
    times = []
    while len(times) < 5 and sum(times) < PATIENCE:
        times.append(once(door, load, app))
    return statistics.median(times)


def measure():
    app = hidden_window().open("nms")
    with tempfile.TemporaryDirectory() as folder:
        loads = [Workload(Path(folder), size) for size in (1, 10)]
        for name, (grows, doors) in features().items():
            if not any(part in name for part in CHOSEN):
                continue
            for door in doors.values():
                once(door, loads[0], app)
            times = {way: [timed(door, load, app) for load in loads] for way, door in doors.items()}
            first = next(iter(doors))
            yardstick, aim = ("OpenCV", 0.5) if "OpenCV" in doors else (first, 1.5)
            for way in (way for way in doors if way != "OpenCV"):
                yield Ratio(f"{name}, {way}: ten times the {grows}", "Small", *times[way][::-1], 13)
                for size, *both in zip(
                    ("small", "large"), times[way], times[yardstick], strict=True
                ):
                    if way != yardstick:
                        yield Ratio(f"{name}, {way}: {size}", yardstick, *both, aim)
            small, large = (once(doors[first], load, app, peak_bytes) for load in loads)
            yield Ratio(f"{name}, {first}: memory at ten times", "Small", large, small, 13, "MB")
    app.close()
