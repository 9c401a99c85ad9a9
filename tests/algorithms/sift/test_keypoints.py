import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree
from skimage import data

from algorithms.pipeline import Cache, Run, named_arrays, progress
from algorithms.pipeline.arrays import size_in_bytes
from algorithms.sift import keypoints, patches
from algorithms.sift.blur import blur, blur_patch, gaussian_weights, room_for
from algorithms.sift.keypoints import derivatives, neighbourhoods, peak_offsets
from algorithms.sift.method import METHOD

PICTURE = data.camera()[60:261, 150:383]
RUN = Run(METHOD, {"picture": PICTURE})


@pytest.mark.parametrize("shape", [(65, 65), (66, 3100), (700, 129), (20, 300)])
@pytest.mark.parametrize("sigma", [0.1, 1.23, 3.09, 15.9, 30])
def test_the_blur_is_opencvs(shape, sigma):
    noise = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    blur(noise, sigma, ours := np.empty_like(noise))
    np.testing.assert_allclose(ours, cv2.GaussianBlur(noise, (0, 0), sigma), atol=1e-3)


@pytest.mark.parametrize("shape", [(11, 12), (40, 150)])
def test_a_patch_of_the_blur_has_the_very_values_of_the_whole(shape):
    noise = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    blur(noise, 3.09, whole := np.empty_like(noise))
    weights, patch = gaussian_weights(3.09), np.empty((3, 3), np.float32)
    for top, left in np.ndindex(shape[0] - 2, shape[1] - 2):
        blur_patch(noise, weights, top, left, patch, room_for(weights, 3))
        assert np.array_equal(patch, whole[top : top + 3, left : left + 3])


def test_layers_that_are_not_kept_read_as_arrays_and_weigh_nothing():
    octave, differences = RUN["octaves"].images[0], RUN["differences"].images[0]
    whole = named_arrays(RUN["octaves"])["images.0"]
    assert whole.shape == (6, 402, 466)
    np.testing.assert_allclose(whole[5], cv2.GaussianBlur(whole[4], (0, 0), 3.09), atol=0.01)
    expected = np.diff(whole, axis=0)
    for index in (-1, np.s_[1:, 7, 8], np.s_[4, ::2, 5:9], np.s_[[0, 4], [3, 9]], np.s_[..., 3]):
        assert np.array_equal(differences[index], expected[index])
    assert np.array_equal(octave.kept, whole[:5])
    assert size_in_bytes((octave, differences)) == size_in_bytes(octave.kept)


def blob(x=40.3, y=35.6, sigma=4.0, height=120, stretch=1):
    rows, cols = np.mgrid[:80, :90]
    bell = np.exp(-(((cols - x) / stretch) ** 2 + (rows - y) ** 2) / (2 * sigma**2))
    return np.rint(60 + height * bell).astype(np.uint8)


@pytest.mark.parametrize(
    ("picture", "settings", "theirs"),
    [
        (PICTURE, {}, {}),
        (cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY), {}, {}),
        (
            PICTURE,
            {"layers": 5, "base_sigma": 1.3, "contrast_threshold": 0.08, "edge_threshold": 6},
            {"nOctaveLayers": 5, "sigma": 1.3, "contrastThreshold": 0.08, "edgeThreshold": 6},
        ),
    ],
)
def test_keypoints_and_descriptors_equal_opencvs(picture, settings, theirs):
    reference = cv2.SIFT_create(**theirs, enable_precise_upscale=True)
    found, vectors = reference.detectAndCompute(picture, None)
    ours = Run(METHOD, {"picture": picture}, settings)["descriptors"]
    frames = np.c_[ours.points.xy, 2 * ours.points.sigmas, ours.angles]
    distance, twin = KDTree(frames).query([(*k.pt, k.size, np.radians(k.angle)) for k in found])
    assert len(frames) == pytest.approx(len(found), rel=0.01)
    assert (distance < 0.02).mean() > 0.99
    assert (np.abs(512 * ours.vectors[twin] - vectors).max(axis=1) < 1.5).mean() > 0.98


def test_extrema_equal_those_of_a_maximum_filter():
    stack, samples = RUN["differences"].images[1], RUN["extrema"].points.samples
    peaks = (stack == ndimage.maximum_filter(stack, 3)) & (stack > keypoints.NOISE_FLOOR)
    peaks |= (stack == ndimage.minimum_filter(stack, 3)) & (stack < -keypoints.NOISE_FLOOR)
    expected = np.argwhere(peaks[1:-1, 5:-5, 5:-5]) + np.array([1, 5, 5])
    assert np.array_equal(samples[samples[:, 0] == 1, 1:], expected)


@pytest.mark.parametrize("upscale", [True, False])
def test_a_blob_is_placed_between_pixels_and_at_its_size(upscale):
    points = Run(METHOD, {"picture": blob()}, {"upscale": upscale})["filtering"].points
    assert len(points) == 1
    assert points.xy[0] == pytest.approx([40.3, 35.6], abs=0.1)
    assert points.sigmas[0] == pytest.approx(4 / 2 ** (1 / 6), rel=0.05)  # The lower of two blurs.


def test_the_plain_histograms_agree_with_the_kernels():
    octaves, oriented, described = RUN["octaves"], RUN["orientation"], RUN["descriptors"]
    gaps = []
    for index, owner in enumerate(oriented.owners):
        votes = patches.descriptor_histogram(
            octaves, oriented.points, index, oriented.angles[index]
        )
        assert np.allclose(
            votes.ravel() / np.linalg.norm(votes), described.unclipped[index], atol=1e-4
        )
        plain = patches.orientation_histogram(
            patches.orientation_patch(octaves, oriented.points, index)
        )
        gaps.append(np.abs(plain - oriented.histograms[owner]).max() / plain.max())
    assert (
        np.percentile(gaps, 85) < 1e-4
    )  # A gradient on the line between two bins may go either way.
    assert max(gaps) < 0.05


def test_the_turned_patch_of_a_turned_picture_is_the_same():
    turned = Run(METHOD, {"picture": np.rot90(PICTURE, -1).copy()})
    first, second = RUN["descriptors"], turned["descriptors"]
    likeness = first.vectors @ second.vectors.T
    ours, theirs = np.unravel_index(likeness.argmax(), likeness.shape)
    assert (second.angles[theirs] - first.angles[ours]) % (2 * np.pi) == pytest.approx(
        np.pi / 2, abs=0.01
    )
    one = patches.turned_patch(PICTURE, first, ours)
    other = patches.turned_patch(turned["input"].image, second, theirs)
    assert cv2.absdiff(one, other).mean() < 1


def test_threads_do_not_change_the_descriptors(monkeypatch):
    vectors = []
    for threads in (1, 5):
        monkeypatch.setattr(progress, "THREADS", threads)
        vectors.append(Run(METHOD, {"picture": PICTURE}, cache=Cache())["descriptors"].vectors)
    assert np.array_equal(*vectors)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (6, 6), (32, 32), (101, 77)])
@pytest.mark.parametrize("levels", [1, 256])
def test_tiny_and_even_pictures_run_every_step(shape, levels):
    run = Run(METHOD, {"picture": np.random.default_rng(0).integers(0, levels, shape, np.uint8)})
    for step in METHOD.steps:
        run[step.name]
        assert not step.report or step.report(run, np.array([0.0, 0, 5, 5])).reason
    assert bool(run.note()) == (len(run["result"].detections) == 0)
    assert ("too small" in run.note()) == (min(shape) < 6)
    assert bool(run.note("ransac")) == (run["ransac"].homography is None)


@pytest.mark.parametrize(
    ("picture", "box", "words"),
    [
        (blob(height=16), (35, 31, 46, 41), "contrast of"),
        (blob(sigma=2.5, stretch=5), (36, 31, 46, 41), "on an edge"),
    ],
)
def test_a_dropped_blob_is_explained_and_the_suggestion_keeps_it(picture, box, words):
    run, box = Run(METHOD, {"picture": picture}), np.array(box, float)
    reports = [step.report(run, box) for step in METHOD.steps if step.report]
    assert [report.survived for report in reports] == [True, True, False]
    assert words in reports[-1].reason
    assert run["result"].detections.best_on(box) is None
    assert run.changed(reports[-1].suggestions[0])["result"].detections.best_on(box) is not None


def test_a_whole_object_is_no_keypoint():
    report = METHOD.step("extrema").report(RUN, np.array([0.0, 0, 233, 201]))
    assert not report.survived
    assert f"holds {len(RUN['descriptors'].points)} keypoints" in report.reason


def test_the_compiled_fit_agrees_with_the_plain_one():
    refined = RUN["refinement"]
    gradients, hessians = derivatives(neighbourhoods(RUN["differences"], refined.points.samples))
    np.testing.assert_array_equal(refined.gradients, gradients)
    np.testing.assert_array_equal(refined.hessians, hessians)
    np.testing.assert_allclose(refined.offsets, peak_offsets(gradients, hessians), 1e-6, 1e-9)
