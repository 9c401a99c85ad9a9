"""The pyramid, as the pair of levels on which a root and its parts lie."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.dpm.anatomy import Anatomy
from algorithms.dpm.features import FEATURES
from algorithms.dpm.model import edge_strengths
from algorithms.dpm.pyramid import PYRAMID
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.dpm.chosen import choose, window_page
from gui.lessons.shared.filters import PART, ROOT
from gui.shell.sheets import Canvas, PictureCanvas, Row, Sheet, Timeline, picture_of
from gui.state.actions import Reply
from gui.state.selection import Selection
from gui.views import Boxes, Glyphs, Grid, Layer, Picture, tint
from gui.views.contact_sheet import around

_TILES = 4  # levels in the thumbnail


def feature_glyphs(run: Run, level: int, corner: Array, size: Array) -> Glyphs:
    """Some cells of a level, in pixels of the picture."""
    features = run[FEATURES].levels[level]
    first = np.maximum(corner, features.grid.corner)
    strengths = edge_strengths(features.window(first, size + corner - first)) ** 2
    box = run[PYRAMID].levels[level].boxes(first, np.array(strengths.shape[1::-1]))
    return Glyphs(strengths, box, full=1.1, first_bin=0)


def _sheet(run: Run, selection: Selection, anatomy: Anatomy) -> Sheet:
    pyramid, octave = run[PYRAMID], run[PYRAMID].interval
    level, size, box = anatomy.window.level, anatomy.component.size, anatomy.root_box
    finer, root = level - octave, Boxes(box, ROOT, width=3)
    covers, move = "{:.0f} × {:.0f}".format(*box[2:] - box[:2]), partial(choose, anatomy, selection)
    caption = f"Here the root covers {covers} pixels"
    picture = PictureCanvas("picture", caption, picture_of(run), root, pick=move)

    def close_up(name: str, index: int, zoom: int, who: str, outline: Boxes) -> Canvas:
        cols, rows = size * zoom
        return Canvas(
            name,
            f"The {who} {cols} × {rows} cells",
            picture_of(run, 0.55),
            feature_glyphs(run, index, anatomy.position * zoom, size * zoom),
            Grid(box, rows, cols),
            outline,
            focus=around(box, 0.04),
            camera="root",
        )

    def seek(index: int) -> Reply:
        return move(level=index + octave)

    coarse = close_up("coarse", level, 1, "root sees", root)
    fine = close_up("fine", finer, 2, "parts see", Boxes(anatomy.anchor_boxes, PART))
    formula = (
        f"{tint('root', ROOT)}: level {level + 1}, {size[0]} × {size[1]} cells of "
        f"{tint(f'{anatomy.coarse.stride:.1f}', ROOT)} px = {covers} &emsp; "
        f"{tint('parts', PART)}: level {level + 1} − {octave} = {finer + 1}, "
        f"with cells of {tint(f'{anatomy.fine.stride:.1f}', PART)} px"
    )
    count = len(pyramid.root_levels)
    timeline = Timeline(finer, count, "level", seek, 4, first=octave + 1, beats=range(count))
    layout = Row((picture, 4), (coarse, 3), (fine, 3), fixed=True)
    return Sheet(layout, formula, timeline, lead="fine", facts={"levels": len(pyramid.levels)})


def _thumbnail(run: Run) -> Sequence[Layer]:
    width, height = run[INPUT].size
    scales = 0.62 ** np.arange(_TILES)
    lefts = np.r_[0, np.cumsum(scales * width * 1.03)]
    return [
        Picture(run[INPUT].image, (left, -height * scale, left + width * scale, 0))
        for left, scale in zip(lefts, scales, strict=False)
    ]


PAGE = replace(window_page(_sheet, lambda run, anatomy: []), thumbnail=_thumbnail)
