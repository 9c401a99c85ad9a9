"""Precision against recall, with the threshold on the curve, and the errors that it leaves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from algorithms.evaluation.curves import METRICS
from algorithms.evaluation.evaluate import Evaluation, evaluate_method, evaluate_results
from algorithms.evaluation.mistakes import Mistake
from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.evaluation.trial import Trial
from algorithms.formats.coco_results import read_coco_results
from algorithms.pipeline import Run
from gui.shell.dialogs import choose_file, file_filter
from gui.shell.opening import Request
from gui.shell.workspace import Workspace
from gui.tools.tuning.gallery import MistakeGallery
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker, request_for
from gui.tools.widgets import combo, yielding
from gui.views import Axis, Curve, Label, Plot, Points, plural
from gui.views.controls import IndexSlider
from gui.views.layout import button, column, fill, label, row
from gui.views.pointer import Point

_AXES = {"x": Axis("recall: share of the objects found", (0, 1.02))}
_AXES["y"] = Axis("precision: share of the detections that are right", (0, 1.05))


class AccuracyTab(QWidget):
    debugging = Signal()  # The main window now shows one of the errors.

    def __init__(self, workspace: Workspace, picker: DatasetPicker, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._picker, self._job = workspace, picker, job
        self.evaluation: Evaluation | None = None
        self.scale: ThresholdScale | None = None
        self.threshold = -np.inf  # a score
        self._trial: Trial | None = None  # None when a file of detections was scored.
        self._subject = ""
        self._ranking = workspace.workers.background()
        self.start = button("Evaluate", self.evaluate)
        self.start.setObjectName("primary")
        self.from_file = button("Score a detections file…", self._choose_detections)
        self.status, self.counts = label(style="muted"), label(style="body", wrap=True)
        yielding(self.status)
        self.labels = combo("Label")
        self.labels.activated.connect(self._rank)
        self.plot, self.slider = Plot(), IndexSlider("Threshold", self._slide)
        self.plot.on.pick = self._pick
        self.best = button("Best F1", lambda: self.move_to(self.scale.best if self.scale else 0))
        self.apply = button("Use this threshold", self._apply, "Set it in the main window")
        self.gallery = MistakeGallery(workspace.workers)
        self.gallery.chosen.connect(self._debug)
        self._controls = row((self.slider, 1), self.best, self.apply)
        left = column((self.plot, 1), self._controls, self.counts)
        top = row(self.start, self.from_file, (self.status, 1), self.labels)
        fill(self, column(top, (row((left, 1), (self.gallery, 1), spacing=10), 1)), 6)
        picker.changed.connect(self.refresh)
        workspace.run_changed.connect(self.refresh)
        self.refresh()

    def evaluate(self) -> None:
        self._picker.reread(self._evaluate)

    def _evaluate(self) -> None:
        trial, run = self._picker.trial(), self.workspace.run
        work = partial(evaluate_method, trial, self._picker.chosen_metric)
        self._begin(trial.title, work, run, trial)

    def score_file(self, path: Path) -> None:
        self._picker.reread(partial(self._score_file, path))

    def _score_file(self, path: Path) -> None:
        dataset, metric, limit = (
            self._picker.dataset,
            self._picker.chosen_metric,
            self._picker.limit,
        )
        assert dataset is not None
        self._begin(
            path.name, lambda: evaluate_results(dataset, read_coco_results(path), metric, limit)
        )

    def move_to(self, threshold: float) -> None:
        self.threshold = threshold
        self._draw()
        if self.evaluation:
            self.gallery.present(self.evaluation, threshold, self.labels.currentData())

    def refresh(self) -> None:
        can_run, method = self._picker.can_run, self.workspace.method
        self.start.setEnabled(can_run)
        self.start.setText(f"Evaluate {method.title}" if can_run else "Evaluate")
        self.from_file.setEnabled(self._picker.dataset is not None)
        self.labels.setVisible(self.labels.count() > 1)
        self.status.setText(self._status())
        self._draw()

    def _status(self) -> str:
        if self.evaluation is None:
            if "result" not in self.workspace.method.step_names:
                return "Choose a detector in the main window."
            return "It runs with the main window's model and settings."
        text = f"{self._subject} on {plural(len(self.evaluation.dataset), 'picture')}"
        if self._trial and self.evaluation.seconds is not None:
            text += f", {self.evaluation.seconds * 1e3:.0f} ms each"
            if not self._trial.describes(self.workspace.run):
                text += ". The settings have changed since."
        return text

    def _begin(
        self,
        subject: str,
        work: Callable[[], Evaluation],
        run: Run | None = None,
        trial: Trial | None = None,
    ) -> None:
        def measured() -> Evaluation:  # worker thread
            evaluation = work()
            _ = evaluation.card.ap
            return evaluation

        def adopt(evaluation: Evaluation) -> None:
            self.evaluation, self._trial, self._subject = evaluation, trial, subject
            self.scale, cutoff = None, run and run.method.cutoff
            self.threshold = -np.inf
            if run and cutoff:
                self.threshold = float(run.settings[cutoff.parameter]) + cutoff.offset
            self.labels.clear()
            self.labels.addItem("all labels", None)
            for name, ap in evaluation.card.ap.items() if len(evaluation.card.ap) > 1 else ():
                self.labels.addItem(f"{name}: AP {ap:.3f}", name)
            self._job.say([*self._picker.remarks, *evaluation.problems, *evaluation.notes])
            self._rank()

        self._job.start("Evaluating", measured, adopt)

    def _rank(self) -> None:
        assert self.evaluation
        card, only = self.evaluation.card, self.labels.currentData()
        method = self._trial.method if self._trial else None

        def adopt(scale: ThresholdScale) -> None:
            self.scale = scale
            self.refresh()
            self.move_to(scale.best if self.threshold == -np.inf else self.threshold)

        self._ranking.submit(lambda: ThresholdScale.of(card.curve(only), method), adopt)

    def _draw(self) -> None:
        scale = self.scale
        self._controls.setVisible(bool(scale and len(scale.thresholds)))
        if scale is None or self.evaluation is None:
            prompt = "Press Evaluate" if self._picker.dataset else "Choose a data set first"
            self.plot.draw(
                "Precision against recall", Label(0.5, 0.5, prompt, "muted", size=1.2), **_AXES
            )
            return
        card, only = self.evaluation.card, self.labels.currentData()
        point, (recall, precision, envelope) = scale.curve.at(self.threshold), scale.outline
        figure = f"AP {card.ap[only]:.3f}" if only else f"mAP {card.map:.3f}"
        at, setting = (point.recall, point.precision), scale.describe(self.threshold)
        anchor = (1.1, -0.3) if point.recall > 0.4 else (-0.1, 1.2)  # Clear of a falling curve.
        self.plot.draw(
            f"{figure} ({METRICS[card.metric]})",
            Curve(recall, envelope, "neutral", width=1.5, dashed=True, name="best from here on"),
            Curve(recall, precision, name="at IoU 0.5"),
            Points(at, size=14, name="threshold: drag it"),
            Label(
                *at,
                setting if len(recall) else "no detections",
                "current",
                anchor=anchor,
                bold=True,
            ),
            **_AXES,
        )
        self.slider.present(scale.index_of(self.threshold), len(scale.thresholds), setting)
        self.apply.setVisible(bool(scale.cutoff))
        self.counts.setText(
            f"Finds {point.hits:,} of {plural(scale.curve.objects, 'object')}, with "
            f"{plural(point.false_alarms, 'false alarm')}.\nRecall {point.recall:.2f}, "
            f"precision {point.precision:.2f}, F1 {point.f1:.2f}."
        )

    def _pick(self, point: Point) -> None:
        if self.scale and len(self.scale.thresholds):
            self.move_to(self.scale.nearest(*point))

    def _slide(self, index: int) -> None:
        if self.scale:
            self.move_to(float(self.scale.thresholds[index]))

    def _apply(self) -> None:
        if self._trial and self.scale:
            self.workspace.request(request_for(self._trial, self.scale.settings(self.threshold)))

    def _debug(self, mistake: Mistake) -> None:
        """Open the picture with the settings that made the error, and ask about its box."""
        assert self.evaluation
        example, trial = self.evaluation.dataset.examples[mistake.picture], self._trial
        if not example.picture.is_file():
            self._job.say([f"{example.picture}: the picture is missing"])
            return

        def mark() -> None:
            self.workspace.truth.show(example.truth)
            self.workspace.mark(mistake.box, ask=trial is not None)

        step = "result" if trial or self._picker.can_run else None
        request = Request(picture=example.picture, step=step, then=mark)
        if trial and self.scale:
            request = request.over(request_for(trial, self.scale.settings(self.threshold)))
        self.workspace.request(request)
        self.debugging.emit()

    def _choose_detections(self) -> None:
        if path := choose_file(self, "Choose detections", file_filter("COCO results", (".json",))):
            self.score_file(path)
