"""What `detscope render` calls: the same exports, with no display."""

from pathlib import Path

from PySide6.QtCore import QSize

from algorithms.boxes.detections import TRUTH
from algorithms.formats.lectures import Lecture
from algorithms.formats.samples import is_sample
from algorithms.pipeline import Run
from gui.shell.opening import Opened
from gui.shell.start import application
from gui.tools.export.figures import FIGURE_SUFFIXES, check_suffix, save_figure
from gui.tools.export.stage import PAGE, Stage, without_controls
from gui.tools.export.web import scenes as web
from gui.views.theme import theme


def render_step(
    run: Run,
    image: Path | None,
    step: str,
    path: Path,
    size: tuple[int, int],
    dark: bool,
    frames: int | None = None,
) -> None:
    check_suffix(path, (*FIGURE_SUFFIXES, ".gif", ".mp4", ".html"))
    for_browser = path.suffix.lower() == ".html"
    with _stage(None if for_browser else QSize(*size), dark) as stage:
        # A user's annotation is read only where the step needs it: a broken one would be an error.
        shown = run.method.lineage(step) if step in run.keys else ()
        needs_truth = any(TRUTH in each.node.inputs for each in shown)
        file = image.absolute() if image and (needs_truth or is_sample(image)) else None
        stage.show(Opened.on(run, file, step))
        if for_browser:
            web.save_step(stage, path)
        elif path.suffix.lower() in FIGURE_SUFFIXES:
            with without_controls(stage.view):
                save_figure(stage.view, path)
        else:
            stage.save_playback(path, frames)


def render_handout(lecture: Lecture, path: Path, dark: bool, notes: bool = False) -> None:
    check_suffix(path, (".pdf", ".html"))
    if path.suffix.lower() == ".html":
        with _stage(None, dark) as stage:
            web.save_lecture(stage, path, lecture, notes)
        return
    with _stage(PAGE, dark) as stage:
        stage.save_handout(path, lecture)


def _stage(size: QSize | None, dark: bool) -> Stage:
    """A web page has no size of its own."""
    application("offscreen")
    room = size or PAGE
    theme.dark, theme.font_size = dark, theme.size_for(room.width(), room.height())
    theme.apply()
    return Stage(size or web.stage_size())
