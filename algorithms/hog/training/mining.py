"""Negatives: windows of background, at random at first, then those that the model likes best."""

from dataclasses import dataclass

import numpy as np

from algorithms.hog.blocks import fast_blocks, window_descriptor
from algorithms.hog.gradients import as_planes, mirrored, polar_gradients
from algorithms.hog.model import HogModel
from algorithms.hog.parameters import PADDING
from algorithms.hog.pyramid import Pyramid, level_picture, object_boxes, plan_pyramid
from algorithms.hog.scores import Slider
from algorithms.hog.training.windows import recipe_of
from algorithms.learning.hard_negatives import HARD
from algorithms.learning.labelled_images import LabelledImage
from algorithms.pipeline import Array, checkpoint
from algorithms.pipeline.picture import prepare_picture
from algorithms.pipeline.resizing import resize_planes

SCALE_FACTOR = 1.2  # Finer steps would find the same mistakes again.
RANDOM_SCALE_FACTOR = 1.7


@dataclass(frozen=True)
class Found:
    """Windows of one scene, the hardest first."""

    places: Array  # (n, 3) level, row, col
    descriptors: Array  # (n, weights) float32
    scores: Array  # (n,)
    patches: tuple[Array, ...]  # The pixels of the first few.
    all_scores: Array  # of every background window that was scanned


def background_windows(
    scene: LabelledImage,
    model: HogModel,
    most: int,
    *,
    flip: bool = False,
    shown: int = 0,
    rng: np.random.Generator | None = None,
) -> Found:
    """Take the windows that reach into the margin. With `rng`, take any, at random."""
    prepared = prepare_picture(scene.image, max_side=0, flip=flip)
    pyramid = plan_pyramid(
        prepared,
        model,
        scale_factor=RANDOM_SCALE_FACTOR if rng else SCALE_FACTOR,
        stride=model.cell_size,
        padding=int(PADDING.default),
    )
    planes, recipe, blocks = as_planes(prepared.image), recipe_of(model), []
    slider = Slider(model.weights, model.bias, 1)
    places, scores = [np.zeros((0, 3), int)], [np.zeros(0, np.float32)]
    for number, level in enumerate(pyramid.levels):
        checkpoint()
        polar = polar_gradients(
            resize_planes(planes, level.size), recipe.gradients, pyramid.padding
        )
        blocks.append(fast_blocks(polar[0], polar[1], recipe))
        rows, cols = np.indices((level.rows, level.cols)).reshape(2, -1)
        clear = scene.is_background(prepared.to_original(object_boxes(pyramid, number, rows, cols)))
        places.append(np.c_[np.full(len(rows), number), rows, cols][clear])
        scores.append(slider.scores(blocks[-1], (level.rows, level.cols)).ravel()[clear])
    all_places, all_scores = np.vstack(places), np.concatenate(scores)
    if rng:
        chosen = rng.permutation(len(all_scores))[:most]
    else:
        hard = np.flatnonzero(all_scores > HARD)
        chosen = hard[np.argsort(-all_scores[hard], kind="stable")[:most]]
    taken = all_places[chosen]
    descriptors = [
        window_descriptor(blocks[level], row, col, model.window) for level, row, col in taken
    ]
    return Found(
        taken,
        np.array(descriptors, np.float32).reshape(len(taken), model.weights.size),
        all_scores[chosen],
        tuple(_patch(prepared.image, pyramid, *place) for place in taken[:shown]),
        all_scores,
    )


def _patch(image: Array, pyramid: Pyramid, level: int, row: int, col: int) -> Array:
    padded = mirrored(level_picture(image, pyramid.levels[level]), pyramid.padding)
    (width, height), top, left = pyramid.window, row * pyramid.stride, col * pyramid.stride
    return padded[top : top + height, left : left + width].copy()
