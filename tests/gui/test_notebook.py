"""`import detscope`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import detscope
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import InputError
from gui.app.window import Window

ROOT, CAMPUS = Path(__file__).parents[2], SAMPLES["campus"].path
SCRIPT = """
import gc, sys
import detscope
assert not {"PySide6", "numba", "numpy"} & set(sys.modules)
run = detscope.run("hog", sys.argv[1], stride=4)
box = run["result"].detections.boxes[0]
assert detscope.explain(run, box, label="person").lost_at is None
assert "PySide6" not in sys.modules
detscope.show(run, "cells").save("cells.png")
assert gc.isenabled()
try:
    detscope.open(run)
except Exception as error:
    print(error)
import main, resources
print(main.OWNER, resources.OWNER)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":4321"}], ids=["none", "gone"])
def test_it_works_without_a_display_beside_the_users_own_modules(tmp_path, display):
    for name in ("main.py", "resources.py"):
        (tmp_path / name).write_text("OWNER = 'mine'")
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, CAMPUS],
        cwd=tmp_path,
        env=environment | display | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "no display" in done.stdout and done.stdout.endswith("mine mine\n")
    assert Image.open(tmp_path / "cells.png").size == (1280, 720)


def test_a_path_an_array_and_an_image_give_the_same(tmp_path):
    upright = Image.open(CAMPUS).convert("RGB")
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    forms = [CAMPUS, str(CAMPUS), np.asarray(upright), upright, upright.convert("RGBA")]
    runs = [detscope.run("hog", each) for each in (*forms, Image.open(tmp_path / "turned.png"))]
    boxes = [run["result"].detections.boxes.tolist() for run in runs]
    assert boxes[0] and all(each == boxes[0] for each in boxes)


def test_drawing_on_the_array_afterwards_changes_nothing():
    pixels = np.array(Image.open(CAMPUS))
    run = detscope.run("hog", pixels)
    pixels[:] = 0
    assert len(run["result"].detections)


@pytest.mark.parametrize(
    ("method", "picture", "settings", "message"),
    [
        ("hog", np.zeros((99, 99)), {}, "uint8"),
        ("hog", "gone.jpg", {}, "gone.jpg"),
        ("hog", CAMPUS, {"strid": 4}, "did you mean stride"),
        ("hoog", CAMPUS, {}, "did you mean hog"),
        ("sift", CAMPUS, {"model": "a"}, "sift has no model"),
    ],
)
def test_bad_input_is_named_at_once(method, picture, settings, message):
    with pytest.raises(InputError, match=message):
        detscope.run(method, picture, **settings)


def test_all_show_themselves_and_names_stay_text(qapp, tmp_path):
    Image.open(CAMPUS).save(path := tmp_path / "a&b.png")
    run = detscope.run("hog", path)
    assert "a&amp;b.png" in run._repr_html_() and "person" in run._repr_html_()
    assert "Lost at pyramid" in detscope.explain(run, [0, 0, 9, 20])._repr_html_()
    assert detscope.show(run, "glyphs", size=(800, 600))._repr_png_().startswith(b"\x89PNG")


def test_the_window_opens_on_the_run_twice_over(qapp):
    run, seen = detscope.run("hog", CAMPUS, stride=4), []

    def look():
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window) and window.isVisible() and not window.view.stale:
                seen.append((window.workspace.step, window.workspace.run.settings["stride"]))
                window.close()

    timer = QTimer(interval=20)
    timer.timeout.connect(look)
    timer.start()
    detscope.open(run)
    detscope.open(run, "cells")
    timer.stop()
    assert seen == [("diagram", 4), ("cells", 4)]
