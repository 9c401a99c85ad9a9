"""A page about training: it shows the objects to learn from, and a drag on it draws another."""

from algorithms.evaluation.labels import ANY_OBJECT
from algorithms.evaluation.targets import Targets
from gui.lessons.common.truth import being_drawn, drag_truth
from gui.shell.page import Page, Selection
from gui.views import Boxes, Drag, Layer, plural

STAND_IN_CAPTION = "No true boxes, so its own stand in, and flatter it. Drag to draw one"


class TargetsPage(Page):
    def draw_truth(self, drag: Drag) -> None:
        drag_truth(self, drag, ANY_OBJECT)


def target_marks(targets: Targets, selection: Selection) -> list[Layer]:
    return [
        Boxes(targets.boxes, "truth", name="stand-in" if targets.stand_ins else "true box"),
        being_drawn(selection),
    ]


def target_caption(targets: Targets) -> str:
    if targets.stand_ins:
        return STAND_IN_CAPTION
    return f"{plural(len(targets.boxes), 'true box')}. Drag to draw another"
