"""The paper's formula, above the one with the live numbers."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QVBoxLayout

from gui.shell.sheets.builds import LATEX, term
from gui.views.formula import terms_of, themed, unseen
from gui.views.layout import keep_room, label
from gui.views.theme import theme
from gui.views.typeset import TypesetView

_MARGINS = 10, 5, 10, 5


class FormulaBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.paper, self.live = TypesetView(), label(style="formula", wrap=True)
        self.live.setTextFormat(Qt.TextFormat.RichText)
        self.live.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*_MARGINS)
        layout.setSpacing(2)
        layout.addWidget(self.paper)
        layout.addWidget(self.live)
        self._tallest = 0

    def present(self, formula: str, svg: str = "", hidden: frozenset[str] = frozenset()) -> None:
        parts = {term(index): part for index, part in enumerate(terms_of(formula))}
        shown = (unseen(part) if name in hidden else part for name, part in parts.items())
        self.live.setText(themed("".join(shown)))
        self.paper.present(svg, veiled=LATEX in hidden)
        self.paper.setAccessibleName("The paper's formula")
        self._fit()
        keep_room(self, True)
        self.setVisible(not hidden or bool(parts.keys() - hidden or (svg and LATEX not in hidden)))

    def start_afresh(self) -> None:
        self._tallest = 0
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.start_afresh()

    def _fit(self) -> None:
        """Within a step the bar only grows, so that the panels hold still under the mouse."""
        margins = _MARGINS[1] + _MARGINS[3]
        needed = max(self.live.heightForWidth(self.width() - _MARGINS[0] - _MARGINS[2]), 0)
        self._tallest = max(needed, min(self._tallest, theme.em(4.7)))
        paper = 0 if self.paper.isHidden() else self.paper.sizeHint().height() + 2
        least = theme.em(1.8 if theme.presenting else 3.7)
        self.setFixedHeight(max(least, paper + self._tallest + margins))
