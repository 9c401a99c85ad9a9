import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest

from algorithms.formats.lectures import read_lecture
from algorithms.formats.samples import SAMPLES
from gui.lessons.viola_jones.chosen import chosen_trace
from gui.tools.export.figures import photograph
from gui.views.layer import rgb_of
from gui.views.theme import theme
from tests.gui.driver import Driver

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1.detscope"


def panels_of(app):
    return np.concatenate([rgb_of(photograph(each)).ravel() for each in app.view.page.panels])


def add_scene(app):
    app.press(Key.Key_M, CONTROL).settle(background=True)
    return panels_of(app)


def test_a_lecture_reopens_elsewhere_to_the_same_pictures(app, tmp_path, monkeypatch):
    (mine := tmp_path / "mine").mkdir()
    picture = Path(shutil.copy(SAMPLES["astronaut"].path, mine / "<b>me.png"))
    models = app.open("viola-jones").run.method.models
    model = shutil.copy(models.locate("frontalface_alt"), mine / "my_face.xml")
    app.open(step="scan", picture=picture, model=str(model)).set(scale_factor=1.3)
    app.drag(app.page.picture, (220, 110), (250, 300)).page.picture.zoom_by(2)
    app.workspace.truth.add(np.array([10.0, 10, 90, 90]), "face")
    app.workspace.mark(np.array([200, 250, 300, 350]))
    add_scene(app.settle())
    QTest.keyClicks(app.window.lectures.caption, "<i>=1+1")
    assert app.view.heading.text.text() == "<i>=1+1"
    seen = [panels_of(app)]
    app.open("nms", "nms").drag(app.page.picture, (330, 20), (370, 60)).press(Key.Key_Right)
    seen.append(add_scene(app))
    monkeypatch.setattr(
        "gui.tools.lectures.panel.choose_destination", lambda *_: tmp_path / "a.detscope"
    )
    app.press(Key.Key_S, CONTROL).settle(background=True)
    assert not app.window.lectures.document.unsaved

    shutil.rmtree(mine)
    monkeypatch.setenv("DETSCOPE_HOME", str(tmp_path / "other machine"))
    other = Driver()
    other.window.start(tmp_path / "a.detscope")
    for row, expected in enumerate(seen):
        other.settle(background=True).window.lectures.scenes.setCurrentRow(row)
        other.settle(background=True)
        if row == 0:
            assert (
                other.view.heading.text.text() == "<i>=1+1"
                and len(other.workspace.truth.value) == 1
            )
        assert np.array_equal(panels_of(other), expected)
    other.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.detscope", "other machine"]


def test_a_version_1_file_opens_whole(app):
    app.window.start(FIXTURE)
    app.settle(background=True)
    document = app.window.lectures.document
    assert [scene.method for scene in document.lecture.scenes] == ["viola-jones", "nms"]
    assert (
        document.scene.question == "Which stage?"
        and app.view.heading.text.text() == "A note, für später."
    )
    assert app.run.changes == {
        "min_neighbors": 2
    } and app.workspace.truth.value.labels.tolist() == ["face"]
    assert (
        chosen_trace(app.run, app.workspace.selection).window == (2, 30, 10)
        and app.page.picture.camera.zoom == 1.5
    )
    document.show(1)
    assert app.settle().formula.endswith("suppressed") and len(app.run["boxes"]) == 2


def test_scenes_are_reordered_retaken_and_deleted(app):
    panel = app.open("nms").window.lectures
    for step in ("candidates", "overlap", "nms"):
        add_scene(app.go_to(step))
    app.push(panel.up).go_to("candidates").push(panel.retake).settle(background=True)
    assert [scene.step for scene in panel.document.lecture.scenes] == [
        "candidates",
        "candidates",
        "overlap",
    ]
    assert panel.scenes.item(1).text() == "2. Non-maximum suppression"
    assert app.push(panel.delete).window.lectures.scenes.count() == 2
    app.push(panel.undo).push(panel.undo).settle(background=True)
    steps = [scene.step for scene in panel.document.lecture.scenes]
    assert steps == ["candidates", "nms", "overlap"]


def test_undo_loses_no_words(app, monkeypatch):
    panel = app.open("nms", "candidates").window.lectures
    add_scene(app)
    app.go_to("overlap").push(panel.retake).settle(background=True)
    panel.caption.setPlainText("precious")
    QTest.keyClicks(panel.title, "!!")
    assert app.push(panel.undo).window.lectures.document.scene.caption == ""
    assert app.push(panel.undo).settle(background=True).workspace.step == "candidates"
    assert app.push(panel.undo).window.lectures.document.scene is None

    asked = []
    monkeypatch.setattr("gui.tools.lectures.panel.confirm", lambda *_, **__: asked.append(True))
    panel.new()
    app.push(panel.redo).push(panel.redo).push(panel.redo).settle(background=True)
    assert asked and (app.workspace.step, app.view.heading.text.text()) == ("overlap", "precious")


def test_a_scene_shows_its_own_boxes_and_later_ones_are_kept(app):
    truth = app.open("viola-jones", "result").workspace.truth
    add_scene(app)
    truth.add(np.array([10.0, 10, 90, 90]), "face")
    app.window.lectures.document.show(0)
    app.settle(background=True)
    assert len(truth.value) == 2 and truth.unsaved and not truth.edited
    assert len(app.press(Key.Key_Z, CONTROL).workspace.truth.value) == 3 and truth.edited


def test_a_lecture_saved_on_the_way_out_is_not_offered_again(app, tmp_path):
    document = app.open("nms").window.lectures.document
    add_scene(app)
    document.save_now(tmp_path / "a.detscope")
    assert app.window.lectures.put_away()
    second = Driver()
    second.window.start(method="nms")
    assert second.settle(background=True).window.lectures.document.scene is None
    second.close()


def test_backbones_are_asked_for_once_and_a_scene_without_one_is_covered(app, monkeypatch):
    asked = []
    monkeypatch.setattr("gui.shell.files.confirm", lambda *words, **_: asked.append(words[2]))
    app.open("nms").window.lectures.open("two-stage")
    app.wait(lambda: asked)
    assert "resnet18" in asked[0] and "detr-resnet-50" in asked[0]
    presenter = app.press(Key.Key_F5).window.presenter
    scenes, curtain = app.window.lectures.document.lecture.scenes, presenter.curtain
    presenter.jump([scene.method for scene in scenes].index("sliding-cnn"))
    app.settle()
    assert curtain.isVisible() and "could not be opened" in curtain.hint.text()
    assert app.press(Key.Key_PageDown).run.method.name == "selective-search"
    assert app.press(Key.Key_B).window.presenter.blackout.isVisible()


def test_unsaved_work_survives_a_crash(app):
    crash = (
        "import os; from gui.shell.start import application; application()\n"
        "from tests.gui.driver import Driver\n"
        "app = Driver().open('nms'); panel = app.window.lectures; panel.add_scene()\n"
        "app.settle(background=True); panel.caption.setPlainText('precious')\n"
        "app.settle(background=True); os._exit(9)"
    )
    assert (
        subprocess.run([sys.executable, "-c", crash], cwd=Path(__file__).parents[2]).returncode == 9
    )
    app.window.start(method="nms")
    document = app.settle(background=True).window.lectures.document
    assert document.scene.caption == "precious" and document.unsaved and "is back" in app.message
    second = Driver()  # It must leave the first window's copy alone.
    second.window.start(method="nms")
    assert second.settle(background=True).window.lectures.document.scene is None
    second.close()


def test_a_damaged_lecture_leaves_the_open_one(app, tmp_path):
    panel = app.open("nms").window.lectures
    panel.open(FIXTURE)
    (bad := tmp_path / "bad.detscope").write_bytes(FIXTURE.read_bytes()[:900])
    app.settle(background=True).window.files.open(bad)
    assert "damaged" in app.settle(background=True).message
    assert panel.document.lecture == read_lecture(FIXTURE)


def test_the_next_scene_is_computed_ahead(app):
    app.open("nms").window.lectures.open(FIXTURE)
    document = app.settle(background=True).window.lectures.document
    assert document.shelf.opened(document.lecture.scenes[1]).run.is_ready("nms")


def test_the_spotlight_follows_the_pointer_and_type_is_large(app):
    app.open("nms").press(Key.Key_L, CONTROL)
    spotlight = app.window.presenter.spotlight
    QCursor.setPos(spotlight.mapToGlobal(QPoint(500, 300)))
    app.wait(lambda: spotlight.centre.toPoint() == QPoint(500, 300))
    lit = rgb_of(photograph(app.window.centralWidget()))
    plain = rgb_of(photograph(app.press(Key.Key_L, CONTROL).window.centralWidget()))
    assert (lit[300, 500] == plain[300, 500]).all() and lit[600, 1000].sum() < plain[
        600, 1000
    ].sum()
    size = theme.size_for(1920, 1080, presenting=True)
    assert size * 1.08 >= 28 and size * 0.85 >= 22


def test_a_darknet_model_travels_with_its_weights_and_names(app, shared):
    cfg = shared / "darknet/yolo-fastest-1.1.cfg"
    before = app.open("yolo", "result", model=str(cfg)).formula.partition(" found")[0]
    add_scene(app)
    document = app.window.lectures.document
    assert sorted(name.rpartition(".")[2] for name in document.scene.model_files) == [
        "cfg",
        "names",
        "weights",
    ]
    document.show(0)
    assert app.settle().run.sources["model"].name != str(cfg) and app.formula.startswith(before)


def test_a_scene_knows_that_its_picture_is_a_sample(app, tmp_path):
    sample = SAMPLES["dog"].path
    namesake = Path(shutil.copy(SAMPLES["puppy"].path, tmp_path / sample.name))
    for picture in (sample, namesake):
        add_scene(app.open("nms", picture=picture))
    for row, origin in enumerate((sample, None)):
        app.window.lectures.scenes.setCurrentRow(row)
        picture = app.settle(background=True).workspace.picture
        assert (picture.path, picture.origin) == (None, origin)
