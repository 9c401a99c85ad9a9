"""What became of the blob in a box. A keypoint finds it if the keypoint's own box does."""

import math

import numpy as np

from algorithms.boxes import FOUND_IOU, area, iou
from algorithms.pipeline import Array, Report, Run
from algorithms.sift import parameters
from algorithms.sift.descriptors import DESCRIPTORS
from algorithms.sift.extremum_kernels import KEPT, MAX_MOVES, OUTSIDE, UNSETTLED
from algorithms.sift.keypoints import (
    DUPLICATE,
    EDGE,
    EXTREMA,
    FILTERING,
    LOW_CONTRAST,
    REFINEMENT,
    Filtering,
    Refinement,
)
from algorithms.sift.points import BLOB_RADIUS

_SAMPLING = ("layers", "base_sigma", "scale")
_UNSTABLE = {
    UNSETTLED: f"The fitted peak was still moving after {MAX_MOVES} fits, so it was dropped.",
    OUTSIDE: "The fitted peak lies outside the octave's layers or borders, so it was dropped.",
    DUPLICATE: "It settled on the same sample as another extremum, which stands for both.",
}


def verdict(refinement: Refinement, filtering: Filtering, index: int) -> str:
    """Say, with the numbers, why one candidate was kept or dropped."""
    if refinement.fates[index] != KEPT:
        return _UNSTABLE[refinement.fates[index]]
    contrast, ratio = filtering.contrasts[index], filtering.curvature_ratios[index]
    least, most = filtering.contrast_threshold, filtering.edge_threshold
    if filtering.fates[index] == LOW_CONTRAST:
        return f"Its contrast of {contrast:.4f} is under the threshold of {least:g}."
    if math.isinf(ratio):
        return "It is no peak in the picture's plane: it curves up one way and down the other."
    if filtering.fates[index] == EDGE:
        return f"It lies on an edge: its curvature ratio of {ratio:.1f} is not under {most:g}."
    return (
        f"It is a keypoint: its contrast of {contrast:.4f} reaches {least:g}, and its curvature "
        f"ratio of {ratio:.1f} is under {most:g}."
    )


def refinement_verdict(refinement: Refinement, index: int) -> str:
    if refinement.fates[index] != KEPT:
        return _UNSTABLE[refinement.fates[index]]
    moves = int(refinement.moves[index])
    after = {0: "at the first fit", 1: "after 1 move"}.get(moves, f"after {moves} moves")
    return f"The fitted peak settled {after}, at σ {refinement.points.sigmas[index]:.2f}."


def report_extrema(run: Run, box: Array, label: str | None = None) -> Report:
    extrema = run[EXTREMA]
    boxes = extrema.points.boxes
    overlaps = np.maximum(iou(boxes, box), iou(run[REFINEMENT].points.boxes, box))
    if (overlaps >= FOUND_IOU).any():
        best = int(overlaps.argmax())
        reason = f"It is an extremum at σ {extrema.points.sigmas[best]:.2f}."
        return Report(True, reason, boxes[best], focus={"candidate": best})
    if not len(boxes):
        return Report(False, run.note(EXTREMA), parameters=("scale", "contrast"))
    centres = run[DESCRIPTORS].points.centres
    inside = int(((centres >= box[:2]) & (centres < box[2:])).all(axis=1).sum())
    best, sigma = int(overlaps.argmax()), math.sqrt(area(box)) / (2 * BLOB_RADIUS)
    reason = (
        f"No extremum has its place and size (σ near {sigma:.1f}); the closest has an IoU of "
        f"{overlaps[best]:.2f}. SIFT finds blobs, not whole objects: the box holds {inside:,} "
        f"keypoint{'' if inside == 1 else 's'} of other sizes or places."
    )
    margin = float(overlaps[best] - FOUND_IOU)
    return Report(False, reason, boxes[best], margin, _SAMPLING, focus={"candidate": best})


def report_refinement(run: Run, box: Array, label: str | None = None) -> Report:
    refinement = run[REFINEMENT]
    boxes = refinement.points.boxes
    before, after = iou(run[EXTREMA].points.boxes, box), iou(boxes, box)
    on_it = np.flatnonzero(np.maximum(before, after) >= FOUND_IOU)
    if not len(on_it):
        return Report(False, "No extremum on it came this far.")
    stays = (refinement.fates == KEPT) & (after >= FOUND_IOU)
    best = int(on_it[np.lexsort((-after[on_it], ~stays[on_it]))[0]])
    reason, focus = refinement_verdict(refinement, best), {"candidate": best}
    if stays[best]:
        return Report(True, reason, boxes[best], focus=focus)
    if refinement.fates[best] == KEPT:
        reason += f" That is off the box: their IoU is {after[best]:.2f}."
    return Report(False, reason, boxes[best], parameters=_SAMPLING, focus=focus)


def report_filtering(run: Run, box: Array, label: str | None = None) -> Report:
    refinement = run[REFINEMENT]
    result = run[FILTERING]
    boxes = refinement.points.boxes
    on_it = np.flatnonzero((iou(boxes, box) >= FOUND_IOU) & (refinement.fates == KEPT))
    if not len(on_it):
        return Report(False, "No extremum on it came this far.")
    saddles = np.isinf(result.curvature_ratios[on_it])
    order = np.lexsort((-result.contrasts[on_it], saddles, result.fates[on_it] != KEPT))
    best = int(on_it[order[0]])
    contrast, ratio = float(result.contrasts[best]), float(result.curvature_ratios[best])
    reason, focus = verdict(refinement, result, best), {"candidate": best}
    margin: float | None = contrast - result.contrast_threshold
    if result.fates[best] == KEPT:
        return Report(True, reason, boxes[best], margin, focus=focus)
    if result.fates[best] == EDGE:
        margin = result.edge_threshold - ratio if math.isfinite(ratio) else None
    fix = {}
    if contrast < result.contrast_threshold:
        fix["contrast_threshold"] = parameters.CONTRAST.notch_below(contrast)
    if result.edge_threshold <= ratio < math.inf:
        fix["edge_threshold"] = parameters.EDGE.notch_above(ratio + 1e-6)
    suggestions = (fix,) if fix else ()
    return Report(False, reason, boxes[best], margin, (*fix, *_SAMPLING), suggestions, focus)
