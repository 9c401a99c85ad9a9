"""The scan in plain NumPy, with a student's integral image or rectangle sum inside."""

from collections.abc import Callable

import numpy as np

from algorithms.boxes import Detections
from algorithms.pipeline import Array, InputError, SettingsConflict, report_progress
from algorithms.pipeline.exercises import Calls
from algorithms.viola_jones.cascade import FLAT, LEFT, RIGHT, SKIPPED, Cascade
from algorithms.viola_jones.integral import integral_image
from algorithms.viola_jones.pyramid import Level, Pyramid
from algorithms.viola_jones.scan import Scan, rows_scanned, surviving_windows

MOST_WINDOWS = 1_000_000
_RECTANGLES_AT_ONCE = 400_000  # Stages are run together, while they need fewer sums than this.

# For each level its table and boxes, (windows, rectangles, 4); gives (windows, rectangles) sums.
Summer = Callable[[list[Array], list[Array]], list[Array]]


def scan_with_their_tables(
    calls: Calls, pyramid: Pyramid, cascade: Cascade, *, min_contrast: float, max_stages: int
) -> Scan:
    """Run the cascade on every window, reading each level's integral image from your function."""
    _require_fit(pyramid, cascade)
    images = [level.image for level in pyramid.levels]
    shapes = [(each.shape[0] + 1, each.shape[1] + 1) for each in images]
    tables = calls([{"image": each} for each in images], shapes)

    def summer(tables: list[Array], boxes: list[Array]) -> list[Array]:
        return list(map(rectangle_sums, tables, boxes))

    return _scan(pyramid, cascade, min_contrast, max_stages, tables, summer)


def scan_with_their_sums(
    calls: Calls, pyramid: Pyramid, cascade: Cascade, *, min_contrast: float, max_stages: int
) -> Scan:
    """Run the cascade on every window, with each rectangle of a feature summed by your function."""
    _require_fit(pyramid, cascade)

    def summer(tables: list[Array], boxes: list[Array]) -> list[Array]:
        cases = [{"integral": table, "box": box} for table, box in zip(tables, boxes, strict=True)]
        return calls(cases, [each.shape[:2] for each in boxes])

    tables = [integral_image(level.image) for level in pyramid.levels]
    return _scan(pyramid, cascade, min_contrast, max_stages, tables, summer)


def rectangle_sums(table: Array, boxes: Array) -> Array:
    x0, y0, x1, y1 = np.moveaxis(boxes, -1, 0)
    return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]


def _scan(
    pyramid: Pyramid, cascade: Cascade, min_contrast: float, max_stages: int,
    tables: list[Array], summer: Summer,
) -> Scan:  # fmt: skip
    count = min(max_stages or cascade.stage_count, cascade.stage_count)
    corners = [_corners(level) for level in pyramid.levels]
    factors = [
        _contrast_factors(level, at, cascade, min_contrast)
        for level, at in zip(pyramid.levels, corners, strict=True)
    ]
    exits = [np.where(each > 0, 0, FLAT).astype(np.uint8) for each in factors]
    first_nodes, stage = cascade.tree_starts[cascade.stage_starts], 0
    while stage < count:
        report_progress(stage / count, f"stage {stage + 1}")
        alive = {at: np.flatnonzero(each == stage) for at, each in enumerate(exits)}
        if not (alive := {at: rows for at, rows in alive.items() if len(rows)}):
            break
        needed = 3 * (first_nodes - first_nodes[stage]) * sum(map(len, alive.values()))
        end = min(max(int(np.searchsorted(needed, _RECTANGLES_AT_ONCE)) - 1, stage + 1), count)
        nodes = slice(first_nodes[stage], first_nodes[end])
        used, rects = cascade.weights[nodes] != 0, cascade.rects[nodes]
        rectangles = np.c_[rects[used][:, :2], rects[used][:, :2] + rects[used][:, 2:]]
        boxes = [
            (corners[at][rows, None] + rectangles).astype(np.int32) for at, rows in alive.items()
        ]
        sums = summer([tables[at] for at in alive], boxes)
        for (at, rows), own in zip(alive.items(), sums, strict=True):
            by_node = np.zeros((len(rows), *used.shape), np.float32)
            by_node[:, used] = own
            first, second, third = np.moveaxis(by_node * cascade.weights[nodes], -1, 0)
            values = (first + second + third) * factors[at][rows, None]
            exits[at][rows] = stage + _stages_passed(cascade, values, stage, end)
            if stage == 0:
                _skip(pyramid, pyramid.levels[at], exits[at])
        stage = end
    maps = tuple(each.reshape(x.grid) for each, x in zip(exits, pyramid.levels, strict=True))
    windows, found = surviving_windows(pyramid, maps, count)
    return Scan(Detections.of(found, 1.0, cascade.labels[0]), maps, windows, count, min_contrast)


def _corners(level: Level) -> Array:
    """Give (windows, 4): each one's x, y, x, y, to add to a rectangle."""
    y, x = np.indices(level.grid).reshape(2, -1) * level.step
    return np.c_[x, y, x, y]


def _contrast_factors(level: Level, corners: Array, cascade: Cascade, least: float) -> Array:
    """Give what each window's features are multiplied by; 0 for a window that is too flat."""
    width, height = cascade.size
    inner, area = corners + np.array([1, 1, width - 1, height - 1]), (width - 2) * (height - 2)
    pixels = level.image.astype(np.int64)
    total, squares = (rectangle_sums(integral_image(each), inner) for each in (pixels, pixels**2))
    normaliser = np.sqrt(area * squares - total**2)
    factors = (1 / np.where(normaliser > 0, normaliser, np.inf)).astype(np.float32)
    return np.where(area * factors.astype(np.float64) * least < 1, factors, np.float32(0))


def _stages_passed(cascade: Cascade, values: Array, stage: int, end: int) -> Array:
    """From (windows, nodes) feature values of some stages, give how many each passes in a row."""
    trees = cascade.stage_starts[stage : end + 1]
    roots = cascade.tree_starts[trees[0] : trees[-1]]
    nodes = np.tile(roots, (len(values), 1))
    while True:
        own = np.take_along_axis(values, nodes - roots[0], axis=1)
        sides = np.where(own < cascade.thresholds[nodes], LEFT, RIGHT)
        children = cascade.children[nodes, sides]
        if not children.any():
            break
        nodes = np.where(children > 0, roots + children, nodes)
    votes = cascade.votes[nodes, sides].astype(np.float64)
    totals = np.add.reduceat(votes, trees[:-1] - trees[0], axis=1)
    return np.cumprod(totals >= cascade.stage_thresholds[stage:end], axis=1).sum(axis=1)


def _skip(pyramid: Pyramid, level: Level, exits: Array) -> None:
    """As OpenCV does, pass over the window after one that fails the first stage."""
    grid = exits.reshape(level.grid)
    grid[rows_scanned(pyramid, level) :] = SKIPPED
    for col in range(1, level.grid[1] if pyramid.skips else 0):
        grid[grid[:, col - 1] == 0, col] = SKIPPED


def _require_fit(pyramid: Pyramid, cascade: Cascade) -> None:
    if cascade.kind != "haar" or cascade.tilted.any():
        raise InputError("your code needs a cascade of upright Haar features; choose another model")
    if pyramid.window_count > MOST_WINDOWS:
        raise SettingsConflict(
            f"{pyramid.window_count:,} windows are too many for plain Python; lower max_side",
            {"max_side": 320, "scale": 1.0, "scale_factor": 1.1, "stride": 2},
        )
