"""The pyramid, the score of every window in it, and the threshold."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from algorithms.hog.model import MODEL
from algorithms.hog.pyramid import PYRAMID, level_picture, map_extent, nearest_window, window_boxes
from algorithms.hog.scores import SCORES, WindowScore, best_window, explain_window
from algorithms.hog.template import TEMPLATE
from algorithms.hog.threshold import THRESHOLD
from algorithms.pipeline import Array, Report, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.hog.example import cell_at, example_box
from gui.lessons.hog.template import CELL, window_canvas
from gui.lessons.shared.pyramid import Levels, Rung, pyramid_page
from gui.lessons.shared.threshold import threshold_page
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    nothing,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, HeatMap, Layer, Picture, Rule, number, tint
from gui.views.formula import telling_apart

# A window by its index, or by its level and its centre in the picture.
Choice = tuple[Literal["event"], int] | tuple[Literal["point"], int, float, float]
CHOSEN = Field[Choice | None]("window", None)
_SCORES = (-3.0, 2.0)  # Locked, so that levels can be compared. Most background lies below.
_CONTRIBUTIONS = (-0.6, 0.6)


def _levels(run: Run) -> Levels:
    pyramid = run[PYRAMID]

    def example() -> tuple[int, Point]:
        box = example_box(run)
        scale = (box[3] - box[1]) / (pyramid.object_box[3] - pyramid.object_box[1])
        level = int(np.argmin([abs(level.scale - scale) for level in pyramid.levels]))
        return level, tuple(box.reshape(2, 2).mean(axis=0))

    return Levels(
        pyramid.window,
        [Rung(e.scale, e.size, (e.cols, e.rows), pyramid.stride) for e in pyramid.levels],
        lambda level: level_picture(run[INPUT].image, pyramid.levels[level]),
        lambda level, point: window_boxes(pyramid, level, *nearest_window(pyramid, level, *point)),
        example,
    )


def _all_scores(run: Run) -> Array:
    return np.concatenate([np.empty(0), *(each.ravel() for each in run[SCORES].maps)])


def _sheet(run: Run, selection: Selection) -> Sheet:
    pyramid, scores, how = run[PYRAMID], run[SCORES], selection[CHOSEN]
    if not pyramid.levels:
        return nothing(picture_of(run))
    level, down, across = _chosen(run, how)
    window = explain_window(run[INPUT], pyramid, run[TEMPLATE], scores, level, down, across)
    box, threshold = window.window_box, float(run.settings["score_threshold"])
    x, y = how[2:] if how and how[0] == "point" else box.reshape(2, 2).mean(axis=0)

    def resize(level: int) -> Reply:
        return CHOSEN.to(("point", level, x, y))

    picture = PictureCanvas(
        "picture",
        f"The score of every window on level {level + 1}",
        *_score_map(run, level),
        Boxes(box, "current", width=3, labels=[number(window.score, 2)]),
        pick=lambda point: CHOSEN.to(("point", level, *point)),
    )
    size = "{:.0f} × {:.0f}".format(*box[2:] - box[:2])
    slider = Slider("size_slider", "Window size", level, len(pyramid.levels), resize, size)
    best, numbers = np.array([each.max() for each in scores.maps]), np.arange(len(scores.maps)) + 1
    levels = Plot(
        "levels",
        "Best score on each level",
        Bars(numbers[best >= threshold], best[best >= threshold], "kept"),
        Bars(numbers[best < threshold], best[best < threshold]),
        Bars(level + 1, best[level], "current"),
        Rule(y=threshold, role="text", width=1),
        x=Axis(whole=True),
        pick=lambda point: resize(round(point[0]) - 1),
    )
    log, cols = run.events(SCORES), pyramid.levels[level].cols
    index = int(log.starts[level]) + down * cols + across
    timeline = Timeline(
        index, len(log), "window", lambda n: CHOSEN.to(("event", n)), 10, cols, beats=_approach(run)
    )
    right = Column((_close_up(run, selection, window), 2), levels, fixed=True)
    layout = Row((Column(picture, slider), 5), (right, 2))
    return Sheet(layout, _formula(window, threshold), timeline, facts={"score": window.score})


def _approach(run: Run) -> range:
    """Give the events that slide the window along its row, onto the best place."""
    level, down, across = _chosen(run, None)
    start = int(run.events(SCORES).starts[level]) + down * run[PYRAMID].levels[level].cols
    return range(start + max(across - 14, 0), start + across + 1)


def _thumbnail(run: Run) -> Sequence[Layer]:
    best = best_window(run[SCORES])
    return _score_map(run, best[0]) if best else []


def _point_at(run: Run, report: Report) -> Reply:
    """The candidate's box is clipped, so its centre may be another window's."""
    if not (focus := report.focus):
        return None
    box = window_boxes(run[PYRAMID], focus["level"], focus["row"], focus["col"])
    x, y = box.reshape(2, 2).mean(axis=0)
    return CHOSEN.to(("point", focus["level"], x, y))


PYRAMID_PAGE = pyramid_page(_levels)
THRESHOLD_PAGE = threshold_page(_all_scores)
SCORES_PAGE = Page(
    _sheet, _thumbnail, related=(PYRAMID, THRESHOLD), selection=(CHOSEN, CELL), point_at=_point_at
)


def _chosen(run: Run, how: Choice | None) -> tuple[int, int, int]:
    """Give the window's level, row and column."""
    pyramid = run[PYRAMID]
    if how is None:
        return best_window(run[SCORES]) or (0, 0, 0)
    if how[0] == "event":
        log = run.events(SCORES)
        level, place = log.locate(min(how[1], len(log) - 1))
        return level, *divmod(place, pyramid.levels[level].cols)
    level = min(max(how[1], 0), len(pyramid.levels) - 1)
    return level, *nearest_window(pyramid, level, *how[2:])


def _score_map(run: Run, level: int) -> list[Layer]:
    scores, box = run[SCORES].maps[level], map_extent(run[PYRAMID], level)
    heat = HeatMap(scores, box, levels=_SCORES, opacity=0.85, name="score", decimals=1)
    return [picture_of(run, 0.3), heat]


def _close_up(run: Run, selection: Selection, window: WindowScore) -> Canvas:
    whole, size, parts = (0, 0, *run[PYRAMID].window), run[MODEL].cell_size, window.contributions
    strongest = (np.array(np.unravel_index(parts.argmax(), parts.shape)[::-1]) + 0.5) * size
    cell, box = cell_at(CELL.at(selection) or strongest, size, parts)
    heat = HeatMap(
        parts,
        whole,
        palette="signed",
        levels=_CONTRIBUTIONS,
        opacity=0.85,
        decimals=2,
        ends=("−", "+"),
    )
    labelled = Boxes(box, "current", labels=[number(parts[cell], 3, sign=True)])
    return window_canvas("cells", "Cells for and against", Picture(window.patch), heat, labelled)


def _formula(window: WindowScore, threshold: float) -> str:
    parts, decimals = window.contributions, telling_apart(window.score, threshold)
    sign, verdict = ("≥", "kept") if window.score >= threshold else ("&lt;", "rejected")
    return (
        f"cells for {tint(number(parts[parts > 0].sum(), 2), 'kept')} − cells against "
        f"{tint(number(-parts[parts < 0].sum(), 2), 'rejected')} + bias "
        f"({number(window.bias, 2)}) = {tint(number(window.score, decimals), 'current')} {sign} "
        f"{number(threshold, decimals)} → {tint(verdict, verdict)}"
    )
