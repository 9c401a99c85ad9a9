"""`detscope tune`."""

import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

import typer

from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.foreign.methods import named_method
from algorithms.formats import presets
from algorithms.formats.datasets import read_dataset
from algorithms.pipeline import InputError, Run
from algorithms.pipeline.parameters import as_text
from algorithms.tuning import tune as tuning
from algorithms.tuning.goal import MEASURES, Goal, Standing
from algorithms.tuning.noise import CONFIDENCE
from cli import trials
from cli.interrupts import INTERRUPTED
from cli.options import AsJson, Assignments, ModelName, ModelNames, PresetName, Python
from cli.output import print_json, print_table, say, showing_progress


def tune(
    dataset: trials.DatasetPath,
    method: Annotated[str | None, trials.METHOD_OPTION] = None,
    measure: Annotated[str, typer.Option(metavar="NAME", help=", ".join(MEASURES))] = "f1",
    seconds: Annotated[float, typer.Option(metavar="S", help="The time budget.")] = Goal.seconds,
    min_precision: Annotated[
        float | None, typer.Option(metavar="P", help="The least precision; for recall, 0.5.")
    ] = None,
    max_ms: Annotated[
        float | None, typer.Option(metavar="MS", help="The most time for a picture.")
    ] = None,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save the settings as a preset.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the preset if it exists.")
    ] = False,
    metric: trials.Metric = DEFAULT_METRIC,
    split: trials.Split = None,
    limit: trials.Limit = None,
    names: trials.Names = None,
    kind: trials.Format = None,
    assignments: Assignments = None,
    model: ModelName = None,
    model_names: ModelNames = None,
    preset: PresetName = None,
    renames: trials.Renames = None,
    as_json: AsJson = False,
    python: Python = None,
) -> None:
    """Search for the best settings, and check the gain on pictures that the search did not see."""
    goal = Goal(measure.lower(), seconds, min_precision, max_ms, metric.lower())
    chosen = named_method(trials.method_of(method, model), python=python)
    if save is not None and not (save := save.strip()):
        raise InputError("--save takes a name for the preset")
    if save and save in presets.read_presets(chosen.name) and not force:
        raise InputError(f"there is a preset called {save!r} already; --force replaces it")
    read = partial(read_dataset, dataset, split, limit, names=names, format=kind)
    trial = trials.start_trial(read, chosen, (assignments, model, preset, model_names), renames)
    with _stopping_on_interrupt() as stop, showing_progress():
        result = tuning.tune(trial, goal, stop)
    (_print_json if as_json else _print_tables)(result)
    if save:
        sources = {"model": trial.model} if trial.model else {}
        run = Run(chosen, sources, result.settings)
        presets.write_preset(chosen.name, save, presets.preset_of(run))
        say(f"saved; commands take it as --preset {shlex.quote(save)}")
    trials.finish(trial.dataset.notes, result.problems)
    if stop.is_set():
        raise typer.Exit(INTERRUPTED)


@contextmanager
def _stopping_on_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl + C ends the search with its best so far. The second ends the command."""
    stop, before = threading.Event(), signal.getsignal(signal.SIGINT)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        stop.set()

    if before == signal.SIG_IGN or threading.current_thread() is not threading.main_thread():
        yield stop
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)


def _print_json(result: tuning.Tuning) -> None:
    def details(standing: Standing) -> dict[str, float]:
        point = standing.point
        return {"precision": point.precision, "recall": point.recall, "ms": standing.ms}

    print_json({
        "settings": result.settings, "before": result.before.figure, "after": result.after.figure,
        "improved": result.adopted, "verdict": result.verdict, "interval": result.interval,
        "best": {"settings": result.best, "figure": result.tried.figure, **details(result.tried)},
        "searched": len(result.searched), "checked": len(result.checked),
        "tries": len(result.tries),
    })  # fmt: skip


def _print_tables(result: tuning.Tuning) -> None:
    def row(name: str, of: Standing) -> list[str]:
        figures = (f"{each:.3f}" for each in (of.figure, of.point.precision, of.point.recall))
        return [name, *figures, f"{of.ms:.1f}"]

    print(
        f"{result.goal.title}: {len(result.tries):,} settings were tried on "
        f"{len(result.searched):,} pictures. On {len(result.checked):,} others:"
    )
    rows = [row("Start", result.before), row("Best", result.tried)]
    print_table(["", MEASURES[result.goal.measure], "Precision", "Recall", "ms"], rows)
    if result.interval and result.changes:
        gain, (low, high) = result.tried.figure - result.before.figure, result.interval
        print(f"\nDifference {gain:+.3f}; {CONFIDENCE:.0%} interval {low:+.3f} to {high:+.3f}.")
    print(result.verdict)
    if result.adopted:
        moves = ([n, as_text(result.start[n]), as_text(v)] for n, v in result.changes.items())
        print()
        print_table(["Parameter", "Start", "Best"], moves)
        assignments = (shlex.quote(f"{n}={as_text(v)}") for n, v in result.settings.items())
        print("\n" + " ".join(f"--set {each}" for each in assignments))
