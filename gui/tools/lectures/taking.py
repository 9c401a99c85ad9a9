"""From what a tool shows to a scene. Each looks in an instant, and gives the work for a worker."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic_core import to_jsonable_python
from PySide6.QtWidgets import QWidget

from algorithms.debugging.over_time import stretch_of
from algorithms.evaluation.cost import Cost
from algorithms.formats.clips import cut_clip
from algorithms.formats.lectures import Lecture
from algorithms.formats.pictures import read_picture
from algorithms.formats.scenes import Scene
from algorithms.formats.video import Video
from algorithms.pipeline import InputError
from gui.state.video import Stretch
from gui.tools.compare.window import Compare
from gui.tools.history.sheets import SECONDS, TOPIC
from gui.tools.history.window import History
from gui.tools.lectures.kinds import bench, video
from gui.tools.lectures.scenes import Keeper
from gui.tools.tuning.bench import Bench
from gui.tools.video.window import VideoTool

Take = Callable[[], Lecture]  # of one scene
_LARGEST = 2560  # px, of a picture on a text slide


def take_from(tool: QWidget) -> Take:
    match tool:
        case History():
            return _history(tool)
        case Compare():
            return _compare(tool)
        case Bench():
            return _bench(tool)
        case VideoTool():
            return _video(tool)
    raise InputError("This tool cannot be a scene.")


def with_picture(scene: Scene, path: Path) -> Lecture:
    """Worker thread. Add a picture at the end of a text slide."""
    keeper, picture = Keeper(), Image.fromarray(read_picture(path))
    picture.thumbnail((_LARGEST, _LARGEST))
    name = re.sub(r"\W+", "_", path.stem)[:40]
    while name in scene.pictures:
        name += "_"
    pictures = {**scene.pictures, name: keeper.picture(np.asarray(picture), name)}
    text = f"{scene.text.rstrip()}\n\n![]({name})\n".lstrip()
    return keeper.lecture(scene.model_copy(update={"pictures": pictures, "text": text}))


def _history(tool: History) -> Take:
    ours, tab = tool.ours, tool.tabs.currentIndex()
    topics = tool.timeline.entry.name, tool.tables.table.name, tool.published.benchmark.name
    topic = (*topics, ours.measure)[tab]
    chosen: dict[str, object] = {TOPIC.name: topic}
    if tool.tabs.currentWidget() is ours:
        chosen[SECONDS.name] = {n: x.total for n, x in ours.timings.items() if isinstance(x, Cost)}
    elif tool.tabs.currentWidget() is tool.published:
        chosen["history.frame"] = max(tool.state.figure, 0)
    return lambda: Keeper().lecture(Scene(kind="history", selection=to_jsonable_python(chosen)))


def _compare(tool: Compare) -> Take:
    runs = [each.finished.run for each in tool.current() if each and each.finished]
    if len(runs) < 2 or None in tool.current():
        raise InputError("A comparison becomes a scene once its methods have run.")
    picture, any_class = tool.picture.source, tool.state.any_class

    def store() -> Lecture:
        keeper = Keeper()
        first, *rivals = map(keeper.detector, runs)
        scene = Scene(
            **dict(first), kind="compare", rivals=tuple(rivals), selection={"any_class": any_class},
            pictures={"picture": keeper.picture(picture.pixels, picture.name)},
        )  # fmt: skip
        return keeper.lecture(scene)

    return store


def _bench(tool: Bench) -> Take:
    report, state = tool.accuracy.report, tool.accuracy.state
    if report is None or not bench.has_sheet(state.view) or not tool.accuracy.isVisibleTo(tool):
        raise InputError("To be a scene, the bench must show a chart of “Accuracy and errors”.")
    chosen = {each.name: getattr(state, each.name) for each in bench.CHOICES}
    if state.threshold is not None and not np.isfinite(state.threshold):
        chosen["threshold"] = None

    def store() -> Lecture:
        keeper = Keeper()
        results = keeper.file(bench.pack_report(report))
        scene = Scene(kind="bench", results=results, selection=to_jsonable_python(chosen))
        return keeper.lecture(scene)

    return store


def _video(tool: VideoTool) -> Take:
    state, watched, cutoff = tool.state, tool.watched, tool.workspace.method.cutoff
    if tool.video is None or watched is None or tool.watching:
        raise InputError("A stretch of video becomes a scene once all its frames are examined.")
    path = tool.video.path

    def store() -> Lecture:
        with closing(Video(path)) as source:
            stretch = stretch_of(source, state.stretch.first, state.stretch.seconds)
            clip, numbers = cut_clip(source, stretch)
            seconds = float(source.times[numbers[-1]] - source.times[numbers[0]]) + 1

        def within(frame: int) -> int:
            return int(np.searchsorted(numbers, frame))

        keeper, seen = Keeper(), state.followed
        chosen: dict[str, object] = {"stretch": Stretch(0, seconds), "frame": within(state.frame)}
        if seen and seen.frame in stretch:
            chosen["followed"] = replace(seen, frame=within(seen.frame))
        results = video.pack_watched(watched, numbers, cutoff.unit if cutoff else "score")
        scene = Scene(
            kind="video", clip=keeper.file(clip), results=keeper.file(results),
            selection=to_jsonable_python(chosen),
        )  # fmt: skip
        return keeper.lecture(scene)

    return store
