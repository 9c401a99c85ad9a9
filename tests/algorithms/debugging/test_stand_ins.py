"""A student's solution as a step of the running detector."""

import numpy as np
import pytest
from skimage import data

from algorithms.debugging.stand_ins import with_solution
from algorithms.pipeline import InputError, Run
from algorithms.registry import all_exercises, get_method
from tests.algorithms.debugging.made_up import made_up
from tests.algorithms.debugging.test_exercises import RIGHT

FACE = data.astronaut()[40:200:2, 140:310:2]


@pytest.fixture
def plugged(tmp_path):
    def plugged(name, run, right="", wrong=""):
        file = tmp_path / "mine.py"
        file.write_text("import numpy as np\n" + RIGHT[name].replace(right, wrong))
        method = with_solution(run.method, all_exercises()[name], file)
        return Run(method, run.sources, run.settings)

    return plugged


def faces(model=None, **settings):
    method = get_method("viola-jones")
    return Run(method, {"picture": FACE, **method.model_source(model)}, settings)


def assert_same(run, other, tolerance=0):
    one, two = run["result"].detections, other["result"].detections
    assert len(one) == len(two) > 0 and np.array_equal(one.labels, two.labels)
    assert one.boxes == pytest.approx(two.boxes, abs=100 * tolerance)
    assert one.scores == pytest.approx(two.scores, abs=tolerance)


@pytest.mark.parametrize("model, stride", [(None, 2), ("frontalface_alt2", 1)])
@pytest.mark.parametrize("name", ["integral-image", "rectangle-sum"])
def test_the_plain_scan_decides_every_window_as_the_compiled_one(plugged, name, model, stride):
    run = faces(model, stride=stride)
    plain = plugged(name, run).changed({"your_code": False})
    assert all(map(np.array_equal, plain["scan"].exits, run["scan"].exits))
    assert_same(plain, run)


def test_a_right_integral_image_finds_the_face_and_one_that_overflows_loses_it(plugged):
    assert_same(plugged("integral-image", faces()), faces())
    assert not len(plugged("integral-image", faces(), "int64", "uint8")["result"].detections)
    with pytest.raises(InputError, match=r"mine.py, integral_image: it returned shape \(80, 85\)"):
        plugged("integral-image", faces(), "(1, 0)", "0")["result"]


def test_their_rectangle_sums_decide_the_windows(plugged):
    run = faces(max_stages=3, min_size=45, min_neighbors=0)
    assert_same(plugged("rectangle-sum", run), run)


@pytest.mark.parametrize("name", ["nms", "iou"])
def test_their_suppression_goes_class_by_class(plugged, name):
    box = np.array([10, 10, 110, 110])
    run = made_up(
        (box, {"dog": 0.9}), (box + 9, {"dog": 0.7, "car": 0.8}), (box + 99, {"dog": 0.6})
    )
    theirs = plugged(name, run)
    assert_same(theirs, run)
    assert np.array_equal(theirs["nms"].decided_in, run["nms"].decided_in)


def test_what_cannot_go_on_into_the_detector_is_named(plugged):
    run = made_up(([10, 10, 110, 110], {"dog": 0.9}))
    for wrong, problem in (("[7]", "indices from 0 to 0"), ("kept[3]", "line 14: IndexError")):
        with pytest.raises(InputError, match=problem):
            plugged("nms", run, "return kept", f"return {wrong}")["result"]
    with pytest.raises(InputError, match="no step that gradients can replace; try hog"):
        plugged("gradients", run)


@pytest.mark.parametrize(
    "name", ["gradients", "convolution", "cell-histograms", "block-normalisation"]
)
def test_with_the_textbooks_settings_hog_scores_its_windows_as_ever(plugged, name):
    settings = {
        "gamma": 1, "arctangent": "exact", "interpolate_bins": False, "interpolate_cells": False,
        "gaussian_weight": False, "epsilon": "textbook", "scale_factor": 2, "stride": 16,
    }  # fmt: skip
    run = Run(get_method("hog"), {"picture": data.camera()[:400:2, 50:350:2]}, settings)
    plain = plugged(name, run).changed({"your_code": False})["scores"].maps[0]
    inside = np.s_[1:-1, 1:-1]  # The exercises have their own rules for the border.
    assert plain[inside].size and plain[inside] == pytest.approx(
        run["scores"].maps[0][inside], abs=0.02
    )


@pytest.mark.parametrize("name", ["anchors", "box-decoding", "attention"])
def test_a_network_finds_the_same_with_the_exercises_solution(plugged, backbones, name):
    method = get_method(all_exercises()[name].stand_in.method)
    run = Run(method, {"picture": data.chelsea()}, {"short_side": 160, "score_threshold": 0.2})
    assert_same(plugged(name, run).changed({"your_code": False}), run, 1e-4)
