"""A keypoint's direction, its descriptor, and all keypoints as the result."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.sift import patches
from algorithms.sift.descriptors import DESCRIPTORS, ORIENTATION
from algorithms.sift.kernels import BINS, CELLS, ORIENTATION_BINS
from algorithms.sift.keypoints import FILTERING
from algorithms.sift.scale_space import OCTAVES
from gui.lessons.sift import drawing
from gui.lessons.sift.choosing import keypoint_timeline, pick_spot, point_at_spot
from gui.lessons.sift.drawing import around, blobs, hands, highlight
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
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    HeatMap,
    Later,
    Layer,
    Lines,
    Points,
    Polygons,
    Rule,
    number,
    plural,
    tint,
)

BIN = Field[int | None]("bin", None)
CELL = Field[int | None]("cell", None)  # of the descriptor
OCTAVE = Field[int | None]("octave", None)
_BIN_WIDTH = 360 / ORIENTATION_BINS
_SQUARE = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])


def _orientation_thumbnail(run: Run) -> Sequence[Layer]:
    largest, angles = run[ORIENTATION].points[-30:], run[ORIENTATION].angles[-30:]
    return [picture_of(run, 0.4), blobs(largest), hands(largest, angles, "current")]


def _orientation_sheet(run: Run, selection: Selection) -> Sheet:
    result, points = run[ORIENTATION], run[FILTERING].points
    if not len(points):
        return nothing(picture_of(run))
    timeline = keypoint_timeline(run, selection, ORIENTATION, points)
    own, histogram = result.owners == timeline.index, result.histograms[timeline.index]
    angles, needed = result.angles[own], result.peak_ratio * histogram.max()
    picture = PictureCanvas(
        "picture",
        f"{plural(len(points), 'keypoint')} get {plural(len(result.angles), 'direction')}",
        picture_of(run, 0.4),
        blobs(points),
        hands(result.points, result.angles),
        hands(result.points[own], angles, "current", 3),
        *highlight(points, timeline.index),
        pick=pick_spot,
    )
    hovered = selection[BIN]
    shown = int(histogram.argmax()) if hovered is None else hovered % ORIENTATION_BINS
    patch = _votes(patches.orientation_patch(run[OCTAVES], points, timeline.index), shown, angles)
    plot = Plot(
        "plot",
        "Their votes, smoothed",
        Bars(np.arange(ORIENTATION_BINS) * _BIN_WIDTH, histogram, width=8),
        Bars(shown * _BIN_WIDTH, histogram[shown], "tint2", width=8),
        Rule(y=float(needed), role="text", label=f"{result.peak_ratio:.0%}"),
        *(Rule(x=(angle + 5) % 360 - 5, dashed=False) for angle in np.degrees(angles)),
        x=Axis("", (-6, 356), {float(at): f"{at}°" for at in range(0, 360, 45)}),
        hover=lambda point: BIN.to(point and round(point[0] / _BIN_WIDTH) % ORIENTATION_BINS),
    )
    directions = ", ".join(f"{angle:.0f}°" for angle in np.degrees(angles))
    formula = (
        f"Bin {shown * _BIN_WIDTH:.0f}° holds {tint(number(histogram[shown], 0), 'tint2')}. "
        f"A peak needs {result.peak_ratio:g} · {number(histogram.max(), 0)} = "
        f"{number(needed, 0)}, which gives {plural(len(angles), 'direction')}: "
        f"{tint(directions, 'current')}"
    )
    layout = Row(patch, Column(plot, picture, fixed=True))
    return Sheet(layout, formula, timeline, lead="patch", facts={"directions": directions})


def _votes(patch: patches.Gradients, shown: int, angles: Array) -> Canvas:
    radius = len(patch.pixels) // 2
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    length = 0.7 * np.sqrt(patch.votes / max(patch.votes.max(), 1e-9))
    every = 1 + radius // 11  # In a large patch the arrows would be too small to read.
    length *= every * ((x % every == 0) & (y % every == 0)) * 0.85
    dx, dy = length * np.cos(patch.angles), length * np.sin(patch.angles)
    arrows, visible = np.stack([x - dx, y - dy, x + dx, y + dy], axis=-1), length > 0.13 * every
    ends = 0.9 * radius * np.c_[np.cos(angles), np.sin(angles)]

    def bin_at(point: Point) -> int:
        col, row = np.clip(np.rint(point).astype(int) + radius, 0, 2 * radius)
        return int(patch.bins[row, col])

    return Canvas(
        "patch",
        "Gradients around it, weighted by nearness",
        HeatMap(patch.pixels, around(radius), palette="grey", levels=(0, 400), legend=False,
                numbers=False, name="L"),
        Lines(arrows[visible & (patch.bins != shown)], "truth", width=1.5, arrows=True),
        Lines(arrows[visible & (patch.bins == shown)], "tint2", width=3, arrows=True,
              name=f"vote for {shown * _BIN_WIDTH:.0f}°"),
        Later("winner",
              Lines(np.c_[0 * ends, ends], "current", width=5, arrows=True, name="direction")),
        hover=lambda point: BIN.to(point and bin_at(point)),
    )  # fmt: skip


def _descriptors_thumbnail(run: Run) -> Sequence[Layer]:
    result = run[DESCRIPTORS]
    if not len(result.points):
        return [picture_of(run, 0.4)]
    index = int(result.detections.scores.argmax())
    patch = patches.turned_patch(run[INPUT].image, result, index)
    return drawing.described_patch(patch, result.vectors[index], "kept")


def _descriptors_sheet(run: Run, selection: Selection) -> Sheet:
    result = run[DESCRIPTORS]
    if not len(result.points):
        return nothing(picture_of(run))
    timeline = keypoint_timeline(run, selection, DESCRIPTORS, result.points, angles=result.angles)
    index, cell = timeline.index, selection[CELL]
    vector, unclipped = result.vectors[index], result.unclipped[index]
    cell = int(vector.argmax()) // BINS if cell is None else min(max(cell, 0), CELLS * CELLS - 1)
    down, across = divmod(cell, CELLS)
    frame = patches.descriptor_frame(result, index)
    cells = [(_SQUARE + np.array([x, y, 0])) @ frame.T for y, x in np.ndindex(CELLS, CELLS)]
    middle, side = frame @ (CELLS / 2, CELLS / 2, 1), np.hypot(*frame[:, 0])
    upright = [
        middle + (_SQUARE[:, :2] + (x, y) - CELLS / 2) * side for y, x in np.ndindex(CELLS, CELLS)
    ]
    picture = PictureCanvas(
        "picture",
        "The grid turns and grows with the keypoint",
        picture_of(run, 0.15),
        Points(drawing.thinned(result.points.centres), "kept", size=3, name="keypoints"),
        Later("turn", Polygons(cells, "current", width=1.6), before=Polygons(upright, "current")),
        Later("turn", Polygons([cells[cell]], "tint2", fill=0.3)),
        Lines(np.array([[2, 2, 1], [4.8, 2, 1]]) @ frame.T, "current", width=3, arrows=True),
        pick=pick_spot,
    )
    pixels = patches.turned_patch(run[INPUT].image, result, index)
    patch = Canvas(
        "patch",
        "Turned to point right: 16 cells × 8 directions",
        *drawing.described_patch(pixels, vector, "kept"),
        Lines(drawing.star_segments(vector)[cell], "tint2", width=3),
        Boxes([across, down, across + 1, down + 1], "tint2"),
        zoomable=False,
        hover=lambda point: point and _show_cell(point),
    )
    places, own = np.arange(len(vector)) + 0.5, slice(cell * BINS, (cell + 1) * BINS)
    cap = result.descriptor_clip
    over = unclipped > cap
    plot = Plot(
        "plot",
        "The 128 numbers, and what the cap cuts off",
        Bars(places, np.minimum(unclipped, cap), "kept"),
        Bars(places[own], np.minimum(unclipped[own], cap), "tint2"),
        Bars(places[over], unclipped[over], "rejected", base=cap),
        Rule(y=cap, role="text"),
        x=Axis("", (0, len(vector)), {float(at): str(at) for at in range(0, 129, 32)}),
        hover=lambda point: point and CELL.to(int(point[0] // BINS)),
    )
    formula = (
        f"v / ‖v‖, then cap {tint(str(over.sum()), 'rejected')} of the 128 at {cap:g}, then "
        f"length 1 again.<br>This cell becomes "
        + tint("  ".join(f"{value:.2f}" for value in vector[own]), "tint2")
    )
    layout = Row(patch, Column((picture, 3), (plot, 2), fixed=True))
    return Sheet(layout, formula, timeline, lead="patch")


def _show_cell(point: Point) -> Reply:
    across, down = np.clip(point, 0, CELLS - 1).astype(int)
    return CELL.to(down * CELLS + across)


def _result_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.3), Boxes(run[DESCRIPTORS].points[-60:].boxes, width=1)]


def _result_sheet(run: Run, selection: Selection) -> Sheet:
    result, octave = run[DESCRIPTORS], selection[OCTAVE]
    points = result.points
    among = np.full(len(points), True) if octave is None else points.samples[:, 0] == octave
    shown, angles = points[among], result.angles[among]
    bold = drawing.largest(shown)
    layers = [picture_of(run, 0.35), blobs(shown), hands(shown, angles)]
    layers += [blobs(shown[bold], width=2.5), hands(shown[bold], angles[bold], width=2.5)]
    timeline, formula = None, ""
    if len(points):
        timeline = keypoint_timeline(run, selection, RESULT, points, angles=result.angles)
        index, (x, y) = timeline.index, points.xy[timeline.index]
        layers.append(Boxes(points.boxes[index], "current", width=3))
        formula = (
            f"The chosen keypoint: at {tint(f'({x:.1f}, {y:.1f})', 'current')}, σ "
            f"{points.sigmas[index]:.2f}, direction {np.degrees(result.angles[index]):.0f}°, "
            f"contrast {result.detections.scores[index]:.3f}. Its box is 2√2 σ wide."
        )
    caption = plural(len(shown), "keypoint") + ("" if octave is None else f" in octave {octave}")
    picture = PictureCanvas("picture", caption, *layers, pick=pick_spot)
    each = np.bincount(points.samples[:, 0], minlength=len(run[OCTAVES].images))
    sizes = Plot(
        "sizes",
        "Keypoints by size",
        Bars(range(len(each)), each, "kept", labels=[f"{count:,}" for count in each]),
        x=Axis("octave: small to large", whole=True),
        y=Axis(range=(0, each.max(initial=1) * 1.25)),
        hover=lambda point: OCTAVE.to(point and round(point[0])),
    )
    facts = {"keypoints": plural(len(points), "keypoint")}
    return Sheet(Row((picture, 3), (sizes, 1)), formula, timeline, facts=facts)


ORIENTATION_PAGE = Page(_orientation_sheet, _orientation_thumbnail, point_at=point_at_spot)
DESCRIPTORS_PAGE = Page(_descriptors_sheet, _descriptors_thumbnail, point_at=point_at_spot)
RESULT_PAGE = Page(_result_sheet, _result_thumbnail, related=(FILTERING,), point_at=point_at_spot)
