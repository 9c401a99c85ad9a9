"""Compiled loops. The plain versions are `plain_gradients`, `normalise` and `explain_window`.

Indices are unsigned where it matters: a signed one might count from the end, and the test for
that keeps a loop out of the vector registers.
"""

import math

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, load, multiply_add, spread, total
from algorithms.pipeline.resizing import mirrored_place

Pair = tuple[float, float]
Three = tuple[Array, ...]
f32, index = np.float32, np.uint64
ANY_ORDER = {"reassoc", "contract", "nsz"}  # Sums may be regrouped. Never where ties are broken.
NORMS = ("L1", "L1-sqrt", "L2", "L2-Hys")
L1, L1_SQRT, L2, L2_HYS = range(4)
# OpenCV's arctangent of t in [0, 1]: the weights of t, t³, t⁵ and t⁷. It is within 0.01°.
ATAN_1, ATAN_3, ATAN_5, ATAN_7 = (
    f32(weight) * f32(180 / math.pi)
    for weight in (0.9997878412794807, -0.3258083974640975, 0.1555786518463281, -0.0443265555479213)
)
TINY = f32(np.finfo(np.float64).eps)


@kernel(inline="always")
def _stronger(first: Pair, second: Pair) -> Pair:
    wins = second[0] * second[0] + second[1] * second[1] > first[0] * first[0] + first[1] * first[1]
    return (second[0] if wins else first[0]), (second[1] if wins else first[1])


@kernel()
def strongest_gradients(for_dx: Three, for_dy: Three, behind: int, dx: Array, dy: Array) -> None:
    """Difference three flat channels, which have a border of 1, and keep the strongest."""
    rows, cols = dx.shape
    (red_x, green_x, blue_x), (red_y, green_y, blue_y) = for_dx, for_dy  # or the other way round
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


@kernel(_nrt=False)
def _root_row(planes: Array, row: int, from_col: Array, channels: Array) -> None:
    """Fill (3, n) `channels` with the square roots of a row, mirrored outwards."""
    border = index((len(from_col) - planes.shape[2]) // 2)
    for channel in range(3):
        line, pixels = channels[channel], planes[channel % len(planes), row]
        for col in range(index(len(pixels))):
            line[border + col] = math.sqrt(f32(pixels[col]))
        for left in range(border):
            right = index(len(line) - 1) - left
            line[left], line[right] = line[border + from_col[left]], line[border + from_col[right]]


@kernel(_nrt=False)
def _centred_row(above: Array, here: Array, below: Array, dx: Array, dy: Array) -> None:
    for left in range(index(len(dx))):
        col, right = left + index(1), left + index(2)
        red = here[0, right] - here[0, left], below[0, col] - above[0, col]
        green = here[1, right] - here[1, left], below[1, col] - above[1, col]
        blue = here[2, right] - here[2, left], below[2, col] - above[2, col]
        dx[left], dy[left] = _stronger(_stronger(blue, green), red)


@kernel()
def polar_gradients(
    planes: Array, padding: int, top: int, dx: Array, dy: Array, magnitude: Array,
    orientation: Array,
) -> None:  # fmt: skip
    """Fill the last four by the default rule, from row `top` of the padded picture on.

    `dx` and `dy` may have just one row.
    """
    (_, rows, cols), border = planes.shape, padding + 1
    lines, from_col = (
        np.empty((3, 3, cols + 2 * border), f32),
        np.empty(cols + 2 * border, np.uint32),
    )
    for col in range(len(from_col)):
        from_col[col] = mirrored_place(col - border, cols)
    for row in range(-2, len(magnitude)):
        _root_row(
            planes, mirrored_place(top + row + 2 - border, rows), from_col, lines[(row + 2) % 3]
        )
        if row >= 0:
            across, down = dx[row % len(dx)], dy[row % len(dy)]
            _centred_row(lines[row % 3], lines[(row + 1) % 3], lines[(row + 2) % 3], across, down)
            to_polar(across, down, magnitude[row], orientation[row])


@kernel(fastmath=ANY_ORDER)
def normalise_blocks(
    blocks: Array, norm: int, clip: float, epsilons: Pair, rooted: bool, norms: Array
) -> None:
    """Normalise (blocks, values) in place, and note each block's norm before that."""
    size, first, second, cap = index(blocks.shape[1]), f32(epsilons[0]), f32(epsilons[1]), f32(clip)
    for number in range(len(blocks)):
        block, amount = blocks[number], f32(0)
        for item in range(size):
            amount += block[item] * (block[item] if norm >= L2 else f32(1))
        norms[number] = math.sqrt(amount) if norm >= L2 else amount
        divisor = math.sqrt(amount + first * first) if rooted else norms[number] + first
        gain, amount = f32(1) / divisor, f32(0)
        if norm == L2_HYS:
            for item in range(size):
                value = block[item] * gain
                value = value if value < cap else cap
                block[item] = value
                amount += value * value
            divisor = math.sqrt(amount + second * second) if rooted else math.sqrt(amount) + second
            gain = f32(1) / divisor
        for item in range(size):
            block[item] *= gain
        if norm == L1_SQRT:
            for item in range(size):
                block[item] = math.sqrt(block[item])


@kernel(_nrt=False)
def correlate(blocks: Array, weights: Array, step: int, size: int, scores: Array) -> None:
    """Add each window's dot product to `scores`. Windows lie `step` blocks of `size` values apart.

    A row of `blocks` or `weights` is a whole row of blocks, so a window's row is one run of memory.
    Four rows of two windows go at a time, and share their loads. For that, `weights` has 3 · step
    rows of zeros above and below, and zeros up to whole `LANES`, for which `blocks` must have room.
    """
    (rows, cols), length = scores.shape, weights.shape[1]
    for row in range(0, rows, 4):
        for col in range(0, cols, 2):
            beside = step * size if col + 1 < cols else 0
            a = b = c = d = e = f = g = h = spread(f32(0), LANES)
            for down in range(min(len(weights) - 3 * step, len(blocks) - row * step)):
                start = (row * step + down) * blocks.shape[1] + col * step * size
                for x in range(0, length, LANES):
                    left, right = (
                        load(blocks, start + x, LANES),
                        load(blocks, start + beside + x, LANES),
                    )
                    at, apart = down * length + x, step * length
                    factors = load(weights, at + 3 * apart, LANES)
                    a, b = multiply_add(left, factors, a), multiply_add(right, factors, b)
                    factors = load(weights, at + 2 * apart, LANES)
                    c, d = multiply_add(left, factors, c), multiply_add(right, factors, d)
                    factors = load(weights, at + apart, LANES)
                    e, f = multiply_add(left, factors, e), multiply_add(right, factors, f)
                    factors = load(weights, at, LANES)
                    g, h = multiply_add(left, factors, g), multiply_add(right, factors, h)
            sums = total(a), total(b), total(c), total(d), total(e), total(f), total(g), total(h)
            for y in range(min(4, rows - row)):
                for x in range(min(2, cols - col)):
                    scores[row + y, col + x] += sums[2 * y + x]
