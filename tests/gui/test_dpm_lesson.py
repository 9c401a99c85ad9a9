import numpy as np
import pytest

from algorithms.boxes import iou
from algorithms.dpm import response_kernels
from algorithms.dpm.anatomy import Window, dissect
from algorithms.dpm.places import centres
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from gui.lessons.dpm.chosen import CHOSEN_PART, CHOSEN_WINDOW, chosen_window
from gui.lessons.dpm.features import LEVEL
from gui.lessons.shared.filters import rest_boxes
from gui.views import number

STEPS = ("pyramid", "features", "filters", "responses", "transform", "scores", "parts", "boxes")


@pytest.fixture
def dpm(app):
    """One pedestrian and some lawn, which is quick."""
    picture = read_picture(SAMPLES["campus"].path)[160:360, 250:490]
    return app.open("dpm", picture=np.ascontiguousarray(picture)).settle(background=True)


def shown(app):
    return dissect(app.run, chosen_window(app.run, app.workspace.selection))


def in_detail(app, step):
    return app.go_to(step).push(app.page.detail).settle()


def named(panel, name):
    return next(layer for layer in panel.layers if getattr(layer, "name", "") == name)


def test_the_lesson_opens_on_people(app):
    assert len(app.open("dpm", "result").run["result"].detections) >= 3


def test_pulling_a_part_lowers_the_score_and_it_snaps_back(dpm, monkeypatch):
    page, best = in_detail(dpm, "parts").page, shown(dpm)
    at_rest, home = dpm.formula, centres(best.part_boxes[2])
    assert f"= {number(best.score, 2)}" in at_rest
    monkeypatch.delattr(response_kernels, "correlate")

    away = home + np.array([12, 1]) * best.fine.stride
    dpm.drag(page.close_up, home, away, release=False)
    part = dpm.workspace.selection[CHOSEN_PART]
    pulled = best.moved(part, away)
    assert pulled.score < best.score - 0.5
    assert f"= {number(pulled.score, 2)}" in dpm.formula and "worse than" in dpm.formula
    np.testing.assert_allclose(named(page.close_up, "part").boxes, pulled.part_boxes)
    np.testing.assert_allclose(named(page.plot, "deformation").tops, -pulled.deformation)

    dpm.release(page.close_up, away)
    dpm.wait(lambda: dpm.view.performer.animation is None).settle()
    np.testing.assert_allclose(named(page.close_up, "part").boxes, best.part_boxes)
    assert f"= {number(best.score, 2)}" in dpm.formula


def test_a_part_is_shown_on_its_anchor_and_where_it_fits_better(dpm):
    def fit(panel):
        texts = [getattr(layer, "text", "") for layer in panel.layers]
        return float(next(t for t in texts if t.startswith("fit"))[4:].replace("−", "-"))

    page = dpm.go_to("parts").page
    assert fit(page.close_up) > fit(page.before)


def test_the_stiffness_slider_runs_from_loose_to_rigid(dpm, monkeypatch):
    dpm.go_to("parts")
    monkeypatch.delattr(response_kernels, "correlate")
    slider, moves = dpm.window.sidebar.parameters.rows["stiffness"].slider, []
    assert 0.3 < (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum()) < 0.7
    for end in (slider.minimum(), slider.maximum()):
        slider.setValue(end)
        anatomy = shown(dpm.settle(background=True))
        moves.append(np.abs(anatomy.placements - anatomy.anchors).sum())
    assert moves[0] > 20 and moves[1] == 0


def test_a_click_on_the_lawn_shows_why_it_is_rejected(dpm):
    dpm.go_to("parts").click(dpm.page.picture, (205, 150))
    assert "rejected" in dpm.formula
    window = shown(dpm).window
    assert shown(dpm.go_to("scores")).window == window


def test_the_box_follows_a_part(dpm):
    dpm.select(CHOSEN_WINDOW.to(("event", "parts", 0)))
    page, best = dpm.go_to("boxes").page, shown(dpm)
    before = named(page.close_up, "predicted").boxes
    np.testing.assert_allclose(before, dpm.run["boxes"].detections.boxes[0])
    home = centres(best.part_boxes[0])
    dpm.drag(page.close_up, home, home - (15, 15), release=False)
    assert np.abs(named(page.close_up, "predicted").boxes - before).max() > 0.5


def test_the_envelope_is_built_by_stepping(dpm):
    in_detail(dpm, "transform").seek(0)
    heights = []
    for count in range(1, 6):
        assert f"So far {count} addition" in dpm.settle().formula
        heights.append(named(dpm.page.plot, "envelope").y)
        dpm.push(dpm.view.transport.forward)
    assert (np.diff(heights, axis=0) <= 1e-6).all()


def test_moving_the_root_shows_that_places_score(dpm):
    before = shown(in_detail(dpm, "scores"))
    dpm.click(dpm.page.picture, (180, 100)).click(dpm.page.rivals, (1, -1))
    level, component, row, col = shown(dpm).window
    assert (level, component) == (before.window.level, 0)
    assert iou(shown(dpm).root_box, before.root_box) < 0.3
    score = dpm.run["scores"].levels[level][component, row, col]
    assert dpm.formula.endswith(f"= {number(score, 2)}")
    assert shown(dpm.push(dpm.view.transport.forward)).window == Window(
        level, shown(dpm).window[1], row, col + 1
    )


def test_hovering_chooses_a_cell_and_a_part(dpm):
    before = in_detail(dpm, "features").formula
    assert "11 principal components keep 9" in before
    assert dpm.hover(dpm.page.picture, (200, 30)).formula != before
    page = in_detail(dpm, "filters").page
    parts = rest_boxes(dpm.run["filters"].components[dpm.timeline.index])
    assert "part 4 pays" in dpm.hover(page.parts, tuple(centres(parts[3]))).formula
    last = tuple(centres(page.mixture.layers[-2].boxes[5]))
    assert "component 6 of 6" in dpm.click(page.mixture, last).formula


def test_training_ends_with_the_person_found(dpm):
    dpm.go_to("training").seek(4)
    assert dpm.settle().page.filters.caption.text() == "Finished"
    best = named(dpm.page.picture, "best").boxes[0]
    assert iou(best, dpm.run["result"].shown.boxes[0]) > 0.5


def test_every_step_survives_what_takes_its_selection_away(dpm):
    dpm.select(CHOSEN_WINDOW.to(("at", 30, 5, 900.0, -50.0)), CHOSEN_PART.to(7), LEVEL.to(33))
    for settings in ({"scale_factor": 2}, {"use_parts": False}, {"scale": 0.25}, {"scale": 0.1}):
        dpm.set(**settings)
        for step in (*STEPS, "training"):
            assert dpm.go_to(step).view.error is None, (settings, step)
    assert "no root filter fits" in dpm.go_to("parts").view.note.text.text()


@pytest.mark.parametrize("name", ["opencv_inriaperson.xml", "voc-release5/VOC2007/car_final.mat"])
def test_published_models_show_at_every_step(dpm, shared, name):
    dpm.open(model=str(shared / "dpm" / name))
    for step in (*STEPS, "training"):
        assert dpm.go_to(step).view.error is None
    assert "no record" in dpm.view.note.text.text()


def test_the_crosses_are_places_where_the_part_fits_better(dpm):
    marks = named(dpm.go_to("responses").page.part_map, "fits better here").points
    best, part = shown(dpm), dpm.timeline.index
    assert len(marks) and f"at {len(marks)} other place" in dpm.view.slide.builds[-1].sentence
    assert all(best.moved(part, at).appearance[part] > best.appearance[part] for at in marks)
