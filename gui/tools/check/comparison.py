"""One case: its input, their result, ours, and where the two differ."""

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.debugging.exercises import Verdict, as_sheet, sheet_places, spelled
from algorithms.pipeline import Array
from algorithms.pipeline.exercises import Exercise
from algorithms.pipeline.parameters import as_text
from gui.views import Boxes, Grid, HeatMap, Label, Layer, Picture
from gui.views.canvas import Camera, CanvasView
from gui.views.layout import column, fill, row

_MOST_LABELS = 12
_MOST_WRITTEN = 4


class Comparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._camera = Camera()
        self.given = CanvasView()
        self.theirs, self.ours, self.difference = (CanvasView(self._camera) for _ in range(3))
        upper = row((self.given, 1), (self.difference, 1))
        lower = row((self.theirs, 1), (self.ours, 1))
        fill(self, column((upper, 1), (lower, 1)))

    def present(self, exercise: Exercise, verdict: Verdict, plane: int, absent: str) -> None:
        """`plane` chooses among several results. `absent` stands where their code gave none."""

        def part(values: Array) -> Array:
            has_planes = exercise.planes and values.shape[:1] == verdict.ours.shape[:1]
            return values[plane] if has_planes else values

        self._draw_input(exercise, verdict)
        both = [part(each).ravel() for each in (verdict.ours, verdict.theirs) if each is not None]
        levels, shape = HeatMap(np.concatenate(both)[None]).range, part(verdict.ours).shape
        marks = [*_borders(shape), *_first_difference(exercise, verdict, plane)]
        ours = _heat(part(verdict.ours), levels)
        _draw(self.ours, f"Ours{_layout(exercise, shape)}", ours, *marks)
        if verdict.theirs is None:
            _say(self.theirs, "Yours", absent)
        else:
            fitting = [] if verdict.difference is None else marks
            _draw(self.theirs, "Yours", _heat(part(verdict.theirs), levels), *fitting)
        if verdict.difference is None:
            reason = absent if verdict.theirs is None else "The shapes differ"
            _say(self.difference, "Difference", reason)
            return
        gaps = part(verdict.difference)
        largest = np.abs(gaps[np.isfinite(gaps)]).max(initial=0) or 1
        gaps = np.nan_to_num(gaps, nan=largest, posinf=largest, neginf=-largest)
        caption = "Difference: yours − ours" if gaps.any() else "No difference"
        _draw(self.difference, caption, HeatMap(as_sheet(gaps), palette="signed"), *marks)

    def reset_zoom(self) -> None:
        self.given.reset_zoom()
        self.ours.reset_zoom()

    def _draw_input(self, exercise: Exercise, verdict: Verdict) -> None:
        """The largest array, under the boxes of the call that first went wrong."""
        layers: list[Layer] = []
        words, corners, written, largest = [], [], [], 0
        arrays = sum(isinstance(each, np.ndarray) for each in verdict.arguments.values())
        for name, value in verdict.arguments.items():
            if not isinstance(value, np.ndarray):
                words.append(f"{name} = {as_text(value)}")
            elif name in exercise.per_box:
                corners.append(value[verdict.first or tuple(np.array(value.shape[:2]) // 2)][None])
                layers.append(Boxes(corners[-1], f"tint{len(corners)}", fill=0.2, name=name))
            elif name == "boxes":
                scores = np.asarray(verdict.arguments.get("scores", ()))[:_MOST_LABELS]
                numbered = ",  ".join(f"{score:.2g}" for score in scores)
                words += [f"scores {numbered}"] if 0 < len(value) <= _MOST_LABELS else []
                corners.append(value)
                numbers = [str(at) for at in range(len(value))]
                layers.append(Boxes(value, "tint1", fill=0.5 / (len(value) + 1), labels=numbers))
            elif name == "scores" and "boxes" in verdict.arguments:
                continue
            elif value.size <= _MOST_LABELS and arrays > 1 and not exercise.per_box:
                written.append(f"{name} = {_listed(value)}")
            elif value.size >= largest:
                largest = value.size
                if value.size and value.min() == value.max():
                    words.append(f"{name} all {value.flat[0]:g}")
                grey = value.dtype == np.uint8
                layers = [Picture(value) if grey else HeatMap(as_sheet(value), name=name)]
        extent = None
        if corners and not any(layer.is_picture for layer in layers):
            points = np.vstack([*corners, [0, 0, 1, 1]]).reshape(-1, 2)
            margin = np.ptp(points) * 0.12
            extent = np.r_[points.min(axis=0) - margin, points.max(axis=0) + margin]
        if not layers:
            layers = [Label(0.5, 0.5, "\n".join(written), size=1.1)]
        else:
            words += written
        caption = f"Input: {'; '.join(words)}" if words else "Input"
        self.given.draw(caption, *layers, extent=extent)


def _listed(values: Array) -> str:
    items = map(_listed, values) if values.ndim > 1 else (f"{x:.3g}" for x in values.astype(float))
    return f"[{', '.join(items)}]"


def _heat(values: Array, levels: tuple[float, float] | None = None) -> HeatMap:
    return HeatMap(as_sheet(values), levels=levels)


def _borders(shape: tuple[int, ...]) -> list[Layer]:
    """Frame the values that belong to one [row, col]."""
    if len(shape) < 3 or 0 in shape:
        return []
    return [
        Grid((0, 0, *sheet_places(shape).shape[::-1]), shape[0], shape[1], "truth", opacity=0.9)
    ]


def _layout(exercise: Exercise, shape: tuple[int, ...]) -> str:
    if len(shape) < 3 or np.prod(shape) <= _MOST_WRITTEN:
        return ""
    unit = exercise.axes[0].removesuffix("row").strip() or "cell"
    return f": a frame for each {unit}, by {exercise.axes[-1]}"


def _first_difference(exercise: Exercise, verdict: Verdict, plane: int) -> list[Layer]:
    first, shape = verdict.first, verdict.ours.shape
    if first is None or (exercise.planes and first[0] != plane):
        return []
    if exercise.planes:
        first, shape = first[1:], shape[1:]
    y, x = np.argwhere(sheet_places(shape) == np.ravel_multi_index(first, shape))[0]
    return [Boxes([x, y, x + 1, y + 1], "truth", width=3, solid=True, name="first difference")]


def _draw(canvas: CanvasView, caption: str, values: HeatMap, *marks: Layer) -> None:
    rows, cols = values.values.shape
    if rows * cols == 0:
        _say(canvas, caption, "Empty")
    elif rows == 1 and cols <= _MOST_WRITTEN:  # A number, or a short list: colours add nothing.
        text = ",  ".join(map(spelled, values.values[0]))
        canvas.draw(caption, Label(0.5, 0.5, text, size=2.4, bold=True))
    else:
        canvas.draw(caption, values, *marks)


def _say(canvas: CanvasView, caption: str, text: str) -> None:
    canvas.draw(caption, Label(0.5, 0.5, text, "muted", size=1.1))
