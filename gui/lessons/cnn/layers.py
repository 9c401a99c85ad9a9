"""The rest of a layer: channels, the ReLU, and pooling."""

from dataclasses import replace

import numpy as np

from algorithms.cnn.filtering import COLOUR_FILTERS
from algorithms.cnn.lab import CHANNELS, CONVOLUTION, PIXELS, POOLING, RELU
from algorithms.pipeline import Run
from gui.lessons.cnn.kernel import kernel_canvas
from gui.lessons.cnn.place import PLACE, Place, output_map, reach_of, size_of
from gui.lessons.shared.networks.kernels import cell_at, tile_at
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet
from gui.state.actions import Reply, tune
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Boxes,
    ContactSheet,
    Curve,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    number,
    tint,
)

FILTER = Field[int]("filter", 3)
_COLOURS = {"Red": "tint1", "Green": "tint2", "Blue": "tint3"}


def _channels(run: Run, selection: Selection) -> Sheet:
    place, found, names = Place.of(run, selection), run[CHANNELS], [*COLOUR_FILTERS]
    chosen, size = selection[FILTER] % len(names), np.array(place.pixels.grey.shape[::-1])
    tiles = ContactSheet(len(names), tuple(size), gap=(0.06, 0.16))
    layers: list[Layer] = []
    for index, (name, box) in enumerate(zip(names, tiles.boxes, strict=True)):
        values, role = found.maps[..., index], "current" if index == chosen else "text"
        layers += [
            HeatMap(
                values,
                np.add(box, (1, 1, -1, -1)),
                palette="signed",
                ends=("−", "+"),
                legend=not index,
            ),
            Label((box[0] + box[2]) / 2, box[3], name, role, anchor=(0.5, 0), size=1.05),
        ]
    corner = tiles.boxes[chosen, :2]
    layers += [
        Boxes(tiles.boxes[chosen], "current"),
        Boxes(place.cell.boxes + np.tile(corner, 2), "current"),
    ]

    def hover(point: Point | None) -> Reply:
        if point is None:
            return PLACE.hover.to(None)
        index, share = tile_at(tiles.boxes, point)
        return FILTER.to(index), PLACE.hover.to(share * size)

    def click(point: Point) -> Reply:
        return PLACE.pin(tuple(tile_at(tiles.boxes, point)[1] * size))

    outputs = Canvas(
        "outputs",
        "Four filters give four feature maps",
        *layers,
        extent=tiles.extent,
        zoomable=False,
        hover=hover,
        click=click,
    )
    columns = []
    for index, (colour, role) in enumerate(_COLOURS.items()):
        plane = Picture(place.pixels.rgb[..., index], name=colour.lower())
        frame = Boxes((0, 0, *size), role, width=4)
        kernel = COLOUR_FILTERS[names[chosen]][..., index]
        columns.append(
            Column(
                place.canvas(colour, colour, plane, frame, place.window),
                kernel_canvas(f"{colour}_kernel", "× its kernel", kernel, role),
            )
        )
    parts = zip(_COLOURS.items(), found.parts[place.row, place.col, chosen], strict=True)
    terms = " + ".join(
        tint(f"{colour.lower()} {number(part)}", role) for (colour, role), part in parts
    )
    total = tint(found.maps[place.row, place.col, chosen], "current")
    formula = f"“{names[chosen]}” here = {terms} = {total}, from 3 × 3 × 3 = 27 weights"
    return Sheet(Row((Row(*columns), 5), (outputs, 4)), formula)


def _relu(run: Run, selection: Selection) -> Sheet:
    place, sums, found = Place.of(run, selection), run[CONVOLUTION].sums, run[RELU]
    levels, at = reach_of(sums), (place.row, place.col)
    before = place.canvas("sums", "Input: the sums", output_map(sums, "sum", levels), place.cell)
    after = place.canvas(
        "activations",
        f"Output: {(found.activations == 0).mean():.0%} are 0",
        output_map(found.activations, "activation", levels),
        place.cell,
    )
    xs, here = np.sort([*levels, np.clip(-found.bias, *levels)]), (sums[at], found.activations[at])
    plot = Plot(
        "relu",
        "ReLU. Drag the bend",
        Curve(xs, np.maximum(xs + found.bias, 0), "tint3", width=4),
        Lines([(here[0], 0, *here), (levels[0], here[1], *here)], dashed=True),
        Points(here, "current", size=14),
        x=Axis(
            "sum", (1.08 * levels[0], 1.08 * levels[1]), {0: "0", **{x: number(x) for x in levels}}
        ),
        y=Axis("", (-0.05 * levels[1], 1.05 * max(levels[1], levels[1] + found.bias))),
        drag=lambda drag: tune(run, "bias", -drag.at[0]),
    )
    bias = f"{'−' if found.bias < 0 else '+'} {tint(abs(found.bias), 'tint3')}"
    formula = f"activation = max(0, {tint(here[0], 'current')} {bias}) = <b>{number(here[1])}</b>"
    facts = {"zeros": (found.activations == 0).mean()}
    return Sheet(Row((before, 3), (plot, 4), (after, 3)), formula, facts=facts)


def _pooling(run: Run, selection: Selection) -> Sheet:
    place, before, found = Place.of(run, selection), run[RELU].activations, run[POOLING]
    size, levels = found.size, reach_of(before)
    row, col = cell_at((place.col / size, place.row / size), found.maxima.shape)
    corner = np.array([col, row]) * size + 1
    block, marked = np.r_[corner, corner + size], before[row * size :, col * size :][:size, :size]
    mark, activations = Boxes(block, "current", width=3), output_map(before, "activation", levels)
    winner = np.array(divmod(int(marked.argmax()), size)[::-1])
    largest = Boxes(np.r_[winner + 0.08, winner + 0.92], "tint3", width=5, name="the largest")
    close_up = Canvas(
        "block",
        "One block",
        replace(activations, values=marked, box=None, legend=False),
        Boxes((0, 0, size, size), "current", width=3),
        Later("largest", largest, before=replace(largest, boxes=(0, 0, size, size), name="")),
        extent=(-0.1, -0.1, size + 0.1, size + 0.1),
        zoomable=False,
    )
    covered = (1, 1, *(np.multiply(found.maxima.shape[::-1], size) + 1))
    layout = Row(
        (place.canvas("activations", f"Input: {size_of(before)}", activations, mark), 3),
        (close_up, 2),
        (
            place.canvas(
                "pooled",
                f"Output: {size_of(found.maxima)}",
                replace(activations, values=found.maxima, box=covered, numbers=False),
                mark,
            ),
            3,
        ),
    )
    terms = ", ".join(tint(value, "current") for value in marked.ravel())
    facts = {"size": size, "before": size_of(before), "after": size_of(found.maxima)}
    return Sheet(layout, f"max({terms}) = {tint(found.maxima[row, col], 'tint3')}", facts=facts)


CHANNELS_PAGE = Page(_channels, lambda run: [Picture(run[PIXELS].rgb)])
RELU_PAGE = Page(_relu, lambda run: [output_map(run[RELU].activations, "")])
POOLING_PAGE = Page(_pooling, lambda run: [output_map(run[POOLING].maxima, "")], related=(RELU,))
