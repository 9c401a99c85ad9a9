"""The years from left to right, a lane for each era, and the chosen entry's story below."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QWidget

from gui.shell.links import describe_link
from gui.tools.history.content import Entry
from gui.tools.widgets import named, yielding
from gui.views.layout import button, column, fill, label, row
from gui.views.theme import theme

_GUTTER, _AXIS, _ROW = 10.0, 1.8, 2.0  # em: the eras' names, the years, the least for an entry


class Lanes(QWidget):
    """Each entry is a button whose left edge stands at its year."""

    def __init__(self, entries: Mapping[str, Entry], choose: Callable[[str], None]) -> None:
        super().__init__()
        self._entries = entries
        years = [entry.year for entry in entries.values()]
        self._years = range(min(years), max(years) + 1)
        self._bands: list[tuple[Entry, QRectF]] = []  # An era's first entry, and its lane.
        self.buttons = {name: button(name, partial(choose, name)) for name in entries}
        group = QButtonGroup(self)
        for name, each in self.buttons.items():
            each.setParent(self)
            each.setCheckable(True)
            each.setAccessibleName(f"{name}, {entries[name].year}")
            group.addButton(each)

    def restyle(self) -> None:
        for name, each in self.buttons.items():
            edge = f"border-left: 4px solid {theme.fill(self._entries[name].role)}"
            each.setStyleSheet(f"{edge}; border-radius: 0; font-size: {theme.font_size}px")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font(bold=True))
            for first, band in self._bands:
                painter.fillRect(band, QColor(theme.ink("panel")))
                painter.setPen(QColor(theme.ink(first.role)))
                gutter = QRectF(8, band.top(), theme.em(_GUTTER) - 16, band.height())
                flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(gutter, flags, first.era)
            eventful = {entry.year for entry in self._entries.values()}
            for year in self._years:
                x = self._x(year)
                painter.setPen(QColor(theme.ink("border" if year in eventful else "raised")))
                painter.drawLine(QLineF(x, theme.em(_AXIS) - 3, x, self.height()))
                if year in eventful:
                    painter.setFont(theme.font(0.92))
                    painter.setPen(QColor(theme.ink("text")))
                    above = QRectF(x - 50, 0, 100, theme.em(_AXIS) - 3)
                    painter.drawText(above, Qt.AlignmentFlag.AlignCenter, str(year))

    def _x(self, year: int) -> int:
        widest = max(each.sizeHint().width() for each in self.buttons.values())
        room = self.width() - theme.em(_GUTTER) - widest - 6
        return theme.em(_GUTTER) + round(room * self._years.index(year) / (len(self._years) - 1))

    def _stack(self, entries: list[Entry]) -> list[list[Entry]]:
        """Put each entry in the first row in which it covers no other."""
        rows: list[list[Entry]] = []
        for entry in entries:
            free = [each for each in rows if self._right(each[-1]) < self._x(entry.year)]
            if free:
                free[0].append(entry)
            else:
                rows.append([entry])
        return rows

    def _right(self, entry: Entry) -> int:
        return self._x(entry.year) + self.buttons[entry.name].sizeHint().width() + 2

    def _arrange(self) -> None:
        eras = [self._stack(list(e)) for _, e in groupby(self._entries.values(), lambda e: e.era)]
        spare = 0.5  # rows, in each lane
        units = sum(len(rows) + spare for rows in eras)
        self.setMinimumHeight(theme.em(_AXIS + _ROW * units))
        top = float(theme.em(_AXIS))
        pitch = (self.height() - top) / units
        height = min(round(pitch) - 3, theme.em(2.6))
        self._bands = []
        for rows in eras:
            band = QRectF(0, top, self.width(), pitch * (len(rows) + spare))
            self._bands.append((rows[0][0], band.adjusted(0, 1.5, 0, -1.5)))
            for number, entries in enumerate(rows):
                y = round(top + pitch * (number + 0.5 + spare / 2) - height / 2)
                for entry in entries:
                    each = self.buttons[entry.name]
                    each.setGeometry(self._x(entry.year), y, each.sizeHint().width(), height)
            top = band.bottom()
        self.update()


class Timeline(QWidget):
    def __init__(
        self,
        entries: Mapping[str, Entry],
        follow: Callable[[str], None],
        choose: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._entries, self._choose = entries, choose
        self._order = sorted(entries.values(), key=lambda entry: entry.year)
        self.entry = self._order[0]
        self.lanes = Lanes(entries, choose)
        self.title, self.paper = label(style="title"), yielding(label(style="muted", wrap=True))
        self.solved, self.idea, self.left = (label(style="body", wrap=True) for _ in range(3))
        self.open = button("Open the lesson", lambda: follow(self.entry.link))
        self.open.setObjectName("primary")
        self.earlier = named(button("‹", partial(self._turn, -1)), "Earlier")
        self.later = named(button("›", partial(self._turn, 1)), "Later")
        parts = {"The problem": self.solved, "The idea": self.idea, "What it left": self.left}
        story = row(
            *((column(label(name, "caption"), yielding(text), None, spacing=2), 1)
              for name, text in parts.items()),
            spacing=18,
        )  # fmt: skip
        heading = row(self.earlier, self.later, self.title, (self.paper, 1), spacing=8)
        self._card = QFrame()
        self._card.setObjectName("panel")
        fill(self._card, column(heading, (story, 1), row(self.open, None)), 10)
        fill(self, column((self.lanes, 1), self._card), 4)

    def present(self, name: str) -> None:
        self.entry = entry = self._entries.get(name, self._order[0])
        self.lanes.buttons[entry.name].setChecked(True)
        self.title.setText(f"{entry.name}, {entry.year}")
        self.paper.setText(entry.paper)
        self.solved.setText(entry.solved)
        self.idea.setText(entry.idea)
        self.left.setText(entry.left)
        self.open.setToolTip(describe_link(entry.link))
        self.earlier.setEnabled(entry is not self._order[0])
        self.later.setEnabled(entry is not self._order[-1])

    def refresh(self) -> None:
        self._card.setMinimumHeight(theme.em(13))  # The lanes stay put, however long the text.
        self.lanes.restyle()

    def _turn(self, by: int) -> None:
        self._choose(self._order[self._order.index(self.entry) + by].name)
