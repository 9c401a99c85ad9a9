"""A Gaussian blur, as `cv2.GaussianBlur` gives it but for rounding, of a picture or of a patch.

A patch has the very values that it has in the whole blur, so a layer need not be kept.
"""

from typing import Any

import cv2
import numpy as np

from algorithms.pipeline import Array, parallel_map
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, Lanes, load, multiply_add, store
from algorithms.pipeline.memory import aligned_empty
from algorithms.pipeline.resizing import mirrored_place

_BAND_SAMPLES = 80_000  # What a thread takes at a time.
_RUN = 4 * LANES  # Samples that are blurred along a row at a time.

Room = tuple[Array, Array]  # Four lines, and where the rows that they sum start.
u64: Any = np.uint64  # An unsigned index needs no test for counting from the end.


def gaussian_weights(sigma: float) -> Array:
    """From the centre outwards."""
    radius = round(sigma * 8 + 1) // 2
    return cv2.getGaussianKernel(2 * radius + 1, sigma, cv2.CV_32F)[radius:, 0]


def blur(image: Array, sigma: float, out: Array) -> None:
    """Both are float32 and C-contiguous. The picture is mirrored at its edges."""
    weights, band = gaussian_weights(sigma), 4 * -(-_BAND_SAMPLES // (4 * image.shape[1]))

    def blur_band(top: int) -> None:
        blur_patch(image, weights, top, 0, out[top : top + band], room_for(weights, out.shape[1]))

    parallel_map(blur_band, range(0, len(image), band))


def room_for(weights: Array, width: int) -> Room:
    """What `blur_patch` works in, for patches up to that wide."""
    length = (width + 4 * len(weights)) // LANES * LANES + 3 * LANES
    return aligned_empty((4, length)), np.empty(2 * len(weights) + 2, np.int64)


@kernel(inline="always")
def _down(image: Array, x: int, rows: Array, weights: Array, lines: Array, to: int, n: int) -> None:
    """Blur `n` columns for four rows, which share their loads. `rows` has where each row starts."""
    middle = len(weights) - 1
    up_a, up_b = load(image, x + rows[middle], n), load(image, x + rows[middle + 1], n)
    up_c, up_d = load(image, x + rows[middle + 2], n), load(image, x + rows[middle + 3], n)
    low_a, low_b, low_c, low_d = up_a, up_b, up_c, up_d
    a, b, c, d = up_a * weights[0], up_b * weights[0], up_c * weights[0], up_d * weights[0]
    for k in range(1, len(weights)):
        above, below = rows[u64(middle - k)], rows[u64(middle + 3 + k)]
        up_a, up_b, up_c, up_d = load(image, x + above, n), up_a, up_b, up_c
        low_a, low_b, low_c, low_d = low_b, low_c, low_d, load(image, x + below, n)
        weight = weights[u64(k)]
        a, b = multiply_add(up_a + low_a, weight, a), multiply_add(up_b + low_b, weight, b)
        c, d = multiply_add(up_c + low_c, weight, c), multiply_add(up_d + low_d, weight, d)
    for line, total in enumerate((a, b, c, d)):
        store(lines, line * lines.shape[1] + to, total)


@kernel(inline="always")
def _across(lines: Array, at: int, weights: Array, n: int) -> Lanes:
    total = load(lines, at, n) * weights[0]
    for k in range(1, len(weights)):
        total = multiply_add(
            load(lines, at - k, n) + load(lines, at + k, n), weights[u64(k)], total
        )
    return total


@kernel(_nrt=False)
def blur_patch(image: Array, weights: Array, top: int, left: int, out: Array, room: Room) -> None:
    """Fill `out` with the blur from [top, left] on: down the columns, then along the rows."""
    lines, starts = room
    radius, (rows, cols), width = len(weights) - 1, image.shape, out.shape[1]
    first = max(min(left - radius, cols - LANES), 0)
    end = min(max(left + width + radius, first + LANES), cols)
    zero = -(-radius // LANES) * LANES - first  # Where column 0 is in a line.
    for y in range(0, len(out), 4):
        for k in range(len(starts)):
            starts[k] = mirrored_place(top + y - radius + k, rows) * cols
        if cols < LANES:
            for x in range(cols):
                _down(image, x, starts, weights, lines, zero + x, 1)
        else:
            for x in range(first, end, LANES):
                at = min(x, end - LANES)
                _down(image, at, starts, weights, lines, zero + at, LANES)
        for line in range(min(4, len(out) - y)):
            for x in range(left - radius, 0):
                lines[line, zero + x] = lines[line, zero + mirrored_place(x, cols)]
            for x in range(cols, left + width + radius):
                lines[line, zero + x] = lines[line, zero + mirrored_place(x, cols)]
            source, target = line * lines.shape[1] + zero + left, (y + line) * width
            if width < _RUN:
                for x in range(width):
                    store(out, target + x, _across(lines, source + x, weights, 1))
            else:
                for x in range(0, width, _RUN):
                    at = min(x, width - _RUN)
                    store(out, target + at, _across(lines, source + at, weights, _RUN))
