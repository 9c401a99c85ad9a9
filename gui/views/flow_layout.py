"""Where the cards, bands and wires of a flow chart go, in pixels of the panel.

Cards stand on one grid, in reading order, and a band surrounds the cards of each group. Rows break
between groups where they can. Since the columns line up, a wire can always pass between them.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF

# In lines of type:
HEADING, TITLE, _COUNT = 1.7, 1.45, 2.7  # above a band's cards; above and below a picture
_GAP, _LANE, _MARGIN = 2.1, 1.8, 0.7  # between pictures; under a row; for wires, on the left
_ASIDE = 0.7  # Wires leave right of a card's middle, and come in left of it.
_LEAST_PITCH, _WIDEST = 7.0, 17.0
# The type's zoom, and the least width of a picture at which it is taken.
_FITS = ((1.3, 9.0), (1.15, 8.5), (1.0, 3.0), (0.85, 2.5), (0.7, 2.5), (0.55, 0.0))
_UNBROKEN = 6  # A longer group may take several rows.

Arrow = tuple[int, int]  # from one card to another


@dataclass(frozen=True)
class FlowLayout:
    zoom: float  # of the type
    unit: float  # one line of that type
    cells: list[QRectF]  # A card with its title and its count.
    pictures: list[QRectF]
    bands: list[tuple[int, QRectF]]  # With its group.
    wires: dict[Arrow, list[QPointF]]


@dataclass(frozen=True)
class _Grid:
    """One way to break the cards into rows."""

    rows: list[int]  # of each card
    columns: list[float]
    lanes: float  # How many there are. The last row has one only if a wire needs it.

    @property
    def size(self) -> tuple[float, int]:
        return max(self.columns) + 1, self.rows[-1] + 1

    def pitch(self, room: QPointF) -> float:
        return (room.x() - _MARGIN) / self.size[0]

    def picture_width(self, room: QPointF, aspect: float) -> float:
        height = (room.y() - self.lanes * _LANE) / self.size[1] - (HEADING + TITLE + _COUNT)
        return min(self.pitch(room) - _GAP, height * aspect, _WIDEST)


@lru_cache(maxsize=8)
def lay_out(
    groups: tuple[int, ...],
    arrows: tuple[Arrow, ...],
    size: tuple[float, float],
    font_size: int,
    aspect: float,
) -> FlowLayout:
    """`groups` has the number of cards in each; `aspect` is a picture's width over its height."""
    fewest = min(max(groups), _UNBROKEN)
    grids = [_grid(groups, arrows, columns) for columns in range(fewest, sum(groups) + 1)]
    for zoom, least in _FITS:
        unit = font_size * zoom
        room = QPointF(*size) / unit
        roomy = [each for each in grids if each.pitch(room) >= _LEAST_PITCH]
        grid = max(roomy or grids, key=lambda each: each.picture_width(room, aspect))
        if roomy and grid.picture_width(room, aspect) >= least * min(aspect, 1):
            break
    width = max(grid.picture_width(room, aspect), 0.1) * unit
    pitch = min(grid.pitch(room) * unit, max(width + 4.5 * unit, 11 * unit))
    tall, (columns, rows) = (HEADING + TITLE + _COUNT) * unit + width / aspect, grid.size
    lane = min(max(size[1] - rows * tall, 0) / max(grid.lanes, 1), 1.7 * _LANE * unit)
    left = (size[0] + _MARGIN * unit - pitch * columns) / 2
    top = (size[1] - rows * tall - grid.lanes * lane) / 2
    seats = [
        QRectF(left + column * pitch, top + row * (tall + lane), pitch, tall)
        for row, column in zip(grid.rows, grid.columns, strict=True)
    ]
    cells = [each.adjusted(0.3 * unit, HEADING * unit, -0.3 * unit, 0) for each in seats]
    pictures = [
        QRectF(each.center().x() - width / 2, each.top() + TITLE * unit, width, width / aspect)
        for each in cells
    ]
    bands: dict[tuple[int, int], QRectF] = {}
    members = [group for group, count in enumerate(groups) for _ in range(count)]
    for group, row, seat in zip(members, grid.rows, seats, strict=True):
        inside = seat.adjusted(0.28 * unit, 1, -0.28 * unit, -1)
        bands[group, row] = bands.get((group, row), inside) | inside
    wires = _route(arrows, grid.rows, seats, pictures, unit, lane)
    banded = [(group, band) for (group, _), band in bands.items()]
    return FlowLayout(zoom, unit, cells, pictures, banded, wires)


def _grid(groups: tuple[int, ...], arrows: tuple[Arrow, ...], most: int) -> _Grid:
    seats: list[tuple[int, int]] = []
    row = column = 0
    for count in groups:
        for place in range(count):
            if column == most or (column and not place and column + count > most):
                row, column = row + 1, 0
            seats.append((row, column))
            column += 1
    rows, lengths = [row for row, _ in seats], {row: column + 1 for row, column in seats}
    spare = {row: max(lengths.values()) - length for row, length in lengths.items()}
    exact = len(lengths) <= 2  # No wire passes a row, so each can be centred exactly.
    columns = [column + (spare[row] / 2 if exact else spare[row] // 2) for row, column in seats]
    below = any(rows[arrow[0]] == rows[-1] and not _is_direct(arrow, rows) for arrow in arrows)
    return _Grid(rows, columns, rows[-1] + (0.8 if below else 0))


def _is_direct(arrow: Arrow, rows: list[int]) -> bool:
    start, end = arrow
    return end == start + 1 and rows[start] == rows[end]


def _route(
    arrows: tuple[Arrow, ...],
    rows: list[int],
    seats: list[QRectF],
    pictures: list[QRectF],
    unit: float,
    lane: float,
) -> dict[Arrow, list[QPointF]]:
    """Neighbours are joined directly. Other wires go down into the lane under their row."""

    def turn(start: int, end: int) -> float:
        """Where a wire leaves the lane."""
        return (
            seats[end].center().x() - _ASIDE * unit
            if rows[start] == rows[end]
            else seats[end].left()
        )

    detours = [arrow for arrow in arrows if not _is_direct(arrow, rows)]
    spans: dict[int, list[float]] = {}
    for start, end in detours:
        spans.setdefault(start, [seats[start].center().x() + _ASIDE * unit]).append(
            turn(start, end)
        )
    tracks = _tracks(spans, rows)
    wires: dict[Arrow, list[QPointF]] = {}
    for start, end in arrows:
        target, level = pictures[end], pictures[end].center().y()
        if (start, end) not in detours:
            wires[start, end] = [
                QPointF(pictures[start].right(), level),
                QPointF(target.left(), level),
            ]
            continue
        x, foot = seats[start].center().x() + _ASIDE * unit, seats[start].bottom()
        corner = turn(start, end)
        y = foot + tracks[start] * lane * (0.8 if rows[start] == rows[-1] else 1)
        points = [QPointF(x, foot - 0.2 * unit), QPointF(x, y), QPointF(corner, y)]
        if rows[start] == rows[end]:
            points.append(QPointF(corner, foot - 0.3 * unit))
        else:
            if (end - 1, end) in arrows and _is_direct((end - 1, end), rows):
                level -= target.height() / 4  # That one comes in at the middle.
            points += [QPointF(corner, level), QPointF(target.left(), level)]
        wires[start, end] = [points[0], *(b for a, b in pairwise(points) if a != b)]
    return wires


def _tracks(spans: dict[int, list[float]], rows: list[int]) -> dict[int, float]:
    """Give each card a depth in its lane, from 0 to 1, that no wire beside its own has."""
    tracks: dict[int, int] = {}
    for card in sorted(spans, key=lambda card: max(spans[card]) - min(spans[card])):
        taken = {
            track
            for other, track in tracks.items()
            if rows[other] == rows[card]
            and min(spans[other]) <= max(spans[card])
            and min(spans[card]) <= max(spans[other])
        }
        tracks[card] = min({*range(len(taken) + 1)} - taken)
    counts = {rows[card]: track + 1 for card, track in sorted(tracks.items(), key=lambda x: x[1])}
    return {card: (track + 1.2) / (counts[rows[card]] + 1.2) for card, track in tracks.items()}
