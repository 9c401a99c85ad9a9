"""The two halves of a score: each box's confidence, and the classes."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.yolo.stages import CLASSES, CONFIDENCE, GRID, TENSOR
from algorithms.pipeline import Array, Run
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.one_stage.choosing import Chosen, pin_anchor
from gui.lessons.shared.yolo.cells import TINTS, chosen_box
from gui.shell.sheets import (
    Column,
    Page,
    Panel,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Timeline,
    picture_of,
)
from gui.state.selection import Selection
from gui.views import Axis, Boxes, HeatMap, Later, Layer, number, tint

BELIEVED = 0.1  # A box with less confidence than this is always drawn faintly.
_MOST_SURE = 16
_WIDEST = 3
_MOST_FAINT = 900
_SHADES = 6
_CLASSES_LISTED = 4


def weighted_boxes(boxes: Array, confidence: Array) -> list[Layer]:
    """All the boxes faintly, and a few sure ones by their confidence, as the first paper does."""
    ranking = np.argsort(-confidence, kind="stable")
    surest = ranking[confidence[ranking] >= max(BELIEVED, confidence.max() / 3)]
    surest = surest[:: len(surest) // _MOST_SURE + 1]
    others = np.delete(boxes, surest, axis=0)[:: len(boxes) // _MOST_FAINT + 1]
    opacity = float(np.clip(4 / np.sqrt(len(others) + 1), 0.1, 0.5))
    layers: list[Layer] = [Boxes(others, "neutral", width=1, opacity=opacity, name="the others")]
    for index in surest[::-1]:
        sure = min(float(confidence[index]), 1)
        own = Boxes(boxes[index], width=_WIDEST * sure, opacity=sure**0.5, name="the surest")
        layers.append(Later("sure", own))
    return layers


def beside(chosen: Chosen, picture: Panel, *panels: Panel) -> Row:
    right = Column(*panels, chosen.shape_slider(), chosen.level_slider("Grid"))
    return Row((picture, 3), (right, 2))


def class_map(chosen: Chosen, classes: Array, scores: Array) -> tuple[list[Layer], dict[int, str]]:
    """Paint (rows, cols) classes. The strongest get a colour each; surer cells are more opaque."""
    ranked = classes.ravel()[np.argsort(-scores.ravel(), kind="stable")].tolist()
    roles = dict(zip(dict.fromkeys(ranked), TINTS, strict=False))
    side = np.tile(chosen.anchors.cell_box(chosen.place.level, 0, 0)[2:], 2)
    rows, cols = np.indices(classes.shape)
    cells = np.stack([cols, rows, cols + 1, rows + 1], -1) * side
    shades = np.minimum(np.sqrt(scores) * _SHADES, _SHADES - 1).astype(int)
    layers: list[Layer] = []
    for own, role in roles.items():
        for shade in np.unique(shades[classes == own]):
            fill, name = 0.12 + 0.7 * shade / (_SHADES - 1), chosen.scored.labels[own]
            alike = cells[(classes == own) & (shades == shade)]
            layers.append(Boxes(alike, role, width=0, fill=fill, name=name))
    return layers, roles


def class_bars(
    name: str, caption: str, labels: Sequence[str], values: Array, roles: dict[int, str]
) -> Plot:
    """The likeliest few classes."""
    bars = [
        (f"{labels[i]} {number(values[i], 2)}", np.clip(values[i], 0, 1), roles.get(i, "neutral"))
        for i in likeliest(values)
    ]
    return named_bars(name, caption, bars, Axis("", (0, 1.03), {0: "0", 0.5: "0.5", 1: "1"}))


def likeliest(values: Array) -> list[int]:
    return [int(each) for each in np.argsort(-values, kind="stable")[:_CLASSES_LISTED]]


def _all_boxes(run: Run) -> list[Layer]:
    return weighted_boxes(run[CLASSES].boxes, run[CONFIDENCE].objectness)


def _confidence_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, confidence = chosen_box(run, selection), run[CONFIDENCE].objectness
    ranking = np.argsort(-confidence, kind="stable")
    rank, sure = int(np.argmax(ranking == chosen.index)), int((confidence >= BELIEVED).sum())
    own, level = number(confidence[chosen.index], 3), chosen.place.level
    picture = PictureCanvas(
        "picture",
        f"{len(confidence):,} boxes, and some of the surest",
        picture_of(run, 0.4),
        *_all_boxes(run),
        Later("sure", Boxes(chosen.scored.boxes[chosen.index], "current", labels=[own])),
        **chosen.mouse(),
    )
    best, extent = chosen.anchors.on_level(confidence, level), chosen.anchors.extent(level)
    heat = HeatMap(
        best.max(axis=2), extent, levels=(0, 1), opacity=0.9, numbers=False, name="confidence"
    )
    layers = picture_of(run, 0.3), heat, Boxes(chosen.cell, "current")
    cells = PictureCanvas("cells", "Each cell's surest box", *layers, **chosen.mouse())
    formula = (
        f"σ({number(run[TENSOR].numbers[chosen.index, 4], 2)}) = {tint(own, 'current')}, "
        f"number {rank + 1:,} of {len(ranking):,}&emsp;{tint(sure, 'kept')} reach {BELIEVED}"
    )
    timeline = Timeline(
        rank,
        len(ranking),
        "box",
        lambda at: pin_anchor(ranking[at]),
        rate=4,
        beats=range(_MOST_SURE),
    )
    facts = {"boxes": len(ranking), "sure": sure, "least": BELIEVED}
    return Sheet(beside(chosen, picture, cells), formula, timeline, facts=facts)


def _class_map(run: Run, chosen: Chosen) -> tuple[list[Layer], dict[int, str]]:
    return class_map(chosen, *run[CLASSES].class_map(chosen.anchors, chosen.place.level))


def _classes_thumbnail(run: Run) -> Sequence[Layer]:
    return [picture_of(run, 0.5), *_class_map(run, chosen_box(run, Selection()))[0]]


def _classes_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, classified = chosen_box(run, selection), run[CLASSES]
    layers, roles = _class_map(run, chosen)
    picture = PictureCanvas(
        "picture",
        "Each cell's best class: the stronger the colour, the higher its score",
        picture_of(run, 0.45),
        *layers,
        chosen.grid(),
        Later("box", Boxes(classified.boxes[chosen.index], "current", labels=[chosen.verdict])),
        Boxes(chosen.cell, "current", width=3),
        **chosen.mouse(),
    )
    given, labels = classified.given_object[chosen.index], classified.labels
    bars = class_bars("classes", "If this box holds an object, it is", labels, given, roles)
    best, score = int(given.argmax()), classified.scores[chosen.index].max()
    how = "softmax" if run[GRID].scales[chosen.place.level].softmax else "σ"
    formula = (
        f"score = confidence {tint(number(run[CONFIDENCE].objectness[chosen.index], 2), 'kept')} · "
        f"{how} of {tint(f'{labels[best]} {number(given[best], 2)}', roles.get(best, 'neutral'))} "
        f"= {tint(number(score, 2), 'current')}"
    )
    facts = {"label": labels[best], "score": score}
    return Sheet(beside(chosen, picture, bars), formula, chosen.timeline(), facts=facts)


CONFIDENCE_PAGE = Page(_confidence_sheet, lambda run: [picture_of(run, 0.45), *_all_boxes(run)])
CLASSES_PAGE = Page(_classes_sheet, _classes_thumbnail)
