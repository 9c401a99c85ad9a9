"""A Gaussian blur, as `cv2.GaussianBlur` gives it but for rounding, shared among the threads."""

import cv2
import numpy as np

from algorithms.pipeline import Array, parallel_map
from algorithms.pipeline.kernels import kernel
from algorithms.pipeline.lanes import load, store

_RUN = 64  # Samples of a row that are summed at a time.
_BAND_SAMPLES = 200_000  # What a thread takes at a time.


def blur(image: Array, sigma: float, out: Array) -> None:
    """Both are float32 and C-contiguous. The picture is mirrored at its edges."""
    radius, (rows, cols) = round(sigma * 8 + 1) // 2, image.shape
    if min(rows, cols) <= max(radius, _RUN):
        cv2.GaussianBlur(image, (0, 0), sigma, dst=out)
        return
    weights = cv2.getGaussianKernel(2 * radius + 1, sigma, cv2.CV_32F)[radius:, 0]
    band = -(-_BAND_SAMPLES // cols)
    parallel_map(
        lambda top: _blur_rows(image, weights, top, min(top + band, rows), out),
        range(0, rows, band),
    )


@kernel(fastmath={"contract"})
def _blur_rows(image: Array, weights: Array, top: int, end: int, out: Array) -> None:
    """Down the columns into one line, then along that line. `weights` run from the centre out."""
    radius, (rows, cols) = len(weights) - 1, image.shape
    line = np.empty(cols + 2 * radius, np.float32)
    for y in range(top, end):
        for start in range(0, cols, _RUN):
            x = min(start, cols - _RUN)
            total = load(image, y * cols + x, _RUN) * weights[0]
            for k in range(1, radius + 1):
                above, below = abs(y - k), rows - 1 - abs(rows - 1 - y - k)
                pair = load(image, above * cols + x, _RUN) + load(image, below * cols + x, _RUN)
                total = total + pair * weights[k]
            store(line, radius + x, total)
        for k in range(1, radius + 1):
            line[radius - k] = line[radius + k]
            line[radius + cols - 1 + k] = line[radius + cols - 1 - k]
        for start in range(0, cols, _RUN):
            x = min(start, cols - _RUN)
            total = load(line, radius + x, _RUN) * weights[0]
            for k in range(1, radius + 1):
                pair = load(line, radius + x - k, _RUN) + load(line, radius + x + k, _RUN)
                total = total + pair * weights[k]
            store(out, y * cols + x, total)
