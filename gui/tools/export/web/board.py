"""A view's panels and controls as rows and columns of HTML, which wrap on a phone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QGridLayout,
    QLabel,
    QLayout,
    QLayoutItem,
    QLineEdit,
    QSlider,
    QSpinBox,
    QWidget,
)

from gui.tools.export.web.album import Album
from gui.tools.export.web.drawing import drawn_widget, svg_of
from gui.tools.export.web.markup import Markup, joined, tag
from gui.tools.export.web.panels import drawings_of, legend_of, prose_of
from gui.tools.export.web.tips import Names
from gui.views.controls import IndexSlider, Segments
from gui.views.panel import PanelView
from gui.views.prose import Prose
from gui.views.theme import theme

_ACROSS = QBoxLayout.Direction.LeftToRight


@dataclass(frozen=True)
class Board:
    """Controls become words: a page has the chosen option, and no way to choose another."""

    album: Album
    place: Callable[[Markup, Markup], Markup]  # Stores a wide and a narrow drawing; gives a slot.
    parts: Mapping[QWidget, str]  # The names by which builds bring widgets in.
    names: Names

    def of(self, view: QWidget) -> Markup:
        layout = view.layout()
        assert layout
        panels = [each for each in view.findChildren(PanelView) if each.isVisibleTo(view)]
        left = min((each.mapTo(view, each.rect().topLeft()).x() for each in panels), default=0)
        width = view.width() - 2 * left
        style = f"--shape:{width / max(view.height(), 1):.2f};--span:{width / view.width():.2f}"
        wordy = any(isinstance(layer, Prose) for each in panels for layer in each.layers)
        return tag(
            "div", self._layout(layout), class_="board wordy" if wordy else "board", style=style
        )

    def _item(self, item: QLayoutItem | None) -> Markup:
        if item and (layout := item.layout()):
            return self._layout(layout)
        widget = item.widget() if item else None
        return self._widget(widget) if widget and not widget.isHidden() else Markup()

    def _layout(self, layout: QLayout) -> Markup:
        if isinstance(layout, QGridLayout) and layout.count() > 1:
            return self._table(layout)
        items = [layout.itemAt(index) for index in range(layout.count())]
        shown = [(item, inner) for item in items if item and (inner := self._item(item))]
        if len(shown) < 2:
            return shown[0][1] if shown else Markup()
        if not (isinstance(layout, QBoxLayout) and layout.direction() == _ACROSS):
            return tag("div", *(inner for _, inner in shown), class_="column")
        if not any("<figure" in inner for _, inner in shown):
            return tag("div", *(inner for _, inner in shown), class_="words")
        cells = (tag("div", inner, style=f"--width:{_width(item)}") for item, inner in shown)
        return tag("div", *cells, class_="row")

    def _table(self, grid: QGridLayout) -> Markup:
        rows, columns = range(grid.rowCount()), range(grid.columnCount())
        cells = (tag("div", self._item(grid.itemAtPosition(y, x))) for y in rows for x in columns)
        return tag("div", *cells, class_="table", style=f"--columns:{len(columns) - 1}")

    def _widget(self, widget: QWidget) -> Markup:
        part = self.parts.get(widget)
        if isinstance(widget, PanelView):
            return self._figure(widget, part)
        if (words := _words(widget)) is not None:
            return tag("p", words, data_part=part) if words else Markup()
        if layout := widget.layout():
            inner = self._layout(layout)
            return tag("div", inner, data_part=part) if inner else inner
        shapes = drawn_widget(widget, self.album)
        drawing = svg_of(shapes, QRectF(widget.rect()), widget.accessibleName())
        return tag("figure", self.place(drawing, drawing), data_part=part)

    def _figure(self, panel: PanelView, part: str | None) -> Markup:
        text, style = panel.caption.text(), panel.caption.objectName()
        if prose := [each for each in panel.layers if isinstance(each, Prose)]:
            content = joined(prose_of(each, self.album) for each in prose)
        elif panel.layers:
            content = self.place(*drawings_of(panel, self.names, self.album))
        else:
            content = Markup()
        return tag(
            "figure",
            tag("figcaption", text, class_=style) if text else "",
            content,
            legend_of(panel.legend, self.album),
            data_part=part,
        )


def _width(item: QLayoutItem) -> str:
    return f"{item.geometry().width() / theme.font_size:.1f}"


def _words(widget: QWidget) -> str | None:
    """Give what a control says; None for any other widget."""
    match widget:
        case QLabel():
            return widget.text()
        case Segments():
            chosen = [each.text() for each in widget.buttons.values() if each.isChecked()]
            return "" if widget.objectName() == "tools" else ", ".join(chosen)
        case QAbstractButton():
            return widget.text() if widget.objectName() == "name" or widget.isChecked() else ""
        case IndexSlider():
            return ": ".join(filter(None, (each.text() for each in widget.findChildren(QLabel))))
        case QComboBox():
            return f"{widget.accessibleName()}: {widget.currentText()}"
        case QSpinBox():
            return f"{widget.accessibleName()}: {widget.value()}"
        case QLineEdit() | QSlider():
            return ""
    return None
