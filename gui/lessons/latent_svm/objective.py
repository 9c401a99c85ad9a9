"""The objective, move by move, drawn the same way for bags and for parts."""

from collections.abc import Sequence

import numpy as np

from algorithms.dpm import latent_lab
from algorithms.learning import latent
from algorithms.learning.latent import CHOOSE, MINE, REFIT
from gui.shell.sheets import Plot, Timeline
from gui.views import Axis, Curve, Layer, Points, Rule, number, tint

Move = latent.Move | latent_lab.Move
_KINDS = {CHOOSE: ("tint2", "dot"), MINE: ("tint1", "cross"), REFIT: ("tint3", "square")}


def objective_plot(moves: Sequence[Move], timeline: Timeline, choose: str) -> Plot:
    """On a logarithmic axis. `choose` names the move that sets the latent values."""
    heights = np.log10([move.objective.total for move in moves])
    points, kinds = np.c_[np.arange(len(moves)) + 1, heights], [move.kind for move in moves]
    marks: list[Layer] = [
        Points(points[np.equal(kinds, kind)], role, size=10, shape=shape, name=name)
        for kind, (role, shape) in _KINDS.items()
        if kind in kinds and (name := choose if kind == CHOOSE else kind)
    ]
    levels = np.linspace(heights.min(), heights.max(), 3)
    return Plot(
        "objective",
        "The objective L",
        Rule(x=timeline.index + 1),
        Curve(points[:, 0], heights, "neutral"),
        *marks,
        x=Axis("move", range=(0.5, len(moves) + 0.5), whole=True),
        y=Axis(ticks={float(level): number(10**level, 2) for level in levels}),
        pick=timeline.pick,
    )


def objective_formula(moves: Sequence[Move], index: int) -> str:
    now = moves[index].objective
    change = now.total - moves[index - 1].objective.total
    text = (
        f"L = {number(now.regulariser, 3)} + "
        f"{tint(number(now.positives, 3), 'kept')} + {tint(number(now.negatives, 3), 'rejected')} ="
        f" {tint(number(now.total, 3), _KINDS[moves[index].kind][0])}"
    )
    return f"{text} ({number(change, 3, sign=True)})" if index else text
