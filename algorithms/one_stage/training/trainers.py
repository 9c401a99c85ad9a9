"""What `detscope train` runs for YOLO, SSD and RetinaNet."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from algorithms.boxes.decoding import centre_and_size
from algorithms.learning.training import TrainingSet
from algorithms.networks.head_training import checked_dataset, head_trainer, schedule_parameters
from algorithms.networks.heads import Head
from algorithms.networks.layers import Weights
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training_examples import TrainingExample, load_examples
from algorithms.networks.views import usual_views
from algorithms.one_stage.models import BACKBONE
from algorithms.one_stage.training.fitting import fit_head
from algorithms.one_stage.training.recipes import softmax_recipe, yolo_recipe
from algorithms.one_stage.yolo import head as yolo
from algorithms.one_stage.yolo.clusters import cluster_shapes
from algorithms.one_stage.yolo.model import ANCHORS, TRAINING_SHAPES

COMPONENTS = {"c3": 32, "c4": 160, "c5": 512}
PICTURES_PER_BATCH = 6
WEIGHT_DECAY = 0.1
ORTHOGONAL_PER_RATE = 3.75  # Muon's step for the hidden layers, over Adam's for the last.


def train_head(
    method: str,
    data: TrainingSet,
    checkpoint: Path | None,
    *,
    backbone: str,
    epochs: int,
    learning_rate: float,
    mirror: bool,
) -> Head:
    dataset, labels = checked_dataset(data, backbone)
    examples, projections = load_examples(
        dataset.examples, labels, backbone, COMPONENTS, usual_views(mirror)
    )
    priors: Weights = {}
    if method == "yolo":
        priors = _anchor_priors(examples)
        recipe = yolo_recipe(len(labels), priors[ANCHORS])
    else:
        recipe = softmax_recipe(method, len(labels))
    schedule = Schedule(
        epochs, PICTURES_PER_BATCH, learning_rate, WEIGHT_DECAY,
        orthogonal_step=ORTHOGONAL_PER_RATE * learning_rate, last_layers=("predict",),
    )  # fmt: skip
    weights = fit_head(examples, len(labels), recipe, schedule, checkpoint)
    for stage in recipe.stages:
        weights |= projections[stage].folded(weights, f"from_{stage}")
    return Head(method, backbone, labels, weights | priors)


def _anchor_priors(examples: Sequence[TrainingExample]) -> Weights:
    """Cluster the training boxes' widths and heights, as shares of their pictures'."""
    upright = (each for each in examples if not each.mirrored)
    shares = [centre_and_size(each.objects)[1] / each.network_size for each in upright]
    shapes = np.vstack(shares).astype(np.float32)
    return {TRAINING_SHAPES: shapes, ANCHORS: cluster_shapes(shapes, yolo.ANCHORS).centres[-1]}


YOLO = head_trainer(partial(train_head, "yolo"), BACKBONE, *schedule_parameters(3, 0.004))
SSD = head_trainer(partial(train_head, "ssd"), BACKBONE, *schedule_parameters(2, 0.004))
RETINANET = head_trainer(partial(train_head, "retinanet"), BACKBONE, *schedule_parameters(4, 0.004))
