"""The boxes gained and lost on one picture, from one run to another."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import known_classes
from algorithms.debugging.judging import judge
from algorithms.evaluation.agreement import NO_BOX, Answer, find_agreement
from algorithms.evaluation.labels import ANY_OBJECT
from algorithms.evaluation.matching import Outcome
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, Run


@dataclass(frozen=True)
class Found:
    """What one run found, without the run."""

    detections: Detections  # in pixels of the file
    classes: tuple[str, ...]  # All that its model knows.
    outcomes: Array | None  # (n,) `Outcome`. None without ground truth of those classes.

    @classmethod
    def by(cls, run: Run, truth: Truth | None = None, picture: Path | None = None) -> Self:
        return cls(run[RESULT].detections, known_classes(run), outcomes_of(run, truth, picture))

    def hits(self, rows: Array) -> int:
        assert self.outcomes is not None
        return int(np.count_nonzero(self.outcomes[rows] == Outcome.HIT))

    def false_positives(self, rows: Array) -> int:
        assert self.outcomes is not None
        return int(np.isin(self.outcomes[rows], (Outcome.FALSE_ALARM, Outcome.DUPLICATE)).sum())


@dataclass(frozen=True)
class Changes:
    """Indices of detections, the best first."""

    gained: Array  # among those found now
    kept: Array  # likewise
    lost: Array  # among those found before


def objects_for(run: Run, truth: Truth) -> Array:
    """Give the true boxes of the model's classes."""
    return truth.boxes[judge(run, truth).known]


def outcomes_of(run: Run, truth: Truth | None, picture: Path | None = None) -> Array | None:
    """Give each detection's `Outcome`, unless the truth has no object of the model's classes."""
    if truth is None:
        return None
    judged = judge(run, truth, picture)
    return judged.matching.outcomes if judged.known.any() else None


def changes_between(before: Found, now: Found) -> Changes:
    """A box is kept if the other run has one of its class at IoU 0.5, each serving only once."""
    sides = before, now
    nameless = any(each.classes == (ANY_OBJECT,) for each in sides)
    answers = [Answer(each.detections, each.classes) for each in sides]
    earlier, later = find_agreement(answers, by_class=not nameless).members.T
    was, still = earlier != NO_BOX, later != NO_BOX
    return Changes(np.sort(later[~was]), np.sort(later[was & still]), np.sort(earlier[~still]))
