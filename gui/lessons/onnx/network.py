"""Any tensor of the graph as feature maps. It is computed when it is chosen, and not before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.foreign.onnx.maps import Outline, TensorMaps, as_maps, outline
from algorithms.foreign.onnx.model import MODEL
from algorithms.foreign.onnx.stages import FITTING, NETWORK
from algorithms.pipeline import Array, InputError, Run
from gui.lessons.onnx.reading import shape_text
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.networks.channels import CELL, CHANNEL, open_channels
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Menu,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Slider,
    follow,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Boxes, HeatMap, Layer, Lines, Picture, Points, plural, tint
from gui.views.formula import duration

TENSOR = Field[str]("tensor", "")
_TABLE = np.array([0, 0, 4.0, 3.0])  # A tensor that is no feature map is stretched over this.
_outlines, _tensors = Memo[Outline](), Memo[TensorMaps]()
_DETAIL = Detail("network", "the graph")


def _outline(run: Run) -> Outline:
    network, size = run[MODEL].network, run[FITTING].size
    return _outlines.get((network.digest, size), lambda: outline(network, size))


def _places(graph: Outline) -> tuple[Array, dict[float, str]]:
    """Give each tensor's point, with a line for each stride, and the lines' names."""
    strides = [*np.unique(graph.strides[graph.strides > 0]).tolist(), 0]
    heights = {stride: -float(line) for line, stride in enumerate(strides)}
    points = np.c_[np.arange(len(graph.strides)) + 1, [heights[each] for each in graph.strides]]
    return points, {height: str(stride or "none") for stride, height in heights.items()}


def _thumbnail(run: Run) -> Sequence[Layer]:
    graph, image = _outline(run), run[FITTING].image
    points = abs(_places(graph)[0])
    points = (0.1 + 0.8 * points / np.maximum(points.max(axis=0), 1)) * run[FITTING].size
    return [Picture(image, dim=0.7), Lines(points[graph.edges].reshape(-1, 4), "kept", width=1)]


def _early(graph: Outline) -> int:
    """The last map at stride 2, in which the picture can still be recognised, if there is one."""
    return max(
        np.flatnonzero(graph.strides[: graph.first_shown] == 2).tolist() or [graph.first_shown]
    )


def _sheet(run: Run, selection: Selection) -> Sheet:
    passed, fitted, graph = run[NETWORK], run[FITTING], _outline(run)
    layers = passed.network.layers
    names = [layer.name for layer in layers]
    place = names.index(selection[TENSOR]) if selection[TENSOR] in names else _early(graph)

    def choose(index: int) -> Reply:
        return TENSOR.to(names[index]), CHANNEL.to(None)

    key = run.keys[NETWORK], names[place]
    tensor = _tensors.get(key, lambda: _compute(run, names[place]))
    rows, cols, _ = tensor.maps.shape
    shape = 1.8 if _DETAIL.wanted(selection) else 0.7
    if tensor.stride:
        extent = fitted.to_picture(np.array([0, 0, cols, rows]) * tensor.stride)
        shown = open_channels(key, tensor.maps, tensor.order, extent, selection, shape=shape)
        whole = fitted.to_picture(np.array([0, 0, *fitted.size]))
        marks = Picture(fitted.image, whole), Boxes(shown.cell, "current")
        picture: Canvas = PictureCanvas("picture", "What goes in", *marks, **follow(CELL))
        about = f"cells {tensor.stride} px apart. This one is"
    else:
        shown = open_channels(key, tensor.maps, tensor.order, _TABLE, selection, "table", shape)
        picture = PictureCanvas("picture", "Not a feature map", picture_of(run, 0.5))
        about = f"its last two axes as a table. Row {shown.row + 1}, column {shown.col + 1} is"
        if rows == 1:
            about = f"its longest axis from left to right. Number {shown.col + 1:,} is"
    value = f"{about} {tint(shown.value, 'current')} in channel {shown.channel + 1}"
    formula = (
        f"The whole graph took {duration(run.seconds(NETWORK))}. This "
        f"{tint(layers[place].operator, 'text')} gives "
        f"{tint(shape_text(tensor.shape), 'tint1')}, {tensor.dtype}:<br>"
        + (value if all(tensor.shape) else "there is no array of numbers to show")
    )
    texts = [f"{n + 1}. {each.operator}: {each.name[-48:]}" for n, each in enumerate(layers)]
    choosers = Row(
        (Slider("depth", "Tensor", place, len(names), choose), 1),
        (Menu("tensor", "Tensor", texts, place, choose), 1),
        _DETAIL.button(selection),
    )
    points, lines = _places(graph)

    def nearest(point: Point) -> Reply:
        return choose(int(np.hypot(*((points - point) / (len(points) / 40, 1)).T).argmin()))

    plot = Plot(
        "graph",
        "The graph, with each tensor at its stride. Click one",
        Lines(points[graph.edges].reshape(-1, 4), "neutral", width=1, opacity=0.7),
        Points(points, "kept", size=4),
        Points(points[place], "current", size=12),
        x=Axis("", (0, len(points) + 1), {}),
        y=Axis("", (min(lines) - 0.5, 0.5), lines),
        click=nearest,
    )
    panels = Row((picture, 4), (shown.chosen, 4), (shown.listed, 3), fixed=True)
    if tensor.stride:
        shown.chosen.caption = f"→ What channel {shown.channel + 1} makes of it"
        shown.chosen.layers = tuple(map(_brightened, shown.chosen.layers))
    if _DETAIL.wanted(selection):
        right = Column(Row((picture, 2), (shown.listed, 3)), plot)
        panels = Row((shown.chosen, 2), (right, 3))
    layout = Column(panels, choosers)
    facts = {"tensors": plural(len(layers), "tensor")}
    return Sheet(layout, formula, shown.ranks, facts=facts)


def _brightened(layer: Layer) -> Layer:
    """A few cells answer far more than the rest, and would leave those in the dark."""
    if not isinstance(layer, HeatMap) or not np.isfinite(layer.values).all():
        return layer
    low, high = np.percentile(layer.values, (0, 99)).tolist()
    return replace(layer, levels=(low, high)) if high > low else layer


def _compute(run: Run, name: str) -> TensorMaps:
    passed = run[NETWORK]
    try:
        values = passed.inner(name)
    except InputError:  # A sequence, say. The page must stay, or no other could be chosen.
        values = np.zeros(0, object)
    return as_maps(values, run[FITTING].size, passed.network.port.channels_last)


NETWORK_PAGE = Page(_sheet, _thumbnail, selection=(TENSOR, CHANNEL, CELL, _DETAIL.field))
