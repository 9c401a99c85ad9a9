"""The octaves and their differences: every layer on a contact sheet, and one of them large."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from algorithms.pipeline import Array, Key, Run
from algorithms.pipeline.arrays import Stack
from algorithms.pipeline.picture import INPUT
from algorithms.sift.keypoints import FILTERING
from algorithms.sift.points import BLOB_RADIUS
from algorithms.sift.scale_space import (
    DIFFERENCES,
    OCTAVES,
    Differences,
    Octaves,
    sample_at,
    through_scales,
)
from gui.lessons.shared.detail import Detail
from gui.lessons.sift.choosing import Spot, chosen_spot, pick_spot
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    nothing,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import Point, Selection
from gui.views import (
    Axis,
    Boxes,
    Circles,
    Curve,
    HeatMap,
    Label,
    Layer,
    Points,
    Rule,
    number,
    tint,
)

_TILE, _GAP = 120, 5  # px of the contact sheet
_LARGEST = 1400  # px. A larger layer is shown by every second or third sample.
_D_REACH = 20.0  # Grey levels at the ends of the colour bar; all layers share it.
_D_ENDS = f"−{_D_REACH:g} bright blob", f"+{_D_REACH:g} dark"
_large_layers, _mosaics = Memo[Array](2), Memo[Array](2)
_Explained = tuple[list[Layer], Plot | None, str]  # Marks on the large picture, a plot, a formula.


@dataclass(frozen=True)
class _Stacks:
    step: Key[Octaves | Differences]
    start: Callable[[Run], tuple[int, int]]  # The octave and layer to open on.
    raster: partial[HeatMap]
    explain: Callable[[Run, int, int, Spot], _Explained]  # for an octave and a layer

    def thumbnail(self, run: Run) -> Sequence[Layer]:
        stacks = run[self.step].images
        return [self.raster(stacks[min(2, len(stacks) - 1)][2].copy())] if stacks else []

    def sheet(self, run: Run, selection: Selection) -> Sheet:
        stacks = run[self.step].images
        if not stacks:
            return nothing(picture_of(run))
        across = len(stacks[0])
        count, start = len(stacks) * across, int(np.dot(self.start(run), (across, 1)))
        rising = [frame for frame in range(count) if frame % across < run[OCTAVES].layers]
        timeline = playhead(
            selection, self.step, count, "layer", default=start, rate=3, row=across, beats=rising
        )
        octave, layer = divmod(timeline.index, across)
        stack, spacing = stacks[octave], run[OCTAVES].spacings[octave]
        every, key = math.ceil(max(stack.shape) / _LARGEST), (run.keys[self.step], timeline.index)
        values = _large_layers.get(key, stack[layer, ::every, ::every].copy)
        box = 0.5 + (np.array([0, 0, *values.shape[::-1]]) - 0.5) * spacing * every
        marks, plot, formula = self.explain(run, octave, layer, chosen_spot(run, selection))
        caption = f"Octave {octave}, layer {layer}: {stack.shape[2]} × {stack.shape[1]} samples"
        raster, extent = self.raster(values, box), (0, 0, *run[INPUT].size)
        large = PictureCanvas("large", caption, raster, *marks, extent=extent, pick=pick_spot)
        contact = self._contact(run, timeline)
        layout = Row((large, 3), (Column(plot, contact), 2)) if plot else Row(large, contact)
        return Sheet(layout, formula, timeline, lead="large" if plot else "contact")

    def _contact(self, run: Run, timeline: Timeline) -> Canvas:
        stacks, across = run[self.step].images, timeline.row
        size = np.maximum(np.array(run[INPUT].size) * _TILE // max(run[INPUT].size), 30)
        mosaic = _mosaics.get(run.keys[self.step], lambda: _mosaic(stacks, size))
        pitch, last = size + _GAP, (across - 1, len(stacks) - 1)
        corner = pitch * divmod(timeline.index, across)[::-1]
        labels = [
            Label(at * pitch[0], down * pitch[1], f"{run[OCTAVES].sigma(down, at):.1f}",
                  anchor=(0, 0), size=0.8, optional=True)
            for down, at in np.ndindex(len(stacks), across)
        ]  # fmt: skip

        def pick(point: Point) -> Reply:
            layer, octave = np.clip(point // pitch, 0, last)
            return timeline.seek(int(octave * across + layer))

        current = Boxes(np.r_[corner, corner + size], "current", width=3)
        layers = self.raster(mosaic, legend=False), *labels, current
        return Canvas("contact", "A row an octave; the numbers are σ", *layers, pick=pick)


def _explain_blur(run: Run, octave: int, layer: int, spot: Spot) -> _Explained:
    octaves = run[OCTAVES]
    sigma = float(octaves.sigma(octave, layer))
    formula = (
        f"σ = base σ · 2<sup>layer / layers</sup> · spacing = {octaves.base_sigma:g} · "
        f"2<sup>{layer} / {octaves.layers}</sup> · {octaves.spacings[octave]:g} = "
        f"{tint(number(sigma, 2), 'current')} px"
    )
    return [Circles(spot[:2], sigma, "current", name="a circle of radius σ")], None, formula


def _fitting_layer(run: Run) -> tuple[int, int]:
    """Give the octave and layer in which the lesson's example was found."""
    points, spot = run[FILTERING].points, chosen_spot(run, Selection())
    if not len(points):
        return 0, 1
    octave, layer = points.samples[np.hypot(*(points.centres - spot[:2]).T).argmin(), :2]
    return int(octave), int(layer)


def _explain_difference(run: Run, octave: int, layer: int, spot: Spot) -> _Explained:
    octaves = run[OCTAVES]
    at = sample_at(octaves, octave, *spot[:2])
    sharper, blurrier = octaves.images[octave][layer : layer + 2, *at]
    value = float(run[DIFFERENCES].images[octave][layer, *at])
    sigma, following = octaves.sigma(octave, np.array([layer, layer + 1]))
    sigmas, values = through_scales(octaves, run[DIFFERENCES], *spot[:2]).T
    strongest = int(np.abs(values).argmax())
    powers = range(math.ceil(math.log2(sigmas[-1])) + 1)
    plot = Plot(
        "plot",
        f"In the circle, D is strongest at σ {sigmas[strongest]:.1f}",
        Rule(y=0, role="neutral", dashed=False, width=1),
        Curve(np.log2(sigmas), values, "neutral"),
        Points([math.log2(sigmas[strongest]), values[strongest]], "tint2", size=11),
        Points([math.log2(sigma), value], "current", size=8),
        x=Axis("σ", ticks={float(power): str(2**power) for power in powers}),
        y=Axis("D"),
    )
    formula = (
        f"D = L(σ {following:.2f}) − L(σ {sigma:.2f}) = {blurrier:.1f} − {sharper:.1f} = "
        f"{tint(number(value, 1, sign=True), 'current')}"
    )
    best = Circles(
        spot[:2], BLOB_RADIUS * sigmas[strongest], "tint2", width=5, name="strongest size"
    )
    own = Circles(spot[:2], BLOB_RADIUS * sigma, "current", name="this layer's")
    return [best, own], plot, formula


def _mosaic(stacks: Sequence[Stack], size: Array) -> Array:
    """Lay all layers out at one size, with clear gaps."""
    (width, height), (across, down) = size, size + _GAP
    mosaic = np.full((len(stacks) * down - _GAP, len(stacks[0]) * across - _GAP), np.nan, "f4")
    for octave, stack in enumerate(stacks):
        how = cv2.INTER_AREA if stack.shape[2] > width else cv2.INTER_NEAREST
        for layer, values in enumerate(stack):
            tile = mosaic[octave * down :, layer * across :][:height, :width]
            tile[:] = cv2.resize(values, (width, height), interpolation=how)
    return mosaic


_grey = partial(HeatMap, palette="grey", levels=(0, 255), legend=False, name="L")
_signed = partial(HeatMap, palette="signed", levels=(-_D_REACH, _D_REACH), ends=_D_ENDS, name="D")
_BLURS = _Stacks(OCTAVES, lambda run: (1, 3), _grey, _explain_blur)
_DIFFERENCES = _Stacks(DIFFERENCES, _fitting_layer, _signed, _explain_difference)
OCTAVES_PAGE = Page(_BLURS.sheet, _BLURS.thumbnail)
_SIZES = Detail("differences", "all the layers")


def _subtraction(run: Run, selection: Selection) -> Sheet:
    """The two blurs beside their difference. It opens where the picture can still be made out."""
    if _SIZES.wanted(selection):
        return _SIZES.offered(_DIFFERENCES.sheet(run, selection), selection)
    sheet = replace(_DIFFERENCES, start=lambda run: (1, 2)).sheet(run, selection)
    if sheet.timeline is None:
        return sheet
    octave, layer = divmod(sheet.timeline.index, sheet.timeline.row)
    stack, extent = run[OCTAVES].images[octave], (0, 0, *run[INPUT].size)
    every, difference = math.ceil(max(stack.shape) / _LARGEST), sheet.panels["large"].layers[0]
    assert isinstance(difference, HeatMap)

    def blur(name: str, caption: str, at: int) -> Canvas:
        raster = _grey(stack[at, ::every, ::every].copy(), difference.box)
        sigma = run[OCTAVES].sigma(octave, at)
        return PictureCanvas(name, f"{caption} (σ = {sigma:.1f} px)", raster, extent=extent)

    blurs = Column(blur("sharper", "A: blurred", layer), blur("blurrier", "B: more", layer + 1))
    spot = Points(chosen_spot(run, selection)[:2], "current", name="the formula's pixel")
    caption = "B − A: the detail that the extra blur wiped out"
    large = PictureCanvas("large", caption, difference, spot, extent=extent, pick=pick_spot)
    layout = Row(blurs, (large, 2), fixed=True)
    return _SIZES.offered(replace(sheet, layout=layout), selection)


DIFFERENCES_PAGE = Page(_subtraction, _DIFFERENCES.thumbnail, selection=(_SIZES.field,))
