"""Many small pictures laid out in a grid, on one canvas."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.pipeline import Array
from gui.views.images import Picture
from gui.views.layer import Box


@dataclass(frozen=True)
class ContactSheet:
    count: int
    tile: tuple[float, float] = (1.0, 1.0)  # width, height
    shape: float = 1.0  # The width over the height that the whole should come near.
    gap: tuple[float, float] = (0.1, 0.1)  # across and down, as shares of a tile

    @cached_property
    def pitch(self) -> Array:
        return np.multiply(self.tile, np.add(self.gap, 1))

    @cached_property
    def columns(self) -> int:
        count, (width, height) = max(self.count, 1), self.pitch
        across = np.arange(1, count + 1)
        sides = np.maximum(across * width / self.shape, np.ceil(count / across) * height)
        return int(across[sides.argmin()])

    @cached_property
    def boxes(self) -> Array:
        """(count, 4), in reading order. The gap under each has room for a label."""
        corners = np.stack(np.divmod(np.arange(self.count), self.columns)[::-1], 1) * self.pitch
        return np.hstack([corners, corners + self.tile])

    @cached_property
    def extent(self) -> Array:
        size = self.pitch * (self.columns, math.ceil(max(self.count, 1) / self.columns))
        margin = np.multiply(self.tile, self.gap).min() / 2
        return np.array([-margin, -margin, size[0] - margin, size[1]])


def fitted(pixels: Array, box: Box) -> Picture:
    """A picture as large as fits in a box, centred."""
    (rows, cols), (x0, y0, x1, y1) = pixels.shape[:2], np.asarray(box).tolist()
    scale, x, y = min((x1 - x0) / cols, (y1 - y0) / rows), (x0 + x1) / 2, (y0 + y1) / 2
    across, down = cols * scale / 2, rows * scale / 2
    return Picture(pixels, np.array([x - across, y - down, x + across, y + down]))


def cut_out(image: Array, box: Box) -> Array:
    """The pixels under a box; at least one."""
    (rows, cols), (x0, y0, x1, y1) = image.shape[:2], np.asarray(box).tolist()
    left, top = math.floor(min(max(0, x0), cols - 1)), math.floor(min(max(0, y0), rows - 1))
    right, bottom = math.ceil(min(max(left + 1, x1), cols)), math.ceil(min(max(top + 1, y1), rows))
    return image[top:bottom, left:right]


def around(boxes: Box, margin: float = 0.25) -> Array:
    """An extent for a close-up: all of some boxes, and a margin."""
    corners = np.reshape(boxes, (-1, 2))
    low, high = corners.min(axis=0), corners.max(axis=0)
    room = max(float((high - low).max()) * margin, 1.0)
    return np.r_[low - room, high + room]
