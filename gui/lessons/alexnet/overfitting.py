"""The paper's two remedies for overfitting: augmentation and dropout."""

from collections.abc import Sequence

import numpy as np

from algorithms.cnn.alexnet.lab import AUGMENTATION, CROP, DROPOUT, MODEL
from algorithms.cnn.alexnet.network import HIDDEN
from algorithms.cnn.alexnet.stages import DRAWS, Dropped
from algorithms.pipeline import Run
from gui.lessons.alexnet.mosaic import Mosaic, levels_of
from gui.lessons.shared.networks.kernels import tile_at
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    ContactSheet,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    Rule,
    number,
    terms,
    tint,
)

_TILES = ContactSheet(DRAWS, shape=1.4, gap=(0.06, 0.06))


def _augmentation(run: Run, selection: Selection) -> Sheet:
    variants, pixels, side = run[AUGMENTATION].patches, run[CROP].pixels, run[MODEL].side
    timeline = playhead(selection, AUGMENTATION, DRAWS, "patch", rate=3)
    chosen, places = variants[timeline.index], len(pixels) - side + 1
    x, y = chosen.corner

    def hover(point: Point | None) -> Reply:
        return timeline.seek(tile_at(_TILES.boxes, point)[0]) if point else None

    window = Boxes((x, y, x + side, y + side), "current", width=4)
    crop = Canvas("crop", "One labelled crop", Picture(pixels), window)
    patches = Canvas(
        "patches",
        f"What training might see of it in {DRAWS} epochs",
        *(Picture(each.patch, box) for each, box in zip(variants, _TILES.boxes, strict=True)),
        Boxes(_TILES.boxes[timeline.index], "current", width=4),
        extent=_TILES.extent,
        zoomable=False,
        hover=hover,
    )
    lighting = ", ".join(number(each, sign=True) for each in chosen.lighting)
    formula = terms(
        f"Cut at {tint(f'({x}, {y})', 'current')}, "
        f"{tint('mirrored' if chosen.mirrored else 'not mirrored', 'current')}, "
        f"{tint(f'({lighting})', 'current')} added to RGB. ",
        f"{places} × {places} places × 2 = <b>{2 * places**2:,}</b> patches",
    )
    return Sheet(Row((crop, 2), (patches, 3)), formula, timeline, facts={"patches": 2 * places**2})


def _units(found: Dropped, name: str, draw: int) -> list[Layer]:
    kept, activations = found.kept[name][draw], found.activations[name]
    mosaic = Mosaic(np.where(kept, activations[draw], np.nan)[None, None], shape=4)
    centres, size = mosaic.boxes[~kept, :2] + 0.5, 130 / np.sqrt(len(kept))
    crosses = Points(centres, "rejected", size=min(size, 11), shape="cross", name="dropped")
    return [mosaic.heat_map(levels_of(activations)), crosses]


def _dropout(run: Run, selection: Selection) -> Sheet:
    found, timeline = run[DROPOUT], playhead(selection, DROPOUT, DRAWS, "draw", rate=1.5)
    draw, best = timeline.index, int(found.with_all.argmax())
    label, chances = run[MODEL].labels[best], found.probabilities[:, best]
    layers = (
        Canvas(
            name,
            f"{name}: {(~kept[draw]).sum():,} of {len(kept[draw]):,} units are dropped",
            *_units(found, name, draw),
            zoomable=False,
        )
        for name, kept in found.kept.items()
    )
    plot = Plot(
        "draws",
        f"p({label}) in each draw",
        Bars(np.arange(DRAWS) + 1, chances),
        Bars(draw + 1, chances[draw], "current"),
        Later("all", Rule(y=found.with_all[best], role="tint2", width=3)),
        Later("all", Lines([], "tint2", dashed=True, name="with all units")),
        x=Axis("draw", whole=True),
        y=Axis(range=(0, 1.1), ticks={0: "0", 0.5: "0.5", 1: "1"}),
        hover=lambda point: timeline.pick(point) if point else None,
    )
    formula = terms(
        f"p({tint(label, 'text')}) = {tint(f'{chances[draw]:.2f}', 'current')} in this draw, and "
        f"<b>{chances.mean():.2f}</b> as a mean of all {DRAWS}. ",
        f"With all units, as at test time: {tint(f'{found.with_all[best]:.2f}', 'tint2')}",
    )
    return Sheet(Row((Column(*layers), 3), (plot, 2)), formula, timeline)


def _dropout_tile(run: Run) -> Sequence[Layer]:
    kept = run[DROPOUT].kept[HIDDEN[0]][0, :24]
    return [Mosaic(np.where(kept, 1, np.nan)[None, None]).heat_map((0, 2))]


AUGMENTATION_PAGE = Page(_augmentation, lambda run: [Picture(run[CROP].patch[:, ::-1])])
DROPOUT_PAGE = Page(_dropout, _dropout_tile)
