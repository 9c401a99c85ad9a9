"""A step's title, explanation and paper."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from superqt import QElidingLabel

from gui.shell.lesson import StepText
from gui.views.layout import button, column, fill, label, row


class Heading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = label(style="title")
        self.text = label(style="body", wrap=True)
        self.invitation = label(style="try", wrap=True)
        self.paper = QElidingLabel()
        self.paper.setObjectName("muted")
        self.paper.setWordWrap(False)
        self.paper.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.more = label(wrap=True)
        self.more.hide()
        self.unfold = button("More", self._fold, "The details, and the paper in full")
        self.unfold.setCheckable(True)
        self.exercise = button("Write it yourself…", lambda: None, "And check it against ours")
        self.exercise.hide()
        self.buttons = row(self.exercise, self.unfold)
        top = row(self.title, (self.paper, 1), self.buttons, spacing=12)
        fill(self, column(top, self.text, self.more, self.invitation, spacing=2))

    def present(self, text: StepText) -> None:
        self.title.setText(text.title)
        self.text.setText(text.text)
        self.invitation.setText(f"Try: {text.invitation}")
        self.paper.setText(text.paper.partition(":")[0])  # "Authors, year: title, venue"
        self.more.setText(f"{text.more}\n{text.paper}".strip())

    def _fold(self) -> None:
        self.more.setVisible(self.unfold.isChecked())
