"""The layers of our networks, for arrays and for tensors alike. Channels come last.

Weights are a plain dictionary: layer `fc6` owns `fc6.weight`, which is (inputs, outputs), and
`fc6.bias`.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from algorithms.networks.autodiff import Values, record, value_of
from algorithms.networks.int8.layers import Bytes, to_bytes, whole_matrix
from algorithms.pipeline import Array

Weights = dict[str, Array]
Shapes = dict[str, tuple[int, int]]  # Each layer's inputs and outputs.

FUSION_EPSILON = 1e-4


def new_layer(
    name: str, inputs: int, outputs: int, random: np.random.Generator, gain: float = 1.0
) -> Weights:
    """Draw weights that keep the size of the signal through a ReLU (He et al. 2015)."""
    spread = np.float32(gain * (2 / inputs) ** 0.5)
    weight = spread * random.standard_normal((inputs, outputs), np.float32)
    return {f"{name}.weight": weight, f"{name}.bias": np.zeros(outputs, np.float32)}


def dense(weights: Mapping[str, Values], name: str, inputs: Values | Array | Bytes) -> Values:
    """A fully connected layer on the last axis. On a map, that is a 1x1 convolution."""
    if whole := whole_matrix(weights, name):
        rounded = inputs if isinstance(inputs, Bytes) else to_bytes(value_of(inputs))
        return whole(rounded)  # type: ignore[return-value]  # These weights are never tensors.
    assert not isinstance(inputs, Bytes)
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    matrix = value_of(weight)
    rows = value_of(inputs).reshape(-1, len(matrix))
    outputs = rows @ matrix
    outputs += value_of(bias)
    return record(
        outputs.reshape(*inputs.shape[:-1], matrix.shape[1]),
        (inputs, lambda gradient: (_as_rows(gradient) @ matrix.T).reshape(inputs.shape)),
        (weight, lambda gradient: rows.T @ _as_rows(gradient)),
        (bias, lambda gradient: _as_rows(gradient).sum(axis=0)),
    )


def relu(values: Values) -> Values:
    outputs = np.maximum(value_of(values), 0)
    return record(outputs, (values, lambda gradient: gradient * (outputs > 0)))


def sigmoid(logits: Values) -> Values:
    outputs = 0.5 + 0.5 * np.tanh(value_of(logits) / 2)
    return record(outputs, (logits, lambda gradient: gradient * outputs * (1 - outputs)))


def silu(values: Values) -> Values:
    """x · σ(x), also called swish: a smooth ReLU."""
    return values * sigmoid(values)


def softmax(logits: Array) -> Array:
    """For reading a network's answer. In training, it is a part of `cross_entropy`."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def dropout(
    values: Values, rate: float, random: np.random.Generator, shape: tuple[int, ...] | None = None
) -> Values:
    """Zero a share of the values, and scale up the rest. A smaller `shape` drops whole channels."""
    kept = random.random(shape or values.shape) >= rate
    return values * (kept / (1 - rate)).astype(np.float32)


def fuse(shares: Values, maps: Sequence[Values]) -> Values:
    """A BiFPN's weighted mean of n maps, with (n,) learned shares (Tan, Pang and Le 2020)."""
    shares = normalised_shares(shares)
    factors, values = value_of(shares), [value_of(each) for each in maps]
    total = values[0] * factors[0]
    for factor, each in zip(factors[1:], values[1:], strict=True):
        total += each * factor
    return record(
        total,
        (shares, lambda gradient: np.array([np.vdot(gradient, each) for each in values])),
        *((each, partial(np.multiply, factor)) for each, factor in zip(maps, factors, strict=True)),
    )


def normalised_shares(shares: Values) -> Values:
    """Fast normalised fusion: wᵢ / (ε + Σ wⱼ), after a ReLU, so that none is negative."""
    shares = relu(shares)
    return shares / (shares.sum() + FUSION_EPSILON)


def upsample(coarse: Values) -> Values:
    """Double (..., rows, cols, channels) maps. Cell i lands on cell 2i, as a stride of 2 has it."""
    *batch, rows, cols, channels = coarse.shape
    down, across = _doubling(rows), _doubling(cols)

    def halved(gradient: Array) -> Array:
        narrower = across.T @ gradient
        return (down.T @ narrower.reshape(*batch, 2 * rows, -1)).reshape(coarse.shape)

    taller = down @ value_of(coarse).reshape(*batch, rows, -1)
    return record(across @ taller.reshape(*batch, 2 * rows, cols, channels), (coarse, halved))


def space_to_depth(maps: Values) -> Values:
    """Stack each 2x2 block of cells into one cell with four times the channels."""
    *batch, rows, cols, channels = maps.shape
    blocks = maps.reshape(*batch, rows // 2, 2, cols // 2, 2 * channels).swapaxes(-3, -2)
    return blocks.reshape(*batch, rows // 2, cols // 2, 4 * channels)


def _as_rows(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


def _doubling(count: int) -> Array:
    """Give the (2 · count, count) matrix of linear interpolation."""
    places = np.minimum(np.arange(2 * count) / 2, count - 1)
    return np.maximum(1 - abs(places[:, None] - np.arange(count)), 0).astype(np.float32)
