"""Training Fast and Faster R-CNN, and the boxes of Mask R-CNN."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from algorithms.formats.truth import Example
from algorithms.networks.layers import Shapes, Weights, new_layer
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training import Pass, added, backpropagate, train
from algorithms.networks.training_examples import TrainingExample, load_examples
from algorithms.networks.views import usual_views
from algorithms.pipeline import Array, parallel_map, report_progress
from algorithms.two_stage.layouts import fast_layers, faster_layers
from algorithms.two_stage.shared_map import STRIDE
from algorithms.two_stage.training.objectives import FirstStage, Recipe, detector_losses
from algorithms.two_stage.training.proposals import cached_proposals
from algorithms.two_stage.training.targets import rpn_targets

COMPONENTS = {"c4": 320, "c5": 384}
# Outputs start near zero. The two mixing layers are added, so each starts at half strength.
_GAINS = dict.fromkeys(("classes", "offsets", "objectness", "rpn_offsets", "masks"), 0.05)
_GAINS |= {"mix_c4": 0.5, "mix_c5": 0.5}
FIRST_OBJECTNESS = -3.0  # Most anchors are background, so that is the first guess.


def train_detector(
    sources: Sequence[Example],
    labels: tuple[str, ...],
    backbone: str,
    mirror: bool,
    recipe: Recipe,
    schedule: Schedule,
    state_file: Path | None,
) -> Weights:
    """Learn the shared map and the box head, on an RPN's proposals or else selective search's."""
    examples, projections = load_examples(
        sources, labels, backbone, COMPONENTS, usual_views(mirror)
    )
    prepared = []
    for done, example in enumerate(examples):
        report_progress(done / len(examples), f"Proposals for {example.source.picture.name}")
        prepared.append((example, _first_stage(example, recipe)))
    channels = {stage: len(projection.shift) for stage, projection in projections.items()}
    layers = faster_layers if recipe.with_rpn else fast_layers
    weights = new_weights(layers(channels, len(labels)))

    def run_pair(job: tuple[Array, np.random.Generator]) -> Pass:
        rows, random = job
        pair = [prepared[row] for row in rows]
        return backpropagate(detector_losses, weights, recipe, pair, random)

    def run_batch(rows: Array, random: np.random.Generator) -> Pass:
        pairs = [rows[start : start + 2] for start in range(0, len(rows), 2)]
        return added(parallel_map(run_pair, zip(pairs, random.spawn(len(pairs)), strict=True)))

    train(weights, run_batch, len(examples), schedule, state_file)
    for stage, projection in projections.items():
        weights |= projection.folded(weights, f"mix_{stage}")
    return weights


def _first_stage(example: TrainingExample, recipe: Recipe) -> FirstStage:
    if recipe.with_rpn:
        return rpn_targets(example)
    proposals = example.to_network(cached_proposals(example.source.picture))
    return (proposals / STRIDE).astype(np.float32)


def new_weights(shapes: Shapes) -> Weights:
    random = np.random.default_rng(0)
    weights: Weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights |= new_layer(name, inputs, outputs, random, _GAINS.get(name, 1.0))
    if "objectness" in shapes:
        weights["objectness.bias"] += FIRST_OBJECTNESS
    return weights
