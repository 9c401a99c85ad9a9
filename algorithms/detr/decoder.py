"""The decoder: 100 learned queries confer with each other, then read the picture, six times."""

from dataclasses import dataclass

import numpy as np

from algorithms.detr.attention import attend, feed_forward
from algorithms.detr.encoder import Encoded
from algorithms.detr.model import HEADS, LAYERS, WIDTH, Detr
from algorithms.detr.position import Positions
from algorithms.pipeline import Array, Key, checkpoint


@dataclass(frozen=True)
class Decoded:
    states: Array  # (6, 100, 256) each query after each layer, normalised for the heads
    self_attention: Array  # (6, 100, 100) mean over the heads
    cross_attention: Array  # (6, 8, 100, rows, cols)


DECODER = Key[Decoded]("decoder")


def decode(
    encoded: Encoded, positions: Positions, model: Detr, *, self_attention: bool = True
) -> Decoded:
    """The queries start as zeros: they differ only by their learned codes."""
    model = model.in_precision(encoded.precision)
    picture = encoded.memory.reshape(-1, WIDTH), positions.code.reshape(-1, WIDTH)
    codes = model.weights["query_position_embeddings.weight"]
    queries = np.zeros_like(codes)
    states, among, across = [], [], []
    for layer in (f"decoder.layers.{number}" for number in range(LAYERS)):
        checkpoint()
        own = queries, codes
        conferred = attend(model, f"{layer}.self_attn", own, own, only_itself=not self_attention)
        looked = attend(model, f"{layer}.encoder_attn", (conferred.tokens, codes), picture)
        queries = feed_forward(model, layer, looked.tokens)
        states.append(model.normalise("decoder.layernorm", queries))
        among.append(conferred.weights.mean(axis=0))
        across.append(looked.weights.reshape(HEADS, len(codes), *encoded.memory.shape[:2]))
    return Decoded(np.array(states), np.array(among), np.array(across))
