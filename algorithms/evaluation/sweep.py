"""Try a grid of settings on a data set: accuracy against time."""

import csv
import itertools
import math
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.evaluation.scoring import BATCH, Scorer
from algorithms.evaluation.trial import Trial
from algorithms.formats.files import atomic_write
from algorithms.pipeline import (
    Choice,
    InputError,
    Integer,
    Parameter,
    Real,
    Settings,
    SettingsConflict,
    Value,
    report_progress,
)
from algorithms.pipeline.parameters import Text, as_text, unknown

MEASURES = {"map": "mAP", "f1": "F1", "recall": "Recall", "precision": "Precision"}
MAX_VALUES, MAX_POINTS = 100, 2500
SAME_TIME = 0.05  # Times within this share of each other differ only by noise.
CSV_VERSION = 1


@dataclass(frozen=True)
class Point:
    settings: Settings  # The swept parameters only.
    # By MEASURES. All but mAP are at the threshold in force, swept or not.
    figures: Mapping[str, float] = field(default_factory=dict)
    ap: Mapping[str, float] = field(default_factory=dict)
    seconds: float = math.nan  # The median time for a picture, with nothing reused.
    problem: str = ""  # Why these settings cannot run. Then there are no figures.


@dataclass(frozen=True)
class Sweep:
    points: tuple[Point, ...]
    problems: tuple[str, ...]  # One for each picture that could not be read, and is left out.

    @property
    def axes(self) -> dict[str, tuple[Value, ...]]:
        """The values of each swept parameter. From point to point, the last changes fastest."""
        grid = [point.settings for point in self.points]
        return {name: tuple(dict.fromkeys(each[name] for each in grid)) for name in grid[0]}

    def front(self, measure: str = "map") -> list[int]:
        """Give the Pareto front, fastest first: each is clearly faster than all better ones."""
        ran = [
            (-p.figures[measure], p.seconds, at) for at, p in enumerate(self.points) if p.figures
        ]
        front, to_beat = [], math.inf
        for _, seconds, at in sorted(ran):
            if seconds < to_beat:
                front.append(at)
                to_beat = seconds * (1 - SAME_TIME)
        return front[::-1]


def parse_values(parameter: Parameter, text: str) -> tuple[Value, ...]:
    """Read `A,B,C` or `LOW:HIGH:COUNT`. Nothing means every option of a choice or a flag."""
    if isinstance(parameter, Text):  # A comma inside brackets is part of a list.
        return tuple(dict.fromkeys(map(str.strip, re.split(r",(?![^][()]*[])])", text))))
    given: Sequence[object] = text.replace(",", " ").split()
    if not given and not isinstance(parameter, Real):
        given = parameter.options if isinstance(parameter, Choice) else (False, True)
    elif isinstance(parameter, Real) and text.count(":") == 2:
        low, high, count = text.split(":")
        ends = float(parameter.parse(low)), float(parameter.parse(high))
        counter = Integer(f"the count of {parameter.name}", 2, "", low=2, high=MAX_VALUES)
        spread = np.linspace(*ends, int(counter.parse(count)))
        given = spread.round(0 if isinstance(parameter, Integer) else 6).tolist()
    elif not given or ":" in text:
        raise InputError(f"{parameter.name}: give values as A,B,C or LOW:HIGH:COUNT, not '{text}'")
    return tuple(dict.fromkeys(parameter.parse(value) for value in given))


def suggest_values(parameter: Parameter, now: Value) -> str:
    """Give a few values around the present one, as `parse_values` reads them."""
    if isinstance(parameter, Text):
        return str(now)
    if not isinstance(parameter, Real):
        return ", ".join(map(as_text, parse_values(parameter, "")))
    room = min(float(now) - parameter.low, parameter.high - float(now))
    unit = max(min(room, abs(float(now)) or room) / 2, (parameter.high - parameter.low) / 100)
    unit = max(unit, parameter.step)
    values = {now, *(parameter.within(float(now) + unit * steps) for steps in (-1, 1, 2, 4))}
    return ", ".join(map(as_text, sorted(values)))


def run_sweep(
    trial: Trial,
    axes: Mapping[str, Sequence[Value]],
    metric: str = DEFAULT_METRIC,
    threshold: float | None = None,
) -> Sweep:
    """Take each picture through every setting, recomputing only the steps that a change reaches.

    `threshold` is the cutoff's value at which to take F1, recall and precision, where the trial
    and the sweep leave it unset. None is its default.
    """
    grid = _grid(trial, axes)
    scorers = [Scorer(trial.labels, metric, 10 * BATCH // len(grid)) for _ in grid]
    seconds: list[list[float]] = [[] for _ in grid]
    conflicts: dict[int, str] = {}
    problems: list[str] = []
    for done, (number, example, run) in enumerate(trial.runs(problems)):
        for at, changes in enumerate(grid):
            share = (done + len(problems) + at / len(grid)) / len(trial.dataset)
            report_progress(share, example.picture.name)
            run = run.changed(changes)
            try:
                scorers[at].add(number, *trial.compared(run[RESULT].detections, example.truth))
                seconds[at].append(run.total_seconds())
            except SettingsConflict as conflict:
                conflicts[at] = str(conflict)
    if len(conflicts) == len(grid):
        raise InputError(conflicts[0])
    points = (
        Point(changes, problem=conflicts[at])
        if at in conflicts
        else _point(changes, scorers[at], seconds[at], _least_score(trial, changes, threshold))
        for at, changes in enumerate(grid)
    )
    return Sweep(tuple(points), tuple(problems))


def write_csv(path: Path, sweep: Sweep, measure: str = "map") -> None:
    """Users' labels only follow "ap ", and other text that could start a formula gets a '."""
    labels = next(point.ap for point in sweep.points if not point.problem)
    # The parameter `precision` would otherwise share a column with the measure.
    columns = {
        name: f"set {name}" if name in MEASURES else name for name in sweep.points[0].settings
    }
    header = [*columns.values(), *MEASURES, "seconds", "pareto"]
    header += [*(f"ap {label}" for label in labels), "problem", "format_version"]
    front = sweep.front(measure)
    with (
        atomic_write(path) as temporary,
        temporary.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        for at, point in enumerate(sweep.points):
            row = {
                **{columns[name]: value for name, value in point.settings.items()},
                **point.figures,
                "pareto": at in front,
                "problem": point.problem,
            }
            row |= {f"ap {label}": value for label, value in point.ap.items()}
            row |= {} if point.problem else {"seconds": round(point.seconds, 6)}
            cells = {name: _cell(value) for name, value in row.items()}
            writer.writerow(cells | {"format_version": CSV_VERSION})


def _cell(value: Value) -> str:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else as_text(value)


def _grid(trial: Trial, axes: Mapping[str, Sequence[Value]]) -> list[dict[str, Value]]:
    """The parameter of the latest step changes fastest, so the earlier steps are reused."""
    declared = trial.method.parameters
    for name in axes.keys() - declared.keys():
        raise unknown("parameter", name, declared)
    size = math.prod(len(values) for values in axes.values())
    if not 1 <= len(axes) <= 2 or not 1 <= size <= MAX_POINTS:
        raise InputError(
            f"a sweep varies one or two parameters, over at most {MAX_POINTS} settings"
        )
    names = [name for name in declared if name in axes]
    values = ([declared[name].parse(value) for value in axes[name]] for name in names)
    return [dict(zip(names, each, strict=True)) for each in itertools.product(*values)]


def _least_score(trial: Trial, changes: Settings, threshold: float | None) -> float:
    cutoff = trial.method.cutoff
    if cutoff is None or cutoff.parameter in {*trial.settings, *changes}:
        return -math.inf  # The runs have applied it themselves.
    value = trial.cutoff_value if threshold is None else threshold
    assert value is not None
    return value + cutoff.offset


def _point(changes: Settings, scorer: Scorer, seconds: list[float], least_score: float) -> Point:
    card = scorer.scorecard()
    kept = card.curve().at(least_score)
    figures = {"map": card.map, "f1": kept.f1, "recall": kept.recall, "precision": kept.precision}
    return Point(changes, figures, card.ap, statistics.median(seconds))
