"""RoI pooling: the grid over one RoI, each bin's winner, and what comes out."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.networks.inspection import channels_for
from algorithms.pipeline import Array, Key, Run
from algorithms.two_stage.roi_align import SampleGrids
from algorithms.two_stage.roi_pooling import BINS, POOLING, ROIS, PoolingGrids, pool_one
from algorithms.two_stage.shared_map import SHARED_MAP
from gui.lessons.shared.proposals.following import proposal_page
from gui.lessons.shared.two_stage.chosen import cell_at, cell_box, follow_scored
from gui.lessons.shared.two_stage.rois import CHANNEL_RANK, chosen_channel
from gui.shell.sheets import Canvas, Column, Mouse, Row, Sheet, nothing, picture_of
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Boxes, Grid, HeatMap, Later, Layer, number, tint
from gui.views.layer import Box

BIN = Field[tuple[int, int] | None]("bin", None)  # A row and a col of the pooled grid.
_LISTED = 9  # values in the formula


def chosen_bin(selection: Selection, pooled: Array) -> tuple[int, int]:
    """By default the bin with the largest value."""
    return selection[BIN] or divmod(int(pooled.argmax()), BINS)


def choosing_bins(grid: Box = (0, 0, BINS, BINS)) -> Mouse:
    """For a canvas on which the bins fill the box `grid`."""

    def choose(point: Point | None) -> Reply:
        if point is None:
            return None
        place = np.subtract(point, grid[:2]) / np.subtract(grid[2:], grid[:2]) * BINS
        inside = ((place >= 0) & (place < BINS)).all()
        return BIN.to(cell_at(place, (BINS, BINS))) if inside else None

    return {"hover": choose, "click": choose}


def pooled_thumbnail(grids: Key[PoolingGrids | SampleGrids], run: Run) -> Sequence[Layer]:
    if not len(run[ROIS].boxes):
        return []
    values = run[SHARED_MAP].values
    channel = channels_for(values, run[ROIS].rounded[0])[0]
    return [HeatMap(run[grids].pool(values, slice(1))[0, ..., channel])]


def _sheet(run: Run, selection: Selection) -> Sheet:
    rois, shared = run[ROIS], run[SHARED_MAP]
    if not len(rois.boxes):
        return nothing(picture_of(run))
    following = follow_scored(run, selection)
    index, (channel, slider) = following.index, chosen_channel(run, selection, following.index)
    values, roi = shared.values[..., channel], rois.rounded[index]
    one = pool_one(values[..., None], rois.exact[index])
    pooled = one.values[..., 0]
    down, across = chosen_bin(selection, pooled)
    (top, bottom), (left, right) = one.row_spans[down], one.col_spans[across]
    span, levels = np.array([left, top, right, bottom]), (0.0, max(float(values.max()), 0.01))
    picture = following.picture(
        f"Proposal {index + 1:,}",
        picture_of(run),
        Boxes(rois.boxes[index], "current"),
        Boxes(span / shared.to_cells, "tint1"),
    )
    width, height = roi[2:] - roi[:2]
    winner = Boxes(cell_box(*one.winners[down, across, 0]), "current", width=3, name="its max")
    cells = Canvas(
        "cells",
        f"Its {width} × {height} cells",
        HeatMap(values, levels=levels, decimals=1, legend=False),
        Later("grid", Grid(roi, BINS, BINS, "truth", 0.9)),
        Later("bin", Boxes(span, "tint1", width=3, name="a bin")),
        Later("bin", winner),
        extent=roi + np.array([-1, -1, 1, 1]),
        **choosing_bins(roi),
    )
    heat = HeatMap(pooled, levels=levels, decimals=1)
    here = Boxes(cell_box(down, across), "current", width=3)
    output = Canvas("pooled", f"Pooled: always {BINS} × {BINS}", heat, here, **choosing_bins())
    inside, channels = values[top:bottom, left:right].ravel(), shared.values.shape[2]
    listed = ", ".join(number(value, 1) for value in inside[:_LISTED])
    listed += f", … {len(inside)} cells" if len(inside) > _LISTED else ""
    formula = f"max({tint(listed, 'tint1')}) = {tint(number(pooled[down, across], 1), 'current')}"
    facts = {"width": int(width), "height": int(height), "channels": channels}
    layout = Row((Column(picture, slider), 3), (cells, 3), (output, 4))
    return Sheet(layout, formula, following.timeline, facts=facts)


POOLING_PAGE = proposal_page(_sheet, partial(pooled_thumbnail, POOLING), CHANNEL_RANK, BIN)
