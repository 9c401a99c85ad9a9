"""Seeded random use of the real window.

DETSCOPE_SOAK=5000 is the long soak: all lessons, the tools, the user's own detectors and the
lecture editor. DETSCOPE_SEED gives it other actions.
"""

import gc
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from algorithms.pipeline import InputError
from tests.gui.soak.lessons import Monkey

LONG = "DETSCOPE_SOAK" in os.environ
ACTIONS = int(os.environ.get("DETSCOPE_SOAK", 250))
SEED = int(os.environ.get("DETSCOPE_SEED", 7))


@pytest.fixture
def monkey(app, request, tmp_path, monkeypatch):
    if not LONG:
        return Monkey(app, tmp_path, ["viola-jones", "hog", "dpm", "sift", "nms"], SEED)
    from tests.gui.soak.tools import ToolMonkey

    request.getfixturevalue("backbones")
    return ToolMonkey(app, tmp_path, monkeypatch, SEED)


def resident_megabytes():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def test_random_use_breaks_nothing(app, monkey, capfd):
    app.open("viola-jones")
    memory, longest = [], 0.0
    for number in range(ACTIONS):
        started = time.thread_time()
        monkey.act()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        longest = max(longest, time.thread_time() - started)
        monkey.linger()
        if not app.view.stale:  # What is shown unmarked is for the settings as they are.
            assert isinstance(app.view.error, InputError) or app.view.page.run is app.run, (
                app.view.error
            )
        if number % 100 == 99 and LONG and sys.platform == "linux":
            memory.append(round(resident_megabytes()))
            with capfd.disabled():
                print(f"{number + 1} actions: {memory[-1]} MB", flush=True)
    assert "Traceback" not in (errors := capfd.readouterr().err), errors
    app.workspace.open(method="dpm", settings={"scale": 1.5})  # The window closes during this.
    app.wait(lambda: app.run.method.name == "dpm")
    if memory:
        with capfd.disabled():
            print(f"\nLongest action: {longest:.2f} s of the interface thread.")
            print(*(f"{kind}: {count}" for kind, count in sorted(monkey.counts.items())), sep="\n")
        half = len(memory) // 2
        assert np.median(memory[-half // 2 :]) < 1.15 * np.median(memory[half // 2 : half])
    if ACTIONS >= 5000:
        assert not monkey.left_out()


@pytest.mark.skipif(sys.platform != "linux", reason="starts the window off the screen")
def test_it_runs_at_double_scale_from_an_odd_path_with_no_folder_to_write_to(tmp_path):
    (link := tmp_path / "mön dossier 中").symlink_to(Path(__file__).parents[2])
    (blocked := tmp_path / "a file").touch()
    script = (
        "from gui.shell.start import application; application()\n"
        "from tests.gui.driver import Driver\n"
        "app = Driver().open('hog', 'glyphs'); app.window.lectures.add_scene()\n"
        "app.wait(lambda: app.window.lectures.document.scene)\n"
        "print(app.window.grab().width(), app.view.error, app.message)\n"
        "app.window.lectures.document.unsaved = False; app.close()"
    )
    settings = {
        "QT_SCALE_FACTOR": "2",
        "DETSCOPE_HOME": str(blocked / "home"),
        "PYTHONPATH": str(link),
    }
    done = subprocess.run(
        [sys.executable, "-P", "-c", script],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("2560 None No recovery copy can be kept"), done.stderr
