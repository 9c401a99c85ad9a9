"""The published DETR with a ResNet-50, read from its safetensors file."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from safetensors import safe_open

from algorithms.formats.files import naming
from algorithms.networks.coco_classes import COCO_CLASSES
from algorithms.networks.heads import Head
from algorithms.networks.int8.layers import Int8Weights, to_bytes, whole_matrix
from algorithms.networks.layers import Weights
from algorithms.networks.weights import BACKBONES, read_tensors
from algorithms.pipeline import Array, InputError, Key, Models

NAME = "detr-resnet-50"
LAYERS = 6  # In the encoder, and again in the decoder.
HEADS = 8
WIDTH = 256  # Numbers in a token.
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Detr(Head):
    """`weights` keep the file's names, less `model.`, and its (outputs, inputs) matrices."""

    def in_precision(self, precision: str) -> "Detr":
        return replace(self, weights=self.weights_in(precision))

    @cached_property
    def _int8_weights(self) -> Weights:
        return Int8Weights(self.weights, outputs_first=True)

    def linear(self, name: str, tokens: Array) -> Array:
        if whole := whole_matrix(self.weights, name):
            return whole(to_bytes(tokens))
        matrix = self.weights[f"{name}.weight"]
        outputs = tokens @ matrix.reshape(len(matrix), -1).T
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def normalise(self, name: str, tokens: Array) -> Array:
        """Layer normalisation: give each token a mean of 0 and a spread of 1, then rescale it."""
        centred = tokens - tokens.mean(axis=-1, keepdims=True)
        spread = ((centred * centred).mean(axis=-1, keepdims=True) + NORM_EPSILON) ** 0.5
        return centred / spread * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


MODEL = Key[Detr]("model")


def read_detr(path: Path) -> Detr:
    pinned = BACKBONES[NAME]
    if path.resolve() != pinned.path.resolve():
        with naming(path):
            size = path.stat().st_size
        if size != pinned.size:
            raise InputError(
                f"{path}: truncated, or not the {NAME} weights, which are the only DETR that "
                f"detscope runs: it has {size} bytes, and they have {pinned.size}"
            )
        raise InputError(
            f"{path}: to keep {NAME} in another folder, call it {pinned.path.name} and name that "
            "folder in DETSCOPE_WEIGHTS"
        )
    read_tensors(NAME, "conv1.")  # It checks the whole file.
    with safe_open(path, "np") as file:
        keys = [key for key in file.keys() if not key.startswith(pinned.prefix)]  # noqa: SIM118
        weights = {key.removeprefix("model."): file.get_tensor(key) for key in keys}
    return Detr("detr", NAME, COCO_CLASSES, weights)


MODELS = Models(NAME, lambda: [BACKBONES[NAME].entry], read_detr, (".safetensors",))
