"""The bidirectional feature pyramid network (Tan, Pang and Le 2020, section 3 and figure 2d).

Each layer runs top-down from P7 to P3, then bottom-up again. A node takes a weighted mean of its
inputs, with one learnt weight an edge, and convolves it. Ours have a ReLU where the authors' code
has swish, and no batch normalisation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic

from algorithms.networks.autodiff import Values
from algorithms.networks.layers import fuse, relu
from algorithms.one_stage.efficientdet.operations import enlarge, separable, shrink

LEVELS = ("P3", "P4", "P5", "P6", "P7")
# Each node with its inputs, in the order of computing. "td" is on the top-down path.
NODES = {
    "P6_td": ("P6_in", "P7_in"),
    "P5_td": ("P5_in", "P6_td"),
    "P4_td": ("P4_in", "P5_td"),
    "P3_out": ("P3_in", "P4_td"),
    "P4_out": ("P4_in", "P4_td", "P3_out"),
    "P5_out": ("P5_in", "P5_td", "P4_out"),
    "P6_out": ("P6_in", "P6_td", "P5_out"),
    "P7_out": ("P7_in", "P6_out"),
}


@dataclass(frozen=True)
class Fusion(Generic[Values]):
    """One node at work. All maps are (rows, cols, channels), at the node's own level."""

    inputs: tuple[Values, ...]
    fused: Values
    output: Values


def level_of(node: str) -> int:
    return LEVELS.index(node.partition("_")[0])


def node_name(layer: int, node: str) -> str:
    return f"bifpn{layer + 1}.{node}"


def bifpn_layer(
    weights: Mapping[str, Values], layer: int, levels: Sequence[Values]
) -> tuple[list[Values], dict[str, Fusion[Values]]]:
    """Give P3 to P7 after one layer, and what each node did."""
    maps = {f"{name}_in": values for name, values in zip(LEVELS, levels, strict=True)}
    fusions: dict[str, Fusion[Values]] = {}
    for node, sources in NODES.items():
        *same_level, other = (maps[source] for source in sources)
        if level_of(sources[-1]) > level_of(node):
            other = enlarge(other, *same_level[0].shape[:2])
        else:
            other = shrink(other)
        name, inputs = node_name(layer, node), (*same_level, other)
        fused = fuse(weights[f"{name}.edges"], inputs)
        maps[node] = separable(weights, name, relu(fused))
        fusions[node] = Fusion(inputs, fused, maps[node])
    return [maps[f"{name}_out"] for name in LEVELS], fusions
