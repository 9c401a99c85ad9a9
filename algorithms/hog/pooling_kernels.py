"""Compiled loops that pool votes into blocks. The plain version is `block_histograms`.

A square of pixels, one cell wide, has several uses: one for each cell of each block over it. A
vote is added to all of them, in both its bins, as two short vectors. Once a row of squares has
its votes, each use is added to its block.
"""

from itertools import product

import numpy as np

from algorithms.hog.kernels import f32, index
from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, multiply_add, prefetch, spread, store
from algorithms.pipeline.memory import aligned_empty

USES = 16  # that a vote is added to at once
STRIP = 32  # Squares that collect votes at a time, so that they stay in the processor's cache.
_CELLS = 4  # of a block, that are added to at once


def plan_uses(weights: Array, step: int) -> tuple[Array, Array]:
    """Give each pixel's shares, (groups, step, step, USES), and where each four uses belong.

    That is how many steps up and back their block starts, and their first cell. `weights` is
    (cells, pixels) along a block's side, which spans whole steps.
    """
    cells, spans = len(weights), weights.shape[1] // step
    along = weights.reshape(cells, spans, step)
    both = np.einsum("auy,bvx->yxuvab", along, along).reshape(step, step, spans**2, cells**2)
    both = np.pad(both, ((0, 0),) * 3 + ((0, -(cells**2) % _CELLS),)).reshape(step, step, -1)
    both = np.pad(both, ((0, 0),) * 2 + ((0, -both.shape[2] % USES),)).reshape(step, step, -1, USES)
    uses = np.array(list(product(range(spans), range(spans), range(0, cells**2, _CELLS))))
    return np.moveaxis(both, 2, 0).astype(f32, order="C"), uses


def pooling_room(step: int, bins: int) -> tuple[Array, Array, Array]:
    squares = aligned_empty((STRIP, bins + 1, USES))
    return np.empty(STRIP * step, np.uint32), np.empty((2, STRIP * step), f32), squares


@kernel(_nrt=False)
def _split_votes(
    magnitude: Array, orientation: Array, span: int, bins: int, soft: bool, to: Array, votes: Array
) -> None:
    """For one row of pixels, fill in where each one's lower bin is, and the (2, cols) votes."""
    count, width, shift = f32(bins), f32(span), f32(0.5 if soft else 0)
    low_votes, high_votes = votes[0], votes[1]
    for col in range(index(len(to))):
        position = orientation[col] * count / width - shift
        low = np.floor(position)
        share = position - low if soft else f32(0)
        low = low + count if low < 0 else low
        low = low - count if low >= count else low
        to[col] = np.int32(low * f32(USES) if low < count else f32(0))
        low_votes[col] = magnitude[col] * (f32(1) - share)
        high_votes[col] = magnitude[col] * share


@kernel(_nrt=False)
def _add_votes(to: Array, votes: Array, shares: Array, squares: Array, size: int) -> None:
    """Add a row's votes to `squares` of `size` entries: (bins + 1, USES). The spare bin is bin 0.

    `shares` is (pixels of a square's row, USES).
    """
    step, low_votes, high_votes = len(shares), votes[0], votes[1]
    for x in range(step):
        share, start = load(shares, x * USES, USES), index(0)
        for col in range(index(x), index(len(to)), index(step)):
            low, high = start + to[col], start + to[col] + index(USES)
            store(squares, low, multiply_add(share, low_votes[col], load(squares, low, USES)))
            store(squares, high, multiply_add(share, high_votes[col], load(squares, high, USES)))
            start += index(size)


@kernel(_nrt=False)
def _add_uses(squares: Array, row: int, first: int, count: int, uses: Array, out: Array) -> None:
    """Add `count` squares from [row, first] on to their blocks, for a group of uses."""
    rows, cols, bins, cells, _ = out.shape
    for number, (up, back, cell) in enumerate(uses):
        if not 0 <= row - up < rows:
            continue
        for each in range(bins + 1):
            for col in range(max(first - back, 0), min(first + count - back, cols)):
                source = ((col + back - first) * (bins + 1) + each) * USES + number * _CELLS
                at = (((row - up) * cols + col) * bins + each % bins) * cells * cells + cell
                store(out, at, load(out, at, _CELLS) + load(squares, source, _CELLS))


@kernel(_nrt=False)
def pool_votes(
    magnitude: Array, orientation: Array, top: int, left: int, shares: Array, uses: Array,
    span: int, soft: bool, room: tuple[Array, Array, Array], out: Array,
) -> None:  # fmt: skip
    """Sum weighted votes into `out`: zeroed (block rows, block cols, bins, cells, cells).

    Blocks start at (top, left). `shares` and `uses` are from `plan_uses`, and `room` is from
    `pooling_room`. Zeros are added to up to three entries beyond `out`.
    """
    (rows, cols, bins, _, _), (to, votes, squares), step = out.shape, room, shares.shape[1]
    further, size = uses[-1, 0], (bins + 1) * USES
    for row in range(rows + further):
        for first in range(0, cols + further, STRIP):
            count = min(STRIP, cols + further - first)
            places, x = to[: count * step], left + first * step
            for group in range(len(shares)):
                for at in range(0, count * size, USES):
                    store(squares, at, spread(f32(0), USES))
                for y in range(step):
                    line = top + row * step + y
                    strengths, angles = magnitude[line, x:], orientation[line, x:]
                    for ahead in range(len(places), 2 * len(places), 16):  # The next strip.
                        prefetch(magnitude, line * magnitude.shape[1] + x + ahead)
                        prefetch(orientation, line * magnitude.shape[1] + x + ahead)
                    _split_votes(strengths, angles, span, bins, soft, places, votes)
                    _add_votes(places, votes, shares[group, y], squares, size)
                own = uses[group * USES // _CELLS : (group + 1) * USES // _CELLS]
                _add_uses(squares, row, first, count, own, out)
