"""The stages that YOLOv3 adds to those of v2."""

from dataclasses import dataclass

import numpy as np

from algorithms.boxes.nms import Suppression
from algorithms.boxes.scored import Accepted
from algorithms.networks.precision import FLOAT32
from algorithms.one_stage.predictions import box_sizes
from algorithms.one_stage.yolo.files import Model
from algorithms.one_stage.yolo.model import Outputs, run_network
from algorithms.one_stage.yolo.stages import Classified, Confidence, Gridded, Tensor, by_anchor
from algorithms.pipeline import Array, Key


@dataclass(frozen=True)
class Finders:
    """Which grid each box over the threshold came from."""

    levels: Array  # (k,) indices into the grid step's scales
    sizes: Array  # (k,) the side of a square of the box's area, in network pixels
    kept: Array  # (k,) bool: did NMS keep it?


ROUTE = Key[Outputs]("route")
SIZES = Key[Finders]("sizes")


def look_at_every_scale(grid: Gridded, model: Model, *, precision: str = FLOAT32) -> Outputs:
    """The only pass of the network. Each finer grid gets the coarser one's map, upsampled."""
    return run_network(model, grid.image, with_routes=True, precision=precision)


def list_numbers(outputs: Outputs, model: Model) -> Tensor:
    """Put the grids' outputs into one list, with a row for each anchor of each cell."""
    return by_anchor(outputs, len(model.labels))


def most_torn(classified: Classified, confidence: Confidence) -> int:
    """Of the surer boxes, give the one whose second class is the likeliest."""
    sure = np.flatnonzero(confidence.objectness >= confidence.objectness.max() / 2)
    runners_up = np.sort(classified.given_object[sure], axis=1)[:, -2:][:, 0]
    return int(sure[runners_up.argmax()])


def sizes_by_grid(grid: Gridded, accepted: Accepted, suppression: Suppression) -> Finders:
    """Trace each box back to its grid. Fine grids have the small anchors, and so small boxes."""
    sizes = box_sizes(accepted.detections.boxes * grid.anchors.to_network)
    kept = np.isin(np.arange(len(sizes)), suppression.kept)
    return Finders(grid.anchors.level_of(accepted.index), sizes, kept)
