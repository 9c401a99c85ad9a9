"""Above the parameters: pin a baseline, and see what differs from it."""

import html
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging.changes import Changes, Found, changes_between
from algorithms.formats.truth import Truth
from algorithms.pipeline import Run
from algorithms.pipeline.models import MODEL
from algorithms.pipeline.parameters import as_text
from gui.shell.afterwards import Afterwards
from gui.shell.changes_page import found_before
from gui.shell.lesson import lesson_text
from gui.shell.workspace import Workspace
from gui.views.layout import button, column, fill, label, row
from gui.views.theme import theme

_LISTED = 2  # differences


class BaselineBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.counting = workspace, Afterwards(workspace, self)
        self.pin = button(
            "Pin as baseline", self._pin, "Then each change marks boxes gained and lost"
        )
        self.again = button("Pin this", self._pin, "Make the current settings the baseline")
        self.back = button("Go back", self._go_back, "To the baseline's model and settings")
        self.unpin = button("Unpin", workspace.unpin)
        self.counts, self.differences = label(style="caption"), label(style="muted", wrap=True)
        self.differences.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.differences.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pinned = QFrame()
        self._pinned.setObjectName("panel")
        buttons = row(self.again, self.back, self.unpin, spacing=3)
        fill(self._pinned, column(self.counts, self.differences, buttons, spacing=3), 5)
        fill(self, column(self.pin, self._pinned, spacing=0))
        self.setContentsMargins(0, 4, 0, 0)
        self.hide()
        workspace.run_changed.connect(self._follow)
        workspace.baseline_changed.connect(self._follow)

    def restyle(self) -> None:
        self.differences.setFixedHeight(theme.em(2.2))  # Or a slider would move under the mouse.

    def _pin(self) -> None:
        self.workspace.pin()
        self.workspace.go_to(RESULT)

    def _go_back(self) -> None:
        if baseline := self.workspace.baseline_run:
            model = baseline.sources[MODEL].name if baseline.method.models else None
            if baseline.method is self.workspace.method and not _models(
                baseline, self.workspace.run
            ):
                self.workspace.set_parameters(baseline.settings, gesture=False)
            else:
                name, settings = baseline.method.name, baseline.settings
                self.workspace.open(method=name, model=model, settings=settings, step=RESULT)

    def _follow(self) -> None:
        workspace, baseline = self.workspace, self.workspace.baseline_run
        self.setVisible(workspace.can_pin)
        self.pin.setVisible(baseline is None)
        self._pinned.setVisible(baseline is not None)
        if baseline is None:
            self.counting.cancel()
            return
        differences = _differences(baseline, workspace.run)
        more = [f"and {len(differences) - _LISTED} more"] if len(differences) > _LISTED else []
        listed = "; ".join(differences[:_LISTED] + more)
        self.differences.setText(listed or "These are its settings.")
        self.differences.setToolTip(html.escape("; ".join(differences)))
        self.again.setEnabled(bool(differences))
        self.back.setEnabled(bool(differences))
        self._count(None)
        if not workspace.live:
            work = partial(_changes, baseline, workspace.truth.value, workspace.picture.origin)
            self.counting.submit(work, self._count)

    def _count(self, changes: Changes | None) -> None:
        text = "Baseline"
        if changes:
            text += f": {len(changes.gained):,} gained, {len(changes.lost):,} lost"
        self.counts.setText(text)


def _changes(baseline: Run, truth: Truth | None, picture: Path | None, run: Run) -> Changes:
    return changes_between(found_before(baseline, truth, picture), Found.by(run))


def _differences(baseline: Run, run: Run) -> list[str]:
    if baseline.method.name != run.method.name:
        return [" → ".join(lesson_text(each.method.name).title for each in (baseline, run))]
    code = [] if baseline.method is run.method else ["Its code has been saved since"]
    settings = [
        f"{parameter.title} {as_text(baseline.settings[name])} → {as_text(run.settings[name])}"
        for name, parameter in run.method.parameters.items()
        if baseline.settings.get(name, run.settings[name]) != run.settings[name]
    ]
    return [*code, *_models(baseline, run), *settings]


def _models(baseline: Run, run: Run) -> list[str]:
    if not run.method.models or baseline.sources[MODEL].key == run.sources[MODEL].key:
        return []
    return [" → ".join(Path(each.sources[MODEL].name).name for each in (baseline, run))]
