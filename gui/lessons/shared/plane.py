"""The plane on which the SVM labs draw their points and their boundary."""

import numpy as np
from skimage.measure import find_contours

from algorithms.learning.svm_lab import GRID, PLANE
from algorithms.pipeline import Array
from gui.lessons.shared.training.gallery import BACKDROP
from gui.state.selection import Point
from gui.views import Grid, HeatMap, Layer, Lines, Picture

GROUND: list[Layer] = [
    Picture(np.full((1, 1, 3), BACKDROP, np.uint8), PLANE),
    Grid(PLANE, 6, 10, opacity=0.12),
]


def traced(scores: Array, *levels: float) -> Array:
    """Give the (n, 4) segments along which a `GRID` of scores has these levels."""
    paths = (path[:, ::-1] for level in levels for path in find_contours(scores, level))
    step = (PLANE[2:] - PLANE[:2]) / np.subtract(GRID[::-1], 1)
    paths = (PLANE[:2] + np.vstack([path[:-1:3], path[-1:]]) * step for path in paths)
    return np.vstack([np.zeros((0, 4)), *(np.c_[path[:-1], path[1:]] for path in paths)])


def boundary(scores: Array, final: Array) -> list[Layer]:
    """Shade a `GRID` of scores, on the scale of the `final` ones, and trace 0 and ±1."""
    reach = float(np.ceil(1.6 * np.abs(final).max() + 1))  # The palette's pale ends stay unused.
    levels = (-reach, reach)
    return [
        HeatMap(
            scores, PLANE, palette="signed", levels=levels, opacity=0.6, name="f", numbers=False
        ),
        Lines(traced(scores, -1, 1), "neutral", width=1.2, name="margin"),
        Lines(traced(scores, 0), "truth", width=3, name="boundary"),
    ]


def nearest(points: Array, place: Point, reach: float = np.inf) -> int | None:
    distances = np.hypot(*(points - place).T)
    return int(distances.argmin()) if (distances <= reach).any() else None
