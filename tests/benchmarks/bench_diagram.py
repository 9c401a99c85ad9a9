"""The diagram of the longest lessons: a move of the mouse onto another part, and a build.

DETSCOPE_LESSONS=hog,dpm chooses other lessons.
"""

from functools import partial
from itertools import cycle

from gui.shell.diagram import PART
from gui.shell.outline import DIAGRAM
from gui.state.showing import LAST, Showing
from tests.benchmarks.bench_builds import click
from tests.benchmarks.bench_repaint import CHOSEN, TURNS, is_fetched
from tests.benchmarks.harness import Ratio, cascade_call, hidden_window, repainted, side_by_side

LESSONS = CHOSEN.split(",") if CHOSEN else ("sift", "mask-rcnn")


def point(app, steps):
    app.view.perform(PART.to(next(steps)))
    repainted(app)


def measure():
    app, opencv = hidden_window(), cascade_call()

    def timed(work, action):
        return Ratio(work, "One cascade call", *side_by_side(action, opencv, repeats=TURNS), 0.25)

    for name in filter(is_fetched, LESSONS):
        steps = app.open(name, DIAGRAM).present(None).settle(background=True).run.method.step_names
        yield timed(f"Pointing at {name}'s diagram", partial(point, app, cycle(steps)))
        app.present().settle(background=True).view.set_showing(Showing(LAST))
        yield timed(f"A build of {name}'s diagram", partial(click, app, cycle((-1, 1))))
    app.close()
