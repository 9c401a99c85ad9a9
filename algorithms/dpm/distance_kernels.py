"""The compiled distance transform. `distance.py` has the same algorithm in plain code.

Candidate q offers v[q] − a(p − q)² − b(p − q) at position p. Without the terms that all candidates
share, that is the line g[q] + 2aq·p, where g[q] = v[q] − aq² + bq. So the envelope of the
parabolas is the upper convex hull of the points (q, g[q]), which can be built without dividing.

A spring is mostly so stiff that no response pays for more than a few cells of stretch. Trying all
of those, for many anchors at once, finds the same places several times sooner than the hull.
"""

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, Lanes, highest, load, spread, store, where

_ONE, _TWO = np.uint64(1), np.uint64(2)  # Unsigned indices spare Numba the test for negative ones.
_SWEEPS = 3
_FURTHEST = 40  # The longest stretch for which all places are tried. Beyond, the hull is quicker.


@kernel(inline="always")
def _hull(places: Array, heights: Array, count: np.uint64) -> np.uint64:
    """Keep, in place, the points on the upper hull, and give their number."""
    # Whether a point is dropped is a coin toss, which a processor pays dearly for guessing. So a
    # few sweeps without branches first drop the points that lie under their two neighbours.
    for _ in range(_SWEEPS):
        if count <= _TWO:
            return count
        kept = _ONE
        place, height = places[1], heights[1]
        run, rise = place - places[0], height - heights[0]
        for index in range(_TWO, count):
            next_place, next_height = places[index], heights[index]
            next_run, next_rise = next_place - place, next_height - height
            places[kept], heights[kept] = place, height
            kept += np.uint64(rise * next_run > next_rise * run)
            place, height, run, rise = next_place, next_height, next_run, next_rise
        places[kept], heights[kept] = place, height
        count = kept + _ONE

    top = np.uint64(0)
    for index in range(_ONE, count):
        place, height = places[index], heights[index]
        while top and (heights[top] - heights[top - _ONE]) * (place - places[top]) <= (
            height - heights[top]
        ) * (places[top] - places[top - _ONE]):
            top -= _ONE
        top += _ONE
        places[top], heights[top] = place, height
    return top + _ONE


@kernel()
def transform_lines(
    values: Array, a: float, b: float, first: int, step: int, best: Array, source: Array
) -> None:
    """Transform each line of (lines, n) `values`, at positions first, first + step, and so on.

    Both outputs are (positions, lines): turned, ready for the pass in the other direction.
    """
    length, wanted = values.shape[1], len(best)
    places, heights = np.empty(length), np.empty(length)
    takes_over = np.zeros(wanted + 1, np.int32)
    for line in range(len(values)):
        for q in range(np.uint64(length)):
            places[q] = q
            heights[q] = values[line, q] + (b - a * places[q]) * places[q]
        for index in range(_ONE, _hull(places, heights, np.uint64(length))):
            run = places[index] - places[index - _ONE]
            crossing = (heights[index - _ONE] - heights[index]) / (2 * a * step * run)
            slot = min(max(crossing + (1 - first / step), 0.0), wanted)
            takes_over[np.uint32(slot)] = places[index]
        winner = np.int32(0)
        for slot in range(np.uint64(wanted)):
            winner = max(winner, takes_over[slot])
            takes_over[slot] = 0
            shift = first + step * np.int64(slot) - winner
            best[slot, line] = values[line, np.uint32(winner)] - (a * shift + b) * shift
            source[slot, line] = winner


@kernel(_nrt=False)
def _lead(values: Array) -> float:
    """Give how far the highest value of a map, at least `LANES` large, is above the lowest."""
    high = low = load(values, values.size - LANES, LANES)
    for at in range(0, values.size - LANES, LANES):
        run = load(values, at, LANES)
        high, low = where(run > high, run, high), where(run < low, run, low)
    return highest(high) + highest(low * -1)


@kernel()
def _costs(
    a: float, b: float, lead: float, first: int, last: int, count: int, like: Array
) -> Array:
    """Give the cost of each stretch that may pay, from the furthest back to the furthest on.

    Anchors run from `first` to `last`, along a line of `count` places. None is given if too many.
    """
    forced = max(-first, last - count + 1, 0)  # An anchor off the map must stretch this far.
    lead += (a * forced + abs(b)) * forced
    furthest = (abs(b) + np.sqrt(b * b + 4 * a * lead)) / (2 * a) + 1e-3
    costs = np.empty(2 * int(furthest) + 1 if furthest <= _FURTHEST else 0, like.dtype)
    for place in range(len(costs)):
        shift = len(costs) // 2 - place
        costs[place] = (a * shift + b) * shift
    return costs


@kernel(inline="always")
def _best_of(values: Array, at: int, apart: int, costs: Array) -> tuple[Lanes, Lanes]:
    """Give the best of some places less their costs, and its number, for a run of anchors."""
    best, winner = load(values, at, LANES) - costs[0], spread(np.int32(0), LANES)
    for place in range(1, len(costs)):
        offer = load(values, at + place * apart, LANES) - costs[np.uint64(place)]
        best, winner = (
            where(offer > best, offer, best),
            where(offer > best, np.int32(place), winner),
        )
    return best, winner


@kernel()
def _try_all(
    values: Array, across: Array, down: Array, first: Array, step: int, best: Array, sources: Array
) -> None:
    """Transform a map, at least `LANES` wide, with the `_costs` in both directions."""
    (rows, cols), margin, span = values.shape, len(across), step * best.shape[1]
    line = np.full(cols + 2 * margin + LANES + step, -np.inf, best.dtype)
    line_from = np.empty(cols, np.int32)
    done, done_from = np.empty(span + LANES, best.dtype), np.empty(span + LANES, np.int32)
    left = first[0] - len(across) // 2
    for row in range(len(best)):
        top = first[1] + step * row - len(down) // 2
        costs, top = down[max(-top, 0) : rows - top], max(top, 0)
        for start in range(0, cols, LANES):
            x = min(start, cols - LANES)
            offers, places = _best_of(values, top * cols + x, cols, costs)
            store(line, margin + x, offers)
            store(line_from, x, places + top)
        for x in range(0, span, LANES):
            offers, places = _best_of(line, margin + left + x, 1, across)
            store(done, x, offers)
            store(done_from, x, places + left)
        for col in range(np.uint64(best.shape[1])):
            at = col * np.uint64(step)
            source = np.uint32(done_from[at] + np.int64(at))
            best[row, col] = done[at]
            sources[row, col, 0], sources[row, col, 1] = source, line_from[source]


@kernel()
def transform_maps(
    maps: Array, springs: Array, firsts: Array, step: int, best: Array, sources: Array
) -> None:
    """Transform C-contiguous (n, rows, cols) maps, in one direction and then in the other.

    Map i is read off from position `firsts[i]` on, into `best[i]` and `sources[i]` (x, y last).
    """
    _, rows, cols = best.shape
    along_rows = np.empty((cols, maps.shape[1]), best.dtype)
    source_x, source_y = np.empty(along_rows.shape, np.int32), np.empty((rows, cols), np.int32)
    for index in range(len(maps)):
        (a_x, b_x, a_y, b_y), (x, y), values = springs[index], firsts[index], maps[index]
        lead = _lead(values) if values.shape[1] >= LANES else np.inf
        across = _costs(a_x, b_x, lead, x, x + step * (cols - 1), values.shape[1], best)
        down = _costs(a_y, b_y, lead, y, y + step * (rows - 1), values.shape[0], best)
        if len(across) and len(down):
            _try_all(values, across, down, firsts[index], step, best[index], sources[index])
            continue
        transform_lines(values, a_x, b_x, x, step, along_rows, source_x)
        transform_lines(along_rows, a_y, b_y, y, step, best[index], source_y)
        for row in range(rows):
            for col in range(cols):
                sources[index, row, col, 0] = source_x[col, np.uint32(source_y[row, col])]
                sources[index, row, col, 1] = source_y[row, col]
