"""While a baseline is pinned, the data set's figures follow the main window in the background."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from algorithms.evaluation.following import ChangedPicture, Comparison, Contestant, Follower
from algorithms.formats.truth import Dataset
from algorithms.pipeline.progress import Progress
from gui.shell.opening import Request
from gui.shell.sheet_view import SheetView
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.tools.tuning.job import JobBar
from gui.tools.tuning.picker import DatasetPicker
from gui.tools.tuning.sheets.curves import comparison_sheet, comparison_text, empty_curve
from gui.tools.tuning.tiles import Tile, Tiles
from gui.tools.widgets import yielding
from gui.views import plural
from gui.views.layout import button, column, fill, label, row

_INVITATION = (
    "Pin a baseline. Then move a slider in the main window, or choose another model there: the "
    "figures follow, here and under the lesson."
)


class FollowTab(QWidget):
    wanted = Signal()  # The user asks for this tab, from the main window.
    debugging = Signal()  # The main window now shows one of the pictures.

    def __init__(self, workspace: Workspace, picker: DatasetPicker, job: JobBar) -> None:
        super().__init__()
        self.workspace, self._picker, self._job = workspace, picker, job
        self.comparison: Comparison | None = None
        self._listed: Comparison | None = None  # The one whose pictures are on show.
        self._follower, self._channel = Follower(), workspace.workers.background()
        self._asked: tuple[object, ...] = ()
        self._pictures: Dataset | None = None  # It outlasts a new reading of the same labels.
        self.pin = button("Pin the main window's settings as the baseline", workspace.pin)
        self.pin.setObjectName("primary")
        self.enabled = QCheckBox("Follow the main window")
        self.enabled.setChecked(True)
        self.enabled.toggled.connect(lambda: self.refresh())
        self.view = SheetView(workspace, lambda reply: None)
        self.figures, self.about = label(style="body", wrap=True), label(wrap=True)
        self.pictures = Tiles(workspace.workers, "The pictures that changed most")
        self.pictures.chosen.connect(self._open)
        sides = row((self.view, 1), (column(self.about, (self.pictures, 1)), 1), spacing=10)
        fill(self, column(row(self.pin, self.enabled, None), self.figures, (sides, 1)), 6)
        self.summary = yielding(label())
        details = button("Pictures…", self.wanted.emit, "Those that changed most")
        stop = button("Stop", partial(self.enabled.setChecked, False), "Stop following")
        self.bar = row((self.summary, 1), details, stop)  # For the main window.
        self.bar.setParent(self)
        for signal in (picker.changed, workspace.run_changed, workspace.baseline_changed):
            signal.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        workspace, picker = self.workspace, self._picker
        self.pin.setEnabled(workspace.can_pin)
        active = bool(workspace.baseline and picker.can_run and self.enabled.isChecked())
        if not (active and workspace.can_pin):
            self._rest()
            return
        run, model = workspace.run, workspace.run.sources.get("model")
        asked = workspace.baseline, run.method, run.settings, model and model.key, picker.state
        if (*asked, picker.terms) == self._asked or (baseline := workspace.baseline_run) is None:
            return  # Only the picture has changed.
        if self._pictures is None or self._asked[-1:] != (picker.terms,):
            self._follower, self._pictures = Follower(), picker.pictures()
        self._asked = (*asked, picker.terms)
        pinned, now = (Contestant.of(x, picker.trial(x, self._pictures)) for x in (baseline, run))
        work = partial(self._follower.compare, pinned, now, picker.state.metric)
        self.bar.setVisible(self.bar.parent() is not self)
        self._channel.submit(work, self._adopt, self._failed, self._advance)

    def redraw(self) -> None:
        prompt = "Pin a baseline" if self._picker.dataset else "Choose a data set first"
        if self._asked:
            prompt = "Scoring both…"
        elif self.workspace.baseline and self._picker.dataset:
            prompt = "Not following"
        self.view.present(
            comparison_sheet(self.comparison) if self.comparison else empty_curve(prompt)
        )

    def _rest(self) -> None:
        self._channel.cancel()
        self._follower, self._asked = Follower(), ()
        self.bar.hide()
        self._show_only(_INVITATION)

    def _show_only(self, text: str) -> None:
        self.comparison = self._listed = None
        self.pictures.forget()
        self.about.clear()
        self._say(text)
        self.redraw()

    def _say(self, text: str) -> None:
        self.figures.setText(text)
        self.summary.setText(text)

    def _advance(self, progress: Progress) -> None:
        if progress.fraction:
            self._say(f"Scoring {progress.message} on the data set: {progress.fraction:.0%}")

    def _failed(self, error: Exception) -> None:
        self._show_only(error_text(error))

    def _adopt(self, comparison: Comparison) -> None:
        self.comparison = comparison
        pictures = plural(len(comparison.dataset), "picture")
        self._say(f"On {pictures}, against the baseline:  {comparison_text(comparison)}")
        self.redraw()
        if comparison.notes:
            self._job.say(comparison.notes)

        def listed() -> None:
            self._listed = comparison
            changed = f"{plural(comparison.changed, 'picture')} changed, the most first. "
            key = "Objects that were gained are blue, and those lost are dashed. Click to open."
            self.about.setText(changed + key if comparison.changed else "No picture has changed.")

        tiles = [_tile(each) for each in comparison.most_changed]
        self.pictures.present(comparison.dataset, tiles, False, listed)

    def _open(self, row: int) -> None:
        if self._listed:
            example = self._listed.dataset.examples[self._listed.most_changed[row].picture]
            show = partial(self.workspace.truth.show, example.truth, example.place)
            self.workspace.request(Request(picture=example.picture, step="result", then=show))
            self.debugging.emit()


def _tile(change: ChangedPicture) -> Tile:
    found = [f"+{len(change.gained)}"] if len(change.gained) else []
    found += [f"−{len(change.lost)}"] if len(change.lost) else []
    parts = [f"{' '.join(found)} found"] if found else []
    parts += [f"{change.false_alarms:+,} false".replace("-", "−")] if change.false_alarms else []
    marks = (change.gained, "kept"), (change.lost, "rejected")
    return Tile(change.picture, None, marks, ", ".join(parts))
