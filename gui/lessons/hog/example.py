"""Where the feature pages look, before and after the user points somewhere."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from algorithms.hog.gradients import GRADIENTS
from algorithms.hog.model import MODEL
from algorithms.hog.pyramid import PYRAMID, object_boxes
from algorithms.hog.scores import SCORES, best_window
from algorithms.pipeline import Array, InputError, Run
from algorithms.pipeline.picture import INPUT
from gui.shell.sheets import Memo, Timeline
from gui.state.actions import Reply
from gui.state.selection import POINT, Followed, Selection

_examples = Memo[Array]()


def example_box(run: Run) -> Array:
    """The best window's object, under the model's own settings, so that it holds still."""
    return _examples.get(run.keys[SCORES], lambda: _find_example(run))


def _find_example(run: Run) -> Array:
    steps = run.method.steps[1:]
    plain = run.changed(
        {p.name: p.default for step in steps for p in step.parameters} | run[MODEL].layout
    )
    try:
        best = best_window(plain[SCORES])
    except InputError:
        best = None
    return object_boxes(plain[PYRAMID], *best) if best else np.array([0.0, 0, *run[INPUT].size])


def close_look(run: Run, selection: Selection) -> Array:
    """A square around the example. It jumps only to a point pinned outside it."""
    x0, y0, x1, y1 = example_box(run)
    side, size = (y1 - y0) * 1.15, np.array(run[INPUT].size)
    corner = np.array([(x0 + x1 - side) / 2, y0 - side * 0.07])
    if pinned := selection[POINT]:
        corner += np.rint((pinned - corner - side / 2) / side) * side
    corner = np.clip(corner, 0, np.maximum(size - side, 0))
    return np.r_[corner, np.minimum(corner + side, size)]


def across_example(run: Run, size: int, cols: int) -> list[int]:
    """Give cells of `size` pixels, in reading order, on a line across the example's shoulders."""
    x0, _, x1, _ = example_box(run)
    across = np.clip(np.linspace(x0, x1, 20) // size, 0, cols - 1).astype(int)
    return (chosen_pixel(run, Selection())[1] // size * cols + across).tolist()


def chosen_pixel(run: Run, selection: Selection) -> tuple[int, int]:
    """Give x and y: where the user points, or else the strongest edge near the shoulders."""
    point = POINT.at(selection)
    if point is None:
        x0, y0, x1, y1 = example_box(run).astype(int)
        top = run[GRADIENTS].magnitude[y0 : y0 + (y1 - y0) // 4 + 1, x0 : x1 + 1]
        row, col = np.unravel_index(top.argmax(), top.shape) if top.size else (0, 0)
        point = x0 + col, y0 + row
    x, y = np.clip(point, 0, np.subtract(run[INPUT].size, 1)).astype(int).tolist()
    return x, y


def cell_at(point: ArrayLike, size: int, cells: Array) -> tuple[tuple[int, int], Array]:
    """Give the row and column of the nearest among (rows, cols, ...) cells, and its box."""
    last = np.subtract(cells.shape[1::-1], 1)
    across, down = np.clip(np.asarray(point) // size, 0, last).astype(int).tolist()
    return (down, across), np.array([across, down, across + 1, down + 1]) * size


def cell_timeline(
    point: Followed,
    cell: tuple[int, int],
    size: int,
    cells: Array,
    rate: float,
    beats: Sequence[int] = (),
) -> Timeline:
    """It moves the point through the cells in reading order."""
    rows, cols = cells.shape[:2]

    def seek(index: int) -> Reply:
        return point.pin(((index % cols + 0.5) * size, (index // cols + 0.5) * size))

    return Timeline(cell[0] * cols + cell[1], rows * cols, "cell", seek, rate, cols, beats=beats)
