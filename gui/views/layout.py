"""Rows, columns and small widgets, in few words."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QScrollArea, QSizePolicy, QWidget

# A widget at its own size; a widget with its share of the room; or None, for a stretching gap.
Item = QWidget | tuple[QWidget, int] | None
Control = TypeVar("Control", bound=QWidget)
Scrolling = TypeVar("Scrolling", bound=QScrollArea)


def row(*items: Item, spacing: int = 6, margin: int = 0) -> QWidget:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margin)


def column(*items: Item, spacing: int = 6, margin: int = 0) -> QWidget:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margin)


def fill(parent: QWidget, child: QWidget, margin: int = 0) -> None:
    """Make `child` the whole content of `parent`."""
    layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.addWidget(child)


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text, whatever it looks like. `style` is a name from the theme's style sheet."""
    widget = QLabel(text)
    widget.setObjectName(style)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    return widget


class ElidedLabel(QLabel):
    """One line that takes the room that is left. superqt has one too, but is slow to import."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Readout(QLabel):
    """One line that changes often. Only at a fixed size does new text leave all layouts alone."""

    def __init__(self) -> None:
        super().__init__()
        self._widest = ""
        self.setTextFormat(Qt.TextFormat.PlainText)

    def present(self, text: str, widest: str | None = None) -> None:
        """It has room for `widest` too; by default, for all that it has shown."""
        choices = text, self._widest if widest is None else widest
        self._widest = max(choices, key=self.fontMetrics().horizontalAdvance)
        self._fit()
        self.setText(text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        self.setFixedSize(self.fontMetrics().size(0, self._widest))


def control(widget: Control, name: str, *, tab_only: bool = True) -> Control:
    """Name a control for screen readers. A click on it leaves the keyboard with the lesson."""
    widget.setAccessibleName(name)
    if tab_only:
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def scrolling(area: Scrolling) -> Scrolling:
    """Set up a side panel: it scrolls up and down only, and never takes the keyboard."""
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def button(text: str, act: Callable[[], object], tip: str = "") -> QPushButton:
    """A click leaves the keyboard with the lesson; Tab still reaches the button."""
    widget = QPushButton(text)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setToolTip(tip)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: act())
    return widget


def keep_room(widget: QWidget, keep: bool) -> None:
    """Should the widget's place stay empty while it is hidden?"""
    policy = widget.sizePolicy()
    if policy.retainSizeWhenHidden() != keep:
        policy.setRetainSizeWhenHidden(keep)
        widget.setSizePolicy(policy)


def settle_layouts() -> None:
    """Before a picture is taken: a change of size climbs one nested layout in each pass."""
    for _ in range(12):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], spacing: int, margin: int
) -> QWidget:
    widget = QWidget()
    layout = QBoxLayout(direction, widget)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        else:
            layout.addWidget(*(item if isinstance(item, tuple) else (item, 0)))
    return widget
