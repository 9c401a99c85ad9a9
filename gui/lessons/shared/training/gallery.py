"""Many samples as one picture, and their scores as a histogram."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from algorithms.pipeline import Array
from algorithms.pipeline.picture import as_rgb
from gui.shell.sheets import Memo
from gui.views import Bars, ContactSheet, Label, Layer, Picture

BACKDROP = (24, 29, 38)
_TILE_HEIGHT = 96  # pixels, at the least; half that in a crowd
_recent = Memo[Array](4)  # Most frames of a page show the same tiles.


class Gallery:
    """Tiles of one size in a grid. `sizes` shrinks each within its place, from 0 to 1."""

    def __init__(
        self,
        tiles: Sequence[Array] | Array,
        shape: float = 1.0,
        *,
        sizes: ArrayLike = 1.0,
        labels: Sequence[str] = (),
    ) -> None:
        height, width = tiles[0].shape[:2] if len(tiles) else (1, 1)
        tile = np.array([width, height]) * max(_TILE_HEIGHT / height / (1 + (len(tiles) > 100)), 1)
        gap = 0.1, (0.42 if labels else 0.1) * min(width / height, 1)
        sheet = ContactSheet(len(tiles), tuple(tile), shape, gap)
        self.places = sheet.boxes - np.tile(sheet.extent[:2], 2)
        inset = np.outer(1 - np.broadcast_to(sizes, len(tiles)), np.r_[tile, -tile]) / 2
        self.boxes = np.rint(self.places + inset).astype(int)
        columns, rows = np.ceil(sheet.extent[2:] - sheet.extent[:2]).astype(int)
        key = rows, columns, self.boxes.tobytes(), b"".join(each.tobytes() for each in tiles)
        image = _recent.get(key, lambda: _paste(tiles, self.boxes, (rows, columns)))
        self.layers: list[Layer] = [Picture(image)]
        for (x0, _, x1, y1), text in zip(self.places.tolist(), labels, strict=False):
            below = Label((x0 + x1) / 2, y1, text, anchor=(0.5, 0), size=0.85, optional=True)
            self.layers.append(below)


def _paste(tiles: Sequence[Array] | Array, boxes: Array, shape: tuple[int, int]) -> Array:
    image = np.empty((*shape, 3), np.uint8)
    cv2.rectangle(image, (0, 0), shape[::-1], BACKDROP, cv2.FILLED)
    if isinstance(tiles, np.ndarray) and tiles.ndim == 3 and len(tiles):  # All grey ones at once.
        tiles = as_rgb(np.concatenate(tiles)).reshape(*tiles.shape, 3)
    for pixels, (x0, y0, x1, y1) in zip(tiles, boxes.tolist(), strict=True):
        cv2.resize(as_rgb(pixels), (x1 - x0, y1 - y0), dst=image[y0:y1, x0:x1])
    return image


def histogram(
    positive: Array,
    negative: Array,
    names: tuple[str, str],
    *,
    weights: tuple[Array, Array] | None = None,
    span: tuple[float, float] | None = None,
    edge: float = 0.0,
) -> list[Layer]:
    """One class upwards and one downwards, as shares. No bar straddles `edge`."""
    low, high = span or (min(positive.min(), negative.min()), max(positive.max(), negative.max()))
    width = float(high - low) / 28 or 1.0
    steps = np.arange(np.floor((low - edge) / width), np.floor((high - edge) / width) + 2)
    edges, layers = edge + steps * width, list[Layer]()
    for index, (values, role) in enumerate([(positive, "kept"), (negative, "rejected")]):
        shares = weights[index] if weights else np.full(len(values), 1 / max(len(values), 1))
        tops = np.histogram(values.clip(low, high), edges, weights=shares)[0] * (1 - 2 * index)
        centres = (edges[:-1] + width / 2)[tops != 0]
        layers.append(Bars(centres, tops[tops != 0], role, width=width * 0.88, name=names[index]))
    return layers
