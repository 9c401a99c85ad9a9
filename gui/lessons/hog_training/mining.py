"""Rounds of hard negatives, and what they are worth on unseen pictures."""

from collections.abc import Sequence

import numpy as np

from algorithms.hog.training.lab import EMERGENCE, MINING, TRIAL, Mining, detect
from algorithms.hog.training.rounds import Round, for_detector
from algorithms.pipeline import Run
from algorithms.pipeline.picture import PICTURE
from gui.lessons.hog_training.template import glyphs, scores_plot, template
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.training import Gallery, lab_page, model_buttons
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, on_box, playhead
from gui.state.selection import Field, Selection
from gui.state.trained import Trained
from gui.views import Axis, Bars, Boxes, Layer, Picture, number, plural, terms, tint

NEGATIVE = Field[int]("negative", 0)
TEMPLATE = Detail("mining", "the template")
_SHOWN = 16


def hardest(latest: Round, shape: float, count: int = _SHOWN) -> tuple[Gallery, list[Layer]]:
    """A round's worst background, with the scores that it had before the refit."""
    scores = latest.scores_before[:count]
    labels = [number(score, 2, sign=True) for score in scores] if latest.number else []
    gallery = Gallery(latest.patches[:count], shape, labels=labels)
    alarms = gallery.boxes[scores > 0] if latest.number else []
    return gallery, [*gallery.layers, Boxes(alarms, "rejected", width=2.5, name="false positive")]


def _mining(run: Run, selection: Selection, result: Mining) -> Sheet:
    timeline = playhead(
        selection, MINING, len(result.rounds), "round", default=1, rate=0.7, first=0
    )
    index, latest = timeline.index, result.rounds[timeline.index]
    gallery, layers = hardest(latest, 1.9)
    chosen = max(min(selection[NEGATIVE], len(gallery.boxes) - 1), 0)
    caption = f"Round {index}: the background that the last model scored highest"
    negatives = Canvas(
        "gallery",
        caption if index else "Random background",
        *layers,
        Boxes(gallery.boxes[chosen : chosen + 1], "current", width=3),
        pick=on_box(gallery.places, NEGATIVE.to),
    )
    scores = scores_plot("Scores after refitting", latest.positive_scores, latest.negative_scores)
    facts = {"alarms": plural(latest.false_alarms, "false positive")} if index else {}
    beside = Column(_template(result, index), scores) if TEMPLATE.wanted(selection) else scores
    sheet = Sheet(Row((negatives, 2), (beside, 1)), _formula(latest, chosen), timeline, facts=facts)
    return TEMPLATE.offered(sheet, selection)


def _template(result: Mining, index: int) -> Canvas:
    model = result.rounds[index].model
    caption, layers = "For, against", template(model)
    if index:
        change = model.weights - result.rounds[index - 1].model.weights
        layers += glyphs(-change, model, "tint1", model.window[0] * 2.16)
        caption += ", and newly against"
    return Canvas("template", caption, *layers)


def _formula(latest: Round, chosen: int) -> str:
    if not latest.number:
        return f"{latest.added:,} random windows, out of {latest.windows:,}"
    text = (
        f"Of {latest.windows:,} windows, {tint(latest.false_alarms, 'rejected')} were false "
        f"positives; {latest.added:,} that scored above −1 joined the negatives"
    )
    if len(latest.patches):
        scores = latest.scores_before[chosen], latest.scores_after[chosen]
        before, after = (tint(number(score, 2), "current") for score in scores)
        return terms(text, f"<br>Refitting takes the chosen one from {before} to {after}")
    return text


def _first_alarms(run: Run) -> Sequence[Layer]:
    return Gallery(run[MINING].rounds[1].patches[:4], 2).layers


def _trial(run: Run, selection: Selection) -> Sheet:
    trial, rounds = run[TRIAL], np.arange(len(run[TRIAL].missed))
    timeline = playhead(selection, TRIAL, len(rounds), "round", default=-1, rate=0.7, first=0)
    index, model = timeline.index, run[MINING].rounds[timeline.index].model
    found = detect(model, run.sources[PICTURE])
    picture = Canvas(
        "picture",
        f"Round {index}'s model. Its positives were all drawings",
        Picture(run[PICTURE]),
        Boxes(found.boxes, labels=[number(score, 2) for score in found.scores]),
    )
    bars = [
        Bars(rounds + shift, counts, role, width=0.36, labels=list(map(str, counts)), name=name)
        for shift, counts, role, name in (
            (-0.19, trial.false_alarms, "rejected", "false positives"),
            (0.19, trial.missed, "tint1", "figures outscored"),
        )
    ]
    top = 1.15 * max(trial.false_alarms.max(), trial.missed.max(), 1)
    errors = Plot(
        "errors",
        "Mistakes on held-out windows",
        Bars(index, top, "current", width=0.95, opacity=0.1),
        *bars,
        x=Axis("rounds of mining", whole=True),
        y=Axis(range=(0, top), whole=True),
        pick=timeline.pick,
    )
    buttons = model_buttons(Trained("hog", for_detector(model)))
    formula = (
        f"{tint(trial.false_alarms[index], 'rejected')} of {trial.background_scores.shape[1]:,} "
        f"background windows score above 0; {tint(trial.missed[index], 'tint1')} of "
        f"{trial.figure_scores.shape[1]} figures score less than the best of them"
    )
    facts = {
        "before": plural(trial.false_alarms[0], "false positive"),
        "after": trial.false_alarms[index],
        "rounds": plural(index, "round"),
    }
    layout = Column(Row(errors, picture), buttons)
    return Sheet(layout, formula, timeline, lead="errors", facts=facts)


MINING_PAGE = lab_page(MINING, Mining, _mining, _first_alarms, related=(EMERGENCE,))
TRIAL_PAGE = Page(_trial, lambda run: [Picture(run[PICTURE])], related=(MINING, EMERGENCE))
