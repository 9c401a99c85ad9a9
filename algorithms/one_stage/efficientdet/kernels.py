"""The BiFPN's hot loops, on contiguous (rows, cols, channels) maps.

`networks.convolution` has their plain twins, `depthwise` and `max_pool`.
"""

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel


@kernel(fastmath=True)
def filter_channels(maps: Array, taps: Array, bias: Array, filtered: Array) -> None:
    """Slide (9, channels) taps over the maps, with zeros beyond their edges."""
    rows, cols, channels = maps.shape
    for row in range(rows):
        for col in range(cols):
            total = filtered[row, col]
            for channel in range(channels):
                total[channel] = bias[channel]
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(col - 1, 0), min(col + 2, cols)):
                    seen, tap = maps[y, x], taps[3 * (y - row + 1) + x - col + 1]
                    for channel in range(channels):
                        total[channel] += seen[channel] * tap[channel]


@kernel(fastmath=True)
def tap_gradients(maps: Array, gradient: Array, at_taps: Array) -> None:
    """Add to (9, channels) `at_taps` what each tap saw, times the gradient where it wrote."""
    rows, cols, channels = maps.shape
    for row in range(rows):
        for col in range(cols):
            own = gradient[row, col]
            for y in range(max(row - 1, 0), min(row + 2, rows)):
                for x in range(max(col - 1, 0), min(col + 2, cols)):
                    seen, total = maps[y, x], at_taps[3 * (y - row + 1) + x - col + 1]
                    for channel in range(channels):
                        total[channel] += seen[channel] * own[channel]


@kernel(fastmath=True)
def pool_blocks(maps: Array, pooled: Array) -> None:
    """Raise each cell of `pooled` to the largest of its 2x2 block."""
    rows, cols, channels = maps.shape
    for row in range(rows):
        for col in range(cols):
            seen, best = maps[row, col], pooled[row // 2, col // 2]
            for channel in range(channels):
                best[channel] = max(best[channel], seen[channel])


@kernel(fastmath=True)
def to_winners(maps: Array, pooled: Array, gradient: Array, at_maps: Array) -> None:
    """Hand each block's gradient to the first cell that holds its largest. It uses it up."""
    rows, cols, channels = maps.shape
    for row in range(rows):
        for col in range(cols):
            seen, best = maps[row, col], pooled[row // 2, col // 2]
            left, own = gradient[row // 2, col // 2], at_maps[row, col]
            for channel in range(channels):
                own[channel] = left[channel] * (seen[channel] == best[channel])
                left[channel] -= own[channel]


@kernel(fastmath=True)
def sum_blocks(maps: Array, sums: Array) -> None:
    """Add each 2x2 block into its cell of `sums`."""
    rows, cols, channels = maps.shape
    for row in range(rows):
        for col in range(cols):
            seen, total = maps[row, col], sums[row // 2, col // 2]
            for channel in range(channels):
                total[channel] += seen[channel]
