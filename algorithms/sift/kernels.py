"""Compiled loops for the two histograms. `patches.py` has the plain versions, for one keypoint.

Each histogram is made in three passes: collect the pixels' differences, turn them into angles
and weights in vector registers, and drop the weights into their bins.
"""

import math
from typing import Any

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, store

ORIENTATION_BINS = 36
ORIENTATION_SIGMA = 1.5  # Of the Gaussian weight, in the keypoint's σ. It reaches three of these.
CELLS, BINS = 4, 8  # The descriptor: cells along a side, and directions in a cell.
CELL_WIDTH = 3.0  # In the keypoint's σ.

u64: Any = np.uint64  # An unsigned index needs no test for counting from the end.
f32: Any = np.float32
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1]], f32)  # x, then y, of four neighbouring cells
_VECTOR_MATHS = {"nnan", "nsz", "contract", "arcp"}


@kernel(fastmath=_VECTOR_MATHS)
def _to_polar(dx: Array, dy: Array, weights: Array, count: int) -> None:
    """Multiply `weights` by the magnitudes, and replace `dx` by the angles, in turns from 0 to 1.

    The arctangent is a polynomial, good to 0.001° (Abramowitz and Stegun, 4.4.47).
    """
    for k in range(u64(count)):
        x, y = dx[k], dy[k]
        t = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + f32(1e-20))
        s = t * t
        tail = f32(0.1801410) + s * (f32(-0.0851330) + s * f32(0.0208351))
        turns = t * (f32(0.9998660) + s * (f32(-0.3302995) + s * tail)) * f32(0.5 / math.pi)
        turns = f32(0.25) - turns if abs(y) > abs(x) else turns
        turns = f32(0.5) - turns if x < 0 else turns
        dx[k] = f32(1) - turns if y < 0 else turns
        weights[k] *= np.sqrt(x * x + y * y)


@kernel()
def _bell(radius: int, sigma: float) -> Array:
    bell = np.empty(2 * radius + 1, np.float32)
    for k in range(radius + 1):
        bell[radius - k] = bell[radius + k] = math.exp(-k * k / (2 * sigma * sigma))
    return bell


@kernel(fastmath=_VECTOR_MATHS)
def orientation_histograms(stack: Array, samples: Array, sigmas: Array, out: Array) -> None:
    """Add to (n, 36) `out`. Samples are (n, 4), and `sigmas` in samples of this octave."""
    _, rows, cols = stack.shape
    most, one = (2 * round(3 * ORIENTATION_SIGMA * sigmas.max()) + 1) ** 2, u64(1)
    dx, dy, weights = np.empty(most, f32), np.empty(most, f32), np.empty(most, f32)
    for point in range(len(samples)):
        image, row, col = stack[samples[point, 1]], samples[point, 2], samples[point, 3]
        radius = round(3 * ORIENTATION_SIGMA * sigmas[point])
        bell, count = _bell(radius, ORIENTATION_SIGMA * sigmas[point]), u64(0)
        for y in range(u64(max(row - radius, 1)), u64(min(row + radius + 1, rows - 1))):
            row_weight = bell[y + u64(radius - row)]
            for x in range(u64(max(col - radius, 1)), u64(min(col + radius + 1, cols - 1))):
                dx[count] = image[y, x + one] - image[y, x - one]
                dy[count] = image[y + one, x] - image[y - one, x]
                weights[count] = row_weight * bell[x + u64(radius - col)]
                count += one
        _to_polar(dx, dy, weights, count)
        for k in range(count):
            nearest = u64(np.int32(dx[k] * f32(ORIENTATION_BINS) + f32(0.5)))
            out[point, nearest if nearest < ORIENTATION_BINS else u64(0)] += weights[k]


@kernel(inline="always")
def _span(slope: float, shift: float, half: float, radius: int) -> tuple[float, float]:
    """Give the range of x in which |slope · x + shift| < half, within the radius."""
    slope = slope if abs(slope) > 1e-12 else 1e-12
    ends = (-half - shift) / slope, (half - shift) / slope
    return min(max(min(ends), -radius), radius + 1), max(min(max(ends), radius), -radius - 1)


@kernel(fastmath=_VECTOR_MATHS)
def descriptor_histograms(
    stack: Array, samples: Array, sigmas: Array, angles: Array, out: Array
) -> None:
    """Add to (n, 4, 4, 8) `out`. Each gradient is shared between 2x2 cells and 2 directions."""
    _, rows, cols = stack.shape
    half, one = (CELLS + 1) / 2, u64(1)  # Half a cell beyond the grid still counts towards it.
    most = (2 * round(CELL_WIDTH * sigmas.max() * half * math.sqrt(2)) + 1) ** 2
    dx, dy, weights = np.empty(most, f32), np.empty(most, f32), np.empty(most, f32)
    across, down = np.empty(most, f32), np.empty(most, f32)
    votes = np.empty((CELLS + 2, CELLS + 2, BINS + 1, 4), f32)  # With room to spill over.
    for point in range(len(samples)):
        image, row, col = stack[samples[point, 1]], samples[point, 2], samples[point, 3]
        width = CELL_WIDTH * sigmas[point]
        radius = round(width * half * math.sqrt(2))
        cos, sin = math.cos(angles[point]) / width, math.sin(angles[point]) / width
        bell, count = _bell(radius, width * CELLS / 2), u64(0)
        for i in range(max(-radius, 1 - row), min(radius + 1, rows - 1 - row)):
            along, athwart = _span(cos, i * sin, half, radius), _span(-sin, i * cos, half, radius)
            first = max(math.ceil(max(along[0], athwart[0])), 1 - col)
            last = min(math.floor(min(along[1], athwart[1])), cols - 2 - col)
            y, row_weight = u64(row + i), bell[i + radius]
            for j in range(first, last + 1):
                x = u64(col + j)
                dx[count] = image[y, x + one] - image[y, x - one]
                dy[count] = image[y + one, x] - image[y - one, x]
                weights[count] = row_weight * bell[u64(j + radius)]
                across[count] = f32(j) * f32(cos) + f32(i * sin + half)
                down[count] = f32(i * cos + half) - f32(j) * f32(sin)
                count += one
        _to_polar(dx, dy, weights, count)
        _share_out(across, down, dx, weights, count, f32(angles[point] / (2 * math.pi)), votes)
        for r in range(CELLS):
            for c in range(CELLS):
                for b in range(BINS + 1):
                    above = votes[r, c, b, 3] + votes[r, c + 1, b, 2]
                    beside = votes[r + 1, c, b, 1] + votes[r + 1, c + 1, b, 0]
                    out[point, r, c, b % BINS] += above + beside


@kernel(fastmath=_VECTOR_MATHS)
def _share_out(
    across: Array, down: Array, turns: Array, weights: Array, count: int, own: float, votes: Array
) -> None:
    """Set `votes[row, col, bin]` to what the pixels between four cells give to each of them."""
    places = np.empty(count, np.uint32)
    for k in range(u64(count)):  # Leave only the fractions in `across`, `down` and `turns`.
        direction = (own - turns[k] + f32(2)) * f32(BINS)
        r, c, b = np.int32(down[k]), np.int32(across[k]), np.int32(direction)
        down[k], across[k], turns[k] = down[k] - f32(r), across[k] - f32(c), direction - f32(b)
        places[k] = 4 * ((r * (CELLS + 2) + c) * (BINS + 1) + (b & (BINS - 1)))
    votes[:] = 0
    right, lower = load(_CORNERS, 0, 4), load(_CORNERS, 4, 4)
    right_slope, lower_slope = right * 2 - 1, lower * 2 - 1
    left, upper = right - right_slope, lower - lower_slope
    for k in range(u64(count)):
        shares = (left + right_slope * across[k]) * (upper + lower_slope * down[k]) * weights[k]
        onwards, at = shares * turns[k], u64(places[k])
        store(votes, at, load(votes, at, 4) + (shares - onwards))
        store(votes, at + u64(4), load(votes, at + u64(4), 4) + onwards)
