"""MI-SVM: bags of points, and the witness that speaks for each."""

from collections.abc import Sequence

import numpy as np

from algorithms.learning.latent import CHOOSE, SCATTER, WITNESSES, Bags, Move
from algorithms.learning.svm_lab import GRID, PLANE, grid_places
from algorithms.pipeline import Array, Run
from gui.lessons.latent_svm.objective import objective_formula, objective_plot
from gui.lessons.shared.plane import GROUND, boundary, nearest
from gui.shell.sheets import Canvas, Page, Row, Sheet, Timeline, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Circles, Label, Later, Layer, Lines, Points, number, tint

BAG = Field[int]("bag", 0)


def _bag_layers(bags: Bags, chosen: int, witnesses: Array | None = None) -> list[Layer]:
    """Each positive bag's instances are tied to its witness, or else to its mean."""
    hubs = bags.positive.mean(axis=1) if witnesses is None else witnesses
    spokes = np.concatenate(np.broadcast_arrays(hubs[:, None], bags.positive), axis=-1)
    return [
        Lines(spokes, "kept", width=1, opacity=0.25),
        Lines(spokes[chosen], "current", width=3, name="one bag"),
        Points(bags.negative, "rejected", size=10, shape="square", name="in a negative bag"),
        Points(bags.positive, "kept", size=12, name="in a positive bag"),
    ]


def _scores(move: Move) -> Array:
    return move.svm.scores(grid_places()).reshape(GRID)


def _plane(bags: Bags, caption: str, *marks: Layer) -> Canvas:
    def choose(point: Point | None) -> Reply:
        index = nearest(bags.positive.reshape(-1, 2), point, 0.5) if point else None
        return None if index is None else BAG.to(index // bags.positive.shape[1])

    return Canvas(
        "plane", caption, *GROUND, *marks, extent=PLANE, zoomable=False, hover=choose, click=choose
    )


def _bags(run: Run, selection: Selection) -> Sheet:
    bags, (count, instances) = run[SCATTER], run[SCATTER].positive.shape[:2]
    chosen = min(selection[BAG], count - 1)
    caption = "Lines tie the points of each positive bag to its mean"
    formula = (
        f"Of the {tint(instances, 'current')} points in this bag at least one is the object; of "
        f"the {tint(len(bags.negative), 'rejected')} in negative bags, none is"
    )
    asking = (
        Later("which", Label(x + 0.15, y, "?", "current", anchor=(0, 1), size=1.6, bold=True))
        for x, y in bags.positive[chosen].tolist()
    )
    plane = _plane(bags, caption, *_bag_layers(bags, chosen), *asking)
    timeline = Timeline(chosen, count, "bag", BAG.to, rate=1)
    return Sheet(plane, formula, timeline)


def _witnesses(run: Run, selection: Selection) -> Sheet:
    bags, moves = run[SCATTER], run[WITNESSES].moves
    timeline = playhead(selection, WITNESSES, len(moves), "move", default=-1, rate=0.7)
    move, chosen = moves[timeline.index], min(selection[BAG], len(bags.positive) - 1)
    caption = "Fit to the witnesses" if timeline.index else "Fit to each bag's mean, for a start"
    plane = _plane(
        bags,
        "Each bag chooses its best point" if move.kind == CHOOSE else caption,
        *boundary(_scores(move), _scores(moves[-1])),
        *_bag_layers(bags, chosen, move.witnesses),
        Circles(move.witnesses, 0.2, "tint2", width=3, name="witness"),
    )
    scores = move.svm.scores(bags.positive[chosen])
    formula = (
        f"This bag scores max({', '.join(number(score, 2) for score in scores)}) = "
        f"{tint(number(scores.max(), 2), 'current')}&emsp;"
        f"{objective_formula(moves, timeline.index)}"
    )
    return Sheet(Row((plane, 2), objective_plot(moves, timeline, "choose")), formula, timeline)


def _last_move(run: Run) -> Sequence[Layer]:
    last = run[WITNESSES].moves[-1]
    return [*GROUND, *boundary(_scores(last), _scores(last)), Points(last.witnesses, "kept")]


BAGS_PAGE = Page(_bags, lambda run: [*GROUND, *_bag_layers(run[SCATTER], 0)])
WITNESSES_PAGE = Page(_witnesses, _last_move, related=(SCATTER,))
