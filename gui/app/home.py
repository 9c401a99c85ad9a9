"""The home screen: the methods by year, the labs, the lectures, recent work, and the user's own."""

import html
import math
from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QScrollArea, QWidget

from algorithms.formats.samples import lecture_titles
from algorithms.registry import ENTRIES, ONNX_SUFFIX
from gui.app.desk import Desk
from gui.app.milestones import MilestoneButton, milestones
from gui.shell.dialogs import choose_file, file_filter
from gui.shell.keys import key_name
from gui.shell.lesson import lesson_title
from gui.shell.links import request_for
from gui.shell.notice import Notice
from gui.tools.widgets import yielding
from gui.views.layout import button, column, fill, label, row, scrolling
from gui.views.theme import theme

OVERVIEW, RECENT_LECTURES = "overview", "recent lectures"
_ROWS, _LAB_COLUMNS = 3, 5
_LECTURES, _PICTURES = 2, 3  # recent ones
_INVITATION = "Click a method to see it as a whole, then any part of it to see how that works."


class Home(QWidget):
    """It stands in front of the lesson that was left, and goes when another is opened."""

    drawn = Signal()  # For the first time, with its pictures.

    def __init__(self, window: Desk) -> None:
        super().__init__()
        self._window, self._workspace = window, window.workspace
        self._waiting: Callable[[], object] | None = None
        self.buttons: dict[str, QPushButton] = {}  # by their text
        self.methods = {each.method: MilestoneButton(each) for each in milestones()}
        self.notice, self.idea = (
            Notice(closable=True),
            yielding(label(_INVITATION, "try", wrap=True)),
        )
        self.idea.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._side = scrolling(QScrollArea())
        self._covered = False
        title = row(
            label("detscope", "question"),
            (
                yielding(
                    label("Every step of a real object detector, live on your picture.", "body")
                ),
                1,
            ),
            spacing=18,
        )
        main = column(title, self.notice, (self._timeline(), 1), self.idea, self._labs(), spacing=8)
        fill(self, row((main, 1), self._side, spacing=18), 8)
        self._workspace.message.connect(self.notice.present)
        window.own_code.said.connect(self.notice.present)

    def refresh(self) -> None:
        """Recent work changes, and so does the type."""
        window, last = self._window, self._window.remembered.text("method")
        if self._workspace.ready:
            last = self._workspace.method.name
        first = self._link("Start here: the overview", partial(self._open, OVERVIEW, "input"))
        recent = []
        if last in ENTRIES and last != OVERVIEW:
            resume = partial(self._workspace.open, method=last)
            recent = [self._link(f"Continue: {lesson_title(last)}", resume)]
        primary = recent[0] if recent else first
        primary.setObjectName("primary")
        files = [
            *window.remembered.recent_files(RECENT_LECTURES)[:_LECTURES],
            *window.remembered.recent_files()[:_PICTURES],
        ]
        recent += [self._link(x.name, partial(window.files.open, x), str(x)) for x in files]
        sections = {
            "New here?": [
                first,
                self._link(f"Find a term or step ({key_name('Ctrl+K')})", window.find_anything),
            ],
            "Recent work": recent,
            "Your own": [
                self._link("Open a picture or video…", window.files.choose_picture),
                self._link(
                    "Open your own detector…",
                    self._choose_detector,
                    "An ONNX model, or a function in a Python file",
                ),
            ],
            "Lectures": [
                self._link(title, partial(window.lectures.open, name))
                for name, title in lecture_titles().items()
            ],
        }
        parts = [
            column(label(x, "caption"), *links, spacing=4) for x, links in sections.items() if links
        ]
        self._side.setWidget(column(*parts, None, spacing=theme.em(1)))
        self._side.setFixedWidth(theme.em(21))
        self.idea.setFixedHeight(theme.em(2.6))
        primary.setFocus()

    def proceed(self) -> None:
        """The lesson behind is in place: do what was clicked before it was."""
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._covered:  # The window is drawn first.
            self._covered = True
            for each in self.methods.values():
                QTimer.singleShot(0, each, each.load_cover)
            QTimer.singleShot(0, self, self.drawn.emit)
            # While the user reads, and not after the first click.
            QTimer.singleShot(100, self, partial(import_module, "gui.views.plot"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, MilestoneButton):
            if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
                self.idea.setText(f"{watched.text()}. {watched.milestone.idea}")
            elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
                self.idea.setText(_INVITATION)
        return False

    def _timeline(self) -> QWidget:
        grid = QGridLayout(timeline := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(0)
        for place, (name, each) in enumerate(self.methods.items()):
            grid.addWidget(each, *divmod(place, math.ceil(len(self.methods) / _ROWS)))
            each.clicked.connect(lambda _=False, name=name: self._do(partial(self._open, name)))
            each.installEventFilter(self)
        return timeline

    def _labs(self) -> QWidget:
        grid = QGridLayout(labs := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        names = [name for name, entry in ENTRIES.items() if entry.lab and name != OVERVIEW]
        for place, name in enumerate(names):
            title = lesson_title(name).removeprefix("Lab: ")
            link = self._link(title[:1].upper() + title[1:], partial(self._open, name))
            grid.addWidget(link, *divmod(place, _LAB_COLUMNS))
        return column(label("Labs: one idea at a time", "caption"), labs, spacing=4)

    def _link(self, text: str, act: Callable[[], object], tip: str = "") -> QPushButton:
        link = self.buttons[text] = button(text.replace("&", "&&"), partial(self._do, act))
        link.setToolTip(f"<qt>{html.escape(tip or text)}</qt>")
        link.setStyleSheet("QPushButton { text-align: left; padding: 4px 8px }")
        link.setAutoDefault(True)  # Enter presses it.
        return yielding(link)

    def _do(self, act: Callable[[], object]) -> None:
        if self._workspace.ready:
            act()
        else:
            self._waiting = act

    def _open(self, method: str, step: str = "") -> None:
        self._workspace.request(request_for(f"{method}:{step}"))

    def _choose_detector(self) -> None:
        kinds = file_filter("ONNX models and Python files", (ONNX_SUFFIX, ".py"))
        if path := choose_file(self, "Open your own detector", kinds):
            self._window.files.open(path)
