"""Drawing regions, which lie in the smaller copy of the picture that is segmented."""

import cv2
import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.kernels import kernel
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
    image, labels = np.ascontiguousarray(image), np.ascontiguousarray(labels, np.int32)
    painted = cv2.addWeighted(_mean_colours(image, labels), 1 - photo, image, photo, 0)
    return Picture(_with_borders(painted, labels) if borders else painted, box)


@kernel()
def _mean_colours(image: Array, labels: Array) -> Array:
    pixels, flat = image.reshape(-1, 3), labels.ravel()
    sums = np.zeros((flat.max() + 1, 4), np.int64)
    for at, label in enumerate(flat):
        for channel in range(3):
            sums[label, channel] += pixels[at, channel]
        sums[label, 3] += 1
    means, out = sums // np.maximum(sums[:, 3:], 1), np.empty_like(pixels)
    for at, label in enumerate(flat):
        for channel in range(3):
            out[at, channel] = means[label, channel]
    return out.reshape(image.shape)


@kernel()
def _with_borders(image: Array, labels: Array) -> Array:
    """At twice the size, so that a border is half a pixel wide."""
    out = np.empty((2 * labels.shape[0], 2 * labels.shape[1], 3), np.uint8)
    for y, x in np.ndindex(labels.shape):
        left, top = (
            labels[y, max(x - 1, 0)] != labels[y, x],
            labels[max(y - 1, 0), x] != labels[y, x],
        )
        for channel in range(3):
            own, dark = image[y, x, channel], _BORDER[channel]
            out[2 * y, 2 * x, channel] = dark if left or top else own
            out[2 * y, 2 * x + 1, channel] = dark if top else own
            out[2 * y + 1, 2 * x, channel] = dark if left else own
            out[2 * y + 1, 2 * x + 1, channel] = own
    return out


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
