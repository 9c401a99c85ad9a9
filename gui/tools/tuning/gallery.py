"""The objects or detections that the chosen part of a view stands for, as close-ups."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from algorithms.evaluation.errors import KINDS
from algorithms.evaluation.mistakes import Mistake, Mistakes
from algorithms.formats.truth import Dataset
from gui.shell.workers import Workers
from gui.tools.tuning.sheets.charts import Listing, shortened
from gui.tools.tuning.tiles import Tile, Tiles
from gui.views import number
from gui.views.controls import Segments
from gui.views.layout import button, column, fill, label, row

_AT_A_TIME = 24
_PROMISE = "The worst errors will be shown here, by kind."


class MistakeGallery(QWidget):
    chosen = Signal(int)  # the place in `listing`
    accepted = Signal(list)  # the ticked Mistakes

    def __init__(self, workers: Workers, choose_kind: Callable[[str], None]) -> None:
        super().__init__()
        self.listing: Listing | None = None  # The one whose tiles are on show.
        self._dataset: Dataset | None = None
        self.kinds = Segments({kind: kind.capitalize() for kind in KINDS}, choose_kind)
        self.about = label(_PROMISE, wrap=True)
        self.list = Tiles(workers, "Worst errors")
        self.list.chosen.connect(self.chosen)
        self.more = button("", self._show_more)
        self.accept = button("Add the ticked ones to the annotation", self._accept)
        self.accept.setObjectName("primary")
        self.list.itemChanged.connect(lambda _: self.accept.setEnabled(bool(self.list.ticked)))
        below = row(self.accept, None, self.more)
        fill(self, column(self.kinds, self.about, (self.list, 1), below))
        self.clear()

    def count(self, by_kind: Mapping[str, Mistakes] | None, chosen: str) -> None:
        """Show the buttons for the kinds of error, or with None hide them."""
        self.kinds.setVisible(by_kind is not None)
        self.kinds.present(chosen)
        for kind, group in (by_kind or {}).items():
            self.kinds.buttons[kind].setText(f"{kind.capitalize()}\n{len(group):,}")

    def present(self, dataset: Dataset, listing: Listing, most: int = _AT_A_TIME) -> None:
        listed, tickable = listing.listed, listing.sheet is None
        tiles = [tile_of(dataset, listed, at) for at in range(min(most, len(listed)))]

        def shown() -> None:
            self.listing, self._dataset = listing, dataset
            advice = "Click one to open it in the debugger." if tiles else "There are none."
            if tiles and listed[0].is_object and len(listed.labels) > 1:
                advice = "Each has the score at which it is found. Click one to debug it."
            self.about.setText(f"{listing.about}.\n{advice}")
            self.more.setText(f"Show more of the {len(listed):,}")
            self.more.setVisible(len(tiles) < len(listed))
            self.accept.setVisible(tickable)
            self.accept.setEnabled(bool(self.list.ticked))

        self.list.present(dataset, tiles, tickable, shown)

    def clear(self) -> None:
        self.listing = self._dataset = None
        self.list.forget()
        self.about.setText(_PROMISE)
        self.more.hide()
        self.accept.hide()
        for kind, each in self.kinds.buttons.items():
            each.setText(kind.capitalize())

    def _show_more(self) -> None:
        if self.listing and self._dataset:
            self.present(self._dataset, self.listing, self.list.count() + 2 * _AT_A_TIME)

    def _accept(self) -> None:
        if self.listing:
            self.accepted.emit([self.listing.listed[row] for row in self.list.ticked])


def tile_of(dataset: Dataset, listed: Mistakes, at: int) -> Tile:
    each = listed[at]
    objects, role = dataset.examples[each.picture].truth.boxes, "current"
    marks = (objects, "truth"), (each.box, role if each.is_object else "rejected")
    remark = _remark(each, shortened(each.label) if len(listed.labels) > 1 else "")
    return Tile(each.picture, tuple(each.box), marks, remark, each.label)


def _remark(mistake: Mistake, name: str) -> str:
    if mistake.score is None:
        return f"{name}, not found" if name else "at no threshold"
    score = number(mistake.score)
    if mistake.is_object:
        return f"{name}, at {score}" if name else f"found at {score}"
    if mistake.overlap is not None:
        return f"{score}, IoU {mistake.overlap:.2f}"
    return f"{name or 'score'} {score}"
