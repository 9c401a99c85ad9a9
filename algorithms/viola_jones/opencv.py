"""The OpenCV call that gives the same boxes as a set of settings."""

from pathlib import Path

from algorithms.pipeline import InputError, Settings, Value
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.viola_jones.models import LBP_NAME, MODELS

# What `detectMultiScale` always does, and has no argument for.
_FIXED: dict[str, Value] = {
    "stride": 2,
    "min_contrast": 10.0,
    "max_stages": 0,
    "iou_threshold": 1.0,
    "nms": "greedy",
}
_RESIZING = ("max_side", "scale")
_IDLE = ("occluder_x", "occluder_y")  # They do nothing without an occluder.


def opencv_call(settings: Settings, model: str, picture: str) -> str:
    """Write Python that reads a picture, and prints its `boxes`."""
    fixed = {p.name: p.default for p in INPUT_STEP.parameters if p.name not in _RESIZING + _IDLE}
    for name, value in (fixed | _FIXED).items():
        if settings[name] != value:
            raise InputError(
                f"OpenCV's cascade has no equivalent of {name}={as_text(settings[name])}; "
                f"it works as with {name}={as_text(value)}"
            )
    factor = as_text(settings["scale"])
    if settings["max_side"]:
        factor += f" * min(1, {settings['max_side']} / max(height, width))"
    smallest, largest = settings["min_size"], settings["max_size"]
    return f"""import cv2  # From OpenCV 5 on, cascades are in opencv-contrib-python.
import numpy as np

cascade = cv2.CascadeClassifier({_file_expression(model)})
image = cv2.imdecode(np.fromfile({picture!r}, np.uint8), cv2.IMREAD_COLOR)
height, width = image.shape[:2]
factor = {factor}
size = round(width * factor), round(height * factor)
image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)
found = cascade.detectMultiScale(
    cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    scaleFactor={as_text(settings["scale_factor"])},
    minNeighbors={settings["min_neighbors"]},
    minSize=({smallest}, {smallest}),
    maxSize=({largest}, {largest}),
)
x, y, w, h = np.reshape(found, (-1, 4)).T
boxes = np.c_[x, y, x + w, y + h] * np.tile(np.divide((width, height), size), 2)
print(boxes)  # x0, y0, x1, y1
"""


def _file_expression(model: str) -> str:
    path = MODELS.locate(model)
    bundled = {entry.path: entry.name for entry in MODELS.entries()}
    if bundled.get(path) == LBP_NAME:
        raise InputError(
            f"OpenCV cannot load model {LBP_NAME}, whose file misspells a tag; "
            "give it OpenCV's own lbpcascade_frontalface.xml"
        )
    if path in bundled:
        return f'cv2.data.haarcascades + "{path.name}"'
    return repr(str(Path(path).absolute()))
