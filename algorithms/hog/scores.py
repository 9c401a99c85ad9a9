"""The scan: a window's score is its descriptor times the weights, plus the bias."""

import math
from dataclasses import dataclass

import numpy as np

from algorithms.hog import kernels, scan_kernels
from algorithms.hog.blocks import (
    Blocks,
    Recipe,
    block_histograms,
    block_weights,
    fast_blocks,
    normalise,
    sum_by_cell,
)
from algorithms.hog.cells import as_pooled, count_values, voting_of
from algorithms.hog.gradients import (
    GradientRule,
    as_planes,
    brightness,
    mirrored,
    plain_gradients,
    polar_gradients,
)
from algorithms.hog.pooling_kernels import pooling_room
from algorithms.hog.pyramid import Level, Pyramid, level_picture, object_boxes, window_boxes
from algorithms.hog.scan_kernels import Room
from algorithms.hog.template import Template
from algorithms.pipeline import Array, EventBatch, EventLog, Key, checkpoint, parallel_map
from algorithms.pipeline.lanes import LANES
from algorithms.pipeline.memory import aligned_empty
from algorithms.pipeline.picture import Input
from algorithms.pipeline.resizing import resize_planes


@dataclass(frozen=True)
class Scores:
    maps: tuple[Array, ...]  # for each level, (rows, cols) float32: one margin a window
    recipe: Recipe


SCORES = Key[Scores]("scores")


@dataclass(frozen=True)
class WindowScore:
    patch: Array  # (height, width[, 3]) uint8: what the window sees
    descriptor: Array  # (block rows, block cols, cells, cells, bins)
    features: Array  # (cell rows, cell cols, bins) the descriptor, averaged over a cell's blocks
    by_bin: Array  # (cell rows, cell cols, bins) descriptor times weights
    contributions: Array  # (cell rows, cell cols) the same, summed over the bins
    bias: float
    score: float  # contributions.sum() + bias
    window_box: Array  # (4,) in the picture
    object_box: Array  # (4,)


class Slider:
    """Weights, laid out to slide over `fast_blocks` in steps of `apart` blocks."""

    def __init__(self, weights: Array, bias: float, apart: int) -> None:
        rows, self.bias, self.apart = as_pooled(weights).reshape(len(weights), -1), bias, apart
        self.weights = aligned_empty((len(rows) + 6 * apart, -(-rows.shape[1] // LANES) * LANES))
        self.weights[:] = 0
        self.weights[3 * apart : -3 * apart, : rows.shape[1]] = rows

    def scores(self, blocks: Blocks, shape: tuple[int, ...]) -> Array:
        """Give the scores of (rows, cols) windows."""
        scores, values = np.full(shape, self.bias, np.float32), as_pooled(blocks.values)
        rows = values.reshape(len(values), -1)
        kernels.correlate(rows, self.weights, self.apart, values.shape[2], scores)
        return scores


def score_windows(picture: Input, pyramid: Pyramid, blocks: Blocks, template: Template) -> Scores:
    """Make gradients and blocks at every level, and slide the template over them."""
    planes, cell = as_planes(picture.image), blocks.recipe.cells.cell_size
    slider = Slider(
        template.weights, template.bias, pyramid.stride // math.gcd(pyramid.stride, cell)
    )

    usual = blocks.recipe.gradients == GradientRule() and pyramid.stride % cell == 0
    score_level = _score_in_one_call if usual else _score_level

    def scan(level: Level) -> Array:
        return score_level(planes, level, pyramid, blocks.recipe, slider)

    return Scores(tuple(parallel_map(scan, pyramid.levels)), blocks.recipe)


def explain_window(
    picture: Input,
    pyramid: Pyramid,
    template: Template,
    scores: Scores,
    level: int,
    row: int,
    col: int,
) -> WindowScore:
    """Score one window again in plain code, and say what each of its cells added."""
    recipe, (width, height) = scores.recipe, pyramid.window
    top, left = row * pyramid.stride, col * pyramid.stride
    padded = mirrored(level_picture(picture.image, pyramid.levels[level]), pyramid.padding + 1)
    # A blur reaches beyond the window. Without one, the rest of the level is not needed.
    y, x = (0, 0) if recipe.gradients.smoothing else (top, left)
    part = padded if recipe.gradients.smoothing else padded[y : y + height + 2, x : x + width + 2]
    channels = brightness(part, recipe.gradients, padding=-1)  # It has its border already.
    bordered = [each[top - y :, left - x :][: height + 2, : width + 2] for each in channels]
    gradients = plain_gradients(bordered, recipe.gradients)
    histograms = block_histograms(gradients.magnitude, gradients.orientation, recipe)
    descriptor = normalise(histograms, recipe).after
    by_bin = sum_by_cell(descriptor * template.weights)
    return WindowScore(
        patch=padded[1:-1, 1:-1][top : top + height, left : left + width].copy(),
        descriptor=descriptor,
        features=sum_by_cell(descriptor) / sum_by_cell(np.ones_like(descriptor)),
        by_bin=by_bin,
        contributions=by_bin.sum(axis=-1),
        bias=template.bias,
        score=float(by_bin.sum() + template.bias),
        window_box=window_boxes(pyramid, level, row, col),
        object_box=object_boxes(pyramid, level, row, col),
    )


def best_window(scores: Scores) -> tuple[int, int, int] | None:
    """Give the level, row and col of the highest score, if there is any window."""
    if not scores.maps:
        return None
    level = int(np.argmax([each.max() for each in scores.maps]))
    row, col = np.unravel_index(scores.maps[level].argmax(), scores.maps[level].shape)
    return level, int(row), int(col)


def window_events(pyramid: Pyramid, scores: Scores) -> EventLog:
    """One event a window, in reading order, and one batch a level."""

    def build(level: int) -> EventBatch:
        rows, cols = np.indices(scores.maps[level].shape).reshape(2, -1)
        return EventBatch(
            object_boxes(pyramid, level, rows, cols),
            scores=scores.maps[level].ravel(),
            focus={"level": np.full(len(rows), level), "row": rows, "col": cols},
        )

    return EventLog("window", [level.windows for level in pyramid.levels], build)


def _score_in_one_call(
    planes: Array, level: Level, pyramid: Pyramid, recipe: Recipe, slider: Slider
) -> Array:
    cols, rows = (side + 2 * pyramid.padding for side in level.size)
    shape, cells, rule = recipe.blocks_in(rows, cols), recipe.blocks.block_size, recipe.cells
    shapes = (2, rows, cols), (2, 1, cols), count_values(shape, cells, rule) + LANES, shape
    polar, differences, values, norms = (np.empty(each, np.float32) for each in shapes)
    room = Room(polar, differences, values, norms, pooling_room(rule.cell_size, rule.bins))
    scores = np.empty((level.rows, level.cols), np.float32)
    scan_kernels.score_level(
        resize_planes(planes, level.size), pyramid.padding, voting_of(block_weights(recipe), rule),
        cells, rule.bins, recipe.normalising, slider.weights, slider.bias, slider.apart,
        room, scores,
    )  # fmt: skip
    return scores


def _score_level(
    planes: Array, level: Level, pyramid: Pyramid, recipe: Recipe, slider: Slider
) -> Array:
    """Windows whose corners lie on one grid of cells share its blocks.

    With a stride of whole cells there is one such grid. Otherwise every `period`-th window is on
    the same grid, and each of those grids is made in turn.
    """
    magnitude, orientation = polar_gradients(
        resize_planes(planes, level.size), recipe.gradients, pyramid.padding
    )
    stride, cell = pyramid.stride, recipe.cells.cell_size
    period = cell // math.gcd(stride, cell)
    scores = np.empty((level.rows, level.cols), np.float32)
    for row, col in np.ndindex(min(period, level.rows), min(period, level.cols)):
        checkpoint()
        blocks = fast_blocks(magnitude, orientation, recipe, (row * stride, col * stride))
        on_grid = scores[row::period, col::period]
        on_grid[:] = slider.scores(blocks, on_grid.shape)
    return scores
