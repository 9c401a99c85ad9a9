"""Where nodes and edges are drawn: P7 on top, and the inputs on the left, as in the paper."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from algorithms.one_stage.efficientdet.bifpn import LEVELS, NODES, level_of
from algorithms.pipeline import Array
from gui.views import Label, Layer, Lines

_COLUMNS = {"in": 0, "td": 1, "out": 2}
_DOWN = 2.0  # between levels
_GAP = 0.08  # between a node and its arrows
_ARC = 1.0  # How far a shortcut rises, to clear the node in its way.
# The paths that edges belong to, with their roles.
PATHS = {"lateral": "neutral", "top-down": "tint2", "bottom-up": "tint1", "shortcut": "tint3"}


@dataclass(frozen=True)
class Edge:
    source: str
    node: str

    @cached_property
    def path(self) -> str:
        rise = level_of(self.node) - level_of(self.source)
        if rise:
            return "bottom-up" if rise > 0 else "top-down"
        leaps = self.source.endswith("_in") and len(NODES.get(self.node, ())) == 3
        return "shortcut" if leaps else "lateral"


EDGES = tuple(Edge(source, node) for node, sources in NODES.items() for source in sources)


@dataclass(frozen=True)
class Drawing:
    half: tuple[float, float]  # of a node's width and height
    across: float  # between columns

    def centre(self, node: str) -> Array:
        column = _COLUMNS[node.partition("_")[2]]
        return np.array([column * self.across, (len(LEVELS) - 1 - level_of(node)) * _DOWN])

    def box(self, node: str) -> Array:
        return np.r_[self.centre(node) - self.half, self.centre(node) + self.half]

    def course(self, edge: Edge) -> Array:
        """Give (n, 2) points from one node's rim to the other's."""
        return _course(self, edge)

    def arrow(self, edge: Edge, width: float, name: str = "") -> list[Layer]:
        points, role = self.course(edge), PATHS[edge.path]
        pieces = np.hstack([points[:-1], points[1:]])
        tip = Lines(pieces[-1], role, width=width, arrows=True, name=name)
        return [Lines(pieces[:-1], role, width=width), tip] if len(pieces) > 1 else [tip]

    def level_names(self) -> list[Layer]:
        left = -self.half[0] - 0.15
        return [
            Label(left, self.centre(f"{name}_in")[1], name, anchor=(1, 0.5), bold=True)
            for name in LEVELS
        ]

    def extent(self, columns: int) -> tuple[float, float, float, float]:
        (width, height), bottom = self.half, (len(LEVELS) - 1) * _DOWN
        right = (columns - 1) * self.across + width
        return -width - 1.3, -height - 0.15, right + 0.3, bottom + height + 0.15


@lru_cache(maxsize=128)
def _course(drawing: Drawing, edge: Edge) -> Array:
    start, end = drawing.centre(edge.source), drawing.centre(edge.node)
    along = np.linspace(0, 1, 201)[:, None]
    points = start + along * (end - start)
    if edge.path == "shortcut":
        points[:, 1:] -= _ARC * (1 - abs(2 * along - 1) ** 3)
    away = [(abs(points - each) > np.add(drawing.half, _GAP)).any(axis=1) for each in (start, end)]
    points = points[away[0] & away[1]]
    if edge.path == "shortcut":
        return points[np.linspace(0, len(points) - 1, 10).astype(int)]
    return points[[0, -1]]
