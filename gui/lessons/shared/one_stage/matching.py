"""Which anchors training would call positive, for each object of this picture."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import iou
from algorithms.one_stage.anchors import ANCHORS
from algorithms.one_stage.matching import MATCHING
from algorithms.pipeline import Array, Run
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.one_stage.anchors import anchor_noun
from gui.lessons.shared.truth import (
    DRAWING,
    asking_for_truth,
    drag_truth,
    target_caption,
    target_marks,
)
from gui.shell.sheets import (
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import tune
from gui.state.selection import Selection
from gui.views import Axis, Bars, Boxes, Later, Layer, Rule, number, plural, terms, tint


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[ANCHORS].boxes[run[MATCHING].positives], width=1)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    matching, anchors = run[MATCHING], run[ANCHORS]
    targets, positives = matching.targets, matching.positives
    if not len(targets.boxes):
        return asking_for_truth(run, selection)
    timeline = playhead(selection, MATCHING, len(targets.boxes), "object", rate=1)
    own = positives[matching.matched[positives] == timeline.index]
    picture = PictureCanvas(
        "picture",
        target_caption(targets),
        picture_of(run, 0.35),
        Later("others", Boxes(anchors.boxes[positives], width=1, opacity=0.6, name="positive")),
        Later("own", Boxes(anchors.boxes[own], "current", width=1, name="this object's")),
        *target_marks(targets, selection),
        click=on_box(targets.boxes, timeline.seek),
        drag=partial(drag_truth, run),
    )
    negatives = len(matching.negatives)
    groups = [("positive", len(positives), "kept"), ("negative", negatives, "rejected")]
    groups += [("in between", len(anchors.boxes) - len(positives) - negatives, "neutral")]
    bars = [(f"{name}: {count:,}", count, role) for name, count, role in groups]
    counts = named_bars(
        "counts",
        f"Every {anchor_noun(run)} of the picture",
        bars,
        Axis("", (0, len(anchors.boxes))),
    )
    limit = number(float(run.settings["positive_iou"]), 2)
    formula = terms(
        f"IoU ≥ {limit}, or an object's best: {tint(len(own), 'current')} for this object",
        f", {tint(plural(len(positives), 'positive'), 'kept')} in all",
        f", against {tint(plural(negatives, 'negative'), 'rejected')}",
    )
    facts: dict[str, object] = {"noun": anchor_noun(run), "limit": limit}
    if len(positives):
        facts["ratio"] = negatives / len(positives)
    right = Column(_overlaps(run, targets.boxes[timeline.index]), counts)
    return Sheet(Row((picture, 3), (right, 2)), formula, timeline, facts=facts)


def _overlaps(run: Run, box: Array) -> Plot:
    anchors = run[ANCHORS]
    best = np.maximum.reduceat(iou(anchors.boxes, box), anchors.starts[:-1])
    names = {float(place): level.name for place, level in enumerate(anchors.levels)}
    return Plot(
        "overlaps",
        "Its best IoU on each map. Drag the line",
        Bars([*names], best, "current", width=0.6, labels=[number(each, 2) for each in best]),
        Rule(y=float(run.settings["positive_iou"]), label="positive", width=2),
        x=Axis("", (-0.5, len(names) - 0.1), names),
        y=Axis("", (0, 1.1), {0: "0", 0.5: "0.5", 1: "1"}),
        pick=lambda point: tune(run, "positive_iou", point[1]),
    )


MATCHING_PAGE = Page(_sheet, _thumbnail, selection=(DRAWING,))
