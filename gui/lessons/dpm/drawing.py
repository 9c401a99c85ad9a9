"""Maps and springs, drawn the same way on every page."""

import numpy as np

from algorithms.dpm.anatomy import Anatomy
from algorithms.dpm.places import centres, map_box
from algorithms.dpm.responses import RESPONSES
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.filters import CHOSEN, PART, ROOT, SPRING
from gui.views import Boxes, HeatMap, Layer, Lines, Points, number, tint
from gui.views.layer import Box
from gui.views.palettes import quantile

_TURNS = 2  # of a spring


def signed(value: float, role: str) -> str:
    return tint(number(value, 2, sign=True), role)


def score_map(values: Array, box: Box, name: str, levels: tuple[float, float]) -> HeatMap:
    return HeatMap(values, box, levels=levels, opacity=0.9, name=name, numbers=False)


def span(values: Array, clear: float = 0.85) -> tuple[float, float]:
    """Levels that leave this share of a map clear, so that the peaks stand out on the picture."""
    low, high = quantile(values, clear), float(values.max())
    return low, max(high, low + 0.01)


def on_roots(anatomy: Anatomy, values: Array, name: str) -> HeatMap:
    """A map with one value for each position of the root."""
    box = map_box(anatomy.coarse, anatomy.coarse.roots.corner, values, anatomy.component.size)
    return score_map(values, box, name, span(values))


def on_parts(
    anatomy: Anatomy, values: Array, name: str, levels: tuple[float, float] | None = None
) -> HeatMap:
    """A map with one value for each position of a part."""
    box = map_box(anatomy.fine, anatomy.fine.padded.corner, values, anatomy.component.part_size)
    return score_map(values, box, name, levels or span(values))


def root_response(run: Run, anatomy: Anatomy) -> HeatMap:
    values = run[RESPONSES].roots[anatomy.window.level][anatomy.window.component]
    return on_roots(anatomy, values, "response")


def coil(start: Array, end: Array, width: float) -> Array:
    """Give (n, 4) segments: a zigzag between two points, which opens up as they part."""
    along = end - start
    if not (length := np.hypot(*along)):
        return np.zeros((0, 4))
    shares = np.r_[0, np.linspace(0.12, 0.88, 2 * _TURNS + 2), 1]
    sideways = np.r_[0, 0, np.tile([1, -1], _TURNS), 0, 0] * width / 2
    points = start + np.outer(shares, along) + np.outer(sideways, along[::-1] * (1, -1) / length)
    return np.c_[points[:-1], points[1:]]


def puppet(anatomy: Anatomy, chosen: int | None = None) -> list[Layer]:
    """The root, and each part joined to its anchor by a spring."""
    boxes, anchors = anatomy.part_boxes, centres(anatomy.anchor_boxes)
    coils = [
        coil(start, centre, anatomy.fine.stride * 0.9)
        for start, centre in zip(anchors, centres(boxes), strict=True)
    ]
    part, root, spring, anchor = ("part", "root", "spring", "anchor") if len(boxes) else [""] * 4
    labels = [str(index + 1) for index in range(len(boxes))]
    return [
        Boxes(boxes, PART, width=1.5, fill=0.07, labels=labels, name=part),
        Boxes(anatomy.root_box, ROOT, width=2.5, name=root),
        Boxes([] if chosen is None else boxes[chosen : chosen + 1], CHOSEN, width=3.5),
        Lines(np.vstack([np.zeros((0, 4)), *coils]), SPRING, width=2.2, name=spring),
        Points(anchors, SPRING, size=9, shape="square", name=anchor),
        Points(centres(boxes), PART, size=7),
    ]


def whole_picture(run: Run) -> Box:
    return (0, 0, *run[INPUT].size)
