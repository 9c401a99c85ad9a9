"""A detector on a stretch of video, and one object's score through its frames."""

import time
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from algorithms.boxes import FOUND_IOU, Detections, iou
from algorithms.boxes.result import RESULT
from algorithms.debugging.influence import with_lowest_cutoff
from algorithms.formats.video import Video
from algorithms.pipeline import Array, Cache, Run, Source, report_progress

MOST_FRAMES = 10_000  # of a stretch
SAME_OBJECT_IOU = 0.3  # with the place where it is expected
PATIENCE = 1.0  # s without a box, after which the object is taken to have left
_MOST_WEAK = 200  # boxes kept of a frame, under the threshold
_STEADIED_OVER = 5  # sightings, for the object's velocity
_REPORT_EVERY = 0.3  # s


@dataclass(frozen=True)
class Watched:
    numbers: Array  # (n,) of the frames, from 0
    times: Array  # (n,) seconds
    found: tuple[Detections, ...]  # in each frame, with the run's settings
    weak: tuple[Detections, ...]  # What a lower threshold would add.
    threshold: float | None  # the least score that is found

    def __len__(self) -> int:
        return len(self.numbers)

    def row_of(self, number: int) -> int | None:
        row = int(np.searchsorted(self.numbers, number))
        return row if row < len(self) and self.numbers[row] == number else None


@dataclass(frozen=True)
class Track:
    """One object in each watched frame. All is NaN before it comes and after it leaves."""

    boxes: Array  # (n, 4) Where there is no box, it lies between its neighbours in time.
    scores: Array  # (n,) NaN also where no box of any score is on it
    found: Array  # (n,) bool

    @property
    def flickers(self) -> Array:
        """The rows in which it is missed, though it is found both earlier and later."""
        between = np.maximum.accumulate(self.found) & np.maximum.accumulate(self.found[::-1])[::-1]
        return np.flatnonzero(between & ~self.found)


def stretch_of(video: Video, first: int, seconds: float) -> range:
    """Give the frames that start within so many seconds of the first."""
    first = min(max(first, 0), len(video) - 1)
    stop = int(np.searchsorted(video.times, video.times[first] + seconds - 1e-6))
    return range(first, min(max(stop, first + 1), first + MOST_FRAMES))


def watch(run: Run, video: Video, stretch: range) -> Watched:
    """Detect in each frame with a run's model and settings. Progress carries what there is."""
    cutoff, blank = run.method.cutoff, Run(run.method.lean, run.sources, run.settings, Cache(0))
    threshold = float(run.settings[cutoff.parameter]) + cutoff.offset if cutoff else None
    numbers: list[int] = []
    found: list[Detections] = []
    weak: list[Detections] = []

    def so_far() -> Watched:
        done = np.array(numbers, int)
        return Watched(done, video.times[done], tuple(found), tuple(weak), threshold)

    reported = time.monotonic()
    with closing(video.frames(stretch.start)) as frames:
        for number, pixels in frames:
            if number >= stretch.stop:
                break
            frame = blank.changed(sources={"picture": Source(pixels, str(number), video.path.name)})
            numbers.append(number)
            found.append(frame[RESULT].detections)
            if threshold is None:
                weak.append(Detections.of())
            else:
                lowered = with_lowest_cutoff(frame)[RESULT].detections
                weak.append(lowered[np.flatnonzero(lowered.scores < threshold)[:_MOST_WEAK]])
            if time.monotonic() - reported > _REPORT_EVERY:
                report_progress(len(numbers) / len(stretch), partial=so_far())
                reported = time.monotonic()
    return so_far()


def follow(watched: Watched, row: int, box: Array, label: str) -> Track:
    """Follow the object in a box of one frame, forwards and backwards, by overlap.

    It is expected to move on as it did lately. A detection of its class continues it from IoU 0.3
    with that place; a box under the threshold, of which there are many, only from 0.5.
    """
    count = len(watched)
    track = Track(np.full((count, 4), np.nan), np.full(count, np.nan), np.zeros(count, bool))
    for way, end in ((1, count), (-1, -1)):
        sightings = [(float(watched.times[row]), np.asarray(box, float))]
        if 0 <= row - way < count:  # The frame on the other side tells how it moves.
            before = _on(watched.found[row - way], box, label, SAME_OBJECT_IOU)
            sightings[:0] = [(float(watched.times[row - way]), each) for each in before.boxes]
        for at in range(row, end, way):
            now = float(watched.times[at])
            if abs(now - sightings[-1][0]) > PATIENCE and np.isnan(track.scores[at - way]):
                break
            expected = _expected(sightings, now)
            found = _on(watched.found[at], expected, label, SAME_OBJECT_IOU)
            if len(best := found or _on(watched.weak[at], expected, label, FOUND_IOU)):
                track.boxes[at], track.scores[at] = best.boxes[0], best.scores[0]
                track.found[at] = best is found
                sightings.append((now, best.boxes[0]))
    if np.isnan(track.scores[row]):
        track.boxes[row] = box
    seen = ~np.isnan(track.boxes[:, 0])
    for edge in track.boxes.T:
        edge[:] = np.interp(watched.times, watched.times[seen], edge[seen], np.nan, np.nan)
    return track


def _on(boxes: Detections, place: Array, label: str, least: float) -> Detections:
    """Give the one of this class that overlaps a place most, or none if that is too little."""
    overlaps = iou(boxes.boxes, place) * (boxes.labels == label)
    best = np.argsort(-overlaps, kind="stable")[:1]
    return boxes[best[overlaps[best] >= least]]


def _expected(sightings: list[tuple[float, Array]], now: float) -> Array:
    (then, before), (lately, last) = sightings[-_STEADIED_OVER:][0], sightings[-1]
    if lately == then:
        return last
    velocity = (last - before).reshape(2, 2).mean(axis=0) / (lately - then)
    return last + np.tile(velocity, 2) * (now - lately)
