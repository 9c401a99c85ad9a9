"""The bench's window."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from algorithms.formats.annotations import CATALOGUES, find_place, new_place
from algorithms.formats.roles import listing
from algorithms.formats.samples import SAMPLE_SET, is_sample
from algorithms.pipeline import InputError
from gui.shell.frame import Frame
from gui.shell.workspace import Workspace
from gui.state.bench import BenchState
from gui.tools.tuning.accuracy import AccuracyTab
from gui.tools.tuning.following import FollowTab
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker
from gui.tools.tuning.search import SearchTab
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
        self.search = SearchTab(workspace, self.picker, self.job)
        self.follow = FollowTab(workspace, self.picker, self.job)
        self.follow.debugging.connect(lambda: step_aside(self, "the pictures"))
        self.follow.wanted.connect(self._show_following)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.accuracy, "Accuracy and errors")
        self.tabs.addTab(self.sweeps, "Sweep")
        self.tabs.addTab(self.search, "Tune")
        self.tabs.addTab(self.follow, "Against the baseline")
        fill(self, column(self.picker, (self.tabs, 1), self.job, spacing=2), 8)
        self.setAcceptDrops(True)

    @property
    def state(self) -> BenchState:
        parts = self.picker.state, self.accuracy.state, self.sweeps.state
        following = self.follow.enabled.isChecked()
        return BenchState(self.tabs.currentIndex(), *parts, self.search.goal, following)

    def set_state(self, state: BenchState) -> None:
        """It reads the data set again. Running a method on it is left to the user."""
        self.tabs.setCurrentIndex(state.tab)
        self.picker.set_state(state.data)
        self.accuracy.set_state(state.accuracy)
        self.sweeps.set_state(state.sweep)
        self.search.set_goal(state.goal)
        self.follow.enabled.setChecked(state.following)

    def showEvent(self, event: QShowEvent) -> None:
        """Offer the data set of the main window's picture, or else the samples."""
        picture, main = self.workspace.picture, self.parentWidget()
        if isinstance(main, Frame) and self.follow.bar.parent() is self.follow:
            main.add_bar(self.follow.bar)
        if self.picker.state.path is None:
            path = picture.path if picture.chosen else None
            self.job.start("Reading", partial(_data_set_of, path), self.picker.open)
        elif self.picker.dataset is None and not self.job.busy:
            self.picker.reread()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:  # the theme
            self.accuracy.refresh()
            self.sweeps.refresh()
            self.search.refresh()
            self.follow.redraw()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.picker.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def _show_following(self) -> None:
        self.tabs.setCurrentWidget(self.follow)
        self.show()
        self.raise_()
        self.activateWindow()


def _data_set_of(picture: Path | None) -> Path:  # worker thread
    if picture is None or is_sample(picture):
        return SAMPLE_SET
    with suppress(InputError):
        place = find_place(picture) or new_place(picture)
        if place.format in CATALOGUES:
            return place.file
        if place.format == "voc" and not listing(place.file.parent, ".xml"):
            return SAMPLE_SET
    return picture.parent
