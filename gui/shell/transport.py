"""One bar plays every step, as a story of a few beats. It skips beats rather than lag."""

import math
import time
from bisect import bisect_right
from dataclasses import replace

from PySide6.QtCore import QPointF, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import QComboBox, QWidget

from gui.shell.sheets import Timeline
from gui.views.controls import slider
from gui.views.layout import Readout, button, control, fill, row
from gui.views.theme import theme

_SPEEDS = (0.25, 0.5, 1, 2, 4, 16, 64)
_STEP_GLIDE, _BEAT_GLIDE = 0.15, 0.5  # seconds, at most
_SHAPES = {  # Polygons in a 16x16 square.
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [[(3, 2), (7, 2), (7, 14), (3, 14)], [(9, 2), (13, 2), (13, 14), (9, 14)]],
    "forward": [[(3, 3), (11, 8), (3, 13)], [(11, 3), (13, 3), (13, 13), (11, 13)]],
    "back": [[(13, 3), (5, 8), (13, 13)], [(3, 3), (5, 3), (5, 13), (3, 13)]],
}


class Transport(QWidget):
    sought = Signal(int, float)  # The frame, and the seconds in which things should glide there.

    def __init__(self) -> None:
        super().__init__()
        self.timeline: Timeline | None = None
        self.index = 0  # Where the playhead was last sent; the page may be a frame behind.
        self._story, self._pace = [0], 1.0  # As they were when playback began.
        self._position, self._ticked = 0.0, 0.0  # in beats, and in seconds
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._tick)
        self.back = button("", lambda: self.move_by(-1), "Back (Left arrow)")
        self.play = button("", self.toggle, "Play or pause (Space)")
        self.forward = button("", lambda: self.move_by(1), "Forward (Right arrow)")
        for widget in (self.back, self.play, self.forward):
            widget.setAccessibleName(widget.toolTip())
        self.scrubber = slider("Playhead")
        self.scrubber.valueChanged.connect(self.seek)
        self.scrubber.sliderPressed.connect(self.pause)
        self.place = Readout()
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = control(QComboBox(), "Speed")
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.loop = button("Loop", lambda: None, "Start again at the end")
        self.loop.setCheckable(True)
        controls = (self.back, self.play, self.forward, (self.scrubber, 1))
        fill(self, row(*controls, self.place, self.speed, self.loop))
        self.restyle()
        self.present(None)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def present(self, timeline: Timeline | None, current: bool = True) -> None:
        """`current` is false while a later frame than this one is on its way."""
        if timeline:  # Its own `seek` holds on to a run.
            timeline = replace(timeline, seek=_nowhere) if timeline.count else None
        self.timeline = timeline
        self.setEnabled(timeline is not None)
        if timeline is None:
            self.pause()
            timeline = Timeline(0, 1, "", _nowhere)
        elif self.playing and current and timeline.index != self.index:
            self._position = self._beat_of(timeline.index)  # The user picked another place.
        if current:
            self.index = timeline.index
        with QSignalBlocker(self.scrubber):
            self.scrubber.setRange(0, timeline.count - 1)
            self.scrubber.setValue(self.index)
        now, last = timeline.index + timeline.first, timeline.count - 1 + timeline.first
        text = f"{timeline.noun} {now:,} of {last:,}"
        widest = f"{timeline.noun} {timeline.count:,} of {timeline.count:,} "
        self.place.present(text if self.timeline else "nothing to play", widest)

    def seek(self, index: int, glide: float = 0.0) -> None:
        if self.timeline:
            self.index = min(max(index, 0), self.timeline.count - 1)
            self.sought.emit(self.index, glide)

    def move_by(self, frames: int = 0, rows: int = 0) -> None:
        self.pause()
        if self.timeline:
            self.seek(self.index + frames + rows * (self.timeline.row or 1), _STEP_GLIDE)

    def toggle(self) -> None:
        if self.playing or not self.timeline:
            self.pause()
            return
        self._story, self._pace = self.timeline.story, self.timeline.pace
        if self.index >= self._story[-1] or self.index not in self._story:
            self.seek(self._story[0], _BEAT_GLIDE)
        self._position, self._ticked = self._beat_of(self.index), time.monotonic()
        self._timer.start()
        self.restyle()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.restyle()

    def restyle(self) -> None:
        for each in (self.back, self.play, self.forward):
            each.setIconSize(QSize(1, 1) * max(16, theme.em(1)))
        self.back.setIcon(_icon("back"))
        self.forward.setIcon(_icon("forward"))
        self.play.setIcon(_icon("pause" if self.playing else "play"))

    def _tick(self) -> None:
        now, before = time.monotonic(), math.floor(self._position)
        pace, last = self._pace * _SPEEDS[self.speed.currentIndex()], len(self._story) - 1
        self._position += (now - self._ticked) * pace
        self._ticked = now
        if self.loop.isChecked():
            self._position %= last + 1
        elif self._position >= last:
            self.pause()
        if (beat := min(math.floor(self._position), last)) != before:
            self.seek(self._story[beat], min(_BEAT_GLIDE, 0.6 / pace))

    def _beat_of(self, frame: int) -> int:
        return bisect_right(self._story, frame) - 1


def _nowhere(index: int) -> None:
    pass


def _icon(shape: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.scale(4, 4)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.ink("text")))
        for polygon in _SHAPES[shape]:
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in polygon]))
    return QIcon(pixmap)
