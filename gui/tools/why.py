"""Why not here? The trail of the marked object through the steps, and the fix."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QScrollArea, QWidget

from algorithms.boxes import FOUND_IOU, iou
from algorithms.debugging.explain import Explanation, explain
from algorithms.debugging.fixes import Fix, find_fix, find_removal
from algorithms.pipeline import Report
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.progress import Progress
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.picture_canvas import PictureCanvas
from gui.shell.theme import theme
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.views import plural
from gui.views.layout import button, column, fill, label, scrolling

_FLOOD = 200  # other detections. A change that adds more is not called a fix.
_INVITATION = (
    "Draw a box on an object that was missed, to learn which step lost it and what would "
    "recover it. Or click a detection in the Result step, to trace it back."
)


def arm_on_picture(workspace: Workspace, view: LessonView, tool: str) -> None:
    """Have the next drag draw the marked box, on a step that shows the picture."""
    if not view.page.findChildren(PictureCanvas) and "result" in workspace.method.step_names:
        workspace.go_to("result")
    workspace.arm(tool)


class WhyPanel(QWidget):
    wants_attention = Signal()

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.explanation: Explanation | None = None
        self.fix: Fix | None = None
        self.steps: dict[str, QPushButton] = {}
        self._following = False  # Is the answer to be kept up to date?
        self._jump = False
        self._channel = workspace.workers.background()
        self.draw = button("Draw a box…", self._toggle, "Or Shift + drag on the picture")
        self.draw.setCheckable(True)
        self.verdict, self.remedy = label(style="caption", wrap=True), label(wrap=True)
        self.apply = button("Apply the fix", self._apply)
        self.apply.setObjectName("primary")
        self._trail = scrolling(QScrollArea())
        fill(self, column(self.draw, self.verdict, self.remedy, self.apply, (self._trail, 1)), 3)
        workspace.asked.connect(self._asked)
        workspace.marks_changed.connect(self._marks_changed)
        workspace.run_changed.connect(self._answer)
        self._clear()

    def invite(self) -> None:
        self.wants_attention.emit()
        if "result" in self.workspace.method.step_names:
            arm_on_picture(self.workspace, self._view, "ask")
        else:
            self.workspace.arm("")
            self.workspace.message.emit("Choose a detector first.")

    def restyle(self) -> None:
        if self.explanation:
            self._lay_out(self.explanation)

    def _toggle(self) -> None:
        if self.draw.isChecked():
            self.invite()
        else:
            self.workspace.arm("")

    def _marks_changed(self) -> None:
        self.draw.setChecked(self.workspace.tool == "ask")
        if self.workspace.marked is None:
            self._following = False
            self._clear()

    def _asked(self) -> None:
        self._following = self._jump = True
        self.wants_attention.emit()
        self._answer()

    def _clear(self, text: str = _INVITATION) -> None:
        self._channel.cancel()
        self.explanation, self.fix, self.steps = None, None, {}
        self.verdict.clear()
        self.remedy.setText(text)
        self.apply.hide()
        self._trail.setWidget(QWidget())

    def _answer(self) -> None:
        run, box = self.workspace.run, self.workspace.marked
        if not self._following:
            return
        if box is None or "result" not in run.keys:
            self._clear()
            return
        self._clear("Following it through the steps…")
        self._channel.submit(partial(explain, run, box), self._explained, self._failed)

    def _explained(self, explanation: Explanation) -> None:
        run, box = self.workspace.run, self.workspace.marked
        self.explanation = explanation
        self._lay_out(explanation)
        if explanation.lost_at is None or box is None:
            self.remedy.setText("Click a step to see it there.")
            if box is not None and (self._truth_iou() or 0) < FOUND_IOU:
                self._channel.submit(partial(find_removal, run, box), self._offer_removal)
        else:
            if self._jump:
                self._visit(explanation.lost_at, explanation.trail[explanation.lost_at])
            self.remedy.setText("Looking for a fix…")
            search = partial(find_fix, run, box, explanation)
            self._channel.submit(search, self._offer, self._failed, self._advance)
        self._jump = False

    def _lay_out(self, explanation: Explanation) -> None:
        texts = lesson_text(self.workspace.method.name).steps
        lost = explanation.lost_at
        text, overlap = (
            f"Lost at the step “{texts[lost].short}”" if lost else "Found",
            self._truth_iou(),
        )
        if not lost and overlap is not None and overlap < FOUND_IOU:
            text = f"A false alarm: its IoU with the ground truth is {overlap:.2f}"
        self.verdict.setText(text)
        self.verdict.setStyleSheet(f"color: {theme.ink('kept' if text == 'Found' else 'rejected')}")
        self.steps, entries = {}, []
        for step, report in reversed(explanation.trail.items()):
            sign, role = ("✓", "kept") if report.survived else ("✗", "rejected")
            link = self.steps[step] = button(
                f"{sign}  {texts[step].short}", partial(self._visit, step, report)
            )
            link.setStyleSheet(f"text-align: left; color: {theme.ink(role)}")
            entries += [link, label(report.reason, wrap=True)]
        self._trail.setWidget(column(*entries, None, spacing=4))

    def _truth_iou(self) -> float | None:
        truth, box = self.workspace.truth.value, self.workspace.marked
        return None if truth is None or box is None else float(iou(truth.boxes, box).max(initial=0))

    def _visit(self, step: str, report: Report) -> None:
        self.workspace.go_to(step)
        self._view.page.point_at(report)

    def _advance(self, progress: Progress) -> None:
        if progress.message.startswith("Trying"):
            self.remedy.setText(f"Looking for a fix. {progress.message}… (Esc stops)")

    def _offer(self, fix: Fix | None) -> None:
        if fix is None:
            self.remedy.setText("No change of parameters that we tried recovers it.")
            return
        effect = f"A rerun with this finds it, and adds {_others(fix.extra_detections)}."
        lost = f" It loses {plural(fix.lost_detections, 'detection')}." * bool(fix.lost_detections)
        if fix.extra_detections > _FLOOD:
            self._propose(fix, "Try it", "It takes a flood of other boxes:\n", effect + lost)
        else:
            self._propose(fix, "Apply the fix", "", effect + lost)

    def _offer_removal(self, fix: Fix | None) -> None:
        if fix:
            effect = f"A rerun with this removes it, and {_others(fix.lost_detections)}."
            self._propose(fix, "Remove it", "If it is not wanted:\n", effect)

    def _propose(self, fix: Fix, action: str, lead: str, effect: str) -> None:
        self.fix, before = fix, self.workspace.run.settings
        moves = [
            f"{name}: {as_text(before[name])} → {as_text(v)}" for name, v in fix.changes.items()
        ]
        self.remedy.setText(lead + "\n".join([*moves, effect]))
        self.apply.setText(action)
        self.apply.show()

    def _apply(self) -> None:
        if self.fix:
            self.workspace.set_parameters(self.fix.changes)

    def _failed(self, error: Exception) -> None:
        self.remedy.setText(error_text(error))


def _others(count: int) -> str:
    return plural(count, "other detection") if count else "no others"
