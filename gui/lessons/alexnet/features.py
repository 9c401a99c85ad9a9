"""What the network has learnt: its first filters, and every layer's maps."""

from collections.abc import Sequence

import numpy as np

from algorithms.cnn.alexnet.lab import CROP, FILTERS, MAPS, MODEL
from algorithms.cnn.alexnet.network import CONVOLUTIONS, LAYERS
from algorithms.cnn.alexnet.stages import Filter
from algorithms.pipeline import Run
from gui.lessons.alexnet.mosaic import Mosaic, levels_of
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.networks.kernels import filter_picture, tile_at
from gui.shell.sheets import Canvas, Column, Item, Options, Page, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Boxes, ContactSheet, HeatMap, Layer, Picture, number, tint

UNIT = Field[tuple[int, int, int, int] | None]("unit", None)  # layer, row, column, channel
_DETAIL = Detail("maps", "one layer alone")


def _pictures(filters: Sequence[Filter], tiles: ContactSheet) -> list[Layer]:
    pairs = zip(filters, tiles.boxes, strict=True)
    return [Picture(filter_picture(each.weights), box) for each, box in pairs]


def _filters(run: Run, selection: Selection) -> Sheet:
    learnt, hogs = run[FILTERS].learnt, run[FILTERS].hogs
    liveliest = int(np.argmax([abs(np.diff(each.sums)).mean() for each in learnt]))
    timeline = playhead(selection, FILTERS, len(learnt) + len(hogs), "filter", default=liveliest)
    chosen = (*learnt, *hogs)[timeline.index]

    def gallery(name: str, caption: str, filters: Sequence[Filter], first: int) -> Canvas:
        tiles = ContactSheet(len(filters), shape=1.5)
        here = tiles.boxes[np.arange(len(filters)) + first == timeline.index]

        def hover(point: Point | None) -> Reply:
            return timeline.seek(first + tile_at(tiles.boxes, point)[0]) if point else None

        layers = *_pictures(filters, tiles), Boxes(here, "current", width=4)
        return Canvas(name, caption, *layers, extent=tiles.extent, zoomable=False, hover=hover)

    row, col = divmod(int(chosen.sums.argmax()), chosen.sums.shape[1])
    best = Boxes(chosen.field.box(row, col), "current", width=3)
    patch = Canvas("patch", "Its best match", Picture(run[CROP].patch), best)
    sums = Canvas(
        "sums",
        "Its feature map",
        HeatMap(chosen.sums, palette="signed", name="sum", numbers=False),
        Boxes((col, row, col + 1, row + 1), "current", width=2),
    )
    largest = tint(number(chosen.sums[row, col]), "current")
    formula = (
        f"HOG's filter has 2 weights, chosen by hand: +1 and −1. Its largest sum here is {largest}"
    )
    if timeline.index < len(learnt):
        formula = (
            f"Filter {timeline.index + 1} has 11 × 11 × 3 = {chosen.weights.size} weights and a "
            f"bias, all learnt. Its largest sum here is {largest}"
        )
    layout = Row(
        (gallery("learnt", f"The {len(learnt)} learnt filters of conv1", learnt, 0), 3),
        (
            Column(
                gallery("hogs", "HOG's two, on the same 11 × 11 grid", hogs, len(learnt)),
                Row(patch, sums),
            ),
            2,
        ),
    )
    return Sheet(layout, formula, timeline, facts={"filters": len(learnt)})


def _journey(run: Run) -> list[Item]:
    """The liveliest map of an early, a middle and the last convolution, and the best classes."""
    outputs, panels = run[MAPS].outputs, list[Item]()
    for name, depth in (("conv1", "Early"), ("conv2", "Middle"), ("conv5", "Deep")):
        maps = outputs[name]
        one = HeatMap(maps[..., maps.std(axis=(0, 1)).argmax()], legend=False, numbers=False)
        panels.append(Canvas(name, f"→ {depth}: {len(maps)} × {len(maps)}", one, zoomable=False))
    logits = outputs[LAYERS[-1]]
    bars = [
        (f"{run[MODEL].labels[each]} {number(logits[each], 1)}", logits[each], role)
        for each, role in zip(np.argsort(-logits), ("current", "neutral", "neutral"), strict=False)
    ]
    across = Axis(range=(0, max(float(logits.max()), 1)), ticks={})
    return [*panels, named_bars("scores", "→ Class scores", bars, across)]


def _maps(run: Run, selection: Selection) -> Sheet:
    timeline = playhead(selection, MAPS, len(LAYERS), "layer", rate=1)
    name, found, side = LAYERS[timeline.index], run[MAPS], run[MODEL].side
    field, outputs = found.fields.get(name), found.outputs[name]
    mosaic = Mosaic(
        outputs if field else outputs[None, None], 2 if _DETAIL.wanted(selection) else 9
    )
    unit, levels = selection[UNIT], levels_of(outputs)
    strongest = np.unravel_index(mosaic.maps.argmax(), mosaic.maps.shape)
    wanted = unit[1:] if unit and unit[0] == timeline.index else strongest
    row, col, channel = np.clip(wanted, 0, np.subtract(mosaic.maps.shape, 1)).tolist()
    rows, _, count = mosaic.maps.shape
    layer = Canvas(
        "layer",
        f"{name}: {count} feature maps of {rows} × {rows}" if field else f"{name}: {count:,} units",
        mosaic.heat_map(levels, "logit" if name == LAYERS[-1] else "activation"),
        Boxes(mosaic.boxes[channel], "current", width=3),
        hover=lambda point: UNIT.to((timeline.index, *mosaic.unit_at(point))) if point else None,
    )
    seen = field.box(row, col).clip(0, side) if field else (0, 0, side, side)
    patch = Canvas(
        "patch", "What the unit sees", Picture(run[CROP].patch), Boxes(seen, "current", width=4)
    )
    value = tint(number(mosaic.maps[row, col, channel], 2), "current")
    beside = Column(patch)
    if field:
        one = HeatMap(outputs[..., channel], levels=levels, legend=False, numbers=False)
        cell = Boxes((col, row, col + 1, row + 1), "current", width=3)
        beside = Column(Canvas("map", f"Map {channel + 1}", one, cell), patch)
        formula = (
            f"Map {channel + 1}, row {row + 1}, column {col + 1}: {value}. Its receptive field is "
            f"<b>{field.size} × {field.size}</b> pixels"
        )
        if field.size > side:
            formula += ", wider than the patch"
    elif name == LAYERS[-1]:
        formula = f"The score (logit) of {tint(run[MODEL].labels[channel], 'current')} is {value}"
    else:
        formula = f"Unit {channel + 1:,}: {value}. It reads every unit of the layer before"
    names = Options(
        "layers",
        "Layer",
        {each: each for each in LAYERS},
        name,
        lambda to: timeline.seek(LAYERS.index(to)),
    )
    first, *_, last = (found.outputs[each] for each in CONVOLUTIONS)
    facts = {"first": len(first), "last": len(last), "classes": len(run[MODEL].labels)}
    switch = _DETAIL.button(selection)
    if _DETAIL.wanted(selection):
        layout = Column(Row(names, None, switch), Row((layer, 5), (beside, 2)))
        return Sheet(layout, formula, timeline, facts=facts)
    journey = Row((patch, 4), *zip(_journey(run), (4, 3, 2, 3), strict=True), fixed=True)
    layout = Column((journey, 3), Row(names, None, switch), (layer, 2), fixed=True)
    return Sheet(layout, formula, timeline, facts=facts, lead="conv1")


def _maps_tile(run: Run) -> Sequence[Layer]:
    maps = run[MAPS].outputs["conv1"][..., :6]
    return [Mosaic(maps).heat_map(levels_of(maps))]


def _filters_tile(run: Run) -> Sequence[Layer]:
    some = run[FILTERS].learnt[:6]
    return _pictures(some, ContactSheet(len(some), shape=1.5))


FILTERS_PAGE = Page(_filters, _filters_tile)
MAPS_PAGE = Page(_maps, _maps_tile, selection=(_DETAIL.field,))
