"""The result, with where the time went."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

from algorithms.networks.precision import PRECISION
from algorithms.pipeline import Run, report_progress
from algorithms.pipeline.picture import INPUT, INPUT_STEP, PICTURE
from algorithms.proposals.ranking import PROPOSALS
from algorithms.registry import get_method
from algorithms.two_stage.inspection import TimeSpent, time_spent
from gui.lessons.shared.result import Results
from gui.shell.sheets import Button, Canvas, Column, Item, Plot, Sheet
from gui.state.selection import Job, Selection
from gui.views import Axis, Boxes, Label, Layer, plural
from gui.views.formula import duration

_FAMILY = ("rcnn", "fast-rcnn", "faster-rcnn")
_PARTS = {"proposing": "tint1", "backbone": "tint2", "heads": "tint3"}
_SUBJECTS = ("making proposals", "the backbone", "the heads")
Timed = tuple[str, int, TimeSpent]  # the method's title, its proposals, and its time


@dataclass(frozen=True)
class _Race:
    finished: Mapping[str, Timed]  # by method


def _timed(run: Run) -> Timed:
    return run.method.title, len(run[PROPOSALS].detections), time_spent(run)


def _racing(run: Run) -> Job[_Race]:
    """Each of the others runs with its own defaults, but on this one's picture and precision."""
    others = [name for name in reversed(_FAMILY) if name != run.method.name]
    sources = {"picture": run.sources[PICTURE]}
    settings = {each.name: run.settings[each.name] for each in (*INPUT_STEP.parameters, PRECISION)}

    def work() -> _Race:
        race = _Race({})
        for method in map(get_method, others):
            report_progress(0, f"Running {method.title}…", race)
            race = _Race({**race.finished, method.name: _timed(Run(method, sources, settings))})
        return race

    return Job((run.keys[INPUT], settings[PRECISION.name], *others), _Race, work, again=True)


def _with_times(run: Run, selection: Selection, crops: Canvas) -> tuple[Item, int]:
    job, names = _racing(run), dict.fromkeys([*_FAMILY, run.method.name])
    state = selection.state_of(job)
    known = {**(state.value or _Race({})).finished, run.method.name: _timed(run)}
    rows = [known[name] for name in names if name in known]
    text, tip = state.message or "Time the whole family", "Run each on this picture"
    race = Button("race", text, job, tip, enabled=not state.running, shown=len(rows) < len(names))
    return Column(crops, _times(rows), race), 4


def _times(rows: list[Timed]) -> Plot:
    layers: list[Layer] = []
    for place, (title, proposals, spent) in enumerate(rows):
        total = 0.0
        for (part, role), seconds in zip(_PARTS.items(), astuple(spent), strict=True):
            start, total = total, total + seconds
            bar = (start, -place - 0.95, total, -place - 0.62)
            layers.append(Boxes(bar, role, width=0, fill=1, name=part))
        text = f"{title}: {duration(total)}, {plural(proposals, 'proposal')}"
        layers.append(Label(0, -place - 0.62, text, anchor=(0, 1)))
    x = Axis(range=(0, max(sum(astuple(spent)) for *_, spent in rows)), ticks={})
    y = Axis(range=(-max(len(rows), 2), 0), ticks={})
    return Plot("times", "Where the time went", *layers, x=x, y=y)


class _TimedResults(Results):
    def sheet(self, run: Run, selection: Selection) -> Sheet:
        spent = astuple(time_spent(run))
        part, seconds = max(zip(_SUBJECTS, spent, strict=True), key=lambda each: each[1])
        sheet = super().sheet(run, selection)
        facts = {"time": duration(sum(spent)), "part": part, "share": seconds / (sum(spent) or 1)}
        return replace(sheet, facts={**sheet.facts, **facts})


TIMED_RESULTS = _TimedResults(beside=_with_times, crops_shape=2.6)
