"""One pass of the backbone over the whole picture, with any layer open to view."""

from collections.abc import Sequence

from algorithms.networks.features import FEATURES
from algorithms.networks.inspection import telling_channels
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.browser import BROWSER_FIELDS, browse
from gui.lessons.shared.networks.channels import CELL
from gui.shell.sheets import Column, Page, PictureCanvas, Row, Sheet, follow, picture_of
from gui.state.selection import Selection
from gui.views import HeatMap, Layer


def _thumbnail(run: Run) -> Sequence[Layer]:
    maps = next(iter(run[FEATURES].maps.values()))
    return [HeatMap(maps[..., telling_channels(maps)[0]], (0, 0, *run[INPUT].size))]


def _sheet(run: Run, selection: Selection) -> Sheet:
    features = run[FEATURES]
    browser = browse(run.keys[FEATURES], features, selection)
    layers = picture_of(run), *browser.marks
    picture = PictureCanvas("picture", "The picture", *layers, **follow(CELL))
    before = Column((picture, 3), (browser.filters, 2), fixed=True)
    after = Column(Row((browser.chosen, 4), browser.channels, fixed=True), browser.depth)
    layout = Row((before, 1), (after, 3))
    return Sheet(layout, browser.formula, browser.ranks, lead="chosen")


# Its text is in resources/lessons/backbone.toml.
BACKBONE_PAGE = Page(_sheet, _thumbnail, selection=BROWSER_FIELDS)
