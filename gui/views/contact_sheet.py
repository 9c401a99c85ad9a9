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

    @property
    def pitch(self) -> Array:
        return np.multiply(self.tile, np.add(self.gap, 1))

    @cached_property
    def columns(self) -> int:
        count, (width, height) = max(self.count, 1), self.pitch
        return min(
            range(1, count + 1),
            key=lambda across: max(across * width / self.shape, math.ceil(count / across) * height),
        )

    @property
    def boxes(self) -> Array:
        """(count, 4), in reading order. The gap under each has room for a label."""
        corners = np.stack(np.divmod(np.arange(self.count), self.columns)[::-1], 1) * self.pitch
        return np.c_[corners, corners + self.tile]

    @property
    def extent(self) -> Array:
        size = self.pitch * (self.columns, math.ceil(max(self.count, 1) / self.columns))
        margin = np.multiply(self.tile, self.gap).min() / 2
        return np.r_[-margin, -margin, size[0] - margin, size[1]]


def fitted(pixels: Array, box: Box) -> Picture:
    """A picture as large as fits in a box, centred."""
    size, corners = np.array(pixels.shape[1::-1]), np.reshape(box, (2, 2))
    half = size * (np.diff(corners, axis=0)[0] / size).min() / 2
    return Picture(pixels, np.r_[corners.mean(axis=0) - half, corners.mean(axis=0) + half])


def cut_out(image: Array, box: Box) -> Array:
    """The pixels under a box; at least one."""
    last = np.array(image.shape[1::-1])
    x0, y0 = first = np.clip(np.floor(box[:2]), 0, last - 1).astype(int)
    x1, y1 = np.clip(np.ceil(box[2:]), first + 1, last).astype(int)
    return image[y0:y1, x0:x1]


def around(boxes: Box, margin: float = 0.25) -> Array:
    """An extent for a close-up: all of some boxes, and a margin."""
    corners = np.reshape(boxes, (-1, 2))
    low, high = corners.min(axis=0), corners.max(axis=0)
    room = max(float((high - low).max()) * margin, 1.0)
    return np.r_[low - room, high + room]
