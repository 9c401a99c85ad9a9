"""The live bar's button for int8. It appears only once int8 has proved faster on this machine."""

from functools import partial

from PySide6.QtCore import QObject

from algorithms.evaluation.cost import speed_up
from algorithms.networks.precision import FLOAT32, INT8, PRECISION, has_int8
from gui.shell.workspace import Workspace
from gui.views.layout import button

WORTHWHILE = 1.25  # times as fast


class Int8Offer(QObject):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.button = button("", self._switch)
        self.button.hide()
        self._timing = workspace.workers.steady()  # A background job would never get its turn.
        self._speed_ups: dict[tuple[str, str], float] = {}  # by method and model
        self._being_timed: tuple[str, str] | None = None

    def refresh(self) -> None:
        """Call it with each frame. The first live one of a model is timed in both precisions."""
        run = self.workspace.run
        if not has_int8(run):
            self.stop()
            return
        subject = run.method.name, run.keys["model"]
        if self.workspace.live and subject not in (*self._speed_ups, self._being_timed):
            self._timing.cancel()
            self._being_timed = subject
            self._timing.submit(
                partial(speed_up, run, {PRECISION.name: FLOAT32}, {PRECISION.name: INT8}),
                partial(self._learn, subject),
                lambda error: self._learn(subject, 1.0),  # The view reports what is wrong.
            )
        times = self._speed_ups.get(subject, 1.0)
        in_use = run.settings[PRECISION.name] == INT8
        self.button.setText("Back to float32" if in_use else f"Use int8: {times:.1f}× as fast")
        self.button.setToolTip(PRECISION.help)
        self.button.setVisible(in_use or times >= WORTHWHILE)

    def stop(self) -> None:
        self._timing.cancel()
        self._being_timed = None
        self.button.hide()

    def _learn(self, subject: tuple[str, str], times: float) -> None:
        self._speed_ups[subject] = times
        self.refresh()

    def _switch(self) -> None:
        other = FLOAT32 if self.workspace.run.settings[PRECISION.name] == INT8 else INT8
        self.workspace.set_parameters({PRECISION.name: other}, gesture=False)
