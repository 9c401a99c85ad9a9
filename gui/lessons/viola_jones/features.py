"""Haar features, placed and resized by hand."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.viola_jones import features as haar
from algorithms.viola_jones.integral import INTEGRAL
from algorithms.viola_jones.pyramid import PYRAMID
from algorithms.viola_jones.window import WINDOW
from gui.lessons.shared.haar import corners_of, painted
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Options,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
)
from gui.state.actions import Reply
from gui.state.selection import Corners, Field, Point, Selection
from gui.views import Boxes, HeatMap, Label, Layer, Picture, Points, number, terms, tint
from gui.views.contact_sheet import around
from gui.views.pointer import dragged_box

KIND = Field[str]("haar_kind", "edge_horizontal")
MAP = Field[str]("haar_map", "normalised")
BOX = Field[Corners | None]("haar_box", None)
_KINDS = {
    "edge_horizontal": "Edge ⬒",
    "edge_vertical": "Edge ◧",
    "line_horizontal": "Line ☰",
    "line_vertical": "Line ▥",
    "four": "Four ▚",
}
_MAPS = {"normalised": "Normalised", "raw": "Raw"}
_EYES = np.array([0.12, 0.3, 0.88, 0.62])  # Where a first feature is put, in the example window.
_responses = Memo[haar.Response]()  # Moving the feature does not change its map.


def _sheet(run: Run, selection: Selection) -> Sheet:
    grey, integral, (width, height) = run[PYRAMID].grey, run[INTEGRAL], run[INPUT].size
    kind = selection[KIND] if selection[KIND] in _KINDS else KIND.default
    shown = selection[MAP] if selection[MAP] in _MAPS else MAP.default
    box = np.clip(np.array(selection[BOX] or _first_box(run), float), 0, [width, height] * 2)
    feature = haar.haar_feature(kind, box)
    measured = haar.measure(integral, feature)
    x, y = np.minimum((measured.window[:2] + measured.window[2:]) // 2, (width - 1, height - 1))

    def centre_on(point: Point) -> Reply:
        size = np.rint(box[2:] - box[:2])
        corner = np.clip(np.floor(point) - size // 2, 0, (width, height) - size)
        return BOX.to(np.r_[corner, corner + size])

    def seek(index: int) -> Reply:
        return centre_on((index % width, index // width))

    picture = PictureCanvas(
        "picture",
        "Move it, or pull a corner",
        Picture(grey),
        *painted(corners_of(feature), feature.weights, 0.6, named=True),
        Boxes(box, "current", handles=True),
        drag=lambda drag: BOX.to(dragged_box(box, drag, (width, height)).round()),
        click=centre_on,
    )
    key = run.keys[INTEGRAL], kind, *(feature.box[2:] - feature.box[:2])
    maps = _responses.get(key, lambda: haar.response_map(integral, feature))
    values = maps.raw if shown == "raw" else maps.normalised
    response = PictureCanvas(
        "response",
        "Its value at every position",
        Picture(grey, dim=0.3),
        HeatMap(values, palette="signed", opacity=0.75, name=shown),
        Points((x + 0.5, y + 0.5), "current", size=9),
        pick=centre_on,
    )
    kinds = Options("kinds", "Kind", _KINDS, kind, KIND.to)
    controls = Row(kinds, None, Options("maps", "Map", _MAPS, shown, MAP.to))
    panels = Row((picture, 2), (_close_up(grey, feature, measured), 4), (response, 2))
    index, beats = int(y * width + x), _downwards(run)
    timeline = Timeline(index, grey.size, "position", seek, rate=90, row=width, beats=beats)
    facts = {"side": "brighter" if measured.raw > 0 else "no brighter", "value": measured.value}
    layout, formula = Column(controls, panels), _formula(feature, measured)
    return Sheet(layout, formula, timeline, lead="close_up", facts=facts)


def _downwards(run: Run) -> list[int]:
    """Give positions that slide the feature down across the example, past its first place."""
    (x0, y0, x1, y1), (width, height) = _first_box(run), run[INPUT].size
    rows = np.clip((y0 + y1) / 2 + np.linspace(-1.5, 2.5, 17) * (y1 - y0), 0, height - 1)
    return (rows.astype(int) * width + int(min((x0 + x1) // 2, width - 1))).tolist()


def _thumbnail(run: Run) -> Sequence[Layer]:
    feature = haar.haar_feature(KIND.default, np.array(_first_box(run)))
    box = np.clip(around(feature.box, 0.5), 0, run[INPUT].size * 2).astype(int)
    patch = Picture(run[PYRAMID].grey[box[1] : box[3], box[0] : box[2]], box, numbers=False)
    return [patch, *painted(corners_of(feature), feature.weights, 0.65)]


PAGE = Page(_sheet, _thumbnail, related=(INPUT,), selection=(KIND, MAP, BOX))


def _close_up(grey: Array, feature: haar.HaarFeature, measured: haar.Measurement) -> Canvas:
    parts = zip(feature.rectangles, feature.weights, measured.sums, strict=True)
    sums = [
        Label((x0 + x1) / 2, (y0 + y1) / 2, number(total), _role(weight), bold=True)
        for (x0, y0, x1, y1), weight, total in parts
    ]
    return Canvas(
        "close_up",
        "The sum under each rectangle",
        Picture(grey, numbers=False),
        *painted(corners_of(feature), feature.weights, 0.4),
        Boxes(feature.rectangles, "current", width=2),
        *sums,
        focus=around(feature.box, 0.35) + np.array([0, -1, 0, 1]) * np.ptp(feature.box[1::2]) / 3,
        zoomable=False,
    )


def _role(weight: float) -> str:
    return "tint2" if weight > 0 else "tint1"


def _first_box(run: Run) -> tuple[float, ...]:
    trace = run[WINDOW].trace
    window = trace.box if trace else np.array([0, 0, *run[INPUT].size])
    size = window[2:] - window[:2]
    corner = np.rint(window[:2] + _EYES[:2] * size)
    return tuple(np.r_[corner, corner + np.maximum((_EYES[2:] - _EYES[:2]) * size // 6 * 6, 6)])


def _formula(feature: haar.HaarFeature, measured: haar.Measurement) -> str:
    parts = [
        ("+ " if weight > 0 else "− ")
        + (f"{abs(weight):g} · " if abs(weight) != 1 else "")
        + tint(total, _role(weight))
        for weight, total in sorted(
            zip(feature.weights, measured.sums, strict=True), key=lambda term: -term[0]
        )
    ]
    role, contrast = "kept" if measured.raw >= 0 else "rejected", measured.contrast
    return terms(
        f"raw = {' '.join(parts).removeprefix('+ ')} = {tint(measured.raw, role)}<br>",
        f"normalised = raw / (area · σ) = {tint(measured.raw, role)} / ({contrast.area:,} · "
        f"{contrast.deviation:.1f}) = {tint(number(measured.value, 3), role)}",
    )
