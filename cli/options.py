"""Options that several commands share, and the run that they describe."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from algorithms.foreign.function.keywords import PREFIX
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import file_or_sample
from algorithms.pipeline import InputError, Method, Run, Source
from algorithms.pipeline.parameters import resolve_settings
from algorithms.registry import method_names
from cli.output import say

METHODS = f"{', '.join(method_names())}; or your own, as FILE.py:NAME"
MethodName = Annotated[str, typer.Argument(metavar="METHOD", help=METHODS)]
ImageFile = Annotated[Path, typer.Argument(metavar="IMAGE", help="A picture or sample.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter.")
]
ModelName = Annotated[
    str | None, typer.Option("--model", metavar="NAME_OR_FILE", help="Pick the model.")
]
ModelNames = Annotated[
    Path | None,
    typer.Option(
        "--model-names", metavar="FILE", help="An ONNX model's classes: a list, or a data.yaml."
    ),
]
PresetName = Annotated[
    str | None,
    typer.Option("--preset", metavar="NAME", help="Start from a preset of the window's."),
]
Python = Annotated[
    str | None, typer.Option("--python", metavar="PATH", help="The interpreter for FILE.py:NAME.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The file to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


def parse_assignments(assignments: Iterable[str] | None) -> dict[str, str]:
    changes = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{assignment}'")
        changes[name.strip()] = value
    return changes


def set_up(
    method: Method,
    assignments: list[str] | None,
    model: str | None,
    preset: str | None,
    model_names: Path | None = None,
) -> tuple[dict[str, Source], dict[str, object]]:
    """Give the model, as a source, and the settings. --set and --model override the preset."""
    changes: dict[str, object] = {**parse_assignments(assignments)}
    for name in changes:
        if PREFIX + name in method.parameters and PREFIX + name not in changes:
            say(f"--set {name} is detscope's setting; the function's keyword is {PREFIX}{name}")
    if preset:
        from algorithms.formats.presets import find_preset  # pydantic is slow to import.

        settings, its_model = find_preset(method, preset)
        changes = settings | changes
        if its_model and method.models and not model:
            try:
                method.models.locate(its_model)
            except InputError as error:
                raise InputError(f"the preset {preset!r}: {error}") from error
        model = model or its_model
    resolve_settings(method.parameters, changes)  # A typing slip is reported before any reading.
    return method.model_source(model, model_names), changes


def start_run(
    method: Method,
    image: Path,
    assignments: list[str] | None,
    model: str | None,
    preset: str | None,
    model_names: Path | None = None,
) -> Run:
    sources, changes = set_up(method, assignments, model, preset, model_names)
    return Run(method, {"picture": picture_source(image), **sources}, changes)


def picture_source(image: Path) -> Source:
    image = file_or_sample(image)
    return Source.of(read_picture(image), image.name, image)
