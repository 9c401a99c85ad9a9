"""The eight layers as a diagram, with their weights and operations."""

from collections.abc import Sequence

import numpy as np

from algorithms.cnn.alexnet.lab import LAYERS, MODEL
from algorithms.cnn.alexnet.network import CONVOLUTIONS, POOLED
from algorithms.cnn.alexnet.shapes import PAPER_SIDE, LayerShape
from algorithms.pipeline import Array, Run
from gui.shell.sheets import Column, Options, Page, Plot, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, Label, Layer, Lines, Polygons, number, tint

WHOSE = Field[str]("whose", "paper")
_NETWORKS = {"paper": "The paper's", "own": "The model that runs here"}
_ACROSS = Axis(range=(-0.5, 8.5), ticks={})


def _layers(run: Run, selection: Selection) -> Sheet:
    whose = "own" if selection[WHOSE] == "own" else "paper"
    shapes = run[LAYERS].own if whose == "own" else run[LAYERS].paper
    side = run[MODEL].side if whose == "own" else PAPER_SIDE
    timeline = playhead(selection, LAYERS, len(shapes), "layer", rate=1)
    layer, places = shapes[timeline.index], np.arange(len(shapes)) + 1
    weights, operations = np.transpose([(each.weights, each.multiply_adds) for each in shapes])

    def hover(point: Point | None) -> Reply:
        return timeline.pick(point) if point else None

    column = Boxes(
        (timeline.index + 0.5, -9, timeline.index + 1.5, 9), "current", width=0, fill=0.14
    )
    diagram = Plot(
        "diagram",
        f"{weights.sum():,} weights, and {operations.sum():,} multiply-adds for one picture",
        column,
        *_diagram(shapes, side),
        x=_ACROSS,
        y=Axis(range=(-1.25, 1.15), ticks={}),
        hover=hover,
    )
    bars = (
        Bars(places + shift, shares, role, width=0.4, labels=[*map(_per_cent, shares)], name=name)
        for shift, shares, role, name in (
            (-0.21, weights / weights.sum(), "tint3", "weights"),
            (0.21, operations / operations.sum(), "tint2", "multiply-adds"),
        )
    )
    top = 1.4 * max(weights.max() / weights.sum(), operations.max() / operations.sum())
    costs = Plot(
        "costs",
        "Each layer's share",
        column,
        *bars,
        x=_ACROSS,
        y=Axis("", (0, top), {}),
        hover=hover,
    )
    chooser = Row(Options("networks", "Network", _NETWORKS, whose, WHOSE.to), None)
    convolutions = len(CONVOLUTIONS)
    facts = {
        "work": operations[:convolutions].sum() / operations.sum(),
        "weights": weights[convolutions:].sum() / weights.sum(),
    }
    layout = Column(chooser, (diagram, 3), (costs, 2))
    return Sheet(layout, _counting(layer), timeline, facts=facts)


def _per_cent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "<1%"


def _counting(layer: LayerShape) -> str:
    read = f"{layer.size} × {layer.size} × {layer.depth}" if layer.size > 1 else f"{layer.depth:,}"
    kind = "filters" if layer.name in CONVOLUTIONS else "units"
    places = f"at {layer.side} × {layer.side} places" if layer.side > 1 else "once"
    return (
        f"{tint(layer.name, 'current')}: {layer.width:,} {kind} × {read} inputs = "
        f"{tint(layer.weights, 'tint3')} weights, used {places}: "
        f"{tint(layer.multiply_adds, 'tint2')} multiply-adds"
    )


def _diagram(shapes: Sequence[LayerShape], side: int) -> list[Layer]:
    """Not to scale: heights follow a root of a map's side, and thicknesses of its channels."""
    layers = [
        *_block(0, 0.52, 0.02, "neutral"),
        *_caption(0, "input", f"{side} × {side}", "3 channels"),
    ]
    widest, most = max(each.width for each in shapes[:5]), max(each.width for each in shapes[5:])
    for place, layer in enumerate(shapes, 1):
        if layer.name in CONVOLUTIONS:
            half, thickness = (
                0.52 * (layer.side / side) ** (1 / 3),
                0.3 * (layer.width / widest) ** 0.5,
            )
            layers += _block(place, half, thickness, "kept")
            layers += _caption(
                place, layer.name, f"{layer.side} × {layer.side}", f"{layer.width} channels"
            )
        else:
            half = 0.62 * (layer.width / most) ** 0.5
            layers.append(
                Boxes((place - 0.05, 0.15 - half, place + 0.05, 0.15 + half), "tint1", fill=0.4)
            )
            layers += _caption(place, layer.name, f"{number(layer.width)} units")
        layers.append(Lines((place - 0.64, 0.15, place - 0.36, 0.15), "neutral", arrows=True))
        if layer.name in POOLED:
            layers.append(Label(place + 0.5, 0.2, "pool", "muted", anchor=(0.5, 1)))
    return layers


def _block(place: int, half: float, thickness: float, role: str) -> list[Layer]:
    """A cuboid: its front, its top and its right side."""
    back = np.array([0.45, 0.6]) * half
    (x0, y0), (x1, y1) = (
        np.array([place, 0.15]) - back / 2 + np.outer([-1, 1], [thickness / 2, half])
    )
    front: Array = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    faces = [front, *(np.r_[edge, edge[::-1] + back] for edge in (front[1:3], front[2:]))]
    return [Polygons(faces, role, width=1.5, fill=0.3)]


def _caption(place: int, name: str, *lines: str) -> list[Layer]:
    under = Label(place, -1.25, "\n".join([*lines, " "][:2]), anchor=(0.5, 1))
    return [Label(place, 1.15, name, anchor=(0.5, 0), size=1.05, bold=True), under]


def _tile(run: Run) -> Sequence[Layer]:
    weights = np.array([each.weights for each in run[LAYERS].paper])
    return [Bars(range(len(weights)), -5 * np.sqrt(weights / weights.max()), "tint3")]


LAYERS_PAGE = Page(_layers, _tile)
