"""The steps that the methods of the R-CNN family have in common."""

from algorithms.boxes import Candidates, Detections
from algorithms.boxes.anchors import anchor_grid, anchor_shapes
from algorithms.boxes.decoding import decode_offsets
from algorithms.boxes.nms import replay_round, rivals
from algorithms.boxes.scored import THRESHOLD, accept_pairs
from algorithms.boxes.steps import nms_step, suppression_events
from algorithms.networks.features import FEATURES, FEATURES_STEP
from algorithms.networks.heads import MODEL
from algorithms.pipeline import Cutoff, Flag, Integer, Key, Real, Step
from algorithms.pipeline.picture import INPUT, Input
from algorithms.proposals.ranking import PROPOSALS
from algorithms.proposals.recall import Recall, compare_recall
from algorithms.proposals.steps import selective_search
from algorithms.two_stage import reports, roi_pooling, rpn
from algorithms.two_stage.box_head import SOFTMAX, classify_rois, run_head
from algorithms.two_stage.decisions import (
    REGRESSION,
    SCORES,
    accept_boxes,
    regress_boxes,
    score_events,
)
from algorithms.two_stage.roi_align import SampleGrids
from algorithms.two_stage.roi_pooling import POOLING, ROIS, PoolingGrids, pool_one, pooling_grids
from algorithms.two_stage.rpn import ANCHORS, OBJECTNESS, PROPOSAL_NMS, REFINED
from algorithms.two_stage.shared_map import SHARED_MAP, mix_stages, shared_map

# fmt: off
_REGRESSION = Flag("regression", True, "Correct each proposal's box by its four offsets.",
                   title="Box regression", main=True)
_TOP_ANCHORS = Integer(
    "top_anchors",
    rpn.TOP_ANCHORS,
    "Keep this many anchors, by objectness, for NMS.",
    low=1,
    high=20_000,
    title="Anchors before NMS",
    usual=(10, 6000),
    logarithmic=True,
)
_PROPOSAL_IOU = Real("proposal_iou", rpn.PROPOSAL_IOU,
                     "Drop a proposal that overlaps a better one by more.",
                     low=0, high=1, title="Proposal NMS overlap (IoU)", usual=(0.3, 1))
_MAX_PROPOSALS = Integer("max_proposals", rpn.MAX_PROPOSALS,
                         "Pass on this many proposals, the best.", low=1,
                         high=2000, title="Most proposals", usual=(1, 600), main=True)
# fmt: on
PROBABILITY_CUTOFF = Cutoff("score_threshold", lowest=0.01, unit="probability")


def rpn_recall(prepared: Input, proposals: Candidates, truth: Detections | None) -> Recall:
    """Measure the network's proposals against the true objects, beside selective search's."""
    ranked = {"region proposal network": proposals.detections.boxes}
    if truth is not None and len(truth):
        ranked["selective search"] = selective_search(prepared)
    return compare_recall(prepared, truth, ranked)


MAP_STEPS = (
    FEATURES_STEP,
    Step(SHARED_MAP.made_by(shared_map, FEATURES, MODEL), plain=(mix_stages,)),
)
RPN_STEPS = (
    Step(ANCHORS.made_by(rpn.place_anchors, SHARED_MAP), plain=(anchor_shapes, anchor_grid)),
    Step(
        OBJECTNESS.made_by(rpn.score_anchors, SHARED_MAP, MODEL),
        examined=lambda run: (run[OBJECTNESS].scores.size, "anchor"),
        plain=(rpn.run_rpn,),
    ),
    Step(
        REFINED.made_by(rpn.refine_anchors, INPUT, ANCHORS, OBJECTNESS),
        (_TOP_ANCHORS,),
        report=reports.refined_report,
        plain=(rpn.refine_anchors, decode_offsets),
    ),
    Step(
        PROPOSAL_NMS.made_by(rpn.suppress_proposals, REFINED),
        (_PROPOSAL_IOU,),
        report=reports.proposal_nms_report,
        events=lambda run: suppression_events(run[PROPOSAL_NMS]),
        plain=(replay_round, rivals),
    ),
    Step(
        PROPOSALS.made_by(rpn.top_proposals, PROPOSAL_NMS),
        (_MAX_PROPOSALS,),
        report=reports.top_proposals_report,
        role="candidates",
    ),
)
ROIS_STEP = Step(ROIS.made_by(roi_pooling.project_proposals, SHARED_MAP, PROPOSALS))
POOLING_STEP = Step(POOLING.made_by(pooling_grids, ROIS), plain=(pool_one, roi_pooling.bin_spans))


def softmax_step(grids: Key[PoolingGrids | SampleGrids]) -> Step:
    """`grids` names the step that says how RoIs are pooled."""
    return Step(
        SOFTMAX.made_by(classify_rois, SHARED_MAP, ROIS, grids, MODEL),
        events=lambda run: score_events(run[SCORES]),
        role="classifier",
        plain=(run_head,),
    )


def decision_steps(threshold: Real, iou_threshold: float) -> tuple[Step, ...]:
    """From a step `scores`, whose result is a `ClassScores`, to the step `nms`."""
    return (
        Step(
            REGRESSION.made_by(regress_boxes, INPUT, SCORES),
            (_REGRESSION,),
            report=reports.regression_report,
            plain=(decode_offsets,),
        ),
        Step(
            THRESHOLD.made_by(accept_boxes, SCORES, REGRESSION),
            (threshold,),
            report=reports.threshold_report,
            plain=(accept_pairs,),
        ),
        nms_step(THRESHOLD, iou_threshold=iou_threshold, classes=True),
    )
