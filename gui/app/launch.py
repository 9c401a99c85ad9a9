"""Opening the main window: from the command line, or on a run that a notebook has made."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt

from algorithms.pipeline import InputError, Run
from gui.shell.start import application, borrowed_application, close_on_signals
from gui.system import DISPLAY_ADVICE


def open_window(
    file: Path | None,
    method: str | None,
    model: str | None,
    settings: Mapping[str, object],
    python: str = "",
) -> int:
    app = application()
    from gui.app.compiling import Compiling  # Only now, so that a missing display is said at once.
    from gui.app.window import Window

    window = Window()
    Compiling(window)
    window.own_code.python = python
    close_on_signals(window.close_unasked)
    window.show()
    if file or method or model or settings:
        window.start(file, method, model, settings)
    else:  # The lesson behind the home screen would hold up its drawing.
        window.show_home().drawn.connect(window.start)
    return app.exec()


def show_run(run: Run, file: Path | None, step: str) -> None:
    with borrowed_application() as app:
        if app.property("fell_back"):
            raise InputError(f"there is no display to open the window on. {DISPLAY_ADVICE}")
        from gui.app.window import Window
        from gui.shell.opening import Opened, Request

        window = Window()
        window.show()
        window.workspace.adopt(Request(), Opened.on(run, file, step))
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        loop = QEventLoop()  # The application's own may be running already, or be wanted again.
        window.destroyed.connect(loop.quit)
        loop.exec()
