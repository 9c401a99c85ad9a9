"""Any scene as a slide: plain data, made with no window. It may take as long as the detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from algorithms.debugging.classes import true_class
from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import Array, Parameter
from algorithms.pipeline.picture import INPUT
from gui.shell.opening import Opened
from gui.shell.sheets import Sheet
from gui.shell.slide import Slide, leading_parameters, slide_of
from gui.state import selection as chosen
from gui.state.actions import Animate, Reply, SetParameters, SetSource, actions_in
from gui.state.selection import Job, JobState, Latest, Selection
from gui.tools.lectures.detectors import truth_of
from gui.tools.lectures.scenes import prepare


@dataclass(frozen=True)
class SceneSlide:
    scene: Scene
    opened: Opened

    @property
    def title(self) -> str:
        return self.scene.title or self.opened.text.title

    @property
    def caption(self) -> str:
        """Plain text. A build's sentence replaces it, unless it is the scene's own."""
        return self.scene.caption or self.opened.text.text

    @cached_property
    def sheet(self) -> Sheet:
        return self.opened.page.sheet(self.opened.run, self._context)

    @cached_property
    def slide(self) -> Slide:
        """Its builds and formulas."""
        return slide_of(self.sheet, self.opened.text)

    @property
    def sliders(self) -> Sequence[Parameter]:
        """The leading one first. Their values are in `opened.run.settings`."""
        return leading_parameters(self.opened)

    @property
    def backdrop(self) -> Array | None:
        """The bare picture, which may be seen while the question is open."""
        view, run = self.opened.view, self.opened.run
        if view:
            return view.picture
        return run[INPUT].image if INPUT in run.keys else None

    def at_rest(self) -> Self:
        """Once all is done that its page starts by itself when it is shown."""
        return self.after(self.sheet.on_show) if self.sheet.on_show else self

    def varied(self, changes: Mapping[str, object]) -> Self:
        return self.after(SetParameters(changes))

    def at_frame(self, index: int) -> Self:
        """Move the playhead of `sheet.timeline`."""
        return self.after(self.sheet.timeline.seek(index)) if self.sheet.timeline else self

    def after(self, reply: Reply) -> Self:
        """As the window would show it once it had performed a reply, and all had come to rest."""
        run, selection = self.opened.run, self.opened.selection.after(reply)
        later: list[Reply] = []
        for action in actions_in(reply):
            match action:
                case SetParameters(changes):
                    run = run.changed(changes)
                case SetSource(name, value):
                    run = run.changed(sources={name: value})
                case Animate(at):
                    later.append(at(1.0))
                case Latest(latest):
                    later.append(latest(run, selection))
                case Job() if action.key not in selection.jobs:
                    done = {action.key: JobState(action.work())}
                    selection = replace(selection, jobs={**selection.jobs, **done})
        moved = replace(self, opened=replace(self.opened, run=run, selection=selection))
        return moved.after(tuple(later)) if later else moved

    @property
    def _context(self) -> Selection:
        scene, opened, truth = self.scene, self.opened, truth_of(self.scene)
        label = scene.marked_class if scene.marked else None
        if scene.marked and label is None:
            label = true_class(truth, np.array(scene.marked))
        return opened.selection.after(
            chosen.MARKED.to(scene.marked),
            chosen.MARKED_CLASS.to(label or None),
            chosen.TRUE_BOXES.to(truth),
            chosen.PICTURE_FILE.to(opened.picture.origin),
            chosen.SAMPLE.to(opened.lesson.sample),
            chosen.OWN_PICTURE.to(opened.picture.chosen),
            chosen.ZOOM.to(max((zoom for zoom, *_ in scene.zooms.values()), default=1.0)),
        )


def scene_slide(lecture: Lecture, scene: Scene) -> SceneSlide:
    return SceneSlide(scene, prepare(lecture, scene)).at_rest()
