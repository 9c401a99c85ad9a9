"""Anchors: boxes of fixed shapes at every cell of a map, which a network corrects and scores."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes.geometry import iou
from algorithms.pipeline import Array

BACKGROUND, IGNORED = -1, -2  # What an anchor is matched to, if not to an object.


def anchor_shapes(sizes: Sequence[float], ratios: Sequence[float]) -> Array:
    """Give (sizes · ratios, 2) widths and heights. Area is size², and ratio is height / width."""
    return np.array([(size / ratio**0.5, size * ratio**0.5) for size in sizes for ratio in ratios])


def anchor_grid(shapes: Array, rows: int, cols: int, stride: float, offset: float = 0.5) -> Array:
    """Give (rows, cols, shapes, 4) boxes, centred `offset` of a cell from each cell's corner."""
    x, y = ((np.arange(count) + offset) * stride for count in (cols, rows))
    boxes = np.empty((rows, cols, len(shapes), 4))
    for side, reach in ((0, -shapes / 2), (2, shapes / 2)):
        boxes[..., side] = x[:, None] + reach[:, 0]
        boxes[..., side + 1] = y[:, None, None] + reach[:, 1]
    return boxes


def match_objects(boxes: Array, objects: Array) -> tuple[Array, Array]:
    """Give, for each of (n, 4) boxes, the object that it overlaps most, or −1, and that IoU."""
    nearest, overlaps = np.full(len(boxes), -1), np.zeros(len(boxes))
    left, top, right, bottom = boxes.T
    for index, (x0, y0, x1, y1) in enumerate(objects):
        near = np.flatnonzero((left < x1) & (right > x0) & (top < y1) & (bottom > y0))
        overlap = iou(boxes[near], objects[index])
        better = overlap > overlaps[near]
        nearest[near[better]], overlaps[near[better]] = index, overlap[better]
    return nearest, overlaps


def match_anchors(
    anchors: Array, objects: Array, positive_iou: float, negative_iou: float
) -> tuple[Array, Array]:
    """Give each of (n, 4) anchors its object, or BACKGROUND or IGNORED; and its best IoU.

    An object also takes the anchor closest to it, however poor, so that none goes untaught.
    """
    nearest, overlaps = match_objects(anchors, objects)
    matched = np.where(overlaps < negative_iou, BACKGROUND, IGNORED)
    positive = np.r_[
        np.flatnonzero(overlaps >= positive_iou), best_for_each_object(nearest, overlaps)
    ]
    matched[positive] = nearest[positive]
    return matched, overlaps


def best_for_each_object(nearest: Array, overlaps: Array) -> Array:
    """Of the boxes that `match_objects` gave each object, give the index of the closest."""
    groups = (np.flatnonzero(nearest == index) for index in np.unique(nearest[nearest >= 0]))
    return np.array([group[overlaps[group].argmax()] for group in groups], np.int64)
