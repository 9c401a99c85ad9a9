"""The YOLO, SSD, RetinaNet and DETR lessons, used with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run
from algorithms.registry import get_method
from gui.lessons.detr.queries import QUERY
from gui.shell.lesson import get_lesson
from gui.state.actions import SetParameters
from gui.state.selection import Selection
from gui.views import Boxes, HeatMap, Later

pytestmark = pytest.mark.usefixtures("backbones")

WALKER = (432.0, 345.0)  # The middle of the nearest person in the sample "crossing".


def open_lesson(app, method, step, **more):
    app.window.strip.stop()
    return app.open(method, step, **more)


def boxes_named(panel, name):
    layers = [each.layer if isinstance(each, Later) else each for each in panel.layers]
    named = [each for each in layers if isinstance(each, Boxes) and each.name == name]
    return np.vstack([np.reshape(each.boxes, (-1, 4)) for each in named])


def heat_maps(panel):
    return [each for each in panel.layers if isinstance(each, HeatMap)]


def without_window(name, step):
    """Give a run on the lesson's sample, and a function from a selection to the step's sheet."""
    lesson = get_lesson(name)
    run = Run(get_method(name), {"picture": read_picture(SAMPLES[lesson.sample].path)})
    return run, lambda selection: lesson.page(step).sheet(run, selection)


def test_a_hovered_cell_of_yolo_is_the_same_once_a_lecture_has_stored_it():
    run, sheet_of = without_window("yolo", "grid")
    hover = sheet_of(Selection()).panels["square"].mouse["hover"]
    hovered = Selection().after(hover((2.5 * 32, 9.5 * 32)))
    stored = Selection.restored(hovered.stored(), get_lesson("yolo").declared(run.method))
    for selection in (hovered, stored):
        cell = boxes_named(sheet_of(selection).panels["square"], "the cell")
        assert cell[0] == pytest.approx(np.array([2, 9, 3, 10]) * 32)


def test_ssds_slider_moves_the_cell_to_another_map():
    run, sheet_of = without_window("ssd", "maps")
    sheet = sheet_of(Selection().after(sheet_of(Selection()).parts["levels"].choose(2)))
    level = run["anchors"].levels[2]
    assert sheet.panels["picture"].caption == f"The cells of {level.name}"
    assert sheet.timeline.count == level.rows * level.cols


def test_retinanets_switch_takes_the_top_down_pathway_out():
    pathway = without_window("retinanet", "pyramid")[1](Selection()).parts["pathway"]
    assert pathway.value == "on"
    assert pathway.choose("off") == SetParameters({"top_down": False})


def test_detrs_sheet_shows_the_attention_of_the_chosen_query():
    run, sheet_of = without_window("detr", "decoder")
    (heat,) = heat_maps(sheet_of(Selection().after(QUERY.to(7))).panels["picture"])
    assert np.array_equal(heat.values, run["decoder"].cross_attention[-1, :, 7].mean(axis=0))


def test_yolo_follows_one_cell_from_its_numbers_to_its_box(app):
    open_lesson(app, "yolo", "grid")
    run = app.run
    assert "13 × 13 cells × 5 anchors = 845 boxes" in app.formula
    app.click(app.page.square, (6.5 * 32, 4.5 * 32))
    assert "Row 5, column 7" in app.go_to("tensor").formula

    left = heat_maps(app.sheet.panels["table"])[0].extent()[0]
    app.click(app.page.table, (left + 2.5 * 1.6, 2.5))  # tw of the third anchor
    index = run["grid"].anchors.at_cell(0, 4, 6)[2]
    stretch = f"{run['tensor'].numbers[index, 2]:z.2f}".replace("-", "−")
    assert f"anchor 3, tw = {stretch}" in app.formula
    assert "bx = 6 + σ(" in app.go_to("decode").formula and f"exp({stretch})" in app.formula
    assert boxes_named(app.page.picture, "box")[0] == pytest.approx(run["decode"].boxes[index])

    app.go_to("confidence")
    drawn = [boxes_named(app.page.picture, name) for name in ("the others", "the surest")]
    assert sum(map(len, drawn)) == 845
    assert "number 1 of 845" in app.press(Qt.Key.Key_Home).formula
    assert "motorbike" in app.go_to("classes").formula
    assert "0 boxes changed" in app.go_to("anchors").formula
    assert "round 0: the anchors are random" in app.press(Qt.Key.Key_Home).formula
    assert app.run is run, "looking changes no setting, so nothing is computed again"


def test_a_darknet_model_goes_through_the_same_steps(app, shared):
    open_lesson(app, "yolo", "grid", model=str(shared / "darknet" / "yolo-fastest-1.1.cfg"))
    assert "10 × 10 cells × 3 anchors + 20 × 20 cells × 3 anchors = 1,500" in app.formula
    app.page.levels.slider.setValue(1)
    assert "20 × 20 × 255" in app.settle().go_to("tensor").formula
    for step in app.run.method.step_names[1:]:
        assert app.go_to(step).view.error is None and app.formula, step


def test_ssd_matches_a_drawn_box_and_mines_negatives(app):
    open_lesson(app, "ssd", "anchors", picture=read_picture(SAMPLES["crossing"].path))
    app.click(app.page.counts, (100, -2.5))
    assert app.formula.startswith("extra1") and len(boxes_named(app.page.picture, "its boxes")) == 6

    assert app.go_to("matching").page.offer.isVisible()
    app.drag(app.page.picture, (400, 270), (462, 418))
    matching = app.run["matching"]
    assert "1 true box" in app.page.picture.caption.text()
    assert app.run["model"].labels[matching.targets.classes[0]] == "person"
    app.go_to("mining")
    assert len(boxes_named(app.page.picture, "hard negative")) == 3 * len(matching.positives)
    app.click(app.page.losses, (np.log10(20 * len(matching.positives)), 0.005))
    assert app.run.settings["negatives_per_positive"] == pytest.approx(20, abs=2)


def test_retinanets_gamma_slider_reweighs_the_loss_and_runs_no_network(app):
    open_lesson(app, "retinanet", "focal")
    focal, predictions = app.run["focal"], app.run["predictions"]
    assert f"take {focal.shares[0]:.1%} of the loss" in app.formula
    app.seek(0)
    assert app.run.settings["gamma"] == 0
    assert f"take {focal.plain_shares[0]:.1%} of the loss" in app.settle().formula
    assert app.run["predictions"] is predictions

    pictures = [each for each in app.go_to("pyramid").page.diagram.layers if each.is_picture]
    app.click(app.page.diagram, np.add(pictures[4].extent()[:2], 0.5))
    assert app.formula.startswith("P4")
    assert "top-down +0.00" in app.push(app.page.pathway.buttons["off"]).formula


def test_detr_counts_the_van_with_two_names_only_across_classes():
    run, sheet_of = without_window("detr", "duplicates")
    found = run.changed({"score_threshold": 0.5})["result"].detections
    bus, truck = (found.boxes[found.labels == name] for name in ("bus", "truck"))
    assert bus == pytest.approx(truck, abs=5)
    first, last = sheet_of(Selection()).formula.split("<br>")
    assert "NMS within each class" in first
    assert last.endswith(">0</b>; ignoring the classes, <b>1</b>")


def test_detr_follows_a_query_and_shows_why_it_needs_no_nms(app):
    open_lesson(app, "detr", "decoder")
    run = app.run
    app.click(app.page.picture, WALKER)
    query = app.workspace.selection[QUERY]
    assert f"Query {query + 1} says person" in app.formula
    tiles = app.sheet.panels["queries"].layers[0].boxes
    app.hover(app.page.queries, tuple(tiles[7, :2] + 0.3))
    assert "Query 8 says" in app.formula
    app.go_to("predictions").press(Qt.Key.Key_Home)
    assert f"After layer 1, query {query + 1}" in app.formula
    assert "→ matched" in app.go_to("matching").formula
    assert "last layer it would remove 0" in app.go_to("duplicates").formula
    assert app.run is run

    before = len(boxes_named(app.page.picture, "duplicate"))
    app.push(app.page.hearing.buttons["off"])
    assert len(boxes_named(app.page.picture, "duplicate")) > before > 0
