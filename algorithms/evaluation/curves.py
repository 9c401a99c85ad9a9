"""Precision and recall down a ranked list of detections, and the area under them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from algorithms.evaluation.matching import Outcome
from algorithms.pipeline import Array

METRICS = {
    "voc07": "VOC 2007: 11 recall levels, IoU 0.5",
    "voc12": "VOC 2012: the whole area, IoU 0.5",
    "coco": "COCO: 101 recall levels, IoU 0.5 to 0.95",
}
DEFAULT_METRIC = "voc12"
_RECALL_LEVELS = {"voc07": np.arange(11) / 10, "coco": np.linspace(0, 1, 101)}


@dataclass(frozen=True)
class OperatingPoint:
    """What one threshold keeps."""

    hits: int
    false_alarms: int  # with the duplicates
    misses: int

    @property
    def precision(self) -> float:
        return self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.hits + self.misses, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(2 * self.hits + self.false_alarms + self.misses, 1)


@dataclass(frozen=True)
class Curve:
    scores: Array  # (n,) from the best down, without ignored detections
    hits: Array  # (n,) how many of the detections up to here are hits
    objects: int

    @classmethod
    def of_ranked(cls, scores: Array, outcomes: Array, objects: int) -> Self:
        counts = outcomes != Outcome.IGNORED.value
        return cls(scores[counts], np.cumsum(outcomes[counts] == Outcome.HIT.value), objects)

    @property
    def precision(self) -> Array:
        return self.hits / np.arange(1, len(self.hits) + 1)

    @property
    def recall(self) -> Array:
        return self.hits / max(self.objects, 1)

    @property
    def envelope(self) -> Array:
        """(n,) the best precision at this recall or beyond, which is what AP averages."""
        return np.maximum.accumulate(self.precision[::-1])[::-1]

    def at(self, threshold: float) -> OperatingPoint:
        kept = len(self.scores) - int(np.searchsorted(self.scores[::-1], threshold))
        hits = int(self.hits[kept - 1]) if kept else 0
        return OperatingPoint(hits, kept - hits, self.objects - hits)

    def outline(self, most: int = 1500) -> tuple[Array, Array, Array]:
        """Give recall, precision and the envelope at few enough rows to draw: around each hit."""
        hits = np.flatnonzero(np.diff(self.hits, prepend=0))
        hits = hits[:: len(hits) * 2 // most + 1]
        rows = np.unique(np.r_[hits - 1, hits, len(self.hits) - 1])
        rows = rows[rows >= 0]
        return self.recall[rows], self.precision[rows], self.envelope[rows]

    def average_precision(self, metric: str) -> float:
        if metric == "voc12":
            return float((np.diff(self.recall, prepend=0) * self.envelope).sum())
        return float(self.sampled(metric)[1].mean())

    def sampled(self, metric: str) -> tuple[Array, Array]:
        """Give a metric's recall levels, and the envelope's height at each."""
        levels = _RECALL_LEVELS[metric]
        return levels, np.append(self.envelope, 0)[np.searchsorted(self.recall, levels)]


def precision_recall(scores: Array, outcomes: Array, objects: int) -> Curve:
    """Rank detections from any number of pictures. Equal scores keep their order."""
    order = np.argsort(-scores, kind="stable")
    return Curve.of_ranked(scores[order], outcomes[order], objects)
