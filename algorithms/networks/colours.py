"""ImageNet's mean colour and its spread, in grey levels. All backbones expect them taken out."""

import cv2
import numpy as np

from algorithms.pipeline import Array

MEAN_COLOUR = np.array([0.485, 0.456, 0.406], np.float32) * 255
COLOUR_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255


def on_mean_colour(pictures: Array, edge: int) -> Array:
    """Give (n, rows, cols, 3) RGB a border of the mean colour, which is a first layer's padding.

    A fourth channel, of no meaning, lets a processor multiply each pixel's bytes at once.
    """
    count, rows, cols, _ = pictures.shape
    padded = np.empty((count, rows + 2 * edge, cols + 2 * edge, 4), np.uint8)
    for picture, into in zip(pictures, padded, strict=True):
        four = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
        edges = edge, edge, edge, edge
        cv2.copyMakeBorder(four, *edges, cv2.BORDER_CONSTANT, into, MEAN_COLOUR.tolist())
    return padded
