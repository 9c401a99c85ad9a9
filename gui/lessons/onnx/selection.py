"""What the graph's own NMS or top-k lets out, if it has one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.foreign.onnx.stages import CANDIDATES, OUTPUT, READING, SELECTION, Predictions
from algorithms.pipeline import Array, Report, Run
from gui.lessons.onnx.rows import CONFIDENT, confident, ranked
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.networks.bars import named_bars
from gui.shell.sheets import (
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import MARKED, Corners, Field, Selection
from gui.views import Axis, Boxes, Curve, Layer, Points, Rule, number, plural, tint

FOLLOWED = Field[Corners | None]("selection.followed", None)  # The debugger's candidate.
_MOST_PLOTTED = 300  # points of a curve
_MOST_DOTS = 10_000
_DETAIL = Detail("selection", "the scores")


def _drawn(found: Predictions) -> Array:
    return confident(found, ranked(found.scores))


def _thumbnail(run: Run) -> Sequence[Layer]:
    after = run[SELECTION]
    return [picture_of(run, 0.3), Boxes(after.boxes[_drawn(after)], width=1)]


def _point_at(run: Run, report: Report) -> Reply:
    return FOLLOWED.to(report.candidate)


def _sheet(run: Run, selection: Selection) -> Sheet:
    before, after, kind = run[CANDIDATES], run[SELECTION], run[READING].reading.selection
    recovered, rows = run[OUTPUT].selected is not None, _drawn(after)
    timeline = playhead(selection, SELECTION, len(rows), "box")
    one = rows[timeline.index : timeline.index + 1]
    scored = zip(after.labels_of(one), after.scores[one], strict=True)
    followed = selection[FOLLOWED] if selection[MARKED] else None
    inside = before.boxes[_drawn(before)] if recovered else np.zeros((0, 4))
    caption = f"What leaves the graph with a score of {CONFIDENT} or more"
    handed: Layer = Boxes(after.boxes[rows], width=1.5, name="handed on")
    if not kind:
        every = np.nan_to_num(after.boxes[ranked(after.scores)[:_MOST_DOTS]])
        handed = Points((every[:, :2] + every[:, 2:]) / 2, "kept", size=4)
        caption = f"A dot for each of {plural(len(every), 'box')}, however weak"
    picture = PictureCanvas(
        "picture",
        caption,
        picture_of(run, 0.3),
        Boxes(inside, "neutral", width=1, name=f"before its {kind}" if recovered else ""),
        handed,
        Boxes(followed or [], "tint1", width=3, name="best on the marked box" if followed else ""),
        Boxes(after.boxes[one], "current", labels=[f"{name} {number(s, 2)}" for name, s in scored]),
        click=on_box(after.boxes[rows], timeline.seek),
    )
    given = tint(plural(len(after.scores), "row"), "kept")
    if recovered:
        formula = f"{plural(len(before.scores), 'row')} → {tint(kind, 'current')} → {given}"
    elif kind:
        formula = f"{tint(kind, 'current')} → {given}. The rows before it could not be recovered"
    else:
        formula = f"No NMS or top-k follows this graph's last weights: it hands on all {given}"
    scores = _counts(len(before.scores) if recovered or not kind else None, len(after.scores))
    if _DETAIL.wanted(selection):
        scores = _scores(before if recovered else None, after)
    right = Column(scores, Row(None, _DETAIL.button(selection)))
    answer = "Some models drop weak boxes themselves. This one drops none: all go on."
    if kind:
        rows_left = plural(len(after.scores), "row")
        answer = f"This graph's own {kind} hands on {rows_left}. No slider can bring back the rest."
    return Sheet(Row((picture, 3), (right, 2)), formula, timeline, facts={"answer": answer})


def _counts(made: int | None, handed: int) -> Plot:
    """`made` is None where the rows before the graph's own choice are not known."""
    bars = [(f"handed on: {handed:,}", handed, "kept")]
    if made is not None:
        dropped = f"dropped inside the model: {made - handed:,}", made - handed, "rejected"
        bars = [(f"made by the network: {made:,}", made, "neutral"), dropped, *bars]
    return named_bars("scores", "Boxes", bars, Axis(range=(0, max(made or 0, handed, 1)), ticks={}))


def _scores(before: Predictions | None, after: Predictions) -> Plot:
    def curve(found: Predictions, role: str, name: str, width: float) -> Curve:
        spread = np.geomspace(1, max(len(found.scores), 1), _MOST_PLOTTED)
        ranks = np.unique(spread.round().astype(int))[: len(found.scores)]
        scores = found.scores[ranked(found.scores)[ranks - 1]]
        return Curve(np.log10(ranks), scores, role, name=name, width=width)

    curves = [curve(before, "neutral", "inside the graph", 5)] if before else []
    count = len((before or after).scores)
    return Plot(
        "scores",
        "The scores, from the best",
        *curves,
        curve(after, "kept", "handed on", 2.5),
        Rule(x=np.log10(max(len(after.scores), 1)), label=f"{len(after.scores):,}"),
        x=replace(Axis.powers_of_ten("rank", count), range=(0, np.log10(count + 1) + 0.7)),
        y=Axis("score", (-0.02, 1.05)),
    )


SELECTION_PAGE = Page(_sheet, _thumbnail, selection=(FOLLOWED, _DETAIL.field), point_at=_point_at)
