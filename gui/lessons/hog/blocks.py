"""Block normalisation, and how a window's blocks become its descriptor."""

from functools import partial

import numpy as np

from algorithms.hog.blocks import BLOCKS, BlockRule, Normalisation, explain_block, window_descriptor
from algorithms.hog.cells import CELLS
from algorithms.hog.gradients import GRADIENTS, Gradients
from algorithms.hog.model import MODEL
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT, PICTURE
from gui.lessons.hog.example import example_box
from gui.lessons.shared.detail import Detail
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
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
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, Grid, HeatMap, Later, Layer, Rule, number, terms, tint
from gui.views.contact_sheet import around

CENTRE = Field[Point | None]("block_window", None)
_DETAIL = Detail("blocks", "the whole descriptor")
_FAINT = 0.2  # of the light, in the second row
_dimmed = Memo[tuple[Layer, Gradients]]()
_TINTS = ("tint1", "tint2", "tint3", "tint4")
_L2 = r"v \to v / \sqrt{\|v\|_2^2 + \epsilon^2}"
_NORMS = {
    "L1": r"v \to v / (\|v\|_1 + \epsilon)",
    "L1-sqrt": r"v \to \sqrt{v / (\|v\|_1 + \epsilon)}",
}


def _sheet(run: Run, selection: Selection) -> Sheet:
    blocks, picture = run[BLOCKS], picture_of(run)
    if not blocks.norms.size:
        return nothing(picture)
    recipe = blocks.recipe
    cell, side = recipe.cells.cell_size, recipe.blocks.block_size
    size = np.maximum(run[MODEL].window, recipe.block_pixels)
    centre = selection[CENTRE] or example_box(run).reshape(2, 2).mean(axis=0)
    room = np.maximum(np.subtract(run[INPUT].size, size), 0) // cell
    corner = np.clip(np.rint((centre - size / 2) / cell), 0, room).astype(int)
    descriptor = window_descriptor(blocks, corner[1], corner[0], tuple(size))
    rows, cols = descriptor.shape[:2]
    upper = blocks.norms[corner[1] :, corner[0] :][: max(rows // 3, 1), :cols]
    start = int(upper.argmax())  # The strongest edge near the head.
    timeline = playhead(selection, BLOCKS, rows * cols, "block", default=start, rate=5, row=cols)
    first = corner + divmod(timeline.index, cols)[::-1]
    window = np.r_[corner, corner + np.array([cols, rows]) + side - 1] * cell
    places = [first + place[::-1] for place in np.ndindex(side, side)]
    cells = [np.r_[place, place + 1] * cell for place in places]

    def pick_block(point: Point) -> Reply:
        place = np.rint(np.divide(point, cell) - corner - side / 2)
        across, down = np.clip(place, 0, (cols - 1, rows - 1))
        return timeline.seek(int(down * cols + across))

    outline = Boxes(window, "current")
    placing = PictureCanvas("picture", "Place the window", picture, outline, pick=CENTRE.to)
    close_up = Canvas(
        "close_up",
        "Pick a block",
        picture,
        Grid(window, rows + side - 1, cols + side - 1),
        *(Boxes(box, _TINTS[n % 4], width=0, fill=0.55) for n, box in enumerate(cells)),
        Boxes(np.r_[first, first + side] * cell, "current"),
        extent=around(window, 0.01),
        zoomable=False,
        pick=pick_block,
    )
    block = explain_block(run[GRADIENTS], blocks, first[1], first[0])
    listed = _descriptor(descriptor.reshape(rows * cols, -1), timeline)
    formula = terms(
        _formula(block, recipe.blocks),
        f"<br>{cols} × {rows} blocks × {side * side} cells × "
        f"{recipe.cells.bins} bins = {tint(descriptor.size, 'current')} numbers",
    )
    layout = Row((close_up, 3), (_plots(block, recipe.blocks), 9), (Column(placing, listed), 3))
    facts = {"cells": side * side, "blocks": rows * cols, "numbers": descriptor.size}
    latex = _NORMS.get(recipe.blocks.norm, _L2)
    if _DETAIL.wanted(selection):
        sheet = Sheet(layout, formula, timeline, facts=facts, latex=latex)
        return _DETAIL.offered(sheet, selection)
    shaded, gradients = _dimmed.get(run.keys[GRADIENTS], lambda: _in_shade(run))
    weak = explain_block(gradients, blocks, first[1], first[0])
    box = np.r_[first, first + side] * cell
    look = partial(Canvas, focus=around(box, 1.2), zoomable=False, click=pick_block)
    marked = Boxes(box, "current", width=3)
    strong_view = look("close_up", "A block in full light", picture, marked)
    weak_view = look("faint", f"In {_FAINT:.0%} of the light", shaded, marked)
    rows_of_panels = Column(
        Row((strong_view, 3), *_compared(block, block, ""), fixed=True),
        Row((weak_view, 3), *_compared(weak, block, "faint_"), fixed=True),
        fixed=True,
    )
    sheet = Sheet(rows_of_panels, formula, timeline, facts=facts, latex=latex)
    return _DETAIL.offered(sheet, selection)


def _in_shade(run: Run) -> tuple[Layer, Gradients]:
    picture = run[PICTURE]
    faint = run.changed({}, {PICTURE: np.rint(picture * _FAINT).astype(picture.dtype)})
    return picture_of(faint), faint[GRADIENTS]


def _compared(block: Normalisation, scale: Normalisation, prefix: str) -> list[tuple[Plot, int]]:
    """Give the block before and after, on axes that fit `scale`."""
    before, after = "Its edges, in each direction", "Normalised"
    if prefix:
        shrunk = block.before.sum() / max(scale.before.sum(), 1e-9)
        change = np.abs(block.after - scale.after).sum() / max(scale.after.sum(), 1e-9)
        before, after = f"Only {shrunk:.0%} as strong", f"Normalised: {change:.0%} different"

    def plot(name: str, caption: str, values: Array, full: Array) -> tuple[Plot, int]:
        y = Axis(range=(0, max(float(full.max()), 1e-3) * 1.15))
        return Plot(prefix + name, caption, *_bars(values), x=Axis(ticks={}), y=y), 4

    return [
        plot("before", before, block.before, scale.before),
        plot("after", after, block.after, scale.after),
    ]


PAGE = Page(
    _sheet,
    lambda run: [HeatMap(run[BLOCKS].norms)],
    related=(CELLS,),
    selection=(CENTRE, _DETAIL.field),
)


def _descriptor(listed: Array, timeline: Timeline) -> Canvas:
    index, width, top = timeline.index, len(listed) * 1.2, float(f"{listed.max() or 1:.1g}")
    return Canvas(
        "descriptor",
        "The descriptor",
        HeatMap(listed, (0, 0, width, len(listed)), levels=(0, top), numbers=False),
        Boxes((0, index + 1, width, len(listed)), "window", width=0, fill=0.45),
        Boxes((0, index - 0.3, width, index + 1.3), "current"),
        pick=lambda point: timeline.seek(max(int(point[1]), 0)),
    )


def _plots(block: Normalisation, rule: BlockRule) -> Column:
    caption, layers, x = f"After {rule.norm}", _bars(block.after), Axis(ticks={})
    if rule.norm == "L2-Hys":
        caption, places = (
            "After: divided by its length, capped, and divided again",
            np.arange(block.before.size),
        )
        uncapped = Bars(places, block.normalised.ravel(), opacity=0.4, name="before the cap")
        pairs = zip(layers, _bars(block.normalised), strict=True)
        capped = [Later("cap", after, before=before) for after, before in pairs]
        layers = [uncapped, *capped, Rule(y=rule.clip, role="text", label="cap")]
    top = max(0.6, block.after.max() * 1.05, block.normalised.max() * 1.05)
    return Column(
        Plot("before", "Before: the histograms of the block's cells", *_bars(block.before), x=x),
        Plot("after", caption, *layers, x=x, y=Axis(range=None if rule.norm == "L1" else (0, top))),
    )


def _bars(values: Array) -> list[Layer]:
    histograms = values.reshape(-1, values.shape[-1])
    places = np.arange(values.size).reshape(histograms.shape)
    return [Bars(places[n], histogram, _TINTS[n % 4]) for n, histogram in enumerate(histograms)]


def _formula(block: Normalisation, rule: BlockRule) -> str:
    length, divisor = "sum" if rule.norm.startswith("L1") else "length", block.divisor
    text = f"its {length} is {number(block.norm)}, so divide by {tint(divisor, 'current')} (with ε)"
    if rule.norm == "L2-Hys":
        again = tint(block.second_divisor, "current")
        return f"{text}, cap at {rule.clip:g}, and divide by the new length, {again}"
    return f"{text}, and take the square root" if rule.norm == "L1-sqrt" else text
