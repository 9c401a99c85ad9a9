"""RoI pooling, for a student to write."""

from collections.abc import Callable

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise
from algorithms.two_stage.box_exercises import BOX_DECODING
from algorithms.two_stage.roi_pooling import bin_spans, pool_one, round_rois


def _pooled(feature_map: Array, roi: Array, bins: int) -> Array:
    return pool_one(feature_map[..., None], roi, bins).values[..., 0]


def _averaged(feature_map: Array, roi: Array, bins: int) -> Array:
    return _over(feature_map, roi, lambda start, end: bin_spans(start, end, bins), np.mean)


def _bins_rounded_down(feature_map: Array, roi: Array, bins: int) -> Array:
    def spans(start: Array, end: Array) -> Array:
        edges = start + (end - start) * np.arange(bins + 1) // bins
        return np.c_[edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)]

    return _over(feature_map, roi, spans, np.max)


def _over(
    feature_map: Array,
    roi: Array,
    spans: Callable[[Array, Array], Array],
    reduce: Callable[[Array], object],
) -> Array:
    x0, y0, x1, y1 = round_rois(roi, *feature_map.shape)
    rows, cols = ([slice(*span) for span in spans(*ends)] for ends in ((y0, y1), (x0, x1)))
    return np.array([[reduce(feature_map[down, across]) for across in cols] for down in rows])


def _cases(picture: Array) -> dict[str, Arguments]:
    def case(feature_map: Array, roi: list[float], bins: int) -> Arguments:
        return {"feature_map": feature_map.astype(float), "roi": np.array(roi, float), "bins": bins}

    counting = np.arange(48).reshape(6, 8)
    height, width = picture.shape
    return {
        "bins of whole cells": case(counting, [2, 0, 6, 4], 2),
        "bins that share cells": case(counting, [0, 1, 5, 4], 2),
        "corners between cells": case(counting, [0.6, 1.4, 6.7, 4.8], 2),
        "fewer cells than bins": case(counting, [3, 2, 5, 3], 3),
        "negative values": case(-1 - counting, [1, 1, 7, 5], 2),
        "the picture": case(picture, [0.21 * width, 0.13 * height, 0.77 * width, 0.9 * height], 7),
    }


ROI_POOLING = Exercise(
    "roi-pooling",
    "RoI pooling",
    ("feature_map", "roi", "bins"),
    """Return a (bins, bins) array: the largest value of feature_map in each bin of the RoI.

    feature_map is (rows, cols). roi is (x0, y0, x1, y1) in cells, lies on the map, and ends just
    before x1 and y1. First round its corners to the nearest whole numbers, halves up. Then cut it
    into equal bins. Each bin starts at its edge rounded down, and ends at its edge rounded up.
    """,
    _pooled,
    _cases,
    step="pooling",
    mistakes={
        "You average each bin. Take its largest value.": _averaged,
        "You round the ends of bins down. Round them up, so that bins may share cells.": (
            _bins_rounded_down
        ),
        "You cut the fractions off the corners. Round to the nearest cell.": (
            lambda values, roi, bins: _pooled(values, np.floor(roi), bins)
        ),
        "You include column x1 and row y1. The RoI ends just before them.": (
            lambda values, roi, bins: _pooled(values, roi + np.array([0, 0, 1, 1]), bins)
        ),
        "Your rows and columns are swapped: the result is indexed [row, col].": (
            lambda values, roi, bins: _pooled(values, roi, bins).T
        ),
        "Your search for the largest starts from 0, which beats every negative value.": (
            lambda values, roi, bins: np.maximum(_pooled(values, roi, bins), 0)
        ),
    },
)

EXERCISES = (ROI_POOLING, BOX_DECODING)
