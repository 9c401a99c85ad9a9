"""One pass of the backbone over the whole picture, with any layer open to view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.networks.features import FEATURES
from algorithms.networks.inspection import telling_channels
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.browser import BROWSER_FIELDS, browse, marked
from gui.lessons.shared.networks.channels import CELL
from gui.shell.sheets import Column, Page, PictureCanvas, Row, Sheet, follow, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, HeatMap, Label, Layer, Lines


def _thumbnail(run: Run) -> Sequence[Layer]:
    maps = next(iter(run[FEATURES].maps.values()))
    return [HeatMap(maps[..., telling_channels(maps)[0]], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    features = run[FEATURES]
    browser = browse(run.keys[FEATURES], features, selection, strip=5)
    picture = PictureCanvas(
        "picture",
        "The picture",
        picture_of(run),
        Boxes(browser.field, "tint2", width=5, labels=["what that cell sees"]),
        Boxes(browser.cell, "current"),
        **follow(CELL),
    )
    (heat, *_), values, (x, y) = browser.chosen.layers, browser.values, browser.cell[2:]
    assert isinstance(heat, HeatMap)
    levels = float(np.median(values)), float(values.max()) + 1e-6
    width, height = run[INPUT].size
    tail = (
        x + np.copysign(0.16 * width, width / 2 - x),
        y + np.copysign(0.16 * height, height / 2 - y),
    )
    chosen = PictureCanvas(
        "chosen",
        marked("A feature map: bright where one filter finds its pattern", features),
        replace(heat, levels=levels, ends=("usual or less", "strongest")),
        Boxes(browser.cell, "current", width=3),
        Lines((*tail, x, y), "text", width=4, arrows=True),
        Label(*tail, "one cell", "current", size=1.1, bold=True),
        **follow(CELL),
    )
    small = Row(browser.filters, browser.channels, fixed=True)
    layout = Column((Row(picture, chosen, fixed=True), 5), (small, 2), browser.depth, fixed=True)
    return Sheet(layout, browser.formula, browser.ranks, lead="chosen")


# Its text is in resources/lessons/backbone.toml.
BACKBONE_PAGE = Page(_sheet, _thumbnail, selection=BROWSER_FIELDS)
