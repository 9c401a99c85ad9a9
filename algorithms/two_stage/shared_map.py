"""The one feature map that all of a picture's proposals share.

The papers fine-tune VGG's last convolutions for this. Our backbone is frozen, so a learned 1x1
convolution takes their place: it mixes the last stage, enlarged, with the finer one before it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from algorithms.networks.autodiff import Values
from algorithms.networks.features import Features
from algorithms.networks.heads import Head
from algorithms.networks.int8.layers import Bytes, to_bytes
from algorithms.networks.layers import dense, relu, upsample
from algorithms.networks.precision import FLOAT32, INT8
from algorithms.pipeline import Array, Key

STRIDE = 16  # Network pixels between its cells.


@dataclass(frozen=True)
class SharedMap:
    values: Array  # (rows, cols, channels) float32, never negative
    to_cells: Array  # (4,) multiplies a box in the input step's picture into cells
    rounded: Bytes | None = None  # In an int8 run: the bytes that `values` stand for.

    @property
    def precision(self) -> str:
        return INT8 if self.rounded else FLOAT32


SHARED_MAP = Key[SharedMap]("shared_map")


def shared_map(features: Features, model: Head) -> SharedMap:
    """Mix the backbone's last two stages into the map that the heads read."""
    weights = model.weights_in(features.precision)
    values = mix_stages(weights, features.maps["c4"], features.maps["c5"])
    if features.precision == INT8:
        rounded = to_bytes(values)
        return SharedMap(rounded.values(), features.to_network / STRIDE, rounded)
    return SharedMap(values, features.to_network / STRIDE)


def mix_stages(weights: Mapping[str, Values], fine: Array, coarse: Array) -> Values:
    return relu(dense(weights, "mix_c4", fine) + upsample(dense(weights, "mix_c5", coarse)))
