"""What the pointer tells of each box on a canvas."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

import numpy as np
from PySide6.QtCore import QRectF

from algorithms.boxes import Detections
from algorithms.pipeline import Run
from gui.lessons.shared.marks import score_text
from gui.views import Boxes
from gui.views.canvas import CanvasView

Names = Mapping[tuple[float, ...], str]  # by a box's corners
Tip = tuple[int, int, int, int, str]  # corners on the surface, and the words
_MOST = 200  # boxes of a layer. They come best first.
_MOST_NAMED = 5000


def names_of(run: Run | None, step: str) -> Names:
    """Give the label and score of each detection that a step holds: few are written beside it."""
    if run is None or step not in run.keys or not run.is_ready(step):
        return {}
    result = run[step]
    held = [getattr(result, each.name) for each in fields(result)] if is_dataclass(result) else []
    names: dict[tuple[float, ...], str] = {}
    for found in (each for each in (result, *held) if isinstance(each, Detections)):
        best = found[found.ranking()[:_MOST_NAMED]]
        for box, label, score in zip(best.boxes.tolist(), best.labels, best.scores, strict=True):
            names.setdefault(tuple(box), f"{label} {score_text(score)}")
    return names


def tips_of(canvas: CanvasView, names: Names) -> list[Tip]:
    tips: dict[tuple[int, int, int, int], str] = {}
    room = QRectF(canvas.surface.rect())
    for layer in (*canvas.layers, *canvas.overlays()):
        for (x0, y0, x1, y1), words in _named(layer, names) if isinstance(layer, Boxes) else ():
            place = QRectF(canvas.to_screen((x0, y0)), canvas.to_screen((x1, y1))) & room
            if not place.isEmpty():
                left, top, right, bottom = (
                    round(x) for x in (place.left(), place.top(), place.right(), place.bottom())
                )
                if len(words) > len(tips.get((left, top, right, bottom), "")):
                    tips[left, top, right, bottom] = words
    return [(*corners, words) for corners, words in tips.items()]


def _named(layer: Boxes, names: Names) -> Iterator[tuple[list[float], str]]:
    boxes = np.reshape(layer.boxes, (-1, 4))[:_MOST]
    for row, box in enumerate(boxes.tolist()):
        written = str(layer.labels[row]) if row < len(layer.labels) else ""
        known = names.get(tuple(box), "")
        words = known or written or (layer.name if len(boxes) < _MOST else "")
        if known and layer.name not in ("", "detection"):
            words += f" ({layer.name})"
        if words and np.isfinite(box).all():
            yield box, words
