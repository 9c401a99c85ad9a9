"""What a detector spends on one picture: the candidates that it examines, and time."""

from collections.abc import Iterable
from dataclasses import dataclass

from algorithms.boxes.result import RESULT
from algorithms.boxes.scored import ScoredBoxes
from algorithms.pipeline import Cache, Method, Run, Settings, Source, Step, report_progress

FEWEST_RUNS, MOST_RUNS = 2, 5
_PATIENCE = 2.0  # s of running, after which the fewest runs will do


@dataclass(frozen=True)
class Cost:
    examined: tuple[tuple[int, str], ...]  # Counts, each with its noun, in the order of the steps.
    seconds: dict[str, float]  # by step, for those that the detections need

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


def cost_of(run: Run) -> Cost:
    """Give what a detector spends on one picture.

    Parameters
    ----------
    run : Run
        A step that came from the cache counts with the time that it took when it ran.

    Returns
    -------
    Cost
        `examined`, pairs of a count and a noun; `seconds` by step; and their `total`.
    """
    steps = run.method.lineage(RESULT)
    counts = (_examined(run, step) for step in steps)
    return Cost(tuple(filter(None, counts)), {step.name: run.seconds(step.name) for step in steps})


def time_method(method: Method, picture: Source) -> Cost:
    """Give the fastest of a few runs, with the default model and settings and nothing cached."""
    sources = {"picture": picture, **method.model_source(None)}
    costs: list[Cost] = []
    for done in range(MOST_RUNS):
        if done >= FEWEST_RUNS and sum(cost.total for cost in costs) > _PATIENCE:
            break
        report_progress(done / MOST_RUNS, f"run {done + 1}")
        costs.append(cost_of(Run(method, sources, cache=Cache(budget=0))))
    return min(costs, key=lambda cost: cost.total)


def seconds_with(run: Run, changes: Iterable[Settings]) -> list[float]:
    """Time the whole detection once under each change of settings, with nothing cached."""
    fresh = Run(run.method, run.sources, run.settings, Cache(budget=0))
    return [fresh.changed(each).total_seconds() for each in changes]


def _examined(run: Run, step: Step) -> tuple[int, str] | None:
    """A classifier examines one candidate for each of its events, or each box that it scores."""
    if step.examined:
        return step.examined(run)
    if step.role != "classifier":
        return None
    if step.events:
        return len(run.events(step.name)), run.events(step.name).kind
    result = run[step.name]
    return (len(result.boxes), "box") if isinstance(result, ScoredBoxes) else None
