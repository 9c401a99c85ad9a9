"""How the ideas evolved. Each cell opens the step that shows it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from gui.shell.links import describe_link
from gui.tools.history.content import Cell, Table
from gui.tools.widgets import named, yielding
from gui.views.controls import Segments
from gui.views.layout import column, fill, label, row
from gui.views.theme import theme

_INVITATION = "Click any cell to see it at work."


def plain_table(name: str) -> QTableWidget:
    """One to read and choose from, not to edit."""
    table = named(QTableWidget(), name)
    table.setFrameShape(QTableWidget.Shape.NoFrame)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.horizontalHeader().setHighlightSections(False)
    table.verticalHeader().setHighlightSections(False)
    return table


class Tables(QWidget):
    def __init__(
        self,
        tables: Mapping[str, Table],
        follow: Callable[[str], None],
        choose: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._tables = tables
        self.table = next(iter(tables.values()))
        self.choices = Segments({name: name for name in tables}, choose)
        self.about, self.target = yielding(label(style="body")), yielding(label(style="try"))
        self.grid = plain_table("Ideas")
        self.grid.setMouseTracking(True)
        self.grid.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for header in (self.grid.horizontalHeader(), self.grid.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.cellEntered.connect(self._announce)
        for signal in (self.grid.cellClicked, self.grid.cellActivated):
            signal.connect(lambda down, across: follow(self._cell(down, across).link))
        top = row(self.choices, (self.about, 1), spacing=12)
        fill(self, column(top, (self.grid, 1), self.target), 6)

    def refresh(self) -> None:
        table = self.table
        self.about.setText(table.about)
        self.target.setText(_INVITATION)
        self.grid.clear()
        self.grid.setRowCount(len(table.rows))
        self.grid.setColumnCount(len(table.columns))
        self.grid.setVerticalHeaderLabels(list(table.rows))
        self.grid.setHorizontalHeaderLabels(table.columns)
        for down, cells in enumerate(table.rows.values()):
            for across, cell in enumerate(cells):
                item = QTableWidgetItem(cell.text)
                item.setFont(theme.font(bold=cell.stressed))
                item.setForeground(QColor(theme.ink("text" if cell.stressed else "muted")))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.grid.setItem(down, across, item)

    def present(self, name: str) -> None:
        name = name if name in self._tables else next(iter(self._tables))
        self.choices.present(name)
        if self.table is not self._tables[name]:
            self.table = self._tables[name]
            self.refresh()

    def _cell(self, down: int, across: int) -> Cell:
        return list(self.table.rows.values())[down][across]

    def _announce(self, down: int, across: int) -> None:
        self.grid.setCurrentCell(down, across)
        self.target.setText(f"Click to open {describe_link(self._cell(down, across).link)}")
