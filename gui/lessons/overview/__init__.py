"""The frame that the classic methods share, filled in live by each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QGridLayout, QWidget

from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Run, Source, report_progress
from algorithms.pipeline.steps import Role
from algorithms.registry import get_method
from gui.lessons.common.marks import detection_boxes, tally
from gui.shell.lesson import Lesson, get_lesson, lesson_text
from gui.shell.page import Page, Selection, Sheet, picture_of
from gui.views import Canvas, Layer, column, tint
from gui.views.formula import duration
from gui.views.layout import button, label

ROLES: tuple[Role, ...] = get_args(Role)
CLASSIC = ("viola-jones", "hog", "dpm")


@dataclass(frozen=True)
class Row:
    method: str
    cells: dict[Role, tuple[str, Sequence[Layer]]]  # caption and picture
    outcome: str


class OverviewPage(Page):
    def build(self) -> QWidget:
        self.cells: dict[tuple[str, Role], Canvas] = {}
        self._starts: dict[str, Run] = {}  # Each method with its model and its sample, read once.
        widget = QWidget()
        grid = QGridLayout(widget)
        grid.setContentsMargins(0, 0, 0, 0)
        for across, role in enumerate(ROLES, start=1):
            title, question = lesson_text("overview").roles[role].split(": ")
            arrow = "  →" if role != ROLES[-1] else ""
            grid.addWidget(
                column(label(title + arrow, "caption"), label(question, "muted"), spacing=0),
                0,
                across,
            )
            grid.setColumnStretch(across, 1)
        for down, name in enumerate(CLASSIC, start=1):
            text = lesson_text(name).title.replace(" ", "\n", 1)
            link = button(text, partial(self.workspace.open, method=name))
            link.setObjectName("name")  # of its row, so exports keep it
            grid.addWidget(link, down, 0)
            grid.setRowStretch(down, 1)
            for across, role in enumerate(ROLES, start=1):
                canvas = self.cells[name, role] = Canvas(zoomable=False)
                canvas.caption.setObjectName("muted")
                canvas.on.click = partial(self._open, name, role)
                grid.addWidget(canvas, down, across)
        return widget

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        rows: list[Row] = []
        for name in CLASSIC:
            report_progress(
                len(rows) / len(CLASSIC), f"Running {lesson_text(name).title}", tuple(rows)
            )
            rows.append(self._row(name, run))
        self.preview(run, tuple(rows), sheet)
        sheet.formula = " &emsp; ".join(row.outcome for row in rows)

    def preview(self, run: Run, partial: object, sheet: Sheet) -> None:
        for row in partial if isinstance(partial, tuple) else ():
            for role, (caption, layers) in row.cells.items():
                sheet.draw(self.cells[row.method, role], caption, *layers)
                sheet.call(self.cells[row.method, role].legend.hide)

    def _row(self, name: str, overview: Run) -> Row:
        lesson, text = get_lesson(name), lesson_text(name)
        if name not in self._starts:
            sample = Source.of(read_picture(SAMPLES[lesson.sample].path))
            self._starts[name] = Run(get_method(name), {"picture": sample})
        own = {"picture": overview.sources["picture"]} if self.workspace.picture.chosen else {}
        run = self._starts[name].changed(overview.settings, own)
        found = run["result"].shown
        cells = {
            role: (text.roles[role], lesson.pages[step].thumbnail(run, step))
            for role in ROLES[:-1]
            for step in [_step_of(name, role)]
        }
        cells[ROLES[-1]] = text.roles[ROLES[-1]], [picture_of(run), detection_boxes(found)]
        return Row(
            name,
            cells,
            f"{text.title}: {tint(tally(found), 'kept')}, {duration(run.total_seconds())}",
        )

    def _open(self, name: str, role: Role, _: object) -> None:
        self.workspace.open(method=name, step=_step_of(name, role))


def _step_of(name: str, role: Role) -> str:
    return next(step.name for step in get_method(name).steps if step.role == role)


LESSON = Lesson({"input": OverviewPage}, sample="astronaut")
