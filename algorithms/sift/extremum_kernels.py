"""Compiled loops that find and refine the extrema of D.

D is subtracted where it is needed, from an octave's `kept` layers. The last layer, which is not
among them, is only ever a neighbour, so it is blurred just around the few samples that ask.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import as_bits, load, prefetch
from algorithms.sift.blur import Room, blur_patch

BORDER = 5  # No keypoint lies this close to the edge of its octave.
MAX_MOVES = 5
KEPT, UNSETTLED, OUTSIDE = range(3)
_RUN = 16  # Samples of a row that are tested at a time.
_AHEAD = 16  # Rows. So far down, the last layer's blur reaches by default.

u64: Any = np.uint64  # An unsigned index needs no test for counting from the end.
f64: Any = np.float64


class Layers(NamedTuple):
    kept: Array  # (layers + 2, rows, cols)
    weights: Array  # They make the last layer from the one before it,
    room: Room  # in here.
    cube: Array  # (3, 3, 3) float32, for D around a sample


@kernel(_nrt=False)
def _square(octave: Layers, layer: int, row: int, col: int, out: Array) -> None:
    """Fill (3, 3) `out` with D around a sample."""
    kept, last = octave.kept, layer + 1 == len(octave.kept)
    if last:
        blur_patch(kept[layer], octave.weights, row - 1, col - 1, out, octave.room)
    for y in range(3):
        for x in range(3):
            at = u64(row - 1 + y), u64(col - 1 + x)
            blurrier = out[y, x] if last else kept[u64(layer + 1), at[0], at[1]]
            out[y, x] = blurrier - kept[u64(layer), at[0], at[1]]


@kernel(inline="always")
def _unbeaten(kept: Array, at: int, near: int, steps: Sequence[int], floor: np.float32) -> int:
    """Give a bit for each sample of a run that none of those `near` + `steps` on outdoes."""
    plane = kept.shape[1] * kept.shape[2]
    here = load(kept, at + plane, _RUN) - load(kept, at, _RUN)
    peaks, pits = here > floor, here < -floor
    for step in steps:
        other = load(kept, at + near + step + plane, _RUN) - load(kept, at + near + step, _RUN)
        peaks, pits = peaks & (here >= other), pits & (here <= other)
    return as_bits(peaks | pits)


@kernel(_nrt=False)
def list_extrema(octave: Layers, top: int, end: int, floor: np.float32, found: Array) -> int:
    """List and count the flat places, in some rows, that no neighbour exceeds or none undercuts."""
    kept, square, count = octave.kept, octave.cube[0], 0
    layers, rows, cols = kept.shape
    plane, sides = rows * cols, (-cols, cols, -1, 1)
    nine = (*sides, 0, -cols - 1, -cols + 1, cols - 1, cols + 1)
    for row in range(top, end):
        for layer in range(1, layers - 1):
            line, last = layer * plane + row * cols, layer + 2 == layers
            for start in range(BORDER, cols - BORDER, _RUN):  # It may read on into the next row.
                at, above = line + start, 0 if last else plane
                prefetch(kept, at + above + plane + _AHEAD * cols)
                if layer == 1:
                    for near in (-plane, 0, plane):
                        prefetch(kept, at + near + 3 * cols)
                if not _unbeaten(kept, at, 0, (*sides, -plane, above), floor):
                    continue
                bits = (1 << min(cols - BORDER - start, _RUN)) - 1
                for near in (0, -plane, above):
                    bits &= _unbeaten(kept, at, near, nine, floor)
                while bits:
                    col, bits = start + trailing_zeros(bits), bits & (bits - 1)
                    value, beaten = kept[layer + 1, row, col] - kept[layer, row, col], False
                    if last:
                        _square(octave, layer + 1, row, col, square)
                        for other in square.flat:
                            beaten |= other > value if value > 0 else other < value
                    found[count] = line + col
                    count += not beaten
    return count


@kernel(inline="always")
def _fit(cube: Any, gradient: Array, hessian: Array, offset: Array) -> None:
    """The plain version is `keypoints.derivatives` and `peak_offsets`. `cube` is flat."""
    strides, middle = (9, 3, 1), 13
    for i, one in enumerate(strides):
        ahead, behind = f64(cube[middle + one]), f64(cube[middle - one])
        gradient[i], hessian[i, i] = (ahead - behind) / 2, ahead + behind - 2 * f64(cube[middle])
        for j in range(i):
            both, apart = one + strides[j], one - strides[j]
            twist = f64(cube[middle + both]) - cube[middle + apart] - cube[middle - apart]
            hessian[i, j] = hessian[j, i] = (twist + cube[middle - both]) / 4
    determinant = 0.0
    for i in range(3):
        offset[i] = 0
        for j in range(3):
            cofactor = (
                hessian[i - 2, j - 2] * hessian[i - 1, j - 1]
                - hessian[i - 2, j - 1] * hessian[i - 1, j - 2]
            )
            offset[i] -= cofactor * gradient[j]
            determinant += cofactor * hessian[0, j] if i == 0 else 0.0
    for i in range(3):
        offset[i] = offset[i] / determinant if determinant else 0.0


@kernel(_nrt=False)
def settle(
    octave: Layers, samples: Array, values: Array, gradients: Array, hessians: Array,
    offsets: Array, moves: Array, fates: Array,
) -> None:  # fmt: skip
    """Fit a quadratic around each sample. If its peak is nearer another sample, move there."""
    cube, margins = octave.cube, (1, BORDER, BORDER)
    for point in range(len(samples)):
        place, offset = samples[point, 1:], offsets[point]  # layer, row, column
        for move in range(MAX_MOVES):
            for near in range(3):
                _square(octave, place[0] - 1 + near, place[1], place[2], cube[near])
            _fit(cube.flat, gradients[point], hessians[point], offset)
            settled = inside = True
            for axis in range(3):
                target = place[axis] + np.rint(offset[axis])
                settled &= abs(offset[axis]) < 0.5
                inside &= margins[axis] <= target < octave.kept.shape[axis] - margins[axis]
            values[point], moves[point] = cube[1, 1, 1], move
            fates[point] = KEPT if settled else UNSETTLED if inside else OUTSIDE
            if fates[point] != UNSETTLED or move == MAX_MOVES - 1:
                break
            for axis in range(3):
                place[axis] += int(np.rint(offset[axis]))
