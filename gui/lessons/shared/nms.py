"""Non-maximum suppression, one decision at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.boxes import area, intersection
from algorithms.boxes.nms import NMS, Round, Suppression, replay_round, scores_at
from algorithms.pipeline import Array, Key, Run
from gui.lessons.shared.marks import score_text
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    on_box,
    picture_of,
    playhead,
)
from gui.shell.sheets.sheet import BEATS
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, Label, Layer, number, plural, tint
from gui.views.contact_sheet import around
from gui.views.formula import telling_apart

_SHADED = 12  # overlaps of one winner
_BARS = 24
_DRAWN = 300
_CROWD = 120  # More boxes than this are drawn faintly, or they would bury the picture.

# Makes the large panel from its caption, its layers and what a click on it does.
MainPanel = Callable[[str, Sequence[Layer], Callable[[Point], Reply]], Canvas]


def _dimmed(run: Run) -> Sequence[Layer]:
    return [picture_of(run, dim=0.25)]


def _on_picture(caption: str, layers: Sequence[Layer], click: Callable[[Point], Reply]) -> Canvas:
    return PictureCanvas("picture", caption, *layers, click=click)


def _class_of(result: Suppression, candidate: int) -> str:
    first = result.detections.labels[:100]
    several = (first != first[:1]).any()
    return f"{result.candidates.labels[candidate]} " if several else ""


@dataclass(frozen=True)
class _Moment:
    """One decision, and how things stand after it."""

    result: Suppression
    turn: int
    played: Round
    compared: int  # How many of the winner's rivals have had their decision.
    dropped: Array  # (n,) bool

    @classmethod
    def of(cls, result: Suppression, turn: int, compared: int) -> "_Moment":
        played, dropped = replay_round(result, turn), result.decided_in < turn
        dropped[result.kept[:turn]] = False
        dropped[played.others[:compared]] = played.dropped[:compared]
        return cls(result, turn, played, compared, dropped)


@dataclass(frozen=True)
class Suppressing:
    """The page of a step that suppresses boxes, and what a lesson may change in it."""

    step: Key[Suppression] = NMS
    backdrop: Callable[[Run], Sequence[Layer]] = _dimmed
    name_of: Callable[[Suppression, int], str] = _class_of  # What stands before a box's score.

    @property
    def candidate(self) -> Field[int | None]:
        """The box whose fate is shown. It overrides the playhead."""
        return Field[int | None](f"{self.step}.candidate", None)

    @property
    def page(self) -> Page:
        return Page(
            self.sheet,
            self.thumbnail,
            selection=(self.candidate,),
            point_at=lambda run, report: self.candidate.to(report.focus.get("candidate")),
        )

    def thumbnail(self, run: Run) -> Sequence[Layer]:
        result = run[self.step]
        dropped = Boxes(result.candidates.boxes[:60], "rejected", width=1, solid=True)
        return [*self.backdrop(run), dropped, Boxes(result.detections.boxes[:20])]

    def sheet(self, run: Run, selection: Selection, main: MainPanel = _on_picture) -> Sheet:
        result, backdrop = run[self.step], self.backdrop(run)
        click = on_box(result.candidates.boxes, self.candidate.to)
        if not len(result.kept):
            empty = Column(Canvas("pair", zoomable=False), Plot("queue"))
            layout = Row((main("No box came this far", backdrop, click), 3), (empty, 2))
            return Sheet(layout, "With no boxes, there is nothing to decide.")
        timeline = self._timeline(run, selection)
        moment = _Moment.of(result, *run.events(self.step).locate(timeline.index))
        caption, marks = _marks(moment, partial(self.name_of, result))
        pair, formula = _pair(moment, backdrop)
        beside = Column(pair, _queue(moment, self.candidate))
        layout = Row((main(caption, [*backdrop, *marks], click), 3), (beside, 2))
        facts = {"boxes": plural(len(result.candidates), "box"), "kept": len(result.kept)}
        return Sheet(layout, formula, timeline, facts=facts, latex=_rule(result))

    def _timeline(self, run: Run, selection: Selection) -> Timeline:
        result, log, candidate = run[self.step], run.events(self.step), selection[self.candidate]
        frames = playhead(selection, self.step, len(log), "", default=int(log.starts[1] > 1))
        index = frames.index
        if candidate is not None and candidate < len(result.candidates):
            fateful = int(result.decided_in[candidate])
            place = np.argmax(log.batch(fateful).focus["candidate"] == candidate)
            index = int(log.starts[fateful] + place)

        def seek(index: int) -> Reply:
            return frames.seek(index), self.candidate.to(None)

        # The first round's first decisions, each later winner of the first few, and the end.
        beats = np.r_[: min(log.starts[1], 6), log.starts[1 : len(result.kept)][:13], len(log) - 1]
        story = beats.tolist() if len(log) > BEATS else ()
        return Timeline(index, len(log), "decision", seek, rate=1.2, beats=story)


NMS_PAGE = Suppressing().page


def _marks(moment: _Moment, name_of: Callable[[int], str]) -> tuple[str, list[Layer]]:
    result, turn, played, compared = moment.result, moment.turn, moment.played, moment.compared
    waiting = (result.decided_in >= turn) & ~moment.dropped
    waiting[played.winner] = False
    boxes, scores = result.candidates.boxes, result.detections.scores
    winner = boxes[played.winner]
    rivals = slice(compared - 1, compared) if compared else slice(_SHADED)
    shared = intersection(winner, boxes[played.others[rivals]])
    drawn = result.candidates.ranking()[:_DRAWN]
    fade = min(1, _CROWD / len(drawn)) ** 0.9
    gone, left = (boxes[drawn[which[drawn]]] for which in (moment.dropped, waiting))
    among = f" (of the best {_DRAWN:,})" if len(drawn) < len(boxes) else ""
    names = [name_of(c) + score_text(s) for c, s in zip(result.kept[:60], scores, strict=False)]
    best = name_of(played.winner) + score_text(scores[turn])
    counts = f"{turn + 1:,} kept, {moment.dropped.sum():,} suppressed, {waiting.sum():,} waiting"
    return f"Round {turn + 1}: {counts}", [
        Boxes(gone, "rejected", width=1, opacity=0.8 * fade, name="suppressed"),
        Boxes(left, "neutral", width=1, opacity=fade, name=f"waiting{among}"),
        Boxes(shared, "tint2", width=0, fill=0.45 / max(len(shared), 1) ** 0.6, name="overlap"),
        Boxes(boxes[played.others[rivals]] if compared else [], "tint3", name="compared"),
        Boxes(winner, "current", width=3, name="best", labels=[best]),
        Boxes(boxes[result.kept[:turn]], "kept", labels=names, name="kept"),
        *(
            Label((x0 + x1) / 2, (y0 + y1) / 2, f"{overlap:.2f}", "tint2", optional=True)
            for (x0, y0, x1, y1), overlap in zip(shared, played.overlaps[rivals], strict=True)
        ),
    ]


def _queue(moment: _Moment, candidate: Field[int | None]) -> Plot:
    result, turn, played, compared = moment.result, moment.turn, moment.played, moment.compared
    ranking = result.candidates.ranking()
    current = played.others[compared - 1] if compared else played.winner
    first = int(np.argmax(ranking == current)) // _BARS * _BARS
    shown = ranking[first : first + _BARS]
    places, decided = np.arange(len(shown)) + first + 1, result.decided_in[shown] < turn
    original = result.candidates.scores[shown]
    scores = np.where(decided, original, scores_at(result, turn, shown))
    latest = dict(zip(result.kept[: turn + 1], result.detections.scores, strict=False))
    latest |= dict(zip(played.others[:compared], played.scores_after, strict=False))
    scores = np.array([latest.get(c, score) for c, score in zip(shown, scores, strict=True)])
    roles = np.select(
        [shown == played.winner, moment.dropped[shown], shown == current, decided],
        ["current", "rejected", "tint3", "kept"],
        "neutral",
    )
    return Plot(
        "queue",
        "The boxes in order of score",
        Bars(places, original, "neutral", opacity=0.25),
        *(Bars(places[roles == r], scores[roles == r], r) for r in np.unique(roles).tolist()),
        x=Axis("rank", (first + 0.4, first + max(len(shown), 4) + 0.6), whole=True),
        click=lambda point: tuple(map(candidate.to, shown[places == round(point[0])])),
    )


def _pair(moment: _Moment, backdrop: Sequence[Layer]) -> tuple[Canvas, str]:
    result, played, row = moment.result, moment.played, moment.compared - 1
    winner = result.candidates.boxes[played.winner]
    best = Boxes(winner, "current", width=3)
    if not moment.compared:
        caption, score = "The best box that is left: kept", result.detections.scores[moment.turn]
        return Canvas("pair", caption, *backdrop, best, focus=around(winner), zoomable=False), (
            f"Best score left: {tint(score_text(score), 'current')}. "
            f"Keep it. Undecided boxes that touch it: {tint(len(played.others), 'tint2')}."
        )
    other, lost = result.candidates.boxes[played.others[row]], bool(played.dropped[row])
    lowered = played.scores_after[row] != played.scores_before[row]
    verdict = "suppressed" if lost else "lowered" if lowered else "spared"
    pair = Canvas(
        "pair",
        f"This pair: the weaker box is {verdict}",
        *backdrop,
        Boxes(intersection(winner, other), "tint2", width=0, fill=0.45),
        Boxes(other, "tint3", width=3),
        best,
        focus=around(np.r_[winner, other], 0.12),
        zoomable=False,
    )
    formula = _overlap_formula(result, winner, other) + _decision(result, played, row)
    return pair, f"{formula} → {tint(verdict, 'rejected' if lost else 'kept')}"


def _rule(result: Suppression) -> str:
    """In the notation of Bodla et al.: M is the best box left, and b a weaker one of score s."""
    name = "IoU" if result.rule.overlap == "iou" else "covered"
    overlap = rf"\tint{{tint2}}{{\mathrm{{{name}}}}}(\tint{{current}}{{M}}, \tint{{tint3}}{{b}})"
    if result.rule.nms == "gaussian":
        return rf"s \leftarrow s \, \exp(-{overlap}^2 / \sigma)"
    verdict = r"\text{suppress}\ \tint{tint3}{b}"
    if result.rule.nms == "linear":
        verdict = rf"s \leftarrow s \, (1 - {overlap})"
    return rf"{verdict} \quad \text{{if}} \quad {overlap} > N_t"


def _overlap_formula(result: Suppression, winner: Array, other: Array) -> str:
    shared, best, weaker = (
        tint(number(area(box), 0), role)
        for box, role in (
            (intersection(winner, other), "tint2"),
            (winner, "current"),
            (other, "tint3"),
        )
    )
    if result.rule.overlap == "iou":
        return f"IoU = {shared} / ({best} + {weaker} − {shared}) = "
    return f"share covered = {shared} / {weaker} = "


def _decision(result: Suppression, played: Round, row: int) -> str:
    rule, overlap = result.rule, played.overlaps[row]
    text = tint(number(overlap, telling_apart(overlap, rule.iou_threshold)), "tint2")
    if rule.nms != "gaussian":
        text += f" {'&gt;' if overlap > rule.iou_threshold else '≤'} {rule.iou_threshold:g}"
    before, after = played.scores_before[row], played.scores_after[row]
    if before != after:
        weight = (
            f"exp(−{overlap:.2f}² / {rule.sigma:g})"
            if rule.nms == "gaussian"
            else f"(1 − {overlap:.2f})"
        )
        weight = weight if before > 0 else f"(2 − {weight})"
        text += f"; score {number(before, 2)} · {weight} = {tint(number(after, 2), 'tint3')}"
        text += f" &lt; {result.floor:g}" if played.dropped[row] else ""
    return text
