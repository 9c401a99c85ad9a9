"""HOG + SVM in small, on drawn figures: the template emerges, and mining corrects it."""

from dataclasses import dataclass, replace

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.hog.blocks import sum_by_cell
from algorithms.hog.method import METHOD as DETECTOR
from algorithms.hog.model import HogModel
from algorithms.hog.training import schedule, windows
from algorithms.hog.training.mining import background_windows
from algorithms.hog.training.rounds import (
    Round,
    as_svm,
    for_detector,
    mine_and_fit,
    random_negatives,
    refit,
)
from algorithms.learning.lab_data import DATA, LabData
from algorithms.pipeline import Array, Integer, Key, Method, Run, Source, Step, report_progress

SHOWN = 12  # windows of each class
MARGIN = 12  # pixels around the figure, at the least


@dataclass(frozen=True)
class Examples:
    blank: HogModel  # without weights
    positives: Array  # (n, weights)
    negatives: Array  # (m, weights) random background
    patches: tuple[Array, ...]  # A few positive windows, then as many negative ones,
    descriptors: Array  # and their descriptors.


@dataclass(frozen=True)
class Fit:
    count: int  # of positives; there are about as many negatives
    model: HogModel
    positive_scores: Array  # of all the examples, whether they were fitted or not
    negative_scores: Array


@dataclass(frozen=True)
class Emergence:
    fits: tuple[Fit, ...]
    cost: float


@dataclass(frozen=True)
class Mining:
    rounds: tuple[Round, ...]


@dataclass(frozen=True)
class Trial:
    """Each round's model, on figures and photographs that none of them has seen."""

    figure_scores: Array  # (rounds, figures)
    background_scores: Array  # (rounds, windows)

    @property
    def missed(self) -> Array:
        """How many figures would be lost to a threshold that keeps all background out."""
        return (self.figure_scores <= self.background_scores.max(axis=1)[:, None]).sum(axis=1)

    @property
    def false_alarms(self) -> Array:
        return (self.background_scores > 0).sum(axis=1)


EXAMPLES = Key[Examples]("examples")
EMERGENCE = Key[Emergence]("emergence")
MINING = Key[Mining]("mining")
TRIAL = Key[Trial]("trial")


def gather_examples(
    data: LabData,
    *,
    window_width: int = 64,
    window_height: int = 128,
    cell_size: int = 8,
    bins: int = 9,
) -> Examples:
    """Scale every figure into the window, and cut as many windows from the photographs."""
    shape = windows.Shape((window_width, window_height), cell_size=cell_size, bins=bins)
    boxes = np.vstack([each.objects for each in data.objects])
    blank = windows.frame_for_boxes(data.label, shape, boxes, margin=MARGIN / cell_size)
    frame = replace(windows.framing(blank, len(boxes), True), copies=1)
    cut = windows.windows_from_boxes(data.objects, frame)
    mixed = np.random.default_rng(0).permutation(len(cut))
    positives = windows.describe([cut[index] for index in mixed], blank)
    found = random_negatives(blank, data.backgrounds, len(positives))
    negatives = np.random.default_rng(0).permutation(np.vstack([f.descriptors for f in found]))
    each = SHOWN // len(found)
    patches = [cut[index][1:-1, 1:-1] for index in mixed[:SHOWN]]
    patches += [patch for some in found for patch in some.patches[:each]]
    descriptors = np.vstack([positives[:SHOWN], *(some.descriptors[:each] for some in found)])
    return Examples(blank, positives, negatives, tuple(patches), descriptors)


def grow_template(examples: Examples, *, cost: float = 0.03) -> Emergence:
    """Fit to 1, 2, 4, ... figures. What they share grows, and what they do not averages out."""
    total, fits, model = len(examples.positives), list[Fit](), examples.blank
    counts = [*(2**power for power in range((total - 1).bit_length())), total]
    for count in counts:
        negatives = examples.negatives[: max(count * len(examples.negatives) // total, 1)]
        model = refit(model, examples.positives[:count], negatives, cost)
        svm = as_svm(model)
        fits.append(Fit(count, model, *map(svm.scores, (examples.positives, examples.negatives))))
        report_progress(len(fits) / len(counts), "Fitting", Emergence(tuple(fits), cost))
    return Emergence(tuple(fits), cost)


def mine(data: LabData, examples: Examples, emergence: Emergence, *, rounds: int = 2) -> Mining:
    """Scan photographs that show no figure. Whatever scores high there is a lesson to learn."""
    model, finished = emergence.fits[-1].model, list[Round]()
    positives, scenes = examples.positives, data.backgrounds
    for latest in mine_and_fit(
        model,
        positives,
        scenes,
        cost=emergence.cost,
        rounds=rounds,
        at_random=len(positives),
        cache_size=schedule.SMALL_CACHE,
    ):
        finished.append(latest)
        report_progress(len(finished) / (rounds + 1), "Mining", Mining(tuple(finished)))
    return Mining(tuple(finished))


def try_held_out(data: LabData, mining: Mining) -> Trial:
    """Score unseen figures, and every window of unseen photographs."""
    models = [each.model for each in mining.rounds]
    frame = replace(windows.framing(models[0], 1, False), copies=1)
    figures = windows.describe(windows.windows_from_boxes(data.held_out_objects, frame), models[0])
    backgrounds = [
        np.concatenate([background_windows(s, m, 0).all_scores for s in data.held_out_backgrounds])
        for m in models
    ]
    return Trial(np.array([as_svm(m).scores(figures) for m in models]), np.array(backgrounds))


def by_cell(values: Array, model: HogModel) -> Array:
    """Lay weights or a descriptor out as (cell rows, cell cols, bins), averaged over blocks."""
    blocks = values.reshape(model.weights.shape)
    return sum_by_cell(blocks) / sum_by_cell(np.ones_like(blocks))


def detect(model: HogModel, picture: Source) -> Detections:
    """Run the real detector. Its scores are the SVM's margins, moved as `for_detector` says."""
    sources = {"picture": picture, "model": for_detector(model)}
    run = Run(DETECTOR, sources, {"stride": model.cell_size})
    return run[RESULT].detections


# fmt: off
EXAMPLE_PARAMETERS = (
    Integer("window_width", 64, "Rounded down to whole cells.", low=32, high=96, step=8, unit="px",
            title="Window width"),
    Integer("window_height", 128, "The figure is scaled to fit.", low=32, high=160, step=8,
            unit="px", title="Window height"),
    *schedule.LAYOUT,
)
ROUNDS = replace(schedule.ROUNDS, default=2, low=1)
# fmt: on
METHOD = Method(
    "hog-training",
    "Training HOG + SVM",
    (
        Step(EXAMPLES.made_by(gather_examples, DATA), EXAMPLE_PARAMETERS),
        Step(EMERGENCE.made_by(grow_template, EXAMPLES), (replace(schedule.COST, default=0.03),)),
        Step(MINING.made_by(mine, DATA, EXAMPLES, EMERGENCE), (ROUNDS,), plain=(mine_and_fit,)),
        Step(TRIAL.made_by(try_held_out, DATA, MINING)),
    ),
)
