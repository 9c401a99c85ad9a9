"""A box as four offsets from a reference box (R-CNN, Girshick et al. 2014, appendix C).

dx and dy move the centre, in widths and heights of the reference; dw and dh are the logarithms of
how much it grows. So offsets mean the same at every size and place. Arguments broadcast.
"""

import numpy as np

from algorithms.pipeline import Array

MAX_GROWTH = np.log(1000 / 16)  # Keeps a wild offset from overflowing.


def centre_and_size(boxes: Array) -> tuple[Array, Array]:
    return (boxes[..., :2] + boxes[..., 2:]) / 2, boxes[..., 2:] - boxes[..., :2]


def centred_boxes(centre: Array, size: Array) -> Array:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def encode_offsets(references: Array, targets: Array) -> Array:
    """Give the (..., 4) offsets dx, dy, dw, dh that turn the references into the targets."""
    centre, size = centre_and_size(references)
    target_centre, target_size = centre_and_size(targets)
    return np.concatenate([(target_centre - centre) / size, np.log(target_size / size)], axis=-1)


def decode_offsets(references: Array, offsets: Array) -> Array:
    """Move and stretch the references by their offsets."""
    centre, size = centre_and_size(references)
    moved = centre + size * offsets[..., :2]
    grown = size * np.exp(np.minimum(offsets[..., 2:], MAX_GROWTH))
    return centred_boxes(moved, grown)
