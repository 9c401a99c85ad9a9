"""How the feature pyramid is built, and how it compares with the other ways to handle scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.one_stage.colours import false_colours
from algorithms.one_stage.retinanet.scales import SCALES
from algorithms.one_stage.retinanet.stages import PYRAMID, Pyramid
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.networks.switch import switch
from gui.lessons.shared.one_stage.anchors import chosen_anchor, scores_on_picture
from gui.lessons.shared.one_stage.choosing import ANCHOR, Chosen
from gui.lessons.shared.one_stage.tiles import Tile, pin_in, tile_shape
from gui.shell.sheets import Canvas, Column, Memo, Page, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Label, Later, Layer, Lines, Picture, number, terms, tint
from gui.views.contact_sheet import fitted

_ACROSS, _DOWN = 0.3, 0.32  # Gaps between the diagram's tiles, in heights of a tile.
# Each tile of the diagram: its row, column, level and title.
_DIAGRAM = (
    (0, 0, 2, "c5, lateral"), (0, 2, 2, "P5"),
    (1, 0, 1, "c4, lateral"), (1, 1, 1, "P5, enlarged"), (1, 2, 1, "P4"),
    (2, 0, 0, "c3, lateral"), (2, 1, 0, "P4, enlarged"), (2, 2, 0, "P3"),
    (0, 3, 3, "P6: P5, halved"), (1, 3, 4, "P7: P6, halved"),
)  # fmt: skip
_WAYS = (("Image\npyramid", "tint1"), ("Our\nSSD", "tint2"), ("Feature\npyramid", "tint3"))
_paintings = Memo[list[Array]]()
_DETAIL = Detail("scales", "the scores, beside SSD's")


def _painted(pyramid: Pyramid) -> list[Array]:
    """In the diagram's order. The terms of a sum share their colours."""
    (p3, p4), (p5, p6, p7) = pyramid.merges, pyramid.levels[2:]
    sums = [false_colours([m.lateral, m.top_down, m.merged], like=m.merged) for m in (p4, p3)]
    top = false_colours([p5], like=p4.merged)
    return [*top, *top, *sums[0], *sums[1], *(false_colours([p], like=p)[0] for p in (p6, p7))]


def _pyramid_thumbnail(run: Run) -> Sequence[Layer]:
    finest = run[PYRAMID].levels[0]
    return [Picture(false_colours([finest], like=finest)[0], (0, 0, *run[INPUT].size))]


def _pyramid_sheet(run: Run, selection: Selection) -> Sheet:
    if selection[ANCHOR] is None:  # Open on P4, which is a sum.
        example = chosen_anchor(run, Selection())
        selection = selection.after(ANCHOR.to(example.best_at(example.middle, level=1)))
    chosen, found = chosen_anchor(run, selection), run[RESULT].shown
    cell = Boxes(chosen.cell, "current", name=f"a cell of {chosen.level.name}")
    layers = picture_of(run, 0.1), Boxes(found.boxes), cell
    picture = PictureCanvas("picture", f"Found in the end: {len(found)}", *layers, **chosen.mouse())
    pathway = switch("pathway", run, "top_down", "With top-down", "Without")
    left = Column(picture, chosen.level_slider("Level"), pathway)
    formula = _formula(run[PYRAMID], chosen.place.level, chosen.place.row, chosen.place.col)
    return Sheet(Row(left, (_diagram(run, chosen), 3)), formula, chosen.timeline())


def _diagram(run: Run, chosen: Chosen) -> Canvas:
    size = run[INPUT].size
    width = tile_shape(size)[0]
    pitch = np.array([width + _ACROSS, 1 + _DOWN])
    painted = _paintings.get(run.keys[PYRAMID], lambda: _painted(run[PYRAMID]))
    tiles, layers = [], _connections(width, pitch)
    for (down, across, level, title), colours in zip(_DIAGRAM, painted, strict=True):
        corner, current = pitch * (across, down), level == chosen.place.level
        tiles.append(tile := Tile(np.r_[corner, corner + np.array([width, 1])], size, level))
        own = [Picture(colours, tile.box), tile.title(title, current)]
        if current:
            own.append(tile.cell_mark(chosen))
        layers += [Later(_cue(down, across), each) for each in own] if across else own
    extent = (-0.05, -0.05, 4 * pitch[0] - _ACROSS + 0.05, 3 * pitch[1])
    caption = "Feature maps: alike features have alike colours"
    return Canvas("diagram", caption, *layers, extent=extent, pick=pin_in(tiles, chosen))


def _cue(down: int, across: int) -> str:
    """Name the build that brings a tile in."""
    if across == 3:
        return "coarser"
    return "finest" if down == 2 else "merge"


def _connections(width: float, pitch: Array) -> list[Layer]:
    across, down = pitch
    onwards = (width, 0.5, 2 * across, 0.5), (2 * across + width, 0.5, 3 * across, 0.5)
    layers: list[Layer] = [
        Later("merge", Lines(onwards[0], "tint1", arrows=True, name="lateral")),
        Later("coarser", Lines(onwards[1], "neutral", arrows=True)),
    ]
    for row in (1, 2):
        arrow = 2 * across, (row - 1) * down + 1, across + width, row * down
        own: list[Layer] = [
            Lines(arrow, "tint2", width=3, arrows=True, name="top-down"),
            Label(across - _ACROSS / 2, row * down + 0.5, "+", bold=True),
            Label(2 * across - _ACROSS / 2, row * down + 0.5, "=", bold=True),
        ]
        layers += [Later(_cue(row, 1), each) for each in own]
    return layers


def _formula(pyramid: Pyramid, level: int, row: int, col: int) -> str:
    rows, cols, channels = pyramid.levels[level].shape
    name = f"P{level + 3}"
    start = f"{name}: {cols} × {rows} cells of {channels} channels"
    if level >= len(pyramid.merges):
        source = "a 1 × 1 convolution of c5" if name == "P5" else f"P{level + 2} at a stride of 2"
        return f"{start}, from {source}"
    merge = pyramid.merges[level]
    channel = int(abs(merge.merged[row, col]).argmax())
    lateral, above, total = (
        number(maps[row, col, channel], 2, sign=True)
        for maps in (merge.lateral, merge.top_down, merge.merged)
    )
    return (
        f"{name}, this cell, channel {channel + 1}: lateral "
        f"{tint(lateral, 'tint1')} and top-down {tint(above, 'tint2')} add up to "
        f"{tint(total, 'current')}"
    )


def _scales_thumbnail(run: Run) -> Sequence[Layer]:
    image, shape = run[INPUT].image, tile_shape(run[INPUT].size)
    sides = ((0, 1), (1.05, 0.5), (1.6, 0.25))
    return [fitted(image, np.array([x, 1 - s, x + s, 1]) * (shape * 2)) for x, s in sides]


def _scales_sheet(run: Run, selection: Selection) -> Sheet:
    sheet = _scores_sheet(run, selection) if _DETAIL.wanted(selection) else _work_sheet(run)
    return _DETAIL.offered(sheet, selection)


def _stack(images: Sequence[Array], sides: Array, left: float) -> list[Layer]:
    """The largest on top, and the others in a row under it. `sides` is (levels, 2)."""
    across = np.r_[0, 0, np.cumsum(sides[1:-1, 0] + 0.1)] + left
    down = np.r_[0, np.full(len(sides) - 1, sides[0, 1] + 0.1)]
    boxes = np.c_[across, down, across + sides[:, 0], down + sides[:, 1]]
    return [
        *map(Picture, images, boxes),
        Label(left + 0.1, 0.1, "for small objects", anchor=(0, 0)),
        Label(boxes[-1, 2], boxes[2, 3] + 0.1, "for large ones", anchor=(1, 0)),
    ]


def _work_sheet(run: Run) -> Sheet:
    scales, image, levels = run[SCALES], run[INPUT].image, run[PYRAMID].levels
    sides = np.outer(scales.factors, tile_shape(run[INPUT].size))
    (wide, high), width, count = sides[0], tile_shape(run[INPUT].size)[0], len(sides)
    source, right = wide + 1.4, wide + width + 2.3
    maps = [false_colours([level], like=level)[0] for level in levels]
    ours: list[Layer] = [
        Label(
            source, -0.15, "Feature pyramid: 1 picture, 1 pass", "tint3", anchor=(0, 1), bold=True
        ),
        Picture(image, (source, high / 2 - 0.5, source + width, high / 2 + 0.5)),
        Lines(
            (source + width + 0.1, high / 2, right - 0.1, high / 2), "tint3", width=5, arrows=True
        ),
        *_stack(maps, sides, right),
    ]
    title = f"Image pyramid: {count} pictures, {count} passes"
    table = Canvas(
        "table",
        f"Two ways to get feature maps of {count} sizes",
        Label(0, -0.15, title, "tint1", anchor=(0, 1), bold=True),
        *_stack([image] * count, sides, 0),
        *(Later("fpn", layer) for layer in ours),
        extent=(-0.1, -0.8, right + wide + 0.3, high + sides[1, 1] + 0.2),
    )
    formula = terms(
        f"Work of the backbone: image pyramid {tint(f'× {scales.passes:.1f}', 'tint1')}",
        f", feature pyramid {tint('× 1', 'tint3')}",
    )
    return Sheet(table, formula, facts={"passes": scales.passes})


def _scores_sheet(run: Run, selection: Selection) -> Sheet:
    scales, chosen, prepared = run[SCALES], chosen_anchor(run, selection), run[INPUT]
    width, ssd_levels = tile_shape(prepared.size)[0], scales.ssd_anchors.levels
    pitch, margin = np.array([max(width + 0.1, 1.25), 1.27]), 1.1
    theirs = {level.stride: place for place, level in enumerate(ssd_levels)}
    rows: list[list[Layer]] = [
        [Label(-margin, down * pitch[1] + 0.5, name, role, anchor=(0, 0.5), bold=True)]
        for down, (name, role) in enumerate(_WAYS)
    ]
    tiles = []
    for place, level in enumerate(chosen.anchors.levels):
        corners = pitch * [(place, down) for down in range(3)]
        boxes = np.c_[corners, corners + np.array([width, 1])]
        resized, ssd, ours = (Tile(box, prepared.size, place) for box in boxes)
        factor, current = scales.factors[place], level is chosen.level
        shown = np.array([0, 1, 0, 1]) + np.array([0, -1, width, 0]) * factor / scales.factors[0]
        rows[0] += [
            Picture(prepared.image, shown + np.tile(corners[0], 2)),
            resized.title(f"cost × {factor**2:.2g}", current),
        ]
        if (own := theirs.get(level.stride)) is None:
            rows[1] += [Boxes(ssd.box, "neutral", width=1), ssd.title("none", current)]
        else:
            heat, tile = scales.ssd_maps[own], replace(ssd, level=own)
            rows[1] += scores_on_picture(run, tile, heat, scales.ssd_anchors)
            rows[1].append(ssd.title(ssd_levels[own].name, current))
        rows[2] += scores_on_picture(run, ours, scales.pyramid_maps[place], chosen.anchors)
        rows[2].append(ours.title(level.name, current))
        if current:
            rows[2].append(ours.cell_mark(chosen))
        tiles += [resized, ssd, ours]
    table = Canvas(
        "table",
        "From small objects, on the left, to large ones",
        *rows[0],
        *(Later("ssd", layer) for layer in rows[1]),
        *(Later("fpn", layer) for layer in rows[2]),
        extent=(-margin - 0.05, -0.05, pitch[0] * len(scales.factors), 3 * pitch[1]),
        pick=pin_in(tiles, chosen),
    )
    formula = terms(
        f"Work of the backbone: image pyramid {tint(f'× {scales.passes:.1f}', 'tint1')}",
        f", SSD {tint('× 1', 'tint2')}",
        f", feature pyramid {tint('× 1', 'tint3')}",
    )
    return Sheet(table, formula, chosen.timeline(), facts={"passes": scales.passes})


PYRAMID_PAGE = Page(_pyramid_sheet, _pyramid_thumbnail)
SCALES_PAGE = Page(_scales_sheet, _scales_thumbnail, related=(PYRAMID,), selection=(_DETAIL.field,))
