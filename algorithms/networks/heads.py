"""The heads that we train on a frozen backbone, and their files.

A head's file is an .npz. Large matrices are kept at one byte a weight, with a scale for each
output, which makes the file a quarter of the size.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from algorithms.formats.archives import read_arrays, write_arrays
from algorithms.formats.folders import RESOURCES
from algorithms.networks.int8.layers import Int8Weights
from algorithms.networks.layers import Weights
from algorithms.networks.precision import INT8
from algorithms.networks.weights import BACKBONES, require_backbone
from algorithms.pipeline import Array, InputError, Key, ModelEntry, Models

FORMAT_VERSION = 1
LARGE = 200_000  # weights
_SCALES = ".scales"


@dataclass(frozen=True)
class Head:
    method: str
    backbone: str
    labels: tuple[str, ...]
    weights: Weights

    def weights_in(self, precision: str) -> Weights:
        return self._int8_weights if precision == INT8 else self.weights

    @cached_property
    def _int8_weights(self) -> Weights:
        return Int8Weights(self.weights)


MODEL = Key[Head]("model")


# Gives the (inputs, outputs) that each layer must have.
Layout = Callable[[Head], Mapping[str, tuple[int, int]]]


def write_head(head: Head, path: Path) -> None:
    about = {"method": head.method, "backbone": head.backbone, "labels": head.labels}
    arrays = {"format_version": np.array(FORMAT_VERSION), "about": np.array(json.dumps(about))}
    for name, values in head.weights.items():
        arrays[name] = values.astype(np.float32)
        if values.size >= LARGE:
            scales = np.maximum(abs(arrays[name]).max(axis=0), 1e-20) / 127
            arrays[name], arrays[name + _SCALES] = np.rint(values / scales).astype(np.int8), scales
    write_arrays(path, arrays)


def read_head(method: str, layout: Layout, path: Path) -> Head:
    """Read a head for a method, and make sure that its backbone is here too."""
    try:
        head = _unpack(read_arrays(path), path)
        if head.method != method:
            raise InputError(f"{path}: this is a model for {head.method}, not for {method}")
        if head.backbone not in BACKBONES:
            raise InputError(f"{path}: needs the backbone '{head.backbone}', which we do not have")
        for name, shape in layout(head).items():
            weight, bias = head.weights[f"{name}.weight"], head.weights[f"{name}.bias"]
            if (weight.shape, bias.shape) != (shape, shape[1:]):
                raise InputError(f"{path}: layer {name} is {weight.shape}, but must be {shape}")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not from `detscope train {method}`") from error
    if not all(np.isfinite(values).all() for values in head.weights.values()):
        raise InputError(f"{path}: some weights are not finite numbers")
    require_backbone(head.backbone)
    return head


def shipped_head(method: str, backbone: str, layout: Layout) -> Models:
    """The models of a method whose head, trained on VOC 2007, comes with detscope."""
    name, path = f"{method}-voc", RESOURCES / "models" / f"{method}-voc.npz"
    description = f"The 20 VOC classes, trained by detscope on top of {backbone}"

    def entries() -> list[ModelEntry]:
        return [ModelEntry(name, description, path, needs=(BACKBONES[backbone].entry,))]

    return Models(name, entries, partial(read_head, method, layout), (".npz",))


@np.errstate(all="ignore")
def _unpack(arrays: dict[str, Array], path: Path) -> Head:
    about = json.loads(str(arrays.pop("about")))
    if (version := int(arrays.pop("format_version"))) != FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} needs another version of detscope")
    weights = {
        name: (values * arrays.get(name + _SCALES, 1)).astype(np.float32)
        for name, values in arrays.items()
        if not name.endswith(_SCALES)
    }
    labels = tuple(str(label) for label in about["labels"])
    return Head(str(about["method"]), str(about["backbone"]), labels, weights)
