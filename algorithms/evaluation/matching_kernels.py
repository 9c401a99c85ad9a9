"""The compiled loop for `scoring.py`. `matching.match` is the plain version of VOC's rule."""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel

FALSE_ALARM, HIT, DUPLICATE, IGNORED = 0, 1, 2, 3  # as `matching.Outcome` has them
NOBODY = -1
OWN, OTHER = 0, 1  # An object of the detection's label, and one of another.


@kernel()
def match_pictures(
    boxes: Array,  # (n, 4) of the detections: picture by picture, and best first
    labels: Array,  # (n,)
    spans: Array,  # (n, 2) the rows of the objects in each one's picture, from and to
    true_boxes: Array,  # (m, 4)
    true_labels: Array,  # (m,)
    ignored: Array,  # (m,) bool
    crowd: Array,  # (m,) bool
    counted: Array,  # (m, sizes) bool
    least_ious: Array,  # (ious,) rising
    coco: bool,
    outcomes: Array,  # (n, sizes, ious): FALSE_ALARM, or IGNORED outside a size range; filled in
    claimed: Array,  # (n,) NOBODY; filled in with the object of a hit at the first size and IoU
    nearest: Array,  # (n, 2) NOBODY; filled in with the OWN and OTHER that it overlaps most
    overlaps: Array,  # (n, 2) 0; filled in with those IoUs. Ignored objects are left out of both.
) -> None:
    """In VOC a detection claims the object that it overlaps most, and in COCO the best free one."""
    sizes, ious = counted.shape[1], len(least_ious)
    taken = np.zeros((len(true_boxes), sizes, ious), np.bool_)
    choices, fits = np.zeros(len(true_boxes), np.int64), np.zeros(len(true_boxes))
    for row in range(len(boxes)):
        x0, y0, x1, y1 = boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
        own_area, count = (x1 - x0) * (y1 - y0), 0
        for at in range(spans[row, 0], spans[row, 1]):
            width = min(x1, true_boxes[at, 2]) - max(x0, true_boxes[at, 0])
            height = min(y1, true_boxes[at, 3]) - max(y0, true_boxes[at, 1])
            if width <= 0 or height <= 0:
                continue
            area = (true_boxes[at, 2] - true_boxes[at, 0]) * (true_boxes[at, 3] - true_boxes[at, 1])
            shared = width * height
            fit = shared / (own_area if crowd[at] else own_area + area - shared)
            side = OWN if true_labels[at] == labels[row] else OTHER
            if not ignored[at] and fit > overlaps[row, side]:
                nearest[row, side], overlaps[row, side] = at, fit
            if side == OWN and fit >= least_ious[0]:
                choices[count], fits[count] = at, fit
                count += 1

        for size in range(sizes if count else 0):
            for level in range(ious):
                best, best_merit, is_on_one = NOBODY, 0.0, False
                for choice in range(count):
                    at = choices[choice]
                    if fits[choice] < least_ious[level]:
                        continue
                    is_on_one = True
                    if coco and taken[at, size, level] and not ignored[at]:
                        continue
                    # COCO prefers an object that counts, and VOC any to a crowd. On a tie, COCO
                    # takes the last and VOC the first.
                    merit = fits[choice]
                    preferred = counted[at, size] if coco else not crowd[at]
                    if not preferred:
                        merit = merit / 4
                    if merit > best_merit or (coco and merit == best_merit):
                        best, best_merit = at, merit
                if best == NOBODY:
                    if is_on_one and outcomes[row, size, level] == FALSE_ALARM:
                        outcomes[row, size, level] = DUPLICATE
                    continue
                if not counted[best, size]:
                    outcomes[row, size, level] = IGNORED
                elif taken[best, size, level]:
                    outcomes[row, size, level] = DUPLICATE
                else:
                    outcomes[row, size, level] = HIT
                    if size == 0 and level == 0:
                        claimed[row] = best
                taken[best, size, level] = True
