"""Latent SVM training, round by round.

A round relabels the positives with the model so far, then mines hard negatives and refits. Roots
are learnt first, and parts are then cut from them. Unlike voc-release5, which regularises only the
largest component, each mirrored pair of components is its own SVM.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.boxes import area
from algorithms.dpm.files import read_model, write_model
from algorithms.dpm.model import CHANNELS, Component, Filters, Model, Snapshot, with_mirrors
from algorithms.dpm.training import initial
from algorithms.dpm.training.negatives import hard_negatives
from algorithms.dpm.training.pictures import VIEWS, load, varied, working_scale
from algorithms.dpm.training.positives import (
    Labelled,
    Positive,
    describe_positives,
    fit_box_prediction,
    relabel,
)
from algorithms.dpm.training.vectors import Matcher, as_svm, constraints, with_svm
from algorithms.learning.hard_negatives import HardNegatives
from algorithms.learning.svm import fit_svm
from algorithms.learning.training import Trainer, TrainingPicture, TrainingSet
from algorithms.pipeline import Array, InputError, Integer, Real, parallel_map, report_progress

CELL_SIZE = 8  # pixels
BATCH = 16  # pictures mined with one model
POSITIVE_WEIGHT = 2 / len(VIEWS)  # An object stands for its mirror image too.
FEWEST_PER_COMPONENT = 2
ANY_OCTAVE = np.array([0, 0.5, 0.5], np.float32)  # A stretched box belongs to no level.


@dataclass(frozen=True)
class Round:
    title: str
    positives: Literal["warped", "own group", "latent", "none"]
    has_parts: bool = False
    mines_all: bool = False
    shown: bool = False  # Does the finished model keep this round's snapshot?

    @property
    def effort(self) -> float:
        """Roughly how long it takes, for the progress bar."""
        return (self.positives != "none") * (4 if self.has_parts else 1) * (1 + 3 * self.mines_all)


def plan_rounds(parts: int, rounds: int) -> list[Round]:
    roots = [
        Round("Roots from stretched boxes", "warped", shown=True),
        *[Round("Roots, each on its own shapes", "own group")] * math.ceil(rounds / 3),
        *[Round("Roots as a mixture", "latent")] * (rounds // 3),
        Round("Roots after latent training", "latent", mines_all=True, shown=True),
    ]
    with_parts = [
        Round("Parts cut from the roots", "none", has_parts=True, shown=True),
        Round("Parts after one round", "latent", has_parts=True, shown=True),
        *[Round("Parts", "latent", has_parts=True)] * (rounds - 1),
        Round("Finished", "latent", has_parts=True, mines_all=True, shown=True),
    ]
    return roots + with_parts if parts else roots


def train(
    data: TrainingSet,
    checkpoint_file: Path,
    *,
    components: int = 3,
    parts: int = 8,
    cost: float = 0.3,
    rounds: int = 4,
    round_pictures: int = 250,
    cache_size: int = 1200,
    max_side: int = 640,
) -> Model:
    """Train a mixture of mirrored pairs. Each round's result goes to the checkpoint file."""
    model, positives = _first_model(data, components, max_side)
    if checkpoint_file.is_file():
        model = read_model(checkpoint_file)
    scenes = [picture for picture in data.pictures if not picture.is_crop]
    order = np.random.default_rng(0).permutation(len(scenes))
    # With a fixed C, an SVM on few objects settles for calling everything background.
    each_example = cost / math.sqrt(len(positives) / len(VIEWS))
    learner = _Learner(model, positives, scenes, each_example, cache_size << 20, max_side)
    plan = plan_rounds(parts, rounds)
    marks = np.cumsum([1, *(step.effort for step in plan)])  # Reading the positives counts as 1.
    for number in range(len(model.snapshots), len(plan)):
        step = plan[number]
        if step.positives == "none":
            learner.start_with([initial.add_parts(pair, parts) for pair in learner.pairs])
        else:
            pictures = np.roll(order, -number * round_pictures)
            learner.run(
                step,
                pictures if step.mines_all else pictures[:round_pictures],
                f"Round {number + 1} of {len(plan)}: {step.title}",
                marks[number : number + 2] / marks[-1],
            )
        snapshots = (*model.snapshots, learner.snapshot(step.title))
        model = replace(learner.model, snapshots=snapshots)
        write_model(model, checkpoint_file)
    shown = (past for past, step in zip(model.snapshots, plan, strict=True) if step.shown)
    return replace(model, snapshots=tuple(shown))


def _first_model(data: TrainingSet, count: int, max_side: int) -> tuple[Model, list[Positive]]:
    """Give empty roots of the right shapes, and the positives described for them."""
    pictures = [picture for picture in data.pictures if len(picture.objects)]
    scaled = [picture.objects * working_scale(picture, max_side) for picture in pictures]
    boxes = np.vstack([np.zeros((0, 4)), *scaled])
    _check_enough(data.label, len(boxes), count, "")
    groups = initial.split_by_aspect(boxes, count)
    shapes = [initial.root_size(boxes[groups == group], CELL_SIZE) for group in range(count)]
    roots = tuple(Component.rigid(np.zeros((*shape, CHANNELS))) for shape in shapes)
    model = Model(data.label, with_mirrors(roots), CELL_SIZE)
    own_groups = np.split(groups, np.cumsum([len(each) for each in scaled]))

    def describe(index: int) -> list[Positive]:
        report_progress(0, f"Describing the objects in picture {index + 1} of {len(pictures)}")
        whole = load(pictures[index], max_side)
        views = (varied(whole, *change) for change in VIEWS)
        return [
            positive
            for view in views
            for positive in describe_positives(view.image, view.objects, own_groups[index], model)
        ]

    positives = [each for some in parallel_map(describe, range(len(pictures))) for each in some]
    side = round(math.sqrt(min(area(np.r_[0, 0, shape] * CELL_SIZE) for shape in shapes)))
    usable = len(positives) // len(VIEWS)
    _check_enough(data.label, usable, count, f" of about {side}x{side} pixels or more")
    if len({positive.group for positive in positives}) < count:
        raise InputError(f"components={count}: all objects of one shape are too small; use fewer")
    return model, positives


def _check_enough(label: str, found: int, components: int, which: str) -> None:
    if found < FEWEST_PER_COMPONENT * components:
        raise InputError(
            f"too few examples of '{label}'{which}: there are {found}, and components="
            f"{components} needs at least {FEWEST_PER_COMPONENT * components}"
        )


class _Learner:
    """The state between rounds: for each mirrored pair, its weights, positives and negatives."""

    def __init__(
        self,
        model: Model,
        positives: list[Positive],
        scenes: list[TrainingPicture],
        cost: float,
        cache_bytes: int,
        max_side: int,
    ) -> None:
        self._frame, self._positives, self._scenes = model, positives, scenes
        self._cost, self._cache_bytes, self._max_side = cost, cache_bytes, max_side
        self.start_with(list(model.components[::2]))

    def start_with(self, pairs: list[Component]) -> None:
        """Take components of a new structure, for which the old examples are of no use."""
        self.pairs = pairs
        lengths = [len(as_svm(pair).weights) for pair in pairs]
        self._caches = [HardNegatives(each, self._cache_bytes // len(pairs)) for each in lengths]
        self._examples = [np.zeros((0, each), np.float32) for each in lengths]

    @property
    def model(self) -> Model:
        return replace(self._frame, components=with_mirrors(tuple(self.pairs)))

    def snapshot(self, title: str) -> Snapshot:
        positives, negatives = sum(map(len, self._examples)), sum(map(len, self._caches))
        return Snapshot(title, tuple(self.pairs), positives, negatives)

    def run(self, step: Round, pictures: Array, title: str, span: Array) -> None:
        """One round. Its progress runs over `span`."""
        report_progress(span[0], f"{title}: placing the positives")
        if step.positives == "warped":
            self._take_warped()
        else:
            self._relabel(step.positives == "own group", fit_boxes=step.mines_all)
        for start in range(0, len(pictures), BATCH):
            done = float(np.interp(start, (0, len(pictures)), span))
            report_progress(done, f"{title}: {sum(map(len, self._caches))} hard negatives")
            self._mine(pictures[start : start + BATCH])
            if any(cache.is_due for cache in self._caches):
                self._refit_all()
        if step.positives == "warped" and not any(self._caches):
            raise InputError("no background to learn from: add pictures without the object")
        self._refit_all()

    def _take_warped(self) -> None:
        for pair in range(len(self.pairs)):
            warped = np.array([each.warped for each in self._positives if each.group == pair])
            cells = initial.face_one_way(warped)
            octaves = np.tile(ANY_OCTAVE, (len(cells), 1))
            self._examples[pair] = np.c_[cells.reshape(len(cells), -1), octaves]
            self.pairs[pair] = Component.rigid(initial.mean_template(cells))

    def _relabel(self, own_group: bool, fit_boxes: bool) -> None:
        matcher = Matcher.of(Filters(self.model.components))
        labelled = parallel_map(lambda each: relabel(each, matcher, own_group), self._positives)
        for pair, component in enumerate(self.pairs):
            own: list[Labelled] = [x for x in labelled if x and x.component // 2 == pair]
            examples = np.array([each.example for each in own], np.float32)
            self._examples[pair] = examples.reshape(len(own), self._examples[pair].shape[1])
            if fit_boxes:
                self.pairs[pair] = fit_box_prediction(component, own)

    def _mine(self, pictures: Array) -> None:
        model = self.model
        matcher = Matcher.of(Filters(model.components))
        found = parallel_map(
            lambda index: hard_negatives(load(self._scenes[index], self._max_side), model, matcher),
            pictures,
        )
        for picture, negatives in zip(pictures, found, strict=True):
            for pair, key, example in negatives:
                self._caches[pair].add((picture, key), example)

    def _refit_all(self) -> None:
        with threadpool_limits(1):  # Else the rounding of sums depends on the number of cores.
            parallel_map(self._refit, range(len(self.pairs)))

    def _refit(self, pair: int) -> None:
        component, cache = self.pairs[pair], self._caches[pair]
        svm = as_svm(component)
        if len(self._examples[pair]) and len(cache):
            penalty, lowest = constraints(component)
            svm = fit_svm(
                self._examples[pair],
                cache.examples,
                cost=self._cost,
                positive_weight=POSITIVE_WEIGHT,
                penalty=penalty,
                lowest=lowest,
                start=svm,
            )
        self.pairs[pair] = with_svm(component, svm)
        cache.shrink(svm)


TRAINER = Trainer(
    (
        Integer("components", 3, "Shapes in the mixture; each also gets its mirror image.", low=1,
                high=6, title="Mixture components"),
        Integer("parts", 8, "Parts of each component; 0 trains root filters only.", low=0, high=16,
                title="Number of parts"),
        Real("cost", 0.3, "The SVM's C is this over √objects; higher fits more closely.", low=0.001,
             high=100, title="SVM cost C"),
        Integer("rounds", 4, "Rounds of relabelling and mining with parts.", low=1, high=20,
                title="Training rounds"),
        Integer("round_pictures", 250, "Pictures mined in a round; the last mines all.", low=1,
                high=100_000, title="Pictures a round"),
        Integer("cache_size", 1200, "Memory for hard negatives.", low=8, high=64_000, unit="MB",
                title="Hard-negative memory"),
        Integer("max_side", 640, "Shrink larger pictures to this.", low=64, high=2048, unit="px",
                title="Longest side"),
    ),
    train,
    write_model,
    ".npz",
)  # fmt: skip
