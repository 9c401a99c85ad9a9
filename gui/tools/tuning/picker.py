"""Which pictures to score on, and how."""

import html
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFileDialog, QSpinBox, QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import listed_classes
from algorithms.evaluation.curves import METRICS
from algorithms.evaluation.labels import pair_labels
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.description import Choices
from algorithms.formats.samples import SAMPLE_SET
from algorithms.formats.truth import Dataset
from algorithms.pipeline import Run, Settings, Source
from gui.shell.dialogs import choose_file, file_filter
from gui.shell.opening import Request
from gui.shell.workspace import Workspace
from gui.state.bench import DataState
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.question import choose_names
from gui.tools.widgets import combo, named, yielding
from gui.views import plural
from gui.views.layout import button, column, fill, label, row

_INVITATION = "Choose or drop a labelled data set: a folder, a data.yaml, or a COCO or CVAT file."


def request_for(trial: Trial, changes: Settings) -> Request:
    """Bring the main window to the method, model and settings that were measured."""
    model = trial.model.name if trial.model else None
    return Request(trial.method.name, model=model or None, settings={**trial.settings, **changes})


class DatasetPicker(QWidget):
    changed = Signal()
    replaced = Signal()  # by another data set, or another reading of it

    def __init__(self, workspace: Workspace, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._job = workspace, job
        self.dataset: Dataset | None = None
        self.state, self._content = DataState(), ""
        self.about, self.reading = yielding(label(_INVITATION)), yielding(label(style="muted"))
        self.reading.hide()
        self.split, self.metrics, self.stands_for = map(combo, ("Split", "Metric", "Label"))
        self.split.activated.connect(self._change_split)
        for name in METRICS:
            self.metrics.addItem(METRICS[name].partition(":")[0], name)
        self.metrics.setCurrentIndex(self.metrics.findData(self.state.metric))
        self.metrics.setToolTip("\n".join(METRICS.values()))
        self.first = named(QSpinBox(maximum=10**6, singleStep=10), "Pictures")
        self.first.setSpecialValueText("all")
        self._own_label = label()
        self._pairing = row(self._own_label, self.stands_for)
        self.names = button("Class names…", self._choose_names, "What class numbers stand for")
        self._options = row(
            label("Split"), self.split, label("  First pictures"), self.first,
            label("  AP as in"), self.metrics, self._pairing, None, self.names,
        )  # fmt: skip
        self._options.hide()
        self._paired: tuple[object, ...] = ()
        folder, file = button("Folder…", self._choose_folder), button("File…", self._choose_file)
        self.samples = button("Samples", partial(self.open, SAMPLE_SET), "The built-in data set")
        top = row(label("Data set", "caption"), folder, file, self.samples, (self.about, 1))
        fill(self, column(top, self.reading, self._options))
        self.metrics.currentIndexChanged.connect(
            lambda: self._edit(replace(self.state, metric=self.metrics.currentData()))
        )
        self.first.valueChanged.connect(lambda n: self._edit(replace(self.state, limit=n or None)))
        self.stands_for.currentTextChanged.connect(
            lambda name: self._edit(replace(self.state, stands_for=name))
        )
        workspace.run_changed.connect(self._offer_labels)

    def set_state(self, state: DataState) -> None:
        self.state, self.dataset, self._paired = state, None, ()
        self.metrics.setCurrentIndex(self.metrics.findData(state.metric))
        self.first.setValue(state.limit or 0)
        self.replaced.emit()
        self.changed.emit()
        self.reread()

    @property
    def terms(self) -> tuple[object, ...]:
        """All that is chosen here. A result that was measured on other terms is stale."""
        return self._content, self.state.limit, self.state.metric

    @property
    def can_run(self) -> bool:
        """Is there a data set, and a detector in the main window?"""
        return self.dataset is not None and RESULT in self.workspace.method.step_names

    def pictures(self) -> Dataset:
        assert self.dataset is not None
        return self.dataset.first(self.state.limit)

    def trial(self, run: Run | None = None, pictures: Dataset | None = None) -> Trial:
        """A run's method, model and settings: by default the main window's, on `pictures()`."""
        run, dataset = run or self.workspace.run, pictures or self.pictures()
        own, theirs = listed_classes(run), self.state.stands_for
        renames = {own[0]: theirs} if len(own) == 1 and theirs else {}
        if own != listed_classes(self.workspace.run):  # The choice was made for another model.
            renames = {}
        if self.state.limit and theirs not in dataset.labels:
            renames = {}
        return Trial.of(run, dataset, renames)

    def still_means(self, trial: Trial, but: Iterable[str] = ()) -> bool:
        """Are the main window, and the label that its model is scored against, as they were?"""
        against = set(trial.renames.values()) <= {self.state.stands_for}
        return against and trial.describes(self.workspace.run, but)

    def open(
        self, path: Path, choices: Choices | None = None, then: Callable[[], None] | None = None
    ) -> None:
        settled = choices or Choices()

        def adopt(read: tuple[Dataset, str]) -> None:
            other = (path, settled) != (self.state.path, self.state.choices)
            self.state = replace(self.state, path=path, choices=settled)
            self.dataset, self._content = read
            if other:
                self.replaced.emit()
            self._present(self.dataset)
            if then:
                then()

        def answered(option: str, value: str) -> None:
            self.open(path, _with_answer(settled, option, value), then)

        self.split.setCurrentIndex(max(self.split.findData(self.state.choices.split), 0))
        self._job.start("Reading", partial(_read, path, settled), adopt, answered)

    def reread(self, then: Callable[[], None] | None = None) -> None:
        """Labels may have been added or changed since, so every measurement starts here."""
        if self.state.path:
            self.open(self.state.path, self.state.choices, then)

    def settle(self, option: str, value: str, then: Callable[[], None] | None = None) -> None:
        """Read the same data set again, with one more thing decided."""
        if self.state.path:
            self.open(self.state.path, _with_answer(self.state.choices, option, value), then)

    @property
    def remarks(self) -> list[str]:
        names = ", ".join(drawn.name for drawn, _ in self.workspace.truth.unsaved.values())
        return [f"The boxes drawn on {names} are not saved, so they do not count."] if names else []

    def _edit(self, state: DataState) -> None:
        self.state = state
        self.changed.emit()

    def _present(self, dataset: Dataset) -> None:
        self.split.clear()
        one_file_each = dataset.format == "coco" and len(dataset.splits) > 1
        for name in dataset.splits if one_file_each else (None, *dataset.splits):
            self.split.addItem(name or "everything", name)
        self.split.setCurrentIndex(max(self.split.findData(self.state.choices.split), 0))
        self.split.setEnabled(bool(dataset.splits))
        objects = sum(len(example.truth) for example in dataset.examples)
        counts = (len(dataset), "picture"), (objects, "object"), (len(dataset.labels), "label")
        held = ", ".join(plural(*count) for count in counts)
        self.about.setText(f"{dataset.path.absolute().name}: {held}")
        self.reading.setText(f"Read as {dataset.description}.")
        self.reading.setToolTip(f"<p>{html.escape(dataset.description)}</p>")
        self.reading.show()
        self._options.show()
        self._offer_labels()
        self._job.say(dataset.notes)
        self.changed.emit()

    def _change_split(self) -> None:
        if self.state.path:
            self.open(self.state.path, replace(self.state.choices, split=self.split.currentData()))

    def _offer_labels(self) -> None:
        """A model of one class may stand for any of the data's labels."""
        own, present = (
            listed_classes(self.workspace.run),
            self.dataset.labels if self.dataset else (),
        )
        if self.dataset is None or (own, present) == self._paired:
            return
        name = "" if self._paired else self.state.stands_for  # One that was restored stays.
        self._paired = own, present
        self._pairing.setVisible(len(own) == 1 and bool(present))
        with QSignalBlocker(self.stands_for):
            self.stands_for.clear()
            if len(own) == 1:
                self._own_label.setText(f"  Score the model's “{own[0]}” against")
                self.stands_for.addItems(present)
                name = name or pair_labels(own, present).get(own[0], "")
                self.stands_for.setCurrentIndex(present.index(name) if name in present else -1)
        self.state = replace(self.state, stands_for=self.stands_for.currentText())

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a data set"):
            self.open(Path(name))

    def _choose_file(self) -> None:
        kinds = file_filter("COCO, CVAT or YOLO", (".json", ".xml", ".yaml", ".yml", ".data"))
        if path := choose_file(self, "Choose a data set", kinds):
            self.open(path)

    def _choose_names(self) -> None:
        if path := choose_names(self):
            self.settle("names", str(path))


def _with_answer(choices: Choices, option: str, value: str) -> Choices:
    if option == "names":
        return replace(choices, names=Path(value))
    return replace(choices, split=value) if option == "split" else replace(choices, format=value)


def _read(path: Path, choices: Choices) -> tuple[Dataset, str]:  # worker thread
    """Give the data set, and a key that changes whenever its objects do."""
    dataset = read_dataset(path, choices.split, names=choices.names, format=choices.format)
    _ = dataset.labels
    content = [(each.name, *vars(each.truth).values()) for each in dataset.examples]
    return dataset, Source.of(content).key
