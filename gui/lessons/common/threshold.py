"""Where the line is drawn between object and background. A method says what was scored."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.boxes.geometry import box_at
from algorithms.pipeline import Array, Report, Run
from gui.shell.page import Page, Selection, Sheet, Timeline, picture_of
from gui.views import Axis, Bars, Boxes, Layer, Plot, Rule, number, plural, row, tint
from gui.views.plot import LOG_FLOOR, log_height
from gui.views.pointer import Point

_BINS = 40


class ThresholdPage(Page):
    """For a step whose result is a `Candidates`, cut at `score_threshold`."""

    noun = "window"

    def all_scores(self, run: Run) -> Array:
        """(n,) of everything that was scored, also under the threshold."""
        raise NotImplementedError

    def build(self) -> QWidget:
        self.picture, self.histogram = self.picture_canvas(), Plot()
        self.picture.on.click = self._click
        self.histogram.on.pick = self._move_threshold
        return row((self.picture, 3), (self.histogram, 2))

    @classmethod
    def thumbnail(cls, run: Run, step: str) -> Sequence[Layer]:
        return [picture_of(run, 0.25), Boxes(run[step].detections.boxes[:300], width=1)]

    def point_at(self, report: Report) -> None:
        self.select(
            **{
                f"{self.step}.near_miss": None
                if report.survived or report.candidate is None
                else tuple(report.candidate)
            }
        )

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        found, threshold = run[self.step].detections, float(run.settings["score_threshold"])
        scores, index = self.all_scores(run), self.frame(selection, len(found))
        passed = int((scores >= threshold).sum())
        sheet.timeline = Timeline(index, len(found), "box", rate=max(3, len(found) / 30))
        near_miss = (
            selection.get(f"{self.step}.near_miss") if self.workspace.marked is not None else None
        )
        chosen = found[index : index + 1]
        capped = f"; the best {len(found):,} go on" if len(found) < passed else ""
        sheet.draw(
            self.picture,
            f"{plural(passed, self.noun)} passed{capped}",
            picture_of(run, 0.2),
            Boxes(found.boxes, width=1, name="kept"),
            Boxes(near_miss or [], "rejected", name="best on the marked box" if near_miss else ""),
            Boxes(chosen.boxes, "current", labels=[number(score, 2) for score in chosen.scores]),
        )
        self._draw_histogram(scores, threshold, sheet)
        sheet.formula = (
            f"keep if score ≥ {tint(number(threshold, 2), 'current')}: "
            f"&ensp;{tint(passed, 'kept')} of "
            f"{plural(len(scores), self.noun)} pass, and {tint(len(scores) - passed, 'rejected')} "
            "do not"
        )

    def _draw_histogram(self, scores: Array, threshold: float, sheet: Sheet) -> None:
        finite = scores[np.isfinite(scores)]
        low, high = float(finite.min(initial=0)), float(finite.max(initial=1)) + 1e-6
        width = (high - low) / _BINS
        first, last = np.floor((low - threshold) / width), np.ceil((high - threshold) / width)
        span = threshold + first * width, threshold + last * width  # One edge is the threshold.
        counts, edges = np.histogram(finite, int(last - first), span)
        centres = (edges[1:] + edges[:-1]) / 2
        bars = [
            Bars(
                centres[side],
                log_height(counts[side]),
                role,
                base=LOG_FLOOR,
                width=width * 0.9,
                name=name,
            )
            for side, role, name in (
                ((counts > 0) & (centres < threshold), "rejected", "rejected"),
                ((counts > 0) & (centres > threshold), "kept", "kept"),
            )
        ]
        sheet.draw(
            self.histogram,
            "All scores. Drag the line",
            *bars,
            Rule(x=threshold, label="threshold", width=2),
            x=Axis("score", (low - width, high + width)),
            y=Axis.powers_of_ten(f"{self.noun} count", counts.max(initial=1)),
        )

    def _move_threshold(self, point: Point) -> None:
        self.tune("score_threshold", point[0])

    def _click(self, point: Point) -> None:
        if (index := box_at(self.run[self.step].detections.boxes, *point)) is not None:
            self.seek(index)
