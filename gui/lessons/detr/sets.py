"""One query for each object: the matching that trains it, and the duplicates that it prevents."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes.decoding import centre_and_size
from algorithms.detr.decoder import DECODER
from algorithms.detr.duplicates import DUPLICATES, removed_across_classes
from algorithms.detr.matching import MATCHING, Matching
from algorithms.detr.model import LAYERS
from algorithms.detr.predictions import PREDICTIONS
from algorithms.pipeline import Array, Run
from gui.lessons.detr.queries import LAYER_AXIS, verdict
from gui.lessons.shared.networks.switch import switch
from gui.lessons.shared.truth import (
    DRAWING,
    asking_for_truth,
    drag_truth,
    target_caption,
    target_marks,
)
from gui.shell.sheets import (
    Canvas,
    Column,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    follow,
    on_box,
    picture_of,
    playhead,
)
from gui.state.selection import Followed, Point, Selection
from gui.views import (
    Axis,
    Bars,
    Boxes,
    HeatMap,
    Label,
    Later,
    Layer,
    Lines,
    Rule,
    number,
    plural,
    tint,
)

PAIR = Followed("pair")
_OBJECTS_SHOWN, _QUERIES_SHOWN = 6, 8
_NAME_WIDTH = 2.0  # in cells of the table


def _matching_thumbnail(run: Run) -> Sequence[Layer]:
    matching = run[MATCHING]
    given = run[PREDICTIONS].boxes[matching.query[matching.query >= 0]]
    return [picture_of(run, 0.3), Boxes(given), Boxes(matching.targets.boxes, "truth")]


def _matching_sheet(run: Run, selection: Selection) -> Sheet:
    matching, predictions, targets = run[MATCHING], run[PREDICTIONS], run[MATCHING].targets
    if not len(targets.boxes):
        return asking_for_truth(run, selection, (1, 1))
    objects = playhead(selection, MATCHING, len(targets.boxes), "object")
    table, own, query = _table(matching, predictions.labels, objects.index, PAIR.at(selection))
    timeline = Timeline(own, objects.count, "object", lambda n: (objects.seek(n), PAIR.to(None)), 1)
    given = predictions.boxes[matching.query[matching.query >= 0]]
    pair = np.array([targets.boxes[own], predictions.boxes[query]])
    picture = PictureCanvas(
        "picture",
        target_caption(targets),
        picture_of(run, 0.25),
        Later("match", Boxes(given, name="matched query")),
        Boxes(pair[0], "truth", width=0, fill=0.2),
        Boxes(pair[1], "current", labels=[f"{query + 1}: {verdict(predictions, query)}"], width=3),
        Lines(centre_and_size(pair)[0].ravel()),
        *target_marks(targets, selection),
        click=on_box(targets.boxes, timeline.seek),
        drag=partial(drag_truth, run),
    )
    costs = matching.cost[own]
    weights = [f"{run.settings[f'{term}_weight']:g}" for term in ("l1", "class", "giou")]
    terms = (matching.distance, matching.probability, matching.overlap)
    l1, sure, giou = (
        f"{weight} · {tint(number(term[own, query], 2), role)}"
        for weight, term, role in zip(weights, terms, ("tint1", "tint2", "tint3"), strict=True)
    )
    outcome = ("matched", "kept") if matching.query[own] == query else ("not matched", "rejected")
    formula = (
        f"cost = {l1} (distance) − {sure} (class) − {giou} (GIoU) = "
        f"{tint(number(costs[query], 2), 'current')} → {tint(*outcome)}"
    )
    return Sheet(Row(picture, table), formula, timeline, facts={"others": len(costs) - len(given)})


def _table(
    matching: Matching, labels: Sequence[str], own: int, point: Point | None
) -> tuple[Canvas, int, int]:
    """Show some objects against their cheapest queries, and give the chosen object and query."""
    objects = np.arange(len(matching.cost))[own - own % _OBJECTS_SHOWN :][:_OBJECTS_SHOWN]
    given = [int(query) for query in matching.query[objects] if query >= 0]
    cheapest = np.argsort(matching.cost[objects].min(axis=0), kind="stable").tolist()
    queries = sorted([*dict.fromkeys(given + cheapest)][:_QUERIES_SHOWN])
    query = int(matching.query[own]) if matching.query[own] >= 0 else queries[0]
    if point:
        across, down = np.clip(point, 0, (len(queries) - 1, len(objects) - 1)).astype(int)
        own, query = int(objects[down]), queries[across]

    def cell(of: int, query: int) -> tuple[int, int, int, int]:
        x, y = queries.index(query), of - objects[0]
        return x, y, x + 1, y + 1

    names = [labels[each] for each in matching.targets.classes[objects]]
    matched = [cell(at, matching.query[at]) for at in objects if matching.query[at] >= 0]
    table = Canvas(
        "table",
        "The cost of each object with its closest queries",
        HeatMap(matching.cost[objects][:, queries], palette="grey", decimals=1, name="cost"),
        *(Label(x + 0.5, 0, str(each + 1), anchor=(0.5, 1)) for x, each in enumerate(queries)),
        *(Label(0, y + 0.5, name, anchor=(1, 0.5)) for y, name in enumerate(names)),
        Later("match", Boxes(matched, width=4, name="matched")),
        Boxes(cell(own, query), "current", width=3),
        extent=(-_NAME_WIDTH, -0.7, len(queries) + 0.1, len(objects) + 0.1),
        zoomable=False,
        **follow(PAIR),
    )
    return table, own, query


def _duplicates_sheet(run: Run, selection: Selection) -> Sheet:
    doubled = (run[DUPLICATES].duplicate_of >= 0).sum(axis=1)
    accepted, layers = run[DUPLICATES].accepted.sum(axis=1), np.arange(1, LAYERS + 1)
    distinct, some, worst = accepted - doubled, doubled > 0, int(doubled.argmax())
    timeline = playhead(selection, DUPLICATES, LAYERS, "layer", default=worst, rate=1)
    layer = timeline.index
    picture = PictureCanvas(
        "picture", f"If DETR stopped after layer {layer + 1}", *_answer(run, layer)
    )
    counts = Plot(
        "counts",
        "Duplicates within a class. Click a layer",
        Rule(x=layer + 1),
        Bars(layers, distinct, "kept", width=0.6, name="distinct"),
        Bars(layers[some], accepted[some], "rejected", base=distinct[some], width=0.6,
             name="duplicates"),
        x=LAYER_AXIS,
        y=Axis("boxes", (0, 1.2 * max(accepted.max(), 1)), whole=True),
        pick=lambda point: timeline.seek(max(round(point[0]) - 1, 0)),
    )  # fmt: skip
    least, most = float(run.settings["duplicate_score"]), float(run.settings["duplicate_iou"])
    formula = (
        f"After layer {layer + 1}, {plural(accepted[layer], 'box')} reach {least:g}, and NMS "
        f"within each class would remove {tint(int(doubled[layer]), 'rejected')}<br>"
        f"After the last layer it would remove {tint(int(doubled[-1]), 'rejected')}; "
        f"ignoring the classes, <b>{removed_across_classes(run[PREDICTIONS], least, most)}</b>"
    )
    hearing = switch(
        "hearing", run, "self_attention", "Queries hear each other", "Each works alone"
    )
    facts = {"first": plural(doubled[0], "duplicate"), "last": int(doubled[-1])}
    if not run.settings["self_attention"]:  # Then the step's point does not hold.
        facts = {}
    return Sheet(Row((picture, 3), (Column(counts, hearing), 2)), formula, timeline, facts=facts)


def _answer(run: Run, layer: int = 0) -> list[Layer]:
    predictions, doubled = run[PREDICTIONS], run[DUPLICATES].duplicate_of[layer] >= 0

    def boxes(own: Array, role: str, name: str) -> Boxes:
        labels = [f"{q + 1}: {verdict(predictions, int(q), layer)}" for q in own.nonzero()[0]]
        return Boxes(predictions.layer_boxes[layer, own], role, width=2.5, name=name, labels=labels)

    distinct = boxes(run[DUPLICATES].accepted[layer] & ~doubled, "kept", "distinct")
    return [picture_of(run, 0.3), boxes(doubled, "rejected", "duplicate"), distinct]


MATCHING_PAGE = Page(_matching_sheet, _matching_thumbnail, selection=(DRAWING,))
DUPLICATES_PAGE = Page(_duplicates_sheet, _answer, related=(DECODER,))
