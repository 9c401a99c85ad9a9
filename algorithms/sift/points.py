"""Points in scale space, as columns: what every stage from the extrema on hands to the next."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from algorithms.pipeline import Array
from algorithms.sift.scale_space import Octaves

BLOB_RADIUS = math.sqrt(2)  # In σ: a disc of this radius gives the strongest difference.


@dataclass(frozen=True)
class Points:
    samples: Array  # (n, 4) octave, layer, row and column of the nearest sample; sorted by octave
    xy: Array  # (n, 2) in the input step's picture, with pixel centres at whole numbers
    sigmas: Array  # (n,) in pixels of that picture

    def __len__(self) -> int:
        return len(self.sigmas)

    def __getitem__(self, rows: Array | slice) -> "Points":
        return Points(self.samples[rows], self.xy[rows], self.sigmas[rows])

    @property
    def centres(self) -> Array:
        """(n, 2) in the coordinates of boxes, where the first pixel's centre is at 0.5."""
        return self.xy + 0.5

    @property
    def boxes(self) -> Array:
        """(n, 4) around the blob that each stands for."""
        radius = BLOB_RADIUS * self.sigmas[:, None]
        return np.hstack([self.centres - radius, self.centres + radius])


def locate(octaves: Octaves, samples: Array, offsets: Array | float = 0.0) -> Points:
    """Place samples in the picture, moved by (n, 3) fractions of a layer, row and column."""
    layer, row, column = (samples[:, 1:] + offsets).T
    xy = np.stack([column, row], axis=1) * octaves.spacings[samples[:, :1]]
    return Points(samples, xy, octaves.sigma(samples[:, 0], layer))


def by_octave(samples: Array, most: int) -> Iterator[tuple[int, slice]]:
    """Cut sorted samples into runs that lie in one octave, of at most so many."""
    ends = np.cumsum(np.bincount(samples[:, 0])).tolist()
    for octave, (first, end) in enumerate(pairwise([0, *ends])):
        for start in range(first, end, most):
            yield octave, slice(start, min(start + most, end))
