"""What a search aims at, and how near a scorecard comes."""

import math
from dataclasses import dataclass

import numpy as np

from algorithms.evaluation.curves import DEFAULT_METRIC, METRICS, Curve, OperatingPoint
from algorithms.evaluation.scoring import Scorecard
from algorithms.pipeline import InputError, Method, Value
from algorithms.pipeline.parameters import unknown

MEASURES = {"f1": "F1", "map": "mAP", "recall": "Recall"}
USUAL_PRECISION = 0.5  # Recall alone would ask for every box there is.


@dataclass(frozen=True)
class Goal:
    measure: str = "f1"
    seconds: float = 60.0  # for the search and the check together
    min_precision: float | None = None
    max_ms: float | None = None  # the median time for a picture
    metric: str = DEFAULT_METRIC

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise unknown("measure", self.measure, MEASURES)
        if self.metric not in METRICS:
            raise unknown("metric", self.metric, METRICS)
        for option, value in (("--seconds", self.seconds), ("--max-ms", self.max_ms)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{option} must be a number above 0, not {value:g}")
        if self.min_precision is not None and not 0 <= self.min_precision <= 1:
            raise InputError(f"--min-precision must be from 0 to 1, not {self.min_precision:g}")

    @property
    def least_precision(self) -> float:
        if self.min_precision is None:
            return USUAL_PRECISION if self.measure == "recall" else 0.0
        return self.min_precision

    @property
    def sets_threshold(self) -> bool:
        """mAP is of the whole curve, wherever the threshold stands."""
        return self.measure != "map" or self.least_precision > 0

    @property
    def title(self) -> str:
        bounds = [f"a precision of {self.least_precision:g}"] if self.least_precision else []
        bounds += [f"{self.max_ms:g} ms a picture"] if self.max_ms else []
        return MEASURES[self.measure] + (f" at {' and '.join(bounds)}" if bounds else "")


@dataclass(frozen=True)
class Standing:
    """How some settings do on some pictures."""

    figure: float  # by the goal's measure
    point: OperatingPoint
    ms: float

    @classmethod
    def of(cls, card: Scorecard, threshold: float, ms: float, goal: Goal) -> "Standing":
        point = card.curve().at(threshold)
        return cls(card.map if goal.measure == "map" else getattr(point, goal.measure), point, ms)

    def merit(self, goal: Goal) -> float:
        """Give the figure or, outside the bounds, a negative number that rises towards them."""
        if goal.max_ms and self.ms > goal.max_ms:
            return -2 + goal.max_ms / self.ms
        shortfall = self.point.precision - goal.least_precision
        return shortfall if shortfall < 0 else self.figure


def best_cutoff(curve: Curve, method: Method, goal: Goal, now: Value) -> Value:
    """Give the best value of the method's threshold: `now`, unless another does better.

    It lies midway to the next lower score, since new pictures will not score just as these do.
    """
    cutoff, scores = method.cutoff, curve.scores
    assert cutoff
    if not len(scores) or not goal.sets_threshold:
        return now

    def merit(value: Value) -> float:
        point = curve.at(float(value) + cutoff.offset)
        shortfall = point.precision - goal.least_precision
        return (
            shortfall if shortfall < 0 else point.recall if goal.measure == "recall" else point.f1
        )

    ends = np.flatnonzero(np.diff(scores, append=-np.inf))  # Equal scores stay or go together.
    hits, shortfall = curve.hits[ends], curve.precision[ends] - goal.least_precision
    figures = hits / (curve.objects + 1 if goal.measure == "recall" else ends + 1 + curve.objects)
    end = ends[np.where(shortfall < 0, shortfall, figures).argmax()]
    kept, dropped = (
        scores[end] - cutoff.offset,
        scores[min(end + 1, len(scores) - 1)] - cutoff.offset,
    )
    slider = method.slider(cutoff.parameter)
    notches = slider.snap((kept + dropped) / 2), slider.notch_below(kept), slider.notch_above(kept)
    return max((now, *(max(each, cutoff.lowest) for each in notches)), key=merit)
