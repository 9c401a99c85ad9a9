"""Our YOLOv2 head: one map at stride 32, with a passthrough from the finer stage before it."""

from collections.abc import Mapping

from algorithms.networks.autodiff import Values
from algorithms.networks.layers import Shapes, dense, relu, space_to_depth
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.yolo.trunk import Build, direct_classes, read_out, stacked, trunk
from algorithms.pipeline import Array

SIDE = 416
STRIDE = 32
STAGES = ("c4", "c5")
ANCHORS = 5


def layers(build: Build, channels: Mapping[str, int], classes: int) -> Shapes:
    width, fine = build.width, build.width // 2
    return {
        "from_c4": (channels["c4"], fine),
        "passthrough": (4 * fine, width),
        "from_c5": (channels["c5"], width),
        **build.direct_layers("c5", channels, classes),
        **build.trunk_layers(),
        "look": (9 * width, build.hidden),
        "predict": (build.hidden, ANCHORS * (5 + classes)),
    }


def levels(width: int, height: int, anchors: Array) -> list[Level]:
    """`anchors` are (5, 2) widths and heights in network pixels, whatever the input's size."""
    rows, cols = height // STRIDE, width // STRIDE
    return [Level(f"{cols}x{rows}", rows, cols, STRIDE, anchors)]


def feature_maps(weights: Mapping[str, Values], stages: Mapping[str, Array]) -> list[Values]:
    fine = relu(dense(weights, "from_c4", stages["c4"]))
    passthrough = dense(weights, "passthrough", space_to_depth(fine))
    maps = trunk(weights, relu(dense(weights, "from_c5", stages["c5"]) + passthrough))
    return [stacked(maps, direct_classes(weights, "c5", stages))]


def predict(
    weights: Mapping[str, Values], level: int, maps: Values, cells: Array | None = None
) -> Values:
    """Give, for each anchor of a cell, tx, ty, tw, th, to and then the classes."""
    return read_out(weights, "", maps, cells, ANCHORS)
