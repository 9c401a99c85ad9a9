"""The scan with a student's gradients, convolution, cell histograms or block normalisation inside.

The exercises are the textbook's HOG, on grey pictures and with whole votes. The other parts stay
as the settings have them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from algorithms.hog.blocks import Blocks, fast_blocks, normalise
from algorithms.hog.cells import cell_histograms
from algorithms.hog.gradients import (
    Gradients,
    exact_angle,
    image_gradients,
    mirrored,
    operator_weights,
)
from algorithms.hog.pyramid import Pyramid, level_picture
from algorithms.hog.scores import Scores
from algorithms.hog.template import Template
from algorithms.pipeline import Array, SettingsConflict, checkpoint
from algorithms.pipeline.exercises import Arguments, Calls
from algorithms.pipeline.picture import Input, to_grey

MOST_PIXELS = 400_000  # of a level: its four planes of gradients must pass between processes


def scan_with_their_gradients(
    calls: Calls, picture: Input, pyramid: Pyramid, blocks: Blocks, template: Template
) -> Scores:
    """Slide the template over blocks made from your gradients, of each level in grey."""
    images = [to_grey(each) for each in _levels(picture, pyramid, blocks)]
    planes = calls([{"image": each} for each in images], [(4, *each.shape) for each in images])
    values = [_blocks(magnitude, angle, blocks) for _, _, magnitude, angle in planes]
    return _scores(values, pyramid, blocks, template)


def scan_with_their_convolution(
    calls: Calls, picture: Input, pyramid: Pyramid, blocks: Blocks, template: Template
) -> Scores:
    """Slide the template over blocks whose dx and dy come from your convolution, in grey."""
    rule = blocks.recipe.gradients
    kernel = operator_weights(rule.operator).astype(np.float64)
    images = [to_grey(each) ** rule.gamma for each in _levels(picture, pyramid, blocks)]
    cases: list[Arguments] = [
        {"image": image, "kernel": each, "stride": 1, "padding": 1}
        for image in images
        for each in (kernel, kernel.T)
    ]
    sums = calls(cases, [image.shape for image in images for _ in "xy"])
    pairs = zip(sums[::2], sums[1::2], strict=True)
    values = [_blocks(np.hypot(dx, dy), exact_angle(dx, dy), blocks) for dx, dy in pairs]
    return _scores(values, pyramid, blocks, template)


def scan_with_their_cells(
    calls: Calls, picture: Input, pyramid: Pyramid, blocks: Blocks, template: Template
) -> Scores:
    """Slide the template over blocks made from your cell histograms."""
    recipe, size, bins = blocks.recipe, blocks.recipe.cells.cell_size, blocks.recipe.cells.bins
    fields = _gradients(picture, pyramid, blocks)
    cases: list[Arguments] = [
        {
            "magnitude": each.magnitude.astype(np.float64),
            "orientation": each.orientation.astype(np.float64),
            "cell_size": size,
            "bins": bins,
        }
        for each in fields
    ]
    shapes = [(len(x.magnitude) // size, x.magnitude.shape[1] // size, bins) for x in fields]
    side = recipe.blocks.block_size
    grouped = (sliding_window_view(x, (side, side), axis=(0, 1)) for x in calls(cases, shapes))
    values = [normalise(np.moveaxis(each, 2, -1), recipe).after for each in grouped]
    return _scores(values, pyramid, blocks, template)


def scan_with_their_blocks(
    calls: Calls, picture: Input, pyramid: Pyramid, blocks: Blocks, template: Template
) -> Scores:
    """Slide the template over the blocks that your function normalises."""
    rule = vars(blocks.recipe.cells)
    fields = _gradients(picture, pyramid, blocks)
    cells = [cell_histograms(each, **rule).histograms.astype(np.float64) for each in fields]
    if blocks.recipe.blocks.block_size != 2:
        raise SettingsConflict("the exercise has blocks of 2x2 cells", {"block_size": 2})
    shapes = [(len(each) - 1, each.shape[1] - 1, 2, 2, each.shape[2]) for each in cells]
    return _scores(calls([{"histograms": x} for x in cells], shapes), pyramid, blocks, template)


def _levels(picture: Input, pyramid: Pyramid, blocks: Blocks) -> list[Array]:
    cell = blocks.recipe.cells.cell_size
    if pyramid.stride % cell:
        raise SettingsConflict("your code needs a stride of whole cells", {"stride": cell})
    if np.prod(np.add(picture.size, 2 * pyramid.padding)) > MOST_PIXELS:
        raise SettingsConflict(
            "the picture is too large for plain Python; lower max_side",
            {"max_side": 480, "scale": 1.0},
        )
    return [mirrored(level_picture(picture.image, x), pyramid.padding) for x in pyramid.levels]


def _gradients(picture: Input, pyramid: Pyramid, blocks: Blocks) -> list[Gradients]:
    rule = vars(blocks.recipe.gradients)
    return [image_gradients(each, **rule) for each in _levels(picture, pyramid, blocks)]


def _blocks(magnitude: Array, orientation: Array, blocks: Blocks) -> Array:
    """Whatever their numbers are, the compiled loops get only what they can index with."""
    strength = np.clip(magnitude, -1e15, 1e15).astype(np.float32)
    return fast_blocks(strength, (orientation % 360).astype(np.float32) % 360, blocks.recipe).values


def _scores(
    values: Sequence[Array], pyramid: Pyramid, blocks: Blocks, template: Template
) -> Scores:
    apart, maps = pyramid.stride // blocks.recipe.cells.cell_size, []
    for level, own in zip(pyramid.levels, values, strict=True):
        checkpoint()
        total = np.full((level.rows, level.cols), template.bias)
        for row, col in np.ndindex(template.weights.shape[:2]):
            under = own[row::apart, col::apart][: level.rows, : level.cols]
            total += np.tensordot(under, template.weights[row, col], 3)
        maps.append(total.astype(np.float32))
    return Scores(tuple(maps), blocks.recipe)
