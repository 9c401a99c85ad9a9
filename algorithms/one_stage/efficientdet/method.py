"""EfficientDet as a graph of steps."""

from dataclasses import replace

from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import result_step
from algorithms.networks.backbone import CHANNELS, EFFICIENTNET
from algorithms.networks.features import FEATURES, FEATURES_STEP
from algorithms.networks.heads import MODEL, Head, shipped_head
from algorithms.networks.layers import Shapes, fuse, normalised_shares
from algorithms.networks.precision import PRECISION
from algorithms.one_stage.anchors import ANCHORS, lay_anchors
from algorithms.one_stage.efficientdet import bifpn, head, stages
from algorithms.one_stage.efficientdet.block import BLOCK, open_block
from algorithms.one_stage.efficientdet.scaling import FAMILY, SCALING, scale_up
from algorithms.one_stage.efficientdet.stages import BIFPN, FUSION
from algorithms.one_stage.retinanet.head import levels
from algorithms.one_stage.retinanet.stages import place_anchors
from algorithms.one_stage.steps import detection_steps
from algorithms.pipeline import Cutoff, Integer, Method, Step
from algorithms.pipeline.picture import INPUT_STEP


def _layout(model: Head) -> Shapes:
    if model.backbone != EFFICIENTNET:
        raise ValueError("the backbone must be an EfficientNet")
    depth = max(head.depth_of(model.weights), 1)
    if any(model.weights[name].shape != (count,) for name, count in head.edges(depth).items()):
        raise ValueError("a node needs one fusion weight for each of its inputs")
    return head.layers(CHANNELS[model.backbone], len(model.labels), depth)


_SHORT_SIDE = replace(FEATURES_STEP.parameters[0], default=head.SHORT_SIDE)
_PHI = Integer("phi", 4, "Which of the paper's sizes to show. It changes no detection.",
               low=0, high=len(FAMILY) - 1, title="Compound coefficient φ")  # fmt: skip

METHOD = Method(
    "efficientdet",
    "EfficientDet",
    (
        INPUT_STEP,
        replace(FEATURES_STEP, parameters=(_SHORT_SIDE, PRECISION)),
        Step(BLOCK.made_by(open_block, FEATURES)),
        Step(BIFPN.made_by(stages.fuse_levels, FEATURES, MODEL), plain=(bifpn.bifpn_layer,)),
        Step(FUSION.made_by(stages.edge_weights, MODEL), plain=(normalised_shares, fuse)),
        Step(
            ANCHORS.made_by(place_anchors, FEATURES),
            role="candidates",
            plain=(levels, lay_anchors),
        ),
        *detection_steps(stages.predict_boxes, BIFPN, score_threshold=0.7, iou_threshold=0.35),
        Step(SCALING.made_by(scale_up), (_PHI,)),
        result_step(NMS),
    ),
    models=shipped_head("efficientdet", EFFICIENTNET, _layout),
    cutoff=Cutoff("score_threshold", lowest=0.02, unit="probability"),
)
