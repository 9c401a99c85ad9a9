"""The samples, and the features that could tell them apart."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes import iou, xywh_to_xyxy
from algorithms.learning.boosting import balanced_weights, boosting_round
from algorithms.pipeline import Run
from algorithms.viola_jones.training.boosting_lab import POOL, SAMPLES
from algorithms.viola_jones.training.pool import rectangles
from gui.lessons.adaboost.stumps import SAMPLE, chosen_sample, stump_plot, stump_rule
from gui.lessons.shared.haar import feature_on
from gui.lessons.shared.training import Gallery
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, Timeline, on_box, playhead
from gui.state.actions import Reply
from gui.state.selection import Corners, Field, Selection, frame_of
from gui.views import Axis, Bars, Boxes, Layer, Picture, Rule, tint

OUTLINE = Field[Corners | None]("outline", None)  # The feature most like it overrides the playhead.


def _samples(run: Run, selection: Selection) -> Sheet:
    crops = run[SAMPLES].training
    sample, count = chosen_sample(selection, crops), len(crops.labels)
    faces = int((crops.labels > 0).sum())

    def side(name: str, label: str, members: range) -> Canvas:
        gallery = Gallery(crops.pixels[members], 0.9)
        chosen = Boxes(gallery.boxes[np.equal(members, sample)], "current", width=3)
        caption = f"{len(members)} {name}: y = {label}"
        pick = on_box(gallery.places, lambda index: SAMPLE.to(members[index]))
        return Canvas(name, caption, *gallery.layers, chosen, pick=pick)

    layout = Row(
        (side("faces", "+1", range(faces)), 4),
        (side("others", "−1", range(faces, count)), 4),
        (Canvas("close_up", "One: 24 × 24 pixels", Picture(crops.pixels[sample])), 2),
    )
    formula = (
        f"m = {tint(faces, 'kept')} + {tint(count - faces, 'rejected')} = {count} examples, "
        f"each with a weight of 1 / {count}. Another {len(run[SAMPLES].held_out.labels)} are "
        "held out"
    )
    timeline = Timeline(sample, count, "sample", SAMPLE.to, rate=4)
    return Sheet(layout, formula, timeline, facts={"faces": faces, "others": count - faces})


def _pool(run: Run, selection: Selection) -> Sheet:
    pool, crops = run[POOL], run[SAMPLES].training
    order, sample = np.argsort(pool.errors, kind="stable"), chosen_sample(selection, crops)
    rank = playhead(selection, POOL, len(order), "feature").index
    if outline := selection[OUTLINE]:
        boxes = xywh_to_xyxy(rectangles(pool.features[order])[0][:, 0])
        rank = int(iou(boxes, np.array(outline)).argmax())
    feature, weights = pool.features[order[rank]], balanced_weights(crops.labels)
    outcome = boosting_round(pool.binned, crops.labels, weights, order[rank : rank + 1])
    face = Canvas(
        "face",
        f"Light minus dark: feature {rank + 1:,}, best first",
        *feature_on(crops.pixels[sample], feature),
        zoomable=False,
        drag=lambda drag: OUTLINE.to(drag.box),
    )
    values = stump_plot("Its value on every sample", crops, feature, outcome, sample)
    step = 3 / len(crops.labels)  # Errors are whole numbers of samples.
    counts, edges = np.histogram(pool.errors, np.arange(-step / 6, 0.5 + step, step))
    errors = Plot(
        "errors",
        f"{len(order):,} of the {pool.kind_counts.sum():,} features, by their error. Click one",
        Bars((edges[:-1] + step / 2)[counts > 0], counts[counts > 0], width=step * 0.88),
        Rule(x=outcome.stump.error, label="this one", dashed=False),
        Rule(x=0.5, role="text", label="guessing"),
        x=Axis(range=(0, 0.52)),
        y=Axis(ticks={0: "0"}),
        pick=lambda point: _seek(int((pool.errors < point[0]).sum())),
    )
    beats = np.geomspace(1, len(order), 12).astype(int) - 1
    timeline = Timeline(rank, len(order), "feature", _seek, rate=4, beats=beats.tolist())
    facts = {"error": outcome.stump.error, "features": len(order)}
    layout = Row((face, 2), (Column((values, 5), (errors, 3)), 3))
    return Sheet(layout, stump_rule(outcome), timeline, lead="values", facts=facts)


def _seek(rank: int) -> Reply:
    return OUTLINE.to(None), frame_of(POOL).to(rank)


def _best_feature(run: Run) -> Sequence[Layer]:
    best = run[POOL].features[run[POOL].errors.argmin()]
    return feature_on(run[SAMPLES].training.pixels[0], best)


SAMPLES_PAGE = Page(_samples, lambda run: Gallery(run[SAMPLES].training.pixels[:8], 2).layers)
POOL_PAGE = Page(_pool, _best_feature, selection=(OUTLINE,))
