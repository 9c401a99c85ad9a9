"""Steps for boxes that come ready made, each with one class and a score on any scale."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from algorithms.boxes import FOUND_IOU, Candidates, Detections, area, iou
from algorithms.boxes.nms import NMS
from algorithms.boxes.scored import against_threshold
from algorithms.boxes.steps import nms_step, result_step
from algorithms.pipeline import (
    Array,
    Cutoff,
    EventBatch,
    EventLog,
    Key,
    Parameter,
    Report,
    Run,
    Step,
)
from algorithms.pipeline.graph import Node
from algorithms.pipeline.parameters import OpenReal

CUTOFF = Cutoff("score_threshold", lowest=-1e9)


@dataclass(frozen=True)
class Given(Candidates):
    """`detections` are best first."""

    classes: tuple[str, ...] = field(default=(), kw_only=True)  # All it could name, if known.
    note: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class Passed(Candidates):
    note: str = ""


THRESHOLD = Key[Passed]("threshold")


def usable(boxes: Array, scores: Array, labels: Array) -> tuple[Detections, str]:
    """Give the boxes that can be drawn and ranked, best first, and a note on the others."""
    finite = np.isfinite(boxes).all(axis=1) & np.isfinite(scores)
    found = Detections.of(boxes, scores, labels)[finite]
    found = found[area(found.boxes) > 0]
    note = ""
    if len(found) < len(boxes):
        fault = "have no area" if finite.all() else "hold NaN or infinity, or have no area"
        note = f"{len(boxes) - len(found):,} of {len(boxes):,} boxes {fault}, and are left out."
    return found[found.ranking()], note


def keep_scoring(given: Given, *, score_threshold: float = 0.0) -> Passed:
    """Keep the boxes whose score reaches the threshold."""
    found = given.detections
    kept, note = found[found.scores >= score_threshold], ""
    if len(found) and not len(kept):
        note = f"The best score, {found.scores[0]:.3g}, is under score_threshold."
    return Passed(kept, note, floor=score_threshold)


def given_step(
    node: Node,
    parameters: tuple[Parameter, ...],
    subject: str,
    plain: tuple[Callable[..., object], ...] = (),
    *,
    adjustable: bool = True,
) -> Step:
    """Give the step whose result is `Given`. `subject` begins the debugger's sentences.

    `adjustable` says whether its numbers, and the picture's size, could recover an object.
    """
    source = Key[Given](node.name)
    # The search for a fix tries these unasked, and a user's flag may be `save` or `show`.
    numbers = (each.name for each in parameters if isinstance(each, OpenReal))
    governing = (*numbers, "scale", "max_side") if adjustable else ()
    return Step(
        node,
        parameters,
        report=partial(_given_report, source, subject, governing),
        events=partial(_events, source),
        role="classifier",
        plain=plain,
    )


def closing_steps(
    source: Key[Given], *, score_threshold: float, iou_threshold: float
) -> tuple[Step, ...]:
    """Give the threshold, NMS and the result, with these defaults."""
    about = "The least score that counts. Any number may be typed."
    threshold = OpenReal(
        "score_threshold",
        score_threshold,
        about,
        low=0,
        high=1,
        step=0.001,
        title="Score threshold",
    )
    report = partial(_threshold_report, source)
    return (
        Step(THRESHOLD.made_by(keep_scoring, source), (threshold,), report=report),
        nms_step(THRESHOLD, iou_threshold=iou_threshold, classes=True),
        result_step(NMS),
    )


def _events(source: Key[Given], run: Run) -> EventLog:
    found = run[source].detections
    batch = EventBatch(found.boxes, found.scores, labels=found.labels)
    return EventLog("box", [len(found)], lambda _: batch)


def _given_report(
    source: Key[Given],
    subject: str,
    governing: tuple[str, ...],
    run: Run,
    box: Array,
    label: str | None = None,
) -> Report:
    given = run[source]
    found, kind = given.detections, f"{label} box" if label else "box"
    if (best := found.best_on(box, label)) is not None:
        count, score = len(found.on(box, label)), float(found.scores[best])
        reason = f"{subject} {count} {kind}{'' if count == 1 else 'es'} on it, of {len(found):,}."
        return Report(True, reason, found.boxes[best], focus={"box": best}, score=score)
    rows = np.flatnonzero(found.labels == label) if label else np.arange(len(found))
    if not len(rows):
        reason = f"{subject} no {kind} for this picture. {given.note}".strip()
        return Report(False, reason, parameters=governing)
    overlaps = iou(found.boxes[rows], box)
    best, most = int(rows[overlaps.argmax()]), float(overlaps.max())
    reason = f"{subject} no {kind} on it: the nearest of {len(rows):,} has an IoU of {most:.2f}."
    return Report(False, reason, found.boxes[best], most - FOUND_IOU, governing, (), {"box": best})


def _threshold_report(source: Key[Given], run: Run, box: Array, label: str | None = None) -> Report:
    found = run[source].detections
    if (best := found.best_on(box, label)) is None:
        return Report(False, f"No box that came this far has an IoU of {FOUND_IOU} with it.")
    score, slider = float(found.scores[best]), run.method.slider("score_threshold")
    report = against_threshold(run, score, found.labels[best], found.boxes[best], {"box": best})
    if report.survived:
        return report
    notch = slider.notch_below(score)
    return replace(report, suggestions=({"score_threshold": notch if notch <= score else score},))
