"""Response maps: the dot product of each filter with the features under it, at every position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.dpm import response_kernels
from algorithms.dpm.features import FeatureMap, Features
from algorithms.dpm.model import CHANNELS, OUTSIDE, Filters
from algorithms.dpm.pyramid import Grid, Pyramid
from algorithms.dpm.response_kernels import FILTER_MIX, GROUP, MIXTURES, SEGMENT
from algorithms.pipeline import Array, Key, parallel_map


@dataclass(frozen=True)
class Responses:
    """By the root's level. A response belongs to the position of the filter's top-left cell."""

    roots: dict[int, Array]  # (components, rows, cols) on the level's `roots` grid
    parts: dict[int, Array]  # (all parts, rows, cols) from the corner of the level an octave finer


RESPONSES = Key[Responses]("responses")


@dataclass(frozen=True)
class Bank:
    """Filters laid out for the kernel. Smaller ones are filled up with zeros."""

    weights: Array  # (8, groups, taps, 6) float32: the mixtures of their rows
    size: tuple[int, int]  # rows, cols
    outside: Array  # (filters,) the response to padding alone

    @classmethod
    def of(cls, filters: Sequence[Array]) -> "Bank":
        rows, cols = np.max([(1, 1), *(each.shape[:2] for each in filters)], axis=0).tolist()
        groups, segments = -(-len(filters) // GROUP), -(-rows // SEGMENT)
        padded = np.zeros((groups * GROUP, segments * SEGMENT, cols, CHANNELS))
        for target, each in zip(padded, filters, strict=False):
            target[: each.shape[0], : each.shape[1]] = each
        cut = padded.reshape(groups, GROUP, segments, SEGMENT, cols, CHANNELS)
        weights = np.einsum("mr,gfsrxc->mgcsxf", FILTER_MIX, cut).astype(np.float32, order="C")
        weights = weights.reshape(MIXTURES, groups, CHANNELS * segments * cols, GROUP)
        return cls(weights, (rows, cols), padded[: len(filters), ..., OUTSIDE].sum(axis=(1, 2)))


def filter_responses(pyramid: Pyramid, features: Features, filters: Filters) -> Responses:
    """Slide the roots over each level, and the parts over the level of twice the resolution."""
    root_bank, part_bank = banks(filters)

    def respond(level: int) -> tuple[Array, Array]:
        coarse, fine = features.levels[level], features.levels[level - pyramid.interval]
        roots = root_responses(coarse, root_bank, pyramid.levels[level].roots)
        return roots, correlate(fine.cells, part_bank)

    levels = pyramid.root_levels
    maps = dict(zip(levels, parallel_map(respond, levels), strict=True))
    return Responses(
        {level: maps[level][0] for level in levels}, {level: maps[level][1] for level in levels}
    )


def banks(filters: Filters) -> tuple[Bank, Bank]:
    """Give the roots, and the parts of one component after another."""
    roots = [component.root for component in filters.components]
    parts = [part for component in filters.components for part in component.parts]
    return Bank.of(roots), Bank.of(parts)


def root_responses(features: FeatureMap, bank: Bank, roots: Grid) -> Array:
    x, y = roots.corner - features.grid.corner
    return correlate(features.cells, bank)[:, y : y + roots.rows, x : x + roots.cols].copy()


def correlate(cells: Array, bank: Bank) -> Array:
    """Give (filters, rows, cols): every position at which the filters lie wholly on the map."""
    rows, cols = np.subtract(cells.shape[1:], bank.size) + 1
    out = np.empty((len(bank.outside), rows, cols), np.float32)
    inside = cells[OUTSIDE] == 0  # Positions that see only padding all have the same response.
    top, bottom = _reaching(inside.any(axis=1), bank.size[0])
    left, right = _reaching(inside.any(axis=0), bank.size[1])
    for margin in (out[:, :top], out[:, bottom:], out[..., :left], out[..., right:]):
        margin[:] = bank.outside[:, None, None]
    if out[:, top:bottom, left:right].size:
        cells = np.ascontiguousarray(cells)
        response_kernels.correlate(cells, bank.weights, bank.size[1], top, bottom, left, right, out)
    return out


def _reaching(inside: Array, side: int) -> tuple[int, int]:
    """Give the first position, and the end, of those at which a filter covers a cell `inside`."""
    places, count = np.flatnonzero(inside), len(inside) - side + 1
    return (
        (max(int(places[0]) - side + 1, 0), min(int(places[-1]) + 1, count))
        if len(places)
        else (0, 0)
    )
