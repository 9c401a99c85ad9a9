"""A box before and after its four offsets: for proposals, and for anchors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.decoding import centre_and_size, decode_offsets
from algorithms.boxes.scored import THRESHOLD
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.two_stage.decisions import REGRESSION, SCORES
from gui.lessons.shared.proposals.following import proposal_page
from gui.lessons.shared.two_stage.chosen import chosen_class, follow_scored, most_improved
from gui.shell.sheets import Canvas, Row, Sheet, nothing, picture_of
from gui.state.selection import TRUE_BOXES, Selection
from gui.views import Boxes, Later, Layer, Lines, number, plural, terms, tint
from gui.views.contact_sheet import around

_TINTS = ("tint1", "tint2", "tint3", "tint4")  # of dx, dy, dw and dh
CROWD = 60  # So many boxes still glide.


def moving(cue: str, before: Array, after: Boxes) -> Later:
    """Boxes that start at `before`."""
    return Later(cue, after, before=replace(after, boxes=before, name=""))


def close_up(
    run: Run, caption: str, before: Array, after: Array, names: tuple[str, str], *marks: Layer
) -> Canvas:
    """One box, large, as it moves."""
    corners = np.array([[0, 1], [2, 1], [0, 3], [2, 3]])
    return Canvas(
        "close_up",
        caption,
        picture_of(run),
        *marks,
        moving("move", before, Boxes(after, "kept", width=4, name=names[1])),
        Boxes(before, "current", width=4, name=names[0]),
        Later("move", Lines(np.c_[before[corners], after[corners]], "truth", width=3, arrows=True)),
        focus=around(np.r_[before, after], 0.1),
    )


def offsets_formula(before: Array, offsets: Array) -> str:
    """Work out the centre and the size to which four offsets take the box `before`."""
    pairs = zip(offsets, _TINTS, strict=True)
    dx, dy, dw, dh = (tint(number(offset, 2, sign=True), role) for offset, role in pairs)
    (x, y, w, h), (new_x, new_y, new_w, new_h) = (
        [tint(number(value, 0), role) for value in np.concatenate(centre_and_size(box))]
        for box, role in ((before, "current"), (decode_offsets(before, offsets), "kept"))
    )
    return terms(
        f"x = {x} + {w} · ({dx}) = {new_x}, &nbsp;y = {y} + {h} · ({dy}) = {new_y}",
        f", &nbsp;w = {w} · exp({dw}) = {new_w}, &nbsp;h = {h} · exp({dh}) = {new_h}",
    )


def _thumbnail(run: Run) -> Sequence[Layer]:
    accepted = run[THRESHOLD]
    before = Boxes(run[REGRESSION].before[accepted.index[:6]], "current", width=1)
    return [picture_of(run, 0.3), before, Boxes(accepted.detections.boxes[:6])]


def _sheet(run: Run, selection: Selection) -> Sheet:
    regressed = run[REGRESSION]
    if not len(regressed.before):
        return nothing(picture_of(run))
    following = follow_scored(run, selection, partial(most_improved, selection))
    index, chosen = following.index, chosen_class(run, selection, following.index)
    before, after = regressed.before[index], regressed.after[index, chosen]
    caption = f"Proposal {index + 1:,}, as {run[SCORES].labels[chosen]}"
    marks = []
    if truth := selection[TRUE_BOXES]:
        objects = run[INPUT].from_original(truth.boxes)
        nearest = objects[iou(objects, before).argmax()]
        if iou(nearest, before):
            caption += f": IoU {iou(nearest, before):.2f} → {iou(nearest, after):.2f}"
            marks.append(Boxes(nearest, "truth", name="ground truth"))
    large = close_up(run, caption, before, after, ("proposal", "corrected"), *marks)
    passed = run[THRESHOLD].index[:CROWD]
    crowd = Boxes(run[THRESHOLD].detections.boxes[:CROWD], width=1)
    picture = following.picture(
        f"The {plural(len(passed), 'box')} that score best",
        picture_of(run, 0.15),
        moving("crowd", regressed.before[passed], crowd),
        Boxes(before, "current", width=3),
    )
    formula = offsets_formula(before, regressed.offsets[index, chosen])
    return Sheet(Row((large, 3), (picture, 2)), formula, following.timeline)


REGRESSION_PAGE = proposal_page(_sheet, _thumbnail)
