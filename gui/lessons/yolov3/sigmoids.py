"""A yes or no for each class, beside what a softmax would make of the same numbers."""

from dataclasses import replace

import numpy as np

from algorithms.networks.layers import softmax
from algorithms.one_stage.yolo.stages import CLASSES, CONFIDENCE, TENSOR
from algorithms.one_stage.yolov3.stages import most_torn
from algorithms.pipeline import Run
from gui.lessons.shared.yolo.cells import TINTS, chosen_box, opening_on
from gui.lessons.shared.yolo.scores import CLASSES_PAGE, class_bars, likeliest
from gui.shell.sheets import Column, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, number, tint


def _sheet(run: Run, selection: Selection) -> Sheet:
    classified, confidence = run[CLASSES], run[CONFIDENCE].objectness
    selection = opening_on(lambda: most_torn(classified, run[CONFIDENCE]), selection)
    chosen, labels = chosen_box(run, selection), classified.labels
    given, logits = classified.given_object[chosen.index], run[TENSOR].numbers[chosen.index, 5:]
    roles, best = dict(zip(likeliest(given), TINTS, strict=False)), int(np.argmax(given))
    picture = PictureCanvas(
        "picture",
        "One box",
        picture_of(run, 0.2),
        Boxes(chosen.cell, "current", width=1, fill=0.4),
        Boxes(classified.boxes[chosen.index], "current", width=3, labels=[chosen.verdict]),
        **chosen.mouse(),
    )
    caption = f"Sigmoids: they add up to {given.sum():.2f}"
    sigmoids = class_bars("classes", caption, labels, given, roles)
    shared = class_bars("softmax", "A softmax would share out 1", labels, softmax(logits), roles)
    formula = (
        f"{labels[best]}: σ({number(logits[best], 2)}) = {tint(number(given[best], 2), 'tint1')}"
        f"&emsp;score = confidence {tint(number(confidence[chosen.index], 2), 'kept')} · "
        f"{tint(number(given[best], 2), 'tint1')} = "
        + tint(number(classified.scores[chosen.index, best], 2), "current")
    )
    left = Column(picture, Row((chosen.shape_slider(), 1), (chosen.level_slider("Grid"), 1)))
    layout = Row((left, 3), (Column(sigmoids, shared), 2))
    return Sheet(layout, formula, chosen.timeline(), facts={"total": given.sum()})


SIGMOIDS_PAGE = replace(CLASSES_PAGE, sheet=_sheet)
