"""Our own models: accuracy as recorded, and speed as timed here, on the open picture."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from algorithms.evaluation.cost import Cost, time_method
from algorithms.pipeline import InputError, Source
from algorithms.registry import get_method, method_names
from gui.shell.workspace import Workspace
from gui.tools.compare.wording import describe_candidates, describe_problem
from gui.tools.history.chart import Chart
from gui.tools.history.content import Content, Entry
from gui.tools.history.points import MEASURES, Row, our_row
from gui.tools.tuning.job import JobBar
from gui.tools.widgets import yielding
from gui.views.controls import Segments
from gui.views.layout import button, column, fill, label, row


class Ours(QWidget):
    def __init__(
        self, workspace: Workspace, content: Content, choose: Callable[[str, int], None]
    ) -> None:
        super().__init__()
        self.workspace, self.measured = workspace, content.measured
        self.entries = {
            each.link: each for each in content.entries.values() if each.link in method_names()
        }
        self.measure = ""  # The one on show.
        self.timings: dict[str, Cost | InputError] = {}
        self.picture: Source | None = None  # The one that the timings are of.
        self.job = JobBar(workspace.workers)
        self.start = button("Time again, on the open picture", self.time_all)
        self.chart, self.about = Chart(), yielding(label(style="muted", wrap=True))
        self.choices = Segments(MEASURES, lambda name: choose(name, self.chart.table.currentRow()))
        self.chart.chosen.connect(lambda model: choose(self.measure, model))
        top = row(self.choices, self.start, (self.job, 1), spacing=12)
        fill(self, column(top, (self.chart, 1), self.about), 6)

    def showEvent(self, event: QShowEvent) -> None:
        if self.picture is None:
            self.time_all()

    def time_all(self) -> None:
        self.picture, self.timings = self.workspace.picture.source, {}
        self._time(self.picture, list(self.entries))

    def present(self, measure: str, model: int) -> None:
        if measure != self.measure:
            self.measure = measure
            self.choices.present(measure)
            self.refresh()
        self.chart.select(model)

    def refresh(self) -> None:
        name, measured = MEASURES[self.measure], self.measured
        timed = "not timed yet"
        if self.picture:
            height, width = self.picture.pixels.shape[:2]
            timed = f"timed here on {self.picture.name}, {width}×{height}"
        self.chart.present(
            f"Our models, {timed}",
            f"{name}, %",
            ("Detector", "%", "Time", "Candidates examined"),
            [self._row(method, entry) for method, entry in self.entries.items()],
            "No method with this figure is timed yet",
        )
        self.about.setText(
            f"Accuracy is VOC 2007's AP on {measured.data}; a dash means that there is no such "
            "figure. Time is the fastest of a few runs on this computer's processor, with default "
            "settings. Our backbones, training and test pictures are not the papers', so these "
            "points and the published ones cannot be compared."
        )

    def _time(self, picture: Source, waiting: Sequence[str]) -> None:
        self.refresh()
        if not waiting:
            return
        method, *later = waiting

        def adopt(timing: Cost | InputError) -> None:
            self.timings[method] = timing
            self._time(picture, later)

        place = f"{len(self.timings) + 1} of {len(self.entries)}"
        title = f"Timing {self.entries[method].name}, {place}"
        self.job.start(title, partial(_timing, method, picture), adopt)

    def _row(self, method: str, entry: Entry) -> Row:
        accuracy = self.measured.accuracy.get(method, {}).get(self.measure)
        timing, seconds, remark = self.timings.get(method), None, ""
        if isinstance(timing, Cost):
            seconds, remark = timing.total, describe_candidates(timing)
        elif timing:
            remark = describe_problem(timing)
        return our_row(entry, accuracy, seconds, remark)


def _timing(method: str, picture: Source) -> Cost | InputError:  # worker thread
    try:
        return time_method(get_method(method), picture)
    except InputError as error:
        return error.with_traceback(None)
