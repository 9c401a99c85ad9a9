"""For students to write: scaled dot-product attention."""

from functools import partial

import numpy as np

from algorithms.detr.encoder import Encoded, encode
from algorithms.detr.model import Detr
from algorithms.detr.position import Positions
from algorithms.networks.features import Features
from algorithms.networks.layers import softmax
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Arguments, Calls, Exercise, Solution, StandIn

_PATCH = 4  # pixels a side, in the tokens that are cut from the picture


def _attention(queries: Array, keys: Array, values: Array, power: float = 0.5) -> Array:
    return softmax(queries @ keys.T / keys.shape[1] ** power) @ values


def _overflowing(queries: Array, keys: Array, values: Array) -> Array:
    weights = np.exp(queries @ keys.T / np.sqrt(keys.shape[1]))
    return weights / weights.sum(axis=1, keepdims=True) @ values


def _cases(picture: Array) -> dict[str, Arguments]:
    def case(*arrays: object) -> Arguments:
        names = ("queries", "keys", "values")
        return {name: np.array(each, float) for name, each in zip(names, arrays, strict=True)}

    keys, values = np.eye(3, 4) * 2, [[10, 0], [0, 10], [5, 5]]
    coarse = np.resize(picture[::8, ::8] / 64 - 2, (48, _PATCH * _PATCH))
    return {
        "one key": case([[1, 0, 0, 0]], keys[:1], values[:1]),
        "a query that fits all keys alike": case([[1, 1, 1, 0]], keys, values),
        "a query that fits one key": case([[2, 0, 0, 0]], keys, values),
        "as many queries as keys": case([[2, 0, 0, 0], [2, 1, 0, 0], [0, 0, -1, 0]], keys, values),
        "very large products": case([[900, 899, 0, 0]], keys, values),
        "pieces of the picture": case(coarse, coarse, coarse),
    }


def encode_with_their_attention(
    calls: Calls, features: Features, positions: Positions, model: Detr
) -> Encoded:
    """Run the encoder with your attention in each of its heads."""

    def heads(queries: Array, keys: Array, values: Array) -> Array:
        cases = [
            {"queries": q.astype(float), "keys": k.astype(float), "values": v.astype(float)}
            for q, k, v in zip(queries, keys, values, strict=True)
        ]
        return np.array(calls(cases, [each.shape for each in values]), np.float32)

    return encode(features, positions, model, heads=heads)


_MISTAKES: dict[str, Solution] = {
    "Divide the dot products by the square root of d.": partial(_attention, power=0),
    "You divide by d. Divide by its square root.": partial(_attention, power=1),
    "Your softmax runs over the queries. Each query's weights must add up to 1.": (
        lambda q, k, v: softmax(k @ q.T / np.sqrt(k.shape[1])).T @ v
    ),
    "You leave out the softmax.": lambda q, k, v: q @ k.T / np.sqrt(k.shape[1]) @ v,
    "exp overflows. Subtract each query's largest product first.": _overflowing,
}
ATTENTION = Exercise(
    "attention",
    "Attention",
    ("queries", "keys", "values"),
    """Return (n, e): for each query, a weighted mean of the values.

    queries is (n, d), keys (m, d) and values (m, e). A query's weights are the softmax, over the
    keys, of its dot products with them divided by sqrt(d).
    """,
    _attention,
    _cases,
    step="encoder",
    axes=("query", "value"),
    mistakes=_MISTAKES,
    stand_in=StandIn("detr", encode, encode_with_their_attention),
)
