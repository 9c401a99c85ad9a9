"""The model as pictures, and the same pictures earlier in its training."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.dpm.anatomy import dissect
from algorithms.dpm.history import TRAINING, detections_then
from algorithms.dpm.model import FILTERS, Component, cost_map, paper_weights, stiffened
from algorithms.dpm.places import centres
from algorithms.dpm.pyramid import PYRAMID, Grid
from algorithms.dpm.scoring import TRANSFORM
from algorithms.pipeline import Array, Run
from gui.lessons.dpm.chosen import CHOSEN_PART, choose_part, chosen_window
from gui.lessons.dpm.drawing import coil
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.filters import (
    CHOSEN,
    PART,
    ROOT,
    SPRING,
    assembled,
    filter_glyphs,
    rest_boxes,
)
from gui.lessons.shared.marks import detection_boxes
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Slider,
    nothing,
    on_box,
    picture_of,
    playhead,
)
from gui.state.selection import Selection
from gui.views import Boxes, HeatMap, Label, Layer, Lines, Points, number, plural, terms, tint
from gui.views.contact_sheet import around

_REACH = 6  # cells each way, in a picture of a spring's cost
_DEAREST = 1.5  # The cost at the top of that picture's colours.
_DETAIL = Detail("filters", "all the components")
_GUESSES = 4
_guesses = Memo[list[Detections]]()  # of each stage of the training


def _in_a_row(components: Sequence[Component], top: float = 0) -> Array:
    """Give (n, 4) boxes, one unit a cell."""
    sizes = np.array([component.size for component in components])
    lefts = np.cumsum(sizes[:, 0] + 1) - sizes[:, 0] - 1
    corners = np.c_[lefts, top + (sizes[:, 1].max() - sizes[:, 1]) / 2]
    return np.c_[corners, corners + sizes]


def _roots(components: Sequence[Component], boxes: Array) -> list[Layer]:
    return [filter_glyphs(each.root, box) for each, box in zip(components, boxes, strict=True)]


def _in_pairs(components: Sequence[Component]) -> Array:
    rows, top = [], 0.0
    for first in range(0, len(components), 2):
        boxes = _in_a_row(components[first : first + 2], top)
        rows.append(boxes - np.array([1, 0, 1, 0]) * boxes[:, 2].max() / 2)
        top = boxes[:, 3].max() + 1
    return np.vstack(rows)


def _filters(run: Run, selection: Selection) -> Sheet:
    components, boxes = run[FILTERS].components, _in_pairs(run[FILTERS].components)
    best = chosen_window(run, selection).component if run[PYRAMID].levels else 0
    timeline = playhead(selection, FILTERS, len(boxes), "component", default=best, rate=1, row=2)
    component = components[timeline.index]
    mixture = Canvas(
        "mixture",
        "Components",
        *_roots(components, boxes),
        Boxes(boxes, "neutral", width=1),
        Boxes(boxes[timeline.index], ROOT, width=3),
        extent=around(boxes, 0.02),
        zoomable=False,
        pick=on_box(boxes, timeline.seek),
    )
    whole, count = np.r_[0, 0, component.size], len(component.parts)
    part, hover = (selection[CHOSEN_PART] or 0) % max(count, 1), partial(choose_part, component)
    panel = partial(Canvas, extent=around(whole, 0.03), camera="model", hover=hover)
    root = panel(
        "root",
        "Root: the outline",
        filter_glyphs(component.root, whole),
        Boxes(whole, ROOT),
    )
    formula = (
        f"component {timeline.index + 1} of {len(components)}: {tint('root', ROOT)} + "
        f"{tint(plural(count, 'part'), PART)} − {tint(plural(count, 'spring'), SPRING)} + bias "
        f"({number(component.bias, 2)})"
    )
    if count:
        springs = stiffened(component.springs, float(run.settings["stiffness"]))
        parts = panel("parts", "Parts: the details", *assembled(component, np.zeros(2), part))
        layers = Boxes(whole, "neutral", width=1), *_costs(rest_boxes(component), springs, part)
        costs = panel("costs", "Deformation costs", *layers)
        cost = _price(springs[part], _DETAIL.wanted(selection))
        if not _DETAIL.wanted(selection):
            costs = _spring(springs[part], part)
        price = f"<br>{tint(f'part {part + 1}', CHOSEN)} pays {cost}"
        formula = terms(formula, price)
    else:
        parts, costs = panel("parts", "No parts: a rigid template"), panel("costs", "No springs")
    layout = Row((root, 3), (parts, 3), (costs, 3), (mixture, 2))
    if not _DETAIL.wanted(selection):
        panels = (root, 2), (parts, 2), (costs, 4)
        layout = Row(*_example(run, selection, timeline.index, part), *panels, fixed=True)
    facts = {"parts": plural(count, "part filter"), "components": len(components)}
    return _DETAIL.offered(Sheet(layout, formula, timeline, facts=facts), selection)


def _example(run: Run, selection: Selection, component: int, part: int) -> list[tuple[Canvas, int]]:
    """The chosen window with the model laid on it, if it is of this component."""
    if not run[PYRAMID].levels or (window := chosen_window(run, selection)).component != component:
        return []
    found = dissect(run, window)
    layers = (
        picture_of(run),
        Boxes(found.anchor_boxes, PART, width=1.5),
        Boxes(found.root_box, ROOT),
        Boxes(found.anchor_boxes[part : part + 1], CHOSEN, width=3),
    )
    return [(Canvas("example", "On the picture", *layers, extent=around(found.root_box, 0.03)), 2)]


def _spring(spring: Array, part: int) -> Canvas:
    side = 2 * _REACH + 1
    costs = cost_map(spring, Grid(-_REACH, -_REACH, side, side).positions())
    middle, end = side / 2, np.array([side / 2 + 4, side / 2])
    price = number(cost_map(spring, np.array([[4, 0]]))[0], 2)
    return Canvas(
        "costs",
        f"Part {part + 1}'s spring: moving costs",
        HeatMap(costs, levels=(0, _DEAREST), name="cost", numbers=False),
        Lines(coil(np.array([middle, middle]), end, 1.2), SPRING, width=4),
        Points((middle, middle), SPRING, size=14, shape="square"),
        Points(end, CHOSEN, size=16),
        Label(middle, middle - 1, "at home: free", anchor=(0.7, 1)),
        Label(end[0], middle + 1, f"moved: {price}", anchor=(0.6, 0)),
        zoomable=False,
    )


def _costs(boxes: Array, springs: Array, part: int) -> list[Layer]:
    moves, layers = (
        Grid(-_REACH, -_REACH, 2 * _REACH + 1, 2 * _REACH + 1).positions(),
        list[Layer](),
    )
    for index in sorted(range(len(boxes)), key=lambda index: (index == part, -index)):
        costs, box = cost_map(springs[index], moves), boxes[index]
        layers.append(HeatMap(costs, box, levels=(0, _DEAREST), name="cost", numbers=False))
        layers.append(Boxes(box, CHOSEN, width=3) if index == part else Boxes(box, PART, width=1.5))
    return layers


def _price(spring: Array, in_full: bool) -> str:
    weights = paper_weights(spring)
    weighted = " ".join(
        f"{tint(number(weights[index], 4, sign=index > 0), SPRING)} {name}"
        for index, name in enumerate(("dx²", "dx", "dy²", "dy"))
    )
    across, down = cost_map(spring, np.array([[4, 0], [0, 4]]))
    moves = f"{number(across, 3)} to go 4 cells right, {number(down, 3)} to go 4 down"
    return f"{weighted}: {moves}" if in_full else moves


def _shapes(run: Run) -> Sequence[Layer]:
    shapes = run[FILTERS].components[::2]
    return _roots(shapes, _in_a_row(shapes))


def _training(run: Run, selection: Selection) -> Sheet:
    if not (snapshots := run[TRAINING].snapshots):
        return nothing(picture_of(run))
    timeline = playhead(selection, TRAINING, len(snapshots), "stage", default=-1, rate=0.6)
    then = snapshots[timeline.index]
    shapes = [each.components[-1] for each in snapshots]
    boxes = _in_a_row(shapes)
    layers = [
        layer for each, box in zip(shapes, boxes, strict=True) for layer in assembled(each, box[:2])
    ]
    bottom, (first, last) = boxes[:, 3].max(), centres(boxes)[[0, -1], 0]
    layers += [
        Boxes(boxes[timeline.index], ROOT, width=3),
        Label(first, bottom + 0.3, "first try", anchor=(0.5, 0)),
        Label(last, bottom + 0.3, "in the end", anchor=(0.5, 0)),
        Lines((first + 3, bottom + 1, last - 3, bottom + 1), "truth", arrows=True),
    ]
    extent = around(boxes, 0.02) + np.array([0, 0, 0, 1.6])
    filters = Canvas("filters", then.title, *layers, extent=extent)
    found = _guesses.get(
        run.keys[RESULT], lambda: [detections_then(run, each)[:_GUESSES] for each in snapshots]
    )[timeline.index]
    picture = PictureCanvas(
        "picture",
        "Its best guesses on this picture",
        picture_of(run, 0.15),
        detection_boxes(found[:1], name="best"),
        detection_boxes(found[1:], "neutral", "runners-up"),
    )
    stages = Slider("stages", "Training", timeline.index, len(snapshots), timeline.seek, then.title)
    formula = (
        f"The SVM was fitted to {tint(then.positives, 'kept')} positives and "
        f"{tint(then.negatives, 'rejected')} hard negatives"
        if then.positives
        else "Nothing is fitted yet: each part is a piece of its root, enlarged"
    )
    panels = Row((filters, 3), (Column(_loop(), picture, fixed=True), 2), fixed=True)
    return Sheet(Column(panels, stages), formula, timeline)


def _loop() -> Canvas:
    return Canvas(
        "loop",
        "Training takes turns",
        Label(10, 1, "1. Guess where the parts are", PART, bold=True),
        Label(10, 7, "2. Refit the filters to the guesses", ROOT, bold=True),
        Lines([(14, 2.2, 14, 5.8), (6, 5.8, 6, 2.2)], "truth", width=3, arrows=True),
        Label(10, 4, "repeat"),
        extent=(0, 0, 20, 8),
        zoomable=False,
    )


def _stages(run: Run) -> Sequence[Layer]:
    stages = [past.components[-1] for past in run[TRAINING].snapshots[::2]]
    places = zip(stages, _in_a_row(stages), strict=True) if stages else ()
    return [layer for each, box in places for layer in assembled(each, box[:2])]


FILTERS_PAGE = Page(_filters, _shapes, related=(TRANSFORM,), selection=(_DETAIL.field,))
TRAINING_PAGE = Page(_training, _stages)
