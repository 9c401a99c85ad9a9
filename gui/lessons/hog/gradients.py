"""The gradient as arrows, beside the two differences that it is made of."""

import numpy as np

from algorithms.hog.gradients import GRADIENTS, Gradients, subtracted_values
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.hog.example import across_example, chosen_pixel, close_look
from gui.shell.sheets import (
    Column,
    Memo,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Timeline,
    follow,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import POINT, Selection
from gui.views import (
    ArrowField,
    Boxes,
    Circles,
    HeatMap,
    HueMap,
    Later,
    Layer,
    Points,
    number,
    terms,
    tint,
)

_recent = Memo[tuple[float, list[Layer]]]()  # Hovering changes none of the maps.


def _sheet(run: Run, selection: Selection) -> Sheet:
    field, (x, y), width = run[GRADIENTS], chosen_pixel(run, selection), run[INPUT].size[0]
    full, (dx, dy) = _recent.get(run.keys[GRADIENTS], lambda: _maps(field))
    centre, focus = (x + 0.5, y + 0.5), close_look(run, selection)
    spot = Circles(centre, 0.7, "current"), Points(centre, "current", size=6)

    def panel(name: str, caption: str, *layers: Layer) -> PictureCanvas:
        return PictureCanvas(name, caption, *layers, *spot, focus=focus, **follow(POINT))

    def seek(index: int) -> Reply:
        return POINT.pin((index % width, index // width))

    arrows = ArrowField(field.dx, field.dy, full, "truth", spacing=30, name="from dark to light")
    picture = panel(
        "picture", "The gradient as arrows", picture_of(run, 0.3), Later("arrows", arrows)
    )
    marks = picture_of(run), Boxes(focus, "current")
    whole = PictureCanvas("whole", "Click to look elsewhere", *marks, pick=POINT.pin)
    differences = Row(panel("dx", "dx: right − left", dx), panel("dy", "dy: below − above", dy))
    beats = across_example(run, 1, width)
    return Sheet(
        Row((picture, 3), (Column(differences, whole), 2)),
        _formula(run[INPUT].image, field, x, y),
        Timeline(y * width + x, field.dx.size, "pixel", seek, 12, width, beats=beats),
    )


PAGE = Page(_sheet, lambda run: [_hues(run[GRADIENTS])])


def _strong(magnitude: Array) -> float:
    """A strength that few pixels exceed, so that one glint does not darken the whole map."""
    return float(np.percentile(magnitude[::3, ::3], 99.5)) or 1.0


def _hues(field: Gradients) -> HueMap:
    full = _strong(field.magnitude) / 4
    return HueMap(np.radians(field.orientation), strength=field.magnitude, full=full)


def _maps(field: Gradients) -> tuple[float, list[Layer]]:
    full = float(f"{_strong(field.magnitude):.2g}")
    return full, [
        HeatMap(field.dx, palette="signed", levels=(-full, full), name="dx"),
        HeatMap(field.dy, palette="signed", levels=(-full, full), name="dy"),
    ]


def _formula(image: Array, field: Gradients, x: int, y: int) -> str:
    dx, dy = tint(number(field.dx[y, x], 2), "tint1"), tint(number(field.dy[y, x], 2), "tint2")
    pairs, gamma = subtracted_values(image, field.rule, y, x), field.rule.gamma
    across, down = (" − ".join(number(value, 2) for value in pair) for pair in pairs)
    power = "" if gamma == 1 else f", with brightness to the power {gamma:g}"
    return terms(
        f"at ({x}, {y}){power}: dx = {across} = {dx}",
        f", dy = {down} = {dy}",
        f"<br>magnitude = √(({dx})² + ({dy})²) = "
        f"{tint(number(field.magnitude[y, x], 2), 'current')} &emsp; "
        f"orientation = atan2({dy}, {dx}) = {tint(f'{field.orientation[y, x]:.0f}°', 'current')}",
    )
