"""The controls of a sheet. They choose what to look at; parameters have the side panel.

Like a layer, a control is data, and knows how the window shows it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QLineEdit, QPushButton, QSpinBox, QWidget

from gui.state.actions import Reply
from gui.views.controls import IndexSlider, Segments
from gui.views.layout import button, column, control, fill, label, row

C = TypeVar("C")
# A widget outlives the control that built it. This asks the one that is on show for its reply.
Ask = Callable[[Callable[[C], Reply]], None]


@dataclass(frozen=True)
class Control:
    name: str  # Unique on its sheet.
    label: str  # Plain text, on it or beside it, or else its name for screen readers.
    _: KW_ONLY
    shown: bool = True
    backstage: bool = False  # Is it for preparing, and so hidden from a class?

    def build(self, ask: Ask[Self]) -> QWidget:
        raise NotImplementedError

    def show_in(self, widget: QWidget) -> None:
        """Set whatever may differ from one sheet to the next."""


@dataclass(frozen=True)
class Text(Control):
    style: str = ""  # from the theme's style sheet
    _: KW_ONLY
    wrap: bool = False  # Then it is as wide as its share, however long it is.

    def build(self, ask: Ask[Self]) -> QWidget:
        widget = label(style=self.style, wrap=self.wrap)
        if self.wrap:
            widget.setMinimumWidth(1)
        return widget

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, QLabel)
        widget.setText(self.label)


@dataclass(frozen=True)
class Button(Control):
    reply: Reply
    tip: str = ""
    _: KW_ONLY
    enabled: bool = True
    heading: bool = False  # Does it name what stands beside it? Then exports keep it.

    def build(self, ask: Ask[Self]) -> QWidget:
        return button("", lambda: ask(lambda now: now.reply), self.tip)

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, QPushButton)
        widget.setObjectName("name" if self.heading else "")
        widget.setText(self.label)
        widget.setEnabled(self.enabled)


@dataclass(frozen=True)
class Offer(Control):
    """Stands in the place of panels that have nothing to show, and says what to do about it."""

    text: str
    button: str
    reply: Reply

    def build(self, ask: Ask[Self]) -> QWidget:
        title, text = label(self.label, "title", wrap=True), label(self.text, "body", wrap=True)
        for each in (title, text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        frame, accept = QFrame(), button(self.button, lambda: ask(lambda now: now.reply))
        frame.setObjectName("panel")
        accept.setObjectName("primary")
        fill(frame, column(None, title, text, row(None, accept, None), None, spacing=14), margin=24)
        return frame


@dataclass(frozen=True)
class Options(Control):
    """One of a few that never change, as a row of buttons."""

    options: Mapping[str, str]  # value -> its text
    value: str
    choose: Callable[[str], Reply]
    _: KW_ONLY
    tools: bool = False  # Do they choose what the mouse does? Then exports leave them out.

    def build(self, ask: Ask[Self]) -> QWidget:
        return Segments(self.options, lambda v: ask(lambda now: now.choose(v)), tools=self.tools)

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, Segments)
        widget.present(self.value)


@dataclass(frozen=True)
class Menu(Control):
    """One of many, as a list that drops down."""

    options: Sequence[str]
    index: int
    choose: Callable[[int], Reply]

    def build(self, ask: Ask[Self]) -> QWidget:
        menu = control(QComboBox(maxVisibleItems=20), self.label)
        if len(self.options) > menu.maxVisibleItems():
            menu.setStyleSheet("combobox-popup: 0")  # A list that scrolls, not 1,000 rows high.
        menu.activated.connect(lambda index: ask(lambda now: now.choose(index)))
        return menu

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, QComboBox)
        listed = "\0".join(self.options)  # Asking Qt for 1,000 items takes a fifth of a repaint.
        if (listed, len(self.options)) != (widget.property("listed"), widget.count()):
            widget.setProperty("listed", listed)
            widget.clear()
            widget.addItems(self.options)
        widget.setCurrentIndex(self.index)


@dataclass(frozen=True)
class Slider(Control):
    """Chooses among 0 to count − 1, such as a pyramid level."""

    index: int
    count: int
    choose: Callable[[int], Reply]
    text: str = ""  # By default "3 of 12".

    def build(self, ask: Ask[Self]) -> QWidget:
        return IndexSlider(self.label, lambda index: ask(lambda now: now.choose(index)))

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, IndexSlider)
        widget.present(self.index, self.count, self.text)


@dataclass(frozen=True)
class TextBox(Control):
    value: str
    edit: Callable[[str], Reply]
    placeholder: str = ""

    def build(self, ask: Ask[Self]) -> QWidget:
        box = control(QLineEdit(), self.label, tab_only=False)
        box.setMaximumWidth(140)
        box.textEdited.connect(lambda text: ask(lambda now: now.edit(text)))
        return box

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, QLineEdit)
        widget.setPlaceholderText(self.placeholder)
        if not widget.hasFocus():  # The sheet may be a few keys behind.
            widget.setText(self.value)


@dataclass(frozen=True)
class NumberBox(Control):
    value: int
    largest: int
    edit: Callable[[int], Reply]

    def build(self, ask: Ask[Self]) -> QWidget:
        box = control(QSpinBox(maximum=self.largest), self.label, tab_only=False)
        box.valueChanged.connect(lambda value: ask(lambda now: now.edit(value)))
        return box

    def show_in(self, widget: QWidget) -> None:
        assert isinstance(widget, QSpinBox)
        if self.value != widget.value():
            with QSignalBlocker(widget):
                widget.setValue(self.value)
            widget.selectAll()
