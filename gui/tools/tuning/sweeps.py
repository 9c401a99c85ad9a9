"""Accuracy against time over one or two parameters. A click applies a point's settings."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from algorithms.evaluation.sweep import (
    MEASURES,
    Point,
    Sweep,
    parse_values,
    run_sweep,
    suggest_values,
    write_csv,
)
from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError, Method, Value
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT
from gui.shell.dialogs import choose_destination
from gui.shell.workspace import Workspace
from gui.state.bench import SweepAxis, SweepState
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker, request_for
from gui.tools.widgets import combo, named
from gui.views import Axis, Curve, Label, Layer, Points, pointer
from gui.views.controls import Segments
from gui.views.layout import button, column, fill, label, row
from gui.views.plot import PlotView
from gui.views.theme import theme

_UNBEATEN = "★ nothing is both faster and better"
_TIME = "time for a picture, ms"


class AxisRow(QWidget):
    """A parameter and its values."""

    def __init__(self, name: str, edit: Callable[[str | None, str | None], None]) -> None:
        """`edit` gets the parameter, and its values if they were typed."""
        super().__init__()
        self.parameter, self.values = combo(name), named(QLineEdit(), f"{name}: values")
        self.values.setPlaceholderText("A, B, C  or  LOW:HIGH:COUNT")
        self.values.setToolTip(self.values.placeholderText())
        self.parameter.currentIndexChanged.connect(lambda: edit(self.parameter.currentData(), None))
        self.values.textChanged.connect(lambda text: edit(self.parameter.currentData(), text))
        fill(self, row(label(name), self.parameter, (self.values, 1)))

    def offer(self, names: list[str]) -> None:
        with QSignalBlocker(self.parameter):
            self.parameter.clear()
            for name in (None, *names):
                self.parameter.addItem(name or "nothing", name)

    def present(self, axis: SweepAxis) -> None:
        with QSignalBlocker(self.parameter), QSignalBlocker(self.values):
            self.parameter.setCurrentIndex(max(self.parameter.findData(axis.parameter), 0))
            self.values.setEnabled(bool(axis.parameter))
            if self.values.text() != axis.values:
                self.values.setText(axis.values)


class SweepTab(QWidget):
    def __init__(self, workspace: Workspace, picker: DatasetPicker, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._picker, self._job = workspace, picker, job
        self.sweep: Sweep | None = None
        self.state = SweepState()
        self._trial: Trial | None = None
        self._terms: tuple[object, ...] = ()  # The picker's, when it was measured.
        self._method: Method | None = None
        self._hovered: Point | None = None
        self.axes = AxisRow("Vary", partial(self._vary, 0)), AxisRow("and", partial(self._vary, 1))
        self.start = button("Sweep", self.run)
        self.start.setObjectName("primary")
        self.export = button("Export CSV…", self._export)
        self.measures = Segments(MEASURES, self._choose_measure)
        self.plot, self.grid_title = PlotView(), label(style="caption")
        self.about = label(style="body", wrap=True)
        self.plot.on.hover = self._hover
        self.plot.on.click = lambda place: self.apply(self._near(place))
        self.table = named(QTableWidget(), "Results")
        self.table.setFrameShape(QTableWidget.Shape.NoFrame)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for signal in (self.table.cellClicked, self.table.cellActivated):
            signal.connect(self._apply_cell)
        top = row((self.axes[0], 1), (self.axes[1], 1), self.start, spacing=10)
        grid = column(self.grid_title, (self.table, 1))
        results = row((self.plot, 1), (grid, 1), spacing=10)
        choices = row(label("Accuracy as"), self.measures, None, self.export)
        fill(self, column(top, choices, (results, 1), self.about), 6)
        picker.replaced.connect(self._forget)
        picker.changed.connect(self.refresh)
        workspace.run_changed.connect(self.refresh)
        self.refresh()

    def set_state(self, state: SweepState) -> None:
        self.state = state
        self.refresh()

    def run(self) -> None:
        try:
            first, second = map(self._parsed, self.state.axes)
            if first.keys() & second.keys():
                raise InputError("Choose two different parameters.")
        except InputError as error:
            self._job.say([str(error)])
            return
        self._picker.reread(partial(self._sweep, first | second))

    def _parsed(self, axis: SweepAxis) -> dict[str, tuple[Value, ...]]:
        name, declared = axis.parameter, self.workspace.method.parameters
        return {name: parse_values(declared[name], axis.values)} if name in declared else {}

    def _suggested(self, name: str | None) -> SweepAxis:
        run = self.workspace.run
        if name not in run.settings:
            return SweepAxis()
        return SweepAxis(name, suggest_values(run.method.parameters[name], run.settings[name]))

    def _vary(self, place: int, name: str | None, values: str | None) -> None:
        axis = self._suggested(name) if values is None else SweepAxis(name, values)
        first, second = self.state.axes
        self.state = replace(self.state, axes=(first, axis) if place else (axis, second))
        self.axes[place].present(axis)

    def _sweep(self, axes: dict[str, tuple[Value, ...]]) -> None:
        trial, run = self._picker.trial(), self.workspace.run
        threshold = float(run.settings[run.method.cutoff.parameter]) if run.method.cutoff else None
        work = partial(run_sweep, trial, axes, self._picker.state.metric, threshold)
        self._job.start("Sweeping", work, partial(self._adopt, trial, self._picker.terms))

    def apply(self, point: Point | None) -> None:
        if point and point.problem:
            self._job.say([point.problem])
        elif point and self._trial:
            self.workspace.request(request_for(self._trial, point.settings))

    def refresh(self) -> None:
        if (method := self.workspace.method) is not self._method:
            self._method = method
            steps = sorted(method.steps, key=lambda step: step.name == INPUT)
            names = [parameter.name for step in steps for parameter in step.parameters]
            first = self._suggested("scale_factor" if "scale_factor" in names else "max_side")
            second = self._suggested(method.cutoff.parameter if method.cutoff else None)
            self.state = replace(self.state, axes=(first, second))
            for each in self.axes:
                each.offer(names)
        for each, axis in zip(self.axes, self.state.axes, strict=True):
            each.present(axis)
        self.measures.present(self.state.measure)
        self.start.setEnabled(self._picker.can_run)
        self.export.setEnabled(self.sweep is not None)
        self._draw()
        self._tabulate()

    def _forget(self) -> None:
        self.sweep = self._trial = self._hovered = None
        self.grid_title.clear()
        self.table.setRowCount(0)
        self.table.setColumnCount(0)

    def _adopt(self, trial: Trial, terms: tuple[object, ...], sweep: Sweep) -> None:
        self.sweep, self._trial, self._terms, self._hovered = sweep, trial, terms, None
        cutoff = trial.method.cutoff
        if self.state.measure == "map" and cutoff and cutoff.parameter in sweep.axes:
            self.state = replace(self.state, measure="f1")  # mAP favours the lowest threshold.
        self._job.say([*self._picker.remarks, *sweep.problems])
        self.refresh()

    def _choose_measure(self, measure: str) -> None:
        self.set_state(replace(self.state, measure=measure))

    def _place(self, point: Point) -> pointer.Point:
        return point.seconds * 1e3, point.figures[self.state.measure]

    def _ran(self) -> list[Point]:
        return [point for point in self.sweep.points if not point.problem] if self.sweep else []

    @property
    def _current(self) -> bool:
        """Is the main window as it was for the sweep, apart from what was varied?"""
        sweep, trial = self.sweep, self._trial
        return bool(sweep and trial and self._picker.still_means(trial, sweep.axes))

    def _in_use(self) -> Point | None:
        settings = self.workspace.run.settings.items()
        if not self._current:
            return None
        return next((point for point in self._ran() if point.settings.items() <= settings), None)

    def _draw(self) -> None:
        name = MEASURES[self.state.measure]
        if self.sweep is None:
            prompt = "Press Sweep" if self._picker.dataset else "Choose a data set first"
            empty = Label(50, 0.5, prompt, "muted", size=1.2)
            self.plot.draw(
                "Accuracy against time", empty, x=Axis(_TIME, (0, 105)), y=Axis(name, (0, 1))
            )
            self.about.setText(
                "Each picture goes through every setting, reusing the steps that stay the same."
            )
            return
        places = np.array([self._place(point) for point in self._ran()])
        unbeaten = [self.sweep.points[at] for at in self.sweep.front(self.state.measure)]
        front = np.array([self._place(point) for point in unbeaten])
        layers: list[Layer] = [
            Points(places, "neutral", name="a setting"),
            Curve(*front.T, width=1.5),
            Points(front, "kept", size=11, shape="square", name=_UNBEATEN),
        ]
        if in_use := self._in_use():
            layers.append(Points(self._place(in_use), size=13, name="in use"))
        if self._hovered:
            layers.append(Points(self._place(self._hovered), "truth", size=15, shape="cross"))
        worst, (slowest, best) = places[:, 1].min(), places.max(axis=0)
        spare = max(best - worst, 0.05) * 0.12
        x, y = Axis(_TIME, (0, slowest * 1.08)), Axis(name, (worst - spare, best + spare))
        assert self._trial
        since = "" if self._current else ". The main window has changed since."
        if self._terms != self._picker.terms:
            since = ". The pictures, labels or metric have changed since."
        self.plot.draw(f"Accuracy against time: {self._trial.title}{since}", *layers, x=x, y=y)
        shown = self._hovered or in_use
        self.about.setText(
            _describe(shown) if shown else "Click a point or a cell to use its settings."
        )

    def _tabulate(self) -> None:
        if self.sweep is None:
            return
        title, (down, *others) = MEASURES[self.state.measure], self.sweep.axes.values()
        across = [as_text(value) for value in others[0]] if others else [title]
        sides = map(" ".join, zip(self.sweep.axes, ("down", "across"), strict=False))
        self.grid_title.setText(f"{title}: {', '.join(sides)}. Click to use.")
        self.table.setRowCount(len(down))
        self.table.setColumnCount(len(across))
        self.table.setVerticalHeaderLabels([as_text(value) for value in down])
        self.table.setHorizontalHeaderLabels(across)
        self.table.horizontalHeader().setMinimumSectionSize(theme.em(4))
        front, in_use = self.sweep.front(self.state.measure), self._in_use()
        values = [point.figures[self.state.measure] for point in self._ran()]
        low, spread = min(values), (max(values) - min(values)) or 1
        for at, point in enumerate(self.sweep.points):
            value = point.figures.get(self.state.measure, low)
            text = f"★{value:.3f}" if at in front else f"{value:.3f}"
            cell = QTableWidgetItem("–" if point.problem else text)
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            cell.setToolTip(f"<p>{html.escape(point.problem or _describe(point))}</p>")
            shade = QColor(theme.fill("kept"))
            shade.setAlphaF(0.4 * ((value - low) / spread) ** 2)
            cell.setBackground(QColor(theme.mark("current")) if point is in_use else shade)
            cell.setForeground(QColor("black" if point is in_use else theme.ink("text")))
            self.table.setItem(*divmod(at, len(across)), cell)

    def _near(self, place: pointer.Point) -> Point | None:
        index = self.plot.nearest(place, list(map(self._place, self._ran())))
        return None if index is None else self._ran()[index]

    def _hover(self, place: pointer.Point | None) -> None:
        if (point := self._near(place) if place else None) is not self._hovered:
            self._hovered = point
            self._draw()

    def _apply_cell(self, down: int, across: int) -> None:
        if self.sweep:
            self.apply(self.sweep.points[down * self.table.columnCount() + across])

    def _export(self) -> None:
        sweep = self.sweep
        if sweep and (path := choose_destination(self, "Export", Path("sweep.csv"), "CSV (*.csv)")):
            try:
                write_csv(path, sweep, self.state.measure)
                self.about.setText(f"Saved {path}")
            except InputError as error:
                self._job.say([str(error)])


def _describe(point: Point) -> str:
    settings = ", ".join(f"{name} {as_text(value)}" for name, value in point.settings.items())
    figures = ", ".join(f"{MEASURES[name]} {value:.3f}" for name, value in point.figures.items())
    return f"{settings}:  {figures}, {point.seconds * 1e3:.0f} ms"
