"""Fast R-CNN's head: two dense layers on a pooled RoI, then a softmax and four box offsets.

The paper has four offsets for each class. Ours are shared by all classes, which needs less data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from algorithms.networks.autodiff import Values
from algorithms.networks.heads import Head
from algorithms.networks.int8.layers import Bytes, in_steps
from algorithms.networks.layers import dense, relu, softmax
from algorithms.pipeline import Array, Key, checkpoint
from algorithms.two_stage.decisions import ClassScores
from algorithms.two_stage.roi_align import SampleGrids
from algorithms.two_stage.roi_pooling import PoolingGrids, Rois
from algorithms.two_stage.shared_map import SharedMap

OFFSET_UNITS = np.array([0.1, 0.1, 0.2, 0.2], np.float32)  # They are learned in these units.
BATCH = 256  # RoIs at a time


@dataclass(frozen=True)
class HeadOutputs(Generic[Values]):
    fc6: Values  # (n, hidden)
    fc7: Values  # (n, hidden)
    logits: Values  # (n, classes + 1); the last is the background
    offsets: Values  # (n, 4) in OFFSET_UNITS


@dataclass(frozen=True)
class Softmax(ClassScores):
    """`scores` are probabilities. With `background` each row sums to 1."""

    background: Array  # (n,)
    logits: Array  # (n, classes + 1)


SOFTMAX = Key[Softmax]("scores")


def classify_rois(
    shared: SharedMap, rois: Rois, grids: PoolingGrids | SampleGrids, model: Head
) -> Softmax:
    """Give each RoI a probability for every class and for the background, and its offsets."""
    count, classes = len(rois.boxes), len(model.labels)
    logits, offsets = np.empty((count, classes + 1)), np.empty((count, 1, 4))
    for start in range(0, count, BATCH):
        checkpoint()
        some = slice(start, start + BATCH)
        outputs = run_head(model.weights_in(shared.precision), _pooled(shared, grids, some))
        logits[some], offsets[some, 0] = outputs.logits, outputs.offsets * OFFSET_UNITS
    probabilities = softmax(logits)
    offsets = np.broadcast_to(offsets, (count, classes, 4))
    scores, background = probabilities[:, :-1], probabilities[:, -1]
    return Softmax(rois.boxes, model.labels, scores, offsets, background, logits)


def run_head(weights: Mapping[str, Values], pooled: Values | Bytes) -> HeadOutputs[Values]:
    fc6 = relu(dense(weights, "fc6", pooled.reshape(pooled.shape[0], -1)))
    fc7 = relu(dense(weights, "fc7", fc6))
    return HeadOutputs(fc6, fc7, dense(weights, "classes", fc7), dense(weights, "offsets", fc7))


def _pooled(shared: SharedMap, grids: PoolingGrids | SampleGrids, some: slice) -> Array | Bytes:
    """In int8 all RoIs keep the map's own step, so that none's scores depend on the others."""
    if not shared.rounded:
        return grids.pool(shared.values, some)
    if isinstance(grids, PoolingGrids):  # The largest byte stands for the largest value.
        return replace(shared.rounded, codes=grids.pool(shared.rounded.codes, some))
    return in_steps(grids.pool(shared.values, some), shared.rounded.step)
