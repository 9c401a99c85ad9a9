"""The windows, and what the classifier says about each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from algorithms.two_stage.sliding_windows import HEAT_MAP, SCORES, WINDOWS, Windows
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.proposals.following import centres, nearest
from gui.lessons.sliding_cnn.maps import HEAT_CLASS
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
from gui.state.actions import Open, Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Boxes, Later, Layer, Picture, Points, number, plural, tint
from gui.views.formula import duration

WINDOW = Field[int | None]("window", None)
_CLASSES = 3


def _chosen(windows: Windows, selection: Selection, default: int) -> int:
    index = selection[WINDOW]
    return min(default if index is None else index, len(windows.level) - 1)


def _move(windows: Windows, index: int, level: int, point: Point | None = None) -> Reply:
    """Take the window of a level that is nearest to a point, or else to the window `index`."""
    middles = centres(windows.warps.boxes)
    same = np.flatnonzero(windows.level == np.clip(level, 0, windows.level[-1]))
    return WINDOW.to(same[nearest(middles[same], point or middles[index])])


def _sheet(run: Run, index: int, caption: str, marks: Sequence[Layer], *plots: Plot) -> Sheet:
    """The picture with one window that can be dragged, its crop, and any plots."""
    windows, warps = run[WINDOWS], run[WINDOWS].warps
    level, levels = int(windows.level[index]), int(windows.level[-1]) + 1
    move, (left, _, right, _) = partial(_move, windows, index), warps.boxes[index]
    picture = PictureCanvas("picture", caption, picture_of(run), *marks, pick=partial(move, level))
    sizes = Slider("sizes", "Window size", level, levels, move, f"{right - left:.0f} px")
    crop = Picture(warps.crop(index))
    patch = Canvas("patch", f"What the network gets: {warps.side} × {warps.side}", crop)
    layout = Row((Column(picture, sizes), 2), Column(patch, *plots, fixed=True))
    timeline = Timeline(index, len(warps.boxes), "window", WINDOW.to, rate=4, beats=_beats(windows))
    return Sheet(layout, timeline=timeline, facts={"windows": plural(len(warps.boxes), "window")})


def _beats(windows: Windows) -> list[int]:
    """Along the middle row of each level."""
    beats = []
    for level in np.unique(windows.level):
        same = np.flatnonzero(windows.level == level)
        tops = windows.warps.boxes[same, 1]
        beats += same[tops == tops[len(tops) // 2]].tolist()
    return beats


def _windows_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[WINDOWS].warps.boxes[:15], "current", width=1)]


def _windows_sheet(run: Run, selection: Selection) -> Sheet:
    windows, boxes = run[WINDOWS], run[WINDOWS].warps.boxes
    if not len(boxes):
        return nothing(picture_of(run))
    smallest = np.flatnonzero(windows.level == windows.level[-1])
    middle = nearest(centres(boxes[smallest]), np.divide(run[INPUT].size, 2))
    index = _chosen(windows, selection, int(smallest[middle]))
    level = int(windows.level[index])
    same, window = boxes[windows.level == level], Boxes(boxes[index], "current", width=4)
    marks = (
        Later("slide", Points(centres(same), "tint2", size=6, name="the centres of all")),
        Later("slide", window, before=replace(window, boxes=same[0])),
    )
    counts = np.bincount(windows.level)
    terms = [tint(n, "tint2" if at == level else "neutral") for at, n in enumerate(counts)]
    formula = f"{' + '.join(terms)} = {plural(len(boxes), 'window')}"
    if windows.planned > len(boxes):
        formula += f" of {windows.planned:,}; max_proposals cut the rest"
    caption = f"One of the {plural(len(same), 'window')} of this size"
    return replace(_sheet(run, index, caption, marks), formula=formula)


def _classes_thumbnail(run: Run) -> Sequence[Layer]:
    return [Picture(run[WINDOWS].warps.crop(i)) for i in np.argsort(-run[SCORES].best)[:1]]


def _classes_sheet(run: Run, selection: Selection) -> Sheet:
    windows, scores = run[WINDOWS], run[SCORES]
    if not len(scores.boxes):
        return nothing(picture_of(run))
    index = _chosen(windows, selection, int(scores.best.argmax()))
    top, probabilities = scores.top[index, :_CLASSES], scores.probabilities[index]
    name, best = scores.labels[top[0]], probabilities[top[0]]
    same, agree = windows.level == windows.level[index], scores.top[:, 0] == top[0]
    marks = (
        Points(centres(scores.boxes[same & ~agree]), "neutral", size=4, name="other windows"),
        Points(centres(scores.boxes[same & agree]), "kept", name=f"those that say {name}"),
        Boxes(scores.boxes[index], "current", width=3, labels=[f"{name} {best:.2f}"]),
    )
    bars = [
        (f"{scores.labels[each]} {p:.3f}", p, "current" if each == top[0] else "neutral")
        for each, p in zip(top, probabilities[top], strict=True)
    ]
    plot = named_bars(
        "plot",
        f"Its best of {len(scores.labels):,} classes",
        bars,
        Axis(range=(0, 1.02), whole=True),
        choose=lambda place: (HEAT_CLASS.to(top[place]), Open(step=HEAT_MAP)),
    )
    others = f"{len(scores.labels) - 1:,} other classes {number(1 - best, 3)}"
    formula = (
        f"{tint(f'{name} {best:.3f}', 'current')} + {tint(others, 'neutral')} = 1, and "
        "none of them is “nothing”"
    )
    sheet = _sheet(run, index, "Drag the window", marks, plot)
    facts = {"name": name, "each": duration(run.seconds(SCORES) / len(scores.boxes))}
    return replace(sheet, formula=formula, facts=facts)


WINDOWS_PAGE = Page(_windows_sheet, _windows_thumbnail, related=(WINDOWS,))
CLASSES_PAGE = Page(_classes_sheet, _classes_thumbnail, related=(WINDOWS,))
