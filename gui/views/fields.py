"""Layers that show a direction at every place, in as much detail as the zoom has room for."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QPainter

from algorithms.pipeline import Array
from gui.views.layer import Box, Key, Layer, View
from gui.views.marks import Lines


@dataclass(frozen=True, eq=False)
class Glyphs(Layer):
    """A star in each cell: one stroke a bin, along the edge (across the gradient) it stands for."""

    strengths: Array  # (rows, cols, bins), not negative
    box: Box
    role: str = "truth"
    _: KW_ONLY
    full: float | None = None  # The strength that is drawn at full opacity; default the largest.
    signed: bool = False  # Do the bins span 360° and not 180°?
    first_bin: float = 0.5  # The centre of bin 0, in bins: 0.5 for HOG, 0 for DPM.
    backdrop: bool = False  # Draw on black, not over the layer below.
    name: str = ""

    is_picture = True

    def extent(self) -> Box:
        return self.box

    def key(self) -> Key | None:
        return Key(self.name, self.role, "line") if self.name else None

    def paint(self, view: View) -> None:
        place = view.rect_of(self.box)
        if self.backdrop:
            view.painter.fillRect(place, view.colour("window"))
        if not (place.intersects(view.rect) and self.strengths.any()):
            return
        rows, cols, bins = self.strengths.shape
        cell = place.width() / cols
        merge = min(math.ceil(5 / max(cell, 1e-3)), rows, cols)
        cells, box = _visible_blocks(view, self.strengths, self.box, merge)
        if not cells.size:
            return
        strengths = cells.sum(axis=2) / (merge**2 * (self.full or self.strengths.max()))
        size = int(min(max(cell * merge * view.density, 5), 96))
        strokes = _strokes(bins, size, self.signed, self.first_bin)
        opacities = (np.fmin(strengths, 1) * 255).astype(np.uint16).reshape(-1, bins, 1)
        stars = np.zeros((len(opacities), size * size), np.uint16)
        for index, stroke in enumerate(strokes):
            np.maximum(stars, opacities[:, index] * stroke, out=stars)
        alpha = (stars >> 8).astype(np.uint8).reshape(len(cells), -1, size, size).swapaxes(1, 2)
        view.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        view.stencil(alpha.reshape(len(cells) * size, -1), self.role, view.rect_of(box))


@dataclass(frozen=True, eq=False)
class ArrowField(Layer):
    """The strongest vector of each block. Zooming in shrinks the blocks, down to single pixels."""

    dx: Array  # (rows, cols)
    dy: Array
    full: float  # The strength that fills a block.
    role: str = "current"
    _: KW_ONLY
    box: Box | None = None
    spacing: float = 17  # on the screen
    name: str = ""

    def key(self) -> Key | None:
        return Key(self.name, self.role, "line") if self.name else None

    def paint(self, view: View) -> None:
        whole = (0, 0, *self.dx.shape[::-1]) if self.box is None else self.box
        pixel = (whole[2] - whole[0]) / self.dx.shape[1]
        merge = math.ceil(self.spacing / (pixel * view.scale[0]))
        (dx, box), (dy, _) = (
            _visible_blocks(view, part, whole, merge) for part in (self.dx, self.dy)
        )
        if not dx.size:
            return
        strongest = (dx * dx + dy * dy).argmax(axis=2)[..., None]
        vectors = np.dstack([np.take_along_axis(part, strongest, 2) for part in (dx, dy)])
        share = np.linalg.norm(vectors, axis=2) / (self.full or 1)
        rows, cols = np.nonzero(share > (0.06 if merge == 1 else 0.2))
        centres = box[:2] + (np.c_[cols, rows] + 0.5) * merge * pixel
        lengths = np.sqrt(np.minimum(share[rows, cols], 1)) * merge * pixel * 0.9
        half = vectors[rows, cols] * (lengths / share[rows, cols] / (self.full or 1) / 2)[:, None]
        Lines(np.c_[centres - half, centres + half], self.role, arrows=True).paint(view)


def _visible_blocks(view: View, values: Array, box: Box, merge: int) -> tuple[Array, Array]:
    """Give the visible merge x merge blocks as (rows, cols, merge², ...), and the box they fill."""
    edges, seen = np.asarray(box, float).tolist(), view.visible.tolist()

    def along(axis: int) -> tuple[slice, float, float]:
        origin, count = edges[axis], values.shape[1 - axis]
        block = (edges[axis + 2] - origin) / count * merge or 1
        first = int(min(max((seen[axis] - origin) // block, 0), count // merge))
        last = int(min(max((seen[axis + 2] - origin) // block + 1, first), count // merge))
        return slice(first * merge, last * merge), origin + first * block, origin + last * block

    (across, x0, x1), (down, y0, y1) = along(0), along(1)
    part, tail = values[down, across], values.shape[2:]
    rows, cols = part.shape[0] // merge, part.shape[1] // merge
    blocks = part.reshape(rows, merge, cols, merge, *tail).swapaxes(1, 2)
    return blocks.reshape(rows, cols, merge * merge, *tail), np.array([x0, y0, x1, y1])


@lru_cache(maxsize=16)
def _strokes(bins: int, size: int, signed: bool, first_bin: float) -> Array:
    """Give (bins, size²) antialiased strokes from 0 to 256; halves where the bins are signed."""
    angles = ((np.arange(bins) + first_bin) * (2 if signed else 1) * np.pi / bins)[:, None, None]
    y, x = np.indices((size, size)) - (size - 1) / 2
    across = x * np.cos(angles) + y * np.sin(angles)
    along = y * np.cos(angles) - x * np.sin(angles)
    ink = np.clip(max(0.55, size / 36) + 0.5 - np.abs(across), 0, 1)
    ink *= np.clip(size / 2 - np.abs(along), 0, 1) * ((along >= -0.5) | (not signed))
    return np.rint(ink * 256).astype(np.uint16).reshape(bins, -1)
