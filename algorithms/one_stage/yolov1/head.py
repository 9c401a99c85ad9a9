"""Our YOLOv1 head: the last 14x14 map of the backbone, halved to a grid of 7x7.

The paper ends in two fully connected layers, with over 200 million weights. Ours has convolutions
there, whose taps reach across the whole grid. The paper's outputs are linear; ours are squashed
into their ranges, and then mean the same.
"""

from collections.abc import Mapping

import numpy as np

from algorithms.networks.autodiff import Values
from algorithms.networks.convolution import convolve, halve
from algorithms.networks.layers import Shapes, dense, relu, sigmoid, softmax
from algorithms.one_stage.yolo.trunk import Build, direct_classes, read_out, stacked, trunk
from algorithms.pipeline import Array

SIDE = 448
GRID = 7  # The paper's S,
BOXES = 2  # and its B.
STAGES = ("c5",)
START_SIZE = 0.25  # The width and height, as shares of the picture's, that an output of 0 means.


def layers(build: Build, channels: Mapping[str, int], classes: int) -> Shapes:
    return {
        "from_c5": (channels["c5"], build.width),
        **dict.fromkeys(("spread", "halve"), (9 * build.width, build.width)),
        **build.direct_layers("c5", channels, classes),
        **build.trunk_layers(),
        "look": (9 * build.width, build.hidden),
        "predict": (build.hidden, 5 * BOXES + classes),
    }


def feature_maps(weights: Mapping[str, Values], stages: Mapping[str, Array]) -> list[Values]:
    maps = relu(dense(weights, "from_c5", stages["c5"]))
    maps = relu(maps + convolve(weights, "spread", maps))
    maps = trunk(weights, relu(halve(weights, "halve", maps)))
    middles = [each[1::2, 1::2] for each in direct_classes(weights, "c5", stages)]
    return [stacked(maps, middles)]


def predict(
    weights: Mapping[str, Values], level: int, maps: Values, cells: Array | None = None
) -> Values:
    """Give five numbers for each box of a cell, and then the cell's classes, not yet squashed."""
    return read_out(weights, "", maps, cells, slots=1)


def squashed(outputs: Array) -> Array:
    """Turn (S, S, 5B + C) outputs into x, y, √w, √h and confidence, and class probabilities."""
    raw = outputs[..., : 5 * BOXES].reshape(-1, 5)
    boxes = sigmoid(raw)
    boxes[:, 2:4] = np.sqrt(START_SIZE * np.exp(np.minimum(raw[:, 2:4], -np.log(START_SIZE))))
    by_cell = boxes.reshape(*outputs.shape[:-1], 5 * BOXES)
    return np.concatenate([by_cell, softmax(outputs[..., 5 * BOXES :])], axis=-1)
