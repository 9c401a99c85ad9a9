"""What became of an object in YOLOv1's grid."""

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.decoding import centre_and_size
from algorithms.boxes.geometry import FOUND_IOU
from algorithms.boxes.scored import lost_detail
from algorithms.one_stage.yolov1.stages import CLASSES, GRID, TENSOR
from algorithms.pipeline import Array, Report, Run


def cell_report(run: Run, box: Array, label: str | None = None) -> Report:
    """Does any box land on the object, and what does the cell with its centre say?"""
    grid, scored = run[GRID], run[CLASSES]
    if scored.note:
        return Report(False, scored.note, parameters=("scale",))
    row, col = grid.slots.cell_under(0, *centre_and_size(box)[0])
    overlaps, cell = iou(scored.boxes, box), row * grid.side + col
    best, count = int(overlaps.argmax()), int((overlaps >= FOUND_IOU).sum())
    own = overlaps.reshape(-1, grid.boxes)[cell].max()
    says = scored.labels[int(np.argmax(run[TENSOR].classes[cell]))]
    reason = (
        f"{count} of the {len(overlaps)} boxes land on it. The cell with its centre, in "
        f"{grid.describe(cell)}, answers for one object only: it says {says}, and its best box "
        f"has an IoU of {own:.2f}."
    )
    margin = float(overlaps[best] - FOUND_IOU)
    return Report(
        count > 0, reason, scored.boxes[best], margin, lost_detail(run), (), {"anchor": best}
    )
