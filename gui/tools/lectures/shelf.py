"""Scenes that have been computed ahead, and the small picture of each."""

import time
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from algorithms.formats.lectures import Lecture, digest
from algorithms.formats.scenes import Scene
from algorithms.pipeline import InputError, SettingsConflict, checkpoint
from algorithms.pipeline.arrays import size_in_bytes
from gui.shell.lesson import outline_of
from gui.shell.lesson_view import LessonView, note_of
from gui.shell.opening import Opened
from gui.shell.sheets import Sheet
from gui.shell.slide import Slide
from gui.state.showing import Showing
from gui.tools.lectures.edits import WORDS
from gui.tools.lectures.scenes import prepare
from gui.tools.lectures.slides import SceneSlide
from gui.tools.lectures.thumbnails import bare_thumbnail, sheet_thumbnail

BUDGET = 500 << 20  # bytes of results. Beyond it, the scenes that are furthest off are let go.
_PAINTED = 0.08  # s, which the scene that has just come gets to itself
_MOST_KNOWN, _SPARE_THUMBNAILS = 5000, 30  # Each letter that is typed makes a new scene.


@dataclass(frozen=True)
class Computed:
    scene: Scene
    opened: Opened
    # The sheet, its builds and its step's note; None if it is there to show a conflict of settings.
    composed: tuple[Sheet, Slide, str] | None
    weight: int


def compute(lecture: Lecture, scene: Scene, opened: Opened | None = None) -> Computed:
    """Worker thread. Do all that showing it, playing it and a look at its other steps would."""
    opened, composed = opened or prepare(lecture, scene), None
    try:
        slide = SceneSlide(scene, opened)
        if slide.sheet.on_show:  # The window would start these jobs, and wait for them.
            jobs = slide.at_rest().opened.selection.jobs
            opened = replace(opened, selection=replace(opened.selection, jobs=jobs))
            slide = SceneSlide(scene, opened)
        composed = slide.sheet, slide.slide, "" if opened.view else note_of(opened.run, opened.step)
        _ = slide.at_frame(0).sheet
    except SettingsConflict:
        pass
    run, outline = opened.run, outline_of(opened.run.method)
    for step in outline.steps if scene.kind == "step" else ():
        try:
            if not outline.waits(run, step):
                run[step]
        except InputError:  # A scene may show settings that later steps refuse.
            continue
    return Computed(
        scene, opened, composed, run.weight + size_in_bytes(opened.picture.source.value)
    )


class Shelf(QObject):
    """It knows a scene by all but its words."""

    changed = Signal()

    def __init__(self, view: LessonView) -> None:
        super().__init__(view)
        self._view, workspace = view, view.workspace
        self._known: dict[int, tuple[Scene, str]] = {}
        self._kept: dict[str, tuple[Opened, int]] = {}
        self._thumbnails: dict[str, QImage] = {}
        self._bare: dict[str, QImage] = {}  # by picture
        self._ahead, self._reading = workspace.workers.background(), workspace.workers.background()
        workspace.code_loaded.connect(self._kept.clear)

    def clear(self) -> None:
        self._ahead.cancel()
        for table in (self._known, self._kept, self._thumbnails, self._bare):
            table.clear()

    def opened(self, scene: Scene) -> Opened | None:
        return self._kept.get(self._key(scene), (None,))[0]

    def put(self, lecture: Lecture, index: int, computed: Computed) -> None:
        """`index` is the scene on show."""
        self._kept[self._key(computed.scene)] = computed.opened, computed.weight
        if computed.composed:
            self.note_sheet(lecture, computed.scene, computed.composed[0])
        scenes, kept, left = lecture.scenes, {}, BUDGET
        for at in sorted(range(len(scenes)), key=lambda at: max(at - index, 3 * (index - at))):
            if (key := self._key(scenes[at])) in self._kept and key not in kept:
                left -= self._kept[key][1]
                if left >= 0 or at in (index, index + 1):
                    kept[key] = self._kept[key]
        self._kept.clear()
        self._kept.update(kept)
        self.changed.emit()

    def look_ahead(self, lecture: Lecture, index: int) -> None:
        """Whatever is wrong with the next scene is said when its turn comes."""

        def done(computed: Computed) -> None:
            self.put(lecture, index, computed)
            scene, opened = computed.scene, computed.opened
            if computed.composed and self._view.presenting:
                showing = Showing(scene.build, scene.enlarged)
                self._view.rehearse(opened, opened.run, computed.composed, showing)

        def work(scene: Scene, opened: Opened | None) -> Computed:
            time.sleep(_PAINTED)
            checkpoint()
            return compute(lecture, scene, opened)

        for scene in lecture.scenes[index + 1 : index + 2]:
            if self._view.presenting or not self.opened(scene):
                self._ahead.submit(partial(work, scene, self.opened(scene)), done, lambda _: None)

    def stop_looking(self) -> None:
        self._ahead.cancel()

    def note_sheet(self, lecture: Lecture, scene: Scene, sheet: Sheet) -> None:
        if (key := self._key(scene)) not in self._thumbnails and sheet.panels:
            if len(self._thumbnails) > len(lecture.scenes) + _SPARE_THUMBNAILS:
                for gone in self._thumbnails.keys() - {*map(self._key, lecture.scenes)}:
                    del self._thumbnails[gone]
            self._thumbnails[key] = sheet_thumbnail(sheet)
            self.changed.emit()

    def thumbnail(self, lecture: Lecture, scene: Scene, *, bare: bool = False) -> QImage | None:
        """Until a scene has been computed, it is its bare picture, which is read when asked for."""
        if not bare and (image := self._thumbnails.get(self._key(scene))):
            return image
        if (picture := next(iter(scene.pictures.values()), None)) is None:
            return None
        name = str(picture.file or picture.sample)
        if name not in self._bare and not self._reading.busy:

            def keep(image: object) -> None:
                self._bare[name] = image if isinstance(image, QImage) else QImage()
                self.changed.emit()

            self._reading.submit(lambda: bare_thumbnail(lecture.pixels(picture)), keep, keep)
        return self._bare.get(name)

    def _key(self, scene: Scene) -> str:
        if id(scene) not in self._known:
            if len(self._known) > _MOST_KNOWN:
                self._known.clear()
            self._known[id(scene)] = scene, digest(scene.model_dump_json(exclude=WORDS).encode())
        return self._known[id(scene)][1]
