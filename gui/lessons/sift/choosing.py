"""One keypoint is chosen for the whole lesson. It is kept as a place, since indices change."""

from typing import NamedTuple

import numpy as np

from algorithms.pipeline import Array, Report, Run
from algorithms.pipeline.picture import INPUT
from algorithms.sift.keypoints import FILTERING
from algorithms.sift.points import BLOB_RADIUS, Points
from gui.shell.sheets import Timeline
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection

SPOT = Field[Point | tuple[float, float, float, float] | None]("spot", None)  # See `Spot`.
# Twins share a spot, so stepping goes by index. It holds for the step with this cache key.
EXACT = Field[tuple[str | None, int]]("exact", (None, 0))
NUDGE = Field[tuple[int, int]]("nudge", (0, 0))  # From the extremum to the sample on show.
_LEGIBLE_SIGMA = 5.0  # The lesson opens on a strong keypoint that is about this large, or larger.
_ROOM = 10  # And that has so many σ of picture around it, for its descriptor's grid.
_TOLD = 12  # Playback visits so many of the largest points.


class Spot(NamedTuple):
    x: float  # in box coordinates
    y: float
    sigma: float = 0.0  # These two only decide between points at one place.
    angle: float = 0.0


def chosen_spot(run: Run, selection: Selection) -> Spot:
    if spot := selection[SPOT]:
        return Spot(*spot)
    filtering = run[FILTERING]
    points = filtering.points
    if not len(points):
        return Spot(*np.array(run[INPUT].size) / 2)
    appeal = filtering.contrasts[filtering.kept] * np.minimum(points.sigmas, _LEGIBLE_SIGMA)
    from_edge = np.minimum(points.centres, run[INPUT].size - points.centres).min(axis=1)
    appeal *= np.minimum(from_edge / (_ROOM * points.sigmas), 1)
    return spot_of(points, int(appeal.argmax()))


def spot_of(points: Points, index: int, angles: Array | None = None) -> Spot:
    x, y = points.centres[index]
    return Spot(x, y, points.sigmas[index], 0.0 if angles is None else angles[index])


def opening_on(selection: Selection, example: Spot) -> Selection:
    """A page's own example, until the user chooses a spot."""
    return selection if selection[SPOT] else selection.after(SPOT.to(example))


def keypoint_timeline(
    run: Run, selection: Selection, step: str, points: Points,
    noun: str = "keypoint", angles: Array | None = None,
) -> Timeline:  # fmt: skip
    """Through some points, of which there must be one. It stands at that nearest to the spot."""
    (key, index), own_key = selection[EXACT], run.keys[step]
    if key != own_key:
        spot = chosen_spot(run, selection)
        distances = np.hypot(*(points.centres - spot[:2]).T)
        if spot.sigma:
            distances += np.abs(points.sigmas - spot.sigma)
        if angles is not None:
            distances += 1e-3 * np.abs(angles - spot.angle)
        index = int(distances.argmin())

    def seek(index: int) -> Reply:
        return _move_to(spot_of(points, index, angles), (own_key, index))

    beats = np.sort(np.argsort(points.sigmas)[-_TOLD:]).tolist()
    return Timeline(min(index, len(points) - 1), len(points), noun, seek, rate=1, beats=beats)


def pick_spot(point: Point) -> Reply:
    return _move_to(Spot(*point))


def point_at_spot(run: Run, report: Report) -> Reply:
    if (box := report.candidate) is None:
        return None
    x, y = (box[:2] + box[2:]) / 2
    return _move_to(Spot(x, y, (box[2] - box[0]) / 2 / BLOB_RADIUS))


def _move_to(spot: Spot, exact: tuple[str, int] | None = None) -> Reply:
    return SPOT.to(spot), EXACT.to(exact), NUDGE.to(None)
