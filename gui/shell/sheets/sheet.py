"""A sheet: all that a step shows, as data. The window, the presenter and exports draw the same."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from algorithms.pipeline import Array
from gui.shell.sheets.controls import Control
from gui.shell.sheets.panels import Panel
from gui.state.actions import Reply
from gui.state.selection import Point, Selection, frame_of

Part = Panel | Control
BEATS = 20  # at most, in a playback
_BEATS_A_SECOND = 1.25


class Group:
    """Parts side by side. `(part, 3)` takes three shares of the room, and None is a gap of one.

    Unless told, a panel takes one share, as does a group with panels; the rest keep their size.
    The view bends the shares to the shapes of the pictures. It may also turn a row of panels into a
    column, or the reverse, unless that is `fixed`.
    """

    def __init__(
        self, *items: "Item | tuple[Item, int] | None", spacing: int = 6, fixed: bool = False
    ) -> None:
        self.items = [each if isinstance(each, tuple) else (each, _share(each)) for each in items]
        self.spacing, self.fixed = spacing, fixed


class Row(Group):
    pass


class Column(Group):
    pass


class Table(Group):
    """`Row`s whose cells line up. The first row and column are headings, and keep their size."""


Item = Part | Group


@dataclass(frozen=True)
class Timeline:
    """What the transport bar moves through. Where a step has events, its frames are those."""

    index: int
    count: int
    noun: str  # "window"
    seek: Callable[[int], Reply]
    rate: float = 2.0  # frames a second at normal speed
    row: int = 0  # How far the Down key moves, if the frames form a grid.
    first: int = 1  # What the first frame is called.
    beats: Sequence[int] = ()  # The frames that playback should show, if the page knows better.

    @property
    def story(self) -> list[int]:
        """The frames that playback shows, in order. Stepping and scrubbing reach all the others."""
        if len(self.beats):
            frames = np.unique(np.clip(self.beats, 0, self.count - 1))
            return frames[_spread(0, len(frames) - 1, BEATS)].tolist()
        if self.count <= BEATS:
            return list(range(self.count))
        if self.row > 1 and self.count >= 2 * self.row:  # A grid: along a few of its rows.
            rows = _inside(self.count // self.row, 4)
            return (
                (rows[:, None] * self.row + _inside(self.row, BEATS // len(rows))).ravel().tolist()
            )
        return [*range(5), *_spread(5, self.count - 1, BEATS - 5).tolist()]  # Slowly at first.

    @property
    def pace(self) -> float:
        """Beats a second, at normal speed."""
        return self.rate if len(self.story) == self.count else min(self.rate, _BEATS_A_SECOND)

    def pick(self, point: Point) -> Reply:
        """For a plot whose x axis numbers the frames."""
        return self.seek(max(round(point[0]) - self.first, 0))


@dataclass(frozen=True)
class Sheet:
    layout: Item
    formula: str = ""  # rich text that names roles, not colours; see `tint`
    timeline: Timeline | None = None
    first: tuple[str, ...] = ()  # The panels that a class should meet before the others.
    on_show: Reply = None
    lead: str = ""  # The panel that gets most of the room; by default that of the largest share.
    facts: Mapping[str, object] = field(default_factory=dict)  # For {names} in builds' sentences.
    latex: str = ""  # The paper's formula, where it depends on the settings.

    @cached_property
    def parts(self) -> dict[str, Part]:
        """The panels and controls by name, in reading order."""
        found = list(parts_of(self.layout))
        parts = {part.name: part for part in found}
        assert len(parts) == len(found), "two parts of a sheet have the same name"
        return parts

    @cached_property
    def panels(self) -> dict[str, Panel]:
        return {name: part for name, part in self.parts.items() if isinstance(part, Panel)}

    @property
    def order(self) -> tuple[str, ...]:
        """The panels' names, in the order in which a class meets them."""
        return tuple(dict.fromkeys((*self.first, *self.panels)))


def playhead(
    selection: Selection,
    step: str,
    count: int,
    noun: str,
    *,
    default: int = 0,
    rate: float = 2.0,
    row: int = 0,
    first: int = 1,
    beats: Sequence[int] = (),
) -> Timeline:
    """A timeline on the step's own playhead. A negative `default` counts from the end."""
    frame = frame_of(step)
    index = selection[frame]
    if index is None:
        index = default if default >= 0 else count + default
    return Timeline(max(min(index, count - 1), 0), count, noun, frame.to, rate, row, first, beats)


def parts_of(item: Item | None) -> Iterator[Part]:
    if isinstance(item, Group):
        for inner, _ in item.items:
            yield from parts_of(inner)
    elif item is not None:
        yield item


def _spread(first: int, last: int, most: int) -> Array:
    return np.unique(np.linspace(first, last, most).round().astype(int))


def _inside(count: int, most: int) -> Array:
    """Give the middles of so many equal parts."""
    return np.unique(((np.arange(most) + 0.5) * count / most).astype(int))


def _share(item: Item | None) -> int:
    return int(item is None or any(isinstance(part, Panel) for part in parts_of(item)))
