"""Starting Qt, and saying why when it cannot start."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from algorithms.formats.files import abandon_saves
from gui.system import DISPLAY_ADVICE, INSTALL_ADVICE
from gui.views.theme import FONTS


def application(platform: str = "") -> QApplication:
    if isinstance(app := QApplication.instance(), QApplication):
        return app
    heard: list[str] = []

    def explain_failure(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        heard.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts next, and no `try` can catch that.
            print("detscope:", why_qt_failed(heard, os.environ), file=sys.stderr, flush=True)
            os._exit(2)

    if "offscreen" in platform:
        # On Windows, Qt then looks for fonts here, and warns if there are none.
        os.environ.setdefault("QT_QPA_FONTDIR", str(FONTS))
    qInstallMessageHandler(explain_failure)
    app = QApplication(["detscope", *(["-platform", platform] if platform else [])])
    qInstallMessageHandler(None)
    app.setApplicationName("detscope")
    collect_garbage_on_this_thread(app)
    sys.setswitchinterval(0.001)  # Painting gets the interpreter back quickly from busy workers.
    return app


@contextmanager
def borrowed_application() -> Iterator[QApplication]:
    """In somebody else's process, which must outlive a missing display and collect its garbage.

    A process has one application for good, so it takes the display even to draw off the screen.
    """
    collecting, interval = gc.isenabled(), sys.getswitchinterval()
    displays = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
    wanted = [platform for platform, variable in displays.items() if os.environ.get(variable)]
    if given := os.environ.get("QT_QPA_PLATFORM"):
        wanted = [given]
    app = application(";".join([*wanted, "offscreen"]) if sys.platform == "linux" else "")
    app.setProperty("fell_back", app.platformName() == "offscreen" != given)
    gc.disable()
    older = gc.get_stats()[1:]
    try:
        yield app
    finally:
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        # While our objects are still young, all of the caller's need not be searched.
        gc.collect(1 if gc.get_stats()[1:] == older else 2)
        sys.setswitchinterval(interval)
        if collecting:
            gc.enable()


def why_qt_failed(messages: list[str], environment: Mapping[str, str]) -> str:
    display = environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")
    if not display:
        return f"there is no display to open the window on. {DISPLAY_ADVICE}"
    if any("could not connect to display" in message for message in messages):
        return f"the display {display} cannot be reached. {DISPLAY_ADVICE}"
    return f"Qt could not start, most likely for lack of a system library. {INSTALL_ADVICE}"


def collect_garbage_on_this_thread(app: QApplication) -> None:
    """Python collects on whichever thread allocates, and a widget freed on a worker crashes Qt."""

    def collect() -> None:
        due = [
            count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    timer = QTimer(app, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def close_on_signals(close: Callable[[], None]) -> None:
    """Ctrl + C, a closed terminal and a shutdown keep unsaved work, even under an open dialog."""
    numbers = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

    def leave(number: int) -> None:
        try:
            close()
        finally:
            abandon_saves()
            os._exit(128 + number)

    def hear(number: int, _: object) -> None:
        for each in numbers:  # A closing terminal sends several.
            signal.signal(each, signal.SIG_IGN)
        QTimer.singleShot(0, lambda: leave(number))  # Not now: Qt may be painting.

    for number in numbers:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, hear)
