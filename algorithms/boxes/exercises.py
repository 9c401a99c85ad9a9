"""The exercises that all detectors share: IoU and NMS."""

from collections.abc import Callable

import numpy as np

from algorithms.boxes.detections import Candidates, Detections
from algorithms.boxes.geometry import area, intersection, iou
from algorithms.boxes.nms import suppress
from algorithms.boxes.stand_ins import suppress_with_their_iou, suppress_with_their_nms
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise, Solution, StandIn

_RAW_WINDOWS = {"min_neighbors": 0, "iou_threshold": 0.3}  # So that NMS has all the work to do.


def _iou_cases(picture: Array) -> dict[str, Arguments]:
    pairs = {
        "half overlapping": ([0, 0, 10, 10], [5, 0, 15, 10]),
        "the same box": ([2, 3, 12, 9], [2, 3, 12, 9]),
        "one inside the other": ([0, 0, 20, 20], [5, 5, 10, 15]),
        "side by side": ([0, 0, 10, 10], [10, 0, 20, 10]),
        "apart both ways": ([0, 0, 10, 10], [13, 14, 23, 24]),
        "empty boxes": ([5, 5, 5, 5], [50, 50, 50, 50]),
    }
    cases: dict[str, Arguments] = {
        name: {"first": np.array([[first]], float), "second": np.array([[second]], float)}
        for name, (first, second) in pairs.items()
    }
    height, width = picture.shape
    x, y = np.meshgrid(np.linspace(0, width, 41), np.linspace(0, height, 41))
    moving = np.stack([x - width / 8, y - height / 6, x + width / 8, y + height / 6], axis=-1)
    fixed = np.broadcast_to(
        np.array([0.3, 0.3, 0.7, 0.7]) * np.tile([width, height], 2), moving.shape
    )
    return cases | {"a box moved over the picture": {"first": fixed, "second": moving}}


def _divided_by(whole: Callable[[Array, Array], Array]) -> Solution:
    return lambda first, second: area(intersection(first, second)) / whole(first, second)


def _unclamped(first: Array, second: Array) -> Array:
    shared = (np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).prod()
    return shared / (area(first) + area(second) - shared)


def _inclusive(first: Array, second: Array) -> Array:
    one_more = np.array([0, 0, 1, 1])
    return iou(first + one_more, second + one_more)


IOU = Exercise(
    "iou",
    "Intersection over union",
    ("first", "second"),
    """Return the area that two boxes share, divided by the area that they cover together.

    A box is (x0, y0, x1, y1), and its width is x1 - x0. If both are empty, return 0.
    """,
    iou,
    _iou_cases,
    step="overlap",
    per_box=("first", "second"),
    solve_all=iou,
    stand_in=StandIn("viola-jones", suppress, suppress_with_their_iou, _RAW_WINDOWS),
    mistakes={
        "You divide by one box's area. Divide by the union of the two.": _divided_by(
            lambda first, second: area(first)
        ),
        "You divide by the sum of the areas, which counts the shared part twice.": _divided_by(
            lambda first, second: area(first) + area(second)
        ),
        "You divide by the smaller box's area. Divide by the union of the two.": _divided_by(
            lambda first, second: np.minimum(area(first), area(second))
        ),
        "Two negative sides make a positive area. Boxes that are apart share nothing.": _unclamped,
        "You add 1 to widths and heights. Here a box ends just before x1 and y1.": _inclusive,
    },
)


def _kept(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    return suppress(Candidates(Detections.of(boxes, scores)), iou_threshold=iou_threshold).kept


def _worst_first(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    return _kept(boxes, -scores, iou_threshold)


def _suppressing_at_the_threshold(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    return _kept(boxes, scores, iou_threshold - 1e-9)


def _with_inclusive_areas(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    return _kept(boxes + np.array([0, 0, 1, 1]), scores, iou_threshold)


def _last_of_ties(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    return len(boxes) - 1 - _kept(boxes[::-1], scores[::-1], iou_threshold)


def _nms_cases(picture: Array) -> dict[str, Arguments]:
    def squares(lefts: list[float], scores: list[float], threshold: float = 0.5) -> Arguments:
        boxes = np.array([[left, 0, left + 12, 12] for left in lefts], float).reshape(-1, 4)
        return {"boxes": boxes, "scores": np.array(scores, float), "iou_threshold": threshold}

    # A box on each of the brightest spots of a grid, scored by its brightness.
    rows, cols = np.indices(picture.shape)[:, ::8, ::8].reshape(2, -1)
    scores = picture[rows, cols] / 255 + np.linspace(0, 1e-3, len(rows))
    best = np.sort(np.argsort(-scores)[:200])
    boxes = np.stack([cols - 16, rows - 16, cols + 16, rows + 16], axis=-1)[best].astype(float)
    return {
        "two that overlap and one apart": squares([0, 1, 40], [0.6, 0.9, 0.7]),
        "a suppressed box suppresses nothing": squares([0, 3, 6], [0.9, 0.8, 0.7]),
        "an IoU just under the threshold": squares([0, 4.2], [0.9, 0.8]),
        "an IoU exactly at the threshold": squares([0, 4], [0.9, 0.8]),
        "tied scores": squares([0, 1, 2], [0.8, 0.8, 0.8]),
        "negative scores": squares([0, 40], [-0.5, -0.2]),
        "no boxes": squares([], []),
        "the picture's bright spots": {
            "boxes": boxes,
            "scores": scores[best],
            "iou_threshold": 0.3,
        },
    }


NMS = Exercise(
    "nms",
    "Non-maximum suppression",
    ("boxes", "scores", "iou_threshold"),
    """Return the indices of the boxes that greedy NMS keeps, from the best score down.

    boxes is (n, 4), each row x0, y0, x1, y1, and scores is (n,). A box is suppressed when its IoU
    with a kept, better box is above iou_threshold. Of equal scores, the first is the better.
    """,
    _kept,
    _nms_cases,
    step="nms",
    stand_in=StandIn("viola-jones", suppress, suppress_with_their_nms, _RAW_WINDOWS),
    axes=("place",),
    mistakes={
        "You keep the right boxes. Return them from the best score down.": (
            lambda *given: np.sort(_kept(*given))
        ),
        "You start from the lowest score.": _worst_first,
        "Leave out the + 1 in widths and heights. Here a box ends just before x1 and y1.": (
            _with_inclusive_areas
        ),
        "An IoU equal to the threshold does not suppress.": _suppressing_at_the_threshold,
        "Reversing a sorted list reverses the ties too. Sort by -scores, stably.": _last_of_ties,
    },
)

EXERCISES = (IOU, NMS)
