"""Which of a feature map's many channels are worth a look. Maps are (rows, cols, channels)."""

import numpy as np

from algorithms.pipeline import Array

SAMPLED_SIDE = 64  # Larger maps are judged by about this many rows of cells.


def telling_channels(maps: Array) -> Array:
    """List the channels from the one that varies most over the picture to the flattest."""
    gap = max(1, len(maps) // SAMPLED_SIDE)
    return np.argsort(-maps[::gap, ::gap].std(axis=(0, 1)), kind="stable")


def channels_for(maps: Array, cells: Array) -> Array:
    """List the channels by how far they stand above their mean within a box of whole cells."""
    x0, y0, x1, y1 = cells
    within = maps[y0:y1, x0:x1]
    merit = within.mean(axis=(0, 1)) + within.std(axis=(0, 1)) - maps.mean(axis=(0, 1))
    return np.argsort(-merit, kind="stable")


def peak_cell(values: Array) -> tuple[int, int]:
    """Give the row and col at which one channel is strongest."""
    return divmod(int(values.argmax()), values.shape[1])


def share_within(weights: Array, box: Array) -> float:
    """Sum a map's weights within a box, given in shares of the map; cut cells count in part."""
    rows, cols = weights.shape
    down = np.diff(np.clip(np.arange(rows + 1), *box[1::2] * rows))
    across = np.diff(np.clip(np.arange(cols + 1), *box[::2] * cols))
    return float(down @ weights @ across)


def clearest_channel(maps: Array) -> int:
    """Give the channel that looks least like noise: smooth, and bright in a few places only."""
    scaled = (maps - maps.mean(axis=(0, 1))) / (maps.std(axis=(0, 1)) + 1e-6)
    likeness = sum((scaled * np.roll(scaled, 2, axis)).mean(axis=(0, 1)) for axis in (0, 1)) / 2
    skew = (scaled * scaled * scaled).mean(axis=(0, 1))
    return int((likeness + 0.2 * np.clip(skew, 0, 1.5)).argmax())
