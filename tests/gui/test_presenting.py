import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from gui.state.showing import LAST
from gui.tools.export.figures import photograph
from gui.views.layer import rgb_of
from tests.gui.driver import LEFT

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
SCENES = (
    Scene(method="nms", step="nms", title="One", notes="Breathe.", section="Boxes"),
    Scene(
        method="nms", step="overlap", title="Two", question="How much?",
        choices=("Little", "<b>Much"), answer="B",
    ),
    Scene(kind="text", title="Three", text="The end"),
)  # fmt: skip


@pytest.fixture
def screens(monkeypatch):
    """The tests have one screen, so it stands for the projector too."""
    plugged = [QGuiApplication.primaryScreen()]
    monkeypatch.setattr("gui.tools.lectures.screens.connected", lambda: plugged)
    monkeypatch.setattr("gui.tools.lectures.console._REST", 0)
    return plugged


def present(app):
    document = app.open("nms").window.lectures.document
    document.start_over(Lecture(scenes=SCENES))
    app.press(Key.Key_F5).settle(background=True)
    return app.window.presenter, document


def test_the_result_is_hidden_until_the_class_has_seen_the_choices(app):
    presenter, document = present(app)
    presenter.jump(1)
    curtain = presenter.curtain
    assert curtain.isVisible() and curtain.geometry() == app.window.centralWidget().rect()
    assert curtain.choices.text().split() == ["A", "Little", "B", "<b>Much"]
    app.settle().press(Key.Key_PageDown)
    for _ in app.view.slide.builds[1:]:
        assert not curtain.isVisible() and not presenter.verdict.isVisible()
        app.press(Key.Key_PageDown)
    assert presenter.verdict.isVisible() and presenter.verdict.text() == "Answer B: <b>Much"
    assert not app.press(Key.Key_R).window.presenter.curtain.isVisible() and document.index == 1


def test_going_back_to_a_question_shows_its_answer(app):
    presenter, document = present(app)
    presenter.jump(2)
    app.settle(background=True)
    presenter.curtain.hide()
    document.show(1, LAST)
    app.settle()
    assert presenter.verdict.isVisible() and presenter.verdict.text() == "Answer B: <b>Much"


def test_one_key_restores_the_scene_after_a_detour(app):
    presenter, _ = present(app)
    app.press(Key.Key_PageDown).settle(background=True)
    before = rgb_of(photograph(app.view))
    app.set(iou_threshold=0.9).seek(1).page.picture.zoom_by(3)
    app.open("svm").press(Key.Key_R).settle(background=True)
    assert app.view.build == 1 and (rgb_of(photograph(app.view)) == before).all()
    assert presenter.place.text() == "Boxes, scene 1 of 3"


def test_a_scene_that_was_built_out_of_sight_is_whole_at_once_and_alive(app):
    presenter, document = present(app)
    presenter.jump(1)
    assert not app.view.stale and not app.workspace.workers.view.busy
    presenter.turn(1)
    rehearsed = rgb_of(photograph(app.view))
    document.show(0)
    app.settle(background=True).window.presenter.jump(2)
    app.settle().window.presenter.jump(1)
    app.settle(background=True).press(Key.Key_PageDown)
    assert (rgb_of(photograph(app.view)) == rehearsed).all()
    presenter.jump(0)
    app.settle(background=True).window.presenter.jump(1)
    assert app.seek(1).timeline.index == 1
    app.open("svm").window.sidebar.show()
    assert app.window.sidebar.parameters.rows.keys() == app.run.settings.keys()


def test_the_grid_jumps_and_one_key_goes_back_to_the_build(app):
    presenter, document = present(app)
    app.press(Key.Key_PageDown).press(Key.Key_G)
    assert presenter.grid.isVisible() and presenter.grid.count() == 3
    app.press(Key.Key_Right).press(Key.Key_Right).press(Key.Key_Return)
    assert app.view.heading.title.text() == "Three" and not presenter.grid.isVisible()
    assert app.press(Key.Key_Backspace).view.build == 1 and document.index == 0
    assert app.press(Key.Key_G).press(Key.Key_Escape).window.presenter.active


def test_the_pen_draws_over_a_scene_until_the_next(app):
    presenter, _ = present(app)
    content, pen = app.window.centralWidget(), presenter.pen
    before = rgb_of(photograph(content))
    app.press(Key.Key_P, CONTROL)
    QTest.mousePress(pen, LEFT, pos=QPoint(100, 300))
    QTest.mouseMove(pen, QPoint(300, 300))
    QTest.mouseRelease(pen, LEFT, pos=QPoint(300, 300))
    assert app.press(Key.Key_Escape).window.presenter.active and not pen.in_hand
    assert (rgb_of(photograph(content))[300, 200] != before[300, 200]).any()
    assert content.childAt(QPoint(200, 300)) is not pen
    assert app.press(Key.Key_PageDown).window.presenter.pen.strokes
    presenter.jump(2)
    assert not app.settle().window.presenter.pen.strokes


def test_the_lecturers_screen_and_unplugging_the_projector(app, screens):
    screens.append(screens[0])
    presenter, document = present(app)
    console = presenter.screens.console
    assert console.notes.toPlainText() == "Breathe." and console.clock.text().startswith("0:")
    assert console.next.text().startswith("Next: build 2 of")
    app.wait(lambda: not console.preview.image.isNull())
    assert console.preview.image.size() == app.view.size()
    for _ in app.view.slide.builds[1:]:
        app.press(Key.Key_PageDown)
    assert console.next.text() == "Next: “How much?”"
    app.press(Key.Key_G).wait(console.grid.hasFocus)
    QTest.keyClick(console.windowHandle(), Key.Key_Right)
    assert (console.grid.currentRow(), document.index) == (1, 0) and presenter.dismiss()
    build = app.set(iou_threshold=0.9).view.build

    QGuiApplication.instance().screenRemoved.emit(screens.pop())
    assert not console.isVisible()
    assert app.settle(background=True).window.isFullScreen() and not console.isVisible()
    screens.append(screens[0])
    QGuiApplication.instance().screenAdded.emit(screens[0])
    app.wait(console.isVisible).settle()
    assert (document.index, app.view.build, app.run.settings["iou_threshold"]) == (0, build, 0.9)
    assert not app.press(Key.Key_Escape).window.isFullScreen() and not console.isVisible()


def test_a_class_does_not_see_the_buttons_that_edit_the_ground_truth(app):
    page = app.open("viola-jones", "result").page
    buttons = page.modes, page.load, page.save
    assert all(each.isVisible() for each in buttons)
    app.present((1280, 720))
    assert page.picture.isVisible() and not any(each.isVisible() for each in buttons)
    app.present(None)
    assert all(each.isVisible() for each in buttons)
