"""Why not here? The marked object's trail through the steps, and the fix."""

from functools import partial
from html import escape

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import true_class
from algorithms.debugging.explain import Explanation, explain
from algorithms.debugging.fixes import search_fix
from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import Array, Run, Settings
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.marks import detection_boxes
from gui.shell.lesson import StepText, lesson_text
from gui.shell.opening import SceneView
from gui.shell.sheets import Canvas, Page, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.tools.lectures.detectors import truth_of
from gui.views import Boxes, Later, Layer, plural, tint
from gui.views.prose import Prose

_TEXT = "Follow the marked object through the steps, to the one that has no candidate left for it."
_BUILDS = {"picture": "", "trail": "", "verdict,formula": "", "fix": ""}


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    box, label = np.array(scene.marked), scene.marked_class
    label = true_class(truth_of(scene), box) if label is None else label or None
    explanation = explain(run, box, label)
    search, remedy = search_fix(run, box, explanation), ""
    if fix := search.fix:
        moves = (f"{n}: {as_text(run.settings[n])} → {as_text(v)}" for n, v in fix.changes.items())
        remedy = f"{', '.join(moves)}. It adds {plural(fix.extra_detections, 'other detection')}"
        remedy += f", and loses {fix.lost_detections}." if fix.lost_detections else "."
    elif not explanation.found:
        remedy = f"None was found. {search.nearest}"
    sliders = list(fix.changes)[:2] if fix else []
    title = "Why here?" if explanation.found else "Why not here?"
    page = Page(partial(_sheet, box, label, run.settings, remedy))
    text = StepText("Why", title, _TEXT, "", builds=_BUILDS, sliders=sliders)
    return SceneView("why", page, text, run[INPUT].image)


def _sheet(
    box: Array, label: str | None, taken: Settings, remedy: str, run: Run, selection: Selection
) -> Sheet:
    """The remedy holds only for the settings that the scene was `taken` with."""
    explanation, texts = explain(run, box, label), lesson_text(run.method.name).steps
    lines = []
    for step, report in explanation.trail.items():
        name = f"{'✓' if report.survived else '✗'} {texts[step].short}:"
        lines.append(f"<p>{tint(name, _role(report.survived))} {escape(report.reason)}</p>")
    blocks, cues = ["".join(lines[:-1]) or "<p>At the very start:</p>", lines[-1]], ["verdict"]
    if remedy and run.settings == taken:
        blocks.append(f"<p><strong>The fix:</strong> {escape(remedy)}</p>")
        cues.append("fix")
    prose = Prose(tuple(blocks)).block_by_block(cues)
    trail = Canvas("trail", "What each step did with it", prose, zoomable=False)
    lost = explanation.lost_at
    verdict = f"Lost at the step “{texts[lost].short}”" if lost else "Found"
    picture = Canvas("picture", "The object", *_marks(run, box, explanation))
    return Sheet(Row((picture, 3), (trail, 2), fixed=True), tint(verdict, _role(not lost)))


def _marks(run: Run, box: Array, explanation: Explanation) -> list[Layer]:
    marks: list[Layer] = [
        picture_of(run, dim=0.15),
        detection_boxes(run[RESULT].shown),
        Boxes(run[INPUT].from_original(box), "truth", width=3, name="the object"),
    ]
    last = list(explanation.trail.values())[-1]
    if not last.survived and last.candidate is not None:
        best = Boxes(last.candidate, "rejected", width=3, name="its best candidate")
        marks.append(Later("verdict", best))
    return marks


def _role(survived: bool) -> str:
    return "kept" if survived else "rejected"
