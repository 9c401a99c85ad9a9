"""The training labs, and teaching an object, in the real window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from skimage import data

from algorithms.boxes import area, iou
from algorithms.formats.samples import SKIMAGE_DATA
from algorithms.learning.lab_data import FIGURE_BOX, background, figure_data
from algorithms.pipeline import Cache, Cancelled, Monitor, Run
from algorithms.registry import get_trainer
from gui.lessons.adaboost.stumps import SAMPLE
from gui.lessons.shared.training import Gallery
from gui.tools.windows import TOOLS
from gui.views.motion import staged

TEACH = next(tool for tool in TOOLS if tool.widget == "Teacher")


def open_lab(app, name, step, **more):
    app.open(name, step, **more).window.strip.stop()
    return app


@pytest.mark.parametrize(
    ("lab", "step", "method", "settings"),
    [
        ("adaboost", "committee", "viola-jones", {}),
        ("cascade", "trial", "viola-jones", {}),
        ("hog-training", "trial", "hog", {"cell_size": 12, "window_height": 96, "rounds": 1}),
        ("latent-svm", "alternation", "dpm", {}),
    ],
)
def test_a_labs_model_is_saved_and_opens_in_the_lesson(
    app, tmp_path, monkeypatch, lab, step, method, settings
):
    picture = figure_data().objects[1].image
    open_lab(app, lab, step, settings=settings, picture=picture)
    saved = tmp_path / f"model{get_trainer(method).suffix}"
    monkeypatch.setattr("gui.shell.performer.choose_destination", lambda *_: saved)
    app.push(app.page.save_button).wait(saved.exists).push(app.page.open_button)
    app.wait(lambda: app.run.method.name == method, 30).settle()
    assert app.run.method.models.load(str(saved)).key == app.run.sources["model"].key
    assert (app.run.method.name, app.workspace.step) == (method, "result")
    assert "trained-" in app.run.sources["model"].name and app.view.error is None
    if method != "viola-jones":
        assert iou(app.run["result"].detections.boxes[0], FIGURE_BOX) > 0.5


@pytest.mark.parametrize(
    ("lab", "step"),
    [
        ("adaboost", "boosting"),
        ("cascade", "building"),
        ("hog-training", "mining"),
        ("latent-svm", "root"),
    ],
)
def test_training_shows_partial_results_and_can_be_cancelled(app, lab, step):
    page, sheets, monitor = open_lab(app, lab, step).workspace.lesson.page(step), [], Monitor()
    run = Run(app.run.method, app.run.sources)
    for name in run.method.step(step).node.inputs:
        run[name]
    run.cache = Cache()

    def draw_then_cancel(progress):
        if sheet := page.preview(run, progress.partial):
            sheets.append(sheet)
            monitor.cancelled.set()

    monitor.on_progress = draw_then_cancel
    with monitor.watching(), pytest.raises(Cancelled):
        run[step]
    app.view.page.present(sheets[0], preview=True)
    assert sheets[0].timeline.count < app.timeline.count and not run.is_ready(step)


def test_a_clicked_sample_shows_how_its_weight_changes(app):
    page = open_lab(app, "adaboost", "boosting").page
    crops, first = app.run["samples"].training, app.run["boosting"].rounds[0]
    wrong = int(np.flatnonzero(first.answers != crops.labels)[0])
    app.click(page.samples, Gallery(crops.pixels, 1.4).places[wrong].reshape(2, 2).mean(axis=0))
    assert app.workspace.selection[SAMPLE] == wrong
    assert "sample wrong" in app.formula and f"{first.next_weights[wrong]:.4f}" in app.formula
    assert "round 2" in app.press(Qt.Key.Key_Right).page.face.caption.text()


def test_points_are_placed_moved_and_removed_and_the_margin_follows(app):
    page = open_lab(app, "svm", "margin").page
    app.push(page.clear).click(page.plane, (-1, 0))
    assert "each class" in app.view.note.text.text()
    app.push(page.classes.buttons["B"]).click(page.plane, (1, 0))
    assert app.run["margin"].width == pytest.approx(2, abs=0.05)
    app.drag(page.plane, (1, 0), (2, 0))
    assert app.run["margin"].width == pytest.approx(3, abs=0.05)
    assert len(app.click(page.plane, (2, 0)).run["placed"]) == 1
    assert app.push(page.ring).run["margin"].wrong > 5
    assert app.set(kernel="rbf").run["margin"].wrong == 0


@pytest.mark.parametrize(
    ("lab", "step"), [("svm", "smo"), ("latent-svm", "witnesses"), ("latent-svm", "root")]
)
def test_a_button_brings_in_the_objective(app, lab, step):
    assert "objective" not in open_lab(app, lab, step).sheet.panels
    assert "objective" in app.push(app.page.detail).sheet.panels and app.sheet.latex
    assert "objective" not in app.push(app.page.detail).sheet.panels


def test_clicks_that_outrun_the_page_all_count_up_to_the_limit(app, monkeypatch):
    click = open_lab(app, "svm", "points").sheet.panels["plane"].mouse["click"]
    monkeypatch.setattr("gui.lessons.svm.plane.MOST_POINTS", 30)
    for x in (-4, -3, -2):
        app.view.perform(click((x, -2.9)))
    assert len(app.settle().run["placed"]) == 30 and "30 points at most" in app.message


def test_placed_points_are_kept_in_a_lecture(app):
    page = open_lab(app, "svm", "smo").page
    placed, lectures = app.click(page.plane, (-4, -2)).run["placed"], app.window.lectures
    lectures.add_scene()
    app.settle(background=True).push(page.clear)
    lectures.document.show(0)
    assert (app.settle().run["placed"].boxes == placed.boxes).all() and len(placed) == 29


def test_a_few_boxes_teach_an_object_that_the_lesson_then_finds(app, tmp_path):
    figures = [scene.image for scene in figure_data().objects[:9]]
    paths = [tmp_path / name for name in ("taught.png", "new.png", "broken.png")]
    Image.fromarray(np.hstack(figures[:6])).save(paths[0])
    Image.fromarray(np.hstack(figures[6:])).save(paths[1])
    paths[2].write_text("no picture")
    teacher = open_lab(app, "nms", None, picture=paths[0]).window.open_tool(TEACH)
    app.settle(background=True).push(teacher.train_button).settle(background=True)
    assert "Draw a box" in teacher.job.notice.text.text()

    boxes = FIGURE_BOX + np.outer(np.arange(6), [96, 0, 96, 0])
    for box in [*boxes, (2, 2, 20, 20), (2, 140, 6, 144)]:
        app.drag(teacher.canvas, box[:2], box[2:])
    app.click(teacher.canvas, (10, 10)).push(teacher.delete_button)
    assert teacher.leaf.boxes == pytest.approx(boxes, abs=1)
    teacher.name.setText("<figure>")
    app.push(teacher.train_button).settle(background=True)

    teacher.add(paths[1:])
    app.settle(background=True)
    assert "broken.png" in teacher.reading.notice.text.text() and len(teacher.leaves) == 2
    app.push(teacher.open_button).wait(lambda: app.run.method.name == "hog", 30).settle()
    found = app.run["result"].detections
    assert set(found.labels) == {"<figure>"} and len(found) == len(teacher.found) >= 2
    assert (iou(found.boxes[:, None], boxes[:3]).max(axis=1) > 0.5).all()

    again = TEACH.build(app.workspace, app.window)
    again.add(paths[:1])
    app.settle(background=True)
    assert again.leaf.boxes == pytest.approx(boxes, abs=1)


def test_a_labs_background_keeps_its_stored_pixels_despite_its_profile(tmp_path):
    Image.fromarray(data.page()).save(bare := tmp_path / "page.png")
    assert np.array_equal(background(SKIMAGE_DATA / "page.png").image, background(bare).image)


def test_a_round_opens_on_a_mistake_which_grows_when_its_build_comes(app):
    layers = open_lab(app, "adaboost", "boosting").sheet.panels["samples"].layers
    before, after = (
        area(staged(layers, frozenset(hidden))[1].boxes) for hidden in (["reweighted"], [])
    )
    assert "sample wrong" in app.formula and len(before) == 12 and (after > before).all()
    assert "sample right" in app.select(SAMPLE.to(0)).formula
