"""YOLOv1's last layers, `local` and `connected`, in which no weight is used twice.

They hold nearly all of its weights, up to 800 MB, so they read the file's array in place.
"""

import numpy as np

from algorithms.networks.convolution import Window, patches
from algorithms.networks.layers import relu, sigmoid, silu
from algorithms.one_stage.darknet.plan import BATCH_NORM_EPSILON, LEAK, Plan, Planned
from algorithms.pipeline import Array


def run_dense(layers: Plan, weights: Array, maps: Array) -> Array:
    """Take (rows, cols, channels) maps through these layers. `weights` start with the first's."""
    for layer in layers:
        own, weights = weights[: layer.weight_count], weights[layer.weight_count :]
        if layer.kind == "local":
            maps = _activated(layer.activation, _local(layer, own, maps))
        elif layer.kind == "connected":
            maps = _activated(layer.activation, _connected(layer, own, maps))
    return maps


def _local(layer: Planned, weights: Array, maps: Array) -> Array:
    """A convolution with other filters at each place. The file has the biases first."""
    (filters, rows, cols), given = layer.shape, layer.settings
    seen = patches(maps, Window(given["size"], given["stride"], given["padding"]))
    by_place = seen.transpose(0, 1, 4, 2, 3).reshape(rows * cols, -1, 1)
    biases = weights[: filters * rows * cols].reshape(layer.shape).transpose(1, 2, 0)
    sums = weights[biases.size :].reshape(rows * cols, filters, -1) @ by_place
    return sums.reshape(biases.shape) + biases


def _connected(layer: Planned, weights: Array, maps: Array) -> Array:
    """The file has biases, then the matrix, then any scales, means and variances."""
    count = layer.shape[0]
    biases, matrix, normalisation = np.split(weights, [count, count * (1 + maps.size)])
    sums = matrix.reshape(count, -1) @ maps.transpose(2, 0, 1).ravel()
    if len(normalisation):
        scale, mean, variance = normalisation.reshape(3, count)
        sums = (sums - mean) * scale / np.sqrt(np.maximum(variance, 0) + BATCH_NORM_EPSILON)
    return np.reshape(sums + biases, (1, 1, count))


def _activated(name: str, values: Array) -> Array:
    if name == "leaky":
        return np.maximum(values, LEAK * values)
    if name == "ramp":
        return relu(values) + LEAK * values
    if name == "mish":
        return values * np.tanh(np.logaddexp(0, values))
    if name == "linear":
        return values
    return {"relu": relu, "logistic": sigmoid, "swish": silu}[name](values)
