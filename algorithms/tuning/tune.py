"""Search on half of a data set, and believe the result only if the other half bears it out."""

import threading
from dataclasses import dataclass

import numpy as np

from algorithms.evaluation.labels import ANY_OBJECT
from algorithms.evaluation.replay import Detected
from algorithms.evaluation.trial import Trial
from algorithms.pipeline import InputError, Settings, report_progress
from algorithms.tuning.goal import Goal, Standing
from algorithms.tuning.noise import CONFIDENCE, gain_interval
from algorithms.tuning.search import CHECK, Candidate, Search, median_ms

FEWEST_CHECKED = 4  # pictures. On fewer, no gain can be told from luck.
SHORTEST_CHECK = 20  # pictures, even if time is up
LEAST_GAIN = 0.005  # The whole interval must lie above this.
_CHECK_AFTER_STOP = 5.0  # s
_STAY = "so the settings stay as they were."


@dataclass(frozen=True)
class Tuning:
    goal: Goal
    start: Settings  # Those that were searched, and any others that are not at their default.
    best: Settings  # The same, as the search's best has them.
    before: Standing  # The start, on pictures that the search did not see.
    tried: Standing  # The best, on those.
    interval: tuple[float, float] | None  # of the gain; None on too few pictures
    adopted: bool
    verdict: str
    searched: tuple[int, ...]  # pictures, by their place in the data set
    checked: tuple[int, ...]
    tries: tuple[tuple[float, float], ...]
    problems: tuple[str, ...]  # One for each picture that could not be read, and is left out.

    @property
    def settings(self) -> Settings:
        return self.best if self.adopted else self.start

    @property
    def after(self) -> Standing:
        return self.tried if self.adopted else self.before

    @property
    def changes(self) -> Settings:
        """What the search's best has otherwise than the start, adopted or not."""
        return {name: value for name, value in self.best.items() if value != self.start[name]}


def tune(trial: Trial, goal: Goal, stop: threading.Event | None = None) -> Tuning:
    """Start from the trial's settings. Once `stop` is set, the best so far goes to the check."""
    stop = stop or threading.Event()
    trial.require_pictures()
    to_search, to_check = split_pictures(trial)
    search = Search(trial, goal, stop)
    start, best = search.run(to_search, len(to_check))
    failure = ""
    try:
        earlier, later = _check(search, start, best, to_check, stop)
    except InputError as error:  # If the start fails too, that is raised.
        failure, best = f"The best try failed on an unseen picture ({error}), {_STAY}", start
        earlier, later = _check(search, start, best, to_check, stop)
    cards = [
        (each.replay.score(found, goal.metric), search.threshold(each.settings))
        for each, found in ((start, earlier), (best, later))
    ]
    before = Standing.of(*cards[0], median_ms(earlier), goal)
    tried = Standing.of(*cards[1], median_ms(later), goal)
    checked, interval = tuple(each.picture for each in later), None
    if len(checked) >= FEWEST_CHECKED:
        interval = gain_interval(cards[0], cards[1], np.array(checked), goal.measure)
    adopted, verdict = _verdict(goal, start, best, interval)
    cutoff = trial.method.cutoff
    varied = {*search.space, *([cutoff.parameter] if cutoff and goal.sets_threshold else [])}
    names = [n for n, v in start.settings.items() if n in varied or v != search.defaults[n]]
    return Tuning(
        goal, {name: start.settings[name] for name in names},
        {name: best.settings[name] for name in names}, before, tried, interval, adopted,
        failure or verdict, tuple(search.pictures), checked, tuple(search.tries),
        start.replay.problems,
    )  # fmt: skip


def split_pictures(trial: Trial) -> tuple[list[int], list[int]]:
    """Give two halves in random order, with about as many objects in each."""
    random, counts = np.random.default_rng(0), []
    for example in trial.dataset.examples:
        labels = example.truth.labels[~example.truth.ignored]
        any_class = trial.labels == (ANY_OBJECT,) and not trial.sources
        counts.append(len(labels) if any_class else int(np.isin(labels, trial.labels).sum()))
    if np.count_nonzero(counts) < 2:
        raise InputError(
            f"{trial.dataset.path}: tuning needs objects to find in two pictures at least: one to "
            "search on, and one to check on"
        )
    order = np.lexsort((random.random(len(counts)), np.negative(counts)))
    pairs = random.permuted(order[: len(order) // 2 * 2].reshape(-1, 2), axis=1)
    to_search, to_check = random.permutation(pairs).T.tolist()
    return to_search, to_check + order[pairs.size :].tolist()


def _check(
    search: Search, start: Candidate, best: Candidate, pictures: list[int], stop: threading.Event
) -> tuple[list[Detected], list[Detected]]:
    """Run both on as many of the unseen pictures as there is time for."""
    earlier: list[Detected] = []
    later: list[Detected] = []
    seconds, began = search.goal.seconds, search.elapsed
    deadline = max(seconds, began + CHECK * seconds)
    for each in start.replay.detect(pictures, start.settings):
        for other in best.replay.detect([each.picture], best.settings):
            earlier.append(each)
            later.append(other)
        share = min(began / seconds, 1.0)
        report_progress(share + (1 - share) * len(later) / len(pictures), "checking the best")
        if stop.is_set():
            deadline = min(deadline, search.elapsed + _CHECK_AFTER_STOP)
        if search.elapsed > deadline and len(later) >= SHORTEST_CHECK:
            break
    if not later:
        raise InputError((start.replay.problems or best.replay.problems)[-1])
    return earlier, later


def _verdict(
    goal: Goal, start: Candidate, best: Candidate, interval: tuple[float, float] | None
) -> tuple[bool, str]:
    if best.standing.merit(goal) < 0:
        return False, f"Nothing that was tried keeps within the bounds, {_STAY}"
    if start.standing.merit(goal) < 0:
        return True, "The start was outside the bounds. These are the best settings within them."
    if best is start:
        return False, f"No gain: nothing that was tried did better, {_STAY}"
    if interval is None:
        return False, f"No gain can be told from the noise on so few pictures, {_STAY}"
    if interval[0] <= LEAST_GAIN:
        return False, f"No gain: on unseen pictures the difference is within the noise, {_STAY}"
    return True, f"The gain is real: its {CONFIDENCE:.0%} interval on unseen pictures lies above 0."
