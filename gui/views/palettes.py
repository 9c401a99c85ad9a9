"""Colour maps, as (256, 3) uint8 tables."""

import math
from functools import cache

import cv2
import numpy as np
from PySide6.QtGui import QColor

from algorithms.pipeline import Array
from gui.views.theme import theme


@cache
def palette(name: str) -> Array:
    """`signed` runs from the rejected colour through near-black at zero to the kept colour."""
    ramp = np.arange(256, dtype=np.uint8)[:, None]
    if name == "grey":
        return ramp.repeat(3, axis=1)
    if name == "hue":
        full = np.full_like(ramp, 255)
        return cv2.cvtColor(np.dstack([ramp, full - 45, full]), cv2.COLOR_HSV2RGB_FULL)[:, 0]
    if name == "sequential":
        return cv2.applyColorMap(ramp, cv2.COLORMAP_VIRIDIS)[:, 0, ::-1]
    rejected, kept = theme.mark("rejected"), theme.mark("kept")
    stops = "#ffb0cd", rejected, "#7a2c4c", "#12151b", "#1c587d", kept, "#a8e0ff"
    colours = np.array([QColor(stop).getRgb() for stop in stops])[:, :3]
    places = np.array([-1, -0.7, -0.33, 0, 0.33, 0.7, 1]) * 127.5 + 127.5
    return np.stack([np.interp(ramp[:, 0], places, part) for part in colours.T], 1).astype(np.uint8)


@cache
def with_alpha(name: str, fading: bool) -> Array:
    """Give (256, 4). Fading, it is clear for the weakest twentieth, and opaque from half way."""
    strength = np.abs(np.linspace(-1, 1, 256)) if name == "signed" else np.linspace(0, 1, 256)
    alpha = np.interp(strength, (0.05, 0.5), (0 if fading else 255, 255))
    return np.ascontiguousarray(np.c_[palette(name), alpha.astype(np.uint8)])


@cache
def legend_colours(name: str, fading: bool) -> tuple[int, ...]:
    return tuple(QColor(*colour).rgba() for colour in with_alpha(name, fading)[::15].tolist())


def quantile(values: Array, share: float) -> float:
    """For a map's levels. NumPy's own gives the same, after five times as long on a small map."""
    place = share * (values.size - 1)
    ranks = [math.floor(place), math.ceil(place)]
    below, above = np.partition(values, ranks, axis=None)[ranks].tolist()
    return below + (above - below) * (place - ranks[0])
