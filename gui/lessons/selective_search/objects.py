"""True boxes for the steps that need some: the user's, or stand-ins until there are any."""

from algorithms.boxes import Detections
from algorithms.boxes.geometry import box_at
from algorithms.pipeline import Run
from algorithms.proposals.inspection import agreed_boxes
from algorithms.proposals.ranking import LABEL
from gui.lessons.common.memo import Memo
from gui.lessons.common.truth import drag_truth
from gui.shell.page import Page, Sheet
from gui.views import Drag
from gui.views.pointer import Point

_MOST = 5  # stand-ins


class Objects:
    """A drag adds a box to the picture's ground truth."""

    def __init__(self, page: Page) -> None:
        self._page, self._stand_ins = page, Memo()

    def with_truth(self, run: Run, sheet: Sheet) -> tuple[Run, bool]:
        """Give a run that has true boxes, if any can be had, and whether they are stand-ins."""
        sheet.facts["prepared"] = run["input"]
        if run["truth"] is not None and len(run["truth"]):
            return run, False
        stand_ins = self._stand_ins.get(run.keys["result"], lambda: _stand_ins(run))
        return run.changed(sources={"truth": stand_ins[:_MOST]}), True

    def drag(self, drag: Drag) -> None:
        drag_truth(self._page, drag, LABEL)

    def remove_drawn(self, point: Point) -> None:
        """Only boxes that were drawn as these pages draw them; others have the result page."""
        truth, prepared = self._page.workspace.truth, self._page.facts.get("prepared")
        if truth.value is not None and truth.edited and prepared:
            index = box_at(prepared.from_original(truth.value.boxes), *point)
            if index is not None and truth.value.labels[index] == LABEL:
                truth.remove(index)


def _stand_ins(run: Run) -> Detections:
    if run.method.models:
        return run["result"].detections
    boxes = agreed_boxes(run["merges"], run["proposals"].detections.boxes)
    return Detections.of(run["input"].to_original(boxes), 1.0, LABEL)
