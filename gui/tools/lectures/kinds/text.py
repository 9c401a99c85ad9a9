"""A text slide: its words, with its pictures beside them."""

import html

from algorithms.formats.lectures import Lecture
from algorithms.formats.scenes import Scene
from algorithms.pipeline import Run
from gui.shell.lesson import StepText
from gui.shell.opening import SceneView
from gui.shell.sheets import Canvas, Column, Item, Page, Row, Sheet
from gui.tools.lectures.kinds.markdown import parse_markdown
from gui.views import Picture
from gui.views.prose import Prose

_SIZE = 1.5


def view_of(lecture: Lecture, scene: Scene, run: Run) -> SceneView:
    parsed = parse_markdown(scene.text)
    blocks, pictures = list(parsed.blocks), list[Canvas]()
    cues = [f"block{number}" for number in range(2, len(blocks) + 1)]
    builds = [["text", "point"], *([cue] for cue in cues)]
    for name, description, block in parsed.pictures:
        if name in scene.pictures:
            picture = Picture(lecture.pixels(scene.pictures[name]))
            pictures.append(Canvas(f"picture{len(pictures) + 1}", description, picture))
            builds[block].append(pictures[-1].name)
        else:
            blocks[block] += f'<p class="muted">(No picture “{html.escape(name)}” is here.)</p>'
    prose = Prose(tuple(blocks), formulas=parsed.formulas, size=_SIZE)
    layout: Item = Canvas("text", "", prose.block_by_block(cues), zoomable=False)
    if pictures and any(blocks):
        layout = Row((layout, 3), (Column(*pictures), 2), fixed=True)
    elif pictures:
        layout = Row(*pictures)
    sheet, script = Sheet(layout), {",".join(names): "" for names in builds}
    text = StepText("Text", "", "", "", builds=script, sliders=())
    return SceneView("text", Page(lambda run, selection: sheet), text)
