"""The side panel in which a lecture is put together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QWidget

from algorithms.formats.lectures import Lecture, lecture_as_bytes, lecture_from_bytes
from algorithms.formats.pictures import PICTURE_SUFFIXES
from algorithms.formats.samples import LECTURE_SUFFIX
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError
from gui.shell.dialogs import choose_destination, choose_file, confirm, file_filter
from gui.shell.keys import key_name
from gui.shell.lesson_view import LessonView
from gui.shell.workspace import Workspace
from gui.tools.lectures import edits
from gui.tools.lectures.document import Document
from gui.tools.lectures.readying import Readying
from gui.tools.lectures.scene_list import SceneList
from gui.tools.lectures.scenes import Snapshot
from gui.tools.lectures.words import Words
from gui.views import plural
from gui.views.layout import button, column, control, fill, label, row

_KINDS = f"Lectures (*{LECTURE_SUFFIX})"
_SCENES = "application/x-detscope-scenes"  # on the clipboard
_EMPTY = (
    "Set up the window as you want to show it, then add it as a scene. The Lecture menu has "
    "lectures to start from."
)
_NEW_SLIDE = "Write **Markdown** in the side panel, with formulas such as $x^2$."


class LecturePanel(QWidget):
    wants_attention = Signal()
    wants_presenting = Signal()
    remarked = Signal(str)

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.document = document = Document(view)
        self.name = label(style="muted", wrap=True)
        self.scenes, self.words = SceneList(document), Words(document)
        self.readying = Readying(workspace, document)
        self.title, self.caption = self.words.title, self.words.caption
        self.question = self.words.question
        self.more = QMenu(self)  # The window adds the tools, and shows it in its menus too.
        self.scenes.currentRowChanged.connect(document.show)
        self.scenes.itemClicked.connect(self._revisit)
        self.scenes.itemActivated.connect(self._revisit)
        self.scenes.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.scenes.customContextMenuRequested.connect(
            lambda point: self.more.popup(self.scenes.mapToGlobal(point))
        )
        self.words.wants_picture.connect(self._add_picture)
        self.up = control(button("↑", lambda: document.move(-1)), "Move the scene up")
        self.down = control(button("↓", lambda: document.move(1)), "Move the scene down")
        self.retake = button(
            "Retake", lambda: document.capture(replacing=True), "Replace it by what is on screen"
        )
        self.delete = button("Delete", lambda: document.remove(self.scenes.chosen))
        self.undo = button("Undo", document.undo, "The last change to the lecture")
        self.redo = button("Redo", document.redo, "What Undo took back")
        others = control(QPushButton("More"), "Other scenes and changes")
        others.setMenu(self.more)
        self._editor = row(self.up, self.down, self.retake, self.delete, spacing=3)
        self.ready = button("Get ready", self.get_ready, "Fetch and compute all that it needs")
        self._giving = row(
            self.ready,
            button(f"Present ({key_name('F5')})", self.wants_presenting.emit),
            spacing=3,
        )
        top = row(button("Add scene", self.add_scene, key_name("Ctrl+M")), others, spacing=3)
        about = row((self.name, 1), self.undo, self.redo, spacing=3)
        parts = top, self._giving, self.readying, about, (self.scenes, 5), self._editor
        fill(self, column(*parts, (self.words, 4), spacing=4), 3)
        self._clipping = workspace.workers.steady()
        document.changed.connect(self._follow)
        document.remarked.connect(self._remark)
        self.readying.finished.connect(self._say_readiness)
        workspace.step_changed.connect(self._leave_editors)
        self._follow()

    @property
    def stem(self) -> str:
        """What to call an export, which takes its title from its name."""
        return self.document.path.stem if self.document.path else "lecture"

    def get_ready(self) -> None:
        self._current()
        self.wants_attention.emit()
        self.readying.start()

    def add_text(self) -> None:
        """What is typed next goes on the slide, and not to the window's shortcuts."""

        def begin(taken: Lecture) -> None:
            self.document.insert(taken, show=True)
            self.words.setCurrentIndex(0)
            self.words.text.setFocus()
            self.words.text.selectAll()

        self.wants_attention.emit()
        slide = Scene(kind="text", title="Title", text=_NEW_SLIDE)
        self.document.take(lambda: Lecture(scenes=(slide,)), begin)

    def add_answer(self) -> None:
        if self.workspace.marked is None or not self.workspace.can_pin:
            raise InputError("First ask a detector about an object: Debug › Why not here?")
        self._add(Snapshot.of(self._view).store_answer)

    def add_from(self, tool: QWidget) -> None:
        from gui.tools.lectures.taking import take_from  # With every tool.

        self.wants_attention.emit()
        self.document.take(take_from(tool), self._add_unseen)

    def copy(self) -> None:
        """To the clipboard, with their files, for any lecture in any window."""
        self._current()
        lecture = self.document.lecture
        chosen = replace(lecture, scenes=tuple(lecture.scenes[at] for at in self.scenes.chosen))

        def hand_over(content: bytes) -> None:
            (data := QMimeData()).setData(_SCENES, content)
            QApplication.clipboard().setMimeData(data)
            self.workspace.status.emit(f"Copied {plural(len(chosen.scenes), 'scene')}.")

        self._clipping.submit(partial(lecture_as_bytes, chosen), hand_over)

    def paste(self) -> None:
        data = QApplication.clipboard().mimeData()
        if not (data and data.hasFormat(_SCENES)):
            raise InputError("There are no scenes on the clipboard.")
        self._add(partial(lecture_from_bytes, bytes(data.data(_SCENES).data())))

    def use_picture_throughout(self) -> None:
        """Redo the current section on the open picture."""
        document = self.document
        self._current()
        if self.workspace.scene_view and not (document.on_show and document.on_show.method):
            raise InputError("Open the picture first.")

        def redo(taken: Lecture) -> None:
            scenes, count = list(document.lecture.scenes), 0
            for at in edits.section_around(scenes, document.index) if scenes else ():
                if redone := edits.on_picture(scenes[at], taken.scenes[0]):
                    scenes[at], count = redone, count + 1
            if count:
                document.change(scenes, document.index)
            self._remark(
                f"{plural(count, 'scene')} of this section redone on this picture. "
                "Check that their words still hold."
            )

        document.take(Snapshot.of(self._view).store, redo)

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

    def _current(self) -> Scene:
        if self.document.scene is None:
            raise InputError("The lecture has no scenes yet.")
        return self.document.scene

    def _add(self, store: Callable[[], Lecture]) -> None:
        self.wants_attention.emit()
        self.document.add(store)

    def _add_unseen(self, taken: Lecture) -> None:
        """The main window stays as it is, since the tool may be following it."""
        self.document.insert(taken, show=False)
        self.workspace.status.emit(f"Added as scene {self.document.index + 1}.")

    def _add_picture(self) -> None:
        from gui.tools.lectures.taking import with_picture

        document, scene = self.document, self._current()

        def put(taken: Lecture) -> None:
            scenes = [taken.scenes[0] if x is scene else x for x in document.lecture.scenes]
            document.change(scenes, document.index)

        if path := choose_file(self, "Add a picture", file_filter("Pictures", PICTURE_SUFFIXES)):
            document.take(partial(with_picture, scene, path), put)

    def _say_readiness(self, text: str) -> None:
        if not self._view.presenting:  # The class need not read it.
            self.workspace.message.emit(text)

    def _revisit(self) -> None:
        """Show the scene as it was taken. The keys go back to the lesson."""
        self.document.show(self.document.index)
        self._view.setFocus()

    def _leave_editors(self) -> None:
        """A text slide is shown anew as it is typed."""
        focus = QApplication.focusWidget()
        if focus and focus is not self.words.text and self.words.isAncestorOf(focus):
            self._view.setFocus()

    def _follow(self) -> None:
        document, scene = self.document, self.document.scene
        name = document.path.name if document.path else document.lecture.title or "New lecture"
        name = f"{name} (not saved)" if document.unsaved else name
        self.name.setText(name if scene else _EMPTY)
        self.scenes.follow()
        self.words.follow()
        self.undo.setVisible(bool(document.history.earlier))
        self.redo.setVisible(bool(document.history.later))
        self._editor.setEnabled(scene is not None)
        self.ready.setEnabled(scene is not None)
