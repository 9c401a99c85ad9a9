"""The search: settings race on one share of the pictures, and the hopeless leave early."""

import math
import statistics
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from algorithms.evaluation.replay import Detected, Replay
from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError, Run, Settings, report_progress
from algorithms.tuning.goal import MEASURES, Goal, Standing, best_cutoff
from algorithms.tuning.space import search_space

# Shares of the time budget:
FIRST_PASS = 0.2  # The start's pass over the pictures. It decides how many the search takes.
ANY_PASS = 0.25  # Slower settings are given up.
CHECK = 0.35  # At most this much is held back for the check.
FEWEST_PICTURES = 4  # that a pass takes, however slow they are
HURDLES = {0.25: 0.7, 0.5: 0.93}  # After a share of the pictures: the share of the best's figure.
LEAST_STEP = 0.002  # A smaller gain is not worth a further change.
PATIENCE = 120  # tries without a gain, after which the search ends
_REFUSED = -3.0  # The merit of settings that do not run, or not in time.


@dataclass(frozen=True)
class Candidate:
    settings: Settings  # all of the method's
    standing: Standing
    replay: Replay
    found: Sequence[Detected]
    pace: float  # Seconds of the clock for a new picture, reading included.


@dataclass(frozen=True)
class Headway:
    """The partial result of a search. Its figures are on the search's own pictures."""

    tries: tuple[tuple[float, float], ...]  # when each ended, and the best figure by then
    changes: Settings  # of the best so far, from the start


class Search:
    def __init__(self, trial: Trial, goal: Goal, stop: threading.Event) -> None:
        self.trial, self.goal, self._stop = trial, goal, stop
        self._told = 0  # tries, at the last partial result
        run = Run(trial.method, trial.sources, trial.settings)
        self.start_settings, self.defaults = run.settings, run.defaults
        self.space = search_space(trial.method, run.settings, run.defaults)
        self.started = time.monotonic()
        self.tries: list[tuple[float, float]] = []  # when each ended, and the best figure by then
        self.pictures: list[int] = []
        self.best: Candidate | None = None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def threshold(self, settings: Settings) -> float:
        cutoff = self.trial.method.cutoff
        return float(settings[cutoff.parameter]) + cutoff.offset if cutoff else -math.inf

    def run(self, pictures: Sequence[int], to_check: int) -> tuple[Candidate, Candidate]:
        """Give the start and the best. Time is left to check both on `to_check` pictures."""
        from algorithms.tuning.proposer import Proposer  # Optuna is slow to import.

        start = self.best = self._first_pass(pictures)
        self.tries.append((self.elapsed, start.standing.figure))
        starts = self.start_settings, self.defaults
        proposer = Proposer(self.space, [{name: of[name] for name in self.space} for of in starts])
        fruitless = 0
        while fruitless < PATIENCE:
            best = self.best
            pace = start.pace if best.replay is start.replay else start.pace + best.pace
            deadline = self.goal.seconds - min(1.1 * pace * to_check, CHECK * self.goal.seconds)
            if len(self.tries) > 1 and (self._stop.is_set() or self.elapsed > deadline):
                break
            fruitless += 1
            if (changes := proposer.ask()) is None:
                continue
            settings = {**best.settings, **changes}
            tried, merit = self._try(settings, (best, start), deadline)
            gained = tried is not None and merit > best.standing.merit(self.goal) + LEAST_STEP
            if tried and (gained or merit >= 0 > best.standing.merit(self.goal)):
                self.best, fruitless = tried, 0
            proposer.tell(merit, self.best is not best)
            self.tries.append((self.elapsed, self.best.standing.figure))
        return start, self.best

    def _report(self) -> None:
        share, best, headway = min(self.elapsed / self.goal.seconds, 1.0), self.best, None
        if best is None:
            report_progress(share, "scoring the start")
            return
        if self._told < len(self.tries):
            changes = {n: v for n, v in best.settings.items() if v != self.start_settings[n]}
            self._told, headway = len(self.tries), Headway(tuple(self.tries), changes)
        figure = f"{MEASURES[self.goal.measure]} {best.standing.figure:.3f}"
        report_progress(share, f"try {len(self.tries) + 1}; the best has {figure}", headway)

    def _first_pass(self, pictures: Sequence[int]) -> Candidate:
        settings, found = self.start_settings, list[Detected]()
        replay = Replay(self._lenient(settings))
        for each in replay.detect(pictures, settings):
            if not found:  # Loading and compiling are no part of the budget.
                replay.score([each], self.goal.metric)
                self.started = time.monotonic()
            found.append(each)
            self._report()
            late = self._stop.is_set() or self.elapsed > FIRST_PASS * self.goal.seconds
            if late and len(found) >= FEWEST_PICTURES:
                break
        self.pictures, pace = (
            [each.picture for each in found],
            self.elapsed / max(len(found) - 1, 1),
        )
        card = replay.score(found, self.goal.metric)
        replay.trial.require_a_pair()
        standing = Standing.of(card, self.threshold(settings), median_ms(found), self.goal)
        return Candidate(settings, standing, replay, found, pace)

    def _try(
        self, settings: Settings, known: tuple[Candidate, Candidate], deadline: float
    ) -> tuple[Candidate | None, float]:
        """Give the candidate, unless it left the race, and its merit. `known[0]` is the best."""
        trial, count, began = self._lenient(settings), len(self.pictures), self.elapsed
        same = next((each for each in known if each.replay.serves(trial)), None)
        hurdles = {} if same else {int(at * count): least for at, least in HURDLES.items()}
        found: list[Detected] = []
        try:
            replay = same.replay if same else Replay(trial)
            for each in replay.detect(self.pictures, settings):
                found.append(each)
                self._report()
                allowed = ANY_PASS * self.goal.seconds * min(len(found) / count + 0.15, 1)
                late = self.elapsed > min(deadline, began + allowed) or self._stop.is_set()
                if late and len(self.tries) > 1:  # The start's best threshold is always found.
                    return None, _REFUSED
                if len(found) >= FEWEST_PICTURES and (least := hurdles.get(len(found))):
                    ours = self._merit(settings, replay, found)
                    theirs = self._merit(
                        known[0].settings, known[0].replay, known[0].found[: len(found)]
                    )
                    if ours < min(least * theirs, theirs / least):
                        return None, known[0].standing.merit(self.goal) + ours - theirs
            settings, standing = self._at_best_cutoff(settings, replay, found)
        except InputError:  # Settings that the method refuses.
            return None, _REFUSED
        pace = same.pace if same else (self.elapsed - began) / count
        return Candidate(settings, standing, replay, found, pace), standing.merit(self.goal)

    def _merit(self, settings: Settings, replay: Replay, found: Sequence[Detected]) -> float:
        return self._at_best_cutoff(settings, replay, found)[1].merit(self.goal)

    def _at_best_cutoff(
        self, settings: Settings, replay: Replay, found: Sequence[Detected]
    ) -> tuple[Settings, Standing]:
        """Every threshold is tried at once, on the curve."""
        card, method = replay.score(found, self.goal.metric), self.trial.method
        if cutoff := method.cutoff:
            now = self.start_settings[cutoff.parameter]
            if replay.trial.settings.get(cutoff.parameter) is None and self.goal.sets_threshold:
                now = max(float(now), cutoff.lowest)
            value = best_cutoff(card.curve(), method, self.goal, now)
            settings = {**settings, cutoff.parameter: method.slider(cutoff.parameter).parse(value)}
        return settings, Standing.of(card, self.threshold(settings), median_ms(found), self.goal)

    def _lenient(self, settings: Settings) -> Trial:
        """Give the trial of some settings, with the threshold lowered. Only the start's can be
        lower still."""
        changes, cutoff = dict(settings), self.trial.method.cutoff
        is_start = settings is self.start_settings
        if cutoff and not (is_start and float(changes[cutoff.parameter]) < cutoff.lowest):
            del changes[cutoff.parameter]
        return replace(self.trial, settings=changes, model=self.trial.sources.get("model"))


def median_ms(found: Sequence[Detected]) -> float:
    return 1e3 * statistics.median(each.seconds for each in found)
