"""Faster R-CNN (Ren et al. 2015): the proposals come from the shared map too."""

from dataclasses import replace

from algorithms.boxes.detections import TRUTH
from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import PROBABILITY_THRESHOLD
from algorithms.boxes.steps import result_step
from algorithms.pipeline import Method, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.proposals.ranking import PROPOSALS
from algorithms.proposals.recall import RECALL, recall_curve
from algorithms.two_stage import box_exercises, steps
from algorithms.two_stage.exercises import EXERCISES
from algorithms.two_stage.layouts import faster_layers, models_of
from algorithms.two_stage.roi_pooling import POOLING

METHOD = Method(
    "faster-rcnn",
    "Faster R-CNN",
    (
        INPUT_STEP,
        *steps.MAP_STEPS,
        *steps.RPN_STEPS,
        Step(RECALL.made_by(steps.rpn_recall, INPUT, PROPOSALS, TRUTH), plain=(recall_curve,)),
        steps.ROIS_STEP,
        steps.POOLING_STEP,
        steps.softmax_step(POOLING),
        *steps.decision_steps(replace(PROBABILITY_THRESHOLD, default=0.7), iou_threshold=0.3),
        result_step(NMS),
    ),
    models=models_of("faster-rcnn", faster_layers),
    exercises=(box_exercises.ANCHORS, *EXERCISES),
    cutoff=steps.PROBABILITY_CUTOFF,
)
