import threading
from dataclasses import replace

import numpy as np
import pytest

from algorithms.evaluation.curves import precision_recall
from algorithms.evaluation.evaluate import evaluate_method
from algorithms.pipeline import InputError, Monitor
from algorithms.registry import get_method, method_names
from algorithms.tuning import search
from algorithms.tuning.goal import Goal, best_cutoff
from algorithms.tuning.space import search_space
from algorithms.tuning.tune import split_pictures, tune
from tests.algorithms.scripted import METHOD, random_case, recite, scripted, with_settings

AMPLE = Goal(seconds=1000)  # The search ends by its patience, so no result depends on the clock.


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 22)


@pytest.fixture(scope="module")
def poor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poor")
    return scripted(folder, *random_case(0, 24), shift=20, score_threshold=0.95, iou_threshold=1)


def test_poor_settings_are_mended_and_the_figures_are_of_unseen_pictures(poor):
    result = tune(poor, AMPLE)
    assert result.adopted and result.settings["shift"] <= 2
    assert sorted([*result.searched, *result.checked]) == list(range(24))
    unseen = replace(poor.dataset, examples=tuple(poor.dataset.examples[n] for n in result.checked))
    for settings, standing in ((poor.settings, result.before), (result.settings, result.after)):
        card = evaluate_method(replace(poor, dataset=unseen, settings=settings)).card
        assert card.curve().at(-np.inf).f1 == standing.figure
    assert (
        0.2 < result.interval[0] < result.after.figure - result.before.figure < result.interval[1]
    )


def test_shuffled_labels_give_no_gain(tmp_path):
    objects, rows = random_case(1, 24)
    result = tune(scripted(tmp_path, objects[1:] + objects[:1], rows), AMPLE)
    assert result.changes and not result.adopted and "within the noise" in result.verdict
    assert result.after == result.before and result.settings["score_threshold"] == 0.6


def test_bounds_come_before_the_measure(poor):
    start = with_settings(poor, score_threshold=0.05)
    result = tune(start, replace(AMPLE, measure="recall", min_precision=0.7))
    assert result.adopted and "outside the bounds" in result.verdict
    assert result.after.point.precision > result.before.point.precision + 0.2
    result = tune(start, replace(AMPLE, max_ms=1e-6))
    assert not result.adopted and result.verdict.startswith("Nothing that was tried")


def test_a_stopped_search_checks_its_best_and_map_leaves_the_threshold(poor):
    stop = threading.Event()

    def watch(progress):
        if progress.partial and len(progress.partial.tries) >= 3:
            stop.set()

    with Monitor(watch).watching():
        result = tune(with_settings(poor, shift=20), replace(AMPLE, measure="map"), stop)
    assert len(result.tries) == 4 and result.adopted
    assert "score_threshold" not in result.settings


def test_settings_that_fail_on_an_unseen_picture_are_not_taken(poor):
    unseen = split_pictures(poor)[1]

    def fragile(prepared, model, *, shift):
        if shift != 20 and prepared.image.flat[0] in unseen:
            raise InputError("it broke")
        return recite(prepared, model, shift=shift)

    first, step, *rest = METHOD.steps
    step = replace(step, node=replace(step.node, stage=fragile))
    result = tune(replace(poor, method=replace(METHOD, steps=(first, step, *rest))), AMPLE)
    assert not result.adopted and "it broke" in result.verdict and result.settings["shift"] == 20


def test_one_picture_is_too_few(poor):
    with pytest.raises(InputError, match="two pictures"):
        tune(replace(poor, dataset=poor.dataset.first(1)), AMPLE)


@pytest.mark.parametrize("goal", [Goal(), Goal("recall", min_precision=0.8)])
def test_the_threshold_is_the_best_notch_and_lies_between_scores(goal):
    random = np.random.default_rng(0)
    scores = random.uniform(0.05, 1, 60).round(2)
    curve = precision_recall(scores, random.random(60) < scores, 40)
    points = [curve.at(each) for each in scores]
    best = max(getattr(p, goal.measure) for p in points if p.precision >= goal.least_precision)
    value = best_cutoff(curve, METHOD, goal, 0.999)
    assert getattr(curve.at(value), goal.measure) == best and value not in scores


@pytest.mark.parametrize("name", method_names())
def test_every_method_has_a_space_of_allowed_values_that_leaves_the_picture_whole(name):
    method = get_method(name)
    defaults = {name: each.default for name, each in method.parameters.items()}
    space = search_space(method, defaults | {"blur": 3.0}, defaults)
    assert "blur" not in defaults or space["blur"].rungs == (3, 0)
    assert not {"noise", "rotation", "cell_size"} & space.keys() and space.keys() - {"blur"}
    for each in space.values():
        assert all(each.parameter.parse(value) == value for value in each.rungs)
