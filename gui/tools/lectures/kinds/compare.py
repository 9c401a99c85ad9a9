"""The scene's method beside its rivals, on its picture."""

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import Run
from algorithms.pipeline.picture import INPUT
from gui.shell.lesson import StepText
from gui.shell.opening import SceneView
from gui.shell.sheets import Page, Sheet
from gui.state.selection import Field, Selection
from gui.tools.compare.sheet import compare_sheet
from gui.tools.lectures.detectors import run_of

ANY_CLASS = Field[bool]("any_class", False)
_TEXT = "Each method looks at the same picture. A box's colour says whether the others find it too."


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    rivals = [run_of(lecture, each, {"picture": run.sources["picture"]}) for each in scene.rivals]

    def sheet(run: Run, selection: Selection) -> Sheet:
        return compare_sheet([run, *rivals], selection[ANY_CLASS])

    title = " against ".join(dict.fromkeys(each.method.title for each in (run, *rivals)))
    text = StepText("Compare", title, _TEXT, "", sliders=())
    return SceneView("compare", Page(sheet, selection=(ANY_CLASS,)), text, run[INPUT].image)
