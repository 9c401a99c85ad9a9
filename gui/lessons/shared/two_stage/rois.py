"""A proposal projected onto the shared map."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes import area
from algorithms.networks.inspection import channels_for
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.proposals.ranking import PROPOSALS
from algorithms.two_stage.roi_pooling import ROIS
from algorithms.two_stage.shared_map import SHARED_MAP
from gui.lessons.shared.proposals.following import proposal_page
from gui.lessons.shared.proposals.regions import whole
from gui.lessons.shared.two_stage.chosen import follow_scored
from gui.lessons.shared.two_stage.shared_map import SHARED_MAP_PAGE
from gui.shell.sheets import Column, Row, Sheet, Slider, nothing, picture_of
from gui.state.selection import Field, Selection
from gui.views import Boxes, Grid, HeatMap, Later, Layer, number, plural, terms, tint

CHANNEL_RANK = Field[int]("channel_rank", 0)


def chosen_channel(run: Run, selection: Selection, proposal: int) -> tuple[int, Slider]:
    """One channel of the shared map, by default that which stands out most in the RoI."""
    order = channels_for(run[SHARED_MAP].values, run[ROIS].rounded[proposal])
    rank = min(selection[CHANNEL_RANK], len(order) - 1)
    label, text = "Channel", f"number {order[rank] + 1}"
    return int(order[rank]), Slider("channels", label, rank, len(order), CHANNEL_RANK.to, text)


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [*SHARED_MAP_PAGE.thumbnail(run), Boxes(run[ROIS].exact[:8], "current", width=1)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    rois, shared = run[ROIS], run[SHARED_MAP]
    if not len(rois.boxes):
        return nothing(picture_of(run))
    following = follow_scored(run, selection)
    index, (channel, slider) = following.index, chosen_channel(run, selection, following.index)
    values, box = shared.values[..., channel], rois.boxes[index]
    layers = picture_of(run), Boxes(box, "current", width=3, name="the proposal")
    picture = following.picture(f"Proposal {index + 1:,}, in the picture", *layers)
    rounded = Boxes(rois.rounded[index] / shared.to_cells, "tint1", width=4, name="the RoI")
    on_map = following.picture(
        "The same place, on the shared map",
        HeatMap(values, whole(run)),
        Grid(whole(run), len(values), values.shape[1], opacity=0.15),
        Boxes(box, "current", name="exactly"),
        Later("snap", rounded, before=replace(rounded, boxes=box, name="")),
        name="map",
    )
    views = area(rois.boxes).sum() / np.prod(run[INPUT].size)
    formula = terms(
        f"{_edges(box, 0)} px / {number(1 / shared.to_cells[0], 1)} = "
        f"{tint(_edges(rois.exact[index], 1), 'current')}",
        f" ≈ {tint(_edges(rois.rounded[index], 0), 'tint1')} cells",
    )
    facts = {"proposals": plural(len(rois.boxes), "proposal"), "views": float(views)}
    layout = Row((picture, 2), (Column(on_map, slider), 3))
    return Sheet(layout, formula, following.timeline, facts=facts)


ROIS_PAGE = proposal_page(_sheet, _thumbnail, CHANNEL_RANK, related=(PROPOSALS,))


def _edges(box: Array, decimals: int) -> str:
    return "[" + ", ".join(f"{edge:.{decimals}f}" for edge in box) + "]"
