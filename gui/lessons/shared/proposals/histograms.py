"""The histograms by which two regions are compared."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.proposals.histograms import HISTOGRAMS
from algorithms.proposals.merging import similarities
from algorithms.proposals.segments import SEGMENTS
from gui.lessons.shared.proposals.regions import label_at, mosaic, whole
from gui.lessons.shared.proposals.segments import SEGMENTATION, segmentations
from gui.shell.sheets import Column, Memo, Page, PictureCanvas, Plot, Row, Sheet, picture_of
from gui.state.selection import POINT, Field, Point, Selection
from gui.views import Axis, Bars, Later, Layer, Picture, Rule, number, tint
from gui.views.region import Region

OTHER = Field[Point | None]("other_region", None)
_CHANNELS = {
    "hsv": ("hue", "saturation", "value"),
    "lab": ("lightness", "green–red", "blue–yellow"),
    "rgi": ("red share", "green share", "intensity"),
    "rgb": ("red", "green", "blue"),
}
_backdrops = Memo[Picture](4)


def _thumbnail(run: Run) -> Sequence[Layer]:
    heights = np.sqrt(run[HISTOGRAMS].regions[0].colour.mean(axis=0)).ravel()
    places = (np.arange(len(heights)) + 0.5) / len(heights)
    width, height = run[INPUT].size
    tops = height * (0.9 - 0.8 * heights / heights.max())
    bars = Bars(places * width, tops, "tint1", base=0.9 * height, width=width / 40)
    return [picture_of(run, 0.6), bars]


def _sheet(run: Run, selection: Selection) -> Sheet:
    segments, timeline, box = run[SEGMENTS], segmentations(run, selection), whole(run)
    index, pinned, hovered = timeline.index, selection[POINT], selection[OTHER]
    regions, labels = run[HISTOGRAMS].regions[index], segments.segmentations[index].labels
    one = label_at(labels, box, pinned) if pinned else int(regions.sizes.argmax())
    other = label_at(labels, box, hovered) if hovered else one
    if other == one:
        touching = regions.neighbours[(regions.neighbours == one).any(axis=1)].ravel()
        other = max(touching[touching != one], key=regions.sizes.__getitem__, default=one)
    key = run.keys[SEGMENTS], index
    picture = PictureCanvas(
        "picture",
        "Two regions",
        _backdrops.get(key, lambda: mosaic(segments.image, labels, box, 0.6)),
        Region(labels == one, box, "tint3", fill=0.45, name="A: clicked"),
        Region(labels == other, box, "tint2", fill=0.45, name="B: under the cursor"),
        click=POINT.pin,
        hover=OTHER.to,
    )
    space, pair = segments.segmentations[index].colour_space, [one, other]
    names = _CHANNELS.get(space, (space,) * 3)
    plots = Column(
        (_pair("colour", "Colour histograms", regions.colour[pair], names), 3),
        (_pair("texture", "Texture histograms", regions.texture[pair], names), 2),
    )
    colour, texture = similarities(regions, np.array([one]), np.array([other]))[:2]
    shared = f"Σ min({tint('A', 'tint3')}, {tint('B', 'tint2')})"
    formula = (
        f"colour similarity = {shared} = {tint(number(colour, 2), 'current')} &emsp; "
        f"texture similarity = {shared} = {tint(number(texture, 2), 'current')}"
    )
    facts = {"colour": float(colour), "texture": float(texture)}
    return Sheet(Row((picture, 4), (plots, 3)), formula, timeline, facts=facts)


HISTOGRAMS_PAGE = Page(_sheet, _thumbnail, related=(SEGMENTS,), selection=(SEGMENTATION, OTHER))


def _pair(name: str, caption: str, pair: Array, channels: Sequence[str]) -> Plot:
    one, other = heights = np.sqrt(pair.reshape(2, -1))
    bins, shared, third = np.arange(len(one)) + 0.5, np.minimum(one, other), len(one) / 3
    reach = float(heights.max()) * 1.05
    return Plot(
        name,
        f"{caption} (root scale)",
        Bars(bins, one, "tint3"),
        Bars(bins, -other, "tint2"),
        Later("shared", Bars(bins, shared, "current", base=-shared, name="what both have")),
        *(Rule(x=third * edge, role="neutral", width=1) for edge in (1, 2)),
        x=Axis(range=(0, len(one)), ticks={(i + 0.5) * third: n for i, n in enumerate(channels)}),
        y=Axis(range=(-reach, reach), ticks={reach / 2: "A", -reach / 2: "B"}),
    )
