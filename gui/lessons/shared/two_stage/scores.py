"""One proposal's best class scores, and all the proposals that pass as one class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.boxes.scored import THRESHOLD
from algorithms.pipeline import Array, Run
from algorithms.two_stage.box_head import SOFTMAX
from algorithms.two_stage.decisions import SCORES
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.proposals.following import CLASS, proposal_page
from gui.lessons.shared.two_stage.chosen import chosen_class, follow_scored
from gui.shell.sheets import Page, Plot, Row, Sheet, nothing, picture_of
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Later, Layer, number, tint

_CLASSES = 4


@dataclass(frozen=True)
class Scoring:
    """The page of the class scores. A method says how a proposal's score came about."""

    unit: str
    span: Callable[[Array], tuple[float, float]]  # of the axes, given all scores
    formula: Callable[[Run, int, int], str]  # for a proposal and a class
    background: Callable[[Run, int], float] | None = None

    @property
    def page(self) -> Page:
        return proposal_page(self.sheet, _thumbnail, related=(THRESHOLD,))

    def sheet(self, run: Run, selection: Selection) -> Sheet:
        scores = run[SCORES]
        if not len(scores.boxes):
            return nothing(picture_of(run))
        following = follow_scored(run, selection)
        index, chosen = following.index, chosen_class(run, selection, following.index)
        label, of_class = scores.labels[chosen], scores.scores[:, chosen]
        threshold = float(run.settings["score_threshold"])
        passed, text = of_class >= threshold, f"{label} {number(of_class[index], 2)}"
        others = Boxes(scores.boxes[passed], width=1, opacity=0.7, name=f"{passed.sum():,} kept")
        picture = following.picture(
            f"Proposal {index + 1:,}, and all that pass as {label}",
            picture_of(run, 0.1),
            Later("others", others),
            Boxes(scores.boxes[index], "current", width=4, labels=[text]),
        )
        layout = Row((picture, 2), self._classes(run, index, chosen))
        facts = {"label": label, "score": float(of_class[index])}
        return Sheet(layout, self.formula(run, index, chosen), following.timeline, facts=facts)

    def _classes(self, run: Run, index: int, chosen: int) -> Plot:
        labels, own = run[SCORES].labels, run[SCORES].scores[index]
        shown = np.argsort(-own, kind="stable")[:_CLASSES]
        shown[-1] = shown[-1] if chosen in shown else chosen
        bars = [(labels[c], own[c], "current" if c == chosen else "neutral") for c in shown]
        if self.background:
            bars.append(("background", self.background(run, index), "rejected"))
        return named_bars(
            "classes",
            f"Its {self.unit}: the best of {len(own)} classes",
            [(f"{label} {number(score, 2)}", score, role) for label, score, role in bars],
            Axis(range=self.span(run[SCORES].scores), whole=True),
            choose=lambda place: CLASS.to(int(shown.take(place, mode="clip"))),
        )


def _thumbnail(run: Run) -> Sequence[Layer]:
    best = np.argsort(-run[SCORES].scores.max(axis=1), kind="stable")[:10]
    return [picture_of(run, 0.3), Boxes(run[SCORES].boxes[best], width=1)]


def _softmax_formula(run: Run, index: int, class_index: int) -> str:
    scores, logits = run[SOFTMAX], run[SOFTMAX].logits[index]
    own = f"exp({tint(number(logits[class_index], 1), 'current')})"
    background = f"exp({tint(number(logits[-1], 1), 'rejected')})"
    rest = np.sort(np.delete(logits[:-1], class_index))[::-1]
    rival = f" + exp({tint(number(rest[0], 1), 'neutral')})" if len(rest) else ""
    more = f" + {len(rest) - 1} more" if len(rest) > 1 else ""
    return (
        f"p({tint(scores.labels[class_index], 'current')}) = {own} / ({own} + {background}"
        f"{rival}{more}) = {tint(number(scores.scores[index, class_index], 3), 'current')}"
    )


SOFTMAX_PAGE = Scoring(
    "probability",
    span=lambda scores: (0, 1.02),
    formula=_softmax_formula,
    background=lambda run, index: run[SOFTMAX].background[index],
).page
