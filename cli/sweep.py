"""`detscope sweep`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.evaluation.sweep import MEASURES, Sweep, parse_values, run_sweep, write_csv
from algorithms.foreign.methods import named_method
from algorithms.formats.datasets import read_dataset
from algorithms.formats.files import refuse_existing
from algorithms.pipeline import InputError, Method, Value
from algorithms.pipeline.parameters import as_text, unknown
from cli import trials
from cli.options import AsJson, Assignments, Force, ModelName, ModelNames, PresetName, Python
from cli.output import print_json, print_table, showing_progress


def sweep(
    dataset: trials.DatasetPath,
    vary: Annotated[
        list[str],
        typer.Option(metavar="NAME=VALUES", help="Once or twice: A,B,C or LOW:HIGH:COUNT."),
    ],
    method: Annotated[str | None, trials.METHOD_OPTION] = None,
    measure: Annotated[
        str, typer.Option(metavar="NAME", help=f"For the Pareto front: {', '.join(MEASURES)}.")
    ] = "map",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Also write CSV.")
    ] = None,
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
    force: Force = False,
    as_json: AsJson = False,
    python: Python = None,
) -> None:
    """Try one or two parameters' values on a data set: accuracy against time."""
    if (measure := measure.lower()) not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    if output:
        refuse_existing(output, force)
        if output.is_dir() or not output.parent.is_dir():
            raise InputError(f"{output}: must be a file in a folder that exists")
    chosen = named_method(trials.method_of(method, model), python=python)
    axes = _axes(chosen, vary)
    read = partial(read_dataset, dataset, split, limit, names=names, format=kind)
    trial = trials.start_trial(read, chosen, (assignments, model, preset, model_names), renames)
    with showing_progress():
        result = run_sweep(trial, axes, metric.lower())
    (_print_json if as_json else _print_table)(result, result.front(measure))
    if output:
        write_csv(output, result, measure)
    trials.finish(trial.dataset.notes, result.problems)


def _axes(method: Method, vary: list[str]) -> dict[str, tuple[Value, ...]]:
    axes = {}
    for name, _, values in (each.partition("=") for each in vary):
        if (name := name.strip()) not in method.parameters:
            raise unknown("parameter", name, method.parameters)
        if name in axes:
            raise InputError(f"--vary names {name} twice")
        axes[name] = parse_values(method.parameters[name], values)
    return axes


def _print_json(result: Sweep, front: list[int]) -> None:
    print_json([
        {"settings": point.settings, "problem": point.problem}
        if point.problem
        else {"settings": point.settings, **point.figures, "ap": point.ap,
              "seconds": point.seconds, "pareto": at in front}
        for at, point in enumerate(result.points)
    ])  # fmt: skip


def _print_table(result: Sweep, front: list[int]) -> None:
    rows = []
    for at, point in enumerate(result.points):
        cells = [f"{value:.3f}" for value in point.figures.values()] + [
            f"{point.seconds * 1e3:.1f}"
        ]
        cells = ["-"] * (len(MEASURES) + 1) if point.problem else cells
        remark = "Pareto front" if at in front else point.problem
        rows.append([*map(as_text, point.settings.values()), *cells, remark])
    print_table([*result.points[0].settings, *MEASURES.values(), "ms", ""], rows)
