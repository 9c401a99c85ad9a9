"""What SSD and RetinaNet say about every anchor, and which map speaks for which size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import area, clip
from algorithms.boxes.decoding import decode_offsets
from algorithms.boxes.scored import ScoredBoxes, too_small
from algorithms.networks.heads import Head
from algorithms.networks.layers import Weights, softmax
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors
from algorithms.pipeline import Array, Key, checkpoint
from algorithms.pipeline.picture import Input

OFFSET_UNITS = np.array([0.1, 0.1, 0.2, 0.2], np.float32)  # Offsets are learned in these.


@dataclass(frozen=True)
class Predictions(ScoredBoxes):
    offsets: Array  # (n, 4) dx, dy, dw and dh, as `boxes.decoding` defines them
    logits: Array  # (n, classes + 1); the last is the background


PREDICTIONS = Key[Predictions]("predictions")


def read_anchors(
    predict: Callable[[Weights, int, Array], Array],
    prepared: Input,
    maps: Sequence[Array],
    anchors: Anchors,
    model: Head,
    precision: str = FLOAT32,
) -> Predictions:
    """Slide a head's predictors over all its maps; move every anchor, and score it."""
    weights, outputs = model.weights_in(precision), []
    for number, (level, values) in enumerate(zip(anchors.levels, maps, strict=True)):
        checkpoint()
        outputs.append(predict(weights, number, values).reshape(level.count, -1))
    # Stored by column, because NumPy is several times slower along many short rows.
    laid = np.asfortranarray(anchors.boxes)
    numbers = np.empty((len(laid), outputs[0].shape[1]), outputs[0].dtype, order="F")
    np.concatenate(outputs, out=numbers)
    offsets, logits = numbers[:, :4] * OFFSET_UNITS, numbers[:, 4:]
    boxes = clip(decode_offsets(laid, offsets), *prepared.size)
    scores = softmax(logits)[:, :-1]
    return Predictions(boxes, model.labels, scores, offsets, logits, note=too_small(prepared.size))


def score_maps(anchors: Anchors, scored: ScoredBoxes) -> list[Array]:
    """Give, for each level, the (rows, cols) best probability of any anchor and class."""
    levels = (anchors.on_level(scored.scores, level) for level in range(len(anchors.levels)))
    return [scores.reshape(*scores.shape[:2], -1).max(axis=2) for scores in levels]


def box_sizes(boxes: Array) -> Array:
    """The side of a square with the same area."""
    return np.sqrt(area(boxes))
