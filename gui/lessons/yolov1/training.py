"""Training on this picture: which cell answers for each object, and the five terms of the loss."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centre_and_size
from algorithms.one_stage.yolov1.loss import LOSS, RESPONSIBLE, TERMS
from algorithms.one_stage.yolov1.stages import CLASSES, DECODE, GRID
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.truth import DRAWING, asking_for_truth, being_drawn, drag_truth
from gui.lessons.shared.yolo.cells import cell_lines
from gui.lessons.yolov1.cells import chosen_box
from gui.shell.sheets import Canvas, Page, PictureCanvas, Row, Sheet, on_box, picture_of, playhead
from gui.state.selection import Selection
from gui.views import Axis, Boxes, HeatMap, Later, Layer, Points, number, plural, terms, tint
from gui.views.contact_sheet import around

_TERM_ROLES = ("tint1", "tint2", "tint3", "neutral", "tint4")


def _lines(run: Run) -> Layer:
    return cell_lines(chosen_box(run, Selection()))


def _cells(run: Run) -> Array:
    return np.reshape([run[GRID].cell_box(cell) for cell in run[RESPONSIBLE].cells], (-1, 4))


def _objects(run: Run, among: Array) -> list[Layer]:
    """Some true boxes with their centres, by whether their cell learns them."""
    responsible, layers = run[RESPONSIBLE], list[Layer]()
    kinds = (responsible.learnt, "truth", "learnt"), (~responsible.learnt, "rejected", "left out")
    for which, role, name in kinds:
        boxes = responsible.targets.boxes[which & among]
        layers.append(Boxes(boxes, role, name=name if len(boxes) else ""))
        layers.append(Points(centre_and_size(boxes)[0], role, size=9))
    return layers


def _responsible_thumbnail(run: Run) -> Sequence[Layer]:
    boxes = run[RESPONSIBLE].targets.boxes
    return [picture_of(run, 0.3), Boxes(_cells(run), width=0, fill=0.7), Boxes(boxes, "truth")]


def _responsible_sheet(run: Run, selection: Selection) -> Sheet:
    responsible, grid = run[RESPONSIBLE], run[GRID]
    objects, cells, learnt = responsible.targets.boxes, _cells(run), responsible.learnt
    if not len(objects):
        return asking_for_truth(run, selection)
    first_lost = int(learnt.argmin())
    timeline = playhead(selection, RESPONSIBLE, len(objects), "object", default=first_lost, rate=1)
    now = timeline.index
    sharing = responsible.cells == responsible.cells[now]
    picture = PictureCanvas(
        "picture",
        f"{plural(len(objects), 'true box')}, and their cells. Drag to draw another",
        picture_of(run, 0.35),
        _lines(run),
        Later("cells", Boxes(cells, width=0, fill=0.5, name="responsible"), Boxes(objects)),
        *_objects(run, np.ones(len(objects), bool)),
        Boxes(cells[now], "current", width=3),
        being_drawn(selection),
        click=on_box(objects, timeline.seek),
        drag=partial(drag_truth, run),
    )
    teacher = int(np.argmax(sharing & learnt))
    close_up = Canvas(
        "close_up",
        f"{plural(int(sharing.sum()), 'centre')} in this cell",
        picture_of(run, 0.25),
        Boxes(cells[now], "current", width=3, fill=0.15),
        *_objects(run, sharing),
        Boxes(run[DECODE].boxes[responsible.boxes[teacher]], name="its box"),
        focus=clip(around(np.vstack([objects[sharing], cells[now]]), 0.1), *run[INPUT].size),
    )
    lost, place = int((~learnt).sum()), grid.describe(responsible.cells[now])
    label = run[CLASSES].labels[responsible.targets.classes[now]]
    if learnt[now]:
        box = f"box {responsible.boxes[now] % grid.boxes + 1}"
        fate = f"{tint(box, 'kept')} answers, with IoU {number(responsible.overlaps[now], 2)}"
    else:
        fate = f"{tint('left out', 'rejected')}, as a larger object has that cell"
    formula = f"This {tint(label, 'current')} has its centre in {place}: {fate}"
    facts = {"objects": plural(len(objects), "object"), "lost": lost, "count": len(objects)}
    return Sheet(Row((picture, 2), (close_up, 1)), formula, timeline, facts=facts)


def _loss_map(run: Run, values: Array, opacity: float) -> HeatMap:
    side, top = run[GRID].side, max(float(run[LOSS].by_cell.max()), 1e-6)
    extent = (0, 0, *run[INPUT].size)
    by_cell = values.reshape(side, side)
    return HeatMap(by_cell, extent, levels=(0, top), opacity=opacity, numbers=False, name="loss")


def _loss_sheet(run: Run, selection: Selection) -> Sheet:
    responsible, loss = run[RESPONSIBLE], run[LOSS]
    if not len(responsible.cells):
        return asking_for_truth(run, selection)
    sums = loss.terms
    timeline = playhead(selection, LOSS, len(TERMS), "term", default=int(sums.argmax()), rate=0.7)
    now, learnt = timeline.index, responsible.learnt
    picture = PictureCanvas(
        "picture",
        f"What each cell adds to the term “{TERMS[now]}”",
        picture_of(run, 0.4),
        _loss_map(run, loss.by_cell[now], 0.9),
        _lines(run),
        Boxes(responsible.targets.boxes[learnt], "truth", name="true box"),
        Boxes(run[DECODE].boxes[responsible.boxes[learnt]], name="responsible box"),
        being_drawn(selection),
        drag=partial(drag_truth, run),
    )
    bars = [
        (f"{name} {number(total, 2)}", total, role)
        for name, total, role in zip(TERMS, sums, _TERM_ROLES, strict=True)
    ]
    across = Axis("", (0, max(1.05 * sums.max(), 0.01)))
    mark = Boxes((0, -now - 0.92, sums[now], -now - 0.62), "current", width=3)
    plot = named_bars(
        "terms", "The five terms. Click one", bars, across, mark, choose=timeline.seek
    )
    first, *others = (tint(text, role) for text, _, role in bars)
    total = f" = {tint(number(sums.sum(), 2), 'current')}"
    formula = terms(first, *(f" + {each}" for each in others), total)
    facts = {"total": sums.sum(), "largest": TERMS[int(sums.argmax())]}
    return Sheet(Row((picture, 3), (plot, 2)), formula, timeline, facts=facts)


def _loss_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.4), _loss_map(run, run[LOSS].by_cell.max(axis=0), 0.9)]


RESPONSIBLE_PAGE = Page(_responsible_sheet, _responsible_thumbnail, selection=(DRAWING,))
LOSS_PAGE = Page(_loss_sheet, _loss_thumbnail, selection=(DRAWING,))
