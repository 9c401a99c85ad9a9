"""Each further picture of `detect --json`, beside the same loop in OpenCV: read, detect, print."""

import json
import os
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import cv2
import numpy as np

from algorithms.viola_jones.models import MODELS
from cli.app import run as command
from tests.benchmarks.harness import Ratio, side_by_side, vga_picture

FEW, MANY = 2, 18


def opencv_detectors():
    """Each takes a BGR picture, and gives boxes as x, y, width, height, and their scores."""
    cascade = cv2.CascadeClassifier(str(MODELS.locate(MODELS.default)))
    hog, sift = cv2.HOGDescriptor(), cv2.SIFT_create(enable_precise_upscale=True)
    hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())

    def faces(picture):
        return cascade.detectMultiScale2(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 1.1, 3)

    def people(picture):
        return hog.detectMultiScale(picture, 0.7, (8, 8), (24, 24), 1.05, 0)

    def boxed(points):
        return [(*each.pt, each.size, each.size) for each in points], [p.response for p in points]

    def keypoints(picture):
        return boxed(sift.detect(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)))

    def described(picture):
        return boxed(sift.detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), None)[0])

    return (
        ("viola-jones", "detectMultiScale2", faces, 0.25),
        ("hog", "detectMultiScale", people, 0.36),
        ("sift", "detectAndCompute", described, 0.65),
        ("sift", "detect, which also spares the descriptors", keypoints, 0.65),
    )


def opencv_loop(find, files):
    for file in files:
        picture = cv2.imread(file)
        boxes, scores = (np.asarray(each, float).tolist() for each in find(picture))
        found = [
            {"box": [x, y, x + width, y + height], "score": score, "label": "object"}
            for (x, y, width, height), score in zip(boxes, scores, strict=True)
        ]
        size = {"width": picture.shape[1], "height": picture.shape[0]}
        print(json.dumps({"image": file, **size, "detections": found}), flush=True)


def further_picture(method, find, files):
    """Give our seconds and theirs: a long batch less a short one, which starts as dearly."""

    def both(batch):
        ours = ["detect", method, *batch, "--json"]
        return side_by_side(lambda: command(ours), lambda: opencv_loop(find, batch), 3)

    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        return np.subtract(both(files), both(files[:FEW])) / (MANY - FEW)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{number}.jpg" for number in range(MANY)]
        for number, file in enumerate(files):
            cv2.imwrite(file, np.roll(vga_picture()[..., ::-1], 7 * number, axis=1))
        for method, call, find, target in opencv_detectors():
            work = f"Each further picture of detect {method} --json, 640x480"
            yield Ratio(
                work, f"A loop of OpenCV's {call}", *further_picture(method, find, files), target
            )
