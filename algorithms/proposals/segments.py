"""The first regions: graph segmentation (Felzenszwalb and Huttenlocher 2004).

Each pixel is joined to its four neighbours by an edge that weighs their difference in colour.
From the lightest up, an edge merges two regions unless it is heavier than what either already
holds inside, plus scale / size. So a larger scale gives larger regions.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import cv2
import numpy as np

from algorithms.pipeline import Array, Key, parallel_map
from algorithms.pipeline.picture import Input
from algorithms.proposals import kernels


@dataclass(frozen=True)
class Segmentation:
    colour_space: str
    scale: int  # The paper's k; also the smallest region, in pixels.
    labels: Array  # (rows, cols) int32: each pixel's region
    count: int


@dataclass(frozen=True)
class Segments:
    image: Array  # (rows, cols, 3) RGB: the picture at the size that is segmented
    to_input: Array  # (4,) multiplies a box in `image` into the input step's picture
    channels: dict[str, Array]  # colour space -> (rows, cols, 3) uint8
    segmentations: tuple[Segmentation, ...]  # For each colour space, each scale.


SEGMENTS = Key[Segments]("segments")


def segment_picture(
    prepared: Input,
    *,
    colour_spaces: str = "hsv+lab+rgi",
    segment_scale: int = 50,
    scales: int = 3,
    smoothing: float = 0.8,
    segment_side: int = 400,
) -> Segments:
    """Cut the picture into small regions: once for each colour space and each doubled scale."""
    shrink = min(1, segment_side / max(prepared.size))
    size = max(1, round(prepared.size[0] * shrink)), max(1, round(prepared.size[1] * shrink))
    image = cv2.resize(prepared.image, size, interpolation=cv2.INTER_AREA)
    if image.ndim == 2:
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    channels = {space: in_colour_space(image, space) for space in colour_spaces.split("+")}

    in_order = parallel_map(partial(sorted_edges, smoothing=smoothing), channels.values())
    edges = dict(zip(channels, in_order, strict=True))

    def segment(job: tuple[str, int]) -> Segmentation:
        space, scale = job
        labels = kernels.join_pixels(*edges[space], size[0] * size[1], float(scale), scale)
        return Segmentation(space, scale, labels.reshape(size[::-1]), labels.max() + 1)

    jobs = product(channels, [segment_scale << doubling for doubling in range(scales)])
    segmentations = tuple(parallel_map(segment, jobs))
    return Segments(image, np.tile(np.divide(prepared.size, size), 2), channels, segmentations)


def in_colour_space(image: Array, space: str) -> Array:
    """Give three channels from 0 to 255. Each space ignores another kind of change in light."""
    if space == "hsv":
        return cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    if space == "lab":
        return cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    if space == "hue":
        return np.repeat(in_colour_space(image, "hsv")[..., :1], 3, axis=2)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if space == "rgi":  # The shares of red and of green, and the intensity.
        shares = image[..., :2] / np.maximum(image.sum(axis=2, keepdims=True), 1)
        return np.dstack([np.rint(255 * shares).astype(np.uint8), grey])
    return np.dstack([grey] * 3) if space == "grey" else image


def sorted_edges(channels: Array, smoothing: float) -> tuple[Array, Array, Array]:
    """Give every edge's two pixels, as flat indices, and its weight, the lightest first."""
    smooth: Array = channels.astype(np.float32)
    if smoothing:
        smooth = cv2.GaussianBlur(smooth, (0, 0), smoothing)
    pixels = np.arange(smooth.size // 3, dtype=np.int32).reshape(smooth.shape[:2])
    first = np.r_[pixels[:, :-1].ravel(), pixels[:-1].ravel()]
    second = np.r_[pixels[:, 1:].ravel(), pixels[1:].ravel()]
    differences = np.vstack([np.diff(smooth, axis=axis).reshape(-1, 3) for axis in (1, 0)])
    red, green, blue = (differences * differences).T
    weights = np.sqrt(red + green + blue)
    # A stable sort, but faster: floats from 0 up order as their bits do, and the index breaks ties.
    keys = weights.view(np.int32).astype(np.int64) << 32 | np.arange(len(weights))
    order = np.sort(keys) & 0xFFFFFFFF
    return first[order], second[order], weights[order]
