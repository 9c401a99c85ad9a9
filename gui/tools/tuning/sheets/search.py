"""A search for settings: how it went, and what the unseen pictures say."""

from collections.abc import Sequence

import numpy as np

from algorithms.tuning.goal import MEASURES, Goal
from algorithms.tuning.noise import CONFIDENCE
from algorithms.tuning.tune import Tuning
from gui.shell.sheets import Plot, Row, Sheet
from gui.views import Axis, Bars, Curve, Label, Layer, Lines, Points, Rule, number, plural


def search_sheet(
    goal: Goal, tries: Sequence[tuple[float, float]], tuning: Tuning | None, prompt: str = ""
) -> Sheet:
    """`tuning` is None until the search has ended. `prompt` stands in for the first try."""
    return Sheet(Row((_headway(goal, tries, tuning, prompt), 3), (_check(goal, tuning), 2)))


def _headway(
    goal: Goal, tries: Sequence[tuple[float, float]], tuning: Tuning | None, prompt: str
) -> Plot:
    seconds, figures = np.reshape(tries, (-1, 2)).T
    end = 1.03 * (seconds.max() if tuning else seconds.max(initial=goal.seconds))
    top = min(1.25 * figures.max(initial=0), 1.05) or 1.05
    layers: list[Layer] = [Label(end / 2, top / 2, prompt, "muted", size=1.2)]
    if len(tries):
        layers = [
            Curve(seconds.repeat(2)[1:], figures.repeat(2)[:-1], name="the best so far"),
            Points(tries, "neutral", size=5, name="a try"),
            Label(
                seconds[-1], figures[-1], f"{figures[-1]:.3f}", "kept", anchor=(1, 1.3), bold=True
            ),
        ]
    pictures = plural(len(tuning.searched), "picture") if tuning else "some of the pictures"
    x, y = Axis("seconds", (0, end)), Axis(MEASURES[goal.measure], (0, top))
    return Plot("search", f"The search, on {pictures}", *layers, x=x, y=y)


def _check(goal: Goal, tuning: Tuning | None) -> Plot:
    x, name = Axis("", (-0.6, 1.6), {0: "start", 1: "the search's best"}), MEASURES[goal.measure]
    if tuning is None:
        return Plot("check", "The check, on the others", x=x, y=Axis(name, (0, 1.05)))
    before, after = tuning.before.figure, tuning.tried.figure
    low, high = np.add(tuning.interval or (after - before,) * 2, before)
    layers: list[Layer] = [
        Bars(0, before, width=0.6),
        Bars(1, after, "kept" if tuning.adopted else "neutral", width=0.6),
        Rule(y=before, role="neutral"),
        Label(0, before, f"{before:.3f}", anchor=(0.5, 1.1), bold=True),
        Label(1, max(high, after), f"{after:.3f}", anchor=(0.5, 1.1), bold=True),
    ]
    if tuning.interval and tuning.changes:
        ends = " to ".join(number(each, 3, sign=True) for each in tuning.interval)
        whisker = (1, low, 1, high), (0.92, low, 1.08, low), (0.92, high, 1.08, high)
        layers.append(
            Lines(whisker, "truth", name=f"{CONFIDENCE:.0%} interval of the gain: {ends}")
        )
    y = Axis(name, (0, 1.2 * max(before, after, high) or 1.05))
    unseen = plural(len(tuning.checked), "unseen picture")
    return Plot("check", f"The check, on {unseen}", *layers, x=x, y=y)
