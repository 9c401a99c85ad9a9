"""What `detscope train efficientdet` runs. Anchors, matching and losses are RetinaNet's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from algorithms.learning.training import Trainer, TrainingSet
from algorithms.networks.backbone import EFFICIENTNET
from algorithms.networks.head_training import checked_dataset, jitter_parameter, schedule_parameters
from algorithms.networks.heads import Head, write_head
from algorithms.networks.layers import Shapes, Weights
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training_examples import load_examples
from algorithms.networks.views import usual_views
from algorithms.one_stage.efficientdet import head
from algorithms.one_stage.training.fitting import fit_head
from algorithms.one_stage.training.recipes import Recipe, softmax_recipe
from algorithms.pipeline import Integer

COMPONENTS = {"c3": 24, "c4": 112, "c5": 448}
PICTURES_PER_BATCH = 10
WEIGHT_DECAY = 0.1
ORTHOGONAL_PER_RATE = 4.5  # Muon's step for the hidden layers, over Adam's for the others.
NOISE = 0.2  # The share of its random weights that a node keeps at the start.


@dataclass(frozen=True)
class _Network:
    depth: int
    feature_maps = staticmethod(head.feature_maps)
    predict = staticmethod(head.predict)

    def layers(self, channels: Mapping[str, int], classes: int) -> Shapes:
        return head.layers(channels, classes, self.depth)


def efficientdet_recipe(classes: int, depth: int) -> Recipe:
    retinanet = softmax_recipe("retinanet", classes)
    return replace(retinanet, network=_Network(depth), start=passing_nodes, bottom_up=True)


def passing_nodes(weights: Weights) -> Weights:
    """Start each node near the plain mean of its inputs, so that the signal crosses them all."""
    edges = head.edges(head.depth_of(weights))
    started: Weights = {name: np.ones(count, np.float32) for name, count in edges.items()}
    for name, values in weights.items():
        if name.endswith("alone.weight"):
            started[name] = NOISE * values
            started[name][4] += 1  # The middle tap.
        elif name.endswith("across.weight"):
            started[name] = NOISE * values + np.eye(len(values), dtype=np.float32)
    return weights | started


def train_efficientdet(
    data: TrainingSet,
    checkpoint: Path | None,
    *,
    epochs: int,
    learning_rate: float,
    mirror: bool,
    jittered: int,
    bifpn_layers: int,
) -> Head:
    dataset, labels = checked_dataset(data, EFFICIENTNET)
    views = usual_views(mirror, head.SHORT_SIDE, jittered=jittered)
    examples, projections = load_examples(dataset.examples, labels, EFFICIENTNET, COMPONENTS, views)
    depthwise = [name.replace(".edges", ".alone") for name in head.edges(bifpn_layers)]
    schedule = Schedule(
        epochs, PICTURES_PER_BATCH, learning_rate, WEIGHT_DECAY,
        orthogonal_step=ORTHOGONAL_PER_RATE * learning_rate, last_layers=("predict", *depthwise),
    )  # fmt: skip
    recipe = efficientdet_recipe(len(labels), bifpn_layers)
    weights = fit_head(examples, len(labels), recipe, schedule, checkpoint)
    for stage in recipe.stages:
        weights |= projections[stage].folded(weights, f"from_{stage}")
    return Head("efficientdet", EFFICIENTNET, labels, weights)


_PARAMETERS = (
    *schedule_parameters(2, 0.004),
    jitter_parameter(2),
    Integer("bifpn_layers", 1, "How often the BiFPN is repeated.", low=1, high=8,
            title="BiFPN layers"),
)  # fmt: skip
TRAINER = Trainer(_PARAMETERS, train_efficientdet, write_head, ".npz", all_classes=True)
