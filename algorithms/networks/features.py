"""The backbone as a step: one pass over the whole picture. And views into any of its layers."""

from dataclasses import dataclass

import numpy as np

from algorithms.networks.backbone import Layer, find_layer, layers, resize_for_network, run_backbone
from algorithms.networks.heads import MODEL, Head
from algorithms.networks.precision import FLOAT32, PRECISION
from algorithms.networks.weights import read_tensors
from algorithms.pipeline import Array, Integer, Key, Step
from algorithms.pipeline.picture import INPUT, Input

SHORT_SIDE = 480  # What our heads are trained at.
STAGES = ("c3", "c4", "c5")


@dataclass(frozen=True)
class Features:
    backbone: str
    image: Array  # (rows, cols, 3) RGB: the picture at the size that the network sees
    to_network: Array  # (4,) multiplies a box in the input step's picture into `image`
    maps: dict[str, Array]  # stage -> (rows, cols, channels), with cells 8, 16 and 32 px apart
    precision: str = FLOAT32  # Of the run that made them.


FEATURES = Key[Features]("features")


@dataclass(frozen=True)
class LayerView:
    layer: Layer  # Its `receptive_field(row, col)` is in pixels of the picture that was given.
    maps: Array  # (rows, cols, channels)
    strongest: Array  # (channels,) from the most active channel on this picture to the least


def backbone_features(
    prepared: Input, model: Head, *, short_side: int = SHORT_SIDE, precision: str = FLOAT32
) -> Features:
    """Run the frozen backbone once, on the whole picture."""
    image = resize_for_network(prepared.image, short_side)
    outputs = run_backbone(model.backbone, image[None], STAGES, precision)
    maps = {stage: batch[0] for stage, batch in zip(STAGES, outputs, strict=True)}
    to_network = np.tile(image.shape[1::-1], 2) / (prepared.size * 2)
    return Features(model.backbone, image, to_network, maps, precision)


def view_layer(backbone: str, image: Array, name: str, precision: str = FLOAT32) -> LayerView:
    """Run an RGB picture or crop as far as any one of `backbone.layers`."""
    maps = run_backbone(backbone, image[None], [name], precision)[0][0]
    strongest = np.argsort(-maps.mean(axis=(0, 1)), kind="stable")
    return LayerView(find_layer(backbone, name), maps, strongest)


def first_filters(backbone: str) -> Array:
    """Give the first layer's filters as (n, size, size, 3) RGB pictures, with mid-grey for zero."""
    name = f"{layers(backbone)[0].name}.weight"
    filters = read_tensors(backbone, name)[name].transpose(0, 2, 3, 1)
    peaks = np.maximum(abs(filters).max(axis=(1, 2, 3), keepdims=True), 1e-3)
    return np.rint(127.5 + 127.5 * filters / peaks).astype(np.uint8)


FEATURES_STEP = Step(
    FEATURES.made_by(backbone_features, INPUT, MODEL),
    (
        Integer("short_side", SHORT_SIDE, "The network sees the picture with this shorter side.",
                low=160, high=960, step=32, unit="px", title="Network input size", usual=(224, 800),
                main=True),
        PRECISION,
    ),
    role="features",
)  # fmt: skip
