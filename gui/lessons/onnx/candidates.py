"""Every row as a scored box, and the stride that it came from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from algorithms.boxes.geometry import box_at
from algorithms.foreign.onnx.stages import CANDIDATES
from algorithms.one_stage.predictions import box_sizes
from algorithms.pipeline import Array, Run
from gui.lessons.onnx.formulas import TINTS
from gui.lessons.onnx.output import no_rows
from gui.lessons.onnx.rows import CONFIDENT, ChosenRow, choose_row, confident, pin_row
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.one_stage.tiles import level_tiles, size_plot
from gui.shell.sheets import Canvas, Column, Item, Page, PictureCanvas, Plot, Row, Sheet, picture_of
from gui.state.actions import Reply
from gui.state.selection import Point, Selection
from gui.views import Axis, Bars, Boxes, Layer, plural, tint

_RANKS = 40  # bars
_LISTED = 5  # rows
_DETAIL = Detail("candidates", "more rows")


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
    found, switch = run[CANDIDATES], _DETAIL.button(selection)
    count, drawn = int((found.scores >= CONFIDENT).sum()), len(confident(found, chosen.ranking))
    facts = {"boxes": plural(len(found.scores), "box"), "count": count, "least": CONFIDENT}
    place = f", at stride {chosen.level.stride}" if chosen.level else ""
    verdict = f"Row {chosen.index + 1:,}{place}: {tint(chosen.verdict, 'current')}"
    if not _DETAIL.wanted(selection):
        layout = Column(_few_rows(run, chosen), Row(None, switch))
        return Sheet(layout, verdict, chosen.timeline(), facts=facts)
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
    formula = f"{total}, which follow no grid that detscope knows"
    if chosen.level:
        right = Column((_maps(chosen), 4), (_sizes(chosen), 3))
        terms = [
            tint(
                f"{each.cols} × {each.rows}" + (f" × {each.anchors}" if each.anchors > 1 else ""),
                role,
            )
            for each, role in zip(found.levels, cycle((*TINTS, "neutral")))
        ]
        formula = f"{' + '.join(terms)} = {total}"
    formula += f"<br>{verdict}"
    left = Column(picture, Row(*chosen.sliders(), switch, spacing=18))
    return Sheet(Row((left, 6), (right, 5)), formula, chosen.timeline(), facts=facts)


def _few_rows(run: Run, chosen: ChosenRow) -> Row:
    """The chosen row and some others, from the best down, as a list and as boxes."""
    found, count = chosen.found, len(chosen.ranking)
    ranks = np.geomspace(1, count / 2 + 1, _LISTED).astype(int).clip(1, count) - 1
    rows = chosen.ranking[np.union1d(ranks, chosen.timeline().index)].tolist()
    bars, boxes = [], []
    for row in rows:
        each, name = replace(chosen, index=row), f"row {row + 1:,}"
        role = "kept" if found.scores[row] >= CONFIDENT else "neutral"
        role = "current" if row == chosen.index else role
        bars.append((f"{name}: {each.verdict}", float(np.nan_to_num(found.scores[row])), role))
        boxes.append(Boxes(each.box, role, width=3, labels=[name]))
    caption, mouse = "Each row is one box", chosen.mouse(in_picture=True)
    picture = PictureCanvas("picture", caption, picture_of(run, 0.3), *boxes, **mouse)
    caption, across = f"{len(rows)} of the {plural(count, 'row')}", Axis("score", (0, 1))
    listed = named_bars("ranks", caption, bars, across, choose=lambda at: pin_row(rows[at]))
    return Row((listed, 2), (picture, 3))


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


CANDIDATES_PAGE = Page(_sheet, _thumbnail, selection=(_DETAIL.field,))
