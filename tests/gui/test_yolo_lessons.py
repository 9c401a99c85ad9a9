"""What the sheets of the YOLOv1 and v3 lessons show, and how they answer the mouse."""

import re

import numpy as np
import pytest

from algorithms.boxes import Detections
from algorithms.boxes.decoding import centre_and_size
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES, sample_truth
from algorithms.pipeline import Run
from algorithms.registry import get_method
from gui.lessons.shared.detail import Detail
from gui.shell.lesson import get_lesson
from gui.state.selection import Selection
from tests.algorithms.one_stage.test_darknet_v1 import CFGS, write_seeded
from tests.gui.test_one_pass_lessons import boxes_named, heat_maps


@pytest.fixture(scope="module")
def runs(backbone_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_WEIGHTS", str(backbone_folder))
        found = {}
        for name in ("yolov1", "yolov3"):
            path = SAMPLES[get_lesson(name).sample].path
            truth = sample_truth(path)
            boxes = Detections.of(truth.boxes, 1, truth.labels)[~truth.ignored]
            found[name] = Run(get_method(name), {"picture": read_picture(path), "truth": boxes})
            found[name]["result"]
    return found


def sheet_of(run, step, reply=None):
    return get_lesson(run.method.name).page(step).sheet(run, Selection().after(reply))


def plain(formula):
    return re.sub("<.*?>", "", formula)


def test_v1_opens_on_two_objects_in_one_cell(runs):
    sheet = sheet_of(runs["yolov1"], "responsible")
    close_up = sheet.panels["close_up"]
    assert close_up.caption == "2 centres in this cell" and "left out" in sheet.formula
    both = np.vstack([boxes_named(close_up, name) for name in ("learnt", "left out")])
    first, second = centre_and_size(both)[0] // runs["yolov1"]["grid"].cell_size
    assert first.tolist() == second.tolist()


def test_a_term_of_v1s_loss_is_the_sum_of_the_cells_on_show(runs):
    run = runs["yolov1"]
    no_object = sheet_of(run, "loss").panels["terms"].mouse["click"]((0, -3.5))
    sheet = sheet_of(run, "loss", no_object)
    (cells,) = heat_maps(sheet.panels["picture"])
    assert cells.values.shape == (7, 7)
    assert f"no object {cells.values.sum():.2f}" in plain(sheet.formula)
    assert "no object 0.00" in plain(sheet_of(run.changed({"lambda_noobj": 0}), "loss").formula)


def test_a_click_on_a_cell_of_v1_shows_its_thirty_numbers(runs):
    run = runs["yolov1"]
    point = tuple(np.array([2.5, 4.5]) * run["grid"].cell_size)
    sheet = sheet_of(run, "tensor", sheet_of(run, "grid").panels["picture"].mouse["click"](point))
    (table,) = heat_maps(sheet.panels["table"])
    assert table.values.ravel() == pytest.approx(run["tensor"].numbers[4, 2])
    assert "7 × 7 × 30" in sheet.formula and "row 5, column 3" in sheet.formula


def test_v3_draws_each_detection_in_the_colour_of_its_grid(runs):
    run = runs["yolov3"]
    picture, found = (
        sheet_of(run, "sizes", Detail("sizes", "").field.to(True)).panels["picture"],
        run["result"].detections,
    )
    levels = run["grid"].anchors.level_of(run["threshold"].index[run["nms"].kept])
    for number, level in enumerate(run["grid"].anchors.levels):
        drawn = boxes_named(picture, f"{level.cols} × {level.rows}")
        assert np.sort(drawn, axis=0) == pytest.approx(
            np.sort(found.boxes[levels == number], axis=0)
        )


def test_v3_shows_each_grids_own_boxes_in_a_panel(runs):
    run = runs["yolov3"]
    panels, levels = sheet_of(run, "sizes").panels, run["sizes"].levels
    strides = [level.stride for level in run["grid"].anchors.levels]
    for place, level in enumerate(np.argsort(strides)[::-1], 1):
        drawn = panels[f"grid{place}"].layers[2].boxes
        assert drawn == pytest.approx(run["threshold"].detections.boxes[levels == level])


def test_v3s_slider_takes_the_next_route(runs):
    run = runs["yolov3"]
    fine, middle, _ = (f"{level.cols} × {level.rows}" for level in run["grid"].anchors.levels)
    first = sheet_of(run, "route")
    second = sheet_of(run, "route", first.parts["routes"].choose(1))
    assert (first.facts["grid"], second.facts["grid"]) == (middle, fine)
    assert second.formula.startswith(middle)


def show_every_step(run):
    lesson = get_lesson(run.method.name)
    for step in run.method.step_names[1:]:
        assert sheet_of(run, step).panels and lesson.page(step).thumbnail(run), step


def test_a_darknet_v1_model_with_three_boxes_goes_through_every_step(runs, tmp_path):
    model = get_method("yolov1").models.load(str(write_seeded(tmp_path, CFGS["local"])))
    truth = Detections.of([[100, 100, 300, 400]], 1, "1")
    run = runs["yolov1"].changed(sources={"model": model, "truth": truth})
    show_every_step(run)
    assert "3 × 3 × (3 · 5 + 3)" in sheet_of(run, "tensor").formula


def test_yolo_fastest_goes_through_every_step_of_v3_on_two_grids(runs, shared):
    model = get_method("yolov3").models.load(str(shared / "darknet" / "yolo-fastest-1.1.cfg"))
    run = runs["yolov3"].changed(sources={"model": model})
    show_every_step(run)
    assert "10 × 10 × 3 + 20 × 20 × 3 = 1,500 boxes" in plain(sheet_of(run, "grid").formula)
