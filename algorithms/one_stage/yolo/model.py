"""The models of YOLOv2 and v3: a head of ours on a frozen backbone, or a whole Darknet network."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from algorithms.networks.backbone import run_backbone
from algorithms.networks.heads import Head
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.darknet import model as darknet
from algorithms.one_stage.darknet.model import Darknet
from algorithms.one_stage.darknet.plan import own_size
from algorithms.one_stage.darknet.published import yolo_fastest
from algorithms.one_stage.yolo import head_v2, head_v3
from algorithms.one_stage.yolo.files import Model, yolo_models
from algorithms.one_stage.yolo.head_v3 import Route
from algorithms.pipeline import Array, InputError

# Beside a head's layers: its (k, 2) anchors and the (n, 2) shapes that they are the clusters of,
# as shares of the picture; and the (1,) side of the square that it learnt from, if not 416.
ANCHORS, TRAINING_SHAPES, SIDE = "anchors", "training_shapes", "side"
LARGEST_SIDE = 960


@dataclass(frozen=True)
class Scale:
    """One of the network's output grids, and how its numbers are to be read."""

    level: Level
    softmax: bool  # As in v2. In v3 each class is a yes or no of its own.
    reach: float = 1.0  # How many cells wide the range of a box's centre is.


@dataclass(frozen=True)
class Outputs:
    numbers: list[Array]  # For each scale, (rows, cols, anchors · (5 + classes)).
    routes: list[Route[Array]]  # Wherever an upsampled map joins an earlier one.


def input_size(model: Model) -> tuple[int, int]:
    if isinstance(model, Darknet):
        return own_size(model.sections)
    side = int(model.weights.get(SIDE, [head_v2.SIDE])[0])
    return side, side


def output_scales(model: Model, size: tuple[int, int]) -> tuple[Scale, ...]:
    if isinstance(model, Head):
        anchors = model.weights[ANCHORS] * input_size(model)[0]
        if model.method == "yolo":
            return tuple(Scale(level, softmax=True) for level in head_v2.levels(*size, anchors))
        return tuple(Scale(each, False, head_v3.REACH) for each in head_v3.levels(*size, anchors))
    scales = []
    for layer in darknet.planned(model, size):
        if output := layer.output:
            _, rows, cols = layer.shape
            level = Level(f"{cols}x{rows}", rows, cols, size[0] // cols, output.anchors)
            scales.append(Scale(level, output.softmax, output.reach))
    return tuple(scales)


def run_network(
    model: Model, image: Array, with_routes: bool = False, precision: str = FLOAT32
) -> Outputs:
    """Run the whole network once, on an RGB picture. A Darknet model is always float32."""
    if isinstance(model, Darknet):
        numbers, joined = darknet.run_darknet(model, image, with_routes)
        return Outputs(numbers, [Route(*pair) for pair in joined])
    weights = model.weights_in(precision)
    if model.method == "yolo":
        stages = backbone_maps(model, image, head_v2.STAGES, precision)
        (maps,) = head_v2.feature_maps(weights, stages)
        return Outputs([head_v2.predict(weights, 0, maps)], [])
    stages = backbone_maps(model, image, head_v3.STAGES, precision)
    levels, routes = head_v3.three_maps(weights, stages)
    return Outputs([head_v3.predict(weights, *each) for each in enumerate(levels)], routes)


def backbone_maps(
    model: Head, image: Array, stages: tuple[str, ...], precision: str = FLOAT32
) -> dict[str, Array]:
    batches = run_backbone(model.backbone, image[None], stages, precision)
    return {stage: batch[0] for stage, batch in zip(stages, batches, strict=True)}


def _check_priors(count: int, model: Head, path: Path) -> None:
    for name in (ANCHORS, TRAINING_SHAPES):
        shapes = model.weights.get(name)
        sound = shapes is not None and shapes.shape[1:] == (2,) and shapes.size and shapes.min() > 0
        if not sound or len(model.weights[ANCHORS]) != count:
            raise InputError(f"{path}: damaged: its {name} are missing or wrong")
    sides = [[side] for side in range(head_v2.STRIDE, LARGEST_SIDE + 1, head_v2.STRIDE)]
    if SIDE in model.weights and model.weights[SIDE].tolist() not in sides:
        raise InputError(f"{path}: damaged: its {SIDE} is wrong")


V2_MODELS = yolo_models(
    "yolo", head_v2.layers, ("region", "yolo"), partial(_check_priors, head_v2.ANCHORS)
)
V3_MODELS = yolo_models(
    "yolov3", head_v3.layers, ("yolo",), partial(_check_priors, head_v3.ANCHORS), yolo_fastest
)
