"""Nearest descriptors, and the ratio test (section 7.1).

The distance to the nearest descriptor says little, because some patches are plainer than
others. The second nearest is surely wrong, so it shows how near a wrong one comes by chance.
"""

from dataclasses import dataclass

import numpy as np

from algorithms.pipeline import Array, Key, parallel_map
from algorithms.pipeline.memory import aligned_empty
from algorithms.sift.descriptors import Descriptors
from algorithms.sift.homography import transfer_errors
from algorithms.sift.matching_kernels import RUN, two_nearest
from algorithms.sift.second import Second

RIGHT_WITHIN = 3.0  # Pixels from where the known change puts the keypoint.
_BATCH = 256  # Descriptors of the first picture that a thread takes at a time.


@dataclass(frozen=True)
class Neighbours:
    """A row for each keypoint of the first picture; none if the second has fewer than two."""

    indices: Array  # (m, 2) the nearest and second nearest keypoint of the second picture
    distances: Array  # (m, 2)
    ratios: Array  # (m,) the nearest distance over the second nearest
    right: Array | None  # (m,) bool: is the nearest at the true place? Unknown for a file.


@dataclass(frozen=True)
class Matches:
    pairs: Array  # (p, 2) indices of keypoints in the first picture and in the second
    first_xy: Array  # (p, 2)
    second_xy: Array  # (p, 2)
    passed: Array  # (m,) bool, for each row of the neighbours
    right: Array | None  # (p,) bool
    max_ratio: float


NEIGHBOURS = Key[Neighbours]("neighbours")
MATCHING = Key[Matches]("matching")


def nearest_neighbours(first: Descriptors, second: Second) -> Neighbours:
    """Compare every descriptor with every one of the other picture, and keep the two nearest."""
    theirs = second.features.vectors
    ours = first.vectors if len(theirs) >= 2 else first.vectors[:0]
    indices = _two_nearest(ours, theirs)
    distances = np.linalg.norm(ours[:, None] - theirs[indices], axis=2)
    nearest, runner_up = distances.T
    ratios = np.divide(nearest, runner_up, out=np.ones(len(ours)), where=runner_up > nearest)
    right = None
    if second.truth is not None:
        sources, targets = first.points.xy[: len(ours)], second.features.points.xy[indices[:, 0]]
        right = transfer_errors(second.truth, sources, targets) <= RIGHT_WITHIN
    return Neighbours(indices, distances, ratios, right)


def ratio_test(
    first: Descriptors, second: Second, neighbours: Neighbours, *, max_ratio: float = 0.8
) -> Matches:
    """Keep a match only if it is clearly nearer than the runner-up."""
    passed = neighbours.ratios < max_ratio
    ours, theirs = np.flatnonzero(passed), neighbours.indices[passed, 0]
    return Matches(
        np.stack([ours, theirs], axis=1),
        first.points.xy[ours],
        second.features.points.xy[theirs],
        passed,
        None if neighbours.right is None else neighbours.right[passed],
        max_ratio,
    )


def _two_nearest(ours: Array, theirs: Array) -> Array:
    """Give (m, 2) indices. For unit vectors, the dot product is 1 − distance² / 2."""
    fours = np.pad(ours, ((0, -len(ours) % 4), (0, 0)))
    filled = np.pad(theirs, ((0, -len(theirs) % RUN), (0, 0)), constant_values=np.nan)
    runs = aligned_empty((len(filled) // RUN, theirs.shape[1], RUN))
    runs[:] = filled.reshape(len(runs), RUN, theirs.shape[1]).swapaxes(1, 2)
    best, indices = np.full((len(fours), 2), -np.inf, np.float32), np.zeros((len(fours), 2), int)

    def search(start: int) -> None:
        rows = slice(start, start + _BATCH)
        two_nearest(fours[rows], runs, np.empty(RUN, np.float32), best[rows], indices[rows])

    parallel_map(search, range(0, len(fours), _BATCH))
    return indices[: len(ours)]
