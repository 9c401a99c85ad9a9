"""The files that a YOLO method runs: a head of ours, or a whole Darknet network of its version."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from algorithms.networks import precision
from algorithms.networks.backbone import CHANNELS
from algorithms.networks.heads import Head, shipped_head
from algorithms.networks.layers import Shapes
from algorithms.one_stage.darknet import model as darknet
from algorithms.one_stage.darknet.model import Darknet
from algorithms.one_stage.models import BACKBONE
from algorithms.one_stage.yolo.trunk import Build
from algorithms.pipeline import Idle, InputError, Key, ModelEntry, Models

Model = Head | Darknet
MODEL = Key[Head | Darknet]("model")

_A_DARKNET = Idle("Darknet models run in float32", lambda now: isinstance(now[MODEL], Darknet))
PRECISION = replace(precision.PRECISION, idle=_A_DARKNET)

_METHODS = {"detection": "yolov1", "region": "yolo", "yolo": "yolov3"}  # By Darknet's last layer.


def yolo_models(
    method: str,
    layers: Callable[[Build, Mapping[str, int], int], Shapes],
    last_layers: Sequence[str],
    check: Callable[[Head, Path], None] = lambda head, path: None,
    published: Callable[[], list[ModelEntry]] = list,
) -> Models:
    """`last_layers` are the kinds of Darknet's output that it reads. `check` vets a head."""

    def layout(head: Head) -> Shapes:
        return layers(Build.of(head.weights), CHANNELS[head.backbone], len(head.labels))

    heads = shipped_head(method, BACKBONE, layout)

    def read(path: Path) -> Model:
        if _is_darknet(path):
            return _read_darknet(path, method, last_layers)
        if path.suffix.lower() != ".npz":
            raise InputError(
                f"{path}: a YOLO model is a Darknet .cfg or .weights file, or our .npz"
            )
        head = heads.read(path)
        assert isinstance(head, Head)
        check(head, path)
        return head

    return replace(
        heads,
        entries=lambda: [*heads.entries(), *published()],
        read=read,
        suffixes=(".npz", *darknet.SUFFIXES),
        contents=partial(_contents, heads),
    )


def _read_darknet(path: Path, method: str, last_layers: Sequence[str]) -> Darknet:
    model = darknet.read_darknet(path)
    if model.last_layer not in last_layers:
        raise InputError(
            f"{path}: it ends in a [{model.last_layer}] layer, so it is a model for "
            f"{_METHODS[model.last_layer]}, not for {method}"
        )
    return model


def _contents(heads: Models, path: Path) -> dict[str, bytes]:
    return darknet.contents(path) if _is_darknet(path) else heads.contents(path)


def _is_darknet(path: Path) -> bool:
    return path.suffix.lower() in darknet.SUFFIXES
