"""The pretrained networks that we build on, pinned by revision and checksum.

They are fetched only when the user asks, into detscope's own folder or the one that
DETSCOPE_WEIGHTS names. A copy that is put there by other means serves as well.
"""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from safetensors import safe_open

from algorithms.formats.downloads import describe_size, is_sound
from algorithms.formats.folders import home_folder
from algorithms.pipeline import Array, Download, InputError, ModelEntry
from algorithms.pipeline.models import HubFile, NotFetched


@dataclass(frozen=True)
class Pretrained:
    name: str
    description: str
    repository: str  # On the Hugging Face hub.
    revision: str
    size: int  # bytes
    sha256: str
    prefix: str  # Of the backbone's tensors in the file.
    seen_coco: bool

    @property
    def path(self) -> Path:
        folder = os.environ.get("DETSCOPE_WEIGHTS") or home_folder() / "models"
        return Path(folder).expanduser() / f"{self.name}.safetensors"

    @property
    def entry(self) -> ModelEntry:
        file = HubFile(self.repository, self.revision, "model.safetensors")
        download = Download(file, self.sha256, self.size)
        return ModelEntry(self.name, self.description, self.path, download)


_PRETRAINED = (
    Pretrained(
        "resnet18",
        "Backbone: ResNet-18, trained on ImageNet",
        "timm/resnet18.a1_in1k",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        46_807_446,
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
        prefix="",
        seen_coco=False,
    ),
    Pretrained(
        "detr-resnet-50",
        "Backbone: DETR's ResNet-50, trained on ImageNet and then on COCO",
        "facebook/detr-resnet-50",
        "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        166_587_896,
        "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
        prefix="model.backbone.conv_encoder.model.",
        seen_coco=True,
    ),
    Pretrained(
        "efficientnet-b0",
        "Backbone: EfficientNet-B0, trained on ImageNet",
        "timm/efficientnet_b0.ra_in1k",
        "1b5383e5f79cc0f7fc067e372f8f26a5fa73f26a",
        21_355_344,
        "d569899762ea9b1384ee07f4af64805cf8caa1c55f9253ebb1080dc40e87a2cd",
        prefix="",
        seen_coco=False,
    ),
)
BACKBONES = {pretrained.name: pretrained for pretrained in _PRETRAINED}


def require_backbone(name: str) -> Path:
    """Give a backbone's file, or say how to get it. Never touches the network."""
    pretrained = BACKBONES[name]
    if not pretrained.path.is_file():
        entry = pretrained.entry
        assert entry.download
        raise NotFetched(
            f"the backbone {name} ({describe_size(pretrained.size)}) is not fetched yet: run "
            f"`detscope models fetch {name}`, or save {entry.download.url} as {entry.path}",
            [entry],
        )
    return pretrained.path


def read_tensors(name: str, only: str = "") -> dict[str, Array]:
    """Give the backbone's tensors, by timm's names, or those whose names start with `only`."""
    path, prefix = require_backbone(name), BACKBONES[name].prefix
    _check(name, path, path.stat().st_mtime_ns)
    with safe_open(path, "np") as file:
        keys = [key for key in file.keys() if key.startswith(prefix + only)]  # noqa: SIM118
        return {key.removeprefix(prefix): file.get_tensor(key) for key in keys}


@lru_cache(maxsize=8)
def _check(name: str, path: Path, modified: int) -> None:
    if not is_sound(BACKBONES[name].entry):
        size, expected = path.stat().st_size, BACKBONES[name].size
        cause = "its checksum is wrong"
        if size < expected:
            cause = f"it ends after {size} of {expected} bytes"
        raise InputError(
            f"{path}: not the {name} weights: {cause}; run `detscope models fetch {name}`"
        )
