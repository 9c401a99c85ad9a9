"""The stages of YOLOv1 and v3, on their shipped models and on tensors made by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from algorithms.boxes import Detections, iou
from algorithms.debugging.explain import explain
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.networks.heads import write_head
from algorithms.one_stage.yolo.stages import work_out
from algorithms.one_stage.yolov1.loss import assign_objects, five_terms
from algorithms.one_stage.yolov1.stages import Tensor, decode_cells
from algorithms.pipeline import Cache, InputError, Run
from algorithms.registry import get_method

METHODS = ("yolov1", "yolov3")
DOG = np.array([128, 224, 314, 540])
CAR = np.array([470, 78, 690, 170])


@pytest.fixture(scope="module")
def runs(backbone_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETSCOPE_WEIGHTS", str(backbone_folder))
        picture = read_picture(SAMPLES["dog"].path)
        found = {m: Run(get_method(m), {"picture": picture}, cache=Cache(0)) for m in METHODS}
        for run in found.values():
            run["result"]
    return found


WIDE_BOX = pytest.mark.xfail(
    reason="the models' box for the dog takes in the bicycle", raises=AssertionError, strict=True
)


@pytest.mark.parametrize(("label", "box"), [pytest.param("dog", DOG, marks=WIDE_BOX), ("car", CAR)])
@pytest.mark.parametrize("method", METHODS)
def test_it_finds_an_object_and_explains_its_loss(runs, method, label, box):
    found = runs[method]["result"].detections
    assert iou(found.boxes[found.labels == label], box).max(initial=0) > 0.5
    strict = runs[method].changed({"score_threshold": 1})
    lost = explain(strict, box)
    assert lost.lost_at == "threshold"
    fixed = strict.changed(lost.trail["threshold"].suggestions[0])
    assert fixed.is_ready("tensor") and explain(fixed, box).found


def test_v1_has_the_papers_tensor_and_one_set_of_classes_a_cell(runs):
    run = runs["yolov1"]
    numbers = run["tensor"].numbers
    assert run["grid"].image.shape == (448, 448, 3) and numbers.shape == (7, 7, 30)
    assert numbers.min() >= 0 and numbers.max() <= 1 + 1e-6
    first, second = run["classes"].scores.reshape(7, 7, 2, 20)[4, 2]
    assert first == pytest.approx(numbers[4, 2, 4] * numbers[4, 2, 10:])
    assert second == pytest.approx(numbers[4, 2, 9] * numbers[4, 2, 10:])


def test_v1_names_the_cell_of_an_object_that_it_misses(runs):
    lost = explain(runs["yolov1"], np.array([230, 340, 240, 350]))
    assert lost.lost_at == "classes" and "row 5, column 3, answers for one object" in lost.reason


def test_v1s_five_terms_on_a_tensor_made_by_hand(runs):
    """The picture is 768 x 576. A dog and a smaller cat have their centres in its middle cell."""
    run, middle = runs["yolov1"], 24
    boxes, classes = np.zeros((49, 2, 5)), np.zeros((49, 20))
    boxes[middle] = [0.5, 0.5, 0.1, 0.1, 0.2], [0.6, 0.3, 0.5, 0.4, 0.9]
    boxes[0, 0, 4] = 0.4
    labels = run["classes"].labels
    classes[middle, [labels.index("dog"), labels.index("cat")]] = 0.7, 0.3
    tensor = Tensor(np.zeros((7, 7, 30)), boxes, classes)
    truth = Detections.of([[370, 280, 410, 310], [288, 216, 480, 360]], 1, ["cat", "dog"])
    decoded = decode_cells(run["grid"], tensor)
    responsible = assign_objects(run["input"], truth, run["grid"], decoded, run["classes"])
    assert responsible.cells.tolist() == [middle] * 2
    assert responsible.learnt.tolist() == [False, True] and responsible.boxes[1] == 2 * middle + 1

    x, y, width, height = 3.6 * 768 / 7, 3.3 * 576 / 7, 0.25 * 768, 0.16 * 576
    box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
    wanted = [
        5 * (0.1**2 + 0.2**2),
        5 * 0.1**2,
        (0.9 - iou(box, truth.boxes[1])) ** 2,
        0.5 * (0.2**2 + 0.4**2),
        0.3**2 + 0.3**2,
    ]
    assert five_terms(run["grid"], tensor, responsible).terms == pytest.approx(wanted)


def test_v3_has_three_grids_nine_anchors_and_a_sigmoid_for_each_class(runs):
    run = runs["yolov3"]
    levels, side = run["grid"].anchors.levels, len(run["grid"].image)
    assert [level.shape for level in levels] == [(side // s, side // s, 3) for s in (8, 16, 32)]
    shapes = np.vstack([level.shapes for level in levels])
    assert run["anchors"].clustering.centres[-1] * side == pytest.approx(shapes, abs=0.01)
    assert (np.diff(shapes.prod(axis=1)) > 0).all()
    logits = run["tensor"].numbers[:, 5:]
    assert np.allclose(run["classes"].given_object, expit(logits), atol=1e-6)
    for route, level in zip(run["route"].routes, levels, strict=False):
        assert route.joined().shape[:2] == level.shape[:2]
    for level, start in zip(levels, run["grid"].anchors.starts, strict=False):
        working = work_out(run["grid"], run["tensor"], start + 100)
        box = run["decode"].boxes[start + 100] * run["grid"].anchors.to_network / level.stride
        assert (box[:2] + box[2:]) / 2 == pytest.approx(working.centre, abs=1e-3)


def test_v3s_coarser_grids_find_the_larger_boxes(runs):
    run = runs["yolov3"].changed({"score_threshold": 0.02})
    finders = run["sizes"]
    medians = [np.median(finders.sizes[finders.levels == level]) for level in range(3)]
    assert medians == sorted(medians) and finders.kept.sum() == len(run["nms"].kept)


def test_a_head_with_a_wrong_side_is_refused(runs, backbones, tmp_path):
    head = runs["yolov3"]["model"]
    write_head(replace(head, weights=head.weights | {"side": np.array([33])}), tmp_path / "a.npz")
    with pytest.raises(InputError, match="its side is wrong"):
        get_method("yolov3").models.read(tmp_path / "a.npz")
