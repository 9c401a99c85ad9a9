"""Which settings to try next: those beside the best so far, and then Optuna's TPE sampler's."""

import warnings
from collections.abc import Iterator, Mapping

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from algorithms.pipeline import Real, Settings, Value
from algorithms.tuning.space import Dimension

_LATE_TURNS = 4  # Of so many of the sampler's proposals, all but one reuse the early steps.


class Proposer:
    """`ask` and `tell` take turns. Settings here are those of the space only."""

    def __init__(self, space: Mapping[str, Dimension], first: list[Settings]) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        with warnings.catch_warnings(action="ignore"):  # Some releases call it experimental.
            sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=5, multivariate=True)
        self._study = optuna.create_study(sampler=sampler, direction="maximize")
        self._space, self._first = space, first
        self._distributions = {name: _distribution(each) for name, each in space.items()}
        self._merits: dict[tuple[Value, ...], float] = {}
        self._best: Settings = first[0]
        self._moved: list[str] = []  # What the last gain changed. It is moved on first.
        self._turn = 0

    def ask(self) -> Settings | None:
        """Gives None if the sampler has only come up with what was tried before."""
        fixed = next(
            (each for each in self._planned() if self._key(each) not in self._merits), None
        )
        if fixed is None:
            self._turn += 1
            early = {name: self._best[name] for name, each in self._space.items() if not each.late}
            fixed = early if self._turn % _LATE_TURNS else {}
        self._study.enqueue_trial(dict(fixed))
        self._trial = self._study.ask(self._distributions)
        drawn = {name: self._on_a_notch(name, value) for name, value in self._trial.params.items()}
        self._asked = {**drawn, **fixed}
        if (merit := self._merits.get(self._key(self._asked))) is not None:
            self._study.tell(self._trial, merit)
            return None
        return self._asked

    def tell(self, merit: float, is_best: bool) -> None:
        self._study.tell(self._trial, merit)
        self._merits[self._key(self._asked)] = merit
        if is_best:
            self._moved = [name for name in self._space if self._asked[name] != self._best[name]]
            self._best = self._asked

    def _planned(self) -> Iterator[Settings]:
        yield from self._first
        space = self._space
        for name in sorted(space, key=lambda name: (not space[name].late, name not in self._moved)):
            for value in space[name].beside(self._best[name]):
                yield {**self._best, name: value}

    def _key(self, settings: Settings) -> tuple[Value, ...]:
        return tuple(settings[name] for name in self._space)

    def _on_a_notch(self, name: str, value: Value) -> Value:
        dimension = self._space[name]
        if dimension.span and isinstance(dimension.parameter, Real):
            return dimension.parameter.snap(float(value))
        return value


def _distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.span is None:
        return CategoricalDistribution(dimension.rungs)
    return FloatDistribution(*dimension.span, log=dimension.span[0] > 0)
