"""The pyramid: the window keeps its size, and the picture shrinks under it.

A window is named by (level, row, col). Boxes are in pixels of the input step's picture.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count

import cv2
import numpy as np
from numpy.typing import ArrayLike

from algorithms.boxes import FOUND_IOU, clip
from algorithms.hog.model import HogModel
from algorithms.pipeline import Array, Key, SettingsConflict
from algorithms.pipeline.picture import Input

MAX_WINDOWS = 20_000_000  # Their scores take 80 MB.


@dataclass(frozen=True)
class Level:
    scale: float  # The picture is this many times the size of the level.
    size: tuple[int, int]  # width, height, without the padding
    rows: int  # of windows
    cols: int

    @property
    def windows(self) -> int:
        return self.rows * self.cols


@dataclass(frozen=True)
class Pyramid:
    levels: tuple[Level, ...]  # The finest first. `level_picture` gives their pixels.
    size: tuple[int, int]  # width, height of the picture
    window: tuple[int, int]  # width, height
    object_box: Array  # (4,) within the window
    stride: int
    padding: int
    note: str = ""

    @property
    def windows(self) -> int:
        return sum(level.windows for level in self.levels)

    @cached_property
    def level_sizes(self) -> Array:
        """(levels, 2): width, height"""
        return np.array([level.size for level in self.levels], int).reshape(-1, 2)


PYRAMID = Key[Pyramid]("pyramid")


def plan_pyramid(
    picture: Input,
    model: HogModel,
    *,
    scale_factor: float = 1.05,
    stride: int = 8,
    padding: int = 24,
) -> Pyramid:
    """Shrink again and again, while the object fits the level and the window its padded frame.

    OpenCV stops once the whole window no longer fits, and so misses people who fill the picture.
    """
    width, height = picture.size
    object_size = np.ceil(model.object_box[2:] - model.object_box[:2]).astype(int)
    least = np.maximum(np.subtract(model.window, 2 * padding), object_size).tolist()
    levels = []
    for scale in (scale_factor**number for number in count()):
        size = round(width / scale), round(height / scale)
        if size[0] < least[0] or size[1] < least[1]:
            break
        cols = (size[0] + 2 * padding - model.window[0]) // stride + 1
        rows = (size[1] + 2 * padding - model.window[1]) // stride + 1
        levels.append(Level(scale, size, rows, cols))
    note = (
        f"No window fits: the picture is {width}x{height}, and the model needs at least "
        f"{least[0]}x{least[1]}. Raise scale to enlarge it."
    )
    pyramid = Pyramid(
        tuple(levels), picture.size, model.window, model.object_box, stride, padding,
        note="" if levels else note,
    )  # fmt: skip
    if pyramid.windows > MAX_WINDOWS:
        raise SettingsConflict(
            f"stride, scale_factor and the picture's size give {pyramid.windows:,} windows, "
            f"over the limit of {MAX_WINDOWS:,}",
            {"stride": 8, "scale_factor": 1.05, "max_side": 1280, "scale": 1.0},
        )
    return pyramid


def level_picture(image: Array, level: Level) -> Array:
    """Resize the picture to a level: always from the original, so that blur does not build up."""
    if level.scale == 1:
        return image
    return cv2.resize(image, level.size, interpolation=cv2.INTER_LINEAR_EXACT)


def window_boxes(pyramid: Pyramid, level: int, row: ArrayLike, col: ArrayLike) -> Array:
    """Give the (..., 4) boxes of whole windows, which may reach into the padding."""
    return _placed(pyramid, level, row, col, np.array([0, 0, *pyramid.window]))


def object_boxes(pyramid: Pyramid, level: ArrayLike, row: ArrayLike, col: ArrayLike) -> Array:
    """Give the (..., 4) boxes that windows report: without the margin, and within the picture."""
    return clip(_placed(pyramid, level, row, col, pyramid.object_box), *pyramid.size)


def windows_near(pyramid: Pyramid, box: Array) -> tuple[Array, Array, Array]:
    """Give the level, row and col of all windows that could count as being on a box, in order.

    The IoU of two boxes is at most that of their sides, so rows and columns are tried apart.
    """
    grids = np.array([(level.cols, level.rows) for level in pyramid.levels], int).reshape(-1, 2)
    levels, places = np.arange(len(grids))[:, None], np.arange(grids.max(initial=0))
    diagonal = object_boxes(pyramid, levels, places, places)  # (levels, places, 4)
    starts, ends = diagonal[..., :2], diagonal[..., 2:]
    shared = np.minimum(ends, box[2:]) - np.maximum(starts, box[:2])
    whole = np.maximum(ends, box[2:]) - np.minimum(starts, box[:2])
    fits = (shared >= (FOUND_IOU - 1e-9) * whole) & (places[:, None] < grids[:, None])
    level, row = np.nonzero(fits[..., 1])
    which, col = np.nonzero(fits[level, :, 0])
    return level[which], row[which], col


def nearest_window(pyramid: Pyramid, level: int, x: float, y: float) -> tuple[int, int]:
    """Give the row and col of the level's window whose centre is nearest to a point."""
    corner = np.array([x, y]) / _zoom(pyramid, level) - np.divide(pyramid.window, 2)
    last = pyramid.levels[level].cols - 1, pyramid.levels[level].rows - 1
    col, row = np.clip(np.rint((corner + pyramid.padding) / pyramid.stride), 0, last)
    return int(row), int(col)


def map_extent(pyramid: Pyramid, level: int) -> Array:
    """Give the box to draw a level's score map in, so that each score is at its window's centre."""
    shape = pyramid.levels[level]
    first = np.divide(pyramid.window, 2) - pyramid.padding - pyramid.stride / 2
    last = first + np.array([shape.cols, shape.rows]) * pyramid.stride
    return np.r_[first, last] * np.tile(_zoom(pyramid, level), 2)


def _placed(
    pyramid: Pyramid, level: ArrayLike, row: ArrayLike, col: ArrayLike, box: Array
) -> Array:
    corners = np.stack(np.broadcast_arrays(col, row, col, row), axis=-1) * pyramid.stride
    return (corners - pyramid.padding + box) * np.tile(_zoom(pyramid, level), 2)


def _zoom(pyramid: Pyramid, level: ArrayLike) -> Array:
    """A level's size is rounded, so its true scale differs a little between x and y."""
    return np.divide(pyramid.size, pyramid.level_sizes[np.asarray(level)])
