"""Pyramid, scan and grouping, with every window's exit stage kept."""

import cv2

from algorithms.viola_jones.method import METHOD
from algorithms.viola_jones.models import MODELS
from tests.benchmarks.harness import at_both_sizes, fresh


def measure():
    reference = cv2.CascadeClassifier(str(MODELS.locate(MODELS.default)))

    def pair(picture):
        def theirs():
            return reference.detectMultiScale(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), 1.1, 3)

        return fresh(METHOD, picture), theirs

    yield from at_both_sizes("Cascade scan", "OpenCV", pair, 0.2)
