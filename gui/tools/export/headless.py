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
    check_suffix(path, (*FIGURE_SUFFIXES, ".gif", ".mp4"))
    with _stage(QSize(*size), dark) as stage:
        # A user's annotation is read only where the step needs it: a broken one would be an error.
        shown = run.method.lineage(step) if step in run.keys else ()
        needs_truth = any(TRUTH in each.node.inputs for each in shown)
        file = image.absolute() if image and (needs_truth or is_sample(image)) else None
        stage.show(Opened.on(run, file, step))
        if path.suffix.lower() in FIGURE_SUFFIXES:
            with without_controls(stage.view):
                save_figure(stage.view, path)
        else:
            stage.save_playback(path, frames)


def render_handout(lecture: Lecture, path: Path, dark: bool) -> None:
    check_suffix(path, (".pdf",))
    with _stage(PAGE, dark) as stage:
        stage.save_handout(path, lecture)


def _stage(size: QSize, dark: bool) -> Stage:
    application("offscreen")
    theme.dark, theme.font_size = dark, theme.size_for(size.width(), size.height())
    theme.apply()
    return Stage(size)
