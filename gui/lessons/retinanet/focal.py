"""Focal loss on this picture's anchors."""

from functools import partial

import numpy as np

from algorithms.one_stage.anchors import ANCHORS
from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.retinanet.focal import EASY, FOCAL, GROUPS, Focal, loss_curve, loss_map
from algorithms.pipeline import Run
from gui.lessons.shared.truth import asking_for_truth, drag_truth, target_caption, target_marks
from gui.shell.sheets import (
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    follow,
    picture_of,
)
from gui.state.actions import Reply, SetParameters
from gui.state.selection import Followed, Selection
from gui.views import Axis, Bars, Curve, HeatMap, Label, Later, Layer, Points, number, terms, tint

PROBABILITY = Followed("probability")
_NOTCH, _NOTCHES = 0.1, 51  # γ from 0 to 5
_ROLES = ("neutral", "rejected", "kept")  # of GROUPS
_CUES = ("anchors", "plain", "focal")  # of the three bars
_DECADES = (-5.5, -2.0)  # The heat map's range: log10 of a cell's share of the loss.


def _heat(run: Run, opacity: float) -> HeatMap:
    shares = np.log10(np.maximum(loss_map(run[ANCHORS], run[FOCAL].losses), 1e-12))
    extent, name = run[ANCHORS].extent(0), "log₁₀ share of the loss"
    return HeatMap(shares, extent, levels=_DECADES, opacity=opacity, numbers=False, name=name)


def _set_gamma(notch: int) -> Reply:
    return SetParameters({"gamma": round(notch * _NOTCH, 1)})


def _sheet(run: Run, selection: Selection) -> Sheet:
    focal, gamma, targets = run[FOCAL], float(run.settings["gamma"]), run[MATCHING].targets
    if not len(targets.boxes):
        return asking_for_truth(run, selection, (6, 5))
    layers = picture_of(run), _heat(run, 0.75), *target_marks(targets, selection)
    picture = PictureCanvas(
        "picture", target_caption(targets), *layers, drag=partial(drag_truth, run)
    )
    right = float(np.clip((PROBABILITY.at(selection) or (EASY,))[0], 0.02, 0.99))
    along = np.linspace(0.02, 1, 80)
    plain, turned_down = (float(loss_curve(np.array(right), each)) for each in (0, gamma))
    curve = Plot(
        "curve",
        "The loss of one anchor",
        Curve(along, loss_curve(along, 0), "tint1", dashed=True, name="cross-entropy"),
        Curve(along, loss_curve(along, gamma), "current", width=3, name="focal loss"),
        Points((right, plain), "tint1"),
        Points((right, turned_down), size=9),
        x=Axis("p, the probability of the right answer", (0, 1.02), {0.5: "0.5", 1: "1"}),
        y=Axis("loss", (0, 4), whole=True),
        **follow(PROBABILITY),
    )
    formula = terms(
        f"(1 − {number(right, 2)})<sup>{number(gamma, 1)}</sup> · −log {number(right, 2)} = "
        f"{tint(turned_down, 'current')}, not {tint(plain, 'tint1')}",
        f"&emsp;Easy negatives take {tint(f'{focal.shares[0]:.1%}', 'current')} of the loss, not "
        + tint(f"{focal.plain_shares[0]:.1%}", "tint1"),
    )
    timeline = Timeline(round(gamma / _NOTCH), _NOTCHES, "notch", _set_gamma, rate=6, first=0)
    layout = Row((Column(picture, curve), 4), (_shares(focal), 5))
    facts = {"easy": focal.counts[0], "plain": focal.plain_shares[0], "focal": focal.shares[0]}
    return Sheet(layout, formula, timeline, first=("shares", "curve"), facts=facts)


def _shares(focal: Focal) -> Plot:
    rows = np.array([focal.counts / focal.counts.sum(), focal.plain_shares, focal.shares])
    ends = np.cumsum(rows, axis=1)
    layers: list[Layer] = []
    for place, row in enumerate(rows):
        own: list[Layer] = [
            Bars(place, end, role, base=end - share, width=0.5, name=name)
            for name, role, share, end in zip(GROUPS, _ROLES, row, ends[place], strict=True)
        ]
        role, height = ("text", "tint1", "current")[place], max(row[0] / 2, 0.04)
        text = f"{row[0]:.1%}"
        own.append(Label(place + 0.27, height, text, role, anchor=(0, 0.5), size=1.1, bold=True))
        layers += [Later(_CUES[place], each) for each in own]
    names = {0.0: "anchors", 1.0: "cross-entropy", 2.0: "focal loss"}
    across, up = Axis("", (-0.4, 2.75), names), Axis("", (0, 1), {0: "0", 0.5: "50%", 1: "100%"})
    return Plot("shares", "The share that easy negatives take", *layers, x=across, y=up)


FOCAL_PAGE = Page(_sheet, lambda run: [_heat(run, 1)], related=(MATCHING,))
