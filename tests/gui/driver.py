"""Drives the real window with the mouse and the keys, for tests and for screenshots."""

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.app.window import Window
from gui.shell.opening import Request
from gui.state.selection import Selection
from gui.views.layout import settle_layouts

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, size=(1280, 720)):
        self.window = Window()
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        self.workspace, self.view = self.window.workspace, self.window.view

    @property
    def page(self):
        """The widgets of the page on show, by the names of their parts."""
        return SimpleNamespace(**self.view.page.widgets)

    @property
    def sheet(self):
        return self.view.page.sheet

    @property
    def timeline(self):
        return self.view.transport.timeline

    @property
    def run(self):
        return self.workspace.run

    @property
    def formula(self):
        """As plain text."""
        return QTextDocumentFragment.fromHtml(self.view.formula.text()).toPlainText()

    @property
    def message(self):
        return self.window.message.text.text() if self.window.message.isVisible() else ""

    def wait(self, done, timeout=300):
        deadline = time.monotonic() + timeout
        while True:
            QApplication.processEvents()
            if done():
                settle_layouts()
                if self.workspace.ready:
                    self.view.page.land()
                return self
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(0.002)

    def settle(self, *, background=False):
        """Wait for the page; with `background`, for thumbnails and jobs too."""
        workers = self.workspace.workers
        if background:
            return self.wait(lambda: not self.window.busy)
        return self.wait(
            lambda: not (workers.view.busy or workers.probe.busy or workers.files.busy)
        )

    def open(self, method=None, step=None, **more):
        self.workspace.open(method=method, step=step, **more)
        return self.settle()

    def go_to(self, step):
        QTest.mouseClick(self.window.strip.tiles[step], LEFT)
        return self.settle()

    def set(self, **settings):
        self.workspace.set_parameters(settings)
        return self.settle()

    def select(self, *choices):
        self.view.perform(choices)
        return self.settle()

    def afresh(self, run):
        """Go back to an earlier run of this lesson, with nothing selected or zoomed."""
        opened = replace(self.workspace.opened, run=run, selection=Selection())
        self.workspace.adopt(Request(whole=lambda: opened), opened)
        self.workspace.camera.move(1, np.full(2, 0.5))
        return self.settle()

    def present(self, size=(1920, 1080)):
        """Presenter mode as on a screen of this size, which the tests' own is not. None leaves."""
        self.window.presenting = size is not None
        self.window.resize(*size or (1280, 720))
        self.window.presenter.dress()
        return self.settle()

    def seek(self, index):
        self.view.seek(index)
        return self.settle()

    def type(self, key, modifiers=PLAIN):
        QTest.keyClick(self.window.windowHandle(), key, modifiers)

    def press(self, key, modifiers=PLAIN):
        self.type(key, modifiers)
        return self.settle()

    def push(self, button):
        QTest.mouseClick(button, LEFT)
        return self.settle()

    def hover(self, panel, point):
        """Points are in the coordinates of the panel's layers."""
        self.send(panel, QEvent.Type.MouseMove, panel.to_screen(point), NONE, NONE)
        return self.settle()

    def click(self, panel, point):
        return self.drag(panel, point, point)

    def drag(self, panel, start, end, *, modifiers=PLAIN, release=True):
        first, last = panel.to_screen(tuple(start)), panel.to_screen(tuple(end))
        self.send(panel, QEvent.Type.MouseButtonPress, first, LEFT, LEFT, modifiers)
        for share in (0.5, 1):
            self.send(panel, QEvent.Type.MouseMove, first + (last - first) * share, NONE, LEFT)
        return self.release(panel, end, last) if release else self.settle()

    def release(self, panel, point, position=None):
        position = position or panel.to_screen(tuple(point))
        self.send(panel, QEvent.Type.MouseButtonRelease, position, LEFT, NONE)
        return self.settle()

    def close(self):
        self.workspace.truth.unsaved.clear()
        self.window.close()
        self.window.deleteLater()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def send(self, panel, kind, position, button, buttons, modifiers=PLAIN):
        anywhere = QPointF(panel.surface.mapToGlobal(position))
        event = QMouseEvent(kind, position, anywhere, button, buttons, modifiers)
        QApplication.sendEvent(panel.surface, event)
