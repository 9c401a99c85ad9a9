"""Where the current scene's words are typed."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QTabWidget

from algorithms.formats.scenes import LETTERS
from gui.tools.lectures.document import Document
from gui.views.layout import button, column, control, row

_MARKDOWN = "Markdown, with $LaTeX$. A line of --- starts the next build."


class Words(QTabWidget):
    wants_picture = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(usesScrollButtons=False)
        control(self, "The scene's words")
        self._document = document
        self.section = self._line("Section", "Start a section here…")
        self.title = self._line("Title", "Title")
        self.caption = self._box("Caption", "Caption: in place of the step's text")
        self.text = self._box("The slide's text", _MARKDOWN)
        self.notes = self._box("Notes", "For your own screen. The class never sees them.")
        self.question = self._line("Question", "Ask the class first…")
        self.choices = self._box("Choices", "Its choices, one a line")
        self.answer = control(QComboBox(), "Answer")
        self.picture = button("Picture…", self.wants_picture.emit, "Put one on the slide")
        first = row((self.title, 1), self.picture, spacing=3)
        self.addTab(column(self.section, first, self.caption, self.text, spacing=3), "Words")
        self.addTab(self.notes, "Notes")
        self.addTab(column(self.question, self.choices, self.answer, spacing=3), "Question")
        self.section.textEdited.connect(document.name_section)
        self.answer.activated.connect(self._reword)
        for line in (self.title, self.question):
            line.textEdited.connect(self._reword)
        for box in (self.caption, self.text, self.notes, self.choices):
            box.textChanged.connect(self._reword)

    def follow(self) -> None:
        document, scene = self._document, self._document.scene
        self.setEnabled(scene is not None)
        is_text = scene is not None and scene.kind == "text"
        self.caption.setVisible(not is_text)
        self.text.setVisible(is_text)
        self.picture.setVisible(is_text)
        for name in ("caption", "text", "notes"):
            _fill_box(getattr(self, name), getattr(scene, name, ""))
        if self._typed_choices() != (scene.choices if scene else ()):
            _fill_box(self.choices, "\n".join(scene.choices if scene else ()))
        for name in ("title", "question"):
            _fill_line(getattr(self, name), getattr(scene, name, ""))
        if not document.is_naming_section:
            _fill_line(self.section, document.heading(document.index) if scene else "")
        self.answer.clear()
        self.answer.addItem("Only the detector answers", "")
        for letter in scene.lettered if scene else ():
            self.answer.addItem(f"Then say that it is {letter}", letter)
        self.answer.setCurrentIndex(self.answer.findData(scene.answer if scene else ""))

    def _typed_choices(self) -> tuple[str, ...]:
        lines = map(str.strip, self.choices.toPlainText().splitlines())
        return tuple(filter(None, lines))[: len(LETTERS)]

    def _reword(self) -> None:
        choices, answer = self._typed_choices(), self.answer.currentData() or ""
        self._document.reword(
            title=self.title.text(), caption=self.caption.toPlainText(),
            text=self.text.toPlainText(), notes=self.notes.toPlainText(),
            question=self.question.text(), choices=choices,
            answer=answer if answer in LETTERS[: len(choices)] else "",
        )  # fmt: skip

    @staticmethod
    def _line(name: str, prompt: str) -> QLineEdit:
        return control(QLineEdit(placeholderText=prompt), name, tab_only=False)

    @staticmethod
    def _box(name: str, prompt: str) -> QPlainTextEdit:
        box = QPlainTextEdit(placeholderText=prompt, tabChangesFocus=True)
        box.setMinimumHeight(40)
        return control(box, name, tab_only=False)


def _fill_box(box: QPlainTextEdit, text: str) -> None:
    if box.toPlainText() != text:
        with QSignalBlocker(box):
            box.setPlainText(text)


def _fill_line(line: QLineEdit, text: str) -> None:
    if line.text() != text:
        line.setText(text)
        line.setCursorPosition(0)
