"""One layer of the BiFPN with this picture's maps, beside the FPN that it grew from."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from algorithms.one_stage.colours import false_colours
from algorithms.one_stage.efficientdet.bifpn import LEVELS, NODES
from algorithms.one_stage.efficientdet.stages import BIFPN, FUSION, Bifpn
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.efficientdet.graph import EDGES, PATHS, Drawing, Edge
from gui.lessons.efficientdet.insets import Inset
from gui.lessons.shared.one_stage.tiles import tile_shape
from gui.shell.sheets import Canvas, Memo, Page, Row, Sheet, on_box
from gui.state.actions import GoTo
from gui.state.selection import Selection, frame_of
from gui.views import Boxes, Later, Layer, Picture, plural, terms, tint

_HALF_HEIGHT = 0.6
_FPN_EDGES = (
    *(Edge(f"{name}_in", f"{name}_td") for name in LEVELS),
    *(Edge(f"{coarse}_td", f"{fine}_td") for fine, coarse in pairwise(LEVELS)),
)
_paintings = Memo[dict[str, Array]]()


def _painted(bifpn: Bifpn) -> dict[str, Array]:
    """The first layer's maps, by node."""
    fusions = bifpn.layers[0]
    maps = {NODES[node][0]: fusion.inputs[0] for node, fusion in fusions.items()}
    maps |= {node: fusion.output for node, fusion in fusions.items()}
    return {node: false_colours([values], like=values)[0] for node, values in maps.items()}


def _thumbnail(run: Run) -> Sequence[Layer]:
    maps = run[BIFPN].levels[1]
    return [Picture(false_colours([maps], like=maps)[0], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    bifpn, half_width = run[BIFPN], _HALF_HEIGHT * tile_shape(run[INPUT].size)[0]
    drawing = Drawing((half_width, _HALF_HEIGHT), across=5.0)
    painted = _paintings.get(run.keys[BIFPN], lambda: _painted(bifpn))
    layers: list[Layer] = drawing.level_names()
    for node, colours in painted.items():
        tile = Inset(colours, drawing.box(node))
        layers.append(Later("bottom-up", tile) if _comes_late(node) else tile)
    for edge in EDGES:
        first = edge == next(each for each in EDGES if each.path == edge.path)
        cue = "shortcut" if edge.path == "shortcut" else "bottom-up"
        for line in drawing.arrow(edge, 3, edge.path if first else ""):
            layers.append(Later(cue, line) if _comes_late(edge.node) else line)
    boxes = np.array([drawing.box(node) for node in NODES])
    ours = Canvas(
        "bifpn",
        "BiFPN, with this picture's maps. Click one",
        *layers,
        extent=drawing.extent(3),
        click=on_box(boxes, lambda node: (frame_of(FUSION).to(node), GoTo(FUSION))),
    )
    down, up, leaps = (
        tint(f"{sum(edge.path == path for edge in EDGES)} {path}", PATHS[path])
        for path in ("top-down", "bottom-up", "shortcut")
    )
    formula = terms(f"{down} edges, as in an FPN", f", plus {up}", f" and {leaps} edges")
    facts = {"layers": plural(len(bifpn.layers), "layer")}
    return Sheet(Row((_fpn(), 1), (ours, 2), fixed=True), formula, facts=facts)


def _comes_late(node: str) -> bool:
    """Is it on the bottom-up path? That starts from P3, where the top-down path ends."""
    return node.endswith("_out") and node != "P3_out"


def _fpn() -> Canvas:
    drawing = Drawing((_HALF_HEIGHT, _HALF_HEIGHT), across=3.4)
    boxes = [drawing.box(f"{name}_{column}") for name in LEVELS for column in ("in", "td")]
    return Canvas(
        "fpn",
        "FPN: one way",
        *drawing.level_names(),
        Boxes(boxes, "neutral", fill=0.25, solid=True),
        *(line for edge in _FPN_EDGES for line in drawing.arrow(edge, 3)),
        extent=drawing.extent(2),
    )


BIFPN_PAGE = Page(_sheet, _thumbnail)
