"""How many objects the first n proposals find, beside other ways to propose."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import FOUND_IOU
from algorithms.boxes.geometry import box_at
from algorithms.evaluation.labels import ANY_OBJECT
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.proposals.inspection import closest_boxes
from algorithms.proposals.ranking import PROPOSALS
from algorithms.proposals.recall import RECALL, Recall
from gui.lessons.shared.proposals.ranking import rank_axis
from gui.lessons.shared.truth import DRAWING, asking_for_truth, being_drawn, drag_truth
from gui.shell.sheets import (
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    nothing,
    picture_of,
    playhead,
)
from gui.shell.sheets.sheet import BEATS
from gui.state.actions import RemoveTruth, Reply
from gui.state.selection import TRUE_BOXES, UNSAVED_TRUTH, Point, Selection
from gui.views import Axis, Boxes, Curve, Layer, Rule, number, plural, tint

_ROLES = {"region proposal network": "tint2", "selective search": "tint1"}


def _thumbnail(run: Run) -> Sequence[Layer]:
    recall = run[RECALL]
    best = recall.curves[0].best_boxes if recall.curves else recall.objects
    return [picture_of(run, 0.3), Boxes(recall.objects, "truth"), Boxes(best)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    recall, proposals = run[RECALL], run[PROPOSALS].detections.boxes
    if not len(recall.objects):
        return asking_for_truth(run, selection, (5, 4))
    if not len(proposals):
        return nothing(picture_of(run))
    own, beats = recall.curves[0].recall, np.geomspace(1, len(proposals), BEATS).astype(int) - 1
    enough = int(own.argmax()) if own.any() else -1  # No later box finds another object.
    timeline = playhead(
        selection, RECALL, len(proposals), "proposal", default=enough, rate=20, beats=beats.tolist()
    )
    count = timeline.index + 1
    ranks, overlaps = closest_boxes(proposals[:count], recall.objects)
    found = overlaps >= FOUND_IOU
    labels = np.array([f"no. {r + 1}: {o:.2f}" for r, o in zip(ranks, overlaps, strict=True)])
    picture = PictureCanvas(
        "picture",
        f"The best of the first {count:,} on each object: mean IoU {number(overlaps.mean(), 2)}",
        picture_of(run, 0.2),
        Boxes(recall.objects, "truth", name="object"),
        Boxes(proposals[ranks[found]], labels=labels[found].tolist(), name="finds it"),
        Boxes(proposals[ranks[~found]], "rejected", labels=[*labels[~found]], name="misses it"),
        being_drawn(selection),
        click=partial(_remove_drawn, run, selection),
        drag=partial(drag_truth, run),
    )
    others = "".join(
        f" &emsp; {tint(each.name, _role(each.name))}: {each.recall[:count][-1]:.0%}"
        for each in recall.curves[1:]
        if len(each.recall)
    )
    formula = (
        f"recall at {tint(plural(count, 'box'), 'current')} = {tint(found.sum(), 'kept')} "
        f"found / {len(found)} = {tint(f'{found.mean():.0%}', _role(recall.curves[0].name))}"
        f"{others}"
    )
    facts = {"boxes": plural(count, "proposal"), "found": int(found.sum()), "objects": len(found)}
    return Sheet(Row((picture, 3), (_curves(recall, timeline), 2)), formula, timeline, facts=facts)


RECALL_PAGE = Page(_sheet, _thumbnail, related=(PROPOSALS,), selection=(DRAWING,))


def _curves(recall: Recall, timeline: Timeline) -> Plot:
    curves = [
        Curve(*_stairs(each.recall), _role(each.name), name=each.name, width=4 - place)
        for place, each in enumerate(recall.curves)
        if len(each.recall)
    ]
    return Plot(
        "curves",
        f"Objects found at IoU {FOUND_IOU}. Drag the line",
        *curves,
        Rule(x=float(np.log10(timeline.index + 1))),
        x=rank_axis("boxes tried", max(len(each.recall) for each in recall.curves)),
        y=Axis("recall", (-0.03, 1.05), {0: "0", 0.5: "50%", 1: "100%"}),
        pick=lambda point: timeline.seek(round(10 ** np.clip(point[0], 0, 6)) - 1),
    )


def _remove_drawn(run: Run, selection: Selection, point: Point) -> Reply:
    """Only boxes that were drawn as this page draws them; others have the result page."""
    truth = selection[TRUE_BOXES]
    if truth is None or not selection[UNSAVED_TRUTH]:
        return None
    index = box_at(run[INPUT].from_original(truth.boxes), *point)
    return RemoveTruth(index) if index is not None and truth.labels[index] == ANY_OBJECT else None


def _role(name: str) -> str:
    return _ROLES.get(name, "neutral")


def _stairs(recall: Array) -> tuple[Array, Array]:
    """The corners of a curve that only ever steps up, over log10 of the count."""
    rises = np.flatnonzero(np.diff(recall)) + 1
    counts = np.r_[1, (rises + 1).repeat(2), len(recall)]
    return np.log10(counts), recall[np.r_[0, rises]].repeat(2)
