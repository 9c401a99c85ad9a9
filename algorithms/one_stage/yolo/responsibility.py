"""YOLO's rule: the cell that holds an object's centre is responsible for it, and no other."""

import numpy as np

from algorithms.boxes import area
from algorithms.boxes.anchors import BACKGROUND
from algorithms.boxes.decoding import centre_and_size
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.yolo.clusters import shape_iou
from algorithms.pipeline import Array


def responsible_slots(level: Level, objects: Array) -> Array:
    """Give, for (m, 4) objects in network pixels, the flat index of each one's cell and anchor.

    Of the cell's anchors it is the one whose shape fits best. In v1, a cell is a single slot.
    """
    centres, sizes = centre_and_size(objects)
    cols, rows = np.minimum(centres // level.stride, (level.cols - 1, level.rows - 1)).T
    anchors = shape_iou(sizes[:, None], level.shapes).argmax(axis=1)
    return np.asarray(((rows * level.cols + cols) * len(level.shapes) + anchors), np.int64)


def slot_owners(level: Level, objects: Array) -> Array:
    """Give each slot's object, or BACKGROUND. A slot learns one object only: here the largest."""
    owners, slots = np.full(level.count, BACKGROUND), responsible_slots(level, objects)
    for index in np.argsort(area(objects), kind="stable"):
        owners[slots[index]] = index
    return owners
