"""Round after round, and what the stumps achieve together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.viola_jones.training.boosting_lab import (
    BOOSTING,
    COMMITTEE,
    POOL,
    SAMPLES,
    Boosted,
    as_cascade,
)
from gui.lessons.adaboost.stumps import SAMPLE, chosen_sample, stump_plot
from gui.lessons.shared.haar import feature_on
from gui.lessons.shared.training import Gallery, lab_page, model_buttons
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, on_box, playhead
from gui.state.selection import Selection
from gui.state.trained import Trained
from gui.views import Axis, Boxes, Curve, Later, Layer, Rule, number, plural, terms, tint

_MISTAKES = 12


def _sizes(weights: Array) -> Array:
    """Area follows weight. At its first weight a sample fills a quarter of its place."""
    return (0.5 * np.sqrt(weights * len(weights))).clip(0.1, 1.08)


def _boosting(run: Run, selection: Selection, result: Boosted) -> Sheet:
    crops = run[SAMPLES].training
    timeline = playhead(selection, BOOSTING, len(result.rounds), "round", rate=1)
    outcome, feature = result.rounds[timeline.index], result.features[timeline.index]
    wrong, alpha = outcome.answers != crops.labels, outcome.stump.alpha
    index, sample = timeline.index, chosen_sample(selection, crops, int(wrong.argmax()))
    winner = feature_on(crops.pixels[sample], feature)
    stump = Column(
        Canvas("face", f"The winner of round {index + 1}", *winner, zoomable=False),
        stump_plot("The weight on each side", crops, feature, outcome, sample),
    )
    start, gallery = (
        Gallery(crops.pixels, 1.4, sizes=_sizes(weights))
        for weights in (outcome.weights, outcome.next_weights)
    )
    mistakes = Boxes(
        gallery.boxes[wrong], "rejected", width=3, solid=True, name="it got these wrong"
    )
    samples = Canvas(
        "samples",
        "The examples, sized by their weight",
        Later("reweighted", gallery.layers[0], before=start.layers[0]),
        Later("reweighted", mistakes, Later("wrong", replace(mistakes, boxes=start.boxes[wrong]))),
        Boxes(gallery.places[sample], "current", name="chosen"),
        pick=on_box(gallery.places, SAMPLE.to),
    )
    before, after = number(outcome.weights[sample], 4), number(outcome.next_weights[sample], 4)
    exponent = number(alpha if wrong[sample] else -alpha, 2, sign=True)
    formula = terms(
        f"ε = {tint(number(outcome.stump.error, 3), 'rejected')}, so α = "
        f"{tint(number(alpha, 2), 'tint2')}. ",
        f"It gets the chosen sample {'wrong' if wrong[sample] else 'right'}: "
        f"{tint(before, 'current')} · exp({tint(exponent, 'tint2')}) / "
        f"{number(outcome.normaliser, 2)} = {tint(after, 'current')}",
    )
    facts = {"round": index + 1, "mistakes": plural(wrong.sum(), "example")}
    return Sheet(Row((stump, 2), (samples, 3)), formula, timeline, facts=facts)


def _last_weights(run: Run) -> Sequence[Layer]:
    sizes = _sizes(run[BOOSTING].rounds[-1].next_weights)
    return Gallery(run[SAMPLES].training.pixels[:18], 2, sizes=sizes[:18]).layers


def _committee(run: Run, selection: Selection) -> Sheet:
    committee, crops = run[COMMITTEE], run[SAMPLES].held_out
    timeline = playhead(selection, COMMITTEE, len(committee.bounds), "round", default=-1, rate=3)
    index, rounds = timeline.index, np.arange(timeline.count) + 1
    errors = Plot(
        "errors",
        "The error of all stumps so far, in per cent",
        *(
            Later(cue, Curve(rounds, 100 * rates, role, width=4, dashed=cue == "bound", name=name))
            for cue, rates, role, name in (
                ("bound", committee.bounds, "neutral", "bound"),
                ("training", committee.training_errors, "tint2", "training error"),
                ("held_out", committee.held_out_errors, "tint1", "held-out error"),
            )
        ),
        Rule(x=index + 1),
        x=Axis("round", whole=True),
        y=Axis(range=(-1, 110 * float(committee.bounds[0]))),
        pick=timeline.pick,
    )
    sums = committee.held_out_sums[index]
    margins = sums * crops.labels
    worst = np.argsort(margins, kind="stable")[:_MISTAKES]
    labels = [number(value, 1, sign=True) for value in sums[worst]]
    gallery = Gallery(crops.pixels[worst], 1.1, labels=labels)
    wrong = Boxes(gallery.boxes[margins[worst] <= 0], "rejected", width=3, name="wrong")
    mistakes = Canvas("mistakes", "The hardest held-out examples: Σ α h", *gallery.layers, wrong)
    buttons = model_buttons(Trained("viola-jones", as_cascade(run[POOL], run[BOOSTING], index + 1)))
    formula = (
        f"With {plural(index + 1, 'stump')}: training error "
        f"{tint(f'{committee.training_errors[index]:.1%}', 'tint2')} ≤ Π 2√(ε (1 − ε)) = "
        f"{tint(number(100 * committee.bounds[index]) + '%', 'neutral')}; held-out error "
        f"{tint(f'{committee.held_out_errors[index]:.1%}', 'tint1')}"
    )
    facts = {
        "stumps": plural(index + 1, "weak classifier"),
        "first": committee.training_errors[0],
        "training": committee.training_errors[index],
        "held_out": committee.held_out_errors[index],
    }
    return Sheet(Column(Row((errors, 2), mistakes), buttons), formula, timeline, facts=facts)


def _falling_bound(run: Run) -> Sequence[Layer]:
    bounds = run[COMMITTEE].bounds
    return [Curve(np.linspace(0, 1.6, len(bounds)), -bounds / bounds[0], "kept")]


BOOSTING_PAGE = lab_page(BOOSTING, Boosted, _boosting, _last_weights, related=(POOL,))
COMMITTEE_PAGE = Page(_committee, _falling_bound, related=(BOOSTING, POOL))
