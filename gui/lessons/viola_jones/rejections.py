"""Where the windows left: a map, the survivors of any stage, and the funnel."""

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.viola_jones.pyramid import PYRAMID
from algorithms.viola_jones.rejections import (
    NO_WINDOW,
    REJECTIONS,
    Rejections,
    level_depth,
    surviving_boxes,
)
from algorithms.viola_jones.scan import SCAN
from algorithms.viola_jones.window import WINDOW
from gui.lessons.viola_jones.chosen import choose
from gui.shell.sheets import (
    Column,
    Memo,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    Slider,
    Timeline,
    playhead,
)
from gui.state.actions import GoTo, Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Bars, Boxes, HeatMap, Layer, Picture, plural, tint
from gui.views.axes import LOG_FLOOR, log_height

LEVEL = Field[int]("depth_level", 0)  # Counted from 1; 0 stands for all.
_EARLY = 5  # stages
_maps = Memo[list[Layer]]()


def _sheet(run: Run, selection: Selection) -> Sheet:
    pyramid, scan = run[PYRAMID], run[SCAN]
    stages, levels = scan.stage_count, len(pyramid.levels)
    timeline = playhead(
        selection,
        REJECTIONS,
        stages + 1,
        "stage",
        default=14,
        first=0,
        beats=[*range(8), *range(8, stages, 2), stages],
    )
    stage, level = timeline.index, min(selection[LEVEL], levels)

    def examine(point: Point) -> Reply:
        return choose(("point", level - 1, *point) if level else ("deepest", *point)), GoTo(WINDOW)

    def depth_map() -> list[Layer]:
        depth = level_depth(pyramid, scan, level - 1) if level else run[REJECTIONS].depth
        return _depth_map(run, depth)

    layers = _maps.get((run.keys[REJECTIONS], level), depth_map)
    caption = f"How far {'each' if level else 'the best'} got here"
    depths = Column(
        PictureCanvas("depths", caption, *layers, click=examine),
        Slider("level", "Level", level, levels + 1, LEVEL.to, str(level or "all")),
    )
    boxes = surviving_boxes(pyramid, scan, stage)
    when = f"After stage {stage}" if stage else "Before stage 1"
    still_in = [*run[REJECTIONS].entering.tolist(), run[REJECTIONS].accepted]
    caption = f"{when}: {plural(still_in[stage], 'window')}"
    left = Boxes(boxes, width=1, opacity=0.9 if len(boxes) > 3000 else 0.6, name="still in")
    survivors = Column(
        PictureCanvas("survivors", caption, Picture(pyramid.grey, dim=0.4), left, click=examine),
        Slider("stage", "Stage", stage, stages + 1, timeline.seek, str(stage)),
    )
    funnel, formula = _funnel(run[REJECTIONS], timeline)
    result, early = run[REJECTIONS], min(_EARLY, stages)
    tried = result.positions - result.skipped
    facts = {
        "windows": plural(tried, "window"),
        "early": early,
        "gone": 1 - still_in[early] / max(tried, 1),
        "mean": result.mean_features,
        "features": int(result.features.sum()),
    }
    layout = Row((funnel, 6), (survivors, 3), (depths, 3))
    return Sheet(layout, formula, timeline, facts=facts)


PAGE = Page(
    _sheet,
    lambda run: _depth_map(run, run[REJECTIONS].depth),
    related=(SCAN, PYRAMID),
    selection=(LEVEL,),
)


def _depth_map(run: Run, depth: Array) -> list[Layer]:
    values = np.where(depth == NO_WINDOW, np.float32("nan"), depth)
    heat = HeatMap(values, levels=(0, run[SCAN].stage_count), opacity=0.85, name="stages passed")
    return [Picture(run[PYRAMID].grey, dim=0.4), heat]


def _funnel(funnel: Rejections, timeline: Timeline) -> tuple[Plot, str]:
    left = np.r_[funnel.entering, funnel.accepted]  # after 0, 1, 2, … stages
    before = np.r_[funnel.positions - funnel.skipped, funnel.entering]
    stage, numbers = timeline.index, np.arange(len(left))
    shares = np.r_[funnel.flat / max(before[0], 1), funnel.rejected_share]
    low, high = log_height(left), log_height(before)

    def lost(some: slice, name: str = "") -> Bars:
        labels = [f"−{share:.0%}" for share in shares[some]]
        x, top, base = numbers[some], high[some], low[some]
        return Bars(x, top, "rejected", base=base, labels=labels, label_anchor=0.05, name=name)

    plot = Plot(
        "funnel",
        "Windows left after each stage (log scale)",
        Bars(numbers, low, "kept", base=LOG_FLOOR, name="still in"),
        Bars(stage, low[stage], "current", base=LOG_FLOOR),
        lost(slice(stage, stage + 1)),  # First, so that its label is sure of a place.
        lost(slice(None), "rejected there"),
        x=Axis("stage (0 is the contrast gate)", whole=True),
        y=Axis.powers_of_ten("windows", before[0]),
        pick=timeline.pick,
    )
    actor = "The contrast gate"
    if stage:
        actor = f"Stage {stage}, with {funnel.features[stage - 1]} features,"
    return plot, (
        f"{actor} rejects {tint(before[stage] - left[stage], 'rejected')} of {before[stage]:,} = "
        f"{tint(f'{shares[stage]:.0%}', 'rejected')}, and leaves {tint(left[stage], 'current')}."
        f"<br>The average window costs <b>{funnel.mean_features:.1f}</b> of the cascade's "
        f"{funnel.features.sum():,} features."
    )
