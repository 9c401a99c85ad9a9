"""From extrema of the differences to stable keypoints (sections 3.1 and 4).

Vectors in scale space are ordered layer, row, column. The thresholds mean what OpenCV's do: the
contrast is |D| on a scale of 0 to 1, times the number of layers, which keeps it steady as they
change. The paper's 0.03 is 0.09 here.
"""

from dataclasses import dataclass

import numpy as np

from algorithms.pipeline import Array, Key, parallel_map
from algorithms.sift.blur import room_for
from algorithms.sift.extremum_kernels import BORDER, KEPT, Layers, list_extrema, settle
from algorithms.sift.points import Points, by_octave, locate
from algorithms.sift.scale_space import Differences, Octaves, Subtracted

NOISE_FLOOR = 0.1  # Grey levels. Smaller differences are rounding, not structure.
BAND = 160  # Rows that a thread searches at a time.
BATCH = 1024  # Candidates that it refines.
DUPLICATE, LOW_CONTRAST, EDGE = range(3, 6)  # A candidate's fates, after those that `settle` gives.
FATES = (
    "kept",
    "never settled",
    "left the octave",
    "same as another",
    "low contrast",
    "on an edge",
)


@dataclass(frozen=True)
class Extrema:
    points: Points  # (n) the candidates; the next two stages keep their order
    values: Array  # (n,) D there: negative at a bright blob, positive at a dark one
    samples_tested: int
    note: str = ""


@dataclass(frozen=True)
class Refinement:
    points: Points  # (n) where each settled; those that did not stay at their last sample
    offsets: Array  # (n, 3) from that sample to the peak of the quadratic fitted there
    values: Array  # (n,) D at that peak
    sampled: Array  # (n,) D at the sample
    gradients: Array  # (n, 3) of D there
    hessians: Array  # (n, 3, 3)
    moves: Array  # (n,) how often it moved on to another sample
    fates: Array  # (n,) KEPT, UNSETTLED, OUTSIDE or DUPLICATE


@dataclass(frozen=True)
class Filtering:
    points: Points  # (k) the keypoints
    kept: Array  # (k,) their indices among the candidates
    contrasts: Array  # (n,)
    curvature_ratios: Array  # (n,) the larger over the smaller; infinite at a saddle
    fates: Array  # (n,) the refinement's, or LOW_CONTRAST or EDGE
    contrast_threshold: float
    edge_threshold: float
    note: str = ""


EXTREMA = Key[Extrema]("extrema")
REFINEMENT = Key[Refinement]("refinement")
FILTERING = Key[Filtering]("filtering")


def find_extrema(octaves: Octaves, differences: Differences) -> Extrema:
    """Find the samples that are above, or below, all 26 neighbours in position and scale."""

    def search(where: tuple[int, int]) -> tuple[Array, Array]:
        octave, top = where
        stack = differences.images[octave]
        end = min(top + BAND, stack.shape[1] - BORDER)
        room = np.empty(stack.kept[:, top:end].size, np.uint32)
        places = room[: list_extrema(_layers(stack), top, end, np.float32(NOISE_FLOOR), room)]
        at = np.full(len(places), octave), *np.unravel_index(places, stack.kept.shape)
        return np.stack(at, axis=1), stack.kept[1:].take(places) - stack.kept.take(places)

    inner = [np.subtract(stack.shape[1:], 2 * BORDER) for stack in differences.images]
    bands = [(at, BORDER + top) for at, size in enumerate(inner) for top in range(0, size[0], BAND)]
    found = [(np.empty((0, 4), np.int64), np.empty(0)), *parallel_map(search, bands)]
    samples, values = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(samples[:, 0] * (octaves.layers + 1) + samples[:, 1], kind="stable")
    samples, values = samples[order], values[order]
    tested = octaves.layers * sum(int(size.prod()) for size in inner)
    note = "" if len(values) else "The picture is too even: no sample stands out as an extremum."
    return Extrema(locate(octaves, samples), values, tested, note)


def refine_extrema(octaves: Octaves, differences: Differences, extrema: Extrema) -> Refinement:
    """Fit a quadratic around each sample. If its peak is nearer another sample, move there."""
    samples, count = extrema.points.samples.copy(), len(extrema.points)
    offsets, gradients = np.empty((2, count, 3))
    centres, hessians = np.empty(count), np.empty((count, 3, 3))
    moves, fates = np.empty((2, count), int)

    def fit(batch: tuple[int, slice]) -> None:
        layers = _layers(differences.images[batch[0]])
        columns = samples, centres, gradients, hessians, offsets, moves, fates
        settle(layers, *(column[batch[1]] for column in columns))

    parallel_map(fit, by_octave(samples, BATCH))
    shifts = np.where((fates == KEPT)[:, None], offsets, 0)
    values = centres + 0.5 * (gradients * shifts).sum(axis=1)
    fates[_repeats(samples, np.flatnonzero(fates == KEPT))] = DUPLICATE
    points = locate(octaves, samples, shifts)
    return Refinement(points, offsets, values, centres, gradients, hessians, moves, fates)


def filter_keypoints(
    octaves: Octaves,
    refinement: Refinement,
    *,
    contrast_threshold: float = 0.04,
    edge_threshold: float = 10.0,
) -> Filtering:
    """Drop faint peaks, which noise can move, and ridges, along which a point can slide."""
    contrasts = np.abs(refinement.values) / 255 * octaves.layers
    weaker, stronger = principal_curvatures(refinement.hessians)
    ratios = np.divide(stronger, weaker, out=np.full(len(weaker), np.inf), where=weaker > 0)
    fates = np.select(
        [refinement.fates != KEPT, contrasts < contrast_threshold, ratios >= edge_threshold],
        [refinement.fates, LOW_CONTRAST, EDGE],
        KEPT,
    )
    kept = np.flatnonzero(fates == KEPT)
    note = f"No keypoints: all {len(fates):,} extrema were unstable, too faint or on an edge."
    return Filtering(
        refinement.points[kept], kept, contrasts, ratios, fates, contrast_threshold,
        edge_threshold, "" if len(kept) else note,
    )  # fmt: skip


def neighbourhoods(differences: Differences, samples: Array) -> Array:
    """Give (n, 3, 3, 3): each sample in the middle of its 26 neighbours."""
    return np.array([
        differences.images[octave][tuple(slice(at - 1, at + 2) for at in place)]
        for octave, *place in samples
    ], np.float64)  # fmt: skip


def derivatives(cubes: Array) -> tuple[Array, Array]:
    """Give the (n, 3) gradient and (n, 3, 3) Hessian at each cube's centre, by differences."""

    def at(step: Array) -> Array:
        return cubes[:, 1 + step[0], 1 + step[1], 1 + step[2]]

    axes = np.eye(3, dtype=int)
    gradient = np.stack([(at(axis) - at(-axis)) / 2 for axis in axes], axis=1)
    hessian = np.empty((len(cubes), 3, 3))
    for i, one in enumerate(axes):
        hessian[:, i, i] = at(one) + at(-one) - 2 * cubes[:, 1, 1, 1]
        for j, other in enumerate(axes[:i]):
            twist = at(one + other) - at(one - other) - at(other - one) + at(-one - other)
            hessian[:, i, j] = hessian[:, j, i] = twist / 4
    return gradient, hessian


def peak_offsets(gradient: Array, hessian: Array) -> Array:
    """Solve H · offset = −gradient by Cramer's rule. Where there is no single peak, give 0."""
    adjugate = np.cross(hessian[:, [1, 2, 0]], hessian[:, [2, 0, 1]])
    determinant = np.einsum("ni,ni->n", hessian[:, 0], adjugate[:, 0])[:, None]
    scaled = -np.einsum("nij,nj->ni", adjugate, gradient)
    return np.divide(scaled, determinant, out=np.zeros_like(scaled), where=determinant != 0)


def principal_curvatures(hessians: Array) -> tuple[Array, Array]:
    """Give the weaker and stronger curvature in the image plane. At a saddle the weaker is < 0."""
    yy, xx, xy = hessians[..., 1, 1], hessians[..., 2, 2], hessians[..., 1, 2]
    mean, spread = np.abs(xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return mean - spread, mean + spread


def fitted_quadratic(refinement: Refinement, index: int, steps: Array) -> Array:
    """Give one candidate's quadratic at (..., 3) steps from its sample."""
    gradient, hessian = refinement.gradients[index], refinement.hessians[index]
    bend = 0.5 * np.einsum("...i,ij,...j->...", steps, hessian, steps)
    return refinement.sampled[index] + steps @ gradient + bend


def curvature_axes(hessian: Array) -> Array:
    """Give (2, 2): the x, y directions of the weaker and the stronger curvature."""
    curvatures, directions = np.linalg.eigh(hessian[1:, 1:])
    return directions.T[np.argsort(np.abs(curvatures)), ::-1]


def _layers(stack: Subtracted) -> Layers:
    weights = stack.octave.last_weights
    return Layers(stack.kept, weights, room_for(weights, 3), np.empty((3, 3, 3), np.float32))


def _repeats(samples: Array, rows: Array) -> Array:
    """Give those of `rows` that are at the same sample as an earlier one."""
    places = np.ravel_multi_index(samples[rows].T, samples.max(axis=0, initial=0) + 1)
    return np.delete(rows, np.unique(places, return_index=True)[1])
