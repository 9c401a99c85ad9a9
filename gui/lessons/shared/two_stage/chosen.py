"""What the pages show until the user chooses: the best detection, and the proposal behind it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.decoding import decode_offsets
from algorithms.boxes.nms import NMS
from algorithms.boxes.result import RESULT
from algorithms.boxes.scored import THRESHOLD
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.proposals.ranking import PROPOSALS
from algorithms.two_stage.decisions import SCORES
from gui.lessons.shared.proposals.following import CLASS, Following, follow_proposal
from gui.state.selection import TRUE_BOXES, Point, Selection


def _best_scored(run: Run) -> int:
    return int(run[SCORES].scores.max(axis=1).argmax())


def most_improved(selection: Selection, run: Run) -> int:
    """The accepted proposal that its offsets bring the furthest towards an object.

    Without true boxes, the best-scored proposal's corrected box stands for the object.
    """
    scores, best = run[SCORES], _best_scored(run)
    own = scores.offsets[np.arange(len(scores.boxes)), scores.scores.argmax(axis=1)]
    after, truth = decode_offsets(scores.boxes, own), selection[TRUE_BOXES]
    objects = (run[INPUT].from_original(truth.boxes) if truth else after[[best]])[:, None]
    fit = iou(objects, after)
    gain = (fit**2 * (fit - iou(objects, scores.boxes))).max(axis=0)
    gain[scores.scores.max(axis=1) < run[THRESHOLD].floor] = 0
    return int(gain.argmax()) if gain.max() > 0 else best


def follow_scored(
    run: Run, selection: Selection, default: Callable[[Run], int] = _best_scored
) -> Following:
    """Once there are scores, a click on a detected object takes the proposal behind it."""
    following = follow_proposal(run, selection, run[PROPOSALS].detections.boxes, default)
    if run.is_ready(SCORES):
        return replace(following, favourites=run[THRESHOLD].index[run[NMS].kept])
    return following


def chosen_class(run: Run, selection: Selection, proposal: int) -> int:
    scores, chosen = run[SCORES].scores[proposal], selection[CLASS]
    return int(scores.argmax()) if chosen is None else min(chosen, len(scores) - 1)


def example_box(run: Run) -> Array:
    """The best detection, or else the middle of the picture."""
    boxes = run[RESULT].shown.boxes
    return boxes[0] if len(boxes) else np.tile(run[INPUT].size, 2) * (0.25, 0.25, 0.75, 0.75)


def cell_at(point: Point | Array, shape: tuple[int, ...]) -> tuple[int, int]:
    """The row and col of the nearest cell of a grid whose cells are one unit wide."""
    col, row = np.clip(np.floor(point), 0, np.subtract(shape[1::-1], 1)).astype(int).tolist()
    return row, col


def cell_box(row: int, col: int) -> Array:
    return np.array([col, row, col + 1, row + 1], float)
