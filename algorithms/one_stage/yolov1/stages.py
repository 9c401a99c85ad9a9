"""YOLOv1's stages. Boxes are numbered by row, then column, then their place in the cell."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centred_boxes
from algorithms.boxes.scored import ScoredBoxes, too_small
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.anchors import Anchors, Level, lay_anchors
from algorithms.one_stage.yolo.files import Model
from algorithms.one_stage.yolo.stages import stretched
from algorithms.one_stage.yolov1.model import layout_of, run_network
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input


@dataclass(frozen=True)
class Grid:
    image: Array  # (rows, cols, 3) RGB: what the network sees
    # The cells' boxes in one list. They are no anchors: each is only its cell, which is one unit.
    slots: Anchors

    @property
    def side(self) -> int:
        """S, in cells."""
        return self.slots.levels[0].rows

    @property
    def boxes(self) -> int:
        """B, in each cell."""
        return len(self.slots.levels[0].shapes)

    @property
    def cell_size(self) -> Array:
        """Width and height, in pixels of the input step's picture."""
        return 1 / self.slots.to_network[:2]

    def cell_box(self, cell: int) -> Array:
        return self.slots.boxes[cell * self.boxes]

    def describe(self, cell: int) -> str:
        row, col = divmod(cell, self.side)
        return f"row {row + 1}, column {col + 1}"


@dataclass(frozen=True)
class Tensor:
    numbers: Array  # (S, S, 5B + C)
    boxes: Array  # (S · S, B, 5) the same by box: x, y, √w, √h and confidence
    classes: Array  # (S · S, C) and by cell: each class's probability, if there is an object


@dataclass(frozen=True)
class Decoded:
    boxes: Array  # (S · S · B, 4) in pixels of the input step's picture, not yet clipped
    confidence: Array  # (S · S · B,)


GRID = Key[Grid]("grid")
TENSOR = Key[Tensor]("tensor")
DECODE = Key[Decoded]("decode")
CLASSES = Key[ScoredBoxes]("classes")


def lay_grid(prepared: Input, model: Model) -> Grid:
    """Stretch the picture to the network's size, whatever its shape, and divide it into cells."""
    layout = layout_of(model)
    level = Level("cells", layout.grid, layout.grid, 1, np.ones((layout.boxes, 2)))
    to_cells = np.tile(np.divide(layout.grid, prepared.size), 2)
    return Grid(stretched(prepared, layout.size), lay_anchors([level], to_cells))


def look_once(grid: Grid, model: Model, *, precision: str = FLOAT32) -> Tensor:
    """The only pass of the network. Everything after it is arithmetic on these numbers."""
    numbers = run_network(model, grid.image, precision)
    boxes, classes = np.split(numbers.reshape(grid.side**2, -1), [5 * grid.boxes], axis=1)
    return Tensor(numbers, boxes.reshape(-1, grid.boxes, 5), classes)


def decode_cells(grid: Grid, tensor: Tensor) -> Decoded:
    """x and y are shares of the cell. w and h are shares of the whole picture, as square roots."""
    rows, cols = np.divmod(np.arange(grid.side**2), grid.side)
    centres = (np.c_[cols, rows][:, None] + tensor.boxes[..., :2]) * grid.cell_size
    sizes = tensor.boxes[..., 2:4] ** 2 * grid.side * grid.cell_size
    return Decoded(centred_boxes(centres, sizes).reshape(-1, 4), tensor.boxes[..., 4].ravel())


def classify_boxes(
    prepared: Input, grid: Grid, tensor: Tensor, decoded: Decoded, model: Model
) -> ScoredBoxes:
    """A box's score for a class is its own confidence times its cell's probability of the class.

    Darknet's outputs are linear, and stray outside 0 to 1. Two negative ones make no score.
    """
    given_object = tensor.classes.repeat(grid.boxes, axis=0)
    scores = np.minimum(np.maximum(decoded.confidence[:, None], 0) * np.maximum(given_object, 0), 1)
    boxes = clip(decoded.boxes, *prepared.size)
    return ScoredBoxes(boxes, model.labels, scores, note=too_small(prepared.size))
