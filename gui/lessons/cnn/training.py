"""A tiny network learns, and one of its gradients is followed back."""

from collections.abc import Sequence

import numpy as np

from algorithms.cnn.lab import BACKPROPAGATION, TRAINING
from algorithms.cnn.tiny import (
    FILTERS,
    SIZE,
    History,
    Snapshot,
    chain_terms,
    face_crops,
    losses_along,
)
from algorithms.pipeline import Array, Run
from gui.lessons.shared.networks.kernels import cell_at, tile_at
from gui.lessons.shared.training import lab_page
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, playhead
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Boxes,
    ContactSheet,
    Curve,
    HeatMap,
    Label,
    Later,
    Layer,
    Picture,
    Points,
    Rule,
    number,
    plural,
    terms,
    tint,
)

WEIGHT = Field[tuple[int, int, int] | None]("weight", None)  # row, column, filter
_TILES = ContactSheet(FILTERS, (SIZE, SIZE), shape=0.8)
_WIDE_TILES = ContactSheet(FILTERS, (SIZE, SIZE), shape=1.5)
_CROPS_SHOWN = 8
_NUDGES = np.linspace(-0.25, 0.25, 21)
_EPSILON = 1e-5


def _filters(values: Array, tiles: ContactSheet, name: str, reach: float) -> list[Layer]:
    filters, levels = values.reshape(SIZE, SIZE, FILTERS), (-reach, reach)
    return [
        HeatMap(
            filters[..., n],
            box,
            palette="signed",
            levels=levels,
            name=name,
            legend=not n,
            numbers=False,
        )
        for n, box in enumerate(tiles.boxes)
    ]


def _training(run: Run, selection: Selection, history: History) -> Sheet:
    snapshots = history.snapshots
    timeline = playhead(selection, TRAINING, len(snapshots), "step", default=-1, rate=15, first=0)
    step, now = timeline.index, snapshots[timeline.index]
    batch, held_out = np.transpose([(each.batch_loss, each.held_out_loss) for each in snapshots])
    steps = np.arange(step + 1)
    loss = Plot(
        "loss",
        "The loss falls" if now.held_out_loss < held_out[0] else "The loss",
        Curve(steps, batch[: step + 1], "tint1", dashed=True, name="on each batch"),
        Curve(steps, held_out[: step + 1], "tint2", width=3, name="on held-out crops"),
        Points((step, now.held_out_loss), "current", size=12),
        x=Axis("step", (0, history.steps * 1.02), whole=True),
        y=Axis(range=(0, 1.15 * max(held_out.max(), np.nanmax(batch, initial=0)))),
        pick=timeline.pick,
    )
    reach = max(float(abs(snapshots[-1].weights["conv1.weight"]).max()), 0.15)
    learnt, random = (
        _filters(each.weights["conv1.weight"], _TILES, "weight", reach)
        for each in (now, snapshots[0])
    )
    filters = Canvas(
        "filters",
        f"The first layer's {FILTERS} filters",
        *(Later("learnt", each, before) for each, before in zip(learnt, random, strict=True)),
        Boxes(_TILES.boxes, "neutral", width=1),
        extent=_TILES.extent,
        zoomable=False,
    )
    formula = (
        f"held-out loss = {tint(f'{now.held_out_loss:.3f}', 'tint2')}"
        f"&emsp;{tint(now.right.sum(), 'kept')} of {len(now.right)} are right"
    )
    facts = {"steps": plural(step, "step"), "right": now.right.sum(), "crops": len(now.right)}
    layout = Row((Column((loss, 2), _answers(now)), 2), filters)
    return Sheet(layout, formula, timeline, facts=facts)


def _answers(now: Snapshot) -> Canvas:
    tiles, right = ContactSheet(_CROPS_SHOWN, shape=99, gap=(0.12, 0.42)), now.right[:_CROPS_SHOWN]
    layers: list[Layer] = []
    for box, crop, face in zip(
        tiles.boxes, face_crops()[1].pixels, now.probabilities, strict=False
    ):
        label = Label(box[0] + 0.5, box[3] + 0.05, f"{face:.2f}", anchor=(0.5, 0), size=1.05)
        layers += [Picture(crop, box, numbers=False), label]
    return Canvas(
        "answers",
        "p(face), for crops that it never learns from",
        *layers,
        Boxes(tiles.boxes[right], "kept", width=3, name="right"),
        Boxes(tiles.boxes[~right], "rejected", width=3, name="wrong"),
        extent=tiles.extent,
        zoomable=False,
    )


def _backpropagation(run: Run, selection: Selection) -> Sheet:
    found = run[BACKPROPAGATION]
    shape = found.gradients.shape
    steepest = np.unravel_index(abs(found.gradients).argmax(), shape)
    row, col, unit = np.clip(selection[WEIGHT] or steepest, 0, np.subtract(shape, 1)).tolist()
    weight, side = (row, col, unit), len(found.deltas)
    slope, products = found.gradients[weight], chain_terms(found, weight)

    def hover(point: Point | None) -> Reply:
        if point is None:
            return None
        index, share = tile_at(_WIDE_TILES.boxes, point)
        return WEIGHT.to((*cell_at(share * SIZE, (SIZE, SIZE)), index))

    corner = _WIDE_TILES.boxes[unit, :2] + (col, row)
    gradients = Canvas(
        "gradients",
        "∂L/∂w in the first layer. Point at a weight",
        *_filters(found.gradients, _WIDE_TILES, "", float(abs(found.gradients).max()) or 1),
        Boxes(_WIDE_TILES.boxes, "neutral", width=1),
        Boxes(np.r_[corner, corner + 1], "current", width=3),
        extent=_WIDE_TILES.extent,
        zoomable=False,
        hover=hover,
    )
    pixels = Canvas(
        "pixels",
        "x: its pixels",
        HeatMap(found.inputs[0, ..., 0], palette="grey", numbers=False, decimals=1, legend=False),
        Boxes((col, row, col + side, row + side), "tint1", width=3),
        zoomable=False,
    )
    deltas = Canvas(
        "deltas",
        "δ: from above",
        HeatMap(found.deltas[..., unit], palette="signed", numbers=False, ends=("−", "+")),
        Boxes((0, 0, side, side), "tint2", width=3),
        zoomable=False,
    )
    value = found.weights["conv1.weight"].reshape(shape)[weight]
    ends = _NUDGES[[2, -3]]
    tangent = Curve(
        value + ends, found.loss + slope * ends, "current", width=4, dashed=True, name="gradient"
    )
    plot = Plot(
        "slope",
        "The loss, if only this weight changed",
        Curve(
            value + _NUDGES, losses_along(found, weight, _NUDGES), "neutral", width=4, name="loss"
        ),
        Later("tangent", tangent),
        Points((value, found.loss), "current", size=14),
        Rule(x=value, role="muted", width=1),
        x=Axis("weight w"),
    )
    lower, higher = losses_along(found, weight, np.array([-_EPSILON, _EPSILON]))
    formula = terms(
        f"∂L/∂w = Σ {tint('x', 'tint1')} · {tint('δ', 'tint2')} over {side} × {side} places = "
        f"{tint(number(products[products > 0].sum(), 4), 'kept')} − "
        f"{tint(number(-products[products < 0].sum(), 4), 'rejected')} = "
        f"{tint(number(slope, 4), 'current')}",
        f"<br>Check by nudging: (L(w + ε) − L(w − ε)) / 2ε = "
        f"<b>{number((higher - lower) / (2 * _EPSILON), 4)}</b>",
    )
    facts = {"slope": slope, "way": "up" if slope < 0 else "down"} if slope else {}
    layout = Row((plot, 3), (Column(gradients, Row(pixels, deltas)), 2))
    return Sheet(layout, formula, facts=facts)


def _filters_tile(run: Run) -> Sequence[Layer]:
    weights = run[TRAINING].snapshots[-1].weights["conv1.weight"]
    return _filters(weights, _WIDE_TILES, "", float(abs(weights).max()))


TRAINING_PAGE = lab_page(TRAINING, History, _training, _filters_tile)
BACKPROPAGATION_PAGE = Page(
    _backpropagation, lambda run: [HeatMap(run[BACKPROPAGATION].deltas.sum(2), palette="signed")]
)
