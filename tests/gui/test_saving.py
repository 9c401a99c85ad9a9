"""No work is lost: to another window, a quit, a signal or a crash."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.formats.folders import home_folder
from algorithms.formats.lectures import read_lecture
from tests.gui.driver import Driver
from tests.gui.test_labs import TEACH

ROOT = Path(__file__).parents[2]
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def talk(tmp_path):
    return Path(shutil.copy(ROOT / "tests/fixtures/version-1.detscope", tmp_path / "talk.detscope"))


def started(file=None, app=None):
    app = app or Driver()
    app.window.start(file, "nms")
    return app.settle(background=True)


def write_note(app, note):
    app.window.lectures.caption.setPlainText(note)
    return app.settle(background=True)


def save(app):
    app.window.lectures.save()
    return app.settle(background=True)


def note_of(app):
    return app.window.lectures.document.scene.caption


def notes_in(folder):
    return {file.name: read_lecture(file).scenes[0].caption for file in folder.glob("*.detscope")}


def noise(path, seed, side=64):
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (side, side), np.uint8)).save(path)
    return path


def test_the_later_of_two_windows_is_told_and_both_lectures_are_kept(app, talk):
    first, second = started(talk, app), started(talk)
    save(write_note(save(write_note(first, "draft")), "first"))
    assert not first.message
    assert "talk (2).detscope" in save(write_note(second, "second")).message
    save(write_note(second, "second, again"))
    assert notes_in(talk.parent) == {"talk.detscope": "first", "talk (2).detscope": "second, again"}
    assert not second.window.lectures.document.unsaved
    second.close()


def test_typing_while_saving_keeps_the_file_and_the_new_words(app, talk):
    document = started(talk, app).window.lectures.document
    document.save(other := talk.with_stem("other"))
    write_note(app, "later")
    assert document.path == other and document.unsaved
    assert not save(app).message and notes_in(talk.parent)["other.detscope"] == "later"


def test_a_lecture_opened_by_name_gets_its_own_unsaved_scenes_back(app, talk):
    other, saved = Path(shutil.copy(talk, talk.with_stem("other"))), talk.read_bytes()
    write_note(started(talk), "precious").close()
    write_note(started(other), "another lecture's").close()
    assert note_of(started(talk, app)) == "precious" and talk.read_bytes() == saved
    assert "are back" in app.message and "Other unsaved scenes" in app.message
    panel = app.window.lectures
    assert app.push(panel.undo).window.lectures.document.lecture == read_lecture(talk)
    assert notes_in(save(app.push(panel.redo)) and talk.parent)["talk.detscope"] == "precious"
    app.window.menus.actions["Recover unsaved scenes"].trigger()
    assert note_of(app.settle(background=True)) == "another lecture's"
    assert save(app).window.lectures.document.path == other
    assert not list((home_folder() / "unsaved").iterdir())


def test_recovered_scenes_do_not_replace_what_was_saved_since(app, talk):
    first, second = started(talk), started(talk)
    write_note(first, "left unsaved").close()
    save(write_note(second, "saved since")).close()
    save(started(talk, app))
    assert set(notes_in(talk.parent).values()) == {"left unsaved", "saved since"}


@pytest.mark.parametrize("by_name", [False, True])
def test_damaged_recovery_copies_hide_no_good_one_and_are_kept(app, talk, by_name):
    windows, folder = [started(talk), started(talk)], home_folder() / "unsaved"
    write_note(windows[0], "precious").close()
    (good,) = folder.glob("*.files")
    os.utime(good.with_suffix(".detscope"), (1e9, 1e9))
    write_note(windows[1], "its picture is damaged").close()
    (bad,) = set(folder.glob("*.files")) - {good}
    next(bad.iterdir()).write_bytes(b"")
    (folder / "newest.detscope").write_bytes(talk.read_bytes()[:900])
    (folder / "newest.boxes").write_text('{"version": 1, "pict')
    assert note_of(started(talk if by_name else None, app)) == "precious"
    assert "back" in app.message and "damaged" in app.message
    assert len(list(folder.glob("*.damaged"))) == (2 if by_name else 3)


def test_typing_a_caption_does_not_write_the_picture_again(app, tmp_path, monkeypatch):
    panel = app.open("nms", picture=noise(tmp_path / "a.png", 0, 900)).window.lectures
    panel.add_scene()
    app.settle(background=True)
    written, flush = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: written.append(os.fstat(fd).st_size) or flush(fd))
    for letter in "twenty letters typed":
        QTest.keyClicks(panel.caption, letter)
        app.settle(background=True)
    assert len(written) >= 20 and sum(written) < (tmp_path / "a.png").stat().st_size / 4


DRAWING = """
import sys, numpy as np, main
from PySide6.QtCore import QTimer
from gui.app.window import Window

def draw(window):
    if not window.workspace.ready or window.workspace.workers.files.busy:
        return QTimer.singleShot(20, lambda: draw(window))
    window.workspace.truth.add(np.array([1.5, 2, 30, 40]), "Tür")
    window.lectures.add_scene()
    print("drawn", flush=True)
    window.close()  # It asks, and nobody answers.

show = Window.show
Window.show = lambda window: (show(window), draw(window))
main.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT", "SIGKILL"])
def test_drawn_boxes_come_back_after_a_signal(app, tmp_path, name):
    picture, number = noise(tmp_path / "a.png", 0), signal.Signals[name]
    with subprocess.Popen(
        [sys.executable, "-c", DRAWING, picture, "--method", "nms"],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: name == "SIGKILL" or signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"drawn\n"
        process.send_signal(number)
        assert process.wait(60) == (-number if name == "SIGKILL" else 128 + number)
    truth = started(picture, app).workspace.truth
    assert truth.edited and "drew on a.png are back" in app.message
    assert (truth.value.boxes.tolist(), *truth.value.labels) == ([[1.5, 2, 30, 40]], "Tür")
    assert name == "SIGKILL" or app.window.lectures.document.scene
    truth.save(app.window)
    app.settle(background=True)
    assert (tmp_path / "a.xml").exists() and not list(home_folder().glob("unsaved/*.boxes"))


def test_boxes_wait_for_their_picture_stay_with_their_window_and_can_be_discarded(
    app, tmp_path, monkeypatch
):
    first = started(picture := noise(tmp_path / "a.png", 0))
    first.workspace.truth.add(np.array([1.0, 2, 30, 40]), "door")
    assert not started(picture, app).workspace.truth.unsaved
    first.window.close_unasked()
    second = started()
    assert len(second.open(picture=picture).settle(background=True).workspace.truth.value) == 1
    monkeypatch.setattr("gui.app.window.confirm", lambda *_, **__: True)
    second.window.close()
    assert not list(home_folder().glob("unsaved/*"))
    first.close()
    second.close()


def test_teach_keeps_pictures_that_are_added_while_others_are_read(app, tmp_path):
    teacher = app.open("nms").window.open_tool(TEACH)
    for name in ("folder", "empty"):
        (tmp_path / name).mkdir()
    for seed in range(3):
        noise(tmp_path / f"folder/{seed}.png", 100 + seed)
    teacher.add([noise(tmp_path / f"{seed}.png", seed) for seed in range(60)])
    teacher.add([noise(tmp_path / "late.png", 99)])
    teacher.add([tmp_path / "folder", tmp_path / "empty"])
    app.settle(background=True)
    assert len(teacher.leaves) == teacher.pictures.count() == 64
    assert "empty: there is no picture" in teacher.reading.notice.text.text()


def test_teach_undoes_a_deleted_box_and_a_removed_picture(app, tmp_path):
    teacher = app.open("nms").window.open_tool(TEACH)
    teacher.add([first := noise(tmp_path / "a.png", 0)])
    app.settle(background=True).drag(teacher.canvas, (5, 5), (40, 50))
    app.click(teacher.canvas, (20, 20)).push(teacher.delete_button).push(teacher.remove_button)
    teacher.add([noise(tmp_path / "b.png", 1)])
    app.settle(background=True).wait(teacher.isActiveWindow)
    for _ in range(2):
        QTest.keyClick(teacher.windowHandle(), Qt.Key.Key_Z, CONTROL)
    assert [leaf.name for leaf in teacher.leaves] == ["a.png", "b.png"]
    assert teacher.leaf.boxes.tolist() == [[5, 5, 40, 50]]
    again = TEACH.build(app.workspace, app.window)
    again.add([first])
    assert app.settle(background=True) and again.leaf.boxes.tolist() == [[5, 5, 40, 50]]
    assert not len(app.push(teacher.redo_button) and teacher.leaf.boxes)


def test_pictures_of_a_copy_that_was_never_finished_are_cleared(app):
    killed = (
        "import os; from gui.tools.lectures.recovery import new_spare\n"
        "spare = new_spare(); spare.claim().with_suffix('.files').mkdir(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed], cwd=ROOT, check=True)
    assert len(list(home_folder().glob("unsaved/*"))) == 2
    assert not started(app=app).message and not list(home_folder().glob("unsaved/*"))
