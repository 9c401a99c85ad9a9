"""R-CNN proper: the whole network on every crop, then one linear SVM and one regressor a class."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.anchors import match_objects
from algorithms.evaluation.targets import NO_TARGETS
from algorithms.networks.backbone import CHANNELS, run_backbone
from algorithms.networks.heads import Head
from algorithms.networks.layers import dense
from algorithms.networks.precision import FLOAT32
from algorithms.pipeline import Array, Key, report_progress
from algorithms.pipeline.picture import Input
from algorithms.two_stage.decisions import ClassScores
from algorithms.two_stage.warping import Warps

GRIDS = {"c4": 3, "c5": 2}  # Each of these stages is averaged down to this many cells a side.
BATCH = 16

# The paper's three rules, on a proposal's IoU with a true box.
SVM_NEGATIVE = 0.3  # Under this it is a negative for the SVM. Only true boxes are positive.
FINE_TUNING_POSITIVE = 0.5  # From this up it is a positive when the network is fine-tuned.
REGRESSION_POSITIVE = 0.6  # Over this it teaches the box regressor.
FINE_TUNING_BATCH = (32, 96)  # Positives and background: 1 to 3.


@dataclass(frozen=True)
class CropFeatures:
    """While the step runs, its partial result is the `ClassScores` of the crops done so far."""

    boxes: Array  # (n, 4) the proposals
    vectors: Array  # (n, features) float32: for each stage of GRIDS, (rows, cols, channels) flat


@dataclass(frozen=True)
class TrainingRoles:
    objects: Array  # (m, 4) in pixels of the input step's picture
    nearest: Array  # (n,) the object that each proposal overlaps most, or −1
    overlaps: Array  # (n,)
    svm_negative: Array  # (n,) bool
    fine_tuning_positive: Array  # (n,) bool
    teaches_regression: Array  # (n,) bool
    batch_positives: Array  # Indices: what fine-tuning would draw from this picture, at 1 to 3.
    batch_background: Array
    note: str = ""


FEATURES = Key[CropFeatures]("features")
ROLES = Key[TrainingRoles]("roles")


def crop_features(warps: Warps, model: Head, *, precision: str = FLOAT32) -> CropFeatures:
    """Run the network on each crop, from scratch. Nearly all of R-CNN's time goes here."""
    count = len(warps.boxes)
    vectors = np.empty((count, feature_count(model.backbone)), np.float32)
    scores = np.empty((count, len(model.labels)))
    offsets = np.empty((*scores.shape, 4))
    for start in range(0, count, BATCH):
        end = min(start + BATCH, count)
        vectors[start:end] = describe_crops(model.backbone, warps, range(start, end), precision)
        latest = svm_scores(CropFeatures(warps.boxes[start:end], vectors[start:end]), model)
        scores[start:end], offsets[start:end] = latest.scores, latest.offsets
        so_far = ClassScores(warps.boxes[:end], model.labels, scores[:end], offsets[:end])
        report_progress(end / count, f"Proposal {end} of {count}", so_far)
    return CropFeatures(warps.boxes, vectors)


def describe_crops(backbone: str, warps: Warps, which: range, precision: str = FLOAT32) -> Array:
    """Give (n, features). The square root keeps a few strong channels from deciding alone."""
    crops = np.array([warps.crop(index) for index in which])
    maps = run_backbone(backbone, crops, [*GRIDS], precision)
    pooled = [_averaged(each, grid) for each, grid in zip(maps, GRIDS.values(), strict=True)]
    return np.sqrt(np.hstack(pooled))


def feature_count(backbone: str) -> int:
    return sum(CHANNELS[backbone][stage] * grid * grid for stage, grid in GRIDS.items())


def svm_scores(features: CropFeatures, model: Head) -> ClassScores:
    """Give each crop a margin from every class's SVM, and offsets from its regressor."""
    margins = dense(model.weights, "svm", features.vectors).astype(np.float64)
    offsets = dense(model.weights, "regressor", features.vectors).reshape(*margins.shape, 4)
    return ClassScores(features.boxes, model.labels, margins, offsets)


def training_roles(prepared: Input, warps: Warps, truth: Detections | None) -> TrainingRoles:
    """Say what each proposal would be to training, by how much it overlaps a true box."""
    objects = prepared.from_original(np.zeros((0, 4)) if truth is None else truth.boxes)
    nearest, overlaps = match_objects(warps.boxes, objects)
    positive = overlaps >= FINE_TUNING_POSITIVE
    random, (most, background) = np.random.default_rng(0), FINE_TUNING_BATCH
    positives = random.permutation(np.flatnonzero(positive))[:most]
    return TrainingRoles(
        objects,
        nearest,
        overlaps,
        overlaps < SVM_NEGATIVE,
        positive,
        overlaps > REGRESSION_POSITIVE,
        positives,
        random.permutation(np.flatnonzero(~positive))[: len(positives) * background // most],
        "" if len(objects) else NO_TARGETS,
    )


def _averaged(maps: Array, grid: int) -> Array:
    """Average (n, side, side, channels) maps over grid x grid equal areas, and flatten them."""
    count, side, _, channels = maps.shape
    shares = np.eye(side, dtype=np.float32).repeat(grid, axis=0).reshape(grid, side, side).mean(1)
    return (np.kron(shares, shares) @ maps.reshape(count, -1, channels)).reshape(count, -1)
