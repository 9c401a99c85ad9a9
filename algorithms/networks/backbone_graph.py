"""What the ONNX graphs of all backbones are built with. Tensors have timm's names.

Pictures come in, and every output goes out, as (pictures, rows, cols, channels).
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from algorithms.pipeline import Array

BATCH_NORM_EPSILON = 1e-5


class Node(NamedTuple):
    operator: str
    inputs: Sequence[str]
    output: str
    attributes: Mapping[str, object]


class Network(NamedTuple):
    title: str
    nodes: Sequence[Node]
    constants: Mapping[str, Array]
    outputs: Sequence[str]


class Graph:
    """Each method adds nodes, and gives the name of the last one's output."""

    def __init__(self, tensors: Mapping[str, Array]) -> None:
        self.tensors = tensors
        self.nodes: list[Node] = []
        self.constants: dict[str, Array] = {}
        self.input = self.add("Transpose", ["pictures"], "planes", perm=[0, 3, 1, 2])

    def add(self, operator: str, inputs: Sequence[str], name: str, **attributes: object) -> str:
        self.nodes.append(Node(operator, inputs, name, attributes))
        return name

    def rename(self, output: str, name: str) -> str:
        """Give another name to the newest node's output."""
        assert self.nodes[-1].output == output
        self.nodes[-1] = self.nodes[-1]._replace(output=name)
        return name

    def convolve(
        self, source: str, conv: str, norm: str = "", stride: int = 1, depthwise: bool = False
    ) -> str:
        """A convolution. Any batch normalisation that follows it is folded into its weights."""
        filters, bias = folded(self.tensors, conv, norm)
        self.constants |= {f"{conv}.filters": filters, f"{conv}.bias": bias}
        inputs = [source, f"{conv}.filters", f"{conv}.bias"]
        padding, groups = [filters.shape[-1] // 2] * 4, len(filters) if depthwise else 1
        return self.add(
            "Conv", inputs, f"{conv}.sum", strides=[stride] * 2, pads=padding, group=groups
        )

    def finish(self, title: str, outputs: Sequence[str]) -> Network:
        """Each of `outputs` comes out as `NAME.out`."""
        names = [self.add("Transpose", [n], f"{n}.out", perm=[0, 2, 3, 1]) for n in outputs]
        return Network(title, self.nodes, self.constants, names)


def folded(tensors: Mapping[str, Array], conv: str, norm: str = "") -> tuple[Array, Array]:
    """Give a convolution's filters and bias, with any batch normalisation that follows it."""
    filters = tensors[f"{conv}.weight"]  # (outputs, inputs, size, size)
    if norm:
        spread = np.sqrt(tensors[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
        gain = tensors[f"{norm}.weight"] / spread
        bias = tensors[f"{norm}.bias"] - gain * tensors[f"{norm}.running_mean"]
        filters = filters * gain[:, None, None, None]
    else:
        bias = tensors[f"{conv}.bias"]
    return filters, bias
