"""What lies between an EfficientNet's 1x1 convolutions, on contiguous (rows, cols, channels) maps.

`efficientnet_graph.inverted_residual` is the plain form.
"""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, store

WIDE = 16  # Channels at a time. Every block has a multiple of it.
_F = np.float32


@kernel(fastmath=True)
def swish(values: Array, into: Array) -> None:
    """x · σ(x) = x/2 · (1 + tanh(x/2)) on flat arrays. The Padé fraction is tanh within 0.0001."""
    for at in range(len(into)):
        half = values[at] * _F(0.5)
        x = min(max(half, _F(-4.97)), _F(4.97))
        square = x * x
        above = x * (_F(135135) + square * (_F(17325) + square * (_F(378) + square)))
        below = _F(135135) + square * (_F(62370) + square * (_F(3150) + square * _F(28)))
        into[at] = half + half * above / below


@kernel()
def _aligned_zeros(count: int) -> Array:
    """They start on a cache line, so that no WIDE of them lie across two."""
    spare = np.zeros(count + WIDE, np.float32)
    start = (WIDE - np.int64(spare.ctypes.data) // 4 % WIDE) % WIDE
    return spare[start : start + count]


@kernel(fastmath=True)
def _filter_row(
    recent: Array, starts: Array, taps: Array, bias: Array, stride: int, line: Array
) -> None:
    """Fill a flat row of the output, four cells at a time, from rows that begin at `starts`."""
    size, channels = len(starts), len(bias)
    gap = stride * channels
    for cell in range(0, len(line), 4 * channels):
        for channel in range(0, channels, WIDE):
            first = second = third = fourth = load(bias, channel, WIDE)
            for y in range(size):
                for x in range(size):
                    tap = load(taps, (y * size + x) * channels + channel, WIDE)
                    at = starts[y] + cell * stride + x * channels + channel
                    first = first + load(recent, at, WIDE) * tap
                    second = second + load(recent, at + gap, WIDE) * tap
                    third = third + load(recent, at + 2 * gap, WIDE) * tap
                    fourth = fourth + load(recent, at + 3 * gap, WIDE) * tap
            store(line, cell + channel, first)
            store(line, cell + channel + channels, second)
            store(line, cell + channel + 2 * channels, third)
            store(line, cell + channel + 3 * channels, fourth)


@kernel(fastmath=True)
def filter_swished(
    sums: Array, taps: Array, bias: Array, stride: int, missing: int, filtered: Array, totals: Array
) -> None:
    """Swish, a depthwise convolution with (size, size, channels) taps, and swish again.

    It works on a band of rows. Above `sums`, `missing` rows of padding stand in; below, as many as
    it takes. Each row's sums are added to (rows, channels) `totals`.
    """
    size, (rows, cols, channels) = len(taps), sums.shape
    edge, length, in_fours = size // 2, cols * channels, (filtered.shape[1] + 3) // 4 * 4
    pitch = (in_fours * stride + 2 * edge) * channels
    recent = _aligned_zeros(size * pitch)  # The last rows, swished and padded, in a ring.
    line, starts = _aligned_zeros(in_fours * channels), np.empty(size, np.int64)
    ready = 0
    for row in range(len(filtered)):
        top = row * stride
        for padded_row in range(ready, top + size):
            start = padded_row % size * pitch + edge * channels
            inside = recent[start : start + length]
            if missing <= padded_row < rows + missing:
                swish(sums[padded_row - missing].reshape(length), inside)
            else:
                for at in range(length):
                    inside[at] = 0
        ready = top + size
        for y in range(size):
            starts[y] = (top + y) % size * pitch
        _filter_row(recent, starts, taps, bias, stride, line)
        own = filtered[row].reshape(filtered[row].size)
        swish(line, own)
        for channel in range(0, channels, WIDE):
            total = load(totals, row * channels + channel, WIDE)
            for at in range(channel, len(own), channels):
                total = total + load(own, at, WIDE)
            store(totals, row * channels + channel, total)


@kernel(fastmath=True)
def round_channels(maps: Array, factors: Array, zero: int, codes: Array) -> None:
    """Give the nearest byte to value · factor + zero, with a factor for each channel."""
    rows, cols, channels = maps.shape
    length = cols * channels
    along = np.empty(length, np.float32)
    for col in range(cols):
        for channel in range(channels):
            along[col * channels + channel] = factors[channel]
    for row in range(rows):
        own, into = maps[row].reshape(length), codes[row].reshape(length)
        for at in range(length):
            level = own[at] * along[at] + _F(zero + 0.5)
            into[at] = np.uint8(np.int32(min(max(level, _F(0)), _F(255))))
