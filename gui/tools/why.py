"""Why not here? The trail of the marked object through the steps, and the fix."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QScrollArea, QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging.classes import UnknownClass, listed_classes, own_class
from algorithms.debugging.explain import Explanation, explain, mistaken
from algorithms.debugging.fixes import Fix, Search, find_removal, search_fix
from algorithms.debugging.judging import Objection, object_to
from algorithms.pipeline import Report
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.progress import Progress
from gui.shell.lesson import lesson_text
from gui.shell.lesson_view import LessonView
from gui.shell.picture_view import PictureView
from gui.shell.workers import error_text
from gui.shell.workspace import ANY_CLASS, Workspace
from gui.state.tools import WhyState
from gui.tools.widgets import yielding
from gui.views import plural
from gui.views.layout import button, column, control, fill, label, row, scrolling
from gui.views.theme import theme

_INVITATION = (
    "Draw a box on an object that was missed, to learn which step lost it and what would "
    "recover it. Or click a detection in the Result step, to trace it back."
)


@dataclass(frozen=True)
class Tour:
    """A list of objects that the debugger is taken through."""

    about: str
    index: int
    count: int
    open: Callable[[int], None]


def arm_on_picture(workspace: Workspace, view: LessonView, tool: str) -> None:
    """Have the next drag draw the marked box, on a step that shows the picture."""
    if not view.page.findChildren(PictureView) and RESULT in workspace.method.step_names:
        workspace.go_to(RESULT)
    workspace.arm(tool)


class WhyPanel(QWidget):
    wants_attention = Signal()

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.explanation: Explanation | None = None
        self.fix: Fix | None = None
        self.steps: dict[str, QPushButton] = {}
        self.state = WhyState()  # Its answer is kept up to date.
        self._objection: Objection | None = None
        self._jump = False
        self._channel = workspace.workers.background()
        self.draw = button("Draw a box…", self._toggle, "Or Shift + drag on the picture")
        self.draw.setCheckable(True)
        self.classes = yielding(control(QComboBox(), "Class of the object"))
        self.classes.setMaxVisibleItems(24)
        self.classes.activated.connect(self._choose_class)
        self._class_row = row(label("Class"), (self.classes, 1))
        self.verdict, self.remedy = label(style="caption", wrap=True), label(wrap=True)
        self.apply = button("Apply the fix", self._apply)
        self.apply.setObjectName("primary")
        self._trail = scrolling(QScrollArea())
        answer = self.verdict, self.remedy, self.apply
        self.tour: Tour | None = None
        self.place, self._listed = label(style="caption"), label(style="muted", wrap=True)
        self.previous = button("‹ P", partial(self.move_on, -1), "The previous one (P)")
        self.next = button("N ›", partial(self.move_on, 1), "The next one (N)")
        leave = button("×", partial(self._take_tour, None), "Leave this list")
        turning = row((self.place, 1), self.previous, self.next, leave)
        self._touring = column(turning, self._listed, spacing=2)
        self._touring.hide()
        workspace.touring.connect(self._take_tour)
        fill(self, column(self._touring, self.draw, self._class_row, *answer, (self._trail, 1)), 3)
        workspace.asked.connect(self._asked)
        workspace.marks_changed.connect(self._marks_changed)
        workspace.run_changed.connect(self._answer)
        self._clear()

    def set_state(self, state: WhyState) -> None:
        box = None if state.box is None else np.array(state.box)
        self.workspace.mark(box, ask=box is not None, label=state.label)

    def invite(self) -> None:
        self.wants_attention.emit()
        if RESULT in self.workspace.method.step_names:
            arm_on_picture(self.workspace, self._view, "ask")
        else:
            self.workspace.arm("")
            self.workspace.message.emit("Choose a detector first.")

    def move_on(self, by: int) -> None:
        if self.tour and 0 <= self.tour.index + by < self.tour.count:
            self.tour.open(self.tour.index + by)

    def _take_tour(self, tour: Tour | None) -> None:
        self.tour = tour
        self._touring.setVisible(tour is not None)
        if tour:
            self.place.setText(f"{tour.index + 1:,} of {tour.count:,}")
            self._listed.setText(tour.about)
            self.previous.setEnabled(tour.index > 0)
            self.next.setEnabled(tour.index + 1 < tour.count)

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
        if self._marked() != self.state:
            self.state = WhyState()
            self._clear()

    def _marked(self) -> WhyState:
        box, wanted = self.workspace.marked, self.workspace.marked_label
        return WhyState() if box is None else WhyState(tuple(box.tolist()), wanted)

    def _asked(self) -> None:
        self.state, self._jump = self._marked(), True
        self.wants_attention.emit()
        self._answer()

    def _clear(self, text: str = _INVITATION) -> None:
        self._channel.cancel()
        self.explanation, self.fix, self.steps = None, None, {}
        self._class_row.hide()
        self.verdict.clear()
        self.remedy.setText(text)
        self.apply.hide()
        self._trail.setWidget(QWidget())

    def _answer(self) -> None:
        run, box = self.workspace.run, self.workspace.marked
        if self.state.box is None:
            return
        if box is None or RESULT not in run.keys:
            self._clear()
            return
        self._clear("Following it through the steps…")
        self._offer_classes()
        truth, wanted = self.workspace.truth.value, self.workspace.marked_class
        picture = self.workspace.picture.origin

        def work() -> tuple[Explanation, Objection | None]:
            explanation = explain(run, box, wanted)
            if truth is None:
                return explanation, None
            return explanation, object_to(run, truth, box, wanted, picture)

        self._channel.submit(work, self._explained, self._failed)

    def _offer_classes(self) -> None:
        """List the model's classes, with the object's own if the model lacks it."""
        run, wanted = self.workspace.run, self.workspace.marked_class
        names = set(listed_classes(run))
        if names:
            with suppress(UnknownClass):
                wanted = own_class(run, wanted)
        if wanted:
            names.add(wanted)
        self.classes.clear()
        self.classes.addItem("any class", ANY_CLASS)
        for name in sorted(names, key=str.casefold):
            self.classes.addItem(name, name)
        self.classes.setCurrentIndex(self.classes.findData(wanted or ANY_CLASS))
        self._class_row.setVisible(len(names) > 1)

    def _choose_class(self) -> None:
        self.workspace.mark(self.workspace.marked, ask=True, label=self.classes.currentData())

    def _explained(self, answer: tuple[Explanation, Objection | None]) -> None:
        run, box = self.workspace.run, self.workspace.marked
        assert box is not None
        explanation, self._objection = answer
        self.explanation = explanation
        self._lay_out(explanation)
        if explanation.lost_at is None:
            self.remedy.setText("Click a step to see it there.")
            if self.workspace.truth.value is None or (self._objection and self._objection.unwanted):
                removal = partial(find_removal, run, box, explanation.label)
                self._channel.submit(removal, self._offer_removal)
        else:
            if self._jump:
                self._visit(explanation.lost_at, explanation.trail[explanation.lost_at])
            self.remedy.setText("Looking for a fix…")
            search = partial(search_fix, run, box, explanation)
            self._channel.submit(search, self._offer, self._failed, self._advance)
        self._jump = False

    def _headline(self, explanation: Explanation) -> str:
        lost, found_as = explanation.lost_at, explanation.found_as
        if lost and found_as:
            return mistaken(found_as, explanation.label, explanation.trail[lost])
        if lost:
            return f"Lost at the step “{lesson_text(self.workspace.method.name).steps[lost].short}”"
        if self._objection:
            return self._objection.text
        return f"Found as {found_as}" if len(listed_classes(self.workspace.run)) > 1 else "Found"

    def _say(self, verdict: str, *, good: bool) -> None:
        self.verdict.setText(verdict)
        self.verdict.setStyleSheet(f"color: {theme.ink('kept' if good else 'rejected')}")

    def _lay_out(self, explanation: Explanation) -> None:
        texts = lesson_text(self.workspace.method.name).steps
        self._say(self._headline(explanation), good=explanation.found and not self._objection)
        self.steps, entries = {}, []
        for step, report in reversed(explanation.trail.items()):
            sign, role = ("✓", "kept") if report.survived else ("✗", "rejected")
            link = self.steps[step] = button(
                f"{sign}  {texts[step].short}", partial(self._visit, step, report)
            )
            link.setStyleSheet(f"text-align: left; color: {theme.ink(role)}")
            entries += [link, label(report.reason, wrap=True)]
        self._trail.setWidget(column(*entries, None, spacing=4))

    def _visit(self, step: str, report: Report) -> None:
        self.workspace.go_to(step)
        self._view.point_at(report)

    def _advance(self, progress: Progress) -> None:
        if progress.message.startswith("Trying"):
            self.remedy.setText(f"Looking for a fix. {progress.message}… (Esc stops)")

    def _offer(self, search: Search) -> None:
        if (fix := search.fix) is None:
            self.remedy.setText(f"No fix. {search.nearest}")
            return
        named = f" as {fix.label}" if len(listed_classes(self.workspace.run)) > 1 else ""
        effect = f"A rerun with this finds it{named}, and adds {_others(fix.extra_detections)}."
        if fix.lost_detections:
            effect += f" It loses {plural(fix.lost_detections, 'detection')}."
        self._propose(fix, "Apply the fix", "", effect)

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
        if isinstance(error, UnknownClass):
            self._say(f"This model has no class “{self.workspace.marked_class}”", good=False)
            self.remedy.setText("No setting can find it. Choose another class, or another model.")
        else:
            self.remedy.setText(error_text(error))


def _others(count: int) -> str:
    return plural(count, "other detection") if count else "no others"
