"""The live bar's button for int8. It appears only once int8 has proved faster on this machine."""

from functools import partial

from PySide6.QtCore import QObject

from algorithms.evaluation.cost import seconds_with
from algorithms.networks.precision import FLOAT32, INT8, PRECISION, has_int8
from gui.shell.workspace import Workspace
from gui.views.layout import button

WORTHWHILE = 1.25  # times as fast
TURNS = 4  # The first loads the networks, beside the video. The others run between its frames.
_BOTH = {PRECISION.name: FLOAT32}, {PRECISION.name: INT8}


class Int8Offer(QObject):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.button = button("", self._switch, PRECISION.help)
        self.button.hide()
        self._timing = workspace.workers.steady()
        # By method and model: each turn's seconds in float32 and in int8.
        self._turns: dict[tuple[str, str], list[list[float]]] = {}
        self._frame_is_due = False

    def holds_frames(self) -> bool:
        """Call it before a live frame is taken. It may start a timing, which needs the cores."""
        run = self.workspace.run
        if not has_int8(run):
            return False
        turns = self._own_turns()
        if not self._timing.busy:
            if self._frame_is_due or len(turns) >= TURNS:
                self._frame_is_due = False
                return False
            self._timing.submit(
                partial(seconds_with, run, _BOTH),
                lambda seconds: self._note(turns, [seconds]),
                lambda error: self._note(turns, [[1.0, 1.0]] * TURNS),  # Then there is no offer.
            )
        return bool(turns)

    def refresh(self) -> None:
        run = self.workspace.run
        if not has_int8(run):
            self.stop()
            return
        turns, times = self._own_turns(), 1.0
        if len(turns) >= TURNS:
            slow, fast = map(min, zip(*turns[1:], strict=True))
            times = slow / fast
        in_use = run.settings[PRECISION.name] == INT8
        self.button.setText("Back to float32" if in_use else f"Use int8: {times:.1f}× as fast")
        self.button.setVisible(in_use or times >= WORTHWHILE)

    def stop(self) -> None:
        self._timing.cancel()
        self.button.hide()

    def _own_turns(self) -> list[list[float]]:
        run = self.workspace.run
        return self._turns.setdefault((run.method.name, run.keys["model"]), [])

    def _note(self, turns: list[list[float]], further: list[list[float]]) -> None:
        turns += further
        self._frame_is_due = True
        self.refresh()

    def _switch(self) -> None:
        other = FLOAT32 if self.workspace.run.settings[PRECISION.name] == INT8 else INT8
        self.workspace.set_parameters({PRECISION.name: other}, gesture=False)
