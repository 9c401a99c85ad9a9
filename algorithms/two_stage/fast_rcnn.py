"""Fast R-CNN (Girshick 2015): the network runs once, and each proposal is cut from its map."""

from dataclasses import replace

from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import PROBABILITY_THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.pipeline import Method
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.proposals.steps import search_steps
from algorithms.two_stage import steps
from algorithms.two_stage.exercises import EXERCISES
from algorithms.two_stage.layouts import fast_layers, models_of
from algorithms.two_stage.roi_pooling import POOLING

METHOD = Method(
    "fast-rcnn",
    "Fast R-CNN",
    (
        INPUT_STEP,
        *search_steps(default=2000, most=2000),
        *steps.MAP_STEPS,
        steps.ROIS_STEP,
        steps.POOLING_STEP,
        steps.softmax_step(POOLING),
        *steps.decision_steps(replace(PROBABILITY_THRESHOLD, default=0.9), iou_threshold=0.4),
        result_step(NMS),
    ),
    models=models_of("fast-rcnn", fast_layers),
    cutoff=steps.PROBABILITY_CUTOFF,
    exercises=EXERCISES,
)
