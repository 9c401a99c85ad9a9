"""EfficientDet's head: layers of a BiFPN, and one predictor that all five levels share.

The paper's D0 has three layers of 64 channels, then two towers of three separable convolutions, one
for classes and one for boxes, and a sigmoid for each class. Ours has one 3x3 convolution for both,
and a softmax. Its P5 comes from the backbone's last 1,280 channels, where the paper takes the 320
before them: a frozen backbone cannot learn to put what it knows of classes there.
"""

from collections.abc import Iterable, Mapping

from algorithms.networks.autodiff import Values
from algorithms.networks.convolution import convolve
from algorithms.networks.layers import Shapes, dense, relu
from algorithms.one_stage.efficientdet.bifpn import NODES, Fusion, bifpn_layer, node_name
from algorithms.one_stage.efficientdet.operations import shrink
from algorithms.one_stage.retinanet.head import ANCHORS
from algorithms.pipeline import Array

SHORT_SIDE = 320  # The frozen backbone learnt at 224 x 224, and does worse on larger pictures.
STAGES = ("c3", "c4", "c5")
WIDTH = 96  # channels
HIDDEN = 192


def layers(channels: Mapping[str, int], classes: int, depth: int) -> Shapes:
    """`depth` is the number of BiFPN layers."""
    nodes = [node_name(layer, node) for layer in range(depth) for node in NODES]
    return {
        **{f"from_{stage}": (channels[stage], WIDTH) for stage in STAGES},
        **{f"{name}.alone": (9, WIDTH) for name in nodes},
        **{f"{name}.across": (WIDTH, WIDTH) for name in nodes},
        "look": (9 * WIDTH, HIDDEN),
        "predict": (HIDDEN, ANCHORS * (4 + classes + 1)),
    }


def depth_of(names: Iterable[str]) -> int:
    """Count the BiFPN layers among the names of a head's weights."""
    return len({name.partition(".")[0] for name in names if name.startswith("bifpn")})


def edges(depth: int) -> dict[str, int]:
    """Name each node's fusion weights, with their number."""
    return {
        f"{node_name(layer, node)}.edges": len(sources)
        for layer in range(depth)
        for node, sources in NODES.items()
    }


def pyramid(
    weights: Mapping[str, Values], stages: Mapping[str, Array]
) -> tuple[list[Values], list[dict[str, Fusion[Values]]]]:
    """Give P3 to P7 after the last BiFPN layer, and what the nodes of each layer did."""
    levels = [dense(weights, f"from_{stage}", stages[stage]) for stage in STAGES]
    levels.append(shrink(levels[-1]))  # P6
    levels.append(shrink(levels[-1]))  # P7
    fusions = []
    for layer in range(depth_of(weights)):
        levels, nodes = bifpn_layer(weights, layer, levels)
        fusions.append(nodes)
    return levels, fusions


def feature_maps(weights: Mapping[str, Values], stages: Mapping[str, Array]) -> list[Values]:
    return pyramid(weights, stages)[0]


def predict(
    weights: Mapping[str, Values], level: int, maps: Values, cells: Array | None = None
) -> Values:
    """Give, for each anchor of a cell, four offsets, then the classes and the background."""
    return dense(weights, "predict", relu(convolve(weights, "look", relu(maps), cells=cells)))
