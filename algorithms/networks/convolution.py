"""Layers that slide a window over (..., rows, cols, channels) maps.

A convolution is a dense layer on each window, so its weight is (size · size · inputs, outputs).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from algorithms.networks.autodiff import Values, record, value_of
from algorithms.networks.int8.layers import to_bytes, whole_matrix
from algorithms.networks.layers import dense
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Window:
    size: int
    stride: int = 1
    padding: int = 0  # Cells of zeros all round the map.
    dilation: int = 1  # Cells between its taps.

    def over(self, padded: Array) -> Array:
        """View contiguous maps as (..., rows, cols, size, size, channels), without a copy."""
        *batch, rows, cols, channels = padded.shape
        *by_batch, by_row, by_col, by_channel = padded.strides
        span = self.dilation * (self.size - 1) + 1
        places = (rows - span) // self.stride + 1, (cols - span) // self.stride + 1
        by_place = by_row * self.stride, by_col * self.stride
        by_tap = by_row * self.dilation, by_col * self.dilation
        shape = (*batch, *places, self.size, self.size, channels)
        strides = (*by_batch, *by_place, *by_tap, by_channel)
        return np.ndarray(shape, padded.dtype, padded, strides=strides)


SAME_3X3 = Window(3, padding=1)


def patches(
    maps: Values | Array, window: Window = SAME_3X3, cells: Array | None = None, outside: int = 0
) -> Values:
    """Give (..., size, size, channels): what the window sees at each place.

    With `cells`, it visits only those places, which are distinct flat indices into the output.
    """
    *batch, rows, cols, channels = maps.shape
    edge, dtype = window.padding, value_of(maps).dtype
    shape = (*batch, rows + 2 * edge, cols + 2 * edge, channels)
    inside = np.s_[..., edge : edge + rows, edge : edge + cols, :]
    padded = np.full(shape, outside, dtype) if outside else np.zeros(shape, dtype)
    padded[inside] = value_of(maps)
    seen = window.over(padded)
    down, across = np.s_[:, :] if cells is None else np.divmod(cells, seen.shape[-4])

    def put_back(gradient: Array) -> Array:
        total = np.zeros(shape, dtype)
        windows = window.over(total)
        for y, x in np.ndindex(window.size, window.size):  # One tap never meets a cell twice.
            windows[..., y, x, :][..., down, across, :] += gradient[..., y, x, :]
        return total[inside]

    return record(np.ascontiguousarray(seen[..., down, across, :, :, :]), (maps, put_back))


def convolve(
    weights: Mapping[str, Values],
    name: str,
    maps: Values | Array,
    window: Window = SAME_3X3,
    cells: Array | None = None,
) -> Values:
    """A convolution, everywhere or only at some flat cells of its output."""
    if whole_matrix(weights, name):
        rounded = to_bytes(value_of(maps))
        codes: Array = patches(rounded.codes, window, cells, outside=rounded.zero)
        return dense(weights, name, replace(rounded, codes=codes.reshape(*codes.shape[:-3], -1)))
    seen: Values = patches(maps, window, cells)
    return dense(weights, name, seen.reshape(*seen.shape[:-3], window.size**2 * maps.shape[-1]))


def halve(weights: Mapping[str, Values], name: str, maps: Values) -> Values:
    """A 3x3 convolution on the odd rows and columns. An odd side also keeps its last."""
    rows, cols = (np.minimum(np.arange(1, side + 1, 2), side - 1) for side in maps.shape[-3:-1])
    return convolve(weights, name, maps, cells=rows[:, None] * maps.shape[-2] + cols)


def depthwise(
    weights: Mapping[str, Values], name: str, maps: Values, window: Window = SAME_3X3
) -> Values:
    """Convolve each channel with a filter of its own. The weight is (size · size, channels)."""
    products = _taps(maps, window) * weights[f"{name}.weight"]
    total: Values = products.sum(-2)
    return total + weights[f"{name}.bias"]


def max_pool(maps: Values, window: Window) -> Values:
    """Keep each window's largest value. The gradient goes to the first cell that has it."""
    taps = _taps(maps, window)

    def to_winners(gradient: Array) -> Array:
        winners = value_of(taps).argmax(axis=-2, keepdims=True)
        return np.where(np.arange(window.size**2)[:, None] == winners, gradient[..., None, :], 0)

    return record(value_of(taps).max(axis=-2), (taps, to_winners))


def _taps(maps: Values, window: Window) -> Values:
    seen: Values = patches(maps, window)
    return seen.reshape(*seen.shape[:-3], window.size**2, maps.shape[-1])
