"""Placing, mining and refitting, with the root alone and then with parts."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from algorithms.dpm import latent_lab
from algorithms.dpm.latent_lab import History, Move
from algorithms.dpm.model import Component
from algorithms.dpm.places import centres
from algorithms.learning.lab_data import DATA
from algorithms.learning.latent import CHOOSE, MINE, REFIT
from algorithms.pipeline import Array, Key, Run
from gui.lessons.latent_svm.objective import objective_formula, objective_plot
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.filters import CHOSEN, PART, ROOT, assembled, filter_glyphs
from gui.lessons.shared.training import Gallery, lab_page, model_buttons
from gui.shell.sheets import Canvas, Column, Page, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.state.trained import Trained
from gui.views import Boxes, Later, Layer, Lines, number, tint

CHOSEN_PART = Field[int]("part", 0)
_SHOWN = 3
_CLOSE_UPS = 9
_OBJECTIVE = (
    r"L = \tfrac{1}{2} \|w\|^2 + C \, \Sigma_i \max(0, \, 1 - y_i f(x_i)), \qquad f(x) = "
    r"\max_{z} \; w \cdot \Phi(x, z)"
)
_TRIM = np.array([14, 18])  # pixels that are cut off each side of a figure's picture
_CAPTIONS = {
    CHOOSE: "Place: the filters go where they score best",
    MINE: "Mine: the places stay, and new hard negatives are found",
    REFIT: "Refit: the places stay, and the filters change",
}
DETAIL = Detail("objective", "the objective")


def _filters(component: Component, chosen: int | None = None) -> list[Layer]:
    """The root, and beside it the parts at rest."""
    root = filter_glyphs(component.root, np.r_[0, 0, component.size])
    beside = np.array([component.size[0] + 0.6, 0])
    return [root, *assembled(component, beside, chosen)] if len(component.parts) else [root]


def _restless(first: Array, last: Array) -> Array:
    """Give the figures whose filters move the most, from first to last."""
    travel = np.abs(last - first).sum(axis=(1, 2))
    return np.sort(np.argsort(-travel, kind="stable")[:_SHOWN])


def _in_gallery(gallery: Gallery, boxes: Array, height: int) -> Array:
    """Move the filters' (shown, 1 + parts, 4) boxes onto the figures' tiles."""
    tiles = gallery.boxes[:, None]
    zoom = (tiles[..., 3:] - tiles[..., 1:2]) / height
    return np.tile(tiles[..., :2], 2) + (boxes - np.tile(_TRIM, 2)) * zoom


def _marks(boxes: Array, part: int | None) -> list[Layer]:
    if part is None:
        return [Boxes(boxes[:, 0], ROOT, width=4, name="the window that scores best")]
    return [
        Boxes(boxes[:, 1:].reshape(-1, 4), PART, width=1, opacity=0.3, name="other parts"),
        Boxes(boxes[:, part + 1], CHOSEN, width=5, labels=[f"part {part + 1}"] * len(boxes)),
    ]


def _close_ups(images: Sequence[Array], move: Move, part: int) -> Canvas:
    """What lies under one part in the first few figures."""
    crops = []
    for image, box in zip(images[:_CLOSE_UPS], move.boxes[:, part + 1], strict=False):
        size = np.maximum(box[2:] - box[:2], 1).round().astype(int).tolist()
        crops.append(cv2.getRectSubPix(image, size, centres(box[None])[0].tolist()))
    caption = f"What part {part + 1} finds in {len(crops)} figures"
    return Canvas("found", caption, *Gallery(crops).layers, zoomable=False)


def alternation_page(step: Key[History]) -> Page:
    def thumbnail(run: Run) -> Sequence[Layer]:
        return _filters(run[step].moves[-1].component)

    return lab_page(step, History, partial(_sheet, step), thumbnail, related=(latent_lab.ROOT,))


def _sheet(step: str, run: Run, selection: Selection, result: History) -> Sheet:
    moves, (across, down) = result.moves, _TRIM
    parts = len(moves[0].component.parts)
    given = np.array([each.objects[:1] for each in run[DATA].objects[: len(moves[-1].boxes)]])
    shown = _restless(moves[0].boxes if parts else given, moves[-1].boxes)
    images = [result.examples.images[each][down:-down, across:-across] for each in shown]
    timeline = playhead(selection, step, len(moves), "move", default=-1, rate=1)
    index = timeline.index
    move, last = moves[index], moves[max(index - 1, 0)]
    scores = [f"score {number(each, 2, sign=True)}" for each in move.scores[shown]]
    gallery = Gallery(images, 3, labels=scores if DETAIL.wanted(selection) else ())
    labelled = _in_gallery(gallery, given[shown], len(images[0]))
    start, before, boxes = (
        _in_gallery(gallery, each.boxes[shown], len(images[0])) for each in (moves[0], last, move)
    )
    moved = (before != boxes).any(axis=-1)
    shifts = np.concatenate([centres(before), centres(boxes)], axis=-1)
    part = min(selection[CHOSEN_PART], parts - 1) if parts else None

    def pick(point: Point) -> Reply:
        distances = np.linalg.norm(centres(boxes[:, 1:]) - point, axis=-1)
        return CHOSEN_PART.to(distances.min(axis=0).argmin()) if parts else None

    outcome = "Where the parts settle" if parts else "Each figure's best window, near its label"
    figures = Canvas(
        "figures",
        _CAPTIONS[move.kind] if DETAIL.wanted(selection) or move is not moves[-1] else outcome,
        *gallery.layers,
        *([] if parts else [Boxes(labelled[:, 0], "truth", width=3, name="the box in the label")]),
        *(
            Later("placed", now, before=first)
            for now, first in zip(
                _marks(boxes, part), _marks(start if parts else labelled, part), strict=True
            )
        ),
        Lines(shifts[moved], "tint1", arrows=True, width=3, name="moved" if moved.any() else ""),
        pick=pick,
    )
    caption = "The root, and the parts" if parts else "The filter learnt from them"
    filters = Canvas("filters", caption, *_filters(move.component, part))
    switch = DETAIL.button(selection)
    buttons = Row(switch, (model_buttons(Trained("dpm", result.model(index))), 1))
    changed = (last.boxes != move.boxes).any(axis=(1, 2)).sum()
    formula = (
        f"{tint(len(move.scores), 'kept')} figures ({move.mirrored.sum()} mirrored, "
        f"{tint(changed, 'tint1')} placed anew) against "
        f"{tint(move.negatives, 'rejected')} negatives"
    )
    if DETAIL.wanted(selection):
        objective = objective_plot(moves, timeline, "place")
        panels = Row((figures, 6), (filters, 3 if parts else 2), (objective, 3), fixed=True)
        formula += f"&emsp;{objective_formula(moves, index)}"
        return Sheet(Column(panels, buttons), formula, timeline, latex=_OBJECTIVE)
    beside = filters if part is None else _close_ups(result.examples.images, move, part)
    panels = Row((figures, 3), (beside, 2 if parts else 1), fixed=True)
    return Sheet(Column(panels, buttons), formula, timeline)
