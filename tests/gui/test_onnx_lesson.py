"""The pages of an ONNX file, for every layout, with their formulas worked out as written."""

import html
import math
import re

import numpy as np
import pytest

from algorithms.foreign.onnx.forms import CODES
from algorithms.foreign.onnx.maps import as_maps, paired_maps
from algorithms.foreign.onnx.method import METHOD
from algorithms.foreign.onnx.network import Network
from gui.lessons.onnx import LESSON
from gui.lessons.onnx.formulas import SPELLINGS
from gui.lessons.onnx.network import TENSOR
from gui.lessons.shared.detail import Detail
from gui.shell.lesson import lesson_text
from gui.state.selection import POINT, Selection
from tests.algorithms.foreign.onnx.graphs import scene, yolov8
from tests.algorithms.foreign.onnx.test_layouts import CASES, built, start

OWN_STEPS = [step for step in METHOD.step_names if step not in ("input", "nms", "result")]


def sheet_of(run, step, *choices):
    return LESSON.page(step).sheet(run, Selection().after(*choices))


def equations(sheet):
    parts = re.split("<br>|&emsp;", sheet.formula)
    return [html.unescape(re.sub("<.*?>", "", part)) for part in parts]


def worked(term):
    for written, python in {"−": "-", "·": "*", ",": "", "√": "sqrt", "σ": "sigmoid"}.items():
        term = term.replace(written, python)
    return eval(term, {**vars(math), "sigmoid": lambda x: 1 / (1 + math.exp(-x))})


def checked(sheet, count=None):
    """Give each equation's value by its name, once its arithmetic has given the same."""
    values = {}
    for equation in equations(sheet)[:count]:
        name, *sides = equation.partition(", clipped")[0].split(" = ")
        assert worked(sides[0]) == pytest.approx(worked(sides[-1]), abs=0.15, rel=0.004), equation
        values[name] = worked(sides[-1])
    return values


def check_pages(run):
    """Every page answers the mouse, and the best row's formulas lead to the best detection."""
    for step in OWN_STEPS:
        assert LESSON.page(step).thumbnail(run)
        for detail in map(Detail(step, "").field.to, (False, True)):
            for panel in sheet_of(run, step, detail).panels.values():
                for gesture in panel.mouse.values():
                    assert sheet_of(run, step, detail, gesture((50.0, 3.0))).formula
    best, output = run["result"].detections[:1], sheet_of(run, "output")
    box = checked(output, 4)
    if "cx" in box:
        centre, half = np.array([box["cx"], box["cy"]]), np.array([box["w"], box["h"]]) / 2
        corners = np.r_[centre - half, centre + half]
    else:
        corners = [box[name] for name in ("x₀", "y₀", "x₁", "y₁")]
    assert corners == pytest.approx(run["mapping"].network_boxes[0], abs=0.3)
    score = equations(output)[4]
    sides = re.split(", and|: ", score)[0].split(" = ")
    for side in (each for each in sides if re.search(r"\d", each) and "Σ" not in each):
        assert worked(side) == pytest.approx(best.scores[0], abs=0.002), score
    assert score.endswith(best.labels[0])
    mapped = checked(sheet_of(run, "mapping"))
    corners = [mapped[name] for name in ("x₀", "y₀", "x₁", "y₁")]
    assert np.clip(corners, 0, run["input"].size * 2) == pytest.approx(best.boxes[0], abs=0.06)
    checked(sheet_of(run, "fitting"))


def test_every_step_has_a_page_and_a_text_and_every_code_a_formula():
    assert set(LESSON.pages) == set(METHOD.step_names) <= set(lesson_text("onnx").steps)
    assert SPELLINGS.keys() == CODES.keys()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].__name__)
def test_the_pages_are_true_of_every_layout(case, tmp_path):
    build, _, fit, *_ = case
    run = start(built(build, tmp_path), scene(fit)[0])
    check_pages(run)
    empty = run.changed(sources={"picture": np.zeros((1, 1, 3), np.uint8)})
    for step in OWN_STEPS:
        assert sheet_of(empty, step).panels and LESSON.page(step).thumbnail(empty)


def test_a_pixel_before_and_after(tmp_path):
    picture, box = scene()
    run = start(yolov8(tmp_path / "a.onnx"), picture, channel_order="bgr", normalisation="-1..1")
    assert equations(sheet_of(run, "normalisation", POINT.to(box[:2] + 9))) == [
        "blue: (128 − 127.5) / 127.5 = 0.00392",
        "green: (255 − 127.5) / 127.5 = 1",
        "red: (0 − 127.5) / 127.5 = −1",
    ]


def test_an_inner_tensor_is_computed_once_and_only_when_asked_for(tmp_path, monkeypatch):
    picture, box = scene()
    run, asked, inner = start(yolov8(tmp_path / "a.onnx"), picture), [], Network.inner
    monkeypatch.setattr(Network, "inner", lambda *given: asked.append(given[2]) or inner(*given))
    for step in OWN_STEPS:
        LESSON.page(step).thumbnail(run)
        if step != "network":
            sheet_of(run, step)
    assert not asked
    pooled = [each.name for each in run["network"].network.layers if each.operator == "AveragePool"]
    for each in (run, run.changed({"score_threshold": 0.5})):
        sheet = sheet_of(each, "network", TENSOR.to(pooled[-1]))
    assert asked == [pooled[-1:]]
    assert "1 × 2 × 5 × 5" in equations(sheet)[0] and "32 px apart" in equations(sheet)[1]
    assert sheet.panels["chosen"].layers[1].boxes == pytest.approx(np.add(box, (0, -8, 0, 8)))
    for layer in run["network"].network.layers:
        assert layer.operator in sheet_of(run, "network", TENSOR.to(layer.name)).formula


@pytest.mark.parametrize(
    ("shape", "maps", "stride"),
    [
        ((1, 7, 30, 40), (30, 40, 7), 8),
        ((1, 15, 20, 6), (15, 20, 6), 16),
        ((1, 3, 8, 10, 85), (8, 10, 255), 32),
        ((1, 84, 1200), (1, 1200, 84), 0),
        ((1, 2, 50, 50), (50, 50, 2), 0),
        ((), (1, 1, 1), 0),
        ((0, 4), (1, 1, 1), 0),
    ],
)
def test_a_tensor_is_a_map_only_if_two_axes_match_the_input(shape, maps, stride):
    seen = as_maps(np.ones(shape), (320, 240), channels_last=False)
    assert (seen.maps.shape, seen.stride) == (maps, stride)


def test_scores_that_died_beside_large_boxes_are_the_first_difference():
    sound = np.random.default_rng(0).random((1, 6, 50)) * np.array([600] * 4 + [1, 0.1])[:, None]
    assert paired_maps(sound.round(-1), sound, (64, 64), False).order[:2].tolist() == [4, 5]


def test_the_real_models_draw_every_step(app, shared):
    for file in sorted((shared / "onnx").rglob("*.onnx")):
        app.window.strip.stop()
        app.open("onnx", "reading", model=str(file))
        for step in METHOD.step_names[1:]:
            app.workspace.go_to(step)
            app.window.strip.stop()
            assert app.settle().view.error is None and app.formula, (file.name, step)
            app.window.repaint()
        check_pages(app.run)
