"""How four numbers move and stretch an anchor into a box, in YOLOv2 and v3."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centre_and_size
from algorithms.one_stage.yolo.stages import (
    CLASSES,
    DECODE,
    GRID,
    TENSOR,
    Working,
    most_moved,
    work_out,
)
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.one_stage.choosing import ANCHOR, HOVERED
from gui.lessons.shared.yolo.cells import TINTS, chosen_box, opening_on
from gui.shell.sheets import Canvas, Column, Page, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Boxes, Label, Later, Layer, Lines, number, terms, tint
from gui.views.contact_sheet import around

_SIZE = r"b_w = p_w e^{\tint{tint3}{t_w}}"


def _thumbnail(run: Run) -> Sequence[Layer]:
    index = chosen_box(run, Selection()).index
    anchor, box = run[GRID].anchors.boxes[index], run[DECODE].boxes[index]
    return [picture_of(run, 0.3), Boxes(anchor, "neutral"), Boxes(box, "current")]


def _sheet(run: Run, selection: Selection) -> Sheet:
    example = partial(most_moved, run[GRID], run[TENSOR], run[DECODE], run[CLASSES])
    exploring = selection[ANCHOR] is not None or selection[HOVERED] is not None
    selection = opening_on(example, selection)
    chosen = chosen_box(run, selection)
    numbers, box = run[TENSOR].numbers[chosen.index], run[DECODE].boxes[chosen.index]
    anchor, cell = chosen.anchors.boxes[chosen.index], chosen.cell
    settled = chosen_box(run, selection.after(HOVERED.to(None))).index  # A hover must not pan.
    focus = _close_up(run, settled)
    before = PictureCanvas(
        "close_up",
        "Before: a fixed shape on its cell",
        picture_of(run, 0.45),
        chosen.grid(),
        Boxes(anchor, "tint2", width=5, fill=0.2, labels=["anchor"]),
        Boxes(cell, "current", width=1, fill=0.25),
        focus=focus,
        **chosen.mouse(),
    )
    corners = np.array([[0, 1], [2, 1], [0, 3], [2, 3]])
    picture = PictureCanvas(
        "picture",
        "After: moved and stretched",
        picture_of(run, 0.45),
        Boxes(anchor, "tint2", width=1.5, name="anchor"),
        Later(
            "box",
            Boxes(box, "current", width=5, fill=0.15, labels=[chosen.verdict], name="box"),
            before=Boxes(anchor, "current"),
        ),
        Later("box", Lines(np.c_[anchor[corners], box[corners]], "text", width=3, arrows=True)),
        focus=focus,
        **chosen.mouse(),
    )
    working = work_out(run[GRID], run[TENSOR], chosen.index)
    reach = run[GRID].scales[chosen.place.level].reach
    sliders = Row((chosen.shape_slider(), 1), (chosen.level_slider("Grid"), 1), spacing=18)
    moved = centre_and_size(box)[0] - centre_and_size(anchor)[0]
    panels = Row((before, 2), (_in_words(numbers, moved, working), 1), (picture, 2), fixed=True)
    shift = r"\sigma(\tint{tint1}{t_x})"
    if reach != 1:
        shift = rf"{reach:g}\,{shift} - {(reach - 1) / 2:g}"
    return Sheet(
        Column(panels, sliders),
        _formula(numbers, working, reach) if exploring else _sizes(anchor, box),
        chosen.timeline(),
        latex=rf"b_x = c_x + {shift} \qquad {_SIZE}",
        facts={"wider": working.growth[0], "taller": working.growth[1]},
    )


def _close_up(run: Run, index: int) -> Array:
    both = np.array([run[GRID].anchors.boxes[index], run[DECODE].boxes[index]])
    return clip(around(both, 0.12), *run[INPUT].size)


def _in_words(numbers: Array, moved: Array, working: Working) -> Canvas:
    effects = (
        f"{abs(moved[0]):.0f} px {'left' if moved[0] < 0 else 'right'}",
        f"{abs(moved[1]):.0f} px {'up' if moved[1] < 0 else 'down'}",
        f"width × {working.growth[0]:.2f}",
        f"height × {working.growth[1]:.2f}",
    )
    labels: list[Layer] = []
    for row, name in enumerate(("tx", "ty", "tw", "th")):
        labels += [
            Label(1, row + 0.45, f"{name} = {number(numbers[row], 2)}", anchor=(0.5, 1)),
            Label(1, row + 0.45, effects[row], TINTS[row], anchor=(0.5, 0), size=1.15, bold=True),
        ]
    return Canvas("curves", "The four numbers", *labels, extent=(0, 0, 2, 4), zoomable=False)


def _sizes(anchor: Array, box: Array) -> str:
    was, now = ("{:.0f} × {:.0f} px".format(*each[2:] - each[:2]) for each in (anchor, box))
    return f"An anchor of {tint(was, 'tint2')} becomes a box of {tint(now, 'current')}"


def _formula(numbers: Array, working: Working, reach: float) -> str:
    places, sizes = [], []
    for axis, (place, side) in enumerate((("x", "w"), ("y", "h"))):
        shift, power = (tint(number(numbers[i], 2), TINTS[i]) for i in (axis, axis + 2))
        within = f"σ({shift})" if reach == 1 else f"{reach:g} σ({shift}) − {(reach - 1) / 2:g}"
        centre, size = (number(each[axis], 2) for each in (working.centre, working.size))
        places.append(f"b{place} = {working.corner[axis]} + {within} = {tint(centre, 'current')}")
        prior = number(working.prior[axis], 2)
        sizes.append(f"b{side} = {prior} · exp({power}) = {tint(size, 'current')}")
    return terms(", ".join(places), f"<br>{', '.join(sizes)} cells")


DECODE_PAGE = Page(_sheet, _thumbnail)
