"""Which detection found which object, in one picture.

Detections choose from the best score down, so raising a threshold never changes the verdicts on
those that remain.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from algorithms.boxes import FOUND_IOU, Detections, iou
from algorithms.boxes.geometry import covered_share
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array

NOBODY = -1
_MOST_PAIRS = 2**18  # of a detection and an object, compared at one time


class Outcome(IntEnum):
    FALSE_ALARM = 0
    HIT = 1
    DUPLICATE = 2  # A better detection has already found its object.
    IGNORED = 3  # It is on a difficult object or a crowd.


@dataclass(frozen=True)
class Matching:
    outcomes: Array  # (n,) an Outcome for each detection
    objects: Array  # (n,) the object that each is on, or NOBODY
    overlaps: Array  # (n,) its best IoU with an object of its label
    found_by: Array  # (m,) for each object, the detection that hit it, or NOBODY
    missed: Array  # (m,) bool; a difficult object or a crowd is never missed

    def count(self, outcome: Outcome) -> int:
        return int((self.outcomes == outcome).sum())


@dataclass(frozen=True)
class Nearest:
    """For each detection, what it overlaps most: all (n,)."""

    overlaps: Array  # the IoU with an object of its label
    objects: Array  # that object
    shares: Array  # the share of it that is inside a crowd of its label
    crowds: Array  # that crowd


def nearest_objects(detections: Detections, truth: Truth) -> Nearest:
    """Compare in blocks from left to right, so that a full picture needs little memory."""
    overlaps, shares = np.zeros((2, len(detections)))
    objects, crowds = np.full((2, len(detections)), NOBODY)
    for rows in _blocks(np.argsort(detections.boxes[:, 0], kind="stable"), len(truth)):
        boxes = detections.boxes[rows]
        touched = (truth.boxes[:, 2] > boxes[0, 0]) & (truth.boxes[:, 0] < boxes[:, 2].max())
        if not len(near := np.flatnonzero(touched)):
            continue
        same, crowd = detections.labels[rows, None] == truth.labels[near], truth.crowd[near]
        own = iou(boxes[:, None], truth.boxes[near]) * (same & ~crowd)
        overlaps[rows], objects[rows] = own.max(axis=1), near[own.argmax(axis=1)]
        if crowd.any():
            inside = covered_share(boxes[:, None], truth.boxes[near[crowd]]) * same[:, crowd]
            shares[rows], crowds[rows] = inside.max(axis=1), near[crowd][inside.argmax(axis=1)]
    return Nearest(overlaps, objects, shares, crowds)


def match(
    detections: Detections,
    truth: Truth,
    least_iou: float = FOUND_IOU,
    nearest: Nearest | None = None,
) -> Matching:
    """Match as PASCAL VOC does: a detection claims the object that it overlaps most."""
    nearest, ignored = nearest or nearest_objects(detections, truth), truth.ignored
    outcomes = np.full(len(detections), Outcome.FALSE_ALARM, np.int8)
    objects = np.where(nearest.shares >= least_iou, nearest.crowds, NOBODY)
    objects = np.where(nearest.overlaps >= least_iou, nearest.objects, objects)
    found_by, ranking = np.full(len(truth), NOBODY), detections.ranking()
    for row in ranking[objects[ranking] != NOBODY]:
        if ignored[best := objects[row]]:
            outcomes[row] = Outcome.IGNORED
        elif found_by[best] == NOBODY:
            outcomes[row], found_by[best] = Outcome.HIT, row
        else:
            outcomes[row] = Outcome.DUPLICATE
    return Matching(outcomes, objects, nearest.overlaps, found_by, (found_by == NOBODY) & ~ignored)


def _blocks(rows: Array, objects: int) -> Iterator[Array]:
    step = max(_MOST_PAIRS // max(objects, 1), 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))
