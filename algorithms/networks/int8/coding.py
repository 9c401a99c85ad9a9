"""What bytes stand for. A map's value is (byte − zero) · step; a weight's is whole · scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from algorithms.formats.archives import read_arrays, write_arrays
from algorithms.formats.folders import RESOURCES
from algorithms.pipeline import Array

FORMAT_VERSION = 1
TOP_BYTE, TOP_WEIGHT = 255, 127


@dataclass(frozen=True)
class Coding:
    """Of one map. Each channel has its own step, which the layers around it take into account."""

    steps: Array  # (channels,)
    zero: int
    means: Array  # (channels,) of its values, over the calibration pictures


@dataclass(frozen=True)
class WholeLayer:
    """A layer that reads bytes: output = (Σ (byte − zero) · weight + bias) · scale."""

    weights: Array  # (outputs, ...) int8
    bias: Array  # (outputs,) int32
    scales: Array  # (outputs,) float32


def codings_file(backbone: str) -> Path:
    return RESOURCES / "int8" / f"{backbone}.npz"


def write_codings(path: Path, codings: Mapping[str, Coding]) -> None:
    arrays = {
        "names": np.array([*codings]),
        "zeros": np.array([each.zero for each in codings.values()]),
        "channels": np.array([len(each.steps) for each in codings.values()]),
        "steps": np.concatenate([each.steps for each in codings.values()], dtype=np.float32),
        "means": np.concatenate([each.means for each in codings.values()], dtype=np.float16),
    }
    write_arrays(path, {"format_version": np.array(FORMAT_VERSION), **arrays})


def read_codings(path: Path) -> dict[str, Coding]:
    arrays = read_arrays(path)
    ends = np.cumsum(arrays["channels"])[:-1]
    steps, means = (np.split(arrays[name].astype(np.float32), ends) for name in ("steps", "means"))
    codings = map(Coding, steps, arrays["zeros"].tolist(), means)
    return dict(zip(arrays["names"].tolist(), codings, strict=True))


def round_layer(filters: Array, bias: Array, source: Coding) -> WholeLayer:
    """Round (outputs, inputs, ...) filters for the map that they read.

    What the rounding adds to an output on average is taken off its bias (Nagel et al. 2019).
    """
    taps = filters.reshape(*filters.shape[:2], -1)
    exact, scales = in_whole_units(taps * source.steps[:, None], bias)
    whole = np.rint(exact)
    drift = np.einsum("oit,i->o", whole - exact, source.means / source.steps)
    whole_bias = np.rint(bias / scales - drift).astype(np.int32)
    return WholeLayer(whole.astype(np.int8).reshape(filters.shape), whole_bias, scales)


def round_stem(filters: Array, bias: Array, mean: Array, spread: Array) -> WholeLayer:
    """Round (outputs, 3, size, size) filters, for the four bytes a pixel of `on_mean_colour`.

    Neighbouring pixels are nearly alike, so each tap's rounding error is handed on to the taps not
    yet rounded, as in GPTQ (Frantar et al. 2023). Rounded plainly, this one layer would add more
    error than all other weights together.
    """
    exact, scales = in_whole_units(filters / spread[:, None, None], bias)
    size = filters.shape[-1]
    by_place = 0.95 ** abs(np.arange(size)[:, None] - np.arange(size))
    by_colour = np.where(np.eye(3), 1, 0.85)
    correlation = np.kron(by_colour, np.kron(by_place, by_place))
    handing_on = np.linalg.cholesky(np.linalg.inv(correlation + 1e-4 * np.eye(len(correlation)))).T
    taps = exact.reshape(len(exact), -1).astype(np.float64)
    for tap, shares in enumerate(handing_on):
        error = taps[:, tap] - np.rint(taps[:, tap]).clip(-TOP_WEIGHT, TOP_WEIGHT)
        taps -= np.outer(error, shares / shares[tap])
    whole = np.rint(taps).reshape(filters.shape)
    whole_bias = np.rint(bias / scales - whole.sum(axis=(2, 3)) @ mean).astype(np.int32)
    return WholeLayer(np.insert(whole, 3, 0, axis=1).astype(np.int8), whole_bias, scales)


def in_whole_units(filters: Array, bias: Array) -> tuple[Array, Array]:
    """Scale each filter to reach ±127, unless its bias would then overflow. Gives the scales."""
    rows = filters.reshape(len(filters), -1)
    peaks = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    scales = np.maximum(peaks / TOP_WEIGHT, abs(bias) / 2**30 + 1e-20).astype(np.float32)
    return (rows / scales[:, None]).reshape(filters.shape), scales
