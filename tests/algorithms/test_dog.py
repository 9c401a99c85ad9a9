"""YOLO's best-known picture, with each detector's defaults."""

from functools import cache

import numpy as np
import pytest

from algorithms.boxes import iou
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Cache, Run
from algorithms.registry import get_method

pytestmark = pytest.mark.usefixtures("backbones")

OBJECTS = {"dog": (128, 224, 314, 540), "bicycle": (124, 134, 568, 430), "car": (470, 78, 690, 170)}
FAULTS_OF_THE_MODELS = {
    ("ssd", "dog"): "it scores 0.83, under the threshold of 0.85",
    ("yolov3", "dog"): "its box takes in the bicycle",
}


@cache
def found_by(method):
    picture = read_picture(SAMPLES["dog"].path)
    return Run(get_method(method), {"picture": picture}, cache=Cache(0))["result"].detections


@pytest.mark.parametrize("label", OBJECTS)
@pytest.mark.parametrize("method", ["yolov3", "ssd", "retinanet", "faster-rcnn", "efficientdet"])
def test_the_defaults_find_the_dog_the_bicycle_and_the_car(method, label, request):
    if reason := FAULTS_OF_THE_MODELS.get((method, label)):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))
    found = found_by(method)
    assert iou(found.boxes[found.labels == label], np.array(OBJECTS[label])).max(initial=0) >= 0.5
