"""The window's export commands."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from algorithms.formats.lectures import Lecture
from algorithms.pipeline import Cancelled, InputError
from gui.shell.dialogs import choose_destination
from gui.shell.frame import Frame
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
    workspace, view = window.workspace, window.view
    if not view.transport.timeline:
        raise InputError("This step has nothing to play.")
    if path := choose_destination(
        window, "Export the playback", _suggestion(window, ".mp4"), "MP4 (*.mp4);;GIF (*.gif)"
    ):
        check_suffix(path, (".mp4", ".gif"))
        with _staged(window, view.figure.size() + QSize(24, 0), path) as stage:
            stage.show(workspace.opened)
            stage.workspace.truth.show(workspace.truth.value)
            stage.view.restore_zooms(view.page.zooms)
            stage.view.set_showing(view.showing)
            stage.save_playback(path)


def save_handout(window: Frame, lecture: Lecture) -> None:
    was_dark = theme.dark
    if not lecture.scenes:
        raise InputError("The lecture has no scenes yet.")
    if path := choose_destination(window, "Export a handout", Path("handout.pdf"), "PDF (*.pdf)"):
        check_suffix(path, (".pdf",))
        window.set_dark(False)  # It is for printing.
        try:
            with _staged(window, PAGE * (theme.font_size / 13), path) as stage:
                stage.save_handout(path, lecture)
        finally:
            window.set_dark(was_dark)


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
def _staged(window: Frame, size: QSize, path: Path) -> Iterator[Stage]:
    window.view.transport.pause()
    dialog = QProgressDialog("Exporting…", "Cancel", 0, 1000, window)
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
            window.workspace.status.emit(f"Saved {path}")
    finally:
        dialog.hide()
        dialog.deleteLater()
