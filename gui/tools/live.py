"""Any step on the frames of a camera or a file, which can also be scrubbed.

While frames are live, the view finishes its frame, then takes the latest and no other.
"""

import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from algorithms.formats.samples import SAMPLE_VIDEO
from algorithms.formats.video import Footage, NoCamera, Video, as_clock, read_clock
from algorithms.pipeline import Array, Cancelled, InputError, Monitor, Source
from gui.shell.keys import key_name
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.shell.workers import error_text
from gui.shell.workspace import Workspace
from gui.state.picture import OpenPicture
from gui.state.tools import LiveState
from gui.tools.int8_offer import Int8Offer
from gui.tools.widgets import yielding
from gui.views.controls import slider
from gui.views.layout import button, control, fill, label, row
from gui.views.theme import theme

_RATE_OVER = 20  # frames
# On a Mac, the first attempt to open the camera asks the user, and fails without waiting.
PERMISSION_WAIT = 30.0 if sys.platform == "darwin" else 0.0  # seconds
_RETRY = 0.5  # seconds


class _Reader(QObject):
    """Reads at the footage's own pace on a thread, and holds only the newest frame."""

    arrived = Signal()
    waiting = Signal()
    failed = Signal(str)

    def __init__(self, footage: Footage, parent: QObject) -> None:
        super().__init__(parent)
        self.footage = footage
        self.newest: deque[tuple[int, Array]] = deque(maxlen=1)
        self._halt = threading.Event()
        self._thread: threading.Thread | None = None

    def run(self, *, one_frame: bool = False) -> None:
        self.halt()
        self._halt.clear()
        self._thread = threading.Thread(target=self._read, args=(one_frame,), daemon=True)
        self._thread.start()

    def halt(self) -> None:
        self._halt.set()
        if self._thread:
            self._thread.join()

    def _read(self, one_frame: bool) -> None:  # reader thread
        footage, due = self.footage, time.monotonic()
        patience = due + PERMISSION_WAIT
        try:
            while not self._halt.wait(0 if footage.is_camera else due - time.monotonic()):
                try:
                    with Monitor(
                        cancelled=self._halt
                    ).watching():  # Opening a long file takes time.
                        frame = footage.read()
                except Cancelled:
                    break
                except NoCamera:
                    if time.monotonic() >= patience:
                        raise
                    self.waiting.emit()
                    self._halt.wait(_RETRY)
                    continue
                self.newest.append((footage.number, frame))
                self.arrived.emit()
                due = max(
                    due + 1 / (footage.video.rate if footage.video else 1000),
                    time.monotonic() - 0.5,
                )
                if one_frame:
                    break
        except InputError as error:
            self.failed.emit(str(error))
        finally:
            if footage.is_camera:  # It is off whenever no frames are being shown.
                footage.close()


class LiveBar(QWidget):
    wants_plots = Signal()

    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.state = LiveState()
        self.shown = 0  # frames
        self._reader: _Reader | None = None
        self._mark = ""  # starts the key of each of this footage's frames
        self._times: deque[float] = deque(maxlen=_RATE_OVER)
        self._seeking = workspace.workers.steady()
        self._aim = 0  # The frame of a file that is on show, or on its way.
        self._then: Callable[[], None] | None = None  # once that is on show
        self.status = label(style="caption")
        self.pause = button(
            "Freeze", self.toggle, f"Hold this frame, to examine it ({key_name('Ctrl+F')})"
        )
        self.previous = button("−1", partial(self._step, -1), "Previous frame")
        self.next = button("+1", partial(self._step, 1), "Next frame")
        for each in (self.previous, self.next):
            each.setAccessibleName(each.toolTip())
        self.scrubber = slider("Frame of the video")
        self.scrubber.valueChanged.connect(self.seek)
        self.clock = control(QLineEdit(maxLength=14), "Time in the video", tab_only=False)
        self.clock.setToolTip("Type a time, such as 62.5 or 1:02.5")
        self.clock.returnPressed.connect(self._seek_typed)
        self.plots = button("Over time…", self._plot, "Plot detections, and follow one object")
        self._scrubbing = row(self.plots, self.clock, (self.scrubber, 1))
        self.int8 = Int8Offer(workspace, self)
        buttons = self.int8.button, self.previous, self.next, self.pause, button("Stop", self.stop)
        fill(self, row((yielding(self.status), 2), (self._scrubbing, 3), *buttons))
        self.hide()
        view.settled.connect(self._take)
        workspace.picture_changed.connect(self._stop_if_left)
        workspace.run_changed.connect(self._offer_int8)
        workspace.frame_wanted.connect(self.show_frame)

    def set_state(self, state: LiveState) -> None:
        self.stop()
        if state.video and state.frozen:
            self.show_frame(state.video, state.frame)
        elif state.video:
            self.start(state.video)

    def play_sample(self) -> None:
        """The clip is of distant people, so a model that knows none gives way to one that does."""
        model = self.workspace.run.sources.get("model")
        if model is None or "person" in getattr(model.value, "labels", ()):
            self.start(SAMPLE_VIDEO)
        else:
            self.workspace.open(method="hog", step="result", then=lambda: self.start(SAMPLE_VIDEO))

    def start(self, source: Path | int) -> None:
        """A number is a camera. Nothing else ever switches one on."""
        self._open(source)
        self.toggle()

    def show_frame(self, file: Path, number: int, then: Callable[[], None] | None = None) -> None:
        """Freeze on one frame of a file, counted from 0."""
        if self.state.video != file:
            self._open(file)
        self.seek(number)
        self._then = then

    def seek(self, number: int) -> None:
        if not (reader := self._reader):
            return
        if not self.state.frozen:
            self.freeze()
        footage = reader.footage
        self._aim = min(max(number, 0), len(footage.video) - 1 if footage.video else number)
        self.state, self._then = replace(self.state, frame=self._aim), None

        def read(wanted: int) -> tuple[int, Array]:  # worker thread
            pixels = footage.read(wanted)
            return footage.number, pixels

        def arrive(frame: tuple[int, Array]) -> None:
            reader.newest.append(frame)
            self._take()

        self._seeking.submit(partial(read, self._aim), arrive, self._refuse)

    def toggle(self) -> None:
        if self.workspace.live:
            self.freeze()
        elif self._reader:
            self._seeking.cancel()
            self._times.clear()
            self._set_live(True)
            self._reader.run()

    def freeze(self) -> None:
        if reader := self._reader:
            reader.halt()
            reader.newest.clear()
            if reader.footage.video and self.shown:  # It has read on, past what is on show.
                reader.footage.number = self._aim + 1
            self._set_live(False)
            self.status.setText(f"{reader.footage.name}: frozen")
            self._view.refresh(force=True)

    def stop(self) -> None:
        """The last frame stays, as an ordinary picture."""
        if reader := self._reader:
            self._seeking.cancel()
            self.freeze()
            self.int8.stop()
            reader.footage.close()
            reader.deleteLater()
            self._reader, self.state, self.workspace.video_at = None, LiveState(), None
        self.hide()

    def _open(self, source: Path | int) -> None:
        self.stop()
        self.state = LiveState(source if isinstance(source, Path) else None)
        self._reader = _Reader(Footage(source), self)
        self._reader.arrived.connect(self._take)
        self._reader.waiting.connect(self._explain_wait)
        self._reader.failed.connect(self._fail)
        self._mark, self.shown, self._aim, self._then = uuid.uuid4().hex, 0, 0, None
        self.status.setText(f"Opening {self._reader.footage.name}…")
        self.clock.setFixedWidth(theme.em(6.4))
        self._scrubbing.setVisible(self.state.video is not None)
        self._scrubbing.setEnabled(False)
        self.show()

    def _set_live(self, live: bool) -> None:
        self.state = replace(self.state, frozen=not live, frame=0 if live else self._aim)
        self.workspace.set_live(live)
        self.pause.setText("Freeze" if live else "Resume")
        self.previous.setVisible(self.state.video is not None)
        self.next.setVisible(not live or self.state.video is not None)

    def _step(self, by: int) -> None:
        if self.state.video:
            self.seek(self._aim + by)
        elif self._reader:
            self._reader.run(one_frame=True)

    def _seek_typed(self) -> None:
        self.clock.clearFocus()
        if self._reader and (video := self._reader.footage.video):
            try:
                self.seek(video.number_at(read_clock(self.clock.text())))
            except InputError as error:
                self.workspace.message.emit(str(error))

    def _plot(self) -> None:
        self.freeze()
        self.wants_plots.emit()

    def _take(self) -> None:
        workspace = self.workspace
        if not (self._reader and self._reader.newest):
            return
        if workspace.live and self.shown and (self._view.stale or self.int8.holds_frames()):
            return
        (number, pixels), footage = self._reader.newest.pop(), self._reader.footage
        frame = Source(pixels, f"{self._mark} {number}", f"{footage.name}, frame {number}")
        if footage.video:
            self._place(footage.video, number - 1)
        if self.shown:
            workspace.show_frame(frame)
        else:
            run = workspace.run.changed(sources={"picture": frame})
            workspace.adopt(
                Request(),
                Opened(workspace.lesson, OpenPicture(frame, None, True), run, workspace.step),
            )
        self.shown += 1
        self._times.append(time.monotonic())
        if workspace.live and (span := self._times[-1] - self._times[0]) > 0:
            rate = (len(self._times) - 1) / span
            self.status.setText(f"{footage.name}: {rate:.1f} frames a second")
        if self._then and number - 1 == self._aim:
            then, self._then = self._then, None
            then()

    def _place(self, video: Video, number: int) -> None:
        self.workspace.video_at = video.path, number
        self._aim = number if self.workspace.live else min(self._aim, len(video) - 1)
        self._scrubbing.setEnabled(True)
        with QSignalBlocker(self.scrubber):
            self.scrubber.setRange(0, len(video) - 1)
            if not self.scrubber.isSliderDown():
                self.scrubber.setValue(self._aim)
        if not self.clock.hasFocus():
            self.clock.setText(as_clock(video.times[number]))

    def _offer_int8(self) -> None:
        if self._reader and self.shown:
            self.int8.refresh()

    def _stop_if_left(self) -> None:
        if not self.workspace.picture.source.key.startswith(self._mark):
            self.stop()

    def _explain_wait(self) -> None:
        if self.workspace.live:
            self.status.setText("Waiting for the camera. If you are asked, allow its use.")

    def _refuse(self, error: Exception) -> None:
        """One damaged frame does not close the video."""
        if not self.shown:
            self.stop()
        self.workspace.message.emit(error_text(error))

    def _fail(self, message: str) -> None:
        self.stop()
        self.workspace.message.emit(message)
