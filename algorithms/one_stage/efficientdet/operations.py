"""What a BiFPN does to one picture's (rows, cols, channels) maps, forwards and backwards."""

from collections.abc import Mapping

import numpy as np

from algorithms.networks.autodiff import Values, record, value_of
from algorithms.networks.layers import dense
from algorithms.one_stage.efficientdet import kernels
from algorithms.pipeline import Array


def separable(weights: Mapping[str, Values], name: str, maps: Values) -> Values:
    """A depthwise separable convolution: 3x3 on each channel alone, then 1x1 across them."""
    return dense(weights, f"{name}.across", depthwise_3x3(weights, f"{name}.alone", maps))


def depthwise_3x3(weights: Mapping[str, Values], name: str, maps: Values) -> Values:
    taps, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    values, filters = value_of(maps), value_of(taps)

    def filtered(source: Array, filters: Array, start: Array) -> Array:
        result = np.empty(source.shape, source.dtype)
        kernels.filter_channels(np.ascontiguousarray(source), filters, start, result)
        return result

    def at_maps(gradient: Array) -> Array:
        return filtered(gradient, filters[::-1].copy(), np.zeros_like(value_of(bias)))

    def at_taps(gradient: Array) -> Array:
        total = np.zeros_like(filters)
        kernels.tap_gradients(values, np.ascontiguousarray(gradient), total)
        return total

    return record(
        filtered(values, filters, value_of(bias)),
        (maps, at_maps),
        (taps, at_taps),
        (bias, lambda gradient: gradient.sum(axis=0).sum(axis=0)),
    )


def shrink(maps: Values) -> Values:
    """Max pooling: keep the largest of each 2x2 block. An odd side also keeps its last cells."""
    values = value_of(maps)
    pooled = values[::2, ::2].copy()
    kernels.pool_blocks(values, pooled)

    def at_maps(gradient: Array) -> Array:
        spread = np.empty(values.shape, values.dtype)
        kernels.to_winners(values, pooled, gradient.copy(), spread)
        return spread

    return record(pooled, (maps, at_maps))


def enlarge(maps: Values, rows: int, cols: int) -> Values:
    """Nearest-neighbour upsampling: copy each cell into a 2x2 block, as far as rows and cols."""

    def at_maps(gradient: Array) -> Array:
        sums = np.zeros(maps.shape, gradient.dtype)
        kernels.sum_blocks(np.ascontiguousarray(gradient), sums)
        return sums

    wider = value_of(maps).take(np.arange(cols) // 2, axis=1)
    return record(wider.take(np.arange(rows) // 2, axis=0), (maps, at_maps))
