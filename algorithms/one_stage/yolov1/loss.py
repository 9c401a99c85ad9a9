"""YOLOv1's training on one picture: who answers for each object, and the paper's equation 3."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Detections, iou
from algorithms.boxes.decoding import centre_and_size
from algorithms.boxes.scored import ScoredBoxes
from algorithms.evaluation.targets import Targets, training_targets
from algorithms.one_stage.anchors import Level
from algorithms.one_stage.yolo.responsibility import responsible_slots, slot_owners
from algorithms.one_stage.yolov1.stages import Decoded, Grid, Tensor
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input

LAMBDA_COORD, LAMBDA_NOOBJ = 5.0, 0.5
TERMS = ("centre", "size", "object", "no object", "class")


@dataclass(frozen=True)
class Responsibility:
    targets: Targets
    cells: Array  # (m,) the cell that holds each object's centre
    learnt: Array  # (m,) bool: False where a larger object has that cell
    boxes: Array  # (m,) of the cell's boxes, the one that overlaps the object most, counted in all
    overlaps: Array  # (m,) that IoU
    note: str = ""


@dataclass(frozen=True)
class Loss:
    by_cell: Array  # (5, S · S) what each cell adds to each of the `TERMS`, with its λ
    wanted: Array  # (m, 5) each object's x, y, √w and √h, and its box's right confidence
    note: str = ""

    @property
    def terms(self) -> Array:
        return self.by_cell.sum(axis=1)


RESPONSIBLE = Key[Responsibility]("responsible")
LOSS = Key[Loss]("loss")


def assign_objects(
    prepared: Input, truth: Detections | None, grid: Grid, decoded: Decoded, scored: ScoredBoxes
) -> Responsibility:
    """The cell with an object's centre answers for it, by whichever box overlaps it more now.

    A cell has one set of classes, so it learns one object, however many have their centres in it.
    """
    targets = training_targets(prepared, truth, scored)
    level = Level("grid", grid.side, grid.side, 1, np.ones((1, 2)))
    in_cells = targets.boxes * grid.slots.to_network
    cells = responsible_slots(level, in_cells)
    learnt = slot_owners(level, in_cells)[cells] == np.arange(len(cells))
    overlaps = iou(decoded.boxes.reshape(-1, grid.boxes, 4)[cells], targets.boxes[:, None])
    boxes = cells * grid.boxes + overlaps.argmax(axis=1)
    return Responsibility(targets, cells, learnt, boxes, overlaps.max(axis=1), targets.note)


def five_terms(
    grid: Grid,
    tensor: Tensor,
    responsible: Responsibility,
    *,
    lambda_coord: float = LAMBDA_COORD,
    lambda_noobj: float = LAMBDA_NOOBJ,
) -> Loss:
    """Sum the squared errors. λ turns the few boxes with an object up, and all the others down."""
    centres, sizes = centre_and_size(responsible.targets.boxes * grid.slots.to_network)
    rows, cols = np.divmod(responsible.cells, grid.side)
    wanted = np.c_[centres - np.c_[cols, rows], np.sqrt(sizes / grid.side), responsible.overlaps]

    learnt = responsible.learnt
    cells, boxes = responsible.cells[learnt], responsible.boxes[learnt]
    errors = (tensor.boxes.reshape(-1, 5)[boxes] - wanted[learnt]) ** 2
    idle = tensor.boxes[..., 4].flatten()
    idle[boxes] = 0
    right_class = responsible.targets.classes[learnt, None] == np.arange(tensor.classes.shape[1])

    by_cell = np.zeros((len(TERMS), grid.side**2))
    centre, size, with_object, no_object, classes = by_cell
    centre[cells] = lambda_coord * errors[:, :2].sum(axis=1)
    size[cells] = lambda_coord * errors[:, 2:4].sum(axis=1)
    with_object[cells] = errors[:, 4]
    no_object[:] = lambda_noobj * (idle**2).reshape(-1, grid.boxes).sum(axis=1)
    classes[cells] = ((tensor.classes[cells] - right_class) ** 2).sum(axis=1)
    return Loss(by_cell, wanted, responsible.note)
