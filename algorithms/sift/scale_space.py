"""The picture at every blur, and the differences between neighbouring blurs (section 3).

An octave doubles the blur in `layers` equal ratios; the next starts from every second pixel.
Pixel centres are at whole numbers, so sample (row, col) of an octave lies at (col, row) times
the octave's spacing in the picture. Grey levels run from 0 to 255.

The differences, and each octave's last layer, are computed when they are looked at. The search
for extrema needs the first once and the second in few places, and they would double the memory.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from algorithms.pipeline import Array, Key, SettingsConflict
from algorithms.pipeline.arrays import Stack
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.memory import recycled_empty
from algorithms.pipeline.picture import Input, to_grey
from algorithms.sift.blur import blur, gaussian_weights
from algorithms.sift.extremum_kernels import BORDER

CAMERA_BLUR = 0.5  # The σ that a picture is taken to have already, in its own pixels.
MAX_SAMPLES = 300_000_000  # In the first octave; four bytes each.


class Octave(Stack):
    """All layers but the last are kept. That one is the one before it, blurred by `last_blur`."""

    def __init__(self, kept: Array, last_blur: float) -> None:
        super().__init__(kept, len(kept) + 1)
        self.last_blur, self.last_weights = last_blur, gaussian_weights(last_blur)

    def part(self, layer: int, where: tuple[Any, ...]) -> Array:
        return (self.kept[layer] if layer < len(self.kept) else self._last)[where]

    @cached_property
    def _last(self) -> Array:
        last = np.empty_like(self.kept[-1])
        blur(self.kept[-1], self.last_blur, last)
        return last


class Subtracted(Stack):
    """Each layer of an octave, taken from the next."""

    def __init__(self, octave: Octave) -> None:
        super().__init__(octave.kept, len(octave) - 1)
        self.octave = octave

    def part(self, layer: int, where: tuple[Any, ...]) -> Array:
        return self.octave.part(layer + 1, where) - self.octave.part(layer, where)


@dataclass(frozen=True)
class Octaves:
    images: tuple[Octave, ...]  # For each octave, (layers + 3, rows, cols) float32.
    spacings: Array  # (octaves,) pixels of the picture from one sample to the next
    layers: int
    base_sigma: float
    upscale: bool
    note: str = ""

    def sigma(self, octave: Array | int, layer: Array | float) -> Array:
        """The blur of a layer, which may be fractional, in pixels of the picture."""
        return self.base_sigma * 2 ** (layer / self.layers) * self.spacings[octave]


@dataclass(frozen=True)
class Differences:
    images: tuple[Subtracted, ...]  # For each octave, (layers + 2, rows, cols) float32.


OCTAVES = Key[Octaves]("octaves")
DIFFERENCES = Key[Differences]("differences")


def gaussian_octaves(
    prepared: Input, *, layers: int = 3, base_sigma: float = 1.6, upscale: bool = True
) -> Octaves:
    """Blur more and more, and halve the picture each time that the blur has doubled."""
    (width, height), spacing = prepared.size, 0.5 if upscale else 1.0
    require_room([prepared], layers, upscale)
    grey = to_grey(prepared.image).astype(np.float32, order="C")
    sigmas = base_sigma * 2 ** (np.arange(layers + 3) / layers)
    # Blurs add in squares, so each layer needs only what the one before it lacks.
    extra = np.sqrt(np.diff(sigmas**2))
    missing = math.sqrt(max(base_sigma**2 - (CAMERA_BLUR / spacing) ** 2, 0.01))

    images: list[Octave] = []
    rows, cols = round(height / spacing), round(width / spacing)
    count = (min(rows, cols) // (2 * BORDER + 1)).bit_length()
    for kept in recycled_empty([(layers + 2, rows >> at, cols >> at) for at in range(count)]):
        if images:
            kept[0] = images[-1][layers, :-1:2, :-1:2]
        elif upscale:
            _double(grey, kept[1])
            blur(kept[1], missing, kept[0])
        else:
            blur(grey, missing, kept[0])
        for layer, sigma in enumerate(extra[:-1]):
            blur(kept[layer], sigma, kept[layer + 1])
        images.append(Octave(kept, extra[-1]))

    needed = math.floor(2 * BORDER * spacing) + 1
    note = f"The picture ({width}x{height}) is too small: SIFT needs {needed} pixels a side."
    spacings = spacing * 2.0 ** np.arange(len(images))
    return Octaves(tuple(images), spacings, layers, base_sigma, upscale, "" if images else note)


def require_room(pictures: list[Input], layers: int, upscale: bool) -> None:
    """Refuse pictures whose octaves, held at the same time, would take too much memory."""
    pixels = sum(math.prod(each.size) for each in pictures)
    if pixels * (4 if upscale else 1) * (layers + 3) > MAX_SAMPLES:
        raise SettingsConflict(
            f"{pixels / 1e6:.0f} megapixels are too many for SIFT's octaves; lower max_side",
            {"max_side": 1280, "scale": 1.0},
        )


def differences_of_gaussians(octaves: Octaves) -> Differences:
    """Subtract each layer from the next. What is left is the detail of one size: blobs."""
    return Differences(tuple(Subtracted(octave) for octave in octaves.images))


def sample_at(octaves: Octaves, octave: int, x: float, y: float) -> tuple[int, int]:
    """Give the row and column of an octave's sample nearest to a point in box coordinates."""
    last = np.array(octaves.images[octave].shape[1:]) - 1
    row, column = np.clip(np.rint((np.array([y, x]) - 0.5) / octaves.spacings[octave]), 0, last)
    return int(row), int(column)


def through_scales(octaves: Octaves, differences: Differences, x: float, y: float) -> Array:
    """Give (n, 2): σ and D at one point, through all octaves. D peaks at the size of its blob."""
    rows = []
    for octave, stack in enumerate(differences.images):
        row, column = sample_at(octaves, octave, x, y)
        layers = np.arange(0 if octave == 0 else 1, octaves.layers + 1)
        rows.append(np.c_[octaves.sigma(octave, layers), stack[:, row, column][layers]])
    return np.concatenate(rows)


@kernel(_nrt=False)
def _double(grey: Array, out: Array) -> None:
    """Put a sample between every two pixels, so that sample 2x is exactly pixel x."""
    rows, cols = grey.shape
    for y in range(2 * rows):
        upper, lower, line = grey[y // 2], grey[min((y + 1) // 2, rows - 1)], out[y]
        for x in range(cols - 1):
            here, following = upper[x] + lower[x], upper[1:][x] + lower[1:][x]
            line[2 * x], line[2 * x + 1] = (
                here * np.float32(0.5),
                (here + following) * np.float32(0.25),
            )
        line[-2:] = (upper[-1] + lower[-1]) / 2
