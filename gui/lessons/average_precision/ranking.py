"""Match, rank, draw the curve one detection at a time, and flatten it."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes import area
from algorithms.boxes.geometry import intersection
from algorithms.evaluation.lab import CURVE, ENVELOPE, MATCHING, RANKING, example_picture
from algorithms.evaluation.matching import Outcome
from algorithms.pipeline import Array, Run
from gui.lessons.average_precision.board import (
    Board,
    curve_plot,
    page,
    steps_of,
    strips_of,
    tile,
    upright,
    with_reset,
)
from gui.shell.sheets import Column, Mouse, Row, Sheet
from gui.state.actions import tune
from gui.state.selection import Selection
from gui.views import (
    Boxes,
    Curve,
    Label,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    Rule,
    number,
    terms,
    tint,
)


def _matching(run: Run, selection: Selection) -> Sheet:
    board = Board.of(run, selection, MATCHING, default=2)
    matched, rank = board.matched, board.rank
    box, overlap = matched.detections.boxes[rank], matched.matching.overlaps[rank]
    by_distance = abs(matched.truth.boxes - box).sum(axis=1).argmin()
    true_box = matched.truth.boxes[matched.nearest[rank] if overlap else by_distance]
    shared = intersection(box, true_box)
    picture = board.picture(f"Detections of class {matched.label}, ranked by score")
    close_up = board.close_up(true_box, Boxes(shared, "tint2", width=0, fill=0.5))
    overlaps = board.by_rank(
        "overlaps",
        "Each detection's best IoU",
        Rule(y=matched.least_iou, role="text"),
        *board.bars(matched.matching.overlaps, bare=True),
        drag=lambda drag: tune(run, "least_iou", drag.at[1]),
    )
    both = tint(number(area(shared), 0), "tint2")
    union = f"{tint(number(area(box), 0), 'current')} + {tint(number(area(true_box), 0), 'truth')}"
    ratio = f"{both} / ({union} − {both}) = " if overlap else ""
    formula = terms(f"IoU = {ratio}<b>{overlap:.3f}</b>. ", _verdict(board))
    layout = with_reset(Row((picture, 3), (Column(close_up, overlaps), 2)))
    return Sheet(layout, formula, board.timeline, facts={"least": matched.least_iou})


def _verdict(board: Board) -> str:
    matching, least = board.matched.matching, board.matched.least_iou
    outcome = board.outcomes[board.rank]
    if outcome == Outcome.HIT:
        return f"At least {least:g}, and free: a {tint('hit', 'kept')} (true positive)"
    if outcome == Outcome.DUPLICATE:
        earlier = matching.found_by[matching.objects[board.rank]] + 1
        duplicate = tint("duplicate", "tint3")
        return f"Detection {earlier} was first: a {duplicate} (false positive)"
    return f"Under {least:g}: a {tint('false alarm', 'rejected')} (false positive)"


def _ranking(run: Run, selection: Selection) -> Sheet:
    board = Board.of(run, selection, RANKING, default=3)
    kept = board.rank + 1
    scores = board.scores(Rule(x=kept + 0.5, role="current", label="cut-off"), upto=kept)
    picture = board.picture("What the cut-off keeps", upto=kept, quiet=True)
    layout = with_reset(Row((scores, 3), (picture, 2)))
    curve = run[RANKING]
    facts = {"kept": kept, "hits": curve.hits[board.rank], "objects": curve.objects}
    return Sheet(layout, _precision_and_recall(run, board.rank), board.timeline, facts=facts)


def _precision_and_recall(run: Run, rank: int) -> str:
    curve = run[RANKING]
    hits = tint(curve.hits[rank], "kept")
    return (
        f"precision = {hits} / {tint(rank + 1, 'current')} = "
        f"<b>{curve.precision[rank]:.2f}</b>&emsp;recall = {hits} / "
        f"{tint(curve.objects, 'truth')} = <b>{curve.recall[rank]:.2f}</b>"
    )


def _curve(run: Run, selection: Selection) -> Sheet:
    board, points = Board.of(run, selection, CURVE, default=-1), run[CURVE]
    drawn = max(board.rank, board.timeline.index) + 1
    plot = curve_plot(
        f"The precision–recall curve, after {drawn} of {len(points)}",
        Curve(points[:drawn, 0], points[:drawn, 1], "neutral", width=3),
        Points(points[board.rank], "current", size=22, opacity=0.6),
        *board.dots(points, drawn),
        *(
            Label(x - 0.02, y - 0.01, str(rank), anchor=(1, 0), size=1.2, optional=True)
            for rank, (x, y) in enumerate(points[:drawn].tolist(), 1)
        ),
        **_on_points(board, points[:drawn]),
    )
    formula = _precision_and_recall(run, board.rank)
    return Sheet(board.beside(plot, upto=drawn), formula, board.timeline)


def _on_points(board: Board, points: Array) -> Mouse:
    return board.linked(lambda at: int(np.linalg.norm(points - at, axis=1).argmin()))


def _envelope(run: Run, selection: Selection) -> Sheet:
    envelope, points = run[ENVELOPE], run[CURVE]
    raised = envelope.precision - points[:, 1]
    board = Board.of(run, selection, ENVELOPE, default=int(raised.argmax()))
    rank, best = board.rank, envelope.taken_from[board.rank]
    stairs = steps_of(envelope.recall, envelope.precision)
    strips = strips_of(envelope.recall, envelope.precision)
    lift = *points[rank], points[rank, 0], envelope.precision[rank]
    plot = curve_plot(
        "The envelope",
        Curve(points[:, 0], points[:, 1], "neutral", width=3, dashed=True, name="precision"),
        Later("filled", Boxes(strips, "tint2", width=0, fill=0.15)),
        Later("filled", Curve(*stairs, "tint2", width=4, name="envelope")),
        Later("lifted", Lines(lift, width=4, arrows=True), before=Lines(np.tile(points[rank], 2))),
        Points(points[best], "tint2", size=22, opacity=0.6),
        Points(points[rank], "current", size=22, opacity=0.6),
        *board.dots(points),
        **_on_points(board, points),
    )
    roles = {best: "tint2", rank: "current"}
    later = (
        tint(f"{points[each, 1]:.2f}", roles.get(each, "neutral"))
        for each in range(rank, len(points))
    )
    formula = (
        f"The best precision from detection {rank + 1} on = max({', '.join(later)}) = "
        f"{tint(f'{envelope.precision[rank]:.2f}', 'tint2')}"
    )
    return Sheet(board.beside(plot), formula, board.timeline)


def _boxes_tile(run: Run) -> Sequence[Layer]:
    return [Picture(example_picture()), Boxes(run[MATCHING].detections.boxes)]


def _scores_tile(run: Run) -> Sequence[Layer]:
    scores = run[RANKING].scores
    lefts, width = np.linspace(0, 1, len(scores), endpoint=False), 0.8 / max(len(scores), 1)
    return tile(Boxes(upright(np.c_[lefts, 0 * lefts, lefts + width, scores]), width=0, fill=1))


def _line_tile(x: Array, y: Array, role: str) -> Sequence[Layer]:
    return tile(Lines(upright(np.c_[x[:-1], y[:-1], x[1:], y[1:]]), role))


MATCHING_PAGE = page(_matching, _boxes_tile)
RANKING_PAGE = page(_ranking, _scores_tile)
CURVE_PAGE = page(_curve, lambda run: _line_tile(run[CURVE][:, 0], run[CURVE][:, 1], "kept"))
ENVELOPE_PAGE = page(
    _envelope,
    lambda run: _line_tile(*steps_of(run[ENVELOPE].recall, run[ENVELOPE].precision), "tint2"),
)
