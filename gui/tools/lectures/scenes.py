"""From the window's state to a scene, and back."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from pydantic_core import to_jsonable_python

from algorithms.boxes import Detections
from algorithms.boxes.detections import TRUTH
from algorithms.boxes.result import RESULT
from algorithms.foreign.methods import loaded_as, stored_method
from algorithms.formats.files import naming
from algorithms.formats.lectures import Lecture, digest, encode_picture
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.scenes import Detector, Scene, StoredBox, StoredPicture, Zoom
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, Run, Source
from algorithms.pipeline.models import MODEL
from algorithms.registry import refuse_solution
from gui.shell.lesson import get_lesson
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.shell.outline import checked_stop
from gui.state.picture import OpenPicture
from gui.state.selection import Selection
from gui.state.showing import Showing
from gui.tools.lectures.detectors import run_of, truth_of

_HOST = Detector(method="overview")  # Open behind a scene that needs no method.


@dataclass(frozen=True)
class Snapshot:
    """What is on screen, taken in an instant; `store` does the slow part, on a worker."""

    run: Run
    step: str
    selection: dict[str, object]
    zooms: dict[str, Zoom]
    truth: Truth | None
    marked: Array | None
    marked_class: str | None
    showing: Showing

    @classmethod
    def of(cls, view: LessonView) -> "Snapshot":
        workspace = view.workspace
        selection, zooms = workspace.selection.stored(), view.page.zooms
        marks = workspace.truth.value, workspace.marked, workspace.marked_label
        showing = Showing(view.build if view.presenting else 0, view.showing.enlarged)
        return cls(workspace.run, workspace.step, selection, zooms, *marks, showing)

    def store(self) -> Lecture:
        """Give a lecture of this one scene."""
        keeper = Keeper()
        detector = keeper.detector(self.run)
        sources = {name: each for name, each in self.run.sources.items() if name != TRUTH}
        pictures = {
            name: keeper.picture(each.value, each.name)
            for name, each in sources.items()
            if isinstance(each.value, np.ndarray)
        }
        boxes = {
            name: _stored(each.value.boxes, label=each.value.labels, score=each.value.scores)
            for name, each in sources.items()
            if isinstance(each.value, Detections)
        }
        if (truth := self.truth) is not None:
            boxes["truth"] = _stored(
                truth.boxes, label=truth.labels, difficult=truth.difficult, crowd=truth.crowd
            )
        scene = Scene(
            **dict(detector), step=self.step, pictures=pictures, boxes=boxes,
            marked=None if self.marked is None else self.marked.tolist(),
            marked_class=self.marked_class,
        )  # fmt: skip
        return keeper.lecture(self._posed(scene))

    def store_answer(self) -> Lecture:
        """The same, as what became of the marked object."""
        single = self.store()
        plain = {"kind": "why", "selection": {}, "zooms": {}, "build": 0, "enlarged": ""}
        return replace(single, scenes=(single.scenes[0].model_copy(update=plain),))

    def store_like(self, lecture: Lecture, scene: Scene) -> Lecture:
        """For when that scene, which is no step, is on show."""
        settings = dict(self.run.settings) if scene.method else {}
        again = self._posed(scene).model_copy(update={"settings": settings})
        return replace(lecture, scenes=(again,))

    def _posed(self, scene: Scene) -> Scene:
        pose = {"selection": to_jsonable_python(self.selection), "zooms": self.zooms}
        return scene.model_copy(update=pose | asdict(self.showing))


class Keeper:
    """Gathers the files that a scene needs."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def file(self, content: bytes) -> str:
        self._files[name := digest(content)] = content
        return name

    def picture(self, pixels: Array, name: str) -> StoredPicture:
        return StoredPicture(name=name, file=self.file(encode_picture(pixels)))

    def detector(self, run: Run) -> Detector:
        refuse_solution(run.method.name)
        (model, files), own = _model_of(run), loaded_as(run.method.name)
        return Detector(
            method=run.method.name, code=own.reference if own else None, settings=run.settings,
            model=model, model_files={name: self.file(content) for name, content in files.items()},
        )  # fmt: skip

    def lecture(self, scene: Scene) -> Lecture:
        return Lecture(scenes=(scene,), files=self._files)


def prepare(lecture: Lecture, scene: Scene) -> Opened:
    """Worker thread. Read a scene's pictures and model, and set up its run."""
    detector = scene if scene.method else _HOST
    method = stored_method(detector.method, detector.code)
    lesson = get_lesson(method.name)
    stored, sources = dict(scene.pictures) if scene.method else {}, dict(lesson.sources())
    if "picture" not in stored:
        stored["picture"] = StoredPicture(sample=lesson.sample)
        sources |= lesson.sample_sources()
    pictures = {
        role: Source.of(
            lecture.pixels(each),
            each.name or SAMPLES[each.sample].path.name if each.sample else each.name,
        )
        for role, each in stored.items()
    }
    sources |= pictures
    for role, boxes in scene.boxes.items():
        sources[role] = _as_detections([b for b in boxes if not (b.difficult or b.crowd)])
    sample, shown = stored["picture"].sample, pictures["picture"]
    picture = OpenPicture(shown, None, sample != lesson.sample, _sample_file(shown))
    run, view = run_of(lecture, detector, sources), None
    if scene.kind == "step":
        step = checked_stop(method, scene.step)
    else:  # Each kind brings in much of the program, which must not delay the window.
        view = import_module(f"gui.tools.lectures.kinds.{scene.kind}").view_of(lecture, scene, run)
        step = RESULT if RESULT in method.step_names else method.step_names[0]
    opened = Opened(lesson, picture, run, step, view=view, sliders=scene.sliders)
    return replace(opened, selection=Selection.restored(scene.selection, opened.declared))


def show_scene(
    view: LessonView,
    scene: Scene,
    opened: Opened | Callable[[], Opened],
    then: Callable[[], None] | None = None,
) -> None:
    """One that is prepared already is in place at once."""
    workspace = view.workspace

    def mark() -> None:
        view.performer.jobs = {**view.performer.jobs, **workspace.selection.jobs}
        workspace.truth.show_exactly(truth_of(scene))
        marked = None if scene.marked is None else np.array(scene.marked)
        workspace.mark(marked, label=scene.marked_class)

    def pose() -> None:
        view.restore_zooms(scene.zooms)
        view.caption(scene.title, scene.caption)
        view.set_showing(Showing(scene.build, scene.enlarged))
        view.transport.pause()
        if then:
            then()

    def finish() -> None:
        mark()
        pose()

    if isinstance(opened, Opened):
        workspace.workers.files.cancel()
        request = Request(then=mark, whole=lambda: opened)
        view.enter(opened, partial(workspace.adopt, request, opened), pose)
    else:
        workspace.request(Request(then=finish, whole=opened))


def _sample_file(picture: Source) -> Path | None:
    """A sample is judged in a scene as it is outside: on the classes that it is labelled for."""
    named = (each.path for each in SAMPLES.values() if each.path.name == picture.name)
    return next(
        (path for path in named if np.array_equal(read_picture(path), picture.pixels)), None
    )


def _model_of(run: Run) -> tuple[str | None, dict[str, bytes]]:
    """A model of the user's own travels with the lecture."""
    models = run.method.models
    if models is None:
        return None, {}
    if run.method.excerpt:
        name, content = run.method.excerpt(run)
        return name, {name: content}
    path = models.locate(run.sources[MODEL].name)
    for entry in models.entries():
        if entry.path == path:
            return entry.name, {}
    with naming(path):
        return path.name, models.contents(path)


def _stored(boxes: Array, **columns: Array) -> list[StoredBox]:
    return [
        StoredBox(box=box, **{name: column[row].item() for name, column in columns.items()})
        for row, box in enumerate(boxes.tolist())
    ]


def _as_detections(boxes: Sequence[StoredBox]) -> Detections:
    return Detections.of([b.box for b in boxes], [b.score for b in boxes], [b.label for b in boxes])
