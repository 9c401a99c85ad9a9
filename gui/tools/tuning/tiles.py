"""A grid of close-ups from a data set's pictures, which are cut out on a worker."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from algorithms.evaluation.mistakes import CloseUp, close_up
from algorithms.formats.truth import Dataset
from algorithms.pipeline import Array, InputError, checkpoint
from gui.shell.workers import Workers
from gui.views import Boxes, Layer, Picture
from gui.views.layer import View
from gui.views.theme import theme

_SIDE = 200  # px of a close-up, before it is fitted to the screen
_EMPTY = CloseUp(np.zeros((_SIDE, _SIDE), np.uint8), 0.0, np.zeros(4))
Around = tuple[float, ...] | None  # A box, or the whole picture.


@dataclass(frozen=True)
class Tile:
    picture: int  # Its place among the data set's examples.
    around: Around
    marks: Sequence[tuple[Array, str]]  # boxes in pixels of the file, and their role
    remark: str
    label: str = ""


class Tiles(QListWidget):
    chosen = Signal(int)

    def __init__(self, workers: Workers, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMovement(QListWidget.Movement.Static)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._cutting = workers.background()
        self._dataset: Dataset | None = None
        self._cut: Callable[[int, Around], CloseUp] = lambda picture, around: _EMPTY
        self._shown: list[tuple[Tile, CloseUp]] = []
        self._just_ticked = False
        self.itemPressed.connect(lambda _: self._note_tick(False))
        self.itemChanged.connect(lambda _: self._note_tick(True))
        self.itemClicked.connect(self._clicked)
        self.itemActivated.connect(lambda item: self.chosen.emit(self.row(item)))

    @property
    def ticked(self) -> list[int]:
        rows = range(self.count())
        return [row for row in rows if self.item(row).checkState() == Qt.CheckState.Checked]

    def present(
        self, dataset: Dataset, tiles: Sequence[Tile], tickable: bool, then: Callable[[], None]
    ) -> None:
        """The old tiles stay until the new ones are ready. `then` runs once those are on show."""
        if dataset is not self._dataset:
            self.forget()
            self._dataset, self._cut = (
                dataset,
                lru_cache(maxsize=256)(partial(close_up_of, dataset)),
            )
        cut = self._cut

        def adopt(close_ups: list[CloseUp]) -> None:
            self._list(dataset, list(zip(tiles, close_ups, strict=True)), tickable)
            then()

        self._cutting.submit(lambda: [cut(each.picture, each.around) for each in tiles], adopt)

    def forget(self) -> None:
        self._cutting.cancel()
        self._shown = []
        self.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._paint()

    def _note_tick(self, ticked: bool) -> None:
        self._just_ticked = ticked

    def _clicked(self, item: QListWidgetItem) -> None:
        if not self._just_ticked:  # Qt reports a click on the check box as one on the item too.
            self.chosen.emit(self.row(item))

    def _list(self, dataset: Dataset, shown: list[tuple[Tile, CloseUp]], tickable: bool) -> None:
        """Tiles that only gain more behind them keep their ticks, and their place."""
        old, new = ([(t.picture, t.around, t.remark) for t, _ in of] for of in (self._shown, shown))
        was_tickable = (
            self.count() and self.item(0).data(Qt.ItemDataRole.CheckStateRole) is not None
        )
        if old != new[: len(old)] or bool(was_tickable) != tickable:
            self.clear()
        self._shown = shown
        for tile, _ in shown[self.count() :]:
            name = dataset.examples[tile.picture].picture.name
            item = QListWidgetItem(f"{name}\n{tile.remark}", self)
            tip = f"{tile.label} in {name}" if tile.label else name
            item.setToolTip(f"<p>{html.escape(tip)}</p>")
            if tickable:
                item.setCheckState(Qt.CheckState.Unchecked)
        self._paint()

    def _paint(self) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 8
        tickable = self.count() and self.item(0).data(Qt.ItemDataRole.CheckStateRole) is not None
        check_box = theme.em(2) if tickable else 0
        pitch = room // max(room // (theme.em(9.5) + 2 * check_box), 1)
        side = max(pitch - 8 - check_box, 8)
        self.setIconSize(QSize(side, side))
        self.setGridSize(QSize(pitch, side + theme.em(3.2)))
        for row, (tile, view) in enumerate(self._shown):
            self.item(row).setIcon(QIcon(_painted(tile, view, side, self.devicePixelRatioF())))


def close_up_of(dataset: Dataset, picture: int, around: Around) -> CloseUp:  # worker thread
    checkpoint()
    try:
        return close_up(
            dataset.examples[picture], None if around is None else np.array(around), _SIDE
        )
    except InputError:  # Detections can be scored without their pictures. A click says why.
        return _EMPTY


def layers_of(tile: Tile, view: CloseUp) -> list[Layer]:
    return [Picture(view.pixels), *(Boxes(view.placed(at), role) for at, role in tile.marks)]


def _painted(tile: Tile, view: CloseUp, side: int, density: float) -> QPixmap:
    pixmap = QPixmap(QSize(side, side) * density)
    pixmap.setDevicePixelRatio(density)
    with QPainter(pixmap) as painter:
        scale = np.full(2, side / _SIDE)
        View.paint_all(painter, QRectF(0, 0, side, side), scale, np.zeros(2), layers_of(tile, view))
    return pixmap
