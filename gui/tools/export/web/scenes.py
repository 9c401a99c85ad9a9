"""A staged step, or each scene of a lecture, as a web page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import LETTERS, Scene
from algorithms.pipeline import Array, InputError, SettingsConflict, report_progress
from gui.shell.changes_page import text_on_show
from gui.shell.picture_view import PictureView
from gui.shell.sheet_view import SheetView
from gui.shell.sheets import Canvas, Sheet
from gui.tools.export.stage import Stage
from gui.tools.export.web.album import Album
from gui.tools.export.web.film import Film, Frame
from gui.tools.export.web.markup import paragraph
from gui.tools.export.web.page import Question, WebScene, write_page
from gui.tools.export.web.tracks import filmed
from gui.tools.lectures.slides import SceneSlide
from gui.views import Picture
from gui.views.theme import theme

_WHOLE = 22_000_000  # bytes that a lecture's frames may bring it to
_SCENE = 2_000_000  # and one scene's
_BARE = 150_000  # Kept back for each scene to come, for the frames that it has whatever they cost.
_LUCK = 2  # Of the rest a scene may take this many fair shares, since most take less than one.


def stage_size() -> QSize:
    return QSize(theme.em(86), theme.em(50))


def save_step(stage: Stage, path: Path) -> None:
    album, text = Album(), text_on_show(stage.workspace)
    scene = WebScene(text.title, text.text, filmed(stage, album, _SCENE))
    write_page(path, text.title, [scene], album)


def save_lecture(stage: Stage, path: Path, lecture: Lecture, notes: bool = False) -> None:
    if not lecture.scenes:
        raise InputError("the lecture has no scenes")
    album, scenes, left = Album(), list[WebScene](), _WHOLE
    for number, scene in enumerate(lecture.scenes):
        stage.fraction, to_come = number / len(lecture.scenes), len(lecture.scenes) - number
        report_progress(stage.fraction, f"Scene {number + 1} of {len(lecture.scenes)}")
        spare = left - _BARE * to_come
        allowance = min(_SCENE, _BARE + min(spare, _LUCK * spare // to_come))
        try:
            made = _scene(stage, lecture, scene, album, allowance)
        except InputError as error:
            raise InputError(f"scene {number + 1}: {error}") from error
        scenes.append(replace(made, section=scene.section, notes=scene.notes if notes else ""))
        left -= made.film.weight + len(made.film.filled(made.film.own))
    write_page(path, lecture.title or path.stem, scenes, album)


def _scene(stage: Stage, lecture: Lecture, scene: Scene, album: Album, allowance: int) -> WebScene:
    try:
        stage.show_scene(lecture, scene)
    except SettingsConflict as conflict:  # The scene is there to show that very message.
        film = Film(album)
        film.own = film.still(paragraph(str(conflict), "notice"))
        question = _question(scene, film.still())
        return WebScene(scene.title, scene.caption, film, question=question)
    slide = SceneSlide(scene, stage.workspace.opened)
    told = any(build.sentence for build in stage.view.slide.builds)
    picture = slide.backdrop if scene.question else None
    film = filmed(stage, album, allowance)
    backdrop = film.still() if picture is None else _bare(stage, film, picture)
    return WebScene(
        slide.title, slide.caption, film,
        spare=told and not scene.caption, build=scene.build, question=_question(scene, backdrop),
    )  # fmt: skip


def _question(scene: Scene, backdrop: Frame) -> Question | None:
    choices = [f"{letter}: {choice}" for letter, choice in scene.lettered.items()]
    answer = LETTERS.index(scene.answer) if scene.answer else None
    return Question(scene.question, backdrop, choices, answer) if scene.question else None


def _bare(stage: Stage, film: Film, picture: Array) -> Frame:
    """It has the scene's zoom: what the lecturer has cropped away stays out of the file."""
    page = stage.view.page
    shown = [each for each in page.canvases if isinstance(each, PictureView)] or page.canvases
    with sheet_view(stage) as view:
        view.present(Sheet(Canvas("picture", "", Picture(picture))))
        if shown:
            view.canvases[0].camera.move(shown[0].camera.zoom, shown[0].camera.centre)
        return film.still(film.board(view))


@contextmanager
def sheet_view(stage: Stage) -> Iterator[SheetView]:
    """Give a view off the screen, for a sheet that is no step's."""
    view = SheetView(stage.workspace, lambda _: None)
    try:
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setFixedSize(stage_size() - QSize(theme.em(2), theme.em(12)))
        view.show()
        yield view
    finally:
        view.close()
        view.deleteLater()
