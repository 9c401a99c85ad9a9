"""Of all true objects, how many survive each step."""

from collections.abc import Sequence

import numpy as np

from algorithms.debugging.funnel import SIZES, Funnel
from algorithms.evaluation.mistakes import Mistakes
from gui.shell.sheets import Column, Options, Plot, Row, Sheet
from gui.state.actions import Reply, Select
from gui.state.bench import BREAKDOWNS, AccuracyState, FunnelPart, Report
from gui.tools.tuning.sheets import charts
from gui.views import Axis, Label, Layer, plural

_SIZE_NAMES = {"small": "under 32×32", "medium": "up to 96×96", "large": "larger"}


def funnel_view(report: Report, state: AccuracyState) -> charts.Listing:
    funnel, card = report.findings.funnel, report.findings.evaluation.card
    part = state.part
    if part is None or part.step not in (None, *funnel.steps):
        worst = funnel.steps[int(funnel.counts(state.label)[:-1].argmax())]
        part = FunnelPart(worst, label=state.label)
    by_class = state.breakdown == "class"
    labels, slider = charts.paged(list(card.ap) if by_class else [], state.page)
    if by_class:
        plot = _table(report, part, [(label, label, None) for label in labels], None)
    elif state.breakdown == "size":
        sizes = [(_SIZE_NAMES[size], state.label, size) for size in SIZES]
        plot = _table(report, part, sizes, state.label)
    else:
        plot = _steps(report, part, state.label)
    options = Options("by", "Count", BREAKDOWNS, state.breakdown, lambda v: Select("breakdown", v))
    place = -1 if part.step is None else funnel.steps.index(part.step)
    fate = funnel.passed > place if part.survived else funnel.passed == place
    own, chosen = fate & funnel.among(part.label, part.size), np.zeros(len(card.objects), bool)
    chosen[funnel.rows[own]] = True
    about = _about(report, part, int(own.sum()), int(funnel.shared[own].sum()))
    sheet = Sheet(Column(plot, Row(options, None), slider))
    return charts.Listing(sheet, about, Mistakes.of_objects(card, chosen))


def _caption(report: Report, label: str | None) -> str:
    counts = report.findings.funnel.counts(label)
    at = f" at {report.threshold_text}" if report.threshold_text else ""
    return f"{counts[:-1].sum():,} of {plural(int(counts.sum()), 'object')} missed{at}"


def _shown_steps(funnel: Funnel) -> list[int]:
    """The first step and the last lose objects only rarely, and are left out until they do."""
    rare = {"input", "result"} - funnel.lost_at().keys()
    return [at for at, step in enumerate(funnel.steps) if step not in rare] or [
        len(funnel.steps) - 1
    ]


def _steps(report: Report, part: FunnelPart, label: str | None) -> Plot:
    funnel = report.findings.funnel
    places, counts = _shown_steps(funnel), funnel.counts(label)
    steps = [None, *(funnel.steps[at] for at in places)]
    total, lost = int(counts.sum()), np.r_[0, counts[places]]
    left = total - lost.cumsum()
    alive, dropped = charts.bar_boxes(0, left), charts.bar_boxes(left, left + lost)
    layers: list[Layer] = [
        charts.bars(alive, "kept", "still have a candidate"),
        charts.bars(dropped, "rejected", "lost at this step"),
    ]
    for row, (survivors, losses) in enumerate(zip(left.tolist(), lost.tolist(), strict=True)):
        text = f" {survivors:,} left, {losses:,} lost" if losses else f" {survivors:,}"
        role, most = "rejected" if losses else "text", bool(losses and losses == lost.max())
        layers.append(Label(survivors + losses, -row, text, role, anchor=(0, 0.5), bold=most))
    if part.step in steps and (part.label, part.size) == (label, None):
        layers.append(
            charts.chosen_mark((alive if part.survived else dropped)[steps.index(part.step)])
        )

    def choose(row: int, x: float) -> Reply:
        return Select("part", FunnelPart(steps[row], bool(x < left[row] or not lost[row]), label))

    names = [report.step_titles[step] if step else "True objects" for step in steps]
    x = Axis("objects", (0, 1.42 * max(total, 1)), whole=True)
    return Plot(
        "funnel", _caption(report, label), *layers,
        x=x, y=charts.rows_axis(names), click=charts.on_row(len(steps), choose),
    )  # fmt: skip


def _table(
    report: Report,
    part: FunnelPart,
    rows: Sequence[tuple[str, str | None, str | None]],  # name, label and size
    label: str | None,
) -> Plot:
    funnel = report.findings.funnel
    places = [at for at, step in enumerate(funnel.steps) if step in funnel.lost_at()]
    fates = [*((funnel.steps[at], False) for at in places), (funnel.steps[-1], True)]
    parts = {
        (down, across): FunnelPart(*fate, *row[1:])
        for down, row in enumerate(rows)
        for across, fate in enumerate(fates)
    }
    counts = np.array([funnel.counts(*row[1:])[[*places, -1]] for row in rows], int)
    counts = counts.reshape(len(rows), len(fates))
    found = np.broadcast_to([survived for _, survived in fates], counts.shape)
    columns = ["Found" if survived else report.step_titles[step] for step, survived in fates]
    return charts.count_table(
        "funnel", _caption(report, label), counts, found,
        ([row[0] for row in rows], columns, "", "the step that lost them"),
        next((at for at, each in parts.items() if each == part), None),
        lambda *at: Select("part", parts[at]),
    )  # fmt: skip


def _about(report: Report, part: FunnelPart, count: int, shared: int) -> str:
    objects = plural(count, f"{part.size} object" if part.size else "object")
    objects += f" labelled {part.label}" if part.label else ""
    if part.step is None:
        return f"{objects} to find"
    if part.step == "result" and part.survived:
        return f"{objects} found"
    step = f"“{report.step_titles[part.step]}”"
    about = f"{objects} left after {step}" if part.survived else f"{objects} lost at {step}"
    if shared and not part.survived:
        about += f". For {shared:,}, the detection on it counts for a neighbour"
    return about
