"""The input step of every method: shrink a large picture, and break it on purpose."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from algorithms.pipeline.arrays import Array
from algorithms.pipeline.errors import InputError, SettingsConflict
from algorithms.pipeline.graph import Key
from algorithms.pipeline.methods import Step
from algorithms.pipeline.parameters import Flag, Idle, Integer, Real

MID_GREY = 128  # Fills the occluder, and the corners that a rotation uncovers.
MAX_WORKING_PIXELS = 50_000_000


@dataclass(frozen=True)
class Input:
    """The `image` that a detector sees, uint8, and the (3, 3) `transform` from the file to it."""

    image: Array  # (rows, cols, 3) RGB or (rows, cols) grey, uint8: what the detector sees
    transform: Array  # (3, 3) affine, from box coordinates in the file to those in `image`
    original_size: tuple[int, int]  # width, height
    shrunk: bool  # Did max_side make it smaller?
    occluder: Array  # (4,) box in `image`; empty when there is none

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def from_original(self, boxes: Array) -> Array:
        return map_boxes(boxes, self.transform)

    def to_original(self, boxes: Array) -> Array:
        return map_boxes(boxes, np.linalg.inv(self.transform))


INPUT = Key[Input]("input")
PICTURE = Key[Array]("picture")


def prepare_picture(
    picture: Array,
    *,
    max_side: int = 1280,
    scale: float = 1.0,
    rotation: float = 0.0,
    flip: bool = False,
    blur: float = 0.0,
    contrast: float = 1.0,
    noise: float = 0.0,
    occluder_size: float = 0.0,
    occluder_x: float = 0.5,
    occluder_y: float = 0.5,
) -> Input:
    """Make the picture that the detector sees, and remember how boxes map back to the file."""
    _check(picture)
    height, width = picture.shape[:2]
    shrink = min(1.0, max_side / max(width, height)) if max_side else 1.0
    image, resized = _resize(picture, shrink * scale)
    image, turned = _turn(image, rotation, flip)
    image = _degrade(image, blur, contrast, noise)
    image, occluder = _occlude(image, occluder_size, occluder_x, occluder_y)
    return Input(image, turned @ resized, (width, height), shrink < 1, occluder)


def map_boxes(boxes: Array, transform: Array) -> Array:
    """Map (..., 4) boxes through an affine transform.

    A box goes where its inscribed ellipse goes. That is exact for scaling, flips and quarter
    turns, and in between it keeps a face's box the size of the face, which the box around the
    four turned corners would not.
    """
    boxes = np.asarray(boxes, np.float64)
    linear, shift = transform[:2, :2], transform[:2, 2]
    centre = (boxes[..., :2] + boxes[..., 2:]) / 2 @ linear.T + shift
    half = np.sqrt(((boxes[..., 2:] - boxes[..., :2]) / 2) ** 2 @ (linear**2).T)
    return np.concatenate([centre - half, centre + half], axis=-1)


def as_rgb(image: Array) -> Array:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def to_grey(image: Array) -> Array:
    """Give (rows, cols) grey from an `image` of (rows, cols, 3) RGB. A grey one is unchanged."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _check(picture: object) -> None:
    """Other arrays would run, and mean something else: to a network, 0 to 1 is all black."""
    if isinstance(picture, np.ndarray):
        is_image = picture.ndim >= 2 and picture.shape[2:] in ((), (3,)) and picture.size > 0
        if is_image and picture.dtype == np.uint8:
            return
        given = f"{picture.dtype} of shape {picture.shape}"
    else:
        given = f"a {type(picture).__name__}; read_picture reads a file"
    raise InputError(
        "a picture must be a uint8 array, 0 to 255, of shape (rows, cols) or (rows, cols, 3), "
        f"not {given}"
    )


def _resize(image: Array, factor: float) -> tuple[Array, Array]:
    height, width = image.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    if size[0] * size[1] > MAX_WORKING_PIXELS:
        raise SettingsConflict(
            f"max_side and scale leave a picture of {size[0]}x{size[1]}, "
            f"over the {MAX_WORKING_PIXELS // 10**6} megapixels that a detector may work on",
            {"max_side": 1280, "scale": 1.0},
        )
    if size != (width, height):
        interpolation = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        image = cv2.resize(image, size, interpolation=interpolation)
    return np.ascontiguousarray(image), np.diag([size[0] / width, size[1] / height, 1.0])


def _turn(image: Array, degrees: float, flip: bool) -> tuple[Array, Array]:
    """Mirror, then turn clockwise about the centre, within the same frame."""
    if not degrees and not flip:
        return image, np.eye(3)
    height, width = image.shape[:2]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    linear = np.array([[cos, -sin], [sin, cos]]) @ np.diag([-1.0 if flip else 1.0, 1.0])
    centre = np.array([width, height]) / 2
    transform = np.vstack([np.c_[linear, centre - linear @ centre], [0, 0, 1]])
    centre -= 0.5  # OpenCV puts pixel centres, not corners, at whole numbers.
    on_pixels = np.c_[linear, centre - linear @ centre]
    return cv2.warpAffine(image, on_pixels, (width, height), borderValue=(MID_GREY,) * 3), transform


def _degrade(image: Array, blur: float, contrast: float, noise: float) -> Array:
    if blur:
        image = cv2.GaussianBlur(image, (0, 0), blur)
    if contrast == 1 and not noise:
        return image
    values = (image.astype(np.float32) - MID_GREY) * contrast + MID_GREY
    if noise:
        values += noise * np.random.default_rng(0).standard_normal(image.shape, np.float32)
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def _occlude(image: Array, size: float, x: float, y: float) -> tuple[Array, Array]:
    height, width = image.shape[:2]
    half = size * min(width, height) / 2
    box = np.rint(np.array([x * width, y * height] * 2) + np.array([-half, -half, half, half]))
    if size:
        x0, y0, x1, y1 = np.maximum(box, 0).astype(int)
        image = image.copy()
        image[y0:y1, x0:x1] = MID_GREY
    return image, box


_NO_OCCLUDER = Idle("the occluder's size is 0", lambda now: not now["occluder_size"])
INPUT_STEP = Step(
    INPUT.made_by(prepare_picture, PICTURE),
    (
        Integer("max_side", 1280, "Shrink larger pictures to this; 0 never shrinks.", low=0,
                high=16384, step=32, unit="px", title="Longest side", usual=(0, 3200)),
        Real("scale", 1.0, "Resize the picture. Enlarge it to find small objects.", low=0.1, high=4,
             step=0.05, unit="×", title="Resize", usual=(0.25, 2.5)),
        Real("rotation", 0.0, "Turn the picture clockwise.", low=-180, high=180, step=1, unit="°",
             title="Rotate", usual=(-90, 90)),
        Flag("flip", False, "Mirror left and right.", title="Mirror"),
        Real("blur", 0.0, "σ of a Gaussian blur.", low=0, high=20, step=0.1, unit="px",
             title="Blur", usual=(0, 8)),
        Real("contrast", 1.0, "Stretch or flatten around mid-grey.", low=0, high=3, unit="×",
             title="Contrast", usual=(0, 2)),
        Real("noise", 0.0, "σ of added noise, in grey levels.", low=0, high=100, step=1,
             title="Noise", usual=(0, 60)),
        Real("occluder_size", 0.0, "A grey square, as a share of the shorter side.", low=0, high=1,
             title="Occluder size", usual=(0, 0.6)),
        Real("occluder_x", 0.5, "Its centre, as a share of the width.", low=0, high=1, step=0.005,
             title="Occluder, across", idle=_NO_OCCLUDER),
        Real("occluder_y", 0.5, "Its centre, as a share of the height.", low=0, high=1, step=0.005,
             title="Occluder, down", idle=_NO_OCCLUDER),
    ),
)  # fmt: skip
