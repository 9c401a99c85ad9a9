"""One topic of History."""

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import Run
from gui.shell.opening import SceneView
from gui.tools.history.sheets import TOPIC, page_on


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    return SceneView("history", *page_on(str(scene.selection.get(TOPIC.name, ""))))
