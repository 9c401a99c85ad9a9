"""The losses of SSD and RetinaNet on one sample of cells: their named terms.

Outputs are (anchors, numbers). On a frozen backbone and a small data set, the papers' recipes learn
too slowly. So both learn boxes by generalised IoU, and an anchor that is only near an object
learns its box and class too; it counts as background only while it fails to reach the object.
"""

import numpy as np

from algorithms.boxes.anchors import BACKGROUND, IGNORED
from algorithms.networks.autodiff import Tensor
from algorithms.networks.layers import softmax
from algorithms.networks.losses import cross_entropy
from algorithms.networks.training import Losses
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.losses import focal_loss, giou_loss, hardest
from algorithms.one_stage.predictions import OFFSET_UNITS
from algorithms.one_stage.retinanet import head as retinanet
from algorithms.one_stage.ssd import head as ssd
from algorithms.one_stage.training.sampling import Sample
from algorithms.pipeline import Array

BOX_WEIGHT, CLASS_WEIGHT = 4.0, 0.3  # Beside each method's own loss.
REACHED_IOU = 0.6  # An anchor that ends this close to its object has reached it.
USUAL_ANCHORS = 16  # The anchors of an object that has this many weigh 1 each.
SSD_LEAST_NEGATIVES = 8  # So that a picture without objects teaches something too.


def ssd_losses(example: TrainingExample, sample: Sample, outputs: Tensor) -> Losses:
    """Softmax on the matched boxes, and on three times as many of the worst mistakes."""
    near, logits = outputs[sample.owners >= 0], outputs[:, 4:]
    losses, blamed = _near_objects(example, sample, near[:, :4] * OFFSET_UNITS, near[:, 4:-1])
    positive = np.flatnonzero(sample.matched >= 0)
    wanted = max(ssd.NEGATIVES_PER_POSITIVE * len(positive), SSD_LEAST_NEGATIVES)
    negative = hardest(-softmax(logits.value)[:, -1], np.flatnonzero(blamed), wanted)
    chosen = np.r_[positive, negative]
    plain = cross_entropy(logits[chosen], _right_classes(example, sample)[chosen])
    return losses | {"softmax": (plain * _counted(sample, blamed)[chosen]).sum()}


def retinanet_losses(example: TrainingExample, sample: Sample, outputs: Tensor) -> Losses:
    """Every negative counts, under focal loss. The few positives are never turned down."""
    near, logits = outputs[sample.owners >= 0], outputs[:, 4:]
    losses, blamed = _near_objects(example, sample, near[:, :4] * OFFSET_UNITS, near[:, 4:-1])
    gamma = np.where(sample.matched >= 0, 0, retinanet.GAMMA)
    focal = focal_loss(cross_entropy(logits, _right_classes(example, sample)), gamma)
    return losses | {"focal": (focal * _counted(sample, sample.weights * blamed)).sum()}


def _near_objects(
    example: TrainingExample, sample: Sample, offsets: Tensor, logits: Tensor
) -> tuple[Losses, Array]:
    """Teach the anchors that have an owner to move onto it, and to tell its class.

    Also say which anchors must be background: the negatives, and those in between that miss.
    """
    near = sample.owners >= 0
    owners, shares = sample.owners[near], shares_of(sample.owners[near])
    box_losses, overlaps = giou_loss(sample.anchors[near], offsets, example.objects[owners])
    class_losses = cross_entropy(logits, example.classes[owners])
    blamed = sample.matched == BACKGROUND
    blamed[near] = (sample.matched[near] == IGNORED) & (overlaps < REACHED_IOU)
    losses = {"box": box_losses * BOX_WEIGHT, "class": class_losses * CLASS_WEIGHT}
    return {name: (each * shares).sum() for name, each in losses.items()}, blamed


def _right_classes(example: TrainingExample, sample: Sample) -> Array:
    """Give each anchor's class. −1, the last, is the background."""
    classes, positive = np.full(len(sample.matched), -1), sample.matched >= 0
    classes[positive] = example.classes[sample.matched[positive]]
    return classes


def _counted(sample: Sample, negative_weights: Array) -> Array:
    """Give each anchor's weight, given those of the anchors that have no object."""
    weights, positive = negative_weights.astype(np.float32), sample.matched >= 0
    weights[positive] = shares_of(sample.matched[positive])
    return weights


def shares_of(owners: Array) -> Array:
    """Weigh matched anchors so that an object with many does not drown one with few."""
    return (USUAL_ANCHORS / np.bincount(owners)[owners]) ** 0.5
