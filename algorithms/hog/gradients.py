"""Gradients: how fast, and in which direction, brightness changes at each pixel."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.hog import kernels
from algorithms.pipeline import Array, Key, parallel_map
from algorithms.pipeline.memory import recycled_empty
from algorithms.pipeline.picture import Input

_BAND = 128  # Rows that a thread takes at a time.


@dataclass(frozen=True)
class Operator:
    """The next pixel less the one `behind` this one, averaged along the edge."""

    behind: int
    along: tuple[float, ...] = (1.0,)


OPERATORS = {
    "centered": Operator(behind=1),  # [−1, 0, 1], the paper's best
    "uncentered": Operator(behind=0),  # [−1, 1]
    "sobel": Operator(behind=1, along=(1 / 4, 2 / 4, 1 / 4)),
    "prewitt": Operator(behind=1, along=(1 / 3, 1 / 3, 1 / 3)),
    "scharr": Operator(behind=1, along=(3 / 16, 10 / 16, 3 / 16)),
}


@dataclass(frozen=True)
class GradientRule:
    operator: str = "centered"
    gamma: float = 0.5
    smoothing: float = 0.0
    arctangent: str = "fast"
    colour_ties: str = "blue"


@dataclass(frozen=True)
class Gradients:
    dx: Array  # (rows, cols) float32, of the colour channel that changes most
    dy: Array  # (rows, cols)
    magnitude: Array  # (rows, cols)
    orientation: Array  # (rows, cols), degrees in [0, 360), clockwise from +x
    rule: GradientRule


GRADIENTS = Key[Gradients]("gradients")


def image_gradients(
    picture: Input | Array,
    *,
    operator: str = "centered",
    gamma: float = 0.5,
    smoothing: float = 0.0,
    arctangent: str = "fast",
    colour_ties: str = "blue",
) -> Gradients:
    """Measure the change of brightness at each pixel of an 8-bit RGB or grey picture."""
    image = picture.image if isinstance(picture, Input) else picture
    rule = GradientRule(operator, gamma, smoothing, arctangent, colour_ties)
    if rule != GradientRule():
        return fast_gradients(brightness(image, rule), rule)
    return _default_gradients(as_planes(image))


def brightness(image: Array, rule: GradientRule, padding: int = 0) -> list[Array]:
    """Give what is differenced: each channel raised to `gamma`, then blurred.

    Each is float32, and mirrored outwards by `padding` and one pixel more. The colour that wins a
    tie comes first: blue in OpenCV, whose pictures are BGR, and red in scikit-image.
    """
    compress = (np.arange(256) ** rule.gamma).astype(np.float32)
    padded = cv2.split(mirrored(image, padding + 1))
    if rule.colour_ties == "blue":
        padded = padded[::-1]
    channels = [cv2.LUT(channel, compress) for channel in padded]
    if rule.smoothing:
        channels = [cv2.GaussianBlur(channel, (0, 0), rule.smoothing) for channel in channels]
    return channels


def mirrored(image: Array, border: int) -> Array:
    return cv2.copyMakeBorder(image, border, border, border, border, cv2.BORDER_REFLECT_101)


def plain_gradients(channels: list[Array], rule: GradientRule) -> Gradients:
    """Difference each channel, and keep the strongest at each pixel: the first, on a tie."""
    behind = OPERATORS[rule.operator].behind
    for_dx, for_dy = np.stack([_averaged(channel, rule) for channel in channels], axis=1)
    before = slice(1 - behind, -1 - behind)
    all_dx = for_dx[:, 1:-1, 2:] - for_dx[:, 1:-1, before]  # (channels, rows, cols)
    all_dy = for_dy[:, 2:, 1:-1] - for_dy[:, before, 1:-1]
    strongest = (all_dx**2 + all_dy**2).argmax(axis=0)[None]
    dx, dy = (np.take_along_axis(each, strongest, axis=0)[0] for each in (all_dx, all_dy))
    angle = exact_angle if rule.arctangent == "exact" else polynomial_angle
    return Gradients(dx, dy, np.sqrt(dx**2 + dy**2), angle(dx, dy), rule)


def fast_gradients(channels: list[Array], rule: GradientRule) -> Gradients:
    """Give what `plain_gradients` gives, from compiled loops."""
    rows, cols = channels[0].shape
    dx, dy, magnitude, orientation = np.empty((4, rows - 2, cols - 2), np.float32)
    flat = [[each.ravel() for each in _averaged(channel, rule)] for channel in channels]
    for_dx, for_dy = zip(*flat * (3 // len(channels)), strict=True)  # Grey serves for all three.
    kernels.strongest_gradients(for_dx, for_dy, OPERATORS[rule.operator].behind, dx, dy)
    kernels.to_polar(dx.ravel(), dy.ravel(), magnitude.ravel(), orientation.ravel())
    if rule.arctangent == "exact":
        orientation[:] = exact_angle(dx, dy)
    return Gradients(dx, dy, magnitude, orientation, rule)


def subtracted_values(image: Array, rule: GradientRule, row: int, col: int) -> Array:
    """Give [[right, left], [below, above]]: what one pixel's dx and dy are the differences of."""
    reach, behind = math.ceil(4 * rule.smoothing) + 3, OPERATORS[rule.operator].behind
    top, left = max(row - reach, 0), max(col - reach, 0)
    channels = brightness(image[top : row + reach + 1, left : col + reach + 1], rule)
    y, x = row - top + 1, col - left + 1
    values = np.array([
        [[for_dx[y, x + 1], for_dx[y, x - behind]], [for_dy[y + 1, x], for_dy[y - behind, x]]]
        for for_dx, for_dy in (_averaged(channel, rule) for channel in channels)
    ])  # fmt: skip
    return values[(np.diff(values) ** 2).sum(axis=(1, 2)).argmax()]


def as_planes(image: Array) -> Array:
    """Give (1 or 3, rows, cols), in which the levels are made."""
    planes = np.empty((np.atleast_3d(image).shape[2], *image.shape[:2]), np.uint8)
    cv2.split(image, list(planes))
    return planes


def polar_gradients(planes: Array, rule: GradientRule, padding: int) -> Array:
    """Give just (2, rows, cols) magnitude and orientation, of a picture mirrored outwards."""
    if rule != GradientRule():
        field = fast_gradients(brightness(cv2.merge(list(planes)), rule, padding), rule)
        return np.array([field.magnitude, field.orientation])
    rows, cols = (side + 2 * padding for side in planes.shape[1:])
    polar, (dx, dy) = np.empty((2, rows, cols), np.float32), np.empty((2, 1, cols), np.float32)
    kernels.polar_gradients(planes, padding, 0, dx, dy, polar[0], polar[1])
    return polar


def _default_gradients(planes: Array) -> Gradients:
    """Give what `fast_gradients` gives for the default rule, in a single pass."""
    dx, dy, magnitude, orientation = field = recycled_empty([planes.shape[1:]] * 4)

    def fill(top: int) -> None:
        kernels.polar_gradients(planes, 0, top, *(each[top : top + _BAND] for each in field))

    parallel_map(fill, range(0, planes.shape[1], _BAND))
    return Gradients(dx, dy, magnitude, orientation, GradientRule())


def operator_weights(operator: str) -> Array:
    """Give the (3, 3) weights that make dx from a pixel's neighbours. Transposed, they make dy."""
    chosen = OPERATORS[operator]
    along = np.pad(chosen.along, (3 - len(chosen.along)) // 2)
    return np.outer(along, [-1, 0, 1] if chosen.behind else [0, -1, 1])


def exact_angle(dx: Array, dy: Array) -> Array:
    degrees = np.degrees(np.arctan2(dy, dx, dtype=np.float64)) % 360
    return degrees.astype(np.float32) % 360  # Rounding may have brought it up to 360.


def polynomial_angle(dx: Array, dy: Array) -> Array:
    """OpenCV's arctangent: a polynomial up to 45°, and symmetry for the rest of the circle."""
    wide, tall = np.abs(dx), np.abs(dy)
    ratio = np.minimum(wide, tall) / (np.maximum(wide, tall) + kernels.TINY)
    weights = np.array([kernels.ATAN_7, kernels.ATAN_5, kernels.ATAN_3, kernels.ATAN_1])
    angle = np.polyval(weights, ratio * ratio) * ratio
    angle = np.where(wide >= tall, angle, 90 - angle)
    angle = np.where(dx < 0, 180 - angle, angle)
    return np.where(dy < 0, 360 - angle, angle) % 360


def _averaged(channel: Array, rule: GradientRule) -> tuple[Array, Array]:
    """Give a channel averaged down its columns, for dx, and along its rows, for dy."""
    along = OPERATORS[rule.operator].along
    if len(along) == 1:
        return channel, channel
    before, middle, after = along
    for_dx, for_dy = channel.copy(), channel.copy()
    for_dx[1:-1] = before * channel[:-2] + middle * channel[1:-1] + after * channel[2:]
    for_dy[:, 1:-1] = before * channel[:, :-2] + middle * channel[:, 1:-1] + after * channel[:, 2:]
    return for_dx, for_dy
