"""The 31 values that describe a cell, for every level of the pyramid.

Each pixel's gradient votes for the nearest of 18 directions, from +x towards downward +y. A cell's
histogram is normalised by each of the four 2x2 blocks that hold it. Of those 4 x 27 numbers only
the sums are kept: over the blocks (18 signed and 9 unsigned directions), and over the directions
(4 energies). A 32nd value marks the padding, so that a filter can learn what being cut off costs.
"""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.dpm import feature_kernels
from algorithms.dpm.feature_kernels import EPSILON, SIGNED, UNSIGNED
from algorithms.dpm.model import CHANNELS, OUTSIDE
from algorithms.dpm.pyramid import Grid, Level, Pyramid
from algorithms.pipeline import Array, Key, parallel_map
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class FeatureMap:
    cells: Array  # (32, rows, cols) float32
    grid: Grid  # Which cells those are.

    def window(self, position: Array, size: Array) -> Array:
        """Give (rows, cols, 32): what a filter of (width, height) at (x, y) lies on."""
        x, y = position - self.grid.corner
        return np.moveaxis(self.cells[:, y : y + size[1], x : x + size[0]], 0, -1)


@dataclass(frozen=True)
class Features:
    levels: dict[int, FeatureMap]


FEATURES = Key[Features]("features")


def describe_pyramid(prepared: Input, pyramid: Pyramid) -> Features:
    """Describe every level. Levels an octave apart share their resizing and gradients."""
    everything = range(len(pyramid.levels))
    colours = colour_planes(prepared.image)
    chains = parallel_map(
        lambda step: describe_levels(colours, pyramid, everything[step :: pyramid.interval]),
        range(pyramid.interval),
    )
    return Features(dict(sorted(item for chain in chains for item in chain.items())))


def describe_levels(
    colours: Array, pyramid: Pyramid, wanted: Collection[int]
) -> dict[int, FeatureMap]:
    """Describe some levels. Each picture is shrunk from the one an octave above it."""
    described = {}
    for step in sorted({index % pyramid.interval for index in wanted}):
        planes, field = colours, None
        last = max(index for index in wanted if index % pyramid.interval == step)
        for index in range(step, last + 1, pyramid.interval):
            level = pyramid.levels[index]
            if level.size != planes.shape[:0:-1]:
                planes, field = resized(planes, level.size), None
            if index in wanted:
                field = field or gradient_field(planes)
                described[index] = describe_level(*field, level)
    return described


def describe_level(magnitude: Array, direction: Array, level: Level) -> FeatureMap:
    """Histograms, then normalisation. The outermost cells lack a block, and count as padding."""
    grid = level.padded
    histograms = cell_histograms(magnitude, direction, level)
    cells = np.zeros((CHANNELS, grid.rows, grid.cols), np.float32)
    feature_kernels.normalise(histograms, block_gains(histograms), cells, 1 - grid.y, 1 - grid.x)
    cells[OUTSIDE] = 1
    cells[OUTSIDE, 1 - grid.y : grid.y - 1, 1 - grid.x : grid.x - 1] = 0
    return FeatureMap(cells, grid)


def colour_planes(image: Array) -> Array:
    """Give (1 or 3, rows, cols) float32, from 0 to 255."""
    return np.ascontiguousarray(np.moveaxis(np.atleast_3d(image), -1, 0), np.float32)


def level_planes(image: Array, pyramid: Pyramid, index: int) -> Array:
    """Give the picture that one level describes."""

    def shrunk(plane: Array) -> Array:
        planes = plane[None].astype(np.float32)
        for level in pyramid.levels[index % pyramid.interval : index + 1 : pyramid.interval]:
            planes = resized(planes, level.size)
        return planes

    return np.concatenate(parallel_map(shrunk, cv2.split(image)))


def resized(planes: Array, size: tuple[int, int]) -> Array:
    out = np.empty((len(planes), size[1], size[0]), np.float32)
    factors = np.divide(planes.shape[:0:-1], size)
    if min(size) >= 4 and factors.min() >= 1 and factors.max() <= 3 and (factors % 1).any():
        feature_kernels.shrink(planes, out)  # OpenCV is quick only at whole factors.
        return out
    for plane, target in zip(planes, out, strict=True):
        cv2.resize(plane, size, target, interpolation=cv2.INTER_AREA)
    return out


def gradient_field(planes: Array) -> tuple[Array, Array]:
    """Give each pixel's gradient magnitude and direction (0 to 17), from its strongest colour."""
    magnitude = np.zeros(planes.shape[1:], np.float32)
    direction = np.zeros(planes.shape[1:], np.uint8)
    feature_kernels.gradients(planes, magnitude, direction)
    return magnitude, direction


def cell_histograms(magnitude: Array, direction: Array, level: Level) -> Array:
    """Give (rows + 2, 18, cols + 2): the outer ring catches the votes that fall off the edge."""
    cols, rows = level.cells
    histograms = np.zeros((rows + 2, SIGNED, cols + 2), np.float32)
    feature_kernels.vote(magnitude, direction, level.cell_size, histograms)
    return histograms


def block_gains(histograms: Array) -> Array:
    """Give (rows − 1, cols − 1): what each 2x2 block of cells multiplies its histograms by."""
    unsigned = histograms[1:-1, :UNSIGNED, 1:-1] + histograms[1:-1, UNSIGNED:, 1:-1]
    energy = np.einsum("rdc,rdc->rc", unsigned, unsigned)
    block_energy = energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:]
    return 1 / np.sqrt(block_energy + EPSILON)
