"""Compiled loops. The plain versions are `plain_gradients`, `block_histograms`, `normalise`
and `explain_window`.

Indices are unsigned where it matters: a signed one might count from the end, and the test for
that keeps a loop out of the vector registers.
"""

import math

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, store

Pair = tuple[float, float]
Three = tuple[Array, ...]
f32, index = np.float32, np.uint64
ANY_ORDER = {"reassoc", "contract", "nsz"}  # Sums may be regrouped. Never where ties are broken.
USES = 4  # Weighted copies of a vote that are added at once.
NORMS = ("L1", "L1-sqrt", "L2", "L2-Hys")
L1, L1_SQRT, L2, L2_HYS = range(4)
# OpenCV's arctangent of t in [0, 1]: the weights of t, t³, t⁵ and t⁷. It is within 0.01°.
ATAN_1, ATAN_3, ATAN_5, ATAN_7 = (
    f32(weight) * f32(180 / math.pi)
    for weight in (0.9997878412794807, -0.3258083974640975, 0.1555786518463281, -0.0443265555479213)
)
TINY = f32(np.finfo(np.float64).eps)


@kernel(_nrt=False)
def look_up_colours(pixels: Array, table: Array, red: Array, green: Array, blue: Array) -> None:
    """Put each channel of (n, 3 or 4) pixels through a table, into a flat array of its own."""
    for pixel in range(index(len(pixels))):
        first, second, third = pixels[pixel, 0], pixels[pixel, 1], pixels[pixel, 2]
        red[pixel], green[pixel], blue[pixel] = table[first], table[second], table[third]


@kernel(inline="always")
def _stronger(first: Pair, second: Pair) -> Pair:
    wins = second[0] * second[0] + second[1] * second[1] > first[0] * first[0] + first[1] * first[1]
    return (second[0] if wins else first[0]), (second[1] if wins else first[1])


@kernel()
def strongest_gradients(for_dx: Three, for_dy: Three, behind: int, dx: Array, dy: Array) -> None:
    """Difference three flat channels, which have a border of 1, and keep the strongest."""
    rows, cols = dx.shape
    (red_x, green_x, blue_x), (red_y, green_y, blue_y) = for_dx, for_dy
    line, back = index(cols + 2), index(behind)
    for row in range(rows):
        start, row_dx, row_dy = index((row + 1) * (cols + 2) + 1), dx[row], dy[row]
        for col in range(index(cols)):
            here = start + index(col)
            right, left, below, above = (
                here + index(1),
                here - back,
                here + line,
                here - back * line,
            )
            red = red_x[right] - red_x[left], red_y[below] - red_y[above]
            green = green_x[right] - green_x[left], green_y[below] - green_y[above]
            blue = blue_x[right] - blue_x[left], blue_y[below] - blue_y[above]
            row_dx[col], row_dy[col] = _stronger(_stronger(red, green), blue)


@kernel()
def to_polar(dx: Array, dy: Array, magnitude: Array, orientation: Array) -> None:
    """All are flat. The angle comes from the polynomial, by symmetry from the first octant."""
    for pixel in range(index(len(dx))):
        across, down = dx[pixel], dy[pixel]
        wide, tall = abs(across), abs(down)
        ratio = (tall if wide >= tall else wide) / ((wide if wide >= tall else tall) + TINY)
        square = ratio * ratio
        angle = (((ATAN_7 * square + ATAN_5) * square + ATAN_3) * square + ATAN_1) * ratio
        angle = angle if wide >= tall else f32(90) - angle
        angle = f32(180) - angle if across < 0 else angle
        angle = f32(360) - angle if down < 0 else angle
        orientation[pixel] = angle if angle < 360 else f32(0)
        magnitude[pixel] = math.sqrt(across * across + down * down)


@kernel()
def _split_votes(
    magnitude: Array, orientation: Array, span: int, bins: int, soft: bool, uses: int,
    to: Array, votes: Array,
) -> None:  # fmt: skip
    """For one row of pixels, fill in (2, cols) bins voted for, times `uses`, and the votes."""
    count, width, shift = f32(bins), f32(span), f32(0.5 if soft else 0)
    low_bins, high_bins, low_votes, high_votes = to[0], to[1], votes[0], votes[1]
    for col in range(index(len(low_bins))):
        position = orientation[col] * count / width - shift
        low = np.floor(position)
        share = position - low if soft else f32(0)
        low = low + count if low < 0 else low
        low = low - count if low >= count else low
        low = low if low < count else f32(0)
        low_bins[col] = np.int32(low * f32(uses))
        high_bins[col] = np.int32((low + f32(1)) * f32(uses) if low + f32(1) < count else f32(0))
        low_votes[col] = magnitude[col] * (f32(1) - share)
        high_votes[col] = magnitude[col] * share


@kernel(_nrt=False, fastmath=ANY_ORDER)
def _pool_across(to: Array, votes: Array, shares: Array, bins: int, pooled: Array) -> None:
    """Add a row's votes to flat `pooled`: (columns, bins, uses). `shares` is (step, uses)."""
    step, uses = shares.shape
    low_bins, high_bins, low_votes, high_votes = to[0], to[1], votes[0], votes[1]
    for first in range(0, uses, USES):
        for x in range(step):
            share, start = load(shares, x * uses + first, USES), index(first)
            for col in range(index(x), index(len(low_bins)), index(step)):
                low, high = start + low_bins[col], start + high_bins[col]
                store(pooled, low, load(pooled, low, USES) + share * low_votes[col])
                store(pooled, high, load(pooled, high, USES) + share * high_votes[col])
                start += index(bins * uses)


@kernel(_nrt=False)
def _join_columns(total: Array, spans: int, uses: int, down: int, blocks: Array) -> None:
    """Add up the columns of each block, in cell row `down` of (cols, cells, cells, bins)."""
    cols, cells, _, bins = blocks.shape
    for across in range(cells):
        for span in range(spans):
            at = index(span * bins * uses + span * cells + across)
            for col in range(index(cols)):
                for each in range(index(bins)):
                    blocks[col, index(down), index(across), each] += total[at]
                    at += index(uses)


@kernel(fastmath=ANY_ORDER)
def pool_votes(
    magnitude: Array, orientation: Array, top: int, left: int, step: int, weights: Array,
    span: int, soft: bool, out: Array,
) -> None:  # fmt: skip
    """Sum weighted votes into `out`: zeroed (block rows, block cols, cells, cells, bins).

    Blocks start at (top, left) and lie `step` apart. `weights` is (cells, pixels) along one side
    of a block, which spans whole steps. The weights are separable, so each row of pixels is
    pooled across just once, and then added to every cell row that it reaches. A column of `step`
    pixels has several uses, one for each cell of each block over it; they are added together.
    """
    block_rows, block_cols, cells, _, bins = out.shape
    spans = weights.shape[1] // step
    uses, columns = -(-spans * cells // USES) * USES, block_cols - 1 + spans
    shares = np.zeros((step, uses), f32)
    for cell in range(cells):
        for x in range(spans * step):
            shares[x % step, x // step * cells + cell] = weights[cell, x]
    to, votes = np.empty((2, columns * step), np.uint32), np.empty((2, columns * step), f32)
    pooled = np.empty(columns * bins * uses, f32)
    totals = np.zeros((spans, cells, len(pooled)), f32)  # For the rows of blocks that are open.
    for y in range((block_rows - 1 + spans) * step):
        row = magnitude[top + y, left:], orientation[top + y, left:]
        _split_votes(row[0], row[1], span, bins, soft, uses, to, votes)
        pooled[:] = 0
        _pool_across(to, votes, shares, bins, pooled)
        for block in range(max(y // step - spans + 1, 0), min(y // step + 1, block_rows)):
            for cell in range(cells):
                weight, total = weights[cell, y - block * step], totals[block % spans, cell]
                if weight != 0:
                    for item in range(index(len(pooled))):
                        total[item] += weight * pooled[item]
                if y == (block + spans) * step - 1:
                    _join_columns(total, spans, uses, cell, out[block])
                    total[:] = 0


@kernel(fastmath=ANY_ORDER)
def normalise_blocks(
    blocks: Array, norm: int, clip: float, epsilons: Pair, rooted: bool, norms: Array
) -> None:
    """Normalise (blocks, values) in place, and note each block's norm before that."""
    size, first, second, cap = index(blocks.shape[1]), f32(epsilons[0]), f32(epsilons[1]), f32(clip)
    for number in range(len(blocks)):
        block, total = blocks[number], f32(0)
        for item in range(size):
            total += block[item] * (block[item] if norm >= L2 else f32(1))
        norms[number] = math.sqrt(total) if norm >= L2 else total
        divisor = math.sqrt(total + first * first) if rooted else norms[number] + first
        gain, total = f32(1) / divisor, f32(0)
        if norm == L2_HYS:
            for item in range(size):
                value = block[item] * gain
                value = value if value < cap else cap
                block[item] = value
                total += value * value
            divisor = math.sqrt(total + second * second) if rooted else math.sqrt(total) + second
            gain = f32(1) / divisor
        for item in range(size):
            block[item] *= gain
        if norm == L1_SQRT:
            for item in range(size):
                block[item] = math.sqrt(block[item])


@kernel(fastmath=ANY_ORDER)
def correlate(blocks: Array, weights: Array, step: int, size: int, scores: Array) -> None:
    """Add each window's dot product to `scores`. Windows lie `step` blocks of `size` values apart.

    A row of `blocks` or `weights` is a whole row of blocks, so a window's row is one run of memory.
    Four windows go at a time, to load each weight once for all four.
    """
    rows, cols = scores.shape
    for row in range(rows):
        for col in range(0, cols, 4):
            last = cols - 1
            start_a, start_b = index(col * step * size), index(min(col + 1, last) * step * size)
            start_c = index(min(col + 2, last) * step * size)
            start_d = index(min(col + 3, last) * step * size)
            sum_a = sum_b = sum_c = sum_d = f32(0)
            for down in range(len(weights)):
                values, factors = blocks[row * step + down], weights[down]
                for item in range(index(len(factors))):
                    sum_a += factors[item] * values[start_a + item]
                    sum_b += factors[item] * values[start_b + item]
                    sum_c += factors[item] * values[start_c + item]
                    sum_d += factors[item] * values[start_d + item]
            sums = (sum_a, sum_b, sum_c, sum_d)
            for window in range(min(4, cols - col)):
                scores[row, col + window] += sums[window]
