"""Layers for plots."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QPainter, QPolygonF

from algorithms.pipeline import Array
from gui.views.formula import number
from gui.views.layer import Box, Key, Layer, View, bounds


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    """Bars from `base` to `tops`. Those of the rejected role are hatched."""

    x: ArrayLike
    tops: ArrayLike
    role: str = "neutral"
    _: KW_ONLY
    base: ArrayLike = 0.0
    width: float = 0.8
    labels: Sequence[str] = ()  # Written at each bar's end, where there is room.
    label_anchor: float = 0.5  # 0 starts each label at its bar, clear of taller bars on the left.
    opacity: float = 1.0
    name: str = ""

    moving = ("tops", "base")

    @cached_property
    def _boxes(self) -> Array:
        x, half = np.asarray(self.x), self.width / 2
        boxes = np.empty((np.broadcast(x, self.base, self.tops).size, 4))
        boxes[:, 0], boxes[:, 1], boxes[:, 2], boxes[:, 3] = (
            x - half,
            self.base,
            x + half,
            self.tops,
        )
        return boxes

    def extent(self) -> Box | None:
        return bounds(self._boxes)

    def key(self) -> Key | None:
        return Key(self.name, self.role, "fill") if self.name else None

    def paint(self, view: View) -> None:
        boxes, painter = self._boxes, view.painter
        if not len(boxes):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        bars = view.boxes(boxes)
        bars[:, 2:] = np.maximum(bars[:, 2:], bars[:, :2] + 1)
        painter.setBrush(view.colour(self.role, self.opacity))
        view.rectangles(bars)
        if self.role == "rejected":
            painter.setBrush(QBrush(view.colour("panel", 0.6), Qt.BrushStyle.BDiagPattern))
            view.rectangles(bars[bars[:, 2] - bars[:, 0] > 5])
        for (x0, base, x1, top), label in zip(boxes, self.labels, strict=False):
            at = QPointF(*view.points(((x0 + x1) / 2, top)).tolist())
            view.text(
                label, at, self.role, (self.label_anchor, float(top >= base)), 0.85, optional=True
            )


@dataclass(frozen=True, eq=False)
class Curve(Layer):
    """A line through points; NaN leaves a gap."""

    x: ArrayLike
    y: ArrayLike
    role: str = "kept"
    _: KW_ONLY
    width: float = 2.0
    dashed: bool = False
    name: str = ""

    def _points(self) -> Array:
        return np.column_stack([self.x, self.y]).astype(float)

    def extent(self) -> Box | None:
        points = self._points()
        return bounds(points[np.isfinite(points).all(axis=1)])

    def key(self) -> Key | None:
        return Key(self.name, self.role, "dashes" if self.dashed else "line") if self.name else None

    def paint(self, view: View) -> None:
        points = view.points(self._points())
        if self.dashed or len(points) < 100:
            style = Qt.PenStyle.DashLine if self.dashed else None
            for pen in view.pens(self.role, self.width, style):
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                view.painter.setPen(pen)
                for part in np.split(points, np.flatnonzero(~np.isfinite(points).all(axis=1))):
                    finite = part[np.isfinite(part).all(axis=1)].tolist()
                    view.painter.drawPolyline(QPolygonF([QPointF(*point) for point in finite]))
        else:  # Qt strokes one long, wide line far more slowly than its pieces.
            pieces = np.c_[points[:-1], points[1:]]
            view.lines(pieces[np.isfinite(pieces).all(axis=1)], view.pens(self.role, self.width))

    def value_at(self, x: float, y: float) -> str:
        points = self._points()
        if not self.name or not np.isfinite(points[:, 0]).any():
            return ""
        nearest = points[np.nanargmin(np.abs(points[:, 0] - x)), 1]
        return f"{self.name} {number(nearest)}" if np.isfinite(nearest) else ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Layer):
    """A line right across the plot, at an `x` or a `y`: a threshold, or the current place."""

    x: float | None = None
    y: float | None = None
    role: str = "current"
    label: str = ""
    width: float = 1.5
    dashed: bool = True

    moving = ("x", "y")

    def paint(self, view: View) -> None:
        x, y = view.points((self.x or 0.0, self.y or 0.0))
        left, top, right, bottom = np.array(view.rect.getCoords())
        upright = self.x is not None
        line = np.array([(x, top, x, bottom) if upright else (left, y, right, y)])
        style = Qt.PenStyle.DashLine if self.dashed else None
        view.lines(line, view.pens(self.role, self.width, style))
        if upright:
            side = float(x > (left + right) / 2)
            spots = [(QPointF(x, top), (side, 0.0)), (QPointF(x, top), (1 - side, 0.0))]
        else:
            spots = [(QPointF(right, y), (1.0, 1.0)), (QPointF(left, y), (0.0, 1.0))]
        view.text(self.label, spots[0][0], self.role, spots[0][1], otherwise=spots[1:])
