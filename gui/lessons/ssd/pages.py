"""SSD's shrinking maps, and its choice of hard negatives."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import clip
from algorithms.one_stage.anchors import ANCHORS
from algorithms.one_stage.colours import false_colours
from algorithms.one_stage.matching import MATCHING
from algorithms.one_stage.predictions import PREDICTIONS
from algorithms.one_stage.ssd.stages import MAPS, MINING
from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.one_stage.anchors import chosen_anchor
from gui.lessons.shared.one_stage.choosing import Chosen
from gui.lessons.shared.one_stage.tiles import level_tiles, pin_in
from gui.lessons.shared.truth import asking_for_truth, drag_truth, target_caption, target_marks
from gui.shell.sheets import (
    Canvas,
    Column,
    Memo,
    Page,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    on_box,
    picture_of,
    playhead,
)
from gui.state.actions import tune
from gui.state.selection import Selection
from gui.views import Axis, Boxes, Curve, Later, Layer, Picture, Points, Rule, number, plural, tint

_CURVE_POINTS = 90
_MAP_ROLES = ("tint1", "tint2", "tint3", "tint4")
_paintings = Memo[list[Array]]()


def _painted(run: Run) -> list[Array]:
    return [false_colours([maps], like=maps)[0] for maps in run[MAPS].levels]


def _windows(chosen: Chosen) -> Array:
    """Give, for each map, the 3 x 3 cells around the chosen place."""
    anchors, levels = chosen.anchors, range(len(chosen.anchors.levels))
    cells = np.array([anchors.cell_box(n, *anchors.cell_under(n, *chosen.middle)) for n in levels])
    return cells + np.tile(cells[:, 2:] - cells[:, :2], 2) * (-1, -1, 1, 1)


def _maps_sheet(run: Run, selection: Selection) -> Sheet:
    chosen = chosen_anchor(run, selection)
    levels, windows, size = chosen.anchors.levels, _windows(chosen), run[INPUT].size
    names, sides = [each.name for each in levels], windows[:, 2] - windows[:, 0]
    painted = _paintings.get(run.keys[MAPS], lambda: _painted(run))
    tiles, extent = level_tiles(size, len(painted), shape=1.2)
    on_maps: list[Layer] = []
    on_picture: list[Layer] = []
    for tile, colours, level, window, role in zip(
        tiles, painted, levels, windows, _MAP_ROLES, strict=True
    ):
        title = tile.title(f"{level.name}: {level.cols} × {level.rows}", level is chosen.level)
        mark = Later("windows", Boxes(tile.placed(window), role, width=3))
        on_maps += [Picture(colours, tile.box), mark, title]
        grown = Boxes(clip(window, *size), role, labels=[level.name], width=3)
        on_picture.append(Later("grow", grown, before=Boxes(windows[0], role, width=3)))
    picture = PictureCanvas(
        "picture",
        f"The cells of {chosen.level.name}",
        picture_of(run, 0.25),
        chosen.grid(),
        *on_picture,
        Boxes(chosen.cell, "current", name="the cell"),
        **chosen.mouse(),
    )
    caption, pin = "The feature maps, each with a 3 × 3 window", pin_in(tiles, chosen)
    maps = Canvas("maps", caption, *on_maps, extent=extent, zoomable=False, pick=pin)
    formula = "3 × 3 cells span " + ", ".join(
        f"{tint(f'{side:.0f} px', role)} on {name}"
        for side, role, name in zip(sides, _MAP_ROLES, names, strict=True)
    )
    layout = Row((Column(picture, chosen.level_slider()), 6), (maps, 5))
    facts = {"finest": sides[0], "coarsest": sides[-1]}
    return Sheet(layout, formula, chosen.timeline(), first=("maps",), facts=facts)


def _mining_thumbnail(run: Run) -> Sequence[Layer]:
    taken = run[ANCHORS].boxes[run[MINING].ranked[: run[MINING].count]]
    return [picture_of(run, 0.3), Boxes(taken, "rejected", width=1, solid=True)]


def _mining_sheet(run: Run, selection: Selection) -> Sheet:
    mining, matching, anchors = run[MINING], run[MATCHING], run[ANCHORS]
    if not len(matching.targets.boxes):
        return asking_for_truth(run, selection)
    timeline = playhead(selection, MINING, mining.count, "negative", rate=3)
    taken = mining.ranked[: mining.count]
    current = taken[timeline.index : timeline.index + 1]
    verdicts = [Chosen(anchors, run[PREDICTIONS], index).verdict for index in current]
    hard = Boxes(
        anchors.boxes[taken], "rejected", width=1, opacity=0.5, solid=True, name="hard negative"
    )
    picture = PictureCanvas(
        "picture",
        target_caption(matching.targets),
        picture_of(run, 0.35),
        Later("hardest", hard),
        *target_marks(matching.targets, selection),
        Boxes(anchors.boxes[current], "current", labels=verdicts, width=3),
        click=on_box(anchors.boxes[taken], timeline.seek),
        drag=partial(drag_truth, run),
    )
    ranked = mining.losses[mining.ranked]
    share = ranked[: mining.count].sum() / max(ranked.sum(), 1e-300)
    formula = (
        f"{run.settings['negatives_per_positive']} × "
        f"{tint(plural(len(matching.positives), 'positive'), 'kept')}: the hardest "
        f"{tint(mining.count, 'rejected')} of {len(ranked):,}"
    )
    facts: dict[str, object] = {"kept": mining.count, "negatives": len(ranked), "share": share}
    for index, verdict in zip(current, verdicts, strict=True):
        loss = tint(number(mining.losses[index], 2), "current")
        formula = f"This one: −log p(background) = {loss}&emsp;{formula}"
        facts |= {"verdict": verdict, "iou": matching.overlaps[index]}
    layout = Row((picture, 3), (_losses(run, ranked, timeline.index), 2))
    return Sheet(layout, formula, timeline, facts=facts)


def _losses(run: Run, ranked: Array, rank: int) -> Plot:
    if not len(ranked):
        return Plot("losses", "There are no negatives")
    count, positives = run[MINING].count, max(len(run[MATCHING].positives), 1)
    ranks = np.unique(np.r_[np.geomspace(1, len(ranked), _CURVE_POINTS).astype(int), count or 1])
    used, left = ranks[ranks <= count], ranks[ranks >= count]
    ticks = {float(power): f"{10**power:,}" for power in range(5)}
    return Plot(
        "losses",
        "Every negative's loss, hardest first. Drag the line",
        Curve(np.log10(left), ranked[left - 1], "neutral", name="left out"),
        Curve(np.log10(used), ranked[used - 1], "rejected", width=3, name="learnt from"),
        Rule(x=float(np.log10(max(count, 1))), label=f"{count:,}", width=2),
        Points((np.log10(rank + 1), ranked[rank]), size=10),
        x=Axis("rank", (-0.1, float(np.log10(len(ranked))) + 0.3), ticks),
        y=Axis("loss", (0, 1.15 * max(float(ranked[0]), 0.01))),
        pick=lambda point: tune(run, "negatives_per_positive", 10 ** min(point[0], 6) / positives),
    )


MAPS_PAGE = Page(_maps_sheet, lambda run: [Picture(_painted(run)[1], (0, 0, *run[INPUT].size))])
MINING_PAGE = Page(_mining_sheet, _mining_thumbnail, related=(MATCHING,))
