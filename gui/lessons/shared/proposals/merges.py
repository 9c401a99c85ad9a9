"""The merging, one pair at a time: in the picture, in the tree, and as a sum of similarities."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Report, Run
from algorithms.proposals.inspection import tree_places
from algorithms.proposals.merging import MERGES, SIMILARITIES, Hierarchy, regions_after
from algorithms.proposals.segments import SEGMENTS
from gui.lessons.shared.proposals.regions import describe_strategy, label_at, mosaic, whole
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
    nothing,
    picture_of,
)
from gui.shell.sheets.sheet import BEATS
from gui.state.actions import Reply
from gui.state.selection import Field, Point, Selection
from gui.views import Axis, Boxes, Later, Layer, Lines, Points, Rule, number, tint
from gui.views.region import Region

STRATEGY, MERGE = Field[int]("strategy", 0), Field[int | None]("merge", None)
EVENT = Field[int | None]("merge_event", None)  # The playhead. It overrides those two.
_MODEST = 0.12  # of the picture
_trees = Memo[Array]()


def chosen_merge(run: Run, selection: Selection) -> tuple[int, int]:
    """Give a strategy, and a merge in it."""
    trees, log, event = run[MERGES].strategies, run.events(MERGES), selection[EVENT]
    if event is not None and len(log):
        return log.locate(min(event, len(log) - 1))
    strategy, merge = min(selection[STRATEGY], len(trees) - 1), selection[MERGE]
    if merge is None:
        merge = _telling_merge(trees[strategy])
    return strategy, max(min(merge, trees[strategy].leaves - 2), 0)


def _go(strategy: int, merge: int) -> Reply:
    return STRATEGY.to(strategy), MERGE.to(max(merge, 0)), EVENT.to(None)


def _point_at(run: Run, report: Report) -> Reply:
    return _go(report.focus["strategy"], report.focus["merge"])


def _thumbnail(run: Run) -> Sequence[Layer]:
    tree = run[MERGES].strategies[0]
    labels = _labels_after(run, tree, tree.leaves * 3 // 4)
    return [mosaic(run[SEGMENTS].image, labels, whole(run), borders=False)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    trees, log, box = run[MERGES].strategies, run.events(MERGES), whole(run)
    strategy, merge = chosen_merge(run, selection)
    tree = trees[strategy]
    left, described = tree.leaves - merge, describe_strategy(run, tree)

    def switch(to: int) -> Reply:
        """Keep the number of regions that are left, so that strategies can be compared."""
        return _go(to, trees[to].leaves - left)

    def grow(point: Point) -> Reply:
        """Go on to the next merge that takes in this place."""
        region = label_at(labels, box, point)
        region = tree.leaves + merge if region in tree.pairs[merge] else region
        later = np.flatnonzero((tree.pairs == region).any(axis=1))
        return _go(strategy, later[0] if len(later) else merge)

    strategies = Slider("strategies", "Strategy", strategy, len(trees), switch, described)
    if tree.leaves == 1:  # The layout stays, since the slider may be under a drag.
        bare = Column(nothing(picture_of(run)).layout, strategies)
        why = "This strategy starts with one region, so it has nothing to merge."
        return Sheet(Row((bare, 2), Plot("tree")), why)
    labels, (one, other) = _labels_after(run, tree, merge), tree.pairs[merge]
    joined = Boxes(tree.boxes[tree.leaves + merge], "current", width=3, name="a new proposal")
    picture = PictureCanvas(
        "picture",
        f"Merge {merge + 1:,} of {tree.leaves - 1:,}: {left:,} regions are left",
        mosaic(run[SEGMENTS].image, labels, box, 0.3),
        Region(labels == one, box, "tint3", fill=0.55, name="one region"),
        Region(labels == other, box, "tint2", fill=0.55, name="its most similar neighbour"),
        Later("box", joined),
        click=grow,
    )
    start = int(log.starts[strategy])
    beats = start + tree.leaves - np.geomspace(tree.leaves, 2, BEATS).round().astype(int)
    timeline = Timeline(start + merge, len(log), "merge", EVENT.to, rate=6, beats=beats.tolist())
    layout = Row((Column(picture, strategies), 2), _tree(run, strategy, merge))
    formula = _formula(tree.similarities[merge], tree.weights)
    return Sheet(layout, formula, timeline, facts={"regions": tree.leaves})


MERGES_PAGE = Page(_sheet, _thumbnail, selection=(STRATEGY, MERGE, EVENT), point_at=_point_at)


def _tree(run: Run, strategy: int, merge: int) -> Plot:
    tree = run[MERGES].strategies[strategy]
    branches = _trees.get((run.keys[MERGES], strategy), lambda: _branches(tree))
    one, other, joint = branches[merge]
    ticks = {-float(power): f"{10**power:,}" for power in range(len(str(tree.leaves)))}
    return Plot(
        "tree",
        "The merge tree. Drag along it",
        Lines(branches[merge + 1 :], "neutral", width=1, opacity=0.3),
        Lines(branches[:merge], "neutral", width=1),
        Rule(x=joint[0], width=1),
        Lines(one, "tint3", width=3),
        Lines(other, "tint2", width=3),
        Lines(joint, "current", width=3),
        Points([one[:2]], "tint3"),
        Points([other[:2]], "tint2"),
        x=Axis("regions left", (-np.log10(tree.leaves) - 0.03, 0.06), ticks),
        y=Axis(range=(-0.03, 1.03), ticks={}),
        pick=lambda at: _go(strategy, tree.leaves - 1 - round(10 ** -np.clip(at[0], -9, 0))),
    )


def _formula(terms: Array, weights: Array) -> str:
    products = " + ".join(
        f"{weight:g} · {name} {tint(number(term, 2), 'tint1')}"
        for weight, name, term in zip(weights, SIMILARITIES, terms, strict=True)
    )
    total = tint(number(terms @ weights, 2), "current")
    return f"{products} = {total}, the highest of all neighbours"


def _telling_merge(tree: Hierarchy) -> int:
    """One of two regions that are both large enough to see, and far from the whole picture."""
    modest = tree.sizes[tree.leaves :] <= _MODEST * tree.sizes[-1]
    return int(np.argmax(np.r_[tree.sizes[tree.pairs].min(axis=1) * modest, 0]))


def _labels_after(run: Run, tree: Hierarchy, merges: int) -> Array:
    return regions_after(tree, merges)[run[SEGMENTS].segmentations[tree.segmentation].labels]


def _branches(tree: Hierarchy) -> Array:
    """Give (merges, 3, 4): an arm from each of the pair, and their joint. x is −log regions."""
    y = tree_places(tree)
    x = -np.log10(np.r_[np.full(tree.leaves, tree.leaves), np.arange(tree.leaves - 1, 0, -1)])
    (one, other), now = tree.pairs.T, x[tree.leaves :]
    arms = [np.c_[x[part], y[part], now, y[part]] for part in (one, other)]
    return np.stack([*arms, np.c_[now, y[one], now, y[other]]], axis=1)
