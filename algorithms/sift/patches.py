"""One keypoint up close, in plain code: the pixels and gradients behind its two histograms."""

from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.arrays import Stack
from algorithms.sift.descriptors import Descriptors, smooth_circularly
from algorithms.sift.kernels import BINS, CELL_WIDTH, CELLS, ORIENTATION_BINS, ORIENTATION_SIGMA
from algorithms.sift.points import Points
from algorithms.sift.scale_space import Octaves


@dataclass(frozen=True)
class Gradients:
    """A square of the keypoint's own Gaussian layer, with the keypoint's sample in the middle."""

    pixels: Array  # (side, side)
    angles: Array  # (side, side) radians, clockwise from +x
    votes: Array  # (side, side) magnitude times Gaussian weight; 0 outside the picture

    @property
    def bins(self) -> Array:
        """(side, side) the bin of the orientation histogram that each votes for."""
        return np.rint(self.angles / (2 * np.pi) * ORIENTATION_BINS).astype(int) % ORIENTATION_BINS


def orientation_patch(octaves: Octaves, points: Points, index: int) -> Gradients:
    spread = ORIENTATION_SIGMA * _own_sigma(octaves, points, index)
    return _gradients(octaves, points.samples[index], round(3 * spread), spread)


def orientation_histogram(patch: Gradients) -> Array:
    """Give (36,): each gradient votes for its nearest bin, and the result is smoothed."""
    return smooth_circularly(np.bincount(patch.bins.ravel(), patch.votes.ravel(), ORIENTATION_BINS))


def descriptor_histogram(octaves: Octaves, points: Points, index: int, angle: float) -> Array:
    """Give (4, 4, 8), before any normalising. A vote falls off linearly along all three axes."""
    width = CELL_WIDTH * _own_sigma(octaves, points, index)
    radius = round(width * (CELLS + 1) / 2 * np.sqrt(2))
    patch = _gradients(octaves, points.samples[index], radius, width * CELLS / 2)
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1] / width
    across, down = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    direction = (angle - patch.angles) / (2 * np.pi) * BINS
    centres = np.arange(CELLS) - (CELLS - 1) / 2
    to_bins = (direction[..., None] - np.arange(BINS) + BINS / 2) % BINS - BINS / 2
    distances = down[..., None] - centres, across[..., None] - centres, to_bins
    shares = [np.maximum(1 - np.abs(distance), 0) for distance in distances]
    return np.einsum("yx,yxr,yxc,yxb->rcb", patch.votes, *shares)


def descriptor_frame(features: Descriptors, index: int) -> Array:
    """Give (2, 3): the affine map from the grid, 0 to 4 cells a side, to box coordinates."""
    angle, width = features.angles[index], CELL_WIDTH * features.points.sigmas[index]
    linear = width * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.c_[linear, features.points.xy[index] + 0.5 - linear @ np.full(2, CELLS / 2)]


def turned_patch(image: Array, features: Descriptors, index: int, side: int = 96) -> Array:
    """Cut out what lies under a keypoint's grid, turned so that its direction is +x."""
    frame = descriptor_frame(features, index)
    linear = frame[:, :2] * CELLS / side
    to_source = np.c_[linear, frame[:, 2] + linear @ [0.5, 0.5] - 0.5]
    return cv2.warpAffine(
        image, to_source, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def surroundings(stack: Stack, sample: Array, radius: int) -> Array:
    """Give the square around a sample in its layer. The picture's edge is repeated outwards."""
    _, layer, row, column = sample
    steps = np.arange(-radius, radius + 1)
    rows, columns = (
        np.clip(at + steps, 0, n - 1) for at, n in ((row, stack.shape[1]), (column, stack.shape[2]))
    )
    return stack[layer, *np.ix_(rows, columns)]


def _own_sigma(octaves: Octaves, points: Points, index: int) -> float:
    """A keypoint's σ in samples of its octave."""
    return float(points.sigmas[index] / octaves.spacings[points.samples[index, 0]])


def _gradients(octaves: Octaves, sample: Array, radius: int, spread: float) -> Gradients:
    stack = octaves.images[sample[0]]
    padded = surroundings(stack, sample, radius + 1).astype(np.float64)
    dx, dy = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    row, column = sample[2] + y, sample[3] + x
    inside = (row > 0) & (row < stack.shape[1] - 1) & (column > 0) & (column < stack.shape[2] - 1)
    votes = np.hypot(dx, dy) * np.exp(-(x * x + y * y) / (2 * spread**2)) * inside
    return Gradients(padded[1:-1, 1:-1], np.arctan2(dy, dx) % (2 * np.pi), votes)


def closest_rival(cube: Array) -> tuple[int, int, int]:
    """Of the 26 neighbours in a (3, 3, 3) cube, give the one furthest out on the centre's side."""
    outwards = cube * (1 if cube[1, 1, 1] > 0 else -1)
    outwards[1, 1, 1] = -np.inf
    layer, row, column = np.unravel_index(outwards.argmax(), cube.shape)
    return int(layer), int(row), int(column)


def is_extremum(cube: Array) -> bool:
    """Does none of its 26 neighbours lie further out than the middle of a (3, 3, 3) cube of D?"""
    value = cube[1, 1, 1]
    return bool(value >= cube.max() if value > 0 else value <= cube.min())
