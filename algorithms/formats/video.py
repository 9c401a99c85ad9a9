"""Frames from a video file or a camera: upright, RGB and with square pixels."""

import sys
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from algorithms.formats.files import naming
from algorithms.formats.pictures import check_picture_size
from algorithms.pipeline import Array, InputError, checkpoint

if TYPE_CHECKING:
    from av import Packet, VideoFrame
    from av.container import InputContainer
    from av.video import VideoStream

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"}
)
_USUAL_RATE = 25.0
_TRIED = 16  # frames, whose timestamps must be those of the packets
_RETREATS = ((0, 0), (0, 1), (1, 3), (4, 8))  # So many keyframes back: to decode from, and to seek.

Frames = Generator[Array]


class NoCamera(InputError):
    """It could not be opened. On a Mac that is also the answer while the user is being asked."""


class _Packet(NamedTuple):
    stamp: int | None
    size: int
    key: bool
    hidden: bool  # A trimmed file starts with packets that only serve to decode others.


@dataclass(frozen=True)
class _Index:
    packets: list[_Packet]  # in the file's order
    places: dict[int, int]  # of each stamp among those
    stamps: list[int]  # Of each frame, rising, in the stream's time base.
    keyframes: list[int]  # The stamps of those at which decoding can start.


class Video:
    """A file's frames, by their number from 0. Any thread may use it; `close` it afterwards.

    Opening reads every packet's timestamp, without decoding, so frame n is the nth of those at any
    frame rate. A file whose packets do not tell, such as H.264 in AVI, is counted from its start.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as (container, stream):
            rate = float(stream.average_rate or stream.guessed_rate or 0)
            self.rate = rate if 0 < rate <= 1000 else _USUAL_RATE  # frames a second, on average
            self._stretch = stream.sample_aspect_ratio or 1  # A pixel's width over its height.
            tick = float(stream.time_base or 0)
            packets = [
                _Packet(each.pts, each.size, each.is_keyframe, each.is_discard)
                for each in _packets(container, stream)
                if each.size
            ]
        with self._opened() as (container, stream):
            first = [each.pts for each in islice(_decoded(_packets(container, stream)), _TRIED)]
        if not first:
            raise InputError(f"{path}: the video is damaged, or has no frames")
        self._index = _index_of(packets, first) if tick else None
        if self._index:
            self.times = (np.array(self._index.stamps) - self._index.stamps[0]) * tick  # seconds
        else:
            self.times = np.arange(len(packets)) / self.rate
        self._lock = threading.Lock()
        self._reading: Generator[tuple[int, VideoFrame]] | None = None
        self._last: tuple[int, VideoFrame] | None = None

    def __len__(self) -> int:
        return len(self.times)

    def number_at(self, seconds: float) -> int:
        """Give the frame that is on show at a time."""
        return max(int(np.searchsorted(self.times, seconds + 1e-6, "right")) - 1, 0)

    def frames(self, first: int = 0) -> Generator[tuple[int, Array]]:
        """Yield numbers and pixels. As a player does, pass over frames that are damaged."""
        with closing(self._numbered(first)) as frames:
            for number, frame in frames:
                yield number, self._pixels(frame)

    def frame(self, number: int) -> Array:
        """Give one frame, or if it is damaged the next. Going on from the last one is quickest."""
        with self._lock:
            last, reading, self._reading = self._last, self._reading, None
            if not (reading and last and self._is_ahead(last[0], number)):
                if reading:
                    reading.close()
                last, reading = None, self._numbered(number)
            while last is None or last[0] < number:
                if (last := next(reading, None)) is None:
                    raise InputError(
                        f"{self.path}: the video is damaged from frame {number + 1} on"
                    )
            self._last, self._reading = last, reading
            return self._pixels(last[1])

    def close(self) -> None:
        with self._lock:
            if self._reading:
                self._reading.close()
            self._reading = self._last = None

    def _is_ahead(self, here: int, wanted: int) -> bool:
        """Is decoding on from `here` the shortest way?"""
        if wanted < here or self._index is None or wanted >= len(self):
            return wanted >= here
        stamps, keyframes = self._index.stamps, self._index.keyframes
        between = bisect_right(keyframes, stamps[wanted]) - bisect_right(keyframes, stamps[here])
        return wanted == here + 1 or not between

    def _numbered(self, first: int) -> "Generator[tuple[int, VideoFrame]]":
        """Decode from the keyframe before. If that fails, try earlier ones, and then the start."""
        index = self._index
        tries: list[tuple[int, int] | None] = [None]
        if index and 0 < first < len(self):
            keys = index.keyframes
            at = bisect_right(keys, index.stamps[first]) - 1
            tries[:0] = [(keys[at - a], keys[at - b]) for a, b in _RETREATS if at >= b and at > a]
        for seek in tries:
            with self._opened() as (container, stream):
                packets = _packets(container, stream)
                if index and seek:
                    packets = _packets_from(container, stream, index, *seek)
                number, landed = -1, seek is None
                for frame in _decoded(packets):
                    number = _number(frame, index, number + 1)
                    if not landed and number > first:
                        break
                    landed = True
                    if number >= first:
                        yield number, frame
                if landed:
                    return

    def _pixels(self, frame: "VideoFrame") -> Array:
        width = max(round(frame.width * self._stretch), 1)
        check_picture_size(self.path, width, frame.height)
        pixels = frame.to_ndarray(width=width, format="rgb24")
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))

    @contextmanager
    def _opened(self) -> "Iterator[tuple[InputContainer, VideoStream]]":
        import av  # It is slow to import.

        unreadable = f"{self.path}: not a video that we can read, or damaged"
        with naming(self.path):
            self.path.open("rb").close()
        try:
            container = av.open(str(self.path.absolute()), metadata_errors="ignore")
        except av.FFmpegError as error:
            raise InputError(unreadable) from error
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise InputError(unreadable)
            yield container, stream


def as_clock(seconds: float) -> str:
    """Write a time as 1:02.500."""
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes}:{thousandths / 1000:06.3f}"


def read_clock(text: str) -> float:
    """Give the seconds of 62.5, 1:02.5 or 0:01:02.5."""
    parts = text.strip().removesuffix("s").strip().replace(",", ".").split(":")
    if len(parts) > 3 or not all(each.replace(".", "", 1).isdecimal() for each in parts):
        raise InputError(f"a time is written as 62.5 or 1:02.5, not '{text}'")
    return float(sum(float(each) * 60**power for power, each in enumerate(reversed(parts))))


def _packets(container: "InputContainer", stream: "VideoStream") -> "Iterator[Packet[VideoStream]]":
    """They end where the file is cut off."""
    from av import FFmpegError

    with suppress(FFmpegError):
        for packet in container.demux(stream):
            checkpoint()
            yield packet


def _packets_from(
    container: "InputContainer", stream: "VideoStream", index: _Index, start: int, aim: int
) -> "Iterator[Packet[VideoStream]]":
    """Seek to `aim`, and yield from the keyframe at `start` on; or nothing, if it lands too late.

    After a seek, MPEG's packets may be cut or stamped otherwise, so the index says which is which.
    """
    from av import FFmpegError

    with suppress(FFmpegError):
        container.seek(aim, stream=stream)
    place = index.places[start]
    known, found = iter(index.packets[place:]), False
    for packet in _packets(container, stream):
        if not found and packet.is_keyframe and packet.pts is not None and packet.pts >= start:
            if (packet.pts, packet.size) != index.packets[place][:2]:
                return
            found = True
        if found:
            if packet.size and (same := next(known, None)):
                packet.pts = same.stamp
            yield packet


def _decoded(packets: "Iterator[Packet[VideoStream]]") -> "Iterator[VideoFrame]":
    from av import FFmpegError

    for packet in packets:
        with suppress(FFmpegError):
            yield from packet.decode()


def _index_of(packets: list[_Packet], first: list[int | None]) -> _Index | None:
    """Give None unless the packets' stamps are those of the `first` frames that were decoded."""
    places = {each.stamp: at for at, each in enumerate(packets) if each.stamp is not None}
    if first[0] is None or len(places) < len(packets):
        return None
    stamps = sorted(x for x, at in places.items() if x >= first[0] and not packets[at].hidden)
    if stamps[: len(first)] != first:
        return None
    return _Index(packets, places, stamps, sorted(x for x, at in places.items() if packets[at].key))


def _number(frame: "VideoFrame", index: _Index | None, following: int) -> int:
    if index is None or frame.pts is None:
        return following
    return max(min(bisect_left(index.stamps, frame.pts), len(index.stamps) - 1), following)


class Footage:
    """A file starts again at its end. A number is a camera, which is on from `read` to `close`."""

    def __init__(self, source: Path | int) -> None:
        self.source = source
        self.is_camera = isinstance(source, int)
        self.name = source.name if isinstance(source, Path) else f"Camera {source + 1}"
        self.number = 0  # of the last frame read, from 1
        self.video: Video | None = None  # Once a frame of a file has been read.
        self._filming: Frames | None = None

    def read(self, number: int | None = None) -> Array:
        """Give the next frame or, of a file, the one with this number from 0."""
        if isinstance(self.source, int):
            if self._filming is None or (frame := next(self._filming, None)) is None:
                self._filming = self._filmed(self.source)
                frame = next(self._filming)
            self.number += 1
            return frame
        video = self.video = self.video or Video(self.source)
        wanted = self.number % len(video) if number is None else min(number, len(video) - 1)
        try:
            frame = video.frame(wanted)
        except InputError:
            if number is not None or not wanted:
                raise
            wanted, frame = 0, video.frame(0)  # Its end is damaged.
        self.number = wanted + 1
        return frame

    def close(self) -> None:
        for each in (self._filming, self.video):
            if each is not None:
                each.close()

    def _filmed(self, camera: int) -> Frames:
        capture = cv2.VideoCapture(camera)
        try:
            if not capture.isOpened():
                problem = "No camera was found, or it is in use, or detscope may not use it."
                if sys.platform == "darwin":
                    problem += " See System Settings > Privacy & Security > Camera."
                raise NoCamera(problem)
            while True:
                delivered, frame = capture.read()
                if not delivered:
                    raise InputError(
                        f"{self.name} has stopped sending pictures. Is it still plugged in?"
                    )
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        finally:
            capture.release()
