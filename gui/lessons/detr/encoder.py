"""The position code, and the encoder's attention, for the cell under the cursor."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes.decoding import centre_and_size
from algorithms.detr.encoder import ENCODER
from algorithms.detr.model import HEADS, LAYERS
from algorithms.detr.position import PER_AXIS, POSITION, angles
from algorithms.detr.predictions import PREDICTIONS
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.channels import CELL
from gui.lessons.shared.one_stage.tiles import level_tiles
from gui.shell.sheets import (
    Canvas,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
    follow,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import Field, Selection
from gui.views import Boxes, HeatMap, Later, Layer, number, tint

HEAD = Field[int]("head", 0)  # 0 is the mean of all.
_CHANNELS_SHOWN = (0, PER_AXIS, 1, PER_AXIS + 1, 9, PER_AXIS + 9)


def over_picture(run: Run, weights: Array, opacity: float = 0.7, top: float = 1) -> HeatMap:
    """Attention, from nothing to its own peak, or to the lower quantile `top`."""
    whole, levels = (0, 0, *run[INPUT].size), (0, float(np.quantile(weights, top)))
    return HeatMap(weights, whole, levels=levels, opacity=opacity, numbers=False, name="attention")


def _cell(run: Run, selection: Selection) -> tuple[int, int, Array]:
    """The row, column and box of the followed cell; at first, that of the best object."""
    shape = np.array(run[POSITION].code.shape[1::-1])
    side, predictions = run[INPUT].size / shape, run[PREDICTIONS]
    best = predictions.boxes[predictions.scores.max(axis=1).argmax()]
    point = CELL.at(selection) or centre_and_size(best)[0]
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


def _encoder_sheet(run: Run, selection: Selection) -> Sheet:
    timeline = playhead(selection, ENCODER, LAYERS, "layer", default=-1, rate=1)
    (down, across, cell), shown = _cell(run, selection), min(selection[HEAD], HEADS)
    by_head = run[ENCODER].attention(timeline.index, down, across)
    maps = [by_head.mean(axis=0), *by_head]
    names = ["all heads", *(f"head {number + 1}" for number in range(HEADS))]
    caption = f"What this cell attends to in layer {timeline.index + 1}: {names[shown]}"
    heat = Later("attention", over_picture(run, maps[shown], 0.7, top=0.99))
    marks = picture_of(run, 0.15), heat, Boxes(cell, "current", width=3)
    picture = PictureCanvas("picture", caption, *marks, **follow(CELL))
    tiles, extent = level_tiles(run[INPUT].size, len(maps), shape=1.1)
    layers: list[Layer] = []
    for tile, weights, name in zip(tiles, maps, names, strict=True):
        small = HeatMap(weights, tile.box, numbers=False, ends=("0", "its peak"))
        layers += [small, tile.title(name, tile.level == shown)]
    layers.append(Boxes(tiles[shown].box, "current", width=3))
    caption = "Each head has its own weights"
    click = on_box(np.array([tile.box for tile in tiles]), HEAD.to)
    heads = Canvas("heads", caption, *layers, extent=extent, zoomable=False, click=click)
    ranked = np.sort(maps[shown], axis=None)[::-1]
    half = int(np.searchsorted(ranked.cumsum(), 0.5)) + 1
    formula = (
        f"the weights of all {ranked.size:,} cells sum to 1&emsp;the largest is "
        f"{tint(f'{ranked[0]:.1%}', 'current')}, and {tint(half, 'current')} cells take half"
    )
    return Sheet(Row((picture, 2), heads), formula, timeline, facts={"cells": ranked.size})


POSITION_PAGE = Page(_position_sheet, _position_thumbnail)
ENCODER_PAGE = Page(_encoder_sheet, _encoder_thumbnail, related=(POSITION,))
