"""Placing, mining and refitting, with the root alone and then with parts."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.dpm import latent_lab
from algorithms.dpm.latent_lab import History, Move
from algorithms.dpm.model import Component
from algorithms.dpm.places import centres
from algorithms.learning.latent import CHOOSE, MINE, REFIT
from algorithms.pipeline import Array, Key, Run
from gui.lessons.latent_svm.objective import objective_formula, objective_plot
from gui.lessons.shared.filters import CHOSEN, PART, ROOT, assembled, filter_glyphs
from gui.lessons.shared.training import Gallery, lab_page, model_buttons
from gui.shell.sheets import Canvas, Column, Page, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.state.trained import Trained
from gui.views import Boxes, Later, Layer, Lines, number, tint

CHOSEN_PART = Field[int]("part", 0)
_SHOWN = 3
_TRIM = np.array([14, 18])  # pixels that are cut off each side of a figure's picture
_CAPTIONS = {
    CHOOSE: "Place: the filters go where they score best",
    MINE: "Mine: the places stay, and new hard negatives are found",
    REFIT: "Refit: the places stay, and the filters change",
}


def _filters(component: Component, chosen: int | None = None) -> list[Layer]:
    """The root, and beside it the parts at rest."""
    root = filter_glyphs(component.root, np.r_[0, 0, component.size])
    beside = np.array([component.size[0] + 0.6, 0])
    return [root, *assembled(component, beside, chosen)] if len(component.parts) else [root]


def _restless(moves: Sequence[Move]) -> Array:
    """Give the figures whose filters move the most, from first to last."""
    travel = np.abs(moves[-1].boxes - moves[0].boxes).sum(axis=(1, 2))
    return np.sort(np.argsort(-travel, kind="stable")[:_SHOWN])


def _in_gallery(gallery: Gallery, boxes: Array, height: int) -> Array:
    """Move the filters' (shown, 1 + parts, 4) boxes onto the figures' tiles."""
    tiles = gallery.boxes[:, None]
    zoom = (tiles[..., 3:] - tiles[..., 1:2]) / height
    return np.tile(tiles[..., :2], 2) + (boxes - np.tile(_TRIM, 2)) * zoom


def _marks(boxes: Array, part: int | None) -> list[Layer]:
    return [
        Boxes(boxes[:, 0], ROOT, name="root"),
        Boxes(boxes[:, 1:].reshape(-1, 4), PART, width=1.5, name="" if part is None else "part"),
        Boxes([] if part is None else boxes[:, part + 1], CHOSEN, width=3),
    ]


def alternation_page(step: Key[History]) -> Page:
    def thumbnail(run: Run) -> Sequence[Layer]:
        return _filters(run[step].moves[-1].component)

    return lab_page(step, History, partial(_sheet, step), thumbnail, related=(latent_lab.ROOT,))


def _sheet(step: str, run: Run, selection: Selection, result: History) -> Sheet:
    moves, shown, (across, down) = result.moves, _restless(result.moves), _TRIM
    images = [result.examples.images[each][down:-down, across:-across] for each in shown]
    timeline = playhead(selection, step, len(moves), "move", default=-1, rate=1)
    index = timeline.index
    move, last = moves[index], moves[max(index - 1, 0)]
    gallery = Gallery(images, 3, labels=[number(s, 2, sign=True) for s in move.scores[shown]])
    start, before, boxes = (
        _in_gallery(gallery, each.boxes[shown], len(images[0])) for each in (moves[0], last, move)
    )
    moved = (before != boxes).any(axis=-1)
    shifts = np.concatenate([centres(before), centres(boxes)], axis=-1)
    parts = len(move.component.parts)
    part = min(selection[CHOSEN_PART], parts - 1) if parts else None

    def pick(point: Point) -> Reply:
        distances = np.linalg.norm(centres(boxes[:, 1:]) - point, axis=-1)
        return CHOSEN_PART.to(distances.min(axis=0).argmin()) if parts else None

    figures = Canvas(
        "figures",
        _CAPTIONS[move.kind],
        *gallery.layers,
        *(
            Later("placed", now, before=first)
            for now, first in zip(_marks(boxes, part), _marks(start, part), strict=True)
        ),
        Lines(shifts[moved], "tint1", arrows=True, width=3, name="moved" if moved.any() else ""),
        pick=pick,
    )
    caption = "The root, and the parts" if parts else "The root filter"
    filters = Canvas("filters", caption, *_filters(move.component, part))
    objective = objective_plot(moves, timeline, "place")
    panels = Row((figures, 6), (filters, 3 if parts else 2), (objective, 3), fixed=True)
    buttons = model_buttons(Trained("dpm", result.model(index)))
    changed = (last.boxes != move.boxes).any(axis=(1, 2)).sum()
    formula = (
        f"{tint(len(move.scores), 'kept')} figures ({move.mirrored.sum()} mirrored, "
        f"{tint(changed, 'tint1')} placed anew) against "
        f"{tint(move.negatives, 'rejected')} negatives&emsp;{objective_formula(moves, index)}"
    )
    return Sheet(Column(panels, buttons), formula, timeline)
