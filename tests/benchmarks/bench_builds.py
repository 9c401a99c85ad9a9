"""A press of the clicker, and a frame of its glide, in presenter mode at 1920x1080.

The slowest are listed. DETSCOPE_LESSONS=hog,dpm chooses other lessons, and lists all their steps.
"""

from dataclasses import replace
from functools import partial
from itertools import cycle

from gui.state.showing import LAST, Showing
from tests.benchmarks.bench_repaint import CHOSEN, TURNS, is_fetched
from tests.benchmarks.harness import Ratio, cascade_call, hidden_window, repainted, side_by_side

LESSONS = CHOSEN.split(",") if CHOSEN else ("nms", "viola-jones", "hog", "yolo")


def click(app, ways):
    """Show the next build, back and forth through them all, half way through its glide."""
    app.view.turn_build(next(ways))
    for panel in app.view.page.panels:
        panel.glide.setCurrentTime(panel.glide.duration() // 2)
    repainted(app)


def measure():
    app, opencv, rows = hidden_window(), cascade_call(), []
    for name in filter(is_fetched, LESSONS):
        for step in app.open(name).present().run.method.step_names:
            app.workspace.go_to(step)
            app.window.strip.stop()
            app.settle().view.performer.stop()
            app.settle().view.set_showing(Showing(LAST))
            turns = max(len(app.view.slide.builds) - 1, 1)
            action = partial(click, app, cycle([-1] * turns + [1] * turns))
            times = side_by_side(action, opencv, repeats=TURNS)
            app.view.transport.pause()
            rows.append(Ratio(f"A build of {name}'s {step} step", "One cascade call", *times, 0.25))
    app.close()
    rows.sort(key=lambda row: -row.ours / row.theirs)
    yield from rows if CHOSEN else rows[:3]
    yield replace(rows[len(rows) // 2], work=f"A build, the median of {len(rows)}")
