"""The examples, and the template that emerges from them."""

from collections.abc import Sequence

import numpy as np

from algorithms.hog.model import HogModel
from algorithms.hog.training.lab import EMERGENCE, EXAMPLES, SHOWN, Emergence, by_cell
from algorithms.pipeline import Array, Run
from gui.lessons.shared.training import Gallery, histogram, lab_page
from gui.lessons.shared.training.gallery import BACKDROP
from gui.shell.sheets import Canvas, Page, Plot, Row, Sheet, on_box, playhead
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Glyphs, Later, Layer, Picture, Rule, number, plural, tint

SCORE_SPAN = (-4.0, 4.0)


def glyphs(values: Array, model: HogModel, role: str, left: float = 0) -> list[Layer]:
    """The positive values, squared so that the strongest stand out from the many small ones."""
    strengths = by_cell(np.maximum(values, 0), model) ** 2
    box = (left, 0, left + model.window[0], model.window[1])
    return [
        Picture(np.full((1, 1, 3), BACKDROP, np.uint8), box),
        Glyphs(strengths, box, role, full=float(np.percentile(strengths, 98.5))),
    ]


def template(model: HogModel) -> list[Layer]:
    """The edges that count for the object, and beside them those that count against."""
    against = glyphs(-model.weights, model, "rejected", model.window[0] * 1.08)
    return [*glyphs(model.weights, model, "kept"), *against]


def scores_plot(caption: str, positive: Array, negative: Array) -> Plot:
    return Plot(
        "scores",
        caption,
        *histogram(positive, negative, ("figures", "background"), span=SCORE_SPAN),
        Rule(x=-1, role="neutral", width=1),
        Rule(x=1, role="neutral", width=1, label="margin"),
        Rule(x=0, role="text", dashed=False),
        x=Axis("score", range=(SCORE_SPAN[0] - 0.3, SCORE_SPAN[1] + 0.3), whole=True),
        y=Axis("share", ticks={0: "0"}),
    )


def _examples(run: Run, selection: Selection) -> Sheet:
    examples, blank = run[EXAMPLES], run[EXAMPLES].blank
    timeline = playhead(selection, EXAMPLES, len(examples.patches), "window")
    index, left, gallery = timeline.index, blank.window[0] * 1.08, Gallery(examples.patches, 0.75)
    windows = Canvas(
        "windows",
        "Some of the windows",
        *gallery.layers,
        Boxes(gallery.boxes[:SHOWN], "kept", width=1.5, name="figure"),
        Boxes(gallery.boxes[SHOWN:], "rejected", width=1.5, name="background"),
        Boxes(gallery.boxes[index], "current", width=3),
        pick=on_box(gallery.places, timeline.seek),
    )
    chosen = Canvas(
        "chosen",
        "One window, and its HOG descriptor",
        Picture(examples.patches[index], numbers=False),
        Boxes(blank.object_box, "current", name="the box that detection reports"),
        *(
            Later("descriptor", layer)
            for layer in glyphs(examples.descriptors[index], blank, "truth", left)
        ),
        extent=(0, 0, left + blank.window[0], blank.window[1]),
    )
    rows, cols, *_ = blank.weights.shape
    formula = (
        f"{tint(len(examples.positives), 'kept')} + {tint(len(examples.negatives), 'rejected')}"
        f" windows of {blank.window[0]} × {blank.window[1]}. Each becomes {cols} × {rows} "
        f"blocks × {blank.block_size**2} cells × {blank.bins} bins = "
        f"<b>{blank.weights.size:,}</b> numbers"
    )
    layout = Row((windows, 2), (chosen, 3))
    return Sheet(layout, formula, timeline, facts={"numbers": blank.weights.size})


def _emergence(run: Run, selection: Selection, result: Emergence) -> Sheet:
    timeline = playhead(selection, EMERGENCE, len(result.fits), "fit", default=-1, rate=1)
    fit = result.fits[timeline.index]
    caption = f"From {plural(fit.count, 'figure')}: edges for, and against"
    positive, negative = fit.positive_scores, fit.negative_scores
    scores = scores_plot("Its scores for all the windows", positive, negative)
    formula = (
        f"C = {result.cost:g}, ‖w‖ = {number(np.linalg.norm(fit.model.weights), 2)}. "
        f"On the wrong side of 0: {tint((positive < 0).sum(), 'kept')} of {len(positive)} figures, "
        f"and {tint((negative >= 0).sum(), 'rejected')} of {len(negative)} background windows"
    )
    layout = Row((Canvas("template", caption, *template(fit.model)), 3), (scores, 2))
    return Sheet(layout, formula, timeline, facts={"figures": plural(fit.count, "figure")})


def _last_template(run: Run) -> Sequence[Layer]:
    return template(run[EMERGENCE].fits[-1].model)


EXAMPLES_PAGE = Page(_examples, lambda run: Gallery(run[EXAMPLES].patches[:4], 2).layers)
EMERGENCE_PAGE = lab_page(EMERGENCE, Emergence, _emergence, _last_template, related=(EXAMPLES,))
