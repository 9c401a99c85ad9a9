"""The window and the part that the pages follow together."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from algorithms.dpm.anatomy import Anatomy, Window, dissect
from algorithms.dpm.model import Component
from algorithms.dpm.places import best_window, centres, window_at
from algorithms.dpm.pyramid import PYRAMID
from algorithms.pipeline import Report, Run
from gui.lessons.shared.filters import rest_boxes
from gui.shell.sheets import Page, Sheet, nothing, picture_of
from gui.state.actions import Reply
from gui.state.selection import Declared, Field, Point, Selection
from gui.views import Layer

# The best window near a point; one by its level, component and centre; or one of a step's events.
Choice = (
    tuple[Literal["near"], float, float]
    | tuple[Literal["at"], int, int, float, float]
    | tuple[Literal["event"], Literal["scores", "parts"], int]
)
CHOSEN_WINDOW = Field[Choice | None]("window", None)
CHOSEN_PART = Field[int | None]("part", None)


def chosen_window(run: Run, selection: Selection) -> Window:
    how = selection[CHOSEN_WINDOW]
    if how and how[0] == "at":
        return window_at(run, how[1], how[2], np.array(how[3:]))
    if how and how[0] == "event" and len(log := run.events(how[1])):
        return Window(**log[min(how[2], len(log) - 1)].focus)
    return best_window(run, np.array(how[1:]) if how and how[0] == "near" else None)


def chosen_part(anatomy: Anatomy, selection: Selection) -> int:
    """Until the user chooses, the part that responds most. 0 if there are none."""
    if not len(anatomy.appearance):
        return 0
    part = selection[CHOSEN_PART]
    return int(anatomy.appearance.argmax()) if part is None else part % len(anatomy.appearance)


def choose(
    anatomy: Anatomy,
    selection: Selection,
    centre: Point | None = None,
    *,
    level: int | None = None,
    component: int | None = None,
) -> Reply:
    """Select the window on show, with whatever is given changed."""
    how = selection[CHOSEN_WINDOW]
    x, y = centre or (how[3:] if how and how[0] == "at" else centres(anatomy.root_box))
    level = anatomy.window.level if level is None else level
    component = anatomy.window.component if component is None else component
    return CHOSEN_WINDOW.to(("at", level, component, x, y))


def choose_part(component: Component, point: Point | None) -> Reply:
    """The point is in root cells, on the parts at their anchors."""
    if point and len(boxes := rest_boxes(component)):
        return CHOSEN_PART.to(np.hypot(*(centres(boxes) - point).T).argmin())
    return None


def window_page(
    sheet: Callable[[Run, Selection, Anatomy], Sheet],
    tile: Callable[[Run, Anatomy], Sequence[Layer]],
    related: tuple[str, ...] = (),
    selection: tuple[Declared, ...] = (),
    example: Callable[[Run], Window] = best_window,
) -> Page:
    """A page about the chosen window, or its `example`. Its `tile` gets the best."""

    def chosen(run: Run, selection: Selection) -> Sheet:
        if not run[PYRAMID].levels:
            return nothing(picture_of(run))
        window = chosen_window(run, selection) if selection[CHOSEN_WINDOW] else example(run)
        return sheet(run, selection, dissect(run, window))

    def best(run: Run) -> Sequence[Layer]:
        if not run[PYRAMID].levels:
            return [picture_of(run)]
        return tile(run, dissect(run, best_window(run)))

    return Page(chosen, best, related=related, selection=selection, point_at=_point_at)


def _point_at(run: Run, report: Report) -> Reply:
    return choose(dissect(run, Window(**report.focus)), Selection()) if report.focus else None
