"""The SVM's weights, as glyphs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.hog.cells import CELLS
from algorithms.hog.model import MODEL
from algorithms.hog.pyramid import PYRAMID
from algorithms.hog.scores import SCORES, WindowScore, best_window, explain_window
from algorithms.hog.template import TEMPLATE
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.hog.cells import angle_axis, bin_width
from gui.lessons.hog.example import cell_at, cell_timeline
from gui.shell.sheets import Canvas, Memo, Page, Plot, Row, Sheet, follow
from gui.state.selection import Followed, Selection
from gui.views import Axis, Bars, Boxes, Glyphs, Later, Layer, Picture, Rule, number, terms, tint
from gui.views.palettes import quantile

_best = Memo[WindowScore]()
CELL = Followed("template_cell")  # in pixels of the window


def window_canvas(name: str, caption: str, *layers: Layer) -> Canvas:
    return Canvas(name, caption, *layers, camera="window", **follow(CELL))


def _glyphs(run: Run, positive: bool, left: float = 0, backdrop: bool = True) -> Glyphs:
    """Squared, so that the strongest weights stand out from the many small ones."""
    template, (width, height) = run[TEMPLATE], run[MODEL].window
    weights, role = (template.positive, "kept") if positive else (template.negative, "rejected")
    box, full = (left, 0, left + width, height), quantile(weights, 0.97) ** 2
    return Glyphs(weights**2, box, role, full=full, signed=run[MODEL].signed, backdrop=backdrop)


def _sheet(run: Run, selection: Selection) -> Sheet:
    template, rule = run[TEMPLATE], run[CELLS].rule
    point = CELL.at(selection) or np.multiply(run[MODEL].window, (0.3, 0.27))
    cell, box = cell_at(point, rule.cell_size, template.positive)
    outline, fit = Boxes(box, "current"), window_canvas("fit", "No window fits this picture")
    if best := best_window(run[SCORES]):
        explain = partial(explain_window, run[INPUT], run[PYRAMID], template, run[SCORES], *best)
        layers = (
            Picture(_best.get(run.keys[SCORES], explain).patch, dim=0.45),
            Later("laid", _glyphs(run, True, backdrop=False)),
            outline,
        )
        fit = window_canvas("fit", "On the best window", *layers)
    positive, negative = template.positive[cell], template.negative[cell]
    reach = float(max(template.positive.max(), template.negative.max())) or 1.0
    weights = Plot(
        "weights",
        "This cell's weights",
        Bars(rule.centres, positive, "kept", width=bin_width(rule), name="for"),
        Bars(rule.centres, -negative, "rejected", width=bin_width(rule), name="against"),
        Rule(y=0, role="text", dashed=False, width=1),
        x=angle_axis(rule),
        y=Axis(range=(-reach, reach)),
    )
    layout = Row(
        (window_canvas("positive", "Edges that count for", _glyphs(run, True), outline), 2),
        (window_canvas("negative", "Edges that count against", _glyphs(run, False), outline), 2),
        (fit, 2),
        (weights, 2),
    )
    formula = terms(
        f"{template.weights.size:,} weights, and b = {number(template.bias, 2)}.",
        " This cell most wants a gradient of "
        f"{tint(f'{rule.centres[positive.argmax()]:.0f}°', 'kept')} "
        f"({tint(number(positive.max(), 3, sign=True), 'kept')}), and least one of "
        f"{tint(f'{rule.centres[negative.argmax()]:.0f}°', 'rejected')} "
        f"({tint(number(-negative.max(), 3), 'rejected')})",
    )
    timeline = cell_timeline(CELL, cell, rule.cell_size, template.positive, rate=3)
    return Sheet(layout, formula, timeline, facts={"weights": template.weights.size})


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [_glyphs(run, True), _glyphs(run, False, run[MODEL].window[0] * 1.1)]


PAGE = Page(_sheet, _thumbnail, related=(CELLS,), selection=(CELL,))
