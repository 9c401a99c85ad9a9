"""The one proposal that a lesson follows from step to step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from algorithms.boxes import area, iou
from algorithms.boxes.geometry import box_at
from algorithms.pipeline import Array, Report, Run
from algorithms.pipeline.picture import INPUT
from gui.shell.sheets import Page, PictureCanvas, Sheet, Timeline
from gui.state.actions import Reply
from gui.state.selection import TRUE_BOXES, Corners, Declared, Field, Point, Selection
from gui.views import Boxes, Drag, Layer

PROPOSAL = Field[int | None]("proposal", None)
CLASS = Field[int | None]("class", None)
_BOX = Field[Corners | None]("proposal_box", None)  # To find it again in a new list.
_DRAGGED = Field[Corners | None]("proposal_drag", None)
_GOOD_FIT = 0.7  # IoU


@dataclass(frozen=True)
class Following:
    boxes: Array
    index: int
    dragged: Corners | None
    favourites: Array = field(default_factory=lambda: np.zeros(0, int))  # A click prefers these.

    @property
    def timeline(self) -> Timeline:
        return Timeline(self.index, len(self.boxes), "proposal", self.seek, rate=3)

    def picture(self, caption: str, *layers: Layer, name: str = "picture") -> PictureCanvas:
        marks = *layers, Boxes(self.dragged or [], "truth")
        return PictureCanvas(name, caption, *marks, click=self.click, drag=self.drag)

    def seek(self, index: int) -> Reply:
        box = self.boxes[index] if index < len(self.boxes) else None
        return PROPOSAL.to(index), _BOX.to(box), CLASS.to(None)

    def click(self, point: Point) -> Reply:
        """Take a favourite there, or else the proposal that is centred nearest."""
        if (favourite := box_at(self.boxes[self.favourites], *point)) is not None:
            return self.seek(self.favourites[favourite])
        return self.seek(nearest(centres(self.boxes), point))

    def drag(self, drag: Drag) -> Reply:
        """Take the proposal that fits the dragged box best."""
        best = self.seek(int(iou(self.boxes, drag.box).argmax())) if area(drag.box) else None
        return _DRAGGED.to(None if drag.done else drag.box), best


def centres(boxes: Array) -> Array:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def nearest(points: Array, point: Point | Array) -> int:
    return int(np.hypot(*(points - point).T).argmin())


def _first_object(run: Run, selection: Selection, boxes: Array) -> int:
    """The first box that fits a true box well, or else the first that is not the whole scene."""
    if truth := selection[TRUE_BOXES]:
        fits = iou(run[INPUT].from_original(truth.boxes)[:, None], boxes).max(axis=0) >= _GOOD_FIT
        if fits.any():
            return int(fits.argmax())
    return int(np.argmax(area(boxes) / np.prod(run[INPUT].size) < 1 / 3))


def follow_proposal(
    run: Run, selection: Selection, boxes: Array, default: Callable[[Run], int] | None = None
) -> Following:
    """There must be some `boxes`. `default` gives the one to follow until the user chooses."""
    index, box = selection[PROPOSAL], selection[_BOX]
    if index is None:
        index = default(run) if default else _first_object(run, selection, boxes)
    index = min(index, len(boxes) - 1)
    if box is not None and tuple(boxes[index]) != box:
        index = int(iou(boxes, np.array(box)).argmax())
    return Following(boxes, index, selection[_DRAGGED])


def proposal_page(
    sheet: Callable[[Run, Selection], Sheet],
    thumbnail: Callable[[Run], Sequence[Layer]],
    *fields: Declared,
    related: tuple[str, ...] = (),
) -> Page:
    """A page that follows the proposal, and lets the user choose `fields` too."""
    selection: tuple[Declared, ...] = (PROPOSAL, CLASS, _BOX, _DRAGGED, *fields)
    return Page(sheet, thumbnail, related=related, selection=selection, point_at=_point_at)


def _point_at(run: Run, report: Report) -> Reply:
    proposal = PROPOSAL.to(report.focus["proposal"]) if "proposal" in report.focus else None
    return proposal, CLASS.to(report.focus.get("class")), _BOX.to(None)
