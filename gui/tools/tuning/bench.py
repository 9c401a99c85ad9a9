"""The bench's window."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from algorithms.formats.datasets import annotation_for
from algorithms.formats.pictures import pictures_in
from algorithms.pipeline import InputError
from gui.shell.workspace import Workspace
from gui.tools.tuning.accuracy import AccuracyTab
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker
from gui.tools.tuning.sweeps import SweepTab
from gui.tools.widgets import step_aside
from gui.views.layout import column, fill


class Bench(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.job = JobBar(workspace.workers)
        self.picker = DatasetPicker(workspace, self.job)
        self.accuracy = AccuracyTab(workspace, self.picker, self.job)
        self.accuracy.debugging.connect(lambda: step_aside(self, "the errors"))
        self.sweeps = SweepTab(workspace, self.picker, self.job)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.accuracy, "Accuracy and errors")
        self.tabs.addTab(self.sweeps, "Sweep")
        fill(self, column(self.picker, (self.tabs, 1), self.job, spacing=2), 8)
        self.setAcceptDrops(True)

    def showEvent(self, event: QShowEvent) -> None:
        """The main window's picture suggests its folder, if that has labels."""
        path = self.workspace.picture.path
        if (
            self.picker.dataset is None
            and path
            and self.workspace.picture.chosen
            and _is_labelled(path)
        ):
            self.picker.open(path.parent)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:  # the theme
            self.accuracy.refresh()
            self.sweeps.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.picker.open(Path(event.mimeData().urls()[0].toLocalFile()))


def _is_labelled(picture: Path) -> bool:
    """Has it, or one of the first pictures in its folder, an annotation?"""
    with suppress(InputError):
        return any(map(annotation_for, [picture, *pictures_in(picture.parent)[:50]]))
    return False
