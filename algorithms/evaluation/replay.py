"""Score many settings of the late steps, on what the early steps gave once for each picture."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT, Result
from algorithms.evaluation.scoring import Scorecard, Scorer
from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError, Method, Run, Settings, Step, checkpoint
from algorithms.pipeline.arrays import size_in_bytes
from algorithms.pipeline.picture import PICTURE
from algorithms.pipeline.sources import PICTURE_PATH

BUDGET = 256 << 20  # bytes. The pictures beyond it run in full each time.


@dataclass(frozen=True)
class Detected:
    picture: int
    detections: Detections  # at the lowest threshold
    seconds: float  # with nothing reused


@dataclass(frozen=True)
class _Kept:
    values: Mapping[str, object]  # What the late steps take from the early ones.
    seconds: float


def late_steps(method: Method) -> tuple[Step, ...]:
    """Give the steps after the threshold, from suppression on if there is any.

    Without a threshold, they start at the last step that has a parameter.
    """
    steps = method.lineage(RESULT)
    names = [{parameter.name for parameter in step.parameters} for step in steps]
    if cutoff := method.cutoff:
        place = next((at for at, own in enumerate(names) if cutoff.parameter in own), 0)
        after = steps[place + 1 :]
        return after[next((at for at, step in enumerate(after) if step.role == "suppression"), 0) :]
    return steps[max((at for at, own in enumerate(names) if own and at), default=len(steps) - 1) :]


def late_parameters(method: Method) -> set[str]:
    return {parameter.name for step in late_steps(method) for parameter in step.parameters}


class Replay:
    """A trial whose late parameters are free. A picture goes through the early steps only once."""

    def __init__(self, trial: Trial, budget: int = BUDGET) -> None:
        trial.require_pictures()
        self.trial, self._room = trial, budget
        self._late, self._free = late_steps(trial.method), late_parameters(trial.method)
        self._kept: dict[int, _Kept] = {}
        self._shared: dict[str, object] = {}  # What is the same for every picture, such as filters.
        self._problems: dict[int, list[str]] = {}

    @property
    def problems(self) -> tuple[str, ...]:
        """One for each picture that could not be read."""
        return tuple(text for each in self._problems.values() for text in each)

    def serves(self, other: Trial) -> bool:
        """Does another trial differ in late parameters only?"""
        ours, theirs = self.trial, other
        return (
            ours.method is theirs.method
            and ours.dataset is theirs.dataset
            and (ours.model and ours.model.key, ours.renames)
            == (theirs.model and theirs.model.key, theirs.renames)
            and self._early(ours.all_settings()) == self._early(theirs.all_settings())
        )

    def detect(self, pictures: Iterable[int], settings: Settings) -> Iterator[Detected]:
        """Only the late ones of `settings` count. Pictures that cannot be read are left out."""
        calls = [
            (step.name, step.node, {each.name: settings[each.name] for each in step.parameters})
            for step in self._late
        ]
        for number in pictures:
            checkpoint()
            if kept := self._kept.get(number) or self._run_early_steps(number):
                values, started = dict(kept.values), time.perf_counter()
                for name, node, keywords in calls:
                    values[name] = node.stage(*map(values.__getitem__, node.inputs), **keywords)
                result, seconds = values[RESULT], time.perf_counter() - started
                assert isinstance(result, Result)
                yield Detected(number, result.detections, kept.seconds + seconds)

    def score(
        self, found: Iterable[Detected], metric: str, labels: Sequence[str] | None = None
    ) -> Scorecard:
        """`labels` are the trial's, unless given."""
        trial, pictures = self.trial, 0
        scorer = Scorer(trial.labels if labels is None else labels, metric)
        for each in found:
            truth, pictures = trial.dataset.examples[each.picture].truth, pictures + 1
            scorer.add(each.picture, *trial.compared(each.detections, truth))
        if self.problems and not pictures:
            raise InputError(self.problems[0])
        return scorer.scorecard()

    def _early(self, settings: Settings) -> Settings:
        return {name: value for name, value in settings.items() if name not in self._free}

    def _run_early_steps(self, number: int) -> _Kept | None:
        if self._problems.get(number):
            return None
        if (run := self.trial.run_on(number, self._problems.setdefault(number, []))) is None:
            return None
        late = {step.name for step in self._late}
        needed = {name for step in self._late for name in step.node.inputs}
        needed = {*needed, RESULT} - late
        for name in needed - self._shared.keys() - _of_the_picture(run.method):
            self._shared[name] = run[name]
        own = {name: self._needed_of(run, name) for name in needed - self._shared.keys()}
        early = (step.name for step in run.method.lineage(RESULT) if step.name not in late)
        kept = _Kept(own | self._shared, sum(map(run.seconds, early)))
        if (weight := size_in_bytes(own)) <= self._room:
            self._kept[number], self._room = kept, self._room - weight
        return kept

    def _needed_of(self, run: Run, name: str) -> object:
        if any(step.reads_pixels for step in self._late if name in step.node.inputs):
            return run[name]
        return _without_pixels(run[name])


def _of_the_picture(method: Method) -> set[str]:
    """Give the sources and steps that differ from picture to picture."""
    names: set[str] = {PICTURE, PICTURE_PATH}
    for step in method.steps:
        if names.intersection(step.node.inputs):
            names.add(step.name)
    return names


def _without_pixels(result: object) -> object:
    """Swap a result's pictures for blanks of the same shape, which take no memory."""
    if not is_dataclass(result) or isinstance(result, type):
        return result
    held = {each.name: getattr(result, each.name) for each in fields(result)}
    blanks = {
        name: np.broadcast_to(np.zeros((), np.uint8), value.shape)
        for name, value in held.items()
        if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim >= 2
    }
    return replace(result, **blanks) if blanks else result
