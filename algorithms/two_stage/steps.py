"""The steps that the methods of the R-CNN family have in common."""

from algorithms.boxes import Candidates, Detections
from algorithms.boxes.steps import nms_step, suppression_events
from algorithms.networks.features import FEATURES_STEP
from algorithms.pipeline import Cutoff, Flag, Integer, Real, Step
from algorithms.pipeline.picture import Input
from algorithms.proposals.recall import Recall, compare_recall
from algorithms.proposals.steps import selective_search
from algorithms.two_stage import reports, rpn
from algorithms.two_stage.box_head import classify_rois
from algorithms.two_stage.decisions import accept_boxes, regress_boxes, score_events
from algorithms.two_stage.roi_pooling import pooling_grids, project_proposals
from algorithms.two_stage.shared_map import shared_map

# fmt: off
_REGRESSION = Flag("regression", True, "Correct each proposal's box by its four offsets.")
_TOP_ANCHORS = Integer("top_anchors", 600, "Keep this many anchors, by objectness, for NMS.",
                       low=1, high=20_000)
_PROPOSAL_IOU = Real("proposal_iou", 0.7, "Drop a proposal that overlaps a better one by more.",
                     low=0, high=1)
_MAX_PROPOSALS = Integer("max_proposals", 150, "Pass on this many proposals, the best.",
                         low=1, high=2000)
# fmt: on
PROBABILITY_CUTOFF = Cutoff("score_threshold", lowest=0.01, unit="probability")


def rpn_recall(prepared: Input, proposals: Candidates, truth: Detections | None) -> Recall:
    """Measure the network's proposals against the true objects, beside selective search's."""
    ranked = {"region proposal network": proposals.detections.boxes}
    if truth is not None and len(truth):
        ranked["selective search"] = selective_search(prepared)
    return compare_recall(prepared, truth, ranked)


MAP_STEPS = (FEATURES_STEP, Step("shared_map", shared_map, ("features", "model")))
RPN_STEPS = (
    Step("anchors", rpn.place_anchors, ("shared_map",)),
    Step(
        "objectness",
        rpn.score_anchors,
        ("shared_map", "model"),
        examined=lambda objectness: (objectness.scores.size, "anchor"),
    ),
    Step(
        "refined",
        rpn.refine_anchors,
        ("input", "anchors", "objectness"),
        (_TOP_ANCHORS,),
        report=reports.refined_report,
    ),
    Step(
        "proposal_nms",
        rpn.thin_proposals,
        ("refined",),
        (_PROPOSAL_IOU,),
        report=reports.thinning_report,
        events=lambda run: suppression_events(run["proposal_nms"]),
    ),
    Step(
        "proposals",
        rpn.top_proposals,
        ("proposal_nms",),
        (_MAX_PROPOSALS,),
        report=reports.top_proposals_report,
        role="candidates",
    ),
)
ROIS_STEP = Step("rois", project_proposals, ("shared_map", "proposals"))
POOLING_STEP = Step("pooling", pooling_grids, ("rois",))


def softmax_step(grids: str) -> Step:
    """`grids` names the step that says how RoIs are pooled."""
    return Step(
        "scores",
        classify_rois,
        ("shared_map", "rois", grids, "model"),
        events=lambda run: score_events(run["scores"]),
        role="classifier",
    )


def decision_steps(threshold: Real, iou_threshold: float) -> tuple[Step, ...]:
    """From a step `scores`, whose result is a `ClassScores`, to the step `nms`."""
    return (
        Step(
            "regression",
            regress_boxes,
            ("input", "scores"),
            (_REGRESSION,),
            report=reports.regression_report,
        ),
        Step(
            "threshold",
            accept_boxes,
            ("scores", "regression"),
            (threshold,),
            report=reports.threshold_report,
        ),
        nms_step("threshold", iou_threshold=iou_threshold, classes=True),
    )
