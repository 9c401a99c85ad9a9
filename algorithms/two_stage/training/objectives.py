"""The losses of the RPN and the box head, which share one map.

The RPN and the box head learn together, and the proposals count as given: the Faster R-CNN paper's
"approximate joint training".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Candidates, Detections, clip
from algorithms.boxes.anchors import BACKGROUND, IGNORED
from algorithms.boxes.decoding import decode_offsets, encode_offsets
from algorithms.boxes.nms import suppress
from algorithms.networks.autodiff import Tensor, concatenate
from algorithms.networks.layers import dropout
from algorithms.networks.losses import binary_cross_entropy, cross_entropy, smooth_l1
from algorithms.networks.targets import AnchorTargets
from algorithms.networks.training import Losses, Parameters
from algorithms.networks.training_examples import TrainingExample
from algorithms.pipeline import Array
from algorithms.two_stage.box_head import OFFSET_UNITS, run_head
from algorithms.two_stage.roi_align import grids_over
from algorithms.two_stage.roi_pooling import BINS, Rois, pooling_grids, round_rois
from algorithms.two_stage.rpn import (
    MAX_PROPOSALS,
    OFFSET_UNIT,
    PROPOSAL_IOU,
    SHAPES,
    TOP_ANCHORS,
    anchors_in_cells,
    run_rpn,
)
from algorithms.two_stage.shared_map import STRIDE, mix_stages
from algorithms.two_stage.training.targets import RoiTargets, sample_rois

ROIS = 64  # From each picture.
DROPOUT = 0.1  # The share of the backbone's components that each pass goes without.
CELLS = 48  # The RPN learns from this many cells of each kind: objects, false alarms, and any.
ANCHORS_PER_LOSS = 64  # The RPN's summed losses are divided by this, to weigh like the box head's.
KNEE = 0.3  # Of the smooth L1 loss, in the units that offsets are learned in.
BOX_WEIGHT = 0.5


# What an example brings for the first stage: an RPN's targets, or else (n, 4) proposals, in cells.
FirstStage = AnchorTargets | Array


@dataclass(frozen=True)
class Recipe:
    with_rpn: bool
    object_share: float  # Of the RoIs, at most.
    align: bool


def detector_losses(
    weights: Parameters,
    recipe: Recipe,
    examples: Sequence[tuple[TrainingExample, FirstStage]],
    random: np.random.Generator,
) -> Losses:
    """Pool RoIs picture by picture, and run the box head on them all at once."""
    losses: Losses = {}
    pooled, targets = [], []
    for example, first_stage in examples:
        stages = example.maps["c4"], example.maps["c5"]
        fine, coarse = (dropout(maps, DROPOUT, random, maps.shape[2:]) for maps in stages)
        shared = mix_stages(weights, fine, coarse)
        if isinstance(first_stage, AnchorTargets):
            own, proposals = _rpn_losses(weights, shared, example, first_stage, random)
            losses = {name: loss + losses.get(name, 0) for name, loss in own.items()}
        else:
            proposals = first_stage
        targets.append(sample_rois(example, proposals, ROIS, recipe.object_share, random))
        rois = targets[-1].rois
        rounded = Rois(rois, rois, round_rois(rois, *shared.shape[:2]))
        grids = grids_over(rois, BINS) if recipe.align else pooling_grids(rounded)
        pooled.append(grids.pool(shared))
    return losses | _box_head_losses(weights, concatenate(pooled), targets)


def _box_head_losses(weights: Parameters, pooled: Tensor, targets: Sequence[RoiTargets]) -> Losses:
    classes = np.concatenate([each.classes for each in targets])
    wanted = np.vstack([each.offsets for each in targets]) / OFFSET_UNITS
    outputs = run_head(weights, pooled)
    return {
        "class": cross_entropy(outputs.logits, classes).sum() / ROIS,
        "box": smooth_l1((outputs.offsets - wanted)[classes >= 0], KNEE).sum() * BOX_WEIGHT / ROIS,
    }


def _rpn_losses(
    weights: Parameters,
    shared: Tensor,
    example: TrainingExample,
    targets: AnchorTargets,
    random: np.random.Generator,
) -> tuple[Losses, Array]:
    """Run the RPN everywhere for its proposals, and again with gradients at a few cells."""
    anchors = anchors_in_cells(*shared.shape[:2]).reshape(-1, len(SHAPES), 4)
    matched = targets.for_all()[0].reshape(anchors.shape[:2])
    everywhere = run_rpn({name: each.value for name, each in weights.items()}, shared.value)
    cells = _cells_to_learn(everywhere[0].reshape(matched.shape), matched, random)

    logits, offsets = run_rpn(weights, shared, cells)
    anchors, matched = anchors[cells], matched[cells]
    positive = matched >= 0
    wanted = encode_offsets(anchors[positive], example.objects[matched[positive]] / STRIDE)
    losses = {
        "objectness": binary_cross_entropy(logits, positive) * (matched != IGNORED),
        "anchor box": smooth_l1(offsets[positive] - wanted / OFFSET_UNIT, KNEE) * BOX_WEIGHT,
    }
    summed = {name: each.sum() / ANCHORS_PER_LOSS for name, each in losses.items()}
    return summed, _proposals(*everywhere)


def _cells_to_learn(logits: Array, matched: Array, random: np.random.Generator) -> Array:
    false_alarms = np.where(matched == BACKGROUND, logits, -np.inf).max(axis=1)
    kinds = (
        random.permutation(np.flatnonzero((matched >= 0).any(axis=1))),
        np.argsort(-false_alarms, kind="stable"),
        random.permutation(len(logits)),
    )
    return np.unique(np.concatenate([kind[:CELLS] for kind in kinds]))


def _proposals(logits: Array, offsets: Array) -> Array:
    rows, cols = logits.shape[:2]
    best = np.argpartition(-logits.ravel(), min(TOP_ANCHORS, logits.size - 1))[:TOP_ANCHORS]
    best.sort()
    anchors = anchors_in_cells(rows, cols).reshape(-1, 4)[best]
    boxes = clip(decode_offsets(anchors, offsets.reshape(-1, 4)[best] * OFFSET_UNIT), cols, rows)
    candidates = Candidates(Detections.of(boxes, logits.ravel()[best]))
    return suppress(candidates, iou_threshold=PROPOSAL_IOU).detections.boxes[:MAX_PROPOSALS]
