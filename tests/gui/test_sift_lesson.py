import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Cache, Run
from algorithms.sift.keypoints import EDGE, KEPT, LOW_CONTRAST
from algorithms.sift.method import METHOD
from gui.lessons.sift import LESSON
from gui.shell import performer
from gui.state.selection import Selection
from gui.views import Polygons
from gui.views.pointer import Gestures


def visit_every_step(app):
    for step in METHOD.step_names[1:]:
        app.go_to(step)
        assert app.view.error is None, step
        for panel in app.view.page.panels:
            middle = panel.to_own(panel.surface.rect().center().toPointF())
            app.hover(panel, middle).click(panel, middle)
            assert app.view.error is None, step
        app.press(Qt.Key.Key_Right)
        assert app.view.error is None, step
        assert not app.window.grab().isNull()


def test_a_keypoint_that_is_stepped_to_is_found_on_another_sheet():
    run = Run(METHOD, {"picture": read_picture(SAMPLES["box"].path)})
    timeline = LESSON.page("orientation").sheet(run, Selection()).timeline
    chosen = Selection().after(timeline.seek(40))
    chosen = Selection.restored(chosen.stored(), LESSON.declared(METHOD))
    assert LESSON.page("orientation").sheet(run, chosen).timeline.index == 40
    index = LESSON.page("descriptors").sheet(run, chosen).timeline.index
    assert run["orientation"].owners[index] == 40


def test_every_step_can_be_clicked_and_stepped(app):
    visit_every_step(app.open("sift", "octaves"))
    app.settle(background=True)
    assert all(tile.glimpse.layers for tile in app.window.strip.tiles.values())


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (32, 32)])
def test_pictures_without_keypoints_say_why(app, shape):
    visit_every_step(app.open("sift", "octaves", picture=np.full(shape, 90, np.uint8)))
    assert app.go_to("result").view.note.isVisible()


def test_a_tile_of_the_contact_sheet_selects_its_layer(app):
    page = app.open("sift", "octaves").page
    pitch = np.array(page.contact.layers[0].values.shape[::-1]) / (
        6,
        len(app.run["octaves"].images),
    )
    app.click(page.contact, pitch * (4.5, 2.5))
    assert page.large.caption.text().startswith("Octave 2, layer 4")
    assert f"{app.run['octaves'].sigma(2, 4):.2f} px" in app.formula


def test_the_sample_beside_an_extremum_is_none(app):
    page = app.open("sift", "extrema").page
    assert ": a m" in app.formula
    assert "not a m" in app.click(page.wide1, (1, 0)).formula


@pytest.mark.parametrize(
    ("fate", "words"), [(KEPT, "is a keypoint"), (LOW_CONTRAST, "is under"), (EDGE, "on an edge")]
)
def test_a_clicked_candidate_gets_its_own_reason(app, fate, words):
    page, result = app.open("sift", "filtering").page, app.run["filtering"]
    index = np.flatnonzero((result.fates == fate) & np.isfinite(result.curvature_ratios))[-1]
    app.click(page.picture, app.run["refinement"].points.centres[index])
    assert words in app.formula
    assert f"{result.contrasts[index]:.4f}" in app.formula


def test_the_chosen_keypoint_follows_through_the_steps(app):
    page, features = app.open("sift", "orientation").page, app.run["descriptors"]
    app.click(page.picture, features.points.centres[-1])
    assert f"{np.degrees(features.angles[-1]):.0f}°" in app.formula
    assert "Bin 200°" in app.hover(page.plot, (200, 1)).formula
    page = app.go_to("descriptors").page
    assert np.array_equal(features.points.xy[app.timeline.index], features.points.xy[-1])
    cell = features.vectors[app.timeline.index].reshape(4, 4, 8)[1, 2]
    assert " ".join(f"{value:.2f}" for value in cell) in app.hover(page.patch, (2.5, 1.5)).formula


def test_a_changed_copy_has_its_matches_counted(app):
    page = app.open("sift", "second").page
    app.push(page.chooser.buttons["copy"])
    page = app.go_to("matching").page
    app.drag(page.plot, (0.8, 5), (0.6, 5))
    assert app.run.settings["max_ratio"] == pytest.approx(0.6, abs=0.011)
    assert f": {app.run['matching'].right.sum()} of the" in app.formula
    assert "from the truth" in app.go_to("ransac").formula


def test_a_bad_second_file_changes_nothing(app, tmp_path, monkeypatch):
    def choose(path):
        monkeypatch.setattr(performer, "choose_file", lambda *_: path)
        app.push(page.chooser.buttons["file"]).settle(background=True)

    page = app.open("sift", "second").page
    (tmp_path / "notes.png").write_text("not a picture")
    choose(tmp_path / "notes.png")
    assert "notes.png" in app.settle().message
    assert app.run.sources["second_picture"].name == "box_in_scene.png"
    assert page.chooser.buttons["scene"].isChecked()
    choose(SAMPLES["camera"].path)
    assert app.settle().page.second.caption.text().startswith("camera.png")
    assert page.chooser.buttons["file"].isChecked()


def test_ransac_ends_on_the_outline_and_plays_draw_by_draw(app):
    page, result = app.open("sift", "ransac").page, app.run["ransac"]
    assert f"{result.inliers.sum()} of {len(result.inliers)} matches" in app.formula
    assert any(isinstance(layer, Polygons) for layer in page.pair.layers)
    assert app.timeline.count == len(METHOD.step("ransac").events(app.run))
    best = int(result.counts.argmax())
    app.seek(best)
    assert f"Draw {best + 1}: {result.counts[best]} of" in app.settle().formula
    app.seek(0)
    app.view.setFocus()
    app.settle().press(Qt.Key.Key_Space).wait(lambda: app.timeline.index >= 2, timeout=30)


def test_pages_left_behind_let_go_of_the_octaves(app):
    page = app.open("sift", "extrema", picture=SAMPLES["astronaut"].path).view.page
    sheet = weakref.ref(page.sheet)  # Its handlers are what holds on to the run.
    app.go_to("filtering")
    gc.collect()
    assert sheet() is None
    assert all(panel.on == Gestures() for panel in page.panels)
    assert page.widgets["picture"].prepared is app.run["input"]
    assert app.run.is_ready("octaves")


def test_no_drawing_keeps_outdated_octaves_alive(app, monkeypatch):
    monkeypatch.setattr(Cache, "put", lambda *_: None)
    monkeypatch.setattr(Cache, "get", lambda *_: None)
    app.open("sift", picture=SAMPLES["astronaut"].path).settle(background=True)
    for step in app.run.method.step_names[1:]:
        app.go_to(step)
    old = [weakref.ref(app.run[step].images[0].kept) for step in ("octaves", "differences")]
    app.set(base_sigma=1.8).settle(background=True)
    gc.collect()
    assert all(each() is None for each in old)
