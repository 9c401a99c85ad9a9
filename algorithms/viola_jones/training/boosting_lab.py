"""AdaBoost in small: faces against patches of photographs, with every round kept."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from algorithms.learning.boosting import (
    Binned,
    Round,
    balanced_weights,
    boosting_round,
    feature_errors,
)
from algorithms.learning.lab_data import DATA, LabData
from algorithms.learning.labelled_images import LabelledImage
from algorithms.pipeline import Array, Integer, Key, Method, Step, report_progress
from algorithms.pipeline.picture import to_grey
from algorithms.viola_jones.cascade import Cascade
from algorithms.viola_jones.training import pool, schedule
from algorithms.viola_jones.training.stages import assemble, stage_of

SIZE = (24, 24)
PATCH_SIDES = (140, 260)  # The photographs are shrunk to each of these.


@dataclass(frozen=True)
class Crops:
    pixels: Array  # (n, 24, 24) uint8, the faces first
    labels: Array  # (n,) +1 for a face, −1 for anything else
    tables: pool.Tables

    def values(self, feature: Array) -> Array:
        return pool.feature_values(feature[None], self.tables)[0]


@dataclass(frozen=True)
class Samples:
    training: Crops
    held_out: Crops


@dataclass(frozen=True)
class Pool:
    features: Array  # (n, 5) those that boosting may choose from
    kind_counts: Array  # (5,) in the whole pool
    binned: Binned
    errors: Array  # (n,) the least that each can manage alone


@dataclass(frozen=True)
class Boosted:
    rounds: tuple[Round, ...]
    features: Array  # (rounds, 5) each winner's


@dataclass(frozen=True)
class Committee:
    """Row k is for the first k + 1 stumps together."""

    training_sums: Array  # (rounds, samples) Σ α · answer
    held_out_sums: Array
    training_errors: Array  # (rounds,)
    held_out_errors: Array
    bounds: Array  # (rounds,) Π Z


SAMPLES = Key[Samples]("samples")
POOL = Key[Pool]("pool")
BOOSTING = Key[Boosted]("boosting")
COMMITTEE = Key[Committee]("committee")


def gather_samples(data: LabData) -> Samples:
    """Take the faces, and as many patches. Most patches would be too easy to be of interest."""
    faces = schedule.positive_windows(data.objects, SIZE, copies=1, mirror=False)
    unseen = schedule.positive_windows(data.held_out_objects, SIZE, copies=1, mirror=False)
    mean_face = faces.mean(axis=0).astype(np.float32)
    scenes = data.backgrounds + data.held_out_backgrounds
    others = _face_like(scenes, mean_face, 2 * len(faces))
    others = np.random.default_rng(0).permutation(others)
    return Samples(_crops(faces, others[: len(faces)]), _crops(unseen, others[len(faces) :]))


def measure_pool(samples: Samples, *, features: int = 20_000) -> Pool:
    """Measure each feature on each sample, once and for all rounds."""
    chosen = pool.some_features(SIZE, features, np.random.default_rng(0))
    binned, labels = pool.bin_pool(chosen, samples.training.tables), samples.training.labels
    errors = feature_errors(binned, labels, balanced_weights(labels))
    return Pool(chosen, np.bincount(pool.feature_pool(*SIZE)[:, 0]), binned, errors)


def boost(samples: Samples, measured: Pool, *, rounds: int = 30) -> Boosted:
    """Each round's stump is the best on the weights that the last round left."""
    labels, finished = samples.training.labels, list[Round]()
    weights = balanced_weights(labels)
    for number in range(1, rounds + 1):
        finished.append(boosting_round(measured.binned, labels, weights))
        weights = finished[-1].next_weights
        winners = measured.features[[each.stump.feature for each in finished]]
        so_far = Boosted(tuple(finished), winners)
        report_progress(number / rounds, f"Round {number}", so_far)
    return so_far


def count_errors(samples: Samples, boosted: Boosted) -> Committee:
    """The committee answers with the sign of its stumps' answers, each times its α."""
    sums, errors = [], []
    for crops in (samples.training, samples.held_out):
        values = pool.feature_values(boosted.features, crops.tables)
        stumps = (each.stump for each in boosted.rounds)
        votes = [
            stump.alpha * stump.answers(row) for stump, row in zip(stumps, values, strict=True)
        ]
        sums.append(np.cumsum(votes, axis=0))
        errors.append((sums[-1] * crops.labels <= 0) @ balanced_weights(crops.labels))
    bounds = np.cumprod([each.normaliser for each in boosted.rounds])
    return Committee(sums[0], sums[1], errors[0], errors[1], bounds)


def as_cascade(measured: Pool, boosted: Boosted, rounds: int) -> Cascade:
    """The first so many stumps, as a cascade of one stage that passes sums from 0 up."""
    stumps = [each.stump for each in boosted.rounds[:rounds]]
    return assemble("face", SIZE, [stage_of(stumps, measured.features, *np.zeros((3, rounds)))])


def _crops(faces: Array, others: Array) -> Crops:
    pixels, labels = np.concatenate([faces, others]), np.repeat([1, -1], [len(faces), len(others)])
    return Crops(pixels, labels, pool.integrate_crops(pixels))


def _face_like(scenes: tuple[LabelledImage, ...], mean_face: Array, count: int) -> Array:
    """Give the patches that correlate best with the mean face, each the best of its region."""
    patches, likeness = [], []
    for grey in (to_grey(scene.shrunk(side).image) for scene in scenes for side in PATCH_SIDES):
        scores = cv2.matchTemplate(grey.astype(np.float32), mean_face, cv2.TM_CCOEFF_NORMED)
        for y, x in np.argwhere(scores == cv2.dilate(scores, np.ones((13, 13), np.uint8))):
            patches.append(grey[y : y + SIZE[1], x : x + SIZE[0]])
            likeness.append(scores[y, x])
    ranked = np.array(patches)[np.argsort(-np.array(likeness), kind="stable")]
    return ranked[pool.has_contrast(ranked)][:count]


ROUNDS = Integer("rounds", 30, "How many stumps to pick.", low=1, high=200, title="Boosting rounds",
                 usual=(1, 100), main=True)  # fmt: skip
METHOD = Method(
    "adaboost",
    "AdaBoost",
    (
        Step(SAMPLES.made_by(gather_samples, DATA)),
        Step(POOL.made_by(measure_pool, SAMPLES), (replace(schedule.FEATURES, high=162_336),)),
        Step(BOOSTING.made_by(boost, SAMPLES, POOL), (ROUNDS,), plain=(boosting_round,)),
        Step(COMMITTEE.made_by(count_errors, SAMPLES, BOOSTING)),
    ),
)
