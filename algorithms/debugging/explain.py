"""Why not here? Follow an object through a run, from the reports of the steps that drop boxes."""

import html
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from algorithms.boxes import FOUND_IOU, area, clip, describe_box, iou
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import detection_of, own_class
from algorithms.debugging.shrinking import blame_shrinking
from algorithms.pipeline import Array, InputError, Method, Report, Run
from algorithms.pipeline.picture import INPUT


@dataclass(frozen=True)
class Explanation:
    lost_at: str | None  # The step that lost the object; None if it was found.
    reason: str
    trail: dict[str, Report]  # What each step said, up to the one that lost it.
    label: str | None = None  # The class that was asked about; None if any would do.
    found_as: str | None = None  # The class of the detection on it, even if that is another.
    # Earlier steps that dropped its best candidate, after which a later one moved another onto it.
    setbacks: tuple[Report, ...] = ()

    @property
    def found(self) -> bool:
        return self.lost_at is None

    def _repr_html_(self) -> str:
        verdict = "Found" if self.found else f"Lost at {self.lost_at}"
        steps = (html.escape(f"{step}: {report.reason}") for step, report in self.trail.items())
        return "<br>".join([f"<b>{html.escape(f'{verdict}. {self.reason}')}</b>", *steps])


def is_found(run: Run, box: Array, label: str | None = None) -> bool:
    return detection_of(run, box, label) is not None


def explain(run: Run, box: ArrayLike, label: str | None = None) -> Explanation:
    """Say what became of an object.

    `box` is [x0, y0, x1, y1] in pixels of the original file. `label` is the object's class, as
    the model or a data set spells it; one that the model lacks raises `UnknownClass`. Without a
    label, a detection of any class finds the object, and `found_as` says which it was.
    """
    box, own = _checked(run, box), own_class(run, label)
    detections, found = run[RESULT].detections, is_found(run, box, label)
    seen = run[INPUT].from_original(box)
    if not found and _is_out_of_sight(run, seen):
        reason = "Most of it lies outside the picture that the detector sees."
        return Explanation("input", reason, {"input": Report(False, reason)}, label)

    reports = {name: report(run, seen, own) for name, report in _reporters(run).items()}
    reports["result"] = _result_report(run, box, own)
    trail = {name: report for name, report in reports.items() if report.survived}
    best = detections.best_on(box, own if found else None)
    found_as = None if best is None else str(detections.labels[best])
    if found:
        return Explanation(None, reports["result"].reason, trail, label, found_as)

    names = list(reports)
    place = names.index(_step_after_last(list(_reporters(run)), trail.__contains__))
    setbacks = tuple(reports[name] for name in names[:place] if name not in trail)
    loss = trail[names[place]] = blame_shrinking(run, box, reports[names[place]])
    reason = loss.reason
    if found_as:
        reason = f"{mistaken(found_as, label, loss)}. {reason}"
    return Explanation(names[place], reason, trail, label, found_as, setbacks)


def losing_step(run: Run, box: Array, label: str | None = None) -> str | None:
    """Give `explain`'s `lost_at`, from as few reports as it takes."""
    if is_found(run, box, label):
        return None
    seen, own, reporters = run[INPUT].from_original(box), own_class(run, label), _reporters(run)
    if _is_out_of_sight(run, seen):
        return "input"
    return _step_after_last(list(reporters), lambda name: reporters[name](run, seen, own).survived)


def losing_steps(method: Method) -> tuple[str, ...]:
    """Give the steps at which an object can be lost, in order."""
    between = (step.name for step in method.lineage(RESULT) if step.report)
    return tuple(dict.fromkeys(("input", *between, "result")))


def mistaken(found_as: str, label: str | None, loss: Report) -> str:
    """Say "Found, but as a car: bus scored 0.21"."""
    article = "an" if found_as.lower().startswith(tuple("aeiou")) else "a"
    own = f"no {label} is left" if loss.score is None else f"{label} scored {loss.score:.2g}"
    return f"Found, but as {article} {found_as}: {own}"


def _reporters(run: Run) -> dict[str, Callable[[Run, Array, str | None], Report]]:
    return {step.name: step.report for step in run.method.lineage(RESULT) if step.report}


def _step_after_last(steps: list[str], had_it: Callable[[str], bool]) -> str:
    """An object is lost just after the last step that had a candidate for it."""
    lost_at = "result"
    for step in reversed(steps):
        if had_it(step):
            break
        lost_at = step
    return lost_at


def _is_out_of_sight(run: Run, seen: Array) -> bool:
    inside = area(clip(seen, *run[INPUT].size))
    return bool(inside == 0 or inside < FOUND_IOU * area(seen))


def _checked(run: Run, corners: ArrayLike) -> Array:
    box = np.asarray(corners, np.float64)
    if box.shape != (4,) or not np.isfinite(box).all():
        raise InputError(f"a box is four numbers, [x0, y0, x1, y1], not {box.tolist()}")
    width, height = run[INPUT].original_size
    if not area(clip(box, width, height)) > 0:
        raise InputError(f"the box {describe_box(box)} covers none of the {width}x{height} picture")
    return box


def _result_report(run: Run, box: Array, label: str | None) -> Report:
    detections = run[RESULT].detections
    overlaps = iou(detections.boxes, box)
    best = detections.best_on(box, label)
    if best is None:
        rivals = overlaps if label is None else overlaps[detections.labels == label]
        nearest, kind = rivals.max(initial=0), f"{label} detection" if label else "detection"
        reason = f"No {kind} overlaps it by {FOUND_IOU}; the nearest has an IoU of {nearest:.2f}."
        return Report(False, reason, margin=float(nearest - FOUND_IOU), parameters=("scale",))
    return Report(
        True,
        f"Found as {detections.labels[best]} at {describe_box(detections.boxes[best])}, with a "
        f"score of {detections.scores[best]:.3g} and an IoU of {overlaps[best]:.2f}.",
        run[RESULT].shown.boxes[best],
        focus={"detection": best},
    )
