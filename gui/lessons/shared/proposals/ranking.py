"""From regions to a ranked list of boxes, and the head of that list."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.boxes import area
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.proposals.inspection import position_of
from algorithms.proposals.merging import MERGES, members
from algorithms.proposals.ranking import PROPOSALS, RANKING
from algorithms.proposals.segments import SEGMENTS
from gui.lessons.shared.proposals.following import (
    PROPOSAL,
    Following,
    follow_proposal,
    proposal_page,
)
from gui.lessons.shared.proposals.regions import describe_strategy, whole
from gui.shell.sheets import Canvas, Page, Row, Sheet, nothing, on_box, picture_of
from gui.state.selection import Selection
from gui.views import Axis, Boxes, ContactSheet, Label, Later, Layer, number, plural, tint
from gui.views.contact_sheet import cut_out, fitted
from gui.views.formula import duration
from gui.views.region import Region

Remarks = Callable[[Run, int], tuple[str, str]]  # On what all proposals cost, and on one of them.
_CROPS = 12
_ENDS = 10  # The boxes shown from each end of the ranking.


def rank_axis(label: str, count: int) -> Axis:
    """For ranks from 1, drawn as their log10."""
    axis = Axis.powers_of_ten(label, count)
    return Axis(label, (-0.08, np.log10(max(count, 10)) + 0.2), axis.ticks)


def faint(count: int) -> float:
    """An opacity at which this many boxes leave the picture visible."""
    return min(0.6, 4 / max(count, 1) ** 0.5)


def _ranking_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[RANKING].boxes[:12], "current", width=1)]


def _ranking_sheet(run: Run, selection: Selection) -> Sheet:
    ranking, trees = run[RANKING], run[MERGES].strategies
    if not len(ranking.boxes):
        why = "No region is as wide and as high as min_side."
        return replace(nothing(picture_of(run)), formula=why)
    following = follow_proposal(run, selection, ranking.boxes, lambda _: 0)
    index, regions, kept = following.index, ranking.regions, len(ranking.boxes)
    tree, region = trees[ranking.strategy[index]], ranking.region[index]
    labels = run[SEGMENTS].segmentations[tree.segmentation].labels
    first, last, pixels = ranking.boxes[:_ENDS], ranking.boxes[-_ENDS:], np.prod(run[INPUT].size)
    chosen, caption = selection[PROPOSAL] is not None, f"Tried first: the top {len(first)}"
    marks: list[Layer] = [Boxes(first, "kept", width=4)]
    if chosen:
        caption = f"Number {index + 1:,}, from {describe_strategy(run, tree)}"
        marks = [
            Region(np.isin(labels, members(tree, region)), whole(run), "tint2", name="the region"),
            Boxes(ranking.boxes[index], "current", width=3, name="its box"),
        ]
    picture = following.picture(caption, picture_of(run, 0.2), *marks)
    caption = f"Tried last: the bottom {len(last)} of {kept:,}"
    sizes = following.picture(
        caption, picture_of(run, 0.2), Boxes(last, "tint1", width=4), name="sizes"
    )
    position, place = position_of(tree, region), ranking.places[index]
    formula = (
        f"v = random number {number(place / position)} · position {tint(position, 'tint2')} "
        f"from the last merge = {number(place)}"
        f" → rank {tint(index + 1, 'current')}"
    )
    if not chosen:
        early, late = (f"{np.median(area(boxes)) / pixels:.1%}" for boxes in (first, last))
        formula = (
            f"A typical box covers {tint(early, 'kept')} of the picture at the top of the list, "
            f"and {tint(late, 'tint1')} at the bottom"
        )
    facts = {"regions": regions, "trees": plural(len(trees), "tree"), "kept": kept}
    return Sheet(Row(picture, sizes), formula, following.timeline, facts=facts)


RANKING_PAGE = proposal_page(_ranking_sheet, _ranking_thumbnail)


def _on_the_search(run: Run, index: int) -> tuple[str, str]:
    box, took = run[PROPOSALS].detections.boxes[index], duration(run.total_seconds(PROPOSALS))
    return f"the search took {took}", "is {:.0f} × {:.0f} px".format(*box[2:] - box[:2])


def proposals_page(remarks: Remarks = _on_the_search) -> Page:
    """The page of the proposals, whoever proposed them."""
    return proposal_page(partial(_proposals_sheet, remarks), _proposals_thumbnail)


def _proposals_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[PROPOSALS].detections.boxes[:40], width=1)]


def _proposals_sheet(remarks: Remarks, run: Run, selection: Selection) -> Sheet:
    boxes = run[PROPOSALS].detections.boxes
    if not len(boxes):
        return nothing(picture_of(run))
    following = follow_proposal(run, selection, boxes)
    index, first = following.index, following.index // _CROPS * _CROPS
    shown = boxes[first : first + _CROPS]
    picture = following.picture(
        f"{plural(len(boxes), 'proposal')}, of no class yet",
        picture_of(run, 0.15),
        Later("all", Boxes(boxes, "neutral", width=1, opacity=faint(len(boxes)), name="all")),
        Boxes(shown, width=1.5, name=f"{first + 1:,} to {first + len(shown):,}"),
        Boxes(boxes[index], "current", width=3, labels=[f"{index + 1:,}"]),
    )
    cost, remark = remarks(run, index)
    formula = (
        f"{tint(len(boxes), 'kept')} of {run[PROPOSALS].available:,} go on; "
        f"{cost}. Number {tint(index + 1, 'current')} {remark}"
    )
    crops = _crops(run[INPUT].image, shown, first, following)
    facts = {"proposals": plural(len(boxes), "region proposal")}
    return Sheet(Row((picture, 2), crops), formula, following.timeline, facts=facts)


def _crops(image: Array, shown: Array, first: int, following: Following) -> Canvas:
    grid = ContactSheet(len(shown), shape=0.8)
    return Canvas(
        "crops",
        "What they hold",
        *(fitted(cut_out(image, box), tile) for box, tile in zip(shown, grid.boxes, strict=True)),
        Boxes(grid.boxes[following.index - first], "current", width=3),
        *(
            Label(tile[0], tile[1], f"{rank:,}", anchor=(0, 0), size=0.8)
            for rank, tile in enumerate(grid.boxes, first + 1)
        ),
        extent=grid.extent,
        zoomable=False,
        click=on_box(grid.boxes, lambda tile: following.seek(first + tile)),
    )
