"""Step over, into and back, and run until a condition holds."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy, QSpinBox, QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging import breakpoints
from algorithms.debugging.breakpoints import Condition, Stop
from algorithms.debugging.classes import own_class
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.shell.keys import key_name
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.outline import step_behind
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.state.tools import BreakState
from gui.tools.why import arm_on_picture
from gui.views import number
from gui.views.layout import button, column, control, fill, label, row

CONDITIONS = {
    "stage": "a window reaches stage",
    "score": "a score passes",
    "matches": "a box fits the marked box",
    "touches": "a box touches the marked box",
    "suppressed": "the marked box is suppressed",
}
_ON_A_BOX = {
    "matches": breakpoints.matches,
    "touches": breakpoints.touches,
    "suppressed": breakpoints.is_suppressed,
}


class Stepper(QWidget):
    wants_attention = Signal()

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.stop: Stop | None = None
        self.state = BreakState()
        self._marked = workspace.marked
        self._channel = workspace.workers.background()
        self.condition = control(QComboBox(), "Condition")
        self.condition.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stage = control(QSpinBox(minimum=1, maximum=250), "Stage", tab_only=False)
        self.score = control(
            QDoubleSpinBox(minimum=-1e4, maximum=1e4, singleStep=0.1), "Score", tab_only=False
        )
        self.mark = button("Mark a box…", lambda: arm_on_picture(workspace, view, "mark"))
        self.mark.setCheckable(True)
        self.go = button(f"Run ({key_name('F8')})", self.run_until)
        self.go.setObjectName("primary")
        self.outcome = label(wrap=True)
        moves = row(
            button("Back", self.step_back, key_name("Shift+F11")),
            button("Into", self.step_into, key_name("F11")),
            button("Over", self.step_over, key_name("F10")),
        )
        hint = "Into goes to the next window, stage or decision. Over goes to the next step."
        body = column(
            label("Step", "caption"), moves, label(hint, "muted", wrap=True),
            label("Run until", "caption"), self.condition, self.stage, self.score, self.mark,
            self.go, self.outcome, None,
        )  # fmt: skip
        fill(self, body, 3)
        self.condition.currentIndexChanged.connect(self._choose_condition)
        self.stage.valueChanged.connect(lambda n: self.set_state(replace(self.state, stage=n)))
        self.score.valueChanged.connect(lambda x: self.set_state(replace(self.state, score=x)))
        workspace.marks_changed.connect(self._marks_changed)
        workspace.run_changed.connect(self.cancel)
        workspace.method_changed.connect(self._offer_conditions)
        self.set_state(self.state)

    def set_state(self, state: BreakState) -> None:
        self.state = state
        with QSignalBlocker(self.condition):
            self.condition.setCurrentIndex(self.condition.findData(state.condition))
        if self.stage.value() != state.stage:  # Setting it would retype what is being typed.
            self.stage.setValue(state.stage)
        if self.score.value() != state.score:
            self.score.setValue(state.score)
        self.stage.setVisible(state.condition == "stage")
        self.score.setVisible(state.condition == "score")
        self.mark.setVisible(state.condition in _ON_A_BOX)

    def step_over(self) -> None:
        self.workspace.turn_step(1)

    def step_into(self) -> None:
        self._move(1)

    def step_back(self) -> None:
        self._move(-1)

    def cancel(self) -> None:
        self._channel.cancel()
        self.stop = None
        self.outcome.clear()

    def run_until(self) -> None:
        self.wants_attention.emit()
        workspace, transport = self.workspace, self._view.transport
        state, marked, wanted = self.state, workspace.marked, workspace.marked_class
        if state.condition in _ON_A_BOX and marked is None:
            self.outcome.setText("Mark a box on the picture first.")
            return
        transport.pause()
        run, step = workspace.run, step_behind(workspace.method, workspace.step)
        after = transport.index if transport.timeline and step == workspace.step else -1
        classes = bool(run.method.models or run.method.open_classes)

        def condition(run: Run) -> Condition:
            if state.condition == "stage":
                return breakpoints.reaches_stage(state.stage)
            if state.condition == "score" or marked is None:
                return breakpoints.score_passes(state.score)
            box = run[INPUT].from_original(marked) if INPUT in run.keys else marked
            label = own_class(run, wanted) if classes and RESULT in run.keys else None
            return _ON_A_BOX[state.condition](box, label)

        self.outcome.setText("Running… (Esc stops)")
        self._channel.submit(
            lambda: breakpoints.run_until(run, condition(run), step, after),
            self._stopped,
            lambda error: self.outcome.setText(error_text(error)),
        )

    def _marks_changed(self) -> None:
        self.mark.setChecked(self.workspace.tool == "mark")
        if self.workspace.marked is not self._marked:  # What was said was about another box.
            self._marked = self.workspace.marked
            self.cancel()

    def _move(self, by: int) -> None:
        """Past the last frame of a step comes the first of the next."""
        transport, step = self._view.transport, self.workspace.step
        if transport.timeline and 0 <= transport.index + by < transport.timeline.count:
            transport.move_by(by)
        elif not self._view.stale:
            self.workspace.turn_step(by)
            if self.workspace.step != step and by > 0:
                self._view.seek(0)

    def _stopped(self, stop: Stop | None) -> None:
        self.stop = stop
        if stop is None:
            self.outcome.setText("That never happens on this picture, with these settings.")
            return
        self.workspace.go_to(stop.step)
        self._view.seek(stop.index)
        event, name = stop.event, lesson_text(self.workspace.method.name).steps[stop.step].short
        text = f"Stopped in “{name}” at {event.kind} {stop.index + 1:,}."
        if event.stage is not None:
            text += f" Stages passed: {event.stage}."
        if event.score is not None:
            text += f" Score: {number(event.score)}."
        if stop.wrapped:
            text += " (Started again from the top.)"
        self.outcome.setText(text)

    def _offer_conditions(self) -> None:
        self.condition.clear()
        for name, text in CONDITIONS.items():
            if name != "stage" or self.workspace.method.staged:
                self.condition.addItem(text, name)

    def _choose_condition(self) -> None:
        if condition := self.condition.currentData():
            self.set_state(replace(self.state, condition=condition))
