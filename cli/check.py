"""`detscope check`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from algorithms.boxes import describe_box
from algorithms.debugging.changes import Found, changes_between
from algorithms.debugging.exercises import TIME_LIMIT, Check, check_code, write_starter
from algorithms.debugging.stand_ins import YOURS, with_solution
from algorithms.formats.files import refuse_existing
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES, file_or_sample
from algorithms.pipeline import Array, InputError, Real, Run
from algorithms.pipeline.exercises import Exercise
from algorithms.pipeline.parameters import unknown
from algorithms.registry import all_exercises, get_method
from cli.detect import as_rows
from cli.options import AsJson, Assignments, Force, ModelName, set_up
from cli.output import print_json, print_table, say

DIFFERENT = 1  # The exit status.
_SECONDS = Real("--time-limit", TIME_LIMIT, "", low=0.1, high=3600)


def check(
    exercise: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    file: Annotated[Path | None, typer.Argument(help="Your Python file. It will be run.")] = None,
    starter: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write a starter file.")
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The picture to try it on.")
    ] = None,
    detector: Annotated[
        str | None,
        typer.Option("--in", metavar="METHOD", help="Also run it as a step of this detector."),
    ] = None,
    assignments: Assignments = None,
    model: ModelName = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS")] = TIME_LIMIT,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a starter file for an exercise, or compare your version of it with ours."""
    known = all_exercises()
    if exercise is None and starter is None:
        if as_json:
            print_json([{"name": name, "title": each.title} for name, each in known.items()])
        else:
            print_table(["Exercise", "Title"], [[name, each.title] for name, each in known.items()])
        return
    if (name := (exercise or "").lower().replace("_", "-")) not in known:
        raise unknown("exercise", name, known)
    if starter and not file:
        refuse_existing(starter, force)
        write_starter(known[name], starter, overwrite=force)
        quoted = shlex.quote(starter.as_posix())
        say(f"wrote {starter}; fill it in, then run: detscope check {name} {quoted}")
        return
    if starter or not file:
        raise InputError("give either your FILE to check, or -o FILE to write a starter")

    if (assignments or model) and not detector:
        raise InputError("--set and --model are for the detector that --in names")
    picture = read_picture(file_or_sample(image) if image else SAMPLES["astronaut"].path)
    run = _start(known[name], file, detector, picture, assignments, model) if detector else None
    result = check_code(known[name], file, picture, float(_SECONDS.parse(time_limit)))
    shown = result.first_failure or result.verdicts[0]
    if shown.printed:
        typer.echo(f'In "{shown.case}" your code printed:\n{shown.printed.rstrip()}\n', err=True)
    effect = _effect(run) if run else {}
    if as_json:
        print_json(_as_json(result) | effect)
    else:
        _print_report(result)
        if run:
            _print_effect(run, effect["detector"])
    if result.first_failure:
        raise typer.Exit(DIFFERENT)


def _start(
    exercise: Exercise, file: Path, detector: str, picture: Array,
    assignments: list[str] | None, model: str | None,
) -> Run:  # fmt: skip
    method = with_solution(get_method(detector), exercise, file)
    sources, settings = set_up(method, assignments, model, None)
    stand_in = exercise.stand_in
    suited = stand_in.settings if stand_in and stand_in.method == detector else {}
    return Run(method, {"picture": picture, **sources}, {**suited, **settings})


def _effect(run: Run) -> dict[str, dict[str, Any]]:
    """What the detector finds with their code, beside what it finds with our solution."""
    ours = Found.by(run.changed({YOURS.name: False}))
    try:
        theirs = Found.by(run)
    except InputError as error:
        return {"detector": {"ours": len(ours.detections), "problem": str(error)}}
    changes = changes_between(ours, theirs)
    counts = {"ours": len(ours.detections), "yours": len(theirs.detections)}
    gained, lost = theirs.detections[changes.gained], ours.detections[changes.lost]
    return {"detector": {**counts, "gained": as_rows(gained), "lost": as_rows(lost)}}


def _print_effect(run: Run, effect: dict[str, Any]) -> None:
    if "problem" in effect:
        print(f"\n{run.method.title} could not run: {effect['problem']}")
        return
    print(f"\n{run.method.title} finds {effect['yours']}, and with ours {effect['ours']}.")
    rows = [
        (change, each["label"], f"{each['score']:.4g}", describe_box(np.array(each["box"])))
        for change in ("gained", "lost")
        for each in effect[change]
    ]
    if rows:
        print_table(("change", "label", "score", "box"), rows)


def _as_json(result: Check) -> dict[str, object]:
    cases = [
        {"name": each.case, "passed": each.passed, "problem": each.problem, "hint": each.hint}
        for each in result.verdicts
    ]
    return {"exercise": result.exercise.name, "passed": not result.first_failure, "cases": cases}


def _print_report(result: Check) -> None:
    words = (
        "ok" if v.passed else "FAILED" if v.reached else "not reached" for v in result.verdicts
    )
    print_table(["Case", "Result"], zip((v.case for v in result.verdicts), words, strict=True))
    if failure := result.first_failure:
        where = "No result" if failure.theirs is None else "First difference"
        print(f'\n{where}, in "{failure.case}":\n{failure.problem}\n{failure.hint}'.rstrip())
    else:
        print(f"\nAll {len(result.verdicts)} cases agree with ours.")
