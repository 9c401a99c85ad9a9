"""The raw output as a table, and one of its rows decoded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes.decoding import centred_boxes
from algorithms.foreign.onnx.forms import CODES, DecodedRow, decode_row
from algorithms.foreign.onnx.stages import FITTING
from algorithms.pipeline import Array, Run
from gui.lessons.onnx.fitting import network_canvas
from gui.lessons.onnx.formulas import SPELLINGS, TINTS, box_lines, raw_text, score_line
from gui.lessons.onnx.rows import ChosenRow, choose_row, pin_row, ranked
from gui.shell.sheets import Canvas, Column, Page, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Label, Later, Layer, Picture, plural

_LINES = 7  # of the table
_COLUMNS = 7
_WIDTH = 1.7  # of a column, in heights of a line


def no_rows(run: Run) -> Sheet:
    picture = PictureCanvas("picture", "The graph gives no box for this picture", picture_of(run))
    return Sheet(picture, "Its output has 0 rows: its own threshold has dropped them all")


def _thumbnail(run: Run) -> Sequence[Layer]:
    chosen, fitted = choose_row(run, Selection()), run[FITTING]
    box = fitted.to_network(chosen.box) if chosen else np.zeros((0, 4))
    return [Picture(fitted.image, dim=0.3), Boxes(box, "current")]


def _sheet(run: Run, selection: Selection) -> Sheet:
    if (chosen := choose_row(run, selection)) is None:
        return no_rows(run)
    table = chosen.found.table
    with np.errstate(all="ignore"):
        row = decode_row(table, chosen.index)
    caption, marks = f"Row {chosen.index + 1:,}", list[Layer]()
    if row.level and row.cell:
        caption += ": cell ({}, {}) at stride {}".format(*row.cell, row.level.stride)
        marks.append(Boxes(chosen.cell, "current", width=1, fill=0.5))
    if row.prior is not None:
        marks.append(
            Boxes(centred_boxes(row.prior[:2], row.prior[2:]), "neutral", name="its prior")
        )
    box = Boxes(np.nan_to_num(row.box), "current", width=3, labels=[chosen.verdict])
    start = replace(box, boxes=chosen.cell, labels=()) if row.level and row.cell else None
    layers = *chosen.grid(), *marks, Later("box", box, before=start)
    picture = network_canvas(caption, chosen.fitted, *layers, mouse=chosen.mouse(), dim=0.25)
    label = chosen.found.labels_of(np.array([chosen.index]))[0]
    formula = "<br>".join([*box_lines(table.form, row), score_line(table.form, row, label)])
    right = Column(_table(chosen, row), Row(*chosen.sliders(), spacing=18))
    facts = {"rows": plural(len(table), "row"), "verdict": chosen.verdict}
    return Sheet(Row((picture, 4), (right, 6)), formula, chosen.timeline(), facts=facts)


def _columns(chosen: ChosenRow, row: DecodedRow) -> list[tuple[str, Array, str]]:
    """Give a heading, the values and a role for each. Of the classes, only this row's best."""
    table = chosen.found.table
    names = SPELLINGS[table.form.code].names
    columns = list(zip(names, table.numbers.T, TINTS, strict=True))
    if table.objectness is not None:
        columns.append(("object", table.objectness, "kept"))
    if table.class_ids is not None:
        return [
            *columns,
            ("score", table.raw_scores[:, 0], "kept"),
            ("class", table.class_ids, "text"),
        ]
    headings, own = list(chosen.found.columns), row.class_id
    if table.form.background == "first":
        headings, own = ["(none)", *headings], own + 1
    elif table.form.background == "last":
        headings.append("(none)")
    best = list(dict.fromkeys([own, *ranked(table.raw_scores[chosen.index]).tolist()]))
    for n in sorted(best[: _COLUMNS - len(columns)]):
        columns.append((headings[n], table.raw_scores[:, n], "kept" if n == own else "text"))
    return columns


def _table(chosen: ChosenRow, row: DecodedRow) -> Canvas:
    table, columns = chosen.found.table, _columns(chosen, row)
    first = int(np.clip(chosen.index - _LINES // 2, 0, max(len(table) - _LINES, 0)))
    rows, right = range(first, min(first + _LINES, len(table))), (len(columns) + 1) * _WIDTH
    line = chosen.index - first
    layers: list[Layer] = [Boxes((0, line, right + 0.2, line + 1), "current")]
    numbered = [("row", [f"{each + 1:,}" for each in rows], "current")]
    for heading, values, role in columns:
        whole = values is table.class_ids
        numbered.append(
            (heading, [f"{values[n]:.0f}" if whole else raw_text(values[n]) for n in rows], role)
        )
    for place, (heading, texts, role) in enumerate(numbered):
        x, short = (place + 1) * _WIDTH, heading if len(heading) <= 8 else f"{heading[:7]}…"
        layers.append(Label(x, -0.5, short, role, anchor=(1, 0.5)))
        for y, text in enumerate(texts):
            ink = role if y == line else "muted"
            layers.append(Label(x, y + 0.5, text, ink, anchor=(1, 0.5), size=1.05, bold=y == line))
    caption = f"{plural(len(table), 'row')}: {CODES[table.form.code]}"
    if (count := table.raw_scores.shape[1]) > _COLUMNS - 4 - (table.objectness is not None):
        caption += f", and the best of {count} class scores"
    return Canvas(
        "table",
        caption,
        *layers,
        extent=(-0.2, -1.2, right + 0.4, _LINES + 0.2),
        zoomable=False,
        click=lambda point: pin_row(rows[int(np.clip(point[1], 0, len(rows) - 1))]),
    )


OUTPUT_PAGE = Page(_sheet, _thumbnail)
