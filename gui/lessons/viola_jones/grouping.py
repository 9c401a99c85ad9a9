"""Windows that agree become one box, and lone windows are dropped."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes.grouping import GROUPING, KEPT, NESTED, Grouping
from algorithms.pipeline import Report, Run
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    nothing,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import Reply, SetParameters
from gui.state.selection import Selection, frame_of
from gui.views import Axis, Bars, Boxes, Later, Layer, Rule, plural, tint
from gui.views.axes import LOG_FLOOR, log_height
from gui.views.contact_sheet import around

_BARS = 30
_CLUSTER = frame_of(GROUPING)


def _sheet(run: Run, selection: Selection) -> Sheet:
    result, backdrop = run[GROUPING], picture_of(run, 0.25)
    if not (count := len(result.votes)):
        why = "No window passed the cascade, so there is nothing to group."
        return replace(nothing(backdrop), formula=why)
    best, rate = int(result.votes.argmax()), max(1.2, count / 60)
    timeline = playhead(selection, GROUPING, count, "cluster", default=best, rate=rate)
    cluster, kept, votes = (
        timeline.index,
        result.fates == KEPT,
        np.array([plural(n, "vote") for n in result.votes]),
    )
    members, mean = result.raw.boxes[result.cluster_of == cluster], result.boxes[cluster]
    labels = votes[~kept][:60].tolist()
    dropped = Boxes(result.boxes[~kept], "rejected", labels=labels, name="rejected")
    merged = Boxes(np.tile(mean, (len(members), 1)), "current")
    picture = PictureCanvas(
        "picture",
        f"{plural(len(result.raw), 'window')} → {plural(count, 'cluster')} → {kept.sum():,} kept",
        backdrop,
        Boxes(result.raw.boxes, "neutral", width=1, opacity=0.5, name="window"),
        Later("fates", Boxes(result.boxes[kept], labels=votes[kept][:60].tolist(), name="kept")),
        Later("fates", dropped),
        Later("merge", Boxes(mean + np.array([-3, -3, 3, 3]), "current")),
        click=on_box(result.boxes, timeline.seek),
    )
    close_up = Canvas(
        "close_up",
        f"{plural(len(members), 'window')}, and their mean",
        backdrop,
        Boxes(members, "neutral", width=1, opacity=0.8),
        Later("merge", merged, before=Boxes(members, "current")),
        Later("merge", Boxes(mean, "current", width=3)),
        focus=around(members, 0.1),
        zoomable=False,
    )
    beside = Column(close_up, _votes(result, cluster))
    facts = {
        "windows": plural(len(result.raw), "window"),
        "clusters": plural(count, "cluster"),
        "kept": int(kept.sum()),
        "needed": result.min_neighbors,
    }
    return Sheet(Row((picture, 3), (beside, 2)), _formula(result, cluster), timeline, facts=facts)


def _thumbnail(run: Run) -> Sequence[Layer]:
    result = run[GROUPING]
    dropped = Boxes(result.boxes[result.fates != KEPT][:200], "rejected", solid=True)
    return [picture_of(run, 0.25), dropped, Boxes(result.detections.boxes[:200])]


def _point_at(run: Run, report: Report) -> Reply:
    return _CLUSTER.to(report.focus["cluster"]) if "cluster" in report.focus else None


PAGE = Page(_sheet, _thumbnail, point_at=_point_at)


def _votes(result: Grouping, cluster: int) -> Plot:
    ranking, needed = np.argsort(-result.votes, kind="stable"), result.min_neighbors
    first = int(np.argmax(ranking == cluster)) // _BARS * _BARS
    shown = ranking[first : first + _BARS]
    places, heights = np.arange(len(shown)), log_height(result.votes[shown])
    labels = result.votes[shown].astype(str)
    fates = [shown == cluster, result.fates[shown] == KEPT]
    roles = np.select(fates, ["current", "kept"], "rejected")
    return Plot(
        "votes",
        "Votes of each cluster. Drag the line",
        *(
            Bars(places[mine], heights[mine], role, base=LOG_FLOOR, labels=labels[mine].tolist())
            for role in np.unique(roles).tolist()
            for mine in [roles == role]
        ),
        Rule(y=float(log_height(needed + 0.5)), width=2, label=f"more than {needed}"),
        x=Axis(range=(-0.6, max(len(shown), 6)), ticks={}),
        y=Axis.powers_of_ten("", max(result.votes.max(), 100) * 1.6),
        click=lambda point: tuple(map(_CLUSTER.to, shown[places == round(point[0])])),
        drag=lambda drag: SetParameters({"min_neighbors": int(10 ** min(drag.at[1], 2))}),
    )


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
