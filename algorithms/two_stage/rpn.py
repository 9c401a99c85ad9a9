"""The region proposal network (Ren, He, Girshick and Sun 2015).

At every cell of the shared map it looks at the 3x3 cells around, and says for each anchor there
whether it holds an object, of any class, and how to move it onto that object. The paper has three
sizes of anchor, from 128 px; we have four, so that small objects get one too.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from algorithms.boxes import Candidates, Detections, clip
from algorithms.boxes.anchors import anchor_grid, anchor_shapes
from algorithms.boxes.decoding import decode_offsets
from algorithms.boxes.nms import Suppression, suppress
from algorithms.boxes.scored import too_small
from algorithms.networks.autodiff import Values
from algorithms.networks.convolution import convolve
from algorithms.networks.heads import Head
from algorithms.networks.layers import dense, relu, sigmoid
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input
from algorithms.proposals.ranking import LABEL, Proposals
from algorithms.two_stage.shared_map import STRIDE, SharedMap

SIZES = (48, 96, 192, 384)  # network pixels
RATIOS = (0.5, 1.0, 2.0)  # height / width
SHAPES = anchor_shapes(SIZES, RATIOS)  # (12, 2) size by size
OFFSET_UNIT = 0.25  # Offsets are small, and are learned in this unit.
MIN_SIDE = 2.0  # pixels
# In training and in detection alike. One large object takes up to a thousand of the best anchors.
TOP_ANCHORS, PROPOSAL_IOU, MAX_PROPOSALS = 3000, 0.7, 150


@dataclass(frozen=True)
class Anchors:
    boxes: Array  # (rows, cols, 12, 4) in pixels of the input step's picture

    def under(self, x: float, y: float) -> tuple[int, int]:
        """Give the row and col of the cell whose anchors are centred nearest to a point."""
        centres = (self.boxes[:, :, 0, :2] + self.boxes[:, :, 0, 2:]) / 2
        return int(abs(centres[:, 0, 1] - y).argmin()), int(abs(centres[0, :, 0] - x).argmin())


@dataclass(frozen=True)
class Objectness:
    scores: Array  # (rows, cols, 12) the probability that an anchor holds an object
    offsets: Array  # (rows, cols, 12, 4) dx, dy, dw, dh


@dataclass(frozen=True)
class Refined(Candidates):
    """`detections` are the best anchors, moved by their offsets and clipped, best first."""

    boxes: Array  # (rows, cols, 12, 4) all of them
    anchor: Array  # (k, 3) each detection's row, col and shape
    note: str = ""


ANCHORS = Key[Anchors]("anchors")
OBJECTNESS = Key[Objectness]("objectness")
REFINED = Key[Refined]("refined")
PROPOSAL_NMS = Key[Suppression]("proposal_nms")


def place_anchors(shared: SharedMap) -> Anchors:
    """Put the same twelve boxes on every cell."""
    return Anchors(anchors_in_cells(*shared.values.shape[:2]) / shared.to_cells)


@lru_cache(maxsize=32)
def anchors_in_cells(rows: int, cols: int) -> Array:
    anchors = anchor_grid(SHAPES / STRIDE, rows, cols, stride=1)
    anchors.flags.writeable = False
    return anchors


def score_anchors(shared: SharedMap, model: Head) -> Objectness:
    """Slide a small network over the map: one score and four offsets for every anchor."""
    logits, offsets = run_rpn(model.weights_in(shared.precision), shared.values)
    return Objectness(sigmoid(logits.astype(np.float64)), offsets * OFFSET_UNIT)


def run_rpn(
    weights: Mapping[str, Values], shared: Values, cells: Array | None = None
) -> tuple[Values, Values]:
    """Give (..., 12) logits and (..., 12, 4) offsets, everywhere or only at some flat cells."""
    hidden = relu(convolve(weights, "rpn", shared, cells=cells))
    logits = dense(weights, "objectness", hidden)
    return logits, dense(weights, "rpn_offsets", hidden).reshape(*logits.shape, 4)


def refine_anchors(
    prepared: Input, anchors: Anchors, objectness: Objectness, *, top_anchors: int = TOP_ANCHORS
) -> Refined:
    """Move every anchor by its offsets, and keep those most likely to hold an object."""
    boxes = clip(decode_offsets(anchors.boxes, objectness.offsets), *prepared.size)
    flat, scores = boxes.reshape(-1, 4), objectness.scores.ravel()
    usable = np.flatnonzero((flat[:, 2:] - flat[:, :2]).min(axis=1) >= MIN_SIDE)
    if note := too_small(prepared.size):
        usable = usable[:0]
    best = usable[np.argsort(-scores[usable], kind="stable")[:top_anchors]]
    anchor = np.column_stack(np.unravel_index(best, objectness.scores.shape))
    return Refined(Detections.of(flat[best], scores[best], LABEL), boxes, anchor, note)


def suppress_proposals(refined: Refined, *, proposal_iou: float = PROPOSAL_IOU) -> Suppression:
    """Neighbouring anchors move onto the same object. Keep the best of each crowd."""
    return suppress(refined, iou_threshold=proposal_iou)


def top_proposals(nms: Suppression, *, max_proposals: int = MAX_PROPOSALS) -> Proposals:
    """Hand the best on to the second stage. Their scores are their objectness."""
    return Proposals(nms.detections[:max_proposals], len(nms.detections))
