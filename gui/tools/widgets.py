"""Small parts of the tools' windows."""

from typing import TypeVar

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QMainWindow, QSizePolicy, QWidget

Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """Name a widget for screen readers."""
    widget.setAccessibleName(name)
    return widget


def yielding(widget: Widget) -> Widget:
    """Its text, which may be the user's and very long, never makes the window wider."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def monospaced(widget: Widget) -> Widget:
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    widget.setStyleSheet(f"font-family: '{fixed}'")
    return widget


def combo(name: str) -> QComboBox:
    """A choice that is as wide as its options, up to a limit."""
    widget = named(QComboBox(), name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    widget.setMaximumWidth(260)
    return widget


def step_aside(tool: QWidget, way_back: str) -> None:
    """Most desktops keep a tool above its main window. It comes back as it was left."""
    if isinstance(main := tool.parentWidget(), QMainWindow):
        if tool.frameGeometry().contains(main.frameGeometry().center()):
            tool.hide()
            main.statusBar().showMessage(f"Tools › {tool.windowTitle()} goes back to {way_back}.")
        main.activateWindow()
