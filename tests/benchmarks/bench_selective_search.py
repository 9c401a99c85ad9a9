"""Selective search, with every merge kept, beside OpenCV's fast mode.

Ours segments a smaller copy: of 400 px by default, and here of as many as it allows, 800.
"""

from functools import partial

import cv2

from algorithms.proposals.method import METHOD
from tests.benchmarks.harness import Ratio, at_both_sizes, fresh, side_by_side, vga_picture


def theirs(picture):
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(picture[..., ::-1].copy())
    search.switchToSelectiveSearchFast()
    return search.process()


def measure():
    def pair(picture):
        return fresh(METHOD, picture, segment_side=min(max(picture.shape), 800)), partial(
            theirs, picture
        )

    yield from at_both_sizes("Selective search", "OpenCV's fast mode", pair, 0.5, repeats=1)
    times = side_by_side(fresh(METHOD, vga_picture()), partial(theirs, vga_picture()), repeats=2)
    yield Ratio(
        "Selective search, 640x480, shrunk as by default", "OpenCV's fast mode", *times, 0.5
    )
