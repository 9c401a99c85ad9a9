"""The compiled cross-correlation, where DPM does most of its arithmetic.

Down the columns it uses Winograd's minimal filtering, F(3, 6): eight mixtures of the map's rows
meet eight mixtures of six filter rows, and mixing the products gives three rows of responses, in
8 multiplications where the plain way takes 18. A taller filter is several segments of six rows.
`anatomy.py` gives the same for one window with a plain dot product.
"""

from typing import NamedTuple

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, load, multiply_add, spread, store

GROUP = 6  # filters at a time
TILE, SEGMENT, MIXTURES = 3, 6, 8
_RUN = (
    64 if LANES == 16 else 16
)  # Positions at a time: the sums fill 24 of 32 registers, or 12 of 16.
_CHUNK = 640  # Positions whose mixtures are held at once, in the processor's cache.


def _powers(count: int) -> Array:
    """Give (8, count): what evaluates a polynomial at seven small numbers, and at infinity."""
    return np.r_[np.vander([0, 1, -1, 2, -2, 0.5, -0.5], count, True), np.eye(count)[-1:]]


FILTER_MIX = _powers(SEGMENT)
_MAP_MIX = np.linalg.inv(_powers(MIXTURES)).T.astype(np.float32, order="C")
_PRODUCT_MIX = _powers(TILE).T.astype(np.float32, order="C")


class _Rows(NamedTuple):
    values: Array
    first: int  # Where the first row starts in `values.flat`,
    apart: int  # and each further one.
    number: int


@kernel(inline="always")
def _mix_run(source: _Rows, shares: Array, target: _Rows, x: int, count: int) -> None:
    values, at, apart, last = source.values, source.first + x, source.apart, source.number - 1
    a, b = load(values, at, count), load(values, at + min(1, last) * apart, count)
    c = load(values, at + min(2, last) * apart, count)
    d = load(values, at + min(3, last) * apart, count)
    e = load(values, at + min(4, last) * apart, count)
    f = load(values, at + min(5, last) * apart, count)
    g = load(values, at + min(6, last) * apart, count)
    h = load(values, at + min(7, last) * apart, count)
    for row in range(target.number):
        own = shares[row]
        total = a * own[0] + b * own[1] + c * own[2] + d * own[3]
        total = total + (e * own[4] + f * own[5] + g * own[6] + h * own[7])
        store(target.values, target.first + x + row * target.apart, total)


@kernel(_nrt=False, fastmath={"contract"})
def _mix(source: _Rows, shares: Array, target: _Rows, length: int) -> None:
    """Multiply eight rows by a matrix. Any that are missing cancel out, so the last stands in."""
    if length < LANES:
        for x in range(length):
            _mix_run(source, shares, target, x, 1)
    else:
        for x in range(0, length, LANES):
            _mix_run(source, shares, target, min(x, length - LANES), LANES)


@kernel(_nrt=False)
def _multiply(values: Array, offsets: Array, weights: Array, count: int, out: Array) -> None:
    """out[g, f, i] = Σ over taps t of weights[g, t, f] · values.flat[offsets[t] + i]."""
    for start in range(0, count, _RUN):
        for group in range(len(weights)):
            a = b = c = d = e = f = spread(np.float32(0), _RUN)
            for tap in range(len(offsets)):
                run, own = load(values, start + offsets[tap], _RUN), weights[group, tap]
                a, b = multiply_add(run, own[0], a), multiply_add(run, own[1], b)
                c, d = multiply_add(run, own[2], c), multiply_add(run, own[3], d)
                e, f = multiply_add(run, own[4], e), multiply_add(run, own[5], f)
            at, apart = group * GROUP * out.shape[1] + start, out.shape[1]
            store(out, at, a)
            store(out, at + apart, b)
            store(out, at + 2 * apart, c)
            store(out, at + 3 * apart, d)
            store(out, at + 4 * apart, e)
            store(out, at + 5 * apart, f)


@kernel()
def correlate(
    cells: Array, weights: Array, width: int, top: int, bottom: int, left: int, right: int,
    out: Array,
) -> None:  # fmt: skip
    """Fill `out[:, top:bottom, left:right]` with the responses of filters `width` cells wide.

    `weights` is (8, groups, taps, 6), with the taps by channel, then segment, then column.
    """
    channels, rows, cols = cells.shape
    segments, pitch = weights.shape[2] // (channels * width), right - left + width - 1
    chunk, beyond = max(_CHUNK // pitch, 1), (segments - 1) * SEGMENT // TILE  # in tiles
    length = ((chunk + beyond) * pitch + width) // _RUN * _RUN + 2 * _RUN + LANES
    mixed = np.zeros((MIXTURES, channels, length), np.float32)
    products = np.empty((MIXTURES, weights.shape[1] * GROUP, length), np.float32)
    offsets = np.empty(weights.shape[2], np.int64)
    for tap in range(len(offsets)):
        down = tap // width % segments * SEGMENT // TILE
        offsets[tap] = tap // (segments * width) * length + down * pitch + tap % width
    for first in range(top, bottom, chunk * TILE):
        tiles = min(chunk, -(-(bottom - first) // TILE))
        for channel in range(channels):
            for tile in range(tiles + beyond):
                row = min(first + tile * TILE, rows - 1)
                source = _Rows(cells, (channel * rows + row) * cols + left, cols, rows - row)
                target = _Rows(mixed, channel * length + tile * pitch, channels * length, MIXTURES)
                _mix(source, _MAP_MIX, target, pitch)
        for mixture in range(MIXTURES):
            _multiply(mixed[mixture], offsets, weights[mixture], tiles * pitch, products[mixture])
        for number in range(len(out)):
            for tile in range(tiles):
                row, (_, height, apart) = first + tile * TILE, out.shape
                source = _Rows(products, number * length + tile * pitch, products[0].size, MIXTURES)
                at = (number * height + row) * apart + left
                _mix(
                    source,
                    _PRODUCT_MIX,
                    _Rows(out, at, apart, min(bottom - row, TILE)),
                    right - left,
                )
