"""The lecture that is open: its scenes, its file, and which scene is on show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from algorithms.formats.files import Stamp
from algorithms.formats.lecture_drafts import write_draft
from algorithms.formats.lectures import Lecture, read_lecture, save_lecture, shipped_lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError, ModelEntry
from algorithms.pipeline.models import NotFetched
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.state.history import History
from gui.state.tools import EditorState
from gui.tools.lectures.detectors import missing_models
from gui.tools.lectures.recovery import Recovered, any_waiting, new_spare, recover
from gui.tools.lectures.scenes import Snapshot, prepare, show_scene

_Read = tuple[Lecture, Stamp | None, Recovered | None, list[ModelEntry]]
_MORE = "Other unsaved scenes are waiting: Lecture › Recover unsaved scenes."


class Document(QObject):
    changed = Signal()  # the list of scenes, or which is current
    shown = Signal(object)  # A scene is in place.
    remarked = Signal(str)  # on unsaved work, for as long as the user wants to read it

    def __init__(self, view: LessonView) -> None:
        super().__init__(view)
        self.lecture = Lecture()
        self._file: Stamp | None = None
        self.index = 0
        self.unsaved = False
        self.in_place = False  # Has the scene that was last asked for arrived?
        self.ahead: tuple[Scene, Opened] | None = None
        self._view, self._workspace = view, view.workspace
        self.history = History[EditorState]()
        self._typed: Scene | None = None  # Further typing in this scene is undone along with it.
        self._spare = new_spare()
        self._snapshots: list[tuple[Snapshot, bool]] = []
        workers = view.workspace.workers
        self._opening, self._storing, self._saving, self._copying = (
            workers.steady() for _ in range(4)
        )
        self._looking_ahead = workers.background()

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def scene(self) -> Scene | None:
        return self.lecture.scenes[self.index] if self.lecture.scenes else None

    @property
    def state(self) -> EditorState:
        return EditorState(self.lecture.scenes, self.index)

    def set_state(self, state: EditorState) -> None:
        self._typed = None
        self._edit(state.scenes, state.index)
        self._show_current()

    def open(self, source: Path | str) -> None:
        """Text names a lecture that comes with detscope. A file gets its unsaved changes back."""
        remarks: list[str] = []

        def read() -> _Read:
            if isinstance(source, str):
                lecture, file, found = shipped_lecture(source), None, None
            else:
                file, lecture = Stamp(source), read_lecture(source)
                found = recover(remarks, source)
                if any_waiting():
                    remarks.append(_MORE)
            return lecture, file, found, missing_models(found.lecture if found else lecture)

        def adopt(outcome: _Read) -> None:
            lecture, file, found, missing = outcome
            self.start_over(lecture, file)
            if found and found.lecture.scenes == lecture.scenes:
                found.spare.discard()
            elif found:
                self._note_for_undo()
                self._take_back(found)
                remarks.insert(0, "Your unsaved changes are back. Undo gives the lecture as saved.")
            if remarks:
                self.remarked.emit(" ".join(remarks))
            if missing:  # Ask now, and not in the middle of the talk.
                first = Request(then=partial(self.show, 0))
                self._workspace.fetch_needed.emit(NotFetched("", missing), first)
            else:
                self.show(0)

        self._opening.submit(read, adopt)

    def recover(self, *, asked: bool = False) -> None:
        """Bring back the newest lecture that was left unsaved."""
        before, remarks = self.lecture, list[str]()

        def adopt(found: Recovered | None) -> None:
            if found and self.lecture is before:
                self.start_over(Lecture())
                self._take_back(found)
                remarks.insert(0, "Your unsaved lecture is back, in the Lecture panel.")
            elif found:  # The user has begun another meanwhile.
                found.spare.release()
            if found and any_waiting():
                remarks.append(_MORE)
            if remarks or asked:
                self.remarked.emit(" ".join(remarks) or "No unsaved scenes are waiting.")

        if asked or not (before.scenes or self._opening.busy):
            self._opening.submit(partial(recover, remarks), adopt)

    def start_over(self, lecture: Lecture, file: Stamp | None = None) -> None:
        self._forget_copy()
        self._spare = new_spare()
        self.lecture, self._file, self.index, self.unsaved = lecture, file, 0, False
        self.history = History()
        if self._workspace.ready:
            self._view.caption()
        self.changed.emit()

    def save(self, path: Path) -> None:
        lecture, spare = self.lecture, self._spare

        def saved(file: Stamp) -> None:
            if self._spare is spare:  # No other lecture has been opened since.
                self._saved(path, file, lecture)

        self._saving.submit(partial(_write, path, lecture, self._file), saved)

    def save_now(self, path: Path) -> None:
        """For when the lecture is about to be replaced."""
        self._saving.cancel()
        self._saving.join(600)
        self._saved(path, _write(path, self.lecture, self._file), self.lecture)

    def undo(self) -> None:
        self._travel(back=True)

    def redo(self) -> None:
        self._travel(back=False)

    def put_away(self) -> None:
        """Before quitting: finish what is being written, and leave unsaved work for next time."""
        self._saving.join(600)
        self._copying.cancel()
        self._copying.join(600)
        self._storing.cancel()
        while self._snapshots:
            self._insert(self._snapshots[0][0].store(), copy=False)
        if self.unsaved:
            write_draft(self._spare.claim(), self.lecture, self._file)
        self._spare.release()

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
            words = {"title": old.title, "caption": old.caption, "question": old.question}
        scenes = [*([old] if old and not replacing else []), scene.model_copy(update=words)]
        self._splice(1, scenes, self.index + len(scenes) - 1, copy)

    def _take_back(self, found: Recovered) -> None:
        files = {**self.lecture.files, **found.lecture.files}
        self.lecture = replace(found.lecture, files=files)
        self._spare, self._file, self.unsaved = found.spare, found.origin, True
        self.changed.emit()

    def _saved(self, asked: Path, file: Stamp, lecture: Lecture) -> None:
        self._file, self.unsaved = file, self.lecture is not lecture
        if self.unsaved:
            self._copy()
        else:
            self._forget_copy()
        self.changed.emit()
        if not file.is_of(asked):
            self.remarked.emit(
                f"Another window or program has changed {asked.name}, so it stays as it is. "
                f"Your lecture is saved beside it, as {file.path.name}."
            )

    def _note_for_undo(self) -> None:
        self.history.note(self.state)
        self._typed = None

    def _travel(self, back: bool) -> None:
        if state := self.history.travel(back, lambda _: self.state):
            self.set_state(state)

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
        if copy:
            self._copy()

    def _copy(self) -> None:
        try:
            write = partial(write_draft, self._spare.claim(), self.lecture, self._file)
            self._copying.submit(write, lambda _: None)
        except InputError as error:
            self._workspace.message.emit(f"No recovery copy can be kept, so save often. {error}")

    def _forget_copy(self) -> None:
        self._copying.cancel()
        self._copying.join(60)
        self._spare.discard()


def _write(path: Path, lecture: Lecture, own: Stamp | None) -> Stamp:  # worker thread
    """Any file but the lecture's own is one that the user has agreed to replace."""
    return save_lecture(own if own and own.is_of(path) else Stamp(path), lecture)


def _computed(lecture: Lecture, scene: Scene) -> tuple[Scene, Opened]:  # worker thread
    opened = prepare(lecture, scene)
    for step in (scene.step, *opened.run.method.step_names):
        try:
            opened.run[step]
        except InputError:  # A scene may show settings that later steps refuse.
            continue
    return scene, opened
