"""Train a narrow AlexNet from scratch, on crops of a data set's objects.

Every tenth picture is held out. Its crops settle one thing: how far to favour the rare classes.
"""

from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.cnn.alexnet.classify import Accuracy, accuracy, mean_probabilities, patch_logits
from algorithms.cnn.alexnet.crops import augmented, colour_axes, crops_of
from algorithms.cnn.alexnet.files import NARROW_SIDE, write_alexnet
from algorithms.cnn.alexnet.network import (
    CONVOLUTIONS,
    AlexNet,
    dropout_masks,
    forward,
    normalised,
)
from algorithms.cnn.alexnet.shapes import layer_shapes
from algorithms.formats.truth import HELD_OUT
from algorithms.learning.training import Trainer, TrainingSet
from algorithms.networks.convolution import Window
from algorithms.networks.layers import Weights, new_layer
from algorithms.networks.losses import cross_entropy
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training import Losses, Parameters, Pass, added, backpropagate, train
from algorithms.pipeline import Array, InputError, Integer, parallel_map, report_progress

WIDTHS = (32, 64, 96, 96, 64, 256, 256)
_PART = 16  # Crops that go through together, few enough to stay in the processor's cache.
_FIRST = "conv1.weight"
_COMPONENTS = 100
_FLOOR = 0.3  # Added to each component's variance, so that the faintest are not blown up.


def train_alexnet(data: TrainingSet, checkpoint: Path, *, epochs: int) -> AlexNet:
    assert data.dataset
    examples = list(data.dataset.examples)
    held_out = examples[HELD_OUT]
    del examples[HELD_OUT]
    crops, names = crops_of(examples, NARROW_SIDE)
    labels, classes, counts = np.unique(names, return_inverse=True, return_counts=True)
    if len(labels) < 2:
        raise InputError(f"{data.dataset.path}: a classifier needs objects of two classes or more")
    axes, basis = colour_axes(crops[:, ::16, ::16]), _whitening_basis(crops)
    trained = _initial_weights(len(labels))

    def model_so_far() -> AlexNet:
        filters = {_FIRST: basis @ trained[_FIRST]}
        return AlexNet(NARROW_SIDE, tuple(labels.tolist()), trained | filters)

    def run_part(model: AlexNet, part: tuple[Array, np.random.Generator]) -> Pass:
        rows, random = part
        patches = np.array([augmented(crops[row], model.side, axes, random).patch for row in rows])
        masks = dropout_masks(model, len(rows), random)
        return backpropagate(_losses, model.weights, patches, classes[rows], masks)

    def run_batch(rows: Array, random: np.random.Generator) -> Pass:
        parts = np.split(rows, range(_PART, len(rows), _PART))
        seeded = zip(parts, random.spawn(len(parts)), strict=True)
        whole = added(parallel_map(partial(run_part, model_so_far()), seeded))
        whole.gradients[_FIRST] = basis.T @ whole.gradients[_FIRST]
        return whole

    schedule = Schedule(epochs, 96, 0.003, 0.05, orthogonal_step=0.025, last_layers=("fc8",))
    train(trained, run_batch, len(crops), schedule, checkpoint)
    model = model_so_far()
    _favour_rare_classes(model, counts, *crops_of(held_out, model.side))
    return model


def _whitening_basis(crops: Array) -> Array:
    """Give (11 · 11 · 3, components): what the first filters are learnt as mixes of.

    Neighbouring pixels are so alike that a filter's plain gradient is mostly brightness and
    colour. Along their principal components, scaled to like sizes, edges are learnt as quickly.
    """
    window = Window(CONVOLUTIONS["conv1"].size, stride=25)
    seen = window.over(normalised(crops[:: len(crops) // 1000 + 1]))
    rows = seen.reshape(-1, 3 * window.size**2).astype(float)
    with threadpool_limits(1):
        variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return (directions / np.sqrt(variances + _FLOOR))[:, -_COMPONENTS:].astype(np.float32)


def _initial_weights(classes: int) -> Weights:
    random, weights = np.random.default_rng(0), Weights()
    first, *others = layer_shapes(NARROW_SIDE, (*WIDTHS, classes))
    weights |= new_layer(first.name, _COMPONENTS, first.width, random, gain=0.2)
    for layer in others:
        weights |= new_layer(layer.name, layer.inputs, layer.width, random)
    return weights


def _losses(weights: Parameters, patches: Array, classes: Array, masks: Weights) -> Losses:
    logits = forward(weights, normalised(patches), masks)["fc8"]
    return {"loss": cross_entropy(logits, classes).sum()}


def _favour_rare_classes(model: AlexNet, counts: Array, crops: Array, names: Array) -> None:
    """Take τ · log(a class's share) from its bias: logit adjustment (Menon et al. 2021)."""
    if not (known := np.isin(names, model.labels)).any():
        return
    classes, log_shares = np.searchsorted(model.labels, names[known]), np.log(counts / counts.sum())
    with threadpool_limits(1):
        logits = np.array(parallel_map(lambda crop: patch_logits(model, crop), crops[known]))
    scores: dict[float, Accuracy] = {
        tau: accuracy(mean_probabilities(logits - tau * log_shares), classes)
        for tau in (0, 0.25, 0.5, 0.75, 1)
    }
    best = max(scores, key=lambda tau: scores[tau].overall + scores[tau].by_class)
    model.weights["fc8.bias"] -= (best * log_shares).astype(np.float32)
    report_progress(1, f"With τ = {best}, the held-out crops are {scores[best]}")


TRAINER = Trainer(
    (Integer("epochs", 28, "Passes over the crops.", low=1, high=1000, title="Epochs"),),
    train_alexnet,
    write_alexnet,
    ".npz",
    all_classes=True,
)  # fmt: skip
