"""The window has one size, so larger objects are found in smaller copies of the picture.

A window is named by its level and its top-left pixel (x, y) in that level's image. Scales are
float32 and coordinates round half to even, as in OpenCV, whose boxes we then match exactly.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from algorithms.boxes import iou
from algorithms.pipeline import Array, Key, SettingsConflict, parallel_map
from algorithms.pipeline.picture import Input, to_grey
from algorithms.pipeline.resizing import resize_planes
from algorithms.viola_jones.cascade import Cascade

OPENCV_STRIDE = 2  # With this stride the scan takes OpenCV's short cuts too.
FINE_FROM_SCALE = 2  # From here on, where a pixel stands for several, the step is halved.
MAX_PYRAMID_PIXELS = 500_000_000
_WORTH_THREADS = 1_000_000  # pixels


class Window(NamedTuple):
    level: int
    x: int
    y: int


@dataclass(frozen=True)
class Level:
    scale: float  # Pixels of the picture for each pixel here.
    image: Array  # (rows, cols) uint8
    step: int  # Pixels here from one window to the next.
    grid: tuple[int, int]  # Rows and columns of windows.
    window_size: tuple[int, int]  # Width and height of the window, in pixels of the picture.

    @property
    def window_count(self) -> int:
        return self.grid[0] * self.grid[1]


@dataclass(frozen=True)
class Pyramid:
    grey: Array  # (rows, cols) uint8
    levels: tuple[Level, ...]  # the largest image first
    window: tuple[int, int]  # The cascade's width and height.
    skips: bool  # Does the scan pass over some positions, as OpenCV does?
    note: str = ""

    @property
    def window_count(self) -> int:
        return sum(level.window_count for level in self.levels)


PYRAMID = Key[Pyramid]("pyramid")


def build_pyramid(
    prepared: Input,
    cascade: Cascade,
    *,
    scale_factor: float = 1.1,
    stride: int = OPENCV_STRIDE,
    min_size: int = 0,
    max_size: int = 0,
) -> Pyramid:
    """Shrink the grey picture again and again by `scale_factor`, while the window still fits."""
    if 0 < max_size < min_size:
        raise SettingsConflict(
            f"min_size {min_size} is above max_size {max_size}", {"min_size": 0, "max_size": 0}
        )
    grey = to_grey(prepared.image)
    fitting = fitting_scales(prepared.size, cascade.size, scale_factor)
    scales = _within_sizes(fitting, cascade.size, min_size, max_size)
    if sum(grey.size / scale**2 for scale in scales) > MAX_PYRAMID_PIXELS:
        raise SettingsConflict(
            f"scale_factor {scale_factor:g} makes too large a pyramid of a picture this size",
            {"scale_factor": 1.1, "max_side": 1280, "scale": 1.0},
        )
    spread = parallel_map if grey.size > _WORTH_THREADS else map
    levels = tuple(spread(lambda scale: _level(grey, scale, cascade.size, stride), scales))
    note = "" if levels else _why_empty(prepared.size, cascade.size, fitting)
    return Pyramid(grey, levels, cascade.size, stride == OPENCV_STRIDE, note)


def fitting_scales(size: tuple[int, int], window: tuple[int, int], factor: float) -> list[float]:
    """Give the powers of `factor` at which the window fits in a picture of this size."""
    scales, scale = [], 1.0
    while round(window[0] * scale) <= size[0] and round(window[1] * scale) <= size[1]:
        scales.append(float(np.float32(scale)))
        scale *= factor
    return scales


def window_boxes(level: Level, x: ArrayLike, y: ArrayLike) -> Array:
    """Give (..., 4) boxes in the picture for windows whose top-left pixels in a level are x, y."""
    corners = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(np.float32)
    top_left = np.rint(corners * np.float32(level.scale)).astype(np.float64)
    return np.concatenate([top_left, top_left + level.window_size], axis=-1)


def window_box(pyramid: Pyramid, level: int, x: int, y: int) -> Array:
    """Give one window's (4,) box in the picture."""
    return window_boxes(pyramid.levels[level], x, y)


def window_at(pyramid: Pyramid, level: int, x: float, y: float) -> Window:
    """Give the window on a level's grid whose centre is nearest to a point of the picture."""
    chosen = pyramid.levels[level]
    top_left = np.array([x, y]) / chosen.scale - np.array(pyramid.window) / 2
    column, row = np.clip(np.rint(top_left / chosen.step), 0, np.array(chosen.grid[::-1]) - 1)
    return Window(level, int(column) * chosen.step, int(row) * chosen.step)


def window_like(pyramid: Pyramid, box: Array) -> Window | None:
    """Give the window, of any level, that overlaps a box most. None if there are no levels."""
    x, y = (box[:2] + box[2:]) / 2
    centred = [window_at(pyramid, level, x, y) for level in range(len(pyramid.levels))]
    return max(centred, key=lambda w: float(iou(window_box(pyramid, *w), box)), default=None)


def _level(grey: Array, scale: float, window: tuple[int, int], stride: int) -> Level:
    height, width = (round(np.float32(side) / np.float32(scale)) for side in grey.shape)
    image = resize_planes(grey[None], (width, height))[0]
    step = stride if scale < FINE_FROM_SCALE else math.ceil(stride / 2)
    grid = (height - window[1]) // step + 1, (width - window[0]) // step + 1
    return Level(scale, image, step, grid, _scaled(window, scale))


def _scaled(window: tuple[int, int], scale: float) -> tuple[int, int]:
    width, height = (round(np.float32(side) * np.float32(scale)) for side in window)
    return width, height


def _within_sizes(
    scales: list[float], window: tuple[int, int], min_size: int, max_size: int
) -> list[float]:
    """Keep the scales whose window is in range, or the nearest if the range lies between two."""
    sizes = {scale: _scaled(window, scale) for scale in scales}
    large_enough = [scale for scale in scales if min(sizes[scale]) >= min_size]
    small_enough = [scale for scale in scales if not max_size or max(sizes[scale]) <= max_size]
    both = [scale for scale in large_enough if scale in small_enough]
    if both or not (large_enough and small_enough):
        return both
    return [min(scales, key=lambda scale: math.dist(sizes[scale], (min_size, min_size)))]


def _why_empty(size: tuple[int, int], window: tuple[int, int], fitting: list[float]) -> str:
    if not fitting:
        return (
            f"The picture ({size[0]}x{size[1]}) is smaller than the cascade's window "
            f"({window[0]}x{window[1]}), so no window fits."
        )
    width, height = _scaled(window, fitting[-1])
    return (
        f"min_size and max_size leave no level: in this picture, windows run from "
        f"{window[0]}x{window[1]} to {width}x{height}."
    )
