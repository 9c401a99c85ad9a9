"""R-CNN's warp: any proposal becomes a square crop of the one size that the network takes.

The paper's appendix A tries three ways, and a border of context around the proposal. The paper
warps to 227 px for AlexNet. Our crops are smaller, since their cost goes with their area.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.boxes import Candidates, clip
from algorithms.boxes.decoding import centre_and_size
from algorithms.networks.colours import MEAN_COLOUR
from algorithms.pipeline import Array, Key
from algorithms.pipeline.picture import Input, as_rgb

WARP_SIDE = 128
CONTEXT = 16  # pixels of the crop
WARP_KINDS = ("stretch", "square", "square_blank")


@dataclass(frozen=True)
class Warps:
    """How each proposal is cut out. Crops would fill 100 MB, so `crop` makes one when asked."""

    image: Array  # (rows, cols, 3) RGB
    boxes: Array  # (n, 4) the proposals
    windows: Array  # (n, 4) what each crop spans, which may reach off the picture
    visible: Array  # (n, 4) the part of it that is copied; the rest is the mean colour
    side: int

    def crop(self, index: int) -> Array:
        """Give (side, side, 3) RGB."""
        crop = np.tile(np.rint(MEAN_COLOUR).astype(np.uint8), (self.side, self.side, 1))
        x0, y0, x1, y1 = source = np.rint(self.visible[index]).astype(int)
        left, top, right, bottom = (
            np.rint(self.in_crop(index, source)).clip(0, self.side).astype(int)
        )
        if x1 > x0 and y1 > y0 and right > left and bottom > top:
            part, size = self.image[y0:y1, x0:x1], (right - left, bottom - top)
            while part.shape[1] >= 2 * size[0] or part.shape[0] >= 2 * size[1]:
                # Halving averages whole pixels, so that shrinking a long way skips none.
                halved = [
                    n // 2 if n >= 2 * m else n
                    for n, m in zip(part.shape[1::-1], size, strict=True)
                ]
                part = cv2.resize(part, halved)
            crop[top:bottom, left:right] = cv2.resize(part, size)
        return crop

    def in_crop(self, index: int, box: Array) -> Array:
        """Carry a box from the picture into a crop: where the proposal itself lies, say."""
        window = self.windows[index]
        return (box - np.tile(window[:2], 2)) * self.side / np.tile(window[2:] - window[:2], 2)


WARPS = Key[Warps]("warps")


def warp_proposals(
    prepared: Input, proposals: Candidates, *, context: int = CONTEXT, warp: str = "stretch"
) -> Warps:
    """Plan a crop for every proposal.

    `stretch` ignores its shape. `square` keeps it, by taking the tightest square around it, and
    `square_blank` does the same but blanks what the square adds.
    """
    return plan_warps(prepared.image, proposals.detections.boxes, WARP_SIDE, context, warp)


def plan_warps(image: Array, boxes: Array, side: int, context: int, warp: str = "stretch") -> Warps:
    centre, size = centre_and_size(boxes)
    inner = size if warp == "stretch" else np.tile(size.max(axis=1, keepdims=True), 2)
    border = inner * context / (side - 2 * context)  # In pixels of the picture.
    windows = np.c_[centre - inner / 2 - border, centre + inner / 2 + border]
    visible = boxes + np.c_[-border, border] if warp == "square_blank" else windows
    return Warps(as_rgb(image), boxes, windows, clip(visible, *image.shape[1::-1]), side)
