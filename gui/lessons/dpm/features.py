"""One cell's 31 values as the sums of a table, and the PCA that says why sums are enough."""

from collections.abc import Sequence

import numpy as np

from algorithms.dpm.anatomy import Anatomy
from algorithms.dpm.cell import (
    KEPT_COMPONENTS,
    Normalised,
    Principal,
    normalised_cells,
    principal_components,
)
from algorithms.dpm.features import FEATURES
from algorithms.dpm.places import centres
from algorithms.dpm.pyramid import PYRAMID
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.dpm.chosen import chosen_part, window_page
from gui.lessons.dpm.pyramid import feature_glyphs
from gui.lessons.shared.detail import Detail
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
    follow,
    on_box,
    picture_of,
)
from gui.state.selection import POINT, Field, Selection
from gui.views import (
    Boxes,
    ContactSheet,
    Glyphs,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    number,
    terms,
    tint,
)
from gui.views.contact_sheet import around

LEVEL = Field[int | None]("feature_level", None)
COMPONENTS = Field[int]("components", KEPT_COMPONENTS)
_SIGNED, _UNSIGNED, _ENERGY = "tint1", "tint2", "tint3"
_COUNT = f"{tint('18', _SIGNED)} + {tint('9', _UNSIGNED)} + {tint('4', _ENERGY)} = 31 values"
_DETAIL = Detail("features", "why 31: the PCA")
_VECTORS_SHOWN = 12
_LEGIBLE = 48  # cells across the level that the page opens on
_glyphs = Memo[Glyphs]()
_studies = Memo[tuple[Normalised, Principal | None]]()  # Hovering must not redo the PCA.


def _sheet(run: Run, selection: Selection, anatomy: Anatomy) -> Sheet:
    levels, wanted = run[PYRAMID].levels, selection[LEVEL]
    if wanted is None and not _DETAIL.wanted(selection):
        wanted = anatomy.window.level
    too_fine = sum(max(level.cells) > _LEGIBLE for level in levels)
    index = min(too_fine if wanted is None else wanted, len(levels) - 1)
    key = run.keys[FEATURES], index
    glyphs = _glyphs.get(key, lambda: _all_glyphs(run, index))
    inner = np.subtract(levels[index].cells, 2)  # The cells that four blocks hold.
    has_inner = inner.min() > 0
    boxes = np.vstack([anatomy.part_boxes, anatomy.root_box])
    point = np.array(POINT.at(selection) or centres(boxes[chosen_part(anatomy, selection)]))
    position = np.clip(point // levels[index].stride, 1, inner if has_inner else 0).astype(int)
    timeline = Timeline(index, len(levels), "level", LEVEL.to, rate=3)
    if has_inner and not _DETAIL.wanted(selection):
        cell = levels[index].boxes(position, np.ones(2))
        close = PictureCanvas(
            "picture",
            "The edges in each cell",
            picture_of(run, 0.3),
            glyphs,
            Boxes(cell, "current", width=4, labels=["this cell"]),
            focus=around(anatomy.root_box, 0.05),
            **follow(POINT),
        )
        values = run[FEATURES].levels[index].window(position, np.ones(2, int))[0, 0]
        sheet = Sheet(Row((close, 2), (_bars(values), 3), fixed=True), _COUNT, timeline)
        return _DETAIL.offered(sheet, selection)
    picture = PictureCanvas(
        "picture",
        "Level {}: {} × {} cells".format(index + 1, *levels[index].cells),
        picture_of(run, 0.55),
        glyphs,
        Boxes(levels[index].boxes(position, np.ones(2)), "current", width=3),
        **follow(POINT),
    )
    cells, principal = _studies.get(key, lambda: _study(run, index))
    if has_inner:
        values = run[FEATURES].levels[index].window(position, np.ones(2, int))[0, 0]
        table, sums = _table(cells, position, values)
    else:
        caption = "This level is too small to have a cell with four blocks"
        table, sums = Canvas("table", caption, zoomable=False), ""
    vectors, variance = _principal(principal, selection[COMPONENTS])
    layout = Column((table, 3), (Row(picture, vectors, fixed=True), 2))
    sheet = Sheet(layout, terms(sums, variance), timeline, first=("picture",))
    return _DETAIL.offered(sheet, selection)


def _bars(values: Array) -> Canvas:
    """A bar for each value, over an arrow that points along its gradient."""
    layers: list[Layer] = []
    for group, left, floor, role, name in (
        (values[:18], 0, 4, _SIGNED, "18: which way it gets brighter"),
        (values[18:27], 0, 11, _UNSIGNED, "9: opposite ways merged"),
        (values[27:31], 12.5, 11, _ENERGY, "4: edge strength"),
    ):
        x, base = left + np.arange(len(group)) + 0.5, np.full(len(group), floor)
        bars = np.c_[x - 0.4, base - np.minimum(group, 0.6) * 7 - 0.04, x + 0.4, base]
        layers.append(Boxes(bars, role, width=0, fill=0.9))
        layers.append(Label(x.mean(), floor + 1.2, name, role, anchor=(0.5, 0), bold=True))
        if role != _ENERGY:
            angles, under = np.radians(np.arange(len(group)) * 20), np.c_[x, base + 0.6]
            half = np.c_[np.cos(angles), np.sin(angles)] * 0.42
            layers.append(Lines(np.c_[under - half, under + half], role, arrows=role == _SIGNED))
    extent = (-0.5, 0, 18.5, 13.6)
    return Canvas("table", "This cell's 31 numbers", *layers, extent=extent, zoomable=False)


def _tile(run: Run, anatomy: Anatomy) -> Sequence[Layer]:
    return [picture_of(run, 0.85), _all_glyphs(run, anatomy.window.level)]


PAGE = window_page(_sheet, _tile, selection=(LEVEL, COMPONENTS, _DETAIL.field))


def _all_glyphs(run: Run, level: int) -> Glyphs:
    cells = np.array(run[PYRAMID].levels[level].cells)
    return feature_glyphs(run, level, np.zeros(2, int), cells)


def _study(run: Run, level: int) -> tuple[Normalised, Principal | None]:
    cells = normalised_cells(run[INPUT].image, run[PYRAMID], level)
    return cells, principal_components(cells)


def _table(cells: Normalised, position: Array, values: Array) -> tuple[Canvas, str]:
    cell = cells.cell(position[1] - 1, position[0] - 1)
    layers: list[Layer] = []
    for table, sums, left, role, name in (
        (cell.signed, values[:18], 0, _SIGNED, "18 signed"),
        (cell.unsigned, values[18:27], 21.5, _UNSIGNED, "9 unsigned"),
    ):
        right = left + len(sums)
        angles, middles = np.radians(np.arange(len(sums)) * 20), left + np.arange(len(sums))
        half = np.c_[np.cos(angles), np.sin(angles)] * 0.42
        above = np.c_[middles + 0.5, np.full(len(sums), -0.7)]
        layers += [
            _values(table, (left, 0, right, 4), 0.2),
            Later("sums", _values(sums[None], (left, 4.6, right, 5.6), 0.4)),
            Later("sums", Boxes((left, 4.6, right, 5.6), role), Boxes((left, 0, right, 4), role)),
            Lines(np.c_[above - half, above + half], role, arrows=role == _SIGNED),
            Later("sums", Label((left + right) / 2, 5.8, name, role, anchor=(0.5, 0))),
        ]
    energies = [
        _values(values[27:31, None], (18.6, 0, 19.6, 4), 0.4),
        Boxes((18.6, 0, 19.6, 4), _ENERGY),
        Label(19.1, 5.8, "4 energies", _ENERGY, anchor=(0.5, 0)),
        Lines((19.1, 4.2, 19.1, 5.7), _ENERGY),
    ]
    layers += [Later("sums", layer) for layer in energies]
    caption, strongest = (
        "This cell: a column for each direction, a row for each normalisation",
        values[:18].argmax(),
    )
    column = " + ".join(number(value, 2) for value in cell.signed[:, strongest])
    return Canvas("table", caption, *layers, extent=(-0.3, -1.4, 30.8, 7.2), zoomable=False), (
        f"{_COUNT} &emsp; the strongest direction, {strongest * 20}°: ½ · ({column}) = "
        f"{tint(number(values[strongest], 2), _SIGNED)}"
    )


def _principal(found: Principal | None, wanted: int) -> tuple[Canvas, str]:
    if found is None:
        caption = "No contrast here, so no principal components"
        return Canvas("vectors", caption, zoomable=False), ""
    count = min(max(wanted, 1), len(found.explained))
    tiles = ContactSheet(_VECTORS_SHOWN, (9, 4), shape=3, gap=(0.1, 0.22))
    vectors = Canvas(
        "vectors",
        "Principal components: mostly stripes",
        *(
            HeatMap(vector, box, palette="signed", legend=False, numbers=False, name="weight")
            for vector, box in zip(found.vectors, tiles.boxes, strict=False)
        ),
        Boxes(tiles.boxes[count - 1 : count], "current"),
        extent=tiles.extent,
        zoomable=False,
        click=on_box(tiles.boxes, lambda tile: COMPONENTS.to(tile + 1)),
    )
    share = found.explained[count - 1]
    return vectors, (
        f"<br>{count} principal components keep {tint(f'{share:.1%}', 'current')} of this "
        f"level's variance; row and column sums keep {tint(f'{found.in_sums:.1%}', 'kept')}"
    )


def _values(values: Array, box: tuple[float, ...], full: float) -> HeatMap:
    """Tables and sums share one legend, though the sums run to twice as much."""
    return HeatMap(values, box, levels=(0, full), numbers=False, ends=("0", "most"))
