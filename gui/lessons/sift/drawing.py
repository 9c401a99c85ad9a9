"""Layers that several pages of the lesson draw."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.sift.kernels import BINS, CELLS
from algorithms.sift.patches import surroundings
from algorithms.sift.points import BLOB_RADIUS, Points
from algorithms.sift.scale_space import DIFFERENCES
from algorithms.sift.second import SECOND
from gui import views
from gui.views import Circles, Grid, HeatMap, Layer, Lines, Picture

GRID_BOX = (0, 0, CELLS, CELLS)
MOST_MARKS = 2500  # More would only hide the picture; an even selection is drawn.


def thinned(rows: Array, most: int = MOST_MARKS) -> Array:
    return rows[:: len(rows) // most + 1]


def blobs(points: Points, role: str = "kept", name: str = "", width: float = 1.5) -> Layer:
    shown = points[thinned(np.arange(len(points)))]
    return Circles(shown.centres, BLOB_RADIUS * shown.sigmas, role, width=width, name=name)


def largest(points: Points) -> Array:
    """Give the indices of those to draw boldly: a crowd gets hairlines, lost on the back row."""
    return np.argsort(points.sigmas)[-80:]


def hands(points: Points, angles: Array, role: str = "kept", width: float = 1.5) -> Layer:
    """A line from each keypoint's centre to its circle, in its direction."""
    reach = BLOB_RADIUS * points.sigmas[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return Lines(thinned(np.c_[points.centres, points.centres + reach]), role, width=width)


def highlight(points: Points, index: int) -> list[Layer]:
    one = points[index : index + 1]
    return [blobs(one, "current", "chosen", 3), views.Points(one.centres, "current", size=6)]


def difference_patch(run: Run, sample: Array, radius: int) -> HeatMap:
    """D around a sample, in samples from it."""
    values = surroundings(run[DIFFERENCES].images[sample[0]], sample, radius)
    return HeatMap(values, around(radius), palette="signed", name="D", numbers=False)


def around(radius: int, x: float = 0, y: float = 0) -> tuple[float, float, float, float]:
    return x - radius - 0.5, y - radius - 0.5, x + radius + 0.5, y + radius + 0.5


def star_segments(vector: Array) -> Array:
    """Give (16, 8, 4): a stroke from each cell's centre for each bin, as long as its value."""
    rows, columns = np.divmod(np.arange(CELLS * CELLS), CELLS)
    centres = (np.c_[columns, rows] + 0.5)[:, None].repeat(BINS, axis=1)
    angles = -np.arange(BINS) * 2 * np.pi / BINS
    lengths = vector.reshape(-1, BINS, 1) * 0.5 / max(float(vector.max()), 1e-9)
    return np.dstack([centres, centres + lengths * np.c_[np.cos(angles), np.sin(angles)]])


def described_patch(patch: Array, vector: Array, role: str) -> list[Layer]:
    return [
        Picture(patch, GRID_BOX, dim=0.3, numbers=False),
        Grid(GRID_BOX, CELLS, CELLS, opacity=0.6),
        Lines(star_segments(vector), role, width=3),
    ]


@dataclass(frozen=True)
class Pair:
    """The two pictures side by side at one height, in the first one's box coordinates."""

    first: Array
    second: Array
    shift: float
    zoom: float

    @classmethod
    def of(cls, run: Run) -> Self:
        first, second = run[INPUT].image, run[SECOND].prepared.image
        return cls(first, second, first.shape[1] * 1.03, first.shape[0] / second.shape[0])

    def pictures(self, dim: float = 0.3) -> list[Layer]:
        right = self.shift + self.second.shape[1] * self.zoom
        beside = (self.shift, 0, right, self.first.shape[0])
        return [Picture(self.first, dim=dim), Picture(self.second, beside, dim=dim)]

    def place(self, xy: Array) -> Array:
        """Place points of the second picture, whose pixel centres are at whole numbers."""
        return (xy + 0.5) * self.zoom + (self.shift, 0)

    def links(self, first_xy: Array, second_xy: Array) -> Array:
        return np.hstack([first_xy + 0.5, self.place(second_xy)])
