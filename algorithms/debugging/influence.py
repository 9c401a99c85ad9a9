"""Which parameters matter most, which have no effect just now, and what a threshold would cut."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.debugging.changes import outcomes_of
from algorithms.evaluation.matching import Outcome
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, Method, Parameter, Run


@dataclass(frozen=True)
class Scores:
    """A run's detections with its cutoff at the lowest, in the units of that parameter."""

    values: Array  # (n,) the highest setting at which each is still found
    true: Array | None  # (n,) bool: is it a true positive? None without ground truth.


def main_parameters(method: Method) -> list[Parameter]:
    """Give the cutoff, then those declared as `main`, from the last step back."""
    cutoff = [method.parameters[method.cutoff.parameter]] if method.cutoff else []
    declared = [each for step in reversed(method.steps) for each in step.parameters if each.main]
    return list({each.name: each for each in (*cutoff, *declared)}.values())


def idle_parameters(run: Run) -> dict[str, str]:
    """Give the reason for each parameter that changes nothing under the run's other settings."""
    now = {name: source.value for name, source in run.sources.items()} | run.settings
    parameters = run.method.parameters.values()
    return {each.name: each.idle.reason for each in parameters if each.idle and each.idle.when(now)}


def with_lowest_cutoff(run: Run) -> Run:
    cutoff = run.method.cutoff
    assert cutoff
    return run.changed({cutoff.parameter: cutoff.lowest})


def scores_of(lowered: Run, truth: Truth | None, picture: Path | None = None) -> Scores:
    """`lowered` is from `with_lowest_cutoff`. Detections that the truth ignores are left out."""
    assert lowered.method.cutoff
    values = lowered[RESULT].detections.scores - lowered.method.cutoff.offset
    outcomes = outcomes_of(lowered, truth, picture)
    if outcomes is None:
        return Scores(values, None)
    counted = np.flatnonzero(outcomes != Outcome.IGNORED)
    return Scores(values[counted], outcomes[counted] == Outcome.HIT)
