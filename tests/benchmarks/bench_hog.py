"""The HOG scan, with the features and every score map kept, beside OpenCV's on the same windows."""

import cv2

from algorithms.hog.method import METHOD
from tests.benchmarks.harness import at_both_sizes, fresh


def measure():
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())

    def pair(picture):
        return fresh(METHOD, picture), lambda: hog.detectMultiScale(
            picture, 0.7, (8, 8), (24, 24), 1.05, 0
        )

    yield from at_both_sizes("HOG scan", "OpenCV", pair, 0.33)
