"""For students to write: the integral image, and a rectangle's sum from it."""

from functools import partial

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise, StandIn
from algorithms.viola_jones.integral import integral_image, rectangle_sum
from algorithms.viola_jones.scan import scan_pyramid
from algorithms.viola_jones.stand_ins import (
    rectangle_sums,
    scan_with_their_sums,
    scan_with_their_tables,
)

_ONE_TO_NINE = np.arange(1, 10, dtype=np.uint8).reshape(3, 3)


def _integral_cases(picture: Array) -> dict[str, Arguments]:
    return {
        "1 to 9": {"image": _ONE_TO_NINE},
        "one pixel": {"image": np.array([[7]], np.uint8)},
        "one bright row": {"image": np.full((1, 5), 200, np.uint8)},
        "all white": {"image": np.full((300, 301), 255, np.uint8)},
        "the picture": {"image": picture},
    }


def _rectangle_cases(picture: Array) -> dict[str, Arguments]:
    small = {
        "the middle of 1 to 9": [1, 1, 2, 2],
        "its top left 2x2": [0, 0, 2, 2],
        "a wide rectangle": [0, 1, 3, 2],
        "all of it": [0, 0, 3, 3],
        "an empty rectangle": [1, 1, 1, 3],
    }
    cases: dict[str, Arguments] = {
        name: {"integral": integral_image(_ONE_TO_NINE), "box": np.array([[box]])}
        for name, box in small.items()
    }
    y, x = np.indices(picture.shape)[:, ::3, ::3]
    right, bottom = np.minimum(x + 12, picture.shape[1]), np.minimum(y + 8, picture.shape[0])
    boxes = np.stack([x, y, right, bottom], axis=-1)
    moved = {"integral": integral_image(picture), "box": boxes}
    return cases | {"a rectangle moved over the picture": moved}


def _sum(integral: Array, box: Array, shift: tuple[int, ...] = (0, 0, 0, 0)) -> float:
    return rectangle_sum(integral, box + shift).total


def _corner_subtracted(integral: Array, box: Array) -> float:
    corners = rectangle_sum(integral, box)
    return corners.total - 2 * corners.a


_OFF_BY_ONE = "Off by one: {}. The table's extra row and column mean that no index needs ± 1."

EXERCISES = (
    Exercise(
        "integral-image",
        "Integral image",
        ("image",),
        """Return the (rows + 1, cols + 1) table whose entry [y, x] is the sum of image[:y, :x].

        image is (rows, cols), grey, uint8. The table's first row and first column are 0.
        """,
        integral_image,
        _integral_cases,
        step="integral",
        stand_in=StandIn("viola-jones", scan_pyramid, scan_with_their_tables, {"max_side": 512}),
        mistakes={
            "Put a row and a column of zeros in front.": lambda image: integral_image(image)[
                1:, 1:
            ],
            "Your sums are rounded to float32. Use 64-bit integers.": (
                lambda image: np.pad(image.astype(np.float32).cumsum(0).cumsum(1), (1, 0))
            ),
        },
    ),
    Exercise(
        "rectangle-sum",
        "Rectangle sum",
        ("integral", "box"),
        """Return the sum of image[y0:y1, x0:x1], from four entries of the image's integral.

        integral[y, x] is the sum of image[:y, :x], and box is (x0, y0, x1, y1).
        """,
        _sum,
        _rectangle_cases,
        step="features",
        per_box=("box",),
        solve_all=rectangle_sums,
        stand_in=StandIn(
            "viola-jones",
            scan_pyramid,
            scan_with_their_sums,
            {"max_side": 256, "scale_factor": 1.2},
        ),
        mistakes={
            _OFF_BY_ONE.format("you take in column x1 and row y1"): partial(
                _sum, shift=(0, 0, 1, 1)
            ),
            _OFF_BY_ONE.format("you start a row and a column early"): partial(
                _sum, shift=(-1, -1, 0, 0)
            ),
            _OFF_BY_ONE.format("your rectangle is one pixel up and left"): partial(
                _sum, shift=(-1, -1, -1, -1)
            ),
            _OFF_BY_ONE.format("you stop a row and a column early"): partial(
                _sum, shift=(0, 0, -1, -1)
            ),
            "You index [x, y]. Arrays are [row, col], which is [y, x].": (
                lambda integral, box: _sum(integral.T, box)
            ),
            "The top left corner was taken away twice: add it back.": _corner_subtracted,
        },
    ),
)
