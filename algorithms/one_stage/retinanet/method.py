"""RetinaNet as a graph of steps."""

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import result_step
from algorithms.networks.features import FEATURES, FEATURES_STEP
from algorithms.networks.heads import MODEL
from algorithms.one_stage.anchors import ANCHORS, lay_anchors
from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.models import models_of
from algorithms.one_stage.predictions import PREDICTIONS
from algorithms.one_stage.retinanet import head, stages
from algorithms.one_stage.retinanet.focal import FOCAL, weigh_losses
from algorithms.one_stage.retinanet.scales import SCALES, compare_scales
from algorithms.one_stage.retinanet.stages import PYRAMID
from algorithms.one_stage.steps import detection_steps, matching_step
from algorithms.pipeline import Cutoff, Flag, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP

# fmt: off
_TOP_DOWN = Flag("top_down", True, "Add the coarser level to each finer one.",
                 title="Top-down pathway", main=True)
_GAMMA = Real("gamma", head.GAMMA, "γ: how much the loss of easy anchors is turned down.", low=0,
              high=5, step=0.1, title="Focal loss γ")
# fmt: on
_PREDICTIONS, *_DECISIONS = detection_steps(
    stages.predict_boxes, PYRAMID, score_threshold=0.73, iou_threshold=0.3
)

METHOD = Method(
    "retinanet",
    "RetinaNet",
    (
        INPUT_STEP,
        FEATURES_STEP,
        Step(
            PYRAMID.made_by(stages.feature_pyramid, FEATURES, MODEL),
            (_TOP_DOWN,),
            plain=(head.pyramid, head.merge),
        ),
        Step(
            ANCHORS.made_by(stages.place_anchors, FEATURES),
            role="candidates",
            plain=(head.levels, lay_anchors),
        ),
        _PREDICTIONS,
        Step(SCALES.made_by(compare_scales, INPUT, FEATURES, ANCHORS, PREDICTIONS)),
        *_DECISIONS,
        matching_step(head.POSITIVE_IOU, head.NEGATIVE_IOU),
        Step(FOCAL.made_by(weigh_losses, PREDICTIONS, MATCHING), (_GAMMA,)),
        result_step(NMS),
    ),
    models=models_of("retinanet", head.layers),
    cutoff=Cutoff("score_threshold", lowest=0.02, unit="probability"),
)
