"""The parameter panel, built from a method's declarations."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)
from superqt import QCollapsible

from algorithms.pipeline import Choice, Parameter, Real, Value
from algorithms.pipeline.parameters import Text, as_text
from gui.shell.lesson import lesson_text
from gui.shell.workspace import Workspace
from gui.views.controls import slider
from gui.views.layout import column, control, fill, label, row, scrolling, settle_layouts
from gui.views.theme import theme

_FARTHEST = 10**9  # notches; Qt counts them in 32 bits


class ParameterRow(QWidget):
    """Name, typed value and reset; a slider for numbers; a line of help."""

    def __init__(self, parameter: Parameter, change: Callable[[object], None]) -> None:
        super().__init__()
        self.parameter, self._change, self._value = parameter, change, parameter.default
        purpose = f"Reset {parameter.name} to {as_text(parameter.default)}"
        self.reset = control(QToolButton(), purpose)
        self.reset.setObjectName("flat")
        self.reset.setText("↺")
        self.reset.setToolTip(purpose)
        self.reset.clicked.connect(lambda: change(parameter.default))
        self.slider = slider(parameter.name)
        self.editor = control(
            self._make_editor(), parameter.name, tab_only=not isinstance(parameter, Real | Text)
        )
        for each in (self.editor, self.slider):
            each.installEventFilter(self)
        real = parameter if isinstance(parameter, Real) else None
        unit = [label(real.unit, "muted")] if real and real.unit else []
        top = row(label(parameter.name), None, self.editor, *unit, self.reset, spacing=3)
        middle = [self.slider] if real else []
        fill(self, column(top, *middle, label(parameter.help, "muted", wrap=True), spacing=1))

    def present(self, value: Value) -> None:
        self._value = value
        self.reset.setEnabled(value != self.parameter.default)
        with QSignalBlocker(self.editor), QSignalBlocker(self.slider):
            if isinstance(self.parameter, Real):
                self._move_slider(self.parameter, float(value))
            if isinstance(self.editor, QLineEdit):
                self.editor.setText(as_text(value))
            elif isinstance(self.editor, QComboBox):
                self.editor.setCurrentText(str(value))
            elif isinstance(self.editor, QCheckBox):
                self.editor.setChecked(bool(value))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:  # The wheel scrolls the panel; it changes no value.
            event.ignore()
            return True
        return False

    def _move_slider(self, parameter: Real, value: float) -> None:
        """A slider whose range was a guess grows to hold what is typed."""
        reach = _FARTHEST * parameter.step
        if not parameter.low <= value <= parameter.high:
            value = min(max(value, -reach), reach)
        notch, bar = parameter.slider_position(value), self.slider
        bar.setRange(min(bar.minimum(), notch), max(bar.maximum(), notch))
        bar.setValue(notch)

    def _make_editor(self) -> QWidget:
        parameter = self.parameter
        if isinstance(parameter, Real):
            self.slider.setRange(
                parameter.slider_position(parameter.low), parameter.slider_position(parameter.high)
            )
            self.slider.valueChanged.connect(lambda notch: self._change(parameter.at_slider(notch)))
        if isinstance(parameter, Real | Text):
            typed = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
            typed.setToolTip(parameter.allowed)
            typed.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            typed.setFixedWidth(theme.em(4.4 if isinstance(parameter, Real) else 9))
            typed.editingFinished.connect(lambda: self._typed(typed))
            typed.returnPressed.connect(typed.clearFocus)
            return typed
        if isinstance(parameter, Choice):
            options = QComboBox()
            options.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            options.setMaximumWidth(theme.em(9))
            options.addItems(list(parameter.options))
            options.view().setMinimumWidth(options.view().sizeHintForColumn(0) + 20)
            options.currentTextChanged.connect(self._change)
            return options
        tick = QCheckBox()
        tick.toggled.connect(self._change)
        return tick

    def _typed(self, typed: QLineEdit) -> None:
        if typed.text() != as_text(self._value):
            self._change(typed.text())
            self.present(self._value)  # What was refused does not stay in the box.


class ParameterPanel(QScrollArea):
    """One folding group a step. The groups that bear on the current step are open."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        scrolling(self)
        self.workspace = workspace
        self.rows: dict[str, ParameterRow] = {}
        self._groups: dict[str, QCollapsible] = {}
        self._values: dict[str, Value] = {}
        workspace.method_changed.connect(self._rebuild)
        workspace.run_changed.connect(self._follow)
        workspace.step_changed.connect(self._unfold)

    def restyle(self) -> None:
        if self.workspace.ready:
            self._rebuild()
            self._follow()
            self._unfold()

    def _rebuild(self) -> None:
        self.rows, self._groups, self._values = {}, {}, {}
        for step in self.workspace.method.steps:
            fresh = [parameter for parameter in step.parameters if parameter.name not in self.rows]
            if not fresh:
                continue
            group = self._groups[step.name] = QCollapsible(expandedIcon="▼", collapsedIcon="▶")
            group.setDuration(0)
            toggle: QPushButton = group.toggleButton()
            toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            for layout in (group.layout(), group.content().layout()):
                assert layout
                layout.setContentsMargins(0, 0, 2, 0)
            for parameter in fresh:
                self.rows[parameter.name] = ParameterRow(parameter, self._setter(parameter.name))
                group.addWidget(self.rows[parameter.name])
            group.toggled.connect(lambda is_open, group=group: _release_height(group, is_open))
        self.setWidget(column(*self._groups.values(), None, spacing=2))

    def _setter(self, name: str) -> Callable[[object], None]:
        return lambda value: self.workspace.set_parameters({name: value})

    def _follow(self) -> None:
        run = self.workspace.run
        for name, value in run.settings.items():
            if self._values.get(name) != value:
                self.rows[name].present(value)
        self._values = run.settings
        texts = lesson_text(run.method.name).steps
        for step, group in self._groups.items():
            changed = sum(each.name in run.changes for each in run.method.step(step).parameters)
            group.setText(texts[step].short + (f"  ({changed} changed)" if changed else ""))

    def _unfold(self) -> None:
        workspace = self.workspace
        wanted = {workspace.step, *workspace.lesson.page(workspace.step).related} & {*self._groups}
        if not wanted and workspace.step in workspace.method.step_names:
            lineage = workspace.method.lineage(workspace.step)
            wanted = {*[step.name for step in lineage if step.name in self._groups][-1:]}
        for step, group in self._groups.items():
            (group.expand if step in wanted else group.collapse)(animate=False)
        self.verticalScrollBar().setValue(0)
        QTimer.singleShot(0, self, self._scroll_to_own)

    def _scroll_to_own(self) -> None:
        """The step's own parameters come into view, even below those of a related step."""
        if group := self._groups.get(self.workspace.step):
            settle_layouts()
            below = group.geometry().bottom() - self.viewport().height()
            self.verticalScrollBar().setValue(min(below, group.y()))


def _release_height(group: QCollapsible, is_open: bool) -> None:
    """superqt caps an open group at a height measured before the help text has wrapped."""
    group.content().setVisible(is_open)
    if is_open:
        group.content().setMaximumHeight(1 << 20)
