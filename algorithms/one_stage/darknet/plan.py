"""Check a cfg, and work out each layer's inputs, shape and share of the weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from algorithms.one_stage.darknet.cfg import Section
from algorithms.pipeline import Array

Shape = tuple[int, int, int]  # channels, rows, cols

ACTIVATIONS = ("linear", "leaky", "relu", "ramp", "logistic", "mish", "swish")
BATCH_NORM_EPSILON = 1e-5
LEAK = 0.1
OUTPUTS = ("detection", "region", "yolo")  # The last layers of v1, v2 and v3.
_DENSE = ("local", "connected", "detection")  # Only these, and dropout, may follow one of them.
MAX_VALUES = 1 << 27  # In one layer's output: half a gigabyte.
# Options that change what a layer computes in ways that we do not follow, with their "off" values.
_UNSUPPORTED = dict.fromkeys(
    ("antialiasing", "background", "binary", "coordconv", "dontload", "dontloadscales", "extra",
     "flatten", "flipped", "maxpool_depth", "new_coords", "reverse", "share_index", "stride_x",
     "stride_y", "tree", "xnor"), "0",
) | {"weights_type": "none", "coords": "4", "scale": "1", "alpha": "1", "beta": "1"}  # fmt: skip


@dataclass(frozen=True)
class Output:
    """What a `region` or `yolo` layer says about the numbers that reach it."""

    anchors: Array  # (anchors, 2) in network pixels
    classes: int
    softmax: bool  # Else each class is a yes or no of its own.
    reach: float  # scale_x_y


@dataclass(frozen=True)
class Cells:
    """What v1's `detection` layer says about them."""

    side: int
    boxes: int
    classes: int
    softmax: bool
    roots: bool  # Are widths and heights given as their square roots?


@dataclass(frozen=True)
class Planned:
    kind: str
    sources: tuple[int, ...]  # Indices into the plan, whose first entry is the picture.
    shape: Shape
    settings: dict[str, int] = field(default_factory=dict)
    activation: str = "linear"
    weight_count: int = 0
    output: Output | None = None
    cells: Cells | None = None


Plan = Sequence[Planned]


def own_size(sections: Sequence[Section]) -> tuple[int, int]:
    return sections[0].whole("width", high=4096), sections[0].whole("height", high=4096)


def plan_network(sections: Sequence[Section], size: tuple[int, int]) -> list[Planned]:
    if (channels := sections[0].whole("channels", 3)) not in (1, 3):
        raise sections[0].error(f"channels must be 1 or 3, not {channels}")
    plan = [Planned("picture", (), (channels, size[1], size[0]))]
    for section in sections[1:]:
        if section.kind not in _PLANNERS:
            raise section.error(f"detscope does not run this layer; it runs {', '.join(_PLANNERS)}")
        for key, off in _UNSUPPORTED.items():
            if section.options.get(key, off) not in (off, f"{off}.0"):
                raise section.error(f"detscope does not run {key}={section.options[key]}")
        if section.kind not in (*_DENSE, "dropout") and first_dense(plan) < len(plan):
            raise section.error(f"detscope does not run it after [{plan[first_dense(plan)].kind}]")
        if plan[-1].cells:
            raise section.error("[detection] must be the last layer")
        plan.append(_PLANNERS[section.kind](section, plan))
        if min(plan[-1].shape) < 1 or math.prod(plan[-1].shape) > MAX_VALUES:
            raise section.error(f"its output would be {_describe(plan[-1].shape)}")
    classes = {read.classes for layer in plan if (read := layer.output or layer.cells)}
    if not classes:
        raise sections[0].error(
            "there is no [detection], [region] or [yolo] layer, so it is not a detector"
        )
    if first_dense(plan) < len(plan) and any(layer.output for layer in plan):
        raise sections[0].error("detscope does not run v1's layers beside [region] or [yolo]")
    if len(classes) > 1:
        raise sections[0].error(f"its layers disagree on the number of classes: {sorted(classes)}")
    return plan


def first_dense(plan: Plan) -> int:
    """Give the index at which v1's last layers start, or the plan's length if it has none."""
    return next((index for index, layer in enumerate(plan) if layer.kind in _DENSE), len(plan))


def _convolutional(section: Section, plan: Plan) -> Planned:
    channels, *sides = plan[-1].shape
    filters, size, groups = (section.whole(key, 1) for key in ("filters", "size", "groups"))
    stride, dilation = section.whole("stride", 1), section.whole("dilation", 1, high=64)
    padding = size // 2 if section.whole("pad", 0, low=0) else section.whole("padding", 0, low=0)
    if channels % groups or filters % groups:
        raise section.error(f"groups={groups} must divide {channels} inputs and {filters} filters")
    rows, cols = ((side + dilation * (2 * padding - size + 1) - 1) // stride + 1 for side in sides)
    normalised = min(section.whole("batch_normalize", 0, low=0), 1)
    settings = {"size": size, "stride": stride, "padding": padding * dilation, "groups": groups}
    settings |= {"dilation": dilation, "normalised": normalised}
    count = filters * (1 + 3 * normalised + channels // groups * size * size)
    activation = _activation(section, "logistic")
    return Planned(section.kind, _last(plan), (filters, rows, cols), settings, activation, count)


def _local(section: Section, plan: Plan) -> Planned:
    """Here `pad` counts cells, and Darknet takes any but 0 to keep the map's size."""
    channels, *sides = plan[-1].shape
    filters, size, stride = (section.whole(key, 1) for key in ("filters", "size", "stride"))
    if (padding := section.whole("pad", 0, low=0)) and 2 * padding != size - 1:
        raise section.error(f"pad={padding} does not fit size={size}")
    rows, cols = ((side + 2 * padding - size) // stride + 1 for side in sides)
    settings = {"size": size, "stride": stride, "padding": padding}
    count = filters * rows * cols * (1 + channels * size * size)
    activation = _activation(section, "logistic")
    return Planned(section.kind, _last(plan), (filters, rows, cols), settings, activation, count)


def _connected(section: Section, plan: Plan) -> Planned:
    outputs = section.whole("output", 1)
    normalised = min(section.whole("batch_normalize", 0, low=0), 1)
    count = outputs * (1 + 3 * normalised + math.prod(plan[-1].shape))
    activation = _activation(section, "logistic")
    return Planned(section.kind, _last(plan), (outputs, 1, 1), {}, activation, count)


def _crop(section: Section, plan: Plan) -> Planned:
    """It cuts at random in training. Afterwards it only takes 0 to 1 onto −1 to 1."""
    if (section.whole("crop_height", 1), section.whole("crop_width", 1)) != plan[-1].shape[1:]:
        raise section.error("detscope runs only a crop that is as large as its input")
    settings = {"adjusted": int(not section.whole("noadjust", 0, low=0))}
    return Planned(section.kind, _last(plan), plan[-1].shape, settings)


def _maxpool(section: Section, plan: Plan) -> Planned:
    channels, *sides = plan[-1].shape
    stride = section.whole("stride", 1)
    size = section.whole("size", stride, high=64)
    padding = section.whole("padding", size - 1, low=0, high=2 * size - 2)  # Both sides together.
    rows, cols = ((side + padding - size) // stride + 1 for side in sides)
    settings = {"size": size, "stride": stride, "padding": padding}
    return Planned(section.kind, _last(plan), (channels, rows, cols), settings)


def _route(section: Section, plan: Plan) -> Planned:
    sources, groups = _sources(section, "layers", plan), section.whole("groups", 1)
    shapes = [plan[source].shape for source in sources]
    if len({shape[1:] for shape in shapes}) > 1 or any(shape[0] % groups for shape in shapes):
        raise section.error(f"it cannot join {' and '.join(map(_describe, shapes))}")
    settings = {"groups": groups, "group": section.whole("group_id", 0, low=0, high=groups - 1)}
    channels = sum(shape[0] for shape in shapes) // groups
    return Planned(section.kind, sources, (channels, *shapes[0][1:]), settings)


def _shortcut(section: Section, plan: Plan) -> Planned:
    sources = _last(plan) + _sources(section, "from", plan)
    if len(shapes := dict.fromkeys(plan[source].shape for source in sources)) > 1:
        raise section.error(f"detscope does not add {' to '.join(map(_describe, shapes))}")
    return Planned(section.kind, sources, plan[-1].shape, {}, _activation(section, "linear"))


def _upsample(section: Section, plan: Plan) -> Planned:
    (channels, rows, cols), stride = plan[-1].shape, section.whole("stride", 2)
    shape = channels, rows * stride, cols * stride
    return Planned(section.kind, _last(plan), shape, {"stride": stride})


def _reorg(section: Section, plan: Plan) -> Planned:
    (channels, rows, cols), stride = plan[-1].shape, section.whole("stride", 1)
    if rows % stride or cols % stride or channels % stride**2:
        raise section.error(f"stride={stride} does not divide {_describe(plan[-1].shape)}")
    shape = channels * stride**2, rows // stride, cols // stride
    return Planned(section.kind, _last(plan), shape, {"stride": stride})


def _dropout(section: Section, plan: Plan) -> Planned:
    return Planned(section.kind, _last(plan), plan[-1].shape)


def _output(section: Section, plan: Plan) -> Planned:
    """v2's `region` gives anchors in cells. v3's `yolo` gives pixels, and picks some by `mask`."""
    (channels, rows, cols), (_, height, width) = plan[-1].shape, plan[0].shape
    sides, classes = section.numbers("anchors"), section.whole("classes", 20)
    count = section.whole("num", max(len(sides) // 2, 1))
    if len(sides) < 2 * count or min(sides) <= 0:
        raise section.error(f"anchors must be {count} pairs of positive numbers")
    mask = section.numbers("mask", ",".join(map(str, range(count))))
    if not set(mask) <= set(range(count)):
        raise section.error(f"mask must pick from anchors 0 to {count - 1}")
    if channels != len(mask) * (5 + classes):
        raise section.error(
            f"{len(mask)} anchors and {classes} classes need filters={len(mask) * (5 + classes)} "
            f"in the layer before, not {channels}"
        )
    if height * cols != width * rows or width % cols:
        raise section.error(f"a grid of {cols}x{rows} does not divide the input, {width}x{height}")
    is_region = section.kind == "region"
    anchors = np.reshape(sides[: 2 * count], (-1, 2))[np.array(mask, int)]
    softmax = is_region and section.whole("softmax", 0, low=0) > 0
    in_pixels = anchors * (width // cols if is_region else 1)
    output = Output(in_pixels, classes, softmax, section.real("scale_x_y", 1))
    return Planned(section.kind, _last(plan), plan[-1].shape, output=output)


def _detection(section: Section, plan: Plan) -> Planned:
    side, boxes = section.whole("side", 7), section.whole("num", 1)
    softmax, roots = (section.whole(key, 0, low=0) > 0 for key in ("softmax", "sqrt"))
    cells = Cells(side, boxes, section.whole("classes", 1), softmax, roots)
    if (given := math.prod(plan[-1].shape)) != (needed := side**2 * (5 * boxes + cells.classes)):
        raise section.error(
            f"{side}x{side} cells with {boxes} boxes and {cells.classes} classes need "
            f"output={needed} in the layer before, not {given}"
        )
    return Planned(section.kind, _last(plan), plan[-1].shape, cells=cells)


def _sources(section: Section, key: str, plan: Plan) -> tuple[int, ...]:
    """Darknet counts layers from 0, or backwards from this one."""
    sources = [each + (len(plan) if each < 0 else 1) for each in section.numbers(key)]
    if not all(source.is_integer() and 0 < source < len(plan) for source in sources):
        raise section.error(f"{key}={section.options[key]} must name earlier layers")
    return tuple(map(int, sources))


def _activation(section: Section, default: str) -> str:
    if (name := section.options.get("activation", default)) not in ACTIVATIONS:
        raise section.error(
            f"detscope does not run activation={name}; it runs {', '.join(ACTIVATIONS)}"
        )
    return name


def _last(plan: Plan) -> tuple[int, ...]:
    return (len(plan) - 1,)


def _describe(shape: Shape) -> str:
    return f"{shape[2]}x{shape[1]}x{shape[0]}"


_PLANNERS: dict[str, Callable[[Section, Plan], Planned]] = {
    "convolutional": _convolutional,
    "maxpool": _maxpool,
    "route": _route,
    "shortcut": _shortcut,
    "upsample": _upsample,
    "reorg": _reorg,
    "dropout": _dropout,
    "crop": _crop,
    "local": _local,
    "connected": _connected,
    "detection": _detection,
    "region": _output,
    "yolo": _output,
}
