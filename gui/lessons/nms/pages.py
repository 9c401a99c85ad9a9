"""Draw boxes, see how they overlap, and watch them suppress each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from algorithms.boxes.lab import BOXES, CANDIDATES, OVERLAP
from algorithms.boxes.nms import NMS
from algorithms.pipeline import Run
from gui.lessons.nms.board import BOARD, BOX, Board
from gui.lessons.shared.nms import Suppressing
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, Timeline
from gui.state.actions import Reply
from gui.state.selection import Field, Selection
from gui.views import Axis, Bars, Boxes, HeatMap, Label, Later, Layer, Rule, plural, terms, tint

OTHER = Field[int | None]("other", None)


def _drawing(run: Run, selection: Selection) -> Sheet:
    board, boxes, threshold = Board.of(run, selection), run[BOXES], run[CANDIDATES].floor
    numbers, timeline = np.arange(len(boxes)) + 1, Timeline(board.chosen, len(boxes), "box", BOX.to)
    rows = zip(numbers, boxes.labels, boxes.scores, strict=True)
    names = np.array([f"{number}: {label} {score:.2f}" for number, label, score in rows])
    weak, chosen = boxes.scores < threshold, slice(board.chosen, board.chosen + 1)
    picture = board.canvas(
        "Your boxes: number, class and score",
        *BOARD,
        Boxes(boxes.boxes[~weak], "neutral", labels=names[~weak].tolist(), name="candidate"),
        Boxes(
            boxes.boxes[weak], "rejected", labels=names[weak].tolist(), name="under the threshold"
        ),
        Boxes(boxes.boxes[chosen], "current", width=3, handles=True, name="chosen"),
    )
    scores = Plot(
        "scores",
        "Their scores",
        Bars(numbers[~weak], boxes.scores[~weak]),
        Bars(numbers[weak], boxes.scores[weak], "rejected"),
        Bars(numbers[chosen], boxes.scores[chosen], "current"),
        Rule(y=threshold, role="text", label="threshold"),
        x=Axis("box", whole=True),
        y=Axis(range=(0, 1.05)),
        click=timeline.pick,
    )
    formula = (
        f"score ≥ {threshold:g} holds for {tint(len(run[CANDIDATES].detections), 'neutral')} of "
        f"{plural(len(boxes), 'box')}; {tint(weak.sum(), 'rejected')} will not take part"
    )
    facts = {"boxes": plural(len(boxes), "box"), "weak": plural(weak.sum(), "box")}
    layout = Column(board.controls(), Row((picture, 3), (scores, 2)))
    return Sheet(layout, formula, timeline, facts=facts)


def _overlap(run: Run, selection: Selection) -> Sheet:
    board, boxes, overlaps = Board.of(run, selection), run[BOXES].boxes, run[OVERLAP]
    count, first, second = len(boxes), board.chosen, selection[OTHER]
    if count < 2:
        picture = board.canvas("Draw at least two boxes", *BOARD, Boxes(boxes, "neutral"))
        return Sheet(Row((picture, 3), (Canvas("table", zoomable=False), 2)))
    if second is None or second == first or second >= count:
        second = int(np.where(np.arange(count) == first, -1, overlaps.ious[first]).argmax())
    shading = Boxes(overlaps.shared[first, second], "tint2", width=0, fill=0.5, name="intersection")
    picture = board.canvas(
        f"Boxes {first + 1} and {second + 1}",
        *BOARD,
        Boxes(boxes, "neutral", width=1, opacity=0.6, labels=[str(n + 1) for n in range(count)]),
        Later("shared", shading, before=replace(shading, boxes=boxes[first], fill=0, name="")),
        Boxes(boxes[second], "tint3", width=3, fill=0.1, name=f"box {second + 1}"),
        Boxes(boxes[first], "current", width=3, fill=0.1, handles=True, name=f"box {first + 1}"),
    )
    table = Canvas(
        "table",
        "Every pair. Click one",
        HeatMap(overlaps.ious.round(2), levels=(0, 1), name="IoU", decimals=2),
        Boxes((second, first, second + 1, first + 1), "current", width=3),
        *(Label(-0.35, n + 0.5, str(n + 1), optional=True) for n in range(count)),
        *(Label(n + 0.5, -0.35, str(n + 1), optional=True) for n in range(count)),
        extent=(-0.8, -0.8, count + 0.1, count + 0.1),
        zoomable=False,
        pick=lambda point: _choose_pair(*np.clip(point[::-1], 0, count - 1).astype(int)),
    )
    shared = tint(overlaps.shared_areas[first, second], "tint2")
    union = f"{tint(overlaps.areas[first], 'current')} + {tint(overlaps.areas[second], 'tint3')}"
    iou = overlaps.ious[first, second]
    formula = terms(f"IoU = {shared}", f" / ({union} − {shared})", f" = <b>{iou:.2f}</b>")
    facts = {"first": first + 1, "second": second + 1, "iou": iou}
    pairs = list(combinations(range(count), 2))
    index = pairs.index((min(first, second), max(first, second)))
    timeline = Timeline(index, len(pairs), "pair", lambda index: _choose_pair(*pairs[index]))
    return Sheet(Row((picture, 3), (table, 2)), formula, timeline, facts=facts)


def _choose_pair(first: int, second: int) -> Reply:
    return BOX.to(first), OTHER.to(second)


def _overlap_thumbnail(run: Run) -> Sequence[Layer]:
    shared = Boxes(run[OVERLAP].shared[:1, 1:2], "tint2", width=0, fill=0.7)
    return [*BOARD, shared, Boxes(run[BOXES].boxes[:2], "current")]


def _backdrop(run: Run) -> Sequence[Layer]:
    weak = run[BOXES].scores < run[CANDIDATES].floor
    return [*BOARD, Boxes(run[BOXES].boxes[weak], "rejected", width=1, opacity=0.35)]


_SUPPRESSING = Suppressing(NMS, _backdrop, lambda result, box: f"{result.candidates.labels[box]} ")


def _suppression(run: Run, selection: Selection) -> Sheet:
    board = Board.of(run, selection)
    sheet = _SUPPRESSING.sheet(
        run, selection, lambda caption, layers, click: board.canvas(caption, *layers, click=click)
    )
    return replace(sheet, layout=Column(board.controls(), sheet.layout))


DRAW_PAGE = Page(_drawing, lambda run: [*BOARD, Boxes(run[BOXES].boxes, "neutral")])
OVERLAP_PAGE = Page(_overlap, _overlap_thumbnail, related=(NMS,))
SUPPRESS_PAGE = replace(_SUPPRESSING.page, sheet=_suppression, related=(CANDIDATES,))
