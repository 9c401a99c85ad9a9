"""The grid, each cell's boxes, and its one set of classes."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes.decoding import centre_and_size
from algorithms.one_stage.yolov1.stages import CLASSES, DECODE, GRID, TENSOR
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.one_stage.choosing import Chosen, choose
from gui.lessons.shared.yolo.cells import TINTS, cell_lines, centres_panel, square_panel
from gui.lessons.shared.yolo.scores import (
    BELIEVED,
    class_bars,
    class_map,
    weighted_boxes,
)
from gui.shell.sheets import Page, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Later, Layer, Points, number, plural, terms, tint


def chosen_box(run: Run, selection: Selection) -> Chosen:
    return choose(run[GRID].slots, run[CLASSES], selection)


def box_role(place: int) -> str:
    """A cell's first box has one colour through the lesson, and its second another."""
    return TINTS[place % len(TINTS)]


def _grid_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, grid = chosen_box(run, selection), run[GRID]
    to_square = np.tile(np.divide(grid.image.shape[1::-1], run[INPUT].size), 2)
    square = square_panel(chosen, grid.image, to_square, [])
    cells, count = f"{grid.side} × {grid.side}", len(grid.slots.boxes)
    formula = f"{tint(f'{cells} cells', 'current')} × {plural(grid.boxes, 'box')} = {count} boxes"
    layout = Row((centres_panel(run, chosen), 2), (square, 1))
    facts = {"cells": cells, "side": len(grid.image)}
    return Sheet(layout, formula + ", from one pass", chosen.timeline(), ("square",), facts=facts)


def _all_boxes(run: Run) -> list[Layer]:
    return weighted_boxes(run[CLASSES].boxes, run[DECODE].confidence)


def _decode_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, decoded = chosen_box(run, selection), run[DECODE]
    layers: list[Layer] = []
    for at, index in enumerate(chosen.siblings):
        role, box = box_role(at), decoded.boxes[index]
        label = f"box {at + 1}: {number(decoded.confidence[index], 2)}"
        own = Boxes(box, role, width=3, labels=[label])
        layers.append(Later("boxes", own, before=Boxes(chosen.cell, role)))
        layers.append(Later("boxes", Points(centre_and_size(box)[0], role, size=8)))
    picture = PictureCanvas(
        "picture",
        "One cell's boxes, each with its confidence",
        picture_of(run, 0.3),
        cell_lines(chosen),
        Boxes(chosen.cell, "current", fill=0.25),
        *layers,
        **chosen.mouse(),
    )
    caption = f"All {len(decoded.boxes)} boxes"
    every = PictureCanvas("all", caption, picture_of(run, 0.5), *_all_boxes(run), **chosen.mouse())
    place, (width, height) = chosen.place, run[INPUT].size
    numbers = run[TENSOR].boxes[chosen.index // len(chosen.siblings), place.anchor]
    x, y, root_w, root_h = (tint(number(each, 2), box_role(place.anchor)) for each in numbers[:4])
    size = centre_and_size(decoded.boxes[chosen.index])[1]
    formula = terms(
        f"Box {place.anchor + 1}: its centre is {x} across its cell and {y} down",
        f"<br>w = {root_w}² · {width} = {tint(f'{size[0]:.0f} px', 'current')}, "
        f"h = {root_h}² · {height} = {tint(f'{size[1]:.0f} px', 'current')}",
    )
    sure = int((decoded.confidence >= BELIEVED).sum())
    facts = {"each": plural(len(chosen.siblings), "box"), "boxes": len(decoded.boxes), "sure": sure}
    return Sheet(
        Row((picture, 2), (every, 1)), formula, chosen.timeline(), facts=facts | {"least": BELIEVED}
    )


def _class_map(run: Run, chosen: Chosen) -> tuple[list[Layer], dict[int, str]]:
    scores = chosen.anchors.on_level(run[CLASSES].scores, 0).max(axis=(2, 3))
    return class_map(chosen, run[TENSOR].classes.argmax(axis=1).reshape(scores.shape), scores)


def _classes_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.5), *_class_map(run, chosen_box(run, Selection()))[0]]


def _classes_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, scored = chosen_box(run, selection), run[CLASSES]
    layers, roles = _class_map(run, chosen)
    given = run[TENSOR].classes[chosen.index // len(chosen.siblings)]
    best = int(given.argmax())
    scores = [number(each, 2) for each in scored.scores[chosen.siblings, best]]
    labels = [f"{scored.labels[best]} {score}" for score in scores]
    picture = PictureCanvas(
        "picture",
        "Each cell's class: the stronger the colour, the higher its score",
        picture_of(run, 0.4),
        *layers,
        cell_lines(chosen),
        Later("boxes", Boxes(scored.boxes[chosen.siblings], "current", labels=labels)),
        Boxes(chosen.cell, "current", width=3),
        **chosen.mouse(),
    )
    bars = class_bars("classes", "If this cell has an object, it is", scored.labels, given, roles)
    shared = tint(number(given[best], 2), roles.get(best, "neutral"))
    formula = "&emsp;".join(
        f"box {place + 1}: {shared} · {tint(number(run[DECODE].confidence[index], 2), 'kept')} "
        f"= {tint(scores[place], 'current')}"
        for place, index in enumerate(chosen.siblings)
    )
    facts = {"label": scored.labels[best]}
    return Sheet(Row((picture, 2), (bars, 1)), formula, chosen.timeline(), facts=facts)


GRID_PAGE = Page(_grid_sheet, lambda run: [picture_of(run), chosen_box(run, Selection()).grid()])
DECODE_PAGE = Page(_decode_sheet, lambda run: [picture_of(run, 0.45), *_all_boxes(run)])
CLASSES_PAGE = Page(_classes_sheet, _classes_thumbnail)
