"""Points, their similarities, the solver's steps, and the margin that it ends with."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from algorithms.learning.smo import Solution, gain
from algorithms.learning.svm_lab import (
    GRID,
    MARGIN,
    PLANE,
    POINTS,
    SIMILARITY,
    SMO,
    plane_scores,
    terms_at,
)
from algorithms.pipeline import Array, Run
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.plane import GROUND, boundary, nearest, traced
from gui.lessons.shared.training import lab_page
from gui.lessons.svm.plane import class_marks, plane, rings, with_controls
from gui.shell.sheets import Canvas, Column, Item, Page, Plot, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    Circles,
    Curve,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    Points,
    Rule,
    number,
    plural,
    tint,
)

OTHER = Field[int]("other", 1)
PLACE = Field[Point]("place", (2.5, 1.5))
_CURVE_POINTS = 400
_TABLED = 4  # points, besides the chosen two
_EARLY = 12  # steps
_DUAL = (
    r"\max_\alpha \; \tint{tint2}{W} = \Sigma_i \, \alpha_i - \tfrac{1}{2} \Sigma_{i,j} \, "
    r"\alpha_i \alpha_j y_i y_j K(x_i, x_j), \quad 0 \leq \alpha_i \leq C, \quad \Sigma_i "
    r"\, \alpha_i y_i = 0"
)
_KERNELS = {
    "linear": r"K(\tint{current}{u}, \tint{tint2}{v}) = \tint{current}{u} \cdot \tint{tint2}{v}",
    "rbf": r"K(\tint{current}{u}, \tint{tint2}{v}) = "
    r"\exp(-\gamma \, \|\tint{current}{u} - \tint{tint2}{v}\|^2)",
}
DETAIL = Detail("objective", "the objective")


def _bare(run: Run, selection: Selection, beside: Item | None = None) -> Column:
    return with_controls(selection, plane(run, "Your points", *class_marks(run[POINTS])), beside)


def _points(run: Run, selection: Selection) -> Sheet:
    labels = run[POINTS].labels
    formula = (
        f"{tint((labels > 0).sum(), 'kept')} of class A, and "
        f"{tint((labels < 0).sum(), 'rejected')} of class B. Wanted: the flattest f "
        "that is at least +1 on A and at most −1 on B"
    )
    return Sheet(_bare(run, selection), formula, facts={"points": plural(len(labels), "point")})


def _similarity(run: Run, selection: Selection) -> Sheet:
    placed, similar = run[POINTS], run[SIMILARITY]
    if not (count := len(placed.labels)):
        empty = plane(run, "Click to place a point"), Canvas("table", zoomable=False)
        return Sheet(with_controls(selection, *empty))
    timeline = playhead(selection, SIMILARITY, count, "point")
    first, second = timeline.index, min(selection[OTHER], count - 1)

    def hover(point: Point | None) -> Reply:
        index = nearest(placed.points, point, 0.4) if point else None
        return None if index is None else timeline.seek(index)

    shown = np.union1d(np.linspace(0, count - 1, _TABLED).astype(int), (first, second))
    around = similar.plane[:, first].reshape(GRID)
    ends = "unlike", "alike"
    canvas = plane(
        run,
        f"How like point {first + 1} every place is",
        HeatMap(around, PLANE, opacity=0.45, name="K", numbers=False, ends=ends),
        *class_marks(placed),
        *_extremes(placed.points, similar.gram[first], first, shown[shown != first]),
        Circles(placed.points[second], 0.25, "tint2", width=3),
        Circles(placed.points[first], 0.25, "current", width=3),
        *(
            Label(x, y - 0.27, str(index + 1), anchor=(0.5, 1), size=1.1, bold=True)
            for index, (x, y) in zip(shown, placed.points[shown].tolist(), strict=True)
        ),
        hover=hover,
    )
    table = _table(similar.gram, shown, (first, second), timeline.seek)
    one, other = (
        tint("({}, {})".format(*(number(v, 2) for v in placed.points[index])), role)
        for index, role in ((first, "current"), (second, "tint2"))
    )
    rbf = f"exp(−{similar.kernel.gamma:g} ‖{one} − {other}‖²)"
    kernel = f"{one} · {other}" if similar.kernel.name == "linear" else rbf
    formula = f"K = {kernel} = <b>{number(similar.gram[first, second], 3)}</b>"
    latex = _KERNELS[similar.kernel.name]
    layout = with_controls(selection, canvas, table)
    return Sheet(layout, formula, timeline, facts={"point": first + 1}, latex=latex)


def _extremes(points: Array, similarities: Array, first: int, others: Array) -> list[Layer]:
    """Lines from the first point to the most and the least similar of the others."""
    if len(others) < 2:
        return []
    layers, ranked = list[Layer](), others[np.argsort(similarities[others])]
    for index, words in ((ranked[-1], "more alike"), (ranked[0], "less alike")):
        x, y = points[index]
        text = f"{words}: {number(similarities[index], 1)}"
        layers += [
            Lines(points[[first, index]].ravel(), "current", width=3),
            Label(x, y + 0.3, text, "current", anchor=(0.5, 0), size=1.25, bold=True),
        ]
    return layers


def _table(
    gram: Array, shown: Array, pair: tuple[int, int], seek: Callable[[int], Reply]
) -> Canvas:
    """The rows and columns of the Gram matrix for the points that are numbered."""
    count, (row, col) = len(shown), np.searchsorted(shown, pair)

    def pick(at: Point) -> Reply:
        second, first = shown.take(np.array(at, int), mode="clip").tolist()
        return OTHER.to(second), seek(first)

    names = [(place + 0.5, str(index + 1)) for place, index in enumerate(shown)]
    return Canvas(
        "table",
        "How alike each pair is",
        HeatMap(gram[np.ix_(shown, shown)], name="K", decimals=1, legend=False),
        Boxes((0, row, count, row + 1), "current", width=3),
        Boxes((col, row, col + 1, row + 1), "tint2", width=3),
        *(Label(at, -0.35, name, bold=True) for at, name in names),
        *(Label(-0.4, at, name, bold=True) for at, name in names),
        Label(count / 2, -0.95, "point"),
        extent=(-0.8, -1.3, count + 0.1, count + 0.1),
        zoomable=False,
        click=pick,
    )


def _biggest_turn(run: Run, result: Solution) -> int:
    """Give the early step that hands the most of the plane to the other class."""
    steps = range(1, min(result.steps, _EARLY) + 1)
    sides = np.array([plane_scores(run[SIMILARITY], result, at) > 0 for at in steps])
    turned = (sides[1:] != sides[:-1]).sum(axis=(1, 2))
    return int(turned.argmax()) + 1 if len(turned) else 0


def _named_boundary(scores: Array, role: str, name: str, end: int) -> list[Layer]:
    """Named near its upper end if `end` is 0, and near its lower end if it is 1."""
    segments = traced(scores, 0)
    layers: list[Layer] = [Lines(segments, role, width=4, dashed=role == "neutral")]
    if len(segments):
        x, y = segments[np.abs(segments[:, 1] - (-2.5, 2.5)[end]).argmin(), :2]
        layers.append(Label(x, y, name, role, size=1.2, bold=True))
    return layers


def _smo(run: Run, selection: Selection, result: Solution) -> Sheet:
    if not result.steps:
        return Sheet(_bare(run, selection, Column(Plot("parabola"), Plot("objective"))))
    rate, turn = max(1, result.steps / 30), _biggest_turn(run, result)
    timeline = playhead(selection, SMO, result.steps, "step", default=turn, rate=rate)
    placed, index, pair = run[POINTS], timeline.index, result.pairs[timeline.index]
    before, after = result.alphas(index)[pair], result.pair_alphas[index]
    old, new = (plane_scores(run[SIMILARITY], result, at) for at in (index, index + 1))
    pulls = [
        Label(x, y + 0.45 * side, "pulls harder" if b > a else "pulls less", "current",
              anchor=(0.5, (1 - side) / 2), size=1.2, bold=True)
        for (x, y), a, b, side in zip(placed.points[pair], before, after, (-1, 1), strict=True)
    ]  # fmt: skip
    canvas = plane(
        run,
        f"Step {index + 1}: two points change their pull, and the boundary moves",
        *_named_boundary(old, "neutral", "boundary before", 0),
        *(Later("moved", layer) for layer in _named_boundary(new, "tint2", "boundary after", 1)),
        *class_marks(placed),
        Circles(placed.points[pair], 0.35, "current", width=4),
        *(Later("moved", label) for label in pulls),
    )
    some = np.unique(np.linspace(0, result.steps, _CURVE_POINTS).round().astype(int))
    objective = Plot(
        "objective",
        f"The dual objective W: {number(result.objectives[index + 1], 3)}",
        Curve(some, result.objectives[some], "tint2", width=3),
        Points((index + 1, result.objectives[index + 1]), "current", size=10),
        x=Axis("step", whole=True),
        y=Axis(ticks={0: "0"}),
        pick=timeline.pick,
    )
    changes = (f"{number(a, 3)} → {number(b, 3)}" for a, b in zip(before, after, strict=True))
    formula = f"Their pulls α: {' and '.join(tint(change, 'current') for change in changes)}"
    switch, facts = (
        DETAIL.button(selection),
        {"steps": plural(result.steps, "step")},
    )
    if not DETAIL.wanted(selection):
        layout = with_controls(selection, canvas, more=switch)
        return Sheet(layout, formula, timeline, facts=facts)
    formula = (
        f"move = min(slope / curvature, room) = min({number(result.slopes[index])} / "
        f"{number(result.curvatures[index])}, {tint(result.rooms[index], 'rejected')}) = "
        f"{tint(result.moves[index], 'current')}&emsp;{formula}"
    )
    layout = with_controls(selection, canvas, Column(_parabola(result, index), objective), switch)
    return Sheet(layout, formula, timeline, facts=facts, latex=_DUAL)


def _parabola(result: Solution, index: int) -> Plot:
    slope, curvature = result.slopes[index], result.curvatures[index]
    move, room = result.moves[index], result.rooms[index]
    moves = np.linspace(0, min(2 * slope / curvature, 3 * room), 60)
    allowed = np.minimum(moves, room)
    limit = [Rule(x=room, role="rejected", label="room")] if room <= moves[-1] else []
    return Plot(
        "parabola",
        "The gain of moving this pair",
        Curve(moves, gain(slope, curvature, moves), "neutral", dashed=True),
        Curve(allowed, gain(slope, curvature, allowed), "tint2", width=3),
        *limit,
        Points((move, gain(slope, curvature, move)), "current", size=10),
        x=Axis(ticks={0: "0", float(move): number(move)}),
        y=Axis(ticks={0: "0"}),
    )


def _margin(run: Run, selection: Selection) -> Sheet:
    placed, margin, solution = run[POINTS], run[MARGIN], run[SMO]
    if not solution.steps:
        return Sheet(_bare(run, selection, Plot("terms")))
    support, scores = np.flatnonzero(margin.alphas), plane_scores(run[SIMILARITY], solution)
    terms = terms_at(placed, run[SIMILARITY], margin, selection[PLACE])[support]
    canvas = plane(
        run,
        f"The margin is {number(margin.width, 2)} wide, with "
        f"{plural(margin.wrong, 'point')} on the wrong side",
        *boundary(scores, scores),
        Later("support", rings(placed, margin.alphas, "support vector")),
        *class_marks(placed),
        Later("cross", Points(selection[PLACE], "current", size=15, shape="cross")),
        *(
            Later("support", Label(x, y - 0.3, str(n), anchor=(0.5, 1), optional=True))
            for n, (x, y) in enumerate(placed.points[support].tolist(), 1)
        ),
        hover=PLACE.to,
    )
    numbers = np.arange(len(support)) + 1
    plot = Plot(
        "terms",
        "Each one's α y K, at the cross",
        Bars(numbers[terms >= 0], terms[terms >= 0], "kept", name="for A"),
        Bars(numbers[terms < 0], terms[terms < 0], "rejected", name="for B"),
        Rule(y=0, role="text", dashed=False, width=1),
        x=Axis("support vector", whole=True),
    )
    formula = (
        f"f = Σ α y K + b = {tint(number(terms[terms > 0].sum(), 2), 'kept')} − "
        f"{tint(number(-terms[terms < 0].sum(), 2), 'rejected')} + ({number(margin.bias, 2)}) "
        f"= {tint(number(terms.sum() + margin.bias, 2, sign=True), 'current')}&emsp;"
        f"primal {number(margin.primal, 3)} ≥ dual {number(solution.objectives[-1], 3)}"
    )
    facts = {"support": len(support), "points": len(placed.labels)}
    return Sheet(with_controls(selection, canvas, plot), formula, facts=facts)


def _gram(run: Run) -> Sequence[Layer]:
    gram = run[SIMILARITY].gram
    return [HeatMap(gram, palette="signed")] if gram.size else GROUND


def _boundary_after(run: Run, steps: float = np.inf) -> Sequence[Layer]:
    scores = plane_scores(run[SIMILARITY], run[SMO], int(min(run[SMO].steps, steps)))
    return [*GROUND, *boundary(scores, scores), *class_marks(run[POINTS])]


POINTS_PAGE = Page(_points, lambda run: [*GROUND, *class_marks(run[POINTS])])
SIMILARITY_PAGE = Page(_similarity, _gram, selection=(OTHER,))
SMO_PAGE = lab_page(SMO, Solution, _smo, partial(_boundary_after, steps=1), related=(SIMILARITY,))
MARGIN_PAGE = Page(_margin, _boundary_after, related=(SMO, SIMILARITY), selection=(PLACE,))
