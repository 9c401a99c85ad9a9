"""The parameter panel: those that matter most, then the others by step."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea, QSizePolicy, QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging.influence import (
    Scores,
    idle_parameters,
    main_parameters,
    scores_of,
    with_lowest_cutoff,
)
from algorithms.pipeline import Parameter, Real, Value
from algorithms.pipeline.identity import fingerprint
from algorithms.pipeline.picture import INPUT
from gui.shell.afterwards import Afterwards
from gui.shell.lesson import lesson_text
from gui.shell.parameter_row import ParameterRow
from gui.shell.score_slider import ScoreSlider
from gui.shell.workspace import Workspace
from gui.views.layout import column, scrolling, settle_layouts
from gui.views.theme import theme

if TYPE_CHECKING:
    from superqt import QCollapsible


class ParameterPanel(QScrollArea):
    """The rest are in one folding group a step. Those that bear on the current step are open."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        scrolling(self)
        self.workspace, self.scoring = workspace, Afterwards(workspace, self)
        self.rows: dict[str, ParameterRow] = {}  # from the top down
        self.threshold: ScoreSlider | None = None
        self._groups: dict[str, QCollapsible] = {}
        self._grouped: dict[str, list[str]] = {}  # The parameters in each step's group.
        self._values: dict[str, tuple[Value, Value]] = {}  # with their defaults
        self._scored: object = None  # All that decides the histogram.
        self._behind = False  # Before a class, it follows only while it can be seen.
        workspace.method_changed.connect(partial(self._unless_hidden, self._rebuild))
        workspace.run_changed.connect(partial(self._unless_hidden, self._follow))
        workspace.step_changed.connect(partial(self._unless_hidden, self._unfold))
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._reveal)

    def _reveal(self, _: QWidget | None, focused: QWidget | None) -> None:
        """What the keyboard reaches comes into view. Nothing moves away under the mouse."""
        by_mouse = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if focused and not by_mouse and self.isAncestorOf(focused):
            self.ensureWidgetVisible(focused, 0, focused.height())

    def showEvent(self, event: QShowEvent) -> None:
        if self._behind:
            self.restyle()

    def _unless_hidden(self, follow: Callable[[], None]) -> None:
        if self._behind or (theme.presenting and not self.isVisible()):
            self._behind = True
            self.scoring.cancel()
        else:
            follow()

    def restyle(self) -> None:
        self._behind = False
        if self.workspace.ready:
            self._rebuild()
            self._follow()
            self._unfold()

    def _rebuild(self) -> None:
        from superqt import QCollapsible  # It wakes all of Qt's classes, which takes 0.15 s.

        method = self.workspace.method
        self.rows, self._groups, self._grouped, self._values = {}, {}, {}, {}
        self.scoring.cancel()
        cutoff = method.parameters[method.cutoff.parameter] if method.cutoff else None
        self.threshold = ScoreSlider(cutoff) if isinstance(cutoff, Real) else None
        self._scored = None
        main = self._add_rows(main_parameters(method))
        for step in sorted(method.steps, key=lambda step: step.name == INPUT):
            rows = self._add_rows(step.parameters)
            if not rows:
                continue
            group = self._groups[step.name] = QCollapsible(expandedIcon="▼", collapsedIcon="▶")
            self._grouped[step.name] = [each.parameter.name for each in rows]
            group.setDuration(0)
            # Its own policy and alignment leave no room for text that wraps.
            group.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            toggle: QPushButton = group.toggleButton()
            toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            for layout in (group.layout(), group.content().layout()):
                assert layout
                layout.setContentsMargins(0, 0, 2, 0)
                layout.setAlignment(Qt.AlignmentFlag(0))
            for each in rows:
                group.addWidget(each)
            group.toggled.connect(lambda is_open, group=group: _release_height(group, is_open))
        leading = column(*main)
        leading.setContentsMargins(0, 4, 2, 4)
        self.setWidget(column(leading, *self._groups.values(), None, spacing=2))

    def _add_rows(self, parameters: Sequence[Parameter]) -> list[ParameterRow]:
        """Give a row for each that has none yet."""
        fresh, threshold = (
            [each for each in parameters if each.name not in self.rows],
            self.threshold,
        )
        for each in fresh:
            bar = threshold if threshold and threshold.parameter is each else None
            self.rows[each.name] = ParameterRow(each, self._setter(each.name), bar)
        return [self.rows[each.name] for each in fresh]

    def _setter(self, name: str) -> Callable[[object], None]:
        return lambda value: self.workspace.set_parameters({name: value})

    def _follow(self) -> None:
        run = self.workspace.run
        defaults, idle, changes = run.defaults, idle_parameters(run), run.changes
        values = {name: (value, defaults[name]) for name, value in run.settings.items()}
        for name, each in self.rows.items():
            if self._values.get(name) != values[name]:
                each.present(*values[name])
            each.set_idle(idle.get(name, ""))
        self._values = values
        texts = lesson_text(run.method.name).steps
        for step, group in self._groups.items():
            changed = sum(name in changes for name in self._grouped[step])
            group.setText(texts[step].short + (f"  ({changed} changed)" if changed else ""))
        self._score()

    def _score(self) -> None:
        """The histogram stays while its own slider moves."""
        workspace = self.workspace
        if self.threshold is None:
            return
        truth, file = workspace.truth.value, workspace.picture.origin
        scored = with_lowest_cutoff(workspace.run).keys[RESULT], fingerprint(truth)
        if scored != self._scored:
            self._scored = None if workspace.live else scored
            self.scoring.cancel()
            if workspace.live:
                self.threshold.present(None)
            else:
                self.threshold.outdate()
                self.scoring.submit(
                    lambda run: scores_of(with_lowest_cutoff(run), truth, file), self._show_scores
                )
        self._describe_scores()

    def _show_scores(self, scores: Scores | None) -> None:
        if self.threshold:
            self.threshold.present(scores)
            self._describe_scores()

    def _describe_scores(self) -> None:
        if not (self.threshold and (scores := self.threshold.scores)):
            return
        parameter = self.threshold.parameter
        passing = scores.values >= float(self.workspace.run.settings[parameter.name])
        text = f"Keeps {passing.sum():,} of the {len(passing):,} boxes in the bars."
        if scores.true is not None:
            true, false = scores.true, ~scores.true
            text = (
                f"Keeps {np.sum(passing & true):,} of {true.sum():,} true (above), "
                f"{np.sum(passing & false):,} of {false.sum():,} false (below)."
            )
        self.rows[parameter.name].help.setText(f"{parameter.help} {text}")

    def _unfold(self) -> None:
        workspace = self.workspace
        related = {workspace.step, *workspace.lesson.page(workspace.step).related}
        wanted = related & {*self._groups}
        is_step = workspace.step in workspace.method.step_names
        if is_step and not wanted and not workspace.method.step(workspace.step).parameters:
            lineage = [step for step in workspace.method.lineage(workspace.step) if step.parameters]
            wanted = {step.name for step in lineage[-1:]}
        for step, group in self._groups.items():
            (group.expand if step in wanted else group.collapse)(animate=False)
        self.verticalScrollBar().setValue(0)
        QTimer.singleShot(0, self, self._scroll_to_own)

    def _scroll_to_own(self) -> None:
        """The step's own parameters come into view. A lesson starts on the main ones."""
        if self.workspace.step not in self.workspace.method.step_names:
            return
        step = self.workspace.method.step(self.workspace.step)
        main = [each.name for each in main_parameters(self.workspace.method)]
        own: list[QWidget] = [self.rows[p.name] for p in step.parameters if p.name in main]
        own += [self._groups[step.name]] if step.name in self._groups else []
        if own and step.name != INPUT:
            settle_layouts()
            scrolled = self.verticalScrollBar().value()
            tops = [each.mapTo(self.viewport(), QPoint()).y() + scrolled for each in own]
            below = tops[-1] + own[-1].height() - self.viewport().height()
            self.verticalScrollBar().setValue(min(below, *tops))


def _release_height(group: "QCollapsible", is_open: bool) -> None:
    """superqt caps an open group at a height measured before the help text has wrapped."""
    group.content().setVisible(is_open)
    if is_open:
        group.content().setMaximumHeight(1 << 20)
