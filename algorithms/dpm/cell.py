"""Why 31 values: normalisation in plain code, and the principal components of the 36-value HOG."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from algorithms.dpm.feature_kernels import CAP, ENERGY_WEIGHT, UNSIGNED
from algorithms.dpm.features import block_gains, cell_histograms, gradient_field, level_planes
from algorithms.dpm.pyramid import Pyramid
from algorithms.pipeline import Array

BLOCKS = ("down-right", "up-right", "down-left", "up-left")
KEPT_COMPONENTS = 11  # The paper's finding.


@dataclass(frozen=True)
class Normalised:
    """A level's cells before their sums are taken. Cell (1, 1) comes first, as the rim has none."""

    votes: Array  # (rows, cols, 1, 18) the histograms
    gains: Array  # (rows, cols, 4 blocks, 1)

    @property
    def signed(self) -> Array:
        """(rows, cols, 4 blocks, 18)"""
        return np.minimum(self.votes * self.gains, CAP)

    @property
    def unsigned(self) -> Array:
        """(rows, cols, 4 blocks, 9): the 36 values of Dalal and Triggs."""
        merged = self.votes[..., :UNSIGNED] + self.votes[..., UNSIGNED:]
        return np.minimum(merged * self.gains, CAP)

    def cell(self, row: int, col: int) -> "Normalised":
        return Normalised(self.votes[row, col], self.gains[row, col])

    def values(self) -> Array:
        """Give (rows, cols, 31): column sums of both tables, and row sums of the signed one."""
        directions = np.concatenate([self.signed, self.unsigned], axis=-1).sum(axis=-2) / 2
        return np.concatenate([directions, ENERGY_WEIGHT * self.signed.sum(axis=-1)], axis=-1)


@dataclass(frozen=True)
class Principal:
    vectors: Array  # (36, 4 blocks, 9 directions), the strongest first
    explained: Array  # (36,) the share of all variance that the first n + 1 of them hold
    in_sums: float  # The share that the 9 column sums and 4 row sums hold.


def normalised_cells(image: Array, pyramid: Pyramid, index: int) -> Normalised:
    """Normalise each cell of a level by each of the four blocks that hold it."""
    level = pyramid.levels[index]
    field = gradient_field(level_planes(image, pyramid, index))
    histograms = cell_histograms(*field, level)
    gains = block_gains(histograms)
    if min(gains.shape) < 2:
        return Normalised(np.zeros((0, 0, 1, 2 * UNSIGNED)), np.zeros((0, 0, 4, 1)))
    around = sliding_window_view(gains, (2, 2))[:, :, [1, 0, 1, 0], [1, 1, 0, 0], None]
    return Normalised(np.moveaxis(histograms[2:-2, :, 2:-2], 1, -1)[:, :, None], around)


def principal_components(cells: Normalised) -> Principal | None:
    """Run PCA on the 36 values of every cell. A level without any contrast has none.

    The leading vectors come out nearly constant along rows or along columns of the 4x9 table.
    So row and column sums keep almost all that PCA would, with no projection to compute.
    """
    tables = cells.unsigned.reshape(-1, len(BLOCKS) * UNSIGNED).astype(np.float64)
    if len(tables) < 2 or (tables == tables[0]).all():
        return None
    tables -= tables.mean(axis=0)
    variances, vectors = np.linalg.eigh(tables.T @ tables)
    variances, vectors = variances[::-1], vectors.T[::-1].reshape(-1, len(BLOCKS), UNSIGNED)
    row_means, column_means = (vectors.mean(axis=axis, keepdims=True) for axis in (2, 1))
    from_sums = row_means + column_means - vectors.mean(axis=(1, 2), keepdims=True)
    in_sums = variances @ (from_sums**2).sum(axis=(1, 2)) / variances.sum()
    return Principal(vectors, np.cumsum(variances) / variances.sum(), float(in_sums))
