"""The distance transform: the envelope of parabolas along one row, and the map that it gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.dpm.anatomy import Anatomy
from algorithms.dpm.distance import build_envelope, distance_transform, lowest, parabolas
from algorithms.dpm.places import centres
from algorithms.dpm.scoring import TRANSFORM
from algorithms.pipeline import Array, Run
from gui.lessons.dpm.chosen import CHOSEN_PART, chosen_part, window_page
from gui.lessons.dpm.drawing import on_parts, signed, span
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.filters import CHOSEN, ROOT, SPRING
from gui.shell.sheets import (
    Canvas,
    Column,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    follow,
    nothing,
    picture_of,
    playhead,
)
from gui.state.selection import Followed, Selection
from gui.views import Axis, Boxes, Curve, Label, Layer, Lines, Points, number, plural, terms, tint

ANCHOR = Followed("anchor")
_DETAIL = Detail("transform", "how: the parabolas")
_REACH = 10  # cells shown on each side of the part's anchor
_ASIDE = 4  # cells from there to the anchor that the page opens on, so that its part has to move
_ARROW_EVERY = 2  # cells: those that a root can anchor a part at
_SAMPLES = 6  # points of a curve to a cell


def _sheet(run: Run, selection: Selection, anatomy: Anatomy) -> Sheet:
    if not len(anatomy.springs):
        return replace(
            nothing(picture_of(run)), formula="With no parts there is nothing to spread."
        )
    part = chosen_part(anatomy, selection)
    response, spring = anatomy.responses[part], anatomy.springs[part]
    spread = distance_transform(response, spring)
    corner, shape = anatomy.fine.padded.corner, np.array(response.shape[::-1])
    anchor = np.clip(anatomy.anchors[part] - corner, 0, shape - 1)
    first, end = np.maximum(anchor - _REACH, 0), np.minimum(anchor + _REACH + 1, shape)
    anchor = np.maximum(anchor - (_ASIDE, 0), first)
    if point := ANCHOR.at(selection):
        wanted = anatomy.moved(part, np.array(point)).placements[part] - corner
        anchor = np.clip(wanted, first, end - 1)

    def pixel(cells: Array) -> Array:
        return centres(anatomy.fine.boxes(cells + corner, anatomy.component.part_size))

    def near_anchor(name: str, caption: str, *marks: Layer) -> Canvas:
        layers = picture_of(run), *marks
        return Canvas(name, caption, *layers, extent=extent, camera="anchor", **follow(ANCHOR))

    source = spread.sources[anchor[1], anchor[0]]
    extent = np.r_[pixel(first - 0.5), pixel(end - 0.5)]
    levels = span(response[first[1] : end[1], first[0] : end[0]], 0.25)
    line = response[anchor[1], first[0] : end[0]]
    timeline = playhead(
        selection,
        TRANSFORM,
        len(line),
        "parabola",
        default=len(line) * 2 // 3,
        rate=1.5,
        first=0,
        beats=range(len(line)),
    )
    here = np.array([first[0] + timeline.index, anchor[1]])
    cell = np.r_[pixel(here - 0.5), pixel(here + 0.5)]
    picture = near_anchor(
        "picture",
        f"Before: part {part + 1}'s response",
        on_parts(anatomy, response, "response", levels),
        Boxes((extent[0], cell[1], extent[2], cell[3]), "truth", solid=True, name="the row"),
        Boxes(cell, ROOT, width=3),
    )
    places = np.mgrid[first[0] : end[0] : _ARROW_EVERY, first[1] : end[1] : _ARROW_EVERY]
    starts = np.moveaxis(places, 0, -1).reshape(-1, 2)
    ends = spread.sources[starts[:, 1], starts[:, 0]]
    moves = near_anchor(
        "spread",
        "After: spread, with the best moves",
        on_parts(anatomy, spread.values, "spread", levels),
        Lines(np.c_[pixel(starts), pixel(ends)], "truth", width=1.2, arrows=True, opacity=0.8),
        Lines(np.r_[pixel(anchor), pixel(source)], SPRING, width=3.5, arrows=True),
        Points(pixel(anchor), SPRING, size=9, shape="square"),
    )
    plot, story = _envelope(line, spring, timeline)
    found, best = response[source[1], source[0]], spread.values[anchor[1], anchor[0]]
    dx, dy = (number(each, sign=bool(each)) for each in source - anchor)
    formula = (
        f"From {tint('this anchor', SPRING)} the best move is ({dx}, {dy}): "
        f"response {signed(found, CHOSEN)} &ensp;spring {signed(best - found, SPRING)} &ensp;= "
        f"{number(best, 2)}"
    )
    parts = Slider("parts", "Part", part, len(anatomy.springs), CHOSEN_PART.to)
    if _DETAIL.wanted(selection):
        layout = Column(Row(picture, moves, plot, fixed=True), parts)
        return _DETAIL.offered(Sheet(layout, terms(formula, f"<br>{story}"), timeline), selection)

    def scored(name: str, caption: str, values: Array, *marks: Layer) -> Canvas:
        x, y = pixel(anchor + np.array([0, 1.2]))
        text = f"score here: {number(values[anchor[1], anchor[0]], 2)}"
        return near_anchor(
            name,
            caption,
            replace(on_parts(anatomy, values, "fit", levels), ends=("poor", "good")),
            *marks,
            Points(pixel(anchor), SPRING, size=16, shape="square"),
            Label(x, y, text, SPRING, anchor=(0.5, 0), size=1.15, bold=True),
        )

    move = Lines(np.r_[pixel(anchor), pixel(source)], SPRING, width=5, arrows=True)
    fixed = scored("picture", "The part may not move: a narrow peak", response)
    free = scored("spread", "The part may move: a wide hill", spread.values, move)
    return _DETAIL.offered(Sheet(Column(Row(fixed, free, fixed=True), parts), formula), selection)


def _tile(run: Run, anatomy: Anatomy) -> Sequence[Layer]:
    if not len(anatomy.springs):
        return [picture_of(run)]
    part = chosen_part(anatomy, Selection())
    spread = distance_transform(anatomy.responses[part], anatomy.springs[part])
    return [picture_of(run), on_parts(anatomy, spread.values, "spread")]


PAGE = window_page(_sheet, _tile, selection=(ANCHOR, _DETAIL.field))


def _envelope(line: Array, spring: Array, timeline: Timeline) -> tuple[Plot, str]:
    """Draw the envelope once the playhead's parabola is in, and say what adding it did."""
    (a, b), newest = spring[:2], timeline.index
    history = build_envelope(line, a, b)[: newest + 1]
    now, cells = history[-1], np.arange(len(line))
    across = np.linspace(-0.5, len(line) - 0.5, len(line) * _SAMPLES)
    low, high = float(-line.max()), float(-line.min())
    room = max(high - low, 0.05)
    members, gone = np.array(now.members), np.setdiff1d(cells[: newest + 1], now.members)

    def heights(member: Array | int) -> Array:
        return np.minimum(parabolas(line, a, b, np.array(member), across), high + room)

    plot = Plot(
        "plot",
        "Along the row, the lowest cost wins",
        *(Curve(across, heights(each), "neutral", width=1) for each in now.members[:-1]),
        *(
            Curve(across, heights(each), "rejected", width=1.5, dashed=True, name="hidden")
            for each in now.removed
        ),
        Curve(across, heights(lowest(now, across)), width=4, name="envelope"),
        Curve(across, heights(newest), ROOT, name="newest"),
        Points(np.c_[cells, -line][newest + 1 :], "neutral", size=5),
        Points(np.c_[gone, -line[gone]], "rejected", shape="cross"),
        Points(np.c_[members, -line[members]], "kept"),
        Points((newest, -line[newest]), ROOT, size=10),
        x=Axis("anchor's cell", (-0.5, len(line) - 0.5), whole=True),
        y=Axis("spring − response", (low - 0.1 * room, high + 0.35 * room)),
        pick=timeline.pick,
    )
    removals = sum(len(each.removed) for each in history)
    return plot, (
        f"{tint(f'Parabola {newest}', ROOT)} hides {tint(len(now.removed), 'rejected')}, which "
        f"leaves {tint(len(members), 'kept')} on the envelope. So far "
        f"{plural(newest + 1, 'addition')} and {plural(removals, 'removal')}."
    )
