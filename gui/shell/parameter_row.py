"""One parameter's controls, built from its declaration."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGraphicsOpacityEffect,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from algorithms.pipeline import Choice, Parameter, Real, Value
from algorithms.pipeline.parameters import Text, as_text
from gui.views.controls import slider
from gui.views.layout import column, control, fill, label, row
from gui.views.theme import theme

_FARTHEST = 10**9  # notches; Qt counts them in 32 bits


class ParameterRow(QWidget):
    """Plain name, typed value and reset; a slider for numbers; a line of help."""

    def __init__(
        self, parameter: Parameter, change: Callable[[object], None], bar: QSlider | None = None
    ) -> None:
        """`bar` serves in place of a plain slider."""
        super().__init__()
        self.parameter, self._change = parameter, change
        self._value = self._default = parameter.default
        self.reset = control(QToolButton(), f"Reset {parameter.title}")
        self.reset.setObjectName("flat")
        self.reset.setText("↺")
        self.reset.clicked.connect(lambda: change(self._default))
        self.slider = control(bar, parameter.title) if bar else slider(parameter.title)
        self.editor = control(
            self._make_editor(), parameter.title, tab_only=not isinstance(parameter, Real | Text)
        )
        for each in (self.editor, self.slider):
            each.installEventFilter(self)
        self.title, self.help = label(parameter.title, wrap=True), label("", "muted", wrap=True)
        self.title.setMinimumWidth(1)
        self.setToolTip(f"<p style='white-space: pre-wrap'>{html.escape(parameter.tooltip)}</p>")
        real = parameter if isinstance(parameter, Real) else None
        unit = [label(real.unit, "muted")] if real and real.unit else []
        top = row((self.title, 1), self.editor, *unit, self.reset, spacing=3)
        self._controls = column(top, *([self.slider] if real else []), spacing=1)
        fill(self, column(self._controls, self.help, spacing=1))
        self.set_idle("")

    @property
    def dimmed(self) -> bool:
        return self._controls.graphicsEffect() is not None

    def present(self, value: Value, default: Value | None = None) -> None:
        """`default` is the model's own, where it has one."""
        self._value, self._default = value, self._default if default is None else default
        self.reset.setEnabled(value != self._default)
        self.reset.setToolTip(f"Reset to {as_text(self._default)}")
        with QSignalBlocker(self.editor), QSignalBlocker(self.slider):
            if isinstance(self.parameter, Real):
                self._move_slider(self.parameter, float(value))
            if isinstance(self.editor, QLineEdit):
                self.editor.setText(as_text(value))
            elif isinstance(self.editor, QComboBox):
                self.editor.setCurrentText(str(value))
            elif isinstance(self.editor, QCheckBox):
                self.editor.setChecked(bool(value))

    def set_idle(self, reason: str) -> None:
        """With a reason, it is dimmed and says why it has no effect. It can still be set."""
        self.help.setText(f"No effect: {reason}." if reason else self.parameter.help)
        if bool(reason) != self.dimmed:
            effect = QGraphicsOpacityEffect(self._controls, opacity=0.45) if reason else None
            self._controls.setGraphicsEffect(effect)  # type: ignore[arg-type]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:  # The wheel scrolls the panel; it changes no value.
            event.ignore()
            return True
        return False

    def _move_slider(self, parameter: Real, value: float) -> None:
        """The slider grows to hold what is typed."""
        reach = _FARTHEST * parameter.step
        if not parameter.low <= value <= parameter.high:
            value = min(max(value, -reach), reach)
        notch, bar = parameter.slider_position(value), self.slider
        bar.setRange(min(bar.minimum(), notch), max(bar.maximum(), notch))
        bar.setValue(notch)

    def _make_editor(self) -> QWidget:
        parameter = self.parameter
        if isinstance(parameter, Real):
            self.slider.setRange(*map(parameter.slider_position, parameter.travel))
            self.slider.valueChanged.connect(lambda notch: self._change(parameter.at_slider(notch)))
        if isinstance(parameter, Real | Text):
            typed = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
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
