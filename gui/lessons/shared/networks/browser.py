"""Any layer of a backbone, open to view: its channels, one of them large, and the first filters."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from algorithms.networks.backbone import Layer as NetworkLayer
from algorithms.networks.backbone import find_layer, layers
from algorithms.networks.features import Features, first_filters, view_layer
from algorithms.networks.inspection import clearest_channel, peak_cell, telling_channels
from algorithms.networks.precision import INT8
from algorithms.pipeline import Array
from gui.lessons.shared.networks.channels import CELL, CHANNEL, open_channels
from gui.shell.sheets import Canvas, Memo, Slider, Timeline, on_box
from gui.state.selection import Field, Selection
from gui.views import Boxes, ContactSheet, Layer, Picture, number, tint

LAYER = Field[int | None]("layer", None)
BROWSER_FIELDS = (LAYER, CHANNEL, CELL)

_FIRST_SHOWN = "c3"  # Deep enough to answer to parts, and fine enough to recognise the picture.
_STRIP = 0.45  # The width over the height of the small channels, all together.
_CANDIDATES = 12  # The first channels of the list, of which the clearest is opened.
_layers = Memo[tuple[Array, Array, int]](2)


@dataclass(frozen=True)
class Browser:
    """The parts for a page to lay out. Its selection must list BROWSER_FIELDS."""

    chosen: Canvas
    channels: Canvas
    depth: Slider
    filters: Canvas
    ranks: Timeline  # Through the layer's channels, as they are listed.
    marks: Sequence[Layer]  # The cell under the cursor and its receptive field, on the picture.
    formula: str
    cell: Array
    field: Array
    values: Array  # of the chosen channel


def browse(
    key: Hashable, features: Features, selection: Selection, camera: str = "", strip: float = _STRIP
) -> Browser:
    """`key` changes whenever `features` does. A layer that those lack is run, and kept.

    The chosen channel zooms with the input step's picture, unless it is given another `camera`.
    """
    stack, depth = layers(features.backbone), selection[LAYER]
    if depth is None:
        depth = stack.index(find_layer(features.backbone, _FIRST_SHOWN))
    depth = min(depth, len(stack) - 1)
    layer = stack[depth]
    maps, order, clearest = _layers.get((key, depth), lambda: _open(features, layer))
    extent = np.array([0, 0, *maps.shape[1::-1]]) * layer.stride / features.to_network
    if selection[CHANNEL] is None:
        selection = selection.after(CHANNEL.to(clearest))
        if CELL.at(selection) is None:  # Open on a cell whose receptive field is in view.
            margin = min(maps.shape[:2]) // 4
            inner = maps[margin : len(maps) - margin, margin : maps.shape[1] - margin, clearest]
            place = (np.array(peak_cell(inner)[::-1]) + margin + 0.5) / maps.shape[1::-1]
            selection = selection.after(CELL.pin(tuple(place * extent[2:])))
    shown = open_channels((key, depth), maps, order, extent, selection, camera, shape=strip)
    shown.chosen.caption = marked(f"Feature map, channel {shown.channel + 1}", features)
    field = layer.receptive_field(shown.row, shown.col) / features.to_network
    rows, cols, _ = maps.shape
    return Browser(
        shown.chosen,
        shown.listed,
        Slider(
            "depth",
            "Layer",
            depth,
            len(stack),
            lambda n: (LAYER.to(n), CHANNEL.to(None)),
            layer.name,
        ),
        _first_filters(features.backbone, shown.channel if depth == 0 else None, max(strip, 3)),
        shown.ranks,
        (
            Boxes(field, "tint2", fill=0.12, name="receptive field"),
            Boxes(shown.cell, "current", name="the cell"),
        ),
        f"{layer.name}: {cols} × {rows} cells, stride {layer.stride} &emsp; "
        f"In channel {shown.channel + 1}, this cell is {tint(number(shown.value, 2), 'current')}, "
        f"and sees {tint(f'{layer.field} × {layer.field} px', 'tint2')}",
        shown.cell,
        field,
        maps[..., shown.channel],
    )


def marked(caption: str, features: Features) -> str:
    """Say so, where a panel's values are those of an int8 run."""
    return f"{caption} (computed in int8)" if features.precision == INT8 else caption


@lru_cache(maxsize=4)
def _filter_tiles(backbone: str, shape: float) -> tuple[ContactSheet, tuple[Picture, ...]]:
    filters = first_filters(backbone)
    grid = ContactSheet(len(filters), shape=shape)
    return grid, tuple(map(Picture, filters, grid.boxes))


def _first_filters(backbone: str, chosen: int | None, shape: float) -> Canvas:
    grid, tiles = _filter_tiles(backbone, shape)
    return Canvas(
        "filters",
        "The first layer's filters. Click one",
        *tiles,
        Boxes([] if chosen is None else grid.boxes[chosen], "current", width=3),
        extent=grid.extent,
        click=on_box(grid.boxes, lambda tile: (LAYER.to(0), CHANNEL.to(tile))),
    )


def _open(features: Features, layer: NetworkLayer) -> tuple[Array, Array, int]:
    ready = {find_layer(features.backbone, name): maps for name, maps in features.maps.items()}
    maps = ready.get(layer)
    if maps is None:
        maps = view_layer(features.backbone, features.image, layer.name, features.precision).maps
    order = telling_channels(maps)
    return maps, order, int(order[clearest_channel(maps[..., order[:_CANDIDATES]])])
