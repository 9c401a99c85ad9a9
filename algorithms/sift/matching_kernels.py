"""The compiled search for the two nearest descriptors, which never holds all the distances."""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, Lanes, as_bits, load, multiply_add, spread, store

RUN = 64 if LANES == 16 else 16  # Descriptors of the second picture that are compared at a time.


@kernel(inline="always")
def _rank(likeness: Lanes, first: int, room: Array, best: Array, indices: Array) -> None:
    """Let a run of descriptors, from number `first` on, take the place of the two best so far."""
    if as_bits(likeness > best[1]):
        store(room, 0, likeness)
        for at, value in enumerate(room):
            if value > best[0]:
                best[1], indices[1] = best[0], indices[0]
                best[0], indices[0] = value, first + at
            elif value > best[1]:
                best[1], indices[1] = value, first + at


@kernel(_nrt=False)
def two_nearest(ours: Array, theirs: Array, room: Array, best: Array, indices: Array) -> None:
    """For each of (m, 128) `ours`, raise `best` to the two highest dot products with `theirs`.

    `theirs` is (runs, 128, RUN), and filled up with NaN. `ours` come in fours.
    """
    for run in range(len(theirs)):
        for row in range(0, len(ours), 4):
            a = b = c = d = spread(np.float32(0), RUN)
            for k in range(ours.shape[1]):
                values = load(theirs[run], k * RUN, RUN)
                a = multiply_add(values, ours[row, k], a)
                b = multiply_add(values, ours[row + 1, k], b)
                c = multiply_add(values, ours[row + 2, k], c)
                d = multiply_add(values, ours[row + 3, k], d)
            _rank(a, run * RUN, room, best[row], indices[row])
            _rank(b, run * RUN, room, best[row + 1], indices[row + 1])
            _rank(c, run * RUN, room, best[row + 2], indices[row + 2])
            _rank(d, run * RUN, room, best[row + 3], indices[row + 3])
