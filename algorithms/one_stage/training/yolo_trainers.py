"""What `detscope train` runs for YOLOv1, v2 and v3."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centre_and_size
from algorithms.formats.pictures import picture_size
from algorithms.formats.truth import Example
from algorithms.learning.training import Trainer, TrainingSet
from algorithms.networks.head_training import (
    checked_dataset,
    head_trainer,
    jitter_parameter,
    schedule_parameters,
)
from algorithms.networks.heads import Head
from algorithms.networks.layers import Weights
from algorithms.networks.training_examples import load_examples, usable_objects
from algorithms.networks.views import usual_views
from algorithms.one_stage.models import BACKBONE
from algorithms.one_stage.training.recipes import Recipe
from algorithms.one_stage.training.trainers import COMPONENTS, learn_weights
from algorithms.one_stage.training.yolo_recipes import v1_recipe, v2_recipe, v3_recipe
from algorithms.one_stage.yolo import head_v2, head_v3
from algorithms.one_stage.yolo.clusters import cluster_shapes
from algorithms.one_stage.yolo.model import ANCHORS, SIDE, TRAINING_SHAPES
from algorithms.one_stage.yolo.trunk import DILATIONS, FEWEST_BLOCKS, Build
from algorithms.one_stage.yolov1 import head as head_v1
from algorithms.pipeline import Array, Integer, Parameter

_ANCHORED = {"yolo": (v2_recipe, head_v2.ANCHORS), "yolov3": (v3_recipe, head_v3.ANCHORS)}


def train_yolo(
    method: str,
    data: TrainingSet,
    checkpoint: Path | None,
    *,
    backbone: str,
    epochs: int,
    learning_rate: float,
    mirror: bool,
    jittered: int,
    width: int,
    blocks: int,
    side: int = head_v1.SIDE,
) -> Head:
    dataset, labels = checked_dataset(data, backbone)
    side = -(-side // head_v2.STRIDE) * head_v2.STRIDE
    recipe, priors = _recipe(method, Build(width, blocks), len(labels), side, dataset.examples)
    components = {stage: COMPONENTS[stage] for stage in recipe.stages}
    views = usual_views(mirror, side, square=True, jittered=jittered)
    examples, projections = load_examples(dataset.examples, labels, backbone, components, views)
    weights = learn_weights(examples, projections, recipe, epochs, learning_rate, checkpoint)
    # Half precision is plenty, and the zeros that it leaves make the file far smaller.
    weights = {name: each.astype(np.float16).astype(np.float32) for name, each in weights.items()}
    return Head(method, backbone, labels, weights | priors)


def _recipe(
    method: str, build: Build, classes: int, side: int, sources: Sequence[Example]
) -> tuple[Recipe, Weights]:
    """Give it with what the model keeps beside its layers: the anchors, and their origin."""
    if method not in _ANCHORED:
        return v1_recipe(build, classes), {}
    make, count = _ANCHORED[method]
    shapes = np.vstack([_shapes(source) for source in sources]).astype(np.float32)
    anchors = cluster_shapes(shapes, count).centres[-1]
    priors = {TRAINING_SHAPES: shapes, ANCHORS: anchors, SIDE: np.array([side])}
    return make(build, classes, side, anchors * side), priors


def _shapes(source: Example) -> Array:
    """Give the widths and heights of a picture's objects, as shares of its own."""
    size = picture_size(source.picture)
    boxes = clip(source.truth.boxes[usable_objects(source, size)], *size)
    return centre_and_size(boxes)[1] / size


def _trainer(
    method: str, epochs: int, jittered: int, build: Build, *more: Parameter
) -> Trainer[Head]:
    sizes = (
        jitter_parameter(jittered),
        Integer("width", build.width, "The channels of the head.",
                low=32, high=512, title="Channels"),
        Integer("blocks", build.blocks, "Its residual 3x3 layers.",
                low=FEWEST_BLOCKS, high=len(DILATIONS), title="Residual blocks"),
    )  # fmt: skip
    schedule = schedule_parameters(epochs, 0.003)
    return head_trainer(partial(train_yolo, method), BACKBONE, *schedule, *sizes, *more)


def _side(usual: int) -> Parameter:
    return Integer("side", usual, "It learns, and will run, on squares this large.", low=96,
                   high=960, step=head_v2.STRIDE, unit="px", title="Input size")  # fmt: skip


V1 = _trainer("yolov1", 2, 4, Build(128, 2))
V2 = _trainer("yolo", 2, 2, Build(128, 4), _side(head_v2.SIDE))
V3 = _trainer("yolov3", 2, 0, Build(128, 2), _side(512))
