"""What was found; against ground truth, what was right; and the way into the debugger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms.boxes import iou
from algorithms.boxes.detections import TRUTH
from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import known_classes
from algorithms.debugging.judging import Judged, judge, pointed_at
from algorithms.evaluation.labels import pair_labels
from algorithms.evaluation.matching import Outcome
from algorithms.formats.samples import is_sample
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import detection_boxes, score_text, tally
from gui.lessons.shared.truth import DRAWING, being_drawn, drag_truth
from gui.shell.sheets import (
    Button,
    Canvas,
    Column,
    Item,
    Mouse,
    Options,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    TextBox,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import LoadTruth, Mark, RemoveTruth, Reply, SaveTruth
from gui.state.selection import (
    PICTURE_FILE,
    TRUE_BOXES,
    UNSAVED_TRUTH,
    Field,
    Latest,
    Point,
    Selection,
    frame_of,
)
from gui.views import Boxes, ContactSheet, Drag, Label, Layer, plural, tint
from gui.views.contact_sheet import cut_out, fitted
from gui.views.formula import duration

MODE = Field[str]("result_mode", "ask")
NEXT_LABEL = Field[str]("truth_label", "")
_FRAME = frame_of(RESULT)
_MODES = {"ask": "Ask why", "truth": "Draw ground truth"}
_CROPS = 9
_OUTCOMES = {  # role, and word
    Outcome.HIT: ("kept", "hit"),
    Outcome.FALSE_ALARM: ("rejected", "false alarm"),
    Outcome.DUPLICATE: ("tint3", "duplicate"),
    Outcome.IGNORED: ("neutral", "ignored"),
}
_TP, _FP, _FN = r"\tint{kept}{TP}", r"\tint{rejected}{FP}", r"\tint{tint1}{FN}"
_MEASURES = (
    rf"\text{{precision}} = {_TP} / ({_TP} + {_FP}) \qquad "
    rf"\text{{recall}} = {_TP} / ({_TP} + {_FN})"
)


@dataclass(frozen=True)
class Results:
    """The page of the result step, and what a lesson may change in it."""

    # What lies under the boxes; a method with masks adds them here.
    backdrop: Callable[[Run], Sequence[Layer]] = lambda run: [picture_of(run)]
    # Puts more with the panel of crops, and gives the whole its share beside the picture's 7.
    beside: Callable[[Run, Selection, Canvas], tuple[Item, int]] = lambda _, __, crops: (crops, 3)
    crops_shape: float = 0.8  # The width over the height of their panel, roughly.

    @property
    def page(self) -> Page:
        return Page(
            self.sheet,
            lambda run: [*self.backdrop(run), Boxes(run[RESULT].shown.boxes[:200])],
            related=("threshold", "grouping", "nms"),
            selection=(MODE, NEXT_LABEL, DRAWING),
            point_at=lambda run, report: _FRAME.to(report.focus.get("detection", 0)),
        )

    def sheet(self, run: Run, selection: Selection) -> Sheet:
        found, truth, drawing = run[RESULT].shown, selection[TRUE_BOXES], selection[MODE] == "truth"
        rate = max(1.5, len(found) / 60)
        timeline = playhead(selection, RESULT, len(found), "detection", rate=rate)
        index, mouse = timeline.index, Mouse(click=partial(_ask_about, run, truth))
        formula = f"{tint(tally(found), 'kept')} found in {duration(run.total_seconds())}"
        marks: list[Layer] = [detection_boxes(found)]
        latex, verdict = "", f"The detector's answer is a list of scored boxes: {tally(found)}."
        misnamed = ""
        if truth is not None and (drawing or _can_judge(run, selection, truth)):
            judged = judge(run, truth, selection[PICTURE_FILE])
            marks, formula = _judged(run, truth, judged)
            latex, verdict = _MEASURES, _verdict(judged)
            missed = np.flatnonzero(judged.missed)
            misnamed = _misnamed(run, truth, missed)
            mouse["labels"] = {"miss": lambda row: _ask_why(truth, missed[row])}
        elif len(found):
            box = ", ".join(f"{edge:.0f}" for edge in run[RESULT].detections.boxes[index])
            place = f"{found.labels[index]} {score_text(found.scores[index])} at [{box}]"
            formula += f". Number {index + 1}: {tint(place, 'current')} in the file"
        if len(found) and selection[_FRAME] is not None:
            marks.append(Boxes(found.boxes[index], "current", width=3))
        caption = f"{tally(found).capitalize()} found"
        if drawing:
            caption = "Drag to add a true box; click one to remove it"
            boxes = run[INPUT].from_original((truth or Truth.of()).boxes)
            mouse = Mouse(click=on_box(boxes, RemoveTruth), drag=partial(_draw, run))
        layers = *self.backdrop(run), *marks, being_drawn(selection)
        picture = PictureCanvas("picture", caption, *layers, marking=not drawing, **mouse)
        panels = Row((picture, 7), self.beside(run, selection, self._crops(run, index)))
        layout = Column(_controls(run, selection, drawing), panels)
        facts = {"found": tally(found), "verdict": verdict, "misnamed": misnamed}
        return Sheet(layout, formula, timeline, facts=facts, latex=latex)

    def _crops(self, run: Run, index: int) -> Canvas:
        first = index // _CROPS * _CROPS
        found = run[RESULT].shown[first : first + _CROPS]
        if not len(found):
            caption = "Is something missing? Drag a box around it to learn why."
            return Canvas("crops", caption, zoomable=False)
        sides = np.maximum(found.boxes[:, 2:] - found.boxes[:, :2], 1)
        shape = float(np.clip(np.median(sides[:, 0] / sides[:, 1]), 0.6, 1.5))
        grid = ContactSheet(len(found), (shape, 1), self.crops_shape, (0.1, 0.22))
        crops = [
            fitted(cut_out(run[INPUT].image, box), tile)
            for box, tile in zip(found.boxes, grid.boxes, strict=True)
        ]
        return Canvas(
            "crops",
            f"Best first, by {run.method.cutoff.unit if run.method.cutoff else 'score'}",
            *crops,
            Boxes(crops[index - first].extent(), "current", width=3),
            *(
                Label((x0 + x1) / 2, y1 + 0.02, score_text(score), "kept", anchor=(0.5, 0))
                for (x0, _, x1, y1), score in zip(grid.boxes, found.scores, strict=True)
            ),
            extent=grid.extent,
            zoomable=False,
            click=on_box(grid.boxes, lambda tile: _trace(run, first + tile)),
        )


RESULT_PAGE = Results().page


def _misnamed(run: Run, truth: Truth, missed: Array) -> str:
    """Give a sentence on the first missed object that has a good box of another class, if any."""
    found = run[RESULT].detections
    for row in missed:
        name, fits = str(truth.labels[row]), iou(found.boxes, truth.boxes[row]) >= 0.5
        for label in found.labels[fits].tolist():
            if not pair_labels([label], [name]):
                return f" The missed {name} has a box, but is named “{label}”."
    return ""


def _controls(run: Run, selection: Selection, drawing: bool) -> Row:
    label, hint = selection[NEXT_LABEL], _default_label(run)
    save = "● Save" if selection[UNSAVED_TRUTH] else "Save as…"
    where, some = "Into its data set, or beside the picture", selection[TRUE_BOXES] is not None
    controls = (
        Options("modes", "Mode", _MODES, "truth" if drawing else "ask", MODE.to, tools=True),
        TextBox("label", "Label of the next box", label, NEXT_LABEL.to, hint, shown=drawing),
        None,
        Button("load", "Load ground truth…", LoadTruth(), "VOC, YOLO, COCO, CVAT or LabelMe"),
        Button("save", save, SaveTruth(), where, enabled=some),
    )
    return Row(*(each and replace(each, backstage=True) for each in controls))


def _can_judge(run: Run, selection: Selection, truth: Truth) -> bool:
    """A sample's boxes, which nobody asked for, stay away if the model can find none."""
    if selection[UNSAVED_TRUTH] or not is_sample(selection[PICTURE_FILE]):
        return True
    return bool(pair_labels(known_classes(run), truth.labels[~truth.ignored].tolist()))


def _draw(run: Run, drag: Drag) -> Reply:
    """The label may have been typed since this sheet was made."""
    return Latest(
        lambda _, now: drag_truth(run, drag, now[NEXT_LABEL].strip() or _default_label(run))
    )


def _ask_about(run: Run, truth: Truth | None, point: Point) -> Reply:
    match pointed_at(run, truth, *point):
        case ("detection", index):
            return _trace(run, index)
        case ("object", index) if truth:
            return _ask_why(truth, index)
    return Mark(None)


def _ask_why(truth: Truth, index: int) -> Reply:
    return Mark(truth.boxes[index], ask=True, label=str(truth.labels[index]))


def _trace(run: Run, index: int) -> Reply:
    found = run[RESULT].detections
    return _FRAME.to(index), Mark(found.boxes[index], ask=True, label=str(found.labels[index]))


def _default_label(run: Run) -> str:
    """The model's class, spelt as in the boxes that are there, so that all count together."""
    known, truth = known_classes(run), run[TRUTH] if TRUTH in run.sources else None
    own = known[0] if len(known) == 1 else "person" if "person" in known else "object"
    present = [] if truth is None else np.unique(truth.labels).tolist()
    return pair_labels(known, present).get(own, own)


def _misses(truth: Truth, judged: Judged) -> list[str]:
    several = len(judged.pairs) > 1
    return [f"missed {label}" if several else "missed" for label in truth.labels[judged.missed]]


def _verdict(judged: Judged) -> str:
    count = judged.matching.count
    false = count(Outcome.FALSE_ALARM) + count(Outcome.DUPLICATE)
    return (
        f"Against the ground truth: {plural(count(Outcome.HIT), 'hit')} (true positives, TP), "
        f"{plural(false, 'wrong box')} (false positives, FP) and "
        f"{plural(judged.missed.sum(), 'missed object')} (false negatives, FN)."
    )


def _judged(run: Run, truth: Truth, judged: Judged) -> tuple[list[Layer], str]:
    """Mark hits, false alarms, duplicates and misses. Classes that the model lacks do not count."""
    result = run[RESULT]
    known, matching = judged.known, judged.matching
    other = ~known & ~truth.ignored
    true_boxes = run[INPUT].from_original(truth.boxes)
    missed = true_boxes[judged.missed]
    layers: list[Layer] = [
        Boxes(true_boxes[other], "neutral", width=1, labels=truth.labels[other].tolist()),
        Boxes(true_boxes[known], "truth", name="ground truth"),
        Boxes(missed, "tint1", width=3, fill=0.2, labels=_misses(truth, judged), name="miss"),
    ]
    for outcome, (role, word) in _OUTCOMES.items():
        some = result.shown[matching.outcomes == outcome]
        labels = [f"{word} {score_text(score)}" for score in some.scores[:60]]
        layers.append(
            Boxes(some.boxes, role, width=2.5, labels=labels, name=word if len(some) else "")
        )
    hits, false, duplicates = (matching.count(outcome) for outcome in list(_OUTCOMES)[:3])
    hit = tint(hits, "kept")

    def share(whole: int) -> str:
        return f"{hits / whole:.2f}" if whole else "undefined"

    return layers, (
        f"precision = {hit} hits / ({hit} + {tint(false, 'rejected')} false + "
        f"{tint(duplicates, 'tint3')} duplicate) = {share(hits + false + duplicates)} &emsp; "
        f"recall = {hit} / ({hit} + {tint(len(missed), 'tint1')} missed) = "
        f"{share(hits + len(missed))}"
    )
