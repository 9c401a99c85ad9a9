"""Extrema, their refinement, and the two tests that leave the keypoints."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.sift import keypoints
from algorithms.sift.extremum_kernels import KEPT
from algorithms.sift.keypoints import (
    EDGE,
    EXTREMA,
    FATES,
    FILTERING,
    LOW_CONTRAST,
    REFINEMENT,
)
from algorithms.sift.patches import closest_rival, is_extremum, surroundings
from algorithms.sift.reports import refinement_verdict, verdict
from algorithms.sift.scale_space import DIFFERENCES, OCTAVES
from gui.lessons.sift.choosing import (
    NUDGE,
    keypoint_timeline,
    opening_on,
    pick_spot,
    point_at_spot,
    spot_of,
)
from gui.lessons.sift.drawing import around, blobs, difference_patch, highlight, thinned
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    nothing,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import Point, Selection
from gui.views import (
    Axis,
    Boxes,
    Curve,
    Grid,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    Points,
    Rule,
    number,
    plural,
    tint,
)
from gui.views.formula import telling_apart

_REACH = 4  # Samples shown around an extremum. Stays inside the border that extrema keep.
_LAYER_NAMES = ("Sharper layer", "Its own layer", "Blurrier layer")
_CONTRASTS, _RATIOS = (0.001, 1.0), (1.0, 200.0)  # The scatter plot's axes.
_CLEAR_EDGE = 25  # A curvature ratio at which anyone sees a ridge.


def _extrema_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.4), Points(thinned(run[EXTREMA].points.centres, 200), "neutral")]


def _extrema_sheet(run: Run, selection: Selection) -> Sheet:
    extrema = run[EXTREMA]
    points, high = extrema.points, extrema.values > 0
    if not len(points):
        return nothing(picture_of(run))
    timeline = keypoint_timeline(run, selection, EXTREMA, points, "extremum")
    picture = PictureCanvas(
        "picture",
        f"{len(points):,} extrema",
        picture_of(run, 0.4),
        Points(thinned(points.centres[high]), "tint2", size=3, name="dark"),
        Points(thinned(points.centres[~high]), "tint1", size=3, name="bright"),
        *highlight(points, timeline.index),
        pick=pick_spot,
    )
    layers, wide, formula = _cube(run, points.samples[timeline.index], *selection[NUDGE])
    layout = Row((Row(*layers, fixed=True), 4), (Column(picture, wide), 1))
    facts = {"extrema": len(points), "samples": extrema.samples_tested}
    return Sheet(layout, formula, timeline, facts=facts)


def _cube(run: Run, sample: Array, dx: int, dy: int) -> tuple[list[Canvas], Canvas, str]:
    stack = run[DIFFERENCES].images[sample[0]]
    wide = [surroundings(stack, sample + np.array([0, d, 0, 0]), _REACH) for d in (-1, 0, 1)]
    cube = keypoints.neighbourhoods(run[DIFFERENCES], sample[None] + [0, 0, dy, dx])[0]
    reach, rival, columns = float(np.abs(wide).max()), closest_rival(cube), []

    def heat(values: Array, numbers: bool) -> HeatMap:
        return HeatMap(values, around(len(values) // 2), palette="signed", levels=(-reach, reach),
                       name="D", legend=numbers, numbers=numbers, decimals=2)  # fmt: skip

    for layer, name in enumerate(_LAYER_NAMES):
        caption, marks = f"{name}: 9 neighbours", [heat(cube[layer], True), Grid(around(1), 3, 3)]
        if layer == 1:
            caption = f"{name}: 8 neighbours"
            marks.append(Boxes(around(0), "current", width=6))
        if layer == rival[0]:
            marks.append(Boxes(around(0, rival[2] - 1, rival[1] - 1), "tint3", width=4))
        columns.append(Canvas(f"close_up{layer}", caption, *marks, zoomable=False))
    context = heat(wide[1], False), Boxes(around(1, dx, dy), "current")
    moving = Canvas("wide1", "Try another sample", *context, zoomable=False, pick=_nudge)
    value, other = cube[1, 1, 1], cube[rival]
    kind, extreme = ("maximum", "highest") if value > 0 else ("minimum", "lowest")
    outcome = tint(f"a {kind}", "kept") if is_extremum(cube) else tint(f"not a {kind}", "rejected")
    decimals = telling_apart(value, other)
    formula = (
        f"D = {tint(number(value, decimals), 'current')} {'&gt;' if value > other else '&lt;'} "
        f"{tint(number(other, decimals), 'tint3')}, the {extreme} of its 26 neighbours: {outcome}"
    )
    return columns, moving, formula


def _nudge(point: Point) -> Reply:
    return NUDGE.to(np.clip(np.rint(point), 1 - _REACH, _REACH - 1).astype(int))


def _refinement_thumbnail(run: Run) -> Sequence[Layer]:
    settled = run[REFINEMENT].points.centres[run[REFINEMENT].fates == KEPT]
    return [picture_of(run, 0.4), Points(thinned(settled, 200), "kept")]


def _refinement_sheet(run: Run, selection: Selection) -> Sheet:
    result = run[REFINEMENT]
    centres, settled = result.points.centres, result.fates == KEPT
    if not len(centres):
        return nothing(picture_of(run))
    selection = opening_on(selection, spot_of(result.points, _well_between(run)))
    timeline = keypoint_timeline(run, selection, REFINEMENT, result.points, "extremum")
    index, moves = timeline.index, np.c_[run[EXTREMA].points.centres, centres][settled]
    picture = PictureCanvas(
        "picture",
        f"{settled.sum():,} of {len(settled):,} settle",
        picture_of(run, 0.4),
        Lines(thinned(moves), "kept", width=1),
        Points(thinned(centres[settled]), "kept", size=3, name="settled"),
        Points(thinned(centres[~settled]), "rejected", size=5, shape="cross", name="rejected"),
        *highlight(result.points, index),
        pick=pick_spot,
    )
    layer, down, across = (number(part, 2, sign=True) for part in result.offsets[index])
    formula = (
        f"offset = {tint(f'{across} across, {down} down', 'current')} and "
        f"{tint(layer, 'current')} of a layer<br>"
        + tint(refinement_verdict(result, index), "kept" if settled[index] else "rejected")
    )
    surface, plot = _fit(run, index)
    facts = {"moved": float(np.hypot(*(centres[index] - run[EXTREMA].points.centres[index])))}
    layout = Row(surface, Column(picture, plot, fixed=True))
    return Sheet(layout, formula, timeline, lead="surface", facts=facts)


def _well_between(run: Run) -> int:
    """Give a large point that settled at its first fit, well away from its sample both ways."""
    result = run[REFINEMENT]
    stayed = (result.fates == KEPT) & (result.points.samples == run[EXTREMA].points.samples).all(1)
    aside = np.minimum(np.abs(result.offsets[:, 1:]).min(axis=1), 0.3)
    appeal = aside * np.minimum(result.points.sigmas, 4) * np.abs(result.values)
    return int(np.where(stayed, appeal, -1).argmax())


def _fit(run: Run, index: int) -> tuple[Canvas, Plot]:
    result = run[REFINEMENT]
    sample, peak = result.points.samples[index], np.clip(result.offsets[index], -9, 9)
    cube = keypoints.neighbourhoods(run[DIFFERENCES], sample[None])[0]
    fine, low = np.linspace(-1.5, 1.5, 61), float(cube[1].min())
    levels = low, low + 1.5 * float(np.ptp(cube[1]))  # Short of white, so that marks stand out.
    steps = np.stack(np.meshgrid([0], fine, fine, indexing="ij"), axis=-1)[0]
    fitted = keypoints.fitted_quadratic(result, index, steps)
    coarse, smooth = (
        HeatMap(values, around(1), palette="grey", levels=levels, name="D", numbers=False)
        for values in (cube[1], fitted)
    )
    found, start = (Points(at, "current", size=12, name="the peak") for at in (peak[:0:-1], (0, 0)))
    surface = Canvas(
        "surface",
        "Nine samples, and the fitted quadratic",
        Later("quadratic", smooth, before=coarse),
        Grid(around(1), 3, 3, opacity=0.8),
        Points(np.array([*np.ndindex(3, 3)]) - 1, "truth", name="samples"),
        *(
            Label(col - 1, row - 1.3, number(value, 1), optional=True)
            for (row, col), value in np.ndenumerate(cube[1])
        ),
        Later("peak", Lines([0, 0, peak[2], peak[1]], "current", width=3, arrows=True)),
        Later("peak", found, before=start),
        extent=around(1),
        zoomable=False,
    )
    sigmas = run[OCTAVES].sigma(sample[0], sample[1] + np.arange(-1, 2))
    plot = Plot(
        "plot",
        "The same across the layers",
        Curve(
            fine, keypoints.fitted_quadratic(result, index, np.outer(fine, [1, 0, 0])), "neutral"
        ),
        Points(np.c_[[-1, 0, 1], cube[:, 1, 1]], "text", size=9),
        Rule(x=float(peak[0]), label="peak"),
        x=Axis("σ", ticks={step - 1.0: f"{sigma:.2f}" for step, sigma in enumerate(sigmas)}),
        y=Axis("D"),
    )
    return surface, plot


def _filtering_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.4), blobs(run[FILTERING].points[-60:])]


def _filtering_sheet(run: Run, selection: Selection) -> Sheet:
    result, tested = run[FILTERING], np.flatnonzero(run[REFINEMENT].fates == KEPT)
    if not len(tested):
        return nothing(picture_of(run))
    points, fates = run[REFINEMENT].points[tested], result.fates[tested]
    ridges = (fates == EDGE) & np.isfinite(result.curvature_ratios[tested])
    if ridges.any():
        appeal = result.contrasts[tested] * np.minimum(result.curvature_ratios[tested], _CLEAR_EDGE)
        selection = opening_on(
            selection, spot_of(points, int(np.where(ridges, appeal, -1).argmax()))
        )
    timeline = keypoint_timeline(run, selection, FILTERING, points, "candidate")
    contrasts = np.clip(result.contrasts[tested], *_CONTRASTS)
    plotted = np.log10(np.c_[contrasts, np.clip(result.curvature_ratios[tested], *_RATIOS)])

    def dropped(places: Array, named: bool = True) -> list[Layer]:
        return [
            Points(thinned(places[fates == fate]), "rejected", size=size, shape=shape,
                   name=f"{(fates == fate).sum():,} {FATES[fate]}" if named else "")
            for fate, shape, size in ((LOW_CONTRAST, "dot", 3), (EDGE, "cross", 6))
        ]  # fmt: skip

    picture = PictureCanvas(
        "picture",
        f"{plural(len(result.kept), 'keypoint')} are left of {len(tested):,}",
        picture_of(run, 0.4),
        *dropped(points.centres, named=False),
        blobs(result.points, name="kept"),
        *highlight(points, timeline.index),
        pick=pick_spot,
    )
    plot = Plot(
        "plot",
        "Keypoints are strong and round: bottom right",
        *dropped(plotted),
        Points(thinned(plotted[fates == KEPT]), "kept", size=4, name="kept"),
        Rule(x=float(np.log10(max(result.contrast_threshold, _CONTRASTS[0]))), role="text"),
        Rule(y=float(np.log10(result.edge_threshold)), role="text"),
        Points(plotted[timeline.index], "current", size=12),
        Label(-3, 0.5, "too faint", "rejected", anchor=(0, 0.5), bold=True, optional=True),
        Label(0, 2.35, "on an edge", "rejected", anchor=(1, 0), bold=True, optional=True),
        Label(0, 0, "kept", "kept", anchor=(1, 1), bold=True, optional=True),
        x=Axis("contrast", (-3.05, 0.05), {-3: "0.001", -2: "0.01", -1: "0.1", 0: "1"}),
        y=Axis("curvature ratio", (-0.05, 2.4), {0: "1", 1: "10", 2: "100"}),
        pick=lambda point: timeline.seek(int(np.hypot(*(plotted - point).T).argmin())),
    )
    patch, formula = _candidate(run, int(tested[timeline.index]))
    facts = {"kept": len(result.kept), "tested": len(tested)}
    return Sheet(Row((picture, 4), (plot, 5), (patch, 2)), formula, timeline, facts=facts)


def _candidate(run: Run, candidate: int) -> tuple[Canvas, str]:
    refinement, result = run[REFINEMENT], run[FILTERING]
    hessian, ratio = refinement.hessians[candidate], result.curvature_ratios[candidate]
    weaker, stronger = keypoints.principal_curvatures(hessian)
    along, across = 5 * keypoints.curvature_axes(hessian)
    patch = Canvas(
        "patch",
        "D around it",
        difference_patch(run, refinement.points.samples[candidate], 8),
        Lines(np.r_[-across, across], "tint1", name="most curved"),
        Lines(np.r_[-along, along], "tint3", dashed=True, name="least"),
        zoomable=False,
    )
    role = "kept" if result.fates[candidate] == KEPT else "rejected"
    return patch, (
        f"contrast = |{number(refinement.values[candidate], 2)}| / 255 · "
        f"{run[OCTAVES].layers} = {tint(number(result.contrasts[candidate], 4), 'current')}"
        f", &nbsp; ratio = {tint(stronger, 'tint1')} / {tint(weaker, 'tint3')}"
        + (f" = {tint(number(ratio, 1), 'current')}" if np.isfinite(ratio) else "")
        + f"<br>{tint(verdict(refinement, result, candidate), role)}"
    )


EXTREMA_PAGE = Page(_extrema_sheet, _extrema_thumbnail, point_at=point_at_spot)
REFINEMENT_PAGE = Page(_refinement_sheet, _refinement_thumbnail, point_at=point_at_spot)
FILTERING_PAGE = Page(_filtering_sheet, _filtering_thumbnail, point_at=point_at_spot)
