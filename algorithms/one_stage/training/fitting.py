"""Fitting the head of YOLO, SSD or RetinaNet to a recipe."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from algorithms.networks.autodiff import concatenate
from algorithms.networks.layers import Shapes, Weights, new_layer
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training import Losses, Parameters, Pass, added, backpropagate, train
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.anchors import Anchors, lay_anchors
from algorithms.one_stage.training.recipes import Recipe
from algorithms.one_stage.training.sampling import Sample, Sampler, plan_sampling
from algorithms.pipeline import Array, report_progress

PRIOR = -4.6  # The logit of 0.01, where the RetinaNet paper starts: all is background at first.
HALVING = ("extra", "P")  # These layers start near a plain average, so that maps start alike.
OWN_SHARE = 0.2  # How much an output learns alone, beside what it learns with its like.
TYPICAL_POSITIVES = 12  # A picture's loss is divided by its matched anchors plus this.


def fit_head(
    examples: Sequence[TrainingExample],
    classes: int,
    recipe: Recipe,
    schedule: Schedule,
    state_file: Path | None,
) -> Weights:
    """Give the weights of a head that reads the examples' projected maps."""
    samplers = samplers_for(examples, recipe)
    channels = {stage: maps.shape[2] for stage, maps in examples[0].maps.items()}
    ties = _ties(len(samplers[0].anchors.levels[0].shapes), recipe.presence)
    free = recipe.start(_new_weights(recipe.network.layers(channels, classes), len(ties)))

    def tied() -> Weights:
        weights = free | {name: free[name] @ ties for name in free if name.startswith("predict")}
        for name in weights:
            if name.startswith("predict") and name.endswith("bias"):
                weights[name] += np.resize(PRIOR * recipe.presence, ties.shape[1])
        return weights

    def run_batch(rows: Array, random: np.random.Generator) -> Pass:
        weights = tied()
        batch = added(
            backpropagate(head_losses, weights, recipe, examples[row], samplers[row].draw(random))
            for row in rows
        )
        gradients = batch.gradients
        for kind in ("weight", "bias"):  # Where each map has a predictor, they learn together.
            names = [name for name in gradients if name.startswith("predict") and kind in name]
            common = sum(gradients[name] for name in names)
            gradients |= {name: (common + gradients[name]) @ ties.T for name in names}
        return Pass(batch.losses, gradients)

    train(free, run_batch, len(examples), schedule, state_file)
    return tied()


def head_losses(
    weights: Parameters, recipe: Recipe, example: TrainingExample, sample: Sample
) -> Losses:
    """Run the head on one picture, with its predictors only at the sample's cells."""
    with_finest = recipe.bottom_up or len(sample.cells[0]) > 0
    needed = [stage for stage in recipe.stages if stage != "c3" or with_finest]
    stages = {stage: example.maps[stage].astype(np.float32) for stage in needed}
    levels = recipe.network.feature_maps(weights, stages)
    # Counted from the coarsest, because the finest is left out if it has no cell to learn from.
    outputs = [
        recipe.network.predict(weights, level, levels[level - len(sample.cells)], cells)
        for level, cells in enumerate(sample.cells)
        if len(cells)
    ]
    losses = recipe.losses(example, sample, concatenate(outputs).reshape(len(sample.anchors), -1))
    positives = int((sample.matched >= 0).sum())
    return {name: loss / (positives + TYPICAL_POSITIVES) for name, loss in losses.items()}


def samplers_for(examples: Sequence[TrainingExample], recipe: Recipe) -> list[Sampler]:
    @cache
    def anchors_for(size: tuple[int, int]) -> Anchors:
        return lay_anchors(recipe.levels(*size), np.ones(4))

    samplers = []
    for done, example in enumerate(examples):
        report_progress(done / len(examples), "Matching anchors to objects")
        anchors = anchors_for(example.network_size)
        matching = recipe.match(anchors.boxes, example.objects)
        samplers.append(plan_sampling(example, anchors, matching, recipe.cells_per_level))
    return samplers


def _ties(anchors: int, presence: Array) -> Array:
    """Give the (free, anchors · numbers) matrix that spreads what is learned over the outputs.

    A rare class seldom meets each shape of anchor. So an output is the sum of a part common to all
    anchors ("a cow"), a part common to all classes ("this shape fits") and a little of its own.
    """
    numbers = len(presence)
    over_anchors = np.tile(np.eye(numbers), anchors)
    over_classes = np.kron(np.eye(anchors), presence)
    own = np.diag(np.tile(np.where(np.arange(numbers) < 4, 1, OWN_SHARE), anchors))
    return np.vstack([over_anchors, over_classes, own]).astype(np.float32)


def _new_weights(shapes: Shapes, free_outputs: int) -> Weights:
    random, weights = np.random.default_rng(0), Weights()
    for name, (inputs, outputs) in shapes.items():
        if name.startswith("predict"):
            weights |= new_layer(name, inputs, free_outputs, random, gain=0.0)
        else:
            weights |= new_layer(name, inputs, outputs, random, gain=0.6)
        if name.startswith(HALVING):
            weights[f"{name}.weight"] *= 0.3
            weights[f"{name}.weight"] += np.tile(np.eye(outputs), (9, 1)) / 9
    return weights
