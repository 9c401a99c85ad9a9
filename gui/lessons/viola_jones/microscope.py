"""One window: every stage against its threshold, every weak classifier on the patch."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.viola_jones.scan import SCAN
from algorithms.viola_jones.window import WINDOW, NodeTrace, WeakTrace, WindowTrace
from gui.lessons.shared.haar import painted
from gui.lessons.viola_jones.chosen import chooser, fate, of_window, point_at, stage_formula
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, on_box, playhead
from gui.state.selection import Selection, frame_of
from gui.views import (
    Axis,
    Bars,
    Boxes,
    ContactSheet,
    Label,
    Layer,
    Picture,
    Points,
    Rule,
    number,
    terms,
    tint,
)
from gui.views.formula import telling_apart
from gui.views.images import Tiles

_WEAK = frame_of(WINDOW)


def _sheet(run: Run, selection: Selection, trace: WindowTrace) -> Sheet:
    starts = trace.cascade.stage_starts[: len(trace.passed) + 1].tolist()
    decisive = starts[0 if trace.accepted else trace.stages_passed]
    beats = range(decisive, next(start for start in starts if start > decisive))
    timeline = playhead(
        selection, WINDOW, starts[-1], "weak classifier", default=decisive, rate=3, beats=beats
    )
    stage = int(np.searchsorted(starts, timeline.index, side="right")) - 1
    weak, within = trace.weak_classifiers(stage), timeline.index - starts[stage]
    node, vote, role = weak[within].path[-1], weak[within].vote, _role(weak[within])
    patch = Canvas(
        "patch",
        f"Number {within + 1} votes {number(vote, 2, sign=True)}",
        Picture(trace.patch),
        *painted(node.polygons, _shades(node), 0.62, named=node.threshold is not None),
        Boxes((0, 0, *trace.cascade.size), role, width=4),
    )
    skipped = "" if trace.visited else " (a position that the scan skips)"
    caption = f"{fate(trace).capitalize()}{skipped}"
    picture = chooser(run, selection, trace, caption, Boxes(trace.box, "current", width=3))
    formula = terms(
        f"{_path_formula(weak[within], trace)} → vote {tint(number(vote, 3, sign=True), role)}",
        f"<br>{stage_formula(trace, stage)}",
    )
    facts = {
        "stage": stage + 1,
        "count": len(weak),
        "favour": sum(_role(each) == "kept" for each in weak),
        "outcome": "passes" if trace.passed[stage] else "fails",
    }
    beside = Column((Row(picture, patch), 3), (_stages(trace, stage), 2))
    layout = Row((_tiles(trace, stage, weak, within), 1), (beside, 1))
    return Sheet(layout, formula, timeline, first=("picture", "patch"), facts=facts)


def _thumbnail(run: Run) -> Sequence[Layer]:
    if not (trace := run[WINDOW].trace):
        return []
    node = trace.weak_classifiers(0)[0].path[0]
    return [Picture(trace.patch), *painted(node.polygons, _shades(node), 0.6)]


PAGE = Page(of_window(_sheet), _thumbnail, related=(SCAN,), point_at=point_at)


def _shades(node: NodeTrace) -> Array:
    """Haar: the weights. LBP: white for the cells at least as bright as the centre."""
    if node.threshold is not None:
        return node.weights
    return np.where(np.arange(9) == 4, 0, np.where(node.weights > 0, 1, -1))


def _role(weak: WeakTrace) -> str:
    return "kept" if weak.vote > (weak.lowest_vote + weak.highest_vote) / 2 else "rejected"


def _stages(trace: WindowTrace, stage: int) -> Plot:
    numbers, margins = np.arange(len(trace.passed)) + 1, trace.margins
    reached = (numbers <= trace.stages_passed + 1) & (not trace.flat)
    passed, failed = reached & trace.passed, reached & ~trace.passed
    starts = trace.cascade.stage_starts
    return Plot(
        "stages",
        "Each stage's sum, less its threshold",
        Rule(x=stage + 1, width=2, dashed=False),
        Bars(numbers[passed], margins[passed], "kept", name="passed"),
        Bars(numbers[failed], margins[failed], "rejected", name="failed"),
        Bars(numbers[~reached], margins[~reached], opacity=0.4, name="never run"),
        Rule(y=0, role="text", dashed=False, width=1),
        Points((stage + 1, margins[stage]), "current"),
        x=Axis(whole=True),
        pick=lambda at: _WEAK.to(starts[np.clip(round(at[0]), 1, len(numbers)) - 1]),
    )


def _tiles(trace: WindowTrace, stage: int, weak: list[WeakTrace], chosen: int) -> Canvas:
    grid = ContactSheet(len(weak), trace.cascade.size, 1.25, (0.16, 0.16))
    tiles, nodes = grid.boxes, [each.path[-1] for each in weak]
    corners = tiles[:, None, :2].repeat([len(node.polygons) for node in nodes], axis=0)
    polygons = np.concatenate([node.polygons for node in nodes]) + corners
    favour = np.array([_role(each) == "kept" for each in weak])
    votes = [
        Label(x1, y1, number(each.vote, 1, sign=True), _role(each), anchor=(1, 1), optional=True)
        for (_, _, x1, y1), each in zip(tiles.tolist(), weak, strict=True)
        if len(weak) <= 32
    ]
    return Canvas(
        "tiles",
        f"The {len(weak)} weak classifiers of stage {stage + 1}",
        Tiles(trace.patch, places=tiles),
        *painted(polygons, np.concatenate([_shades(node) for node in nodes]), 0.7),
        Boxes(tiles[favour], "kept", name="votes for"),
        Boxes(tiles[~favour], "rejected", name="against"),
        Boxes(tiles[chosen], "current", width=4),
        *votes,
        extent=grid.extent,
        click=on_box(tiles, lambda tile: _WEAK.to(trace.cascade.stage_starts[stage] + tile)),
    )


def _path_formula(weak: WeakTrace, trace: WindowTrace) -> str:
    """A stump shows its arithmetic; a tree, the comparison at each node on its way."""
    parts = []
    for node in weak.path:
        if node.threshold is None:
            side = "in" if node.went_left else "not in"
            parts.append(
                f"code {int(node.value):08b} = {tint(node.value, 'current')}, {side} its learnt set"
            )
            continue
        products = " ".join(
            f"{number(w, sign=True)}·{number(s)}"
            for w, s in zip(node.weights, node.sums, strict=True)
        )
        working = f"({products}) / {number(trace.normaliser, 0)} = " if len(weak.path) == 1 else ""
        sign = "&lt;" if node.went_left else "≥"
        decimals = telling_apart(node.value, node.threshold, 4)
        parts.append(
            f"value {working}{tint(number(node.value, decimals), 'current')} {sign} "
            f"{number(node.threshold, decimals)}"
        )
    return ", then ".join(parts)
