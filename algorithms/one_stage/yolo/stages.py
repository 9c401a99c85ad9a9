"""YOLO's stages. A v3 model has several grids, which go through the same stages side by side."""

from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.boxes import clip, iou
from algorithms.boxes.decoding import MAX_GROWTH
from algorithms.boxes.scored import ScoredBoxes, too_small
from algorithms.networks.heads import Head
from algorithms.networks.layers import sigmoid, softmax
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors, lay_anchors
from algorithms.one_stage.yolo.boxes import decode_boxes
from algorithms.one_stage.yolo.clusters import Clustering, cluster_shapes
from algorithms.one_stage.yolo.files import Model
from algorithms.one_stage.yolo.head_v2 import STRIDE
from algorithms.one_stage.yolo.model import (
    TRAINING_SHAPES,
    Outputs,
    Scale,
    input_size,
    output_scales,
    run_network,
)
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input, as_rgb


@dataclass(frozen=True)
class Gridded:
    image: Array  # (rows, cols, 3) RGB: what the network sees
    scales: tuple[Scale, ...]
    anchors: Anchors


@dataclass(frozen=True)
class Priors:
    clustering: Clustering | None  # None for a Darknet model, whose training boxes we lack.


@dataclass(frozen=True)
class Tensor:
    numbers: Array  # (n, 5 + classes): tx, ty, tw, th, to and the classes, for every anchor


@dataclass(frozen=True)
class Decoded:
    boxes: Array  # (n, 4) in pixels of the input step's picture, not yet clipped


@dataclass(frozen=True)
class Working:
    """One box, worked out step by step. Each field is an (x, y) pair; lengths are in cells."""

    corner: Array  # cx, cy
    within: Array  # σ(tx), σ(ty)
    centre: Array  # bx, by
    prior: Array  # pw, ph
    growth: Array  # exp(tw), exp(th)
    size: Array  # bw, bh


@dataclass(frozen=True)
class Confidence:
    objectness: Array  # (n,) how sure each box is that it holds an object


@dataclass(frozen=True)
class Classified(ScoredBoxes):
    given_object: Array  # (n, classes) the probability of each class, if there is an object

    def class_map(self, anchors: Anchors, level: int) -> tuple[Array, Array]:
        """Give each cell's best class, and its score, over all the cell's anchors."""
        by_class = anchors.on_level(self.scores, level).max(axis=2)
        return by_class.argmax(axis=2), by_class.max(axis=2)


GRID = Key[Gridded]("grid")
PRIORS = Key[Priors]("anchors")
TENSOR = Key[Tensor]("tensor")
DECODE = Key[Decoded]("decode")
CONFIDENCE = Key[Confidence]("confidence")
CLASSES = Key[Classified]("classes")


def lay_grid(prepared: Input, model: Model, *, side: int = 0) -> Gridded:
    """Stretch the picture to the network's size, whatever its shape, and divide it into cells."""
    whole_cells = -(-side // STRIDE) * STRIDE
    size = (whole_cells, whole_cells) if side else input_size(model)
    image, scales = stretched(prepared, size), output_scales(model, size)
    to_network = np.tile(np.divide(size, prepared.size), 2)
    return Gridded(image, scales, lay_anchors([scale.level for scale in scales], to_network))


def stretched(prepared: Input, size: tuple[int, int]) -> Array:
    shrinking = prepared.size[0] >= 2 * size[0] and prepared.size[1] >= size[1]
    how = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(as_rgb(prepared.image), size, interpolation=how)


def choose_anchors(model: Model, *, clusters: int = 5) -> Priors:
    """Run k-means on the shapes of the training boxes again. The usual k gives the anchors."""
    if not isinstance(model, Head):
        return Priors(None)
    return Priors(cluster_shapes(model.weights[TRAINING_SHAPES], clusters))


def look_once(grid: Gridded, model: Model, *, precision: str = FLOAT32) -> Tensor:
    """The only pass of the network. Everything after it is arithmetic on these numbers."""
    return by_anchor(run_network(model, grid.image, precision=precision), len(model.labels))


def by_anchor(outputs: Outputs, classes: int) -> Tensor:
    return Tensor(np.concatenate([each.reshape(-1, 5 + classes) for each in outputs.numbers]))


def decode_cells(grid: Gridded, tensor: Tensor) -> Decoded:
    """Put each box's centre within its cell, and stretch its anchor to its size."""
    boxes = []
    for scale, own in _by_scale(grid):
        cell_size = scale.level.stride / grid.anchors.to_network[:2]
        anchors, numbers = grid.anchors.boxes[own], tensor.numbers[own]
        boxes.append(decode_boxes(anchors, numbers, cell_size, scale.reach))
    return Decoded(np.concatenate(boxes))


def work_out(grid: Gridded, tensor: Tensor, index: int) -> Working:
    """Decode one box as the paper writes it."""
    place, numbers = grid.anchors.place(index), tensor.numbers[index].astype(np.float64)
    scale = grid.scales[place.level]
    corner = np.array([place.col, place.row])
    within = (sigmoid(numbers[:2]) - 0.5) * scale.reach + 0.5
    prior = scale.level.shapes[place.anchor] / scale.level.stride
    growth = np.exp(np.clip(numbers[2:4], -MAX_GROWTH, MAX_GROWTH))
    return Working(corner, within, corner + within, prior, growth, prior * growth)


def most_moved(grid: Gridded, tensor: Tensor, decoded: Decoded, scored: ScoredBoxes) -> int:
    """Of the boxes that reach a quarter of the best score, give the one least like its anchor."""
    best = scored.scores.max(axis=1)
    good = np.flatnonzero(best >= 0.25 * best.max())
    at_an_edge = (abs(tensor.numbers[good, :2]) > 1).any(axis=1)  # Of their cells. They come last.
    return int(good[(iou(grid.anchors.boxes[good], decoded.boxes[good]) + at_an_edge).argmin()])


def box_confidence(tensor: Tensor) -> Confidence:
    """The fifth number, squashed to lie between 0 and 1, says whether to believe the box."""
    return Confidence(sigmoid(tensor.numbers[:, 4].astype(np.float64)))


def classify_boxes(
    prepared: Input,
    grid: Gridded,
    tensor: Tensor,
    decoded: Decoded,
    confidence: Confidence,
    model: Model,
) -> Classified:
    """A box's score for a class is its confidence times the probability of that class."""
    logits = tensor.numbers[:, 5:]
    given_object = np.concatenate(
        [(softmax if scale.softmax else sigmoid)(logits[own]) for scale, own in _by_scale(grid)]
    )
    scores = confidence.objectness[:, None].astype(np.float32) * given_object
    boxes = clip(decoded.boxes, *prepared.size)
    return Classified(boxes, model.labels, scores, given_object, note=too_small(prepared.size))


def _by_scale(grid: Gridded) -> list[tuple[Scale, slice]]:
    starts = grid.anchors.starts
    return [(scale, slice(starts[at], starts[at + 1])) for at, scale in enumerate(grid.scales)]
