"""Layers made of pixels: pictures, heat maps and orientation maps. Zoomed in, they show values."""

import math
import weakref
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from algorithms.pipeline import Array
from gui.views.formula import number
from gui.views.layer import HALO, Box, Key, Layer, View, as_image
from gui.views.palettes import legend_colours, palette, with_alpha
from gui.views.theme import SMALLEST, theme

_IMAGE_BUDGET = 48 << 20  # bytes
_LEAST_COST = 50_000  # So that tiny images cannot pile up without end.


class _Images:
    """Playback builds new layers over the same pixels, so finished images are kept by address.

    The pixels are not kept: a small view may belong to a very large result.
    """

    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[weakref.ref[Array], QImage]] = OrderedDict()
        self._used = 0

    def get(self, values: Array, look: object, render: Callable[[], QImage]) -> QImage:
        key = values.ctypes.data, values.shape, values.strides, values.dtype, look
        owner = values.base if isinstance(values.base, np.ndarray) else values
        if key in self._kept and self._kept[key][0]() is not owner:  # The address was reused.
            self._forget(key)
        if key not in self._kept:
            image = render()
            self._kept[key] = weakref.ref(owner), image
            self._used += image.sizeInBytes() + _LEAST_COST
            while len(self._kept) > 1 and self._used > _IMAGE_BUDGET:
                self._forget(next(iter(self._kept)))
        self._kept.move_to_end(key)
        return self._kept[key][1]

    def _forget(self, key: object) -> None:
        self._used -= self._kept.pop(key)[1].sizeInBytes() + _LEAST_COST


_images = _Images()


@dataclass(frozen=True, eq=False)
class Raster(Layer):
    values: Array  # (rows, cols) or (rows, cols, 3); never changed once it has been drawn
    box: Box | None = None  # Where it lies; by default one unit a value, from the origin.
    _: KW_ONLY
    name: str = ""  # For the legend and the value under the cursor.
    opacity: float = 1.0
    numbers: bool = True  # Write the values into cells that are large enough?
    decimals: int | None = None  # of those values

    is_picture = True
    moving = ("box",)

    @abstractmethod
    def _render(self, shrink: int) -> QImage:
        """Give the image with `shrink` values to a pixel, each way."""

    def _look(self) -> object:
        """Whatever decides the colours, besides the values."""
        return None

    def _smooth(self, cell: float) -> bool:
        return cell < 1

    def extent(self) -> Box:
        return (0, 0, *self.values.shape[1::-1]) if self.box is None else self.box

    def paint(self, view: View) -> None:
        if not self.values.size:
            return
        target = view.rect_of(self.extent())
        cell = target.width() / self.values.shape[1]
        density = max(cell * view.density, 1e-3)
        image = self._image(self._shrink(density))
        view.painter.setOpacity(self.opacity)
        view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        view.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth(cell))
        view.image(target, image)
        view.painter.setOpacity(1)
        if self.numbers and self.values.ndim == 2 and cell >= 18 and not view.thumbnail:
            self._write_values(view, target, image)

    def value_at(self, x: float, y: float) -> str:
        x0, y0, x1, y1 = self.extent()
        if not (x0 <= x < x1 and y0 <= y < y1 and self.values.size):
            return ""
        rows, cols = self.values.shape[:2]
        return self._describe(int((y - y0) / (y1 - y0) * rows), int((x - x0) / (x1 - x0) * cols))

    def _describe(self, row: int, col: int) -> str:
        value = self.values[row, col]
        if value.ndim:
            return "RGB " + ", ".join(map(str, value))
        return f"{self.name or 'value'} {number(value)}" if np.isfinite(value) else ""

    def _shrink(self, density: float) -> int:
        return 2 ** max(0, math.floor(math.log2(1.3 / density)))

    def _image(self, shrink: int) -> QImage:
        look = type(self), shrink, self._look()
        return _images.get(self.values, look, lambda: self._render(shrink))

    def _write_values(self, view: View, target: QRectF, image: QImage) -> None:
        rows, cols = self.values.shape
        width, height = target.width() / cols, target.height() / rows
        seen = view.rect.intersected(target).translated(-target.topLeft())
        texts = {
            (row, col): number(self.values[row, col], self.decimals).replace(",", "")
            for row in range(int(seen.top() / height), min(rows, math.ceil(seen.bottom() / height)))
            for col in range(int(seen.left() / width), min(cols, math.ceil(seen.right() / width)))
            if np.isfinite(self.values[row, col])
        }
        size = min(
            width * 1.4 / max(map(len, texts.values()), default=1), height / 2, theme.em(1.7)
        )
        if size < (theme.em(SMALLEST) if theme.presenting else 9):
            return
        view.painter.setFont(theme.font(size / theme.font_size))
        for (row, col), text in texts.items():
            colour = image.pixelColor(col, row)
            light = colour.redF() * 0.3 + colour.greenF() * 0.59 + colour.blueF() * 0.11 > 0.5
            view.painter.setPen(QColor("black" if light else "white"))
            place = QRectF(target.x() + col * width, target.y() + row * height, width, height)
            view.painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture(Raster):
    """RGB or grey, uint8."""

    name: str = "grey"
    dim: float = 0.0  # Darken it, so that marks stand out.

    def _smooth(self, cell: float) -> bool:
        return cell < 3

    def _look(self) -> object:
        return self.dim

    def _render(self, shrink: int) -> QImage:
        pixels = np.ascontiguousarray(self.values)
        if shrink > 1:
            size = max(1, pixels.shape[1] // shrink), max(1, pixels.shape[0] // shrink)
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        if self.dim:
            pixels = cv2.convertScaleAbs(pixels, alpha=1 - self.dim)
        grey = pixels.ndim == 2
        return as_image(
            pixels, QImage.Format.Format_Grayscale8 if grey else QImage.Format.Format_RGB888
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Tiles(Picture):
    """One small picture in many places."""

    places: Array  # (n, 4)

    def paint(self, view: View) -> None:
        image = self._image(1)
        view.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for x0, y0, x1, y1 in view.boxes(self.places).tolist():
            view.image(QRectF(x0, y0, x1 - x0, y1 - y0), image)


@dataclass(frozen=True, eq=False, kw_only=True)
class HeatMap(Raster):
    """NaN is left clear. Pass `levels` to keep the colours locked during playback.

    With an `opacity` under 1 it lies over a picture, and fades away where nothing happens:
    towards its lowest level, or towards zero if it is signed.
    """

    palette: str = "sequential"  # or "signed", which diverges from zero, or "grey"
    levels: tuple[float, float] | None = None
    ends: tuple[str, str] | None = None  # Words for the legend's ends, in place of the levels.
    legend: bool = True
    fades: bool = True  # False where the lowest values matter as much as the highest.

    @property
    def _fading(self) -> bool:
        return self.fades and self.opacity < 1

    @cached_property
    def range(self) -> tuple[float, float]:
        if self.levels:
            return self.levels
        finite = self.values[np.isfinite(self.values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        if self.palette == "signed":
            reach = max(-low, high) or 1.0
            return -reach, reach
        return low, high if high > low else low + 1

    def key(self) -> Key | None:
        low, high = self.range
        if not self.legend:
            return None
        ends = self.ends or (number(low), number(high))
        return Key(self.name, "", "bar", legend_colours(self.palette, self._fading), ends)

    def _look(self) -> object:
        return self.palette, self.range, self._fading

    def _shrink(self, density: float) -> int:
        return math.ceil(1 / density)  # No value falls between two pixels of the screen.

    def _smooth(self, cell: float) -> bool:
        return False

    def _render(self, shrink: int) -> QImage:
        values: Array = self.values.astype(np.float32)
        if shrink > 1:
            peaks = _pool(values, shrink)
            if self.palette == "signed":
                troughs = -_pool(-values, shrink)
                peaks = np.where(-troughs > peaks, troughs, peaks)
            values = peaks
        low, high = self.range
        known = np.isfinite(values)
        if self.palette == "signed":  # Zero stays in the middle, even between uneven levels.
            values = values / np.where(values < 0, np.float32(-low), np.float32(high))
            low, high = -1, 1
        share = (np.where(known, values, low) - low) / ((high - low) or 1)
        index = np.clip(share * 255, 0, 255)
        table = with_alpha(self.palette, self._fading).view(np.uint32)[:, 0]
        return as_image(table[index.astype(np.uint8)] * known, QImage.Format.Format_RGBA8888)


@dataclass(frozen=True, eq=False, kw_only=True)
class HueMap(Raster):
    """Angles in radians, clockwise from +x, as hue; strength as brightness; a wheel as the key."""

    strength: Array  # (rows, cols)
    full: float  # The strength that is shown at full brightness.
    period: float = 2 * math.pi
    numbers: bool = False

    def _look(self) -> object:
        return id(self.strength), self.full, self.period

    def _describe(self, row: int, col: int) -> str:
        angle = math.degrees(self.values[row, col] % self.period)
        return f"{angle:.0f}°, strength {number(self.strength[row, col])}"

    def _render(self, shrink: int) -> QImage:
        hue = (self.values * (256 / self.period)).astype(np.int32).astype(np.uint8)
        brightness = cv2.convertScaleAbs(self.strength, alpha=255 / (self.full or 1))
        hsv = cv2.merge([hue, np.full_like(hue, 210), brightness])
        return Picture(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL))._render(shrink)

    def paint(self, view: View) -> None:
        super().paint(view)
        if view.thumbnail:
            return
        seen = view.rect.intersected(view.rect_of(self.extent()))
        radius, corner = min(theme.em(1.9), seen.height() / 8), seen.bottomRight()
        centre = corner - QPointF(radius + theme.em(2.2), radius + theme.em(1.5))
        wheel = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        view.painter.setPen(Qt.PenStyle.NoPen)
        for degrees in range(0, 360, 10):  # In wedges, since SVG has no conical gradient.
            hue = int(math.radians(degrees + 5) / self.period * 256) % 256
            view.painter.setBrush(QColor(*palette("hue")[hue].tolist()))
            view.painter.drawPie(wheel, -16 * degrees, -16 * 12)  # Qt's angles run the other way.
        view.painter.setPen(QPen(HALO, 4))
        view.painter.setBrush(Qt.BrushStyle.NoBrush)
        view.painter.drawEllipse(wheel)
        view.text("0°", centre + QPointF(radius + 1, 0), "text", (0, 0.5), 0.85)
        view.text("90°", centre + QPointF(0, radius + 1), "text", (0.5, 0), 0.85)


def _pool(values: Array, size: int) -> Array:
    """Keep the largest of each block, so that a lone peak stays visible when zoomed out."""
    rows, cols = (-(-side // size) for side in values.shape)
    peaks = np.full((rows, cols), np.nan, np.float32)
    for down in range(min(size, values.shape[0])):
        for across in range(min(size, values.shape[1])):
            part = values[down::size, across::size]
            corner = peaks[: part.shape[0], : part.shape[1]]
            np.fmax(corner, part, out=corner)
    return peaks
