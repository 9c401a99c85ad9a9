"""Drawing a true box with the mouse, on any page."""

from algorithms.boxes import area, clip
from gui.shell.page import Page, Selection
from gui.views import Boxes, Drag


def drag_truth(page: Page, drag: Drag, label: str) -> None:
    """Show the box while it is dragged, and add it to the picture's ground truth at the end."""
    if not page.facts:
        return
    prepared = page.run["input"]
    page.select(truth_drawing=None if drag.done else tuple(drag.box.tolist()))
    box = clip(prepared.to_original(drag.box), *prepared.original_size).round()
    if drag.done and area(box) >= 1:
        page.workspace.truth.add(box, label)


def being_drawn(selection: Selection) -> Boxes:
    return Boxes(selection.get("truth_drawing") or [], "truth")
