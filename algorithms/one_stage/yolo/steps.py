"""The steps that YOLOv2 and v3 have in common."""

from functools import partial

from algorithms.boxes.scored import THRESHOLD, placement_report, threshold_step
from algorithms.boxes.steps import nms_step
from algorithms.one_stage.yolo import stages
from algorithms.one_stage.yolo.boxes import decode_boxes
from algorithms.one_stage.yolo.clusters import cluster_shapes
from algorithms.one_stage.yolo.files import MODEL
from algorithms.one_stage.yolo.head_v2 import STRIDE
from algorithms.one_stage.yolo.model import LARGEST_SIDE
from algorithms.one_stage.yolo.stages import CLASSES, CONFIDENCE, DECODE, GRID, PRIORS, TENSOR
from algorithms.pipeline import Integer, Step
from algorithms.pipeline.picture import INPUT

_SIDE = Integer("side", 0, "The network sees a square this large; 0 is the model's own size.",
                low=0, high=LARGEST_SIDE, step=STRIDE, unit="px", title="Input size")  # fmt: skip

GRID_STEP = Step(GRID.made_by(stages.lay_grid, INPUT, MODEL), (_SIDE,), role="candidates")


def anchors_step(anchors: int) -> Step:
    clusters = Integer("clusters", anchors, "k, to try. The network keeps its own anchors.",
                       low=1, high=12, title="Clusters k")  # fmt: skip
    return Step(PRIORS.made_by(stages.choose_anchors, MODEL), (clusters,), plain=(cluster_shapes,))


def reading_steps(score_threshold: float, iou_threshold: float) -> tuple[Step, ...]:
    """From the network's numbers to the step `nms`."""
    return (
        Step(DECODE.made_by(stages.decode_cells, GRID, TENSOR), plain=(decode_boxes,)),
        Step(CONFIDENCE.made_by(stages.box_confidence, TENSOR)),
        Step(
            CLASSES.made_by(stages.classify_boxes, INPUT, GRID, TENSOR, DECODE, CONFIDENCE, MODEL),
            report=partial(placement_report, CLASSES, "anchor", "side"),
            role="classifier",
        ),
        threshold_step(CLASSES, score_threshold, "anchor"),
        nms_step(THRESHOLD, iou_threshold=iou_threshold, classes=True),
    )
