"""ONNX Runtime's operators on bytes, used so that every processor gives the same exact sums.

An x86 processor without VNNI adds pairs of byte × signed byte in 16 bits, where 2 · 255 · 127 does
not fit. There the weights are handed over unsigned, about a zero of 128, which is slower but exact.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from algorithms.networks.int8.coding import TOP_BYTE, TOP_WEIGHT, WholeLayer
from algorithms.networks.onnx_writing import model_file
from algorithms.networks.runtime import open_session
from algorithms.pipeline import Array

CONTRIB = "com.microsoft"  # ONNX Runtime's own operators, which take channels last.
INPUT = "pictures"


class ByteGraph:
    """Each method adds a node or a constant, and gives its name."""

    def __init__(self, signed: bool) -> None:
        self.signed = signed
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, inputs: Sequence[str], name: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def coded(self, zero: int, step: float = 1) -> list[str]:
        """Give the two inputs that tell an operator what some bytes stand for."""
        return [self.constant(step), self.constant(zero, np.uint8)]

    def weights(self, whole: Array) -> str:
        stored = stored_weights(whole, self.signed)
        return self.constant(stored, stored.dtype)

    def convolve(
        self, source: str, layer: WholeLayer, name: str, zeros: tuple[int, int], **attributes: Any
    ) -> str:
        """From bytes to bytes. `zeros` are those of the source and of the output."""
        weights, zero = self.weights(layer.weights), self.weights(np.array(0))
        inputs = [source, *self.coded(zeros[0]), weights, self.constant(layer.scales), zero]
        inputs += [*self.coded(zeros[1]), self.constant(layer.bias, np.int32)]
        return self.add("QLinearConv", inputs, name, domain=CONTRIB, channels_last=1, **attributes)

    def finish(self, outputs: Sequence[str], inputs: Mapping[str, int] | None = None) -> bytes:
        """`inputs` gives the type of each, if there are others than INPUT."""
        kinds = inputs or {INPUT: TensorProto.UINT8}
        given = [helper.make_tensor_value_info(name, kind, None) for name, kind in kinds.items()]
        kept = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        body = helper.make_graph(self.nodes, "int8", given, kept, self.constants)
        return model_file(body, helper.make_opsetid(CONTRIB, 1))


def stored_weights(whole: Array, signed: bool) -> Array:
    return whole.astype(np.int8) if signed else (whole.astype(np.int16) + 128).astype(np.uint8)


@cache
def open_multiplier(signed: bool, threads: int) -> Any:
    """One session serves every dense layer, since the weights are among its inputs."""
    graph, floats, unsigned = ByteGraph(signed), TensorProto.FLOAT, TensorProto.UINT8
    kinds = {"bytes": unsigned, "weights": TensorProto.INT8 if signed else unsigned}
    kinds |= {"step": floats, "scales": floats, "zero": unsigned}
    inputs = [*kinds, graph.weights(np.array(0)), "bias"]
    graph.add("MatMulIntegerToFloat", inputs, "sums", domain=CONTRIB)
    file = graph.finish(["sums"], kinds | {"bias": floats})
    return open_session(file, fixed_size=False, threads=threads)


@cache
def signed_weights_are_exact() -> bool:
    """Try the largest products in both operators, and see whether their sums come out right."""
    count, right = 64, 200
    scales = np.full(count, right / (count * TOP_BYTE * TOP_WEIGHT), np.float32)
    weights, bias = np.full((count, count), TOP_WEIGHT, np.int8), np.zeros(count, np.int32)
    graph = ByteGraph(signed=True)
    inputs = [INPUT, graph.weights(weights), graph.constant(1), graph.constant(scales)]
    graph.add("MatMulIntegerToFloat", inputs, "dense", domain=CONTRIB)
    graph.convolve(INPUT, WholeLayer(weights[..., None, None], bias, scales), "bytes", (0, 0))
    graph.add("Cast", ["bytes"], "convolved", to=TensorProto.FLOAT)
    session = open_session(graph.finish(["dense", "convolved"]), fixed_size=True)
    outputs = session.run(None, {INPUT: np.full((1, 4, 4, count), TOP_BYTE, np.uint8)})
    return all(np.allclose(each, right) for each in outputs)
