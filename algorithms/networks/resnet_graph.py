"""A ResNet (He, Zhang, Ren and Sun 2016) as an ONNX graph, built from its tensors alone."""

from collections.abc import Mapping, Sequence

from algorithms.networks.backbone_graph import Graph, Network
from algorithms.pipeline import Array


def resnet_graph(
    tensors: Mapping[str, Array], blocks: Sequence[tuple[str, int]], outputs: Sequence[str]
) -> Network:
    """Build the stem and the given (name, stride) blocks. `outputs` names the layers to keep."""
    graph = Graph(tensors)
    last = graph.add("Relu", [graph.convolve(graph.input, "conv1", "bn1", stride=2)], "conv1")
    last = graph.add("MaxPool", [last], "pool", kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for name, stride in blocks:
        last = _residual_block(graph, last, name, stride)
    return graph.finish("resnet", outputs)


def _residual_block(graph: Graph, source: str, name: str, stride: int) -> str:
    """Two or three convolutions, added to their own input. The first 3x3 one has the stride."""
    depth, strided = (3, 2) if f"{name}.conv3.weight" in graph.tensors else (2, 1)
    branch = source
    for number in range(1, depth + 1):
        conv, norm = f"{name}.conv{number}", f"{name}.bn{number}"
        branch = graph.convolve(branch, conv, norm, stride if number == strided else 1)
        if number < depth:
            branch = graph.add("Relu", [branch], conv)
    if f"{name}.downsample.0.weight" in graph.tensors:
        source = graph.convolve(source, f"{name}.downsample.0", f"{name}.downsample.1", stride)
    return graph.add("Relu", [graph.add("Add", [branch, source], f"{name}.sum")], name)
