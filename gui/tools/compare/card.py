"""One contender: its method, and its boxes on the picture, coloured by what the others say."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from algorithms.boxes.geometry import box_at
from algorithms.boxes.result import RESULT
from algorithms.evaluation.agreement import NO_BOX, Agreement
from algorithms.pipeline import Array, InputError
from algorithms.pipeline.models import NotFetched
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import tally
from gui.shell.notice import Notice
from gui.shell.sheets import picture_of
from gui.shell.sidebar import list_methods
from gui.state.compare import Contender
from gui.tools.compare.contest import Finished, Outcome
from gui.tools.compare.sheet import differences, marks_of
from gui.tools.compare.wording import describe_problem
from gui.tools.widgets import combo, named, yielding
from gui.views import Boxes, Layer, Picture
from gui.views.canvas import Camera, CanvasView
from gui.views.layout import button, column, fill, label, row
from gui.views.pointer import Point
from gui.views.theme import theme

_GAP = 8  # px
_TRIM = 7  # em of a card's height that are not its picture


class Card(QWidget):
    def __init__(self, letter: str, camera: Camera, fetch: Callable[[NotFetched], None]) -> None:
        super().__init__()
        self.letter, self._fetch = letter, fetch
        self._findings, self._boxes = np.zeros(0, int), np.zeros((0, 4))  # What is on show.
        self.outcome: Outcome | None = None  # Whose boxes are drawn.
        self.methods = yielding(combo(f"Method {letter}"))
        self.methods.setMaxVisibleItems(30)
        self.methods.view().setMinimumWidth(self.methods.maximumWidth())
        self.tune = named(button("Settings", lambda: None), f"Settings of {letter}")
        self.tune.setCheckable(True)
        self.remove = named(button("×", lambda: None, "Remove"), f"Remove {letter}")
        self.differences = yielding(label(style="muted"))
        self.notice, self.canvas = Notice(), CanvasView(camera)
        top = row(label(letter, "title"), (self.methods, 9), None, self.remove, spacing=4)
        settings = row(self.tune, (self.differences, 1))
        fill(self, column(top, settings, self.notice, (self.canvas, 1), spacing=2))

    def introduce(self, contender: Contender) -> None:
        list_methods(self.methods)
        self.methods.setCurrentIndex(self.methods.findData(contender.method))
        changes = ", ".join(differences(contender))
        self.differences.setText(changes or "default settings")
        self.differences.setToolTip(changes)

    def show_waiting(self, caption: str, picture: Array | None) -> None:
        """Without a picture, what is on show stays until there is something newer."""
        self.notice.hide()
        self._findings, self._boxes = self._findings[:0], self._boxes[:0]
        if picture is not None:
            self.outcome = None
        layers = self.canvas.layers if picture is None else [Picture(picture, dim=0.5)]
        self.canvas.draw(caption, *layers)

    def show_outcome(
        self, outcome: Outcome, agreement: Agreement, place: int, chosen: int | None
    ) -> None:
        """`place` is this contender's column in the agreement, and `chosen` a finding."""
        finished = outcome.result
        if isinstance(finished, InputError):
            self.show_waiting("Did not run", outcome.picture.pixels)
            if isinstance(finished, NotFetched):
                fetch = partial(self._fetch, finished)
                self.notice.present(describe_problem(finished), "Fetch…", fetch)
            else:
                self.notice.present(str(finished))
            return
        self.notice.hide()
        self.outcome = outcome
        layers = self._marks(finished, agreement, place)
        if chosen is not None:
            box = self._boxes[self._findings == chosen]
            layers.append(Boxes(box, "current", width=3.5))
        caption = f"Finds {tally(finished.detections)}"
        if not len(finished.detections):
            caption = finished.run.note() or caption
        self.canvas.draw(caption, picture_of(finished.run, dim=0.15), *layers)

    def finding_at(self, point: Point) -> int | None:
        index = box_at(self._boxes, *point)
        return None if index is None else int(self._findings[index])

    def _marks(self, finished: Finished, agreement: Agreement, place: int) -> list[Layer]:
        shown, member = finished.run[RESULT].shown, agreement.members[:, place]
        found, missed = member != NO_BOX, agreement.missed[:, place]
        gaps = finished.run[INPUT].from_original(agreement.boxes[missed])
        self._findings = np.r_[np.flatnonzero(found), np.flatnonzero(missed)]
        self._boxes = np.r_[shown.boxes[member[found]], gaps]
        return marks_of(finished.run, agreement, place)


class Cards(QWidget):
    """Side by side, or two by two where that makes the pictures larger."""

    def __init__(self, cards: Sequence[Card]) -> None:
        super().__init__()
        self._cards, self._count, self._aspect = cards, len(cards), 1.0
        for card in cards:
            card.setParent(self)

    def present(self, count: int, picture: Array) -> None:
        self._count, self._aspect = count, picture.shape[1] / picture.shape[0]
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _cell(self, across: int) -> tuple[int, int]:
        down = math.ceil(self._count / across)
        return (self.width() + _GAP) // across, (self.height() + _GAP) // down

    def _picture_width(self, across: int) -> float:
        width, height = self._cell(across)
        return min(width, (height - theme.em(_TRIM)) * self._aspect)

    def _arrange(self) -> None:
        across = max(self._count, 2, key=self._picture_width)
        width, height = self._cell(across)
        for place, card in enumerate(self._cards):
            card.setVisible(place < self._count)
            down, right = divmod(place, across)
            card.setGeometry(right * width, down * height, width - _GAP, height - _GAP)
