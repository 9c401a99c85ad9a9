"""Running a frozen ResNet or EfficientNet, with any layer open to view.

Layers have timm's names: `conv1`, `pool`, or a residual block such as `layer3.1`; in EfficientNet
`conv_stem`, a block such as `blocks.2.1`, or `conv_head`. `c2` to `c5` name the last layers whose
cells are 4, 8, 16 and 32 pixels apart.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from algorithms.networks.backbone_graph import Network
from algorithms.networks.colours import COLOUR_SPREAD, MEAN_COLOUR, on_mean_colour
from algorithms.networks.efficientnet_graph import efficientnet_graph
from algorithms.networks.kept_graphs import weightless_file
from algorithms.networks.precision import FLOAT32, INT8
from algorithms.networks.resnet_graph import resnet_graph
from algorithms.networks.runtime import open_session
from algorithms.networks.weights import BACKBONES, read_tensors
from algorithms.pipeline import Array
from algorithms.pipeline.clock import pause_clock, resume_clock
from algorithms.pipeline.parameters import unknown
from algorithms.pipeline.picture import as_rgb

COARSEST_STRIDE = 32
LONG_OVER_SHORT = 5 / 3  # The long side is held to this many `short_side`s, as in Fast R-CNN.

EFFICIENTNET = "efficientnet-b0"
CHANNELS = {
    "resnet18": {"c2": 64, "c3": 128, "c4": 256, "c5": 512},
    "detr-resnet-50": {"c2": 256, "c3": 512, "c4": 1024, "c5": 2048},
    EFFICIENTNET: {"c2": 24, "c3": 40, "c4": 112, "c5": 1280},
}
# Blocks in each stage, and 3x3 convolutions in each block.
_SHAPES = {"resnet18": ((2, 2, 2, 2), 2), "detr-resnet-50": ((3, 4, 6, 3), 1)}
# For each of EfficientNet's stages: its blocks, the side of their filters, and its stride.
_STAGES = ((1, 3, 2), (2, 3, 4), (2, 5, 8), (3, 3, 16), (3, 5, 16), (4, 5, 32), (1, 3, 32))
_USUAL_PIXELS = 600_000
_opening = threading.Lock()


@dataclass(frozen=True)
class Layer:
    name: str
    stride: int  # Pixels between neighbouring cells.
    field: int  # Side of the square of pixels that reach one cell through the filters.

    def receptive_field(self, row: int, col: int) -> Array:
        """Give that square as a box. Padding centres it on pixel (row, col) · stride."""
        centre = np.array([col, row]) * self.stride + 0.5
        return np.r_[centre - self.field / 2, centre + self.field / 2]


@cache
def layers(backbone: str) -> tuple[Layer, ...]:
    """List the layers from the picture up. A k-wide filter widens the field by k − 1 strides."""
    if backbone == EFFICIENTNET:
        return _efficientnet_layers()
    blocks, convolutions = _SHAPES[backbone]
    found = [Layer("conv1", 2, 7), Layer("pool", 4, 11)]
    for stage, count in enumerate(blocks, 1):
        for block in range(count):
            before, stride = found[-1], 2 ** (stage + 1)
            field = before.field + 2 * before.stride + 2 * stride * (convolutions - 1)
            found.append(Layer(f"layer{stage}.{block}", stride, field))
    return tuple(found)


def find_layer(backbone: str, name: str) -> Layer:
    known = {layer.name: layer for layer in layers(backbone)}
    known |= {f"c{layer.stride.bit_length() - 1}": layer for layer in layers(backbone)[2:]}
    if name not in known:
        raise unknown("layer", name, known)
    return known[name]


def run_backbone(
    backbone: str, pictures: Array, names: Sequence[str], precision: str = FLOAT32
) -> list[Array]:
    """Give the named layers, each (n, rows, cols, channels), for (n, rows, cols, 3) RGB.

    They are float32 in either precision: in int8, the values that the run's bytes stand for.
    """
    outputs = [find_layer(backbone, name).name for name in names]
    return run_graph(backbone, pictures, outputs, precision)


def run_graph(
    backbone: str, pictures: Array, outputs: Sequence[str], precision: str = FLOAT32
) -> list[Array]:
    """The same, by the graph's own names, which also reach inside a block."""
    pause_clock()  # Loading the weights, once, is no part of a step's time.
    with _opening:
        network = _network(backbone, BACKBONES[backbone].path, frozenset(outputs), precision)
    resume_clock()
    if precision == INT8:
        return network(on_mean_colour(pictures, layers(backbone)[0].field // 2), outputs)
    return network((pictures.astype(np.float32) - MEAN_COLOUR) / COLOUR_SPREAD, outputs)


def network_size(width: int, height: int, short_side: int) -> tuple[int, int]:
    """Give the size at which a whole picture is shown to the network: whole coarsest cells."""
    scale = short_side * min(1 / min(width, height), LONG_OVER_SHORT / max(width, height))
    cols, rows = (max(1, round(side * scale / COARSEST_STRIDE)) for side in (width, height))
    return cols * COARSEST_STRIDE, rows * COARSEST_STRIDE


def resize_for_network(image: Array, short_side: int) -> Array:
    return resize_to(image, network_size(image.shape[1], image.shape[0], short_side))


def resize_to(image: Array, size: tuple[int, int]) -> Array:
    shrinking = size[0] < image.shape[1] and size[1] < image.shape[0]
    how = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(as_rgb(image), size, interpolation=how)


def _efficientnet_layers() -> tuple[Layer, ...]:
    """Beyond these fields, each block's gates let the whole picture scale a cell's channels."""
    found = [Layer("conv_stem", 2, 3)]
    for stage, (count, size, stride) in enumerate(_STAGES):
        for block in range(count):
            field = found[-1].field + (size - 1) * found[-1].stride
            found.append(Layer(f"blocks.{stage}.{block}", stride, field))
    return (*found, Layer("conv_head", COARSEST_STRIDE, found[-1].field))


def float32_graph(backbone: str, outputs: Sequence[str]) -> Network:
    """Give a backbone, as far as the last layer that `outputs` reach into."""
    build = efficientnet_graph if backbone == EFFICIENTNET else resnet_graph
    return build(read_tensors(backbone), _blocks(backbone, outputs), outputs)


def _blocks(backbone: str, outputs: Iterable[str]) -> list[tuple[str, int]]:
    """Give the name and own stride of each layer after the stem that `outputs` need."""
    stack, stem = layers(backbone), 1 if backbone == EFFICIENTNET else 2
    end = 1 + max(i for i, layer in enumerate(stack) for n in outputs if n.startswith(layer.name))
    return [(stack[i].name, stack[i].stride // stack[i - 1].stride) for i in range(stem, end)]


@lru_cache(maxsize=4)
def _network(
    backbone: str, path: Path, outputs: frozenset[str], precision: str
) -> Callable[[Array, Sequence[str]], list[Array]]:
    if precision == INT8 and backbone == EFFICIENTNET:
        from algorithms.networks.int8.efficientnet import Int8EfficientNet

        return Int8EfficientNet(backbone, _blocks(backbone, outputs))
    graph = float32_graph(backbone, sorted(outputs))
    if precision == INT8:
        from algorithms.networks.int8.resnet import int8_graph
        from algorithms.networks.onnx_writing import network_file

        session = open_session(int8_graph(network_file(graph), backbone), fixed_size=False)
    else:
        session = open_session(weightless_file(graph), graph.constants, fixed_size=False)
    return partial(_run_session, session)


def _run_session(session: Any, pictures: Array, outputs: Sequence[str]) -> list[Array]:
    import onnxruntime  # It is slow to import, and the session has done so by now.

    options = onnxruntime.RunOptions()
    if pictures[..., 0].size > _USUAL_PIXELS:  # Or its workspace would stay that large for good.
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    return session.run([f"{name}.out" for name in outputs], {"pictures": pictures}, options)
