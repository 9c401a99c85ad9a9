"""Slide the window over every level, and note the stage at which the cascade lets go of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import Candidates, Detections
from algorithms.pipeline import Array, EventBatch, EventLog, Key, SettingsConflict, parallel_map
from algorithms.pipeline.lanes import LANES
from algorithms.viola_jones import scan_kernels
from algorithms.viola_jones.cascade import FLAT, SKIPPED, Cascade
from algorithms.viola_jones.pyramid import Level, Pyramid, Window, window_boxes
from algorithms.viola_jones.scan_kernels import SQUARES, SUMS, TILTED

STRIPE_WIDTH = 32  # OpenCV cuts the rows into one stripe for each 32 columns of the first level.
MOST_SURVIVORS = 4_000_000  # Each takes about 250 bytes on its way to a detection.


@dataclass(frozen=True)
class Scan(Candidates):
    """`detections` are the windows that passed every stage, in scan order, each scoring 1."""

    # For each level, (rows, cols) uint8: how many stages the window passed, or FLAT or SKIPPED.
    # Entry [row, col] is the window at x = col · step, y = row · step.
    exits: tuple[Array, ...]
    windows: Array  # (n, 3) level, x and y of each detection
    stage_count: int  # How many stages were run: a window that passed them all is a detection.
    min_contrast: float


SCAN = Key[Scan]("scan")


def scan_pyramid(
    pyramid: Pyramid, cascade: Cascade, *, min_contrast: float = 10.0, max_stages: int = 0
) -> Scan:
    """Run the cascade on every window. Most leave within a stage or two, which makes it fast."""
    stage_count = min(max_stages or cascade.stage_count, cascade.stage_count)
    scan_level = _level_scanner(pyramid, cascade, min_contrast, stage_count)
    exits = tuple(parallel_map(scan_level, pyramid.levels))
    count = count_survivors(exits, stage_count) if pyramid.window_count > MOST_SURVIVORS else 0
    if count > MOST_SURVIVORS:
        raise SettingsConflict(
            f"with these max_stages, stride, scale_factor and max_side, {count:,} windows pass, "
            f"over the limit of {MOST_SURVIVORS:,}",
            {"max_stages": 0, "stride": 2, "scale_factor": 1.1, "max_side": 1280, "scale": 1.0},
        )
    windows, boxes = surviving_windows(pyramid, exits, stage_count)
    detections = Detections.of(boxes, 1.0, cascade.labels[0])
    return Scan(detections, exits, windows, stage_count, min_contrast)


def count_survivors(exits: tuple[Array, ...], stages: int) -> int:
    return sum(int(np.count_nonzero((passed >= stages) & (passed < FLAT))) for passed in exits)


def surviving_windows(
    pyramid: Pyramid, exits: tuple[Array, ...], stages: int
) -> tuple[Array, Array]:
    """Give the (n, 3) windows that passed at least so many stages, and their (n, 4) boxes.

    Of more than `MOST_SURVIVORS`, which no screen could tell apart, it gives an even selection.
    """
    few = pyramid.window_count <= MOST_SURVIVORS
    gap = 1 if few else max(math.ceil(count_survivors(exits, stages) / MOST_SURVIVORS), 1)
    windows, boxes = [np.empty((0, 3), np.int32)], [np.empty((0, 4))]
    for number, (level, passed) in enumerate(zip(pyramid.levels, exits, strict=True)):
        chosen = np.flatnonzero((passed >= stages) & (passed < FLAT))[::gap]
        if len(chosen):
            y, x = np.multiply(np.divmod(chosen, level.grid[1]), level.step)
            windows.append(np.stack([np.full_like(x, number), x, y], axis=1).astype(np.int32))
            boxes.append(window_boxes(level, x, y))
    return np.concatenate(windows), np.concatenate(boxes)


def exit_of(pyramid: Pyramid, scan: Scan, level: int, x: int, y: int) -> int:
    """Give one window's entry in the maps. A position between the steps counts as SKIPPED."""
    step = pyramid.levels[level].step
    return SKIPPED if x % step or y % step else int(scan.exits[level][y // step, x // step])


def scan_events(pyramid: Pyramid, scan: Scan) -> EventLog:
    """One event for each window visited, in scan order. A flat window has passed 0 stages."""

    def build(number: int) -> EventBatch:
        level, passed = pyramid.levels[number], scan.exits[number]
        visited = passed != SKIPPED
        y, x = np.multiply(np.nonzero(visited), level.step)
        stages = passed[visited].astype(np.int64)
        return EventBatch(
            window_boxes(level, x, y),
            stages=np.where(stages == FLAT, 0, stages),
            focus={"level": np.full_like(x, number), "x": x, "y": y},
        )

    return EventLog("window", [int((passed != SKIPPED).sum()) for passed in scan.exits], build)


def event_index(pyramid: Pyramid, scan: Scan, window: Window) -> int:
    """Give the event of a window, or of the last one visited before it."""
    level = pyramid.levels[window.level]
    place = window.y // level.step * level.grid[1] + window.x // level.step
    so_far = (*scan.exits[: window.level], scan.exits[window.level].ravel()[: place + 1])
    return sum(int(np.count_nonzero(passed != SKIPPED)) for passed in so_far) - 1


def event_window(pyramid: Pyramid, scan: Scan, level: int, nth: int) -> Window:
    """Give the window that was the `nth` to be visited on a level, from 0."""
    place = int(np.flatnonzero(scan.exits[level] != SKIPPED)[nth])
    row, col = divmod(place, pyramid.levels[level].grid[1])
    return Window(level, col * pyramid.levels[level].step, row * pyramid.levels[level].step)


def rows_scanned(pyramid: Pyramid, level: Level) -> int:
    """OpenCV's stripes are all one height, which is rounded so that the last row may be left."""
    if not pyramid.skips:
        return level.grid[0]
    width, height = pyramid.window
    stripes = math.ceil((pyramid.levels[0].image.shape[1] - width + 1) / STRIPE_WIDTH)
    whole_steps = (level.image.shape[0] - height + 1) // level.step
    return min(max(math.ceil(whole_steps / stripes), 1) * stripes, level.grid[0])


def _level_scanner(
    pyramid: Pyramid, cascade: Cascade, min_contrast: float, stages: int
) -> Callable[[Level], Array]:
    """Give a function from a level to its exits. What all levels share is worked out once."""
    (width, height), (cascade, wide_starts) = cascade.size, cascade.narrow_first
    table_count = 3 if cascade.tilted.any() else 2
    nodes = cascade.corners, np.where(cascade.tilted, TILTED, SUMS), max(width, height)
    inside = [[1, 1], [width - 1, 1], [1, height - 1], [width - 1, height - 1]]
    gate = np.array([inside] * 2, np.int32), np.array([SUMS, SQUARES]), max(width, height)
    lbp = cascade.kind == "lbp"
    stumps = not lbp and len(cascade.votes) == len(cascade.tree_starts) - 1
    rules = (
        float((width - 2) * (height - 2)), float(min_contrast), pyramid.skips,
        lbp, cascade.stage_thresholds[:stages], cascade.stage_starts,
        wide_starts, cascade.tree_starts, cascade.weights, cascade.thresholds,
        cascade.votes.astype(np.float64), stumps or None,
        None if stumps else (lbp, cascade.subsets, cascade.children),
    )  # fmt: skip

    def exits_of(level: Level) -> Array:
        rows, pitch = (side // level.step + 1 for side in level.image.shape)
        shape = table_count, level.step, level.step, rows, pitch
        tables = np.empty(math.prod(shape) + LANES, np.uint32)
        exits = np.empty(level.grid, np.uint8)
        scan_kernels.scan_level(
            level.image, shape, tables, np.empty(len(tables), np.uint16), nodes, gate, *rules,
            rows_scanned(pyramid, level), exits,
        )  # fmt: skip
        return exits

    return exits_of
