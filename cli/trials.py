"""Options that the commands which score on a data set share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from algorithms.evaluation.curves import METRICS
from algorithms.evaluation.trial import Trial
from algorithms.formats.truth import FORMATS, Dataset
from algorithms.pipeline import InputError, Method
from algorithms.registry import ONNX, is_onnx
from cli.options import METHODS, set_up
from cli.output import BAD_INPUT, say

DATASET_HELP = "A labelled folder, a data.yaml, a COCO or CVAT file; or samples, built in."
DatasetPath = Annotated[Path, typer.Argument(metavar="DATASET", help=DATASET_HELP)]
Names = Annotated[
    Path | None,
    typer.Option("--names", metavar="FILE", help="The classes in order: a list, or a data.yaml."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help=f"If a folder holds several: {', '.join(FORMATS)}."
    ),
]
METHOD_OPTION = typer.Option("--method", metavar="METHOD", help=METHODS)
Metric = Annotated[str, typer.Option("--metric", metavar="NAME", help=", ".join(METRICS))]
Split = Annotated[str | None, typer.Option(metavar="NAME", help="Only this list or folder.")]
Limit = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first N pictures.")]
Renames = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="MODEL=DATA", help="Pair a model's label with the data's."),
]


def method_of(method: str | None, model: str | None) -> str:
    """An ONNX file needs no method named with it, as in the window."""
    if method:
        return method
    if model and is_onnx(model):
        return ONNX
    raise InputError("give --method METHOD, or --model FILE.onnx")


def start_trial(
    read: Callable[[], Dataset],
    method: Method,
    choices: tuple[list[str] | None, str | None, str | None, Path | None],
    renames: list[str] | None,
) -> Trial:
    """`choices` are --set, --model, --preset and --model-names, checked before the data is read."""
    sources, changes = set_up(method, *choices)
    labels = parse_renames(renames)
    introduce(dataset := read())
    return Trial(dataset, method, changes, sources.get("model"), labels)


def parse_renames(renames: list[str] | None) -> dict[str, str]:
    pairs = [rename.partition("=") for rename in renames or ()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError("--label takes MODEL=DATA, such as person=pedestrian")
    return {own.strip(): theirs.strip() for own, _, theirs in pairs}


def introduce(dataset: Dataset, more: str = "") -> None:
    """Say how a data set was read."""
    say(f"{dataset.path}: {dataset.description}{more}")


def finish(notes: Iterable[str], problems: tuple[str, ...]) -> None:
    for note in notes:
        say(note)
    for problem in problems:
        say(f"{problem}; left out of the scores")
    if problems:
        raise typer.Exit(BAD_INPUT)
