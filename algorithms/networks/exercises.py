"""For students to write: one convolution, with a stride and padding."""

from functools import partial

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise, Solution

_SOBEL = np.outer([1, 2, 1], [-1, 0, 1])


def _convolved(
    image: Array, kernel: Array, stride: int, padding: int, mode: str = "constant"
) -> Array:
    padded = np.pad(image, padding, mode)  # type: ignore[call-overload]
    patches = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape)[::stride, ::stride]
    return np.einsum("yxij,ij->yx", patches, kernel)


def _cases(picture: Array) -> dict[str, Arguments]:
    def case(image: Array, kernel: Array, stride: int = 1, padding: int = 0) -> Arguments:
        arrays = {"image": image.astype(float), "kernel": kernel.astype(float)}
        return {**arrays, "stride": stride, "padding": padding}

    one_to_nine, spot = np.arange(1, 10).reshape(3, 3), np.pad([[1]], 2)
    uneven = np.arange(35).reshape(5, 7) ** 2 % 17
    return {
        "one place": case(one_to_nine, _SOBEL),
        "one bright pixel": case(spot, one_to_nine),
        "a border of zeros": case(np.ones((3, 4)), one_to_nine, padding=1),
        "a stride of 2": case(uneven, _SOBEL, stride=2),
        "a stride that leaves a column over": case(uneven[:, :6], _SOBEL, stride=2, padding=1),
        "a kernel of 1x2": case(uneven, np.array([[-1, 1]])),
        "the picture": case(picture, _SOBEL, padding=1),
    }


_MISTAKES: dict[str, Solution] = {
    "You flip the kernel, as signal processing does. A CNN lays it on as it is.": (
        lambda image, kernel, *rest: _convolved(image, kernel[::-1, ::-1], *rest)
    ),
    "Your kernel's rows and columns are swapped.": (
        lambda image, kernel, *rest: _convolved(image, kernel.T, *rest)
    ),
    "You leave out the padding.": lambda image, kernel, stride, _: _convolved(
        image, kernel, stride, 0
    ),
    "You leave out the stride.": lambda image, kernel, _, pad: _convolved(image, kernel, 1, pad),
    "You repeat the pixels at the edge. Pad with zeros.": partial(_convolved, mode="edge"),
    "You stop one place early: there are (size − kernel) // stride + 1 of them.": (
        lambda *given: _convolved(*given)[:-1, :-1]
    ),
    "You average the products. Add them up.": (
        lambda image, kernel, *rest: _convolved(image, kernel / kernel.size, *rest)
    ),
}
CONVOLUTION_EXERCISE = Exercise(
    "convolution",
    "Convolution",
    ("image", "kernel", "stride", "padding"),
    """Return the sum of kernel times the pixels under it, at each place where the kernel fits.

    image and kernel are two-dimensional floats. First put padding zeros on every side of image.
    The kernel starts at the top left, and moves stride pixels at a time. As in every CNN, it is
    not flipped.
    """,
    _convolved,
    _cases,
    step="convolution",
    mistakes=_MISTAKES,
)
