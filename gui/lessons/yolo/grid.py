"""The grid, with the anchors of one cell."""

from algorithms.one_stage.yolo.stages import GRID
from algorithms.pipeline import Run
from gui.lessons.shared.yolo.cells import centres_panel, chosen_box, square_panel
from gui.shell.sheets import Column, Page, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, tint


def _sheet(run: Run, selection: Selection) -> Sheet:
    chosen = chosen_box(run, selection)
    anchors = chosen.anchors
    own = Boxes(anchors.boxes[chosen.siblings] * anchors.to_network, "tint2", name="its anchors")
    square = square_panel(chosen, run[GRID].image, anchors.to_network, [own])
    counts = [
        f"{tint(f'{each.cols} × {each.rows} cells', 'current')} × "
        + tint(f"{len(each.shapes)} anchors", "tint2")
        for each in anchors.levels
    ]
    formula = f"{' + '.join(counts)} = {len(anchors.boxes):,} boxes, from one pass"
    left = Column(centres_panel(run, chosen), chosen.level_slider("Grid"))
    facts = {"anchors": len(chosen.siblings), "boxes": len(anchors.boxes)}
    return Sheet(Row((left, 3), (square, 2)), formula, chosen.timeline(), facts=facts)


GRID_PAGE = Page(_sheet, lambda run: [picture_of(run), chosen_box(run, Selection()).grid()])
