"""R-CNN's SVMs and box regressors, from the features of its training crops."""

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.learning.hard_negatives import HARD
from algorithms.learning.svm import LinearSvm, fit_svm
from algorithms.networks.layers import Weights
from algorithms.networks.projection import fit_projection
from algorithms.pipeline import Array, report_progress
from algorithms.two_stage.training.crops import Crops

COMPONENTS = 1024
PROJECTION_CROPS = 20_000
FIRST_NEGATIVES = 2000  # Drawn at random. Mining adds up to as many in each round.
MINING_ROUNDS = 4
POSITIVE_WEIGHT = 2.0  # As in the paper.
OWN_RIDGE = 3.0  # A class's own correction is held this many times more firmly than the shared fit.


def fit_linear_heads(crops: Crops, labels: tuple[str, ...], cost: float, ridge: float) -> Weights:
    """Give the layers `svm` and `regressor`, which take the crops' own features."""
    with threadpool_limits(1):  # Else the rounding of sums depends on the number of cores.
        every = -(-len(crops.vectors) // PROJECTION_CROPS)
        projection = fit_projection(crops.vectors[::every].astype(np.float32), COMPONENTS)
        parts = np.array_split(crops.vectors, every)  # Each is widened to float32 on the way.
        vectors, svms = np.vstack([projection(part) for part in parts]), []
        for index, label in enumerate(labels):
            report_progress(index / len(labels), f"The SVM for {label}")
            positives = vectors[crops.is_truth & (crops.classes == index)]
            svms.append(
                mined_svm(positives, vectors, np.flatnonzero(crops.negative[:, index]), cost)
            )
        regressor = fit_regressors(vectors, crops, len(labels), ridge)
    weights = {
        "svm.weight": np.column_stack([svm.weights for svm in svms]),
        "svm.bias": np.array([svm.bias for svm in svms]),
        "regressor.weight": regressor[:-1],
        "regressor.bias": regressor[-1],
    }
    return projection.folded(weights, "svm") | projection.folded(weights, "regressor")


def mined_svm(positives: Array, vectors: Array, negatives: Array, cost: float) -> LinearSvm:
    """Fit on a few negatives, add those that fall inside the margin, and fit again."""
    held, svm = np.random.default_rng(0).permutation(negatives)[:FIRST_NEGATIVES], None
    for _ in range(1 + MINING_ROUNDS):
        svm = fit_svm(
            positives, vectors[held], cost=cost, positive_weight=POSITIVE_WEIGHT, start=svm
        )
        scores = svm.scores(vectors)
        hard = np.setdiff1d(negatives[scores[negatives] > HARD], held)
        if not len(hard):
            break
        held = np.r_[held, hard[np.argsort(-scores[hard], kind="stable")[:FIRST_NEGATIVES]]]
    assert svm
    return svm


def fit_regressors(vectors: Array, crops: Crops, classes: int, ridge: float) -> Array:
    """Give (features + 1, 4 · classes); the last row is the bias.

    A class has too few examples to stand alone. So one ridge regression is fitted to all of them,
    and then one for each class to what the first leaves over.
    """
    close = crops.classes >= 0
    inputs = np.c_[vectors[close], np.ones(close.sum())]
    shared = _ridge(inputs, crops.offsets[close], ridge)
    left_over = crops.offsets[close] - inputs @ shared
    rows = (crops.classes[close] == index for index in range(classes))
    return np.hstack(
        [shared + _ridge(inputs[own], left_over[own], OWN_RIDGE * ridge) for own in rows]
    )


def _ridge(inputs: Array, targets: Array, penalty: float) -> Array:
    return np.linalg.solve(
        inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ targets
    )
