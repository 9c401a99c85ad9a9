"""A ResNet's float32 graph, rewritten so that every map between its layers is held in bytes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from onnx import GraphProto, NodeProto, helper, load_from_string, numpy_helper

from algorithms.networks.colours import COLOUR_SPREAD, MEAN_COLOUR
from algorithms.networks.int8.coding import (
    Coding,
    codings_file,
    read_codings,
    round_layer,
    round_stem,
)
from algorithms.networks.int8.operators import CONTRIB, INPUT, ByteGraph, signed_weights_are_exact
from algorithms.pipeline import Array


def kept_nodes(plain: GraphProto) -> dict[str, NodeProto]:
    """Give the nodes by the maps that they make. A ReLU is free: bytes with a zero of 0 clip."""
    rectified = {node.input[0]: node.output[0] for node in plain.node if node.op_type == "Relu"}
    nodes = (node for node in plain.node[1:] if node.op_type != "Relu")
    return {rectified.get(node.output[0], node.output[0]): node for node in nodes}


def int8_graph(float32_graph: bytes, backbone: str) -> bytes:
    """Its input is from `on_mean_colour`. Its outputs are the values that their bytes stand for."""
    plain, codings = load_from_string(float32_graph).graph, read_codings(codings_file(backbone))
    graph = ByteGraph(signed_weights_are_exact())
    tensors = {each.name: numpy_helper.to_array(each) for each in plain.initializer}

    def coded(name: str) -> list[str]:
        """The maps of a sum have steps in proportion, so that one channel's stands for all."""
        return graph.coded(codings[name].zero, codings[name].steps[0])

    for name, node in kept_nodes(plain).items():
        source, *others = node.input
        if node.op_type == "Conv":
            _convolve(graph, node, name, [tensors[each] for each in others], codings)
        elif node.op_type == "MaxPool":
            graph.add("NhwcMaxPool", [source], name, domain=CONTRIB, **_attributes(node))
        elif node.op_type == "Add":
            inputs = [source, *coded(source), others[0], *coded(others[0]), *coded(name)]
            graph.add("QLinearAdd", inputs, name, domain=CONTRIB)
        else:
            inputs = [source, *graph.coded(codings[source].zero)]
            whole = graph.add("DequantizeLinear", inputs, f"{name}.whole")
            graph.add("Mul", [whole, graph.constant(codings[source].steps)], name)
    return graph.finish([each.name for each in plain.output])


def _convolve(
    graph: ByteGraph, node: NodeProto, name: str, own: list[Array], codings: Mapping[str, Coding]
) -> None:
    (filters, bias), source, attributes = own, node.input[0], _attributes(node)
    if source in codings:
        layer, zero = round_layer(filters, bias, codings[source]), codings[source].zero
    else:
        layer, zero, source = round_stem(filters, bias, MEAN_COLOUR, COLOUR_SPREAD), 0, INPUT
        del attributes["pads"]
    layer = replace(layer, scales=layer.scales / codings[name].steps)
    graph.convolve(source, layer, name, (zero, codings[name].zero), **attributes)


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}
