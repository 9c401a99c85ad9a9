"""The kinds of error of TIDE (Bolya, Foley, Hays and Hoffman, ECCV 2020)."""

from enum import IntEnum

import numpy as np

from algorithms.boxes import FOUND_IOU
from algorithms.evaluation.matching import Outcome
from algorithms.pipeline import Array

NEAR_IOU = 0.1  # A false alarm that overlaps an object less is not about that object.
KINDS = {
    "missed": "Objects that no detection found",
    "background": "Detections where there is no object",
    "poor box": f"Detections on an object, but with an IoU under {FOUND_IOU}",
    "duplicate": "Further detections of an object that was already found",
    "wrong label": "Detections on an object of another class",
    "both": "Detections with a poor box, on an object of another class",
}


class Error(IntEnum):
    """What is wrong with a detection. From 1 on, they are in the order of `KINDS`."""

    NONE = 0
    BACKGROUND = 1
    POOR_BOX = 2
    DUPLICATE = 3
    WRONG_LABEL = 4
    BOTH = 5

    @classmethod
    def named(cls, kind: str) -> "Error":
        return cls(list(KINDS).index(kind))


def error_kinds(outcomes: Array, own: Array, other: Array) -> Array:
    """Give each detection's `Error`: the first that fits, in TIDE's order.

    All are (n,). `own` is the best IoU with an object of its label, and `other` with another.
    """
    tests = {
        Error.NONE: (outcomes == Outcome.HIT) | (outcomes == Outcome.IGNORED),
        Error.POOR_BOX: (own >= NEAR_IOU) & (own < FOUND_IOU),
        Error.WRONG_LABEL: other >= FOUND_IOU,
        Error.DUPLICATE: own >= FOUND_IOU,
        Error.BACKGROUND: other <= NEAR_IOU,
    }
    return np.select(list(tests.values()), list(tests), Error.BOTH)
