import os
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from algorithms.boxes import Detections, describe_box
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import listed_classes
from algorithms.evaluation.batch import Detected, Failed, detect_in
from algorithms.foreign.methods import named_method
from algorithms.formats.coco_writer import ResultsWriter, writing_results
from algorithms.formats.files import refuse_existing
from algorithms.formats.marked import MarkedCopies
from algorithms.formats.pictures import pictures_in
from algorithms.formats.samples import SAMPLES, file_or_sample
from algorithms.pipeline import InputError, Run, Settings
from algorithms.pipeline.models import MODEL
from cli.options import (
    AsJson,
    Assignments,
    Force,
    MethodName,
    ModelName,
    ModelNames,
    PresetName,
    Python,
    set_up,
)
from cli.output import BAD_INPUT, as_plain, print_json, print_table, say


def detect(
    method: MethodName,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Pictures, folders, videos or samples.")
    ],
    assignments: Assignments = None,
    model: ModelName = None,
    model_names: ModelNames = None,
    preset: PresetName = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE.json",
            help="Write COCO results. Unless you set the threshold, they go as low as in evaluate.",
        ),
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write marked copies there.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
    python: Python = None,
) -> None:
    """Detect objects. Boxes are x0, y0, x1, y1 in pixels of the upright file, best first."""
    files = [file for given in files for file in _files(given)]
    if output:
        if output.suffix.lower() != ".json":
            raise InputError(f"{output}: -o writes a .json file; --draw FOLDER writes pictures")
        refuse_existing(output, force)
        files = list(dict.fromkeys(files))  # A second copy would count as false positives.
    copies = MarkedCopies(draw, files, force) if draw else None
    chosen = named_method(method, python=python)
    sources, settings = set_up(chosen, assignments, model, preset, model_names)
    blank = Run(chosen.lean, sources, settings)
    for step in chosen.steps:  # What is wrong whatever the picture is said once.
        if step.node.inputs == (MODEL,) and step in chosen.lineage(RESULT):
            blank[step.name]
    lowered: Settings = {}
    if output and chosen.cutoff and chosen.cutoff.parameter not in settings:
        lowered = {chosen.cutoff.parameter: chosen.cutoff.lowest}

    with ExitStack() as stack:
        batch = _Batch(as_json, copies and stack.enter_context(copies))
        if output:
            batch.results = stack.enter_context(
                writing_results(output, files, listed_classes(blank))
            )
        for each in stack.enter_context(closing(detect_in(blank, files, lowered))):
            batch.take(each)
        if not batch.done:
            raise typer.Exit(BAD_INPUT)  # And -o replaces nothing.
    if batch.results:
        weak = "".join(f", also those under the {name}; --set it to drop them" for name in lowered)
        say(f"wrote {batch.results.count:,} detections to {output}{weak}")
    if batch.failed:
        raise typer.Exit(BAD_INPUT)


class _Batch:
    """Hands each picture's detections to every output."""

    def __init__(self, as_json: bool, copies: MarkedCopies | None) -> None:
        self.as_json, self.copies = as_json, copies
        self.results: ResultsWriter | None = None
        self.done = self.failed = self._shrunk = False
        self._said = ""

    def take(self, each: Detected | Failed) -> None:
        place = each.place
        if isinstance(each, Failed):
            self._say(each.message)
            self.failed = True
            return
        self.done = True
        if each.note:
            self._say(f"{place.file}: {each.note}")
        if each.shrunk and not self._shrunk:
            say(f"max_side shrinks {place.file}, and any other as large; 0 keeps their size")
            self._shrunk = True
        _print(each, self.as_json)
        if self.results:
            self.results.add(place.file, place.frame, each.others)
        if self.copies and place.frame is None:
            self.copies.add_picture(place.file, each.pixels, each.detections)
        elif self.copies and place.frame is not None:
            self.copies.add_frame(place.file, place.frame, place.rate, each.pixels, each.detections)

    def _say(self, message: str) -> None:
        """Not again for each frame of a video."""
        if message != self._said:
            say(message)
        self._said = message


def _files(given: str) -> list[str]:
    """A folder that gives no pictures stays as it is, to be refused by name."""
    if given in SAMPLES:
        given = str(file_or_sample(Path(given)))
    try:
        inside = pictures_in(Path(given)) if os.path.isdir(given) else []  # noqa: PTH112 - Path's may raise.
    except InputError:
        inside = []
    return list(map(str, inside)) or [given]


def as_rows(found: Detections) -> list[dict[str, object]]:
    rows = zip(found.boxes.tolist(), found.scores.tolist(), found.labels.tolist(), strict=True)
    return [{"box": box, "score": score, "label": label} for box, score, label in rows]


def _print(each: Detected, as_json: bool) -> None:
    found, place, (height, width) = each.detections, each.place, each.pixels.shape[:2]
    if as_json:
        when = {} if place.frame is None else {"frame": place.frame, "time": round(place.time, 6)}
        size = {"width": width, "height": height}
        print_json({"image": place.file, **when, **size, "detections": as_rows(found)})
        return
    print(f"{as_plain(place)} ({width}x{height}): {len(found)} found")
    if len(found):
        rows = zip(found.boxes, found.scores, found.labels, strict=True)
        cells = ((label, f"{score:.4g}", describe_box(box)) for box, score, label in rows)
        print_table(("label", "score", "box"), cells)
