"""`detscope check`."""

from pathlib import Path
from typing import Annotated

import typer

from algorithms.debugging.exercises import TIME_LIMIT, Check, check_code, write_starter
from algorithms.formats.files import refuse_existing
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import InputError, Real
from algorithms.pipeline.parameters import unknown
from algorithms.registry import all_exercises
from cli.options import AsJson, Force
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
        say(f"wrote {starter}; fill it in, then run: detscope check {name} {starter}")
        return
    if starter or not file:
        raise InputError("give either your FILE to check, or -o FILE to write a starter")

    picture = read_picture(image or SAMPLES["astronaut"].path)
    result = check_code(known[name], file, picture, float(_SECONDS.parse(time_limit)))
    shown = result.first_failure or result.verdicts[0]
    if shown.printed:
        typer.echo(f'In "{shown.case}" your code printed:\n{shown.printed.rstrip()}\n', err=True)
    (_print_json if as_json else _print_report)(result)
    if result.first_failure:
        raise typer.Exit(DIFFERENT)


def _print_json(result: Check) -> None:
    cases = [
        {"name": each.case, "passed": each.passed, "problem": each.problem, "hint": each.hint}
        for each in result.verdicts
    ]
    print_json(
        {"exercise": result.exercise.name, "passed": not result.first_failure, "cases": cases}
    )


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
