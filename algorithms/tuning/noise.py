"""How much of a gain could be luck: a paired bootstrap over the pictures."""

from dataclasses import replace

import numpy as np

from algorithms.evaluation.curves import OperatingPoint
from algorithms.evaluation.scoring import Scorecard
from algorithms.pipeline import Array, checkpoint

CONFIDENCE = 0.95
_DRAWS, _DRAWS_FOR_MAP = 2000, 200


def gain_interval(
    before: tuple[Scorecard, float], after: tuple[Scorecard, float], pictures: Array, measure: str
) -> tuple[float, float]:
    """Draw the pictures again with replacement, the same for both cards and their thresholds."""
    random, size = np.random.default_rng(0), int(pictures.max()) + 1
    counts = [card.by_picture(threshold, size) for card, threshold in (before, after)]
    gains = []
    for _ in range(_DRAWS_FOR_MAP if measure == "map" else _DRAWS):
        checkpoint()
        times = np.bincount(random.choice(pictures, len(pictures)), minlength=size)
        if measure == "map":
            first, second = (_drawn(card, times).map for card, _ in (before, after))
        else:
            first, second = (getattr(OperatingPoint(*times @ each), measure) for each in counts)
        gains.append(second - first)
    low, high = np.quantile(gains, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def _drawn(card: Scorecard, times: Array) -> Scorecard:
    rows, objects = (
        each.repeat(times[each["picture"]]) for each in (card.detections, card.objects)
    )
    return replace(card, detections=rows, objects=objects)
