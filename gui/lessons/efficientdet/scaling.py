"""Compound scaling: the paper's detectors drawn to scale, with their cost and accuracy."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.efficientdet.scaling import FAMILY, SCALING, Scaling, Size
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.efficientdet.insets import Inset
from gui.shell.sheets import Canvas, Page, Plot, Row, Sheet, Timeline
from gui.state.actions import Reply, SetParameters
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Curve, Label, Later, Layer, Points, number, tint
from gui.views.contact_sheet import fitted

_SMALLEST, _LARGEST = FAMILY[0], FAMILY[-1]
_SLAB = 0.06  # From one layer to the next. The largest picture is 1 across.
_BIFPN_LEFT, _HEAD_LEFT = 1.08, 1.63
_COSTS = np.log10([each.multiply_adds for each in FAMILY])


def _set_phi(phi: int) -> Reply:
    return SetParameters({"phi": int(np.clip(phi, 0, len(FAMILY) - 1))})


def _square(size: Size) -> Array:
    side = size.side / _LARGEST.size.side
    return np.array([0, 1 - side, side, 1])


def _slabs(left: float, count: int, size: Size) -> Array:
    """One for each layer, as tall as it has channels. Those beyond `count` lie on the last."""
    lefts = left + _SLAB * np.minimum(np.arange(_LARGEST.size.bifpn_layers), count - 1)
    top = np.full(len(lefts), 1 - size.channels / _LARGEST.size.channels)
    return np.c_[lefts, top, lefts + 0.7 * _SLAB, np.ones(len(lefts))]


def _to_scale(image: Array, size: Size) -> list[Layer]:
    return [
        Inset(image, fitted(image, _square(size)).box),
        Boxes(_square(size), "tint1", width=3),
        Boxes(_slabs(_BIFPN_LEFT, size.bifpn_layers, size), "tint2", fill=1, width=0),
        Boxes(_slabs(_HEAD_LEFT, size.head_layers, size), "tint3", fill=1, width=0),
    ]


def _outlines(size: Size) -> Array:
    stacks = (
        _slabs(_BIFPN_LEFT, size.bifpn_layers, size),
        _slabs(_HEAD_LEFT, size.head_layers, size),
    )
    return np.array([_square(size), *(np.r_[each[0, :2], each[-1, 2:]] for each in stacks)])


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [fitted(run[INPUT].image, _square(each.size)) for each in FAMILY[::-3]]


def _sheet(run: Run, selection: Selection) -> Sheet:
    scaling, image = run[SCALING], run[INPUT].image
    own, size = scaling.published, scaling.published.size
    captions = (
        (0, f"{size.side} × {size.side} px\nEfficientNet-{own.backbone}", "tint1"),
        (_BIFPN_LEFT, f"BiFPN: {size.bifpn_layers} layers\n{size.channels} channels", "tint2"),
        (_HEAD_LEFT, f"Head:\n{size.head_layers} layers", "tint3"),
    )
    grown = zip(_to_scale(image, size), _to_scale(image, _SMALLEST.size), strict=True)
    drawing = Canvas(
        "sizes",
        f"The paper's EfficientDet-{own.name}, to scale",
        Boxes(_square(_LARGEST.size), "neutral", width=1),
        Label(0.98, 0.02, _LARGEST.name, "neutral", anchor=(1, 0)),
        *(Later("grow", after, before=before) for after, before in grown),
        *(
            Later("grow", Label(x, 1.03, text, role, anchor=(0, 0), bold=True))
            for x, text, role in captions
        ),
        Boxes(_outlines(_SMALLEST.size), "text", name=f"{_SMALLEST.name}, the smallest"),
        extent=(-0.04, -0.04, _HEAD_LEFT + 5.5 * _SLAB, 1.2),
    )
    facts = {
        "name": own.name,
        "ap": own.ap,
        "gain": own.ap - _SMALLEST.ap,
        "times": own.multiply_adds / _SMALLEST.multiply_adds,
    }
    timeline = Timeline(scaling.phi, len(FAMILY), "φ", _set_phi, rate=0.8, first=0)
    layout = Row((drawing, 5), (_costs(scaling), 3), fixed=True)
    return Sheet(layout, _formula(scaling), timeline, facts=facts)


def _formula(scaling: Scaling) -> str:
    phi, rule, used = scaling.phi, scaling.by_rule, scaling.published.size

    def outcome(by_rule: int, in_table: int, role: str) -> str:
        if by_rule == in_table:
            return tint(str(in_table), role)
        return f"{by_rule} (built as {tint(str(in_table), role)})"

    return (
        f"512 + 128 · {phi} = {outcome(rule.side, used.side, 'tint1')} px"
        f"&emsp;64 · 1.35<sup>{phi}</sup> ≈ {outcome(rule.channels, used.channels, 'tint2')}"
        f" channels&emsp;3 + {phi} = {outcome(rule.bifpn_layers, used.bifpn_layers, 'tint2')}"
        " layers"
    )


def _costs(scaling: Scaling) -> Plot:
    own, aps = scaling.published, [each.ap for each in FAMILY]
    text = (
        f"{own.name}: AP {own.ap}\n{own.multiply_adds:g} billion FLOPs\n"
        f"{number(own.weights, 1)} million weights"
    )
    return Plot(
        "costs",
        "The authors' results on COCO",
        Curve(_COSTS, aps, "neutral"),
        Points(np.c_[_COSTS, aps], "neutral", size=8),
        Points((_COSTS[scaling.phi], own.ap), size=14),
        Label(2.65, 31, text, "current", anchor=(1, 1), bold=True),
        x=Axis("billions of multiply-adds (FLOPs)", (0.2, 2.7), {1.0: "10", 2.0: "100"}),
        y=Axis("AP", (30, 56), whole=True),
        pick=lambda point: _set_phi(int(abs(_COSTS - point[0]).argmin())),
    )


SCALING_PAGE = Page(_sheet, _thumbnail)
