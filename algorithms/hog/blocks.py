"""Blocks: neighbouring cells are normalised together, which cancels the local contrast.

Blocks overlap, so a cell appears in several, normalised differently in each. A block is summed
from its own pixels, weighted towards its middle. Without that weight and without interpolation
between cells, it is exactly its cells' histograms side by side.
"""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from algorithms.hog import kernels
from algorithms.hog.cells import (
    CellRule,
    Cells,
    as_pooled,
    cell_histograms,
    cell_shares,
    pool,
    votes_by_bin,
)
from algorithms.hog.gradients import GradientRule, Gradients, image_gradients
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input

OPENCV_EPSILON = 0.1  # for each value in a block; large enough to keep flat blocks faint
OPENCV_SECOND_EPSILON = 1e-3  # after clipping
TEXTBOOK_EPSILON = 1e-5  # scikit-image's, on histograms that are divided by the cell's area


@dataclass(frozen=True)
class BlockRule:
    block_size: int = 2
    norm: str = "L2-Hys"
    clip: float = 0.2
    gaussian_weight: bool = True
    epsilon: str = "opencv"


@dataclass(frozen=True)
class Recipe:
    """Every choice on the way from pixels to normalised blocks."""

    gradients: GradientRule
    cells: CellRule
    blocks: BlockRule

    @property
    def block_pixels(self) -> int:
        return self.blocks.block_size * self.cells.cell_size

    @property
    def block_length(self) -> int:
        return self.blocks.block_size**2 * self.cells.bins

    @property
    def epsilons(self) -> tuple[float, float]:
        """What keeps the first and the second normalisation from dividing by zero."""
        if self.blocks.epsilon == "opencv":
            return OPENCV_EPSILON * self.block_length, OPENCV_SECOND_EPSILON
        return TEXTBOOK_EPSILON * self.cells.cell_size**2, TEXTBOOK_EPSILON

    @property
    def epsilon_under_root(self) -> bool:
        """The paper divides by sqrt(‖v‖² + ε²), and OpenCV by ‖v‖ + ε."""
        return self.blocks.epsilon == "textbook" and self.blocks.norm.startswith("L2")

    @property
    def normalising(self) -> tuple[int, float, tuple[float, float], bool]:
        """The rule as `kernels.normalise_blocks` takes it."""
        norm = kernels.NORMS.index(self.blocks.norm)
        return norm, float(self.blocks.clip), self.epsilons, self.epsilon_under_root

    def blocks_in(self, height: int, width: int) -> tuple[int, int]:
        """Give the rows and columns of blocks that fit into so many pixels."""
        cell, overhang = self.cells.cell_size, self.blocks.block_size - 1
        return max(height // cell - overhang, 0), max(width // cell - overhang, 0)


@dataclass(frozen=True)
class Blocks:
    values: Array  # (block rows, block cols, cells, cells, bins) float32, normalised
    norms: Array  # (block rows, block cols) before that: the local contrast
    recipe: Recipe
    note: str = ""


BLOCKS = Key[Blocks]("blocks")


@dataclass(frozen=True)
class Normalisation:
    """Each array of values is (..., cells, cells, bins). Only L2-Hys clips and divides again."""

    before: Array
    norm: Array  # (...) of `before`
    divisor: Array  # (...) the same with epsilon
    normalised: Array
    clipped: Array
    second_norm: Array  # (...) of `clipped`
    second_divisor: Array  # (...) 1 if there is no second division
    after: Array


def normalised_blocks(
    gradients: Gradients,
    cells: Cells,
    *,
    block_size: int = 2,
    norm: str = "L2-Hys",
    clip: float = 0.2,
    gaussian_weight: bool = True,
    epsilon: str = "opencv",
) -> Blocks:
    """Group the cells into overlapping blocks, and divide each block by its own norm."""
    rule = BlockRule(block_size, norm, clip, gaussian_weight, epsilon)
    recipe = Recipe(gradients.rule, cells.rule, rule)
    return fast_blocks(gradients.magnitude, gradients.orientation, recipe)


def recipe_alone(picture: Input, **settings: Any) -> Blocks:
    """Give the rules without the picture's blocks, since the scan makes its own at each level."""
    gradients, cells, blocks = (
        {each.name: settings[each.name] for each in fields(rule)}
        for rule in (GradientRule, CellRule, BlockRule)
    )
    recipe = Recipe(GradientRule(**gradients), CellRule(**cells), BlockRule(**blocks))
    if min(picture.size) >= recipe.block_pixels:
        return Blocks(np.zeros(0), np.zeros(0), recipe)
    field = image_gradients(picture, **gradients)  # The steps themselves say what does not fit.
    histograms = cell_histograms(field, **cells)
    empty = normalised_blocks(field, histograms, **blocks)
    return replace(empty, note=histograms.note or empty.note)


@lru_cache(maxsize=4)
def block_weights(recipe: Recipe) -> Array:
    """Give (cells, pixels): what each pixel counts for in each cell, along one side of a block."""
    side = recipe.block_pixels
    pixels = np.arange(side)
    weights = cell_shares(pixels, np.arange(recipe.blocks.block_size), recipe.cells)
    if recipe.blocks.gaussian_weight:
        sigma = side / 4  # OpenCV's. The paper has half the side.
        weights = weights * np.exp(-((pixels - side / 2) ** 2) / (2 * sigma**2))
    return weights.astype(np.float32)


def block_histograms(magnitude: Array, orientation: Array, recipe: Recipe) -> Array:
    """Give (block rows, block cols, cells, cells, bins): a patch's blocks, not yet normalised."""
    votes = votes_by_bin(magnitude, orientation, recipe.cells)
    side, cell = recipe.block_pixels, recipe.cells.cell_size
    squares = np.lib.stride_tricks.sliding_window_view(votes, (side, side), axis=(0, 1))
    weights = block_weights(recipe).astype(np.float64)
    pooled = weights @ squares[::cell, ::cell] @ weights.T  # (rows, cols, bins, cells, cells)
    return np.moveaxis(pooled, 2, -1)


def normalise(before: Array, recipe: Recipe) -> Normalisation:
    """Normalise (..., cells, cells, bins) blocks, keeping every intermediate."""
    rule, (first_epsilon, second_epsilon) = recipe.blocks, recipe.epsilons
    with_epsilon = np.hypot if recipe.epsilon_under_root else np.add
    norm = _norm(before, rule.norm)
    divisor = with_epsilon(norm, first_epsilon)
    normalised = before / divisor[..., None, None, None]
    hysteresis = rule.norm == "L2-Hys"
    clipped = np.minimum(normalised, rule.clip) if hysteresis else normalised
    second_norm = _norm(clipped, rule.norm)
    second_divisor = with_epsilon(second_norm, second_epsilon) if hysteresis else np.ones_like(norm)
    after = clipped / second_divisor[..., None, None, None]
    after = np.sqrt(after) if rule.norm == "L1-sqrt" else after
    return Normalisation(
        before, norm, divisor, normalised, clipped, second_norm, second_divisor, after
    )


def explain_block(gradients: Gradients, blocks: Blocks, row: int, col: int) -> Normalisation:
    """Work out again, in plain code, the block whose top left cell is [row, col]."""
    cell, side = blocks.recipe.cells.cell_size, blocks.recipe.block_pixels
    pixels = np.s_[row * cell : row * cell + side, col * cell : col * cell + side]
    raw = block_histograms(
        gradients.magnitude[pixels], gradients.orientation[pixels], blocks.recipe
    )
    return normalise(raw[0, 0], blocks.recipe)


def window_descriptor(
    blocks: Blocks, row: int = 0, col: int = 0, window: tuple[int, int] = (64, 128)
) -> Array:
    """Give the normalised blocks of one window, or those of them that lie inside the picture.

    Parameters
    ----------
    blocks : Blocks
        The result of the step "blocks".
    row, col : int
        The window's top left cell.
    window : (int, int)
        Its width and height in pixels.

    Returns
    -------
    (block rows, block cols, cell rows, cell cols, bins) array
        (15, 7, 2, 2, 9) by default, which flattens to 3,780 numbers in scikit-image's order.

    References
    ----------
    Dalal and Triggs, "Histograms of oriented gradients for human detection", CVPR 2005.
    """
    rows, cols = blocks.recipe.blocks_in(window[1], window[0])
    return blocks.values[row : row + rows, col : col + cols]


def in_opencv_order(descriptor: Array) -> Array:
    """Flatten a descriptor as OpenCV does, with blocks and cells column by column.

    Parameters
    ----------
    descriptor : (block rows, block cols, cell rows, cell cols, bins) array
        From `window_descriptor`.

    Returns
    -------
    (n,) array
        In the order of `cv2.HOGDescriptor.compute`.
    """
    return descriptor.transpose(1, 0, 3, 2, 4).ravel()


def sum_by_cell(by_block: Array) -> Array:
    """Add up each cell's appearances: (block rows, block cols, cells, cells, ...) to cells."""
    rows, cols, size = by_block.shape[:3]
    by_cell = np.zeros((rows + size - 1, cols + size - 1, *by_block.shape[4:]))
    for down, across in np.ndindex(size, size):
        by_cell[down : down + rows, across : across + cols] += by_block[:, :, down, across]
    return by_cell


def fast_blocks(
    magnitude: Array, orientation: Array, recipe: Recipe, origin: tuple[int, int] = (0, 0)
) -> Blocks:
    """Give `normalise(block_histograms(...))` from pixel [row, col] `origin` on, compiled."""
    height, width = magnitude.shape
    shape = recipe.blocks_in(height - origin[0], width - origin[1])
    weights = block_weights(recipe)
    values = pool(magnitude, orientation, weights, recipe.cells, shape, origin)
    norms = np.empty(shape, np.float32)
    flat = as_pooled(values).reshape(-1, recipe.block_length)
    kernels.normalise_blocks(flat, *recipe.normalising, norms.ravel())
    side = recipe.block_pixels
    note = f"The picture is {width}x{height}, smaller than one block of {side}x{side}."
    return Blocks(values, norms, recipe, "" if norms.size else note)


def _norm(blocks: Array, norm: str) -> Array:
    if norm.startswith("L1"):
        return blocks.sum(axis=(-3, -2, -1))  # Votes are never negative.
    return np.sqrt((blocks**2).sum(axis=(-3, -2, -1)))
