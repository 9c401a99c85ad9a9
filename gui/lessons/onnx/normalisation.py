"""One pixel, as bytes and as the numbers that the network is given."""

from collections.abc import Sequence

import numpy as np

from algorithms.foreign.onnx.feeding import Normalised
from algorithms.foreign.onnx.stages import FITTING, NORMALISATION, READING
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT, to_grey
from gui.lessons.onnx.fitting import follow_in_network, network_canvas, point_in_network
from gui.lessons.onnx.reading import buttons_for, shape_text
from gui.lessons.shared.detail import Detail
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, Text
from gui.state.selection import POINT, Selection
from gui.views import (
    Axis,
    ContactSheet,
    Curve,
    HeatMap,
    Label,
    Layer,
    Lines,
    Picture,
    Points,
    number,
    tint,
)

_TINTS = {"red": "tint1", "green": "tint2", "blue": "tint3", "grey": "tint1"}
_SWATCHES = {"red": (170, 40, 40), "green": (25, 110, 60), "blue": (40, 80, 190), "grey": (90,) * 3}
_DETAIL = Detail("normalisation", "the tensor")


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [HeatMap(run[NORMALISATION].planes[0])]


def _sheet(run: Run, selection: Selection) -> Sheet:
    fitted, given = run[FITTING], run[NORMALISATION]
    point = point_in_network(fitted, POINT.at(selection) or tuple(np.divide(run[INPUT].size, 2)))
    x, y = np.clip(point, 0, np.subtract(fitted.size, 1)).astype(int)
    values = given.planes[:, y, x].astype(float).round(6)  # The rest is float32's rounding.
    pixel = _bytes(given, fitted.image[y : y + 1, x : x + 1])
    caption = f"Take one pixel, at ({x}, {y})"
    before = network_canvas(
        caption, fitted, Points((x + 0.5, y + 0.5), size=18), mouse=follow_in_network(fitted)
    )
    right = Column(_conversion(given, pixel, values))
    if _DETAIL.wanted(selection):
        right = Column((_lines(given, pixel, values), 1), (_planes(given, values, (x, y)), 1))
    choices = Row(
        Text("values", "Values"), buttons_for(run, "normalisation"), None,
        Text("channels", "Channels"), buttons_for(run, "channel_order"),
        _DETAIL.button(selection),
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


def _conversion(given: Normalised, pixel: Array, values: Array) -> Canvas:
    """The pixel's bytes in the picture's order, each with an arrow to its place in the tensor."""
    stored = [name for name in _SWATCHES if name in given.channels]
    layers: list[Layer] = [
        Label(1.5, 0.3, "in the picture", size=1.1, bold=True),
        Label(7.5, 0.3, "for the network", size=1.1, bold=True),
    ]
    for place, name in enumerate(given.channels):
        start, end = 1.6 + 2 * stored.index(name), 1.6 + 2 * place
        swatch = np.full((1, 1, 3), _SWATCHES[name], np.uint8)
        for x, y, value in ((0, start, number(pixel[place], 0)), (6, end, number(values[place]))):
            layers += [
                Picture(swatch, (x, y - 0.8, x + 3, y + 0.8), numbers=False),
                Label(x + 1.5, y, f"{name} {value}", size=1.3, bold=True),
            ]
        layers.append(Lines((3.15, start, 5.85, end), _TINTS[name], width=4, arrows=True))
    changes = [] if stored == list(given.channels) else ["red and blue change places"]
    changes.append(
        "the values stay" if np.allclose(_ends(given), (0, 255)) else "values are rescaled"
    )
    caption = f"Here {', and '.join(changes)}"
    return Canvas("lines", caption, *layers, extent=(-0.3, -0.2, 9.3, 6.6), zoomable=False)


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


NORMALISATION_PAGE = Page(_sheet, _thumbnail, related=(READING,), selection=(_DETAIL.field,))
