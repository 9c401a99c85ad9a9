"""A head's large layers in int8. They need no calibration, so a user's own head runs too.

Each input is rounded to 256 levels over the range that it has on this picture. Small layers
stay in float32.
"""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from algorithms.networks.int8.coding import TOP_BYTE, WholeLayer, in_whole_units
from algorithms.pipeline import Array
from algorithms.pipeline.clock import pause_clock, resume_clock
from algorithms.pipeline.progress import THREADS

LARGE = 100_000  # weights


@dataclass(frozen=True)
class Bytes:
    """Values that are (byte − zero) · step."""

    codes: Array  # uint8
    step: float
    zero: int = 0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    def reshape(self, *shape: int) -> "Bytes":
        return replace(self, codes=self.codes.reshape(shape))

    def values(self) -> Array:
        return (self.codes.astype(np.float32) - self.zero) * np.float32(self.step)


@dataclass(frozen=True)
class WholeMatrix:
    """A dense layer whose weights are whole · scale."""

    whole: Array  # (inputs, outputs) as `operators.stored_weights` gives them
    scales: Array  # (outputs,)
    bias: Array  # (outputs,) float32
    session: Any

    def __call__(self, inputs: Bytes) -> Array:
        """Multiply along the last axis. The sums are exact, and come out as float32."""
        rows = inputs.codes.reshape(-1, len(self.whole))
        given = {
            "bytes": rows,
            "weights": self.whole,
            "step": np.array(inputs.step, np.float32),
            "scales": self.scales,
            "zero": np.array(inputs.zero, np.uint8),
            "bias": self.bias,
        }
        return self.session.run(None, given)[0].reshape(*inputs.codes.shape[:-1], len(self.bias))


class Int8Weights(dict[str, Array]):
    """A head's weights, marked so that `dense` and `convolve` run its large layers in int8."""

    def __init__(self, weights: dict[str, Array], *, outputs_first: bool = False) -> None:
        super().__init__(weights)
        self.large: dict[str, WholeMatrix] = {}
        pause_clock()  # Rounding the weights, once, is no part of a step's time.
        for key, weight in weights.items():
            if weight.size >= LARGE and (name := key.removesuffix(".weight")) != key:
                filters = weight.reshape(len(weight), -1) if outputs_first else weight.T
                self.large[name] = round_matrix(filters, weights[f"{name}.bias"])
        resume_clock()


def whole_matrix(weights: object, name: str) -> WholeMatrix | None:
    """Give a layer's int8 form, if it is to run in that."""
    return weights.large.get(name) if isinstance(weights, Int8Weights) else None


def round_matrix(filters: Array, bias: Array) -> WholeMatrix:
    """`filters` is (outputs, inputs)."""
    exact, scales = in_whole_units(filters, bias)
    return as_matrix(WholeLayer(np.rint(exact), bias / scales, scales))


def as_matrix(layer: WholeLayer, threads: int = THREADS) -> WholeMatrix:
    """A convolution becomes a dense layer on each window, whose channels come last."""
    from algorithms.networks.int8 import operators  # ONNX is slow to import.

    signed = operators.signed_weights_are_exact()
    rows = np.moveaxis(layer.weights, 1, -1).reshape(len(layer.bias), -1)
    whole = np.ascontiguousarray(operators.stored_weights(rows, signed).T)
    bias = (layer.bias * layer.scales).astype(np.float32)
    return WholeMatrix(whole, layer.scales, bias, operators.open_multiplier(signed, threads))


def to_bytes(values: Array) -> Bytes:
    """Spread 256 levels over the range of float32 values, with 0 on one of them."""
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    step = max(high - low, 1e-20) / TOP_BYTE
    return in_steps(values, step, round(-low / step))


def in_steps(values: Array, step: float, zero: int = 0) -> Bytes:
    """Round values that lie within the 256 levels of a given step."""
    codes = cv2.convertScaleAbs(values.reshape(1, -1), alpha=1 / step, beta=zero)
    return Bytes(codes.reshape(values.shape), step, zero)
