"""The crops that R-CNN learns from, and their features, kept on disk picture by picture.

The paper runs the network on all 2,000 proposals of every picture. We draw a few dozen.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.anchors import match_objects
from algorithms.boxes.decoding import encode_offsets
from algorithms.formats.pictures import picture_size, read_picture
from algorithms.formats.truth import Example
from algorithms.networks.feature_cache import cache_folder, content_name, save_arrays, saved_arrays
from algorithms.networks.training_examples import usable_objects
from algorithms.pipeline import Array, report_progress
from algorithms.pipeline.identity import lasting_key
from algorithms.two_stage.crop_scores import (
    BATCH,
    GRIDS,
    REGRESSION_POSITIVE,
    SVM_NEGATIVE,
    describe_crops,
    feature_count,
)
from algorithms.two_stage.training.proposals import cached_proposals
from algorithms.two_stage.warping import CONTEXT, WARP_SIDE, plan_warps

RANKS = 300  # Background is drawn from the proposals that the detector sees by default.
CLOSE_PER_OBJECT, CLOSE_PER_PICTURE = 4, 10  # Proposals for the box regressor.


@dataclass(frozen=True)
class Crops:
    vectors: Array  # (n, features) float16
    is_truth: Array  # (n,) bool: a true box, or its mirror image
    classes: Array  # (n,) of the object that each shows closely enough for regression, or −1
    offsets: Array  # (n, 4) onto that object
    negative: Array  # (n, classes) bool: is it far enough from every object of the class?


def training_crops(
    examples: Sequence[Example], labels: tuple[str, ...], backbone: str, background: int
) -> Crops:
    parts = []
    for done, example in enumerate(examples):
        report_progress(done / len(examples), f"Crops of {example.picture.name}")
        parts.append(vars(_crops_of(example, labels, backbone, background)))
    return Crops(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _crops_of(example: Example, labels: tuple[str, ...], backbone: str, background: int) -> Crops:
    size, truth = picture_size(example.picture), example.truth
    usable = truth[usable_objects(example, size)]
    objects, proposals = clip(usable.boxes, *size), cached_proposals(example.picture)
    random = np.random.default_rng(int(content_name(example.picture), 16))

    nearest, overlaps = match_objects(proposals, objects)
    each = (
        np.flatnonzero((nearest == n) & (overlaps > REGRESSION_POSITIVE))
        for n in range(len(objects))
    )
    close = np.array([row for rows in each for row in rows[:CLOSE_PER_OBJECT]], np.int64)
    close = random.permutation(close)[:CLOSE_PER_PICTURE]
    far = np.flatnonzero(match_objects(proposals[:RANKS], truth.boxes)[1] < SVM_NEGATIVE)
    far = random.permutation(far)[:background]

    upright = np.vstack([objects, proposals[close], proposals[far]])
    boxes = np.vstack([objects, upright])  # The first are mirrored.
    vectors = _described(example, backbone, objects, upright)
    shown = np.r_[np.tile(np.arange(len(objects)), 2), nearest[close]]
    classes, offsets = np.full(len(boxes), -1), np.zeros((len(boxes), 4))
    classes[: len(shown)] = [labels.index(label) for label in usable.labels[shown]]
    offsets[: len(shown)] = encode_offsets(boxes[: len(shown)], objects[shown])
    negative = np.ones((len(boxes), len(labels)), bool)
    for label in set(truth.labels) & set(labels):
        overlaps = match_objects(boxes, truth.boxes[truth.labels == label])[1]
        negative[:, labels.index(label)] = overlaps < SVM_NEGATIVE
    return Crops(vectors, np.arange(len(boxes)) < 2 * len(objects), classes, offsets, negative)


def _described(example: Example, backbone: str, mirrored: Array, upright: Array) -> Array:
    recipe = lasting_key((mirrored, upright, WARP_SIDE, CONTEXT, GRIDS))[:12]
    path = cache_folder() / f"{backbone}-crops" / f"{content_name(example.picture)}-{recipe}.npz"
    if not (saved := saved_arrays(path)):
        image = read_picture(example.picture)
        turned = mirrored[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (image.shape[1], 0) * 2
        vectors = [np.zeros((0, feature_count(backbone)))]
        for picture, boxes in ((image[:, ::-1].copy(), turned), (image, upright)):
            warps, rows = plan_warps(picture, boxes, WARP_SIDE, CONTEXT), range(len(boxes))
            vectors += [
                describe_crops(backbone, warps, rows[at : at + BATCH]) for at in rows[::BATCH]
            ]
        save_arrays(path, saved := {"vectors": np.vstack(vectors).astype(np.float16)})
    return saved["vectors"]
