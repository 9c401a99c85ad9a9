"""How much of the picture a unit sees, and what excites it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.cnn.depth import Stacked
from algorithms.cnn.filtering import COLOUR_FILTERS
from algorithms.cnn.geometry import ReceptiveField, receptive_field
from algorithms.cnn.lab import FAVOURITES, FIELD, PIXELS
from algorithms.pipeline import Array, Run
from gui.lessons.cnn.place import Place
from gui.lessons.shared.networks.kernels import cell_at, filter_picture, tile_at
from gui.shell.sheets import Canvas, Column, Options, Page, Row, Sheet, on_box, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Boxes, ContactSheet, HeatMap, Label, Later, Layer, Picture, number, tint

UNIT = Field[str]("unit", "your kernel")
_UNITS = {name: name.capitalize() for name in (UNIT.default, *COLOUR_FILTERS)}


def _field(run: Run, selection: Selection) -> Sheet:
    place, layers = Place.of(run, selection), run[FIELD].layers
    timeline = playhead(selection, FIELD, len(layers), "layer", default=4, rate=1)
    layer, earlier = layers[timeline.index], layers[: timeline.index]
    below, below_name = (
        (earlier[-1].field, earlier[-1].name) if earlier else (ReceptiveField(), "the picture")
    )
    row, col = _unit_at(layer, place)
    size, jump = layer.field.size, layer.field.jump
    field = Boxes(layer.field.box(row, col), "current", width=4, fill=0.12, name="receptive field")
    first = layers[0]
    picture = place.canvas(
        "picture",
        f"One unit of {layer.name} sees {size} × {size} pixels",
        Picture(place.pixels.grey, dim=0.2),
        Boxes(
            [each.field.box(*_unit_at(each, place)) for each in earlier],
            "neutral",
            width=1,
            name="in earlier layers",
        ),
        Later(
            "grown", field, before=replace(field, boxes=first.field.box(*_unit_at(first, place)))
        ),
    )
    inputs = place.canvas(
        "inputs",
        f"It reads {layer.window.size} × {layer.window.size} of {below_name}",
        _spread(layer.inputs, below.jump),
        Boxes(receptive_field([layer.window]).box(row, col) * below.jump, "tint3", width=3),
    )
    outputs = place.canvas(
        "outputs",
        f"A unit of {layer.name}",
        _spread(layer.outputs, jump),
        Boxes(np.array([col, row, col + 1, row + 1]) * jump, "current", width=3),
    )
    growth = ", ".join(
        tint(each.field.size, "current") if each is layer else str(each.field.size)
        for each in layers
    )
    formula = (
        f"r = {below.size} + "
        f"({tint(layer.window.size, 'tint3')} − 1) · {below.jump} = {tint(size, 'current')}"
        f"&emsp;Layer by layer: {growth}"
    )
    facts = {"layer": layer.name, "window": layer.window.size, "size": size}
    layout = Row((picture, 2), outputs, inputs)
    return Sheet(layout, formula, timeline, facts=facts)


def _unit_at(layer: Stacked, place: Place) -> tuple[int, int]:
    return cell_at(place.centre / layer.field.jump, layer.outputs.shape)


def _spread(values: Array, jump: int) -> HeatMap:
    """A map over the part of the picture that it stands for."""
    box = (0, 0, values.shape[1] * jump, values.shape[0] * jump)
    return HeatMap(
        values, box, ends=("low", "high"), name="activation", numbers=False, legend=False
    )


def _favourites(run: Run, selection: Selection) -> Sheet:
    units, pixels = run[FAVOURITES].units, run[PIXELS]
    unit = next((each for each in units if each.name == selection[UNIT]), units[0])
    timeline = playhead(selection, FAVOURITES, len(unit.sums), "patch", rate=1)
    index, boxes = timeline.index, np.c_[unit.corners, unit.corners + 3]
    near = on_box(np.add(boxes, (-2, -2, 2, 2)), timeline.seek)
    picture = Canvas(
        "picture",
        "Where they are",
        Picture(pixels.rgb if unit.kernel.ndim == 3 else pixels.grey),
        Boxes(boxes, "kept", labels=[str(n + 1) for n in range(len(boxes))]),
        Boxes(boxes[index], "current", width=3),
        hover=lambda point: near(point) if point else None,
    )
    tiles = ContactSheet(len(boxes) + 1, shape=1.4, gap=(0.15, 0.28))
    images = [filter_picture(unit.kernel), *unit.patches]
    names = ["the weights", *(f"{n}: sum {number(s)}" for n, s in enumerate(unit.sums, 1))]
    layers: list[Layer] = []
    for image, name, box in zip(images, names, tiles.boxes, strict=True):
        label = Label((box[0] + box[2]) / 2, box[3] + 0.03, name, anchor=(0.5, 0), size=1.1)
        layers += [Picture(image, box, numbers=False), label]

    def hover(point: Point | None) -> Reply:
        return timeline.seek(max(tile_at(tiles.boxes, point)[0] - 1, 0)) if point else None

    gallery = Canvas(
        "patches",
        "The filter, and the patches that excite it most",
        *layers,
        Boxes(tiles.boxes[0], "tint3", width=4),
        Boxes(tiles.boxes[index + 1], "current", width=4),
        extent=tiles.extent,
        zoomable=False,
        hover=hover,
    )
    products = unit.patches[index] * unit.kernel
    formula = (
        f"{tint('weights', 'tint3')} · {tint(f'patch {index + 1}', 'current')} = "
        f"{tint(products[products > 0].sum(), 'kept')} under the positive weights − "
        f"{tint(-products[products < 0].sum(), 'rejected')} under the negative = "
        f"<b>{number(unit.sums[index])}</b>"
    )
    chooser = Options("units", "Filter", _UNITS, unit.name, UNIT.to)
    return Sheet(Column(Row(chooser, None), Row((gallery, 3), (picture, 2))), formula, timeline)


def _field_tile(run: Run) -> Sequence[Layer]:
    place = Place.of(run, Selection())
    boxes = [each.field.box(*_unit_at(each, place)) for each in run[FIELD].layers[::2]]
    return [Picture(place.pixels.grey, dim=0.3), Boxes(boxes, "current")]


FIELD_PAGE = Page(_field, _field_tile)
FAVOURITES_PAGE = Page(_favourites, lambda run: [Picture(run[FAVOURITES].units[0].patches[0])])
