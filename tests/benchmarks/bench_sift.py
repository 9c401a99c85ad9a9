import cv2

from algorithms.sift.method import METHOD
from tests.benchmarks.harness import at_both_sizes, fresh


def measure():
    reference = cv2.SIFT_create(enable_precise_upscale=True)

    def pair(picture):
        def theirs():
            return reference.detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None)

        return fresh(METHOD, picture, "descriptors"), theirs

    yield from at_both_sizes("SIFT", "OpenCV", pair, 0.5)
