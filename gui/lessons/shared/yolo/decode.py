"""How four numbers move and stretch an anchor into a box, in YOLOv2 and v3."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centre_and_size
from algorithms.networks.layers import sigmoid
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
from gui.lessons.shared.one_stage.choosing import HOVERED
from gui.lessons.shared.yolo.cells import TINTS, chosen_box, opening_on
from gui.shell.sheets import Canvas, Column, Page, PictureCanvas, Plot, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Curve, Later, Layer, Lines, Points, number, terms, tint
from gui.views.contact_sheet import around

_SIZE = r"b_w = p_w e^{\tint{tint3}{t_w}}"


def _thumbnail(run: Run) -> Sequence[Layer]:
    index = chosen_box(run, Selection()).index
    anchor, box = run[GRID].anchors.boxes[index], run[DECODE].boxes[index]
    return [picture_of(run, 0.3), Boxes(anchor, "neutral"), Boxes(box, "current")]


def _sheet(run: Run, selection: Selection) -> Sheet:
    example = partial(most_moved, run[GRID], run[TENSOR], run[DECODE], run[CLASSES])
    selection = opening_on(example, selection)
    chosen = chosen_box(run, selection)
    numbers, box = run[TENSOR].numbers[chosen.index], run[DECODE].boxes[chosen.index]
    anchor, cell = chosen.anchors.boxes[chosen.index], chosen.cell
    settled = chosen_box(run, selection.after(HOVERED.to(None))).index  # A hover must not pan.
    picture = PictureCanvas(
        "picture",
        f"Anchor {chosen.place.anchor + 1} of this cell, and its box",
        picture_of(run, 0.3),
        chosen.grid(),
        Boxes(anchor, "neutral", name="anchor"),
        Boxes(cell, "current", width=1, fill=0.25),
        Later("box", Lines((box[0], box[3], box[2], box[3]), "tint3", width=6, name="bw")),
        Later("box", Lines((box[2], box[1], box[2], box[3]), "tint4", width=6, name="bh")),
        Later(
            "box",
            Boxes(box, "current", labels=[chosen.verdict], name="box"),
            before=Boxes(anchor, "current"),
        ),
        focus=_close_up(run, settled),
        **chosen.mouse(),
    )
    working = work_out(run[GRID], run[TENSOR], chosen.index)
    reach = run[GRID].scales[chosen.place.level].reach
    sliders = Row((chosen.shape_slider(), 1), (chosen.level_slider("Grid"), 1), spacing=18)
    right = Column(_cell_panel(run, cell, centre_and_size(box)[0]), _curves(numbers, working))
    shift = r"\sigma(\tint{tint1}{t_x})"
    if reach != 1:
        shift = rf"{reach:g}\,{shift} - {(reach - 1) / 2:g}"
    return Sheet(
        Row((Column(picture, sliders), 7), (right, 3)),
        _formula(numbers, working, reach),
        chosen.timeline(),
        latex=rf"b_x = c_x + {shift} \qquad {_SIZE}",
        facts={"wider": working.growth[0], "taller": working.growth[1]},
    )


def _close_up(run: Run, index: int) -> Array:
    both = np.array([run[GRID].anchors.boxes[index], run[DECODE].boxes[index]])
    return clip(around(both, 0.3), *run[INPUT].size)


def _cell_panel(run: Run, cell: Array, centre: Array) -> Canvas:
    x, y = centre
    return Canvas(
        "close_up",
        "The centre, from the cell's corner",
        picture_of(run, 0.45),
        Boxes(cell, "current"),
        Lines((*cell[:2], x, cell[1]), "tint1", width=3, arrows=True),
        Lines((x, cell[1], x, y), "tint2", width=3, arrows=True),
        Points(centre, size=9),
        focus=around(np.vstack([cell, np.tile(centre, 2)]), 0.15),
        zoomable=False,
    )


def _curves(numbers: Array, working: Working) -> Plot:
    shifts, powers = numbers[:2], np.log(working.growth)
    along = np.linspace(-1, 1, 80) * max(3.0, float(abs(numbers[:4]).max()) + 0.5)
    top = max(2.2, float(working.growth.max()) + 0.3)
    rising = np.linspace(along[0], np.log(top), 60)
    places = zip([*shifts, *powers], [*sigmoid(shifts), *working.growth], strict=True)
    return Plot(
        "curves",
        "σ is bounded, and exp is not",
        Curve(along, sigmoid(along), "neutral", name="σ"),
        Curve(rising, np.exp(rising), "neutral", dashed=True, name="exp"),
        *(Points(place, role, size=10) for place, role in zip(places, TINTS, strict=True)),
        y=Axis("", (-0.1, top), whole=True),
    )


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
