"""A panel as a figure: its caption and legend are text, and its surface is drawn twice."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize

from gui.tools.export.web.album import Album
from gui.tools.export.web.drawing import drawn, drawn_widget, svg_of, typeset_formula
from gui.tools.export.web.markup import Markup, joined, rich, tag
from gui.tools.export.web.tips import Names, tips_of
from gui.views.canvas import CanvasView
from gui.views.flow import FlowChart
from gui.views.layer import Key
from gui.views.layout import settle_layouts
from gui.views.legend import Legend
from gui.views.panel import PanelView
from gui.views.prose import Prose
from gui.views.theme import theme

_PHONE = 27  # The width of a phone, in sizes of type.
_MOST_SAID = 40  # texts of a drawing, for a screen reader


def drawings_of(panel: PanelView, names: Names, album: Album) -> tuple[Markup, Markup]:
    """Give it as it is, and with type that can still be read at a phone's width."""
    surface, phone = panel.surface, theme.em(_PHONE)
    shapes = drawn_widget(surface, album)
    wide = _framed(panel, shapes, names)
    if isinstance(panel, CanvasView) and panel.shape:
        used = _in_use(panel)
        if used.width() < 1.15 * phone:
            return wide, _framed(panel, shapes, names, used)
        with _type_of(round(used.width() / _PHONE)):  # The same pixels, under larger type.
            return wide, _framed(panel, drawn_widget(surface, album), names, used)
    if surface.width() < 1.15 * phone:
        return wide, wide
    least, most = (0.7, 2.4) if isinstance(panel, CanvasView) else (0.7, 1.1)
    height = np.clip(surface.width() * surface.height() / phone, least * phone, most * phone)
    with _resized(panel, QSize(phone, round(height))):
        shapes = drawn_widget(surface, album)
        return wide, _framed(panel, shapes, names, _around_cards(panel), tall=True)


def prose_of(prose: Prose, album: Album) -> Markup:
    """Running text is not drawn: the browser sets it, at whatever width it has."""

    def formula(address: str, latex: str) -> Markup:
        return typeset_formula(prose.formulas[int(address.removeprefix("formula:"))], latex, album)

    shown = len(prose.blocks[: prose.shown])
    blocks = (
        tag("div", rich(block, formula), class_=at >= shown and "later")
        for at, block in enumerate(prose.blocks)
    )
    return tag("div", *blocks, class_="prose", style=f"--size:{prose.size}")


def legend_of(legend: Legend, album: Album) -> Markup:
    if legend.isHidden() or not legend.keys:
        return Markup()
    if (look := (legend.on_picture, *legend.keys)) not in album.legends:
        keys = (_key(legend, key, album) for key in legend.keys)
        album.legends[look] = tag("ul", *keys, class_="legend")
    return album.legends[look]


def _framed(
    panel: PanelView, shapes: Markup, names: Names, part: QRectF | None = None, tall: bool = False
) -> Markup:
    """`shapes` are what the panel has painted last. A `tall` drawing may be more than a screen."""
    part = part or QRectF(panel.surface.rect())
    for each in panel.written:
        part = part | each.place
    tips = tips_of(panel, names) if isinstance(panel, CanvasView) else []
    texts = [each.words.text for each in panel.written]
    said = ", ".join(texts[:_MOST_SAID] + ["and more"] * (len(texts) > _MOST_SAID))
    kind = "Picture" if isinstance(panel, CanvasView) else "Plot"
    name = ". ".join(filter(None, (kind, panel.caption.text().rstrip("."), said)))
    listed = json.dumps(tips, ensure_ascii=False, separators=(",", ":")) if tips else None
    return svg_of(shapes, part, name, data_tips=listed, class_=tall and "tall")


def _around_cards(panel: PanelView) -> QRectF:
    """A short flow chart leaves much of a tall panel empty."""
    room = QRectF(panel.surface.rect())
    if panel.labels and any(isinstance(layer, FlowChart) for layer in panel.layers):
        room.setTop(max(min(place.top() for place, *_ in panel.labels) - theme.em(2.5), 0))
        room.setBottom(max(place.bottom() for place, *_ in panel.labels) + theme.em(1))
    return room


def _in_use(canvas: CanvasView) -> QRectF:
    """A picture that is narrower or lower than its panel leaves margins."""
    x0, y0, x1, y1 = canvas.extent.tolist()
    room, margin = QRectF(canvas.surface.rect()), QPointF(4, 4)
    picture = QRectF(canvas.to_screen((x0, y0)) - margin, canvas.to_screen((x1, y1)) + margin)
    return picture & room or room


@contextmanager
def _type_of(size: int) -> Iterator[None]:
    before, theme.font_size = theme.font_size, size
    try:
        yield
    finally:
        theme.font_size = before


@contextmanager
def _resized(panel: PanelView, size: QSize) -> Iterator[None]:
    settle_layouts()
    before = panel.surface.size()
    panel.surface.resize(size)
    try:
        yield
    finally:
        panel.surface.resize(before)


def _key(legend: Legend, key: Key, album: Album) -> Markup:
    bar = key.shape == "bar"
    place = QRectF(0, 0, theme.em(3.5 if bar else 1.35), theme.em(0.86))
    shapes = drawn(lambda painter: legend.swatch(painter, key, place), place.size().toSize(), album)
    swatch = svg_of(shapes, place)
    parts = (key.name, f" {key.ends[0]} ", swatch, f" {key.ends[1]}") if bar else (swatch, key.name)
    return tag("li", joined(parts))
