"""Suppression after grouping. While it has no pair to judge, show who removed the duplicates."""

from dataclasses import replace

import numpy as np

from algorithms.boxes.grouping import GROUPING
from algorithms.boxes.nms import NMS
from algorithms.pipeline import Run
from gui.lessons.shared.nms import NMS_PAGE
from gui.shell.sheets import Canvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, plural, tint
from gui.views.contact_sheet import around


def _sheet(run: Run, selection: Selection) -> Sheet:
    sheet, result, raw = NMS_PAGE.sheet(run, selection), run[NMS], run[GROUPING].raw.boxes
    kept, grouped = result.detections.boxes, result.candidates.boxes
    if not len(kept) or len(run.events(NMS)) > len(kept):
        return sheet
    focus = around(np.asarray(grouped), 0.45)

    def panel(name: str, caption: str, boxes: Boxes) -> Canvas:
        return Canvas(name, caption, picture_of(run, 0.15), boxes, focus=focus, camera="faces")

    layout = Row(
        panel("raw", f"The scan: {plural(len(raw), 'box')}", Boxes(raw[:300], "current", width=1)),
        panel("pair", f"After grouping: {len(grouped)}", Boxes(grouped, width=4)),
        panel("picture", f"After NMS: still {len(kept)}", Boxes(kept, width=4)),
        fixed=True,
    )
    formula = f"No box overlaps another, so NMS suppresses {tint('none', 'kept')}."
    return replace(sheet, layout=layout, formula=formula)


PAGE = replace(NMS_PAGE, sheet=_sheet)
