"""Where the line is drawn between object and background. A method says what was scored."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from algorithms.boxes import Candidates
from algorithms.pipeline import Array, Key, Report, Run
from gui.shell.sheets import Page, PictureCanvas, Plot, Row, Sheet, on_box, picture_of, playhead
from gui.state.actions import Reply, tune
from gui.state.selection import MARKED, Corners, Field, Selection
from gui.views import Axis, Bars, Boxes, Layer, Rule, number, plural, tint
from gui.views.axes import LOG_FLOOR, log_height

THRESHOLD = Key[Candidates]("threshold")  # of any method
NEAR_MISS = Field[Corners | None]("threshold.near_miss", None)
_BINS = 40


def threshold_page(all_scores: Callable[[Run], Array], noun: str = "window") -> Page:
    """`all_scores` gives (n,) of everything that was scored, also under `score_threshold`."""
    sheet = partial(_sheet, all_scores, noun)
    return Page(sheet, _thumbnail, selection=(NEAR_MISS,), point_at=_point_at)


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.25), Boxes(run[THRESHOLD].detections.boxes[:300], width=1)]


def _point_at(run: Run, report: Report) -> Reply:
    return NEAR_MISS.to(None if report.survived else report.candidate)


def _sheet(all_scores: Callable[[Run], Array], noun: str, run: Run, selection: Selection) -> Sheet:
    found, threshold = run[THRESHOLD].detections, float(run.settings["score_threshold"])
    scores = all_scores(run)
    passed = int((scores >= threshold).sum())
    timeline = playhead(selection, THRESHOLD, len(found), "box", rate=max(3, len(found) / 30))
    near_miss = selection[NEAR_MISS] if selection[MARKED] else None
    chosen = found[timeline.index : timeline.index + 1]
    capped = f"; the best {len(found):,} go on" if len(found) < passed else ""
    picture = PictureCanvas(
        "picture",
        f"{plural(passed, noun)} passed{capped}",
        picture_of(run, 0.2),
        Boxes(found.boxes, width=1.5, name="kept"),
        Boxes(near_miss or [], "rejected", name="best on the marked box" if near_miss else ""),
        Boxes(chosen.boxes, "current", labels=[number(score, 2) for score in chosen.scores]),
        click=on_box(found.boxes, timeline.seek),
    )
    formula = (
        f"keep if score ≥ {tint(number(threshold, 2), 'current')}: &ensp;{tint(passed, 'kept')} of "
        f"{plural(len(scores), noun)} pass, and {tint(len(scores) - passed, 'rejected')} do not"
    )
    layout = Row((picture, 3), (_histogram(run, scores, threshold, noun), 2))
    facts = {"scored": plural(len(scores), noun), "passed": f"{passed:,}"}
    return Sheet(layout, formula, timeline, first=("histogram",), facts=facts)


def _histogram(run: Run, scores: Array, threshold: float, noun: str) -> Plot:
    finite = scores[np.isfinite(scores)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=1)) + 1e-6
    width = (high - low) / _BINS
    first, last = np.floor((low - threshold) / width), np.ceil((high - threshold) / width)
    span = threshold + first * width, threshold + last * width  # One edge is the threshold.
    counts, edges = np.histogram(finite, int(last - first), span)
    centres, heights = (edges[1:] + edges[:-1]) / 2, log_height(counts)
    sides = {"rejected": centres < threshold, "kept": centres > threshold}
    bars = [
        Bars(centres[side], heights[side], role, base=LOG_FLOOR, width=width * 0.9, name=role)
        for role in sides
        if (side := sides[role] & (counts > 0)).any()
    ]
    return Plot(
        "histogram",
        "All scores. Drag the line",
        *bars,
        Rule(x=threshold, label="threshold", width=2),
        x=Axis("score", (low - width, high + width)),
        y=Axis.powers_of_ten(f"{noun} count", counts.max(initial=1)),
        pick=lambda point: tune(run, "score_threshold", point[0]),
    )
