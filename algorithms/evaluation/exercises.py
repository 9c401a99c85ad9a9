"""For students to write: the average precision of a ranked list."""

import numpy as np

from algorithms.evaluation.curves import Curve, precision_recall
from algorithms.evaluation.matching import Outcome
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise, Solution


def _curve(scores: Array, hits: Array, objects: int) -> Curve:
    return precision_recall(scores, np.where(hits, Outcome.HIT, Outcome.FALSE_ALARM), objects)


def _average_precision(scores: Array, hits: Array, objects: int) -> float:
    return _curve(scores, hits, objects).average_precision("voc12")


def _without_envelope(scores: Array, hits: Array, objects: int) -> float:
    curve = _curve(scores, hits, objects)
    return float((np.diff(curve.recall, prepend=0) * curve.precision).sum())


def _of_those_found(scores: Array, hits: Array, objects: int) -> float:
    return _average_precision(scores, hits, int(hits.sum()))


def _last_of_ties(scores: Array, hits: Array, objects: int) -> float:
    return _average_precision(scores[::-1], hits[::-1], objects)


def _cases(picture: Array) -> dict[str, Arguments]:
    def case(scores: list[float], hits: list[int], objects: int) -> Arguments:
        return {"scores": np.array(scores, float), "hits": np.array(hits, bool), "objects": objects}

    brightness = picture.ravel()[:: max(picture.size // 200, 1)] / 255
    sure = brightness > np.random.default_rng(0).random(len(brightness))
    return {
        "all found, and nothing else": case([0.9, 0.8], [1, 1], 2),
        "an object is never found": case([0.9, 0.8], [1, 1], 3),
        "a false positive comes first": case([0.9, 0.8, 0.7], [0, 1, 1], 2),
        "not sorted by score": case([0.2, 0.9, 0.5, 0.7], [1, 1, 0, 0], 2),
        "tied scores": case([0.5, 0.5, 0.5], [1, 0, 0], 1),
        "no detections": case([], [], 2),
        "the picture's brightness as scores": case(
            brightness.tolist(), sure.tolist(), int(sure.sum()) + 5
        ),
    }


_MISTAKES: dict[str, Solution] = {
    "You leave out the envelope: take the best precision from there on.": _without_envelope,
    "You divide by the objects that were found. Recall counts the missed ones too.": (
        _of_those_found
    ),
    "Sort the detections by their scores first.": (
        lambda scores, *rest: _average_precision(0 * scores, *rest)
    ),
    "You start from the lowest score.": lambda scores, *rest: _average_precision(-scores, *rest),
    "Reversing a sorted list reverses the ties too. Sort by -scores, stably.": (_last_of_ties),
    "That is VOC 2007's mean over 11 levels of recall. Take the whole area.": (
        lambda *given: _curve(*given).average_precision("voc07")
    ),
}
AVERAGE_PRECISION = Exercise(
    "average-precision",
    "Average precision",
    ("scores", "hits", "objects"),
    """Return the area under the precision-recall curve, as PASCAL VOC has had it since 2010.

    scores and hits are (n,), one for each detection; hits is True for a true positive. objects is
    how many there are to find, at least 1. Go from the best score down; of equal scores, the first
    is the better. Raise each precision to the best that any later detection reaches, and add up
    those precisions times the steps in recall.
    """,
    _average_precision,
    _cases,
    step="average",
    axes=(),
    mistakes=_MISTAKES,
)
