"""Run until a condition holds: a breakpoint is a predicate on the events of the steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import FOUND_IOU, area, intersection, iou
from algorithms.pipeline import Array, Event, EventBatch, EventLog, Run, checkpoint

Predicate = Callable[[EventBatch], Array]
Condition = Callable[[EventLog], Predicate]  # It may look through the whole log first.


@dataclass(frozen=True)
class Stop:
    step: str
    index: int
    event: Event
    wrapped: bool  # Was it found only after starting again from the first step?


def reaches_stage(stage: int) -> Condition:
    """A window enters this stage, counted from 1."""
    return lambda _: (
        lambda batch: _never(batch) if batch.stages is None else batch.stages >= stage - 1
    )


def score_passes(threshold: float) -> Condition:
    return lambda _: (
        lambda batch: _never(batch) if batch.scores is None else batch.scores > threshold
    )


def touches(region: Array, label: str | None = None) -> Condition:
    """`region` is in pixels of the input step's picture, and `label` spelt as the model does."""
    return lambda _: lambda batch: (area(intersection(batch.boxes, region)) > 0) & _of(batch, label)


def matches(box: Array, label: str | None = None) -> Condition:
    """A box would count as finding the object in this one."""
    return lambda _: lambda batch: _likeness(batch, box, label) >= FOUND_IOU


def is_suppressed(box: Array, label: str | None = None) -> Condition:
    """A step drops its box of this class that is most like this one."""

    def for_log(log: EventLog) -> Predicate:
        likeness = FOUND_IOU
        for number in np.flatnonzero(np.diff(log.starts)):
            checkpoint()
            batch = log.batch(int(number))
            if batch.suppressed is None:
                return _never
            likeness = max(likeness, float(_likeness(batch, box, label).max()))
        return lambda batch: (
            (_likeness(batch, box, label) >= likeness) & np.asarray(batch.suppressed)
        )

    return for_log


def run_until(run: Run, condition: Condition, step: str, after: int = -1) -> Stop | None:
    """Search on from event `after` of a step, through the later steps, and round once."""
    names = run.method.step_names
    here = names.index(step)
    onward = [(step, after + 1, False), *((name, 0, False) for name in names[here + 1 :])]
    for name, start, wrapped in onward + [(name, 0, True) for name in names[: here + 1]]:
        if run.method.step(name).events:
            log = run.events(name)
            if (index := log.find(condition(log), start)) is not None:
                return Stop(name, index, log[index], wrapped)
    return None


def _of(batch: EventBatch, label: str | None) -> Array:
    """Which events may be of this class?"""
    return ~_never(batch) if label is None or batch.labels is None else batch.labels == label


def _likeness(batch: EventBatch, box: Array, label: str | None) -> Array:
    return np.where(_of(batch, label), iou(batch.boxes, box), 0)


def _never(batch: EventBatch) -> Array:
    return np.zeros(len(batch.boxes), bool)
