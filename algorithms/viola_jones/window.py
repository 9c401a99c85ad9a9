"""One window under the microscope: the whole cascade again, in plain code, keeping every number.

The arithmetic is the scan's (features in float32, sums of votes in float64), so the two agree.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.grouping import link_neighbours
from algorithms.pipeline import Array, Key
from algorithms.viola_jones.cascade import FLAT, LEFT, RIGHT, SKIPPED, Cascade
from algorithms.viola_jones.features import window_contrast
from algorithms.viola_jones.integral import Integral, integral_image, tilted_integral_image
from algorithms.viola_jones.pyramid import Pyramid, Window, window_box
from algorithms.viola_jones.scan import Scan, exit_of, surviving_windows

LBP_BITS = np.array([128, 64, 32, 1, 0, 16, 2, 4, 8])  # 3x3, clockwise from the top left
_ROUND_THE_EDGE = [0, 1, 3, 2]  # A, B, D, C


@dataclass(frozen=True)
class NodeTrace:
    polygons: Array  # (m, 4, 2) x, y in the patch: 2 or 3 rectangles, or LBP's 9 cells by rows
    weights: Array  # (m,) LBP: what each cell adds to the code; 0 if darker than the centre
    sums: Array  # (m,) the pixels in each
    tilted: bool
    value: float  # Haar: the weighted sum over the normaliser. LBP: the code, 0 to 255.
    threshold: float | None  # Haar: a smaller value goes left. LBP looks its code up in a set.
    went_left: bool


@dataclass(frozen=True)
class WeakTrace:
    path: tuple[NodeTrace, ...]  # From the root on; a stump has one node.
    vote: float
    lowest_vote: float  # The least and the most that it can give.
    highest_vote: float


@dataclass(frozen=True)
class WindowTrace:
    """Stages are indexed from 0 here, and include those that the scan never came to."""

    window: Window
    box: Array  # (4,) in the picture
    patch: Array  # (height, width) uint8
    deviation: float  # Standard deviation of the patch less its border.
    normaliser: float  # That times its area: what Haar features are divided by.
    flat: bool  # Did the contrast gate drop it? LBP cascades have no gate.
    visited: bool  # False if the scan skipped this position.
    stage_sums: Array  # (stages,)
    stage_thresholds: Array  # (stages,)
    passed: Array  # (stages,) bool
    votes: Array  # (weak classifiers,) stage after stage
    cascade: Cascade
    node_sums: Array  # (nodes, 3 or 9)
    node_values: Array  # (nodes,)
    node_sides: Array  # (nodes,) LEFT or RIGHT

    @property
    def stages_passed(self) -> int:
        """How many in a row, from the first; the next one rejects the window."""
        return 0 if self.flat else int(np.cumprod(self.passed).sum())

    @property
    def accepted(self) -> bool:
        return self.stages_passed == len(self.passed)

    @property
    def exit(self) -> int:
        """What the scan's map holds for this window, if it was visited."""
        return FLAT if self.flat else self.stages_passed

    @property
    def margins(self) -> Array:
        return self.stage_sums - self.stage_thresholds

    def weak_classifiers(self, stage: int) -> list[WeakTrace]:
        """Lay out the weak classifiers of one stage, for drawing."""
        cascade = self.cascade
        first, end = cascade.stage_starts[stage : stage + 2]
        starts = cascade.tree_starts[first : end + 1]
        own, roots = slice(starts[0], starts[-1]), starts[:-1] - starts[0]
        nodes, sides = self._nodes(own), self.node_sides[own]
        onward = cascade.children[own][np.arange(len(sides)), sides].tolist()
        leaves = np.where(cascade.children[own] == 0, cascade.votes[own], np.nan)
        lowest, highest = (
            pick.reduce(pick.reduceat(leaves, roots), axis=1).tolist()
            for pick in (np.fmin, np.fmax)
        )

        def path(root: int) -> tuple[NodeTrace, ...]:
            way = [root]
            while child := onward[way[-1]]:
                way.append(root + child)
            return tuple(nodes[node] for node in way)

        paths, votes = map(path, roots.tolist()), self.votes[first:end].tolist()
        return list(map(WeakTrace, paths, votes, lowest, highest))

    def _nodes(self, own: slice) -> list[NodeTrace]:
        cascade, sums, polygons = (
            self.cascade,
            self.node_sums[own],
            node_polygons(self.cascade)[own],
        )
        values = self.node_values[own].astype(float).tolist()
        lefts = (self.node_sides[own] == LEFT).tolist()
        if cascade.kind == "lbp":
            bits = LBP_BITS * (sums >= sums[:, 4:5])
            return [
                NodeTrace(polygons[at], bits[at], sums[at], False, value, None, lefts[at])
                for at, value in enumerate(values)
            ]
        used = cascade.weights[own] != 0
        spans = [slice(*ends) for ends in pairwise([0, *used.sum(axis=1).cumsum().tolist()])]
        rectangles = polygons[used], cascade.weights[own][used], sums[used]
        shapes = ([part[span] for span in spans] for part in rectangles)
        tilted, thresholds = cascade.tilted[own].tolist(), cascade.thresholds[own].tolist()
        return list(map(NodeTrace, *shapes, tilted, values, thresholds, lefts))


@dataclass(frozen=True)
class Microscope:
    trace: WindowTrace | None  # None when no window fits.


WINDOW = Key[Microscope]("window")


def pick_window(pyramid: Pyramid, cascade: Cascade, scan: Scan) -> Microscope:
    """Trace a window worth a look: the most typical of the largest cluster that went deepest."""
    if not pyramid.levels:
        return Microscope(None)
    deepest = max(int(passed.max(initial=0, where=passed < FLAT)) for passed in scan.exits)
    windows, boxes = surviving_windows(pyramid, scan.exits, deepest)
    if not len(windows):
        return Microscope(trace_window(pyramid, cascade, scan, 0, 0, 0))
    cluster_of = link_neighbours(boxes)
    members = np.flatnonzero(cluster_of == np.bincount(cluster_of).argmax())
    typical = members[iou(boxes[members], boxes[members].mean(axis=0)).argmax()]
    return Microscope(trace_window(pyramid, cascade, scan, *windows[typical].tolist()))


def trace_window(
    pyramid: Pyramid, cascade: Cascade, scan: Scan, level: int, x: int, y: int
) -> WindowTrace:
    """Run every stage on the window whose top-left pixel in a level is (x, y)."""
    width, height = cascade.size
    patch = pyramid.levels[level].image[y : y + height, x : x + width]
    if min(x, y) < 0 or patch.shape != (height, width):
        raise IndexError(f"no window at ({x}, {y}) of level {level}")
    integral = Integral(integral_image(patch), integral_image(patch.astype(np.int64) ** 2))
    contrast = window_contrast(integral, (0, 0, width, height))
    factor = np.float32(1 / contrast.normaliser if contrast.normaliser else 0)
    # OpenCV's form of "deviation > min_contrast", which rounds as the scan does.
    lively = factor > 0 and contrast.area * float(factor) * scan.min_contrast < 1

    if cascade.kind == "haar":
        sums, values, sides = _haar_nodes(cascade, patch, integral.sums, factor)
    else:
        sums, values, sides = _lbp_nodes(cascade, integral.sums)
    votes = _tree_votes(cascade, sides)
    stage_sums = np.add.reduceat(votes, cascade.stage_starts[:-1])[: scan.stage_count]
    thresholds = cascade.stage_thresholds[: scan.stage_count].astype(np.float64)
    return WindowTrace(
        Window(level, x, y), window_box(pyramid, level, x, y), patch.copy(),
        contrast.deviation, contrast.normaliser,
        flat=cascade.kind == "haar" and not lively,
        visited=exit_of(pyramid, scan, level, x, y) != SKIPPED,
        stage_sums=stage_sums, stage_thresholds=thresholds, passed=stage_sums >= thresholds,
        votes=votes, cascade=cascade, node_sums=sums, node_values=values, node_sides=sides,
    )  # fmt: skip


def node_polygons(cascade: Cascade) -> Array:
    """Give (nodes, 3 or 9, 4, 2): the outline of every rectangle or LBP cell, in the window."""
    points = cascade.corners.astype(np.float64)
    if cascade.kind == "lbp":
        top_left = np.array([0, 1, 2, 4, 5, 6, 8, 9, 10])
        return points[:, top_left[:, None] + [0, 1, 5, 4]]
    points[cascade.tilted, :, 0] -= 0.5  # The tilted table's triangles point at pixel centres.
    return points.reshape(-1, 3, 4, 2)[:, :, _ROUND_THE_EDGE]


def _haar_nodes(
    cascade: Cascade, patch: Array, table: Array, factor: np.float32
) -> tuple[Array, Array, Array]:
    """Give every node's rectangle sums, its normalised value, and the side that it takes."""
    x, y = cascade.corners[..., 0], cascade.corners[..., 1]
    entries = table[y, x]
    if cascade.tilted.any():
        entries = np.where(cascade.tilted[:, None], tilted_integral_image(patch)[y, x], entries)
    a, b, c, d = np.moveaxis(entries.reshape(-1, 3, 4), -1, 0)
    sums = d - b - c + a  # (nodes, 3)
    first, second, third = (cascade.weights * sums.astype(np.float32)).T
    values = (first + second + third) * factor
    return sums, values, np.where(values < cascade.thresholds, LEFT, RIGHT)


def _lbp_nodes(cascade: Cascade, table: Array) -> tuple[Array, Array, Array]:
    """Give every node's nine cell sums, its code, and the side that it takes."""
    entries = table[cascade.corners[..., 1], cascade.corners[..., 0]].reshape(-1, 4, 4)
    sums = np.diff(np.diff(entries, axis=1), axis=2).reshape(-1, 9)
    codes = (sums >= sums[:, 4:5]) @ LBP_BITS
    listed = cascade.subsets[np.arange(len(codes)), codes // 32] >> (codes % 32) & 1
    return sums, codes, np.where(listed, LEFT, RIGHT)


def _tree_votes(cascade: Cascade, sides: Array) -> Array:
    """Walk all the trees at once, each from its root down to a vote."""
    roots = nodes = cascade.tree_starts[:-1]
    while (children := cascade.children[nodes, sides[nodes]]).any():
        nodes = np.where(children > 0, roots + children, nodes)
    return cascade.votes[nodes, sides[nodes]].astype(np.float64)
