"""One pixel, as bytes and as the numbers that the network is given."""

from collections.abc import Sequence

import numpy as np

from algorithms.foreign.onnx.feeding import Normalised
from algorithms.foreign.onnx.stages import FITTING, NORMALISATION, READING
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT, to_grey
from gui.lessons.onnx.fitting import follow_in_network, network_canvas, point_in_network
from gui.lessons.onnx.reading import buttons_for, shape_text
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, Text
from gui.state.selection import POINT, Selection
from gui.views import Axis, ContactSheet, Curve, HeatMap, Label, Layer, Points, number, tint

_TINTS = {"red": "tint1", "green": "tint2", "blue": "tint3", "grey": "tint1"}


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [HeatMap(run[NORMALISATION].planes[0])]


def _sheet(run: Run, selection: Selection) -> Sheet:
    fitted, given = run[FITTING], run[NORMALISATION]
    point = point_in_network(fitted, POINT.at(selection) or tuple(np.divide(run[INPUT].size, 2)))
    x, y = np.clip(point, 0, np.subtract(fitted.size, 1)).astype(int)
    values = given.planes[:, y, x].astype(float).round(6)  # The rest is float32's rounding.
    pixel = _bytes(given, fitted.image[y : y + 1, x : x + 1])
    caption = f"Before: the pixel at ({x}, {y})"
    before = network_canvas(
        caption, fitted, Points((x + 0.5, y + 0.5), size=10), mouse=follow_in_network(fitted)
    )
    right = Column((_lines(given, pixel, values), 1), (_planes(given, values, (x, y)), 1))
    choices = Row(
        Text("values", "Values"), buttons_for(run, "normalisation"), None,
        Text("channels", "Channels"), buttons_for(run, "channel_order"),
    )  # fmt: skip
    terms = [
        f"{name}: ({tint(number(byte, 0), _TINTS[name])} − {mean:g}) / {deviation:g} = "
        + tint(value, _TINTS[name])
        for name, byte, mean, deviation, value in zip(
            given.channels, pixel, given.mean, given.deviation, values, strict=True
        )
    ]
    ends = _ends(given)
    facts = {
        "low": number(ends.min()),
        "high": number(ends.max()),
        "order": ", ".join(given.channels),
    }
    return Sheet(Column(Row((before, 4), (right, 5)), choices), "&emsp;".join(terms), facts=facts)


def _bytes(given: Normalised, pixel: Array) -> Array:
    """Give the bytes of a picture of one pixel, in the network's order."""
    known = dict(zip(_TINTS, (*pixel[0, 0], to_grey(pixel)[0, 0]), strict=True))
    return np.array([known[name] for name in given.channels], float)


def _ends(given: Normalised) -> Array:
    """Give (channels, 2): what 0 and 255 become."""
    return (np.array([0, 255]) - np.array(given.mean)[:, None]) / np.array(given.deviation)[:, None]


def _planes(given: Normalised, values: Array, at: tuple[int, int]) -> Canvas:
    planes, ends = given.planes, _ends(given)
    grid = ContactSheet(len(planes), planes.shape[:0:-1], shape=9, gap=(0.05, 0.2))
    layers: list[Layer] = []
    for place, (name, box) in enumerate(zip(given.channels, grid.boxes, strict=True)):
        text = f"{place + 1}. {name}: {number(values[place])}"
        layers += [
            HeatMap(
                planes[place], box, levels=(ends.min(), ends.max()), numbers=False, name="value"
            ),
            Points(box[:2] + at, size=8),
            Label(box[0], box[3], text, _TINTS[name], anchor=(0, 0)),
        ]
    caption = f"After: {shape_text(given.tensor.shape)}, {given.tensor.dtype}"
    return Canvas("planes", caption, *layers, extent=grid.extent, zoomable=False)


def _lines(given: Normalised, pixel: Array, values: Array) -> Plot:
    lines = [Curve((0, 255), ends, "neutral", width=3) for ends in _ends(given)]
    dots = [
        Points((byte, value), _TINTS[name], size=14)
        for name, byte, value in zip(given.channels, pixel, values, strict=True)
    ]
    across = Axis("pixel", (-5, 260), {float(each): str(each) for each in (0, 64, 128, 192, 255)})
    return Plot("lines", "What each byte becomes", *lines, *dots, x=across, y=Axis("value"))


NORMALISATION_PAGE = Page(_sheet, _thumbnail, related=(READING,))
