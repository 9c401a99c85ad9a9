from functools import partial

import cv2
import numpy as np

from algorithms.dpm.anatomy import Window, dissect
from algorithms.dpm.distance import distance_transform
from algorithms.dpm.method import METHOD
from algorithms.pipeline import Cache, Run, Source
from tests.benchmarks.harness import Ratio, at_both_sizes, side_by_side, vga_picture


def measure():
    picture = vga_picture()
    sources = {"picture": Source.of(picture), "model": METHOD.models.load("person")}
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(hog.getDefaultPeopleDetector())

    def detect(sources=sources):
        run = Run(METHOD, sources, {"score_threshold": -1, "max_side": 0}, Cache(0))
        run["result"]
        return run

    def pair(picture):
        own = sources | {"picture": Source.of(picture)}
        return partial(detect, own), partial(hog.detectMultiScale, picture)

    yield from at_both_sizes("DPM, six components", "OpenCV's HOG scan", pair, 2, repeats=9)

    run = detect()
    times = side_by_side(lambda: run.changed({"stiffness": 2})["result"], detect)
    yield Ratio("DPM, a change of stiffness", "the whole detection", *times, 0.5)

    anatomy = dissect(run, Window(*run["parts"].windows[0]))
    times = side_by_side(lambda: anatomy.moved(0, np.array([99.0, 99.0])).score, detect)
    yield Ratio("DPM, dragging a part", "the whole detection", *times, 0.01)

    # Long rows and a weak spring: any search would grow with the square of the length.
    rng, spring = np.random.default_rng(0), (1e-6, 0, 1e-6, 0)
    large, small = (
        partial(distance_transform, rng.normal(size=(16, n)), spring) for n in (32_000, 2000)
    )
    yield Ratio("Distance transform, 16x32000", "16x2000", *side_by_side(large, small), 24)
