"""Accuracy against time, beside a table of the same points. Choosing in one marks the other."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from gui.tools.history.points import Row, accuracy_plot
from gui.tools.history.tables import plain_table
from gui.views.layout import fill, row
from gui.views.plot import PlotView
from gui.views.pointer import Point
from gui.views.theme import theme


class Chart(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self._texts = "", "", ""
        self.plot, self.table = PlotView(), plain_table("Figures")
        self.plot.on.click = self._choose_near
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.currentCellChanged.connect(self._follow_table)
        fill(self, row((self.plot, 4), (self.table, 3), spacing=8))

    def present(
        self,
        caption: str,
        metric: str,
        columns: Sequence[str],
        rows: Sequence[Row],
        empty: str = "",
    ) -> None:
        """`empty` is shown while no row has a place on the plot."""
        self.rows, self._texts = rows, (caption, metric, empty)
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(rows))
            self.table.setColumnCount(len(columns))
            self.table.setHorizontalHeaderLabels(list(columns))
            self.table.verticalHeader().setMinimumSectionSize(theme.em(1.6))
            for down, each in enumerate(rows):
                for across, text in enumerate(each.cells):
                    self.table.setItem(down, across, item := QTableWidgetItem(text))
                    item.setToolTip(text)
        for across in range(len(columns) - 1):
            self.table.resizeColumnToContents(across)
            self.table.setColumnWidth(across, self.table.columnWidth(across) + theme.em(0.6))
        self._draw()

    def select(self, down: int) -> None:
        if down != self.table.currentRow():
            self.table.setCurrentCell(down, 0)

    def _draw(self) -> None:
        caption, metric, empty = self._texts
        plot = accuracy_plot(caption, metric, self.rows, self.table.currentRow(), empty)
        self.plot.draw(caption, *plot.layers, x=plot.x, y=plot.y)

    def _follow_table(self, down: int) -> None:
        self._draw()
        if down >= 0:
            self.chosen.emit(down)

    def _choose_near(self, place: Point) -> None:
        placed = {down: each.place for down, each in enumerate(self.rows) if each.place}
        if (index := self.plot.nearest(place, list(placed.values()))) is not None:
            self.select(list(placed)[index])
