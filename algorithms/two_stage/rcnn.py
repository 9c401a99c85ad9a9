"""R-CNN (Girshick, Donahue, Darrell and Malik 2014): classify each proposal as its own picture."""

from algorithms.boxes.detections import TRUTH
from algorithms.boxes.nms import NMS
from algorithms.boxes.steps import result_step
from algorithms.networks.heads import MODEL, Head, shipped_head
from algorithms.networks.precision import PRECISION
from algorithms.pipeline import Choice, Cutoff, Integer, Method, Real, Step
from algorithms.pipeline.picture import INPUT, INPUT_STEP
from algorithms.proposals.ranking import PROPOSALS
from algorithms.proposals.steps import search_steps
from algorithms.two_stage.crop_scores import (
    FEATURES,
    ROLES,
    crop_features,
    describe_crops,
    feature_count,
    svm_scores,
    training_roles,
)
from algorithms.two_stage.decisions import SCORES, score_events
from algorithms.two_stage.steps import decision_steps
from algorithms.two_stage.warping import CONTEXT, WARP_KINDS, WARPS, plan_warps, warp_proposals

BACKBONE = "resnet18"
# fmt: off
_WARP = (
    Integer("context", CONTEXT, "The border around the proposal, in pixels of the crop.", low=0,
            high=32, unit="px", title="Context padding"),
    Choice("warp", "stretch", "Stretch the box, or keep its shape in a square, filled or blank.",
           options=WARP_KINDS, title="Warp"),
)
_THRESHOLD = Real("score_threshold", 0.15, "The least SVM margin that counts as a detection.",
                  low=-2, high=4, title="Score threshold", usual=(-1.5, 2))
# fmt: on


def _layout(head: Head) -> dict[str, tuple[int, int]]:
    features, classes = feature_count(head.backbone), len(head.labels)
    return {"svm": (features, classes), "regressor": (features, 4 * classes)}


METHOD = Method(
    "rcnn",
    "R-CNN",
    (
        INPUT_STEP,
        *search_steps(default=300, most=2000),
        Step(WARPS.made_by(warp_proposals, INPUT, PROPOSALS), _WARP, plain=(plan_warps,)),
        Step(
            FEATURES.made_by(crop_features, WARPS, MODEL),
            (PRECISION,),
            role="features",
            plain=(describe_crops,),
        ),
        Step(ROLES.made_by(training_roles, INPUT, WARPS, TRUTH)),
        Step(
            SCORES.made_by(svm_scores, FEATURES, MODEL),
            events=lambda run: score_events(run[SCORES]),
            role="classifier",
        ),
        *decision_steps(_THRESHOLD, iou_threshold=0.3),
        result_step(NMS),
    ),
    models=shipped_head("rcnn", BACKBONE, _layout),
    cutoff=Cutoff("score_threshold", lowest=-1.1),
)
