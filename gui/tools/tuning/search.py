"""Find the settings: a search within a time budget, with its check."""

import threading
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError, Method, Run, Settings
from algorithms.pipeline.parameters import as_text
from algorithms.tuning.goal import MEASURES, Goal
from algorithms.tuning.search import Headway
from algorithms.tuning.tune import Tuning, tune
from gui.shell.sheet_view import SheetView
from gui.shell.workspace import Workspace
from gui.tools.presets import save_preset
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker, request_for
from gui.tools.tuning.sheets.search import search_sheet
from gui.tools.widgets import named
from gui.views.controls import Segments
from gui.views.layout import button, column, fill, label, row

_ABOUT = (
    "It starts from the main window's model and settings, searches on some of the pictures, and "
    "checks the gain on the others."
)


class SearchTab(QWidget):
    def __init__(self, workspace: Workspace, picker: DatasetPicker, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._picker, self._job = workspace, picker, job
        self.goal = Goal()
        self.tuning: Tuning | None = None
        self._trial: Trial | None = None
        self._terms: tuple[object, ...] = ()  # The picker's, when it was measured.
        self._headway: Headway | None = None
        self._stop: threading.Event | None = None  # of the search that is under way
        self.measures = Segments(
            MEASURES, lambda name: self.set_goal(replace(self.goal, measure=name))
        )
        self.precision = self._number("Least precision", 1, 0.05, 2, "")
        self.most_ms = self._number("Most time for a picture", 10**5, 5, 0, " ms")
        self.seconds = self._number("Time budget", 10**5, 10, 0, " s")
        self.seconds.setSpecialValueText("")
        self.seconds.setMinimum(1)
        for box in (self.precision, self.most_ms, self.seconds):
            box.valueChanged.connect(lambda _: self._edited())
        self.start = button("Tune", lambda: picker.reread(self._tune))
        self.stop = button("Stop with the best so far", self._stop_search)
        self.apply = button("Use these settings", self._apply, "Set them in the main window")
        self.save = button("Save as a preset…", self._save)
        for each in (self.start, self.apply):
            each.setObjectName("primary")
        self.view = SheetView(workspace, lambda reply: None)
        self.verdict, self.changes = (
            label(style="caption", wrap=True),
            label(style="body", wrap=True),
        )
        top = row(
            label("Best"), self.measures, label("  Least precision"), self.precision,
            label("  Most for a picture"), self.most_ms, label("  Search for"), self.seconds,
            None, self.stop, self.start,
        )  # fmt: skip
        answer = row((column(self.verdict, self.changes, spacing=2), 1), self.apply, self.save)
        fill(self, column(top, (self.view, 1), answer), 6)
        picker.replaced.connect(self._forget)
        for signal in (picker.changed, workspace.run_changed):
            signal.connect(self.refresh)
        job.idle.connect(self._ended)
        self.set_goal(self.goal)

    def set_goal(self, goal: Goal) -> None:
        self.goal = goal
        self.measures.present(goal.measure)
        values = goal.least_precision, goal.max_ms or 0, goal.seconds
        for box, value in zip((self.precision, self.most_ms, self.seconds), values, strict=True):
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)
        self.refresh()

    def refresh(self) -> None:
        tuning, headway, searching = self.tuning, self._headway, self._stop is not None
        self.start.setEnabled(self._picker.can_run and not searching)
        self.stop.setVisible(searching)
        for each in (self.apply, self.save):
            each.setVisible(bool(tuning and tuning.adopted))
        prompt = "Press Tune" if self._picker.dataset else "Choose a data set first"
        tries = tuning.tries if tuning else headway.tries if headway else ()
        goal = tuning.goal if tuning else self.goal
        self.view.present(
            search_sheet(goal, tries, tuning, "Scoring the start…" if searching else prompt)
        )
        self.verdict.setVisible(tuning is not None)
        if tuning and self._trial:
            stale = self._terms != self._picker.terms
            since = " The pictures, labels or metric have changed since." if stale else ""
            self.verdict.setText(f"{self._trial.title}, {goal.title}. {tuning.verdict}{since}")
            self.changes.setText(_outcome(self._trial.method, tuning))
        elif headway and headway.changes and self._trial:
            self.changes.setText(f"The best so far: {_listed(self._trial.method, headway.changes)}")
        else:
            self.changes.setText(_ABOUT)

    def _number(
        self, name: str, most: float, step: float, decimals: int, unit: str
    ) -> QDoubleSpinBox:
        box = named(
            QDoubleSpinBox(decimals=decimals, maximum=most, singleStep=step, suffix=unit), name
        )
        box.setSpecialValueText("any")
        box.setKeyboardTracking(False)
        return box

    def _edited(self) -> None:
        goal, least = self.goal, self.precision.value()
        self.set_goal(replace(
            goal, seconds=self.seconds.value(), max_ms=self.most_ms.value() or None,
            min_precision=goal.min_precision if least == goal.least_precision else least,
        ))  # fmt: skip

    def _tune(self) -> None:
        if not self._picker.can_run:
            return
        self._forget()
        self._trial = replace(self._picker.trial(), settings=self.workspace.run.settings)
        self._terms, self._stop = self._picker.terms, threading.Event()
        goal = replace(self.goal, metric=self._picker.state.metric)
        work = partial(tune, self._trial, goal, self._stop)
        self._job.start("Tuning", work, self._adopt, partial_result=self._advance)
        self.refresh()

    def _stop_search(self) -> None:
        if self._stop:
            self._stop.set()

    def _advance(self, headway: object) -> None:
        if isinstance(headway, Headway):
            self._headway = headway
            self.refresh()

    def _adopt(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self._job.say([*self._picker.remarks, *tuning.problems])

    def _ended(self) -> None:
        self._stop = self._headway = None
        self.refresh()

    def _forget(self) -> None:
        self.tuning = self._trial = self._headway = None

    def _apply(self) -> None:
        if self._trial and self.tuning:
            self.workspace.request(request_for(self._trial, self.tuning.settings))

    def _save(self) -> None:
        if (trial := self._trial) and self.tuning:
            run = Run(
                trial.method, {"model": trial.model} if trial.model else {}, self.tuning.settings
            )
            try:
                self.changes.setText(save_preset(self, run) or self.changes.text())
            except InputError as error:
                self._job.say([str(error)])


def _listed(method: Method, changes: Settings, start: Settings | None = None) -> str:
    def move(name: str) -> str:
        earlier = f"{as_text(start[name])} → " if start else ""
        return f"{method.parameters[name].title} {earlier}{as_text(changes[name])}"

    return ";  ".join(map(move, changes))


def _outcome(method: Method, tuning: Tuning) -> str:
    before, after = tuning.before, tuning.tried
    if not tuning.changes:
        return f"Precision {before.point.precision:.2f}, recall {before.point.recall:.2f}."
    lead = "" if tuning.adopted else "The best try: "
    return (
        f"{lead}{_listed(method, tuning.changes, tuning.start)}\n"
        f"Precision {before.point.precision:.2f} → {after.point.precision:.2f}, recall "
        f"{before.point.recall:.2f} → {after.point.recall:.2f}, "
        f"{before.ms:.0f} → {after.ms:.0f} ms a picture."
    )
