"""The three YOLO heads as recipes. Each is trained on squares of the size at which it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.networks.autodiff import Tensor
from algorithms.networks.layers import Shapes, Weights
from algorithms.networks.training import Parameters
from algorithms.one_stage.anchors import Level, lay_anchors
from algorithms.one_stage.training import yolo_objectives as objectives
from algorithms.one_stage.training.recipes import Recipe
from algorithms.one_stage.yolo import head_v2, head_v3
from algorithms.one_stage.yolo.trunk import DIRECT, Build
from algorithms.one_stage.yolov1 import head as head_v1
from algorithms.pipeline import Array


@dataclass(frozen=True)
class SizedHead:
    """A head's functions, with its width and depth chosen."""

    layers: Callable[[Mapping[str, int], int], Shapes]
    feature_maps: Callable[[Parameters, Mapping[str, Array]], list[Tensor]]
    predict: Callable[[Parameters, int, Tensor, Array], Tensor]


def v1_recipe(build: Build, classes: int) -> Recipe:
    """A cell is one slot, which holds both boxes and the classes."""
    grid, side = head_v1.GRID, head_v1.SIDE
    level = Level("grid", grid, grid, side // grid, np.full((1, 2), head_v1.START_SIZE * side))
    return Recipe(
        SizedHead(partial(head_v1.layers, build), head_v1.feature_maps, head_v1.predict),
        head_v1.STAGES,
        lambda width, height: [level],
        partial(objectives.match_centres, level),
        objectives.v1_losses,
        _presence(head_v1.BOXES, classes),
        cells_per_level=level.count**2,  # So many that every cell is visited.
        start=_undecided,
    )


def v2_recipe(build: Build, classes: int, side: int, anchors: Array) -> Recipe:
    """`anchors` are (5, 2) in network pixels."""
    levels = head_v2.levels(side, side, anchors)
    return Recipe(
        SizedHead(partial(head_v2.layers, build), head_v2.feature_maps, head_v2.predict),
        head_v2.STAGES,
        lambda width, height: levels,
        partial(objectives.match_centres, levels[0]),
        objectives.v2_losses,
        _presence(1, classes),
        cells_per_level=100,
        start=_undecided,
    )


def v3_recipe(build: Build, classes: int, side: int, anchors: Array) -> Recipe:
    """`anchors` are (9, 2) in network pixels."""
    levels = head_v3.levels(side, side, anchors)
    return Recipe(
        SizedHead(partial(head_v3.layers, build), head_v3.feature_maps, head_v3.predict),
        head_v3.STAGES,
        lambda width, height: levels,
        partial(objectives.match_neighbourhoods, lay_anchors(levels, np.ones(4))),
        objectives.v3_losses,
        _presence(1, classes),
        cells_per_level=56,
        start=partial(_undecided, logit=-np.log(max(classes - 1, 1))),
    )


def _undecided(weights: Weights, logit: float = 0) -> Weights:
    """Start with every class as likely as any other."""
    silent = {name: np.zeros_like(values) for name, values in weights.items() if DIRECT in name}
    silent[f"from_c5{DIRECT}.bias"] += logit
    return weights | silent


def _presence(boxes: int, classes: int) -> Array:
    return np.array([0, 0, 0, 0, 1] * boxes + [0] * classes, np.float32)
