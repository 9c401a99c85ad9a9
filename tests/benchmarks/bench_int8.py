"""Each deep detector in int8 beside itself in float32, from a 640x480 picture to its boxes.

As in a video or a batch, each precision runs several times on end; they take turns at that.
INT8_METHODS=detr,ssd times only those.
"""

import os
import statistics
import time
from itertools import pairwise

from algorithms.pipeline import Cache, Run, Source
from algorithms.registry import get_method
from tests.benchmarks.harness import Ratio, vga_picture

METHODS = "detr,ssd,retinanet,efficientdet,yolov1,yolo,yolov3,faster-rcnn,mask-rcnn,fast-rcnn,rcnn"
TURNS, STRETCH = 3, 0.5  # s


def on_end(method, sources, precision):
    """Give the seconds of each run but the first, which follows one in the other precision."""
    ends = [time.perf_counter()]
    while len(ends) < 3 or ends[-1] - ends[1] < STRETCH:
        Run(method, sources, {"precision": precision}, Cache(0))["result"]
        ends.append(time.perf_counter())
    return [end - start for start, end in pairwise(ends[1:])]


def measure():
    picture = Source.of(vga_picture())
    for name in os.environ.get("INT8_METHODS", METHODS).split(","):
        method, times = get_method(name), {"int8": [], "float32": []}
        sources = {"picture": picture, "model": method.models.load()}
        for precision in [*times] * TURNS:
            times[precision] += on_end(method, sources, precision)
        medians = map(statistics.median, times.values())
        yield Ratio(f"{method.title} in int8", "Itself in float32", *medians, 0.5)
