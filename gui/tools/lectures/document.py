"""The lecture that is open: its scenes, its file, and which scene is on show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from algorithms.formats.lectures import Lecture, Scene, read_lecture, shipped_lecture, write_lecture
from algorithms.pipeline import InputError, ModelEntry
from algorithms.pipeline.models import NotFetched
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.tools.lectures.recovery import Recovery
from gui.tools.lectures.scenes import Snapshot, missing_models, prepare, show_scene

State = tuple[tuple[Scene, ...], int]  # The scenes, and which is current.


class Document(QObject):
    changed = Signal()  # the list of scenes, or which is current
    shown = Signal(object)  # A scene is in place.

    def __init__(self, view: LessonView) -> None:
        super().__init__(view)
        self.lecture = Lecture()
        self.path: Path | None = None
        self.index = 0
        self.unsaved = False
        self.in_place = False  # Has the scene that was last asked for arrived?
        self.ahead: tuple[Scene, Opened] | None = None
        self._view, self._workspace = view, view.workspace
        self.earlier: list[State] = []  # Before each change.
        self.later: list[State] = []  # Before each undo.
        self._typed: Scene | None = None  # Further typing in this scene is undone along with it.
        self._recovery = Recovery()
        self._snapshots: list[tuple[Snapshot, bool]] = []
        workers = view.workspace.workers
        self._opening, self._storing, self._saving, self._copying = (
            workers.steady() for _ in range(4)
        )
        self._looking_ahead = workers.background()

    @property
    def scene(self) -> Scene | None:
        return self.lecture.scenes[self.index] if self.lecture.scenes else None

    def open(self, source: Path | str) -> None:
        """Text names a lecture that comes with detscope."""

        def read() -> tuple[Lecture, list[ModelEntry]]:
            lecture = read_lecture(source) if isinstance(source, Path) else shipped_lecture(source)
            return lecture, missing_models(lecture)

        def adopt(outcome: tuple[Lecture, list[ModelEntry]]) -> None:
            lecture, missing = outcome
            self.start_over(lecture, source if isinstance(source, Path) else None)
            if missing:  # Ask now, and not in the middle of the talk.
                first = Request(then=partial(self.show, 0))
                self._workspace.fetch_needed.emit(NotFetched("", missing), first)
            else:
                self.show(0)

        self._opening.submit(read, adopt)

    def recover(self, then: Callable[[], None]) -> None:
        def adopt(lecture: Lecture) -> None:
            self.lecture, self.unsaved = lecture, True
            self.changed.emit()
            then()

        def leave_alone(error: Exception) -> None:
            self._recovery.release()
            self._workspace.workers.failed.emit(error)

        if path := self._recovery.adopt_orphan():
            self._opening.submit(partial(read_lecture, path), adopt, leave_alone)

    def start_over(self, lecture: Lecture, path: Path | None = None) -> None:
        self._forget_copy()
        self.lecture, self.path, self.index, self.unsaved = lecture, path, 0, False
        self.earlier, self.later = [], []
        if self._workspace.ready:
            self._view.caption()
        self.changed.emit()

    def save(self, path: Path) -> None:
        lecture = self.lecture

        def saved(_: None) -> None:
            if self.lecture is lecture:
                self._saved(path)

        self._saving.submit(partial(write_lecture, path, lecture), saved)

    def save_now(self, path: Path) -> None:
        """For when the lecture is about to be replaced."""
        self._saving.cancel()
        self._saving.join(600)
        write_lecture(path, self.lecture)
        self._saved(path)

    def undo(self) -> None:
        self._travel(self.earlier, self.later)

    def redo(self) -> None:
        self._travel(self.later, self.earlier)

    def put_away(self) -> None:
        """Before quitting: finish what is being written, and leave unsaved work for next time."""
        self._saving.join(600)
        self._copying.cancel()
        self._copying.join(600)
        self._storing.cancel()
        while self._snapshots:
            self._insert(self._snapshots[0][0].store(), copy=False)
        if self.unsaved:
            write_lecture(self._recovery.claim(), self.lecture)
        self._recovery.release()

    def capture(self, *, replacing: bool) -> None:
        """Add what is on screen after the current scene, or in its place."""
        self._snapshots.append((Snapshot.of(self._view), replacing))
        if len(self._snapshots) == 1:
            self._store_next()

    def reword(self, **words: str) -> None:
        if old := self.scene:
            if old is not self._typed:
                self._note_for_undo()
            new = self._typed = old.model_copy(update=words)
            self._splice(1, [new], self.index)

    def remove(self) -> None:
        self._note_for_undo()
        self._splice(1, [], min(self.index, len(self.lecture.scenes) - 2))
        self._show_current()

    def move(self, by: int) -> None:
        scenes, target = list(self.lecture.scenes), self.index + by
        if 0 <= target < len(scenes):
            self._note_for_undo()
            scenes.insert(target, scenes.pop(self.index))
            self._edit(scenes, target)

    def show(self, index: int) -> None:
        if not 0 <= index < len(self.lecture.scenes):
            return
        self.index, lecture, scene = index, self.lecture, self.lecture.scenes[index]
        ready = self.ahead[1] if self.ahead and self.ahead[0] is scene else None
        self._looking_ahead.cancel()
        self.in_place = False
        self.changed.emit()
        show_scene(
            self._view,
            scene,
            lambda: ready or prepare(lecture, scene),
            partial(self._arrived, scene),
        )

    def _arrived(self, scene: Scene) -> None:
        self.ahead, self.in_place = None, True
        self.shown.emit(scene)
        lecture = self.lecture
        for following in lecture.scenes[self.index + 1 : self.index + 2]:
            work = partial(_computed, lecture, following)
            # Whatever is wrong with it is said when its turn comes.
            self._looking_ahead.submit(work, partial(setattr, self, "ahead"), lambda _: None)

    def _store_next(self) -> None:
        def stored(outcome: Lecture | Exception) -> None:
            if isinstance(outcome, Exception):
                self._snapshots.pop(0)
                self._workspace.workers.failed.emit(outcome)
            else:
                self._insert(outcome)
            if self._snapshots:
                self._store_next()

        self._storing.submit(self._snapshots[0][0].store, stored, stored)

    def _insert(self, single: Lecture, copy: bool = True) -> None:
        (scene,), replacing, old = single.scenes, self._snapshots.pop(0)[1], self.scene
        self._note_for_undo()
        self.lecture = replace(self.lecture, files={**self.lecture.files, **single.files})
        words = {"title": lesson_text(scene.method).steps[scene.step].title}
        if replacing and old:
            words = {"title": old.title, "note": old.note, "question": old.question}
        scenes = [*([old] if old and not replacing else []), scene.model_copy(update=words)]
        self._splice(1, scenes, self.index + len(scenes) - 1, copy)

    def _saved(self, path: Path) -> None:
        self._forget_copy()
        self.path, self.unsaved = path, False
        self.changed.emit()

    def _note_for_undo(self) -> None:
        self.earlier.append((self.lecture.scenes, self.index))
        self.later, self._typed = [], None

    def _travel(self, source: list[State], target: list[State]) -> None:
        if source:
            target.append((self.lecture.scenes, self.index))
            self._typed = None
            self._edit(*source.pop())
            self._show_current()

    def _show_current(self) -> None:
        self._view.caption()
        self.show(self.index)

    def _splice(self, count: int, new: Sequence[Scene], index: int, copy: bool = True) -> None:
        scenes = list(self.lecture.scenes)
        scenes[self.index : self.index + count] = new
        self._edit(scenes, index, copy)

    def _edit(self, scenes: Sequence[Scene], index: int, copy: bool = True) -> None:
        self.lecture = replace(self.lecture, scenes=tuple(scenes))
        self.index, self.unsaved = max(index, 0), True
        self.changed.emit()
        try:
            if copy:
                self._copying.submit(
                    partial(write_lecture, self._recovery.claim(), self.lecture), lambda _: None
                )
        except InputError as error:
            self._workspace.message.emit(f"No recovery copy can be kept, so save often. {error}")

    def _forget_copy(self) -> None:
        self._copying.cancel()
        self._copying.join(60)
        self._recovery.discard()


def _computed(lecture: Lecture, scene: Scene) -> tuple[Scene, Opened]:  # worker thread
    opened = prepare(lecture, scene)
    for step in (scene.step, *opened.run.method.step_names):
        try:
            opened.run[step]
        except InputError:  # A scene may show settings that later steps refuse.
            continue
    return scene, opened
