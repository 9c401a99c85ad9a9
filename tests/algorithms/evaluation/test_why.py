from collections import Counter

import numpy as np
import pytest

from algorithms.boxes import Detections
from algorithms.debugging.explain import explain
from algorithms.debugging.findings import findings_of
from algorithms.debugging.funnel import LossTracer
from algorithms.evaluation.confusion import confusion_at
from algorithms.evaluation.evaluate import evaluate_method
from algorithms.evaluation.following import Contestant, Follower
from algorithms.evaluation.gains import error_gains
from algorithms.evaluation.label_faults import accept, label_faults
from algorithms.evaluation.matching import match
from algorithms.evaluation.replay import Replay
from algorithms.evaluation.scoring import Scorer
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.samples import SAMPLE_SET
from algorithms.formats.truth import Truth
from algorithms.registry import get_method
from tests.algorithms.scripted import CALLS, random_case, scripted, with_settings

A, B, FAR = [0, 0, 40, 40], [10, 0, 50, 40], [100, 100, 200, 200]


def why(trial, metric="voc12"):
    tracer = LossTracer(trial)
    return findings_of(evaluate_method(trial, metric, tracer), tracer)


def card_of(objects, rows, metric="voc12", batch=100):
    scorer = Scorer(("cat", "dog", "hen"), metric, batch)
    for number, (own, found) in enumerate(zip(objects, rows, strict=True)):
        boxes, labels, scores = zip(*found, strict=True)
        scorer.add(number, Detections.of(boxes, scores, labels), Truth.of(*zip(*own, strict=True)))
    return scorer.scorecard()


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    return scripted(tmp_path_factory.mktemp("crowded"), *random_case(0, 25))


def assert_agrees_with_explain(trial, findings):
    """Each object is explained again in a run of its own, and scored by the plain matching."""
    funnel, card = findings.funnel, findings.evaluation.card
    cutoff, fates = trial.method.cutoff.parameter, []
    for _, example, lenient in trial.runs([]):
        run = lenient.changed({cutoff: trial.cutoff_value})
        truth = example.truth[np.isin(example.truth.labels, trial.labels)]
        missed = match(*trial.compared(run["result"].detections, truth)).missed
        for at in np.flatnonzero(~truth.ignored):
            lost_at = explain(run, truth.boxes[at], str(truth.labels[at])).lost_at
            fates.append((lost_at or "result") if missed[at] else "found")
            assert funnel.shared[len(fates) - 1] == (missed[at] and lost_at is None)
    assert [(*funnel.steps, "found")[each] for each in funnel.passed] == fates
    assert sum(funnel.lost_at().values()) == card.curve().at(funnel.threshold).misses
    return Counter(fates)


def test_the_funnel_agrees_with_explain_and_adds_up_every_way(crowded):
    CALLS.clear()
    findings = why(crowded)
    assert len(CALLS) == len(crowded.dataset)  # Nothing before the threshold ran twice.
    assert assert_agrees_with_explain(crowded, findings).keys() >= {"predictions", "threshold"}
    funnel = findings.funnel
    by_label = sum(funnel.counts(label) for label in crowded.labels)
    by_size = sum(funnel.counts(size=size) for size in ("small", "medium", "large"))
    assert by_label.tolist() == by_size.tolist() == funnel.counts().tolist()
    assert findings.evaluation.card.ap == evaluate_method(crowded).card.ap


def test_the_funnel_of_a_real_detector():
    method = get_method("hog")
    dataset = read_dataset(SAMPLE_SET)
    people = [each for each in dataset.examples if "person" in each.truth.labels][:3]
    dataset = type(dataset)(dataset.path, dataset.format, tuple(people))
    trial = Trial(dataset, method, {"max_side": 400, "scale_factor": 1.2}, method.models.load())
    assert len(assert_agrees_with_explain(trial, why(trial))) > 1


@pytest.mark.parametrize("metric", ["voc12", "coco"])
def test_each_step_can_lose_an_object_and_so_can_a_neighbour(tmp_path, metric):
    objects = [[(A, "cat"), (B, "cat")]] * 2 + [
        [(A, "cat"), (FAR, "cat"), ([300] * 2 + [350] * 2, "cat")]
    ]
    rows = [
        [([4, 0, 44, 40], "cat", 0.9)],  # One box is on both.
        [(A, "cat", 0.9), ([15, 0, 55, 40], "cat", 0.8)],
        [(A, "cat", 0.3)],
    ]
    objects[1] = [(A, "cat"), ([15, 0, 55, 40], "cat")]
    funnel = why(scripted(tmp_path, objects, rows), metric).funnel
    assert funnel.lost_at() == dict.fromkeys(
        ["input", "predictions", "threshold", "nms", "result"], 1
    )
    assert funnel.shared.tolist() == [False, True] + [False] * 5
    assert funnel.lost_at(size="large") == {"predictions": 1}


def test_the_kernel_matches_as_the_plain_code_does():
    random = np.random.default_rng(1)
    for own, found in zip(*random_case(1, 30), strict=True):
        flags = random.random((2, len(own))) < 0.2
        truth = Truth.of(*zip(*own, strict=True), *flags)
        boxes, labels, scores = zip(*found, strict=True)
        detections = Detections.of(boxes, np.round(scores, 1), labels)
        scorer = Scorer(("cat", "dog", "hen"), "voc12")
        scorer.add(0, detections, truth)
        card, plain = scorer.scorecard(), match(detections, truth)
        assert (
            card.detections["outcomes"].ravel().tolist()
            == plain.outcomes[detections.ranking()].tolist()
        )
        assert card.missed().tolist() == plain.missed.tolist()


def test_error_gains_are_those_of_tidecv():
    """The figures are those of tidecv 1.0.1, on the same boxes."""
    gains = error_gains(card_of(*random_case(2, 60), "coco"))
    assert gains.ap == pytest.approx(0.587524, abs=1e-6)
    theirs = {
        "missed": (0.040597, 13), "background": (0.004692, 29), "poor box": (0.099061, 100),
        "duplicate": (0.047055, 57), "wrong label": (0.091747, 46), "both": (0.011387, 72),
    }  # fmt: skip
    for kind, (gain, count) in theirs.items():  # It rounds its recall levels otherwise than COCO.
        assert (gains.gains[kind], gains.counts[kind]) == (pytest.approx(gain, abs=1e-5), count)


def test_the_confusion_matrix_has_each_object_and_false_alarm_once():
    card = card_of(
        [[(A, "cat"), (FAR, "dog")]], [[(A, "dog", 0.9), (A, "hen", 0.8), (A, "cat", 0.1)]]
    )
    confusion = confusion_at(card, 0.5)
    assert np.argwhere(confusion.counts).tolist() == [[0, 1], [1, 3], [3, 2]]
    assert [each.box.tolist() for each in confusion.cell(card, 0, 1)] == [A]
    assert confusion_at(card, 0).counts[0, 0] == 1

    card = card_of(*random_case(3, 30))
    confusion, point = confusion_at(card, 0.4), card.curve().at(0.4)
    assert confusion.counts.trace() == point.hits
    assert confusion.counts[:-1].sum() == point.hits + point.misses
    assert confusion.counts[:, :-1].sum() == point.hits + point.false_alarms
    for at, count in np.ndenumerate(confusion.counts[:, :-1]):
        assert len(confusion.cell(card, *at)) == count


def test_a_sure_detection_without_a_true_box_can_be_accepted(tmp_path):
    rows = [[(A, "cat", 0.8), (FAR, "cat", 0.9), ([0, 100, 40, 140], "cat", 0.7)]] * 2
    trial = scripted(tmp_path, [[(A, "cat")]] * 2, rows)
    faults = list(label_faults(evaluate_method(trial).card))
    assert [(each.picture, each.box.tolist()) for each in faults] == [(0, FAR), (1, FAR)]
    (tmp_path / "000.xml").write_text("<annotation>")
    assert ["000.xml" in each for each in accept(trial.dataset, faults)] == [True]
    assert accept(trial.dataset, faults[1:]) == []  # Twice adds it once.
    (tmp_path / "000.xml").unlink()
    assert read_dataset(tmp_path).examples[0].truth.boxes.tolist() == [A, FAR]


def test_late_settings_are_followed_without_the_early_steps(crowded):
    follower, baseline = Follower(), Contestant(crowded, 0.6)
    assert follower.compare(baseline, baseline, "voc12").changed == 0
    for settings, calls in (
        ({"iou_threshold": 0.1}, 0),
        ({"nms": "linear"}, 0),
        ({"shift": 5}, 25),
    ):
        CALLS.clear()
        trial = with_settings(crowded, **settings)
        comparison = follower.compare(baseline, Contestant(trial, 0.4), "voc12")
        assert len(CALLS) == calls
        card = evaluate_method(trial).card
        assert (comparison.now.map, comparison.now.point) == (card.map, card.curve().at(0.4))
        before, now, changes = (
            comparison.baseline.point,
            comparison.now.point,
            comparison.most_changed,
        )
        assert comparison.changed == len(changes)
        assert sum(len(each.gained) - len(each.lost) for each in changes) == now.hits - before.hits
        assert sum(each.false_alarms for each in changes) == now.false_alarms - before.false_alarms


def test_pictures_beyond_the_budget_run_again_and_no_pixels_are_kept(crowded):
    replay, settings = Replay(crowded, budget=6000), crowded.all_settings()
    first = replay.score(replay.detect(range(25), settings), "voc12")
    CALLS.clear()
    assert replay.score(replay.detect(range(25), settings), "voc12").ap == first.ap
    assert 0 < len(CALLS) < 25  # One picture's pixels alone are 40,000 bytes.
