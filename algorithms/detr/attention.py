"""The two halves of a transformer layer (Vaswani et al. 2017). Tokens are (count, 256).

Each half adds to its input and then normalises. Positions go into queries and keys, which decide
who listens to whom, but never into the values that are passed on.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from algorithms.detr.model import HEADS, WIDTH, Detr
from algorithms.networks.layers import relu, softmax
from algorithms.pipeline import Array

HEAD_WIDTH = WIDTH // HEADS
# A student's attention in place of ours: from the queries, keys and values of all heads.
Heads = Callable[[Array, Array, Array], Array]


@dataclass(frozen=True)
class Attended:
    tokens: Array  # (n, 256) those that asked, updated
    queries: Array  # (8, n, 32)
    keys: Array  # (8, m, 32)
    weights: Array  # (8, n, m); each row sums to 1


def attention_weights(queries: Array, keys: Array) -> Array:
    """softmax(q · k / √32), for each head."""
    return softmax((queries * HEAD_WIDTH**-0.5) @ keys.swapaxes(-1, -2))


def attend(
    model: Detr,
    name: str,
    asking: tuple[Array, Array],
    answering: tuple[Array, Array],
    only_itself: bool = False,
    heads: Heads | None = None,
) -> Attended:
    """Let each asking token take a weighted mean of the others. Both come with their positions."""
    (tokens, positions), (others, other_positions) = asking, answering
    queries = _split(model.linear(f"{name}.q_proj", tokens + positions))
    keys = _split(model.linear(f"{name}.k_proj", others + other_positions))
    values = _split(model.linear(f"{name}.v_proj", others))
    weights = attention_weights(queries, keys)
    if only_itself:
        weights[:] = np.eye(len(tokens))
    by_head = heads(queries, keys, values) if heads else weights @ values
    heard = by_head.swapaxes(0, 1).reshape(len(tokens), WIDTH)
    updated = tokens + model.linear(f"{name}.out_proj", heard)
    return Attended(model.normalise(f"{name}_layer_norm", updated), queries, keys, weights)


def feed_forward(model: Detr, layer: str, tokens: Array) -> Array:
    """The same two-layer network on each token alone."""
    hidden = relu(model.linear(f"{layer}.fc1", tokens))
    return model.normalise(
        f"{layer}.final_layer_norm", tokens + model.linear(f"{layer}.fc2", hidden)
    )


def _split(tokens: Array) -> Array:
    return tokens.reshape(len(tokens), HEADS, HEAD_WIDTH).swapaxes(0, 1)
