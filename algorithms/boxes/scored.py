"""Boxes that a network scores for every class, and the threshold on them."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from algorithms.boxes.detections import Candidates, Detections
from algorithms.boxes.geometry import FOUND_IOU, area, iou
from algorithms.pipeline import Array, Integer, Key, Real, Report, Run, Settings, Step
from algorithms.pipeline.picture import INPUT

MIN_PICTURE_SIDE = 16  # A thinner picture holds no object, whatever it looks like enlarged.
PROBABILITY_THRESHOLD = Real("score_threshold", 0.6, "The least probability that counts.",
                             low=0.001, high=1, step=0.001, title="Score threshold")  # fmt: skip
_MOST_CANDIDATES = 20_000


@dataclass(frozen=True)
class ScoredBoxes:
    """All that a classifier has scored, before any threshold.

    Attributes
    ----------
    boxes : (n, 4) array
        x0, y0, x1, y1 in pixels of the input step's picture, and clipped to it.
    labels : tuple of str
        The names of the classes.
    scores : (n, classes) array
        Probabilities.
    note : str
        Why none of them can count, if so.
    """

    boxes: Array
    labels: tuple[str, ...]
    scores: Array
    note: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class Accepted(Candidates):
    """`detections` are best first. A box appears once for each class that accepts it."""

    index: Array  # (k,) the row of each among the scored boxes
    passed: int  # How many reached the threshold, before `max_candidates` cut the list.


THRESHOLD = Key[Accepted]("threshold")


def too_small(size: tuple[int, int]) -> str:
    """Give the note for a picture that is too thin to hold an object, or else nothing."""
    if min(size) < MIN_PICTURE_SIDE:
        return f"The picture is under {MIN_PICTURE_SIDE} px across."
    return ""


def accept_scores(
    scored: ScoredBoxes, *, score_threshold: float = 0.5, max_candidates: int | None = None
) -> Accepted:
    """Keep every pair of a box and a class whose probability reaches the threshold."""
    scores = scored.scores[: 0 if scored.note else None]
    boxes = scored.boxes[: len(scores), None]
    return accept_pairs(boxes, scores, scored.labels, score_threshold, max_candidates)


def accept_pairs(
    boxes: Array, scores: Array, labels: tuple[str, ...], least: float, most: int | None = None
) -> Accepted:
    """`scores` is (n, classes). `boxes` is (n, classes, 4), or (n, 1, 4) if classes share one."""
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    rows, columns = np.divmod(np.flatnonzero(scores >= np.float64(least)), len(labels))
    solid = area(boxes[rows, columns]) > 0
    rows, columns = rows[solid], columns[solid]
    best = np.argsort(-scores[rows, columns], kind="stable")[:most]
    pairs = rows[best], columns[best]
    detections = Detections.of(boxes[pairs], scores[pairs], np.array(labels)[pairs[1]])
    return Accepted(detections, pairs[0], len(rows), floor=least)


def threshold_step(
    source: Key[ScoredBoxes], default: float, noun: str, *, capped: bool = True
) -> Step:
    """Give the step "threshold", which keeps the pairs of a box and a class that score enough.

    Parameters
    ----------
    source : Key
        An earlier step whose result is `ScoredBoxes`.
    default : float
        The default of the setting `score_threshold`, from 0 to 1.
    noun : str
        What makes each box, such as "anchor", for the debugger's sentences.
    capped : bool
        Offer the setting `max_candidates`, which passes on only the best.
    """
    threshold = replace(PROBABILITY_THRESHOLD, default=default)
    cap = Integer("max_candidates", 1000, "Pass on at most this many boxes, the best.", low=1,
                  high=_MOST_CANDIDATES, title="Most candidates", usual=(10, 5000),
                  logarithmic=True)  # fmt: skip
    report = partial(_threshold_report, source, noun)
    parameters = (threshold, cap) if capped else (threshold,)
    return Step(THRESHOLD.made_by(accept_scores, source), parameters, report=report)


def placement_report(
    source: Key[ScoredBoxes], noun: str, size: str, run: Run, box: Array, label: str | None = None
) -> Report:
    """Does any box land on the object? `size` names the parameter for the network's input."""
    scored = run[source]
    if scored.note:
        return Report(False, scored.note, parameters=("scale",))
    overlaps = iou(scored.boxes, box)
    best, count = int(overlaps.argmax()), int((overlaps >= FOUND_IOU).sum())
    reason = (
        f"{count} of the {len(overlaps)} boxes land on it. The closest, from {noun} {best + 1}, "
        f"has an IoU of {overlaps[best]:.2f}."
    )
    larger = () if count else larger_inputs(run, size)
    margin = float(overlaps[best] - FOUND_IOU)
    governing = (size, *lost_detail(run))
    return Report(count > 0, reason, scored.boxes[best], margin, governing, larger, {noun: best})


def larger_inputs(run: Run, size: str) -> tuple[Settings, ...]:
    """Give changes that show the network a larger picture. `size` names the parameter."""
    return tuple({size: side} for side in (640, 800, 960) if side > int(run.settings[size]))


def lost_detail(run: Run) -> tuple[str, ...]:
    """Name `max_side` if it left fewer pixels than the network takes; else it costs nothing."""
    taken = int(run.settings.get("short_side", run.settings.get("side", 0)))
    return ("max_side",) if run[INPUT].shrunk and min(run[INPUT].size) < taken else ()


def of_class(labels: tuple[str, ...], label: str | None) -> Array:
    """Give (classes,) bool: which columns of scores count for an object of a class."""
    return np.array([label in (None, each) for each in labels], bool)


def pairs_report(
    run: Run,
    box: Array,
    label: str | None,
    boxes: Array,
    scores: Array,
    labels: tuple[str, ...],
    noun: str,
) -> Report:
    """What the threshold did to an object's best pair. The arrays are as for `accept_pairs`."""
    on_it = np.where((iou(boxes, box) >= FOUND_IOU) & of_class(labels, label), scores, -np.inf)
    if not np.isfinite(on_it).any():
        return Report(False, f"No box that came this far has an IoU of {FOUND_IOU} with it.")
    row, column = (int(at) for at in np.unravel_index(on_it.argmax(), on_it.shape))
    best = np.broadcast_to(boxes, (*scores.shape, 4))[row, column]
    score, focus = float(scores[row, column]), {noun: row, "class": column}
    report = against_threshold(run, score, labels[column], best, focus)
    rank, cap = int((scores >= score).sum()), run.settings.get("max_candidates")
    if cap is None or rank <= int(cap) or len(run[THRESHOLD].detections.on(box, label)):
        return report
    fixes = [{"max_candidates": rank}] if report.survived else list(report.suggestions)
    governing = () if report.survived else report.parameters
    return replace(
        report,
        survived=False,
        reason=f"{report.reason} It is number {rank} by score, and {cap} are kept.",
        parameters=(*governing, "max_candidates"),
        suggestions=tuple(
            {**fix, "max_candidates": rank} for fix in fixes if rank <= _MOST_CANDIDATES
        ),
    )


def outvoted_report(
    boxes: Array, probabilities: Array, labels: tuple[str, ...], box: Array, label: str, noun: str
) -> Report | None:
    """For (n, 4) boxes that each answer with their likeliest class only: is it never the object's?

    Gives None if some box on the object does answer with its class, or if no box is on it.
    """
    on_it, own = np.flatnonzero(iou(boxes, box) >= FOUND_IOU), of_class(labels, label)
    if not len(on_it) or own[probabilities[on_it].argmax(axis=1)].any():
        return None
    row = int(on_it[probabilities[on_it][:, own].max(axis=1).argmax()])
    score, first = float(probabilities[row, own].max()), int(probabilities[row].argmax())
    reason = (
        f"Each {noun} answers with its likeliest class only, and none on it says {label}. The "
        f"nearest, {noun} {row + 1}, gives {label} {score:.3g} and {labels[first]} "
        f"{probabilities[row, first]:.3g}."
    )
    margin = score - float(probabilities[row, first])
    return Report(False, reason, boxes[row], margin, focus={noun: row}, score=score)


def against_threshold(
    run: Run, score: float, label: str, candidate: Array, focus: dict[str, int]
) -> Report:
    slider, threshold = run.method.slider("score_threshold"), run.settings["score_threshold"]
    margin = float(score) - float(threshold)
    verdict = "which reaches" if margin >= 0 else "under"
    reason = (
        f"Its best box scores {score:.3g} as {label}, {verdict} the threshold of {threshold:g}."
    )
    fixes: tuple[Settings, ...] = ()
    if margin < 0 and score >= slider.low:
        fixes = ({"score_threshold": slider.notch_below(float(score))},)
    governing = ("score_threshold", *lost_detail(run))
    return Report(margin >= 0, reason, candidate, margin, governing, fixes, focus, float(score))


def _threshold_report(
    source: Key[ScoredBoxes], noun: str, run: Run, box: Array, label: str | None = None
) -> Report:
    scored = run[source]
    if scored.note:
        return Report(False, scored.note)
    return pairs_report(run, box, label, scored.boxes[:, None], scored.scores, scored.labels, noun)
