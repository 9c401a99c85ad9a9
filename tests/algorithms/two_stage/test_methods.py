import numpy as np
import pytest
from skimage import data

from algorithms.boxes import Detections, iou
from algorithms.debugging.explain import explain
from algorithms.networks import backbone
from algorithms.pipeline import Cache, Cancelled, Monitor, Run
from algorithms.registry import get_method
from algorithms.two_stage.box_head import run_head
from algorithms.two_stage.roi_pooling import pool_one
from algorithms.two_stage.sliding_windows import class_heat

pytestmark = pytest.mark.usefixtures("backbones")

FAMILY = ("rcnn", "fast-rcnn", "faster-rcnn", "mask-rcnn")
QUICK = {"sliding-cnn": {"levels": 2, "stride": 112}, "rcnn": {"max_proposals": 80}}
MOTORCYCLE = np.array([115.0, 75, 690, 450])
ASTRONAUT = np.array([20.0, 15, 365, 512])
CACHE = Cache(1 << 29)


def run_on(name, picture, truth=None, cache=CACHE, **settings):
    sources = {"picture": picture, "truth": truth}
    return Run(get_method(name), sources, QUICK.get(name, {}) | settings, cache)


def motorcycle(name, **settings):
    return run_on(name, data.stereo_motorcycle()[0], Detections.of(MOTORCYCLE, 1), **settings)


@pytest.mark.parametrize("name", FAMILY)
def test_the_shipped_heads_find_the_motorcycle(name):
    best = motorcycle(name)["result"].detections[:1]
    assert best.labels.tolist() == ["motorbike"]
    assert iou(best.boxes[0], MOTORCYCLE) > 0.6


def test_of_all_its_proposals_rcnn_prefers_the_whole_motorcycle():
    best = motorcycle("rcnn", max_proposals=300)["result"].detections[:1]
    assert best.labels.tolist() == ["motorbike"] and iou(best.boxes[0], MOTORCYCLE) > 0.6


@pytest.mark.parametrize("name", FAMILY)
def test_the_shipped_heads_find_the_astronaut(name):
    found = run_on(name, data.astronaut())["result"].detections
    assert found.labels[found.best_on(ASTRONAUT)] == "person"


def test_the_sliding_cnn_names_the_cup_and_counts_its_cost():
    run = run_on("sliding-cnn", data.coffee())
    found, cup = run["result"].detections, np.array([171.0, 20, 411, 286])
    assert found.labels[found.best_on(cup)] in ("espresso", "cup")
    heat = class_heat(run["input"], run["scores"], run["model"].labels.index("espresso"))
    assert heat[30, 78] > heat[-1, 0]
    assert (
        run["cost"].dense_multiply_adds
        > run["cost"].multiply_adds
        > run["cost"].one_pass_multiply_adds
    )


@pytest.mark.parametrize("name", [*FAMILY, "sliding-cnn"])
def test_thresholds_and_nms_run_no_network(name, monkeypatch):
    run = motorcycle(name, score_threshold=0.9)
    few = run["result"].detections
    monkeypatch.setattr(backbone, "_network", None)
    lowest = run.method.cutoff.lowest
    assert len(
        run.changed({"score_threshold": lowest, "iou_threshold": 1})["result"].detections
    ) > len(few)
    assert run.changed(sources={"truth": None}).keys["result"] == run.keys["result"]
    assert len(run.events("scores")) == len(run["scores"].boxes)


@pytest.mark.parametrize("name", [*FAMILY, "sliding-cnn"])
def test_explain_finds_the_threshold_that_lost_it(name):
    strict = motorcycle(name, score_threshold=get_method(name).parameters["score_threshold"].high)
    told = explain(strict, MOTORCYCLE)
    assert told.lost_at == "threshold"
    fix = told.trail["threshold"].suggestions[0]
    assert explain(strict.changed({**fix, "iou_threshold": 1}), MOTORCYCLE).found


@pytest.mark.parametrize("name", [*FAMILY, "sliding-cnn"])
def test_the_suggested_threshold_alone_recovers_it(name):
    strict = motorcycle(name, score_threshold=get_method(name).parameters["score_threshold"].high)
    fix = explain(strict, MOTORCYCLE).trail["threshold"].suggestions[0]
    assert explain(strict.changed(fix), MOTORCYCLE).found


@pytest.mark.parametrize("settings", [{}, {"top_anchors": 6000}])
def test_explain_follows_an_object_through_the_proposal_network(settings):
    run = motorcycle("faster-rcnn", score_threshold=0.001, **settings)
    boxes = run["proposals"].detections.boxes
    lesser = boxes[np.flatnonzero(iou(boxes, boxes[0]) == 0)[0]]
    assert explain(run.changed({"top_anchors": 1}), lesser).lost_at == "refined"
    assert explain(run.changed({"max_proposals": 1}), lesser).lost_at == "proposals"
    curves = {curve.name: curve for curve in run["recall"].curves}
    assert list(curves) == ["region proposal network", "selective search", "sliding windows"]
    assert 0 <= curves["region proposal network"].first_found[0] < 5
    x0, y0, x1, y1 = run["anchors"].boxes[run["anchors"].under(300, 200)][0]
    assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx((300, 200), abs=9)


def test_one_roi_worked_out_alone_scores_as_in_the_batch():
    run = motorcycle("fast-rcnn")
    pooled = pool_one(run["shared_map"].values, run["rois"].exact[300]).values
    alone = run_head(run["model"].weights, pooled[None]).logits[0]
    np.testing.assert_allclose(alone, run["scores"].logits[300], atol=1e-3)


def test_the_mask_follows_the_astronaut():
    run = run_on("mask-rcnn", data.astronaut())
    own = run["pasted"].owner == run["masks"].detections.best_on(ASTRONAUT)
    assert own[120, 225] and own[330, 180]  # Her face and her suit.
    assert not own[60, 60] and not own[60, 340]  # In her box, but the flag and the wall.


def test_the_mask_follows_the_motorcycle():
    run = motorcycle("mask-rcnn")
    own = run["pasted"].owner == run["masks"].detections.best_on(MOTORCYCLE)
    assert own[[200, 320, 370], [420, 190, 600]].all()  # The tank and both wheels.
    assert not own[[90, 435], [150, 430]].any()  # In its box, but the wall and the floor.


def test_rcnn_streams_its_scores_and_can_be_cancelled():
    whole, partials = motorcycle("rcnn"), []
    run = motorcycle("rcnn", cache=Cache())
    run["warps"]
    monitor = Monitor(lambda progress: (partials.append(progress.partial), monitor.cancelled.set()))
    with monitor.watching(), pytest.raises(Cancelled):
        run["features"]
    np.testing.assert_allclose(partials[0].scores, whole["scores"].scores[:16], atol=1e-4)


def test_proposals_get_the_papers_roles():
    run = motorcycle("rcnn")
    roles, overlaps = run["roles"], iou(run["warps"].boxes, MOTORCYCLE)
    np.testing.assert_array_equal(roles.svm_negative, overlaps < 0.3)
    np.testing.assert_array_equal(roles.teaches_regression, overlaps > 0.6)
    assert len(roles.batch_background) == 3 * len(roles.batch_positives) > 0


@pytest.mark.parametrize("shape", [(101, 77), (32, 32), (500, 1), (1, 1)])
@pytest.mark.parametrize("name", [*FAMILY, "sliding-cnn"])
def test_tiny_pictures(name, shape):
    small = {"short_side": 160} if name in FAMILY[1:] else {"max_proposals": 4}
    picture = data.camera()[: shape[0], : shape[1]].copy()
    run = run_on(name, picture, Detections.of([0, 0, 1, 1], 1), **small)
    assert all(run[step] is not None for step in run.method.step_names)
    assert all(len(run.events(step.name)) >= 0 for step in run.method.steps if step.events)
    assert explain(run, np.array([0, 0, 1, 1])).lost_at
    if min(shape) == 1:
        assert run.note()
        assert not len(run["result"].detections)
