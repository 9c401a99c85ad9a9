"""A set of pixels of any shape: a segment, or an object's mask."""

from dataclasses import KW_ONLY, dataclass

import cv2
import numpy as np

from algorithms.pipeline import Array
from gui.views.layer import Box, Key, Layer, View


@dataclass(frozen=True, eq=False)
class Region(Layer):
    inside: Array  # (rows, cols) bool
    box: Box  # Where the whole array lies.
    role: str = "current"
    _: KW_ONLY
    fill: float = 0.4
    width: float = 2.0
    name: str = ""

    def key(self) -> Key | None:
        return Key(self.name, self.role, "fill" if self.fill else "line") if self.name else None

    def paint(self, view: View) -> None:
        inside = self.inside.astype(np.uint8)
        left, top, cols, rows = cv2.boundingRect(inside)
        if not cols:
            return
        part = np.ascontiguousarray(inside[top : top + rows, left : left + cols])
        pixel = np.subtract(self.box[2:], self.box[:2]) / inside.shape[::-1]
        origin = pixel * (left, top) + self.box[:2]
        if self.fill:
            target = view.rect_of(np.append(origin, origin + pixel * (cols, rows)))
            view.stencil(part * np.uint8(self.fill * 255), self.role, target)
        if self.width:
            contours, _ = cv2.findContours(part, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            corners = view.points(origin + (np.concatenate(contours)[:, 0] + 0.5) * pixel)
            lengths, before = [len(each) for each in contours], np.arange(len(corners)) - 1
            before[np.cumsum(lengths) - lengths] += lengths  # Each outline closes.
            view.lines(np.hstack([corners, corners[before]]), view.pens(self.role, self.width))
