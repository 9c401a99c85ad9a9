"""Compiled loops for the features. `cell.py` has the normalisation in plain code."""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel

SIGNED, UNSIGNED = 18, 9  # directions
CAP = np.float32(0.2)  # No direction may take more of a block's contrast than this.
EPSILON = np.float32(1e-4)
ENERGY_WEIGHT = np.float32(1 / np.sqrt(SIGNED))
_COSINES = np.cos(np.arange(UNSIGNED) * np.pi / UNSIGNED).round(4).astype(np.float32)
_SINES = np.sin(np.arange(UNSIGNED) * np.pi / UNSIGNED).round(4).astype(np.float32)
_HALF = np.float32(0.5)


@kernel()
def _overlaps(old: int, new: int) -> tuple[Array, Array]:
    """Give the first old pixel under each new one, and the shares of it and of the next three."""
    width = 1 / (new / old)
    firsts, shares = np.empty(new, np.uint32), np.empty((new, 4), np.float32)
    for pixel in range(new):
        start = pixel * width
        firsts[pixel] = min(int(start), old - 4)
        for tap in range(4):
            place = firsts[pixel] + tap
            overlap = min(start + width, place + 1) - max(start, place)
            shares[pixel, tap] = overlap / min(width, old - start) if overlap > 1e-3 else 0
    return firsts, shares


@kernel()
def shrink(planes: Array, out: Array) -> None:
    """OpenCV's `INTER_AREA`, sum for sum. Sides of 4 or more shrink by a factor of 3 or less."""
    lefts, across = _overlaps(planes.shape[2], out.shape[2])
    tops, down = _overlaps(planes.shape[1], out.shape[1])
    lines, one = (
        np.empty((4, out.shape[2]), np.float32),
        np.uint64(1),
    )  # The last four rows, shrunk.
    for colour in range(len(planes)):
        ready = 0
        for row, top in enumerate(tops):
            for source in range(ready, top + 4):
                old, line = planes[colour, source], lines[source % 4]
                for x in range(np.uint64(len(line))):
                    at = np.uint64(lefts[x])
                    total = old[at] * across[x, 0] + old[at + one] * across[x, 1]
                    total += old[at + one + one] * across[x, 2]
                    line[x] = total + old[at + one + one + one] * across[x, 3]
            ready, new = top + 4, out[colour, row]
            a, b, c, d = (
                lines[top % 4],
                lines[(top + 1) % 4],
                lines[(top + 2) % 4],
                lines[ready % 4 - 1],
            )
            for_a, for_b, for_c, for_d = down[row]
            for x in range(np.uint64(len(new))):
                new[x] = a[x] * for_a + b[x] * for_b + c[x] * for_c + d[x] * for_d


@kernel()
def gradients(planes: Array, magnitude: Array, direction: Array) -> None:
    """From (3, rows, cols) colours, fill in the inner pixels of both (rows, cols) outputs."""
    cols = planes.shape[2] - 2
    dx, dy = np.empty(cols, np.float32), np.empty(cols, np.float32)
    strongest = np.empty(cols, np.float32)
    for row in range(1, planes.shape[1] - 1):
        for x in range(cols):
            strongest[x] = -1
        for colour in range(len(planes)):
            above, below = planes[colour, row - 1, 1:], planes[colour, row + 1, 1:]
            left, right = planes[colour, row], planes[colour, row, 2:]
            for x in range(cols):
                across, down = right[x] - left[x], below[x] - above[x]
                squared, so_far = across * across + down * down, strongest[x]
                old_dx, old_dy = dx[x], dy[x]
                dx[x] = across if squared > so_far else old_dx
                dy[x] = down if squared > so_far else old_dy
                strongest[x] = squared if squared > so_far else so_far
        lengths, bins = magnitude[row, 1:], direction[row, 1:]
        for x in range(cols):
            best, nearest = np.float32(0), np.int32(0)
            for index in range(UNSIGNED):
                along = _COSINES[index] * dx[x] + _SINES[index] * dy[x]
                signed = np.int32(index) if along > 0 else np.int32(index + UNSIGNED)
                nearest = signed if abs(along) > best else nearest
                best = abs(along) if abs(along) > best else best
            lengths[x], bins[x] = np.sqrt(strongest[x]), nearest


@kernel()
def vote(magnitude: Array, direction: Array, cell_size: int, histograms: Array) -> None:
    """Add each pixel to its four nearest cells of (rows + 2, 18, cols + 2) `histograms`."""
    rows, _, cols = histograms.shape
    pixels = np.arange(1, (cols - 2) * cell_size - 1)
    place = (pixels + 0.5) / cell_size + 0.5
    left_cell = place.astype(np.uint32)
    right_share = (place - left_cell).astype(np.float32)
    column = np.minimum(pixels, magnitude.shape[1] - 2).astype(np.uint32)
    line = np.empty(SIGNED * cols, np.float32)  # The votes of one row of pixels.
    for y in range(1, (rows - 2) * cell_size - 1):
        for index in range(len(line)):
            line[index] = 0
        row = min(y, magnitude.shape[0] - 2)
        lengths, bins = magnitude[row], direction[row]
        for x in range(len(pixels)):
            at = np.uint64(bins[column[x]] * cols + left_cell[x])
            to_right = lengths[column[x]] * right_share[x]
            line[at] += lengths[column[x]] - to_right
            line[at + np.uint64(1)] += to_right
        height = (y + 0.5) / cell_size + 0.5
        lower_share, upper_share = np.float32(height % 1), np.float32(1 - height % 1)
        upper, lower = histograms[int(height)].ravel(), histograms[int(height) + 1].ravel()
        for index in range(len(line)):
            upper[index] += upper_share * line[index]
            lower[index] += lower_share * line[index]


@kernel()
def normalise(histograms: Array, gains: Array, out: Array, top: int, left: int) -> None:
    """Write the features of the inner cells into `out`, (32, rows, cols), from (top, left) on.

    `histograms` is as `vote` leaves it; `gains` has 1 / sqrt(energy) of each 2x2 block of cells.
    """
    cols = gains.shape[1] - 1
    for row in range(gains.shape[0] - 1):
        cells = histograms[row + 2]
        blocks = gains[row + 1, 1:], gains[row, 1:], gains[row + 1, 0:], gains[row, 0:]
        for block in range(4):
            gain, energy = blocks[block], out[27 + block, top + row, left:]
            for index in range(UNSIGNED):
                forward, backward = cells[index, 2:], cells[index + UNSIGNED, 2:]
                for turn in range(2):
                    votes = backward if turn else forward
                    signed = out[index + turn * UNSIGNED, top + row, left:]
                    for x in range(cols):
                        capped = min(votes[x] * gain[x], CAP)
                        signed[x] += _HALF * capped
                        energy[x] += ENERGY_WEIGHT * capped
                unsigned = out[SIGNED + index, top + row, left:]
                for x in range(cols):
                    unsigned[x] += _HALF * min((forward[x] + backward[x]) * gain[x], CAP)
