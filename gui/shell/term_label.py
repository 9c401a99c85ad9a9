"""A lesson's text, whose terms explain themselves on hover and lead to their step."""

import html

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QLabel, QToolTip

from gui.shell.glossary import glossary, terms_in
from gui.shell.links import describe_link
from gui.views.theme import theme


class TermLabel(QLabel):
    """It takes and gives plain text, whatever that looks like."""

    followed = Signal(str)  # "lesson:step"

    def __init__(self, style: str = "") -> None:
        super().__init__()
        self.lesson = ""  # Until it is told one, it marks no terms.
        self._plain = ""
        self.setObjectName(style)
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.linkHovered.connect(self._explain)
        self.linkActivated.connect(self._follow)

    def text(self) -> str:
        return self._plain

    def setText(self, text: str) -> None:
        self._plain = text
        marked, done = "", 0
        for match, term in terms_in(text, self.lesson) if self.lesson else ():
            link = f'<a href="{html.escape(term.name)}" style="color:{theme.ink("text")}">'
            marked += f"{html.escape(text[done : match.start()])}{link}{match[0]}</a>"
            done = match.end()
        self.setTextFormat(Qt.TextFormat.RichText if marked else Qt.TextFormat.PlainText)
        rich = f'<span style="white-space:pre-wrap">{marked}{html.escape(text[done:])}</span>'
        super().setText(rich if marked else text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Or a click would take the lesson's keys.

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.setText(self._plain)

    def _explain(self, name: str) -> None:
        if not (term := glossary().get(name)):
            QToolTip.hideText()
            return
        where = html.escape(describe_link(term.link(self.lesson)))
        tip = (
            f'<table width="{theme.em(26)}" cellpadding="6"><tr><td>'
            f"<b>{html.escape(term.name)}</b><br>{html.escape(term.text)}<br>"
            f'<span style="color:{theme.ink("current")}">Click to see it: {where}</span>'
            "</td></tr></table>"
        )
        QToolTip.showText(QCursor.pos(), tip, self, msecShowTime=120_000)

    def _follow(self, name: str) -> None:
        QToolTip.hideText()
        self.followed.emit(glossary()[name].link(self.lesson))
