"""What the three YOLO heads learn from one sample of cells.

Who answers for an object follows the papers in v1 and v2. The losses do not: on a frozen backbone
and a small data set, squared errors learn too slowly. So boxes learn by generalised IoU, and
confidence and classes by cross-entropy.
"""

import numpy as np

from algorithms.boxes import area, iou
from algorithms.boxes.anchors import BACKGROUND, IGNORED, match_objects
from algorithms.boxes.decoding import centre_and_size, decode_offsets
from algorithms.networks.autodiff import Tensor, concatenate
from algorithms.networks.layers import sigmoid
from algorithms.networks.losses import binary_cross_entropy, cross_entropy
from algorithms.networks.training import Losses
from algorithms.networks.training_examples import TrainingExample
from algorithms.one_stage.anchors import Anchors, Level
from algorithms.one_stage.losses import giou_loss
from algorithms.one_stage.training.objectives import shares_of
from algorithms.one_stage.training.sampling import Sample
from algorithms.one_stage.yolo import head_v2, head_v3
from algorithms.one_stage.yolo.clusters import shape_iou
from algorithms.one_stage.yolo.responsibility import slot_owners
from algorithms.one_stage.yolov1 import head as head_v1
from algorithms.pipeline import Array

BOX_WEIGHT, CLASS_WEIGHT = 1.5, 0.5  # Beside the confidence of a box that answers for an object.
LONE_WEIGHT = 4.0  # Of such a box in v1 and v2, where it is the only one.
NO_OBJECT = 1.5  # The weight of the confidence of any other box, in all three.
FORGIVEN_IOU = 0.5  # From v2 on, a box that overlaps an object this much is not blamed for it.
# In v3, an object has the cells within this share of its size of its centre, on any grid,
NEIGHBOURHOOD = 0.15
FIT = 0.35  # each with the anchors whose shapes have this IoU with it.
NEAR_IOU = 0.35  # Any other anchor that overlaps it this much learns its box and class only.


def match_centres(level: Level, anchors: Array, objects: Array) -> tuple[Array, Array]:
    """The rule of v1 and v2, in the form of `match_anchors`."""
    return slot_owners(level, objects), match_objects(anchors, objects)[1]


def match_neighbourhoods(laid: Anchors, anchors: Array, objects: Array) -> tuple[Array, Array]:
    """Give an object the cells around its centre. Where two want one, the smaller has it."""
    overlaps = match_objects(anchors, objects)[1]
    matched = np.where(overlaps < NEAR_IOU, BACKGROUND, IGNORED)
    for index in np.argsort(-area(objects), kind="stable"):
        centre, size = centre_and_size(objects[index])
        fits = [shape_iou(level.shapes, size) for level in laid.levels]
        least = min(FIT, np.max(fits) - 1e-6)
        for number, (level, fit) in enumerate(zip(laid.levels, fits, strict=True)):
            reach = np.minimum(0.5 + NEIGHBOURHOOD * size / level.stride, 1.5)
            cols, rows = (
                abs(np.arange(count) + 0.5 - centre[axis] / level.stride) <= reach[axis]
                for axis, count in enumerate((level.cols, level.rows))
            )
            laid.on_level(matched, number)[np.ix_(rows, cols, fit >= least)] = index
    return matched, overlaps


def v1_losses(example: TrainingExample, sample: Sample, outputs: Tensor) -> Losses:
    """In the cell with an object's centre, the box that overlaps it more now is responsible."""
    each, cells = head_v1.BOXES, np.flatnonzero(sample.matched >= 0)
    owners, starts = sample.matched[cells], sample.anchors.repeat(each, axis=0)
    numbers = outputs[:, : 5 * each].reshape(-1, 5)
    offsets = _offsets(starts, numbers, np.array(head_v1.SIDE / head_v1.GRID))
    boxes = decode_offsets(starts, offsets.value).reshape(-1, each, 4)
    chosen = cells * each + iou(boxes[cells], example.objects[owners, None]).argmax(axis=1)
    box, overlaps = giou_loss(starts[chosen], offsets[chosen], example.objects[owners])
    classes = cross_entropy(outputs[cells][:, 5 * each :], example.classes[owners])
    blame = (sample.matched != IGNORED).repeat(each)
    return _lone_losses(box, classes, _confidence(numbers, blame, chosen, overlaps, LONE_WEIGHT))


def v2_losses(example: TrainingExample, sample: Sample, outputs: Tensor) -> Losses:
    """One anchor learns each object. The rest learn to say "no", unless they are on one."""
    chosen = np.flatnonzero(sample.matched >= 0)
    owners = sample.matched[chosen]
    offsets = _offsets(sample.anchors, outputs, np.array(head_v2.STRIDE))
    box, overlaps = giou_loss(sample.anchors[chosen], offsets[chosen], example.objects[owners])
    classes = cross_entropy(outputs[chosen][:, 5:], example.classes[owners])
    blame = _blame(example, sample, offsets.value)
    return _lone_losses(box, classes, _confidence(outputs, blame, chosen, overlaps, LONE_WEIGHT))


def v3_losses(example: TrainingExample, sample: Sample, outputs: Tensor) -> Losses:
    """Anchors near an object learn its box and classes; those around its centre also say so."""
    each = head_v3.ANCHORS // len(head_v3.STRIDES)
    strides = np.repeat(head_v3.STRIDES, [each * len(cells) for cells in sample.cells])
    offsets = _offsets(sample.anchors, outputs, head_v3.REACH * strides[:, None])
    near = np.flatnonzero(sample.owners >= 0)
    owners, says_so = sample.owners[near], sample.matched[near] >= 0
    box, overlaps = giou_loss(sample.anchors[near], offsets[near], example.objects[owners])
    is_class = example.classes[owners, None] == np.arange(len(example.labels))
    classes = binary_cross_entropy(outputs[near][:, 5:], is_class).sum(axis=1)
    blame, weights = _blame(example, sample, offsets.value), shares_of(owners[says_so])
    return {
        "box": (box * shares_of(owners)).sum() * BOX_WEIGHT,
        "class": (classes * shares_of(owners)).sum() * CLASS_WEIGHT,
        "confidence": _confidence(outputs, blame, near[says_so], overlaps[says_so], weights),
    }


def _offsets(anchors: Array, numbers: Tensor, spans: Array) -> Tensor:
    """Say YOLO's tx, ty, tw and th as `decode_offsets` takes them. A centre has `spans` to roam."""
    shifts = (sigmoid(numbers[:, :2]) - 0.5) * (spans / centre_and_size(anchors)[1])
    return concatenate([shifts, numbers[:, 2:4]], axis=1)


def _blame(example: TrainingExample, sample: Sample, offsets: Array) -> Array:
    """Weigh each box as background, unless it has come to lie on an object, even an ignored one."""
    known = np.vstack([example.objects, example.ignored])
    overlaps = match_objects(decode_offsets(sample.anchors, offsets), known)[1]
    return sample.weights * (overlaps < FORGIVEN_IOU)


def _confidence(
    numbers: Tensor, blame: Array, chosen: Array, overlaps: Array, weight: Array | float
) -> Tensor:
    """The `chosen` boxes should say their own IoU, and the blamed ones 0."""
    targets, weights = np.zeros(len(blame)), NO_OBJECT * blame
    targets[chosen], weights[chosen] = overlaps, weight
    return (binary_cross_entropy(numbers[:, 4], targets) * weights).sum()


def _lone_losses(box: Tensor, classes: Tensor, confidence: Tensor) -> Losses:
    return {
        "box": box.sum() * (LONE_WEIGHT * BOX_WEIGHT),
        "class": classes.sum() * (LONE_WEIGHT * CLASS_WEIGHT),
        "confidence": confidence,
    }
