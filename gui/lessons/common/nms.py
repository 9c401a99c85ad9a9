"""Non-maximum suppression, one decision at a time."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.boxes import area, intersection
from algorithms.boxes.geometry import box_at
from algorithms.boxes.nms import Round, Suppression, replay_round, scores_at
from algorithms.pipeline import Array, Report, Run
from gui.lessons.common.marks import score_text
from gui.shell.page import Page, Selection, Sheet, Timeline, picture_of
from gui.views import Axis, Bars, Boxes, Canvas, Label, Layer, Plot, column, number, row, tint
from gui.views.contact_sheet import around
from gui.views.formula import telling_apart
from gui.views.pointer import Point

_SHADED = 12  # overlaps of one winner
_BARS = 24
_DRAWN = 300
_CROWD = 120  # More boxes than this are drawn faintly, or they would bury the picture.


class NmsPage(Page):
    def build(self) -> QWidget:
        self.picture, self.pair, self.queue = self.main_canvas(), Canvas(zoomable=False), Plot()
        self.picture.on.click = self.click_box
        self.queue.on.click = self._click_bar
        return row((self.picture, 3), (column((self.pair, 1), (self.queue, 1)), 2))

    def main_canvas(self) -> Canvas:
        return self.picture_canvas()

    @classmethod
    def backdrop(cls, run: Run) -> Sequence[Layer]:
        return [picture_of(run, dim=0.25)]

    @classmethod
    def thumbnail(cls, run: Run, step: str) -> Sequence[Layer]:
        result: Suppression = run[step]
        dropped = Boxes(result.candidates.boxes[:60], "rejected", width=1, solid=True)
        return [*cls.backdrop(run), dropped, Boxes(result.detections.boxes[:20])]

    def seek(self, index: int) -> None:
        self.select(**{f"{self.step}.frame": index, f"{self.step}.candidate": None})

    def point_at(self, report: Report) -> None:
        self._show_fate(report.focus.get("candidate"))

    def name_of(self, result: Suppression, candidate: int) -> str:
        """What stands before a box's score in its label."""
        several = len(set(result.detections.labels[:100])) > 1
        return f"{result.candidates.labels[candidate]} " if several else ""

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        result: Suppression = run[self.step]
        if not len(result.kept):
            sheet.draw(self.picture, "No box came this far", *self.backdrop(run))
            sheet.draw(self.pair, "")
            sheet.draw(self.queue, "")
            sheet.formula = "With no boxes, there is nothing to decide."
            return
        log = run.events(self.step)
        index = self.frame(selection, len(log), default=int(log.starts[1] > 1))
        candidate = selection.get(f"{self.step}.candidate")
        if candidate is not None and candidate < len(result.candidates):
            fateful = int(result.decided_in[candidate])
            place = np.argmax(log.batch(fateful).focus["candidate"] == candidate)
            index = int(log.starts[fateful] + place)
        turn, compared = log.locate(index)
        played = replay_round(result, turn)
        sheet.timeline = Timeline(index, len(log), "decision", rate=max(1.2, len(log) / 60))

        kept = result.kept[:turn]
        dropped = result.decided_in < turn
        dropped[kept] = False
        dropped[played.others[:compared]] = played.dropped[:compared]
        waiting = (result.decided_in >= turn) & ~dropped
        waiting[played.winner] = False
        self._draw_picture(run, sheet, played, compared, turn, dropped, waiting)
        self._draw_queue(result, sheet, played, compared, turn, dropped)
        self._draw_pair(run, sheet, played, compared, turn)

    def _draw_picture(
        self,
        run: Run,
        sheet: Sheet,
        played: Round,
        compared: int,
        turn: int,
        dropped: Array,
        waiting: Array,
    ) -> None:
        result: Suppression = run[self.step]
        boxes, scores = result.candidates.boxes, result.detections.scores
        winner, kept = boxes[played.winner], result.kept[:turn]
        rivals = slice(compared - 1, compared) if compared else slice(_SHADED)
        shared = intersection(winner, boxes[played.others[rivals]])
        drawn = result.candidates.ranking()[:_DRAWN]
        fade = min(1, _CROWD / len(drawn)) ** 0.9
        gone, left = (boxes[drawn[which[drawn]]] for which in (dropped, waiting))
        among = f" (of the best {_DRAWN:,})" if len(drawn) < len(boxes) else ""
        names = [
            self.name_of(result, c) + score_text(s)
            for c, s in zip(result.kept[:60], scores, strict=False)
        ]
        sheet.draw(
            self.picture,
            f"Round {turn + 1}: {turn + 1:,} kept, {dropped.sum():,} suppressed, {waiting.sum():,} "
            "waiting",
            *self.backdrop(run),
            Boxes(gone, "rejected", width=1, opacity=0.8 * fade, name="suppressed"),
            Boxes(left, "neutral", width=1, opacity=fade, name=f"waiting{among}"),
            Boxes(shared, "tint2", width=0, fill=0.45 / max(len(shared), 1) ** 0.6, name="overlap"),
            Boxes(boxes[played.others[rivals]] if compared else [], "tint3", name="compared"),
            Boxes(
                winner,
                "current",
                width=3,
                name="best",
                labels=[self.name_of(result, played.winner) + score_text(scores[turn])],
            ),
            Boxes(boxes[kept], "kept", labels=names, name="kept"),
            *(
                Label((x0 + x1) / 2, (y0 + y1) / 2, f"{overlap:.2f}", "tint2", optional=True)
                for (x0, y0, x1, y1), overlap in zip(shared, played.overlaps[rivals], strict=True)
            ),
        )

    def _draw_queue(
        self,
        result: Suppression,
        sheet: Sheet,
        played: Round,
        compared: int,
        turn: int,
        dropped: Array,
    ) -> None:
        ranking = result.candidates.ranking()
        current = played.others[compared - 1] if compared else played.winner
        first = int(np.argmax(ranking == current)) // _BARS * _BARS
        shown = sheet.facts["bars"] = ranking[first : first + _BARS]
        places = np.arange(len(shown)) + first + 1
        sheet.facts["first_place"] = first + 1
        original = result.candidates.scores[shown]
        scores = np.where(result.decided_in[shown] < turn, original, scores_at(result, turn, shown))
        latest = dict(zip(result.kept[: turn + 1], result.detections.scores, strict=False))
        latest |= dict(zip(played.others[:compared], played.scores_after, strict=False))
        scores = np.array([latest.get(c, score) for c, score in zip(shown, scores, strict=True)])
        roles = np.select(
            [
                shown == played.winner,
                dropped[shown],
                shown == current,
                result.decided_in[shown] < turn,
            ],
            ["current", "rejected", "tint3", "kept"],
            "neutral",
        )
        bars = [
            Bars(places[roles == role], scores[roles == role], role)
            for role in np.unique(roles).tolist()
        ]
        before = Bars(places, original, "neutral", opacity=0.25)
        axis = Axis("rank", (first + 0.4, first + max(len(shown), 4) + 0.6), whole=True)
        sheet.draw(self.queue, "The boxes in order of score", before, *bars, x=axis)

    def _draw_pair(self, run: Run, sheet: Sheet, played: Round, compared: int, turn: int) -> None:
        result: Suppression = run[self.step]
        winner = result.candidates.boxes[played.winner]
        best = Boxes(winner, "current", width=3)
        if not compared:
            sheet.draw(
                self.pair,
                "The best box that is left: kept",
                *self.backdrop(run),
                best,
                extent=around(winner),
            )
            sheet.formula = (
                f"Best score left: {tint(score_text(result.detections.scores[turn]), 'current')}. "
                f"Keep it. Undecided boxes that touch it: {tint(len(played.others), 'tint2')}."
            )
            return
        other = result.candidates.boxes[played.others[compared - 1]]
        shared = intersection(winner, other)
        lost = bool(played.dropped[compared - 1])
        lowered = played.scores_after[compared - 1] != played.scores_before[compared - 1]
        verdict = "suppressed" if lost else "lowered" if lowered else "spared"
        sheet.draw(
            self.pair,
            f"This pair: the weaker box is {verdict}",
            *self.backdrop(run),
            Boxes(shared, "tint2", width=0, fill=0.45),
            Boxes(other, "tint3", width=3),
            best,
            extent=around(np.r_[winner, other], 0.12),
        )
        sheet.formula = _overlap_formula(result, winner, other) + _decision(
            result, played, compared - 1
        )
        sheet.formula += " → " + tint(verdict, "rejected" if lost else "kept")

    def click_box(self, point: Point) -> None:
        self._show_fate(box_at(self.run[self.step].candidates.boxes, *point))

    def _click_bar(self, point: Point) -> None:
        place = round(point[0]) - self.facts.get("first_place", 0)
        if 0 <= place < len(self.facts.get("bars", ())):
            self._show_fate(int(self.facts["bars"][place]))

    def _show_fate(self, candidate: int | None) -> None:
        if candidate is not None:
            self.select(**{f"{self.step}.candidate": candidate})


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
