"""Choosing what the bytes of each of a backbone's maps stand for, from some pictures.

    python -m algorithms.networks.int8.calibration VOCdevkit/VOC2007 trainval:learnt

writes the files in resources/int8. They depend on no head, so every head can use them.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from onnx import NodeProto, load_from_string

from algorithms.formats.datasets import read_dataset
from algorithms.formats.pictures import read_picture
from algorithms.formats.truth import Dataset
from algorithms.networks.backbone import (
    EFFICIENTNET,
    float32_graph,
    layers,
    resize_for_network,
    run_graph,
)
from algorithms.networks.int8.coding import TOP_BYTE, Coding, codings_file, write_codings
from algorithms.networks.int8.resnet import kept_nodes
from algorithms.networks.onnx_writing import network_file
from algorithms.pipeline import Array

PICTURES = 96
_FAINTEST = 0.02  # A channel's range counts as at least this share of the largest.


@dataclass(frozen=True)
class Recipe:
    """The last two have a number for each stride, from 2 to 32.

    Early channels are alike on all pictures, so each is fitted closely. After a ReLU, a late one
    may be silent on all these pictures and loud on the next, so there all share nearly one step.
    """

    short_sides: tuple[int, ...]  # The pictures are shown at these in turn.
    own_range: tuple[float, ...]  # A channel's step goes with its range to this power.
    unclipped: tuple[float, ...]  # The share of the pictures that must fit its range.


RECIPES = {
    "resnet18": Recipe((128, 128, 320), (0.5, 0.5, 0.5, 0.5, 0.15), (0.95, 0.95, 0.95, 0.97, 0.99)),
    "detr-resnet-50": Recipe((416, 480), (0.8, 0.8, 0.7, 0.5, 0.15), (0.85, 0.85, 0.9, 0.95, 0.99)),
    EFFICIENTNET: Recipe((320,), (0.8, 0.8, 0.7, 0.5, 0.45), (0.85, 0.85, 0.9, 0.95, 0.99)),
}


@dataclass(frozen=True)
class Ranges:
    """Of one map's channels. Each is (channels,)."""

    low: Array
    high: Array
    means: Array
    level: int  # 0 at stride 2, and 4 at stride 32


def calibrate(backbone: str, images: Iterable[Array]) -> dict[str, Coding]:
    """Run the backbone in float32 on RGB images of the network's size, and code every map."""
    file = network_file(float32_graph(backbone, [layers(backbone)[-1].name]))
    nodes = kept_nodes(load_from_string(file).graph)
    coded = [name for name in nodes if _is_coded(backbone, name)]
    ranges = measure_ranges(backbone, coded, images)
    codings = {}
    for name, group in _groups(nodes, coded).items():
        power = RECIPES[backbone].own_range[ranges[name].level]
        codings[name] = _coding(ranges[name], [ranges[each] for each in group], power)
    for name, node in nodes.items():
        if node.op_type == "MaxPool":  # It hands bytes on as they are.
            codings[name] = Coding(codings[node.input[0]].steps, 0, codings[name].means)
    return codings


def measure_ranges(backbone: str, names: list[str], images: Iterable[Array]) -> dict[str, Ranges]:
    seen: dict[str, list[Array]] = {name: [] for name in names}
    levels = {}
    for image in images:
        for name, maps in zip(names, run_graph(backbone, image[None], names), strict=True):
            cells = maps.reshape(-1, maps.shape[-1])
            seen[name].append(np.array([cells.min(axis=0), cells.max(axis=0), cells.mean(axis=0)]))
            levels[name] = round(np.log2(len(image) / maps.shape[1])) - 1
    ranges = {}
    for name, level in levels.items():
        unclipped = RECIPES[backbone].unclipped[level]
        lows, highs, means = np.swapaxes(seen[name], 0, 1)
        low = np.minimum(np.quantile(lows, 1 - unclipped, axis=0), 0)
        high = np.maximum(np.quantile(highs, unclipped, axis=0), 0)
        ranges[name] = Ranges(low, high, means.mean(axis=0), level)
    return ranges


def calibration_images(dataset: Dataset, backbone: str) -> Iterator[Array]:
    sides = RECIPES[backbone].short_sides
    examples = dataset.examples[:: max(len(dataset) // PICTURES, 1)][:PICTURES]
    for number, example in enumerate(examples):
        yield resize_for_network(read_picture(example.picture), sides[number % len(sides)])


def _is_coded(backbone: str, name: str) -> bool:
    """In an EfficientNet, only what the 1x1 convolutions read is rounded."""
    if backbone == EFFICIENTNET:
        return name.endswith(".gated") or name in [each.name for each in layers(backbone)[1:-1]]
    return not name.endswith(".out")


def _groups(nodes: Mapping[str, NodeProto], coded: list[str]) -> dict[str, set[str]]:
    """Give each map with those that it is added to. Their steps must be in proportion."""
    groups = {name: {name} for name in coded}
    for name, node in nodes.items():
        if node.op_type in ("Add", "MaxPool") and groups.keys() >= {name, *node.input}:
            joined = groups[name].union(*(groups[each] for each in node.input))
            groups |= dict.fromkeys(joined, joined)
    return groups


def _coding(own: Ranges, group: list[Ranges], power: float) -> Coding:
    reach = np.max([np.maximum(each.high, -each.low) for each in group], axis=0)
    gains = np.maximum(reach, _FAINTEST * reach.max()) ** power
    low, high = (own.low / gains).min(), (own.high / gains).max()
    step = (high - low) / TOP_BYTE
    return Coding((gains * step).astype(np.float32), round(-low / step), own.means)


def main(folder: str, split: str, *backbones: str) -> None:
    dataset = read_dataset(folder, split)
    for backbone in backbones or RECIPES:
        codings = calibrate(backbone, calibration_images(dataset, backbone))
        write_codings(codings_file(backbone), codings)


if __name__ == "__main__":
    main(*sys.argv[1:])
