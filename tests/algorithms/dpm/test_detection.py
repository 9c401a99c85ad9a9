from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.signal import correlate as scipy_correlate
from scipy.signal import fftconvolve
from skimage import data
from sklearn.decomposition import PCA

from algorithms.boxes import iou
from algorithms.dpm.anatomy import Window, dissect
from algorithms.dpm.cell import normalised_cells, principal_components
from algorithms.dpm.features import colour_planes, gradient_field, resized
from algorithms.dpm.files import read_model
from algorithms.dpm.method import METHOD
from algorithms.dpm.model import mirror
from algorithms.dpm.responses import Bank, correlate
from algorithms.pipeline import Cache, Run, SettingsConflict, progress
from algorithms.pipeline.picture import Input

SMALL = np.ascontiguousarray(data.astronaut()[:384:3, :480:3])  # 160x128
EVERYTHING = {"score_threshold": -2, "scale_factor": 1.26}


def start(picture, model, **settings):
    return Run(METHOD, {"picture": picture, "model": model}, settings, Cache())


def past_input(floats, model, **settings):
    """Floats have no ties between gradients, but the input step takes only 8-bit pictures."""
    prepared = Input(floats.copy(), np.eye(3), floats.shape[1::-1], False, np.zeros(4))
    return Run(METHOD, {"input": prepared, "model": model}, settings, Cache())


@pytest.fixture(scope="module")
def run(random_model):
    return start(SMALL, random_model, **EVERYTHING)


@pytest.mark.parametrize(("degrees", "expected"), [(0, 0), (40, 2), (178, 9), (-20, 17), (-5, 0)])
def test_a_ramp_votes_for_the_nearest_direction(degrees, expected):
    y, x = np.indices((9, 9))
    ramp = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    magnitude, direction = gradient_field(colour_planes(np.dstack([-ramp / 2, ramp, ramp * 0])))
    assert (direction[1:-1, 1:-1] == expected).all()
    np.testing.assert_allclose(magnitude[1:-1, 1:-1], 2, rtol=1e-5)


@pytest.mark.parametrize("level", [0, 2, 4, 7])
def test_the_features_equal_the_plain_sums(run, level):
    plain = normalised_cells(SMALL, run["pyramid"], level).values()
    inner = run["features"].levels[level].window(np.array([1, 1]), plain.shape[1::-1])
    np.testing.assert_allclose(inner[..., :31], plain, atol=1e-6)
    outside = run["features"].levels[level].cells[31]
    assert not inner[..., 31].any() and (outside == 0).sum() == plain[..., 0].size


def test_mirroring_the_picture_mirrors_the_features(random_model):
    noise = np.random.default_rng(0).uniform(0, 255, (64, 80, 3)).astype(np.float32)
    straight, flipped = (
        np.moveaxis(past_input(picture, random_model)["features"].levels[0].cells, 0, -1)
        for picture in (noise, noise[:, ::-1])
    )
    np.testing.assert_allclose(mirror(straight), flipped, atol=1e-5)


def test_a_mirrored_component_predicts_the_mirrored_box(random_model):
    noise = np.random.default_rng(0).uniform(0, 255, (40, 80, 3)).astype(np.float32)
    straight, flipped = (
        past_input(picture, random_model, score_threshold=-2)["boxes"].detections[:1]
        for picture in (noise, noise[:, ::-1])
    )
    x0, y0, x1, y1 = straight.boxes[0]
    np.testing.assert_allclose(flipped.boxes[0], [80 - x1, y0, 80 - x0, y1], atol=1e-6)


def test_pca_is_scikit_learns_and_eleven_components_suffice(run):
    cells = normalised_cells(SMALL, run["pyramid"], 0)
    ours, theirs = principal_components(cells), PCA().fit(cells.unsigned.reshape(-1, 36))
    np.testing.assert_allclose(ours.explained, theirs.explained_variance_ratio_.cumsum(), atol=1e-4)
    assert abs(ours.vectors[0].ravel() @ theirs.components_[0]) == pytest.approx(1, abs=1e-4)
    assert ours.explained[10] > 0.9 and 0.9 < ours.in_sums <= ours.explained[11]
    assert principal_components(normalised_cells(SMALL * 0, run["pyramid"], 0)) is None


@pytest.mark.parametrize("shape", [(3, 4), (5, 9), (21, 37)])
def test_responses_are_scipys_correlation(shape):
    rng = np.random.default_rng(0)
    cells = rng.random((32, *shape), np.float32)
    cells[31] = 0
    filters = list(rng.normal(size=(7, 3, 4, 32)))
    expected = [scipy_correlate(cells, np.moveaxis(each, -1, 0), "valid")[0] for each in filters]
    np.testing.assert_allclose(correlate(cells, Bank.of(filters)), expected, atol=1e-4)


@pytest.mark.parametrize("size", [(1, 1), (6, 6), (7, 2), (15, 5)])
def test_tall_filters_on_a_padded_map_are_scipys_correlation_too(size):
    rng = np.random.default_rng(0)
    cells = np.pad(rng.random((32, 31, 50), np.float32) * 0.4, ((0, 0), (17, 4), (8, 9)))
    cells[31] = ~cells.any(axis=0)
    filters = list(rng.normal(scale=0.1, size=(2, *size, 32)))
    expected = [fftconvolve(cells, np.flip(np.moveaxis(f, -1, 0)), "valid")[0] for f in filters]
    np.testing.assert_allclose(correlate(cells, Bank.of(filters)), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_shrinking_is_opencvs(seed):
    rng = np.random.default_rng(seed)
    planes = rng.integers(0, 256, (3, *rng.integers(4, 90, 2))).astype(np.float32)
    size = tuple(round(side / rng.uniform(1, 3)) for side in planes.shape[:0:-1])
    expected = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes]
    np.testing.assert_allclose(resized(planes, size), expected, atol=1e-4)


@pytest.mark.parametrize("stiffness", [0.05, 1, 30])
def test_the_terms_add_up_to_every_candidates_score(run, stiffness):
    changed = run.changed({"stiffness": stiffness})
    kept = changed["parts"]
    assert len(kept.windows) > 500
    for window, score, boxes in zip(
        kept.windows, kept.detections.scores, kept.filter_boxes, strict=True
    ):
        anatomy = dissect(changed, Window(*window))
        assert anatomy.score == pytest.approx(score, abs=1e-4)
        assert (anatomy.part_boxes == boxes[1:]).all()


def test_no_move_of_a_part_beats_its_optimum(run):
    anatomy = dissect(run, Window(*run["parts"].windows[0]))
    for point in np.random.default_rng(0).uniform(-200, 400, (300, 2)):
        assert anatomy.moved(1, point).score <= anatomy.score + 1e-5
    home = anatomy.part_boxes[1].reshape(2, 2).mean(axis=0)
    assert anatomy.moved(1, home).score == pytest.approx(anatomy.score, abs=1e-5)


def test_stiffness_recomputes_no_convolution_and_ends_rigid(run):
    responses = run["responses"]
    rigid = run.changed({"stiffness": 1000})
    assert rigid["responses"] is responses
    anatomy = dissect(rigid, Window(*rigid["parts"].windows[0]))
    assert (anatomy.placements == anatomy.anchors).all()


def test_threads_do_not_matter(run, random_model, monkeypatch):
    expected = run["result"].detections
    monkeypatch.setattr(progress, "THREADS", 1)
    alone = start(SMALL, random_model, **EVERYTHING)["result"].detections
    assert (alone.boxes == expected.boxes).all() and (alone.scores == expected.scores).all()


def test_max_proposals_keeps_the_best(run):
    capped = run.changed({"max_proposals": 7})["parts"]
    assert (capped.detections.scores == run["parts"].detections.scores[:7]).all()


def test_events_are_the_scores(run):
    for step in ("scores", "parts"):
        log = METHOD.step(step).events(run)
        for index in (0, len(log) // 2, len(log) - 1):
            event = log[index]
            assert dissect(run, Window(**event.focus)).score == pytest.approx(event.score, abs=1e-4)


@pytest.mark.parametrize("shape", [(32, 32), (1, 500), (500, 1), (1, 1)])
def test_a_picture_smaller_than_the_roots_says_so(random_model, shape):
    tiny = start(np.zeros(shape, np.uint8), random_model)
    assert len(tiny["result"].detections) == 0
    assert "no root filter fits" in tiny.note()
    assert not METHOD.step("pyramid").report(tiny, np.array([0.0, 0, 1, 1])).survived


@pytest.mark.parametrize("shape", [(32, 48), (33, 900), (900, 33), (101, 77)])
@pytest.mark.parametrize("use_parts", [True, False])
def test_pictures_that_barely_fit(random_model, shape, use_parts):
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    model = replace(random_model, extra_octave=shape[0] == 101)
    found = start(picture, model, use_parts=use_parts, **EVERYTHING)["result"].detections
    assert len(found) and np.isfinite(found.scores).all()


def test_a_pyramid_too_large_for_memory_is_refused(random_model):
    with pytest.raises(SettingsConflict, match="million cells"):
        start(np.zeros((5000, 6000), np.uint8), random_model, max_side=0)["pyramid"]


def test_the_published_person_model(shared):
    model = read_model(shared / "dpm/voc-release5/VOC2007/person_final.mat")
    found = start(data.astronaut(), model)["result"].detections
    assert (found.labels[0], found.scores[0]) == ("person", pytest.approx(0.72, abs=0.01))
    np.testing.assert_allclose(found.boxes[0], [48, 38, 317, 510], atol=1)
    assert start(data.camera(), model)["result"].detections.scores[0] == pytest.approx(
        0.28, abs=0.01
    )


def test_our_default_model_finds_people():
    found = Run(METHOD, {"picture": data.camera()})["result"].detections
    assert found.labels[0] == "person"
    assert iou(found.boxes[0], np.array([0, 62, 330, 512])) > 0.5
