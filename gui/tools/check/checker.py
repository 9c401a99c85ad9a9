"""The window: an exercise, the student's file, and how each case went."""

import inspect
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, QTimer
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from algorithms.debugging.exercises import (
    TIME_LIMIT,
    Check,
    check_code,
    exercises_in,
    preview,
    write_starter,
)
from algorithms.pipeline import InputError
from algorithms.pipeline.exercises import Exercise
from algorithms.registry import all_exercises
from gui.shell.dialogs import choose_destination, choose_file
from gui.shell.lesson_view import exercise_here
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.state.tools import CheckerState
from gui.tools.check.comparison import Comparison
from gui.tools.check.plugged import WATCH_EVERY, Plugged, stamp_of
from gui.tools.widgets import combo, monospaced, named, step_aside, yielding
from gui.views.layout import button, column, fill, label, row
from gui.views.theme import theme

_PYTHON = "Python (*.py)"


class Checker(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.state = CheckerState()
        self.check: Check | None = None
        self.files: dict[str, Path] = {}  # By exercise: only what the user picked is ever run.
        self.time_limit = TIME_LIMIT
        self._exercises: dict[str, Exercise] = {}
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._channel = workspace.workers.background()
        self._watch = QTimer(self, interval=WATCH_EVERY)
        self._watch.timeout.connect(self._rerun_if_saved)

        self.exercises, self.planes = (combo("Exercise"), combo("Result"))
        self.exercises.currentIndexChanged.connect(
            lambda: self.turn_to(self.exercises.currentData())
        )
        self.planes.activated.connect(self._choose_plane)
        self.new = button("New starter file…", self._new)
        self.pick = button("Open my file…", self._pick)
        self.new.setObjectName("primary")
        self.again = button("Run again", self.rerun)
        self.plug = button(
            "Use it in the detector", self._plug, "See what it gains and loses there"
        )
        self.plugged = Plugged(workspace, self)
        self.where = yielding(label(style="muted"))
        self.signature, self.task = label(style="caption", wrap=True), label(wrap=True)
        self.verdict, self.problem = label(style="title", wrap=True), label(style="body", wrap=True)
        self.hint = label(style="try", wrap=True)
        self.cases = named(QListWidget(), "Cases")
        self.cases.setWordWrap(True)
        self.cases.currentRowChanged.connect(self._choose_case)
        self.printed = named(QPlainTextEdit(readOnly=True), "What your code printed")
        monospaced(self.printed)
        self._output = column(label("In this case your code printed", "caption"), (self.printed, 1))
        self._output.hide()
        self.comparison = Comparison()
        files = row(self.new, self.pick, self.again, self.plug, (self.where, 1))
        top = row(label("Exercise", "caption"), self.exercises, (files, 1))
        left = column(self.signature, self.task, (self.cases, 1), (self._output, 1))
        right = column(
            row((self.verdict, 1), self.planes), self.problem, self.hint, (self.comparison, 1)
        )
        for side in (left, right):
            yielding(side)
        self._content = column(top, (row((left, 2), (right, 5), spacing=12), 1), spacing=10)
        self._content.setEnabled(False)
        fill(self, self._content, 8)
        workspace.picture_changed.connect(self.rerun)
        workspace.workers.background().submit(all_exercises, self._offer)

    @property
    def exercise(self) -> Exercise:
        return self._exercises[self.state.exercise]

    @property
    def file(self) -> Path | None:
        return self.files.get(self.state.exercise)

    def use(self, file: Path) -> None:
        """Run a file, for the exercise that it solves."""
        try:
            solved = exercises_in(file, self._exercises.values())
        except InputError as error:
            self._failed(error)
            return
        self.files |= {each.name: file for each in solved or [self.exercise]}
        self.turn_to(
            solved[0].name if solved and self.exercise not in solved else self.exercise.name
        )

    def turn_to(self, name: str) -> None:
        self.set_state(CheckerState(name))

    def rerun(self) -> None:
        self.turn_to(self.state.exercise)

    def set_state(self, state: CheckerState) -> None:
        """Run the user's file for the exercise. Without one, show what it should give."""
        self.state = state
        if not self._exercises:
            return
        with QSignalBlocker(self.exercises):
            self.exercises.setCurrentIndex(max(self.exercises.findData(state.exercise), 0))
        self.state = replace(state, exercise=self.exercises.currentData())
        if not self.isVisible():
            return
        exercise, file, picture = self.exercise, self.file, self.workspace.picture.source.pixels
        self.signature.setText(f"{exercise.function}({', '.join(exercise.parameters)})")
        paragraphs = inspect.cleandoc(exercise.task).split("\n\n")
        self.task.setText("\n\n".join(" ".join(each.split()) for each in paragraphs))
        self.again.setEnabled(file is not None)
        self.plug.setEnabled(file is not None)
        self.plug.setVisible(exercise.stand_in is not None)
        self.where.setText(f"{file.name} runs each time you save it." if file else "")
        watched = [file, *(self.check.imported if self.check else ())] if file else []
        self._stamps = {each: stamp_of(each) for each in watched}
        if file:
            self._headline("Running…", "muted")
            work = partial(check_code, exercise, file, picture, self.time_limit)
        else:
            work = partial(preview, exercise, picture)
        self._channel.submit(work, self._adopt, self._failed)

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()
        self.set_state(self.state)

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()
        self._channel.cancel()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.check:  # the theme
            self._adopt(self.check)

    def _offer(self, exercises: dict[str, Exercise]) -> None:
        """Start on an exercise of the method that is open."""
        self._exercises = exercises
        self._content.setEnabled(True)
        with QSignalBlocker(self.exercises):
            for name, exercise in exercises.items():
                self.exercises.addItem(exercise.title, name)
        own = [each.name for each in self.workspace.method.exercises]
        name = self.state.exercise or exercise_here(self.workspace) or next(iter(own), "")
        self.set_state(replace(self.state, exercise=name))

    def _rerun_if_saved(self) -> None:
        if any(stamp_of(file) not in (None, stamp) for file, stamp in self._stamps.items()):
            self.rerun()

    def _adopt(self, check: Check) -> None:
        self.check = check
        self._stamps = {each: stamp_of(each) for each in check.imported} | self._stamps
        self._output.setVisible(any(verdict.printed for verdict in check.verdicts))
        self.planes.clear()
        self.planes.addItems(check.exercise.planes)
        self.planes.setVisible(bool(check.exercise.planes))
        with QSignalBlocker(self.cases):
            self.cases.clear()
        for verdict in check.verdicts:
            sign, role = ("✓", "kept") if verdict.passed else ("✗", "rejected")
            sign, role = (sign, role) if verdict.reached else ("·", "muted")
            QListWidgetItem(f"{sign}  {verdict.case}", self.cases).setForeground(
                QColor(theme.ink(role))
            )
        failures = [
            at for at, each in enumerate(check.verdicts) if each.reached and not each.passed
        ]
        total, passes = len(check.verdicts), sum(each.passed for each in check.verdicts)
        if failures:
            self._headline(f"{passes} of {total} cases agree with ours", "rejected")
        elif passes:
            self._headline(f"All {total} cases agree with ours", "kept")
        else:
            self._headline("Write it yourself", "text")
        case = self.state.case
        if case is None or case not in range(total):
            case = failures[0] if failures else total - 1
        with QSignalBlocker(self.cases):
            self.cases.setCurrentRow(case)
        self.comparison.reset_zoom()
        self._show_case()

    def _choose_case(self, index: int) -> None:
        if self.check and index >= 0:
            plane = None if self.check.verdicts[index].first else self.planes.currentIndex()
            self.state = replace(self.state, case=index, plane=plane)
            self.comparison.reset_zoom()
            self._show_case()

    def _choose_plane(self, plane: int) -> None:
        self.state = replace(self.state, plane=plane)
        self._show_case()

    def _show_case(self) -> None:
        assert self.check
        verdict, plane = self.check.verdicts[self.cases.currentRow()], self.state.plane
        if plane is None or plane not in range(self.planes.count()):
            plane = verdict.first[0] if verdict.first else 0
        self.planes.setCurrentIndex(plane)
        text = f"In “{verdict.case}”, {verdict.problem or 'yours is the same as ours'}"
        invitation = "Make a starter file, and fill it in with any editor. Each save runs it here."
        self.problem.setText(text if self.file else invitation)
        self.printed.setPlainText(verdict.printed)
        self.hint.setText(verdict.hint)
        self.hint.setVisible(bool(verdict.hint))
        absent = "No result" if self.file else "No file yet"
        self.comparison.present(self.check.exercise, verdict, self.planes.currentIndex(), absent)

    def _headline(self, text: str, role: str) -> None:
        self.verdict.setText(text)
        self.verdict.setStyleSheet(f"color: {theme.ink(role)}")

    def _failed(self, error: Exception) -> None:
        self._headline("Not checked", "rejected")
        self.problem.setText(error_text(error))
        self.hint.hide()

    def _plug(self) -> None:
        if self.file:
            self.plugged.use(self.exercise, self.file, self.check.imported if self.check else ())
            step_aside(self, "the cases")

    def _new(self) -> None:
        suggestion = Path(f"my_{self.exercise.function}.py")
        if path := choose_destination(self, "New starter file", suggestion, _PYTHON):
            try:
                write_starter(self.exercise, path, overwrite=True)  # The dialog has asked.
                self.use(path)
            except InputError as error:
                self._failed(error)

    def _pick(self) -> None:
        if path := choose_file(self, "Run which file?", _PYTHON, self.file):
            self.use(path)
