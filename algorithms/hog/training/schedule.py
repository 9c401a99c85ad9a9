"""`detscope train hog`, and the same from pictures in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from algorithms.hog import parameters
from algorithms.hog.model import HogModel, write_model
from algorithms.hog.training import windows
from algorithms.hog.training.rounds import Round, for_detector, mine_and_fit
from algorithms.hog.training.windows import Shape
from algorithms.learning.checkpoints import load_state, save_state
from algorithms.learning.labelled_images import ImageFiles, LabelledImage, all_objects, with_objects
from algorithms.learning.training import Trainer, TrainingSet
from algorithms.pipeline import Array, Flag, InputError, Integer, Real, report_progress

FEW_EXAMPLES_COST = 0.05  # A handful of objects must count for more against the regulariser.
TEACHING_ROUNDS = 3
SMALL_CACHE = 300  # MB of hard negatives, for training in the window


def train(
    data: TrainingSet,
    checkpoint_file: Path,
    *,
    window_width: int = 0,
    window_height: int = 0,
    object_width: int = 0,
    object_height: int = 0,
    cell_size: int = 8,
    bins: int = 9,
    block_size: int = 2,
    cost: float = 0.01,
    rounds: int = 2,
    mirror: bool = True,
    cache_size: int = 1000,
    max_side: int = 640,
) -> HogModel:
    """Train a template. Each round's weights go to the checkpoint file."""
    sides = (window_width, window_height), (object_width, object_height)
    state = load_state(checkpoint_file)
    model, positives = _positives(data, Shape(*sides, cell_size, bins, block_size), mirror)
    if state:
        model = replace(model, weights=state["weights"], bias=float(state["bias"]))
    for finished in mine_and_fit(
        model,
        positives,
        ImageFiles(data, max_side),
        cost=cost,
        rounds=rounds,
        first_round=int(state["round"]) + 1 if state else 0,
        cache_size=cache_size,
    ):
        model = finished.model
        kept = {"round": finished.number, "weights": model.weights, "bias": model.bias}
        save_state(checkpoint_file, kept)
    return for_detector(model)


def teach(label: str, pictures: Sequence[LabelledImage], *, mirror: bool = True) -> Iterator[Round]:
    """Learn from a few boxes. Whatever is not in a box is background."""
    boxes = np.vstack([np.zeros((0, 4)), *(picture.objects for picture in pictures)])
    if not len(boxes):
        raise InputError("Draw a box around at least one object first.")
    roomy = windows.small_area(boxes) >= windows.FEWEST_CELLS * Shape.cell_size**2
    shape = Shape() if roomy else Shape(cell_size=Shape.cell_size // 2)
    model = windows.frame_for_boxes(label, shape, boxes)
    cut = windows.windows_from_boxes(pictures, windows.framing(model, len(boxes), mirror))
    positives = windows.describe(cut, model)
    return mine_and_fit(
        model,
        positives,
        pictures,
        cost=FEW_EXAMPLES_COST,
        rounds=TEACHING_ROUNDS,
        cache_size=SMALL_CACHE,
    )


def _positives(data: TrainingSet, shape: Shape, mirror: bool) -> tuple[HogModel, Array]:
    """Give a model without weights, and the descriptors of the objects in its window."""
    boxes, pictures = all_objects(data), with_objects(data.pictures)
    are_crops = any(picture.is_crop for picture in data.pictures)
    usual = windows.centre_cut_size(boxes[:, 2:], shape) if are_crops else None
    if usual is None:
        model = windows.frame_for_boxes(data.label, shape, boxes, margin=0 if are_crops else 1)
        cut = windows.windows_from_boxes(pictures, windows.framing(model, len(boxes), mirror))
    else:
        model = windows.frame_for_centres(data.label, shape)
        frame = windows.framing(model, len(boxes), mirror)
        cut = windows.windows_from_centres(pictures, frame, usual)
    report_progress(0, "Describing {:,} windows of {}x{}".format(len(cut), *model.window))
    return model, windows.describe(cut, model)


# fmt: off
COST = Real("cost", 0.01, "The SVM's C: higher fits the examples more closely.", low=0.0001,
            high=10, step=0.0001, logarithmic=True, title="SVM cost C")
ROUNDS = Integer("rounds", 2, "Rounds of mining hard negatives.", low=0, high=10,
                 title="Mining rounds", usual=(0, 5))
LAYOUT = tuple(each for each in parameters.CELLS if each.name in ("cell_size", "bins"))
TRAINER = Trainer(
    (
        Integer("window_width", 0, "0 is 64 for crops that hold 64x128, else fits the objects.",
                low=0, high=512, unit="px", title="Window width"),
        Integer("window_height", 0, "0 is 128 for such crops.", low=0, high=512, unit="px",
                title="Window height"),
        Integer("object_width", 0, "Of the box that is reported; 0 is 40 in a window of 64.", low=0,
                high=512, unit="px", title="Object width"),
        Integer("object_height", 0, "0 is 96 in a window of 128.", low=0, high=512, unit="px",
                title="Object height"),
        *LAYOUT,
        *(each for each in parameters.BLOCKS if each.name == "block_size"),
        COST,
        ROUNDS,
        Flag("mirror", True, "Learn each object's mirror image too.", title="Learn mirror images"),
        Integer("cache_size", 1000, "Memory for hard negatives.", low=8, high=64_000, unit="MB",
                title="Hard-negative memory"),
        Integer("max_side", 640, "Shrink larger scenes to this.", low=64, high=4096, unit="px",
                title="Longest side"),
    ),
    train,
    lambda model, path: write_model(path, model),
    ".npz",
)
# fmt: on
