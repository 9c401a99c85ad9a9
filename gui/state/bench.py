"""What the user has chosen in the tuning bench, and what it has measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from algorithms.debugging.findings import Findings
from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.evaluation.errors import KINDS
from algorithms.formats.description import Choices
from algorithms.tuning.goal import Goal

VIEWS = {
    "curve": "Curve",
    "funnel": "Why missed",
    "gains": "Error gains",
    "classes": "AP by class",
    "confusion": "Confusion",
    "faults": "Label faults",
}
BREAKDOWNS = {"steps": "All objects", "class": "By class", "size": "By size"}


@dataclass(frozen=True)
class DataState:
    path: Path | None = None
    choices: Choices = field(default_factory=Choices)
    limit: int | None = None
    metric: str = DEFAULT_METRIC
    stands_for: str = ""  # The label that a model of one class is scored against.


@dataclass(frozen=True)
class FunnelPart:
    """Some of the funnel's objects. None stands for any label, and any size."""

    step: str | None  # The step that lost them, or that they survived. None is the start.
    survived: bool = False
    label: str | None = None
    size: str | None = None


@dataclass(frozen=True)
class ConfusionCell:
    true: str | None  # None is no object.
    called: str | None  # None is no detection.


@dataclass(frozen=True)
class AccuracyState:
    file: Path | None = None  # Detections that are scored in place of the main window's method.
    first_id: int | None = None
    label: str | None = None  # None is all of them.
    threshold: float | None = None  # A score. None is the method's own, or else that of best F1.
    kind: str = next(iter(KINDS))  # of error
    view: str = next(iter(VIEWS))
    breakdown: str = next(iter(BREAKDOWNS))  # of the funnel
    part: FunnelPart | None = None  # None is the step that loses most.
    cell: ConfusionCell | None = None  # None is the commonest confusion.
    page: int = 0  # of a long list of classes


@dataclass(frozen=True)
class Report:
    """One evaluation. With an `AccuracyState`, it is all that the bench's sheets are made from."""

    subject: str  # What was scored.
    findings: Findings
    step_titles: Mapping[str, str]  # for the funnel's steps
    threshold_text: str  # The funnel's threshold, as the user sets it; empty if there is none.


@dataclass(frozen=True)
class SweepAxis:
    parameter: str | None = None
    values: str = ""  # as typed


@dataclass(frozen=True)
class SweepState:
    axes: tuple[SweepAxis, SweepAxis] = (SweepAxis(), SweepAxis())
    measure: str = "map"


@dataclass(frozen=True)
class BenchState:
    tab: int
    data: DataState
    accuracy: AccuracyState
    sweep: SweepState
    goal: Goal = field(default_factory=Goal)  # of a search
    following: bool = True  # Do the figures follow the main window while a baseline is pinned?
