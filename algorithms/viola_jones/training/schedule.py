"""Building a cascade, stage by stage (Viola and Jones 2004, table 2)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from algorithms.learning.checkpoints import load_state, save_state
from algorithms.learning.labelled_images import (
    Framing,
    ImageFiles,
    LabelledImage,
    LabelledImages,
    all_objects,
    usual_shape,
    with_objects,
)
from algorithms.learning.training import Trainer, TrainingSet
from algorithms.pipeline import Array, Flag, InputError, Integer, Real, report_progress
from algorithms.pipeline.picture import to_grey
from algorithms.viola_jones.cascade import Cascade
from algorithms.viola_jones.training.bootstrap import Harvest, bootstrap
from algorithms.viola_jones.training.pool import has_contrast, some_features
from algorithms.viola_jones.training.stages import Stage, assemble, train_stage
from algorithms.viola_jones.training.writer import write_cascade

SHORTEST_SIDE = 8  # pixels
ENOUGH_POSITIVES = 10_000  # Fewer objects get more copies each, from 2 up to MOST_COPIES.
MOST_COPIES = 30
JITTER_SHIFT = 0.75  # pixels of the window
DRY = 0.1  # Training ends when no more than this share of the negatives can be found,
USELESS = 0.95  # or when a finished stage still passes more than this share of them.


@dataclass(frozen=True)
class Goals:
    stages: int
    detection_rate: float  # of each stage
    false_alarm_rate: float  # of each stage
    overall_false_alarms: float  # of the cascade, for each window of background
    features: int
    negatives: int


@dataclass(frozen=True)
class Growth:
    """A cascade in the making."""

    stages: tuple[Stage, ...]
    survivors: Array  # (n, height, width) the last stage's negatives that it let through
    looks: int  # at scenes, so far


@dataclass(frozen=True)
class Grown:
    growth: Growth
    negatives: Array  # (n, height, width) that the newest stage learnt from
    harvest: Harvest  # The search for those of them that were new.
    carried: int  # How many of them are survivors of the stage before.


def grow(
    positives: Array, scenes: LabelledImages, goals: Goals, growth: Growth | None = None
) -> Iterator[Grown]:
    """Yield after each new stage. `positives` are (n, height, width) grey windows."""
    growth = growth or Growth((), positives[:0], 0)
    size = positives.shape[2], positives.shape[1]
    for stage in growth.stages:
        positives = positives[stage.passes(positives)]
    for number in range(len(growth.stages), goals.stages):

        def tell(found: int, number: int = number) -> None:
            report_progress(number / goals.stages, f"Stage {number + 1}: {found} new negatives")

        wanted = max(goals.negatives - len(growth.survivors), goals.negatives // 4)
        harvest = bootstrap(scenes, growth.stages, size, wanted, growth.looks, tell)
        negatives = np.concatenate([harvest.crops, growth.survivors])[: goals.negatives]
        if not number and not len(negatives):
            raise InputError(
                "no background to learn from: the scenes are blank, filled by the object, or "
                f"smaller than the window of {size[0]}x{size[1]}"
            )
        good_enough = harvest.rate <= goals.overall_false_alarms
        if number and (good_enough or len(harvest.crops) <= DRY * wanted):
            return
        report_progress(
            (number + 0.5) / goals.stages,
            f"Stage {number + 1}: boosting; 1 window in {1 / harvest.rate:,.0f} still gets through",
        )
        rng = np.random.default_rng(number)
        stage = train_stage(
            positives,
            negatives,
            some_features(size, goals.features, rng),
            rng,
            detection_rate=goals.detection_rate,
            false_alarm_rate=goals.false_alarm_rate,
        )
        if stage.false_alarm_rates[-1] > USELESS:
            if number:
                return
            raise InputError(
                "no first stage tells the objects from the background: they are too alike, or "
                "features is too low for this detection_rate"
            )
        positives = positives[stage.passes(positives)]
        survivors = negatives[stage.passes(negatives)]
        growth = Growth((*growth.stages, stage), survivors, growth.looks + harvest.looks)
        carried = len(negatives) - len(harvest.crops)
        yield Grown(growth, negatives, replace(harvest, crops=harvest.crops[:0].copy()), carried)


def positive_windows(
    pictures: Iterable[LabelledImage], size: tuple[int, int], copies: int, mirror: bool
) -> Array:
    """Scale each object to fill the window, in grey. Those that the scan would skip are dropped."""
    framing = Framing(size, math.prod(size), JITTER_SHIFT, copies, mirror)
    rng, windows = np.random.default_rng(0), []
    for picture in pictures:
        grey = to_grey(picture.image)
        windows += [each for box in picture.objects for each in framing.windows(grey, box, rng)]
    crops = np.array(windows)
    if not (usable := has_contrast(crops)).any():
        raise InputError("the objects have too little contrast: a cascade skips such flat windows")
    return crops[usable]


def train(
    data: TrainingSet,
    checkpoint_file: Path,
    *,
    window_size: int = 24,
    stages: int = 22,
    detection_rate: float = 0.995,
    false_alarm_rate: float = 0.45,
    overall_false_alarms: float = 3e-6,
    features: int = 20_000,
    negatives: int = 4000,
    mirror: bool = True,
    max_side: int = 640,
) -> Cascade:
    """Train a cascade. Each finished stage goes to the checkpoint file."""
    boxes = all_objects(data)
    longest = window_size**2 // SHORTEST_SIDE
    width, height = usual_shape(boxes, window_size**2).round().clip(SHORTEST_SIDE, longest)
    size = int(width), int(height)
    copies = min(max(ENOUGH_POSITIVES // len(boxes), 2), MOST_COPIES)
    growth = _resumed(load_state(checkpoint_file))
    positives = positive_windows(with_objects(data.pictures), size, copies, mirror)
    goals = Goals(
        stages, detection_rate, false_alarm_rate, overall_false_alarms, features, negatives
    )
    for grown in grow(positives, ImageFiles(data, max_side), goals, growth):
        growth = grown.growth
        save_state(checkpoint_file, growth)
    assert growth
    return assemble(data.label, size, growth.stages)


def _resumed(state: dict[str, Array]) -> Growth | None:
    stages = tuple(
        Stage(*(state[f"stages.{number}.{each.name}"] for each in fields(Stage)))
        for number in range(sum(name.endswith(".votes") for name in state))
    )
    return Growth(stages, state["survivors"], int(state["looks"])) if stages else None


# fmt: off
STAGES = Integer("stages", 22, "Build at most this many stages.", low=1, high=50, title="Stages")
DETECTION_RATE = Real("detection_rate", 0.995, "The share of objects that each stage must keep.",
                      low=0.8, high=1, step=0.001, title="Detection rate a stage")
FALSE_ALARM_RATE = Real("false_alarm_rate", 0.45,
                        "The share of its negatives that a stage may "
                        "let through.",
                        low=0.05, high=0.9, title="False positive rate a stage")
FEATURES = Integer("features", 20_000, "How many features of the pool to choose from.", low=10,
                   high=200_000, logarithmic=True, title="Features to choose from")
NEGATIVES = Integer("negatives", 4000, "Background windows for each stage.", low=20, high=50_000,
                    title="Negatives a stage")
TRAINER = Trainer(
    (
        Integer("window_size", 24, "The window's mean side; its shape is the objects'.", low=12,
                high=40, unit="px", title="Window size"),
        STAGES,
        DETECTION_RATE,
        FALSE_ALARM_RATE,
        Real("overall_false_alarms", 3e-6,
             "Stop once only this share of background windows "
             "passes all stages.",
             low=0, high=0.1, title="Overall false positive rate"),
        FEATURES,
        NEGATIVES,
        Flag("mirror", True, "Learn each object's mirror image too.", title="Learn mirror images"),
        Integer("max_side", 640, "Shrink larger scenes to this.", low=64, high=4096, unit="px",
                title="Longest side"),
    ),
    train,
    write_cascade,
    ".xml",
)
# fmt: on
