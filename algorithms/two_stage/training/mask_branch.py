"""Training the mask branch, after the boxes, on the pictures that have true masks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from algorithms.networks.layers import Weights, dropout
from algorithms.networks.losses import binary_cross_entropy
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training import Losses, Parameters, Pass, backpropagate, train
from algorithms.networks.training_examples import TrainingExample, load_examples
from algorithms.networks.views import usual_views
from algorithms.pipeline import Array
from algorithms.two_stage.layouts import FINE, mask_branch_layers
from algorithms.two_stage.masks import MASK_SIDE, mask_logits, pool_for_masks
from algorithms.two_stage.roi_align import grids_over
from algorithms.two_stage.shared_map import STRIDE, mix_stages
from algorithms.two_stage.training.detector import Trained, new_weights
from algorithms.two_stage.training.outlines import UNSURE, Outlines
from algorithms.two_stage.training.targets import JITTER, jittered

DROPOUT = 0.1  # Of the pooled channels.


@dataclass(frozen=True)
class OutlinedObject:
    shared: Array  # (rows, cols, channels) its picture's maps
    fine: Array
    pixels: Array  # Its picture's masks, mirrored if the maps are.
    number: int
    box: Array  # (4,) in cells
    class_index: int


def train_masks(
    trained: Trained,
    outlines: Mapping[Path, Outlines],
    labels: tuple[str, ...],
    backbone: str,
    schedule: Schedule,
) -> Weights:
    """Give the branch's weights. The shared map stays as the boxes left it."""
    examples = [each for each in trained.examples if each.source.picture in outlines]
    sources = [each.source for each in examples if not each.mirrored]
    mirror = len(examples) > len(sources)
    finer, projections = load_examples(sources, labels, backbone, {"c3": FINE}, usual_views(mirror))
    objects = []
    for example, fine in zip(examples, finer, strict=True):
        own = outlines[example.source.picture]
        objects += _outlined(example, fine.maps["c3"], own, trained.weights)

    weights = new_weights(mask_branch_layers(len(labels)))

    def run_batch(rows: Array, random: np.random.Generator) -> Pass:
        return backpropagate(mask_losses, weights, [objects[row] for row in rows], random)

    train(weights, run_batch, len(objects), schedule)
    projection = projections["c3"]
    return weights | {"mask_c3.weight": projection.matrix, "mask_c3.bias": projection.shift}


def _outlined(
    example: TrainingExample, fine: Array, outlines: Outlines, weights: Weights
) -> list[OutlinedObject]:
    c3 = fine.astype(np.float32)
    c4, c5 = (example.maps[stage].astype(np.float32) for stage in ("c4", "c5"))
    shared, truth = mix_stages(weights, c4, c5), example.source.truth[outlines.objects]
    pixels = outlines.pixels[:, ::-1] if example.mirrored else outlines.pixels
    boxes = example.to_network(truth.boxes) / STRIDE
    return [
        OutlinedObject(shared, c3, pixels, number, box, example.labels.index(label))
        for number, box, label in zip(outlines.numbers, boxes, truth.labels, strict=True)
    ]


def mask_losses(
    weights: Parameters, objects: list[OutlinedObject], random: np.random.Generator
) -> Losses:
    rois = jittered(np.array([each.box for each in objects]), 1, JITTER / 2, random)
    pairs = list(zip(objects, rois, strict=True))
    pooled = np.concatenate([pool_for_masks(one.shared, one.fine, roi) for one, roi in pairs])
    pooled = dropout(pooled, DROPOUT, random, (len(pooled), 1, 1, pooled.shape[3]))
    inside, counted = np.array([_true_mask(one, roi) for one, roi in pairs]).swapaxes(0, 1)
    classes = np.array([each.class_index for each in objects])
    losses = binary_cross_entropy(mask_logits(weights, pooled, classes), inside)
    return {"mask": (losses * counted).sum() / MASK_SIDE**2}


def _true_mask(one: OutlinedObject, roi: Array) -> tuple[Array, Array]:
    """Give, for 28x28 points in a (1, 4) RoI, which are the object's, and which count."""
    grid = grids_over(roi, MASK_SIDE, samples=1)
    rows, cols = (
        np.clip(places.ravel() * pixels / cells, 0, pixels - 1).astype(int)
        for places, pixels, cells in zip(
            (grid.ys, grid.xs), one.pixels.shape, one.shared.shape, strict=False
        )
    )
    numbers = one.pixels[np.ix_(rows, cols)]
    return numbers == one.number, numbers != UNSURE
