"""Any step on live frames. The view finishes its frame, then takes the latest and no other."""

import sys
import threading
import time
import uuid
from collections import deque
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from algorithms.formats.samples import SAMPLE_VIDEO
from algorithms.formats.video import Footage, NoCamera
from algorithms.pipeline import Array, InputError, Source
from gui.shell.keys import key_name
from gui.shell.lesson_view import LessonView
from gui.shell.opening import Opened, Request
from gui.shell.workspace import Workspace
from gui.state.picture import OpenPicture
from gui.state.tools import LiveState
from gui.views.layout import button, fill, label, row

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
                    frame = footage.read()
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
    def __init__(self, workspace: Workspace, view: LessonView) -> None:
        super().__init__()
        self.workspace, self._view = workspace, view
        self.state = LiveState()
        self.shown = 0  # frames
        self._reader: _Reader | None = None
        self._mark = ""  # starts the key of each of this footage's frames
        self._times: deque[float] = deque(maxlen=_RATE_OVER)
        self.status = label(style="caption")
        self.pause = button(
            "Freeze", self.toggle, f"Hold this frame, to examine it ({key_name('Ctrl+F')})"
        )
        self.next = button("Next frame", self._one_frame)
        fill(self, row((self.status, 1), self.next, self.pause, button("Stop", self.stop)))
        self.hide()
        view.settled.connect(self._take)
        workspace.picture_changed.connect(self._stop_if_left)

    def set_state(self, state: LiveState) -> None:
        """A video starts from its first frame."""
        self.stop()
        if state.video:
            self.start(state.video)
            if state.frozen:
                self.freeze()
                self._one_frame()

    def play_sample(self) -> None:
        """The clip is of distant people, so a model that knows none gives way to one that does."""
        model = self.workspace.run.sources.get("model")
        if model is None or "person" in getattr(model.value, "labels", ()):
            self.start(SAMPLE_VIDEO)
        else:
            self.workspace.open(method="hog", step="result", then=lambda: self.start(SAMPLE_VIDEO))

    def start(self, source: Path | int) -> None:
        """A number is a camera. Nothing else ever switches one on."""
        self.stop()
        self.state = LiveState(source if isinstance(source, Path) else None)
        self._reader = _Reader(Footage(source), self)
        self._reader.arrived.connect(self._take)
        self._reader.waiting.connect(self._explain_wait)
        self._reader.failed.connect(self._fail)
        self._mark, self.shown = uuid.uuid4().hex, 0
        self.status.setText(f"Opening {self._reader.footage.name}…")
        self.show()
        self.toggle()

    def toggle(self) -> None:
        if self.workspace.live:
            self.freeze()
        elif self._reader:
            self._times.clear()
            self._set_live(True)
            self._reader.run()

    def freeze(self) -> None:
        if self._reader:
            self._reader.halt()
            self._reader.newest.clear()
            self._set_live(False)
            self.status.setText(f"{self._reader.footage.name}: frozen")
            self._view.refresh(force=True)

    def stop(self) -> None:
        """The last frame stays, as an ordinary picture."""
        if reader := self._reader:
            self.freeze()
            reader.footage.close()
            reader.deleteLater()
            self._reader, self.state = None, LiveState()
        self.hide()

    def _set_live(self, live: bool) -> None:
        self.state = replace(self.state, frozen=not live)
        self.workspace.set_live(live)
        self.pause.setText("Freeze" if live else "Resume")
        self.next.setVisible(not live)

    def _one_frame(self) -> None:
        if self._reader:
            self._reader.run(one_frame=True)

    def _take(self) -> None:
        workspace = self.workspace
        if not (self._reader and self._reader.newest) or (self.shown and self._view.stale):
            return
        (number, pixels), name = self._reader.newest.pop(), self._reader.footage.name
        frame = Source(pixels, f"{self._mark} {self.shown}", f"{name}, frame {number}")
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
            self.status.setText(f"{name}: {(len(self._times) - 1) / span:.1f} frames a second")

    def _stop_if_left(self) -> None:
        if not self.workspace.picture.source.key.startswith(self._mark):
            self.stop()

    def _explain_wait(self) -> None:
        if self.workspace.live:
            self.status.setText("Waiting for the camera. If you are asked, allow its use.")

    def _fail(self, message: str) -> None:
        self.stop()
        self.workspace.message.emit(message)
