"""Ctrl + K: find any term, step or command by a few of its letters."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
)

from algorithms.registry import get_method, method_names
from gui.shell.frame import Frame
from gui.shell.glossary import glossary
from gui.shell.lesson import lesson_text
from gui.shell.links import describe_link, request_for
from gui.shell.outline import DIAGRAM
from gui.shell.workspace import Workspace
from gui.views.layout import column, control, fill, label
from gui.views.theme import theme

_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


@dataclass(frozen=True)
class Findable:
    kind: str  # term, step or command
    title: str
    place: str  # a lesson, or a menu
    about: str
    act: Callable[[], object]
    names: Sequence[str] = ()  # What else it is called.
    near: bool = False  # Is it of the open lesson?


def ranked(findables: Sequence[Findable], query: str) -> list[Findable]:
    """Give those that have every word: whole names first, and words of the explanation last."""
    wanted = _plain(query)
    starts = [f" {word}" for word in wanted.split()]

    def rank(each: Findable) -> int | None:
        names = [_plain(name) for name in (each.title, *each.names)]
        called = f" {' '.join(names)}"
        placed = f"{called} {_plain(each.place)} {_plain(each.place.replace('-', ''))}"
        fits = (
            wanted in names,
            any(name.startswith(wanted) for name in names),
            all(start in called for start in starts),
            all(start in placed for start in starts),
            all(start in f"{placed} {_plain(each.about)}" for start in starts),
        )
        return fits.index(True) if any(fits) else None

    found = [(place, each) for each in findables if (place := rank(each)) is not None]
    return [each for _, each in sorted(found, key=lambda pair: (pair[0], not pair[1].near))]


def _plain(text: str) -> str:
    """Case, punctuation and American spelling make no difference."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return words.replace("iz", "is").replace("our", "or")


def _terms(workspace: Workspace) -> Iterator[Findable]:
    for term in sorted(glossary().values(), key=lambda term: term.name.casefold()):
        link = term.link(workspace.method.name)
        about = f"{term.text}\nEnter shows it: {describe_link(link)}"
        act = partial(workspace.request, request_for(link))
        yield Findable("term", term.name, "", about, act, term.spellings, near=True)


def _steps(workspace: Workspace) -> Iterator[Findable]:
    """Phases name the steps without importing the method, which would take seconds for all."""
    for name in method_names(labs=True):
        text = lesson_text(name)
        steps = [step for phase in text.plan.phases for step in phase.steps]
        steps = steps or list(get_method(name, labs=True).step_names)
        for step in dict.fromkeys([DIAGRAM, *steps] if len(steps) > 1 else steps):
            if said := text.steps.get(step):
                act = partial(workspace.request, request_for(f"{name}:{step}"))
                near = name == workspace.method.name
                yield Findable(
                    "step", said.title, text.title, said.text, act, (said.short, step), near
                )


def _commands(window: Frame) -> Iterator[Findable]:
    for menu in window.menuBar().findChildren(
        QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly
    ):
        for action in menu.actions():
            if action.text() and action.isEnabled() and action not in _submenus(menu):
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                place = menu.title().replace("&", "")
                title, about = action.text().replace("&&", "&"), f"In the {place} menu. {keys}"
                yield Findable("command", title, place, about, action.trigger, near=True)


def _submenus(menu: QMenu) -> list[object]:
    return [each.menuAction() for each in menu.findChildren(QMenu)]


class Finder(QDialog):
    def __init__(self, window: Frame) -> None:
        super().__init__(window)
        self.setWindowTitle("Find a term, step or command")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._all = [*_terms(window.workspace), *_commands(window), *_steps(window.workspace)]
        self.found: list[Findable] = []
        prompt = "A term, a step or a command, such as: anchor, hog cells, export"
        self.query = control(QLineEdit(placeholderText=prompt), "Find", tab_only=False)
        self.query.setStyleSheet(f"font-size: {theme.em(1.3)}px; padding: 6px")
        self.list = control(QTreeWidget(columnCount=3), "What was found")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setStyleSheet("QTreeWidget::item { padding: 3px }")
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(0, theme.em(6))
        header.resizeSection(2, theme.em(13))
        self.about = label(style="body", wrap=True)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setMinimumHeight(theme.em(5.6))
        fill(self, column(self.query, (self.list, 1), self.about, spacing=8), 10)
        self.resize(min(theme.em(56), window.width()), min(theme.em(34), window.height()))
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self._go)
        self.query.installEventFilter(self)
        self.list.itemActivated.connect(self._go)
        self.list.currentItemChanged.connect(self._describe)
        self._search("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    @property
    def chosen(self) -> Findable | None:
        row = self.list.currentIndex().row()
        return self.found[row] if 0 <= row < len(self.found) else None

    def _search(self, query: str) -> None:
        """With nothing typed, the list begins with the glossary."""
        self.list.clear()
        self.found = ranked(self._all, query)
        for each in self.found:
            item = QTreeWidgetItem(self.list, [each.kind, each.title, each.place])
            for side in (0, 2):
                item.setForeground(side, QColor(theme.ink("muted")))
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._describe()

    def _describe(self) -> None:
        self.about.setText(self.chosen.about if self.chosen else "Nothing has all of those words.")

    def _go(self) -> None:
        if chosen := self.chosen:
            self.accept()
            chosen.act()
