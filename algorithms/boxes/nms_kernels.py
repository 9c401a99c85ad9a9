"""Compiled loops for `nms.py`. Its `replay_round` is the plain version of the same decisions."""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel

UNDECIDED = -1


@kernel(inline="always")
def _overlap(edges: Array, winner: int, other: int, own_area: bool) -> float:
    """`edges` is (5, n): x0, y0, x1, y1 and area."""
    width = min(edges[2, winner], edges[2, other]) - max(edges[0, winner], edges[0, other])
    height = min(edges[3, winner], edges[3, other]) - max(edges[1, winner], edges[1, other])
    shared = max(width, 0.0) * max(height, 0.0)
    whole = edges[4, other] if own_area else edges[4, winner] + edges[4, other] - shared
    return shared / whole if shared > 0 else 0.0


@kernel()
def greedy(edges: Array, classes: Array, ranking: Array, threshold: float, own_area: bool) -> Array:
    """Give, for each box, the box that decided its fate: itself if kept, else its suppressor.

    Boxes come sorted by class and then by x0, so those that a winner can suppress are one run of
    columns, which is tested without branches and so in vector registers.
    """
    x0, y0, x1, y1, areas = edges[0], edges[1], edges[2], edges[3], edges[4]
    reach = x1.copy()  # The furthest right edge in its class, up to each box.
    starts = np.zeros(classes[-1] + 2, np.int64)  # of each class
    for box in range(len(reach)):
        starts[classes[box] + 1] = box + 1
        if box > starts[classes[box]]:
            reach[box] = max(reach[box], reach[box - 1])
    decider = np.full(len(ranking), UNDECIDED, np.int64)
    for winner in ranking:
        if decider[winner] != UNDECIDED:
            continue
        decider[winner] = winner
        left, top, right, bottom, size = (
            x0[winner],
            y0[winner],
            x1[winner],
            y1[winner],
            areas[winner],
        )
        start, end = starts[classes[winner]], starts[classes[winner] + 1]
        first = np.uint64(start + np.searchsorted(reach[start:end], left))
        for other in range(first, np.uint64(start + np.searchsorted(x0[start:end], right))):
            width = max(min(right, x1[other]) - max(left, x0[other]), 0.0)
            shared = width * max(min(bottom, y1[other]) - max(top, y0[other]), 0.0)
            whole = areas[other] if own_area else size + areas[other] - shared
            loses = (shared / whole > threshold) & (decider[other] == UNDECIDED)  # 0/0 never loses.
            decider[other] = winner if loses else decider[other]
    return decider


@kernel()
def soft(
    edges: Array, scores: Array, threshold: float, own_area: bool, sigma: float, floor: float
) -> Array:
    """As `greedy`, but lower `scores` in place: linearly, or by a Gaussian if `sigma` is set."""
    decider = np.full(len(scores), UNDECIDED, np.int64)
    waiting, count = np.arange(len(scores)), len(scores)
    while count:
        winner = waiting[0]
        for other in waiting[:count]:
            if scores[other] > scores[winner]:
                winner = other
        decider[winner] = winner
        remaining = 0
        for other in waiting[:count]:
            if other == winner:
                continue
            overlap = _overlap(edges, winner, other, own_area)
            if overlap > (0.0 if sigma else threshold):
                weight = np.exp(-overlap * overlap / sigma) if sigma else 1 - overlap
                scores[other] *= weight if scores[other] > 0 else 2 - weight
                if scores[other] < floor:
                    decider[other] = winner
                    continue
            waiting[remaining] = other
            remaining += 1
        count = remaining
    return decider
