"""What our three YOLO heads have in common: residual 3x3 convolutions, and a last layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.networks.autodiff import Values, concatenate
from algorithms.networks.convolution import Window, convolve
from algorithms.networks.layers import Shapes, Weights, dense, relu
from algorithms.pipeline import Array

# Each block's name, and the cells between its taps. Far taps let the cell at a large object's
# centre see its edges.
DILATIONS = {"near": 1, "far": 3, "near2": 1, "far2": 2, "near3": 1, "far3": 3}
FEWEST_BLOCKS = 2
DIRECT = "_classes"  # How the names of the direct classifiers end.


@dataclass(frozen=True)
class Build:
    """How large a head is."""

    width: int  # channels
    blocks: int
    # Is a linear classifier on the backbone's own map added to the classes' outputs? With few
    # objects to learn from, classes and confidence otherwise compete for the narrow head.
    direct: bool = True

    @classmethod
    def of(cls, weights: Weights) -> "Build":
        blocks = sum(f"{name}.weight" in weights for name in DILATIONS)
        direct = f"from_c5{DIRECT}.weight" in weights
        return cls(len(weights["near.bias"]), max(blocks, FEWEST_BLOCKS), direct)

    @property
    def hidden(self) -> int:
        """The channels of the layer that the predictions are read from."""
        return self.width * 3 // 2

    def trunk_layers(self) -> Shapes:
        return dict.fromkeys([*DILATIONS][: self.blocks], (9 * self.width, self.width))

    def direct_layers(self, stage: str, channels: Mapping[str, int], classes: int) -> Shapes:
        return {f"from_{stage}{DIRECT}": (channels[stage], classes)} if self.direct else {}


def trunk(weights: Mapping[str, Values], maps: Values) -> Values:
    for name, dilation in DILATIONS.items():
        if f"{name}.weight" in weights:
            window = Window(3, padding=dilation, dilation=dilation)
            maps = relu(maps + convolve(weights, name, maps, window))
    return maps


def direct_classes(
    weights: Mapping[str, Values], stage: str, stages: Mapping[str, Array]
) -> list[Values]:
    """Give the (rows, cols, classes) logits of a stage's direct classifier, if it has one."""
    name = f"from_{stage}{DIRECT}"
    return [dense(weights, name, stages[stage])] if f"{name}.weight" in weights else []


def stacked(maps: Values, classes: Sequence[Values]) -> Values:
    """Put any direct classifier's logits behind a map's channels, for `read_out`."""
    parts = [maps]
    parts += classes
    return concatenate(parts, axis=-1)


def read_out(
    weights: Mapping[str, Values], suffix: str, maps: Values, cells: Array | None, slots: int
) -> Values:
    """Give the outputs everywhere, or at some flat cells. A cell's `slots` end in classes."""
    width = weights[f"look{suffix}.weight"].shape[0] // 9
    hidden = relu(convolve(weights, f"look{suffix}", maps[:, :, :width], cells=cells))
    outputs = dense(weights, f"predict{suffix}", hidden)
    if not (classes := maps.shape[-1] - width):
        return outputs
    rows, cols = np.s_[:, :] if cells is None else np.divmod(cells, maps.shape[1])
    direct = maps[rows, cols, width:].reshape(-1, 1, classes)
    by_slot = outputs.reshape(direct.shape[0], slots, outputs.shape[-1] // slots)
    parts: list[Values] = [by_slot[:, :, :-classes], by_slot[:, :, -classes:] + direct]
    return concatenate(parts, axis=-1).reshape(*outputs.shape)
