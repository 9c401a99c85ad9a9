"""Any step's arrays, and the source of the function that computed them."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QSplitter,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from algorithms.debugging.inspection import Summary, summarise
from algorithms.formats.traces import write_array
from algorithms.pipeline import Array, named_arrays
from gui.shell.dialogs import choose_destination
from gui.shell.lesson import lesson_text
from gui.shell.outline import step_behind
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.state.tools import InspectorState
from gui.tools.source_panel import SourcePanel
from gui.views import Axis, Bars, number
from gui.views.array_table import ArrayTable
from gui.views.layout import button, column, control, fill, label, row
from gui.views.plot import PlotView


class Inspector(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.arrays: dict[str, Array] = {}
        self.state = InspectorState()
        self._listing, self._measuring = (workspace.workers.background() for _ in range(2))
        self.steps = control(QComboBox(), "Step", tab_only=False)
        self.steps.activated.connect(lambda: workspace.go_to(self.steps.currentData()))
        self.fields = control(QTreeWidget(), "Arrays", tab_only=False)
        self.fields.setRootIsDecorated(False)
        self.fields.setHeaderLabels(["array", "shape", "type"])
        self.fields.currentItemChanged.connect(self._choose)
        self.about = label(wrap=True)
        self.histogram, self.table = PlotView(), ArrayTable()
        self.save = button("Save as .npy…", self._save)
        self.source = SourcePanel(lambda name: self.set_state(replace(self.state, function=name)))

        detail = column(row((self.about, 1), self.save), (self.histogram, 2), (self.table, 3))
        arrays = QSplitter(Qt.Orientation.Horizontal)
        arrays.addWidget(self.fields)
        arrays.addWidget(detail)
        arrays.setSizes([360, 640])
        self.tabs = QTabWidget()
        self.tabs.addTab(arrays, "Arrays")
        self.tabs.addTab(self.source, "Source")
        self.tabs.currentChanged.connect(lambda tab: self.set_state(replace(self.state, tab=tab)))
        fill(self, column(row(label("Step"), self.steps, None), (self.tabs, 1)), 8)
        workspace.run_changed.connect(self._follow)
        workspace.step_changed.connect(self._follow)

    @property
    def step(self) -> str:
        return step_behind(self.workspace.method, self.workspace.step)

    def set_state(self, state: InspectorState) -> None:
        before, self.state = self.state, state
        self.tabs.setCurrentIndex(state.tab)
        self.source.present(self.workspace.method.step(self.step), state.function)
        if state.array != before.array and self.arrays:
            self._list(self.arrays)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        run, step = self.workspace.run, self.step
        self.steps.clear()
        for name in run.method.step_names:
            self.steps.addItem(f"{name}: {lesson_text(run.method.name).steps[name].title}", name)
        self.steps.setCurrentIndex(self.steps.findData(step))
        self.steps.setMinimumWidth(self.steps.view().sizeHintForColumn(0) + 40)
        self.source.present(run.method.step(step), self.state.function)
        self._list({})
        self.about.setText("Computing…")
        self._listing.submit(lambda: named_arrays(run[step]), self._list, self._failed)

    def _list(self, arrays: dict[str, Array]) -> None:
        self._measuring.cancel()
        self.arrays = arrays
        self.fields.clear()
        self.about.setText("" if arrays else "This step has no arrays.")
        self.save.setEnabled(bool(arrays))
        self.histogram.draw("")
        self.table.present(None)
        items = {}
        for name, array in arrays.items():
            shape = " × ".join(map(str, array.shape)) or "one"
            items[name] = QTreeWidgetItem([name, shape, str(array.dtype)])
        self.fields.addTopLevelItems(list(items.values()))
        for section in (0, 1):
            self.fields.resizeColumnToContents(section)
        if items:
            self.fields.setCurrentItem(items.get(self.state.array) or next(iter(items.values())))

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and item.text(0) in self.arrays:
            self.state = replace(self.state, array=item.text(0))
            array = self.arrays[self.state.array]
            self.table.present(array)
            self._measuring.submit(lambda: summarise(array), self._describe, self._failed)

    def _describe(self, summary: Summary | None) -> None:
        text = f"{self.step}.{self.state.array}"
        if summary is None:
            self.about.setText(text)
            self.histogram.draw("No numbers to count")
            return
        low, high, mean = map(number, (summary.low, summary.high, summary.mean))
        others = f"; {summary.not_finite:,} not finite" if summary.not_finite else ""
        self.about.setText(f"{text}: from {low} to {high}, mean {mean}{others}")
        edges = summary.edges
        bars = Bars((edges[1:] + edges[:-1]) / 2, summary.counts, "kept", width=edges[1] - edges[0])
        self.histogram.draw("Histogram", bars, x=Axis("value"), y=Axis("count", whole=True))

    def _save(self) -> None:
        array, name = self.arrays[self.state.array], f"{self.step}.{self.state.array}.npy"
        if path := choose_destination(self, "Save array", Path(name), "NumPy array (*.npy)"):
            self.workspace.workers.background().submit(
                lambda: write_array(path, array),
                lambda _: self.about.setText(f"Saved {path}"),
                self._failed,
            )

    def _failed(self, error: Exception) -> None:
        self.about.setText(error_text(error))
