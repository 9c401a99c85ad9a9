"""The steps that SSD and RetinaNet have in common."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from algorithms.boxes.anchors import match_anchors
from algorithms.boxes.decoding import decode_offsets
from algorithms.boxes.detections import TRUTH
from algorithms.boxes.scored import THRESHOLD, placement_report, threshold_step
from algorithms.boxes.steps import nms_step
from algorithms.networks.heads import MODEL, Head
from algorithms.one_stage.anchors import ANCHORS, Anchors
from algorithms.one_stage.matching import MATCHING, match_targets
from algorithms.one_stage.predictions import PREDICTIONS, Predictions, read_anchors
from algorithms.pipeline import Key, Real, Step
from algorithms.pipeline.picture import INPUT, Input

Maps = TypeVar("Maps")


def detection_steps(
    predict: Callable[[Input, Maps, Anchors, Head], Predictions],
    maps: Key[Maps],
    score_threshold: float,
    iou_threshold: float,
) -> tuple[Step, ...]:
    """From the step that `maps` names, and the anchors, to the step `nms`."""
    return (
        Step(
            PREDICTIONS.made_by(predict, INPUT, maps, ANCHORS, MODEL),
            report=partial(placement_report, PREDICTIONS, "anchor", "short_side"),
            role="classifier",
            plain=(read_anchors, decode_offsets),
        ),
        threshold_step(PREDICTIONS, score_threshold, "anchor"),
        nms_step(THRESHOLD, iou_threshold=iou_threshold, classes=True),
    )


def matching_step(positive_iou: float, negative_iou: float) -> Step:
    """The defaults are what the head was trained with."""
    parameters = (
        Real("positive_iou", positive_iou, "From this IoU with an object, a box is positive.",
             low=0.1, high=1, title="IoU of a positive", usual=(0.3, 0.9)),
        Real("negative_iou", negative_iou, "Under this it is negative; in between, neither.",
             low=0.05, high=1, title="IoU of a negative", usual=(0.1, 0.7)),
    )  # fmt: skip
    node = MATCHING.made_by(match_targets, INPUT, TRUTH, ANCHORS, PREDICTIONS)
    return Step(node, parameters, plain=(match_anchors,))
