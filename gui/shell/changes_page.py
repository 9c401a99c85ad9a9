"""While a baseline is pinned, the result step shows the boxes gained and lost since."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.geometry import box_at
from algorithms.boxes.result import RESULT
from algorithms.debugging.changes import Found, changes_between, objects_for
from algorithms.evaluation.matching import Outcome
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, InputError, Run
from algorithms.pipeline.identity import fingerprint
from algorithms.pipeline.picture import INPUT
from gui.shell.lesson import StepText
from gui.shell.sheets import Canvas, Column, Memo, Page, PictureCanvas, Row, Sheet, on_box
from gui.shell.sheets.page import picture_of
from gui.shell.workspace import Workspace
from gui.state.actions import Mark, Reply
from gui.state.selection import PICTURE_FILE, TRUE_BOXES, Point, Selection
from gui.views import Boxes, ContactSheet, Label, Layer, number, tint
from gui.views.contact_sheet import cut_out, fitted

_CROPS, _LABELS = 6, 40
_VERDICTS = {Outcome.HIT: "true", Outcome.FALSE_ALARM: "false", Outcome.DUPLICATE: "duplicate"}
_TEXT = (
    "This result is compared with that of the pinned baseline. A box is unchanged if the baseline "
    "has one of its class with an intersection over union (IoU) of at least 0.5."
)
_INVITATION = "move a slider, or choose another model. Click a box to learn why."
_baselines = Memo[Found]()  # A drag may push the baseline's result out of the cache.


def text_on_show(workspace: Workspace) -> StepText:
    text = workspace.opened.text
    if workspace.stop == RESULT and workspace.baseline_run:
        return replace(
            text, title="Gained and lost", text=_TEXT, invitation=_INVITATION, builds={}, latex=""
        )
    return text


def page_on_show(workspace: Workspace) -> Page:
    page = workspace.opened.page
    if workspace.stop == RESULT and (baseline := workspace.baseline_run):
        return replace(page, sheet=partial(changes_sheet, baseline))
    return page


def found_before(baseline: Run, truth: Truth | None, picture: Path | None) -> Found:
    key = baseline.keys[RESULT], fingerprint(truth), picture
    try:
        # A copy computes it, so that no page keeps the baseline's large results alive.
        return _baselines.get(key, lambda: Found.by(baseline.changed(), truth, picture))
    except InputError as error:  # Its way back would change the current settings.
        raise InputError(f"The baseline fails on this picture: {error}") from error


def changes_sheet(baseline: Run, run: Run, selection: Selection) -> Sheet:
    truth, file = selection[TRUE_BOXES], selection[PICTURE_FILE]
    now, before = Found.by(run, truth, file), found_before(baseline, truth, file)
    changes, place = changes_between(before, now), run[INPUT].from_original
    gained, lost = now.detections[changes.gained], before.detections[changes.lost]
    kept = now.detections[changes.kept]
    marks: list[Layer] = [Boxes(place(kept.boxes), "neutral", width=1.6, name="unchanged")]
    if truth is not None and now.outcomes is not None:
        marks.append(Boxes(place(objects_for(run, truth)), "truth", name="ground truth"))
    for found, rows, role, name, sign in (
        (before, changes.lost, "rejected", "lost", "−"),
        (now, changes.gained, "kept", "gained", "+"),
    ):
        labels = [f"{sign} {found.detections.labels[row]}" for row in rows[:_LABELS]]
        boxes = place(found.detections.boxes[rows])
        marks.append(Boxes(boxes, role, labels=labels, width=3, name=name))
    caption = "Since the baseline"
    if not len(gained) and not len(lost):
        caption = "The same boxes as the baseline"
    picture = PictureCanvas(
        "picture",
        caption,
        picture_of(run, 0.15),
        *marks,
        marking=True,
        click=partial(_ask_at, run, (lost, gained, kept)),
    )
    crops = Column(
        _crops(run, now, changes.gained, "gained", "kept"),
        _crops(run, before, changes.lost, "lost", "rejected"),
    )
    formula = (
        f"{len(before.detections):,} in the baseline + {_tally(now, changes.gained, 'gained')} "
        f"− {_tally(before, changes.lost, 'lost')} = {len(now.detections):,} now"
    )
    return Sheet(Row((picture, 7), (crops, 3)), formula)


def _tally(found: Found, rows: Array, word: str) -> str:
    text = tint(f"{len(rows):,} {word}", "kept" if word == "gained" else "rejected")
    if found.outcomes is None or not len(rows):
        return text
    return f"{text} ({found.hits(rows):,} true, {found.false_positives(rows):,} false)"


def _crops(run: Run, found: Found, rows: Array, name: str, role: str) -> Canvas:
    if not len(rows):
        return Canvas(name, f"None {name}", zoomable=False)
    shown = found.detections[rows[:_CROPS]]
    grid = ContactSheet(len(shown), (1, 1), 1.3, (0.12, 0.42))
    layers: list[Layer] = []
    boxes = run[INPUT].from_original(shown.boxes)
    for row, box, tile in zip(rows, boxes, grid.boxes, strict=False):
        score = found.detections.scores[row]
        text = number(score, 0 if float(score).is_integer() else 2)
        if found.outcomes is not None and found.outcomes[row] in _VERDICTS:
            text += f"\n{_VERDICTS[found.outcomes[row]]}"
        layers += [
            fitted(cut_out(run[INPUT].image, box), tile),
            Label((tile[0] + tile[2]) / 2, tile[3] + 0.02, text, role, anchor=(0.5, 0)),
        ]
    best = f": the best {_CROPS}" if len(rows) > _CROPS else ""
    click = on_box(grid.boxes, partial(_ask, shown))
    caption = f"{len(rows):,} {name}{best}"
    return Canvas(name, caption, *layers, extent=grid.extent, zoomable=False, click=click)


def _ask_at(run: Run, groups: tuple[Detections, ...], point: Point) -> Reply:
    boxes = np.concatenate([each.boxes for each in groups])
    labels = np.concatenate([each.labels for each in groups])
    index = box_at(run[INPUT].from_original(boxes), *point)
    return Mark(None) if index is None else _ask(Detections.of(boxes, 0, labels), index)


def _ask(found: Detections, index: int) -> Reply:
    return Mark(found.boxes[index], ask=True, label=str(found.labels[index]))
