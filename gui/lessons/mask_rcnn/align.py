"""One bin of one RoI, twice: as RoI pooling rounds it, and as RoIAlign samples it."""

from functools import partial

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.two_stage.decisions import SCORES
from algorithms.two_stage.roi_align import ALIGN, sample_at
from algorithms.two_stage.roi_pooling import BINS, ROIS, pool_one
from algorithms.two_stage.shared_map import SHARED_MAP
from gui.lessons.shared.proposals.following import centres, nearest, proposal_page
from gui.lessons.shared.two_stage.chosen import cell_box, follow_scored
from gui.lessons.shared.two_stage.offsets import moving
from gui.lessons.shared.two_stage.pooling import BIN, choosing_bins, chosen_bin, pooled_thumbnail
from gui.lessons.shared.two_stage.rois import CHANNEL_RANK, chosen_channel
from gui.shell.sheets import Canvas, Column, Row, Sheet, follow, nothing, picture_of
from gui.state.selection import Followed, Selection
from gui.views import Boxes, HeatMap, Lines, Points, number, tint

SAMPLE = Followed("sample")
_EXAMPLES = 4


def _sheet(run: Run, selection: Selection) -> Sheet:
    rois, shared, grids = run[ROIS], run[SHARED_MAP], run[ALIGN]
    if not len(rois.boxes):
        return nothing(picture_of(run))
    following, rounding = follow_scored(run, selection, _most_rounded), run.settings["round_rois"]
    index, (channel, slider) = following.index, chosen_channel(run, selection, following.index)
    values, exact = shared.values[..., channel], rois.exact[index]
    one = pool_one(values[..., None], exact)
    aligned = grids.pool(shared.values, slice(index, index + 1))[0, ..., channel]
    down, across = chosen_bin(selection, aligned * _rounding_errors(run, index))
    (top, bottom), (left, right) = one.row_spans[down], one.col_spans[across]
    span, true_bin = np.array([left, top, right, bottom]), _bin_box(exact, down, across)
    picture = following.picture(
        f"A bin of proposal {index + 1:,}",
        picture_of(run),
        Boxes(rois.boxes[index], "current"),
        Boxes(true_bin / shared.to_cells, "truth", solid=True, fill=0.3),
    )
    levels = (0.0, max(float(values.max()), 0.01))

    here = Boxes(cell_box(down, across), "tint3", width=3)
    bins = HeatMap(aligned, palette="grey", levels=levels, numbers=False, legend=False)
    output = Canvas("aligned", "Choose a bin", bins, here, zoomable=False, **choosing_bins())
    middle, reach = centres(span), (span[2:] - span[:2]).max() / 2 + 0.7
    close_up = partial(Canvas, extent=np.r_[middle - reach, middle + reach], camera="bin")
    heat = HeatMap(values, palette="grey", levels=levels, decimals=1, legend=False)
    off = float((abs(span - true_bin) / shared.to_cells).max())
    rounded = close_up(
        "rounded",
        f"RoI pooling: up to {off:.0f} px off",
        heat,
        moving("snap", true_bin, Boxes(span, "tint1", width=4, fill=0.2, name="rounded")),
        Boxes(true_bin, "truth", width=3, name="the bin"),
    )
    points = _every_pair(grids.xs[index, across], grids.ys[index, down])
    x, y = points[nearest(points, SAMPLE.at(selection) or points[0])]
    sample = sample_at(values[..., None], x, y)
    cells = sample.cells[:, ::-1] + 0.5  # their centres, as x and y
    sampled = close_up(
        "sampled",
        "RoIAlign: rounded first" if rounding else "RoIAlign: where it really is",
        heat,
        Boxes(true_bin, "truth", width=3),
        Boxes(np.c_[cells - 0.46, cells + 0.46], "tint2", width=1.6, name="a sample's cells"),
        Lines(np.c_[cells, np.tile(sample.point, (4, 1))], "tint2", width=2),
        Points(points, "tint3", size=9, name="samples"),
        Points(sample.point, "current", size=11),
        **follow(SAMPLE),
    )
    terms = " + ".join(
        f"{share:.2f} · {tint(number(values[row, col], 1), 'tint2')}"
        for share, (row, col) in zip(sample.shares, sample.cells, strict=True)
    )
    mean = tint(number(aligned[down, across], 2), "tint3")
    formula = (
        f"this sample = {terms} = {tint(number(sample.value[0], 2), 'current')}<br>"
        f"the bin = the mean of {len(points)} = {mean}"
        f" &emsp; RoI pooling gives {tint(number(one.values[down, across, 0], 2), 'tint1')}"
    )
    layout = Row((Column(picture, output, slider), 2), (rounded, 3), (sampled, 3))
    first, facts = ("picture", "rounded", "sampled"), {} if rounding else {"off": off}
    return Sheet(layout, formula, following.timeline, first, lead="sampled", facts=facts)


ALIGN_PAGE = proposal_page(_sheet, partial(pooled_thumbnail, ALIGN), CHANNEL_RANK, BIN, SAMPLE)


def _bin_box(roi: Array, down: int, across: int) -> Array:
    return np.tile(roi[:2], 2) + cell_box(down, across) * np.tile(roi[2:] - roi[:2], 2) / BINS


def _rounding_errors(run: Run, index: int) -> Array:
    """Give (7, 7): by how many cells RoI pooling moves the edges of each bin, in all."""
    roi = run[ROIS].exact[index]
    grids = pool_one(run[SHARED_MAP].values[..., :1], roi)
    edges = np.linspace(roi[:2], roi[2:], BINS + 1)
    exact = np.stack([edges[:-1], edges[1:]], axis=2)  # bin, x or y, start or end
    down, across = abs(grids.row_spans - exact[:, 1]), abs(grids.col_spans - exact[:, 0])
    return down.sum(axis=1)[:, None] + across.sum(axis=1)


def _most_rounded(run: Run) -> int:
    """Of the best-scored proposals, the one whose bins RoI pooling moves the most."""
    best = np.argsort(-run[SCORES].scores.max(axis=1), kind="stable")[:_EXAMPLES]
    return int(max(best, key=lambda index: _rounding_errors(run, index).sum()))


def _every_pair(xs: Array, ys: Array) -> Array:
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
