"""The smallest change of parameters that recovers a missed object. Every try is a real rerun.

The tries, in order: what the losing step's margin suggests; undoing what was done to the picture;
ever larger moves of the parameters that govern the loss; and, where one of those carried the
object to a later step, that step's suggestion on top. A change that floods the picture with other
detections, or loses many, is no fix.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import detection_of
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
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT_STEP

RUNGS = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89)  # How many notches of its slider a parameter is moved.
MAX_PICTURE_RUNG = 21  # Beyond about twice the size, enlarging is slow and finds little.
MAX_PARAMETERS = 3  # changed at once
MAX_FOLLOW_UPS = 24
CHEAP = 10  # A fix that costs more yields to a cheaper one among the suggestions.
LOSS = 5  # Losing a detection costs as much as adding this many.
MOST_ADDED = 20  # other detections
MOST_LOST = 0.25  # of the detections that there were; one may always go


@dataclass(frozen=True)
class Fix:
    changes: dict[str, Value]
    extra_detections: int  # New ones, the object in question not counted.
    lost_detections: int  # Those that nothing of their class overlaps afterwards, likewise.
    label: str  # The class of the detection that comes, or goes.

    @property
    def cost(self) -> int:
        return LOSS * self.lost_detections + self.extra_detections


@dataclass(frozen=True)
class Search:
    fix: Fix | None
    nearest: str = ""  # Without a fix: how near the best try came, in a sentence or two.


def search_fix(run: Run, box: Array, explanation: Explanation) -> Search:
    """Look for a change that recovers the object in `box`, with the class that was explained."""
    if explanation.lost_at is None:
        return Search(None)
    box, label = np.asarray(box, np.float64), explanation.label
    tries: list[Settings] = []
    for changes in _first_tries(run, explanation):
        if changes not in tries and not changes.items() <= run.settings.items():
            tries.append(changes)
    limit = len(tries) + MAX_FOLLOW_UPS
    suggested = explanation.trail[explanation.lost_at].suggestions
    best: Fix | None = None
    working: list[Fix] = []  # Every change that finds it, whatever the cost.
    failing: list[tuple[Settings, Explanation]] = [({}, explanation)]
    for number, changes in enumerate(tries):  # Follow-ups join the end of the list.
        if best and (best.cost <= CHEAP or not (best.lost_detections or changes in suggested)):
            break
        if any(_goes_beyond(run, changes, each.changes) for each in working):
            continue
        report_progress(number / len(tries), "Trying " + ", ".join(changes))
        try:
            tried = run.changed(changes)
            if is_found(tried, box, label):
                working.append(
                    _as_fix(run, _nearest_that_works(run, box, label, tried), box, label)
                )
                usable = (each for each in working if not _objection(run, each))
                best = min(usable, key=lambda each: each.cost, default=None)
                continue
            outcome = explain(tried, box, label)
        except InputError:  # Settings that the method refuses are no fix.
            continue
        failing.append((changes, outcome))
        if outcome.lost_at and _place(run, outcome) > _place(run, explanation):
            for further in outcome.trail[outcome.lost_at].suggestions[:1]:
                both = {**changes, **further}
                if len(both) <= MAX_PARAMETERS and both not in tries and len(tries) < limit:
                    tries.append(both)
    return Search(best) if best else Search(None, _how_near(run, working, failing))


def find_removal(run: Run, box: Array, label: str | None = None) -> Fix | None:
    """Give the least rise of the method's threshold that removes the detection in `box`."""
    found, cutoff = run[RESULT].detections, run.method.cutoff
    if cutoff is None or (best := detection_of(run, box, label)) is None:
        return None
    slider = run.method.slider(cutoff.parameter)
    value = slider.notch_below(float(found.scores[best]) - cutoff.offset) + slider.step
    stricter = run.changed({cutoff.parameter: slider.snap(value)})
    if is_found(stricter, box, label):
        return None
    others = max(len(found) - len(stricter["result"].detections) - 1, 0)
    return Fix(_differences(run, stricter), 0, others, str(found.labels[best]))


def _first_tries(run: Run, explanation: Explanation) -> Iterator[Settings]:
    assert explanation.lost_at
    report, declared = explanation.trail[explanation.lost_at], run.method.parameters
    for each in (report, *explanation.setbacks):
        yield from each.suggestions
    broken = {
        p.name: p.default for p in run.method.step("input").parameters if p.name in run.changes
    }
    yield from ({name: default} for name, default in broken.items())
    for notches in RUNGS:
        for name in report.parameters:
            parameter, value = declared[name], run.settings[name]
            if parameter in INPUT_STEP.parameters and notches > MAX_PICTURE_RUNG:
                continue
            if name == "max_side":  # The suggestions hold the values that matter.
                continue
            if isinstance(parameter, Real):
                for direction in (-1, 1):
                    yield {
                        name: parameter.within(float(value) + direction * notches * parameter.step)
                    }
            elif isinstance(parameter, Choice):
                yield from ({name: option} for option in parameter.options)
            elif isinstance(parameter, Flag):
                yield {name: not value}
    yield broken


def _goes_beyond(run: Run, changes: Settings, working: Settings) -> bool:
    """Does a try only push the threshold further than a change that finds the object already?"""
    cutoff = run.method.cutoff
    if cutoff is None or not changes.keys() == working.keys() == {cutoff.parameter}:
        return False
    return float(changes[cutoff.parameter]) <= float(working[cutoff.parameter])


def _nearest_that_works(run: Run, box: Array, label: str | None, working: Run) -> Run:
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
            if is_found(nearer, box, label):
                working, works = nearer, middle
            else:
                fails = middle
    return working


def _as_fix(run: Run, working: Run, box: Array, label: str | None) -> Fix:
    before: Detections = run[RESULT].detections
    after: Detections = working["result"].detections
    stays = np.array(
        [len(after.on(*each)) > 0 for each in zip(before.boxes, before.labels, strict=True)], bool
    )
    lost = np.setdiff1d(np.flatnonzero(~stays), before.on(box))  # A wrong class on it may go.
    extra = max(len(after) - int(stays.sum()) - 1, 0)
    found_as = str(after.labels[detection_of(working, box, label)])
    return Fix(_differences(run, working), extra, len(lost), found_as)


def _objection(run: Run, change: Fix) -> str:
    """Say why nobody would use a change that finds the object; nothing if it is a fix."""
    there_were = len(run[RESULT].detections)
    if change.extra_detections > MOST_ADDED:
        return f"adds {change.extra_detections:,} other detections; a fix adds {MOST_ADDED} at most"
    if change.lost_detections > max(MOST_LOST * there_were, 1):
        return f"loses {change.lost_detections:,} of the {there_were:,} detections that there were"
    return ""


def _how_near(run: Run, working: list[Fix], failing: list[tuple[Settings, Explanation]]) -> str:
    if working:
        least = min(working, key=lambda each: each.cost)
        return f"The best try, {_listed(least.changes)}, finds it but {_objection(run, least)}."
    changes, outcome = max(failing, key=lambda each: _headway(run, each[1]))
    if changes:
        return f"The best try, {_listed(changes)}, loses it at {outcome.lost_at}. {outcome.reason}"
    if len(failing) == 1:
        return "No parameter governs this."
    return f"None of {len(failing) - 1} tries brought it nearer. {outcome.reason}"


def _headway(run: Run, outcome: Explanation) -> tuple[int, float]:
    """How far an object came: the step, and then its score or margin there."""
    assert outcome.lost_at
    loss = outcome.trail[outcome.lost_at]
    merit = loss.margin if loss.score is None else loss.score
    return _place(run, outcome), -math.inf if merit is None else merit


def _listed(changes: Settings) -> str:
    return " and ".join(f"{name}={as_text(value)}" for name, value in changes.items())


def _differences(run: Run, other: Run) -> dict[str, Value]:
    return {name: value for name, value in other.settings.items() if value != run.settings[name]}


def _place(run: Run, explanation: Explanation) -> int:
    return run.method.step_names.index(explanation.lost_at)
