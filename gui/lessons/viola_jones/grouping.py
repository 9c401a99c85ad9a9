"""Windows that agree become one box, and lone windows are dropped."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.boxes.geometry import box_at
from algorithms.boxes.grouping import KEPT, NESTED, Grouping
from algorithms.pipeline import Report, Run
from gui.shell.page import Page, Selection, Sheet, Timeline, picture_of
from gui.views import Axis, Bars, Boxes, Canvas, Layer, Plot, Rule, column, plural, row, tint
from gui.views.contact_sheet import around
from gui.views.plot import LOG_FLOOR, log_height
from gui.views.pointer import Point

_BARS = 30


class GroupingPage(Page):
    def build(self) -> QWidget:
        self.picture, self.close_up, self.votes = (
            self.picture_canvas(),
            Canvas(zoomable=False),
            Plot(),
        )
        self.picture.on.click = self._click_cluster
        self.votes.on.click = self._click_bar
        self.votes.on.drag = lambda drag: self._set_needed(drag.at[1])
        return row((self.picture, 3), (column((self.close_up, 1), (self.votes, 1)), 2))

    @classmethod
    def thumbnail(cls, run: Run, step: str) -> Sequence[Layer]:
        result: Grouping = run[step]
        dropped = Boxes(result.boxes[result.fates != KEPT][:200], "rejected", solid=True)
        return [picture_of(run, 0.25), dropped, Boxes(result.detections.boxes[:200])]

    def point_at(self, report: Report) -> None:
        if "cluster" in report.focus:
            self.seek(report.focus["cluster"])

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        result: Grouping = run[self.step]
        picture, count = picture_of(run, 0.25), len(result.votes)
        if not count:
            self.draw_nothing(sheet, self.picture, picture)
            sheet.formula = "No window passed the cascade, so there is nothing to group."
            return
        cluster = self.frame(selection, count, default=int(result.votes.argmax()))
        sheet.timeline = Timeline(cluster, count, "cluster", rate=max(1.2, count / 60))
        kept, votes = result.fates == KEPT, result.votes.astype(str)
        members, mean = result.raw.boxes[result.cluster_of == cluster], result.boxes[cluster]
        sheet.draw(
            self.picture,
            f"{plural(len(result.raw), 'window')} → {plural(count, 'cluster')} → {kept.sum():,} "
            "kept",
            picture,
            Boxes(result.raw.boxes, "neutral", width=1, opacity=0.5, name="window"),
            Boxes(
                result.boxes[kept], labels=votes[kept][:60].tolist(), name="kept, with its votes"
            ),
            Boxes(
                result.boxes[~kept], "rejected", labels=votes[~kept][:60].tolist(), name="rejected"
            ),
            Boxes(mean + np.array([-3, -3, 3, 3]), "current"),
        )
        sheet.draw(
            self.close_up,
            f"This cluster: {plural(len(members), 'window')}, and the mean",
            picture,
            Boxes(members, "neutral", width=1, opacity=0.8),
            Boxes(mean, "current", width=3),
            extent=around(members, 0.1),
        )
        self._draw_votes(result, cluster, sheet)
        sheet.formula = _formula(result, cluster)

    def _draw_votes(self, result: Grouping, cluster: int, sheet: Sheet) -> None:
        ranking = np.argsort(-result.votes, kind="stable")
        first = int(np.argmax(ranking == cluster)) // _BARS * _BARS
        shown = sheet.facts["bars"] = ranking[first : first + _BARS]
        places, heights = np.arange(len(shown)), log_height(result.votes[shown])
        roles = np.where(
            shown == cluster, "current", np.where(result.fates[shown] == KEPT, "kept", "rejected")
        )
        sheet.draw(
            self.votes,
            "Votes of each cluster. Drag the line",
            *(
                Bars(
                    places[mine],
                    heights[mine],
                    role,
                    base=LOG_FLOOR,
                    labels=result.votes[shown][mine].astype(str).tolist(),
                )
                for role in np.unique(roles).tolist()
                for mine in [roles == role]
            ),
            Rule(
                y=float(log_height(result.min_neighbors + 0.5)),
                width=2,
                label=f"more than {result.min_neighbors}",
            ),
            x=Axis(range=(-0.6, max(len(shown), 6)), ticks={}),
            y=Axis.powers_of_ten("", max(result.votes.max(), 100) * 1.6),
        )

    def _click_cluster(self, point: Point) -> None:
        if (cluster := box_at(self.run[self.step].boxes, *point)) is not None:
            self.seek(cluster)

    def _click_bar(self, point: Point) -> None:
        if 0 <= round(point[0]) < len(self.facts.get("bars", ())):
            self.seek(int(self.facts["bars"][round(point[0])]))

    def _set_needed(self, height: float) -> None:
        self.workspace.set_parameters({"min_neighbors": int(10 ** min(height, 2))})


def _formula(result: Grouping, cluster: int) -> str:
    if not result.min_neighbors:
        return "min_neighbors is 0, so nothing is merged: these are the raw windows."
    votes, fate = result.votes[cluster], result.fates[cluster]
    enough = votes > result.min_neighbors
    text = (
        f"{tint(plural(votes, 'vote'), 'current')} {'&gt;' if enough else '≤'} min_neighbors "
        f"{result.min_neighbors}"
    )
    if fate == NESTED:
        text += f", but it lies inside a cluster with {result.votes[result.nested_in[cluster]]}"
    return f"{text} → " + (tint("kept", "kept") if fate == KEPT else tint("rejected", "rejected"))
