"""Compiled loops that pool votes into blocks. The plain version is `block_histograms`.

The weights are separable, so each row of pixels is pooled across just once, and then added to
every cell row that it reaches. A column of pixels, one cell wide, has several uses: one for each
cell of each block over it. A vote is added to all of them, in both its bins, as one short vector.
"""

import numpy as np

from algorithms.hog.kernels import ANY_ORDER, f32, index
from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, store

USES = 4  # that are added at once
BOTH_BINS = 2 * USES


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


@kernel(_nrt=False, fastmath=ANY_ORDER)
def _pool_across(to: Array, votes: Array, shares: Array, pooled: Array) -> None:
    """Add a row's votes to (columns, bins + 1, USES). The spare bin stands for bin 0.

    `shares` is (pixels of a column, 3, USES): each one's weights, between two rows of zeros.
    """
    step, low_votes, high_votes = len(shares), votes[0], votes[1]
    for x in range(step):
        for_high, for_low = load(shares[x], 0, BOTH_BINS), load(shares[x], USES, BOTH_BINS)
        start = index(0)
        for col in range(index(x), index(len(to)), index(step)):
            at = start + to[col]
            lower = load(pooled, at, BOTH_BINS) + for_low * low_votes[col]
            store(pooled, at, lower + for_high * high_votes[col])
            start += index(pooled[0].size)


@kernel(_nrt=False)
def _join_columns(total: Array, spans: int, down: int, blocks: Array) -> None:
    """Add up the columns of each block, in cell row `down` of (cols, cells, cells, bins)."""
    cols, cells, _, bins = blocks.shape
    for use in range(spans * cells):
        columns, lane = total[use // USES, use // cells :], index(use % USES)
        cell_row, cell_col = index(down), index(use % cells)
        for each in range(bins + 1):
            source, target = index(each), index(each % bins)
            for col in range(index(cols)):
                blocks[col, cell_row, cell_col, target] += columns[col, source, lane]


@kernel(fastmath=ANY_ORDER)
def pool_votes(
    magnitude: Array, orientation: Array, top: int, left: int, step: int, weights: Array,
    span: int, soft: bool, out: Array,
) -> None:  # fmt: skip
    """Sum weighted votes into `out`: zeroed (block rows, block cols, cells, cells, bins).

    Blocks start at (top, left) and lie `step` apart. `weights` is (cells, pixels) along one side
    of a block, which spans whole steps.
    """
    block_rows, block_cols, cells, _, bins = out.shape
    spans = weights.shape[1] // step
    groups, columns = -(-spans * cells // USES), block_cols - 1 + spans
    shares = np.zeros((groups, step, 3, USES), f32)
    for cell in range(cells):
        for x in range(spans * step):
            use = x // step * cells + cell
            shares[use // USES, x % step, 1, use % USES] = weights[cell, x]
    to, votes = np.empty(columns * step, np.uint32), np.empty((2, columns * step), f32)
    pooled = np.empty((groups, columns, bins + 1, USES), f32)
    totals = np.zeros((spans, cells, *pooled.shape), f32)  # For the rows of blocks that are open.
    flat_pooled, flat_totals = pooled.reshape(-1), totals.reshape(spans, cells, -1)
    for y in range((block_rows - 1 + spans) * step):
        row = magnitude[top + y, left:], orientation[top + y, left:]
        _split_votes(row[0], row[1], span, bins, soft, to, votes)
        flat_pooled[:] = 0
        for group in range(groups):
            _pool_across(to, votes, shares[group], pooled[group])
        for block in range(max(y // step - spans + 1, 0), min(y // step + 1, block_rows)):
            for cell in range(cells):
                weight, total = weights[cell, y - block * step], flat_totals[block % spans, cell]
                if weight != 0:
                    for item in range(index(len(total))):
                        total[item] += weight * flat_pooled[item]
                if y == (block + spans) * step - 1:
                    _join_columns(totals[block % spans, cell], spans, cell, out[block])
                    total[:] = 0
