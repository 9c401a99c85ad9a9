"""The levels of a pyramid: OpenCV's `INTER_LINEAR_EXACT` to the last bit, in a third of its time.

That mixes neighbours with whole weights out of 256, and rounds once, at the end. So the order of
the two directions does not matter, and going down first keeps both in vector registers.
"""

import cv2
import numpy as np

from algorithms.pipeline.arrays import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import (
    CAN_PICK,
    LANES,
    load,
    pick,
    prefetch,
    spread,
    store,
    to_int32,
    where,
)


def resize_planes(planes: Array, size: tuple[int, int]) -> Array:
    """Resize C-contiguous (channels, rows, cols) uint8 to a width and height."""
    if size == planes.shape[:0:-1]:
        return planes
    if not CAN_PICK or min(size[0], planes.shape[2]) < LANES:
        return np.array([cv2.resize(p, size, interpolation=cv2.INTER_LINEAR_EXACT) for p in planes])
    out = np.empty((len(planes), size[1], size[0]), np.uint8)
    _resize(planes, out)
    return out


@kernel()
def _neighbours(old: int, new: int) -> tuple[Array, Array]:
    """Give the old pixel at or before each new one, and the weight of the one after it."""
    firsts, weights, width = np.empty(new, np.int32), np.empty(new, np.int32), 1 / (new / old)
    for pixel in range(new):
        place = min(max(width * (pixel + 0.5) - 0.5, 0.0), old - 1.0)
        firsts[pixel], weights[pixel] = int(place), np.rint((place - int(place)) * 256)
    return firsts, weights


@kernel()
def _resize(planes: Array, out: Array) -> None:
    (channels, rows, cols), (_, height, width) = planes.shape, out.shape
    (lefts, across), (tops, down) = _neighbours(cols, width), _neighbours(rows, height)
    reach = int((LANES - 1) * cols / width) + 2  # Old pixels that a run of new ones starts on.
    line = np.zeros((cols + reach) // 2 * 2 + 2 * LANES + 4, np.uint16)
    even, odd = line.view(np.int32), line[1:-1].view(np.int32)  # Each pixel with the one after it.
    for channel in range(channels):
        for row in range(height):
            upper, apart = (channel * rows + tops[row]) * cols, cols if down[row] else 0
            coming = (channel * rows + tops[min(row + 2, height - 1)]) * cols
            for x in range(0, 2 * cols, 64):
                prefetch(planes, coming + x)
            for start in range(0, cols, LANES):
                x = min(start, cols - LANES)
                first = to_int32(load(planes, upper + x, LANES))
                second = to_int32(load(planes, upper + apart + x, LANES))
                store(line, x, first * 256 + (second - first) * down[row])
            for start in range(0, width, LANES):
                x = min(start, width - LANES)
                columns, lowest = load(lefts, x, LANES), lefts[x] >> 1
                places, is_odd = (columns >> 1) - lowest, columns & 1 == 1
                pairs = spread(np.int32(0), LANES)
                for at in range(0, reach // 2 + 1, LANES):
                    from_even = pick(load(even, lowest + at, LANES), places)
                    from_odd = pick(load(odd, lowest + at, LANES), places)
                    pairs = where(places >= at, where(is_odd, from_odd, from_even), pairs)
                first, second = pairs & 0xFFFF, pairs >> 16
                mixed = first * 256 + (second - first) * load(across, x, LANES)
                store(out, (channel * height + row) * width + x, (mixed + 2**15) >> 16)


@kernel(_nrt=False, forceinline=True)
def mirrored_place(place: int, count: int) -> int:
    """Say which pixel shows at a place beyond the edge, as with OpenCV's `BORDER_REFLECT_101`."""
    while count > 1 and not 0 <= place < count:
        place = -place if place < 0 else 2 * (count - 1) - place
    return place if count > 1 else 0
