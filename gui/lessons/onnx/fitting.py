"""From the picture's pixels to the network's, and back."""

from collections.abc import Sequence

import numpy as np

from algorithms.foreign.onnx.feeding import Fitted
from algorithms.foreign.onnx.stages import FITTING, MAPPING, READING
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.onnx.reading import buttons_for
from gui.lessons.shared.marks import detection_boxes
from gui.shell.sheets import (
    Canvas,
    Column,
    Mouse,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Text,
    follow,
    on_box,
    picture_of,
    playhead,
)
from gui.state.selection import POINT, Point, Selection
from gui.views import Boxes, Label, Later, Layer, Lines, Picture, Points, number, tint
from gui.views.contact_sheet import around


def point_in_picture(fitted: Fitted, point: Point) -> Point:
    return tuple(fitted.to_picture(np.tile(point, 2))[:2])


def point_in_network(fitted: Fitted, point: Point) -> Point:
    return tuple(fitted.to_network(np.tile(point, 2))[:2])


def follow_in_network(fitted: Fitted) -> Mouse:
    """For a canvas in the network's pixels. POINT stays in the picture's."""
    return {
        "hover": lambda point: POINT.hover.to(point and point_in_picture(fitted, point)),
        "click": lambda point: POINT.pin(point_in_picture(fitted, point)),
    }


def network_canvas(
    caption: str, fitted: Fitted, *layers: Layer, mouse: Mouse, dim: float = 0
) -> Canvas:
    extent = 0, 0, *fitted.size
    return Canvas(
        "fitted", caption, Picture(fitted.image, dim=dim), *layers, extent=extent, **mouse
    )


def _padding(fitted: Fitted) -> list[Layer]:
    """An arrow across each band, with its width."""
    (x0, y0, x1, y1), (width, height) = fitted.content, fitted.size
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    layers: list[Layer] = []
    for band in ((x, 0, x, y0), (x, y1, x, height), (0, y, x0, y), (x1, y, width, y)):
        if length := band[2] - band[0] + band[3] - band[1]:
            layers.append(Lines(band, "tint2", arrows=True, name="padding"))
            middle = (band[0] + band[2]) / 2, (band[1] + band[3]) / 2
            layers.append(
                Label(*middle, f" {length:.0f} px", "tint2", anchor=(-0.1, 0.5), bold=True)
            )
    return layers


def _fitting_thumbnail(run: Run) -> Sequence[Layer]:
    return [Picture(run[FITTING].image), Boxes(run[FITTING].content, "tint1", width=1)]


def _fitting_sheet(run: Run, selection: Selection) -> Sheet:
    fitted, size = run[FITTING], run[INPUT].size
    x, y = np.clip(POINT.at(selection) or np.divide(size, 3), 0, size).round()
    moved, (x0, y0, x1, y1) = point_in_network(fitted, (x, y)), fitted.content
    caption = "The picture: {} × {}".format(*size)
    picture = PictureCanvas(
        "picture", caption, picture_of(run), Points((x, y), size=10), **follow(POINT)
    )
    marks = (
        Boxes(fitted.content, "tint1", name=f"the picture, {x1 - x0} × {y1 - y0}"),
        *_padding(fitted),
    )
    caption = "What the network gets: {} × {}".format(*fitted.size)
    network = network_canvas(
        caption, fitted, *marks, Points(moved, size=10), mouse=follow_in_network(fitted)
    )
    lines = [
        f"scale = {inner} / {side} = {tint(number(scale, 3), 'tint1')}&emsp;{axis}′ = "
        f"{tint(at, 'current')} · {tint(number(scale, 3), 'tint1')} + {tint(offset, 'tint2')} = "
        + tint(number(to, 1), "current")
        for axis, at, to, inner, side, scale, offset in zip(
            "xy", (x, y), moved, (x1 - x0, y1 - y0), size, fitted.scale, fitted.offset, strict=True
        )
    ]
    reading = run[READING].reading
    said = f"{reading.fit.value}: it fills the input, so nothing is padded"
    if fitted.content != (0, 0, *fitted.size):
        said = f"{reading.fit.value}: padded with the grey value {reading.family.padding}"
    choices = Row(Text("title", "Fit"), buttons_for(run, "fit"), Text("said", said, "muted"), None)
    how = (
        "stretched" if fitted.content == (0, 0, *fitted.size) else "scaled and padded (a letterbox)"
    )
    if np.isclose(*fitted.scale, rtol=0.01) and fitted.content == (0, 0, *fitted.size):
        how = "scaled"
    facts = {"size": "{} × {}".format(*fitted.size), "how": how}
    layout = Column(Row((picture, 4), (network, 5)), choices)
    return Sheet(layout, "<br>".join(lines), facts=facts)


def _mapping_thumbnail(run: Run) -> Sequence[Layer]:
    return [Picture(run[FITTING].image, dim=0.2), Boxes(run[MAPPING].network_boxes[:300], width=1)]


def _mapping_sheet(run: Run, selection: Selection) -> Sheet:
    fitted, mapped = run[FITTING], run[MAPPING]
    found, boxes = mapped.detections, mapped.network_boxes
    timeline = playhead(selection, MAPPING, len(found), "box")
    one = slice(timeline.index, timeline.index + 1)
    network = network_canvas(
        "In the network's pixels",
        fitted,
        *_padding(fitted),
        Boxes(boxes, width=1.5),
        Boxes(boxes[one], "current", width=3),
        mouse={"click": on_box(boxes, timeline.seek)},
        dim=0.2,
    )
    back = detection_boxes(found[one], "current", "mapped back")
    picture = PictureCanvas(
        "picture",
        "In the picture's pixels",
        picture_of(run, 0.2),
        Later("mapped", Boxes(found.boxes, width=1.5)),
        Boxes(boxes[one], "rejected", width=1.5, name="if it were not mapped back"),
        Later("mapped", back, before=Boxes(boxes[one], "current")),
        extent=around(np.r_[boxes[one], [(0, 0, *run[INPUT].size)]], 0.005),
        click=on_box(found.boxes, timeline.seek),
    )
    formula = "No box is left to map back"
    if len(found):
        formula = _mapping_formula(fitted, boxes[timeline.index], found.boxes[timeline.index])
    return Sheet(Row((network, 4), (picture, 5)), formula, timeline)


def _mapping_formula(fitted: Fitted, box: Array, clipped: Array) -> str:
    terms, exact = [], fitted.to_picture(box)
    for edge, name in enumerate(("x₀", "y₀", "x₁", "y₁")):
        offset, scale = fitted.offset[edge % 2], number(fitted.scale[edge % 2], 3)
        term = (
            f"{name} = ({number(box[edge], 1)} − {tint(offset, 'tint2')}) / {tint(scale, 'tint1')}"
            f" = {tint(number(exact[edge], 1), 'current')}"
        )
        if abs(exact[edge] - clipped[edge]) > 0.05:
            term += f", clipped to {tint(number(clipped[edge], 0), 'current')}"
        terms.append(term)
    return "{0}&emsp;{2}<br>{1}&emsp;{3}".format(*terms)


FITTING_PAGE = Page(_fitting_sheet, _fitting_thumbnail, related=(READING,))
MAPPING_PAGE = Page(_mapping_sheet, _mapping_thumbnail)
