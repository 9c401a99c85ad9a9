import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.boxes import iou
from algorithms.viola_jones.cascade import FLAT, SKIPPED
from algorithms.viola_jones.pyramid import window_at
from algorithms.viola_jones.scan import exit_of
from algorithms.viola_jones.window import trace_window
from gui.lessons.viola_jones.chosen import chosen_trace
from gui.lessons.viola_jones.features import BOX


def traced(app):
    return chosen_trace(app.run, app.workspace.selection)


def test_a_dragged_rectangle_sums_both_ways(app):
    app.open("viola-jones", "integral").drag(app.page.pixels, (20, 300), (120, 400))
    total = int(app.run["pyramid"].grey[300:400, 20:120].sum())
    assert app.formula.count(f"{total:,}") == 2


def test_the_small_grid_is_editable_and_builds_cell_by_cell(app):
    page = app.open("viola-jones", "integral").page
    assert "12 − 0 − 0 + 0 = 12" in app.push(page.modes.buttons["grid"]).formula
    assert "45 − 6 − 12 + 1 = 28" in app.drag(page.pixels, (1.5, 1.5), (2.5, 2.5)).formula
    app.click(page.pixels, (1.5, 1.5))
    page.value.setValue(15)
    assert "= 38" in app.settle().formula
    app.view.transport.seek(4)
    assert "pixel 15 + above 3 + left 5 − above left 1 = 22" in app.settle().formula


def test_a_haar_feature_is_placed_by_hand(app):
    page = app.open("viola-jones", "features").page
    app.push(page.kinds.buttons["edge_vertical"]).drag(page.picture, (20, 300), (120, 400))
    grey = app.run["pyramid"].grey.astype(int)
    assert f"raw = {grey[300:400, 70:120].sum():,} − {grey[300:400, 20:70].sum():,}" in app.formula
    app.drag(page.picture, (120, 400), (160, 420)).drag(page.picture, (60, 350), (70, 350))
    assert app.workspace.selection[BOX] == (30, 300, 170, 420)
    assert np.ravel(page.picture.layers[-1].boxes).tolist() == [30, 300, 170, 420]


def test_a_dragged_window_is_followed_into_the_microscope(app):
    page = app.open("viola-jones", "scan").page
    assert page.lamps.caption.text() == "Passes all 25 stages"
    trace = traced(app.drag(page.picture, (220, 110), (150, 330)))
    assert page.lamps.caption.text() == f"Rejected at stage {trace.stages_passed + 1}"
    assert not trace.visited or trace.exit == exit_of(
        app.run["pyramid"], app.run["scan"], *trace.window
    )
    app.go_to("window")
    assert traced(app).window == trace.window and app.formula.endswith("failed")
    app.click(app.page.stages, (3, 0))
    assert "stage 3: its 27 votes" in app.formula


def test_the_stage_slider_thins_out_the_survivors(app):
    page = app.open("viola-jones", "rejections").page
    page.stage.slider.setValue(25)
    app.settle()
    assert (
        page.survivors.caption.text()
        == f"After stage 25: {len(app.run['scan'].detections)} windows"
    )
    app.click(page.depths, (225, 113))
    assert app.workspace.step == "window" and traced(app).accepted


@pytest.mark.parametrize("model", ["eye_tree_eyeglasses", "fullbody", "lbp_frontalface"])
def test_trees_tilted_features_and_lbp_are_drawn(app, model):
    app.open("viola-jones", "window", model=model, settings={"max_side": 256})
    for step in ("features", "scan", "window"):
        assert app.go_to(step).view.error is None
    assert "→ vote" in app.press(Qt.Key.Key_End).formula


def test_a_pixel_near_180_degrees_votes_across_the_wrap(app):
    ramp = np.tile(np.arange(250, 10, -5, dtype=np.uint8), (48, 1))
    app.open("hog", "cells", picture=ramp).hover(app.page.picture, (20, 20))
    assert "50% " in app.formula and "170° bin" in app.formula and "wrap at 180°" in app.formula


def test_features_follow_any_setting_and_later_steps_offer_the_way_back(app):
    assert "3,780 numbers" in app.open("hog", "blocks").formula
    assert "5,040 numbers" in app.set(bins=12).formula
    app.go_to("scores")
    assert "bins = 9" in app.view.problem.text.text()
    assert "→ kept" in app.push(app.view.problem.action).formula


def test_a_clicked_hog_window_adds_up_to_its_score(app):
    page = app.open("hog", "scores").page
    app.click(page.picture, (150, 380))
    score = app.run.events("scores")[app.timeline.index].score
    assert f"= {score:.2f} <".replace("-", "−") in app.formula and app.formula.endswith("rejected")


def test_thresholds_are_dragged_on_their_plots(app):
    app.open("hog", "threshold").drag(app.page.histogram, (0.7, 1), (-0.5, 1))
    assert app.run.settings["score_threshold"] == pytest.approx(-0.5, abs=0.06)
    app.open("viola-jones", "grouping").drag(app.page.votes, (2, 0.5), (2, 1.8))
    assert app.formula.endswith("rejected")


def test_nms_on_drawn_boxes_goes_forwards_and_backwards(app):
    page = app.open("nms", "candidates").page
    app.push(page.clear).drag(page.picture, (100, 100), (200, 200))
    page.score.slider.setValue(90)
    app.settle().drag(page.picture, (220, 220), (120, 120))
    assert "= 0.47" in app.go_to("overlap").formula
    assert app.go_to("nms").formula.endswith("0.47 ≤ 0.5 → spared")
    assert app.set(iou_threshold=0.4).formula.endswith("suppressed")
    assert "Keep it" in app.press(Qt.Key.Key_Left).formula
    assert "(1 − 0.47) = 0.26" in app.set(nms="linear").press(Qt.Key.Key_Right).formula
    app.drag(app.page.picture, (210, 210), (410, 210))
    assert iou(*app.run["boxes"].boxes) == 0 and len(app.run["nms"].kept) == 2


def test_the_occluder_is_dragged_over_the_face_and_the_plot_turns_the_picture(app):
    page = app.open("viola-jones", "input", settings={"max_side": 256}).settle(background=True).page
    assert page.plot.caption.text() == "Does the object survive?"
    app.click(page.plot, (-40, 5))
    assert app.run.settings["rotation"] == -40 and page.picture.caption.text().endswith("nothing")
    app.set(rotation=0).drag(page.picture, (200, 200), (112, 52))
    assert app.run["input"].image[52, 112].tolist() == [128] * 3
    assert page.picture.caption.text().endswith("nothing")


def sentences(app):
    return " ".join(build.sentence for build in app.view.slide.builds)


def test_the_sentences_are_computed_from_the_picture(app):
    app.open("viola-jones", "scan", settings={"max_side": 256})
    pyramid, scan, level = app.run["pyramid"], app.run["scan"], traced(app).window.level
    (others,) = (each for each in app.page.picture.layers if getattr(each, "labels", ()))
    for box, label in zip(others.boxes, others.labels, strict=True):
        window = window_at(pyramid, level, *box.reshape(2, 2).mean(axis=0))
        trace = trace_window(pyramid, app.run["model"], scan, *window)
        assert label == ("✗ σ" if trace.flat else f"✗ {trace.stages_passed + 1}")
    app.seek(app.timeline.story[-1])
    assert traced(app.settle()).accepted

    exits = np.concatenate([each[each != SKIPPED] for each in scan.exits])
    gone = np.mean((exits < 5) | (exits == FLAT))
    assert f"{gone:.0%} of the windows are gone" in sentences(app.go_to("rejections"))
    assert "1 hit (true positives, TP), 0 wrong boxes" in sentences(app.go_to("result"))


def test_the_close_look_holds_still_until_a_point_outside_it_is_pinned(app):
    page = app.open("hog", "gradients").page
    first = app.sheet.panels["picture"].focus
    app.click(page.picture, first[:2] + 20)
    np.testing.assert_array_equal(app.sheet.panels["picture"].focus, first)
    x0, y0, x1, y1 = app.click(page.whole, (700, 400)).sheet.panels["picture"].focus
    assert x0 <= 700 <= x1 and y0 <= 400 <= y1
