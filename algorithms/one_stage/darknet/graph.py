"""A planned Darknet network as an ONNX graph. Its outputs are (1, rows, cols, channels)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from algorithms.one_stage.darknet.plan import (
    BATCH_NORM_EPSILON,
    LEAK,
    Plan,
    Planned,
    Shape,
    first_dense,
)
from algorithms.pipeline import Array

_OPSET, _IR_VERSION = 18, 9


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        """Inputs are the names of earlier values, or constants."""
        name, names = f"value{len(self.nodes)}", []
        for given in inputs:
            names.append(given if isinstance(given, str) else f"constant{len(self.constants)}")
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), names[-1]))
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def layer(self, layer: Planned, inputs: list[str], shapes: list[Shape], weights: Array) -> str:
        given, stride = layer.settings, layer.settings.get("stride", 1)
        if layer.kind == "convolutional":
            return self.convolve(layer, inputs[0], weights)
        if layer.kind == "maxpool":
            before, window = given["padding"] // 2, [given["size"]] * 2
            pads = [before] * 2 + [given["padding"] - before] * 2
            return self.add(
                "MaxPool", *inputs, kernel_shape=window, strides=[stride] * 2, pads=pads
            )
        if layer.kind == "route":
            return self.route(inputs, shapes, given["groups"], given["group"])
        if layer.kind == "shortcut":
            return self.add("Add" if len(inputs) == 2 else "Sum", *inputs)
        if layer.kind == "upsample":
            scales = np.array([1, 1, stride, stride], np.float32)
            rounding = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return self.add("Resize", inputs[0], "", scales, mode="nearest", **rounding)
        if layer.kind == "reorg":
            return self.reorg(inputs[0], shapes[0], layer.shape, stride)
        if layer.kind == "crop" and given["adjusted"]:
            doubled = self.add("Mul", inputs[0], np.array(2, np.float32))
            return self.add("Sub", doubled, np.array(1, np.float32))
        return inputs[0]

    def convolve(self, layer: Planned, source: str, weights: Array) -> str:
        """The file has biases, then any scales, means and variances, then the filters."""
        given, count = layer.settings, layer.shape[0]
        vectors = 1 + 3 * given["normalised"]
        bias, *normalisation = weights[: vectors * count].reshape(vectors, count)
        filters = weights[vectors * count :].reshape(count, -1, given["size"], given["size"])
        if normalisation:
            scale, mean, variance = normalisation
            gain = scale / np.sqrt(np.maximum(variance, 0) + BATCH_NORM_EPSILON)
            filters, bias = filters * gain[:, None, None, None], bias - gain * mean
        return self.add(
            "Conv", source, filters, bias, strides=[given["stride"]] * 2, group=given["groups"],
            pads=[given["padding"]] * 4, dilations=[given["dilation"]] * 2,
        )  # fmt: skip

    def route(self, inputs: list[str], shapes: Sequence[Shape], groups: int, group: int) -> str:
        if groups > 1:
            parts = [shape[0] // groups for shape in shapes]
            inputs = [
                self.add("Slice", source, [group * part], [(group + 1) * part], [1])
                for source, part in zip(inputs, parts, strict=True)
            ]
        return self.add("Concat", *inputs, axis=1) if len(inputs) > 1 else inputs[0]

    def reorg(self, source: str, before: Shape, after: Shape, stride: int) -> str:
        """Darknet reads its input as if it had fewer, larger planes. Trained weights expect it."""
        channels, rows, cols = before
        blocks = self.add("Reshape", source, [channels // stride**2, rows, stride, cols, stride])
        return self.add("Reshape", self.add("Transpose", blocks, perm=[2, 4, 0, 1, 3]), [1, *after])

    def activate(self, name: str, source: str) -> str:
        if name == "leaky":
            return self.add("LeakyRelu", source, alpha=LEAK)
        if name == "ramp":
            leak = self.add("Mul", source, np.array(LEAK, np.float32))
            return self.add("Add", self.add("Relu", source), leak)
        if name == "swish":
            return self.add("Mul", source, self.add("Sigmoid", source))
        if name == "linear":
            return source
        return self.add({"relu": "Relu", "logistic": "Sigmoid", "mish": "Mish"}[name], source)


def darknet_graph(plan: Plan, weights: Array, wanted: Sequence[int]) -> bytes:
    """The graph takes `picture`: (1, channels, rows, cols), from 0 to 1. It gives those layers."""
    graph, names, used = _Graph(), ["picture"], 0
    for layer in plan[1 : first_dense(plan)]:
        inputs, shapes = [names[i] for i in layer.sources], [plan[i].shape for i in layer.sources]
        own, used = weights[used : used + layer.weight_count], used + layer.weight_count
        names.append(graph.activate(layer.activation, graph.layer(layer, inputs, shapes, own)))
    outputs = [graph.add("Transpose", names[index], perm=[0, 2, 3, 1]) for index in wanted]

    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, *plan[0].shape])
    kept = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
    body = helper.make_graph(graph.nodes, "darknet", [picture], kept, graph.constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    return helper.make_model(body, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
