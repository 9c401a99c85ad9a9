"""Presenter mode: full screen, large type, a clicker, and questions before answers."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from algorithms.formats.scenes import Scene
from algorithms.pipeline.picture import INPUT
from gui.shell.frame import Frame
from gui.shell.lesson import lesson_text, outline_of
from gui.state.showing import LAST, Showing
from gui.tools.lectures.dials import Dials, Waymarks
from gui.tools.lectures.edits import name_of
from gui.tools.lectures.overlays import Blackout, Curtain, Overlay, Spotlight
from gui.tools.lectures.panel import LecturePanel
from gui.tools.lectures.pen import Pen
from gui.tools.lectures.scene_list import SceneGrid
from gui.tools.lectures.screens import Screens
from gui.views import Picture
from gui.views.layout import fill, keep_room, label

if TYPE_CHECKING:
    from gui.tools.lectures.console import Console

_FEW_FRAMES = 30  # In a lecture the arrows go through this many at most, or else to the next scene.

Place = tuple[int, int | None]  # A scene and its build. None is its start, with its question.


class Presenter(QObject):
    def __init__(self, window: Frame, lectures: LecturePanel) -> None:
        super().__init__(window)
        self._window, self._document = window, lectures.document
        self._tab_before = 0
        self._build: int | None = None  # Of the current scene, as it was before any detour.
        self._way_back: list[Place] = []
        self._skipping = self._waited = False
        content = window.centralWidget()
        assert content
        self.curtain, self.spotlight = Curtain(content), Spotlight(content)
        self.blackout, self.pen, self._jumper = Blackout(content), Pen(content), Overlay(content)
        self._grid = SceneGrid(self._document, public=True)
        self._grid.jumped.connect(self.jump)
        self._jumper.setAutoFillBackground(True)
        fill(self._jumper, self._grid, 12)
        self.place, self.verdict = label(style="muted"), label(style="verdict", wrap=True)
        self.verdict.hide()
        window.view.heading.add(self.place)
        self.dials, self.waymarks = Dials(window.workspace), Waymarks()
        window.add_bar(self.verdict)
        window.add_bar(self.dials)
        window.add_top_bar(self.waymarks)
        self.waymarks.chosen.connect(self._go_to_mark)
        self.screens = Screens(window, self._document)
        self.screens.console_made.connect(self._adopt_console)
        self.screens.placed.connect(self._brief)
        window.view.staged.connect(self._follow)
        window.view.settled.connect(self._follow)
        window.workspace.run_changed.connect(lambda: self.dials.present(self.dials.isVisible()))
        window.workspace.step_changed.connect(self.pen.erase)
        self._backdrops = window.workspace.workers.steady()
        self._document.shown.connect(self._ask)
        self._document.shelf.changed.connect(self._brief)
        self._document.replaced.connect(self._way_back.clear)
        window.workspace.open_failed.connect(self._excuse)
        lectures.wants_presenting.connect(self.toggle)

    @property
    def active(self) -> bool:
        return self._window.presenting

    @property
    def grid(self) -> SceneGrid:
        """With two screens, it is on the lecturer's."""
        return self.screens.console.grid if self.screens.console else self._grid

    def toggle(self) -> None:
        if self.active:
            self.leave()
            return
        window = self._window
        window.presenting = True
        window.message.hide()
        self.dress()
        window.view.set_showing(Showing(0, window.view.showing.enlarged))
        self._go(self._document.index)
        self.screens.take()

    def leave(self) -> None:
        self.spotlight.switch_off()
        self.blackout.hide()
        self.dismiss()
        self.pen.erase()
        if self.active:
            self._window.presenting = False
            self.curtain.hide()
            self.screens.release()
            self.dress()

    def dismiss(self) -> bool:
        """Close the grid, and put the pen down. Was there anything to do?"""
        anything = self.grid.isVisible() or self.pen.in_hand
        self._show_grid(False)
        self.pen.take(False)
        return anything

    def blank(self) -> None:
        if self.active and not self.blackout.isVisible():
            self.blackout.cover()
        else:
            self.blackout.hide()

    def turn(self, by: int) -> None:
        """The page keys: through the builds, then the scenes of a lecture, or else the steps."""
        view, workspace = self._window.view, self._window.workspace
        if self.blackout.isVisible():
            self.blackout.hide()
        elif self.grid.isVisible():
            self._show_grid(False)
        elif self.curtain.isVisible() and by > 0 and not self._skipping:
            self.curtain.hide()
            self._follow()
        elif by > 0 and self._is_coming():
            self._waited = True
        elif not self.curtain.isVisible() and view.turn_build(by):
            return
        elif self.active and self._document.scene:
            self._go(self._document.index + by, LAST if by < 0 else None)
        else:
            step = workspace.step
            workspace.turn_step(by)
            if by < 0 and workspace.step != step:
                view.set_showing(Showing(LAST))

    def nudge(self, by: int) -> None:
        """The arrow keys: within the step; when presenting, after its builds and past its ends."""
        view = self._window.view
        transport, building = view.transport, view.build < len(view.slide.builds) - 1
        within = transport.timeline and 0 <= transport.index + by < transport.timeline.count
        long = (
            self._document.scene and transport.timeline and transport.timeline.count > _FEW_FRAMES
        )
        if self.active and (self.curtain.isVisible() or building or long or not within):
            self.turn(by)
        else:
            transport.move_by(by)

    def restore(self) -> None:
        """Undo a detour: the scene as it was taken, at the build that the class had reached."""
        self._go(self._document.index, self._build)

    def toggle_grid(self) -> None:
        self._show_grid(bool(self._document.scene) and not self.grid.isVisible())

    def jump(self, index: int) -> None:
        self._show_grid(False)
        if index != self._document.index:
            self._way_back.append((self._document.index, self._build))
            self._go(index)

    def go_back(self) -> None:
        """To where the last jump began."""
        if self._way_back:
            self._show_grid(False)
            self._go(*self._way_back.pop())

    def dress(self) -> None:
        """Make the window look as `Frame.presenting` says, at the size that it has."""
        window, view = self._window, self._window.view
        bars = window.menuBar(), window.statusBar(), window.sidebar
        extras = (
            view.heading.invitation,
            view.heading.buttons,
            view.heading.paper,
            view.transport.speed,
            view.transport.loop,
        )
        for part in (*bars, *extras):
            part.setVisible(not self.active)
        self.place.setVisible(self.active)
        view.presenting = self.active
        tabs = window.sidebar.tabs
        if self.active:
            self._tab_before = tabs.currentIndex()
        # The list of scenes would give them away.
        tabs.setCurrentIndex(0 if self.active else self._tab_before)
        if (content := window.centralWidget()) and (layout := content.layout()):
            side = 24 if self.active else 6
            layout.setContentsMargins(side, 6, side, 6)
        window.fit_type()
        view.set_showing(view.showing)
        view.setFocus()

    def _go(self, index: int, build: int | None = None) -> None:
        if 0 <= index < len(self._document.lecture.scenes):
            self._waited, self._build = False, build
            if self.active:
                self._window.sidebar.hide()
            self._document.show(index, build)

    def _is_coming(self) -> bool:
        """One press too many must not skip a scene that is still on its way. A second does."""
        document, workers = self._document, self._window.workspace.workers
        arriving = workers.files.busy or (workers.view.busy and self._window.view.stale)
        return bool(self.active and document.scene and arriving and not self._waited)

    def _show_grid(self, wanted: bool) -> None:
        was_open = self.grid.isVisible()
        self._jumper.hide()
        if console := self.screens.console:
            console.show_grid(wanted)
        elif wanted:
            self._jumper.cover()
        if wanted:
            self.grid.follow()
            self.grid.scrollToItem(self.grid.currentItem())
            self.grid.activateWindow()
            self.grid.setFocus()
        elif was_open:
            self._window.activateWindow()
            self._window.view.setFocus()

    def _adopt_console(self, console: "Console") -> None:
        console.grid.jumped.connect(self.jump)

    def _go_to_mark(self, index: int) -> None:
        if self._document.scene:
            self.jump(index)
        else:
            self._window.workspace.go_to(outline_of(self._window.workspace.method).stops[index])

    def _follow(self) -> None:
        view, document = self._window.view, self._document
        scene, framed = document.on_show, self.active and not view.enlarged
        if scene and document.in_place and not (view.stale or self.curtain.isVisible()):
            self._build = view.build
        self.dials.present(framed)
        self.waymarks.setVisible(framed)
        verdict = f"Answer {scene.verdict}" if framed and scene and scene.answer else ""
        self.verdict.setText(verdict)
        keep_room(self.verdict, bool(verdict))
        shown = not view.stale and view.build == len(view.slide.builds) - 1
        self.verdict.setVisible(bool(verdict) and shown)
        if framed:
            self._mark_place((view.build + 1) / len(view.slide.builds))
        self._brief()

    def _mark_place(self, share: float) -> None:
        workspace, document = self._window.workspace, self._document
        outline, place = outline_of(workspace.method), lesson_text(workspace.method.name).title
        if scene := document.scene:
            count = len(document.lecture.scenes)
            self.waymarks.present(document.index, count, share)
            about = scene.section or ("" if workspace.scene_view else place)
            place = f"{about}, scene" if about else "Scene"
            place += f" {document.index + 1} of {count}"
        else:
            self.waymarks.present(outline.stops.index(workspace.step), len(outline.stops), share)
            if workspace.step in (steps := outline.steps):
                place += f", step {steps.index(workspace.step) + 1} of {len(steps)}"
        self.place.setText(place)

    def _brief(self) -> None:
        if console := self.screens.console:
            console.follow(self.curtain.isVisible())

    def _excuse(self) -> None:
        """The class must not take the last scene for one that could not be opened."""
        if self.active and (scene := self._document.scene) and not self._document.in_place:
            self._skipping = True
            self.curtain.excuse(name_of(scene))

    def _ask(self, scene: Scene, build: int | None) -> None:
        self._skipping = False
        if not (self.active and scene.question and build is None):
            self.curtain.hide()
            self._follow()
            return
        run, view = self._window.workspace.run, self._window.workspace.scene_view
        with_picture = view.picture is not None if view else INPUT in run.keys
        self.curtain.ask(scene, with_picture)
        self._build = None
        for above in (self.pen, self.spotlight):
            above.raise_()
        if with_picture:
            self._backdrops.submit(
                lambda: run[INPUT].image if view is None or view.picture is None else view.picture,
                lambda pixels: self.curtain.picture.draw("", Picture(pixels)),
            )
        self._follow()
