"""Fast R-CNN (Girshick 2015): the network runs once, and each proposal is cut from its map."""

from algorithms.boxes.scored import PROBABILITY_THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.pipeline import Method
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.proposals.steps import search_steps
from algorithms.two_stage import steps
from algorithms.two_stage.exercises import EXERCISES
from algorithms.two_stage.layouts import fast_layers, models_of

METHOD = Method(
    "fast-rcnn",
    "Fast R-CNN",
    (
        INPUT_STEP,
        *search_steps(default=2000, most=2000),
        *steps.MAP_STEPS,
        steps.ROIS_STEP,
        steps.POOLING_STEP,
        steps.softmax_step("pooling"),
        *steps.decision_steps(PROBABILITY_THRESHOLD, iou_threshold=0.3),
        result_step("nms"),
    ),
    models=models_of("fast-rcnn", fast_layers),
    cutoff=steps.PROBABILITY_CUTOFF,
    exercises=EXERCISES,
)
