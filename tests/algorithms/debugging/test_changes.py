"""Boxes gained and lost, the scores under a threshold, and what parameters say of themselves."""

import numpy as np
import pytest

from algorithms.debugging import breakpoints
from algorithms.debugging.changes import Found, changes_between
from algorithms.debugging.influence import (
    idle_parameters,
    main_parameters,
    scores_of,
    with_lowest_cutoff,
)
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.formats.truth import Truth
from algorithms.pipeline import Choice, Flag, Real, Run
from algorithms.registry import get_method, method_names
from tests.algorithms.debugging.made_up import made_up

DOG, CAR, AIR = [10, 10, 110, 110], [200, 200, 300, 300], [400, 20, 480, 90]
TRUTH = Truth.of([DOG, CAR], ["dog", "car"])
ROWS = (DOG, {"dog": 0.9}), (CAR, {"car": 0.4}), (AIR, {"person": 0.5})


def test_a_lower_threshold_gains_a_true_and_a_false_box():
    before, now = (Found.by(made_up(*ROWS, score_threshold=t), TRUTH) for t in (0.6, 0.3))
    changes = changes_between(before, now)
    assert now.detections.labels[changes.gained].tolist() == ["person", "car"]
    assert (now.hits(changes.gained), now.false_positives(changes.gained)) == (1, 1)
    assert (changes.kept.tolist(), changes.lost.tolist()) == ([0], [])
    assert changes_between(now, before).lost.tolist() == changes.gained.tolist()


def test_a_box_that_shifts_is_kept_and_one_that_changes_class_is_not():
    other = made_up((np.add(DOG, 8), {"dog": 0.7}), (CAR, {"bus": 0.8}))
    before, now = Found.by(made_up((DOG, {"dog": 0.9}), (CAR, {"car": 0.8}))), Found.by(other)
    changes = changes_between(before, now)
    assert now.detections.labels[changes.gained].tolist() == ["bus"]
    assert now.detections.labels[changes.kept].tolist() == ["dog"]
    assert before.detections.labels[changes.lost].tolist() == ["car"]


def test_the_scores_tell_what_each_threshold_keeps():
    run = made_up(*ROWS, (np.add(DOG, 3), {"dog": 0.7}))
    scores = scores_of(with_lowest_cutoff(run), TRUTH)
    assert (scores.values.tolist(), scores.true.tolist()) == ([0.9, 0.5, 0.4], [True, False, True])
    for threshold in (0.4, 0.45, 0.6, 0.95):
        found = run.changed({"score_threshold": threshold})["result"].detections
        assert len(found) == np.sum(scores.values >= threshold)
    assert scores_of(with_lowest_cutoff(run), Truth.of([DOG], "zebra")).true is None


def test_breakpoints_on_a_box_stop_at_its_class():
    near = np.add(DOG, 4)
    run = made_up((DOG, {"person": 0.9, "dog": 0.7}), (near, {"dog": 0.8}))
    box = np.array(DOG, float)

    def score_at(condition, label):
        stop = breakpoints.run_until(run, condition(box, label), "input")
        return stop and stop.event.score

    for condition in (breakpoints.matches, breakpoints.touches):
        assert [score_at(condition, each) for each in (None, "dog", "car")] == [0.9, 0.8, None]
    assert score_at(breakpoints.is_suppressed, "dog") == 0.7
    assert score_at(breakpoints.is_suppressed, "person") is None


@pytest.mark.parametrize("name", method_names(labs=True))
def test_parameters_have_their_own_titles_and_start_within_their_sliders(name):
    method = get_method(name, labs=True)
    titles = [each.title for each in method.parameters.values()]
    assert len(set(titles)) == len(titles) and not any("_" in title for title in titles)
    for each in method.parameters.values():
        assert f"--set {each.name}=" in each.tooltip
        if isinstance(each, Real):
            assert each.low <= each.travel[0] <= each.default <= each.travel[1] <= each.high
    if method.cutoff:
        assert main_parameters(method)[0].name == method.cutoff.parameter
        assert len(main_parameters(method)) <= 8


@pytest.mark.parametrize(
    "name, settings, idle",
    [
        ("hog", {"norm": "L2"}, {"clip", "sigma"}),
        ("hog", {"nms": "gaussian"}, {"iou_threshold"}),
        ("hog", {"iou_threshold": 1}, {"sigma", "overlap"}),
    ],
)
def test_a_parameter_that_is_said_to_have_no_effect_has_none(name, settings, idle):
    picture = {"picture": read_picture(SAMPLES["astronaut"].path)}
    run = Run(get_method(name), picture, {"max_side": 192, "score_threshold": -2, **settings})
    assert set(idle_parameters(run)) == idle | {"occluder_x", "occluder_y"}
    before = run["result"].detections
    assert len(before) > 1
    for parameter in map(run.method.parameters.get, idle_parameters(run)):
        assert not isinstance(parameter, Flag)
        for value in parameter.options if isinstance(parameter, Choice) else parameter.travel:
            after = run.changed({parameter.name: value})["result"].detections
            assert np.array_equal(after.boxes, before.boxes)
            assert np.array_equal(after.scores, before.scores)
