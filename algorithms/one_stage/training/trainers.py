"""What `detscope train` runs for SSD and RetinaNet."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from algorithms.learning.training import TrainingSet
from algorithms.networks.head_training import (
    checked_dataset,
    head_trainer,
    jitter_parameter,
    schedule_parameters,
)
from algorithms.networks.heads import Head
from algorithms.networks.layers import Weights
from algorithms.networks.optimiser import Schedule
from algorithms.networks.projection import Projection
from algorithms.networks.training_examples import TrainingExample, load_examples
from algorithms.networks.views import usual_views
from algorithms.one_stage.models import BACKBONE
from algorithms.one_stage.training.fitting import fit_head
from algorithms.one_stage.training.recipes import Recipe, softmax_recipe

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
    jittered: int,
) -> Head:
    dataset, labels = checked_dataset(data, backbone)
    recipe, views = softmax_recipe(method, len(labels)), usual_views(mirror, jittered=jittered)
    components = {stage: COMPONENTS[stage] for stage in recipe.stages}
    examples, projections = load_examples(dataset.examples, labels, backbone, components, views)
    weights = learn_weights(examples, projections, recipe, epochs, learning_rate, checkpoint)
    return Head(method, backbone, labels, weights)


def learn_weights(
    examples: Sequence[TrainingExample],
    projections: Mapping[str, Projection],
    recipe: Recipe,
    epochs: int,
    learning_rate: float,
    checkpoint: Path | None,
) -> Weights:
    """Fit a head to the projected maps, and give it so that it reads the backbone's own."""
    schedule = Schedule(
        epochs, PICTURES_PER_BATCH, learning_rate, WEIGHT_DECAY,
        orthogonal_step=ORTHOGONAL_PER_RATE * learning_rate, last_layers=("predict",),
    )  # fmt: skip
    weights = fit_head(examples, len(examples[0].labels), recipe, schedule, checkpoint)
    for stage in recipe.stages:
        for layer in {name.split(".")[0] for name in weights if name.startswith(f"from_{stage}")}:
            weights |= projections[stage].folded(weights, layer)
    return weights


SSD = head_trainer(
    partial(train_head, "ssd"), BACKBONE, *schedule_parameters(2, 0.004), jitter_parameter(0)
)
RETINANET = head_trainer(
    partial(train_head, "retinanet"), BACKBONE, *schedule_parameters(4, 0.004), jitter_parameter(0)
)
