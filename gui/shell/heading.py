"""A step's title, explanation and paper."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from gui.shell.lesson import StepText
from gui.shell.term_label import TermLabel
from gui.views.layout import ElidedLabel, button, column, fill, label, row


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = label(style="title")
        self.text = TermLabel("body")
        self.sentence = TermLabel("body")  # of the current build
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.hide()
        self.invitation = label(style="try", wrap=True)
        self.paper = ElidedLabel()
        self.paper.setObjectName("muted")
        self.paper.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.more = TermLabel()
        self.more.hide()
        self.unfold = button("More", self._fold, "The details, and the paper in full")
        self.unfold.setCheckable(True)
        self.exercise = button("Write it yourself…", lambda: None, "And check it against ours")
        self.exercise.hide()
        self.buttons = row(self.exercise, self.unfold)
        self._top = top = row(self.title, (self.paper, 1), self.buttons, spacing=12)
        fill(self, column(top, self.text, self.sentence, self.more, self.invitation, spacing=2))

    def present(self, text: StepText) -> None:
        self.title.setText(text.title)
        self.text.setText(text.text)
        self.invitation.setText(f"Try: {text.invitation}" if text.invitation else "")
        self.paper.setText(text.paper.partition(":")[0])  # "Authors, year: title, venue"
        self.more.setText(f"{text.more}\n{text.paper}".strip())
        self.unfold.setVisible(bool(self.more.text()))

    def add(self, widget: QLabel) -> None:
        """Put something at the end of the title's line."""
        widget.setAlignment(self.paper.alignment())
        widget.hide()
        if isinstance(layout := self._top.layout(), QBoxLayout):
            layout.addWidget(widget, 1)

    def narrate(self, sentence: str, others: Sequence[str], with_text: bool) -> None:
        """Keep room for the longest of a step's sentences, so that the panels hold still."""
        line, metrics = self.sentence, self.sentence.fontMetrics()
        room = QRect(0, 0, self.width(), 0)
        heights = [metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, x).height() for x in others]
        if sentence != line.text():
            line.setText(sentence)
        line.setMinimumHeight(max([line.minimumHeight(), *heights]) if any(others) else 0)
        line.setVisible(any(others))
        self.text.setVisible(with_text or not any(others))

    def _fold(self) -> None:
        self.more.setVisible(self.unfold.isChecked())
