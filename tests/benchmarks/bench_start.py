"""A warm start, from the command to the window's first frame: the home screen."""

import os
import subprocess
import sys
import tempfile

from tests.benchmarks.harness import Ratio, side_by_side

# The command as it is, except that it ends once the window has painted all of its first frame.
OURS = """
import os, sys, main

class Watcher:
    def find_spec(name, *_):
        if name == "gui.app.window":
            from PySide6.QtCore import QTimer
            from PySide6.QtWidgets import QMainWindow
            def show(window, show=QMainWindow.show):
                type(window).paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
                show(window)
            QMainWindow.show = show

sys.meta_path.insert(0, Watcher)
main.main()
"""
THEIRS = "import os, PySide6.QtWidgets, pyqtgraph, cv2; os._exit(0)"


def measure():
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "DETSCOPE_HOME": tempfile.mkdtemp()}
    environment["PYTHONPYCACHEPREFIX"] = tempfile.mkdtemp()  # Warm: both sides have their bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def python(code):
        return lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True)

    times = side_by_side(python(OURS), python(THEIRS), repeats=9)
    yield Ratio("Warm start to a drawn window", "Importing PySide6, pyqtgraph and cv2", *times, 1.5)
