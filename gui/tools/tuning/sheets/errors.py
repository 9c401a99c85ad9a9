"""Errors by kind and by class: what mending them would gain, AP, confusions and label faults."""

import numpy as np

from algorithms.evaluation.confusion import confusion_at
from algorithms.evaluation.errors import KINDS, Error
from algorithms.evaluation.label_faults import label_faults
from algorithms.evaluation.mistakes import Mistakes, worst_mistakes
from algorithms.evaluation.scoring import Scorecard
from algorithms.pipeline import Array
from gui.shell.sheets import Column, Plot, Sheet
from gui.state.actions import Reply, Select
from gui.state.bench import AccuracyState, ConfusionCell, Report
from gui.tools.tuning.sheets import charts
from gui.views import Axis, Label, Layer, number, plural

_UNSEEN = "Objects with no detection on them, not even a poor box or a wrong label"


def errors_at_threshold(report: Report, state: AccuracyState) -> dict[str, Mistakes]:
    return worst_mistakes(report.findings.evaluation.card, _threshold(state), state.label)


def gains_view(report: Report, state: AccuracyState) -> charts.Listing:
    gains, card = report.findings.gains, report.findings.evaluation.card
    kinds = sorted(KINDS, key=lambda kind: -gains.gains[kind])
    plot = _ranking(
        "gains", f"What mending each kind of error would add to the mAP of {gains.ap:.3f}",
        {kind.capitalize(): gains.gains[kind] for kind in kinds},
        [f"+{gains.gains[kind]:.3f} ({gains.counts[kind]:,})" for kind in kinds],
        "rejected", "gain in mAP at IoU 0.5, as in TIDE (number of errors)",
        kinds.index(state.kind), [Select("kind", kind) for kind in kinds],
    )  # fmt: skip
    if state.kind == "missed":
        own = card.of_label(card.objects, state.label)
        return charts.Listing(Sheet(plot), _UNSEEN, Mistakes.of_objects(card, gains.unseen & own))
    own = card.of_label(card.detections, state.label)
    listed = Mistakes.of_detections(
        card, own & (card.detections["error"] == Error.named(state.kind))
    )
    return charts.Listing(Sheet(plot), f"{KINDS[state.kind]}, at any score", listed)


def classes_sheet(report: Report, state: AccuracyState) -> Sheet:
    card = report.findings.evaluation.card
    labels, slider = charts.paged(sorted(card.ap, key=card.ap.__getitem__), state.page)
    objects = np.bincount(card.objects["label"][card.objects["counted"][:, 0]])
    plot = _ranking(
        "classes", f"AP by class, the worst first. Their mean is {card.map:.3f}",
        {label: card.ap[label] for label in labels},
        [f"{card.ap[label]:.3f} ({objects[card.labels.index(label)]:,})" for label in labels],
        "kept", "AP (number of objects)",
        labels.index(state.label) if state.label in labels else None,
        [Select("label", None if label == state.label else label) for label in labels],
    )  # fmt: skip
    return Sheet(Column(plot, slider))


def confusion_view(report: Report, state: AccuracyState) -> charts.Listing:
    card = report.findings.evaluation.card
    confusion, names = confusion_at(card, _threshold(state)), (*card.labels, None)
    shown = _most_confused(card, confusion.counts, state.label)
    counts, labels = confusion.counts[np.ix_(shown, shown)], [names[at] for at in shown]
    right = np.eye(len(shown), dtype=bool)
    if state.cell and {state.cell.true, state.cell.called} <= {*labels}:
        row, column = labels.index(state.cell.true), labels.index(state.cell.called)
    else:
        errors = np.where(right, -1, counts)
        between_classes = errors[:-1, :-1]
        worst = between_classes if between_classes.max(initial=0) else errors
        row, column = divmod(int(worst.argmax()), len(worst))
    rows, columns = [*map(str, labels[:-1]), "no object"], [*map(str, labels[:-1]), "missed"]
    if len(shown) > 5:  # Names would not fit under the columns.
        rows[:-1] = [f"{charts.shortened(name)[:14]} {at}" for at, name in enumerate(rows[:-1], 1)]
        columns = [*map(str, range(1, len(shown))), "–"]
    caption = "What each object was called"
    if np.isfinite(threshold := _threshold(state)):
        caption += f", at a score of {number(threshold)} or more"
    if len(shown) < np.count_nonzero(confusion.counts.any(axis=0) | confusion.counts.any(axis=1)):
        caption += f": the {len(shown) - 1} classes with the most errors"
    across = "the detector's class" + (" (– is missed)" if len(shown) > 5 else "")
    plot = charts.count_table(
        "confusion", caption, counts, right, (rows, columns, "true class", across), (row, column),
        lambda down, across: Select("cell", ConfusionCell(labels[down], labels[across])),
    )  # fmt: skip
    listed = confusion.cell(card, shown[row], shown[column])
    return charts.Listing(
        Sheet(plot), _about_cell(labels[row], labels[column], len(listed)), listed
    )


def faults_view(report: Report, state: AccuracyState) -> charts.Listing:
    listed = label_faults(report.findings.evaluation.card, state.label)
    about = (
        f"{plural(len(listed), 'detection')} with no true box, yet as sure as the median hit. "
        "Tick those that are real objects, which the labels have left out"
    )
    return charts.Listing(None, about, listed)


def _threshold(state: AccuracyState) -> float:
    return -np.inf if state.threshold is None else state.threshold


def _ranking(
    name: str, caption: str, values: dict[str, float], texts: list[str], role: str, axis: str,
    chosen: int | None, replies: list[Reply],
) -> Plot:  # fmt: skip
    ends = np.array(list(values.values()))
    boxes, reach = charts.bar_boxes(0, ends), 1.35 * (ends.max(initial=0) or 1)
    layers: list[Layer] = [charts.bars(boxes, role)]
    for row, (end, text) in enumerate(zip(ends, texts, strict=True)):
        ink = "current" if row == chosen else "text"
        layers.append(Label(end, -row, f" {text}", ink, anchor=(0, 0.5), bold=row == chosen))
    if chosen is not None:
        layers.append(charts.chosen_mark(boxes[chosen]))
    ticks = {at / 5: f"{at / 5:g}" for at in range(6)} if reach > 1 else None  # AP ends at 1.
    x, y = Axis(axis, (0, reach), ticks), charts.rows_axis(list(values))
    click = charts.on_row(len(values), lambda row, _: replies[row])
    return Plot(name, caption, *layers, x=x, y=y, click=click)


def _most_confused(card: Scorecard, counts: Array, wanted: str | None) -> list[int]:
    """Give the labels that fit on the screen, in order, and then the number for nothing."""
    present = (counts.sum(axis=0) + counts.sum(axis=1))[:-1]
    errors = (present - 2 * counts.diagonal()[:-1]).astype(float)
    if wanted is not None:  # It comes first, with those that it is confused with.
        own = card.labels.index(wanted)
        errors += (counts[own, :-1] + counts[:-1, own]) * errors.max()
        errors[own] = np.inf
    order = np.argsort(-errors, kind="stable")
    return [*sorted(order[present[order] > 0][: charts.PAGE - 1].tolist()), len(card.labels)]


def _about_cell(true: str | None, called: str | None, count: int) -> str:
    if true is None:
        return f"{plural(count, 'false alarm')}" + (f" called {called}" if called else "")
    objects = f"{plural(count, 'object')} labelled {true}"
    if called is None:
        return f"{objects}, missed"
    return f"{objects}, found" if called == true else f"{objects}, but called {called}"
