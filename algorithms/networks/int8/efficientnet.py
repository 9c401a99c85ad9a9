"""An EfficientNet whose stem and 1x1 convolutions, nine tenths of its products, run in int8.

The maps around a swish stay float32: their channels differ in range a hundredfold, and an operator
on bytes has one step for them all, which leaves only noise. So this is no graph of ONNX Runtime's.
"""

from collections.abc import Callable, Mapping, Sequence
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

_WORTH_A_THREAD, _CACHED = 100_000, 250_000  # values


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
        if self.expand and f"{self.name}.expanded" in wanted:
            kept[f"{self.name}.expanded"] = _swish(self.expand(narrow))
        rows, cols = (-(-side // self.stride) for side in narrow.shape[:2])
        filtered = np.empty((rows, cols, len(self.bias)), np.float32)
        totals = np.zeros((rows, len(self.bias)), np.float32)
        output = np.empty((rows, cols, len(self.project.matrix.bias)), np.float32)

        def widen(band: slice) -> None:
            edge = len(self.taps) // 2
            top, end = band.start * self.stride - edge, (band.stop - 1) * self.stride + edge + 1
            seen = narrow[max(top, 0) : end]
            sums = self.expand(seen) if self.expand else seen
            own = max(-top, 0), filtered[band], totals[band]
            kernels.filter_swished(sums, self.taps, self.bias, self.stride, *own)

        def project(band: slice) -> None:
            shortcut = 0 if self.name.endswith(".0") else narrow[band]
            np.add(self.project(filtered[band], gates), shortcut, out=output[band])

        in_bands(widen, rows, filtered.size * self.stride**2)
        hidden = silu(self.squeeze[0] @ (totals.sum(axis=0) / (rows * cols)) + self.squeeze[1])
        gates = sigmoid(self.excite[0] @ hidden + self.excite[1])
        in_bands(project, rows, filtered.size // 2)
        made = {".filtered": filtered, ".gates": gates[None, None], "": output}
        kept |= {self.name + end: maps for end, maps in made.items() if self.name + end in wanted}
        return output


def in_bands(work: Callable[[slice], None], rows: int, values: int) -> None:
    """Share a map's rows among threads, in bands that stay in a core's cache."""
    threads = min(THREADS, rows, 1 + values // _WORTH_A_THREAD)
    count = min(rows, threads * (1 + values // (threads * _CACHED)))
    bands = [slice(rows * at // count, rows * (at + 1) // count) for at in range(count)]
    parallel_map(work, bands)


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
    return Pointwise(as_matrix(round_layer(*layer, reads), threads=1), reads)


def _swish(sums: Array) -> Array:
    swished = np.empty_like(sums)
    kernels.swish(sums.ravel(), swished.ravel())
    return swished
