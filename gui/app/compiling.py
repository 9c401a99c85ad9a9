"""The status bar's note that kernels are being compiled, and the order in which they are."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from algorithms.pipeline.compiler import Compiler
from gui.app.warming import LESSONS, Warmed, warm
from gui.app.window import Window
from gui.shell.lesson import lesson_title
from gui.views.layout import control, fill, label, row
from gui.views.theme import theme

_LINGER = 400  # ms, so that the note does not blink between one kernel and the next
_WHY = "The detectors' inner loops are compiled for this computer, once. You can go on meanwhile."


class Compiling(QWidget):
    _changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._workspace = window.workspace
        self._channel = window.workspace.workers.steady()
        self._warmed: Warmed | None = None
        self._noted: set[str] = set()
        self.compiler = Compiler(f"{warm.__module__}:{warm.__name__}", self._changed.emit)
        self.text, self.bar = label(), control(QProgressBar(textVisible=False), "Compiling")
        self.bar.setRange(0, len(LESSONS) + 1)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.setToolTip(_WHY)
        fill(self, row(self.text, self.bar, spacing=8))
        self.setContentsMargins(0, 0, 16, 0)
        window.statusBar().insertPermanentWidget(0, self)
        self.hide()
        self._leaving = QTimer(self, singleShot=True, interval=_LINGER)
        self._leaving.timeout.connect(self.hide)
        self._changed.connect(self._go_on, Qt.ConnectionType.QueuedConnection)
        window.workspace.method_changed.connect(self._follow_lesson)
        window.restyled.connect(self._go_on)
        window.closed.connect(self.compiler.close)

    def _follow_lesson(self) -> None:
        """Nothing is looked up before the first lesson is open, which it would only delay."""
        if self._warmed:
            self._go_on()
        else:
            self._channel.submit(Warmed, self._begin, lambda _: self.compiler.close())

    def _begin(self, warmed: Warmed) -> None:
        self._warmed = warmed
        self._go_on()

    def _go_on(self) -> None:
        compiler = self.compiler
        if self._warmed:
            if compiler.done != self._noted:
                self._noted = compiler.done
                self._channel.submit(partial(self._warmed.add, self._noted), lambda _: None)
            left = [name for name in LESSONS if name not in self._warmed.names | self._noted]
            self.bar.setValue(len(LESSONS) - len(left) + 1)  # With the one under way.
            if self._workspace.method.name in left:
                compiler.start(self._workspace.method.name)
            elif left and not compiler.job:
                compiler.start(left[0])
        self._present()

    def _present(self) -> None:
        job = self.compiler.job
        if not (job or self.compiler.waiting):
            self._leaving.start()
            return
        self._leaving.stop()
        self.text.setText(f"Compiling, only once: {lesson_title(job)}" if job else "Compiling…")
        self.bar.setFixedSize(theme.em(7), theme.em(0.7))
        self.bar.setVisible(bool(job))
        self.show()
