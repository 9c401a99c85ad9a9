"""The encoder: every cell of the map looks at every other, six times over."""

from dataclasses import dataclass

import numpy as np

from algorithms.detr.attention import Heads, attend, attention_weights, feed_forward
from algorithms.detr.model import LAYERS, WIDTH, Detr
from algorithms.detr.position import Positions
from algorithms.networks.features import Features
from algorithms.networks.precision import FLOAT32
from algorithms.pipeline import Array, Key, checkpoint


@dataclass(frozen=True)
class Encoded:
    memory: Array  # (rows, cols, 256) what the decoder reads
    # Attention grows with the square of the cells, so it is worked out again from these.
    queries: Array  # (6, 8, cells, 32)
    keys: Array  # (6, 8, cells, 32)
    precision: str = FLOAT32

    def attention(self, layer: int, row: int, col: int) -> Array:
        """Give the (8, rows, cols) weights with which one cell's heads read all cells."""
        rows, cols, _ = self.memory.shape
        own = self.queries[layer, :, row * cols + col, None]
        return attention_weights(own, self.keys[layer]).reshape(-1, rows, cols)


ENCODER = Key[Encoded]("encoder")


def encode(
    features: Features, positions: Positions, model: Detr, *, heads: Heads | None = None
) -> Encoded:
    """Make each cell a token of 256 numbers, and let the tokens exchange what they hold."""
    model, last = model.in_precision(features.precision), features.maps["c5"]
    tokens = model.linear("input_projection", last.reshape(-1, last.shape[2]))
    code = positions.code.reshape(-1, WIDTH)
    queries, keys = [], []
    for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
        checkpoint()
        attended = attend(model, f"{layer}.self_attn", (tokens, code), (tokens, code), heads=heads)
        tokens = feed_forward(model, layer, attended.tokens)
        queries.append(attended.queries)
        keys.append(attended.keys)
    memory = tokens.reshape(positions.code.shape)
    return Encoded(memory, np.array(queries), np.array(keys), features.precision)
