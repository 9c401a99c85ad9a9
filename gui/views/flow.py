"""A flow chart: cards with pictures, in named bands, joined by arrows. It fills its panel."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPolygonF

from gui.views.canvas import thumbnail_of
from gui.views.flow_layout import HEADING, TITLE, Arrow, FlowLayout, lay_out
from gui.views.layer import Layer, View
from gui.views.pointer import Point
from gui.views.theme import theme

_FAINT = 0.3  # The opacity of what is not the point.
_SMALL = 0.92
_CROP = 1.12
_THUMBNAIL = 130  # px. A wider picture is a magnified one, so that its lines grow with it.


class Miniature:
    """Layers that are painted small again and again, and so are kept as an image."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layers = layers
        self._look: object = None
        self._image = QImage()

    def image(self, size: QSize, density: float, crop: float) -> QImage:
        if (look := (size, density, crop, theme.dark)) != self._look:
            self._look, self._image = look, thumbnail_of(self.layers, size, density, crop)
        return self._image


@dataclass(frozen=True)
class Card:
    title: str
    picture: Miniature | None = None
    figure: str = ""  # "845"
    words: str = ""  # "boxes"
    _: KW_ONLY
    stacked: bool = False  # Is its picture one map of many?
    badge: str = ""
    faint: bool = False
    startable: bool = False  # It has no picture until it is clicked.


@dataclass(frozen=True)
class Band:
    title: str
    role: str
    cards: Sequence[Card]
    _: KW_ONLY
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class FlowChart(Layer):
    """Cards are counted through all bands. Like a box's label, each answers a click by `name`."""

    bands: Sequence[Band]
    arrows: tuple[Arrow, ...]
    _: KW_ONLY
    aspect: float = 4 / 3  # of the pictures
    current: int | None = None
    reach: int | None = None  # So many bands are on show. The others keep their places, empty.
    name: str = ""
    # Where the cards were last painted, which depends on the panel. Hand it from chart to chart.
    places: list[QRectF] = field(default_factory=list)

    def card_at(self, point: Point) -> int | None:
        return next((n for n, place in enumerate(self.places) if place.contains(*point)), None)

    def layout(self, rect: QRectF) -> FlowLayout:
        groups, size = tuple(len(each.cards) for each in self.bands), (rect.width(), rect.height())
        return lay_out(groups, self.arrows, size, theme.font_size, self.aspect)

    def paint(self, view: View) -> None:
        layout = self.layout(view.rect)
        shown = self.bands[: self.reach]
        cards = [(card, band.role) for band in shown for card in band.cards]
        for group, place in layout.bands:
            _paint_band(view, self.bands[group], place, layout.unit, empty=group >= len(shown))
        for arrow in sorted(layout.wires, key=lambda arrow: self.current in arrow):
            if max(arrow) < len(cards):
                role = "current" if self.current in arrow else "muted"
                faint = role != "current" and all(cards[end][0].faint for end in arrow)
                colour = _blend(theme.fill(role), 0.45 if faint else 1)
                _paint_wire(view.painter, layout.wires[arrow], colour, layout.unit)
        for group, place in dict(reversed(layout.bands)).items():
            if group < len(shown):
                _write_heading(view, shown[group], place, layout)
        for index, (card, role) in enumerate(cards):
            self._paint_card(view, layout, index, card, role)
            view.labels.append((layout.cells[index], self.name, index))
        corners = np.reshape([cell.getCoords() for cell in layout.cells[: len(cards)]], (-1, 2, 2))
        own = (corners - view.offset) / view.scale
        self.places[:] = [QRectF(QPointF(*low), QPointF(*high)) for low, high in own.tolist()]

    def _paint_card(
        self, view: View, layout: FlowLayout, index: int, card: Card, role: str
    ) -> None:
        painter, unit, cell = view.painter, layout.unit, layout.cells[index]
        frame, chosen = QRectF(layout.pictures[index].toRect()), index == self.current
        faint = card.faint and not chosen
        painter.setOpacity(_FAINT if faint else 1)
        painter.setPen(QPen(QColor(theme.ink("muted" if card.picture else "border")), 1))
        painter.setBrush(QColor(theme.ink("window")))
        if card.stacked:
            shift = round(0.22 * unit)
            for depth in (0, 1):
                painter.drawRect(frame.adjusted(2 * shift, 0, 0, -2 * shift).translated(
                    -depth * shift, depth * shift
                ))  # fmt: skip
            frame.adjust(0, 2 * shift, -2 * shift, 0)
        painter.drawRect(frame)
        if card.picture and not frame.isEmpty():
            coarse = max(1.0, theme.font_size / 16, frame.width() / _THUMBNAIL)
            size = (frame.size() / coarse).toSize()
            painter.drawImage(frame, card.picture.image(size, view.density * coarse, _CROP))
        if card.startable:
            side, centre = frame.height() / 7, frame.center()
            corners = [centre + QPointF(x, y) * side for x, y in ((-0.7, -1), (1.1, 0), (-0.7, 1))]
            painter.setBrush(view.colour("current" if chosen else role))
            painter.drawPolygon(QPolygonF(corners))
        if chosen or card.badge:
            painter.setPen(QPen(view.colour("current"), max(2, unit / 6)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(frame)
        painter.setOpacity(1)
        if card.badge:
            _paint_badge(painter, card.badge, frame, layout.zoom)
        ink = "current" if chosen or card.badge else "muted" if faint else "text"
        foot = layout.pictures[index].bottom()
        lines = (
            (card.title, cell.top() + TITLE * unit / 2, ink, 1.0, not faint),
            (card.figure, foot + 0.75 * unit, "muted" if faint else role, _SMALL, not faint),
            (card.words, foot + (1.92 if card.figure else 0.75) * unit, "muted", _SMALL, False),
        )
        for text, y, colour, scale, bold in lines:
            text, bold = _fitted(text, cell.width(), scale * layout.zoom, bold)
            at = QPointF(cell.center().x(), y)
            view.text(text, at, colour, size=scale * layout.zoom, bold=bold)


def _fitted(text: str, width: float, size: float, bold: bool) -> tuple[str, bool]:
    """Text that is too long gives up its spaces round ×, then its weight, and at last its end."""
    tight = text.replace(" × ", "×")
    for each, heavy in ((text, bold), (tight, bold), (tight, False)):
        metrics = QFontMetricsF(theme.font(size, heavy))
        if metrics.horizontalAdvance(each) <= width:
            return each, heavy
    return metrics.elidedText(tight, Qt.TextElideMode.ElideRight, width), False


def _blend(colour: str, share: float) -> QColor:
    """Give a colour thinned with the panel's. Unlike a clear one, it does not add up."""
    mixed = np.average(
        [QColor(each).getRgb() for each in (colour, theme.ink("panel"))], 0, [share, 1 - share]
    )
    return QColor(*mixed.round().astype(int).tolist())


def _band_colour(band: Band) -> QColor:
    return _blend(theme.fill(band.role), 0 if band.dashed else 0.09)


def _paint_band(view: View, band: Band, place: QRectF, unit: float, empty: bool) -> None:
    style = Qt.PenStyle.DashLine if band.dashed else Qt.PenStyle.SolidLine
    edge = _blend(theme.fill(band.role), 0.3 if empty else 0.6)
    view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # It is thrice as fast.
    view.painter.setPen(Qt.PenStyle.NoPen)
    view.painter.setBrush(Qt.BrushStyle.NoBrush if empty else _band_colour(band))
    view.painter.drawRoundedRect(place, unit / 2, unit / 2)
    view.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    view.painter.setPen(QPen(edge, 1, style))
    view.painter.setBrush(Qt.BrushStyle.NoBrush)
    view.painter.drawRoundedRect(place, unit / 2, unit / 2)


def _write_heading(view: View, band: Band, place: QRectF, layout: FlowLayout) -> None:
    unit = layout.unit
    text, bold = _fitted(band.title, place.width() - 0.5 * unit - 3, layout.zoom, True)
    width = QFontMetricsF(theme.font(layout.zoom, bold)).horizontalAdvance(text)
    at = QPointF(place.left() + 0.25 * unit, place.top() + 0.54 * HEADING * unit)
    behind = QRectF(at.x() + 3, at.y() - 0.6 * unit, width, 1.2 * unit)  # Wires pass under it.
    view.painter.fillRect(behind, _band_colour(band))
    view.text(text, at, band.role, (0, 0.5), layout.zoom, bold)


def _paint_badge(painter: QPainter, text: str, frame: QRectF, zoom: float) -> None:
    painter.setFont(theme.font(_SMALL * zoom, bold=True))
    place = QRectF(QPointF(), QFontMetricsF(painter.font()).size(0, f" {text} "))
    place.moveCenter(QPointF(frame.center().x(), frame.top() + place.height() / 2))
    painter.fillRect(place, QColor(theme.mark("current")))
    painter.setPen(QColor(theme.mark("window")))
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


def _paint_wire(painter: QPainter, points: Sequence[QPointF], colour: QColor, unit: float) -> None:
    """A line with round corners, and a head at its end."""

    def towards(start: QPointF, end: QPointF, distance: float, most: float = 1.0) -> QPointF:
        return start + (end - start) * min(distance / (QLineF(start, end).length() or 1), most)

    tip = towards(points[-1], points[-2], 0.12 * unit)
    neck = towards(tip, points[-2], 0.55 * unit)
    path = QPainterPath(towards(points[0], points[1], 0.12 * unit))
    for before, corner, after in zip(points, points[1:-1], [*points[2:-1], neck], strict=False):
        path.lineTo(towards(corner, before, 0.4 * unit, 0.5))
        path.quadTo(corner, towards(corner, after, 0.4 * unit, 0.5))
    path.lineTo(neck)
    painter.strokePath(path, QPen(colour, max(1.5, unit / 8)))
    side = QPointF(neck.y() - tip.y(), tip.x() - neck.x()) * 0.55
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([tip, neck + side, neck - side]))
