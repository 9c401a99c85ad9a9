"""A layer, and the view that it paints through."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QTransform

from algorithms.pipeline import Array
from gui.views.lettering import Words, Written, set_out
from gui.views.theme import theme

if TYPE_CHECKING:
    from pyqtgraph.Qt.internals import PrimitiveArray

Box = Sequence[float] | Array  # x0, y0, x1, y1
HALO = QColor(10, 12, 16, 190)
_FEW = 8  # So many shapes are drawn one by one sooner than a batch is set up.
CROWD = 40  # More shapes than this in one layer are a texture, whose lines may stay thin.
# Dashes repeat a role's colour, for those who cannot tell the colours apart.
DASHES = {"rejected": Qt.PenStyle.DashLine, "truth": Qt.PenStyle.DotLine}
# Set while a web page is drawn. It takes each image, and whether that is smooth, and gives a token.
WEB_IMAGES = ContextVar[Callable[[QImage, bool], QImage] | None]("web_images", default=None)


@dataclass(frozen=True)
class Key:
    """One entry of a legend: a role's swatch, or a colour bar with its two ends."""

    name: str
    role: str = ""
    shape: str = "box"  # box, fill, line, dashes, point or bar
    colours: tuple[int, ...] = ()
    ends: tuple[str, str] = ("", "")


@dataclass
class View:
    """Maps a layer's own coordinates to the screen: screen = own * scale + offset."""

    painter: QPainter
    rect: QRectF
    scale: Array  # (2,)
    offset: Array  # (2,)
    on_picture: bool = False  # Marks then use bright colours with a dark halo.
    thumbnail: bool = False  # Thin lines, no text.
    labels: list[tuple[QRectF, str, int]] = field(default_factory=list)  # place, layer, box
    written: list[Written] = field(default_factory=list)  # Over all layers, once they are painted.
    lost: list[str] = field(default_factory=list)  # Text for which there was no room.
    _wanted: list[Words] = field(default_factory=list)

    @classmethod
    def paint_all(
        cls, painter: QPainter, rect: QRectF, scale: Array, offset: Array,
        layers: Sequence["Layer"], thumbnail: bool = False,
    ) -> None:  # fmt: skip
        view = cls(painter, rect, scale, offset, has_picture(layers), thumbnail)
        view.paint(layers)
        view.write(rect)

    def paint(self, layers: Iterable["Layer"]) -> None:
        """Shapes are cut off at `rect`. Text waits for `write`."""
        painter = self.painter
        painter.save()
        painter.setClipRect(self.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        try:
            for layer in layers:
                painter.save()
                try:
                    layer.paint(self)
                finally:
                    painter.restore()
        finally:
            painter.restore()

    def carry_on_from(self, other: "View") -> None:
        """Its layers lie under ours."""
        self.labels, self._wanted = [*other.labels], [*other._wanted]

    def write(self, room: QRectF, backed: bool = False) -> None:
        """Text has a backing over a picture, and elsewhere if it is to be `backed`."""
        self.written, self.lost = set_out(self._wanted, room)
        backing = QColor(HALO) if self.on_picture else QColor(theme.ink("panel"))
        backing.setAlpha(228 if backed or self.on_picture else 0)
        for each in self.written:
            each.paint(self.painter, backing)
            if each.words.of:
                self.labels.append((each.place, *each.words.of))

    @cached_property
    def is_raster(self) -> bool:
        return self.painter.paintEngine().type() == QPaintEngine.Type.Raster

    @cached_property
    def density(self) -> float:
        """Pixels of the output for each of ours. Vector files get pictures fine enough to print."""
        if self.is_raster:
            return self.painter.device().devicePixelRatioF()
        return 1.5 if WEB_IMAGES.get() else 2.0

    @cached_property
    def visible(self) -> Array:
        corners = (np.array(self.rect.getCoords()).reshape(2, 2) - self.offset) / self.scale
        return np.sort(corners, axis=0).ravel()

    def points(self, points: ArrayLike) -> Array:
        return np.asarray(points, np.float64) * self.scale + self.offset

    def boxes(self, boxes: ArrayLike) -> Array:
        corners = self.points(np.asarray(boxes).reshape(-1, 2, 2))
        first, second = corners[:, 0], corners[:, 1]
        return np.concatenate([np.minimum(first, second), np.maximum(first, second)], axis=1)

    def rect_of(self, box: Box) -> QRectF:
        (x0, y0), (x1, y1) = self.points(np.asarray(box).reshape(2, 2)).tolist()
        return QRectF(x0, y0, x1 - x0, y1 - y0).normalized()

    def colour(self, role: str, opacity: float = 1.0) -> QColor:
        return _colour(self._hue(role), opacity)

    def _hue(self, role: str) -> str:
        return theme.mark(role) if self.on_picture else theme.fill(role)

    def pens(
        self, role: str, width: float, style: Qt.PenStyle | None = None, opacity: float = 1.0
    ) -> list[QPen]:
        """The halo, where one is needed, and then the line."""
        if self.thumbnail:
            width = min(width, 1.5)
        elif width > 1:
            width *= theme.font_size / 13
        pens = _pens(self._hue(role), opacity, width, style, self.on_picture and width > 1.5)
        return [*map(QPen, pens)]

    def bold_enough(self, width: float, count: int) -> float:
        """For the back row, the lines of all but a crowd are 3 px at 1080p."""
        return max(width, 1.5) if theme.presenting and count <= CROWD else width

    def lines(self, segments: Array, pens: Iterable[QPen]) -> None:
        """Draw (n, 4) segments that are already in screen coordinates."""
        if len(segments):
            lines = batch_of(QLineF, segments)
            for pen in pens:
                self.painter.setPen(pen)
                self.painter.drawLines(*lines.drawargs())

    def rectangles(self, boxes: Array) -> None:
        """Draw (n, 4) boxes that are already in screen coordinates, with the pen and brush."""
        if len(boxes) > _FEW:
            batch = batch_of(QRectF, boxes)
            batch.ndarray()[:, 2:] -= boxes[:, :2]
            self.painter.drawRects(*batch.drawargs())
            return
        for x0, y0, x1, y1 in boxes.tolist():
            self.painter.drawRect(QRectF(x0, y0, x1 - x0, y1 - y0))

    def image(self, target: QRectF, image: QImage) -> None:
        """A vector file would hold all of a clipped image, so it gets only the pixels on show."""
        if not self.is_raster:
            seen = (target & self.rect).translated(-target.topLeft())
            if seen.isEmpty():
                return
            grid = QTransform.fromScale(
                image.width() / target.width(), image.height() / target.height()
            )
            pixels = grid.mapRect(seen).adjusted(1e-6, 1e-6, -1e-6, -1e-6).toAlignedRect()
            target = grid.inverted()[0].mapRect(QRectF(pixels)).translated(target.topLeft())
            image = image.copy(pixels)
            if keep := WEB_IMAGES.get():
                smooth = QPainter.RenderHint.SmoothPixmapTransform
                image = keep(image, self.painter.testRenderHint(smooth))
        self.painter.drawImage(target, image)

    def stencil(self, alpha: Array, role: str, target: QRectF) -> None:
        """Paint a role's colour through a uint8 mask of opacities."""
        alpha = np.ascontiguousarray(alpha)
        rows, cols = alpha.shape
        mask = QImage(alpha.data, cols, rows, cols, QImage.Format.Format_Alpha8)
        image = mask.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(image) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(image.rect(), self.colour(role))
        self.image(target, image)

    def text(
        self, text: str, at: QPointF, role: str, anchor: tuple[float, float] = (0.5, 0.5),
        size: float = 0.92, bold: bool = False, optional: bool = False,
        of: tuple[str, int] | None = None,
        otherwise: Sequence[tuple[QPointF, tuple[float, float]]] = (),
    ) -> None:  # fmt: skip
        """Ask for plain text. It steps aside for other text, or is left out if `optional`."""
        if self.thumbnail or not text or not self.rect.adjusted(-9, -9, 9, 9).contains(at):
            return
        colour = QColor(theme.mark(role) if self.on_picture else theme.ink(role))
        spots = (at, anchor), *otherwise
        self._wanted.append(Words(text, theme.font(size, bold), colour, spots, optional, of))


class Layer(ABC):
    is_picture: ClassVar[bool] = False
    moving: ClassVar[tuple[str, ...]] = ()  # The fields that glide between builds and beats.

    @abstractmethod
    def paint(self, view: View) -> None: ...

    def extent(self) -> Box | None:
        """The area that a panel should show for this layer's sake."""
        return None

    def key(self) -> Key | None:
        return None

    def value_at(self, x: float, y: float) -> str:
        return ""


def _colour(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(min(max(opacity, 0.0), 1.0))
    return colour


@lru_cache(maxsize=256)
def _pens(
    hue: str, opacity: float, width: float, style: Qt.PenStyle | None, with_halo: bool
) -> list[QPen]:
    line = QPen(_colour(hue, opacity), width, style or Qt.PenStyle.SolidLine)
    line.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    halo = QColor(HALO)
    halo.setAlphaF(HALO.alphaF() * line.color().alphaF())
    return [QPen(halo, width + 2), line] if with_halo else [line]


def batch_of(kind: type, rows: Array) -> "PrimitiveArray":
    """Hand Qt many shapes at once, without a Python object for each."""
    from pyqtgraph.Qt.internals import PrimitiveArray  # It would delay the window by a quarter.

    batch = PrimitiveArray(kind, rows.shape[1])
    batch.resize(len(rows))
    batch.ndarray()[:] = rows
    return batch


def has_picture(layers: Iterable[Layer]) -> bool:
    return any(layer.is_picture for layer in layers)


def bounds(points: ArrayLike) -> Array | None:
    """Give the box around any points, or corners of boxes."""
    corners = np.asarray(points).reshape(-1, 2)
    return np.concatenate([corners.min(axis=0), corners.max(axis=0)]) if len(corners) else None


def extent_of(layers: Iterable[Layer]) -> Array | None:
    extents = np.array([box for layer in layers if (box := layer.extent()) is not None], float)
    if not len(extents):
        return None
    return np.concatenate([extents[:, :2].min(axis=0), extents[:, 2:].max(axis=0)])


def as_image(pixels: Array, layout: QImage.Format) -> QImage:
    """Copy an array into an image in the format that Qt paints fastest."""
    pixels = np.ascontiguousarray(pixels)
    borrowed = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layout)
    fast = QImage.Format.Format_ARGB32_Premultiplied
    opaque = QImage.Format.Format_RGB32
    return borrowed.convertToFormat(fast if borrowed.hasAlphaChannel() else opaque)


def rgb_of(image: QImage) -> Array:
    opaque = image.convertToFormat(QImage.Format.Format_RGBX8888)
    values = np.frombuffer(opaque.constBits(), np.uint8)
    return values.reshape(image.height(), image.width(), 4)[..., :3].copy()
