"""Under a presented step: the one or two sliders that make its point, and where the class is."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from algorithms.pipeline import Choice, Parameter, Real, Value
from algorithms.pipeline.parameters import Flag, as_text
from gui.shell.slide import leading_parameters
from gui.shell.workspace import Workspace
from gui.views.controls import Segments, slider
from gui.views.layout import fill, label, row
from gui.views.theme import theme


class Dial(QWidget):
    """A number as a large slider, or a choice or a flag as buttons."""

    def __init__(self, parameter: Parameter, change: Callable[[object], None]) -> None:
        super().__init__()
        self.parameter = parameter
        self.setToolTip(f"{parameter.help}\n--set {parameter.name}=…")
        title = label(parameter.title, "body")
        self.slider, self.value = slider(parameter.title), label(style="body")
        self.options: Segments | None = None
        if isinstance(parameter, Real):
            self.slider.setObjectName("large")
            self.slider.setMinimumWidth(theme.em(5))
            self.slider.setRange(*map(parameter.slider_position, parameter.travel))
            self.slider.valueChanged.connect(lambda notch: change(parameter.at_slider(notch)))
            self.value.setMinimumWidth(theme.em(3 + 0.6 * len(parameter.unit)))
            fill(self, row(title, (self.slider, 1), self.value, spacing=12))
        elif isinstance(parameter, Choice):
            self.options = Segments({option: option for option in parameter.options}, change)
        elif isinstance(parameter, Flag):
            self.options = Segments({as_text(False): "off", as_text(True): "on"}, change)
        if self.options:
            fill(self, row(title, self.options, None, spacing=12))

    def present(self, value: Value) -> None:
        if self.options:
            self.options.present(as_text(value))
        elif isinstance(self.parameter, Real):
            with QSignalBlocker(self.slider):
                self.slider.setValue(
                    self.parameter.slider_position(self.parameter.within(float(value)))
                )
            self.value.setText(f"{as_text(value)} {self.parameter.unit}".strip().replace("-", "−"))


class Dials(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.dials: dict[str, Dial] = {}
        self._workspace = workspace
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(40)
        self.hide()

    def present(self, wanted: bool) -> None:
        workspace = self._workspace
        parameters = leading_parameters(workspace.opened) if wanted else []
        if parameters != [dial.parameter for dial in self.dials.values()]:
            for dial in self.dials.values():
                dial.hide()
                dial.deleteLater()
            self.dials = {each.name: Dial(each, self._setter(each.name)) for each in parameters}
            for dial in self.dials.values():
                self._layout.addWidget(dial, int(not dial.options))
        for name, dial in self.dials.items():
            dial.present(workspace.run.settings[name])
        self.setVisible(bool(self.dials))

    def _setter(self, name: str) -> Callable[[object], None]:
        return lambda value: self._workspace.set_parameters({name: value})


class Waymarks(QWidget):
    """A dash for each scene, or else each step. The current one fills up build by build."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._current, self._count, self._share = 0, 1, 1.0
        self.hide()

    def present(self, current: int, count: int, share: float) -> None:
        self._current, self._count, self._share = current, count, share
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch = self.width() / self._count
        length = max(pitch - 6, 0.7 * pitch)
        with QPainter(self) as painter:
            for index in range(self._count):
                colour = QColor(theme.fill("neutral" if index < self._current else "border"))
                painter.fillRect(QRectF(index * pitch, 0, length, self.height()), colour)
            dash = QRectF(self._current * pitch, 0, length * self._share, self.height())
            painter.fillRect(dash, QColor(theme.fill("current")))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(int(event.position().x() * self._count / self.width()))
