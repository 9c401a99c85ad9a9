"""Points are placed, dragged and removed by hand."""

from functools import partial
from typing import Unpack

import numpy as np

from algorithms.boxes import Detections
from algorithms.learning.svm_lab import PLACED, PLANE, Placed, example_points
from algorithms.pipeline import Array, Run
from gui.lessons.shared.plane import GROUND, nearest
from gui.shell.sheets import Button, Canvas, Column, Item, Mouse, Options, Row
from gui.state.actions import Reply, Say, SetSource
from gui.state.selection import Field, Latest, Point, Selection
from gui.views import Circles, Drag, Layer, Points

PLACING = Field[str]("placing", "A")
MOST_POINTS = 300
_REACH = 0.16  # How near to a point counts as on it.
_CLASSES = {"A": "Place A", "B": "Place B"}
_EXAMPLES = {name: example_points(name) for name in ("apart", "overlapping", "ring")}


def class_marks(placed: Placed) -> list[Layer]:
    return [
        Points(placed.points[placed.labels > 0], "kept", size=13, name="A: +1"),
        Points(placed.points[placed.labels < 0], "rejected", size=12, shape="square", name="B: −1"),
    ]


def rings(placed: Placed, alphas: Array, name: str = "α above 0") -> Layer:
    used = alphas > 0
    radii = 0.17 + 0.13 * np.sqrt(alphas[used] / alphas.max(initial=1e-12))
    return Circles(placed.points[used], radii, "truth", width=3, name=name)


def plane(run: Run, caption: str, *layers: Layer, **mouse: Unpack[Mouse]) -> Canvas:
    """A click adds or removes a point, and a drag moves one."""
    mouse["click"] = lambda point: Latest(partial(_click, point))
    mouse["drag"] = partial(_drag, run[PLACED])
    return Canvas("plane", caption, *GROUND, *layers, extent=PLANE, zoomable=False, **mouse)


def with_controls(
    selection: Selection, canvas: Canvas, beside: Item | None = None, more: Button | None = None
) -> Column:
    classes = Options("classes", "Class", _CLASSES, _placing(selection), PLACING.to, tools=True)
    sources = {**_EXAMPLES, "clear": Detections.of()}
    buttons = (Button(name, name.title(), SetSource(PLACED, sources[name])) for name in sources)
    controls = Row(classes, None, *buttons, *([more] if more else []))
    return Column(controls, Row((canvas, 2), (beside, 1)) if beside else canvas)


def _placing(selection: Selection) -> str:
    return "B" if selection[PLACING] == "B" else "A"


def _click(point: Point, run: Run, selection: Selection) -> Reply:
    placed = run[PLACED]
    if (index := nearest(placed.boxes[:, :2], point, _REACH)) is not None:
        return SetSource(PLACED, placed[np.arange(len(placed)) != index])
    if len(placed) >= MOST_POINTS:
        return Say(f"The plane holds {MOST_POINTS} points at most.")
    labels = [*placed.labels, _placing(selection)]
    return SetSource(PLACED, Detections.of(np.vstack([placed.boxes, _as_box(point)]), 1.0, labels))


def _drag(placed: Detections, drag: Drag) -> Reply:
    if (held := nearest(placed.boxes[:, :2], drag.start, max(drag.reach, _REACH))) is None:
        return None
    boxes = placed.boxes.copy()
    boxes[held] = _as_box(drag.at)
    return SetSource(PLACED, Detections.of(boxes, 1.0, placed.labels))


def _as_box(point: Point) -> Array:
    return np.tile(np.clip(point, PLANE[:2], PLANE[2:]).round(2), 2)
