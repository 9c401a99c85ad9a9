"""RoI pooling (Girshick 2015): any box becomes a 7x7 grid of the largest values under it.

A region of interest (RoI) is a proposal on the feature map, in cells. Cell (row, col) covers
[col, col + 1) by [row, row + 1). Pooling rounds twice: the RoI to whole cells, then its bins.
"""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Candidates
from algorithms.networks.autodiff import Values, record, value_of
from algorithms.pipeline import Array, Key
from algorithms.two_stage import roi_kernels
from algorithms.two_stage.shared_map import SharedMap

BINS = 7


@dataclass(frozen=True)
class Rois:
    boxes: Array  # (n, 4) the proposals, in pixels of the input step's picture
    exact: Array  # (n, 4) in cells
    rounded: Array  # (n, 4) int: whole cells, at least one, all on the map


@dataclass(frozen=True)
class PoolingGrids:
    """Every RoI's bins. Their values would fill 75 MB, so `pool` gives those that are asked for."""

    row_spans: Array  # (n, bins, 2) each bin's first row, and the row after its last
    col_spans: Array  # (n, bins, 2)

    def pool(self, values: Values, which: slice = slice(None)) -> Values:
        """Give (rois, bins, bins, channels) from a (rows, cols, channels) map, float32 or bytes."""
        maps, rows, cols = value_of(values), self.row_spans[which], self.col_spans[which]
        pooled = np.empty((len(rows), rows.shape[1], cols.shape[1], maps.shape[2]), maps.dtype)
        roi_kernels.max_pool(maps, rows, cols, pooled)

        def to_winners(gradient: Array) -> Array:
            total = np.zeros_like(maps)
            roi_kernels.max_pool_backward(maps, rows, cols, pooled, gradient, total)
            return total

        return record(pooled, (values, to_winners))


ROIS = Key[Rois]("rois")
POOLING = Key[PoolingGrids]("pooling")


@dataclass(frozen=True)
class PooledRoi:
    row_spans: Array  # (bins, 2)
    col_spans: Array  # (bins, 2)
    values: Array  # (bins, bins, channels)
    winners: Array  # (bins, bins, channels, 2) the row and col of the cell that gave each value


def project_proposals(shared: SharedMap, proposals: Candidates) -> Rois:
    """Carry each proposal from the picture onto the feature map: divide by the stride."""
    boxes = proposals.detections.boxes
    exact = boxes * shared.to_cells
    return Rois(boxes, exact, round_rois(exact, *shared.values.shape[:2]))


def pooling_grids(rois: Rois, *, bins: int = BINS) -> PoolingGrids:
    """Cut each rounded RoI into bins. Their edges are rounded outwards, so bins may overlap."""
    x0, y0, x1, y1 = rois.rounded.T
    return PoolingGrids(bin_spans(y0, y1, bins), bin_spans(x0, x1, bins))


def round_rois(exact: Array, rows: int, cols: int) -> Array:
    nearest = np.floor(exact + 0.5).astype(np.int64)
    first = np.clip(nearest[..., :2], 0, (cols - 1, rows - 1))
    return np.concatenate([first, np.clip(nearest[..., 2:], first + 1, (cols, rows))], axis=-1)


def bin_spans(start: Array, end: Array, bins: int) -> Array:
    edges = start[..., None] + (end - start)[..., None] * np.arange(bins + 1) / bins
    return np.stack([np.floor(edges[..., :-1]), np.ceil(edges[..., 1:])], axis=-1).astype(np.int64)


def pool_one(values: Array, roi: Array, bins: int = BINS) -> PooledRoi:
    """Pool one RoI, given in cells, from a (rows, cols, channels) map, and keep each winner."""
    x0, y0, x1, y1 = round_rois(roi, *values.shape[:2])
    row_spans, col_spans = bin_spans(y0, y1, bins), bin_spans(x0, x1, bins)
    pooled = np.empty((bins, bins, values.shape[2]), values.dtype)
    winners = np.empty((*pooled.shape, 2), np.int64)
    for down, (top, bottom) in enumerate(row_spans):
        for across, (left, right) in enumerate(col_spans):
            cells = values[top:bottom, left:right].reshape(-1, values.shape[2])
            pooled[down, across] = cells.max(axis=0)
            row, col = np.divmod(cells.argmax(axis=0), right - left)
            winners[down, across] = np.c_[top + row, left + col]
    return PooledRoi(row_spans, col_spans, pooled, winners)
