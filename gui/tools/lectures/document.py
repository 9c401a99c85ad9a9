"""The lecture that is open: its scenes, its file, and which scene is on show."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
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
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Request
from gui.state.history import History
from gui.state.tools import EditorState
from gui.tools.lectures import edits
from gui.tools.lectures.detectors import missing_models
from gui.tools.lectures.recovery import Recovered, any_waiting, new_spare, recover
from gui.tools.lectures.scenes import Snapshot, prepare, show_scene
from gui.tools.lectures.shelf import Shelf

_Read = tuple[Lecture, Stamp | None, Recovered | None, list[ModelEntry]]
_MORE = "Other unsaved scenes are waiting: Lecture › Recover unsaved scenes."


class Document(QObject):
    changed = Signal()  # the list of scenes, or which is current
    replaced = Signal()  # by another lecture
    shown = Signal(object, object)  # A scene is in place, and the build that was asked for.
    remarked = Signal(str)  # on unsaved work, for as long as the user wants to read it

    def __init__(self, view: LessonView) -> None:
        super().__init__(view)
        self.lecture = Lecture()
        self._file: Stamp | None = None
        self.index = 0
        self.unsaved = False
        self.in_place = False  # Has the scene that was last asked for arrived?
        self._last_shown: Scene | None = None
        self.shelf = Shelf(view)
        self._arrival: tuple[str, str] | None = None  # The method and the page of that scene.
        self._view, self._workspace = view, view.workspace
        self.history = History[EditorState]()
        self._typed: Scene | None = None  # Further typing in this scene is undone along with it.
        self._named: range | None = None  # The scenes whose section's name is being typed.
        self._spare = new_spare()
        self._takes: list[tuple[Callable[[], Lecture], Callable[[Lecture], None]]] = []
        workers = view.workspace.workers
        self._opening, self._storing, self._saving, self._copying = (
            workers.steady() for _ in range(4)
        )
        view.settled.connect(self._note_thumbnail)

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def scene(self) -> Scene | None:
        return self.lecture.scenes[self.index] if self.lecture.scenes else None

    @property
    def on_show(self) -> Scene | None:
        """The current scene, unless the window has gone on to another step."""
        here = self._workspace.ready and (self._workspace.method.name, self._workspace.stop)
        return self.scene if self.in_place and self._arrival == here else None

    @property
    def is_naming_section(self) -> bool:
        return self._named is not None

    def heading(self, index: int) -> str:
        """The name of the section that starts at a scene, if one does."""
        scenes = self.lecture.scenes
        same = index and scenes[index - 1].section == scenes[index].section
        return "" if same else scenes[index].section

    @property
    def state(self) -> EditorState:
        return EditorState(self.lecture.scenes, self.index)

    def set_state(self, state: EditorState) -> None:
        self._typed = self._named = None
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
        self.history, self.in_place, self._named = History(), False, None
        self.shelf.clear()
        self.replaced.emit()
        if self._workspace.ready:
            self._workspace.go_to(self._workspace.step)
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
        self._storing.cancel()
        while self._takes:
            store, use = self._takes.pop(0)
            with suppress(InputError):
                self._use(use, store())
        self._copying.cancel()
        self._copying.join(600)
        if self.unsaved:
            write_draft(self._spare.claim(), self.lecture, self._file)
        self._spare.release()

    def capture(self, *, replacing: bool) -> None:
        """Add what is on screen after the current scene, or in its place."""
        snapshot = Snapshot.of(self._view)
        store = snapshot.store
        if self._workspace.scene_view and self._last_shown:
            store = partial(snapshot.store_like, self.lecture, self._last_shown)
        use = self._retake if replacing else self.insert
        self.take(store, partial(use, show=self._workspace.scene_view is not None))

    def add(self, store: Callable[[], Lecture]) -> None:
        """Put the scenes that a worker gives after the current one, and show the first."""
        self.take(store, partial(self.insert, show=True))

    def take(self, store: Callable[[], Lecture], use: Callable[[Lecture], None]) -> None:
        """They are stored in turn, on a worker. Their files join the lecture's before `use`."""
        self._takes.append((store, use))
        if len(self._takes) == 1:
            self._store_next()

    def reword(self, **words: object) -> None:
        if old := self.scene:
            if old is not self._typed:
                self._note_for_undo()
            new = self._typed = edits.changed(old, **words)
            self._edit(self._with(self.index, new), self.index)
            if new.text != old.text:
                self.show(self.index)
            elif self.on_show:
                self._view.caption(new.title, new.caption)

    def name_section(self, name: str) -> None:
        """The section starts at the current scene, and ends where the old one did."""
        scenes = self.lecture.scenes
        if (places := self._named) is None:
            self._note_for_undo()
            places = self._named = range(self.index, edits.section_around(scenes, self.index).stop)
        self._edit(edits.in_section(scenes, places, name), self.index)

    def change(self, scenes: Sequence[Scene], index: int) -> None:
        self._note_for_undo()
        self._edit(scenes, min(index, len(scenes) - 1))
        self._show_current()

    def remove(self, rows: Collection[int]) -> None:
        rest = [each for at, each in enumerate(self.lecture.scenes) if at not in rows]
        self.change(rest, min(rows))

    def move(self, by: int) -> None:
        if 0 <= self.index + by < len(self.lecture.scenes):
            self.move_onto([self.index], self.index + by, by > 0)

    def move_onto(self, rows: Collection[int], onto: int, after: bool) -> None:
        if rows and onto not in rows:
            scenes, first = edits.moved(self.lecture.scenes, rows, onto, after)
            if self.index not in rows:
                self.change(scenes, first)
                return
            self._note_for_undo()
            self._edit(scenes, first + sorted(rows).index(self.index))

    def show(self, index: int, build: int | None = None) -> None:
        """By default it opens on its own build."""
        if not 0 <= index < len(self.lecture.scenes):
            return
        self.index, lecture, scene = index, self.lecture, self.lecture.scenes[index]
        self.shelf.stop_looking()
        self.in_place, self._named = False, None
        self.changed.emit()
        opened = self.shelf.opened(scene) or partial(prepare, lecture, scene)
        posed = scene if build is None else edits.changed(scene, build=build)
        show_scene(self._view, posed, opened, partial(self._arrived, scene, build))

    def _arrived(self, scene: Scene, build: int | None) -> None:
        self._last_shown = scene
        self._note_arrival()
        self.shown.emit(scene, build)
        self.shelf.look_ahead(self.lecture, self.index)

    def _note_arrival(self) -> None:
        self.in_place, self._arrival = True, (self._workspace.method.name, self._workspace.stop)

    def _note_thumbnail(self) -> None:
        scene, sheet = self.on_show, self._view.page.sheet
        if scene and sheet and not (self._view.presenting or self._view.error):
            self.shelf.note_sheet(self.lecture, scene, sheet)

    def _store_next(self) -> None:
        def stored(outcome: Lecture | Exception) -> None:
            _, use = self._takes.pop(0)
            if self._takes:
                self._store_next()
            if isinstance(outcome, Exception):
                self._workspace.workers.failed.emit(outcome)
            else:
                self._use(use, outcome)

        self._storing.submit(self._takes[0][0], stored, stored)

    def _use(self, use: Callable[[Lecture], None], taken: Lecture) -> None:
        self.lecture = replace(self.lecture, files={**self.lecture.files, **taken.files})
        use(taken)

    def insert(self, taken: Lecture, show: bool) -> None:
        """Scenes of several sections keep them; any others join the current one."""
        new = [
            edits.changed(x, title=edits.name_of(x)) if x.kind == "step" else x
            for x in taken.scenes
        ]
        at, old = self.index + 1 if self.scene else 0, self.scene
        section = old.section if old and len({x.section for x in new}) == 1 else None
        self._put(edits.inserted(self.lecture.scenes, new, at, section), at, show)

    def _retake(self, taken: Lecture, show: bool) -> None:
        if old := self.scene:
            kept = {name: getattr(old, name) for name in (*edits.WORDS, "sliders")}
            new = edits.changed(taken.scenes[0], **kept)
            self._put(self._with(self.index, new), self.index, show)
        else:
            self.insert(taken, show)

    def _put(self, scenes: Sequence[Scene], index: int, show: bool) -> None:
        self._note_for_undo()
        self._edit(scenes, index)
        scene, workspace = scenes[index], self._workspace
        taken_here = (scene.method, scene.step) == (workspace.method.name, workspace.stop)
        if show:
            self.show(index)
        elif taken_here:
            self._note_arrival()
            self._note_thumbnail()
        else:  # It is a tool's, or the user has moved on while it was stored.
            self.in_place = False

    def _with(self, index: int, scene: Scene) -> list[Scene]:
        return [scene if at == index else each for at, each in enumerate(self.lecture.scenes)]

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
        self._typed = self._named = None

    def _travel(self, back: bool) -> None:
        if state := self.history.travel(back, lambda _: self.state):
            self.set_state(state)

    def _show_current(self) -> None:
        if self.scene is None:
            self._workspace.go_to(self._workspace.step)
        self._view.caption()
        self.show(self.index)

    def _edit(self, scenes: Sequence[Scene], index: int) -> None:
        self.lecture = replace(self.lecture, scenes=tuple(scenes))
        self.index, self.unsaved = max(index, 0), True
        self.changed.emit()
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
