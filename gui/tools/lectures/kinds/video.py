"""A stretch of video. A clip comes with what was found in the frames that it was cut from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.boxes import Detections
from algorithms.debugging.over_time import Watched, stretch_of, watch
from algorithms.formats.lectures import Lecture
from algorithms.formats.packed import pack, unpacking
from algorithms.formats.samples import SAMPLE_VIDEO
from algorithms.formats.scenes import Scene
from algorithms.formats.video import Video
from algorithms.pipeline import Run
from gui.shell.lesson import StepText
from gui.shell.opening import SceneView
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet
from gui.state.actions import Reply, actions_in
from gui.state.selection import Field, Point, Selection
from gui.state.video import ShowVideo, Sighting, Stretch, VideoState
from gui.tools.video.sheet import video_sheet

STRETCH, FRAME = Field[Stretch]("stretch", Stretch()), Field[int]("frame", 0)
FOLLOWED = Field[Sighting | None]("followed", None)
_TEXT = "The detector sees each frame alone. Follow one object, and watch its score over time."
_BUILDS = {"frame": "", "counts": "", "scores,formula": "", "play": ""}


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    video = Video(lecture.clip_path(scene) if scene.clip else SAMPLE_VIDEO)
    stretch = Selection.restored(scene.selection, {STRETCH.name: Stretch})[STRETCH]
    if scene.results:
        watched, unit = _unpacked(lecture.files[scene.results], video)
    else:
        watched = watch(run, video, stretch_of(video, stretch.first, stretch.seconds))
        unit = run.method.cutoff.unit if run.method.cutoff else "score"
    page = Page(partial(_sheet, video, watched, unit), selection=(STRETCH, FRAME, FOLLOWED))
    text = StepText("Video", "Frame by frame", _TEXT, "", builds=_BUILDS, sliders=())
    return SceneView("video", page, text, video.frame(int(watched.numbers[0])))


def pack_watched(watched: Watched, numbers: Sequence[int], unit: str) -> bytes:
    """`numbers` are those of the clip's frames, in the video that it was cut from."""
    rows = [watched.row_of(number) for number in numbers]
    groups = [
        Detections.of() if row is None else kind[row]
        for kind in (watched.found, watched.weak)
        for row in rows
    ]
    columns = {
        name: np.concatenate([getattr(each, name) for each in groups])
        for name in ("boxes", "scores", "labels")
    }
    threshold = np.nan if watched.threshold is None else watched.threshold
    return pack({**columns, "counts": [*map(len, groups)], "threshold": threshold, "unit": unit})


def _unpacked(content: bytes, video: Video) -> tuple[Watched, str]:
    with unpacking(content) as arrays:
        everything = Detections.of(arrays["boxes"], arrays["scores"], arrays["labels"])
        ends, count = np.cumsum(arrays["counts"].reshape(2, len(video))), len(video)
        groups = tuple(everything[rows] for rows in np.split(np.arange(ends[-1]), ends[:-1]))
        threshold = None if np.isnan(arrays["threshold"]) else float(arrays["threshold"])
        watched = Watched(np.arange(count), video.times, groups[:count], groups[count:], threshold)
        return watched, str(arrays["unit"])


def _sheet(video: Video, watched: Watched, unit: str, run: Run, selection: Selection) -> Sheet:
    """The tool's sheet without its buttons. What its mouse chooses goes into the selection."""
    state = VideoState(video.path, selection[STRETCH], selection[FRAME], selection[FOLLOWED])
    sheet = video_sheet(state, video, watched, unit)
    for panel in sheet.panels.values():
        panel.caption = panel.caption.partition(". Click")[0].removeprefix(f"{video.path.name}: ")
        if click := panel.mouse.get("click"):
            panel.mouse["click"] = _choosing(click)
        if pick := panel.mouse.get("pick"):
            panel.mouse["pick"] = _choosing(pick)
    frame, counts, scores = (sheet.panels[name] for name in ("frame", "counts", "scores"))
    assert sheet.timeline and isinstance(frame, Canvas) and isinstance(scores, Plot)
    seek = sheet.timeline.seek
    timeline = replace(sheet.timeline, seek=lambda index: _choices(seek(index)))
    layout = Row((frame, 6), (Column((counts, 2), (scores, 3)), 5))
    return replace(sheet, layout=layout, timeline=timeline)


def _choosing(handler: Callable[[Point], Reply]) -> Callable[[Point], Reply]:
    return lambda point: _choices(handler(point))


def _choices(reply: Reply) -> Reply:
    states = (each.state for each in actions_in(reply) if isinstance(each, ShowVideo))
    return tuple((FRAME.to(state.frame), FOLLOWED.to(state.followed)) for state in states)
