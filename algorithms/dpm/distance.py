"""The generalised distance transform (Felzenszwalb and Huttenlocher), exact and in linear time.

For every anchor p it finds the placement q with the best response, less the spring's cost:

    spread[p] = max over q of response[q] − (a·d² + b·d),  with d = p − q, in x and in y

The cost is a sum of an x and a y term, so rows are transformed first, and then columns. Along one
line, each q is a parabola of cost, a·d² + b·d − response[q], and the answer is their lower
envelope. All have the same shape, so two of them cross exactly once, and one sweep builds it.

The DPM paper's displacement is q − p, so its linear weights are our b with the sign turned.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from algorithms.dpm import distance_kernels
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Transformed:
    values: Array  # (rows, cols) the best response less its cost, for an anchor at each cell
    sources: Array  # (rows, cols, 2) the x, y of the placement that gives it


@dataclass(frozen=True)
class Envelope:
    """The lower envelope of the parabolas of one line, after some have been added."""

    members: tuple[int, ...]  # The parabolas on it, from left to right; the last was just added.
    starts: tuple[float, ...]  # From where on each is the lowest.
    removed: tuple[int, ...]  # Those that the last one hid completely.


def distance_transform(response: Array, spring: ArrayLike) -> Transformed:
    """Give each anchor the best of response − deformation over all places, in linear time.

    Parameters
    ----------
    response : (rows, cols) array
        A part's response at each place.
    spring : 4 numbers
        The weights of dx², dx, dy² and dy. Those of the squares must be above 0.

    Returns
    -------
    Transformed
        `values`, (rows, cols), and `sources`, (rows, cols, 2): the x and y that give each.

    References
    ----------
    Felzenszwalb and Huttenlocher, "Distance transforms of sampled functions", 2012.
    """
    springs = np.asarray(spring, np.float64).reshape(1, 4)
    maps = np.asarray(response, np.float64, order="C")[None]
    if maps.ndim != 3 or not maps.size or not np.isfinite(maps).all():
        raise ValueError("the response must be a map of finite numbers, with rows and columns")
    if not np.isfinite(springs).all() or springs[0, ::2].min() <= 0:
        raise ValueError("the spring must be finite, and weigh dx² and dy² by more than 0")
    values, sources = np.empty(maps.shape), np.empty((*maps.shape, 2), np.int32)
    distance_kernels.transform_maps(maps, springs, np.zeros((1, 2), np.int64), 1, values, sources)
    return Transformed(values[0], sources[0])


def build_envelope(line: Array, a: float, b: float) -> list[Envelope]:
    """Add the parabolas from left to right, and give the envelope after each.

    Each parabola is added once and removed at most once: that is why the time is linear.
    """

    def crossing(left: int, right: int) -> float:
        advantage = float(line[left]) - float(line[right])
        return (left + right) / 2 + advantage / (2 * a * (right - left)) - b / (2 * a)

    members: list[int] = []
    starts: list[float] = []
    history = []
    for new in range(len(line)):
        removed = []
        while members and crossing(members[-1], new) <= starts[-1]:
            removed.append(members.pop())
            starts.pop()
        starts.append(crossing(members[-1], new) if members else -math.inf)
        members.append(new)
        history.append(Envelope(tuple(members), tuple(starts), tuple(removed)))
    return history


def parabolas(line: Array, a: float, b: float, members: Array, positions: Array) -> Array:
    """The cost of placing the part at `members` for anchors at `positions`; the two broadcast."""
    shift = positions - members
    return a * shift**2 + b * shift - line[members]


def lowest(envelope: Envelope, positions: Array) -> Array:
    """Give the parabola that is lowest at each position."""
    return np.array(envelope.members)[np.searchsorted(envelope.starts, positions) - 1]
