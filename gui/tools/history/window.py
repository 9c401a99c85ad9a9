"""The history's window."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QTabWidget, QWidget

from gui.shell.links import request_for
from gui.shell.workspace import Workspace
from gui.state.tools import HistoryState
from gui.tools.history.content import read_history
from gui.tools.history.measured import Ours
from gui.tools.history.published import Published
from gui.tools.history.tables import Tables
from gui.tools.history.timeline import Timeline
from gui.tools.widgets import step_aside
from gui.views.layout import fill, scrolling


class History(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        content, follow = read_history(), partial(self._follow, workspace)
        self.state = HistoryState()
        self.timeline = Timeline(content.entries, follow, self._choose_entry)
        self.tables = Tables(content.tables, follow, self._choose_table)
        self.published = Published(content.benchmarks, self._choose_figure)
        self.ours = Ours(workspace, content, self._choose_model)
        self.tabs = QTabWidget()
        area = scrolling(QScrollArea())
        area.setWidget(self.timeline)
        self.tabs.addTab(area, "Timeline")
        self.tabs.addTab(self.tables, "How the ideas evolved")
        self.tabs.addTab(self.published, "Accuracy and speed: published")
        self.tabs.addTab(self.ours, "Accuracy and speed: ours")
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding: 5px 14px; }")
        self.tabs.currentChanged.connect(lambda tab: self.set_state(replace(self.state, tab=tab)))
        fill(self, self.tabs, 6)
        self.set_state(self.state)

    def set_state(self, state: HistoryState) -> None:
        self.state = state
        self.timeline.present(state.entry)
        self.tables.present(state.table)
        self.published.present(state.benchmark, state.figure)
        self.ours.present(state.measure, state.model)
        self.tabs.setCurrentIndex(state.tab)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():  # the theme, or its type
            QTimer.singleShot(0, self, self._refresh)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.ours.job.cancel()

    def _follow(self, workspace: Workspace, link: str) -> None:
        """The tool stays until the lesson is there: the user may yet decline to fetch its model."""
        workspace.request(request_for(link, then=lambda: step_aside(self, "the story")))

    def _choose_entry(self, entry: str) -> None:
        self.set_state(replace(self.state, entry=entry))

    def _choose_table(self, table: str) -> None:
        self.set_state(replace(self.state, table=table))

    def _choose_figure(self, benchmark: str, figure: int) -> None:
        self.set_state(replace(self.state, benchmark=benchmark, figure=figure))

    def _choose_model(self, measure: str, model: int) -> None:
        self.set_state(replace(self.state, measure=measure, model=model))

    def _refresh(self) -> None:
        for tab in (self.timeline, self.tables, self.published, self.ours):
            tab.refresh()
