"""Check my code: a starter file, and the first difference between a student's result and ours."""

import inspect
import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from algorithms.debugging.exercise_runner import run_student
from algorithms.formats.files import MAX_TEXT, atomic_write, read_bytes
from algorithms.pipeline import Array, InputError
from algorithms.pipeline.exercises import Arguments, Exercise
from algorithms.pipeline.picture import prepare_picture, to_grey

TIME_LIMIT = 10.0  # seconds, for all cases together
PICTURE_SIDE = 256  # Small enough for loops in plain Python.
STARTER_VERSION = 1
_WIDEST_ROW = 18  # values

_STARTER = '''\
# detscope exercise {name}, format {version}
# Check it in the window, or with: detscope check {name} FILE

import numpy as np


def {function}({parameters}):
    """{task}
    """
    raise NotImplementedError("write your code here")
'''


@dataclass(frozen=True)
class Verdict:
    case: str
    arguments: Arguments
    ours: Array
    theirs: Array | None = None  # None if their code gave no result.
    difference: Array | None = None  # Of the same shape, and 0 where they agree; or None.
    first: tuple[int, ...] | None = None  # The index of the first difference.
    problem: str = ""  # Empty if the case passed.
    hint: str = ""
    reached: bool = True  # False if their code had stopped before this case.
    printed: str = ""  # The start of what it printed.

    @property
    def passed(self) -> bool:
        return not self.problem


@dataclass(frozen=True)
class Check:
    exercise: Exercise
    verdicts: tuple[Verdict, ...]
    imported: tuple[Path, ...] = ()  # Their other files, on which the result depends too.

    @property
    def first_failure(self) -> Verdict | None:
        return next((verdict for verdict in self.verdicts if not verdict.passed), None)


def write_starter(exercise: Exercise, path: Path, *, overwrite: bool = False) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path}: already exists")
    source = _STARTER.format(
        name=exercise.name,
        version=STARTER_VERSION,
        function=exercise.function,
        parameters=", ".join(exercise.parameters),
        task=textwrap.indent(inspect.cleandoc(exercise.task), "    ").strip(),
    )
    with atomic_write(path) as temporary:
        temporary.write_text(source, encoding="utf-8")


def check_code(
    exercise: Exercise, file: Path, picture: Array, seconds: float = TIME_LIMIT
) -> Check:
    """Run the function in `file` on the edge cases, then on a small grey copy of `picture`."""
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    if file.suffix.lower() == ".ipynb":
        raise InputError(f"{file}: is a notebook; copy the function into a .py file")
    cases = _cases(exercise, picture)
    attempt = run_student(exercise, file, list(cases.values()), seconds)
    answers = iter(attempt.answers)
    verdicts = [_judge(exercise, name, given, next(answers, None)) for name, given in cases.items()]
    common = _common_mistakes(exercise, verdicts)
    explained = (
        replace(verdict, hint=_hint(verdict, mistakes, changed), printed=printed)
        for verdict, mistakes, changed, printed in zip(
            verdicts, common, attempt.changed, attempt.printed, strict=True
        )
    )
    return Check(exercise, tuple(explained), attempt.imported)


def exercises_in(file: Path, known: Iterable[Exercise]) -> list[Exercise]:
    """Give those whose function a file defines, without running it."""
    content = read_bytes(file, MAX_TEXT)
    return [
        each for each in known if re.search(rb"def\s+%b\s*\(" % each.function.encode(), content)
    ]


def preview(exercise: Exercise, picture: Array) -> Check:
    """Give the cases with our results alone."""
    cases = _cases(exercise, picture).items()
    return Check(exercise, tuple(_judge(exercise, *case, None) for case in cases))


def sheet_places(shape: tuple[int, ...]) -> Array:
    """Lay an array out in two dimensions, to draw it: give each place's flat index, or −1.

    The values of one [row, col] go side by side if there are few, and else in a square tile.
    """
    places = np.atleast_2d(np.arange(math.prod(shape)).reshape(shape))
    rows, cols, depth = *places.shape[:2], math.prod(shape[2:])
    if len(shape) == 1 and cols > _WIDEST_ROW:  # A long list wraps.
        return np.pad(places[0], (0, -cols % 10), constant_values=-1).reshape(-1, 10)
    if depth <= 1 or cols * depth <= _WIDEST_ROW:
        return places.reshape(rows, cols * depth)
    side = math.ceil(math.sqrt(depth))
    spare = ((0, 0), (0, 0), (0, side * side - depth))
    tiles = np.pad(places.reshape(rows, cols, depth), spare, constant_values=-1)
    return tiles.reshape(rows, cols, side, side).swapaxes(1, 2).reshape(rows * side, cols * side)


def as_sheet(values: Array) -> Array:
    """Give the values at their `sheet_places`, and NaN where there is none."""
    return np.append(values.astype(np.float64), np.nan)[sheet_places(values.shape)]


def spelled(value: float) -> str:
    """Whole numbers keep every digit, because there the last one may be what differs."""
    return f"{value:.15g}" if float(value).is_integer() else f"{value:.7g}"


def describe_index(exercise: Exercise, index: tuple[int, ...]) -> str:
    plane = f"{exercise.planes[index[0]]}, " if exercise.planes else ""
    places = zip(exercise.axes, index[bool(exercise.planes) :], strict=False)
    return plane + ", ".join(f"{axis} {place}" for axis, place in places)


def _cases(exercise: Exercise, picture: Array) -> Mapping[str, Arguments]:
    return exercise.cases(to_grey(prepare_picture(picture, max_side=PICTURE_SIDE).image))


def _judge(exercise: Exercise, case: str, given: Arguments, theirs: Array | str | None) -> Verdict:
    ours = exercise.answer(given)
    if theirs is None:
        return Verdict(
            case, given, ours, problem="your code had stopped before this case", reached=False
        )
    if isinstance(theirs, str):
        return Verdict(case, given, ours, problem=theirs)
    if theirs.shape != ours.shape:
        problem = f"yours has shape {theirs.shape}, and ours {ours.shape}"
        if ours.ndim == theirs.ndim == 1:
            problem = f"yours is {_listed(theirs[:12])}, and ours {_listed(ours[:12])}"
            if ours.size > 12:
                problem += f" ({len(theirs)} and {len(ours)} in all)"
        return Verdict(case, given, ours, theirs, problem=problem)
    difference = _difference(exercise, theirs, ours)
    if not difference.any():
        return Verdict(case, given, ours, theirs, difference)
    first = tuple(int(place) for place in np.argwhere(difference)[0])
    boxes = (f"{name} = {_listed(np.asarray(given[name])[first])}" for name in exercise.per_box)
    problem = f"yours is {spelled(theirs[first])}, and ours {spelled(ours[first])}"
    if exercise.per_box:
        problem = f"for {', '.join(boxes)}: {problem}"
    elif first:
        problem = f"at {describe_index(exercise, first)}: {problem}"
    if ours.size > 1:
        problem += f" ({np.count_nonzero(difference):,} of {ours.size:,} values differ)"
    return Verdict(case, given, ours, theirs, difference, first, problem)


def _difference(exercise: Exercise, theirs: Array, ours: Array) -> Array:
    """Give theirs − ours where that is beyond the tolerance, or is not a number; else 0."""
    theirs = theirs.astype(np.float64)
    with np.errstate(invalid="ignore"):
        gap = exercise.distance(theirs, ours) if exercise.distance else np.abs(theirs - ours)
        return np.where(gap <= exercise.tolerance, 0, theirs - ours)


def _common_mistakes(exercise: Exercise, verdicts: list[Verdict]) -> list[list[str]]:
    """For each case, the hints whose mistake gives their result, the most widely fitting first.

    A mistake that fits fewer than half of the cases in which it would show is a coincidence. Of
    two that fit as many, the one that is wrong about fewer comes first.
    """

    if all(verdict.passed for verdict in verdicts):
        return [[] for _ in verdicts]

    def agree(one: Array, other: Array) -> bool:
        if one.shape != other.shape:
            return False
        return not _difference(exercise, one, other)[~(np.isnan(one) & np.isnan(other))].any()

    fitting: dict[str, list[int]] = {}
    showing: dict[str, int] = {}
    for hint, mistake in exercise.mistakes.items():
        shows, fits = 0, []
        for place, verdict in enumerate(verdicts):
            if verdict.theirs is None:
                continue
            with np.errstate(all="ignore"):
                wrong = exercise.answer(verdict.arguments, mistake)
            if not agree(wrong, verdict.ours):
                shows += 1
                fits += [place] * agree(verdict.theirs, wrong)
        if 2 * len(fits) >= shows:
            fitting[hint], showing[hint] = fits, shows
    hints = sorted(fitting, key=lambda hint: (-len(fitting[hint]), showing[hint]))
    return [[hint for hint in hints if place in fitting[hint]] for place in range(len(verdicts))]


def _hint(verdict: Verdict, mistakes: list[str], changed: str) -> str:
    if verdict.passed or verdict.theirs is None:
        return ""
    if mistakes:
        return mistakes[0]
    if changed:
        return f"Your code changes {changed} while it reads it. A slice is a view: copy it first."
    if verdict.first is None:
        return ""
    return _arithmetic_hint(float(verdict.theirs[verdict.first]), verdict.ours[verdict.first])


def _arithmetic_hint(theirs: float, ours: float) -> str:
    if not np.isfinite(theirs):
        return "Did you divide by zero, or take the root of a number that overflowed?"
    for bits in (16, 8):
        if (theirs - ours) % 2**bits == 0:
            return (
                f"The gap is a multiple of {2**bits:,}: {bits}-bit numbers overflow. "
                "Convert to a wider type before any arithmetic, as with .astype(np.int64)."
            )
    return ""


def _listed(values: Array) -> str:
    return "(" + ", ".join(f"{value:g}" for value in values.tolist()) + ")"
