"""Average precision on a few real detections, with the functions that `evaluate` uses."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from algorithms.boxes import FOUND_IOU, Detections
from algorithms.evaluation.curves import METRICS, Curve, precision_recall
from algorithms.evaluation.exercises import AVERAGE_PRECISION
from algorithms.evaluation.matching import Matching, match, nearest_objects
from algorithms.evaluation.scoring import COCO_IOUS, Scorecard, Scorer
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES, sample_truth
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, Choice, Key, Method, Real, Step

LABELS = ("person", "car")
_PICTURE = SAMPLES["crossing"].path


@dataclass(frozen=True)
class Matched:
    """One class's detections, from the best score down."""

    label: str
    rows: Array  # (n,) where each stands among the detections of all classes
    detections: Detections
    truth: Truth
    matching: Matching
    nearest: Array  # (n,) the object that each overlaps most, if it overlaps any
    least_iou: float


@dataclass(frozen=True)
class Envelope:
    recall: Array  # (n,)
    precision: Array  # (n,) interpolated
    taken_from: Array  # (n,) the first detection, from here on, that has that precision


@dataclass(frozen=True)
class Averages:
    by_metric: dict[str, float]


@dataclass(frozen=True)
class Thresholds:
    least_ious: Array  # (10,)
    outcomes: Array  # (n, 10) an Outcome for each detection at each
    curves: tuple[Curve, ...]
    averages: Array  # (10,)


@dataclass(frozen=True)
class Means:
    by_metric: dict[str, Scorecard]


BOXES = Key[Detections]("boxes")
MATCHING = Key[Matched]("matching")
RANKING = Key[Curve]("ranking")
CURVE = Key[Array]("curve")
ENVELOPE = Key[Envelope]("envelope")
AVERAGE = Key[Averages]("average")
THRESHOLDS = Key[Thresholds]("thresholds")
MEAN = Key[Means]("mean")


@cache
def example_picture() -> Array:
    return read_picture(_PICTURE)


def example_detections() -> Detections:
    """What Yolo-Fastest finds in it. resources/CREDITS.md gives the command."""
    rows = json.loads(_PICTURE.with_name("crossing-detections.json").read_bytes())
    return Detections.of(*([row[column] for row in rows] for column in ("box", "score", "label")))


def match_class(boxes: Detections, *, label: str = "person", least_iou: float = 0.5) -> Matched:
    """From the best score down, each detection claims the true box that it overlaps most."""
    rows = boxes.ranking()
    rows = rows[boxes.labels[rows] == label]
    truth = sample_truth(_PICTURE)
    detections, truth = boxes[rows], truth[truth.labels == label]
    nearest = nearest_objects(detections, truth)
    matching = match(detections, truth, least_iou, nearest)
    return Matched(label, rows, detections, truth, matching, nearest.objects, least_iou)


def count_hits(matched: Matched) -> Curve:
    """Go down the ranking, and count the hits so far."""
    scores, outcomes = matched.detections.scores, matched.matching.outcomes
    return precision_recall(scores, outcomes, len(matched.truth))


def curve_points(curve: Curve) -> Array:
    """Give (n, 2): the recall and the precision after each detection."""
    return np.c_[curve.recall, curve.precision]


def interpolate(curve: Curve) -> Envelope:
    """Raise each precision to the best that any later detection reaches."""
    precision = curve.precision
    taken_from = [rank + precision[rank:].argmax() for rank in range(len(precision))]
    return Envelope(curve.recall, curve.envelope, np.array(taken_from, int))


def average(curve: Curve) -> Averages:
    """Average the envelope over recall, in each benchmark's way."""
    return Averages({metric: curve.average_precision(metric) for metric in METRICS})


def at_coco_thresholds(matched: Matched) -> Thresholds:
    """Match anew at each of COCO's ten IoU thresholds."""
    scorer = Scorer([matched.label], "coco")
    scorer.add(0, matched.detections, matched.truth)
    rows = scorer.scorecard().detections
    outcomes = rows["outcomes"][:, 0]
    curves = tuple(precision_recall(rows["score"], each, len(matched.truth)) for each in outcomes.T)
    averages = np.array([curve.average_precision("coco") for curve in curves])
    return Thresholds(COCO_IOUS, outcomes, curves, averages)


def score_classes(boxes: Detections) -> Means:
    """Score every class as `evaluate` does, by each metric."""
    scorers = {metric: Scorer(LABELS, metric) for metric in METRICS}
    for scorer in scorers.values():
        scorer.add(0, boxes, sample_truth(_PICTURE))
    return Means({metric: scorer.scorecard() for metric, scorer in scorers.items()})


_MATCHING_PARAMETERS = (
    Real("least_iou", FOUND_IOU, "The IoU that a hit must have.", low=0.05, high=0.95, step=0.05,
         title="IoU of a true positive", main=True),
    Choice("label", "person", "Each class is scored apart.", options=LABELS, title="Class",
           main=True),
)  # fmt: skip
METHOD = Method(
    "average-precision",
    "Average precision",
    (
        Step(MATCHING.made_by(match_class, BOXES), _MATCHING_PARAMETERS, plain=(match,)),
        Step(RANKING.made_by(count_hits, MATCHING), plain=(precision_recall,)),
        Step(CURVE.made_by(curve_points, RANKING)),
        Step(ENVELOPE.made_by(interpolate, RANKING)),
        Step(AVERAGE.made_by(average, RANKING), plain=(Curve.average_precision,)),
        Step(THRESHOLDS.made_by(at_coco_thresholds, MATCHING)),
        Step(MEAN.made_by(score_classes, BOXES)),
    ),
    exercises=(AVERAGE_PRECISION,),
)
