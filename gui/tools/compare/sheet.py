"""Each contender's boxes, coloured by what the others say; and all of them as one sheet."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.evaluation.agreement import NO_BOX, Agreement, find_agreement
from algorithms.evaluation.cost import cost_of
from algorithms.pipeline import Array, Run
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import detection_boxes, tally
from gui.shell.sheets import Canvas, Column, Row, Sheet, picture_of
from gui.state.compare import Contender
from gui.tools.compare.contest import Finished
from gui.tools.compare.wording import describe_agreement
from gui.views import Boxes, Layer
from gui.views.layer import Key

AGREED, DISPUTED = Key("agreed", "kept"), Key("not found by all", "tint1")
MISSED = Key("found only by others", "rejected")
UNOPPOSED = Key("class unknown to the others", "neutral")
_CROWD = 100  # Boxes enough to hide the picture, were they shaded or drawn at full strength.


def marks_of(run: Run, agreement: Agreement, place: int, *, legend: bool = False) -> list[Layer]:
    """`place` is the run's column in the agreement."""
    shown, member = run[RESULT].shown, agreement.members[:, place]
    gaps = run[INPUT].from_original(agreement.boxes[agreement.missed[:, place]])

    def boxes(which: Array, key: Key) -> Boxes:
        own = shown[np.sort(member[(member != NO_BOX) & which])]
        return detection_boxes(own, key.role, name=key.name if legend else "")

    unopposed, agreed = boxes(agreement.unopposed, UNOPPOSED), boxes(agreement.agreed, AGREED)
    disputed = boxes(agreement.disputed, DISPUTED)
    if len(shown) >= _CROWD:
        unopposed = replace(unopposed, opacity=0.25)
    shaded = replace(disputed, labels=(), fill=0.25 if len(shown) < _CROWD else 0)
    missed = Boxes(gaps, MISSED.role, name=MISSED.name if legend and len(gaps) else "")
    # Labels give way to earlier ones, and outlines to later ones: disputes win both ways.
    return [replace(disputed, width=0, name=""), unopposed, agreed, missed, shaded]


def differences(contender: Contender) -> list[str]:
    model = [Path(contender.model).name] if contender.model else []
    return model + [f"{name} {as_text(value)}" for name, value in contender.settings.items()]


def compare_sheet(runs: Sequence[Run], any_class: bool) -> Sheet:
    finished = [Finished(run, cost_of(run)) for run in runs]
    agreement = find_agreement([each.answer for each in finished], by_class=not any_class)
    panels = []
    for place, run in enumerate(runs):
        name = ", ".join([run.method.title, *differences(Contender.of(run))])
        layers = picture_of(run, dim=0.15), *marks_of(run, agreement, place, legend=True)
        caption = f"{name}: {tally(run[RESULT].detections)}"
        panels.append(Canvas(f"method{place + 1}", caption, *layers, camera="compared"))
    layout = Column(Row(*panels[:2]), Row(*panels[2:])) if len(panels) == 4 else Row(*panels)
    return Sheet(layout, escape(describe_agreement(agreement, advice="")))
