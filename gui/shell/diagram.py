"""The page that a lesson opens on: the whole method, with this picture flowing through it."""

import html
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF

from algorithms.pipeline import Method, Run, report_progress
from algorithms.pipeline.picture import INPUT, PICTURE
from gui.shell.glimpses import Glimpse, glimpse_key, glimpse_of
from gui.shell.outline import DIAGRAM, GENERAL_PHASES, Changes, Outline, Phase, Plan
from gui.shell.sheets import Button, Canvas, Column, Memo, Options, Page, Row, Sheet
from gui.shell.sheets.builds import FORMULA
from gui.state.actions import GoTo, Open, Reply
from gui.state.selection import LIVE, Field, Point, Selection
from gui.views import Later, Layer, tint
from gui.views.flow import Band, Card, FlowChart

PART = Field[str]("diagram.part", "")  # The step under the mouse.
CHANGES = Field[bool]("diagram.changes", False)  # Is what changed marked?
CARDS = "steps"
_ERROR = 160  # letters. The step itself has all of it.

_glimpses = Memo[dict[str, Glimpse]]()  # The latest of each step, which a slider may leave valid.
_places = Memo[list[QRectF]]()


def diagram_page(page_of: Callable[[str], Page], outline_of: Callable[[Method], Outline]) -> Page:
    return Page(
        lambda run, selection: _sheet(run, selection, outline_of(run.method), page_of),
        related=("threshold",),
        selection=(PART, CHANGES),
        preview=lambda run, partial: partial if isinstance(partial, Sheet) else None,
    )


def _sheet(
    run: Run, selection: Selection, outline: Outline, page_of: Callable[[str], Page]
) -> Sheet:
    """Each step that is computed gives a partial result: the diagram so far."""
    latest = _glimpses.get(run.method.name, dict)
    known = {step: x for step, x in latest.copy().items() if x.key == glimpse_key(run, step)}
    drawing = _Drawing(run, selection, outline, known)
    steps = [
        step
        for phase in outline.phases
        if not (selection[LIVE] and phase.apart)
        for step in phase.steps
    ]
    for done, step in enumerate(steps):
        if step not in known or (known[step].waits and not outline.waits(run, step)):
            report_progress(done / len(steps), outline.names[step], drawing.sheet())
            glimpse = _failed_before(run, step, known) or glimpse_of(
                run, step, page_of(step), outline
            )
            known[step] = latest[step] = glimpse
    return drawing.sheet()


def _failed_before(run: Run, step: str, known: Mapping[str, Glimpse]) -> Glimpse | None:
    """A stage that fails is not tried again for each step that needs it."""
    for name in run.method.step(step).node.inputs:
        if name in known and known[name].error and not run.is_ready(name):
            return replace(known[name], step=step, key=run.keys[step])
    return None


@dataclass(frozen=True)
class _Drawing:
    run: Run
    selection: Selection
    outline: Outline
    known: Mapping[str, Glimpse]

    @property
    def changes(self) -> Changes | None:
        return self.outline.plan.changes if self.selection[CHANGES] else None

    def sheet(self) -> Sheet:
        phases, steps = self.outline.phases, self.outline.steps
        part = self.selection[PART] if self.selection[PART] in steps else ""
        chart = FlowChart(
            [self._band(phase) for phase in phases],
            tuple((steps.index(start), steps.index(end)) for start, end in self.outline.arrows),
            aspect=self._aspect(),
            current=steps.index(part) if part else None,
            name=CARDS,
            places=_places.get(tuple(steps), list),
        )

        def hover(point: Point | None) -> Reply:
            card = chart.card_at(point) if point else None
            return PART.to(None if card is None else steps[card])

        canvas = Canvas(
            DIAGRAM,
            "",
            chart if self.changes else _phase_by_phase(chart),
            zoomable=False,
            hover=hover,
            labels={CARDS: lambda card: (PART.to(None), GoTo(steps[card]))},
        )
        if part:
            formula = self._about(part)
        elif self.changes:
            formula = _what_changed(self.changes)
        else:
            formula = self._failure() or self._funnel()
        before = self.outline.plan.changes
        layout = Column(self._switch(before), canvas) if before else canvas
        facts = {_cue(place): phase.text for place, phase in enumerate(phases)}
        if self.changes:
            facts[_cue(0)] = self.outline.plan.text
        return Sheet(layout, formula, facts={**facts, "whole": self.outline.plan.text})

    def _switch(self, changes: Changes) -> Row:
        before, known = self.outline.before or changes.since, bool(self.outline.before)
        options = Options(
            "changes",
            "What to mark",
            {"": "The whole method", "changes": f"What changed since {before}"},
            "changes" if self.changes else "",
            lambda value: CHANGES.to(bool(value)),
            tools=True,
        )
        back = Button("before", f"Open {before}", Open(changes.since, DIAGRAM), shown=known)
        return Row(options, None, back)

    def _band(self, phase: Phase) -> Band:
        numbered = [each for each in self.outline.phases if not each.apart]
        several = phase in numbered and len(numbered) > 1
        return Band(
            f"{numbered.index(phase) + 1}  {phase.name}" if several else phase.name,
            self.outline.role(phase),
            [self._card(step) for step in phase.steps],
            dashed=phase.apart,
        )

    def _card(self, step: str) -> Card:
        glimpse, changes, badge = self.known.get(step), self.changes, ""
        if changes:
            badge = "new" if step in changes.new else "changed" if step in changes.changed else ""
        figure, words = glimpse.figure_and_words if glimpse else ("", "")
        return Card(
            self.outline.names[step],
            glimpse.picture if glimpse else None,
            figure,
            words,
            stacked=figure.count("×") > 1,
            startable=glimpse is not None and glimpse.waits,
            badge=badge,
            faint=changes is not None and not badge,
        )

    def _aspect(self) -> float:
        """The cards take the picture's shape, within reason."""
        if not (INPUT in self.run.keys and PICTURE in self.run.sources):
            return 4 / 3
        rows, cols = self.run.sources[PICTURE].pixels.shape[:2]
        return float(np.clip(cols / rows, 0.85, 1.4))

    def _about(self, step: str) -> str:
        changes = self.changes
        news = {**changes.changed, **changes.new} if changes else {}
        said = html.escape(news.get(step) or self.outline.titles[step])
        glimpse = self.known.get(step)
        took = f" &emsp; {tint(glimpse.time, 'neutral')}" if glimpse and glimpse.picture else ""
        return f"{tint(self.outline.names[step], 'current')}: {said}{took}"

    def _failure(self) -> str:
        for step in self.outline.steps:
            if step in self.known and (error := self.known[step].error):
                said = html.escape(textwrap.shorten(error, _ERROR, placeholder="…"))
                return f"{tint(self.outline.names[step], 'rejected')} has no result: {said}"
        return ""

    def _funnel(self) -> str:
        """Such as: 845 boxes → 14 over threshold → 3 kept."""
        main = [(x, each) for each in self.outline.phases if not each.apart for x in each.steps]
        names = [step for step, _ in main]
        wanted = self.outline.plan.funnel or [step for step in names if step != "result"][-3:]
        terms = []
        for step, phase in main:
            if step in wanted and step in self.known and self.known[step].picture:
                figure, words = self.known[step].figure_and_words
                terms.append(f"{tint(figure, self.outline.role(phase))} {html.escape(words)}")
        return " &nbsp;→&nbsp; ".join(terms)


def script_for(plan: Plan) -> dict[str, str]:
    """The builds of a diagram: one for each phase, and last the counts."""
    cues = [_cue(place) for place in range(len(plan.phases) or GENERAL_PHASES)]
    lines = [f"{DIAGRAM}, {cues[0]}", *cues[1:]]
    sentences = {line: f"{{{cue}}}" for line, cue in zip(lines, cues, strict=True)}
    return {**sentences, FORMULA: "{whole}"}


def _cue(place: int) -> str:
    return f"phase{place + 1}"


def _phase_by_phase(chart: FlowChart) -> Layer:
    layer: Layer = replace(chart, reach=1)
    for place in range(1, len(chart.bands)):
        layer = Later(_cue(place), replace(chart, reach=place + 1), before=layer)
    return layer


def _what_changed(changes: Changes) -> str:
    gone = f" &emsp; Gone: {tint(', '.join(changes.gone), 'rejected')}" if changes.gone else ""
    return html.escape(changes.text) + gone
