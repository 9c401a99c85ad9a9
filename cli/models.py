"""`detscope models`: list the models known by name, fetch them and remove them."""

from typing import Annotated

import typer

from algorithms.formats import downloads
from algorithms.pipeline import InputError, ModelEntry
from algorithms.pipeline.parameters import unknown
from algorithms.registry import get_method, method_names
from cli.options import AsJson
from cli.output import print_json, print_table, say, showing_progress

models = typer.Typer(help="List the models known by name, fetch them, or remove them.")
Names = Annotated[list[str], typer.Argument(metavar="NAME...", help="As `detscope models` lists.")]
OfMethod = Annotated[str | None, typer.Option("--method", help="Only this method's models.")]


@models.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context, method: OfMethod = None, as_json: AsJson = False
) -> None:
    if context.invoked_subcommand is None:
        list_models(method, as_json)


@models.command("list")
def list_models(method: OfMethod = None, as_json: AsJson = False) -> None:
    """List the models. This is what `detscope models` alone does."""
    rows = [_row(*known) for known in _known(method)]
    if as_json:
        print_json(rows)
        return
    cells = []
    for row in rows:
        name = f"{row['name']} (default)" if row["default"] else row["name"]
        size = downloads.describe_size(int(row["size"]))
        cells.append((row["method"], name, row["state"], size, row["description"]))
    print_table(("Method", "Name", "State", "Size", "Description"), cells)


@models.command()
def fetch(names: Names, as_json: AsJson = False) -> None:
    """Download models, so that they work offline from then on."""
    chosen = _named(names)
    for entry in (each for _, model, _ in chosen for each in (*model.needs, model)):
        if entry.download and not downloads.is_sound(entry):
            size = downloads.describe_size(entry.download.size)
            say(f"fetching {entry.name} ({size}) from {entry.download.url}")
            with showing_progress():
                downloads.fetch(entry)
        say(f"{entry.name} is at {entry.path}")
    if as_json:
        print_json([_row(*known) for known in chosen])


@models.command()
def remove(names: Names, as_json: AsJson = False) -> None:
    """Delete fetched models."""
    chosen = _named(names)
    for _, entry, _ in chosen:
        downloads.remove(entry)
        say(f"removed {entry.path}")
    if as_json:
        print_json([_row(*known) for known in chosen])


def _known(only: str | None = None) -> list[tuple[str, ModelEntry, bool]]:
    """Give every model with its method's name, and whether it is that method's default."""
    return [
        (method.name, entry, entry.name == method.models.default)
        for method in map(get_method, [only] if only else method_names())
        if method.models
        for model in method.models.entries()
        for entry in (model, *model.needs)
    ]


def _named(names: list[str]) -> list[tuple[str, ModelEntry, bool]]:
    by_name = {known[1].name: known for known in _known()}
    for name in names:
        if name not in by_name and name in method_names():
            own = [entry.name for _, entry, _ in _known(name)]
            hint = f"name one of its models: {', '.join(dict.fromkeys(own))}"
            raise InputError(f"{name} is a method; {hint if own else 'it has no models by name'}")
        if name not in by_name:
            raise unknown("model", name, by_name)
    return [by_name[name] for name in dict.fromkeys(names)]


def _row(method: str, entry: ModelEntry, default: bool) -> dict[str, str | int]:
    present = entry.path.is_file()
    state, size = "included", entry.path.stat().st_size if present else 0
    if entry.download:
        state, size = "fetched" if present else "not fetched", entry.download.size
    return {
        "method": method,
        "name": entry.name,
        "default": default,
        "state": state,
        "size": size,
        "description": entry.description,
        "path": str(entry.path),
    }
