"""An EfficientNet whose stem and 1x1 convolutions, nine tenths of its products, run in int8.

The maps around a swish stay float32: their channels differ in range a thousandfold, and an operator
on bytes has one step for them all, which leaves only noise. So this is no graph of ONNX Runtime's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.networks.backbone_graph import folded
from algorithms.networks.colours import COLOUR_SPREAD, MEAN_COLOUR
from algorithms.networks.convolution import Window
from algorithms.networks.int8 import kernels
from algorithms.networks.int8.coding import (
    Coding,
    codings_file,
    read_codings,
    round_layer,
    round_stem,
)
from algorithms.networks.int8.layers import Bytes, WholeMatrix, as_matrix
from algorithms.networks.layers import sigmoid, silu
from algorithms.networks.weights import read_tensors
from algorithms.pipeline import Array, parallel_map
from algorithms.pipeline.progress import THREADS

_WORTH_THREADS = 500_000  # values in a map


@dataclass(frozen=True)
class Pointwise:
    """A 1x1 convolution, which rounds what it reads."""

    matrix: WholeMatrix
    reads: Coding

    def __call__(self, maps: Array, gates: Array | float = 1.0) -> Array:
        codes = np.empty(maps.shape, np.uint8)
        kernels.round_channels(maps, gates / self.reads.steps, self.reads.zero, codes)
        return self.matrix(Bytes(codes, 1, self.reads.zero))


class Block:
    """MBConv. The very first does not expand: it takes the stem's sums instead."""

    def __init__(
        self,
        tensors: Mapping[str, Array],
        codings: Mapping[str, Coding],
        source: str,
        name: str,
        stride: int,
    ) -> None:
        self.name, self.stride = name, stride
        norms, projection = (f"{name}.bn{number}" for number in (1, 2, 3)), f"{name}.conv_pw"
        self.expand = None
        if f"{name}.conv_pwl.weight" in tensors:
            self.expand = _pointwise(folded(tensors, projection, next(norms)), codings[source])
            projection = f"{name}.conv_pwl"
        filters, self.bias = folded(tensors, f"{name}.conv_dw", next(norms))
        self.taps = np.ascontiguousarray(filters[:, 0].transpose(1, 2, 0))
        self.squeeze, self.excite = (
            (tensors[f"{name}.se.{conv}.weight"][..., 0, 0], tensors[f"{name}.se.{conv}.bias"])
            for conv in ("conv_reduce", "conv_expand")
        )
        self.project = _pointwise(
            folded(tensors, projection, next(norms)), codings[f"{name}.gated"]
        )

    def __call__(self, narrow: Array, kept: dict[str, Array], wanted: Sequence[str]) -> Array:
        sums = self.expand(narrow) if self.expand else narrow
        if f"{self.name}.expanded" in wanted:
            kept[f"{self.name}.expanded"] = _swish(sums)
        filtered, means = self._filter(sums)
        hidden = silu(self.squeeze[0] @ means + self.squeeze[1])
        gates = sigmoid(self.excite[0] @ hidden + self.excite[1])
        output = self.project(filtered, gates)
        if not self.name.endswith(".0"):
            output += narrow
        made = {
            f"{self.name}.filtered": filtered,
            f"{self.name}.gates": gates[None, None],
            self.name: output,
        }
        kept |= {name: maps for name, maps in made.items() if name in wanted}
        return output

    def _filter(self, sums: Array) -> tuple[Array, Array]:
        """Give the depthwise convolution between its two swishes, and each channel's mean."""
        rows, cols = (-(-side // self.stride) for side in sums.shape[:2])
        filtered = np.empty((rows, cols, len(self.bias)), np.float32)
        totals = np.zeros((rows, len(self.bias)), np.float32)
        band = -(-rows // THREADS) if sums.size >= _WORTH_THREADS else rows

        def fill(first: int) -> None:
            own = filtered[first : first + band], totals[first : first + band]
            kernels.filter_swished(sums, self.taps, self.bias, self.stride, first, *own)

        parallel_map(fill, range(0, rows, band))
        return filtered, totals.sum(axis=0) / (rows * cols)


class Int8EfficientNet:
    def __init__(self, backbone: str, layers: Sequence[tuple[str, int]]) -> None:
        tensors, codings = read_tensors(backbone), read_codings(codings_file(backbone))
        stem = round_stem(*folded(tensors, "conv_stem", "bn1"), MEAN_COLOUR, COLOUR_SPREAD)
        self.stem, self.blocks, self.head, source = as_matrix(stem), [], None, "conv_stem"
        for name, stride in layers:
            if name == "conv_head":
                self.head = _pointwise(folded(tensors, name, "bn2"), codings[source])
            else:
                self.blocks.append(Block(tensors, codings, source, name, stride))
            source = name

    def __call__(self, pictures: Array, wanted: Sequence[str]) -> list[Array]:
        """As `backbone.run_graph`, for pictures from `on_mean_colour`."""
        each = [self._one(picture, wanted) for picture in pictures]
        return [np.stack([kept[name] for kept in each]) for name in wanted]

    def _one(self, picture: Array, wanted: Sequence[str]) -> dict[str, Array]:
        pixels = Window(3, stride=2).over(picture.view(np.uint32))
        seen = np.empty(pixels.shape, np.uint32)
        for y, x in np.ndindex(3, 3):
            seen[:, :, y, x] = pixels[:, :, y, x]
        maps = self.stem(Bytes(seen.view(np.uint8).reshape(*seen.shape[:2], -1), 1))
        kept = {"conv_stem": _swish(maps)} if "conv_stem" in wanted else {}
        for block in self.blocks:
            maps = block(maps, kept, wanted)
        if self.head:
            kept["conv_head"] = _swish(self.head(maps))
        return kept


def _pointwise(layer: tuple[Array, Array], reads: Coding) -> Pointwise:
    return Pointwise(as_matrix(round_layer(*layer, reads)), reads)


def _swish(sums: Array) -> Array:
    swished = np.empty_like(sums)
    kernels.swish(sums.ravel(), swished.ravel())
    return swished
