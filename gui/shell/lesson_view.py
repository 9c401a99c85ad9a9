"""The current step: its heading, its page, its formula and the transport bar."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from algorithms.formats.scenes import Zoom
from algorithms.pipeline import InputError, Report, Run, SettingsConflict
from algorithms.pipeline.parameters import as_text
from algorithms.pipeline.progress import Progress
from gui.shell.changes_page import page_on_show, text_on_show
from gui.shell.formula_bar import FormulaBar
from gui.shell.heading import Heading
from gui.shell.lesson import StepText
from gui.shell.notice import Notice
from gui.shell.performer import Performer
from gui.shell.sheet_view import SheetView
from gui.shell.sheets import Page, Sheet
from gui.shell.sheets.builds import PLAY, hidden_at
from gui.shell.sheets.memo import forget_all
from gui.shell.slide import Slide, slide_of
from gui.shell.transport import Transport
from gui.shell.workers import Channel, error_text
from gui.shell.workspace import Workspace
from gui.state.actions import Focus, Reply, ResetZoom, Select, actions_in
from gui.state.selection import (
    LIVE,
    MARKED,
    MARKED_CLASS,
    OWN_PICTURE,
    PICTURE_FILE,
    SAMPLE,
    TRUE_BOXES,
    UNSAVED_TRUTH,
    ZOOM,
    Selection,
)
from gui.state.showing import LAST, Showing
from gui.views.layout import column, fill, keep_room, row, settle_layouts
from gui.views.theme import theme

_PATIENCE = 200  # ms before a page is marked as stale, so that quick changes do not flicker
_BUILD_GLIDE = 0.7  # seconds
_HEAVY = 200 << 20  # bytes. A stale page lets go of a run this large, and so of the mouse.


@dataclass(frozen=True)
class Ticket:
    """What a sheet was composed for."""

    step: str
    run: Run
    page: Page
    text: StepText
    selection: Selection  # The workspace's own, which is a new one after each change.
    context: Selection  # The same, with what the shell fills in.

    def compose(self) -> tuple[Sheet, Slide, str]:  # worker thread
        sheet = self.page.sheet(self.run, self.context)
        return sheet, slide_of(sheet, self.text), note_of(self.run, self.step)


def note_of(run: Run, step: str) -> str:  # worker thread
    try:
        return run.note(step) if step in run.keys else ""
    except InputError:  # The page has coped with its step's failure, and says so itself.
        return ""


def exercise_here(workspace: Workspace) -> str:
    """Name the exercise that the current step offers, if any."""
    from algorithms.boxes.exercises import EXERCISES  # With Numba, which must not delay the window.

    offered = (*workspace.method.exercises, *EXERCISES)
    return next((each.name for each in offered if each.step == workspace.stop), "")


class _Veil(QWidget):
    """Marks the last picture as stale while the next one is computed."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            haze = QColor(theme.ink("window"))
            haze.setAlphaF(0.35)
            painter.fillRect(self.rect(), haze)
            painter.setFont(theme.font(1.08, bold=True))
            badge = painter.fontMetrics().boundingRect(self.text).adjusted(-14, -7, 14, 7)
            badge.moveCenter(self.rect().center())
            painter.fillRect(badge, QColor(theme.ink("raised")))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, self.text)


class _Body(QWidget):
    """Its parts lie over each other. It has no layout, so a change of theirs climbs no further."""

    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._parts = parts
        for part in parts:
            part.setParent(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for part in self._parts:
            part.setGeometry(self.rect())


class LessonView(QWidget):
    settled = Signal()  # The page, or its error, is that of the workspace's run.
    staged = Signal()  # The step, its build or its enlarged panel may have changed.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.error: Exception | None = None
        self.playable = True  # Has it a transport bar?
        self.presenting = False  # Then the sheet comes build by build.
        self.showing, self.slide = Showing(), Slide()
        self._own_note = False  # Does a scene's note stand in place of the step's text?
        self._glide = 0.0  # seconds, for the next sheet
        self._pages: dict[str, SheetView] = {}
        self._wanted: tuple[str, Run] | None = None
        self._shown: Ticket | None = None
        self._partial: Sheet | None = None
        self._sought: int | None = None
        self._zooms: Mapping[str, Zoom] | None = None
        self._rehearsed: tuple[object, SheetView, Slide, str] | None = None
        self._entering = False  # Is the workspace on its way to the rehearsed page?
        self.performer = Performer(workspace, self)
        self.heading, self.transport = Heading(), Transport()
        self.note, self.problem = Notice(), Notice()
        self.formulas = FormulaBar()
        self.formula = self.formulas.live
        self._problem_page = column(None, row(None, (self.problem, 4), None), None)
        self._stack, self._veil = QStackedWidget(), _Veil()
        self._stack.addWidget(self._problem_page)
        body = _Body(self._stack, self._veil)
        self.figure = column(self.heading, self.note, (body, 1), self.formulas)
        fill(self, column((self.figure, 1), self.transport))
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(self._mark_stale)
        self._set_veil("Opening…")

        workspace.method_changed.connect(self._drop_pages)
        workspace.picture_changed.connect(self.caption)
        workspace.run_changed.connect(self.refresh)
        workspace.step_changed.connect(self.refresh)
        workspace.baseline_changed.connect(self.caption)
        workspace.baseline_changed.connect(lambda: self.refresh(force=True))
        workspace.selection_changed.connect(self._probe)
        workspace.marks_changed.connect(workspace.select)
        self.transport.sought.connect(self.seek)

    @property
    def page(self) -> SheetView:
        step = self.workspace.stop
        if step not in self._pages:
            self._pages[step] = self._new_page()
        return self._pages[step]

    @property
    def stale(self) -> bool:
        return self._shown is None or (self._shown.step, self._shown.run) != self._wanted

    @property
    def build(self) -> int:
        """The index of the build on show, among `slide.builds`."""
        last = len(self.slide.builds) - 1
        wanted = self.showing.build if self.presenting else LAST
        return last if wanted == LAST else min(wanted, last)

    @property
    def enlarged(self) -> bool:
        panel = self.page.widgets.get(self.showing.enlarged)
        return self.error is None and panel in self.page.panels

    def set_showing(self, showing: Showing) -> None:
        self.showing = showing
        if self._stage() and self.page.sheet and self._shown:
            self.page.present(self.page.sheet, self.page.run)
        self._frame_page()

    def turn_build(self, by: int) -> bool:
        """Go to the next build or the one before. Is there one?"""
        index = self.build + by
        if not (self.presenting and 0 <= index < len(self.slide.builds)):
            return False
        self.transport.pause()
        self.page.set_off(_BUILD_GLIDE, for_build=True)
        self.set_showing(Showing(index))
        if by > 0 and PLAY in self.slide.builds[index].brings:
            self.transport.toggle()
        return True

    def enlarge(self, name: str = "") -> None:
        """Give a panel all the room, or take it back. By default the one pointed at, or newest."""
        widgets, panels = self.page.widgets, self.page.panels
        shown = {
            name: each for name, each in widgets.items() if each in panels and each.isVisible()
        }
        pointed = [name for name, panel in shown.items() if panel.underMouse()]
        builds = self.slide.builds[self.build :: -1] if self.presenting else ()
        newest = [name for build in builds for name in build.brings if name in shown]
        largest = sorted(shown, key=lambda name: -shown[name].width() * shown[name].height())
        name = "" if self.enlarged else name or next(iter(pointed + newest + largest), "")
        self.set_showing(replace(self.showing, enlarged=name))

    def rehearse(
        self, name: object, run: Run, composed: tuple[Sheet, Slide, str], showing: Showing
    ) -> None:
        """Build a page out of sight, so that `enter` has only to show it."""
        self._drop_rehearsal()
        (sheet, slide, note), page = composed, self._new_page()
        page.resize(self._stack.size())
        page.stage(hidden_at(slide.builds, showing.build), showing.enlarged)
        page.present(sheet, run)
        page.grab()  # Its pictures are made ready for the screen as they are first painted.
        self._rehearsed = name, page, slide, note

    def enter(self, name: object, change: Callable[[], None], pose: Callable[[], None]) -> None:
        """`change` sets the workspace, and `pose` this view. A page of that name is used."""
        if not (self._rehearsed and self._rehearsed[0] is name):
            change()
            pose()
            return
        (_, page, slide, note), self._rehearsed = self._rehearsed, None
        self._stack.setCurrentWidget(self._problem_page)  # Or the old page would be set out again.
        self._entering = True
        try:
            change()
        finally:
            self._entering = False
        self.workspace.workers.probe.cancel()
        if self._shown:
            self._pages[self._shown.step].rest()
        if old := self._pages.get(self.workspace.stop):
            self._stack.removeWidget(old)
            old.deleteLater()
        self._pages[self.workspace.stop], self._shown, self.error = page, None, None
        page.perform = self.performer.for_this_lesson(self.perform)
        sheet = page.sheet
        assert sheet
        self._turn_to(self._problem_page)
        self.slide, ticket = slide, self._ticket()
        self._wanted, self._partial = (ticket.step, ticket.run), None
        self.transport.present(sheet.timeline)
        self.note.present(note)
        pose()
        settle_layouts()  # So that the page shares out its room only once.
        self._present(ticket, sheet, slide, note)

    def refresh(self, *, force: bool = False) -> None:
        if self._entering or not self.workspace.ready:
            return
        ticket = self._ticket()
        if (ticket.step, ticket.run) == self._wanted and not force:
            return
        if self._wanted is None or self._wanted[0] != ticket.step:
            self._turn_to(self.page)
        self._wanted, self._partial = (ticket.step, ticket.run), None
        self._let_go()
        if not self._patience.isActive():
            self._patience.start()
        self.workspace.workers.probe.cancel()
        self._submit(self.workspace.workers.view, ticket)

    def seek(self, index: int, glide: float = 0.0) -> None:
        """A page can move its playhead only once it has been drawn."""
        self._sought = index if self.stale or self.error else None
        if self._sought is None and (sheet := self.page.sheet) and sheet.timeline:
            self._glide = glide
            self.perform(sheet.timeline.seek(index))

    def perform(self, reply: Reply) -> None:
        for action in actions_in(reply):
            if isinstance(action, Focus):
                self.page.widgets[action.control].setFocus()
            elif isinstance(action, ResetZoom):
                self.page.set_zooms({})
        self.performer.perform(reply)

    def point_at(self, report: Report) -> None:
        """Select the candidate that the debugger speaks of."""
        workspace = self.workspace
        if point_at := workspace.opened.page.point_at:
            self.perform(point_at(workspace.run, report))
        else:
            known = report.focus.keys() & workspace.declared.keys()
            workspace.select(*(Select(name, report.focus[name]) for name in known))

    def restore_zooms(self, zooms: Mapping[str, Zoom]) -> None:
        """A page has its canvases only once it has been drawn."""
        self._zooms = zooms if self.stale else None
        self.page.set_zooms(zooms)

    def stop(self) -> None:
        """Give up on a long computation."""
        if self.workspace.workers.view.busy:
            self.workspace.workers.view.cancel()
            self._patience.stop()
            self._set_veil("Stopped: this is out of date")
            self.note.present("Stopped.", "Compute", lambda: self.refresh(force=True))

    def caption(self, title: str = "", note: str = "") -> None:
        """A scene's own words, in place of the step's, until the step changes."""
        text = text_on_show(self.workspace)
        self.heading.present(replace(text, title=title or text.title, text=note or text.text))
        self._own_note = bool(note)
        self._narrate()

    def restyle(self) -> None:
        self._drop_rehearsal()
        self.transport.restyle()
        self.formulas.start_afresh()
        self.heading.narrate("", (), True)
        self.refresh(force=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.heading.sentence.setMinimumHeight(0)
        self._narrate()

    def _new_page(self) -> SheetView:
        page = SheetView(self.workspace, self.performer.for_this_lesson(self.perform))
        page.wants_room.connect(self.enlarge)
        self._stack.addWidget(page)
        return page

    def _drop_rehearsal(self) -> None:
        if self._rehearsed:
            self._stack.removeWidget(page := self._rehearsed[1])
            page.deleteLater()
        self._rehearsed = None

    def _stage(self) -> bool:
        return self.page.stage(hidden_at(self.slide.builds, self.build), self.showing.enlarged)

    def _frame_page(self) -> None:
        """Show what stands around the panels, as far as the build has come."""
        wordless = self.workspace.scene_view and not (self.slide.formula or self.slide.svg)
        if self.enlarged or wordless:
            keep_room(self.formulas, False)
            self.formulas.hide()
        else:
            slide = self.slide
            self.formulas.present(slide.formula, slide.svg, hidden_at(slide.builds, self.build))
        self.heading.setVisible(not self.enlarged)
        self.transport.setVisible(
            self.playable
            and (self.transport.isEnabled() or not (self.presenting or self.workspace.scene_view))
        )
        self._narrate()
        self.staged.emit()

    def _narrate(self) -> None:
        sentences = [build.sentence for build in self.slide.builds] if self.presenting else [""]
        self.heading.narrate(
            sentences[self.build if self.presenting else 0], sentences, self._own_note
        )

    def _ticket(self) -> Ticket:
        workspace = self.workspace
        context = replace(workspace.selection, jobs=self.performer.jobs).after(
            MARKED.to(workspace.marked),
            MARKED_CLASS.to(workspace.marked_class),
            TRUE_BOXES.to(workspace.truth.value),
            PICTURE_FILE.to(workspace.picture.origin),
            SAMPLE.to(workspace.lesson.sample),
            LIVE.to(workspace.live),
            OWN_PICTURE.to(workspace.picture.chosen),
            UNSAVED_TRUTH.to(workspace.truth.edited),
            ZOOM.to(max((zoom for zoom, *_ in self.page.zooms.values()), default=1.0)),
        )
        page = page_on_show(workspace)
        return Ticket(
            workspace.stop,
            workspace.run,
            page,
            text_on_show(workspace),
            workspace.selection,
            context,
        )

    def _turn_to(self, page: QWidget) -> None:
        self.workspace.workers.view.cancel()
        self._sought = self._zooms = None
        self.showing, self.slide, self._glide = Showing(), Slide(), 0.0
        self.performer.stop()
        self.caption()
        self.heading.exercise.setVisible(bool(exercise_here(self.workspace)))
        self.transport.present(None)
        self._frame_page()
        self.formulas.start_afresh()
        self.note.hide()
        self._stack.setCurrentWidget(page)

    def _let_go(self) -> None:
        """A page that is out of date, or left behind, must not keep its run's large results."""
        if self._shown and self.stale:
            if self._shown.step != self.workspace.stop or self._shown.run.weight > _HEAVY:
                self._pages[self._shown.step].rest()
            self._shown = replace(self._shown, run=self._shown.run.lightened())

    def _probe(self) -> None:
        if not (self.stale or self._entering):
            self._submit(self.workspace.workers.probe, self._ticket())

    def _submit(self, channel: Channel, ticket: Ticket) -> None:
        channel.submit(
            ticket.compose,
            lambda composed: self._present(ticket, *composed),
            lambda error: self._fail(ticket, error),
            lambda progress: self._advance(ticket, progress),
        )

    def _present(self, ticket: Ticket, sheet: Sheet, slide: Slide, note: str) -> None:
        self.error, self.slide, page = None, slide, self._pages[ticket.step]
        if self._glide:
            page.set_off(self._glide)
            self._glide = 0.0
        self._stage()
        page.present(sheet, ticket.run)
        self._stack.setCurrentWidget(page)
        self.note.present(note)
        self.transport.present(sheet.timeline, ticket.selection is self.workspace.selection)
        self._frame_page()
        self._arrive(ticket)
        if self._zooms is not None:
            self.restore_zooms(self._zooms)
        if self._sought is not None and sheet.timeline and sheet.timeline.count:
            self.seek(min(self._sought, sheet.timeline.count - 1))
        elif not self.stale and ticket.selection is self.workspace.selection:
            self.perform(sheet.on_show)

    def _fail(self, ticket: Ticket, error: Exception) -> None:
        self.error = error
        if isinstance(error, SettingsConflict):
            way_back = ", ".join(f"{name} = {as_text(v)}" for name, v in error.way_back.items())
            restore = self.workspace.set_parameters
            self.problem.present(
                f"{error}\n\nThe way back: {way_back}", "Go back", lambda: restore(error.way_back)
            )
        else:
            self.problem.present(error_text(error))
        self._stack.setCurrentWidget(self._problem_page)
        self.note.hide()
        self.slide = Slide()
        self.transport.present(None)
        self._frame_page()
        self._arrive(ticket)

    def _arrive(self, ticket: Ticket) -> None:
        was_stale, self._shown = self.stale, ticket
        self._patience.stop()
        self._set_veil("")
        if self.stale:
            self._let_go()
            self._patience.start()
        elif was_stale:
            self.settled.emit()
        if ticket.selection is not self.workspace.selection and not self._probing(was_stale):
            self._probe()

    def _probing(self, was_stale: bool) -> bool:
        """Is a probe for the newest selection under way? None is sent while the page is stale."""
        return not was_stale and self.workspace.workers.probe.busy

    def _advance(self, ticket: Ticket, progress: Progress) -> None:
        if (ticket.step, ticket.run) != self._wanted:
            return
        if progress.partial is not None:
            self._partial = ticket.page.preview(ticket.run, progress.partial) or self._partial
        if self._veil.text:
            self._mark_stale(
                f"{progress.message} {progress.fraction:.0%}" if progress.message else ""
            )

    def _mark_stale(self, detail: str = "") -> None:
        if self._partial and self._wanted:
            self._pages[self._wanted[0]].present(self._partial, self._wanted[1], preview=True)
            self._partial = None
        if not (self.workspace.live and self._shown):  # In a video, the last frame simply stays.
            self._set_veil(f"{detail or 'Computing…'}   (Esc stops)")

    def _set_veil(self, text: str) -> None:
        if text != self._veil.text:
            self._veil.text = text
            self._veil.setVisible(bool(text))
            self._veil.update()

    def _drop_pages(self) -> None:
        self.workspace.workers.view.cancel()
        self.workspace.workers.probe.cancel()
        self.performer.stop()
        forget_all()
        old, self._pages, self._wanted, self._shown = self._pages, {}, None, None
        self._stack.setCurrentWidget(self._problem_page)  # Or Qt would show each in turn.
        for page in old.values():
            self._stack.removeWidget(page)
            page.deleteLater()
