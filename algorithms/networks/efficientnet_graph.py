"""An EfficientNet (Tan and Le 2019) as an ONNX graph, built from its tensors alone.

Inside a block, `NAME.expanded`, `NAME.filtered`, `NAME.gates` and `NAME.projected` can be outputs.
"""

from collections.abc import Mapping, Sequence

from algorithms.networks.backbone_graph import Graph, Network
from algorithms.pipeline import Array


def efficientnet_graph(
    tensors: Mapping[str, Array], layers: Sequence[tuple[str, int]], outputs: Sequence[str]
) -> Network:
    """Build the stem and the given (name, stride) layers. `outputs` names the layers to keep."""
    graph = Graph(tensors)
    last = _swish(graph, graph.convolve(graph.input, "conv_stem", "bn1", stride=2), "conv_stem")
    for name, stride in layers:
        if name == "conv_head":
            last = _swish(graph, graph.convolve(last, name, "bn2"), name)
        else:
            last = inverted_residual(graph, last, name, stride)
    return graph.finish("efficientnet", outputs)


def inverted_residual(graph: Graph, source: str, name: str, stride: int) -> str:
    """MBConv: expand the channels, filter each alone, gate them, project, and add the input."""
    norms = (f"{name}.bn{number}" for number in (1, 2, 3))
    wide, projection = source, f"{name}.conv_pw"
    if f"{name}.conv_pwl.weight" in graph.tensors:  # All blocks but the very first expand.
        wide = graph.convolve(source, f"{name}.conv_pw", next(norms))
        wide, projection = _swish(graph, wide, f"{name}.expanded"), f"{name}.conv_pwl"
    wide = graph.convolve(wide, f"{name}.conv_dw", next(norms), stride, depthwise=True)
    wide = _squeeze_and_excite(graph, _swish(graph, wide, f"{name}.filtered"), name)
    narrow = graph.convolve(wide, projection, next(norms))
    if name.endswith(".0"):  # A stage's first block changes the shape, so it has no shortcut.
        return graph.rename(narrow, name)
    return graph.add("Add", [graph.rename(narrow, f"{name}.projected"), source], name)


def _squeeze_and_excite(graph: Graph, source: str, name: str) -> str:
    """Turn each channel up or down, by the means of all channels over the whole picture."""
    means = graph.add("GlobalAveragePool", [source], f"{name}.means")
    hidden = _swish(graph, graph.convolve(means, f"{name}.se.conv_reduce"), f"{name}.squeezed")
    logits = graph.convolve(hidden, f"{name}.se.conv_expand")
    gates = graph.add("Sigmoid", [logits], f"{name}.gates")
    return graph.add("Mul", [source, gates], f"{name}.gated")


def _swish(graph: Graph, source: str, name: str) -> str:
    return graph.add("Mul", [source, graph.add("Sigmoid", [source], f"{name}.sigmoid")], name)
