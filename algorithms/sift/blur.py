"""A Gaussian blur, as `cv2.GaussianBlur` gives it but for rounding, shared among the threads."""

import cv2

from algorithms.pipeline import Array, parallel_map
from algorithms.sift.kernels import BLUR_RUN, blur_rows

_BAND_SAMPLES = 200_000  # What a thread takes at a time.


def blur(image: Array, sigma: float, out: Array) -> None:
    """Both are float32 and C-contiguous. The picture is mirrored at its edges."""
    radius, (rows, cols) = round(sigma * 8 + 1) // 2, image.shape
    if min(rows, cols) <= max(radius, BLUR_RUN):
        cv2.GaussianBlur(image, (0, 0), sigma, dst=out)
        return
    weights = cv2.getGaussianKernel(2 * radius + 1, sigma, cv2.CV_32F)[radius:, 0]
    band = -(-_BAND_SAMPLES // cols)
    parallel_map(
        lambda top: blur_rows(image, weights, top, min(top + band, rows), out),
        range(0, rows, band),
    )
