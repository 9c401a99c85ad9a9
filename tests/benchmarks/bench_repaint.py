"""A frame of playback and a notch of zoom, in every step of every lesson; the slowest are listed.

Lessons whose backbone is not fetched are left out. DETSCOPE_LESSONS=hog,dpm lists all their steps.
"""

import os
import statistics
import time
from dataclasses import replace
from functools import partial
from itertools import product

from algorithms.registry import ready_names
from tests.benchmarks.harness import (
    Ratio,
    cascade_call,
    hidden_window,
    is_fetched,
    repainted,
    side_by_side,
)

CHOSEN = os.environ.get("DETSCOPE_LESSONS")
TURNS = 9
SUSPECT = 0.1  # of a cascade call


def playback(app):
    """Give a call that shows another frame. The frames are spread over the whole timeline."""
    transport = app.view.transport
    if not transport.timeline or transport.timeline.count < 2:
        return None
    count, run = transport.timeline.count, app.run
    transport.seek((transport.index + 1) % count)
    if app.settle().run is not run:  # A frame here reruns the detector, which is not a repaint.
        return lambda: app.view.refresh(force=True)
    return lambda: transport.seek((transport.index + max(count // (TURNS + 2), 1)) % count)


def zoom(app):
    """Give a call that zooms every picture of the page in by a notch of the wheel."""
    shown = [each for each in app.view.page.canvases if each.isVisible() and each.zoomable]
    canvases = {id(each.camera): each for each in shown}.values()
    return (lambda: [canvas.zoom_by(1.25) for canvas in canvases]) if shown else None


def seconds(action):
    times = []
    for _ in range(TURNS):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def time_step(app, step, kind, timer):
    """Give what `timer` makes of that kind of action, or None if the step has none."""
    settings = app.run.settings
    app.workspace.go_to(step)
    app.window.strip.stop()
    action = kind(app.settle(background=True))
    taken = action and timer(lambda: (action(), repainted(app)))
    app.workspace.set_parameters(settings)
    for canvas in app.view.page.canvases:
        canvas.reset_zoom()
    return taken


def measure():
    """All are timed alone first. Those that may be slow are timed again, in turns with OpenCV."""
    app, opencv, rows = hidden_window(), cascade_call(), []
    yardstick = min(seconds(opencv) for _ in range(3))  # Before the window's work can slow it.
    for name in CHOSEN.split(",") if CHOSEN else filter(is_fetched, ready_names(labs=True)):
        app.open(name).window.strip.stop()
        for step, kind in product(app.run.method.step_names, (playback, zoom)):
            if taken := time_step(app, step, kind, seconds):
                times = taken, yardstick
                if taken > SUSPECT * yardstick:
                    times = time_step(
                        app, step, kind, partial(side_by_side, theirs=opencv, repeats=TURNS)
                    )
                work = f"Repaint in {kind.__name__}, {name}'s {step} step"
                rows.append(Ratio(work, "One cascade call", *times, 0.15))
    app.close()
    rows.sort(key=lambda row: -row.ours / row.theirs)
    yield from rows if CHOSEN else rows[:5]
    yield replace(rows[len(rows) // 2], work=f"Repaint, the median of {len(rows)}")
