"""The shipped heads, on the real backbone."""

import numpy as np
import pytest

from algorithms.boxes import Detections, iou
from algorithms.boxes.anchors import BACKGROUND, IGNORED, match_anchors
from algorithms.debugging.explain import explain
from algorithms.formats.folders import RESOURCES
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES, sample_truth
from algorithms.one_stage.retinanet.focal import loss_map
from algorithms.one_stage.yolo.clusters import cluster_shapes
from algorithms.one_stage.yolo.stages import work_out
from algorithms.pipeline import Cache, InputError, Run
from algorithms.registry import get_method

METHODS = ("yolo", "ssd", "retinanet")
MOTORBIKE = np.array([98, 70, 690, 454])
WALKER = np.array([402, 272, 461, 416])


@pytest.fixture(scope="module")
def runs(backbone_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_WEIGHTS", str(backbone_folder))
        found = {}
        for name, sample in zip(METHODS, ("motorcycle", "crossing", "crossing"), strict=True):
            sources = {"picture": read_picture(SAMPLES[sample].path)}
            if name != "yolo":
                truth = sample_truth(SAMPLES[sample].path)
                sources["truth"] = Detections.of(truth.boxes, 1, truth.labels)[~truth.ignored]
            found[name] = Run(get_method(name), sources, cache=Cache(0))
            found[name]["result"]
    return found


@pytest.mark.parametrize("method", METHODS)
def test_it_finds_the_object_and_explains_its_loss(runs, method):
    run, (box, label) = (
        runs[method],
        (MOTORBIKE, "motorbike") if method == "yolo" else (WALKER, "person"),
    )
    found = run["result"].detections
    best = found.best_on(box)
    assert found.labels[best] == label and iou(found.boxes[best], box) > 0.6

    strict = run.changed({"score_threshold": 1})
    lost = explain(strict, box)
    assert lost.lost_at == "threshold" and label in lost.reason
    fixed = strict.changed(lost.trail["threshold"].suggestions[0])
    assert fixed.is_ready("tensor" if method == "yolo" else "predictions")
    assert explain(fixed, box).found
    assert explain(run, np.array([5, 5, 7, 7])).lost_at in ("classes", "predictions")


def test_a_box_that_the_cap_cuts_off_is_explained(runs):
    run = runs["ssd"].changed({"max_candidates": 1})
    last = runs["ssd"]["result"].detections.boxes[-1]
    report = explain(run, last).trail["threshold"]
    assert report.parameters == ("max_candidates",)
    assert explain(run.changed(report.suggestions[0]), last).found


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (500, 1), (32, 32), (101, 77)])
def test_tiny_and_grey_pictures(runs, backbones, method, shape):
    small = {"side": 32} if method == "yolo" else {"short_side": 160}
    run = runs[method].changed(small, {"picture": np.full(shape, 90, np.uint8)})
    assert all(run[step] is not None for step in run.method.step_names)
    assert not len(run["result"].detections) and bool(run.note()) == (shape[1] == 1)


def test_yolo_has_the_shape_of_v2(runs):
    run = runs["yolo"]
    assert run["grid"].image.shape == (416, 416, 3) and run.settings["score_threshold"] == 0.43
    assert run["grid"].anchors.on_level(run["tensor"].numbers, 0).shape == (13, 13, 5, 25)
    for index in (0, 431, 844):
        working = work_out(run["grid"], run["tensor"], index)
        in_cells = run["decode"].boxes[index] * run["grid"].anchors.to_network / 32
        half = working.size / 2
        assert in_cells == pytest.approx(
            np.r_[working.centre - half, working.centre + half], abs=1e-3
        )


def test_k_means_ends_at_yolos_anchors(runs):
    clustering, level = runs["yolo"]["anchors"].clustering, runs["yolo"]["grid"].anchors.levels[0]
    assert clustering.centres[-1] * 416 == pytest.approx(level.shapes, abs=0.01)
    assert np.array_equal(clustering.members[-1], clustering.members[-2])
    assert clustering.mean_iou[-1] > max(clustering.mean_iou[0], 0.58)


def test_k_means_finds_planted_shapes_and_survives_too_few_boxes():
    planted = np.array([[0.1, 0.1], [0.8, 0.5]])
    shapes = planted.repeat(50, axis=0) * np.random.default_rng(0).uniform(0.9, 1.1, (100, 2))
    assert cluster_shapes(shapes, 2).centres[-1] == pytest.approx(planted, rel=0.03)
    assert cluster_shapes(planted, 5).mean_iou[-1] == 1


def test_anchors_are_matched_by_overlap_and_no_object_goes_without():
    anchors = np.array([[0, 0, 10, 10], [0, 0, 10, 22], [0, 0, 10, 40], [50, 50, 90, 90]], float)
    matched, _ = match_anchors(anchors, np.array([[0, 0, 10, 10], [60, 60, 62, 62]]), 0.5, 0.4)
    assert matched.tolist() == [0, IGNORED, BACKGROUND, 1]


def test_a_larger_object_falls_to_a_coarser_map(runs):
    truth = Detections.of([[100, 100, 140, 140], [250, 50, 650, 450]], 1, "person")
    for method in ("ssd", "retinanet"):
        run = runs[method].changed(sources={"truth": truth})
        levels = [
            run["anchors"].level_of(np.flatnonzero(run["matching"].matched == i)) for i in (0, 1)
        ]
        assert levels[0].max() < levels[1].min() and run.is_ready("result")


def test_ssd_takes_the_three_hardest_negatives_for_each_positive(runs):
    mining, matching = runs["ssd"]["mining"], runs["ssd"]["matching"]
    assert mining.count == 3 * len(matching.positives) > 0
    background = 1 - runs["ssd"]["predictions"].scores.sum(axis=1)
    assert mining.losses[mining.ranked] == pytest.approx(
        np.sort(-np.log(background[matching.negatives]))[::-1], abs=1e-6
    )


def test_gamma_takes_the_loss_away_from_easy_negatives(runs):
    run = runs["retinanet"]
    plain, focal, harsh = (run.changed({"gamma": gamma})["focal"] for gamma in (0, 2, 5))
    assert plain.shares == pytest.approx(focal.plain_shares)
    assert plain.shares[0] > 0.25 and harsh.shares[0] < focal.shares[0] < plain.shares[0] / 20
    assert focal.counts[0] > 0.95 * len(focal.losses)
    assert loss_map(run["anchors"], focal.losses).sum() == pytest.approx(1)


def test_the_pyramid_adds_the_level_above_and_small_objects_need_it(runs, backbones):
    run = runs["retinanet"]
    p3, p4 = run["pyramid"].merges
    assert np.array_equal(p3.merged, p3.lateral + p3.top_down)
    assert p3.top_down[::2, ::2] == pytest.approx(p4.merged, abs=1e-4)
    assert len(run.changed({"top_down": False})["result"].detections) < len(
        run["result"].detections
    )
    assert run["scales"].passes == pytest.approx(16 + 4 + 1 + 1 / 4 + 1 / 16)
    assert (
        max(each.max() for each in run["scales"].ssd_maps)
        == runs["ssd"]["predictions"].scores.max()
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_truncated_or_foreign_head_is_refused(tmp_path, method):
    short = tmp_path / "short.npz"
    short.write_bytes((RESOURCES / "models" / f"{method}-voc.npz").read_bytes()[:50_000])
    with pytest.raises(InputError, match="damaged"):
        get_method(method).models.load(str(short))
    other = "ssd" if method == "yolo" else "yolo"
    with pytest.raises(InputError, match=f"a model for {other}"):
        get_method(method).models.load(str(RESOURCES / "models" / f"{other}-voc.npz"))
