"""Controls inside a lesson. They choose what to look at; parameters have the side panel."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup, QSlider, QWidget

from gui.views.layout import Readout, button, fill, label, row


def slider(name: str) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAccessibleName(name)
    return widget


class Segments(QWidget):
    """One of a few options, as a row of buttons. `options` maps each value to its text."""

    def __init__(
        self, options: Mapping[str, str], choose: Callable[[str], None], *, tools: bool = False
    ) -> None:
        """`tools` choose what the mouse does, and not what is shown, so exports leave them out."""
        super().__init__()
        self.setObjectName("tools" if tools else "")
        self.buttons = {value: button(text, lambda: None) for value, text in options.items()}
        group = QButtonGroup(self)
        for value, widget in self.buttons.items():
            widget.setCheckable(True)
            widget.clicked.connect(lambda _=False, value=value: choose(value))
            group.addButton(widget)
        fill(self, row(*self.buttons.values(), spacing=2))
        self.present(next(iter(options)))

    def present(self, value: str) -> None:
        self.buttons[value].setChecked(True)


class IndexSlider(QWidget):
    """Chooses among 0 to count − 1, such as a pyramid level."""

    def __init__(self, name: str, choose: Callable[[int], None]) -> None:
        super().__init__()
        self.slider, self._text = slider(name), Readout()
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(choose)
        fill(self, row(label(name), (self.slider, 1), self._text))
        self.setContentsMargins(7, 0, 7, 0)  # In line with the panels' text, and clear of the next.

    def present(self, index: int, count: int, text: str = "") -> None:
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(count - 1, 0))
            if not self.slider.isSliderDown():
                self.slider.setValue(index)
        # It only grows, so that the slider does not change its length under the mouse.
        self._text.present(text or f"{index + 1} of {count}")
