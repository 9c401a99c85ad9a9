"""`detscope diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from algorithms.foreign.onnx.diagnosis import MOST_PICTURES, Diagnosis
from algorithms.foreign.onnx.diagnosis import diagnose as diagnose_model
from algorithms.foreign.onnx.method import METHOD
from algorithms.foreign.onnx.model import MODELS
from algorithms.foreign.onnx.network import describe_shape
from algorithms.formats.datasets import read_dataset
from algorithms.formats.pictures import pictures_in, read_picture
from algorithms.formats.samples import file_or_sample
from algorithms.pipeline import Array, InputError
from cli.options import AsJson, Assignments, ModelNames, PresetName, set_up
from cli.output import BAD_INPUT, print_json, print_table, say, showing_progress
from cli.trials import Format, Names, Renames, Split, finish, introduce, parse_renames


def diagnose(
    model: Annotated[str, typer.Argument(metavar="FILE.onnx", help="The model.")],
    images: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[IMAGE...]", help="Pictures in which it should find something."),
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option("--dataset", metavar="DATASET", help="Rank the ways to read it by AP."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER.onnx", help="Find where another export of it differs."),
    ] = None,
    split: Split = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="Only the data set's first N pictures.")
    ] = 100,
    names: Names = None,
    kind: Format = None,
    assignments: Assignments = None,
    model_names: ModelNames = None,
    preset: PresetName = None,
    renames: Renames = None,
    as_json: AsJson = False,
) -> None:
    """Say how an ONNX detector is read, and what is wrong with it."""
    sources, changes = set_up(METHOD, assignments, model, preset, model_names)
    other = MODELS.load(against) if against else None
    pictures, failed = _read(images or [])
    data = read_dataset(dataset, split, limit, names=names, format=kind) if dataset else None
    if data:
        introduce(data)
    with showing_progress():
        found = diagnose_model(
            sources["model"], changes, pictures, data, other, parse_renames(renames)
        )
    if as_json:
        texts = [finding.text for finding in found.findings]
        print_json(
            {"settings": found.settings, "findings": texts, "diverges_at": found.diverges_at}
        )
    else:
        _print_tables(found)
        _print_verdict(found)
    if data and found.ranking:
        finish(data.notes, found.ranking.problems)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _read(images: list[Path]) -> tuple[list[Array], bool]:
    files = [file for each in images for file in (each.is_dir() and pictures_in(each)) or [each]]
    if len(files) > MOST_PICTURES:
        say(f"only the first {MOST_PICTURES} of the {len(files):,} pictures are tried")
    pictures, failed = [], False
    for file in files[:MOST_PICTURES]:
        try:
            pictures.append(read_picture(file_or_sample(file)))
        except InputError as error:
            say(error)
            failed = True
    return pictures, failed


def _print_tables(found: Diagnosis) -> None:
    setup = found.setup
    rows = [(name, chosen.value, chosen.why) for name, chosen in setup.reading.choices.items()]
    print_table(
        ("setting", "value", "why"), [*rows, ("classes", len(setup.labels), setup.labels_why)]
    )
    print()
    print_table(
        ("output", "shape", "from", "to"),
        (
            (
                each.name,
                describe_shape(each.shape),
                f"{each.summary.low:.3g}",
                f"{each.summary.high:.3g}",
            )
            for each in found.outputs
        ),
    )
    print()
    print_table(
        ("normalisation", "boxes", "best score", "agreement with the mirror image"),
        (
            (t.normalisation, t.boxes, f"{t.best_score:.2f}", f"{t.agreement:.2f}")
            for t in found.tried
        ),
    )
    if found.ranking:
        print()
        print_table(
            (*found.ranking.rows[0].settings, "AP"),
            ((*row.settings.values(), f"{row.ap:.3f}") for row in found.ranking.rows),
        )


def _print_verdict(found: Diagnosis) -> None:
    print()
    for finding in found.findings:
        print(finding.text)
    if found.comparison and not found.diverges_at:
        print(found.comparison.without_harm)
    if not found.findings:
        print("Nothing wrong was found.")
        if not any(each.agreement for each in found.tried):
            print("It finds nothing in the sample pictures, though; name some of your own.")
