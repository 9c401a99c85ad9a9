"""The window's export commands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from algorithms.formats.lectures import Lecture
from algorithms.pipeline import Cancelled, InputError
from gui.shell.dialogs import choose_destination
from gui.shell.frame import Frame
from gui.shell.workspace import Workspace
from gui.tools.export.figures import check_suffix, photograph, save_figure
from gui.tools.export.stage import PAGE, Stage, without_controls
from gui.views.theme import theme

_KINDS = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)"
_SHARP = 2.0  # Pixels of a PNG for each pixel of the window.


def copy_step(window: Frame) -> None:
    with _figure(window) as figure:
        copy_widget(figure)
    window.statusBar().showMessage("Copied this step as a picture.", 4000)


def save_step(window: Frame) -> None:
    if path := choose_destination(window, "Export this step", _suggestion(window, ".png"), _KINDS):
        with _figure(window) as figure:
            save_figure(figure, path, _SHARP)
        window.workspace.status.emit(f"Saved {path}")


def copy_widget(widget: QWidget) -> None:
    with without_controls(widget):
        QApplication.clipboard().setImage(photograph(widget, _SHARP))


def save_widget(widget: QWidget, name: str) -> None:
    if path := choose_destination(widget, "Export", Path(f"{name}.png"), _KINDS):
        with without_controls(widget):
            save_figure(widget, path, _SHARP)


def save_playback(window: Frame) -> None:
    view = window.view
    if not view.transport.timeline:
        raise InputError("This step has nothing to play.")
    if path := choose_destination(
        window, "Export the playback", _suggestion(window, ".mp4"), "MP4 (*.mp4);;GIF (*.gif)"
    ):
        check_suffix(path, (".mp4", ".gif"))
        with _staged(window, window.workspace, view.figure.size() + QSize(24, 0), path) as stage:
            _follow(stage, window)
            stage.save_playback(path)


def save_handout(window: Frame, lecture: Lecture, name: str) -> None:
    was_dark = theme.dark
    if not lecture.scenes:
        raise InputError("The lecture has no scenes yet.")
    if path := choose_destination(window, "Export a handout", Path(f"{name}.pdf"), "PDF (*.pdf)"):
        check_suffix(path, (".pdf",))
        window.set_dark(False)  # It is for printing.
        try:
            with _staged(window, window.workspace, PAGE * (theme.font_size / 13), path) as stage:
                stage.save_handout(path, lecture)
        finally:
            window.set_dark(was_dark)


def save_step_page(window: Frame) -> None:
    from gui.tools.export.web import scenes as web  # It must not delay the window.

    def save(stage: Stage, path: Path) -> None:
        _follow(stage, window)
        web.save_step(stage, path)

    save_page(window, window.workspace, _suggestion(window, "").name, save)


def save_lecture_page(window: Frame, lecture: Lecture, name: str, notes: bool = False) -> None:
    from gui.tools.export.web import scenes as web

    if not lecture.scenes:
        raise InputError("The lecture has no scenes yet.")
    save_page(
        window, window.workspace, name, partial(web.save_lecture, lecture=lecture, notes=notes)
    )


def save_page(
    parent: QWidget, workspace: Workspace, name: str, save: Callable[[Stage, Path], None]
) -> None:
    """Ask for a file, and have a web page made in it, in the window's theme."""
    from gui.tools.export.web.scenes import stage_size

    title, kinds = "Export for the browser", "Web page (*.html)"
    if path := choose_destination(parent, title, Path(f"{name}.html"), kinds):
        with _staged(parent, workspace, stage_size(), path) as stage:
            save(stage, path)


def _follow(stage: Stage, window: Frame) -> None:
    """Have the stage show what the window does."""
    workspace, view = window.workspace, window.view
    stage.show(workspace.opened)
    stage.workspace.truth.show(workspace.truth.value)
    stage.workspace.mark(workspace.marked, label=workspace.marked_label)
    stage.settle()
    stage.view.restore_zooms(view.page.zooms)
    stage.view.set_showing(view.showing)


def _suggestion(window: Frame, suffix: str) -> Path:
    return Path(f"{window.workspace.method.name}-{window.workspace.step}{suffix}")


@contextmanager
def _figure(window: Frame) -> Iterator[QWidget]:
    if window.view.stale and not window.workspace.live:
        raise InputError("This step is still being computed.")
    figure = window.view.figure
    figure.setContentsMargins(12, 10, 12, 10)
    try:
        with without_controls(window.view):
            yield figure
    finally:
        figure.setContentsMargins(0, 0, 0, 0)


@contextmanager
def _staged(parent: QWidget, workspace: Workspace, size: QSize, path: Path) -> Iterator[Stage]:
    if isinstance(parent, Frame):
        parent.view.transport.pause()
    dialog = QProgressDialog("Exporting…", "Cancel", 0, 1000, parent)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.show()

    def tell(fraction: float) -> None:
        if dialog.wasCanceled():
            raise Cancelled
        if dialog.value() != int(fraction * 1000):
            dialog.setValue(int(fraction * 1000))

    try:
        with suppress(Cancelled), Stage(size, tell) as stage:
            yield stage
            workspace.status.emit(f"Saved {path}")
    finally:
        dialog.hide()
        dialog.deleteLater()
