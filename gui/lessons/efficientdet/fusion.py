"""The learnt weight on every edge of the BiFPN, and one node's weighted mean."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.colours import false_colours
from algorithms.one_stage.efficientdet.bifpn import LEVELS, NODES, Fusion
from algorithms.one_stage.efficientdet.stages import BIFPN, FUSION
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.efficientdet.graph import EDGES, PATHS, Drawing, Edge
from gui.lessons.efficientdet.insets import Inset
from gui.lessons.shared.one_stage.tiles import tile_shape
from gui.shell.sheets import Canvas, Memo, Page, Row, Sheet, on_box, playhead
from gui.state.selection import Selection
from gui.views import Boxes, Label, Later, Layer, Lines, Picture, number, terms, tint

_DRAWING = Drawing((0.4, 0.4), across=5.0)
_BOXES = np.array([_DRAWING.box(node) for node in NODES])
_WIDTH_PER_SHARE = 8.0
_paintings = Memo[list[Array]]()


def _spoken(node: str) -> str:
    return node.replace("_", " ")


def _graph(shares: dict[str, Array]) -> list[Layer]:
    inputs = [_DRAWING.box(f"{name}_in") for name in LEVELS]
    layers: list[Layer] = [Boxes(inputs, "neutral"), Boxes(_BOXES, "neutral", fill=0.3)]
    for edge, share in zip(EDGES, np.concatenate([*shares.values()]), strict=True):
        layers += _DRAWING.arrow(edge, 1 + _WIDTH_PER_SHARE * float(share) ** 2)
    return layers


def _weight_label(edge: Edge, share: float, bold: bool) -> Layer:
    """Put it beside its edge, clear of the others."""
    points = _DRAWING.course(edge)
    (x, y), anchor = points.mean(axis=0), (0.5, 0.0)  # Under a level edge.
    if edge.path == "shortcut":
        (x, y), anchor = points[-4], (0.0, 1.0)
    elif points[0, 0] == points[-1, 0]:  # Upright.
        x, y, anchor = x + 0.2, y + (0.3 if edge.path == "top-down" else 0), (0.0, 0.5)
    elif edge.path == "top-down":  # Slanting.
        anchor = (0.0, 1.0) if edge.source.endswith("_in") else (1.0, 0.0)
    return Label(x, y, number(share, 2), PATHS[edge.path], anchor=anchor, bold=bold)


def _thumbnail(run: Run) -> Sequence[Layer]:
    maps = run[BIFPN].layers[0]["P4_td"].fused
    return [Picture(false_colours([maps], like=maps)[0], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    weights = run[FUSION]
    nodes = [(layer, node) for layer in range(len(weights.shares)) for node in NODES]
    uneven = int(np.argmax([np.ptp(weights.shares[layer][node]) for layer, node in nodes]))
    timeline = playhead(selection, FUSION, len(nodes), "node", default=uneven, rate=0.7)
    layer, node = nodes[timeline.index]
    shares, own = weights.shares[layer], [Edge(source, node) for source in NODES[node]]
    labels = (
        _weight_label(edge, share, edge.node == node)
        for edge, share in zip(EDGES, np.concatenate([*shares.values()]), strict=True)
    )
    graph = Canvas(
        "graph",
        f"Each edge's share, in BiFPN layer {layer + 1}. Click a node",
        *_DRAWING.level_names(),
        *_graph(shares),
        Boxes(_DRAWING.box(node), "current", fill=0.8, width=3),
        *(Later("weights", label) for label in labels),
        extent=np.add(_DRAWING.extent(3), (0, 0, 1.1, 0)),
        click=on_box(_BOXES, lambda at: timeline.seek(layer * len(NODES) + at)),
    )
    fusion = run[BIFPN].layers[layer][node]
    painted = _paintings.get((run.keys[BIFPN], layer, node), lambda: _painted(fusion))
    first, *others = (
        f"{tint(number(share, 2), PATHS[edge.path])} · {_spoken(edge.source)}"
        for edge, share in zip(own, shares[node], strict=True)
    )
    mean = terms(first, *(f" + {term}" for term in others))
    formula = f"{tint(_spoken(node), 'current')} = Conv({mean})"
    facts = {
        "favourite": own[shares[node].argmax()].path,
        "share": float(shares[node].max()),
    }
    sum_panel = _weighted_mean(own, shares[node], painted, tile_shape(run[INPUT].size)[0])
    return Sheet(Row((graph, 3), (sum_panel, 2), fixed=True), formula, timeline, facts=facts)


def _painted(fusion: Fusion[Array]) -> list[Array]:
    return false_colours([*fusion.inputs, fusion.fused], like=fusion.fused)


def _weighted_mean(own: list[Edge], shares: Array, painted: list[Array], width: float) -> Canvas:
    """The inputs in a column, each with an arrow to their mean."""
    pitch, gap, layers = 1.4, 0.9, list[Layer]()
    middle, right = 1.5 * pitch - 0.2, 2 * width + gap + 0.5 * width
    tops = middle - 0.5 + pitch * (np.arange(len(own)) - (len(own) - 1) / 2)
    for edge, share, colours, top in zip(own, shares, painted, tops, strict=False):
        role, text = PATHS[edge.path], f"{number(share, 2)} · {_spoken(edge.source)}"
        tip = width + gap - 0.05, middle + 0.3 * (top + 0.5 - middle)
        layers += [
            Inset(colours, (0, top, width, top + 1)),
            Label(0, top + 1, text, role, anchor=(0, 0), bold=True),
            Lines((width + 0.05, top + 0.5, *tip), role, width=3, arrows=True),
        ]
    box = width + gap, middle - 0.75, right, middle + 0.75
    layers += [
        Inset(painted[-1], box),
        Boxes(box, "current", width=3),
        Label(right, box[3] + 0.03, "their mean", "current", anchor=(1, 0), bold=True),
    ]
    extent = -0.05, -0.05, right + 0.05, 3 * pitch
    return Canvas("mean", "This node's inputs, at its size", *layers, extent=extent)


FUSION_PAGE = Page(_sheet, _thumbnail)
