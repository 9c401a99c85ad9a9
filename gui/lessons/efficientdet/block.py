"""One inverted residual block: all its channels, narrow, wide and narrow again; and one of them."""

from collections.abc import Sequence

import numpy as np

from algorithms.networks.features import FEATURES
from algorithms.networks.inspection import telling_channels
from algorithms.one_stage.efficientdet.block import BLOCK, Block, mosaic
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.efficientdet.insets import InsetMap
from gui.lessons.shared.networks.browser import marked
from gui.shell.sheets import Canvas, Column, Memo, Page, Row, Sheet, Timeline, on_box
from gui.state.selection import Field, Selection
from gui.views import Boxes, HeatMap, Label, Later, Layer, Lines, number, terms, tint

WIDE_CHANNEL = Field[int | None]("wide_channel", None)

_HEIGHT, _PITCH = 2.7, 1.9  # Of a wide mosaic, and between mosaics, which are 1 across.
_LEVELS, _ENDS = (0, 1), ("lowest", "highest")
_summaries = Memo[tuple[list[Array], Array]]()


def _across(block: Block) -> int:
    """How many channels stand side by side. It divides both 40 and 240."""
    rows, cols, _ = block.narrow.shape
    wide = len(block.gates)
    return min((5, 8, 10, 20), key=lambda n: abs(np.log(wide * rows / (n * n * cols) / _HEIGHT)))


def _summary(block: Block) -> tuple[list[Array], Array]:
    tensors = block.narrow, block.expanded, block.filtered, block.output
    order = telling_channels(block.filtered)
    return [mosaic(maps, _across(block)) for maps in tensors], order


def _thumbnail(run: Run) -> Sequence[Layer]:
    maps = run[BLOCK].filtered
    return [HeatMap(maps[..., telling_channels(maps)[0]], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    block = run[BLOCK]
    mosaics, order = _summaries.get(run.keys[BLOCK], lambda: _summary(block))
    rank = int(np.argmax(order == selection[WIDE_CHANNEL]))
    channel, (wide, size, _) = int(order[rank]), block.filters.shape
    before = HeatMap(block.expanded[..., channel], legend=False, numbers=False)
    taps = HeatMap(block.filters[channel], palette="signed", legend=False, numbers=False)
    after = HeatMap(block.filtered[..., channel], legend=False, numbers=False)
    one = Column(
        (Canvas("before", f"Channel {channel + 1}", before), 3),
        (Canvas("filter", "Its own filter", taps), 2),
        (Canvas("after", f"Filtered. Gate: {number(block.gates[channel], 2)}", after), 3),
        fixed=True,
    )
    formula = terms(
        f"Weights: {size} × {size} × {wide} = {tint(block.filters.size, 'current')}",
        f", where an ordinary convolution has {size} × {size} × {wide} × {wide} = "
        + tint(block.full_weights, "tint1"),
    )
    timeline = Timeline(rank, wide, "rank", lambda n: WIDE_CHANNEL.to(order.take(n, mode="clip")))
    caption = marked("Every channel of one block", run[FEATURES]) + ". Click a wide one"
    layout = Row((_flow(block, mosaics, channel, caption), 4), (one, 1), fixed=True)
    return Sheet(layout, formula, timeline)


def _flow(block: Block, mosaics: list[Array], channel: int, caption: str) -> Canvas:
    narrow, (wide, size, _) = block.narrow.shape[2], block.filters.shape
    across, layers = _across(block), list[Layer]()
    columns = (
        (narrow, "", ""),
        (wide, "expand", "1 × 1"),
        (wide, "depthwise", f"{size} × {size}"),
        (narrow, "project", "gate, 1 × 1"),
    )
    for place, (values, (count, cue, how)) in enumerate(zip(mosaics, columns, strict=True)):
        left, half = place * _PITCH, _HEIGHT * count / wide / 2
        box, middle = (left, -half, left + 1, half), left - (_PITCH - 1) / 2
        own: list[Layer] = [
            InsetMap(values, box, levels=_LEVELS, ends=_ENDS, legend=not cue, numbers=False),
            Label(left + 0.5, half + 0.02, f"{count} channels", anchor=(0.5, 0), bold=True),
        ]
        if count == wide:
            own.append(Boxes(_tiles(place, wide, across)[channel], "current", width=3))
        if cue:
            own += [
                Lines((left - _PITCH + 1.05, 0, left - 0.05, 0), "neutral", width=3, arrows=True),
                Label(middle, -0.07, cue, anchor=(0.5, 1), bold=True),
                Label(middle, 0.07, how, anchor=(0.5, 0)),
            ]
        layers += [Later(cue, layer) for layer in own] if cue else own
    top, end, rim = -_HEIGHT / 2 - 0.12, 3 * _PITCH + 0.5, -_HEIGHT * narrow / wide / 2 - 0.04
    shortcut = (
        Lines([(0.5, rim, 0.5, top), (0.5, top, end, top)], "tint3", width=3),
        Lines((end, top, end, rim), "tint3", width=3, arrows=True),
        Label(end - 0.06, top / 2 - 0.1, "add the input", "tint3", anchor=(1, 0.5), bold=True),
    )
    tiles = np.vstack([_tiles(place, wide, across) for place in (1, 2)])
    return Canvas(
        "block",
        caption,
        *layers,
        *(Later("shortcut", layer) for layer in shortcut),
        extent=(-0.15, top - 0.06, end + 0.65, _HEIGHT / 2 + 0.28),
        click=on_box(tiles, lambda tile: WIDE_CHANNEL.to(tile % wide)),
    )


def _tiles(place: int, count: int, across: int) -> Array:
    """Give the (count, 4) boxes of a wide mosaic's channels."""
    size = np.array([1 / across, _HEIGHT * across / count])
    corners = np.stack(np.divmod(np.arange(count), across)[::-1], axis=1) * size
    corners += (place * _PITCH, -_HEIGHT / 2)
    return np.c_[corners, corners + size]


BLOCK_PAGE = Page(_sheet, _thumbnail)
