from pathlib import Path
from typing import Annotated

import typer

from algorithms.foreign.methods import named_method
from algorithms.formats.files import refuse_existing
from algorithms.formats.lectures import read_lecture, shipped_lecture
from algorithms.formats.samples import (
    LECTURE_SERIES,
    LECTURE_SUFFIX,
    SHIPPED_LECTURES,
    file_or_sample,
)
from algorithms.pipeline import InputError
from cli.interrupts import interruptible
from cli.options import (
    Assignments,
    Force,
    ModelName,
    ModelNames,
    Output,
    PresetName,
    Python,
    start_run,
)
from cli.output import showing_progress
from gui.shell.outline import checked_stop
from gui.system import load_qt_for_us_alone, needing_qt


@interruptible(at_once=True)
def render(
    method: Annotated[str, typer.Argument(metavar="METHOD", help="Or a lecture, for its handout.")],
    output: Output,
    image: Annotated[
        Path | None, typer.Argument(metavar="IMAGE", help="A picture or sample.")
    ] = None,
    step: Annotated[str, typer.Option(help="See `detscope methods`; or diagram.")] = "result",
    assignments: Assignments = None,
    model: ModelName = None,
    model_names: ModelNames = None,
    preset: PresetName = None,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT")] = "1280x720",
    dark: Annotated[bool, typer.Option("--dark/--light", help="The theme.")] = False,
    frames: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="In a GIF or MP4: at most so many, evenly spaced."),
    ] = None,
    notes: Annotated[
        bool, typer.Option("--notes", help="In a lecture's .html: add the private notes.")
    ] = False,
    force: Force = False,
    python: Python = None,
    own: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="FILE.py:NAME", help="Your own, if the lecture shows it."),
    ] = None,
) -> None:
    """Draw a step as the window does: as .png, .svg or .pdf, or its playback as .gif or .mp4.

    A step or a lecture as .html is one file for the browser, with its builds, playback and slider.
    """
    refuse_existing(output, force)
    is_shipped = method in SHIPPED_LECTURES or method in LECTURE_SERIES
    is_lecture = is_shipped or method.lower().endswith(LECTURE_SUFFIX)
    if notes and not (is_lecture and output.suffix.lower() == ".html"):
        raise InputError("--notes goes with a lecture that is written as .html")
    with needing_qt():
        load_qt_for_us_alone()
        from gui.tools.export.headless import render_handout, render_step

    if is_lecture:
        lecture = shipped_lecture(method) if is_shipped else read_lecture(Path(method))
        for reference in own or ():
            named_method(reference, labs=True, python=python)
        with showing_progress():
            render_handout(lecture, output, dark, notes)
        return
    if own:
        raise InputError("--method goes with a lecture; otherwise the method comes first")
    chosen = named_method(method, python=python)
    checked_stop(chosen, step)
    if image is None:
        raise InputError(f"render {method} needs an IMAGE")
    width, _, height = size.lower().partition("x")
    if not all(side.isdecimal() and 480 <= int(side) <= 8192 for side in (width, height)):
        raise InputError(f"--size takes WIDTHxHEIGHT, each from 480 to 8192, not '{size}'")
    image = file_or_sample(image)
    run = start_run(chosen, image, assignments, model, preset, model_names)
    render_step(run, image, step, output, (int(width), int(height)), dark, frames)
