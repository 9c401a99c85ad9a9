"""The frame that the classic methods share, filled in live by each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

from algorithms.boxes.result import RESULT
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run, Source, report_progress
from algorithms.pipeline.methods import Role
from algorithms.pipeline.picture import INPUT, PICTURE
from algorithms.registry import get_method
from gui.lessons.shared.marks import tally
from gui.shell.lesson import Lesson, get_lesson, lesson_text
from gui.shell.sheets import Button, Canvas, Column, Page, Row, Sheet, Table, Text, picture_of
from gui.state.actions import Open
from gui.state.selection import OWN_PICTURE, Selection
from gui.views import Boxes, Layer, tint
from gui.views.formula import duration

ROLES: tuple[Role, ...] = get_args(Role)
CLASSIC = ("viola-jones", "hog", "dpm")


@dataclass(frozen=True)
class Line:
    cells: dict[Role, Sequence[Layer]]
    outcome: str


def _sheet(run: Run, selection: Selection) -> Sheet:
    lines: dict[str, Line] = {}
    own = {"picture": run.sources[PICTURE]} if selection[OWN_PICTURE] else {}
    for name in CLASSIC:
        message = f"Running {lesson_text(name).title}"
        report_progress(len(lines) / len(CLASSIC), message, _table(lines))
        lines[name] = _line(_start(name).changed(run.settings, own))
    return _table(lines)


@cache
def _start(name: str) -> Run:
    """Each method with its model and its sample, read once. It computes nothing itself."""
    sample = Source.of(read_picture(SAMPLES[get_lesson(name).sample].path))
    return Run(get_method(name), {PICTURE: sample})


def _line(run: Run) -> Line:
    name, found = run.method.name, run[RESULT].shown
    cells = {
        role: get_lesson(name).page(_step_of(name, role)).thumbnail(run) for role in ROLES[:-1]
    }
    cells[ROLES[-1]] = [picture_of(run), Boxes(found.boxes, width=2.5)]
    outcome = f"{tint(tally(found), 'kept')}, {duration(run.total_seconds())}"
    return Line(cells, f"{lesson_text(name).title}: {outcome}")


def _table(lines: dict[str, Line]) -> Sheet:
    rows = [Row(None, *map(_heading, ROLES))]
    for name in CLASSIC:
        title = lesson_text(name).title.replace(" ", "\n", 1)
        cells = [_cell(name, role, lines.get(name)) for role in ROLES]
        rows.append(Row(Button(name, title, Open(name), heading=True), *cells))
    return Sheet(Table(*rows), " &emsp; ".join(line.outcome for line in lines.values()))


def _heading(role: Role) -> Column:
    title, question = lesson_text("overview").roles[role].split(": ")
    title += "" if role == ROLES[-1] else "  →"
    return Column(Text(role, title, "caption"), Text(f"{role}?", question, "muted"), spacing=0)


def _cell(name: str, role: Role, line: Line | None) -> Canvas:
    return Canvas(
        f"{name} {role}",
        lesson_text(name).roles[role] if line else "",
        *(line.cells[role] if line else ()),
        zoomable=False,
        quiet=True,
        click=lambda _: Open(name, _step_of(name, role)),
    )


def _step_of(name: str, role: Role) -> str:
    return next(step.name for step in get_method(name).steps if step.role == role)


_PAGE = Page(_sheet, preview=lambda run, partial: partial if isinstance(partial, Sheet) else None)
LESSON = Lesson({INPUT: _PAGE}, sample="astronaut")
