"""The values of an array of any size and shape, read only as they scroll into view."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from algorithms.pipeline import Array

Index = QModelIndex | QPersistentModelIndex


class _Values(QAbstractTableModel):
    """The first axis runs down; the others run across, and are named in the header."""

    def __init__(self) -> None:
        super().__init__()
        self.array = np.empty((0, 0))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.array)

    def columnCount(self, parent: Index | None = None) -> int:
        return min(int(np.prod(self.array.shape[1:])), 1_000_000)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        value = self.array[(index.row(), *self._across(index.column()))]
        return f"{value:.6g}" if self.array.dtype.kind == "f" else str(value)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical or section >= self.columnCount():
            return str(section)
        return f"[:, {', '.join(map(str, self._across(section)))}]"

    def _across(self, column: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(column, self.array.shape[1:])))


class ArrayTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Values")
        self._values = _Values()
        self.setModel(self._values)

    def present(self, array: Array | None) -> None:
        self._values.beginResetModel()
        shown = np.empty((0, 0)) if array is None else array
        self._values.array = shown if shown.ndim > 1 else shown.reshape(-1, 1)
        self._values.endResetModel()
