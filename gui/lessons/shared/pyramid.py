"""One window size, many picture sizes. A method says what its levels are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.pipeline import Array, Report, Run
from algorithms.pipeline.picture import INPUT
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import POINT, Point, Selection, frame_of
from gui.views import Boxes, ContactSheet, Label, Later, Layer, Picture, plural, tint
from gui.views.contact_sheet import cut_out, fitted

_STEP = "pyramid"


@dataclass(frozen=True)
class Rung:
    scale: float
    size: tuple[int, int]  # width, height
    grid: tuple[int, int]  # columns and rows of windows
    stride: int


@dataclass(frozen=True)
class Levels:
    window: tuple[int, int]  # width, height
    rungs: Sequence[Rung]
    image: Callable[[int], Array]  # of a level
    window_near: Callable[[int, Point], Array]  # The box of a level's window nearest to a point.
    example: Callable[[], tuple[int, Point]]  # The level and point to show until the user chooses.


def pyramid_page(levels_of: Callable[[Run], Levels]) -> Page:
    return Page(partial(_sheet, levels_of), partial(_thumbnail, levels_of), point_at=_point_at)


def _thumbnail(levels_of: Callable[[Run], Levels], run: Run) -> Sequence[Layer]:
    levels = levels_of(run)
    rungs = levels.rungs
    shown = sorted({int(len(rungs) * share) for share in (0, 0.18, 0.36, 0.55) if rungs})
    lefts = np.cumsum([0] + [rungs[level].size[0] * 1.03 for level in shown])
    return [
        Picture(levels.image(level), (left, -rungs[level].size[1], left + rungs[level].size[0], 0))
        for level, left in zip(shown, lefts, strict=False)
    ]


def _point_at(run: Run, report: Report) -> Reply:
    box, level = report.candidate, frame_of(_STEP).to(report.focus.get("level", 0))
    return level if box is None else (level, POINT.pin(tuple(box.reshape(2, 2).mean(axis=0))))


def _sheet(levels_of: Callable[[Run], Levels], run: Run, selection: Selection) -> Sheet:
    levels, whole = levels_of(run), run[INPUT].size
    rungs, window = levels.rungs, levels.window
    if not rungs:
        layers = picture_of(run), Boxes((0, 0, *window), "rejected")
        extent = (-2, -2, *np.maximum(whole, window) + 2)
        too_large = Canvas("levels", "The window does not fit", *layers, extent=extent)
        return Sheet(too_large, "0 levels, 0 windows")
    example, point = levels.example()
    rate, beats = max(3, len(rungs) / 12), range(len(rungs))
    timeline = playhead(
        selection, _STEP, len(rungs), "level", default=example, rate=rate, beats=beats
    )
    level, rung, point = timeline.index, rungs[timeline.index], selection[POINT] or point
    box, size = levels.window_near(level, point), "{} × {}".format(*window)
    covers = "{:.0f} × {:.0f}".format(*np.multiply(window, rung.scale))
    first, image = levels.window_near(0, point) / rungs[0].scale, levels.image(level)
    outlines = [(0, 0, *each.size) for each in rungs[: level + 1 : len(rungs) // 40 + 1]]
    largest, bottom = (0, 0, *rungs[0].size), levels.image(0)
    shrunk = Canvas(
        "levels",
        "The pyramid, down to level {} of {}: {} × {}".format(level + 1, len(rungs), *rung.size),
        Picture(bottom, largest, dim=0.7),
        Later("shrink", Boxes(outlines, "neutral", width=1, opacity=0.3)),
        Later("shrink", Picture(image, (0, 0, *rung.size)), before=Picture(bottom, largest)),
        Later(
            "shrink",
            Boxes(box / rung.scale, "current", width=3, name=f"the window: always {size}"),
            before=Boxes(first, "current", width=3, name=f"the window: always {size}"),
        ),
        extent=(0, 0, *np.add(rungs[0].size, 1)),
        pick=lambda at: POINT.pin((at[0] * rung.scale, at[1] * rung.scale)),
    )
    marks = picture_of(run), Boxes(box, "current", width=3)
    picture = PictureCanvas("picture", f"In the picture it covers {covers}", *marks, pick=POINT.pin)
    counts = np.array([np.prod(each.grid) for each in rungs])
    factor, scale = float(run.settings["scale_factor"]), tint(f"{rung.scale:.2f}", "tint1")
    formula = (
        f"scale = {factor:g}<sup>{np.log(rung.scale) / np.log(factor):.0f}</sup> = {scale} &emsp; "
        f"{size} · {scale} = {tint(covers, 'current')} &emsp; {rung.grid[0]} across × "
        f"{rung.grid[1]} down, {rung.stride} px apart = {tint(counts[level], 'current')} windows"
    )
    facts = {
        "window": size,
        "covers": covers,
        "levels": plural(len(rungs), "level"),
        "windows": plural(counts.sum(), "window"),
    }
    beside = Column(_seen(levels, level, point), picture, fixed=True)
    return Sheet(Row((shrunk, 3), (beside, 2)), formula, timeline, facts=facts)


def _seen(levels: Levels, level: int, point: Point) -> Canvas:
    """What the window holds on the first level, on this one, and at twice its scale."""
    scales = np.array([rung.scale for rung in levels.rungs])
    shown = sorted({0, level, int(np.abs(scales - 2 * scales[level]).argmin())})
    shape = levels.window[0] / levels.window[1]
    grid, layers = ContactSheet(len(shown), (shape, 1), 9, (0.25, 0.25)), list[Layer]()
    for each, tile in zip(shown, grid.boxes, strict=True):
        patch = cut_out(levels.image(each), levels.window_near(each, point) / scales[each])
        role = "current" if each == level else "neutral"
        layers += [
            fitted(patch, tile),
            Boxes(tile, role, width=3),
            Label(tile[::2].mean(), tile[3] + 0.03, f"level {each + 1}", role, anchor=(0.5, 0)),
        ]
    extent = np.r_[grid.boxes[0, :2] - 0.1, grid.boxes[-1, 2:] + (0.1, 0.3)]
    return Canvas("seen", "What the window holds", *layers, extent=extent, zoomable=False)
