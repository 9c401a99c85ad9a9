"""Latent SVM in small: MI-SVM on points, then one component with parts on drawn figures.

It makes the moves of `training/schedule.py` with the same functions, and keeps every one.
"""

from dataclasses import dataclass

import numpy as np

from algorithms.dpm.model import CHANNELS, Component, Filters, Model, with_mirrors
from algorithms.dpm.training import initial
from algorithms.dpm.training.negatives import hard_negatives
from algorithms.dpm.training.positives import Labelled, Positive, describe_positives, relabel
from algorithms.dpm.training.vectors import Matcher, as_svm, constraints, with_svm
from algorithms.learning.hard_negatives import HardNegatives
from algorithms.learning.lab_data import DATA, LabData
from algorithms.learning.labelled_images import LabelledImage
from algorithms.learning.latent import (
    CHOOSE,
    MINE,
    REFIT,
    SCATTER,
    WITNESSES,
    Objective,
    draw_bags,
    mi_svm,
    objective,
)
from algorithms.learning.svm import fit_svm
from algorithms.pipeline import (
    Array,
    Integer,
    Key,
    Method,
    Real,
    Step,
    parallel_map,
    report_progress,
)

CELL_SIZE = 8
FIGURES = 24
ROOT_ROUNDS = 2
SCENE_SIDE = 280  # pixels
_CACHE_BYTES = 64 << 20


@dataclass(frozen=True)
class Examples:
    label: str
    images: tuple[Array, ...]
    positives: tuple[Positive, ...]  # one for each image
    backgrounds: tuple[LabelledImage, ...]


@dataclass(frozen=True)
class Move:
    kind: str  # CHOOSE, MINE or REFIT
    component: Component
    boxes: Array  # (figures, 1 + parts, 4) where the root and the parts lie
    mirrored: Array  # (figures,) bool
    scores: Array  # (figures,)
    negatives: int  # in the cache
    objective: Objective


@dataclass(frozen=True)
class History:
    examples: Examples
    moves: tuple[Move, ...]
    cost: float

    def model(self, move: int = -1) -> Model:
        return _model(self.examples.label, self.moves[move].component)


ROOT = Key[History]("root")
ALTERNATION = Key[History]("alternation")


def learn_root(data: LabData, *, cost: float = 0.02) -> History:
    """The root's place and side are latent too. It starts as the mean of the stretched boxes."""
    figures = data.objects[:FIGURES]
    shape = initial.root_size(np.vstack([each.objects for each in figures]), CELL_SIZE)
    empty = _model(data.label, Component.rigid(np.zeros((*shape, CHANNELS))))
    positives = parallel_map(
        lambda each: describe_positives(each.image, each.objects, np.zeros(1, int), empty)[0],
        figures,
    )
    scenes = (each.shrunk(SCENE_SIDE) for each in data.backgrounds)
    examples = Examples(
        data.label,
        tuple(each.image for each in figures),
        tuple(positives),
        tuple(scenes),
    )
    mean = initial.mean_template(np.array([each.warped for each in positives]))
    return alternate(examples, Component.rigid(mean), ROOT_ROUNDS, cost)


def learn_parts(root: History, *, parts: int = 5, rounds: int = 4) -> History:
    """Cut parts from the root where it is strongest, and let the alternation sharpen them."""
    component = initial.add_parts(root.moves[-1].component, parts)
    return alternate(root.examples, component, rounds, root.cost)


def alternate(examples: Examples, component: Component, rounds: int, cost: float) -> History:
    """Place, mine, refit. Placing and refitting lower the objective; mining reveals more of it."""
    penalty, lowest = constraints(component)
    cache, moves = HardNegatives(len(penalty), _CACHE_BYTES), list[Move]()

    def record(kind: str) -> None:
        svm = as_svm(component)
        moves.append(
            Move(
                kind,
                component,
                np.array([each.filter_boxes for each in placed]),
                np.array([each.component == 1 for each in placed]),
                svm.scores(positives),
                len(cache),
                objective(svm, positives, cache.examples, cost, penalty),
            )
        )
        so_far = History(examples, tuple(moves), cost)
        report_progress(len(moves) / (3 * rounds), f"Round {(len(moves) + 2) // 3}", so_far)

    for _ in range(rounds):
        model = _model(examples.label, component)
        placed = _place(examples, model)
        positives = np.array([each.example for each in placed])
        record(CHOOSE)
        _mine(examples, model, cache)
        record(MINE)
        start = as_svm(component)
        svm = fit_svm(
            positives, cache.examples, cost=cost, penalty=penalty, lowest=lowest, start=start
        )
        component = with_svm(component, svm)
        record(REFIT)
    return History(examples, tuple(moves), cost)


def _place(examples: Examples, model: Model) -> list[Labelled]:
    matcher = Matcher.of(Filters(model.components))
    placed = parallel_map(lambda each: relabel(each, matcher, False), examples.positives)
    return [each for each in placed if each]


def _mine(examples: Examples, model: Model, cache: HardNegatives) -> None:
    """A window whose parts have moved is a new example, so that the cache only ever grows."""
    matcher = Matcher.of(Filters(model.components))
    for found in parallel_map(lambda v: hard_negatives(v, model, matcher), examples.backgrounds):
        for negative in found:
            cache.add(negative.example.tobytes(), negative.example)


def _model(label: str, component: Component) -> Model:
    return Model(label, with_mirrors((component,)), CELL_SIZE)


# fmt: off
BAG_PARAMETERS = (
    Integer("bags", 8, "How many positive bags, and how many negative ones.", low=2, high=30,
            title="Bags of each kind"),
    Integer("instances", 4, "Points in each bag.", low=1, high=10, title="Points in a bag"),
    Integer("seed", 0, "Scatter the points in another way.", low=0, high=99, title="Random seed"),
)
BAG_COST = Real("bag_cost", 1.0, "The SVM's C for the bags.", low=0.01, high=100, logarithmic=True,
                title="SVM cost C, bags", main=True)
COST = Real("cost", 0.02, "The SVM's C for the figures.", low=0.001, high=1, step=0.001,
            logarithmic=True, title="SVM cost C, figures")
PART_PARAMETERS = (
    Integer("parts", 5, "How many parts to cut from the root.", low=1, high=8,
            title="Number of parts", main=True),
    Integer("rounds", 4, "Rounds of placing, mining and refitting.", low=1, high=10,
            title="Training rounds"),
)
# fmt: on
METHOD = Method(
    "latent-svm",
    "Latent SVM",
    (
        Step(SCATTER.made_by(draw_bags), BAG_PARAMETERS),
        Step(WITNESSES.made_by(mi_svm, SCATTER), (BAG_COST,)),
        Step(ROOT.made_by(learn_root, DATA), (COST,), plain=(alternate,)),
        Step(
            ALTERNATION.made_by(learn_parts, ROOT),
            PART_PARAMETERS,
            plain=(alternate, initial.add_parts),
        ),
    ),
)
