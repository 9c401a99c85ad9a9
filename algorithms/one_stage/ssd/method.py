"""SSD as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import result_step
from algorithms.networks.features import FEATURES, FEATURES_STEP
from algorithms.networks.heads import MODEL
from algorithms.one_stage.anchors import ANCHORS, lay_anchors
from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.models import models_of
from algorithms.one_stage.predictions import PREDICTIONS
from algorithms.one_stage.ssd import head, stages
from algorithms.one_stage.ssd.stages import MAPS, MINING
from algorithms.one_stage.steps import detection_steps, matching_step
from algorithms.pipeline import Cutoff, Integer, Method, Step
from algorithms.pipeline.picture import INPUT_STEP

_RATIO = Integer("negatives_per_positive", head.NEGATIVES_PER_POSITIVE,
                 "Training takes this many negatives for each positive.", low=1, high=100,
                 title="Negatives per positive", usual=(1, 20))  # fmt: skip

METHOD = Method(
    "ssd",
    "SSD",
    (
        INPUT_STEP,
        FEATURES_STEP,
        Step(MAPS.made_by(stages.shrinking_maps, FEATURES, MODEL), plain=(head.feature_maps,)),
        Step(
            ANCHORS.made_by(stages.default_boxes, FEATURES),
            role="candidates",
            plain=(head.levels, lay_anchors),
        ),
        *detection_steps(stages.predict_boxes, MAPS, score_threshold=0.85, iou_threshold=0.35),
        matching_step(head.POSITIVE_IOU, head.NEGATIVE_IOU),
        Step(MINING.made_by(stages.mine_negatives, PREDICTIONS, MATCHING), (_RATIO,)),
        result_step(NMS),
    ),
    models=models_of("ssd", head.layers),
    cutoff=Cutoff("score_threshold", lowest=0.02, unit="probability"),
)
