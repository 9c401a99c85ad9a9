"""Training the mask branch, after the boxes, on the pictures that have true masks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from algorithms.boxes import area
from algorithms.formats.truth import Example
from algorithms.networks.feature_cache import FeatureCache
from algorithms.networks.layers import Weights, dropout
from algorithms.networks.losses import binary_cross_entropy
from algorithms.networks.optimiser import Schedule
from algorithms.networks.training import Losses, Parameters, Pass, backpropagate, train
from algorithms.networks.training_examples import TrainingExample, load_examples
from algorithms.networks.views import cut_out, usual_views
from algorithms.pipeline import Array
from algorithms.two_stage.layouts import FINE, mask_branch_layers
from algorithms.two_stage.masks import MASK_SIDE, mask_logits, pool_for_masks
from algorithms.two_stage.roi_align import grids_over
from algorithms.two_stage.shared_map import STRIDE, mix_stages
from algorithms.two_stage.training.detector import new_weights
from algorithms.two_stage.training.outlines import UNSURE, Outlines
from algorithms.two_stage.training.targets import JITTER, jittered

DROPOUT = 0.1  # Of the pooled channels.
OWN_SHARE = 0.3
JITTERED_VIEWS = 4  # Few pictures have masks, so each is also seen zoomed and shifted.


@dataclass(frozen=True)
class OutlinedObject:
    shared: Array  # (rows, cols, channels) its picture's maps
    fine: Array
    pixels: Array  # Its picture's masks, in the same view.
    number: int
    box: Array  # (4,) in cells
    class_index: int


def train_masks(
    detector: Weights,
    outlined: Sequence[tuple[Example, Outlines]],
    labels: tuple[str, ...],
    backbone: str,
    mirror: bool,
    schedule: Schedule,
) -> Weights:
    """Give the branch's weights. The shared map stays as the boxes left it."""
    views = usual_views(mirror, jittered=JITTERED_VIEWS)
    sources = [source for source, _ in outlined]
    examples, projections = load_examples(sources, labels, backbone, {"c3": FINE}, views)
    objects = []
    for example, ((source, outlines), view) in zip(examples, product(outlined, views), strict=True):
        stages = FeatureCache(backbone, view).maps(source.picture, ("c4", "c5"))
        objects += _outlined(example, mix_stages(detector, *stages), outlines)
    # A class has few masks. So its output is a part common to all, and a little of its own.
    ties = np.vstack([np.tile(np.eye(4), len(labels)), OWN_SHARE * np.eye(4 * len(labels))])
    ties, last = ties.astype(np.float32), ("masks.weight", "masks.bias")
    free = new_weights(mask_branch_layers(len(labels) + 1))

    def tied() -> Weights:
        return free | {name: free[name] @ ties for name in last}

    def run_batch(rows: Array, random: np.random.Generator) -> Pass:
        batch = backpropagate(mask_losses, tied(), [objects[row] for row in rows], random)
        untied = {name: batch.gradients[name] @ ties.T for name in last}
        return Pass(batch.losses, batch.gradients | untied)

    train(free, run_batch, len(objects), replace(schedule, last_layers=("masks",)))
    projection = projections["c3"]
    return tied() | {"mask_c3.weight": projection.matrix, "mask_c3.bias": projection.shift}


def _outlined(example: TrainingExample, shared: Array, outlines: Outlines) -> list[OutlinedObject]:
    assert example.window is not None
    fine, truth = example.maps["c3"].astype(np.float32), example.source.truth[outlines.objects]
    pixels = cut_out(outlines.pixels, example.window, [UNSURE])
    pixels = pixels[:, ::-1] if example.mirrored else pixels
    boxes = example.to_network(truth.boxes) / STRIDE
    return [
        OutlinedObject(shared, fine, pixels, number, box, example.labels.index(label))
        for number, box, label in zip(outlines.numbers, boxes, truth.labels, strict=True)
        if area(box) > 0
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
