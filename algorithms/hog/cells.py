"""Cells: each pixel votes for its orientation, with its magnitude, in a histogram nearby."""

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import gt

import cv2
import numpy as np

from algorithms.hog.gradients import Gradients
from algorithms.hog.pooling_kernels import plan_uses, pool_votes, pooling_room
from algorithms.pipeline import Array, Key, SettingsConflict
from algorithms.pipeline.lanes import LANES

MOST_VALUES = 150_000_000  # in one picture's histograms: 600 MB
FAINT = 0.35  # Glyphs fade where contrast is below this share of the picture's usual contrast.


@dataclass(frozen=True)
class CellRule:
    cell_size: int = 8
    bins: int = 9
    signed: bool = False
    interpolate_bins: bool = True
    interpolate_cells: bool = True

    @property
    def span(self) -> int:
        """The degrees that the bins cover. Unsigned, opposite directions are the same."""
        return 360 if self.signed else 180

    @property
    def centres(self) -> Array:
        """(bins,) the angle in the middle of each bin."""
        return (np.arange(self.bins) + 0.5) * self.span / self.bins


@dataclass(frozen=True)
class Cells:
    histograms: Array  # (cell rows, cell cols, bins) float32; a ragged edge gets no cell
    rule: CellRule
    note: str = ""


@dataclass(frozen=True)
class Vote:
    """One pixel's say. Each bin gets its share of the magnitude."""

    direction: float  # degrees in [0, 360)
    angle: float  # the same within the span of the bins
    magnitude: float
    bins: tuple[int, int]  # the bin whose centre is at or below the angle, and the next
    shares: tuple[float, float]  # They add up to 1. With hard bins the first takes all.
    wraps: bool  # Is it split between the last bin and the first?
    cells: tuple[tuple[int, int, float], ...]  # row, col and share of each cell that it reaches


@dataclass(frozen=True)
class Glyphs:
    strengths: Array  # (cell rows, cell cols, bins) from 0 to 1
    angles: Array  # (bins,) each bin's gradient direction; its edge runs at right angles to that
    cell_size: int


CELLS = Key[Cells]("cells")
GLYPHS = Key[Glyphs]("glyphs")


def cell_histograms(
    gradients: Gradients,
    *,
    cell_size: int = 8,
    bins: int = 9,
    signed: bool = False,
    interpolate_bins: bool = True,
    interpolate_cells: bool = True,
) -> Cells:
    """Sum the votes of the pixels in, and with interpolation around, each cell."""
    rule = CellRule(cell_size, bins, signed, interpolate_bins, interpolate_cells)
    height, width = gradients.magnitude.shape
    rows, cols = height // cell_size, width // cell_size
    if not rows or not cols:
        note = f"The picture is {width}x{height}, smaller than one cell of {cell_size}x{cell_size}."
        return Cells(np.zeros((rows, cols, bins), np.float32), rule, note)
    reach = cell_size // 2  # A vote carries half a cell beyond the cell's edge.
    weights = cell_shares(np.arange(2 * cell_size) - reach, np.arange(1), rule)
    border = reach, cell_size - reach
    magnitude, orientation = (
        cv2.copyMakeBorder(each, *border, *border, cv2.BORDER_CONSTANT)
        for each in (gradients.magnitude, gradients.orientation)
    )
    pooled = pool(magnitude, orientation, weights, rule, (rows, cols))
    return Cells(pooled.reshape(rows, cols, bins), rule)


def split_between_bins(orientation: Array, rule: CellRule) -> tuple[Array, Array, Array]:
    """Give the lower bin, the upper bin and the upper one's share. After the last comes bin 0."""
    position = np.asarray(orientation, np.float32) * rule.bins / rule.span  # in bins
    if rule.interpolate_bins:
        position = position - 0.5  # from the centre of bin 0
    lower = np.floor(position).astype(np.int32)
    upper_share = (position - np.floor(position)) * rule.interpolate_bins
    return lower % rule.bins, (lower + 1) % rule.bins, upper_share


def cell_shares(pixels: Array, cells: Array, rule: CellRule) -> Array:
    """Give (cells, pixels): the share of each pixel's vote that each cell gets, along one axis."""
    if not rule.interpolate_cells:
        return (pixels // rule.cell_size == cells[:, None]).astype(np.float32)
    position = (pixels + 0.5) / rule.cell_size - 0.5  # in cells, from the centre of cell 0
    return np.maximum(1 - np.abs(position - cells[:, None]), 0).astype(np.float32)


def votes_by_bin(magnitude: Array, orientation: Array, rule: CellRule) -> Array:
    """Give (rows, cols, bins): each pixel's magnitude, dealt out to its one or two bins."""
    lower, upper, upper_share = (each[..., None] for each in split_between_bins(orientation, rule))
    bins = np.arange(rule.bins)
    shares = (bins == lower) * (1 - upper_share) + (bins == upper) * upper_share
    return magnitude[..., None] * shares


def pixel_vote(gradients: Gradients, cells: Cells, row: int, col: int) -> Vote:
    """Follow the vote of the pixel at [row, col] into its bins and cells."""
    rule, direction = cells.rule, gradients.orientation[row, col]
    lower, upper, share = split_between_bins(direction, rule)
    down = cell_shares(np.array([row]), np.arange(cells.histograms.shape[0]), rule)[:, 0]
    across = cell_shares(np.array([col]), np.arange(cells.histograms.shape[1]), rule)[:, 0]
    return Vote(
        float(direction),
        float(direction) % rule.span,
        float(gradients.magnitude[row, col]),
        (int(lower), int(upper)),
        (1 - float(share), float(share)),
        wraps=bool(upper == 0 and share > 0),
        cells=tuple(
            (int(cell_row), int(cell_col), float(down[cell_row] * across[cell_col]))
            for cell_row in np.flatnonzero(down)
            for cell_col in np.flatnonzero(across)
        ),
    )


def pool(
    magnitude: Array,
    orientation: Array,
    weights: Array,
    rule: CellRule,
    shape: tuple[int, int],
    origin: tuple[int, int] = (0, 0),
) -> Array:
    """Histogram a grid of `shape` blocks, one cell apart, from pixel [row, col] `origin` on.

    `weights` is (cells, pixels) along a block's side, which is a whole number of cells.
    Gives (*shape, cells, cells, bins). In memory the bins come before the cells, and `LANES` zeros
    follow the last block.
    """
    cells, side = weights.shape
    count = count_values(shape, cells, rule)
    out = np.zeros(count + LANES, np.float32)[:count].reshape(*shape, rule.bins, cells, cells)
    ends = [start + (n - 1) * rule.cell_size + side for start, n in zip(origin, shape, strict=True)]
    if out.size:
        if any(map(gt, ends, magnitude.shape)) or magnitude.shape != orientation.shape:
            raise ValueError(f"{shape} blocks need {ends} pixels, not {magnitude.shape}")
        (top, left), room = origin, pooling_room(rule.cell_size, rule.bins)
        pool_votes(magnitude, orientation, top, left, *voting_of(weights, rule), room, out)
    return out.transpose(0, 1, 3, 4, 2)


def count_values(shape: tuple[int, int], cells: int, rule: CellRule) -> int:
    """How many a grid of blocks has. Too many are refused."""
    if (count := math.prod(shape) * cells * cells * rule.bins) > MOST_VALUES:
        raise SettingsConflict(
            f"cell_size, bins, block_size and the picture's size give {count:,} values, over the "
            f"limit of {MOST_VALUES:,}",
            {"cell_size": 8, "bins": 9, "block_size": 2, "max_side": 1280, "scale": 1.0},
        )
    return count


def voting_of(weights: Array, rule: CellRule) -> tuple[Array, Array, int, bool]:
    """Say how pixels vote, as `pool_votes` takes it."""
    shares, uses = _planned(weights.tobytes(), len(weights), rule.cell_size)
    return shares, uses, rule.span, rule.interpolate_bins


@lru_cache(maxsize=4)
def _planned(weights: bytes, cells: int, step: int) -> tuple[Array, Array]:
    return plan_uses(np.frombuffer(weights, np.float32).reshape(cells, -1), step)


def as_pooled(blocks: Array) -> Array:
    """View (rows, cols, cells, cells, bins) as (rows, cols, values), in the order of `pool`."""
    return blocks.transpose(0, 1, 4, 2, 3).reshape(*blocks.shape[:2], math.prod(blocks.shape[2:]))


def cell_glyphs(cells: Cells) -> Glyphs:
    """Scale each histogram by the contrast around it, so that edges in shade show as well."""
    strengths = cells.histograms
    if strengths.any():
        energy = (strengths**2).sum(axis=-1)
        around = np.maximum(cv2.blur(energy, (3, 3)), energy)
        strengths = strengths / np.sqrt(around + FAINT**2 * energy.mean())[..., None]
        strengths /= strengths.max()
    return Glyphs(strengths, cells.rule.centres, cells.rule.cell_size)
