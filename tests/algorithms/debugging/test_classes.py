from dataclasses import replace

import cv2
import numpy as np
import pytest

from algorithms.boxes.scored import outvoted_report
from algorithms.debugging.classes import UnknownClass
from algorithms.debugging.explain import explain, is_found
from algorithms.debugging.fixes import find_removal, search_fix
from algorithms.debugging.judging import object_to, pointed_at
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.truth import Truth
from algorithms.pipeline import InputError, Key, Method, Run, Step
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.registry import get_method
from algorithms.two_stage.decisions import ClassScores
from tests.algorithms.debugging.made_up import LABELS, made_up

BOX, BESIDE = np.array([70.0, 160, 300, 230]), np.array([74.0, 162, 304, 232])


def others(count, score):
    return [([n * 12, 400, n * 12 + 10, 420], {"dog": score}) for n in range(count)]


def test_a_box_of_another_class_does_not_find_it():
    run = made_up((BOX, {"car": 0.7, "bus": 0.21}))
    answer = explain(run, BOX.tolist(), "bus")
    assert (answer.found, answer.lost_at, answer.found_as) == (False, "threshold", "car")
    assert answer.reason.startswith("Found, but as a car: bus scored 0.21.")
    assert explain(run, BOX, "car").found and explain(run, BOX).found_as == "car"


def test_a_fix_yields_the_objects_own_class():
    run = made_up((BOX, {"car": 0.5, "bus": 0.21}))
    fix = search_fix(run, BOX, explain(run, BOX, "bus")).fix
    assert (fix.changes, fix.label, fix.extra_detections) == ({"score_threshold": 0.21}, "bus", 1)
    assert search_fix(run, BOX, explain(run, BOX)).fix.label == "car"


def test_a_data_sets_spelling_is_the_models():
    run = made_up((BOX, {"motorcycle": 0.9}))
    assert all(explain(run, BOX, name).found for name in ("motorbike", "Motor Cycle"))


@pytest.mark.parametrize(("name", "words"), [("chiar", "mean chair"), ("zebra", "it has bus, car")])
def test_a_class_that_the_model_lacks_is_named(name, words):
    with pytest.raises(UnknownClass, match=f"no class '{name}'.*{words}"):
        explain(made_up((BOX, {"car": 0.9})), BOX, name)


@pytest.mark.parametrize("box", [[1, 2, 3], [0, 0, np.nan, 5], [[0, 0, 5, 5]] * 2])
def test_what_is_no_box_is_refused(box):
    with pytest.raises(InputError, match="four numbers"):
        explain(made_up((BOX, {"car": 0.9})), box)


def test_proposals_have_no_class_and_so_find_any():
    picture = read_picture(SAMPLES["coffee"].path)[::5, ::5]
    run = Run(get_method("selective-search"), {"picture": picture}, {"colour_spaces": "hsv"})
    assert explain(run, run["result"].detections.boxes[0], "cup").found


def test_suppression_by_another_class_is_told_and_undone():
    run = made_up((BOX, {"bus": 0.7}), (BESIDE, {"car": 0.9}), per_class=False)
    answer = explain(run, BOX, "bus")
    assert answer.lost_at == "nms" and "suppressed by the car box" in answer.reason
    assert search_fix(run, BOX, answer).fix.changes == {"per_class": True}


def test_the_cap_on_candidates_counts_for_the_class():
    run = made_up((BOX, {"car": 0.9, "bus": 0.7}), max_candidates=1)
    assert search_fix(run, BOX, explain(run, BOX, "bus")).fix.changes == {"max_candidates": 2}


def test_two_stage_reports_follow_the_box_that_the_class_regresses():
    def scores(_):
        offsets = np.zeros((1, 2, 4))
        offsets[0, 0, 1] = 2  # As a chair, the proposal moves away.
        return ClassScores(BOX[None], ("chair", "person"), np.array([[0.7, 0.9]]), offsets)

    ending = get_method("faster-rcnn").steps[-4:]
    method = Method("two", "", (INPUT_STEP, Step(Key("scores").made_by(scores, "input")), *ending))
    run = Run(method, {"picture": np.zeros((500, 500), np.uint8)})
    answer = explain(run, BOX, "chair")
    assert (answer.lost_at, answer.found_as) == ("regression", "person")
    assert search_fix(run, BOX, answer).fix.changes == {"regression": False}


def test_a_box_that_names_only_its_likeliest_class_gives_the_others_probability():
    chances = np.array([[0.21, 0.7, 0, 0, 0, 0]])
    report = outvoted_report(BOX[None], chances, LABELS, BOX, "bus", "query")
    assert not report.survived and report.score == 0.21
    assert "gives bus 0.21 and car 0.7" in report.reason
    assert outvoted_report(BOX[None], chances, LABELS, BOX, "car", "query") is None


def test_a_fix_adds_at_most_twenty_others():
    run = made_up((BOX, {"bus": 0.2}), *others(20, 0.3))
    assert search_fix(run, BOX, explain(run, BOX, "bus")).fix.extra_detections == 20
    run = made_up((BOX, {"bus": 0.2}), *others(21, 0.3))
    search = search_fix(run, BOX, explain(run, BOX, "bus"))
    assert search.fix is None
    assert "score_threshold=0.2, finds it but adds 21 other detections" in search.nearest


def test_without_any_change_that_finds_it_the_nearest_try_is_told():
    run = made_up((BOX, {"bus": 0.0004}))
    search = search_fix(run, BOX, explain(run, BOX, "bus"))
    assert search.fix is None and "scores 0.0004 as bus" in search.nearest


def test_a_cascade_cut_short_floods_the_picture_and_is_no_fix():
    picture = read_picture(SAMPLES["coffee"].path)[::2, ::2]
    run, box = Run(get_method("viola-jones"), {"picture": picture}), np.array([220, 20, 255, 55])
    flood = run.changed({"max_stages": 4, "min_neighbors": 0})
    assert is_found(flood, box) and len(flood["result"].detections) > 1000
    search = search_fix(run, box, explain(run, box, "face"))
    assert search.fix is None and search.nearest.startswith("The best try, max_stages=")


def test_only_the_detection_of_the_class_is_removed():
    run = made_up((BOX, {"car": 0.7, "bus": 0.9}))
    assert find_removal(run, BOX, "car").changes == {"score_threshold": 0.701}


@pytest.mark.parametrize("seed", range(8))
def test_found_and_fixed_always_mean_a_detection_of_the_class(seed):
    random = np.random.default_rng(seed)
    boxes = BOX + random.normal(0, 18, (12, 4))
    rows = [(box, dict(zip(LABELS, random.random(6) ** 4, strict=True))) for box in boxes]
    run = made_up(*rows, per_class=bool(seed % 2))
    for label in LABELS:
        answer, found = explain(run, BOX, label), run["result"].detections
        assert answer.found == (label in found.labels[found.on(BOX)])
        if fix := search_fix(run, BOX, answer).fix:
            after = run.changed(fix.changes)["result"].detections
            assert label in after.labels[after.on(BOX)] and len(after) - len(found) <= 21


def test_max_side_is_the_cause_and_the_fix_raises_it():
    scene = read_picture(SAMPLES["campus"].path)[150:380, 260:460]
    picture = cv2.copyMakeBorder(scene, 0, 170, 0, 2800, cv2.BORDER_REPLICATE)
    run = Run(get_method("hog"), {"picture": picture})
    person = run.changed(sources={"picture": scene})["result"].detections.boxes[0]
    answer = explain(run, person, "person")
    assert answer.reason.startswith("max_side shrank the picture from 3000 px to 1280")
    fix = search_fix(run, person, answer).fix
    assert list(fix.changes) == ["max_side"] and 1280 < fix.changes["max_side"] <= 3008
    assert is_found(run.changed(fix.changes), person, "person")


def test_max_side_is_blamed_only_where_it_cost_a_network_pixels():
    assert "max_side shrank" in explain(made_up((BOX, {"bus": 0.2}), max_side=200), BOX).reason
    assert "max_side" not in explain(made_up((BOX, {"bus": 0.2}), max_side=490), BOX).reason


def test_a_click_means_the_smallest_of_detections_and_misses():
    person, dog, bus = [8, 12, 352, 498], [48, 240, 195, 371], [360, 20, 490, 120]
    run = made_up((person, {"person": 0.9}), ([362, 22, 488, 118], {"car": 0.9}))
    truth = Truth.of([person, dog, bus], ["person", "dog", "bus"])
    assert pointed_at(run, truth, 100, 300) == ("object", 1)
    assert pointed_at(run, truth, 300, 100) == ("detection", 0)
    assert pointed_at(run, truth, 400, 60) == ("object", 2)
    assert pointed_at(run, None, 100, 300) == ("detection", 0)
    assert pointed_at(run, truth, 450, 450) is None


def test_the_ground_truth_may_object_to_a_detection():
    run, truth = made_up((BOX, {"car": 0.9})), Truth.of([BOX, BESIDE], "car")
    assert object_to(run, truth, BOX, "car") is None
    assert "counts for a neighbour" in object_to(run, truth, BESIDE, "car").text
    buses = replace(truth, labels=np.array(["bus", "bus"]))
    assert "it says car, and the ground truth bus" in object_to(run, buses, BOX, "car").text
