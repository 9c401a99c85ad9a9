"""The 100 queries: where each looks, how its box sharpens, and whether it says "no object"."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.boxes.geometry import box_at
from algorithms.boxes.scored import THRESHOLD
from algorithms.detr.decoder import DECODER
from algorithms.detr.model import LAYERS
from algorithms.detr.predictions import PREDICTIONS, Predictions
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.detr.encoder import over_picture
from gui.lessons.shared.marks import detection_boxes
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import Reply, tune
from gui.state.selection import Field, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    ContactSheet,
    Curve,
    Later,
    Layer,
    Points,
    Rule,
    number,
    tint,
)
from gui.views.contact_sheet import around, cut_out, fitted

QUERY, HOVERED = Field[int | None]("query", None), Field[int | None]("query.hover", None)
DECODER_LAYER = Field[int]("decoder_layer", LAYERS - 1)
LAYER_AXIS = Axis("decoder layer", (0.5, LAYERS + 0.5), whole=True)


def verdict(predictions: Predictions, query: int, layer: int = -1) -> str:
    given, nothing = predictions.probabilities[layer, query], predictions.no_object[layer, query]
    name = "no object" if nothing > given.max() else predictions.labels[given.argmax()]
    return f"{name} {number(max(nothing, given.max()), 2)}"


def _ranking(predictions: Predictions) -> Array:
    return np.argsort(-predictions.scores.max(axis=1), kind="stable")


def _query(predictions: Predictions, *wanted: int | None) -> int:
    """The first of `wanted` that is chosen, or else the surest."""
    query = next((each for each in wanted if each is not None), _ranking(predictions)[0])
    return min(int(query), len(predictions.boxes) - 1)


def _pin(query: int) -> Reply:
    return QUERY.to(query), HOVERED.to(None)


def _pin_box(run: Run, point: Point) -> Reply:
    """A box that passed the threshold comes before the others."""
    boxes = run[PREDICTIONS].boxes
    for queries in (run[THRESHOLD].index, np.arange(len(boxes))):
        if (at := box_at(boxes[queries], *point)) is not None:
            return _pin(queries[at])
    return None


def _decoder_thumbnail(run: Run) -> Sequence[Layer]:
    weights = run[DECODER].cross_attention[-1, :, _query(run[PREDICTIONS])]
    return [picture_of(run), over_picture(run, weights.mean(axis=0))]


def _decoder_sheet(run: Run, selection: Selection) -> Sheet:
    predictions = run[PREDICTIONS]
    query = _query(predictions, selection[HOVERED], selection[QUERY])
    layer = min(selection[DECODER_LAYER], LAYERS - 1)
    boxes, said = predictions.layer_boxes[layer], verdict(predictions, query, layer)
    sees = predictions.sees_object(layer)
    picture = PictureCanvas(
        "picture",
        f"Their boxes, and where query {query + 1} looks",
        picture_of(run, 0.15),
        over_picture(run, run[DECODER].cross_attention[layer, :, query].mean(axis=0), 0.75),
        Boxes(boxes[sees], width=3, name="another query's box"),
        Boxes(boxes[query], "current", labels=[f"query {query + 1}: {said}"], width=4),
        click=partial(_pin_box, run),
    )
    grid = ContactSheet(len(boxes), gap=(0.08, 0.08))
    tiles, image = grid.boxes, run[INPUT].image
    queries = Canvas(
        "queries",
        f"What each of the {len(boxes)} queries found",
        Boxes(tiles, "neutral", width=0, fill=0.16, name="no object"),
        *(fitted(cut_out(image, boxes[at]), tiles[at]) for at in np.flatnonzero(sees)),
        Boxes(tiles[sees], width=3, name="an object"),
        Boxes(tiles[query], "current", width=4),
        extent=grid.extent,
        zoomable=False,
        hover=lambda point: HOVERED.to(point and box_at(tiles, *point)),
        click=on_box(tiles, _pin),
    )
    formula = (
        f"Query {query + 1} says {tint(said, 'current')}&emsp;"
        f"{tint(int(sees.sum()), 'kept')} see an object, and {np.sum(~sees)} say “no object”"
    )
    left = Column(picture, Slider("layer", "Layer", layer, LAYERS, DECODER_LAYER.to))
    beats = np.flatnonzero(sees).tolist()
    timeline = Timeline(query, len(boxes), "query", _pin, rate=3, row=grid.columns, beats=beats)
    facts = {"queries": len(boxes), "objects": int(sees.sum())}
    return Sheet(Row((queries, 4), (left, 5)), formula, timeline, facts=facts)


def _layers_thumbnail(run: Run) -> Sequence[Layer]:
    boxes = run[PREDICTIONS].layer_boxes[:, _query(run[PREDICTIONS])]
    return [picture_of(run, 0.3), Boxes(boxes[:-1], "neutral"), Boxes(boxes[-1], "current")]


def _layers_sheet(run: Run, selection: Selection) -> Sheet:
    predictions, found = run[PREDICTIONS], run[THRESHOLD].index
    timeline = playhead(selection, PREDICTIONS, LAYERS, "layer", default=-1, rate=1)
    restless = min(found, key=lambda each: predictions.settling(each)[0], default=None)
    query, layer = _query(predictions, selection[QUERY], restless), timeline.index
    boxes = predictions.layer_boxes[:, query]
    picture = PictureCanvas(
        "picture",
        f"After layer {layer + 1}. Click a box",
        picture_of(run, 0.2),
        Boxes(predictions.layer_boxes[layer, predictions.sees_object(layer)], name="an object"),
        Boxes(boxes[layer], "current", labels=[verdict(predictions, query, layer)], width=3),
        click=partial(_pin_box, run),
    )
    now = Boxes(boxes[layer], "current", width=4, name=f"layer {layer + 1}")
    close_up = Canvas(
        "close_up",
        f"Query {query + 1}, layer by layer",
        picture_of(run),
        Later("settle", now, before=replace(now, boxes=boxes[0], name="")),
        Boxes(boxes[0], "tint2", width=4, name="layer 1"),
        focus=around(boxes, 0.12),
    )
    final, layers = int(predictions.scores[query].argmax()), np.arange(1, LAYERS + 1)
    settling, sureness = predictions.settling(query), predictions.probabilities[:, query, final]
    curves = Plot(
        "curves",
        "How it settles",
        Rule(x=layer + 1),
        Curve(layers, settling, "tint2", name="IoU with its last box"),
        Curve(layers, sureness, "tint3", dashed=True, name=predictions.labels[final]),
        Points(np.c_[layers, settling], "tint2"),
        Points(np.c_[layers, sureness], "tint3"),
        x=LAYER_AXIS,
        pick=lambda point: timeline.seek(max(round(point[0]) - 1, 0)),
    )
    formula = (
        f"After layer {layer + 1}, query {query + 1} has an IoU of "
        f"{tint(number(settling[layer], 2), 'tint2')} with its last box, and gives "
        + tint(f"{predictions.labels[final]} {number(sureness[layer], 2)}", "tint3")
    )
    layout = Row((picture, 3), (close_up, 4), (curves, 3))
    return Sheet(layout, formula, timeline, facts={"start": float(settling[0])})


def _no_object_thumbnail(run: Run) -> Sequence[Layer]:
    others = Boxes(run[PREDICTIONS].boxes, "neutral", width=1, opacity=0.3)
    return [picture_of(run, 0.4), others, Boxes(run[THRESHOLD].detections.boxes)]


def _no_object_sheet(run: Run, selection: Selection) -> Sheet:
    predictions, found = run[PREDICTIONS], run[THRESHOLD].detections
    query, order = _query(predictions, selection[HOVERED], selection[QUERY]), _ranking(predictions)
    rank, threshold = int(np.argmax(order == query)), float(run.settings["score_threshold"])
    said_if_rejected = [] if query in run[THRESHOLD].index else [verdict(predictions, query)]
    picture = PictureCanvas(
        "picture",
        f"{len(order)} boxes, of which {len(found)} pass",
        picture_of(run, 0.3),
        Boxes(predictions.boxes, "neutral", width=1, opacity=0.7, name="rejected"),
        Boxes(predictions.boxes[query], "current", labels=said_if_rejected, width=5),
        Later("kept", detection_boxes(found, name="kept")),
        click=partial(_pin_box, run),
    )
    best, nothing = predictions.scores.max(axis=1)[order], predictions.no_object[-1, order]
    places, passed = np.arange(1, len(order) + 1), best >= threshold
    bars = Plot(
        "bars",
        "Every query's probabilities. Drag the line",
        Bars(places, 1, base=1 - nothing, width=1, opacity=0.35, name="no object"),
        Bars(places[passed], best[passed], "kept", width=1, name="kept"),
        Bars(places[~passed], best[~passed], "rejected", width=1, name="rejected"),
        Points((rank + 1, best[rank]), size=10),
        Rule(y=threshold, label="threshold", width=2),
        x=Axis("queries, from the surest", (-1, len(order) + 1)),
        y=Axis("", (-0.02, 1.03)),
        hover=lambda point: HOVERED.to(point and order.take(round(point[0]) - 1, mode="clip")),
        pick=lambda point: tune(run, "score_threshold", point[1]),
    )
    said = f"{predictions.labels[predictions.scores[query].argmax()]} {number(best[rank], 3)}"
    sign, outcome = ("≥", "kept") if passed[rank] else ("&lt;", "rejected")
    formula = (
        f"Query {query + 1}: no object {number(nothing[rank], 3)}, "
        f"{tint(said, 'current')} {sign} {threshold:g} → {tint(outcome, outcome)}"
    )
    timeline = Timeline(rank, len(order), "rank", lambda at: _pin(order[at]), rate=3)
    facts = {"queries": len(order), "empty": int(np.sum(nothing > best)), "kept": len(found)}
    return Sheet(Row((picture, 3), (bars, 2)), formula, timeline, facts=facts)


DECODER_PAGE = Page(_decoder_sheet, _decoder_thumbnail)
LAYERS_PAGE = Page(_layers_sheet, _layers_thumbnail, related=(DECODER,))
NO_OBJECT_PAGE = Page(_no_object_sheet, _no_object_thumbnail)
