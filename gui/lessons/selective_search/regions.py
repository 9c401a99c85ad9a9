"""Drawing regions, which lie in the smaller copy of the picture that is segmented."""

import cv2
import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.proposals.merging import SIMILARITIES, Hierarchy
from algorithms.proposals.segments import Segmentation
from gui.views import Picture
from gui.views.layer import Box
from gui.views.pointer import Point

_BORDER = (14, 16, 22)


def whole(run: Run) -> Box:
    return 0, 0, *run["input"].size


def mosaic(
    image: Array, labels: Array, box: Box, photo: float = 0, borders: bool = True
) -> Picture:
    """Each region in its mean colour, with a share of the photograph showing through."""
    flat = labels.ravel().astype(np.intp)  # Or each count would convert them again.
    sums = np.column_stack([np.bincount(flat, channel.ravel()) for channel in cv2.split(image)])
    means = (sums / np.maximum(np.bincount(flat), 1)[:, None]).astype(np.uint8)
    painted = cv2.addWeighted(means.take(labels, axis=0), 1 - photo, image, photo, 0)
    if borders:  # At twice the size, so that a border is half a pixel wide.
        painted = cv2.resize(painted, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        for offset in (0, 1):
            painted[offset::2, 2::2][labels[:, 1:] != labels[:, :-1]] = _BORDER
            painted[2::2, offset::2][labels[1:] != labels[:-1]] = _BORDER
    return Picture(painted, box)


def label_at(labels: Array, box: Box, point: Point) -> int:
    shape = np.array(labels.shape[::-1])
    col, row = np.clip(np.divide(point, box[2:]) * shape, 0, shape - 1).astype(int)
    return int(labels[row, col])


def describe_segmentation(one: Segmentation) -> str:
    return f"{one.colour_space}, k = {one.scale}"


def describe_strategy(run: Run, tree: Hierarchy) -> str:
    used = [name for name, weight in zip(SIMILARITIES, tree.weights, strict=True) if weight]
    start = describe_segmentation(run["segments"].segmentations[tree.segmentation])
    return f"{start}, {'all four' if len(used) == 4 else ' + '.join(used) or 'no similarity'}"
