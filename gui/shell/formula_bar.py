"""The paper's formula, above the one with the live numbers."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from gui.shell.sheets.builds import LATEX, term
from gui.views.formula import terms_of, themed, unseen
from gui.views.layout import keep_room, label
from gui.views.theme import theme
from gui.views.typeset import TypesetView

_SIDE, _TOP = 10, 5  # margins
_NOUGHTS = str.maketrans("123456789", "0" * 9)  # All digits are as wide.


class FormulaBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.paper, self.live = TypesetView(), label(style="formula", wrap=True)
        self.live.setTextFormat(Qt.TextFormat.RichText)
        self.live.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.paper.setParent(self)
        self.paper.setAccessibleName("The paper's formula")
        self.live.setParent(self)
        self._tallest, self._measured = 0, ("", 0)

    def present(self, formula: str, svg: str = "", hidden: frozenset[str] = frozenset()) -> None:
        parts = {term(index): part for index, part in enumerate(terms_of(formula))}
        shown = (unseen(part) if name in hidden else part for name, part in parts.items())
        self.live.setText(themed("".join(shown)))
        self.paper.present(svg, veiled=LATEX in hidden)
        self._fit()
        keep_room(self, True)
        self.setVisible(not hidden or bool(parts.keys() - hidden or (svg and LATEX not in hidden)))

    def start_afresh(self) -> None:
        self._tallest, self._measured = 0, ("", 0)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.start_afresh()

    def _fit(self) -> None:
        """Within a step the bar only grows, so that the panels hold still under the mouse.

        With a layout of Qt's, each new number would have the whole window laid out again.
        """
        width = self.width() - 2 * _SIDE
        if (shape := self.live.text().translate(_NOUGHTS)) != self._measured[0]:
            self._measured = shape, max(self.live.heightForWidth(width), 0)
        needed = self._measured[1]
        self._tallest = max(needed, min(self._tallest, theme.em(4.7)))
        paper = 0 if self.paper.isHidden() else self.paper.sizeHint().height() + 2
        least = theme.em(1.8 if theme.presenting else 3.7)
        height = max(least, paper + self._tallest + 2 * _TOP)
        self.setFixedHeight(height)
        self.paper.setGeometry(_SIDE, _TOP, width, paper - 2)
        self.live.setGeometry(_SIDE, _TOP + paper, width, height - paper - 2 * _TOP)
