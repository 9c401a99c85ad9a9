"""One evaluation in several views, beside the objects that the chosen part stands for."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from algorithms.boxes.result import RESULT
from algorithms.evaluation.evaluate import Evaluation
from algorithms.evaluation.label_faults import accept
from algorithms.evaluation.mistakes import Mistake, Mistakes
from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError
from gui.shell.dialogs import choose_file, file_filter
from gui.shell.sheet_view import SheetView
from gui.shell.workspace import Workspace
from gui.state.actions import Reply, Select, actions_in
from gui.state.bench import VIEWS, AccuracyState, Report
from gui.tools.export.actions import save_page
from gui.tools.tuning.gallery import MistakeGallery
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.measuring import report_on_file, report_on_method
from gui.tools.tuning.picker import DatasetPicker, request_for
from gui.tools.tuning.sheets.charts import Listing
from gui.tools.tuning.sheets.curves import counts_text, curve_sheet, empty_curve
from gui.tools.tuning.sheets.views import view_of
from gui.tools.tuning.visits import Visits
from gui.tools.tuning.web_report import save_report
from gui.tools.widgets import combo, yielding
from gui.views import plural
from gui.views.controls import IndexSlider, Segments
from gui.views.layout import button, column, fill, label, row

_AT_ANY_THRESHOLD = ("funnel", "gains", "faults")  # Views that the slider does not move.


class AccuracyTab(QWidget):
    debugging = Signal()  # The main window now shows one of the errors.

    def __init__(self, workspace: Workspace, picker: DatasetPicker, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._picker, self._job = workspace, picker, job
        self.report: Report | None = None
        self.scale: ThresholdScale | None = None
        self.state = AccuracyState()
        self._trial: Trial | None = None  # None when a file of detections was scored.
        self._terms: tuple[object, ...] = ()  # The picker's, when it was measured.
        self._ranking, self._composing = (workspace.workers.background() for _ in range(2))
        self.start = button("Evaluate", self.evaluate)
        self.start.setObjectName("primary")
        self.from_file = button("Score a detections file…", self._choose_detections)
        self.share = button(
            "Report…", self._share, "One HTML file with every view, for a colleague"
        )
        self.status, self.counts = label(style="muted"), label(style="body", wrap=True)
        yielding(self.status)
        self.first_id = combo("First id")
        for text, value in (("ids as they fit", None), ("ids from 0", 0), ("ids from 1", 1)):
            self.first_id.addItem(text, value)
        self.first_id.activated.connect(self._change_first_id)
        self.labels = combo("Label")
        self.labels.activated.connect(lambda: self.choose(label=self.labels.currentData()))
        self.views = Segments(VIEWS, lambda view: self.choose(view=view))
        self.view = SheetView(workspace, self._perform)
        self.slider = IndexSlider("Threshold", self._slide)
        self.best = button("Best F1", lambda: self.move_to(self.scale.best if self.scale else 0))
        self.apply = button("Use this threshold", self._apply, "Set it in the main window")
        self.gallery = MistakeGallery(workspace.workers, lambda kind: self.choose(kind=kind))
        self.gallery.chosen.connect(self._debug)
        self.gallery.accepted.connect(self._accept)
        self._controls = row((self.slider, 1), self.best, self.apply)
        self._left = column((self.view, 1), self._controls, self.counts)
        top = row(self.start, self.from_file, (self.status, 1), self.first_id, self.share)
        sides = row((self._left, 6), (self.gallery, 5), spacing=10)
        fill(self, column(top, row(self.views, self.labels, None), (sides, 1)), 6)
        picker.replaced.connect(self._forget)
        picker.changed.connect(self.refresh)
        workspace.run_changed.connect(self.refresh)
        self.refresh()

    @property
    def evaluation(self) -> Evaluation | None:
        return self.report.findings.evaluation if self.report else None

    @property
    def threshold(self) -> float:
        return -np.inf if self.state.threshold is None else self.state.threshold

    def set_state(self, state: AccuracyState) -> None:
        """Its label and threshold apply to the next evaluation. A file's starts at once."""
        self._forget()
        self.state = state
        self.gallery.kinds.present(state.kind)
        self.refresh()
        if state.file:
            self.score_file(state.file, state.first_id)

    def evaluate(self) -> None:
        self._picker.reread(self._evaluate)

    def _evaluate(self) -> None:
        trial, settings = self._picker.trial(), self.workspace.run.settings
        work = partial(report_on_method, trial, settings, self._picker.state.metric)
        self._begin(work, trial, answered=partial(self._picker.settle, then=self._evaluate))

    def score_file(self, path: Path, first_id: int | None = None) -> None:
        """Any one of the text files of `save_txt` stands for its folder."""
        path = path.parent if path.suffix.lower() == ".txt" else path
        self._picker.reread(partial(self._score_file, path, first_id))

    def _score_file(self, path: Path, first_id: int | None) -> None:
        picker = self._picker
        dataset, metric, limit = picker.dataset, picker.state.metric, picker.state.limit
        assert dataset is not None

        def answered(option: str, value: str) -> None:
            if option == "first_id":
                self.score_file(path, int(value))
            else:
                picker.settle(option, value, partial(self._score_file, path, first_id))

        work = partial(report_on_file, dataset, path, metric, limit, first_id)
        self._begin(work, file=(path, first_id), answered=answered)

    def _change_first_id(self) -> None:
        if path := self.state.file:
            self._forget()
            self.refresh()
            self.score_file(path, self.first_id.currentData())

    def choose(self, **choices: object) -> None:
        """Change some fields of the state."""
        before = self.state
        self.state = replace(before, **choices)  # type: ignore[arg-type]
        if self.report and self.state.label != before.label:
            self.state = replace(self.state, part=None, cell=None)
            self._rank()
        else:
            self._draw()
            self._compose()

    def move_to(self, threshold: float) -> None:
        self.choose(threshold=threshold)

    def _perform(self, reply: Reply) -> None:
        if chosen := {x.name: x.value for x in actions_in(reply) if isinstance(x, Select)}:
            self.choose(**chosen)

    def _forget(self) -> None:
        self._ranking.cancel()
        self._composing.cancel()
        self.report = self.scale = self._trial = None
        self.state = AccuracyState(kind=self.state.kind, view=self.state.view)
        self.labels.clear()
        self.counts.clear()
        self.gallery.clear()
        self.workspace.touring.emit(None)

    def refresh(self) -> None:
        can_run, method = self._picker.can_run, self.workspace.method
        self.start.setEnabled(can_run)
        self.start.setText(f"Evaluate {method.title}" if can_run else "Evaluate")
        self.from_file.setEnabled(self._picker.dataset is not None)
        self.labels.setVisible(self.labels.count() > 1)
        self.first_id.setVisible(self.state.file is not None)
        self.status.setText(self._status())
        self.status.setToolTip(f"<p>{html.escape(self.status.text())}</p>")
        self._draw()

    def _status(self) -> str:
        if self.report is None or self.evaluation is None:
            if RESULT not in self.workspace.method.step_names:
                return "Choose a detector in the main window."
            return "It runs with the main window's model and settings."
        text = f"{self.report.subject} on {plural(len(self.evaluation.dataset), 'picture')}"
        if self._terms != self._picker.terms:
            return f"{text}. The pictures, labels or metric have changed since."
        if self.evaluation.reading:
            text += f", with {self.evaluation.reading}"
        if self._trial and self.evaluation.seconds is not None:
            text += f", {self.evaluation.seconds * 1e3:.0f} ms each"
            if not self._picker.still_means(self._trial):
                text += ". The settings have changed since."
        return text

    def _begin(
        self,
        work: Callable[[], Report],
        trial: Trial | None = None,
        file: tuple[Path | None, int | None] = (None, None),  # and its first id
        answered: Callable[[str, str], None] | None = None,
    ) -> None:
        terms = self._picker.terms

        def adopt(report: Report) -> None:
            kept, evaluation = self.state, report.findings.evaluation
            if self.report:  # Else the state is a restored one, and applies in full.
                kept = replace(kept, label=None, threshold=None, part=None, cell=None)
            self._forget()
            self.report, self._trial, self._terms = report, trial, terms
            threshold, ap = kept.threshold, evaluation.card.ap
            if threshold is None and report.threshold_text:
                threshold = report.findings.funnel.threshold
            only = kept.label if kept.label in ap else None
            self.state = replace(
                kept, file=file[0], first_id=file[1], label=only, threshold=threshold
            )
            self.first_id.setCurrentIndex(max(self.first_id.findData(file[1]), 0))
            self.labels.addItem("all labels", None)
            for name in ap if len(ap) > 1 else ():
                self.labels.addItem(f"{name}: AP {ap[name]:.3f}", name)
            self._job.say([*self._picker.remarks, *evaluation.problems, *evaluation.notes])
            self._rank()

        self._job.start("Evaluating", work, adopt, answered)

    def _rank(self) -> None:
        assert self.evaluation
        card, only = self.evaluation.card, self.state.label
        method = self._trial.method if self._trial else None
        self.labels.setCurrentIndex(max(self.labels.findData(only), 0))

        def adopt(scale: ThresholdScale) -> None:
            self.scale = scale
            self.refresh()
            self.move_to(scale.best if self.state.threshold is None else self.threshold)

        self._ranking.submit(lambda: ThresholdScale.of(card.curve(only), method), adopt)

    def _compose(self) -> None:
        if (report := self.report) is None or (scale := self.scale) is None:
            return

        def adopt(composed: tuple[Listing, dict[str, Mistakes] | None]) -> None:
            listing, by_kind = composed
            if listing.sheet:
                self.view.present(listing.sheet)
            self._left.setVisible(listing.sheet is not None)
            self.gallery.count(by_kind, self.state.kind)
            self.gallery.present(report.findings.evaluation.dataset, listing)

        self._composing.submit(partial(view_of, report, self.state, scale), adopt)

    def _draw(self) -> None:
        """Draw what must keep up with a drag. `_compose` does the rest on a worker."""
        scale, follows = self.scale, self.state.view not in _AT_ANY_THRESHOLD
        self.views.present(self.state.view)
        self.views.setEnabled(self.report is not None)
        self.share.setEnabled(scale is not None)
        self._controls.setVisible(bool(follows and scale and len(scale.thresholds)))
        self.counts.setVisible(self.state.view == "curve")
        if scale is None or self.report is None:
            prompt = "Press Evaluate" if self._picker.dataset else "Choose a data set first"
            self.view.present(empty_curve(prompt))
            self._left.show()
            return
        if self.state.view == "curve":
            self.view.present(curve_sheet(self.report, self.state, scale))
        setting = scale.describe(self.threshold)
        self.slider.present(scale.index_of(self.threshold), len(scale.thresholds), setting)
        self.apply.setVisible(bool(scale.cutoff))
        self.counts.setText(counts_text(scale, self.threshold))

    def _slide(self, index: int) -> None:
        if self.scale:
            self.move_to(float(self.scale.thresholds[index]))

    def _apply(self) -> None:
        if self._trial and self.scale:
            self.workspace.request(request_for(self._trial, self.scale.settings(self.threshold)))

    def _share(self) -> None:
        if self.report and self.scale:
            save = partial(save_report, self.report, self.state, self.scale, self._trial)
            try:
                save_page(self, self.workspace, "report", save)
            except InputError as error:
                self._job.say([str(error)])

    def _debug(self, index: int) -> None:
        """Open a picture with the settings that made the error, and ask about its box."""
        report, listing, trial = self.report, self.gallery.listing, self._trial
        if report is None or listing is None or self.scale is None:
            return
        threshold = self.threshold
        if self.state.view == "funnel":
            threshold = report.findings.funnel.threshold
        state, dataset = (
            replace(self.state, threshold=threshold),
            report.findings.evaluation.dataset,
        )
        visits = Visits(self.workspace, dataset, listing, trial, self._picker.state, state)
        if problem := visits.problem_with(index):
            self._job.say([problem])
        else:
            visits.open(index)
            self.debugging.emit()

    def _accept(self, detections: list[Mistake]) -> None:
        assert self.evaluation
        dataset = self.evaluation.dataset
        pictures = {dataset.examples[each.picture].picture.absolute() for each in detections}
        problems = accept(dataset, detections)
        if self.workspace.picture.path in pictures:
            self.workspace.truth.look_up()
        saved = plural(len(pictures) - len(problems), "picture")
        remarks = [*problems, f"Added to the labels of {saved}. Evaluate again to count them."]
        self._picker.reread(
            partial(self._job.say, problems if len(problems) == len(pictures) else remarks)
        )

    def _choose_detections(self) -> None:
        kinds = file_filter("COCO results, or any file of save_txt", (".json", ".txt"))
        if path := choose_file(self, "Choose detections", kinds):
            self.score_file(path)
