"""One bin of one RoI, twice: as RoI pooling rounds it, and as RoIAlign samples it."""

from functools import partial

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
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
from gui.views import (
    Boxes,
    Grid,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    number,
    tint,
)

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
        f"Proposal {index + 1:,}",
        picture_of(run),
        Boxes(rois.boxes[index], "current"),
        Boxes(true_bin / shared.to_cells, "truth", solid=True, fill=0.3),
    )
    levels = (0.0, max(float(values.max()), 0.01))

    here = Boxes(cell_box(down, across), "tint3", width=3)
    bins = HeatMap(aligned, palette="grey", levels=levels, numbers=False, legend=False)
    output = Canvas("aligned", "Its 7 × 7 bins", bins, here, zoomable=False, **choosing_bins())
    middle, reach = centres(span), (span[2:] - span[:2]).max() / 2 + 0.8
    close_up = partial(Canvas, extent=np.r_[middle - reach, middle + reach], camera="bin")
    photo = Picture(
        run[INPUT].image, np.array([0, 0, *run[INPUT].size]) * shared.to_cells, dim=0.55
    )
    rows, cols = values.shape
    cell_lines = Grid((0, 0, cols, rows), rows, cols, opacity=0.8)
    wanted = Boxes(true_bin, "truth", width=4, name="the part that we want: a bin")
    off = float((abs(span - true_bin) / shared.to_cells).max())
    rounded = close_up(
        "rounded",
        "RoI pooling snaps to the map's cells",
        photo,
        cell_lines,
        moving("snap", true_bin, Boxes(span, "tint1", width=4, fill=0.35)),
        wanted,
        Later("snap", _above(span, f"reads this: {off:.0f} px off", "tint1")),
    )
    points = _every_pair(grids.xs[index, across], grids.ys[index, down])
    x, y = points[nearest(points, SAMPLE.at(selection) or points[0])]
    sample = sample_at(values[..., None], x, y)
    cells = sample.cells[:, ::-1] + 0.5  # their centres, as x and y
    exploring = bool(SAMPLE.at(selection) or selection[BIN])
    working: list[Layer] = [
        Lines(np.c_[cells, np.tile(sample.point, (4, 1))], "tint2", width=2),
        *(
            Label(col + 0.5, row + 0.5, number(values[row, col], 1), "tint2", optional=True)
            for row, col in sample.cells
        ),
        Points(sample.point, "current", size=11),
    ]
    sampled = close_up(
        "sampled",
        "RoIAlign, rounded first" if rounding else "RoIAlign reads between the cells",
        photo,
        cell_lines,
        Boxes(true_bin, "tint3", width=0, fill=0.35),
        wanted,
        Points(points, "tint3", size=14),
        _above(true_bin, "reads at these points", "tint3"),
        *(working if exploring else []),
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
    if not exploring:
        formula = (
            f"This bin's value: {tint(number(one.values[down, across, 0], 2), 'tint1')} "
            f"by RoI pooling (the largest cell), {mean} by RoIAlign (the points' mean)"
        )
    layout = Row((Column(picture, output, slider), 2), (rounded, 4), (sampled, 4))
    first, facts = ("picture", "rounded", "sampled"), {} if rounding else {"off": off}
    return Sheet(layout, formula, following.timeline, first, lead="sampled", facts=facts)


ALIGN_PAGE = proposal_page(_sheet, partial(pooled_thumbnail, ALIGN), CHANNEL_RANK, BIN, SAMPLE)


def _above(box: Array, text: str, role: str) -> Label:
    return Label(centres(box)[0], box[1] - 0.08, text, role, anchor=(0.5, 1), size=1.1, bold=True)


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
