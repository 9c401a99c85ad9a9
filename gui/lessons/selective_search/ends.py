"""The first and last pages. Thousands of proposals would bury the picture, so few are drawn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes import FOUND_IOU
from algorithms.boxes.result import RESULT
from algorithms.pipeline import Run
from algorithms.proposals.inspection import closest_boxes
from algorithms.proposals.recall import RECALL
from gui.lessons.shared.input import INPUT_PAGE
from gui.lessons.shared.proposals.ranking import faint
from gui.lessons.shared.result import MODE, RESULT_PAGE
from gui.lessons.shared.truth import being_drawn
from gui.shell.sheets import Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Layer, plural, tint
from gui.views.formula import duration

_DRAWN = 9


def _input_sheet(run: Run, selection: Selection) -> Sheet:
    sheet, boxes = INPUT_PAGE.sheet(run, selection), run[RESULT].shown.boxes
    picture, first = sheet.panels["picture"], boxes[:_DRAWN]
    picture.caption = f"What the search sees. It makes {plural(len(boxes), 'proposal')}"
    picture.layers = picture_of(run), Boxes(first, width=1.5, name=f"the first {len(first)}")
    return sheet


def _result_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run), Boxes(run[RESULT].shown.boxes[:_DRAWN])]


def _result_sheet(run: Run, selection: Selection) -> Sheet:
    sheet = RESULT_PAGE.sheet(run, selection)
    boxes, objects = run[RESULT].shown.boxes, run[RECALL].objects
    if not len(boxes):
        return sheet
    assert sheet.timeline
    index, picture = sheet.timeline.index, sheet.panels["picture"]
    marks = [Boxes(boxes, "neutral", width=1, opacity=faint(len(boxes)), name="all proposals")]
    proposals = tint(plural(len(boxes), "proposal"), "neutral")
    formula = f"{proposals} in {duration(run.total_seconds())}"
    if len(objects):
        best, overlaps = closest_boxes(boxes, objects)
        labels = [f"IoU {overlap:.2f}" for overlap in overlaps]
        marks.append(Boxes(boxes[best], labels=labels, name="the best on each object"))
        marks.append(Boxes(objects, "truth", name="ground truth"))
        found = tint(np.sum(overlaps >= FOUND_IOU), "kept")
        formula += f", which find {found} of {plural(len(objects), 'object')}"
    else:
        first = index // _DRAWN * _DRAWN
        marks.append(Boxes(boxes[first : first + _DRAWN], name="those on the right"))
    marks.append(Boxes(boxes[index], "current", width=3))
    picture.layers = picture_of(run), *marks, being_drawn(selection)
    if selection[MODE] != "truth":
        picture.caption = "Drag around an object to ask whether it is proposed"
    return replace(sheet, formula=formula, facts={"boxes": plural(len(boxes), "box")}, latex="")


FIRST_PAGE = replace(INPUT_PAGE, sheet=_input_sheet)
LAST_PAGE = replace(RESULT_PAGE, sheet=_result_sheet, thumbnail=_result_thumbnail)
