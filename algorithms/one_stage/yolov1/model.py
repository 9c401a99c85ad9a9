"""YOLOv1's models: a head of ours on a frozen backbone, or a whole Darknet network."""

from dataclasses import dataclass

import numpy as np

from algorithms.networks.heads import Head
from algorithms.networks.layers import softmax
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.darknet import model as darknet
from algorithms.one_stage.darknet.plan import Cells, own_size
from algorithms.one_stage.yolo.files import Model, yolo_models
from algorithms.one_stage.yolo.model import backbone_maps
from algorithms.one_stage.yolov1 import head
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Layout:
    size: tuple[int, int]  # Of the network's input.
    grid: int  # S
    boxes: int  # B


def layout_of(model: Model) -> Layout:
    if isinstance(model, Head):
        return Layout((head.SIDE, head.SIDE), head.GRID, head.BOXES)
    cells = _cells(model)
    return Layout(own_size(model.sections), cells.side, cells.boxes)


def run_network(model: Model, image: Array, precision: str = FLOAT32) -> Array:
    """Give (S, S, 5B + C) numbers: x, y, √w, √h and confidence for each box, then the classes."""
    if isinstance(model, Head):
        weights = model.weights_in(precision)
        stages = backbone_maps(model, image, head.STAGES, precision)
        (maps,) = head.feature_maps(weights, stages)
        return head.squashed(head.predict(weights, 0, maps))
    (outputs,), _ = darknet.run_darknet(model, image)
    return _by_cell(outputs.transpose(2, 0, 1).ravel(), _cells(model))


def _cells(model: darknet.Darknet) -> Cells:
    cells = darknet.planned(model, own_size(model.sections))[-1].cells
    assert cells
    return cells


def _by_cell(outputs: Array, cells: Cells) -> Array:
    """Darknet lists every cell's classes first, then the confidences, and then the boxes."""
    count, grid = cells.side**2, (cells.side, cells.side)
    ends = np.cumsum([count * cells.classes, count * cells.boxes])
    classes, confidences, boxes = np.split(outputs, ends)
    classes = classes.reshape(*grid, -1)
    boxes = np.c_[boxes.reshape(-1, 4), confidences]
    if not cells.roots:
        boxes[:, 2:4] = np.sqrt(np.maximum(boxes[:, 2:4], 0))
    given_object = softmax(classes) if cells.softmax else classes
    return np.concatenate([boxes.reshape(*grid, -1), given_object], axis=-1)


MODELS = yolo_models("yolov1", head.layers, ("detection",))
