"""For students to write: the generalised distance transform."""

import numpy as np

from algorithms.dpm.distance import distance_transform
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Exercise

_NEAR = 4  # cells: as far as voc-release5 lets a part move
_PICTURE_SIDE = 32  # cells: few enough for four nested loops in plain Python


def _spread(response: Array, a: float, b: float) -> Array:
    return distance_transform(response, (a, b, a, b)).values


def _rows_only(response: Array, a: float, b: float) -> Array:
    return np.vstack([_spread(row[None], a, b) for row in response])


def _nearby_only(response: Array, a: float, b: float, reach: int) -> Array:
    for _ in range(2):
        positions = np.arange(response.shape[1])
        shift = positions[:, None] - positions
        cost = np.where(np.abs(shift) <= reach, a * shift**2 + b * shift, np.inf)
        response = (response[:, None] - cost).max(axis=2).T
    return response


def _cases(picture: Array) -> dict[str, Arguments]:
    peak, far_peak = np.zeros((5, 5)), np.zeros((1, 16))
    peak[2, 1] = far_peak[0, 0] = 3
    every = -(-max(picture.shape) // _PICTURE_SIDE)
    return {
        "one row": {"response": np.array([[0.0, 0, 4, 0, 1]]), "a": 1.0, "b": 0.0},
        "one peak": {"response": peak, "a": 0.5, "b": 0.0},
        "a spring that pulls to one side": {"response": peak, "a": 0.5, "b": 0.25},
        "a weak spring and a far peak": {"response": far_peak, "a": 0.01, "b": 0.0},
        "all negative": {"response": peak - 5, "a": 0.5, "b": 0.0},
        "one cell": {"response": np.array([[-1.5]]), "a": 1.0, "b": 0.5},
        "the picture": {"response": picture[::every, ::every] / 128 - 1, "a": 0.02, "b": -0.01},
    }


EXERCISES = (
    Exercise(
        "distance-transform",
        "Distance transform",
        ("response", "a", "b"),
        """Return an array of response's shape: the best that a part anchored at each cell can do.

        response is (rows, cols), float. For an anchor at (x, y), a part placed at (px, py) gets
        response[py, px] - (a * dx**2 + b * dx) - (a * dy**2 + b * dy), where dx = x - px and
        dy = y - py. Take the maximum over every placement on the map. a is above 0.
        """,
        _spread,
        _cases,
        step="transform",
        mistakes={
            "You take the minimum. Responses are scores: subtract the cost, and maximise.": (
                lambda response, a, b: -_spread(-response, a, b)
            ),
            "You transform only the rows. Do the same along the columns of that.": _rows_only,
            "Your displacement has the wrong sign: it is anchor − placement.": (
                lambda response, a, b: _spread(response, a, -b)
            ),
            "You leave out the linear term, b.": lambda response, a, b: _spread(response, a, 0),
            "You start the maximum at 0. Responses can be negative.": (
                lambda response, a, b: np.maximum(_spread(response, a, b), 0)
            ),
            "You look only at the neighbours. A part may go anywhere on the map.": (
                lambda response, a, b: _nearby_only(response, a, b, 1)
            ),
            f"You look only {_NEAR} cells away. A part may go anywhere on the map.": (
                lambda response, a, b: _nearby_only(response, a, b, _NEAR)
            ),
        },
    ),
)
