"""The same detection, as Python that needs only OpenCV."""

from algorithms.hog.model import MODELS
from algorithms.hog.parameters import BLOCKS, CELLS, GRADIENTS
from algorithms.pipeline import InputError, Settings
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT_STEP

_FIXED_IN_OPENCV = {
    parameter.name: parameter.default
    for parameter in (*INPUT_STEP.parameters, *GRADIENTS, *CELLS, *BLOCKS)
    if parameter.name not in ("max_side", "scale", "gamma", "clip", "occluder_x", "occluder_y")
} | {"nms": "greedy", "overlap": "iou"}

_CALL = """\
import cv2  # From OpenCV 5 on, HOG is in opencv-contrib-python.
import numpy as np

image = cv2.imdecode(np.fromfile({picture!r}, np.uint8), cv2.IMREAD_COLOR_RGB)
zoom = {zoom}
shrink_or_grow = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
size = round(image.shape[1] * zoom), round(image.shape[0] * zoom)
back = np.tile(np.divide(image.shape[1::-1], size), 2)
image = cv2.resize(image, size, interpolation=shrink_or_grow)
hog = cv2.HOGDescriptor(
    (64, 128), (16, 16), (8, 8), (8, 8), 9,
    _L2HysThreshold={clip}, _gammaCorrection={root}, _nlevels=1000,
)
hog.setSVMDetector(cv2.HOGDescriptor.getDefaultPeopleDetector())
# OpenCV's pyramid ends a few levels sooner, and it needs a picture of at least 64x128.
windows, scores = hog.detectMultiScale(
    image, hitThreshold={score_threshold}, winStride=({stride}, {stride}),
    padding=({padding}, {padding}), scale={scale_factor}, groupThreshold=0,
)
x, y, width, height = (np.reshape(windows, (-1, 4)) * back).T
people = np.c_[x + width * 12 / 64, y + height * 16 / 128, width * 40 / 64, height * 96 / 128]
scores = np.ravel(scores)
kept = cv2.dnn.NMSBoxes(people.tolist(), (scores + 3).tolist(), 0, {iou_threshold})  # No negatives.
boxes = np.c_[people[:, :2], people[:, :2] + people[:, 2:]][list(kept)]
print(boxes)  # x0, y0, x1, y1
"""


def opencv_call(settings: Settings, model: str, picture: str) -> str:
    if model != MODELS.default:
        raise InputError(f"OpenCV cannot read the model {model}")
    unmatched = [name for name, value in _FIXED_IN_OPENCV.items() if settings[name] != value]
    unmatched += [] if settings["gamma"] in (0.5, 1) else ["gamma"]
    if unmatched:
        name = unmatched[0]
        raise InputError(f"OpenCV's HOG has no equivalent of {name}={as_text(settings[name])}")
    zoom = as_text(settings["scale"])
    if settings["max_side"]:
        zoom += f" * min(1, {settings['max_side']} / max(image.shape[:2]))"
    return _CALL.format(picture=picture, zoom=zoom, root=settings["gamma"] == 0.5, **settings)
