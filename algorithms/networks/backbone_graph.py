"""What the ONNX graphs of all backbones are built with. Tensors have timm's names.

Pictures come in, and every output goes out, as (pictures, rows, cols, channels).
"""

from collections.abc import Mapping, Sequence

import numpy as np
from onnx import GraphProto, NodeProto, OperatorSetIdProto, TensorProto, helper, numpy_helper

from algorithms.pipeline import Array

BATCH_NORM_EPSILON = 1e-5
_OPSET, _IR_VERSION = 17, 9


class Graph:
    """Each method adds nodes, and gives the name of the last one's output."""

    def __init__(self, tensors: Mapping[str, Array]) -> None:
        self.tensors = tensors
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.input = self.add("Transpose", ["pictures"], "planes", perm=[0, 3, 1, 2])

    def add(self, operator: str, inputs: Sequence[str], name: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], None, None, **attributes))  # type: ignore[arg-type]
        return name

    def rename(self, output: str, name: str) -> str:
        """Give another name to the newest node's output."""
        assert self.nodes[-1].output == [output]
        self.nodes[-1].output[0] = name
        return name

    def convolve(
        self, source: str, conv: str, norm: str = "", stride: int = 1, depthwise: bool = False
    ) -> str:
        """A convolution. Any batch normalisation that follows it is folded into its weights."""
        filters, bias = folded(self.tensors, conv, norm)
        self.constants += [
            numpy_helper.from_array(filters, f"{conv}.filters"),
            numpy_helper.from_array(bias, f"{conv}.bias"),
        ]
        inputs = [source, f"{conv}.filters", f"{conv}.bias"]
        padding, groups = [filters.shape[-1] // 2] * 4, len(filters) if depthwise else 1
        return self.add(
            "Conv", inputs, f"{conv}.sum", strides=[stride] * 2, pads=padding, group=groups
        )

    def finish(self, title: str, outputs: Sequence[str]) -> bytes:
        """Give the model's file, in which each of `outputs` comes out as `NAME.out`."""
        names = [self.add("Transpose", [n], f"{n}.out", perm=[0, 2, 3, 1]) for n in outputs]
        pictures = helper.make_tensor_value_info("pictures", TensorProto.FLOAT, ["n", "h", "w", 3])
        kept = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        body = helper.make_graph(self.nodes, title, [pictures], kept, self.constants)
        return model_file(body)


def model_file(body: GraphProto, *further: OperatorSetIdProto) -> bytes:
    opsets = [helper.make_opsetid("", _OPSET), *further]
    return helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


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
