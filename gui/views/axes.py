"""A plot's axis, and which of its ticks there is room to write."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from PySide6.QtGui import QFontMetricsF

from gui.views.formula import number
from gui.views.theme import theme

LOG_FLOOR = -0.3
TICK_SIZE = 0.85


@dataclass(frozen=True)
class Axis:
    label: str = ""
    range: tuple[float, float] | None = None  # By default, that of the layers.
    ticks: Mapping[float, str] | None = None
    whole: bool = False  # Ticks at whole numbers only.

    @classmethod
    def powers_of_ten(cls, label: str, largest: float) -> "Axis":
        """For counts drawn as their log10. Bars start from `LOG_FLOOR`, so that 1 has a height."""
        top = float(np.log10(max(largest, 10)))
        ticks = {float(power): f"{10**power:,}" for power in range(int(top) + 1)}
        return cls(label, (LOG_FLOOR, top * 1.12), ticks)


def log_height(counts: object) -> np.ndarray:
    return np.log10(np.maximum(np.asarray(counts, float), 10**LOG_FLOOR))


def ticks_for(
    axis: Axis, span: tuple[float, float], length: float, upright: bool
) -> tuple[dict[float, str], list[str]]:
    """Give ticks whose texts keep apart on an axis of `length` px, and the names left out.

    Crowded numbers are thinned. Crowded names first break their lines, or take two rows in turn.
    """
    low, high = sorted(span)
    if not 0 < high - low < math.inf:
        return {}, []
    metrics, unit = QFontMetricsF(theme.font(TICK_SIZE)), max(length, 1) / (high - low)

    def apart(ticks: list[tuple[float, str]], gap: float = 0.15) -> bool:
        sizes = [metrics.size(0, text) for _, text in ticks]
        halves = [(size.height() * 0.8 if upright else size.width()) / 2 for size in sizes]
        return all(
            (second - first) * unit >= one + other + theme.em(gap)
            for ((first, _), one), ((second, _), other) in pairwise(zip(ticks, halves, strict=True))
        )

    if axis.ticks is None:
        least = max((high - low) / 11, float(axis.whole))
        gaps = (
            g * 10.0**power for power in count(math.floor(math.log10(least))) for g in (1, 2, 5)
        )
        even = (_every(gap, low, high) for gap in gaps if gap >= least)
        return dict(next(ticks for ticks in even if apart(ticks, 1.2))), []
    ticks = sorted((at, text) for at, text in axis.ticks.items() if low <= at <= high)
    named = any(sum(map(str.isalpha, text)) > 1 for _, text in ticks)
    if named and not upright and not apart(ticks):
        if apart(broken := [(at, text.replace(" ", "\n", 1)) for at, text in ticks]):
            return dict(broken), []
        if apart(ticks[::2]) and apart(ticks[1::2]):
            return dict(ticks) | {at: f"\n{text}" for at, text in ticks[1::2]}, []
    gap = 0.15 if named or upright else 0.5
    shown = dict(next(ticks[::nth] for nth in count(1) if apart(ticks[::nth], gap)))
    return shown, [text for at, text in ticks if named and at not in shown]


def _every(gap: float, low: float, high: float) -> list[tuple[float, str]]:
    decimals = max(0, -math.floor(math.log10(gap) + 1e-9))
    notches = range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1)
    return [(notch * gap, number(notch * gap, decimals)) for notch in notches]
