"""What `detscope train` runs for each method of the R-CNN family.

Features and proposals are kept in the cache folder as they are computed, and the networks' state
in the checkpoint after each epoch, so an interrupted training loses little.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from algorithms.learning.training import TrainingSet
from algorithms.networks.head_training import (
    checked_dataset,
    head_trainer,
    labels_to_learn,
    schedule_parameters,
)
from algorithms.networks.heads import Head
from algorithms.networks.optimiser import Schedule
from algorithms.pipeline import InputError, Integer, Real
from algorithms.two_stage import layouts, rcnn
from algorithms.two_stage.training import outlines
from algorithms.two_stage.training.crops import training_crops
from algorithms.two_stage.training.detector import train_detector
from algorithms.two_stage.training.linear_heads import fit_linear_heads
from algorithms.two_stage.training.mask_branch import train_masks
from algorithms.two_stage.training.objectives import Recipe

PICTURES_PER_BATCH = 6
MASKS_PER_BATCH = 16
WEIGHT_DECAY = 0.05
ORTHOGONAL_STEP = 10  # Of the hidden layers, in learning rates.
RECIPES = {
    "fast-rcnn": Recipe(with_rpn=False, object_share=0.25, align=False),
    "faster-rcnn": Recipe(with_rpn=True, object_share=0.4, align=False),
    "mask-rcnn": Recipe(with_rpn=True, object_share=0.4, align=True),
}


def train_rcnn(
    data: TrainingSet,
    checkpoint: Path,
    *,
    backbone: str,
    background: int,
    cost: float,
    ridge: float,
) -> Head:
    dataset, labels = checked_dataset(data, backbone)
    crops = training_crops(dataset.examples, labels, backbone, background)
    return Head("rcnn", backbone, labels, fit_linear_heads(crops, labels, cost, ridge))


def train_boxes(
    method: str,
    data: TrainingSet,
    checkpoint: Path,
    *,
    backbone: str,
    epochs: int,
    learning_rate: float,
    mirror: bool,
) -> Head:
    """Train Fast or Faster R-CNN."""
    dataset, labels = checked_dataset(data, backbone)
    recipe, schedule = RECIPES[method], _schedule(epochs, learning_rate)
    trained = train_detector(
        dataset.examples, labels, backbone, mirror, recipe, schedule, checkpoint
    )
    return Head(method, backbone, labels, trained)


def train_mask_rcnn(
    data: TrainingSet,
    checkpoint: Path,
    *,
    backbone: str,
    epochs: int,
    learning_rate: float,
    mirror: bool,
    mask_epochs: int,
    hold_out: int,
) -> Head:
    dataset, _ = checked_dataset(data, backbone)
    left_alone = {example.picture for example in outlines.held_out(dataset.examples, hold_out)}
    examples = tuple(each for each in dataset.examples if each.picture not in left_alone)
    masks = [(each, outlines.read_outlines(each)) for each in outlines.with_outlines(examples)]
    if not any(len(each.numbers) for _, each in masks):
        wanted = outlines.outline_file(dataset.examples[0])
        raise InputError(
            f"{dataset.path}: no object to train on has a mask, in a file like {wanted}"
        )

    labels = labels_to_learn(replace(dataset, examples=examples))
    recipe, schedule = RECIPES["mask-rcnn"], _schedule(epochs, learning_rate)
    trained = train_detector(examples, labels, backbone, mirror, recipe, schedule, checkpoint)
    schedule = replace(schedule, epochs=mask_epochs, batch_size=MASKS_PER_BATCH)
    branch = train_masks(trained, masks, labels, backbone, mirror, schedule)
    return Head("mask-rcnn", backbone, labels, trained | branch)


def _schedule(epochs: int, rate: float) -> Schedule:
    step = ORTHOGONAL_STEP * rate
    return Schedule(epochs, PICTURES_PER_BATCH, rate, WEIGHT_DECAY, orthogonal_step=step)


# fmt: off
_SCHEDULE = schedule_parameters(epochs=4, learning_rate=0.003)

RCNN = head_trainer(
    train_rcnn,
    rcnn.BACKBONE,
    Integer("background", 16, "Crops of background from each picture.", low=1, high=300,
            title="Background crops"),
    Real("cost", 0.001, "The SVMs' C: the price of a margin that is missed.", low=1e-6, high=100,
         title="SVM cost C"),
    Real("ridge", 2000, "The regressors' λ: the price of large weights.", low=0.01, high=1e6,
         title="Ridge λ"),
)
FAST = head_trainer(partial(train_boxes, "fast-rcnn"), layouts.BACKBONE, *_SCHEDULE)
FASTER = head_trainer(partial(train_boxes, "faster-rcnn"), layouts.BACKBONE, *_SCHEDULE)
MASK = head_trainer(
    train_mask_rcnn,
    layouts.BACKBONE,
    *_SCHEDULE,
    Integer("mask_epochs", 8, "Passes over the objects that have masks.", low=1, high=1000,
            title="Mask epochs"),
    Integer("hold_out", 0, "Leave out every nth picture with masks, to measure on; 0 for none.",
            low=0, high=100, title="Hold out every nth"),
)
# fmt: on
