"""What is open and chosen. Widgets change it through these methods and follow its signals."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from algorithms.boxes.detections import TRUTH
from algorithms.debugging.classes import true_class
from algorithms.foreign.methods import NotNamed
from algorithms.pipeline import Array, Cache, InputError, Method, Run, Settings, Source, Value
from algorithms.pipeline.cache import SHARED_CACHE
from algorithms.pipeline.methods import implied_settings
from algorithms.pipeline.models import MODEL, NoModel, NotFetched
from algorithms.registry import ENTRIES, method_names
from gui.shell.lesson import Lesson, outline_of
from gui.shell.opening import Opened, Request, SceneView, read_request
from gui.shell.truth import GroundTruth
from gui.shell.workers import Workers, error_text
from gui.state.actions import Select
from gui.state.compare import Contender
from gui.state.history import History
from gui.state.memory import Memory
from gui.state.picture import BoxesBefore, OpenPicture
from gui.state.selection import Selection
from gui.views.canvas import Camera

ANY_CLASS = ""


class Workspace(QObject):
    # After a method_changed come picture_changed (if it did), run_changed and step_changed.
    method_changed = Signal()
    picture_changed = Signal()
    run_changed = Signal()  # settings or sources
    step_changed = Signal()
    selection_changed = Signal()
    baseline_changed = Signal()  # pinned, replaced or dropped
    marks_changed = Signal()  # the marked box, or the armed tool
    asked = Signal()  # "What became of the object in the marked box?"
    touring = Signal(
        object
    )  # A tool has opened one of a list of objects: a Tour, or None to end it.
    message = Signal(str)  # Something went wrong, or needs the user's eye.
    status = Signal(str)  # Something went well.
    fetch_needed = Signal(object, object)  # NotFetched, and the Request to repeat afterwards
    model_needed = Signal(object)  # The Request, which lacks a file of the user's.
    code_needed = Signal(object, object)  # NotNamed, and the Request likewise
    code_loaded = Signal()  # A user's Python file has added a method, or replaced one.
    open_failed = Signal()
    frame_wanted = Signal(
        object, int, object
    )  # A video's file and frame, and a call for afterwards.

    # Set once `ready`:
    run: Run
    lesson: Lesson
    picture: OpenPicture
    step: str

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workers = Workers(self)
        self.workers.failed.connect(lambda error: self.message.emit(error_text(error)))
        self._keeping = self.workers.steady()
        self._implying = self.workers.steady()  # It takes a lock that the view may need.
        self._implied_from: Settings = {}  # The settings whose implied ones are in force.
        self.ready = False
        self.selection = Selection()
        self.declared: dict[str, object] = {}  # The type of all that the selection may hold.
        self.scene_view: SceneView | None = None  # It stands in for the step, until one is chosen.
        self._sliders: Sequence[str] | None = None  # A scene's, likewise.
        self.camera = Camera()  # Of every canvas that shows the picture.
        self.marked: Array | None = None  # A box that the user drew, in pixels of the file.
        self.marked_label: str | None = None  # As it was given to `mark`.
        self.live = False  # Are frames of a video coming in?
        self.video_at: tuple[Path, int] | None = None  # The file and frame on show, if any.
        self.tool = ""  # "ask" or "mark" while the next drag on the picture is to draw that box
        self.baseline: Contender | None = None  # The pinned method, model and settings.
        self._pinned: Run | None = None  # The same, with its model loaded.
        self._pending: Request | None = None
        self._memories: dict[str, Memory] = {}
        self.history = History[dict[str, Value] | BoxesBefore]()  # Settings, or drawn boxes.
        self.truth = GroundTruth(self.workers)
        self.truth.changed.connect(partial(self.set_source, TRUTH))
        self.truth.editing.connect(lambda before: self.history.note(before))
        self.truth.saved.connect(self.select)  # The Save button follows.
        self.truth.message.connect(self.message)
        self.truth.status.connect(self.status)

    @property
    def method(self) -> Method:
        return self.run.method

    @property
    def opened(self) -> Opened:
        shown = self.step, self.selection, self.scene_view, self._sliders
        return Opened(self.lesson, self.picture, self.run, *shown)

    @property
    def stop(self) -> str:
        """Names the page on show: its step, or the kind of scene that stands in for that."""
        return f"{self.scene_view.kind} scene" if self.scene_view else self.step

    @property
    def marked_class(self) -> str | None:
        """The class of the object in the marked box, or None if any will do."""
        if self.marked is None or self.marked_label == ANY_CLASS:
            return None
        return self.marked_label or true_class(self.truth.value, self.marked)

    @property
    def baseline_run(self) -> Run | None:
        """The baseline on the open picture, perhaps not computed yet. A lab has none."""
        if self._pinned is None or not self.can_pin:
            return None
        run = self._pinned.changed(sources={"picture": self.picture.source})
        run.cache = self.run.cache
        return run

    @property
    def can_pin(self) -> bool:
        return self.ready and self.method.name in method_names()

    def pin(self) -> None:
        """Make the current method, model and settings the baseline, until a scene is opened."""
        if self.can_pin:
            self.baseline, self._pinned = Contender.of(self.run), self.run.lightened()
            self.baseline_changed.emit()

    def unpin(self) -> None:
        if self.baseline:
            self.baseline = self._pinned = None
            self.baseline_changed.emit()

    def open(
        self,
        *,
        method: str | None = None,
        picture: Path | Array | None = None,
        model: str | None = None,
        settings: Mapping[str, object] | None = None,
        step: str | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Switch any of these at once, in the background; `then` runs once they are in place."""
        self.request(Request(method, picture, model, settings, step, then))

    def request(self, request: Request) -> None:
        request = self._pending = request.over(self._pending) if self._pending else request
        self._remember()
        name = request.method or (self.method.name if self.ready else method_names(labs=True)[0])
        picture, memory = self.picture if self.ready else None, self._memories.get(name, Memory())
        self.workers.files.cancel()
        self.workers.files.submit(
            lambda: read_request(name, request, picture, memory),
            lambda opened: self.adopt(request, opened),
            lambda error: self._refuse(request, error),
        )

    def set_parameters(self, changes: Mapping[str, object], *, gesture: bool = True) -> None:
        """A value that is not allowed gets a message, and changes nothing."""
        try:
            run = self.run.changed(changes)
        except InputError as error:
            self.message.emit(str(error))
            return
        if run.settings != self.run.settings:
            self.history.note(self.run.settings, frozenset(changes) if gesture else None)
            self._change_settings(run)

    def reset_parameters(self, preset: Mapping[str, Value] | None = None) -> None:
        self.set_parameters(self.run.defaults | dict(preset or {}), gesture=False)

    def undo(self) -> None:
        self._travel(back=True)

    def redo(self) -> None:
        self._travel(back=False)

    def set_source(self, name: str, value: object) -> None:
        """Replace a source other than the picture and the model, such as drawn boxes."""
        self.run = self.run.changed(sources={name: value})
        self.run_changed.emit()

    def show_frame(self, frame: Source) -> None:
        """The next frame of a video: unlike a new picture, it keeps the zoom and the selection."""
        self.picture = self.truth.picture = OpenPicture(frame, None, chosen=True)
        self.run = self.run.changed(sources={"picture": frame})
        self.set_live(self.live)
        self.truth.show(None)
        self.run_changed.emit()

    def set_live(self, live: bool) -> None:
        """A live frame never comes again, so its results would only crowd the cache."""
        self.live = live
        self.run.cache = Cache(0) if live else SHARED_CACHE

    def go_to(self, step: str) -> None:
        if self.scene_view:  # Its choices mean nothing to the lesson.
            self.selection, self.declared = Selection(), self.lesson.declared(self.method)
        if step != self.stop:
            self.step, self.scene_view, self._sliders = step, None, None
            self.step_changed.emit()

    def turn_step(self, by: int) -> None:
        names = outline_of(self.method).stops
        self.go_to(names[min(max(names.index(self.step) + by, 0), len(names) - 1)])

    def select(self, *choices: Select) -> None:
        """With no choices, it only has the page drawn again."""
        for choice in choices:
            assert choice.name in self.declared, f"the lesson does not declare {choice.name}"
        self.selection = self.selection.after(*choices)
        self.selection_changed.emit()

    def arm(self, tool: str) -> None:
        self.tool = tool
        self.marks_changed.emit()

    def mark(self, box: Array | None, *, ask: bool = False, label: str | None = None) -> None:
        """Without a label, the class is that of the true box there; `ANY_CLASS` is none."""
        self.marked_label = label
        self.marked = None if box is None else np.array(box, float)
        self.arm("")
        if ask:
            self.asked.emit()

    def _travel(self, back: bool) -> None:
        state = self.history.travel(
            back,
            lambda state: self.run.settings if isinstance(state, dict) else self.truth.state,
            lambda state: isinstance(state, dict) or state.key == self.picture.key,
        )
        if isinstance(state, dict):
            self._change_settings(self.run.changed(state))
        elif state:
            self.truth.restore(state.truth, state.place)

    def _change_settings(self, run: Run) -> None:
        """Only what the user sets here is kept for a model's file: a scene's settings are not."""
        if any(run.settings[name] != self.run.settings[name] for name in self.lesson.model_choices):
            self._keeping.submit(partial(self.lesson.remember, run), lambda _: None)
            if not self._implying.busy:
                self._implied_from = self.run.settings
            model, states = run.sources[MODEL], (self._implied_from, run.settings)
            self._implying.cancel()
            self._implying.submit(
                lambda: [implied_settings(model, each) for each in states],
                lambda implied: self._take_implied(model, *implied),
            )
        self.run = run
        self.run_changed.emit()

    def _take_implied(self, model: Source, before: Settings, after: Settings) -> None:
        """Another layout brings its own thresholds, in place of those that the user has left."""
        if self.run.sources.get(MODEL) is model:
            usual = self.run.defaults | dict(before)
            left = {name: v for name, v in after.items() if self.run.settings[name] == usual[name]}
            if any(value != usual[name] for name, value in left.items()):
                self.run = self.run.changed(left)
                self.run_changed.emit()

    def _remember(self) -> None:
        if self.ready:
            self._memories[self.method.name] = Memory.of(self.run, self.step)

    def adopt(self, request: Request, opened: Opened) -> None:
        self._pending = None
        self._remember()
        if request.whole:
            self.unpin()
        new_method = not self.ready or opened.run.method is not self.method
        new_picture = not self.ready or _identity(opened.picture) != _identity(self.picture)
        run, step = opened.run, opened.step
        if not new_method and not request.whole:  # The user may have moved on in the meantime.
            run = run.changed({**self.run.settings, **(request.settings or {})})
            step = request.step or self.step
        if request.model and not request.whole and (memory := self._memories.get(run.method.name)):
            own = {name: run.defaults[name] for name in opened.lesson.model_choices}
            run = run.changed({**memory.outdated_by(run), **own, **(request.settings or {})})
        if not new_method and run.settings != self.run.settings:
            self.history.earlier.append(self.run.settings)
        if new_method or (opened.lesson.model_choices and _model(run) != _model(self.run)):
            self.history.keep_only(lambda state: isinstance(state, BoxesBefore))
        if not new_picture and TRUTH in self.run.sources:
            run = run.changed(sources={TRUTH: self.run.sources[TRUTH]})
        anew = new_method or new_picture or request.model or request.whole or self.scene_view
        self.ready, self.run, self.step = True, run, step
        self.lesson, self.scene_view, self._sliders = opened.lesson, opened.view, opened.sliders
        self.picture = self.truth.picture = opened.picture
        if anew:
            self.selection, self.declared = opened.selection, opened.declared
        if new_method:
            self.method_changed.emit()
        if new_picture:
            self.camera.move(1.0, np.full(2, 0.5))
            self.mark(None)
            self.picture_changed.emit()
        self.run_changed.emit()
        self.step_changed.emit()
        if new_picture:
            self.truth.look_up()
        if request.then:
            request.then()

    def _refuse(self, request: Request, error: Exception) -> None:
        self._pending = None
        if isinstance(error, NotFetched):
            self.fetch_needed.emit(error, request)
        elif isinstance(error, NoModel):
            self.model_needed.emit(request)
        else:
            self.message.emit(error_text(error))
        if isinstance(error, NotNamed):
            self.code_needed.emit(error, request)
        self.open_failed.emit()
        if not self.ready and (request.method or request.picture is not None):
            # The screen is never left empty: fall back on the sample, then on the overview.
            method = request.method if request.picture is not None else None
            if isinstance(error, NoModel):
                self.open(picture=request.picture)
            else:
                model = request.model if method and ENTRIES[method].needs_file else None
                said = partial(self.message.emit, error_text(error))
                self.open(method=method, model=model, then=said)


def _model(run: Run) -> str:
    return run.sources[MODEL].name


def _identity(picture: OpenPicture) -> tuple[str, Path | None]:
    return picture.source.key, picture.path
