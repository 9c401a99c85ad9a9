"""Our YOLOv3 head: three maps, each finer one joined by a route from the one above it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np

from algorithms.networks.autodiff import Values, concatenate
from algorithms.networks.convolution import convolve
from algorithms.networks.layers import Shapes, dense, relu, upsample
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.yolo.trunk import Build, direct_classes, read_out, stacked, trunk
from algorithms.pipeline import Array

STRIDES = (8, 16, 32)
STAGES = ("c3", "c4", "c5")
ANCHORS = 9
# A box's centre may lie half a cell outside its own, so that neighbouring cells can reach an
# object too. The paper has 1; this is Darknet's later `scale_x_y`.
REACH = 2.0


@dataclass(frozen=True)
class Route(Generic[Values]):
    """Two (rows, cols, channels) maps that are stacked into one."""

    upsampled: Values  # From the coarser grid: sure of what, vague about where.
    earlier: Values  # From the backbone: the other way round.

    def joined(self) -> Values:
        return concatenate([self.upsampled, self.earlier], axis=-1)


def layers(build: Build, channels: Mapping[str, int], classes: int) -> Shapes:
    coarse, middle, fine = build.width, build.width * 3 // 4, build.width // 2
    outputs = ANCHORS // len(STRIDES) * (5 + classes)
    looks = zip(STRIDES, (fine + fine // 2, middle, coarse), strict=True)
    return {
        "from_c5": (channels["c5"], coarse),
        **build.direct_layers("c5", channels, classes),
        **build.trunk_layers(),
        "route_16": (coarse, middle),
        "from_c4": (channels["c4"], middle),
        **build.direct_layers("c4", channels, classes),
        "mix_16": (2 * middle, middle),
        "near_16": (9 * middle, middle),
        "route_8": (middle, fine),
        "from_c3": (channels["c3"], fine // 2),
        **{f"look_{stride}": (9 * width, build.hidden) for stride, width in looks},
        **{f"predict_{stride}": (build.hidden, outputs) for stride in STRIDES},
    }


def levels(width: int, height: int, anchors: Array) -> list[Level]:
    """`anchors` are (9, 2) in network pixels, from the smallest: three go to each grid in turn."""
    found = []
    for stride, shapes in zip(STRIDES, np.split(anchors, len(STRIDES)), strict=True):
        rows, cols = height // stride, width // stride
        found.append(Level(f"{cols}x{rows}", rows, cols, stride, shapes))
    return found


def route(weights: Mapping[str, Values], stride: int, above: Values, own: Array) -> Route[Values]:
    """Thin the coarser map with a 1x1 convolution, double it, and put it beside the backbone's."""
    upsampled = upsample(relu(dense(weights, f"route_{stride}", above)))
    return Route(upsampled, relu(dense(weights, f"from_{STAGES[STRIDES.index(stride)]}", own)))


def three_maps(
    weights: Mapping[str, Values], stages: Mapping[str, Array]
) -> tuple[list[Values], list[Route[Values]]]:
    """Give the maps and the routes, from the finest. Without c3, they start at stride 16."""
    coarse = trunk(weights, relu(dense(weights, "from_c5", stages["c5"])))
    to_middle = route(weights, 16, coarse, stages["c4"])
    mixed = relu(dense(weights, "mix_16", to_middle.joined()))
    middle = relu(mixed + convolve(weights, "near_16", mixed))
    classes = direct_classes(weights, "c5", stages)
    own_classes = direct_classes(weights, "c4", stages)
    finer_classes = [
        upsample(above) + own for above, own in zip(classes, own_classes, strict=False)
    ]
    maps: list[Values] = [stacked(middle, finer_classes), stacked(coarse, classes)]
    if "c3" not in stages:
        return maps, [to_middle]
    to_fine = route(weights, 8, middle, stages["c3"])
    fine = stacked(to_fine.joined(), [upsample(each) for each in finer_classes])
    maps.insert(0, fine)
    return maps, [to_fine, to_middle]


def feature_maps(weights: Mapping[str, Values], stages: Mapping[str, Array]) -> list[Values]:
    return three_maps(weights, stages)[0]


def predict(
    weights: Mapping[str, Values], level: int, maps: Values, cells: Array | None = None
) -> Values:
    """Give, for each anchor of a cell, tx, ty, tw, th, to and then the classes."""
    return read_out(weights, f"_{STRIDES[level]}", maps, cells, ANCHORS // len(STRIDES))
