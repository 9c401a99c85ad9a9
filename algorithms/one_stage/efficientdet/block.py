"""One inverted residual block of EfficientNet-B0, opened (Sandler et al. 2018; Tan and Le 2019).

`networks.efficientnet_graph.inverted_residual` defines it. Maps are (rows, cols, channels).
"""

from dataclasses import dataclass

import numpy as np

from algorithms.networks.backbone import run_graph
from algorithms.networks.features import Features
from algorithms.networks.weights import read_tensors
from algorithms.pipeline import Array, Key

BEFORE, NAME = "blocks.2.0", "blocks.2.1"  # This block's output is c3.


@dataclass(frozen=True)
class Block:
    narrow: Array  # Its input.
    expanded: Array  # After a 1x1 convolution to six times the channels, and swish.
    filtered: Array  # After each channel's own filter, batch normalisation, and swish.
    output: Array  # Gated, projected to the input's channels, and added to the input.
    filters: Array  # (channels, size, size)
    gates: Array  # (channels,) from 0 to 1: what squeeze-and-excitation multiplies each by

    @property
    def full_weights(self) -> int:
        """How many weights the filters would have, if each read every channel."""
        return self.filters.size * len(self.filters)


BLOCK = Key[Block]("block")


def open_block(features: Features) -> Block:
    """Run the backbone as far as one block, and keep what happens inside it."""
    names = BEFORE, f"{NAME}.expanded", f"{NAME}.filtered", NAME, f"{NAME}.gates"
    batches = run_graph(features.backbone, features.image[None], names, features.precision)
    narrow, expanded, filtered, output, gates = (batch[0] for batch in batches)
    (filters,) = read_tensors(features.backbone, f"{NAME}.conv_dw.").values()
    return Block(narrow, expanded, filtered, output, filters[:, 0], gates.ravel())


def mosaic(maps: Array, across: int) -> Array:
    """Lay all channels out in rows of `across`, each scaled from 0 to 1, with NaN between them."""
    low, high = maps.min(axis=(0, 1)), maps.max(axis=(0, 1))
    planes = np.moveaxis((maps - low) / np.maximum(high - low, 1e-6), -1, 0)
    gap = max(1, min(maps.shape[:2]) // 12)
    planes = np.pad(planes, ((0, 0), (0, gap), (0, gap)), constant_values=np.nan)
    _, rows, cols = planes.shape
    return planes.reshape(-1, across, rows, cols).swapaxes(1, 2).reshape(-1, across * cols)
