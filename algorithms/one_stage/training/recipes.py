"""What differs between the heads in training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from algorithms.boxes.anchors import match_anchors
from algorithms.networks.autodiff import Tensor
from algorithms.networks.layers import Shapes, Weights
from algorithms.networks.training import Losses, Parameters
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.retinanet import head as retinanet
from algorithms.one_stage.ssd import head as ssd
from algorithms.one_stage.training import objectives
from algorithms.one_stage.training.sampling import Sample
from algorithms.pipeline import Array


class Network(Protocol):
    """A head's module."""

    def layers(self, channels: Mapping[str, int], classes: int) -> Shapes: ...

    def feature_maps(self, weights: Parameters, stages: Mapping[str, Array]) -> list[Tensor]: ...

    def predict(self, weights: Parameters, level: int, maps: Tensor, cells: Array) -> Tensor: ...


@dataclass(frozen=True)
class Recipe:
    network: Network
    stages: tuple[str, ...]
    levels: Callable[[int, int], list[Level]]
    match: Callable[[Array, Array], tuple[Array, Array]]  # As `match_anchors` does.
    losses: Callable[[TrainingExample, Sample, Tensor], Losses]
    presence: Array  # (numbers,) the direction in which an anchor's outputs say "an object".
    cells_per_level: int  # Of the background, in one pass.
    start: Callable[[Weights], Weights] = dict  # Amends the first, random weights.
    bottom_up: bool = False  # Do the coarser levels need the finest?


def softmax_recipe(method: str, classes: int) -> Recipe:
    """For SSD or RetinaNet, which match by IoU and have the background as their last class."""
    head, stages, losses, cells_per_level = {
        "ssd": (ssd, ("c4", "c5"), objectives.ssd_losses, 48),
        "retinanet": (retinanet, ("c3", "c4", "c5"), objectives.retinanet_losses, 36),
    }[method]
    match = partial(match_anchors, positive_iou=head.POSITIVE_IOU, negative_iou=head.NEGATIVE_IOU)
    presence = np.array([0] * (4 + classes) + [-1], np.float32)
    return Recipe(head, stages, head.levels, match, losses, presence, cells_per_level)
