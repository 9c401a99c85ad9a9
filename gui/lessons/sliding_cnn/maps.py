"""Where a class is, by all windows together; and what that cost."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.two_stage.inspection import holding
from algorithms.two_stage.sliding_windows import (
    COST,
    HEAT_MAP,
    SCORES,
    WINDOWS,
    class_heat,
    times_seen,
)
from gui.lessons.shared.networks.bars import named_bars
from gui.shell.sheets import (
    Column,
    Menu,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    Text,
    Timeline,
    follow,
    nothing,
    picture_of,
)
from gui.state.actions import Reply
from gui.state.selection import POINT, Field, Point, Selection
from gui.views import (
    Axis,
    Boxes,
    HeatMap,
    Label,
    Later,
    Layer,
    Points,
    number,
    plural,
    tint,
)
from gui.views.formula import duration

HEAT_CLASS = Field[int | None]("heat_class", None)


def _peak(values: Array, size: tuple[int, int]) -> Point:
    down, across = divmod(int(values.argmax()), values.shape[1])
    return (across + 0.5) * size[0] / values.shape[1], (down + 0.5) * size[1] / values.shape[0]


@lru_cache(maxsize=1)
def _alphabetical(labels: tuple[str, ...]) -> list[int]:
    return sorted(range(len(labels)), key=lambda each: labels[each].lower())


def _any_class(labels: tuple[str, ...], chosen: int) -> Row:
    order = _alphabetical(labels)
    names = [labels[each] for each in order]
    menu = Menu("names", "Class", names, order.index(chosen), lambda at: HEAT_CLASS.to(order[at]))
    return Row(Text("any_class", "Any class"), (menu, 1))


def _heat_thumbnail(run: Run) -> Sequence[Layer]:
    return [HeatMap(values) for values in run[HEAT_MAP].maps[:1]]


def _heat_sheet(run: Run, selection: Selection) -> Sheet:
    scores, classes, size = run[SCORES], run[HEAT_MAP].classes, run[INPUT].size
    if not len(classes):
        return nothing(picture_of(run))
    chosen = selection[HEAT_CLASS]
    chosen = int(classes[0]) if chosen is None else min(chosen, len(scores.labels) - 1)
    ready, name = run[HEAT_MAP].maps[classes == chosen], scores.labels[chosen]
    heat = ready[0] if len(ready) else class_heat(run[INPUT], scores, chosen)
    point = POINT.at(selection) or _peak(heat, size)
    top = max(float(f"{heat.max():.2g}"), 0.05)  # An absent class stays clear.
    warmth = HeatMap(heat, (0, 0, *size), levels=(top / 2, top), opacity=0.6, name="probability")
    picture = PictureCanvas(
        "picture",
        f"Where is the {name}?",
        picture_of(run),
        Later("heat", warmth),
        Points(point, "current", shape="cross", size=11),
        **follow(POINT),
    )

    def seek(place: int) -> Reply:
        return HEAT_CLASS.to(classes.take(place, mode="clip"))

    bars = [
        (f"{scores.labels[each]} {best:.2f}", best, "current" if each == chosen else "neutral")
        for each, best in zip(classes, scores.probabilities[:, classes].max(axis=0), strict=True)
    ]
    across = Axis(range=(0, 1), ticks={})
    leaders = named_bars("leaders", "The best classes. Click one", bars, across, choose=seek)
    around = holding(scores.boxes, *point)
    probabilities = scores.probabilities[around, chosen]
    formula = "No window holds this point."
    if len(around):
        formula = (
            f"here: the sum of p({tint(name, 'current')}) over the windows that hold it, "
            f"{number(probabilities.sum(), 2)} / {plural(len(around), 'window')} = "
            + tint(number(probabilities.mean(), 3), "current")
        )
    beside = Column(_any_class(scores.labels, chosen), leaders)
    timeline = Timeline(int(np.argmax(classes == chosen)), len(classes), "class", seek, rate=0.7)
    return Sheet(Row((picture, 2), beside), formula, timeline, facts={"name": name})


def _views(run: Run) -> Array:
    return times_seen(run[INPUT], run[WINDOWS].warps.boxes)


def _cost_sheet(run: Run, selection: Selection) -> Sheet:
    cost = run[COST]
    if not cost.windows:
        return nothing(picture_of(run))
    boxes, views, size = run[WINDOWS].warps.boxes, _views(run), run[INPUT].size
    point = POINT.at(selection) or (size[0] / 2, size[1] / 2)
    around = holding(boxes, *point)
    picture = PictureCanvas(
        "picture",
        f"The network goes over the average pixel {number(cost.views, 0)} times",
        picture_of(run),
        HeatMap(views, (0, 0, *size), levels=(0, views.max()), opacity=0.45, name="times"),
        Boxes(boxes[around], "truth", width=1, opacity=0.4, solid=True),
        Points(point, "current", size=9),
        Label(point[0], point[1], f"{len(around)} times", "current", anchor=(0.5, 1.4)),
        **follow(POINT),
    )
    bars = [
        (f"{text}: {number(work / 1e9, 0)} billion", float(np.log10(max(work, 1e9))), role)
        for text, work, role in (
            ("the whole picture, once", cost.one_pass_multiply_adds, "kept"),
            (f"these {plural(cost.windows, 'window')}", cost.multiply_adds, "current"),
            ("a fine search", cost.dense_multiply_adds, "rejected"),
        )
    ]
    across = Axis(range=(9, max(value for _, value, _ in bars) + 0.1), ticks={})
    plot = named_bars("work", "The work, in multiply-adds (log scale)", bars, across, base=9)
    seconds = run.seconds(SCORES)
    each = seconds / cost.windows
    formula = (
        f"measured: {tint(plural(cost.windows, 'window'), 'current')} × {duration(each)} = "
        f"{tint(duration(seconds), 'current')} &emsp; at that rate, "
        f"{tint(plural(cost.dense_windows, 'window'), 'rejected')} would take "
        + tint(_long_duration(each * cost.dense_windows), "rejected")
    )
    facts = {"dense": cost.dense_windows, "time": _long_duration(each * cost.dense_windows)}
    return Sheet(Row((picture, 3), (plot, 2)), formula, facts=facts)


HEAT_MAP_PAGE = Page(_heat_sheet, _heat_thumbnail, related=(WINDOWS,))
COST_PAGE = Page(_cost_sheet, lambda run: [HeatMap(_views(run))], related=(WINDOWS,))


def _long_duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else duration(seconds)
