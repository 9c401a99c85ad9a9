"""The tools that have a window of their own."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from algorithms.pipeline import InputError
from gui.shell.workspace import Workspace
from gui.tools.export.actions import copy_widget, save_widget


@dataclass(frozen=True)
class Tool:
    title: str
    shortcut: str
    module: str  # Imported on first use.
    widget: str  # A QWidget class that takes the workspace.
    figure: bool = False  # Is a picture of it worth a slide?
    scene: str = ""  # What it adds to a lecture, if anything.

    def build(self, workspace: Workspace, parent: QWidget) -> QWidget:
        widget: QWidget = getattr(import_module(self.module), self.widget)(workspace)
        widget.setParent(parent, Qt.WindowType.Window)
        widget.setWindowTitle(self.title)
        widget.resize(parent.size() * 0.88)
        for keys in ("Esc", "Ctrl+W"):
            QShortcut(QKeySequence(keys), widget, widget.close)
        if self.figure:
            QShortcut(QKeySequence.StandardKey.Copy, widget, partial(copy_widget, widget))
            QShortcut(
                QKeySequence("Ctrl+Shift+E"), widget, partial(self._export, workspace, widget)
            )
        return widget

    def _export(self, workspace: Workspace, widget: QWidget) -> None:
        try:
            save_widget(widget, self.title)
        except InputError as error:
            workspace.message.emit(str(error))


CHECKER = Tool("Check my code", "Ctrl+Shift+K", "gui.tools.check.checker", "Checker")
VIDEO = Tool(
    "Video over time",
    "Ctrl+Shift+V",
    "gui.tools.video.window",
    "VideoTool",
    figure=True,
    scene="the stretch of video",
)
TOOLS = (
    Tool("Inspect arrays and source", "Ctrl+I", "gui.tools.inspector", "Inspector"),
    Tool(
        "Tuning bench",
        "Ctrl+E",
        "gui.tools.tuning.bench",
        "Bench",
        figure=True,
        scene="the bench's chart",
    ),
    CHECKER,
    VIDEO,
    Tool("Teach it my object", "Ctrl+Shift+T", "gui.tools.teach.teacher", "Teacher"),
    Tool(
        "Compare methods",
        "Ctrl+J",
        "gui.tools.compare.window",
        "Compare",
        figure=True,
        scene="the comparison",
    ),
    Tool(
        "Diagnose an ONNX model",
        "Ctrl+Shift+D",
        "gui.tools.diagnose.window",
        "Diagnoser",
        figure=True,
    ),
    Tool(
        "History",
        "Ctrl+Shift+H",
        "gui.tools.history.window",
        "History",
        figure=True,
        scene="History's page",
    ),
)
