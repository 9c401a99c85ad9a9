"""Taking the debugger through a list of the bench's objects or detections."""

import math
from dataclasses import dataclass

from algorithms.evaluation.mistakes import Mistake
from algorithms.evaluation.trial import Trial
from algorithms.foreign.detections.method import METHOD as FILE_METHOD
from algorithms.foreign.detections.method import settings_for
from algorithms.formats.truth import Dataset
from gui.shell.opening import Request
from gui.shell.workspace import ANY_CLASS, Workspace
from gui.state.bench import AccuracyState, DataState
from gui.tools.tuning.picker import request_for
from gui.tools.tuning.sheets.charts import Listing
from gui.tools.why import Tour


@dataclass(frozen=True)
class Visits:
    workspace: Workspace
    dataset: Dataset
    listing: Listing
    trial: Trial | None  # None when a file of detections was scored.
    data: DataState
    state: AccuracyState  # with the threshold that the list was made at

    def problem_with(self, index: int) -> str:
        picture = self.dataset.examples[self.listing.listed[index].picture].picture
        return "" if picture.is_file() else f"{picture}: the picture is missing"

    def open(self, index: int) -> None:
        """Open the picture with the settings that made the error, and ask about its box."""
        workspace, listed = self.workspace, self.listing.listed
        workspace.touring.emit(Tour(self.listing.about, index, len(listed), self.open))
        if problem := self.problem_with(index):
            workspace.message.emit(problem)
            return
        mistake = listed[index]
        example, trial = self.dataset.examples[mistake.picture], self.trial
        # The debugger follows the class that was scored, under the model's own name for it.
        label = (trial.own_labels(mistake.label)[0] or ANY_CLASS) if trial else mistake.label

        def mark() -> None:
            workspace.truth.show(example.truth, example.place)
            workspace.mark(mistake.box, ask=True, label=label)

        request = Request(picture=example.picture, step="result", then=mark)
        workspace.request(request.over(self._start(mistake)))

    def _start(self, mistake: Mistake) -> Request:
        """A detection under the threshold lowers it, or the main window would not show it."""
        threshold = -math.inf if self.state.threshold is None else self.state.threshold
        method = self.trial.method if self.trial else FILE_METHOD
        changes = {}
        if cutoff := method.cutoff:
            value = threshold - cutoff.offset if math.isfinite(threshold) else cutoff.lowest
            if not mistake.is_object and mistake.score is not None and mistake.score < threshold:
                value = method.slider(cutoff.parameter).notch_below(mistake.score - cutoff.offset)
            changes = {cutoff.parameter: value}
        if self.trial:
            return request_for(self.trial, changes)
        # The scored file, read as it was here, and with no NMS.
        assert self.data.path
        settings = {name: each.default for name, each in method.parameters.items()}
        settings |= settings_for(self.data.path, self.data.choices, self.state.first_id)
        return Request(method.name, model=str(self.state.file), settings=settings | changes)
