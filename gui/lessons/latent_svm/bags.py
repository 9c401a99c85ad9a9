"""MI-SVM: bags of points, and the witness that speaks for each."""

from collections.abc import Sequence

import cv2
import numpy as np

from algorithms.learning.lab_data import DATA
from algorithms.learning.latent import CHOOSE, SCATTER, WITNESSES, Bags, Move
from algorithms.learning.svm_lab import GRID, PLANE, grid_places
from algorithms.pipeline import Array, Run
from gui.lessons.latent_svm.figures import DETAIL
from gui.lessons.latent_svm.objective import objective_formula, objective_plot
from gui.lessons.shared.plane import GROUND, boundary, nearest, traced
from gui.shell.sheets import Canvas, Column, Page, Row, Sheet, Timeline, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Boxes,
    Circles,
    Label,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    Polygons,
    number,
    tint,
)

BAG = Field[int]("bag", 0)
_OBJECTIVE = (
    r"L = \tfrac{1}{2} \|w\|^2 + C \, \Sigma_i \max(0, \, 1 - y_i f(x_i)), \qquad "
    r"f(\text{bag}) = \max_{x \,\in\, \text{bag}} (w \cdot x + b)"
)
_CIRCLE = 0.32 * np.c_[np.cos(np.arange(24) * np.pi / 12), np.sin(np.arange(24) * np.pi / 12)]


def _outline(points: Array, role: str) -> Polygons:
    """A bag, drawn round its points."""
    hull = cv2.convexHull((points[:, None] + _CIRCLE).reshape(-1, 2).astype(np.float32))
    return Polygons([hull[:, 0]], role, width=3, fill=0.15)


def _all_points(bags: Bags, opacity: float) -> list[Layer]:
    return [
        Points(bags.negative, "rejected", size=10, shape="square", opacity=opacity),
        Points(bags.positive, "kept", size=11, opacity=opacity),
    ]


def _words(x: float, y: float, text: str, role: str) -> Label:
    return Label(x, y, text, role, size=1.1, bold=True)


def _figure(run: Run, count: int) -> Canvas:
    """What a bag is to a detector: windows, here from the top of a figure's box to its bottom."""
    figure = run[DATA].objects[:2][-1]  # The second of ours has a plain background.
    x0, y0, x1, y1 = figure.objects[0]
    side, middle = (y1 - y0) / max(count, 4), (x0 + x1) / 2
    tops = np.linspace(y0, y1 - side, count)
    windows = np.array([(middle - side / 2, y, middle + side / 2, y + side * 0.92) for y in tops])
    asking = (Later("which", _words(x, y + side / 2, "?", "current")) for _, y, x, _ in windows)
    layers = Picture(figure.image), Boxes(windows, "current", width=3), *asking
    return Canvas("figure", "Which window is the head?", *layers, zoomable=False)


def _scores(move: Move) -> Array:
    return move.svm.scores(grid_places()).reshape(GRID)


def _plane(bags: Bags, caption: str, *marks: Layer, name: str = "plane") -> Canvas:
    def choose(point: Point | None) -> Reply:
        index = nearest(bags.positive.reshape(-1, 2), point, 0.5) if point else None
        return None if index is None else BAG.to(index // bags.positive.shape[1])

    return Canvas(
        name, caption, *GROUND, *marks, extent=PLANE, zoomable=False, hover=choose, click=choose
    )


def _bags(run: Run, selection: Selection) -> Sheet:
    bags, (count, instances) = run[SCATTER], run[SCATTER].positive.shape[:2]
    chosen = min(selection[BAG], count - 1)
    own, negatives = bags.positive[chosen], bags.negative.reshape(bags.positive.shape)
    other = negatives[negatives[..., 0].max(axis=1).argmin()]  # The one most out of the way.
    formula = (
        f"Of the {tint(instances, 'current')} points in this bag at least one is the object; of "
        f"the {tint(len(bags.negative), 'rejected')} in negative bags, none is"
    )
    asking = (
        Later("which", Label(x + 0.15, y, "?", "current", anchor=(0, 1), size=1.6, bold=True))
        for x, y in own.tolist()
    )
    plane = _plane(
        bags,
        "The same with points: only whole bags have labels",
        *_all_points(bags, 0.15),
        _outline(own, "current"),
        _outline(other, "rejected"),
        Points(own, "kept", size=17),
        Points(other, "rejected", size=15, shape="square"),
        _words(1.6, max(own[:, 1].min() - 0.9, -2.7), "“yes” bag: one is the object", "current"),
        _words(-2.4, min(other[:, 1].max() + 0.7, 2.7), "“no” bag: none is", "rejected"),
        *asking,
    )
    timeline = Timeline(chosen, count, "bag", BAG.to, rate=1)
    return Sheet(Row((_figure(run, instances), 1), (plane, 3), fixed=True), formula, timeline)


def _fitted(bags: Bags, move: Move, chosen: int, standing: str) -> list[Layer]:
    """One bag, what stands for each bag, and the boundary."""
    x, y = move.witnesses[chosen]
    lowest = bags.positive[chosen, bags.positive[chosen, :, 1].argmax()]
    return [
        Points(bags.negative, "rejected", size=11, shape="square"),
        Points(bags.positive, "kept", size=9, opacity=0.25),
        _outline(bags.positive[chosen], "current"),
        Points(bags.positive[chosen], "current", size=11),
        Lines(traced(_scores(move), 0), "truth", width=4),
        Points(move.witnesses, "tint2", size=16),
        Circles((x, y), 0.25, "tint2", width=3),
        _words(-3, 2.6, "not the object", "rejected"),
        _words(2.2, -2.6, standing, "tint2"),
        _words(lowest[0], lowest[1] + 0.65, "one bag", "current"),
    ]


def _witnesses(run: Run, selection: Selection) -> Sheet:
    bags, moves = run[SCATTER], run[WITNESSES].moves
    timeline = playhead(selection, WITNESSES, len(moves), "move", default=-1, rate=0.7)
    move, chosen = moves[timeline.index], min(selection[BAG], len(bags.positive) - 1)
    first, means = "First guess: fit a line to the bags' averages", "each bag's average"
    caption = "Then: refit to each bag's best point" if timeline.index else first
    plane = _plane(
        bags,
        "Then: each bag picks its best point" if move.kind == CHOOSE else caption,
        *_fitted(bags, move, chosen, "each bag's best point" if timeline.index else means),
    )
    scores = move.svm.scores(bags.positive[chosen])
    formula = (
        f"This bag scores max({', '.join(number(score, 2) for score in scores)}) = "
        f"{tint(number(scores.max(), 2), 'current')}"
    )
    switch = Row(None, DETAIL.button(selection))
    if DETAIL.wanted(selection):
        layout = Column(Row((plane, 2), objective_plot(moves, timeline, "choose")), switch)
        formula += f"&emsp;{objective_formula(moves, timeline.index)}"
        return Sheet(layout, formula, timeline, latex=_OBJECTIVE)
    if timeline.index:
        formula += f", and at first {number(moves[0].svm.scores(bags.positive[chosen]).max(), 2)}"
    start = _plane(bags, first, *_fitted(bags, moves[0], chosen, means), name="start")
    return Sheet(Column(Row(start, plane, fixed=True), switch), formula, timeline)


def _last_move(run: Run) -> Sequence[Layer]:
    last = run[WITNESSES].moves[-1]
    return [*GROUND, *boundary(_scores(last), _scores(last)), Points(last.witnesses, "kept")]


BAGS_PAGE = Page(_bags, lambda run: [*GROUND, *_all_points(run[SCATTER], 1)])
WITNESSES_PAGE = Page(_witnesses, _last_move, related=(SCATTER,))
