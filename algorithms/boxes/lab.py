"""Non-maximum suppression on its own, on boxes that the user draws."""

from dataclasses import dataclass

from algorithms.boxes.detections import Candidates, Detections
from algorithms.boxes.geometry import area, intersection, iou
from algorithms.boxes.steps import nms_step
from algorithms.pipeline import Array, Key, Method, Real, Step


@dataclass(frozen=True)
class Overlaps:
    areas: Array  # (n,)
    shared: Array  # (n, n, 4) the box that each pair covers together
    shared_areas: Array  # (n, n)
    unions: Array  # (n, n)
    ious: Array  # (n, n)


CANDIDATES = Key[Candidates]("candidates")
OVERLAP = Key[Overlaps]("overlap")
BOXES = Key[Detections]("boxes")


def above_threshold(boxes: Detections, *, score_threshold: float = 0.2) -> Candidates:
    """Boxes that score too low never reach suppression."""
    return Candidates(boxes[boxes.scores >= score_threshold], floor=score_threshold)


def pairwise_overlaps(boxes: Detections) -> Overlaps:
    """Intersection over union, for every pair."""
    first, second = boxes.boxes[:, None], boxes.boxes
    shared = intersection(first, second)
    unions = area(first) + area(second) - area(shared)
    return Overlaps(area(second), shared, area(shared), unions, iou(first, second))


SCORE_THRESHOLD = Real("score_threshold", 0.2,
                       "Boxes that score less are dropped, also once lowered.", low=0, high=1,
                       title="Score threshold")  # fmt: skip
METHOD = Method(
    "nms",
    "Non-maximum suppression",
    (
        Step(CANDIDATES.made_by(above_threshold, BOXES), (SCORE_THRESHOLD,)),
        Step(OVERLAP.made_by(pairwise_overlaps, BOXES)),
        nms_step(CANDIDATES, iou_threshold=0.5, classes=True),
    ),
)
