"""The ways in which training shows a picture to a backbone: its data augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.networks.backbone import network_size, resize_to
from algorithms.networks.colours import MEAN_COLOUR
from algorithms.networks.features import SHORT_SIDE
from algorithms.pipeline import Array
from algorithms.pipeline.picture import as_rgb

JITTER = 0.2  # Each edge of a jittered view moves by up to this share of the picture, as in YOLO.


@dataclass(frozen=True)
class View:
    side: int = SHORT_SIDE  # The shorter one, in network pixels.
    square: bool = False  # Is the picture stretched to a square?
    mirrored: bool = False
    jitter: int = 0  # If not 0, the seed of a random zoom and shift.

    def window(self, size: tuple[int, int], seed: int) -> Array:
        """Give the box of a picture that is shown. It may reach off it. `seed` is the picture's."""
        whole = np.array([0, 0, *size])
        if not self.jitter:
            return whole
        moves = np.random.default_rng([seed, self.jitter]).uniform(-JITTER, JITTER, 4)
        return whole + (moves * (size * 2)).astype(int)

    def network_size(self, window: Array) -> tuple[int, int]:
        width, height = (window[2:] - window[:2]).tolist()
        return (self.side, self.side) if self.square else network_size(width, height, self.side)

    def show(self, picture: Array, window: Array) -> Array:
        """Give the RGB pixels that the network sees. Off the picture they have the mean colour."""
        part = cut_out(as_rgb(picture), window, MEAN_COLOUR.tolist())
        image = resize_to(part, self.network_size(window))
        return image[:, ::-1] if self.mirrored else image


def cut_out(image: Array, window: Array, outside: list[float]) -> Array:
    left, top = np.maximum(-window[:2], 0).tolist()
    right, bottom = np.maximum(window[2:] - image.shape[1::-1], 0).tolist()
    x0, y0, x1, y1 = np.maximum(window, 0)
    inside = image[y0:y1, x0:x1]
    return cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_CONSTANT, value=outside)


def usual_views(
    mirror: bool, side: int = SHORT_SIDE, square: bool = False, jittered: int = 0
) -> list[View]:
    """Give the picture, perhaps its mirror image, and some jittered views of them in turn."""
    flips = (False, True) if mirror else (False,)
    plain = [View(side, square, mirrored) for mirrored in flips]
    return plain + [View(side, square, flips[n % len(flips)], n + 1) for n in range(jittered)]
