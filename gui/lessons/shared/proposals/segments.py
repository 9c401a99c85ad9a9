"""The first regions, in every colour space and at every scale."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Run
from algorithms.proposals.segments import SEGMENTS, Segments
from gui.lessons.shared.proposals.regions import describe_segmentation, label_at, mosaic, whole
from gui.shell.sheets import (
    Canvas,
    Memo,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
    follow,
    on_box,
    picture_of,
)
from gui.state.selection import POINT, Field, Selection
from gui.views import Boxes, ContactSheet, Label, Later, Layer, Picture, number, plural, tint
from gui.views.region import Region

SEGMENTATION = Field[int]("segmentation", 1)
_large, _small = Memo[Picture](), Memo[list[Layer]]()


def segmentations(run: Run, selection: Selection) -> Timeline:
    count = len(run[SEGMENTS].segmentations)
    index = min(selection[SEGMENTATION], count - 1)
    return Timeline(index, count, "segmentation", SEGMENTATION.to, rate=1)


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [mosaic(run[SEGMENTS].image, run[SEGMENTS].segmentations[0].labels, whole(run))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    segments, timeline = run[SEGMENTS], segmentations(run, selection)
    index, key, box = timeline.index, run.keys[SEGMENTS], whole(run)
    one = segments.segmentations[index]
    if point := POINT.at(selection):
        inside = one.labels == label_at(one.labels, box, point)
    else:  # The largest in the middle of the picture.
        rows, cols = (side // 3 for side in one.labels.shape)
        middle = one.labels[rows : 2 * rows + 1, cols : 2 * cols + 1]
        inside = one.labels == np.bincount(middle.ravel()).argmax()
    caption = f"{plural(one.count, 'region')}: {describe_segmentation(one)}"
    regions = _large.get((key, index), lambda: mosaic(segments.image, one.labels, box, 0.4))
    marks = Later("cut", regions, before=picture_of(run)), Later("one", Region(inside, box))
    picture = PictureCanvas("picture", caption, *marks, **follow(POINT))
    grid = ContactSheet(timeline.count, segments.image.shape[1::-1], 1.45, (0.05, 0.05))
    every = Canvas(
        "all",
        "Every colour space and scale",
        *_small.get(key, lambda: _tiles(segments, grid)),
        Boxes(grid.boxes[index], "current", width=3),
        extent=grid.extent,
        zoomable=False,
        click=on_box(grid.boxes, timeline.seek),
    )
    pixels = int(inside.sum())
    formula = (
        f"this region's allowance: k / |R| = {tint(one.scale, 'tint2')} / "
        f"{tint(f'{pixels:,} px', 'current')} = {number(one.scale / pixels)} grey levels"
    )
    facts = {"regions": plural(one.count, "region"), "ways": plural(timeline.count, "way")}
    return Sheet(Row((picture, 2), every), formula, timeline, facts=facts)


SEGMENTS_PAGE = Page(_sheet, _thumbnail, selection=(SEGMENTATION,))


def _tiles(segments: Segments, grid: ContactSheet) -> list[Layer]:
    layers: list[Layer] = []
    for one, tile in zip(segments.segmentations, grid.boxes, strict=True):
        layers.append(mosaic(segments.image, one.labels, tile, borders=False))
        text = f"{one.colour_space} {one.scale}"
        layers.append(Label(tile[0], tile[3], text, anchor=(0, 1), size=0.8))
    return layers
