"""Every row as a scored box, and the stride that it came from."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from algorithms.boxes.geometry import box_at
from algorithms.foreign.onnx.stages import CANDIDATES
from algorithms.one_stage.predictions import box_sizes
from algorithms.pipeline import Array, Run
from gui.lessons.onnx.formulas import TINTS
from gui.lessons.onnx.output import no_rows
from gui.lessons.onnx.rows import CONFIDENT, ChosenRow, choose_row, confident, pin_row
from gui.lessons.shared.one_stage.tiles import level_tiles, size_plot
from gui.shell.sheets import Canvas, Column, Item, Page, PictureCanvas, Plot, Row, Sheet, picture_of
from gui.state.actions import Reply
from gui.state.selection import Point, Selection
from gui.views import Axis, Bars, Boxes, Layer, plural, tint

_RANKS = 40  # bars


def _by_level(chosen: ChosenRow) -> list[Boxes]:
    found = chosen.found
    rows = confident(found, chosen.ranking)
    if not found.levels:
        return [Boxes(found.boxes[rows], width=1.5)]
    return [
        Boxes(found.boxes[own], role, width=1.5, name=f"stride {level.stride}")
        for level, role in zip(found.levels, cycle((*TINTS, "neutral")))
        if len(own := rows[(rows >= level.start) & (rows < level.stop)])
    ]


def _thumbnail(run: Run) -> Sequence[Layer]:
    chosen = choose_row(run, Selection())
    return [picture_of(run, 0.3), *(_by_level(chosen) if chosen else ())]


def _sheet(run: Run, selection: Selection) -> Sheet:
    if (chosen := choose_row(run, selection)) is None:
        return no_rows(run)
    found = run[CANDIDATES]
    count, drawn = int((found.scores >= CONFIDENT).sum()), len(confident(found, chosen.ranking))
    caption = f"{plural(count, 'box')} with a score of {CONFIDENT} or more"
    picture = PictureCanvas(
        "picture",
        caption if drawn == count else f"The best {drawn} of {caption}",
        picture_of(run, 0.3),
        *_by_level(chosen),
        Boxes(chosen.fitted.to_picture(chosen.cell), "current", width=1, fill=0.5),
        Boxes(chosen.box, "current", width=3, labels=[chosen.verdict]),
        **chosen.mouse(in_picture=True),
    )
    total = tint(plural(len(found.scores), "box"), "text")
    right: Item = _ranks(chosen)
    formula, place = f"{total}, which follow no grid that detscope knows", ""
    if chosen.level:
        right = Column((_maps(chosen), 4), (_sizes(chosen), 3))
        terms = [
            tint(
                f"{each.cols} × {each.rows}" + (f" × {each.anchors}" if each.anchors > 1 else ""),
                role,
            )
            for each, role in zip(found.levels, cycle((*TINTS, "neutral")))
        ]
        formula, place = f"{' + '.join(terms)} = {total}", f", at stride {chosen.level.stride}"
    formula += f"<br>Row {chosen.index + 1:,}{place}: {tint(chosen.verdict, 'current')}"
    left = Column(picture, Row(*chosen.sliders(), spacing=18))
    facts = {"boxes": plural(len(found.scores), "box"), "count": count, "least": CONFIDENT}
    return Sheet(Row((left, 6), (right, 5)), formula, chosen.timeline(), facts=facts)


def _maps(chosen: ChosenRow) -> Canvas:
    found = chosen.found
    tiles, extent = level_tiles(chosen.fitted.size, len(found.levels), shape=2)
    layers: list[Layer] = []
    for tile, level in zip(tiles, found.levels, strict=True):
        best = level.on_map(found.scores).max(axis=2)
        layers += tile.scores(best, str(level.stride), level == chosen.level)
        if level == chosen.level:
            layers.append(Boxes(tile.placed(chosen.cell), "current"))

    def pin(point: Point) -> Reply:
        if (at := box_at(np.array([tile.box for tile in tiles]), *point)) is None:
            return None
        return pin_row(chosen.best_at(tiles[at].in_picture(point), found.levels[at]))

    caption = "Each stride's scores, and its best. Click one"
    return Canvas("maps", caption, *layers, extent=extent, zoomable=False, pick=pin)


def _sizes(chosen: ChosenRow) -> Plot:
    found = chosen.found

    def measure(rows: Array) -> tuple[Array, Array]:
        levels = np.searchsorted([level.stop for level in found.levels], rows, side="right")
        return box_sizes(np.nan_to_num(found.boxes[rows])), levels

    names, rows = [str(level.stride) for level in found.levels], confident(found, chosen.ranking)
    return size_plot("Which stride finds which size", names, measure, rows, chosen.index, pin_row)


def _ranks(chosen: ChosenRow) -> Plot:
    timeline = chosen.timeline()
    start = timeline.index // _RANKS * _RANKS
    scores = np.nan_to_num(chosen.found.scores[chosen.ranking[start : start + _RANKS]])
    return Plot(
        "ranks",
        "The rows, from the best. Click one",
        Bars(start + 1 + np.arange(len(scores)), scores, "kept"),
        Bars([timeline.index + 1], [scores[timeline.index - start]], "current"),
        x=Axis("rank", (start, start + len(scores) + 1), whole=True),
        y=Axis("score", (0, 1.05)),
        click=lambda point: timeline.seek(int(np.clip(round(point[0]) - 1, 0, timeline.count - 1))),
    )


CANDIDATES_PAGE = Page(_sheet, _thumbnail)
