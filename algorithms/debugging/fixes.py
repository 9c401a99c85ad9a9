"""The smallest change of parameters that recovers a missed object. Every try is a real rerun.

The tries, in order: what the losing step's margin suggests; undoing what was done to the picture;
ever larger moves of the parameters that govern the loss; and, where one of those carried the
object to a later step, that step's suggestion on top. A change that loses many other
detections is no fix.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import FOUND_IOU, iou
from algorithms.debugging.explain import Explanation, explain, is_found
from algorithms.pipeline import (
    Array,
    Choice,
    Flag,
    InputError,
    Real,
    Run,
    Settings,
    Value,
    report_progress,
)
from algorithms.pipeline.picture import INPUT_STEP

RUNGS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89)  # How many notches of its slider a parameter is moved.
MAX_PICTURE_RUNG = 21  # Beyond about twice the size, enlarging is slow and finds little.
MAX_PARAMETERS = 3  # changed at once
MAX_FOLLOW_UPS = 24
CHEAP = 10  # A fix that costs more yields to a cheaper one among the suggestions.
LOSS = 5  # Losing a detection costs as much as adding this many.
MOST_LOST = 0.25  # of the detections that there were; one may always go


@dataclass(frozen=True)
class Fix:
    changes: dict[str, Value]
    extra_detections: int  # New ones, the object in question not counted.
    lost_detections: int  # Those that nothing overlaps afterwards, likewise.

    @property
    def cost(self) -> int:
        return LOSS * self.lost_detections + self.extra_detections


def find_fix(run: Run, box: Array, explanation: Explanation) -> Fix | None:
    """Give a change that recovers the object in `box`, or None if none of the tries does."""
    if explanation.lost_at is None:
        return None
    tries: list[Settings] = []
    for changes in _first_tries(run, explanation):
        if changes not in tries and not changes.items() <= run.settings.items():
            tries.append(changes)
    limit, suggested = (
        len(tries) + MAX_FOLLOW_UPS,
        explanation.trail[explanation.lost_at].suggestions,
    )
    best: Fix | None = None
    for number, changes in enumerate(tries):  # Follow-ups join the end of the list.
        if best and (best.cost <= CHEAP or not (best.lost_detections or changes in suggested)):
            break
        report_progress(number / len(tries), "Trying " + ", ".join(changes))
        try:
            tried = run.changed(changes)
            if is_found(tried, box):
                fix = _as_fix(run, _nearest_that_works(run, box, tried))
                if fix.lost_detections <= max(MOST_LOST * len(run["result"].detections), 1):
                    best = fix if best is None or fix.cost < best.cost else best
                continue
            outcome = explain(tried, box)
        except InputError:  # Settings that the method refuses are no fix.
            continue
        if outcome.lost_at and _place(run, outcome) > _place(run, explanation):
            for further in outcome.trail[outcome.lost_at].suggestions[:1]:
                both = {**changes, **further}
                if len(both) <= MAX_PARAMETERS and both not in tries and len(tries) < limit:
                    tries.append(both)
    return best


def find_removal(run: Run, box: Array) -> Fix | None:
    """Give the least rise of the method's threshold that removes the detection in `box`."""
    found, cutoff = run["result"].detections, run.method.cutoff
    if cutoff is None or (best := found.best_on(box)) is None:
        return None
    slider = run.method.parameters[cutoff.parameter]
    assert isinstance(slider, Real)
    value = slider.notch_below(float(found.scores[best]) - cutoff.offset) + slider.step
    stricter = run.changed({cutoff.parameter: slider.snap(value)})
    if is_found(stricter, box):
        return None
    return Fix(
        _differences(run, stricter), 0, max(len(found) - len(stricter["result"].detections) - 1, 0)
    )


def _first_tries(run: Run, explanation: Explanation) -> Iterator[Settings]:
    assert explanation.lost_at
    report, declared = explanation.trail[explanation.lost_at], run.method.parameters
    yield from report.suggestions
    broken = {
        p.name: p.default for p in run.method.step("input").parameters if p.name in run.changes
    }
    yield from ({name: default} for name, default in broken.items())
    for notches in RUNGS:
        for name in report.parameters:
            parameter, value = declared[name], run.settings[name]
            if parameter in INPUT_STEP.parameters and notches > MAX_PICTURE_RUNG:
                continue
            if isinstance(parameter, Real):
                for direction in (-1, 1):
                    yield {
                        name: parameter.snap(float(value) + direction * notches * parameter.step)
                    }
            elif isinstance(parameter, Choice):
                yield from ({name: option} for option in parameter.options)
            elif isinstance(parameter, Flag):
                yield {name: not value}
    yield broken


def _nearest_that_works(run: Run, box: Array, working: Run) -> Run:
    """Bisect each changed number back towards its old value, for as long as the object stays."""
    for name, value in _differences(run, working).items():
        parameter = run.method.parameters[name]
        if not isinstance(parameter, Real) or run.settings[name] == parameter.low == 0:
            continue  # 0 often means "no limit", and so is not near the small values.
        fails, works = float(run.settings[name]), float(value)
        while (
            min(fails, works) < (middle := parameter.snap((fails + works) / 2)) < max(fails, works)
        ):
            nearer = working.changed({name: middle})
            if is_found(nearer, box):
                working, works = nearer, middle
            else:
                fails = middle
    return working


def _as_fix(run: Run, working: Run) -> Fix:
    before, after = (each["result"].detections.boxes for each in (run, working))
    lost = int(np.sum([iou(after, box).max(initial=0) < FOUND_IOU for box in before]))
    return Fix(_differences(run, working), max(len(after) - (len(before) - lost) - 1, 0), lost)


def _differences(run: Run, other: Run) -> dict[str, Value]:
    return {name: value for name, value in other.settings.items() if value != run.settings[name]}


def _place(run: Run, explanation: Explanation) -> int:
    return run.method.step_names.index(explanation.lost_at)
