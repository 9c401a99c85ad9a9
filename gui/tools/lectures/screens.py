"""Which screen the class sees, and which the lecturer, as projectors come and go."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QApplication, QWidget

from gui.shell.frame import Frame
from gui.tools.lectures.document import Document

if TYPE_CHECKING:
    from gui.tools.lectures.console import Console


def connected() -> list[QScreen]:
    """The main one first. A screen that mirrors another does not count."""
    screens = sorted(QGuiApplication.screens(), key=lambda x: x != QGuiApplication.primaryScreen())
    places = [screen.geometry().topLeft() for screen in screens]
    return [screen for at, screen in enumerate(screens) if places[at] not in places[:at]]


class Screens(QObject):
    """The lecturer's is the main one. With one screen there is no console: the class may see it."""

    placed = Signal()
    console_made = Signal(object)

    def __init__(self, window: Frame, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._console: Console | None = None
        self._in_use = self._swapped = False
        self._geometry = window.saveGeometry()
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        for signal in (app.screenAdded, app.screenRemoved, app.primaryScreenChanged):
            signal.connect(self.reconsider)

    @property
    def console(self) -> "Console | None":
        return self._console if self._console and self._console.isVisible() else None

    def take(self) -> None:
        self._in_use, self._geometry = True, self._window.saveGeometry()
        self._place()
        if self._console:
            self._console.restart()

    def release(self) -> None:
        self._in_use = False
        if self._console:
            self._console.put_away()
        self._window.showNormal()
        self._window.restoreGeometry(self._geometry)

    def swap(self) -> None:
        self._swapped = not self._swapped
        self._place()

    def reconsider(self) -> None:
        """The notes go at once, before the desktop can move them to the class's screen."""
        if self._console:
            self._console.hide()
        QTimer.singleShot(0, self, self._place)

    def _place(self) -> None:
        if not self._in_use:
            return
        own, *others = connected()
        shown = self._window.screen() if self._window.screen() in others else None
        shown = shown or next(iter(others), own)
        if others:
            own, shown = (shown, own) if self._swapped else (own, shown)
            _fill(self._made_console(), own)
        _fill(self._window, shown)
        self._window.activateWindow()
        self.placed.emit()

    def _made_console(self) -> "Console":
        from gui.tools.lectures.console import Console

        if self._console is None:
            self._console = Console(self._window, self._document)
            self._console.swap.clicked.connect(self.swap)
            self._console.restart()
            self.console_made.emit(self._console)
        return self._console


def _fill(window: QWidget, screen: QScreen) -> None:
    if window.screen() != screen or not screen.geometry().contains(window.geometry().center()):
        window.showNormal()
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
    window.showFullScreen()
