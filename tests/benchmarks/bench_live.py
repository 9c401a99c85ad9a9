"""Seconds a frame of 640x480 video: drawn live in the window, beside a bare OpenCV loop."""

import time

import cv2
from PySide6.QtCore import QCoreApplication, QEventLoop

from algorithms.formats.samples import SAMPLE_VIDEO
from algorithms.formats.video import Footage
from tests.benchmarks.harness import Ratio, hidden_window

FRAMES = 40


def measure():
    app = hidden_window()
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())
    detectors = {
        "viola-jones": lambda bgr: cascade.detectMultiScale(
            cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), 1.1, 3
        ),
        "hog": lambda bgr: hog.detectMultiScale(bgr, 0.7, (8, 8), (24, 24), 1.05),
    }
    read, live = Footage.read, app.window.live

    def read_at_60_frames_a_second(footage):
        frame, footage.video.rate = read(footage), 60
        return frame

    Footage.read = read_at_60_frames_a_second
    for method, detect in detectors.items():
        capture, started = cv2.VideoCapture(str(SAMPLE_VIDEO)), time.perf_counter()
        for _ in range(FRAMES):
            detect(capture.read()[1])
        theirs = (time.perf_counter() - started) / FRAMES
        app.open(method, "result").settle(background=True)
        live.start(SAMPLE_VIDEO)
        app.wait(lambda: live.shown >= 3)
        first, started = live.shown, time.perf_counter()
        while live.shown < first + FRAMES:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        ours = (time.perf_counter() - started) / (live.shown - first)
        live.stop()
        yield Ratio(f"A live frame of {method}, drawn", "A bare OpenCV loop", ours, theirs, 1.0)
    Footage.read = read
    app.close()
