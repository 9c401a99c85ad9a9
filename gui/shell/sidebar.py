"""What to run on which picture; below that, the parameters and the debugger."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QTabWidget, QWidget

from algorithms.formats.downloads import describe_size
from algorithms.pipeline.models import MODEL
from algorithms.registry import method_names
from gui.shell.baseline_bar import BaselineBar
from gui.shell.files import Files
from gui.shell.lesson import lesson_title
from gui.shell.memory import Remembered
from gui.shell.parameters import ParameterPanel
from gui.shell.workspace import Workspace
from gui.views.layout import button, column, control, fill, row
from gui.views.theme import theme


def _chooser(name: str) -> QComboBox:
    box = control(QComboBox(), name)
    box.setToolTip(name)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    box.setMaxVisibleItems(30)
    return box


def list_methods(box: QComboBox, *, labs: bool = False) -> None:
    """Add those that it lacks: a user's own may be loaded at any time."""
    for name in method_names(labs=labs):
        if box.findData(name) < 0:
            box.addItem(lesson_title(name), name)


class Sidebar(QWidget):
    def __init__(self, workspace: Workspace, files: Files) -> None:
        super().__init__()
        self.workspace, self._files = workspace, files
        self.methods, self.models = _chooser("Method"), _chooser("Model")
        list_methods(self.methods, labs=True)
        self.methods.activated.connect(lambda: workspace.open(method=self.methods.currentData()))
        self.models.activated.connect(self._choose_model)
        self.baseline, self.parameters = BaselineBar(workspace), ParameterPanel(workspace)
        self.tabs = control(QTabWidget(usesScrollButtons=False), "Side panel")
        self.tabs.addTab(column(self.baseline, (self.parameters, 1), spacing=2), "Parameters")
        pictures = row(
            button("Open…", files.choose_picture, "Open a picture; or drop or paste one"),
            button("Samples…", files.choose_sample),
        )
        fill(self, column(self.methods, self.models, pictures, (self.tabs, 1)))
        self._listed: tuple[str, str] | None = None
        workspace.run_changed.connect(self._follow)
        workspace.open_failed.connect(self._relist)
        workspace.code_loaded.connect(self._relist)

    def restyle(self) -> None:
        self.setFixedWidth(theme.em(19.5))
        self.methods.setStyleSheet(f"font-weight: bold; font-size: {theme.em(1.15)}px")
        self.methods.setMinimumHeight(theme.em(2.4))
        self.baseline.restyle()
        self.parameters.restyle()

    def _follow(self) -> None:
        run = self.workspace.run
        if (run.method.name, run.sources[MODEL].name if run.method.models else "") != self._listed:
            self._relist()

    def _relist(self) -> None:
        if not self.workspace.ready:
            return
        method = self.workspace.method
        current = self.workspace.run.sources[MODEL].name if method.models else ""
        self._listed = method.name, current
        list_methods(self.methods, labs=True)
        self.methods.setCurrentIndex(self.methods.findData(method.name))
        self.models.clear()
        self.models.setVisible(method.models is not None)
        for entry in method.models.entries() if method.models else ():
            size = sum(each.download.size for each in entry.missing if each.download)
            cost = f"  (fetch {describe_size(size)})" if size else ""
            self.models.addItem(f"Model: {entry.name}{cost}", entry.name)
            self.models.setItemData(
                self.models.count() - 1, entry.description, Qt.ItemDataRole.ToolTipRole
            )
        remembered, kind = Remembered(), f"models/{method.name}"
        if current and self.models.findData(current) < 0:
            self.models.addItem(f"Model: {Path(current).name}", current)
            remembered.add_recent(Path(current).absolute(), kind)
        for path in remembered.recent_files(kind):
            if path.exists() and path != Path(current).absolute():
                self.models.addItem(f"Model: {path.name}", str(path))
        self.models.addItem("Your own file…", "")
        self.models.setCurrentIndex(self.models.findData(current))
        self.models.view().setMinimumWidth(self.models.view().sizeHintForColumn(0) + 20)

    def _choose_model(self) -> None:
        if name := self.models.currentData():
            self.workspace.open(model=name)
        else:
            self._relist()
            self._files.choose_model()
