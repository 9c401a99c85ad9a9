"""The side panel in which a lecture is put together."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from algorithms.formats.lectures import Lecture
from algorithms.formats.samples import LECTURE_SUFFIX
from algorithms.pipeline import InputError
from gui.shell.dialogs import choose_destination, choose_file, confirm
from gui.shell.keys import key_name
from gui.shell.lesson_view import LessonView
from gui.shell.workspace import Workspace
from gui.tools.lectures.document import Document
from gui.views.layout import button, column, control, fill, label, row

_KINDS = f"Lectures (*{LECTURE_SUFFIX})"
_EMPTY = (
    "Set up the window as you want to show it, then add it as a scene. The Lecture menu has three "
    "lectures to start from."
)


class LecturePanel(QWidget):
    wants_attention = Signal()
    wants_presenting = Signal()
    remarked = Signal(str)

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.document = document = Document(view)
        self.name = label(style="muted", wrap=True)
        self.scenes = control(QListWidget(), "Scenes")
        self.scenes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scenes.currentRowChanged.connect(document.show)
        self.scenes.itemClicked.connect(self._revisit)
        self.scenes.itemActivated.connect(self._revisit)
        self.title = control(QLineEdit(placeholderText="Title"), "Title", tab_only=False)
        prompt = "Caption: the class sees this in place of the step's text"
        note = QPlainTextEdit(placeholderText=prompt, tabChangesFocus=True)
        self.caption = control(note, "Caption", tab_only=False)
        self.question = control(
            QLineEdit(placeholderText="Ask the class first…"), "Question", tab_only=False
        )
        self.title.textEdited.connect(self._reword)
        self.question.textEdited.connect(self._reword)
        self.caption.textChanged.connect(self._reword)
        self.up = control(button("↑", lambda: document.move(-1)), "Move the scene up")
        self.down = control(button("↓", lambda: document.move(1)), "Move the scene down")
        self.retake = button(
            "Retake", lambda: document.capture(replacing=True), "Replace it by what is on screen"
        )
        self.delete = button("Delete", document.remove)
        self.undo = button("Undo", document.undo, "The last change to the lecture")
        self.redo = button("Redo", document.redo, "What Undo took back")
        present = button(f"Present ({key_name('F5')})", self.wants_presenting.emit)
        self._editor = column(
            row(self.up, self.down, self.retake, self.delete, spacing=3),
            self.title,
            (self.caption, 1),
            self.question,
            spacing=3,
        )
        top = row(button("Add scene", self.add_scene, key_name("Ctrl+M")), present, spacing=3)
        about = row((self.name, 1), self.undo, self.redo, spacing=3)
        fill(self, column(top, about, (self.scenes, 3), (self._editor, 2), spacing=4), 3)
        document.changed.connect(self._follow)
        document.remarked.connect(self._remark)
        workspace.step_changed.connect(self._leave_editors)
        self._follow()

    def add_scene(self) -> None:
        self.wants_attention.emit()
        self.document.capture(replacing=False)
        if self.workspace.live:
            self.workspace.status.emit("The scene keeps this one frame, not the video.")

    def new(self) -> None:
        if self._may_replace():
            self.document.start_over(Lecture())

    def choose(self) -> None:
        if path := choose_file(self, "Open a lecture", _KINDS):
            self.open(path)

    def open(self, source: Path | str) -> None:
        if self._may_replace():
            self.wants_attention.emit()
            self.document.open(source)

    def recover(self) -> None:
        if self._may_replace():
            self.document.recover(asked=True)

    def save(self, *, elsewhere: bool = False) -> None:
        if path := (None if elsewhere else self.document.path) or self._destination():
            self.document.save(path)

    def put_away(self) -> bool:
        """May the window close?"""
        try:
            self.document.put_away()
        except InputError as error:
            return confirm(
                self, "Quit", f"The unsaved lecture cannot be kept. {error}", "Discard and quit"
            )
        return True

    def _remark(self, text: str) -> None:
        self.wants_attention.emit()
        self.remarked.emit(text)

    def _may_replace(self) -> bool:
        question = "The open lecture has changes that are not saved."
        document, history = self.document, self.document.history
        unsaved = document.unsaved and (document.scene or history.earlier or history.later)
        return not unsaved or confirm(self, "Lecture", question, "Discard", save=self._save_first)

    def _save_first(self) -> bool:
        try:
            if path := self.document.path or self._destination():
                self.document.save_now(path)
        except InputError as error:
            self.workspace.message.emit(str(error))
        return not self.document.unsaved

    def _destination(self) -> Path | None:
        suggestion = self.document.path or Path(f"lecture{LECTURE_SUFFIX}")
        return choose_destination(self, "Save the lecture", suggestion, _KINDS)

    def _revisit(self) -> None:
        """Show the scene as it was taken. The keys go back to the lesson."""
        self.document.show(self.document.index)
        self._view.setFocus()

    def _leave_editors(self) -> None:
        if any(each.hasFocus() for each in (self.title, self.caption, self.question)):
            self._view.setFocus()

    def _reword(self) -> None:
        words = {"title": self.title.text(), "caption": self.caption.toPlainText()}
        self.document.reword(**words, question=self.question.text())
        scene, workspace = self.document.scene, self.workspace
        if scene and (scene.method, scene.step) == (workspace.method.name, workspace.step):
            self._view.caption(*words.values())

    def _follow(self) -> None:
        document, scene = self.document, self.document.scene
        name = document.path.name if document.path else document.lecture.title or "New lecture"
        name = f"{name} (not saved)" if document.unsaved else name
        self.name.setText(name if scene else _EMPTY)
        titles = [
            f"{number}. {each.title}" for number, each in enumerate(document.lecture.scenes, 1)
        ]
        with QSignalBlocker(self.scenes), QSignalBlocker(self.caption):
            if titles != [self.scenes.item(row).text() for row in range(self.scenes.count())]:
                self.scenes.clear()
                self.scenes.addItems(titles)
            self.scenes.setCurrentRow(document.index)
            if self.caption.toPlainText() != (note := scene.caption if scene else ""):
                self.caption.setPlainText(note)
        title, question = (scene.title, scene.question) if scene else ("", "")
        for box, text in ((self.title, title), (self.question, question)):
            if box.text() != text:
                box.setText(text)
                box.setCursorPosition(0)
        self.scenes.viewport().update()
        self.undo.setVisible(bool(document.history.earlier))
        self.redo.setVisible(bool(document.history.later))
        self._editor.setEnabled(scene is not None)
