"""One number of a finished run, taken apart into the terms that made it."""

from dataclasses import dataclass

import numpy as np

from algorithms.networks.features import Features
from algorithms.networks.heads import Head
from algorithms.networks.layers import dense, upsample
from algorithms.pipeline import Array, Run
from algorithms.proposals.ranking import PROPOSALS


@dataclass(frozen=True)
class Evidence:
    """An SVM's margin is `in_favour − against + bias`."""

    in_favour: float
    against: float
    bias: float


@dataclass(frozen=True)
class TimeSpent:
    """Seconds, as each step took when it was computed."""

    proposing: float
    backbone: float
    heads: float  # And all the rest.


def svm_evidence(vector: Array, model: Head, class_index: int) -> Evidence:
    products = vector * model.weights["svm.weight"][:, class_index]
    bias = float(model.weights["svm.bias"][class_index])
    return Evidence(float(products[products > 0].sum()), -float(products[products < 0].sum()), bias)


def mix_terms(features: Features, model: Head) -> tuple[Array, Array]:
    """Give what the finer and the coarser stage add to the shared map, before its ReLU."""
    weights = model.weights_in(features.precision)
    fine, coarse = (dense(weights, f"mix_{s}", features.maps[s]) for s in ("c4", "c5"))
    return fine, upsample(coarse)


def holding(boxes: Array, x: float, y: float) -> Array:
    """Give the indices of the boxes that hold a point."""
    return np.flatnonzero(((boxes[:, :2] <= (x, y)) & (boxes[:, 2:] > (x, y))).all(axis=1))


def time_spent(run: Run) -> TimeSpent:
    """Split a run of the R-CNN family. The shared map counts as part of the backbone."""
    names = run.method.step_names
    seconds = {name: run.seconds(name) for name in names if name not in ("recall", "roles")}
    backbone = sum(seconds.pop(name, 0) for name in ("features", "shared_map"))
    proposing = sum(seconds.pop(step.name, 0) for step in run.method.lineage(PROPOSALS))
    return TimeSpent(proposing, backbone, sum(seconds.values()))
