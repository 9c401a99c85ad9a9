"""The position code, and the encoder's attention, for the cell under the cursor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.decoding import centre_and_size
from algorithms.detr.encoder import ENCODER
from algorithms.detr.model import HEADS, LAYERS
from algorithms.detr.position import PER_AXIS, POSITION, angles
from algorithms.detr.predictions import PREDICTIONS
from algorithms.networks.inspection import share_within
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.channels import CELL
from gui.lessons.shared.one_stage.tiles import level_tiles
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Slider,
    Timeline,
    follow,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import Field, Selection
from gui.views import Boxes, HeatMap, Later, Layer, number, tint

HEAD = Field[int]("head", 0)  # 0 is the mean of all.
_SURE, _CANDIDATES = 0.9, 12  # A share of the best score; the most boxes to compare.
_CHANNELS_SHOWN = (0, PER_AXIS, 1, PER_AXIS + 1, 9, PER_AXIS + 9)


def over_picture(run: Run, weights: Array, opacity: float = 0.7) -> HeatMap:
    """Attention, from nothing to its own peak."""
    whole, levels = (0, 0, *run[INPUT].size), (0, float(weights.max()))
    return HeatMap(weights, whole, levels=levels, opacity=opacity, numbers=False, name="attention")


def _cell(run: Run, selection: Selection, example: Array | None = None) -> tuple[int, int, Array]:
    """The row, column and box of the followed cell; at first, of `example` or the best box."""
    shape = np.array(run[POSITION].code.shape[1::-1])
    side, predictions = run[INPUT].size / shape, run[PREDICTIONS]
    best = predictions.boxes[predictions.scores.max(axis=1).argmax()]
    point = CELL.at(selection) or centre_and_size(best if example is None else example)[0]
    col, row = np.clip(point // side, 0, shape - 1).astype(int)
    return int(row), int(col), np.array([col, row, col + 1, row + 1]) * np.tile(side, 2)


def _position_thumbnail(run: Run) -> Sequence[Layer]:
    wave = run[POSITION].code[..., 0] + run[POSITION].code[..., PER_AXIS]
    return [HeatMap(wave, (0, 0, *run[INPUT].size), palette="signed")]


def _position_sheet(run: Run, selection: Selection) -> Sheet:
    positions, size, (down, across, cell) = run[POSITION], run[INPUT].size, _cell(run, selection)
    rows, cols, _ = positions.code.shape
    distances = positions.distances(down, across)
    near = HeatMap(
        -distances, (0, 0, *size), levels=(-float(np.median(distances)), 0), opacity=0.65,
        numbers=False, name="code", ends=("unlike", "alike"),
    )  # fmt: skip
    marks = picture_of(run), Later("alike", near), Boxes(cell, "current", width=3)
    picture = PictureCanvas("picture", "Near cells have alike codes", *marks, **follow(CELL))
    code = positions.code[down, across]
    tiles, extent = level_tiles(size, len(_CHANNELS_SHOWN), shape=1.1)
    layers: list[Layer] = []
    for tile, channel in zip(tiles, _CHANNELS_SHOWN, strict=True):
        wave = positions.code[..., channel]
        layers += [
            HeatMap(wave, tile.box, palette="signed", levels=(-1, 1), numbers=False),
            Boxes(tile.placed(cell), "current"),
            tile.title(f"no. {channel + 1}: {number(code[channel], 2)}"),
        ]
    caption = f"Six of its {len(code)} numbers, over all cells"
    waves = Canvas("waves", caption, *layers, extent=extent, zoomable=False)
    y, x = angles(rows)[down], angles(cols)[across]
    formula = (
        f"p for its row = 2π · {down + 1} / {rows} = {tint(number(y, 2), 'current')}&emsp;"
        f"p for its column = 2π · {across + 1} / {cols} = {tint(number(x, 2), 'current')}"
    )

    def seek(index: int) -> Reply:
        row, col = divmod(index, cols)
        return CELL.pin(((col + 0.5) * size[0] / cols, (row + 0.5) * size[1] / rows))

    timeline = Timeline(down * cols + across, rows * cols, "cell", seek, rate=6, row=cols)
    return Sheet(Row((picture, 3), (waves, 2)), formula, timeline)


def _encoder_thumbnail(run: Run) -> Sequence[Layer]:
    weights = run[ENCODER].attention(LAYERS - 1, *_cell(run, Selection())[:2]).mean(axis=0)
    return [picture_of(run), over_picture(run, weights)]


def _examples(run: Run) -> list[Array]:
    """Two sure objects that lie apart: those whose middle cells attend most to their own box."""
    predictions = run[PREDICTIONS]
    scores = predictions.scores.max(axis=1)

    def on_itself(box: Array) -> float:
        weights = run[ENCODER].attention(LAYERS - 1, *_cell(run, Selection(), box)[:2])
        return share_within(weights.mean(axis=0), box / (run[INPUT].size * 2))

    sure = predictions.boxes[scores >= _SURE * scores.max()][:_CANDIDATES]
    first, *others = sorted(sure, key=on_itself, reverse=True)
    corner = np.tile(run[INPUT].size, 2) * 0.1
    return [first, next((box for box in others if not iou(box, first)), corner)]


def _encoder_sheet(run: Run, selection: Selection) -> Sheet:
    timeline = playhead(selection, ENCODER, LAYERS, "layer", default=-1, rate=1)
    shown, (first, second) = min(selection[HEAD], HEADS), _examples(run)

    def attending(down: int, across: int, cell: Array) -> tuple[Array, list[Layer]]:
        by_head = run[ENCODER].attention(timeline.index, down, across)
        weights = by_head[shown - 1] if shown else by_head.mean(axis=0)
        heat = replace(over_picture(run, weights, 0.6), ends=("little", "much"))
        mark = Boxes(cell, "current", width=4, labels=["this cell"])
        return weights, [picture_of(run, 0.3), Later("attention", heat), mark]

    weights, marks = attending(*_cell(run, selection, first))
    picture = PictureCanvas("picture", "Where one cell looks", *marks, **follow(CELL))
    marks = attending(*_cell(run, Selection(), second))[1]
    other = PictureCanvas("other", "Another cell looks elsewhere", *marks)
    name = f"head {shown} of {HEADS}" if shown else "all, averaged"
    heads = Slider("heads", "Attention head", shown, HEADS + 1, HEAD.to, name)
    half = int(np.searchsorted(np.sort(weights, axis=None)[::-1].cumsum(), 0.5)) + 1
    formula = (
        f"The left cell weighs all {weights.size:,} cells, "
        f"and gives half of its attention to {tint(half, 'current')} of them"
    )
    layout = Column(Row(picture, other), heads)
    return Sheet(layout, formula, timeline, facts={"cells": weights.size})


POSITION_PAGE = Page(_position_sheet, _position_thumbnail)
ENCODER_PAGE = Page(_encoder_sheet, _encoder_thumbnail, related=(POSITION,))
