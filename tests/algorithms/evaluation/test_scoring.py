import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import precision_recall_curve

from algorithms.boxes import Detections
from algorithms.evaluation.curves import METRICS, precision_recall
from algorithms.evaluation.evaluate import evaluate_results
from algorithms.evaluation.labels import pair_labels
from algorithms.evaluation.matching import Outcome, match
from algorithms.evaluation.mistakes import worst_mistakes
from algorithms.evaluation.scoring import Scorer
from algorithms.evaluation.thresholds import ThresholdScale
from algorithms.formats.coco_results import read_coco_results
from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Truth
from algorithms.pipeline import InputError

A, B, C = [0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]


def scored(detections, truth, metric="voc12", labels=("cat",)):
    scorer = Scorer(labels, metric)
    scorer.add(0, detections, truth)
    return scorer.scorecard()


def assert_equals_pycocotools(truth_file, results_file):
    results, truth = read_coco_results(results_file), COCO(str(truth_file))
    ours = evaluate_results(read_dataset(truth_file), results, "coco").card
    theirs = COCOeval(truth, truth.loadRes([dict(entry) for entry in results.entries]), "bbox")
    theirs.evaluate()
    theirs.accumulate()
    theirs.summarize()
    figures = [-1 if value is None else value for value in ours.coco_summary().values()]
    np.testing.assert_allclose(figures, theirs.stats, atol=1e-9, rtol=0)
    return ours


def test_coco_sample_equals_pycocotools(shared):
    folder = shared / "coco_boxes"
    files = folder / "sampled_gts_bbox_area.json", folder / "sampled_bbox_results.json"
    assert assert_equals_pycocotools(*files).map == pytest.approx(0.503647, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_generated_cases_equal_pycocotools(tmp_path, seed):
    """Coarse boxes and scores give ties of both, IoUs on the thresholds and areas on the limits."""
    random, images = np.random.default_rng(seed), [100, 9, 31, 4, 20]

    def entry():
        box = [*random.integers(0, 5, 2) * 16, *random.choice([16, 32, 64, 96, 128], 2)]
        ids = {"image_id": int(random.choice(images)), "category_id": int(random.integers(1, 4))}
        return ids | {"bbox": [int(value) for value in box]}

    objects = [entry() | {"id": at + 1, "iscrowd": int(random.random() < 0.15)} for at in range(60)]
    for each in objects:
        each["area"] = each["bbox"][2] * each["bbox"][3] * random.choice([1, 0.7])
    found = [entry() for _ in range(1600 if seed == 0 else 80)]
    for each in random.choice(objects, 100):
        near = (each["bbox"] + random.integers(-1, 2, 4) * 4).tolist()
        found.append({key: each[key] for key in ("image_id", "category_id")} | {"bbox": near})
    truth = {
        "info": {},
        "images": [{"id": image} for image in images],
        "categories": [{"id": at, "name": f"class {at}"} for at in range(1, 5)],
        "annotations": objects,
    }
    found = [each | {"score": round(random.random(), 1)} for each in found]
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "found.json").write_text(json.dumps(found))
    assert_equals_pycocotools(tmp_path / "truth.json", tmp_path / "found.json")


def test_the_curve_is_scikit_learns():
    random = np.random.default_rng(0)
    scores, hits = random.normal(size=200).round(1), random.integers(0, 2, 200)
    curve = precision_recall(scores, hits, hits.sum())
    precisions, recalls, thresholds = precision_recall_curve(hits, scores)
    points = [(curve.at(each).precision, curve.at(each).recall) for each in thresholds]
    np.testing.assert_allclose(points, np.c_[precisions, recalls][:-1])
    scale = ThresholdScale.of(curve, None)
    assert scale.nearest(*points[9][::-1]) == thresholds[9]
    assert curve.at(scale.best).f1 == max(curve.at(each).f1 for each in thresholds)


@pytest.mark.parametrize(
    "odd", [{"bbox": [0, 0, 9]}, {"bbox": [0, 0, 9, True]}, {"score": 1e999}, {"image_id": None}]
)
def test_one_bad_entry_among_plain_ones_is_named(tmp_path, odd):
    plain = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 0.5}
    (tmp_path / "found.json").write_text(json.dumps([plain, plain | odd]))
    with pytest.raises(InputError, match="entry 2"):
        read_coco_results(tmp_path / "found.json")


def test_voc_areas_by_hand():
    """Hit, false, hit of four objects: precision is 1 up to recall 1/4, and 2/3 up to 1/2."""
    curve = precision_recall(np.array([3, 2, 1]), np.array([1, 0, 1]), 4)
    assert curve.average_precision("voc12") == pytest.approx(1 / 4 + 2 / 3 / 4)
    assert curve.average_precision("voc07") == pytest.approx((3 + 3 * 2 / 3) / 11)


@pytest.mark.parametrize("metric", METRICS)
def test_nothing_detected_and_difficult_objects(metric):
    assert scored(Detections.of(), Truth.of([A], "cat"), metric).ap == {"cat": 0}
    truth = Truth.of([A, B], "cat", difficult=[False, True])
    detections = Detections.of([B, B, A], [0.9, 0.85, 0.8], "cat")
    assert scored(detections, truth, metric).map == pytest.approx(1)


def test_every_outcome():
    truth = Truth.of([A, B, [0, 50, 99, 99], C], "cat", [0, 1, 0, 0], crowd=[0, 0, 1, 0])
    boxes = [A, [0, 0, 10, 5], B, [5, 60, 15, 70], C]
    matching = match(Detections.of(boxes, [0.5, 0.9, 0.8, 0.7, 0.6], ["cat"] * 4 + ["dog"]), truth)
    names = [Outcome(each).name for each in matching.outcomes]
    assert names == ["DUPLICATE", "HIT", "IGNORED", "IGNORED", "FALSE_ALARM"]
    assert matching.missed.tolist() == [False, False, False, True]


def test_mistakes_by_kind_follow_the_threshold():
    truth = Truth.of([A, B, C], ["cat", "cat", "dog"])
    boxes = [A, A, [24, 0, 34, 10], C, [70, 70, 80, 80], B]
    card = scored(Detections.of(boxes, [9, 8, 7, 6, 5, 1], "cat"), truth)
    found = {kind: [each.score for each in of] for kind, of in worst_mistakes(card, 2).items()}
    expected = {"missed": 1, "background": 5, "poor box": 7, "duplicate": 8, "wrong label": 6}
    assert found == {kind: [score] for kind, score in expected.items()} | {"both": []}
    assert len(worst_mistakes(card, 1)["missed"]) == 0


@pytest.mark.parametrize(
    ("model", "data", "pairs"),
    [
        (["object"], ["mug"], {"object": "mug"}),
        (["face"], ["0"], {"face": "0"}),
        (["face"], ["car"], {}),
        (["person", "tv"], ["Person", "tvmonitor", "dog"], {"person": "Person", "tv": "tvmonitor"}),
    ],
)
def test_labels_are_paired(model, data, pairs):
    assert pair_labels(model, data) == pairs
