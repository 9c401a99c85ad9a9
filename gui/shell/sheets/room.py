"""Shares out the room among a sheet's panels, so that the lead is large and pictures fill theirs.

It starts from the sheet's own shares, and maximises the sum of importance · log(area in use).
Were no room wasted beside a picture, each panel's area would be in proportion to its importance.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from gui.shell.sheets.sheet import Group, Item, Row, Table

Size = tuple[float, float]
Path = tuple[int, ...]  # The way down to a group.
Shares = dict[Path, tuple[float, ...]]  # of each group's items

_LEAD = 0.6  # The least importance of the leading panel,
_LEAST = 0.07  # and of any other.
_WORTH_TURNING = 0.12  # A row becomes a column, or the reverse, for this gain in log(area).
_FACTORS = 1.8, 1.3, 1.1, 1.03
_PADDING = 14, 12  # px, around a panel's content


@dataclass(frozen=True)
class Branch:
    """A group without its content: parts are only named."""

    kind: type[Group]
    items: tuple[tuple["Outline", int], ...]
    spacing: int = 0
    fixed: bool = False


Outline = Branch | str | None


@dataclass(frozen=True)
class Need:
    """What a panel asks for, in pixels."""

    shape: float | None  # A canvas's width over its height. A plot takes nearly any.
    texts: tuple[float, float]  # The lengths of its caption and its legend, each on one line.
    line: float  # The height of a line of those.

    def used(self, size: Size) -> Size:
        """Give the size of the picture, or of the useful part of the plot."""
        width = _positive(size[0] - _PADDING[0])
        height = size[1] - _PADDING[1] - self._lines(width) * self.line
        if self.shape:
            width = min(width, _positive(height) * self.shape)
            return width, width / self.shape
        width, height = _positive(width - 2.5 * self.line), _positive(height - 2.5 * self.line)
        return min(width, 3 * height), min(height, 1.2 * width)

    def trimmed(self, size: Size) -> Size:
        """Give the size that shows as much, with no more lines of text."""
        if not self.shape:
            return size
        inner, (width, height) = _positive(size[0] - _PADDING[0]), self.used(size)
        words = max(1.15 * text / math.ceil(text / inner) if text else 0 for text in self.texts)
        height += (self._lines(inner) + 0.3) * self.line
        return min(max(width, words) + _PADDING[0], size[0]), min(height + _PADDING[1], size[1])

    def _lines(self, width: float) -> float:
        """Past one line the count is smooth, so that the search has a slope to follow."""
        return sum(text / width + 0.6 if text > width else bool(text) for text in self.texts)


@dataclass(frozen=True)
class Plan:
    shares: Shares = field(default_factory=dict)
    turned: frozenset[Path] = frozenset()
    size: Size = (0, 0)  # Of the whole, which is centred in the room.

    def across(self, branch: Branch, path: Path) -> bool:
        return (branch.kind is Row) != (path in self.turned)


def outline_of(item: Item | None) -> Outline:
    if isinstance(item, Group):
        items = tuple((outline_of(inner), share) for inner, share in item.items)
        return Branch(type(item), items, item.spacing, item.fixed)
    return item.name if item else None


def plan_room(
    outline: Outline, room: Size, needs: Mapping[str, Need], controls: Mapping[str, Size], lead: str
) -> Plan:
    """Without a `lead`, it is the panel with the largest share, unless another has as much."""
    branches = list(_branches(outline, ()))
    if not needs or any(branch.kind is Table for branch, _ in branches):
        return Plan(size=room)
    search = _Search(outline, room, needs, controls, lead)
    start = Plan({path: tuple(share for _, share in branch.items) for branch, path in branches})
    best, score = search.improved(start)
    for paths in _turnable(branches, needs):
        other, its_score = search.improved(replace(start, turned=best.turned | paths))
        if its_score > score + _WORTH_TURNING:
            best, score = other, its_score
    shares = dict(best.shares)
    size = search.trim(outline, (), room, best, shares)
    return Plan(shares, best.turned, size)


class _Search:
    def __init__(
        self, outline: Outline, room: Size, needs: Mapping[str, Need],
        controls: Mapping[str, Size], lead: str,
    ) -> None:  # fmt: skip
        self._outline, self._room, self._needs, self._controls = outline, room, needs, controls
        self._importance = _importance(outline, needs, lead)
        self._leasts: dict[int, Size] = {}  # These two by a branch's id, for the search's sake.
        self._panelled: dict[int, bool] = {}
        self._moves = [
            (path, alike, flexible)
            for branch, path in _branches(outline, ())
            for alike, flexible in self._alike(branch)
        ]

    def improved(self, plan: Plan) -> tuple[Plan, float]:
        """Change one share at a time, by ever smaller factors, for as long as that helps."""
        best = self._score(self._outline, (), self._room, plan)
        for factor in _FACTORS:
            for path, alike, flexible in self._moves:
                for change in (factor, 1 / factor):
                    for _ in range(4):
                        shares = _scaled(plan.shares[path], alike, flexible, change)
                        tried = Plan({**plan.shares, path: shares}, plan.turned)
                        score = self._score(self._outline, (), self._room, tried)
                        if score < best + 1e-4:
                            break
                        plan, best = tried, score
        return plan, best

    def trim(self, item: Outline, path: Path, size: Size, plan: Plan, shares: Shares) -> Size:
        """Give the size that an item really needs, and note the shares that go with it."""
        if not isinstance(item, Branch):
            return self._needs[item].trimmed(size) if item and item in self._needs else size
        across, sizes = plan.across(item, path), []
        for index, (inner, given) in enumerate(self._divided(item, path, size, plan)):
            if not self._has_panels(inner):
                least = self._least(inner)
                given = (given[0], least[1]) if across else (min(least[0], given[0]), given[1])
            else:
                given = self.trim(inner, (*path, index), given, plan, shares)
            sizes.append(given if across else given[::-1])
        pairs = zip(sizes, item.items, strict=True)
        shares[path] = tuple(along if share else 0 for (along, _), (_, share) in pairs)
        along = sum(along for along, _ in sizes) + item.spacing * (len(sizes) - 1)
        aside = max(aside for _, aside in sizes)
        return (along, aside) if across else (aside, along)

    def _score(self, item: Outline, path: Path, size: Size, plan: Plan) -> float:
        if isinstance(item, str) and item in self._needs:
            width, height = self._needs[item].used(size)
            return self._importance[item] * math.log(width * height)
        if not (isinstance(item, Branch) and self._has_panels(item)):
            return -max(self._least(item)[0] - size[0], 0) / 50
        parts = enumerate(self._divided(item, path, size, plan))
        return sum(self._score(inner, (*path, n), given, plan) for n, (inner, given) in parts)

    def _divided(
        self, branch: Branch, path: Path, size: Size, plan: Plan
    ) -> Iterator[tuple[Outline, Size]]:
        axis, shares = int(not plan.across(branch, path)), plan.shares[path]
        kept = [0 if share else self._least(item)[axis] for item, share in branch.items]
        spare = size[axis] - sum(kept) - branch.spacing * (len(kept) - 1)
        total = sum(shares) or 1
        for (item, _), share, own in zip(branch.items, shares, kept, strict=True):
            along = own + spare * share / total
            yield item, (size[0], along) if axis else (along, size[1])

    def _least(self, item: Outline) -> Size:
        if not isinstance(item, Branch):
            return self._controls.get(item or "", (0, 0))
        if id(item) not in self._leasts:
            widths, heights = zip((0, 0), *(self._least(x) for x, _ in item.items), strict=True)
            gaps = item.spacing * (len(item.items) - 1)
            in_row = sum(widths) + gaps, max(heights)
            in_column = max(widths), sum(heights) + gaps
            self._leasts[id(item)] = in_row if item.kind is Row else in_column
        return self._leasts[id(item)]

    def _has_panels(self, item: Outline) -> bool:
        if not isinstance(item, Branch):
            return item in self._needs
        if id(item) not in self._panelled:
            self._panelled[id(item)] = any(self._has_panels(inner) for inner, _ in item.items)
        return self._panelled[id(item)]

    def _alike(self, branch: Branch) -> list[tuple[list[int], list[int]]]:
        """Give the items that change their shares together, being twins, and all that can."""
        twins: dict[object, list[int]] = {}
        for index, (item, share) in enumerate(branch.items):
            if share and self._has_panels(item):
                look: object = index
                if isinstance(item, str) and (shape := self._needs[item].shape):
                    look = share, round(shape, 2), self._importance[item]
                twins.setdefault(look, []).append(index)
        flexible = [index for alike in twins.values() for index in alike]
        moves = [(alike, flexible) for alike in twins.values()]
        return moves if len(moves) > 2 else moves[1:]


def _importance(outline: Outline, needs: Mapping[str, Need], lead: str) -> dict[str, float]:
    def areas(item: Outline, area: float) -> Iterator[tuple[str, float]]:
        if isinstance(item, Branch):
            total = sum(share for _, share in item.items) or 1
            for inner, share in item.items:
                yield from areas(inner, area * share / total)
        elif item and item in needs:
            yield item, area

    given = {name: max(area, 1e-3) for name, area in areas(outline, 1)}
    total, largest = sum(given.values()), max(given.values())
    leads = [lead] if lead in given else [name for name in given if given[name] > 0.99 * largest]
    if len(leads) == 1 and given[leads[0]] < _LEAD * total:
        total = (total - given[leads[0]]) / (1 - _LEAD)
        given[leads[0]] = _LEAD * total
    return {name: max(area / total, _LEAST) for name, area in given.items()}


def _turnable(branches: list[tuple[Branch, Path]], needs: Mapping[str, Need]) -> list[set[Path]]:
    """Groups of panels only, with a picture among them. The rows of a grid turn together."""
    sets: dict[tuple[Path, int], set[Path]] = {}
    for branch, path in branches:
        panels = [
            needs[item] for item, _ in branch.items if isinstance(item, str) and item in needs
        ]
        whole = 1 < len(panels) == len(branch.items)
        if whole and not branch.fixed and any(panel.shape for panel in panels):
            sets.setdefault((path[:-1], len(panels)), set()).add(path)
    return list(sets.values())


def _branches(item: Outline, path: Path) -> Iterator[tuple[Branch, Path]]:
    if isinstance(item, Branch):
        yield item, path
        for index, (inner, _) in enumerate(item.items):
            yield from _branches(inner, (*path, index))


def _scaled(
    shares: tuple[float, ...], alike: list[int], flexible: list[int], factor: float
) -> tuple[float, ...]:
    """The other panels make up for the change. Gaps and controls keep their shares."""
    tried = [share * factor if index in alike else share for index, share in enumerate(shares)]
    back = sum(shares[index] for index in flexible) / sum(tried[index] for index in flexible)
    return tuple(share * back if index in flexible else share for index, share in enumerate(tried))


def _positive(length: float) -> float:
    """Nearly the length itself, but never zero, and never level."""
    return (length + math.hypot(length, 8)) / 2
