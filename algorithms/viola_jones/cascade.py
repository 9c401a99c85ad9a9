"""A trained cascade, as flat arrays.

A cascade is a chain of stages. A stage adds up the votes of its weak classifiers and passes the
window if the sum reaches its threshold. A weak classifier is a small tree, most often of one
node (a stump). A node measures one feature and goes left or right, to a vote or to another node.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.pipeline import Array, Key

MAX_STAGES = 250  # A scan keeps one byte a window.
FLAT = 254  # In a map of exits: dropped for low contrast, before the first stage.
SKIPPED = 255  # Never looked at.
LEFT, RIGHT = 0, 1
STAGE_SLACK = np.float32(1e-5)  # OpenCV lowers every stage's threshold by this much.


@dataclass(frozen=True)
class Cascade:
    labels: tuple[str, ...]
    kind: str  # haar or lbp
    size: tuple[int, int]  # The window's width and height.
    stage_thresholds: Array  # (stages,) float32, with the slack taken off
    stage_starts: Array  # (stages + 1,) each stage's first weak classifier
    tree_starts: Array  # (weak classifiers + 1,) each one's first node, which is its root
    rects: Array  # (nodes, 3, 4) x, y, width, height. LBP: the first is the grid's top-left cell.
    weights: Array  # (nodes, 3) float32; 0 for a rectangle that is not used
    tilted: Array  # (nodes,) bool: turned by 45° about the corner (x, y)
    thresholds: Array  # (nodes,) float32. Haar: a smaller value goes left.
    subsets: Array  # (nodes, 8) uint32. LBP: 256 bits, set for the codes that go left.
    children: Array  # (nodes, 2) the next node, counted from the root; 0 where the tree ends
    votes: Array  # (nodes, 2) float32: the vote where the tree ends, else 0

    @property
    def stage_count(self) -> int:
        return len(self.stage_thresholds)

    @property
    def stage_sizes(self) -> Array:
        """(stages,) how many weak classifiers each has."""
        return np.diff(self.stage_starts)

    @cached_property
    def corners(self) -> Array:
        """(nodes, points, 2): the x, y at which each node reads an integral image.

        Haar: A, B, C and D of each of three rectangles, whose sum is D − B − C + A.
        LBP: the 4x4 corners of its 3x3 cells, row by row.
        """
        x, y, width, height = np.moveaxis(self.rects, -1, 0)  # each (nodes, 3)
        if self.kind == "lbp":
            down, across = np.divmod(np.arange(16), 4)
            grid = x[:, :1] + across * width[:, :1], y[:, :1] + down * height[:, :1]
            return np.stack(grid, -1, dtype=np.int32)
        upright = [[x, y], [x + width, y], [x, y + height], [x + width, y + height]]
        turned = [
            [x, y],
            [x + width, y + width],
            [x - height, y + height],
            [x + width - height, y + width + height],
        ]
        points = np.where(self.tilted[:, None], turned, upright)  # (4, 2, nodes, 3)
        return points.transpose(2, 3, 0, 1).reshape(-1, 12, 2).astype(np.int32, order="C")

    @cached_property
    def narrow_first(self) -> tuple["Cascade", Array]:
        """Reorder each stage: first the trees whose sums all fit 16 bits. Say where those end."""
        pixels = self.rects[..., 2:].prod(axis=-1).max(axis=-1) * np.where(self.tilted, 2, 1)
        wide = np.maximum.reduceat(pixels, self.tree_starts[:-1]) * 255 >= 2**16
        stage = np.repeat(np.arange(self.stage_count), self.stage_sizes)
        places, sizes = 2 * stage + wide, np.diff(self.tree_starts)
        trees = np.argsort(places, kind="stable")
        nodes = np.argsort(np.repeat(places, sizes), kind="stable")
        columns = "rects", "weights", "tilted", "thresholds", "subsets", "children", "votes"
        moved = {name: getattr(self, name)[nodes] for name in columns}
        starts = np.r_[0, np.cumsum(sizes[trees])].astype(self.tree_starts.dtype)
        ends = np.searchsorted(places[trees], 2 * np.arange(self.stage_count) + 1)
        return replace(self, tree_starts=starts, **moved), ends


MODEL = Key[Cascade]("model")
