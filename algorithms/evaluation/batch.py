"""A method on many pictures and videos. Reading, computing and the caller's writing overlap."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.formats.pictures import pictures_in, read_picture
from algorithms.formats.video import VIDEO_SUFFIXES, Video
from algorithms.pipeline import Array, Cache, InputError, Monitor, Run, Settings, Source
from algorithms.pipeline.picture import INPUT

# Each run spreads its heavy steps over the cores. A second fills the gaps between those.
_AT_ONCE = 2


@dataclass(frozen=True)
class Place:
    file: str  # As the user gave it.
    frame: int | None = None  # Of a video, from 0.
    time: float = 0  # seconds
    rate: float = 0  # frames a second

    def __str__(self) -> str:
        return self.file if self.frame is None else f"{self.file}, frame {self.frame}"


@dataclass(frozen=True)
class Detected:
    place: Place
    pixels: Array
    detections: Detections  # in pixels of the file
    others: Detections  # With the other settings, or else the same.
    note: str
    shrunk: bool  # by max_side


@dataclass(frozen=True)
class Failed:
    place: Place
    message: str  # It names the file.


def detect_in(
    blank: Run, files: Iterable[str], other_settings: Settings | None = None
) -> Generator[Detected | Failed]:
    """Yield what `blank` finds in each picture and frame, in order. Close it to stop early."""
    blank, monitor = blank.changed(), Monitor()
    blank.cache = Cache(0)

    def detect(place: Place, reading: Future[Array]) -> Detected | Failed:
        try:
            pixels = reading.result()
        except InputError as error:
            return Failed(place, str(error))
        try:
            with monitor.watching():
                return _detected(blank, place, pixels, other_settings)
        except InputError as error:
            return Failed(place, f"{place.file}: {error}")

    at_once = 1 if blank.method.open_classes else _AT_ONCE  # A user's function may keep a state.
    started: deque[Future[Detected | Failed]] = deque()
    with (
        ThreadPoolExecutor(at_once) as readers,
        ThreadPoolExecutor(at_once) as detectors,
        closing(_readings(files)) as readings,
    ):
        try:
            for place, read in readings:
                started.append(detectors.submit(detect, place, readers.submit(read)))
                if len(started) > at_once + 1:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            monitor.cancelled.set()


def _detected(blank: Run, place: Place, pixels: Array, other_settings: Settings | None) -> Detected:
    path = Path(place.file)
    picture = Source(pixels, str(place), path.name, path if place.frame is None else None)
    run = blank.changed(sources={"picture": picture})  # Nothing is cached, so it needs no digest.
    found = run[RESULT].detections
    others = run.changed(other_settings)[RESULT].detections if other_settings else found
    return Detected(place, pixels, found, others, run.note(), run[INPUT].shrunk)


def _readings(files: Iterable[str]) -> Generator[tuple[Place, Callable[[], Array]]]:
    for file in files:
        if Path(file).suffix.lower() in VIDEO_SUFFIXES:
            yield from _frames(file)
        elif os.path.isdir(file):  # noqa: PTH112 - Path's may raise.
            yield Place(file), partial(_refuse_folder, file)
        else:
            yield Place(file), partial(read_picture, file)


def _frames(file: str) -> Iterator[tuple[Place, Callable[[], Array]]]:
    try:
        video, count = Video(Path(file)), 0
        for number, pixels in video.frames():
            time = float(video.times[min(number, len(video) - 1)])
            yield Place(file, number, time, video.rate), pixels.view
            count += 1
        if count < len(video):
            raise InputError(f"{file}: {len(video) - count} of its {len(video)} frames are damaged")
    except InputError as error:
        yield Place(file), partial(_raise, error)


def _refuse_folder(folder: str) -> Array:
    pictures_in(Path(folder))  # It says so, if the folder cannot be read.
    raise InputError(f"{folder}: no pictures lie in it; name the folders or videos inside it")


def _raise(error: InputError) -> Array:
    raise error
