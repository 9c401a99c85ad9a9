"""The home screen, and finding things by name."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from algorithms.formats.samples import SHIPPED_LECTURES, lecture_titles
from algorithms.registry import ready_names
from gui.app import home as home_module
from gui.app.finder import Finder
from gui.shell import files
from gui.shell.lesson import lesson_text
from gui.shell.memory import Remembered

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def home(app):
    Remembered().keep(method="nms", step="overlap")
    app.window.start()
    return app.window.home


def find(app, query):
    app.press(Key.Key_K, CONTROL)
    finder = next(each for each in app.window.findChildren(Finder) if each.isVisible())
    QTest.keyClicks(finder.query, query)
    return finder


def test_a_start_without_a_file_shows_every_method_by_year_and_every_lecture(app, home):
    assert home.isVisible() and not app.workspace.ready
    assert set(home.methods) == set(ready_names())
    years = {name: each.milestone.year for name, each in home.methods.items()}
    assert list(years.values()) == sorted(years.values())
    assert (years["viola-jones"], years["selective-search"], years["detr"]) == (2001, 2013, 2020)
    assert {lecture_titles()[name] for name in SHIPPED_LECTURES} <= home.buttons.keys()
    app.settle().wait(lambda: not any(each.cover.isNull() for each in home.methods.values()))
    assert home.isVisible() and not app.view.isVisible()
    app.push(home.buttons["Continue: Lab: NMS"])
    assert app.view.isVisible() and not home.isVisible() and app.workspace.step == "overlap"


def test_a_click_before_anything_is_loaded_opens_that_methods_diagram(app, home):
    app.push(home.methods["viola-jones"])
    assert (app.run.method.name, app.workspace.step) == ("viola-jones", "diagram")
    assert not home.isVisible()


def test_the_start_never_asks_for_a_download(app, monkeypatch):
    asked = []
    monkeypatch.setattr(files, "confirm", lambda *args, **_: asked.append(args))
    Remembered().keep(method="ssd", step="maps")
    app.window.start()
    app.wait(lambda: app.workspace.ready).wait(lambda: not app.workspace.workers.files.busy)
    assert not asked and app.window.home.isVisible()
    app.push(app.window.home.buttons["Continue: SSD"]).wait(lambda: asked)


def test_recent_work_and_bad_files_and_ones_own_detector(app, home, tmp_path, monkeypatch):
    Image.fromarray(np.zeros((40, 40), np.uint8)).save(picture := tmp_path / "a & <b>.png")
    app.settle().open(picture=picture).window.lectures.add_scene()
    app.settle(background=True).window.lectures.document.save(tmp_path / "week 1.detscope")
    app.settle(background=True).window.menus.actions["Home"].trigger()
    picture.unlink()
    app.push(home.buttons[picture.name])
    assert home.isVisible() and picture.name in home.notice.text.text()
    app.push(home.buttons["week 1.detscope"]).settle(background=True)
    assert not home.isVisible() and app.workspace.picture.source.name == picture.name

    (code := tmp_path / "mine.py").write_text("def find(image):\n    return [], [], []\n")
    monkeypatch.setattr(home_module, "choose_file", lambda *_: code)
    app.window.show_home()
    app.push(home.buttons["Open your own detector…"])
    assert app.window.own_code.dialog.isVisible()
    app.window.own_code.dialog.reject()


def test_a_command_that_needs_the_lesson_leaves_the_home_screen(app, home):
    app.settle().press(Key.Key_T, CONTROL)
    assert home.isVisible()
    app.press(Key.Key_T, CONTROL).press(Key.Key_F5)
    assert app.view.isVisible() and not home.isVisible()


def test_the_best_match_comes_first(app):
    finder = find(app.open("nms"), "")
    for query, best in {
        "iou": ("term", "intersection over union"),
        "non max": ("term", "non-maximum suppression"),
        "block normalization": ("term", "block normalisation"),
        "dark": ("command", "Light or dark theme"),
        "rcnn warps": ("step", lesson_text("rcnn").steps["warps"].title),
    }.items():
        finder.query.setText(query)
        assert (finder.chosen.kind, finder.chosen.title) == best


def test_enter_opens_a_term_or_step_or_runs_a_command(app):
    finder = find(app.open("nms"), "(.* nosuchword")
    QTest.keyClick(finder.query, Key.Key_Return)
    assert not finder.found and finder.isVisible()
    finder.query.setText("hinge")
    QTest.keyClick(finder.query, Key.Key_Return)
    assert (app.settle().run.method.name, app.workspace.step) == ("svm", "margin")
    app.window.activateWindow()
    finder = find(app.wait(app.window.isActiveWindow), "side panel")
    QTest.keyClick(finder.query, Key.Key_Return)
    assert app.window.sidebar.isHidden()
