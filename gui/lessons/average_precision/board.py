"""The panels that every step shares: boxes to drag, scores to drag, and the curve's axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, Unpack

import numpy as np

from algorithms.boxes import Detections, area, clip
from algorithms.boxes.geometry import box_at
from algorithms.evaluation.lab import (
    BOXES,
    MATCHING,
    Matched,
    example_detections,
    example_picture,
)
from algorithms.evaluation.matching import Outcome
from algorithms.pipeline import Array, Run
from gui.shell.sheets import (
    Button,
    Canvas,
    Column,
    Item,
    Mouse,
    Page,
    Plot,
    Row,
    Sheet,
    Timeline,
    nothing,
    playhead,
)
from gui.shell.sheets.controls import Control
from gui.state.actions import Reply, SetSource
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, Drag, Layer, Picture, Points
from gui.views.contact_sheet import around
from gui.views.pointer import corner_at, dragged_box

HOVERED = Field[int | None](
    "hovered", None
)  # A row of the source, so it outlives a change of rank.
VERDICTS = {
    Outcome.HIT: ("kept", "true positive"),
    Outcome.FALSE_ALARM: ("rejected", "false positive"),
    Outcome.DUPLICATE: ("tint3", "duplicate"),
}
_TICKS = {level / 5: f"{level / 5:g}" for level in range(6)}
_RESET = Button("reset", "Reset the detections", SetSource(BOXES, example_detections()))


@dataclass(frozen=True)
class Board:
    source: Detections
    matched: Matched
    outcomes: Array  # (n,) by rank
    timeline: Timeline
    rank: int  # of the detection that is being looked at, from 0

    @classmethod
    def of(cls, run: Run, selection: Selection, step: str, default: int = 0) -> Self:
        matched = run[MATCHING]
        rows, hovered = matched.rows.tolist(), selection[HOVERED]
        timeline = playhead(selection, step, len(rows), "detection", default=default, rate=1)
        rank = rows.index(hovered) if hovered in rows else timeline.index
        return cls(run[BOXES], matched, matched.matching.outcomes, timeline, rank)

    def picture(
        self, caption: str, *marks: Layer, upto: int | None = None, quiet: bool = False
    ) -> Canvas:
        """Detections after the first `upto` have no verdict yet."""
        boxes, ranks = self.matched.detections.boxes, np.arange(len(self.outcomes))
        judged = ranks < (len(ranks) if upto is None else upto)
        layers: list[Layer] = [
            Picture(example_picture(), dim=0.25),
            Boxes(self.matched.truth.boxes, "truth", name="true box"),
            Boxes(boxes[~judged], "neutral", width=1, opacity=0.5),
        ]
        for outcome, (role, name) in VERDICTS.items():
            these = judged & (self.outcomes == outcome)
            numbers = [str(rank + 1) for rank in ranks[these]]
            layers.append(Boxes(boxes[these], role, labels=numbers, width=2.5, name=name))
        layers += [*marks, Boxes(boxes[self.rank], "current", width=3, handles=True)]
        mouse = self.linked(lambda point: box_at(boxes, *point))
        mouse["drag"] = self._move
        return Canvas("picture", caption, *layers, extent=self._view, quiet=quiet, **mouse)

    def close_up(self, true_box: Array, *marks: Layer) -> Canvas:
        """The detection and one true box, clear of their neighbours."""
        box = self.matched.detections.boxes[self.rank]
        middle = np.tile(true_box.reshape(2, 2).mean(axis=0), 2)
        half = np.max((true_box[2:] - true_box[:2]) / (1.5, 1)) * np.array([0.9, 0.66])
        return Canvas(
            "close_up",
            f"Detection {self.rank + 1}",
            Picture(example_picture(), dim=0.25),
            *marks,
            Boxes(true_box, "truth", width=3),
            Boxes(box, "current", width=3, handles=True),
            focus=middle + np.r_[-half, half],
            zoomable=False,
            drag=lambda drag: self._moved(self.rank, drag),
        )

    def bars(self, tops: Array, bare: bool = False, upto: int | None = None) -> list[Layer]:
        """A bar for each detection, in its verdict's colour."""
        numbers, texts = np.arange(len(tops)) + 1, np.array([f"{top:.2f}" for top in tops])
        judged = numbers <= (len(tops) if upto is None else upto)
        column = (self.rank + 0.5, 0, self.rank + 1.5, 2)
        layers: list[Layer] = [
            Boxes(column, "current", width=0, fill=0.16),
            Bars(numbers[~judged], tops[~judged], "neutral", opacity=0.35),
        ]
        for outcome, (role, name) in VERDICTS.items():
            these = judged & (self.outcomes == outcome)
            labels, key = ([], "") if bare else (texts[these].tolist(), name)
            layers.append(Bars(numbers[these], tops[these], role, labels=labels, name=key))
        return layers

    def by_rank(self, name: str, caption: str, *layers: Layer, **mouse: Unpack[Mouse]) -> Plot:
        across = Axis("", (0.4, len(self.outcomes) + 0.6), whole=True)
        up = Axis(range=(0, 1.25), ticks={0: "0", 0.5: "0.5", 1: "1"})
        return Plot(name, caption, *layers, x=across, y=up, **(self.linked(self._bar_at) | mouse))

    def scores(self, *marks: Layer, upto: int | None = None) -> Plot:
        bars = self.bars(self.matched.detections.scores, upto=upto)
        return self.by_rank("scores", "Scores by rank. Drag one", *bars, *marks, drag=self._rescore)

    def beside(self, leading: Item, *controls: Control, upto: int | None = None) -> Column:
        """Set the boxes and their scores beside a step's own panel."""
        picture = self.picture("Boxes. Drag one", upto=upto, quiet=True)
        return with_reset(
            Row((leading, 3), (Column((picture, 4), (self.scores(upto=upto), 3)), 2)), *controls
        )

    def dots(self, points: Array, upto: int | None = None) -> list[Layer]:
        """Each detection's point of the curve. Only a hit's is round."""
        points, outcomes = points[:upto], self.outcomes[:upto]
        shapes = {Outcome.HIT: "dot", Outcome.FALSE_ALARM: "square", Outcome.DUPLICATE: "cross"}
        return [
            Points(points[outcomes == outcome], role, size=16, shape=shapes[outcome])
            for outcome, (role, _) in VERDICTS.items()
        ]

    def linked(self, rank_at: Callable[[Point], int | None]) -> Mouse:
        """Hovering chooses a detection in all panels, and a click pins it."""

        def hover(point: Point | None) -> Reply:
            rank = rank_at(point) if point else None
            return HOVERED.to(None if rank is None else self.matched.rows[rank])

        def click(point: Point) -> Reply:
            return None if (rank := rank_at(point)) is None else self.timeline.seek(rank)

        return {"hover": hover, "click": click}

    @property
    def _view(self) -> Array:
        """The part of the picture that has the class's objects. Boxes are kept within it."""
        view = around(self.matched.truth.boxes, 0.07 if len(self.matched.truth) > 1 else 1)
        return clip(view, *example_picture().shape[1::-1])

    def _bar_at(self, point: Point) -> int:
        return int(np.clip(round(point[0]) - 1, 0, len(self.outcomes) - 1))

    def _move(self, drag: Drag) -> Reply:
        boxes = self.matched.detections.boxes
        by_corner = corner_at(boxes[self.rank], drag.start, drag.reach)
        rank = self.rank if by_corner else box_at(boxes, *drag.start)
        return None if rank is None else self._moved(rank, drag)

    def _moved(self, rank: int, drag: Drag) -> Reply:
        first, last = self._view.reshape(2, 2)
        box = dragged_box(self.matched.detections.boxes[rank], drag, tuple(last))
        box += np.tile(np.maximum(first - box[:2], 0), 2)
        return self._edit(rank, "boxes", box) if area(box) >= 1 else None

    def _rescore(self, drag: Drag) -> Reply:
        return self._edit(self._bar_at(drag.start), "scores", np.clip(drag.at[1], 0.01, 1).round(2))

    def _edit(self, rank: int, column: str, value: Array) -> Reply:
        row, values = self.matched.rows[rank], getattr(self.source, column).copy()
        values[row] = value
        return HOVERED.to(row), SetSource(BOXES, replace(self.source, **{column: values}))


def with_reset(panels: Item, *controls: Control) -> Column:
    return Column(Row(*controls, None, _RESET), panels)


def curve_plot(caption: str, *layers: Layer, **mouse: Unpack[Mouse]) -> Plot:
    across, up = Axis("recall", (-0.03, 1.03), _TICKS), Axis("precision", (-0.03, 1.1), _TICKS)
    return Plot("curve", caption, *layers, x=across, y=up, **mouse)


def steps_of(recall: Array, precision: Array) -> tuple[Array, Array]:
    """Give the x and y of the envelope's staircase, from recall 0 down to the axis."""
    ends = np.r_[0, recall, 1]
    return np.repeat(ends, 2)[1:-1], np.repeat(np.r_[precision, 0], 2)


def strips_of(recall: Array, precision: Array) -> Array:
    """Give the (n, 4) rectangles under that staircase: one for each hit."""
    strips = np.c_[np.r_[0, recall][:-1], np.zeros_like(recall), recall, precision]
    return strips[strips[:, 2] > strips[:, 0]]


def upright(boxes: Array) -> Array:
    """For a thumbnail, whose y runs downwards."""
    return boxes * (1.4, -1, 1.4, -1) + (0, 1, 0, 1)


def tile(*layers: Layer) -> list[Layer]:
    return [Picture(np.full((1, 1, 3), (24, 29, 38), np.uint8), (-0.2, -0.2, 1.6, 1.2)), *layers]


def page(
    sheet: Callable[[Run, Selection], Sheet], thumbnail: Callable[[Run], Sequence[Layer]]
) -> Page:
    def unless_empty(run: Run, selection: Selection) -> Sheet:
        if len(run[MATCHING].rows):
            return sheet(run, selection)
        return Sheet(with_reset(nothing(Picture(example_picture())).layout))

    return Page(unless_empty, thumbnail, related=(MATCHING,))
