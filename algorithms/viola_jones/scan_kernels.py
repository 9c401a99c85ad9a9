"""Compiled loops for `scan.py`. `window.trace_window` is the plain version, for one window.

A level's integral image is dealt into step × step planes, by the remainders of y and x, so that
neighbouring windows read neighbouring entries. A feature of a window and of the next `LANES` − 1
is then a few vector loads. Survivors come in clusters, so that pays at every stage. Windows are
numbered row · pitch + column; the numbers past the end of a row are measured and ignored.
Tables are 32 bits wide and may wrap around: the differences over one window are still exact.
So a copy of 16 bits serves the features whose sums fit those, as most do, in half the time.
"""

from typing import Any

import numpy as np

from algorithms.pipeline import Array
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import LANES, Lanes, load, spread, store, to_float32, to_int32, where
from algorithms.viola_jones.cascade import FLAT, SKIPPED

SQUARES, SUMS, TILTED = 0, 1, 2  # The tables, in the order in which they are stored.
CHUNK = 12288  # Windows worked on at once, so that their tables stay in the processor's cache.

Nodes = tuple[Array, Array, Array, Array]  # Each node's offsets, weights, threshold and votes.
Points = tuple[Array, Array, int]  # What `table_offsets` takes first.
Branches = tuple[bool, Array, Array]  # For more than Haar stumps: is it LBP, subsets, children.
u64: Any = np.uint64  # An unsigned index needs no test for counting from the end.
f32, i32 = np.float32, np.int32


@kernel(_nrt=False)
def _deal(line: Array, phase: int, step: int, dealt: Array) -> None:
    """Copy `line[phase::step]`. The usual steps are spelt out, so that they compile to vectors."""
    if step == 1:
        for x in range(u64(len(dealt))):
            dealt[x] = line[x]
    elif step == 2:
        for x in range(u64(len(dealt))):
            dealt[x] = line[x * u64(2) + u64(phase)]
    else:
        for x in range(u64(len(dealt))):
            dealt[x] = line[x * u64(step) + u64(phase)]


@kernel()
def fill_tables(image: Array, step: int, tables: Array) -> None:
    """Fill zeroed `tables`: (2 or 3, step, step, rows, pitch) uint32."""
    rows, cols = image.shape
    pitch = tables.shape[4]
    lines = np.zeros((3, pitch * step), np.uint32)  # The current row of each table.
    rising_left = np.zeros(rows + cols + 1, np.uint32)  # Sums along the two kinds of diagonal.
    rising_right = np.zeros(rows + cols + 1, np.uint32)
    for y in range(rows):
        along, along_squared = u64(0), u64(0)
        for x in range(u64(cols)):
            pixel = u64(image[y, x])
            along += pixel
            along_squared += pixel * pixel
            lines[SUMS, x + u64(1)] += along
            lines[SQUARES, x + u64(1)] += along_squared
        if len(tables) > TILTED:
            for x in range(cols + 1):
                pixel = u64(image[y, x - 1] if x else 0)
                rising_left[x - y + rows - 1] += pixel
                lines[TILTED, x] += rising_left[x - y + rows - 1] + rising_right[x + y]
                rising_right[x + y] += pixel
        for table in range(len(tables)):
            for phase in range(u64(step)):
                line = tables[table, (y + 1) % step, phase, (y + 1) // step]
                _deal(lines[table], phase, step, line)


@kernel()
def table_offsets(
    points: Array, tables: Array, size: int, step: int, rows: int, pitch: int
) -> Array:
    """Say where window 0 finds (n, m, 2) points of (n) tables, in the flattened `fill_tables`.

    No coordinate is above `size`.
    """
    plane = rows * pitch
    across, down = np.empty(size + 1, np.int64), np.empty(size + 1, np.int64)
    for at in range(size + 1):
        across[at] = at % step * plane + at // step
        down[at] = at % step * step * plane + at // step * pitch
    offsets = np.empty(points.shape[:2], np.uint32)
    for node in range(len(points)):
        first = tables[node] * step * step * plane
        for point in range(points.shape[1]):
            x, y = u64(points[node, point, 0]), u64(points[node, point, 1])
            offsets[node, point] = first + across[x] + down[y]
    return offsets


@kernel(_nrt=False, forceinline=True)
def _box(table: Array, at: int, a: int, b: int, c: int, d: int) -> np.int32:
    return np.int32(table[at + d] - table[at + b] - table[at + c] + table[at + a])


@kernel(_nrt=False)
def _contrast_gate(
    table: Array, inner: Array, area: float, min_contrast: float, factors: Array
) -> None:
    """Set each window's 1 / (area · standard deviation), or 0 if it is too flat."""
    a, b, c, d, e, f, g, h = (
        inner[0], inner[1], inner[2], inner[3], inner[4], inner[5], inner[6], inner[7],
    )  # fmt: skip
    limit = 1 / min_contrast
    for at in range(u64(len(factors))):
        total = np.float64(_box(table, at, a, b, c, d))
        squares = np.float64(np.uint32(_box(table, at, e, f, g, h)))
        factor = f32(1 / np.sqrt(area * squares - total * total))
        factors[at] = factor if area * factor < limit else f32(0)


@kernel(_nrt=False, forceinline=True)
def _boxes(table: Array, at: int, a: int, b: int, c: int, d: int) -> Lanes:
    """As `_box`, for window `at` and those after it."""
    right = load(table, at + d, LANES) - load(table, at + b, LANES)
    return to_int32(right - load(table, at + c, LANES) + load(table, at + a, LANES))


@kernel(_nrt=False, forceinline=True)
def _haar_value(table: Array, at: int, corners: Array, weights: Array) -> Lanes:
    """Give the weighted sum of a feature's rectangles."""
    raw = to_float32(_boxes(table, at, corners[0], corners[1], corners[2], corners[3])) * weights[0]
    second = _boxes(table, at, corners[4], corners[5], corners[6], corners[7])
    raw = raw + to_float32(second) * weights[1]
    if weights[2]:
        third = _boxes(table, at, corners[8], corners[9], corners[10], corners[11])
        raw = raw + to_float32(third) * weights[2]
    return raw


@kernel(_nrt=False, forceinline=True)
def _lbp_test(table: Array, at: int, corners: Array, subset: Array) -> Lanes:
    """Say which windows have a code in the subset."""
    centre = _boxes(table, at, corners[5], corners[6], corners[9], corners[10])
    code = spread(i32(0), LANES)
    for cell in (0, 1, 2, 6, 10, 9, 8, 4):  # Top-left corners, clockwise round the centre.
        a, b, c, d = corners[cell], corners[cell + 1], corners[cell + 4], corners[cell + 5]
        code = code + code + where(_boxes(table, at, a, b, c, d) >= centre, i32(1), 0)
    bits = spread(i32(0), LANES)
    for word in range(8):
        bits = where(code >> 5 == word, i32(subset[word]), bits)
    return bits >> (code & 31) & 1 == 1


@kernel(_nrt=False)
def _stump_sums(
    table: Array, groups: Array, factors: Array, offsets: Array, weights: Array,
    thresholds: Array, votes: Array, sums: Array, onwards: np.bool_,
) -> None:  # fmt: skip
    """Set `sums` to the votes of some Haar stumps, or add them `onwards`, for groups of windows.

    Two groups go at a time, to load each stump once for both.
    """
    for first in range(0, len(groups), 2):
        a, b = u64(groups[first]), u64(groups[min(first + 1, len(groups) - 1)])
        factor_a, factor_b = load(factors, a, LANES), load(factors, b, LANES)
        sum_a = load(sums, a, LANES) if onwards else spread(0.0, LANES)
        sum_b = load(sums, b, LANES) if onwards else spread(0.0, LANES)
        for node in range(u64(len(thresholds))):
            value_a = _haar_value(table, a, offsets[node], weights[node]) * factor_a
            value_b = _haar_value(table, b, offsets[node], weights[node]) * factor_b
            sum_a = sum_a + where(value_a < thresholds[node], votes[node, 0], votes[node, 1])
            sum_b = sum_b + where(value_b < thresholds[node], votes[node, 0], votes[node, 1])
        store(sums, a, sum_a)
        store(sums, b, sum_b)


@kernel(_nrt=False)
def _tree_sums(
    table: Array, groups: Array, factors: Array, lbp: bool, tree_starts: Array, offsets: Array,
    weights: Array, thresholds: Array, subsets: Array, children: Array, votes: Array, sums: Array,
    onwards: np.bool_,
) -> None:  # fmt: skip
    """The same for any trees. Every node is measured, and counts where a window has come to it."""
    for group in groups:
        at = u64(group)
        total = load(sums, at, LANES) if onwards else spread(0.0, LANES)
        factor = load(factors, at, LANES)
        for tree in range(len(tree_starts) - 1):
            root, at_node = u64(tree_starts[tree]), spread(i32(0), LANES)
            for node in range(root, u64(tree_starts[tree + 1])):
                if lbp:
                    left = _lbp_test(table, at, offsets[node], subsets[node])
                else:
                    value = _haar_value(table, at, offsets[node], weights[node]) * factor
                    left = value < thresholds[node]
                here = at_node == node - root
                total = total + where(here, where(left, votes[node, 0], votes[node, 1]), 0.0)
                following = where(left, i32(children[node, 0]), children[node, 1])
                at_node = where(here, following, at_node)
        store(sums, at, total)


@kernel(_nrt=False)
def _vote(
    table: Array, groups: Array, factors: Array, trees: Array, nodes: Nodes, stumps: bool | None,
    branches: Branches | None, sums: Array, onwards: np.bool_,
) -> None:  # fmt: skip
    """One of `stumps` and `branches` is None, and what it needs is then not compiled."""
    offsets, weights, thresholds, votes = nodes
    if branches is not None:
        _tree_sums(table, groups, factors, branches[0], trees, offsets, weights, thresholds,
                   branches[1], branches[2], votes, sums, onwards)  # fmt: skip
    if stumps is not None:
        own = slice(trees[0], trees[-1])
        _stump_sums(table, groups, factors, offsets[own], weights[own], thresholds[own],
                    votes[own], sums, onwards)  # fmt: skip


@kernel(_nrt=False)
def _cover(windows: Array, groups: Array) -> int:
    """Cover ascending windows with groups of `LANES`. List where those start, and count them."""
    count, covered = u64(0), u64(0)
    for window in windows:
        beyond = window >= covered
        groups[count] = window
        count += u64(beyond)
        covered = window + u64(LANES) if beyond else covered
    return int(np.int64(count))


@kernel(_nrt=False)
def _first_verdicts(
    sums: Array, needed: float, factors: Array, pitch: int, columns: int, skips: bool,
    exits: Array, windows: Array,
) -> int:  # fmt: skip
    """Apply the gate, the first stage and the skip. List the survivors, and count them."""
    alive = 0
    for start in range(0, len(exits), pitch):
        skipped = False
        for at in range(u64(start), u64(start + columns)):
            flat, passes = factors[at] == 0, sums[at] >= needed
            exits[at] = (SKIPPED * skipped) | (FLAT * flat) | (passes & ~flat)
            tested = ~skipped & ~flat
            windows[u64(alive)] = at
            alive += tested & passes
            skipped = skips & tested & ~passes
    return alive


@kernel()
def scan_level(
    image: Array, shape: tuple[int, int, int, int, int], tables: Array, narrow: Array,
    corners: Points, gate: Points, area: float, min_contrast: float, skips: bool, lbp: bool,
    stage_thresholds: Array, stage_starts: Array, wide_starts: Array, tree_starts: Array,
    weights: Array, thresholds: Array, votes: Array, stumps: bool | None,
    branches: Branches | None, rows: int, grid: Array,
) -> None:  # fmt: skip
    """Fill `grid` with the number of stages that each window in its first `rows` passes.

    `tables` is flat room for `fill_tables` of that `shape` and `LANES` more, and `narrow` for its
    uint16 copy. That does for a stage's trees up to its entry in `wide_starts`. It is all one call,
    since between calls the threads would wait for each other to hand over Python's lock.
    """
    (_, step, _, height, pitch), columns = shape, grid.shape[1]
    tables.fill(0)
    fill_tables(image, step, tables[:-LANES].reshape(shape))
    for at in range(u64(len(tables))):
        narrow[at] = tables[at]
    table, exits = tables.view(np.int32), np.empty(rows * pitch, np.uint8)
    offsets = table_offsets(*corners, step, height, pitch)
    inner = table_offsets(*gate, step, height, pitch).reshape(-1)
    nodes = offsets, weights, thresholds, votes
    chunk = max(CHUNK // pitch, 1) * pitch
    windows, groups = np.empty(chunk, np.uint32), np.empty(chunk + 1, np.uint32)
    factors, sums = np.ones(chunk + LANES, f32), np.empty(chunk + LANES, np.float64)
    for start in range(0, len(exits), chunk):
        near, short, out = table[start:], narrow[start:], exits[start : start + chunk]
        span = len(out) - pitch + columns
        if not lbp:
            _contrast_gate(near, inner, area, min_contrast, factors[:span])
        alive = -(-span // LANES)
        for group in range(alive):  # The first stage is run on every window.
            windows[group] = group * LANES
        for stage, needed in enumerate(stage_thresholds):
            some = groups[: _cover(windows[:alive], groups)]
            trees = tree_starts[stage_starts[stage] : wide_starts[stage] + 1]
            _vote(short, some, factors, trees, nodes, stumps, branches, sums, np.bool_(False))
            trees = tree_starts[wide_starts[stage] : stage_starts[stage + 1] + 1]
            if len(trees) > 1:
                _vote(near, some, factors, trees, nodes, stumps, branches, sums, np.bool_(True))
            if stage == 0:
                alive = _first_verdicts(sums, needed, factors, pitch, columns, skips, out, windows)
                continue
            left_over = 0
            for place in range(u64(alive)):
                at = windows[place]
                passes = sums[at] >= needed
                out[at] = stage + passes
                windows[u64(left_over)] = at
                left_over += passes
            alive = left_over
            if not alive:
                break
    grid.fill(SKIPPED)
    for row in range(rows):
        for col in range(u64(columns)):
            grid[row, col] = exits[u64(row * pitch) + col]
