"""The usual scan of a level in one compiled call. `scores.py` takes any other call by call.

Between calls a thread needs Python's lock, and waiting for that took a quarter of a scan's time.
"""

from typing import NamedTuple

from algorithms.hog.kernels import Pair, correlate, normalise_blocks, polar_gradients
from algorithms.hog.pooling_kernels import pool_votes
from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel


class Room(NamedTuple):
    """Empty float32 arrays for one level."""

    polar: Array  # (2, rows, cols) of the padded level
    differences: Array  # (2, 1, cols)
    blocks: Array  # as `pool_votes` fills them, but flat, and with `LANES` more
    norms: Array  # (block rows, block cols)
    pooling: tuple[Array, Array, Array]


@kernel()
def score_level(
    planes: Array, padding: int, voting: tuple[Array, Array, int, bool], cells: int, bins: int,
    normalising: tuple[int, float, Pair, bool], weights: Array, bias: float, apart: int,
    room: Room, scores: Array,
) -> None:  # fmt: skip
    """Fill `scores`, for the default gradients and windows that lie whole cells `apart`."""
    (rows, cols), size, polar = room.norms.shape, bins * cells * cells, room.polar
    dx, dy = room.differences[0], room.differences[1]
    polar_gradients(planes, padding, 0, dx, dy, polar[0], polar[1])
    room.blocks.fill(0)
    blocks, (shares, uses, span, soft) = room.blocks[: rows * cols * size], voting
    pooled = blocks.reshape(rows, cols, bins, cells, cells)
    pool_votes(polar[0], polar[1], 0, 0, shares, uses, span, soft, room.pooling, pooled)
    normalise_blocks(blocks.reshape(rows * cols, size), *normalising, room.norms.reshape(-1))
    scores.fill(bias)
    correlate(blocks.reshape(rows, cols * size), weights, apart, size, scores)
