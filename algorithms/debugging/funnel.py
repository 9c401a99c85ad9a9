"""Why, for all misses: of a data set's objects, how many survive each step."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Detections, area
from algorithms.boxes.result import RESULT
from algorithms.debugging.explain import losing_step, losing_steps
from algorithms.evaluation.scoring import COCO_SIZES, Scorecard
from algorithms.evaluation.trial import Trial
from algorithms.formats.truth import Example
from algorithms.pipeline import Array, Run

SIZES = {name.lstrip("_"): limits for name, limits in COCO_SIZES.items() if name}  # areas, px²
FILE_STEPS = ("entries", "result")  # For a file of detections: it has a box for it, or not.


@dataclass(frozen=True)
class Funnel:
    """It has a row for each object that should be found, in the order of the scorecard's."""

    steps: tuple[str, ...]  # The last is "result".
    threshold: float  # The least score that counted.
    rows: Array  # (n,) among the scorecard's objects
    labels: Array  # (n,) str
    sizes: Array  # (n,) str: one of SIZES, by the area of its box
    passed: Array  # (n,) how many of the steps it survived; all of them, if it was found
    # (n,) bool: a detection is on it, but counts for a neighbour. It is lost at "result".
    shared: Array

    @property
    def missed(self) -> int:
        return int((self.passed < len(self.steps)).sum())

    def among(self, label: str | None = None, size: str | None = None) -> Array:
        """Give (n,) bool. None stands for any."""
        chosen = np.ones(len(self.rows), bool)
        if label is not None:
            chosen &= self.labels == label
        if size is not None:
            chosen &= self.sizes == size
        return chosen

    def counts(self, label: str | None = None, size: str | None = None) -> Array:
        """Give (steps + 1,): how many each step lost, and then how many were found."""
        return np.bincount(self.passed[self.among(label, size)], minlength=len(self.steps) + 1)

    def lost_at(self, label: str | None = None, size: str | None = None) -> dict[str, int]:
        """Leaves out the steps that lost nothing."""
        counts = zip(self.steps, self.counts(label, size).tolist(), strict=False)
        return {step: count for step, count in counts if count}


class LossTracer:
    """Watches an evaluation, and asks each run about its misses while the run is at hand.

    Scoring decides which objects are missed, so the funnel adds up to its misses.
    """

    def __init__(self, trial: Trial | None = None, cutoff_value: float | None = None) -> None:
        """`trial` is None for a file of detections. `cutoff_value` replaces the trial's."""
        self._trial, self._in_force, self._threshold = trial, {}, -np.inf
        self._steps = losing_steps(trial.method) if trial else FILE_STEPS
        value = trial.cutoff_value if trial and cutoff_value is None else cutoff_value
        if trial and value is not None and (cutoff := trial.method.cutoff):
            self._in_force, self._threshold = {cutoff.parameter: value}, value + cutoff.offset
        self._passed: list[int] = []  # For the missed only. One that is shared passes all.

    def __call__(self, made: Run | Detections, example: Example, found_at: Array) -> None:
        missed = example.truth[(found_at < self._threshold) | (found_at == -np.inf)]
        if len(missed) and isinstance(made, Run):
            made = made.changed(self._in_force)  # Only the threshold and what follows run again.
            _ = made[RESULT]
        for box, label in zip(missed.boxes, missed.labels.tolist(), strict=True):
            self._passed.append(self._steps_passed(made, box, label))

    def funnel(self, card: Scorecard) -> Funnel:
        rows = np.flatnonzero(card.objects["counted"][:, 0])
        objects, missed, last = (
            card.objects[rows],
            card.missed(self._threshold)[rows],
            len(self._steps),
        )
        passed = np.full(len(rows), last)
        passed[missed] = self._passed
        shared = missed & (passed == last)
        passed[shared] = last - 1
        sizes = np.digitize(area(objects["box"]), [high for _, high in SIZES.values()][:-1])
        names = np.array(card.labels, str)[objects["label"]], np.array(list(SIZES))[sizes]
        return Funnel(self._steps, self._threshold, rows, *names, passed, shared)

    def _steps_passed(self, made: Run | Detections, box: Array, label: str) -> int:
        if isinstance(made, Detections):
            return 0 if made.best_on(box, label) is None else len(self._steps)
        assert self._trial
        losses = (losing_step(made, box, own) for own in self._trial.own_labels(label))
        return max(len(self._steps) if at is None else self._steps.index(at) for at in losses)
