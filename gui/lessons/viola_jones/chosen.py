"""The window that the scan, the map and the microscope all show."""

from collections.abc import Callable
from typing import Literal

from algorithms.pipeline import Report, Run
from algorithms.viola_jones.cascade import FLAT, MODEL
from algorithms.viola_jones.pyramid import PYRAMID, Window, window_at
from algorithms.viola_jones.scan import SCAN, event_window, exit_of
from algorithms.viola_jones.window import WINDOW, WindowTrace, trace_window
from gui.shell.sheets import Column, PictureCanvas, Sheet, Slider, nothing
from gui.state.actions import Reply
from gui.state.selection import Field, Selection, frame_of
from gui.views import Layer, Picture, number, tint
from gui.views.formula import telling_apart

# How the window was chosen, so that it still means something under other settings: by its index,
# by a level and its corner there or its centre in the picture, or as the best around a point.
Choice = (
    tuple[Literal["event"], int]
    | tuple[Literal["at", "point"], int, float, float]
    | tuple[Literal["deepest"], float, float]
)
CHOSEN = Field[Choice | None]("window", None)


def choose(how: Choice) -> Reply:
    return CHOSEN.to(how), frame_of(WINDOW).to(None)


def point_at(run: Run, report: Report) -> Reply:
    focus = report.focus
    return choose(("at", focus["level"], focus["x"], focus["y"])) if "x" in focus else None


def chosen_trace(run: Run, selection: Selection) -> WindowTrace | None:
    """None if no window fits."""
    if run[PYRAMID].levels and (how := selection[CHOSEN]) and (window := _resolve(run, how)):
        return trace_window(run[PYRAMID], run[MODEL], run[SCAN], *window)
    return run[WINDOW].trace


def _resolve(run: Run, how: Choice) -> Window | None:
    pyramid = run[PYRAMID]
    if how[0] == "event":
        log = run.events(SCAN)
        if not len(log):
            return None
        return event_window(pyramid, run[SCAN], *log.locate(min(how[1], len(log) - 1)))
    if how[0] == "deepest":
        windows = [window_at(pyramid, level, *how[1:]) for level in range(len(pyramid.levels))]
        exits = [exit_of(pyramid, run[SCAN], *window) for window in windows]
        depths = [passed if passed < FLAT else -1 for passed in exits]
        return windows[depths.index(max(depths))]
    level, x, y = min(how[1], len(pyramid.levels) - 1), how[2], how[3]
    if how[0] == "at":
        scale, (width, height) = pyramid.levels[level].scale, pyramid.window
        x, y = (x + width / 2) * scale, (y + height / 2) * scale
    return window_at(pyramid, level, x, y)


def of_window(
    sheet: Callable[[Run, Selection, WindowTrace], Sheet],
) -> Callable[[Run, Selection], Sheet]:
    """Give a sheet the chosen window's trace, if a window fits."""

    def traced(run: Run, selection: Selection) -> Sheet:
        if trace := chosen_trace(run, selection):
            return sheet(run, selection, trace)
        return nothing(Picture(run[PYRAMID].grey))

    return traced


def chooser(
    run: Run, selection: Selection, trace: WindowTrace, caption: str, *marks: Layer
) -> Column:
    """The picture, on which the window is dragged about, and the slider that resizes it."""
    levels, level, how = run[PYRAMID].levels, trace.window.level, selection[CHOSEN]
    x, y = how[2:] if how and how[0] == "point" else trace.box.reshape(2, 2).mean(axis=0)
    layers, size = (Picture(run[PYRAMID].grey), *marks), levels[level].window_size

    def resize(level: int) -> Reply:
        return choose(("point", level, x, y))

    return Column(
        PictureCanvas("picture", caption, *layers, pick=lambda at: choose(("point", level, *at))),
        Slider("size_slider", "Window size", level, len(levels), resize, "{} × {}".format(*size)),
    )


def fate(trace: WindowTrace) -> str:
    if trace.flat:
        return "too flat: rejected before stage 1"
    if trace.accepted:
        return f"passes all {len(trace.passed)} stages"
    return f"rejected at stage {trace.stages_passed + 1}"


def stage_formula(trace: WindowTrace, stage: int) -> str:
    role, sign = ("kept", "≥") if trace.passed[stage] else ("rejected", "&lt;")
    decimals = telling_apart(trace.stage_sums[stage], trace.stage_thresholds[stage], 3)
    return (
        f"stage {stage + 1}: its {trace.cascade.stage_sizes[stage]} votes add up to "
        f"{tint(number(trace.stage_sums[stage], decimals), role)} {sign} "
        f"{number(trace.stage_thresholds[stage], decimals)}"
        f" → {tint('passed' if trace.passed[stage] else 'failed', role)}"
    )
