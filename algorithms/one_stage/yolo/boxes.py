"""How YOLO turns four numbers into a box."""

import numpy as np

from algorithms.boxes.decoding import MAX_GROWTH, centre_and_size, centred_boxes
from algorithms.networks.layers import sigmoid
from algorithms.pipeline import Array


def decode_boxes(
    anchors: Array, numbers: Array, cell_size: Array | float, reach: float = 1
) -> Array:
    """bx = cx + σ(tx) and bw = pw · exp(tw): the centre stays in its cell, whatever the size.

    `anchors` are centred on their cells. Darknet's `scale_x_y`, here `reach`, widens the σ.
    """
    middle, prior = centre_and_size(anchors)
    centre = middle + (sigmoid(numbers[..., :2]) - 0.5) * reach * cell_size
    size = prior * np.exp(np.clip(numbers[..., 2:4], -MAX_GROWTH, MAX_GROWTH))
    return centred_boxes(centre, size)
