"""The window that shows the sheet, and runs the main window's detector over the stretch."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from algorithms.boxes.result import RESULT
from algorithms.debugging.over_time import Watched, stretch_of, watch
from algorithms.formats.samples import SAMPLE_VIDEO
from algorithms.formats.video import VIDEO_SUFFIXES, Video
from algorithms.pipeline import Source
from algorithms.pipeline.progress import Progress
from gui.shell.dialogs import choose_file, file_filter
from gui.shell.notice import Notice
from gui.shell.sheet_view import SheetView
from gui.shell.sheets import Sheet
from gui.shell.transport import Transport
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.state.actions import Reply, actions_in
from gui.state.video import ChooseVideo, ShowVideo, Sighting, Stretch, VideoState, WhyInFrame
from gui.tools.video.sheet import video_sheet
from gui.tools.widgets import step_aside, yielding
from gui.views.formula import themed
from gui.views.layout import column, fill, label

_ANY_FRAME = Source(None, "any frame", "")


class VideoTool(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.state = VideoState()
        self.video: Video | None = None
        self.watched: Watched | None = None
        self._opened: Path | None = None
        self._enlarged = ""  # a panel
        self._asked: object = None  # All that decides what is being watched.
        self._opening, self._drawing = workspace.workers.steady(), workspace.workers.steady()
        self._watching = workspace.workers.background()
        self.view, self.transport = SheetView(workspace, self.perform), Transport()
        self.notice, self.formula = Notice(), yielding(label(style="formula"))
        self.formula.setTextFormat(Qt.TextFormat.RichText)
        self.formula.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.hide()
        fill(self, column(self.notice, (self.view, 1), self.formula, self.transport), 8)
        self.transport.sought.connect(self._seek)
        self.view.wants_room.connect(self._enlarge)
        for keys, act in (
            ("Left", partial(self.transport.move_by, -1)),
            ("Right", partial(self.transport.move_by, 1)),
            ("Space", self.transport.toggle),
        ):
            QShortcut(QKeySequence(keys), self, act)
        workspace.run_changed.connect(self._watch)

    def set_state(self, state: VideoState) -> None:
        self.state = state
        if not self.isVisible() or state.file is None:
            return
        if state.file != self._opened:
            self._close()
            self._opened = state.file
            self._opening.submit(partial(Video, state.file), self._adopt, self._fail)
        self._watch()
        self._draw()

    def perform(self, reply: Reply) -> None:
        for action in actions_in(reply):
            match action:
                case ShowVideo(state):
                    self.set_state(state)
                case WhyInFrame(sighting):
                    self._ask(sighting)
                case ChooseVideo():
                    self._choose()

    def showEvent(self, event: QShowEvent) -> None:
        """It takes up the main window's video, unless it is at that place already."""
        state, playing = self.state, self.workspace.video_at
        if playing and not event.spontaneous() and not self._covers(*playing):
            file, number = playing
            state = VideoState(file, replace(state.stretch, first=number), number)
        self.set_state(state if state.file else replace(state, file=SAMPLE_VIDEO))

    def hideEvent(self, event: QHideEvent) -> None:
        self.transport.pause()
        if self._watching.busy:
            self._watching.cancel()
            self._asked = None
        if self.video and not self._drawing.busy:
            self.video.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.video:  # the theme
            self.transport.restyle()
            self._draw()

    @property
    def watching(self) -> bool:
        """Are there frames of the stretch that have not been examined?"""
        return self._watching.busy or self._asked is None

    @property
    def _stretch(self) -> range:
        first, seconds = self.state.stretch.first, self.state.stretch.seconds
        return stretch_of(self.video, first, seconds) if self.video else range(first, first + 1)

    def _covers(self, file: Path, number: int) -> bool:
        return file == self.state.file and (number in self._stretch or self.video is None)

    def _close(self) -> None:
        for channel in (self._opening, self._drawing, self._watching):
            channel.cancel()
        self.video = self.watched = self._asked = None

    def _adopt(self, video: Video) -> None:
        self.video = video
        self.set_state(self.state)

    def _watch(self) -> None:
        workspace, video = self.workspace, self.video
        if video is None or not self.isVisible() or workspace.live:
            return
        run = workspace.run.changed(sources={"picture": _ANY_FRAME})
        asked = run.keys[RESULT] if workspace.can_pin else "", self._stretch
        if asked == self._asked:
            return
        self._asked, self.watched = asked, None
        self._watching.cancel()
        if workspace.can_pin:
            self.notice.hide()
            work = partial(watch, run, video, self._stretch)
            self._watching.submit(work, self._take, self._fail, self._advance)
        else:
            self.notice.present("A lab detects nothing. Choose a detector in the main window.")
        self._draw()

    def _advance(self, progress: Progress) -> None:
        if isinstance(progress.partial, Watched):
            self._take(progress.partial)

    def _take(self, watched: Watched) -> None:
        self.watched = watched
        self._draw()

    def _draw(self) -> None:
        if self.video:
            cutoff = self.workspace.method.cutoff
            unit = cutoff.unit if cutoff else "score"
            compose = partial(video_sheet, self.state, self.video, self.watched, unit)
            self._drawing.submit(compose, partial(self._present, self.state), self._fail)

    def _present(self, state: VideoState, sheet: Sheet) -> None:
        self.view.present(sheet)
        self.formula.setText(themed(sheet.formula))
        self.transport.present(sheet.timeline, state is self.state)

    def _enlarge(self, panel: str) -> None:
        self._enlarged = "" if self._enlarged else panel
        self.view.stage(frozenset(), self._enlarged)
        self._draw()

    def _seek(self, index: int) -> None:
        self.set_state(replace(self.state, frame=self._stretch.start + index))

    def _ask(self, sighting: Sighting) -> None:
        self.transport.pause()
        ask = partial(self.workspace.mark, np.array(sighting.box), ask=True, label=sighting.label)
        self.workspace.frame_wanted.emit(self.state.file, sighting.frame, ask)
        step_aside(self, "the plots")

    def _choose(self) -> None:
        if path := choose_file(self, "Open a video", file_filter("Videos", VIDEO_SUFFIXES)):
            self._opened = None
            self.set_state(VideoState(path, Stretch(0, self.state.stretch.seconds)))

    def _fail(self, error: Exception) -> None:
        self.notice.present(error_text(error), "Open another video…", self._choose)
