"""One number: over recall, over COCO's thresholds, and over the classes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from algorithms.evaluation.curves import METRICS
from algorithms.evaluation.lab import AVERAGE, ENVELOPE, MEAN, RANKING, THRESHOLDS
from algorithms.pipeline import Array, Run
from gui.lessons.average_precision.board import (
    Board,
    curve_plot,
    page,
    steps_of,
    strips_of,
    tile,
    upright,
    with_reset,
)
from gui.shell.sheets import Column, Options, Plot, Row, Sheet, playhead
from gui.state.actions import Reply, SetParameters
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, Curve, Label, Later, Layer, Lines, Points, Rule, tint

METRIC = Field[str]("metric", "voc07")
RECALL = Field[float | None]("recall", None)
_WAYS = {"voc07": "11 points", "voc12": "Area", "coco": "101 points"}
_BENCHMARKS = {"voc07": "VOC 2007", "voc12": "VOC 2012", "coco": "COCO"}
_HEIGHT = r"\tint{tint2}{p_\text{interp}(r)}"
_LATEX = {
    "voc07": rf"AP = \tfrac{{1}}{{11}} \Sigma_r \, {_HEIGHT}, \quad r = 0, 0.1, \ldots, 1",
    "voc12": rf"AP = \Sigma_r \, \Delta r \cdot {_HEIGHT}",
    "coco": rf"AP = \tfrac{{1}}{{101}} \Sigma_r \, {_HEIGHT}, \quad r = 0, 0.01, \ldots, 1",
}
_AP_AXIS = Axis("AP", (0, 1.15), {0: "0", 0.5: "0.5", 1: "1"})


def _metric(selection: Selection) -> str:
    return selection[METRIC] if selection[METRIC] in METRICS else METRIC.default


def _average(run: Run, selection: Selection) -> Sheet:
    board, envelope, metric = Board.of(run, selection, AVERAGE), run[ENVELOPE], _metric(selection)
    average = run[AVERAGE].by_metric[metric]
    marks: list[Layer]
    if metric == "voc12":
        strips = strips_of(envelope.recall, envelope.precision)
        middles, heights = (strips[:, 0] + strips[:, 2]) / 2, strips[:, 3]
        marks = [Boxes(strips, "tint2", width=1, fill=0.3)]
        terms = [f"{x1 - x0:.2f} · {tint(f'{top:.2f}', 'tint2')}" for x0, _, x1, top in strips]
        total = f"Σ width · height = {' + '.join(terms) or 0}"
    else:
        middles, heights = run[RANKING].sampled(metric)
        stems, size = np.c_[middles, 0 * middles, middles, heights], 12 if len(middles) < 20 else 4
        marks = [
            Boxes(strips_of(envelope.recall, envelope.precision), "tint2", width=0, fill=0.15),
            Lines(stems, "tint2", opacity=0.6),
            Points(stems[:, 2:], "tint2", size=size),
        ]
        runs = [(len([*alike]), top) for top, alike in groupby(heights.tolist())]
        terms = [f"{count} × {tint(f'{top:.2f}', 'tint2')}" for count, top in runs]
        total = f"({' + '.join(terms)}) / {len(middles)}"
    plot = curve_plot(
        f"As {_BENCHMARKS[metric]} averages it",
        *(Later("read", mark) for mark in marks),
        Later("mean", Rule(y=average, label=f"AP {average:.3f}", width=3)),
        Curve(*steps_of(envelope.recall, envelope.precision), "tint2", width=3),
        *_reading(middles, heights, selection[RECALL]),
        hover=lambda point: RECALL.to(point[0] if point else None),
    )
    ap = tint(f"{average:.3f}", "current")
    ways = Options("ways", "Average by", _WAYS, metric, METRIC.to)
    facts = {"benchmark": _BENCHMARKS[metric], "way": _WAYS[metric].lower(), "ap": average}
    formula = f"AP = {total} = {ap}"
    return Sheet(board.beside(plot, ways), formula, facts=facts, latex=_LATEX[metric])


def _reading(places: Array, heights: Array, recall: float | None) -> list[Layer]:
    """The height that counts, nearest to the mouse."""
    if recall is None or not len(places):
        return []
    nearest = abs(places - recall).argmin()
    x, y = places[nearest], heights[nearest]
    text = Label(x, y + 0.03, f"{y:.2f}", "current", anchor=(0.5, 1), size=1.2, bold=True)
    return [Lines((x, 0, x, y), width=3), Points((x, y), size=14), text]


def _thresholds(run: Run, selection: Selection) -> Sheet:
    found = run[THRESHOLDS]
    timeline = playhead(selection, THRESHOLDS, len(found.curves), "threshold", default=5, rate=1)
    index, places = timeline.index, np.arange(len(found.curves))
    board = replace(Board.of(run, selection, AVERAGE), outcomes=found.outcomes[:, index])
    least, curve, mean = found.least_ious[index], found.curves[index], found.averages.mean()

    def choose(point: Point | None) -> Reply:
        return timeline.seek(max(round(point[0]), 0)) if point else None

    bars = Plot(
        "thresholds",
        "AP at each IoU threshold",
        Boxes((index - 0.5, 0, index + 0.5, 2), "current", width=0, fill=0.16),
        Later("mean", Rule(y=mean, label=f"mean {mean:.3f}", width=3)),
        Bars(places, found.averages, "tint2", labels=[f"{ap:.2f}" for ap in found.averages]),
        x=Axis("IoU threshold", ticks={n: f"{found.least_ious[n]:.2f}" for n in places.tolist()}),
        y=_AP_AXIS,
        hover=choose,
        pick=choose,
    )
    plot = curve_plot(
        f"The envelope at {least:.2f}",
        Boxes(strips_of(curve.recall, curve.envelope), "tint2", width=0, fill=0.3),
        Curve(*steps_of(curve.recall, curve.envelope), "tint2", width=3),
    )
    picture = board.picture(f"The verdicts at {least:.2f}", quiet=True)
    terms = " + ".join(tint(f"{ap:.2f}", "tint2") for ap in found.averages[found.averages > 0])
    zeros = f" + {count} × 0" if (count := (found.averages == 0).sum()) and terms else ""
    formula = f"AP = ({terms or 0}{zeros}) / 10 = {tint(f'{mean:.3f}', 'current')}"
    layout = with_reset(Row((bars, 3), (Column((picture, 4), (plot, 3)), 2)))
    return Sheet(layout, formula, timeline, facts={"loose": found.averages[0], "mean": mean})


def _mean(run: Run, selection: Selection) -> Sheet:
    board, metric = Board.of(run, selection, AVERAGE), _metric(selection)
    card = run[MEAN].by_metric[metric]
    roles = dict(zip(card.ap, ("tint1", "tint2"), strict=True))
    labels = [*card.ap]
    chosen = labels.index(board.matched.label)
    ticks: dict[float, str] = {
        place: f"{label}: {card.curve(label).objects} true" for place, label in enumerate(labels)
    }
    bars = Plot(
        "classes",
        METRICS[metric],
        Boxes((chosen - 0.5, 0, chosen + 0.5, 2), "current", width=0, fill=0.12),
        *(
            Bars(place, ap, roles[label], width=0.5, labels=[f"{ap:.3f}"])
            for place, (label, ap) in enumerate(card.ap.items())
        ),
        Later("mean", Rule(y=card.map, label=f"mAP {card.map:.3f}", width=3)),
        x=Axis(range=(-0.5, len(labels) - 0.4), ticks=ticks),
        y=_AP_AXIS,
        click=lambda at: SetParameters({"label": labels[int(np.clip(round(at[0]), 0, 1))]}),
    )
    terms = " + ".join(tint(f"{ap:.3f}", roles[label]) for label, ap in card.ap.items())
    formula = f"mAP = ({terms}) / {len(labels)} = {tint(f'{card.map:.3f}', 'current')}"
    benchmarks = Options("benchmarks", "Benchmark", _BENCHMARKS, metric, METRIC.to)
    return Sheet(board.beside(bars, benchmarks), formula, facts={"map": card.map})


def _area_tile(run: Run) -> Sequence[Layer]:
    strips = strips_of(run[ENVELOPE].recall, run[ENVELOPE].precision)
    return tile(Boxes(upright(strips), "tint2", width=0, fill=0.8))


def _bars_tile(tops: Array) -> Sequence[Layer]:
    lefts = np.linspace(0, 1, len(tops), endpoint=False)
    bars = np.c_[lefts, 0 * lefts, lefts + 0.8 / len(tops), tops]
    return tile(Boxes(upright(bars), "tint2", width=0, fill=1))


AVERAGE_PAGE = page(_average, _area_tile)
THRESHOLDS_PAGE = page(_thresholds, lambda run: _bars_tile(run[THRESHOLDS].averages))
MEAN_PAGE = page(
    _mean, lambda run: _bars_tile(np.array([*run[MEAN].by_metric["voc12"].ap.values()]))
)
