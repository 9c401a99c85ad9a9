import cv2
import numpy as np
import pytest
from skimage import data, feature

from algorithms.hog.blocks import explain_block, in_opencv_order, window_descriptor
from algorithms.hog.cells import cell_histograms, pixel_vote
from algorithms.hog.gradients import (
    OPERATORS,
    GradientRule,
    brightness,
    image_gradients,
    operator_weights,
    plain_gradients,
    subtracted_values,
)
from algorithms.hog.method import METHOD
from algorithms.pipeline import Run

PICTURES = {
    "colour": data.astronaut()[40:168, 180:244],
    "grey": data.camera()[100:228, 200:264],
    "noise": np.random.default_rng(0).integers(0, 256, (128, 64, 3), np.uint8),
    "ties": np.random.default_rng(1).integers(0, 3, (128, 64, 3), np.uint8) * 100,
}
HARD = {"interpolate_bins": False, "interpolate_cells": False}


def run_on(name, **settings):
    return Run(METHOD, {"picture": PICTURES[name]}, settings)


def as_opencv_reads(name):
    """Its pictures are BGR, and the order decides between channels with equal gradients."""
    picture = PICTURES[name]
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)


def ramp(degrees):
    rows, cols = np.indices((34, 34))
    angle = np.radians(degrees)
    plane = np.cos(angle).round(12) * cols + np.sin(angle).round(12) * rows
    return plain_gradients([plane.astype(np.float32)], GradientRule())


@pytest.mark.parametrize("name", PICTURES)
def test_descriptor_is_opencvs(name):
    descriptor = window_descriptor(run_on(name)["blocks"])
    assert descriptor.shape == (15, 7, 2, 2, 9)
    theirs = cv2.HOGDescriptor().compute(as_opencv_reads(name))
    np.testing.assert_allclose(in_opencv_order(descriptor), theirs, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("cell", "block", "bins", "signed"), [(4, 3, 6, False), (16, 1, 18, True), (8, 4, 12, True)]
)
def test_other_layouts_are_opencvs(cell, block, bins, signed):
    run = run_on("colour", cell_size=cell, block_size=block, bins=bins, signed=signed)
    sizes = (64, 128), (cell * block,) * 2, (cell, cell), (cell, cell)
    hog = cv2.HOGDescriptor(*sizes, bins, _gammaCorrection=True, _signedGradient=signed)
    ours = in_opencv_order(window_descriptor(run["blocks"]))
    np.testing.assert_allclose(ours, hog.compute(as_opencv_reads("colour")), atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", ["colour", "grey"])
@pytest.mark.parametrize("norm", ["L1", "L1-sqrt", "L2", "L2-Hys"])
@pytest.mark.parametrize(("cell", "block", "bins"), [(8, 2, 9), (7, 3, 8)])
def test_textbook_preset_is_scikit_images(name, norm, cell, block, bins):
    layout = {"cell_size": cell, "block_size": block, "bins": bins, "norm": norm}
    ours = run_on(name, **METHOD.presets["textbook"], **layout)["blocks"].values
    axis = -1 if name == "colour" else None
    theirs = feature.hog(
        PICTURES[name], bins, (cell, cell), (block, block), norm, channel_axis=axis
    )
    np.testing.assert_allclose(ours.ravel(), theirs, atol=1e-5, rtol=0)


@pytest.mark.parametrize("operator", OPERATORS)
def test_gradients_are_the_operators_mask_and_the_plain_version(operator):
    grey, mask = PICTURES["grey"], operator_weights(operator)
    gradients = image_gradients(grey, operator=operator, gamma=1)
    np.testing.assert_allclose(gradients.dx, cv2.filter2D(grey, cv2.CV_32F, mask), atol=1e-4)
    np.testing.assert_allclose(gradients.dy, cv2.filter2D(grey, cv2.CV_32F, mask.T), atol=1e-4)
    fast = image_gradients(PICTURES["ties"], operator=operator)
    plain = plain_gradients(brightness(PICTURES["ties"], fast.rule), fast.rule)
    for field in ("dx", "dy", "magnitude", "orientation"):
        np.testing.assert_array_equal(getattr(fast, field), getattr(plain, field))


@pytest.mark.parametrize(("degrees", "bins", "expected"), [(178, 8, 7), (180, 9, 0), (358, 8, 7)])
def test_hard_bins_wrap(degrees, bins, expected):
    histograms = cell_histograms(ramp(degrees), bins=bins, **HARD).histograms
    np.testing.assert_allclose(histograms[..., expected], 2 * 64, rtol=1e-4)
    assert not np.delete(histograms, expected, axis=-1).any()


def test_a_vote_near_180_is_split_between_the_last_bin_and_the_first():
    gradients = ramp(175)
    vote = pixel_vote(gradients, cell_histograms(gradients), 10, 10)
    assert vote.bins == (8, 0)
    assert vote.wraps
    assert vote.shares == pytest.approx((0.75, 0.25), abs=1e-3)


@pytest.mark.parametrize("settings", [{}, HARD, {"signed": True, "cell_size": 5, "bins": 7}])
def test_pixels_votes_add_up_to_the_cells(settings):
    gradients = image_gradients(PICTURES["colour"][:27, :21])
    cells = cell_histograms(gradients, **settings)
    total = np.zeros(cells.histograms.shape)
    for pixel in np.ndindex(gradients.magnitude.shape):
        vote = pixel_vote(gradients, cells, *pixel)
        for row, col, share in vote.cells:
            total[row, col, list(vote.bins)] += vote.magnitude * share * np.array(vote.shares)
    np.testing.assert_allclose(cells.histograms, total, atol=1e-4)


@pytest.mark.parametrize("norm", ["L1", "L1-sqrt", "L2", "L2-Hys"])
def test_one_block_agrees_with_all_blocks(norm):
    run = run_on("colour", norm=norm)
    block = explain_block(run["gradients"], run["blocks"], 5, 3)
    np.testing.assert_allclose(block.after, run["blocks"].values[5, 3], atol=1e-6)
    assert block.norm == pytest.approx(run["blocks"].norms[5, 3], rel=1e-5)
    assert (block.clipped.max() == 0.2) == (norm == "L2-Hys")


def test_glyphs_show_a_faint_edge_nearly_as_well_as_a_strong_one():
    picture = np.zeros((32, 128), np.uint8)
    picture[:, 28:] = 200
    picture[:, 100:] = 250
    run = Run(METHOD, {"picture": picture}, {"gamma": 1})
    strong, faint = run["glyphs"].strengths[1, [3, 12]].max(axis=-1)
    assert strong == pytest.approx(1, abs=0.01)
    assert faint > 0.8


@pytest.mark.parametrize("settings", [{}, {"operator": "sobel"}, {"smoothing": 1.5}])
def test_the_values_on_show_are_those_that_were_subtracted(settings):
    picture = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    field = image_gradients(picture, **settings)
    for row, col in ((0, 0), (15, 20), (29, 38)):
        differences = -np.diff(subtracted_values(picture, field.rule, row, col))[:, 0]
        np.testing.assert_allclose(differences, [field.dx[row, col], field.dy[row, col]], atol=1e-4)


def test_the_single_pass_gives_the_plain_gradients():
    picture = np.random.default_rng(0).integers(0, 256, (300, 41, 3), np.uint8)
    for image in (picture, picture[::-1, ::2, 0], picture[:1, :1]):
        plain = plain_gradients(brightness(image, GradientRule()), GradientRule())
        ours = image_gradients(image)
        for name in ("dx", "dy", "magnitude", "orientation"):
            np.testing.assert_allclose(getattr(ours, name), getattr(plain, name), atol=1e-4)
