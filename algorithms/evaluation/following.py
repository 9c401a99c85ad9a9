"""A data set's figures beside a baseline's, quickly enough to follow a slider."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from algorithms.evaluation.curves import OperatingPoint
from algorithms.evaluation.replay import Replay
from algorithms.evaluation.scoring import Scorecard
from algorithms.evaluation.trial import Trial, scoring_order
from algorithms.formats.truth import Dataset
from algorithms.pipeline import Array, InputError, Run, Settings, report_progress

MOST_PICTURES = 24  # that are listed as changed


@dataclass(frozen=True)
class Contestant:
    trial: Trial  # with its threshold lowered
    threshold: float  # The least score that counts.

    @classmethod
    def of(cls, run: Run, trial: Trial) -> "Contestant":
        """`trial` is of that run."""
        cutoff = run.method.cutoff
        return cls(
            trial, float(run.settings[cutoff.parameter]) + cutoff.offset if cutoff else -np.inf
        )


@dataclass(frozen=True)
class Figures:
    title: str
    point: OperatingPoint  # at its threshold
    map: float  # of the whole curve
    outline: tuple[Array, Array]  # of the curve: recall and precision


@dataclass(frozen=True)
class ChangedPicture:
    picture: int  # Its place among the data set's examples.
    gained: Array  # (n, 4) objects that are found now, and were not
    lost: Array  # (n, 4)
    false_alarms: int  # How many more there are.


@dataclass(frozen=True)
class Comparison:
    dataset: Dataset
    baseline: Figures
    now: Figures
    changed: int  # pictures
    most_changed: tuple[ChangedPicture, ...]
    notes: tuple[str, ...]


@dataclass
class _Side:
    replay: Replay
    terms: tuple[Settings, str, tuple[str, ...]] | None = None  # settings, metric and labels
    card: Scorecard | None = None  # on those terms


class Follower:
    """Keeps the early steps of two contestants. One thread may use it at a time."""

    def __init__(self) -> None:
        self._sides: list[_Side] = []  # The baseline's, and the latest other's.

    def compare(self, baseline: Contestant, now: Contestant, metric: str) -> Comparison:
        """Both are scored on the labels that both know, and their data set must be the same."""
        first, second = baseline.trial, now.trial
        labels = tuple(label for label in first.labels if label in second.labels)
        if not labels:
            raise InputError(f"{first.title} and {second.title} find no class in common here")
        sides = [self._side_for(first, self._sides)]
        sides.append(self._side_for(second, [*self._sides[::-1], *sides]))
        self._sides = sides
        before = _scored(sides[0], first, metric, labels)
        if sides[1].card is None and sides[1].replay is sides[0].replay:
            sides[1].terms, sides[1].card = sides[0].terms, sides[0].card
        after = _scored(sides[1], second, metric, labels)
        notes = [f"{each}; left out of the scores" for each in sides[1].replay.problems]
        if first.labels != second.labels:
            notes.append("Only the classes that both models know are scored.")
        changes = _changes(first.dataset, (before, baseline.threshold), (after, now.threshold))
        figures = _figures(baseline, before), _figures(now, after)
        return Comparison(first.dataset, *figures, *changes, tuple(notes))

    @staticmethod
    def _side_for(trial: Trial, sides: list[_Side]) -> _Side:
        found = next((each for each in sides if each.replay.serves(trial)), None)
        return replace(found) if found else _Side(Replay(trial))


def _scored(side: _Side, trial: Trial, metric: str, labels: tuple[str, ...]) -> Scorecard:
    """A threshold only filters the card, so a change of that alone computes nothing."""
    settings, replay = trial.all_settings(), side.replay
    if side.card is None or side.terms != (settings, metric, labels):
        card = replay.score(replay.detect(_with_progress(trial), settings), metric, labels)
        replay.trial.require_a_pair()
        side.terms, side.card = (settings, metric, labels), card
    return side.card


def _with_progress(trial: Trial) -> Iterator[int]:
    for done, number in enumerate(scoring_order(trial.dataset)):
        report_progress(done / len(trial.dataset), trial.method.title)
        yield number


def _figures(contestant: Contestant, card: Scorecard) -> Figures:
    curve = card.curve()
    point = curve.at(contestant.threshold)
    return Figures(contestant.trial.title, point, card.map, curve.outline()[:2])


def _changes(
    dataset: Dataset, before: tuple[Scorecard, float], after: tuple[Scorecard, float]
) -> tuple[int, tuple[ChangedPicture, ...]]:
    """Rank the pictures by the objects gained and lost, and the change in false alarms."""
    objects, was_missed, is_missed = after[0].objects, *(c.missed(t) for c, t in (before, after))
    if len(was_missed) != len(is_missed):
        raise InputError(f"{dataset.path}: a picture has changed since the baseline was scored")
    earlier, later = (card.by_picture(least, len(dataset))[:, 1] for card, least in (before, after))
    moved = np.bincount(objects["picture"][was_missed != is_missed], minlength=len(dataset))
    size = moved + np.abs(later - earlier)
    order = np.argsort(-size, kind="stable")[: min(np.count_nonzero(size), MOST_PICTURES)]
    gained, lost = objects[was_missed & ~is_missed], objects[is_missed & ~was_missed]
    return int(np.count_nonzero(size)), tuple(
        ChangedPicture(
            at,
            gained["box"][gained["picture"] == at],
            lost["box"][lost["picture"] == at],
            int(later[at] - earlier[at]),
        )
        for at in order.tolist()
    )
