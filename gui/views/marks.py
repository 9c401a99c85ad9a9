"""Shapes and text over a picture or a plot. A `name` puts a mark in the legend."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from algorithms.pipeline import Array
from gui.views.layer import DASHES, HALO, WEB_IMAGES, Box, Key, Layer, View, bounds
from gui.views.stamps import stamp_dots
from gui.views.theme import theme

_FANCY_LIMIT = 200  # More shapes than this get thin, plain lines, which are far quicker.
_VECTOR_LIMIT = 3000  # More boxes than this are drawn as one image, except in SVG and PDF.


@dataclass(frozen=True, eq=False)
class Boxes(Layer):
    boxes: ArrayLike  # (4,) or (n, 4)
    role: str = "kept"
    _: KW_ONLY
    labels: Sequence[str] = ()
    width: float = 2.0  # 0 for no outline
    fill: float = 0.0  # opacity of the inside
    opacity: float = 1.0
    handles: bool = False  # Show that the corners can be dragged.
    solid: bool = False  # Leave out the role's dashes.
    name: str = ""

    moving = ("boxes",)

    def key(self) -> Key | None:
        return Key(self.name, self.role, "box" if self.width else "fill") if self.name else None

    def paint(self, view: View) -> None:
        if not np.size(self.boxes):
            return None
        boxes = view.boxes(self.boxes)
        if len(boxes) > _VECTOR_LIMIT and (view.is_raster or WEB_IMAGES.get()):
            return self._paint_as_image(view, boxes)
        near = view.rect.adjusted(-9, -9, 9, 9)  # Dashing a huge box would take seconds.
        low, high = np.array([[near.left(), near.top()] * 2, [near.right(), near.bottom()] * 2])
        boxes = np.minimum(np.maximum(boxes, low), high)
        seen = ((boxes[:, :2] < high[:2]) & (boxes[:, 2:] > low[:2])).all(axis=1)
        shown, fancy, painter = boxes[seen], len(boxes) <= _FANCY_LIMIT, view.painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if self.fill:
            _fill(view, shown, view.colour(self.role, self.fill))
        if self.width:
            style = DASHES.get(self.role) if fancy and not self.solid else None
            width = view.bold_enough(self.width, len(boxes)) if fancy else 1
            for pen in view.pens(self.role, width, style, self.opacity):
                painter.setPen(pen)
                view.rectangles(shown)
        if self.handles:
            corners = np.reshape(self.boxes, (-1, 4))[:, [0, 1, 2, 1, 0, 3, 2, 3]]
            Points(corners, self.role, size=8, shape="square").paint(view)
        for row, label in enumerate(self.labels[: min(len(boxes), _FANCY_LIMIT)]):
            if seen[row]:
                x0, y0, x1, _ = boxes[row].tolist()
                left, right = QPointF(x0 - 1, y0 - 1), QPointF(x1 + 1, y0 - 1)
                view.text(
                    label, left, self.role, (0, 1), optional=True, of=(self.name, row),
                    otherwise=[(right, (1, 1)), (left, (0, 0))],
                )  # fmt: skip
        return None

    def _paint_as_image(self, view: View, boxes: Array) -> None:
        """Count the outlines through each pixel: +1 where an edge starts, −1 after its end."""
        width, height = int(view.rect.width()) + 2, int(view.rect.height()) + 2
        local = boxes - [view.rect.x() - 1, view.rect.y() - 1] * 2
        x0, y0, x1, y1 = np.clip(local, 0, [width - 1, height - 1] * 2).astype(np.int64).T
        top, bottom = y0 * width, y1 * width
        top_left, top_right, bottom_left, bottom_right = (
            np.bincount(place, minlength=height * width).astype(np.int32).reshape(height, -1)
            for place in (top + x0, top + x1, bottom + x0, bottom + x1)
        )
        across = (top_left + bottom_left - top_right - bottom_right).cumsum(axis=1, dtype=np.int32)
        down = (top_left + top_right - bottom_left - bottom_right).cumsum(axis=0, dtype=np.int32)
        lines = np.sqrt(across + down, dtype=np.float32)
        gain = 255 * self.opacity / max(float(lines[1:-1, 1:-1].max(initial=0)), 1)
        target = QRectF(view.rect.x() - 1, view.rect.y() - 1, width, height)
        view.stencil(cv2.convertScaleAbs(lines, alpha=gain), self.role, target)


def _fill(view: View, boxes: Array, colour: QColor) -> None:
    view.painter.setPen(Qt.PenStyle.NoPen)
    view.painter.setBrush(colour)
    view.rectangles(boxes)
    view.painter.setBrush(Qt.BrushStyle.NoBrush)


def _are_upright_boxes(corners: Sequence[ArrayLike] | Array) -> bool:
    if not isinstance(corners, np.ndarray) or corners.shape[1:] != (4, 2):
        return False
    return bool((corners == np.roll(corners, 1, axis=1)).any(axis=2).all())


@dataclass(frozen=True, eq=False)
class Polygons(Layer):
    corners: Sequence[ArrayLike] | Array  # each (k, 2)
    role: str = "current"
    _: KW_ONLY
    width: float = 2.0
    fill: float = 0.0
    paint_with: str = ""  # "white" or "black": a fill that is no role's, as Haar features have
    name: str = ""

    moving = ("corners",)

    def key(self) -> Key | None:
        return Key(self.name, self.paint_with or self.role, "box") if self.name else None

    def paint(self, view: View) -> None:
        fill = QColor(self.paint_with) if self.paint_with else view.colour(self.role)
        fill.setAlphaF(self.fill)
        width = view.bold_enough(self.width, len(self.corners))
        pens = view.pens(self.role, width, DASHES.get(self.role)) if self.width else []
        if not pens and _are_upright_boxes(self.corners):  # Those fill several times as fast.
            view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            _fill(view, view.boxes(np.asarray(self.corners)[:, ::2]), fill)
            return
        for corners in self.corners:
            polygon = QPolygonF([QPointF(*point) for point in view.points(corners).tolist()])
            view.painter.setBrush(fill)
            for pen in pens or [QPen(Qt.PenStyle.NoPen)]:
                view.painter.setPen(pen)
                view.painter.drawPolygon(polygon)
                view.painter.setBrush(Qt.BrushStyle.NoBrush)


@dataclass(frozen=True, eq=False)
class Lines(Layer):
    segments: ArrayLike  # (n, 4): from x0, y0 to x1, y1
    role: str = "current"
    _: KW_ONLY
    width: float = 2.0
    arrows: bool = False
    dashed: bool = False
    opacity: float = 1.0
    name: str = ""

    moving = ("segments",)

    def key(self) -> Key | None:
        return Key(self.name, self.role, "dashes" if self.dashed else "line") if self.name else None

    def paint(self, view: View) -> None:
        segments = view.points(np.reshape(self.segments, (-1, 2, 2))).reshape(-1, 4)
        width = view.bold_enough(self.width, len(segments)) if len(segments) <= _FANCY_LIMIT else 1
        if self.arrows:
            tips, shafts = segments[:, 2:], segments[:, 2:] - segments[:, :2]
            length = np.maximum(np.hypot(*shafts.T), 1e-9)[:, None]
            back = -shafts / length * np.minimum(length * 0.35, theme.em((3 + 2.5 * width) / 13))
            side = back[:, ::-1] * [0.55, -0.55]
            barbs = [np.hstack([tips, tips + back + side * sign]) for sign in (1, -1)]
            segments = np.vstack([segments, *barbs])
        style = Qt.PenStyle.DashLine if self.dashed else None
        view.lines(segments, view.pens(self.role, width, style, self.opacity))


@dataclass(frozen=True, eq=False)
class Points(Layer):
    points: ArrayLike  # (n, 2)
    role: str = "current"
    _: KW_ONLY
    size: float = 7.0  # on the screen
    shape: str = "dot"  # dot, square or cross
    opacity: float = 1.0
    name: str = ""

    moving = ("points",)

    def extent(self) -> Box | None:
        return bounds(self.points)

    def key(self) -> Key | None:
        shape = "cross" if self.shape == "cross" else "point"
        return Key(self.name, self.role, shape) if self.name else None

    def paint(self, view: View) -> None:
        points = view.points(np.reshape(self.points, (-1, 2)))
        size = min(self.size, 2.5) if view.thumbnail else self.size * theme.font_size / 13
        if self.shape == "cross":
            arms = np.array([[-1, -1, 1, 1], [-1, 1, 1, -1]]) * size / 2
            segments = (np.tile(points, 2)[:, None] + arms).reshape(-1, 4)
            width = 2 if len(points) <= _FANCY_LIMIT else 1
            view.lines(segments, view.pens(self.role, width, None, self.opacity))
            return
        plain = self.shape == "square" or len(points) > _VECTOR_LIMIT
        view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, not plain)
        cap = Qt.PenCapStyle.SquareCap if plain else Qt.PenCapStyle.RoundCap
        dots = [(view.colour(self.role, self.opacity), size)]
        if view.on_picture and len(points) <= _FANCY_LIMIT:
            dots.insert(0, (HALO, size + 2))
        if not len(points):
            return
        if not plain and len(points) > _FANCY_LIMIT and view.is_raster:
            stamp_dots(view.painter, points, *dots[0])
            return
        from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf  # Slow to import.

        polygon = create_qpolygonf(len(points))  # drawPointsNp crashes PySide6 6.8.
        ndarray_from_qpolygonf(polygon)[:] = points
        for colour, diameter in dots:
            view.painter.setPen(QPen(colour, diameter, Qt.PenStyle.SolidLine, cap))
            view.painter.drawPoints(polygon)


@dataclass(frozen=True, eq=False)
class Circles(Layer):
    centres: ArrayLike  # (n, 2)
    radii: ArrayLike  # (n,)
    role: str = "kept"
    _: KW_ONLY
    width: float = 2.0
    name: str = ""

    moving = ("centres", "radii")

    def key(self) -> Key | None:
        return Key(self.name, self.role, "circle") if self.name else None

    def paint(self, view: View) -> None:
        centres = view.points(np.reshape(self.centres, (-1, 2)))
        radii = np.broadcast_to(self.radii, len(centres)) * abs(view.scale[0])
        width = view.bold_enough(self.width, len(centres)) if len(centres) <= _FANCY_LIMIT else 1
        rect = view.rect
        middle, half = (rect.center().x(), rect.center().y()), (rect.width() / 2, rect.height() / 2)
        seen = (abs(centres - middle) < radii[:, None] + 9 + half).all(axis=1)
        for pen in view.pens(self.role, width, DASHES.get(self.role)):
            view.painter.setPen(pen)
            for centre, radius in zip(centres[seen].tolist(), radii[seen].tolist(), strict=True):
                view.painter.drawEllipse(QPointF(*centre), radius, radius)


@dataclass(frozen=True, eq=False)
class Label(Layer):
    """Plain text. `anchor` is the point of the text that sits at x, y: (0, 0) is its top left."""

    x: float
    y: float
    text: str
    role: str = "text"
    _: KW_ONLY
    anchor: tuple[float, float] = (0.5, 0.5)
    size: float = 0.92
    bold: bool = False
    optional: bool = False  # Left out where it would cover other text.

    moving = ("x", "y")

    def paint(self, view: View) -> None:
        at = QPointF(*view.points((self.x, self.y)).tolist())
        view.text(self.text, at, self.role, self.anchor, self.size, self.bold, self.optional)


@dataclass(frozen=True, eq=False)
class Grid(Layer):
    """The lines between cells, once the cells are large enough to tell apart."""

    box: Box
    rows: int
    cols: int
    role: str = "neutral"
    opacity: float = 0.35

    def paint(self, view: View) -> None:
        x0, y0, x1, y1 = view.boxes(self.box)[0]
        if x1 - x0 >= 5 * self.cols > 0:
            across = [(x0, y, x1, y) for y in np.linspace(y0, y1, self.rows + 1)]
            down = [(x, y0, x, y1) for x in np.linspace(x0, x1, self.cols + 1)]
            view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            view.lines(np.array(across + down), view.pens(self.role, 1, None, self.opacity))
