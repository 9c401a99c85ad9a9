"""A stretch of video as a sheet: one frame, and two plots against time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.debugging.over_time import Track, Watched, follow, stretch_of
from algorithms.formats.video import Video, as_clock
from algorithms.pipeline import Array
from gui.lessons.shared.marks import detection_boxes, score_text, tally
from gui.shell.sheets import (
    Button,
    Canvas,
    Column,
    Memo,
    Options,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    on_box,
)
from gui.state.actions import Reply
from gui.state.selection import Point
from gui.state.video import ChooseVideo, ShowVideo, Sighting, Stretch, VideoState, WhyInFrame
from gui.views import Axis, Boxes, Curve, Layer, Picture, Points, Rule, plural, tint

_LENGTHS = {"2": "2 s", "10": "10 s", "60": "1 min", "300": "5 min"}
_NEAR = 0.012  # of the plot's width: a click this near a flicker is on it
_TRIED = 4  # objects, for the one to open on
_tracks = Memo[tuple[Watched, Track]](_TRIED)  # With the first, whose id is in the key.


def video_sheet(state: VideoState, video: Video, watched: Watched | None, unit: str) -> Sheet:
    """On a worker. `watched` may cover only the start of the stretch. `unit` names its scores."""
    view = _View(state, video, watched if watched and len(watched) else None, unit)
    stretch, frame = view.stretch, view.frame
    timeline = Timeline(
        frame - stretch.start,
        len(stretch),
        "frame",
        lambda index: view.show(frame=stretch.start + index),
        rate=video.rate,
        first=stretch.start + 1,
    )
    plots = Column((view.counts(), 2), (view.scores(), 3), view.flicker_buttons())
    layout = Column(view.controls(), (Row((view.picture(), 6), (plots, 5)), 1))
    return Sheet(layout, view.formula(), timeline)


@dataclass(frozen=True)
class _View:
    state: VideoState
    video: Video
    watched: Watched | None
    unit: str

    @cached_property
    def stretch(self) -> range:
        return stretch_of(self.video, self.state.stretch.first, self.state.stretch.seconds)

    @property
    def frame(self) -> int:
        return min(max(self.state.frame, self.stretch.start), self.stretch.stop - 1)

    @cached_property
    def row(self) -> int | None:
        return self.watched.row_of(self.frame) if self.watched else None

    @cached_property
    def followed(self) -> Sighting | None:
        watched, chosen = self.watched, self.state.followed
        if watched is None:
            return None
        if chosen and chosen.frame in self.stretch:
            return chosen if watched.row_of(chosen.frame) is not None else None
        first = next((row for row, found in enumerate(watched.found) if len(found)), None)
        if first is None:
            return None
        found, number = watched.found[first][:_TRIED], watched.numbers[first]
        tried = [_sighting(number, *each) for each in zip(found.boxes, found.labels, strict=True)]
        return max(tried, key=lambda each: len(_track(watched, each).flickers))

    @cached_property
    def track(self) -> Track | None:
        return _track(self.watched, self.followed) if self.watched and self.followed else None

    @property
    def in_view(self) -> bool:
        """Is the followed object in this frame, found or not?"""
        track, row = self.track, self.row
        return track is not None and row is not None and not np.isnan(track.boxes[row, 0])

    def show(self, **changes: object) -> Reply:
        return ShowVideo(replace(self.state, **changes))  # type: ignore[arg-type]

    def ask(self, row: int) -> Reply:
        assert self.watched and self.track and self.followed
        there = _sighting(self.watched.numbers[row], self.track.boxes[row], self.followed.label)
        return self.show(frame=there.frame), WhyInFrame(there)

    def controls(self) -> Row:
        first, seconds, video = self.stretch.start, self.state.stretch.seconds, self.video
        start = Slider(
            "start",
            "Start at",
            first,
            len(video),
            lambda number: self.show(stretch=Stretch(number, seconds), frame=number),
            f"{as_clock(video.times[first])} of {as_clock(video.times[-1])}",
        )
        length = Options(
            "length",
            "Length",
            _LENGTHS,
            min(_LENGTHS, key=lambda option: abs(float(option) - seconds)),
            lambda option: self.show(stretch=Stretch(first, float(option))),
        )
        return Row(Button("open", "Open video…", ChooseVideo()), (start, 1), length)

    def picture(self) -> Canvas:
        frame, row, track = self.frame, self.row, self.track
        picture, name = Picture(self.video.frame(frame)), self.video.path.name
        if self.watched is None or row is None:
            return Canvas("frame", f"{name}: not examined yet", picture)
        found = self.watched.found[row]
        layers: list[Layer] = [detection_boxes(found)]
        if track and self.in_view:
            words = [] if track.found[row] else ["missed"]
            role = "current" if track.found[row] else "rejected"
            layers.append(Boxes(track.boxes[row], role, labels=words, width=3.5, name="followed"))

        def choose(index: int) -> Reply:
            return self.show(followed=_sighting(frame, found.boxes[index], found.labels[index]))

        caption = f"{name}: {tally(found)}. Click one to follow it"
        return Canvas("frame", caption, picture, *layers, click=on_box(found.boxes, choose))

    def counts(self) -> Plot:
        watched = self.watched
        counts = np.array([len(each) for each in watched.found] if watched else [], int)
        done = (
            ""
            if len(counts) >= len(self.stretch)
            else f" ({len(counts)} of {len(self.stretch)} done)"
        )
        times = watched.times if watched else np.zeros(0)
        return Plot(
            "counts",
            f"Detections in each frame{done}",
            Curve(np.r_[times.repeat(2)[1:], times[-1:]], counts.repeat(2)),
            self._now(),
            x=self._time_axis(""),
            y=Axis("count", (0, max(counts.max(initial=0), 1) * 1.12), whole=True),
            pick=self._seek,
        )

    def scores(self) -> Plot:
        watched, track, x = self.watched, self.track, self._time_axis("time, in seconds")
        if watched is None or track is None or self.followed is None:
            caption = "No object to follow yet"
            return Plot("scores", caption, self._now(), x=x, y=Axis(self.unit), click=self._seek)
        limit = [] if watched.threshold is None else [watched.threshold]
        values = np.r_[track.scores[np.isfinite(track.scores)], limit]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        room = (high - low) or 1
        floor, times, flickers = low - 0.12 * room, watched.times, track.flickers
        weak = flickers[np.isfinite(track.scores[flickers])]
        boxless = np.setdiff1d(flickers, weak)
        size = 8 if len(self.stretch) <= 150 else 5
        layers: list[Layer] = [
            Curve(times, track.scores, "neutral", width=1.5),
            *(Rule(y=each, role="neutral", label="threshold") for each in limit),
            self._now(),
            Points(np.c_[times, track.scores][track.found], "kept", size=size, name="found"),
            Points(
                np.c_[times, track.scores][weak],
                "rejected",
                size=10,
                shape="square",
                name="too weak",
            ),
            Points(
                np.c_[times, np.full(len(times), floor)][boxless],
                "rejected",
                size=10,
                shape="cross",
                name="no box",
            ),
        ]
        caption = f"The followed {self.followed.label} does not flicker"
        if len(flickers):
            missed = plural(len(flickers), "frame")
            caption = f"The followed {self.followed.label} is missed in {missed}. Click one"
        y = Axis(self.unit, (floor - 0.08 * room, high + 0.1 * room))
        return Plot("scores", caption, *layers, x=x, y=y, click=self._ask_near)

    def flicker_buttons(self) -> Row:
        numbers: list[int] = []
        if self.watched and self.track:
            numbers = self.watched.numbers[self.track.flickers].tolist()
        before, after = (
            [n for n in numbers if n < self.frame],
            [n for n in numbers if n > self.frame],
        )
        track, row = self.track, self.row

        def to(name: str, text: str, frames: list[int]) -> Button:
            reply = self.show(frame=frames[0]) if frames else None
            return Button(name, text, reply, enabled=bool(frames))

        found = track is not None and row is not None and track.found[row]
        why = self.ask(row) if row is not None and self.in_view else None
        return Row(
            to("previous", "Previous flicker", before[::-1]),
            to("next", "Next flicker", after),
            None,
            Button("why", "Why here?" if found else "Why not here?", why, enabled=why is not None),
        )

    def formula(self) -> str:
        when = f"{as_clock(self.video.times[self.frame])}, frame {self.frame + 1:,}"
        watched, track, row = self.watched, self.track, self.row
        if watched is None or track is None or row is None:
            return when
        if not self.in_view:
            return f"{when}: the followed object is not in view"
        if np.isnan(score := track.scores[row]):
            return f"{when}: {tint('missed', 'rejected')}, and no weaker box is on it either"
        role, word, sign = (
            ("kept", "found", "≥") if track.found[row] else ("rejected", "missed", "&lt;")
        )
        limit = "" if watched.threshold is None else f" {sign} {score_text(watched.threshold)}"
        return (
            f"{when}: {tint(word, role)}, with {self.unit} {tint(score_text(score), role)}{limit}"
        )

    def _now(self) -> Rule:
        return Rule(x=float(self.video.times[self.frame]), dashed=False)

    def _time_axis(self, label: str) -> Axis:
        start, end = self.video.times[[self.stretch.start, self.stretch.stop - 1]]
        margin = max((end - start) * 0.015, 0.5 / self.video.rate)
        return Axis(label, (start - margin, end + margin))

    def _seek(self, point: Point) -> Reply:
        times = self.video.times[self.stretch.start : self.stretch.stop]
        return self.show(frame=self.stretch.start + int(np.abs(times - point[0]).argmin()))

    def _ask_near(self, point: Point) -> Reply:
        assert self.watched and self.track
        flickers, span = self.track.flickers, self._time_axis("").range
        gaps = np.abs(self.watched.times[flickers] - point[0])
        if span and gaps.min(initial=np.inf) <= _NEAR * (span[1] - span[0]):
            return self.ask(int(flickers[gaps.argmin()]))
        return self._seek(point)


def _track(watched: Watched, seen: Sighting) -> Track:
    def work() -> tuple[Watched, Track]:
        row = watched.row_of(seen.frame)
        assert row is not None
        return watched, follow(watched, row, np.array(seen.box), seen.label)

    return _tracks.get((id(watched), seen), work)[1]


def _sighting(frame: int, box: Array, label: str) -> Sighting:
    x0, y0, x1, y1 = box.tolist()
    return Sighting(int(frame), (x0, y0, x1, y1), str(label))
