"""RoI pooling and RoIAlign for many boxes. `pool_one` and `align_one` are their plain forms.

Maps are (rows, cols, channels), and `pooled` and `gradient` are (boxes, bins, bins, channels).
"""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel


@kernel(fastmath=True)
def max_pool(values: Array, row_spans: Array, col_spans: Array, pooled: Array) -> None:
    for box, down, across in np.ndindex(pooled.shape[:3]):
        best = pooled[box, down, across]
        first = values[row_spans[box, down, 0], col_spans[box, across, 0]]
        for channel in range(len(best)):
            best[channel] = first[channel]
        for row in range(row_spans[box, down, 0], row_spans[box, down, 1]):
            for col in range(col_spans[box, across, 0], col_spans[box, across, 1]):
                cell = values[row, col]
                for channel in range(len(best)):
                    best[channel] = max(best[channel], cell[channel])


@kernel(fastmath=True)
def max_pool_backward(
    values: Array, row_spans: Array, col_spans: Array, pooled: Array, gradient: Array, into: Array
) -> None:
    """Add each bin's gradient to the cell that won it."""
    for box, down, across in np.ndindex(pooled.shape[:3]):
        best, own = pooled[box, down, across], gradient[box, down, across]
        for row in range(row_spans[box, down, 0], row_spans[box, down, 1]):
            for col in range(col_spans[box, across, 0], col_spans[box, across, 1]):
                cell, total = values[row, col], into[row, col]
                for channel in range(len(best)):
                    total[channel] += own[channel] * np.float32(cell[channel] == best[channel])


@kernel(fastmath=True)
def weighted_pool(values: Array, by_row: Array, by_col: Array, pooled: Array, back: bool) -> None:
    """Add cells to bins, with (boxes, bins, rows or cols) weights; with `back`, bins to cells."""
    for box, down in np.ndindex(pooled.shape[:2]):
        for row in range(values.shape[0]):
            if by_row[box, down, row] == 0:
                continue
            for across, col in np.ndindex(by_col.shape[1:]):
                if by_col[box, across, col] != 0:
                    weight = by_row[box, down, row] * by_col[box, across, col]
                    source, total = values[row, col], pooled[box, down, across]
                    if back:
                        source, total = total, source
                    for channel in range(len(total)):
                        total[channel] += weight * source[channel]
