import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMenu

from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import checkpoint
from cli.app import run as detscope
from gui.lessons.viola_jones import LESSON
from gui.shell.gallery import Gallery
from gui.shell.sheets import Page
from gui.state.actions import Animate, Select
from gui.views import Drag, HeatMap
from gui.views.canvas import CanvasView
from gui.views.theme import ROLES, Theme
from tests.gui.driver import LEFT, PLAIN, Driver

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_the_window_is_up_before_any_work_and_offers_the_overview(app):
    assert app.window.isVisible() and not app.workspace.ready
    app.window.start()
    app.push(app.window.home.buttons["Start here: the overview"])
    assert app.run.method.name == "overview" and "1 face" in app.formula and "people" in app.formula
    app.click(app.view.page.widgets["hog classifier"], (300, 200))
    assert (app.run.method.name, app.workspace.step) == ("hog", "scores")


def test_a_file_opens_on_the_diagram_and_stays_when_the_method_changes(app):
    app.window.start(SAMPLES["coffee"].path)
    app.settle()
    assert (app.run.method.name, app.workspace.step) == ("viola-jones", "diagram")
    assert app.open("hog", "gradients").run.sources["picture"].name == "coffee.png"


def test_keys_change_the_step_move_within_it_and_play(app):
    app.open("viola-jones", "input").press(Key.Key_PageDown)
    assert app.workspace.step == "pyramid" and app.window.strip.tiles["pyramid"].isChecked()
    level = app.timeline.index
    assert app.press(Key.Key_Right).timeline.index == level + 1
    assert app.press(Key.Key_Home).timeline.index == 0
    app.view.transport.speed.setCurrentText("64×")
    app.press(Key.Key_Space).wait(lambda: not app.view.transport.playing).settle()
    assert app.timeline.index == app.timeline.count - 1
    assert app.press(Key.Key_PageUp).workspace.step == "input"


def test_sliders_typed_values_reset_and_undo(app):
    app.open("viola-jones", "grouping")
    row = app.window.sidebar.parameters.rows["min_neighbors"]
    for notch in (2, 1, 0):
        row.slider.setValue(notch)
    assert "raw windows" in app.settle().formula and row.editor.text() == "0"
    assert (
        app.press(Key.Key_Z, CONTROL).run.settings["min_neighbors"] == 3
    )  # The drag was one step.
    assert app.press(Key.Key_Y, CONTROL).run.settings["min_neighbors"] == 0
    for typed, value in (("7", 7), ("900", 7)):
        row.editor.setText(typed)
        QTest.keyClick(row.editor, Key.Key_Return)
        assert app.settle().run.settings["min_neighbors"] == row.slider.value() == value
    assert "from 0 to 100, not '900'" in app.message and row.editor.text() == "7"
    assert not app.push(row.reset).run.changes


def test_bad_files_leave_picture_and_settings_as_they_were(app, tmp_path):
    app.open("viola-jones", "result").set(min_neighbors=5)
    before = app.run
    (bad := tmp_path / "<b>bad.xml").write_text("<opencv_storage><cascade>")
    for request, cause in (
        ({"picture": bad}, "not an image"),
        ({"model": str(bad)}, "<b>bad.xml"),
        ({"picture": tmp_path}, "no picture"),
    ):
        assert cause in app.open(**request).message
        assert app.run is before and app.view.error is None
    assert app.window.message.text.textFormat() == Qt.TextFormat.PlainText


def test_a_bad_file_at_the_start_gets_its_message_over_a_sample(app, tmp_path):
    (bad := tmp_path / "bad.png").write_text("words")
    app.window.start(bad)
    assert "bad.png: not an image" in app.settle().message and app.workspace.ready


def test_pictures_come_by_drop_paste_folder_gallery_and_recent(app, tmp_path):
    app.open("hog", "gradients")
    for name in ("a.PNG", "b é.png"):
        Image.new("L", (3000, 30), 90).save(tmp_path / name)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(tmp_path))])
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    assert (
        "a.PNG   3000 × 30, shrunk by max_side to 1280 × 13"
        in app.settle().window.about_picture.text()
    )
    assert app.press(Key.Key_Right, CONTROL).workspace.picture.path.name == "b é.png"

    pasted = QImage(33, 21, QImage.Format.Format_ARGB32)
    pasted.fill(QColor(10, 20, 30))
    QApplication.clipboard().setImage(pasted)
    pixels = app.press(Key.Key_V, CONTROL).run["picture"]
    QApplication.clipboard().clear()
    assert pixels.shape == (21, 33, 3) and (pixels == (10, 20, 30)).all()

    app.window.files.choose_sample()
    assert (
        app.push(app.window.findChild(Gallery).buttons["rocket"]).workspace.picture.path.name
        == "rocket.jpg"
    )
    assert [path.name for path in app.window.remembered.recent_files()] == [
        "rocket.jpg",
        "b é.png",  # A folder takes one place.
    ]


def test_the_window_remembers_its_state(app):
    app.open("hog", "cells").window.set_dark(False)
    app.window.close()
    again = Driver()
    again.window.start()
    again.settle()
    assert (again.run.method.name, again.workspace.step) == ("hog", "cells")
    assert again.window.palette().window().color().lightness() > 200
    again.close()


def test_an_error_inside_a_step_shows_in_its_panel(app, monkeypatch, capsys):
    monkeypatch.setitem(LESSON.pages, "grouping", Page(lambda *_: 1 / 0))
    app.open("viola-jones", "grouping")
    assert app.view.problem.isVisible() and "ZeroDivisionError" in app.view.problem.text.text()
    assert "1 hit" in app.go_to("result").formula and not app.view.problem.isVisible()
    assert "1 face" in app.page.picture.caption.text()


def test_slow_work_neither_blocks_the_window_nor_outlasts_a_newer_request(app):
    app.open("viola-jones", "grouping")
    started, method = threading.Event(), app.run.method

    def endless(*_, **__):
        started.set()
        while True:
            checkpoint()

    quick = app.run
    steps = tuple(
        replace(s, node=replace(s.node, stage=endless)) if s.name == "grouping" else s
        for s in method.steps
    )
    app.workspace.run = type(quick)(replace(method, steps=steps), quick.sources)
    app.workspace.run_changed.emit()
    app.wait(started.is_set)
    assert app.view.stale
    app.workspace.run = quick.changed({"min_neighbors": 9})
    app.workspace.run_changed.emit()
    assert "min_neighbors 9" in app.settle().formula and not app.view.stale


def test_panels_zoom_together_and_give_the_value_under_the_cursor(app):
    page = app.open("hog", "gradients").page
    at = page.picture.to_screen((300, 200))
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 1200),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(page.picture.surface, wheel)
    assert page.dx.camera.zoom > 9 and page.picture.to_own(at) == pytest.approx((300, 200))
    app.hover(page.dx, (300.5, 200.5))
    assert app.window.statusBar().currentMessage().startswith("x 300  y 200    dx ")
    assert "at (300, 200)" in app.formula
    assert app.press(Key.Key_0, CONTROL).page.dx.camera.zoom == 1


def test_presets_and_copied_settings(app, monkeypatch):
    app.open("viola-jones", "result").set(min_neighbors=8)
    menu = next(each for each in app.window.findChildren(QMenu) if each.title() == "Presets")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("<b>R&D", True))
    actions = app.window.menus.actions
    for name, changes in (
        ("Save these settings as…", {"min_neighbors": 8}),
        ("Defaults", {}),
        ("<b>R&D", {"min_neighbors": 8}),
    ):
        menu.aboutToShow.emit()
        actions[name].trigger()
        assert app.settle().run.changes == changes
    for form, expected in (
        ("a command", "--set min_neighbors=8"),
        ("Python", "{'min_neighbors': 8}"),
        ("an OpenCV call", "minNeighbors=8"),
    ):
        actions[f"Copy settings as {form}"].trigger()
        assert expected in QApplication.clipboard().text()
    QApplication.clipboard().clear()


def test_a_lone_peak_stays_visible_when_zoomed_out(qtbot):
    values = np.zeros((1000, 1000))
    values[501, 501] = 1
    canvas, layer = CanvasView(), HeatMap(values, palette="grey")
    qtbot.addWidget(canvas)
    canvas.draw("", layer)
    canvas.setFixedSize(170, 170)
    canvas.show()
    image, centre = canvas.surface.grab().toImage(), canvas.to_screen((501, 501)).toPoint()
    near = [
        image.pixelColor(centre + QPoint(x, y)).red() for x in range(-2, 3) for y in range(-2, 3)
    ]
    assert layer.range == (0, 1) and max(near) == 255


@pytest.mark.parametrize("dark", [True, False])
def test_text_has_a_contrast_of_seven(dark):
    def luminance(name):
        parts = np.array(QColor(Theme(dark).ink(name)).getRgbF()[:3])
        return (
            np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
            @ (0.2126, 0.7152, 0.0722)
            + 0.05
        )

    for text in (*ROLES, "text", "muted"):
        for surface in ("window", "panel"):
            low, high = sorted((luminance(text), luminance(surface)))
            assert high / low >= 7, (text, surface)


def test_a_preset_keeps_its_model_here_and_on_the_command_line(app, monkeypatch, capsys):
    app.open("viola-jones", "result", model="eye").set(min_neighbors=2)
    boxes = app.run["result"].detections.boxes.tolist()
    menu = next(each for each in app.window.findChildren(QMenu) if each.title() == "Presets")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("Eyes", True))
    for action in ("Save these settings as…", "Eyes"):
        menu.aboutToShow.emit()
        app.window.menus.actions[action].trigger()
        assert app.settle().run.sources["model"].name == "eye"
        app.open(model="frontalface_default").set(min_neighbors=5)
    folder = str(SAMPLES["astronaut"].path)
    assert detscope(["detect", "viola-jones", folder, "--preset", "eyes", "--json"]) == 0
    assert [each["box"] for each in json.loads(capsys.readouterr().out)["detections"]] == boxes


@pytest.mark.parametrize(("typed", "saved"), [("week 3.1", "week 3.1.png"), ("a.SVG", "a.SVG")])
def test_a_saved_file_gets_its_suffix_whatever_dots_it_has(
    app, monkeypatch, tmp_path, typed, saved
):
    answer = str(tmp_path / typed), "PNG (*.png)"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: answer)
    app.open("nms").window.menus.actions["Export this step…"].trigger()
    assert [path.name for path in tmp_path.iterdir()] == [saved]


def test_the_keyboard_points_clicks_and_drags_in_a_panel(app):
    page = app.open("viola-jones", "result").page
    for _ in range(80):
        if not page.picture.hasFocus():
            app.press(Qt.Key.Key_Tab)
    for key in [Qt.Key.Key_Space, *[Qt.Key.Key_Right, Qt.Key.Key_Down] * 5, Qt.Key.Key_Space]:
        app.press(key)
    middle = page.picture.surface.rect().toRectF().center()
    corners = [page.picture.to_own(middle + QPointF(by, by)) for by in (0, 40)]
    np.testing.assert_allclose(app.workspace.marked, np.ravel(corners), atol=0.01)


def test_a_page_falls_silent_once_another_lesson_is_open(app):
    """As when a key changes the lesson under the mouse, during a drag or an animation."""
    panel = app.open("viola-jones", "integral").page.pixels
    handlers = app.hover(panel, (100, 100)).page.pixels.on
    app.view.perform(Animate(lambda share: (Select("integral_hover", (share, 0.0)),), 60))
    app.open("hog", "gradients")
    handlers.hover(None)
    handlers.drag(Drag((10, 10), (50, 50), began=False, done=True, reach=1))
    assert not app.settle().workspace.selection.values and app.view.performer.animation is None
