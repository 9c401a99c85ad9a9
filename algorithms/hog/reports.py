"""What the pyramid and the threshold did with the object in a box."""

import math
from dataclasses import dataclass, replace

import numpy as np

from algorithms.boxes import FOUND_IOU, clip, iou
from algorithms.hog.parameters import MAX_PROPOSALS, PADDING, SCORE_THRESHOLD
from algorithms.hog.pyramid import PYRAMID, Pyramid, object_boxes, windows_near
from algorithms.hog.scores import SCORES
from algorithms.hog.threshold import THRESHOLD
from algorithms.pipeline import Array, Report, Run, Settings, checkpoint

RESOLUTION = 1e-6  # Scores within this of a notch are taken to lie under it.


@dataclass(frozen=True)
class _Window:
    focus: dict[str, int]  # level, row, col
    box: Array  # (4,)
    merit: float  # what it was the best by


def pyramid_report(run: Run, box: Array, label: str | None = None) -> Report:
    """Is there any window whose box would count as finding the object?"""
    pyramid = run[PYRAMID]
    if not pyramid.levels:
        return Report(False, pyramid.note, parameters=("scale", "max_side", "padding"),
                      suggestions=_enlargements(run, box))  # fmt: skip
    window = _best_window(pyramid, [_overlaps(pyramid, level, box) for level in _levels(pyramid)])
    margin = window.merit - FOUND_IOU
    report = Report(margin >= 0, "", window.box, margin, focus=window.focus)
    if report.survived:
        level = window.focus["level"] + 1
        return replace(
            report,
            reason=f"A window of level {level} covers it, with an IoU of {window.merit:.2f}.",
        )
    cause, parameters, suggestions = _cause_of_no_window(run, box)
    reason = f"{cause} The best window has an IoU of {window.merit:.2f}, under {FOUND_IOU}."
    return replace(report, reason=reason, parameters=parameters, suggestions=suggestions)


def scores_report(run: Run, box: Array, label: str | None = None) -> Report:
    """Nothing is dropped here, but this is where the object's best window can be taken apart."""
    if (window := _best_on(run, box)) is None:
        return Report(False, f"No window has an IoU of {FOUND_IOU} with it.")
    reason = f"Its best window scores {window.merit:.2f}. This step shows what each cell adds."
    return Report(True, reason, window.box, focus=window.focus)


def threshold_report(run: Run, box: Array, label: str | None = None) -> Report:
    """Did the best of the windows on the object pass the threshold, and the cap?"""
    pyramid, maps, accepted = run[PYRAMID], run[SCORES].maps, run[THRESHOLD]
    if (window := _best_on(run, box)) is None:
        return scores_report(run, box)
    score, margin = window.merit, window.merit - accepted.floor
    scored = f"Its best window scores {score:.2f}"
    against = f"which is {abs(margin):.2f} {'under' if margin < 0 else 'over'} the threshold"
    reason = f"{scored}, {against} of {accepted.floor:g}."
    report = Report(
        False, reason, window.box, margin, ("score_threshold",), (), window.focus, score
    )
    if margin < 0:
        lowered = SCORE_THRESHOLD.notch_below(score - RESOLUTION)
        lower: tuple[Settings, ...] = ({"score_threshold": lowered},) if lowered <= score else ()
        governing: tuple[str, ...] = ("score_threshold", "scale", "scale_factor", "padding")
        if _shortfall(pyramid, box) > 1:
            governing += ("max_side",)
            reason += " It is smaller than the model's smallest box, which costs it score."
        elif not lower:
            reason += " One rigid template knows one pose and outline, and this is unlike it."
        denser = ({"stride": 4},) if pyramid.stride > 4 else ()
        return replace(
            report,
            reason=reason,
            parameters=governing,
            suggestions=lower + _enlargements(run, box) + denser,
        )
    if accepted.detections.best_on(box) is not None:
        return replace(report, survived=True)
    rank = sum(int((each >= score).sum()) for each in maps)
    return replace(
        report,
        reason=f"{scored} and ranks {rank:,}, but only {len(accepted.detections):,} are passed on.",
        margin=float(len(accepted.detections) - rank),
        parameters=("max_proposals",),
        suggestions=({"max_proposals": MAX_PROPOSALS.snap(rank)},),
    )


def _best_on(run: Run, box: Array) -> _Window | None:
    """Give the highest-scoring of the windows that count as being on a box."""
    pyramid, maps = run[PYRAMID], run[SCORES].maps
    level, row, col = windows_near(pyramid, box)
    boxes = object_boxes(pyramid, level, row, col)
    if not len(on_it := np.flatnonzero(iou(boxes, box) >= FOUND_IOU)):
        return None
    levels = np.split(on_it, np.flatnonzero(np.diff(level[on_it])) + 1)
    scores = np.concatenate([maps[level[own[0]]][row[own], col[own]] for own in levels])
    best = on_it[scores.argmax()]
    focus = {"level": int(level[best]), "row": int(row[best]), "col": int(col[best])}
    return _Window(focus, boxes[best], float(scores.max()))


def _cause_of_no_window(run: Run, box: Array) -> tuple[str, tuple[str, ...], tuple[Settings, ...]]:
    """Give the cause, the parameters that govern it, and the changes to try."""
    pyramid = run[PYRAMID]
    size, model_size = box[2:] - box[:2], pyramid.object_box[2:] - pyramid.object_box[:2]
    smallest = f"{model_size[0]:g}x{model_size[1]:g}"
    if not iou(box, clip(box, *pyramid.size)) >= FOUND_IOU:
        return "Most of it lies outside the picture.", (), ()
    if size.prod() < FOUND_IOU * model_size.prod():
        cause = f"At {size[0]:.0f}x{size[1]:.0f} it is smaller than the smallest box, {smallest}."
        return cause, ("scale", "max_side"), _enlargements(run, box)

    zoom = max(math.sqrt(size.prod() / model_size.prod()), 1)  # The level that would suit it best.
    ideal = np.tile((box[:2] + box[2:]) / 2, 2) + np.r_[-model_size, model_size] * zoom / 2
    if iou(clip(ideal, *pyramid.size), box) < FOUND_IOU:
        cause = f"At {size[0]:.0f}x{size[1]:.0f} it is not the shape of the model's {smallest} box."
        return cause, (), ()
    margins = np.r_[pyramid.object_box[:2], pyramid.window - pyramid.object_box[2:]]
    overhang = (np.r_[-ideal[:2], ideal[2:] - pyramid.size] / zoom + margins).max()
    finer: tuple[Settings, ...] = (
        {"stride": max(pyramid.stride // 2, 1)},
        {"stride": min(pyramid.stride, 8)},
        {"scale_factor": min(float(run.settings["scale_factor"]), 1.05)},
        {"stride": min(pyramid.stride, 4), "scale_factor": 1.03},
    )
    finer = tuple(change for change in finer if not change.items() <= run.settings.items())
    if overhang > pyramid.padding:
        cause = f"Its window would reach {overhang:.0f} px off the edge, beyond the padding."
        wider = {"padding": PADDING.notch_above(float(overhang))}
        return cause, ("padding", "stride", "scale_factor"), (wider, *finer)
    return "It falls between strides or levels.", ("stride", "scale_factor", "scale"), finer


def _enlargements(run: Run, box: Array) -> tuple[Settings, ...]:
    """Give the values of `scale` that bring a small object up to the model's size, and beyond."""
    scale, shortfall = run.method.slider("scale"), _shortfall(run[PYRAMID], box)
    if shortfall <= 1:
        return ()
    now = float(run.settings["scale"])
    values = {scale.notch_above(now * shortfall * spare) for spare in (1, 1.1, 1.25)}
    return tuple({"scale": value} for value in sorted(values) if value > now)


def _shortfall(pyramid: Pyramid, box: Array) -> float:
    """How many times taller the smallest box is than the object."""
    return float((pyramid.object_box[3] - pyramid.object_box[1]) / max(box[3] - box[1], 1))


def _levels(pyramid: Pyramid) -> range:
    return range(len(pyramid.levels))


def _overlaps(pyramid: Pyramid, level: int, box: Array) -> Array:
    """Give (rows, cols): each window's IoU with the box. Only those that touch it are measured."""
    checkpoint()
    shape = pyramid.levels[level]
    down = object_boxes(pyramid, level, np.arange(shape.rows), 0)
    across = object_boxes(pyramid, level, 0, np.arange(shape.cols))
    rows = np.flatnonzero((down[:, 1] < box[3]) & (down[:, 3] > box[1]))[:, None]
    cols = np.flatnonzero((across[:, 0] < box[2]) & (across[:, 2] > box[0]))
    overlaps = np.zeros((shape.rows, shape.cols))
    overlaps[rows, cols] = iou(object_boxes(pyramid, level, rows, cols), box)
    return overlaps


def _best_window(pyramid: Pyramid, merits: list[Array]) -> _Window:
    level = int(np.argmax([each.max() for each in merits]))
    row, col = (int(at) for at in np.unravel_index(merits[level].argmax(), merits[level].shape))
    focus = {"level": level, "row": row, "col": col}
    return _Window(focus, object_boxes(pyramid, level, row, col), float(merits[level][row, col]))
