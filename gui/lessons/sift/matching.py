"""Nearest descriptors, the ratio test and RANSAC, drawn across the two pictures."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from algorithms.sift.descriptors import DESCRIPTORS, Descriptors
from algorithms.sift.matching import MATCHING, NEIGHBOURS
from algorithms.sift.patches import turned_patch
from algorithms.sift.points import BLOB_RADIUS
from algorithms.sift.ransac import CONFIDENCE, RANSAC, Ransac, draws_needed, replay_draw
from algorithms.sift.second import SECOND
from gui.lessons.sift.choosing import (
    keypoint_timeline,
    opening_on,
    pick_spot,
    point_at_spot,
    spot_of,
)
from gui.lessons.sift.drawing import Pair, described_patch, highlight, thinned
from gui.lessons.sift.second import under_chooser
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, playhead
from gui.state.actions import SetParameters
from gui.state.selection import Selection
from gui.views import (
    Axis,
    Bars,
    Circles,
    Curve,
    Label,
    Later,
    Layer,
    Lines,
    Picture,
    Points,
    Polygons,
    Rule,
    number,
    plural,
    terms,
    tint,
)

_MOST_LINKS = 150
_RATIO_BINS = np.linspace(0, 1, 41)
_RANKS = (("Nearest", "tint2"), ("Second nearest", "tint1"))


def _neighbours_thumbnail(run: Run) -> Sequence[Layer]:
    pair, nearest = Pair.of(run), run[NEIGHBOURS].indices[:, 0]
    ends = run[DESCRIPTORS].points.xy[: len(nearest)], run[SECOND].features.points.xy[nearest]
    return [*pair.pictures(), Lines(thinned(pair.links(*ends), 25), "neutral", width=1)]


def _neighbours_sheet(run: Run, selection: Selection) -> Sheet:
    result, pair = run[NEIGHBOURS], Pair.of(run)
    ours, theirs = run[DESCRIPTORS], run[SECOND].features
    if not len(result.ratios):
        both = Canvas("pair", "Too few keypoints to compare", *pair.pictures(0))
        return Sheet(under_chooser(run, Row(both)))
    clearest = int((result.ratios / np.minimum(ours.points.sigmas, 3)).argmin())
    selection = opening_on(selection, spot_of(ours.points, clearest, ours.angles))
    timeline = keypoint_timeline(run, selection, NEIGHBOURS, ours.points, angles=ours.angles)
    index = timeline.index
    patches = [
        Canvas("chosen", "Chosen", *_patch(pair.first, ours, index, "current"), zoomable=False)
    ]
    dots = np.vstack([thinned(ours.points.centres), thinned(pair.place(theirs.points.xy))])
    marks = [*pair.pictures(), Points(dots, "neutral", size=2, opacity=0.6)]
    for rank, (name, role) in enumerate(_RANKS):
        other, distance = result.indices[index, rank], result.distances[index, rank]
        link = pair.links(ours.points.xy[index], theirs.points.xy[other])
        radius = BLOB_RADIUS * theirs.points.sigmas[other] * pair.zoom
        line, start = (
            Lines(at, role, width=4, dashed=bool(rank)) for at in (link, link[[0, 1] * 2])
        )
        cue = f"link{rank}"
        marks += [Later(cue, line, before=start), Later(cue, Circles(link[2:], radius, role))]
        caption, layers = f"{name}: {distance:.3f}", _patch(pair.second, theirs, other, role)
        patches.append(Canvas(f"neighbour{rank}", caption, *layers, zoomable=False))
    marks += highlight(ours.points, index)[1:]
    both = Canvas("pair", "One keypoint, and the two most like it", *marks, pick=pick_spot)
    nearest, runner_up = (number(distance, 3) for distance in result.distances[index])
    formula = (
        f"Among {len(theirs.points):,} descriptors: ratio = {tint(nearest, 'tint2')} / "
        f"{tint(runner_up, 'tint1')} = <b>{result.ratios[index]:.2f}</b>"
    )
    if result.right is not None:
        word, role = ("right", "kept") if result.right[index] else ("wrong", "rejected")
        formula += f". The nearest is {tint(word, role)}."
    return Sheet(
        under_chooser(run, Row((both, 4), (Column(*patches, fixed=True), 1))),
        formula,
        timeline,
        facts={"descriptors": len(theirs.points)},
    )


def _patch(image: Array, features: Descriptors, index: int, role: str) -> list[Layer]:
    return described_patch(turned_patch(image, features, index), features.vectors[index], role)


def _matching_thumbnail(run: Run) -> Sequence[Layer]:
    pair = Pair.of(run)
    links = pair.links(run[MATCHING].first_xy, run[MATCHING].second_xy)
    return [*pair.pictures(), Lines(thinned(links, 25), "kept", width=1)]


def _matching_sheet(run: Run, selection: Selection) -> Sheet:
    result, neighbours, pair = run[MATCHING], run[NEIGHBOURS], Pair.of(run)
    links, known = pair.links(result.first_xy, result.second_xy), result.right is not None
    good = np.ones(len(links), bool) if result.right is None else result.right
    names = ("right", "wrong") if known else ("matches", "")
    nearest = run[SECOND].features.points.xy[neighbours.indices[:, 0]]
    every = thinned(pair.links(run[DESCRIPTORS].points.xy[: len(nearest)], nearest), _MOST_LINKS)
    before = Lines(every, "neutral", width=1, name="some nearest neighbours")
    kept, wrong = _links(links, good, *names)
    layers = *pair.pictures(), Later("test", kept, before), Later("test", wrong)
    both = Canvas("pair", "Matches between the two pictures", *layers)

    better = result.passed if neighbours.right is None else neighbours.right
    lower, upper = (np.histogram(neighbours.ratios[b], _RATIO_BINS)[0] for b in (better, ~better))
    centres, width = (_RATIO_BINS[1:] + _RATIO_BINS[:-1]) / 2, 0.02
    names = ("right", "wrong") if known else ("kept", "rejected")
    plot = Plot(
        "plot",
        "Every keypoint's ratio",
        Bars(centres, lower, "kept", width=width, name=names[0]),
        Bars(centres, lower + upper, "rejected", base=lower, width=width, name=names[1]),
        Rule(x=result.max_ratio, label=f"{result.max_ratio:g}", width=2.5),
        x=Axis("ratio", (0, 1.01)),
        y=Axis("keypoints"),
        pick=lambda point: SetParameters({"max_ratio": min(max(round(point[0], 2), 0.1), 1.0)}),
    )
    formula = (
        f"ratio &lt; {tint(f'{result.max_ratio:g}', 'current')} keeps "
        f"<b>{len(links):,}</b> of {len(result.passed):,} nearest neighbours"
    )
    if known:
        formula += (
            f": {tint(int(good.sum()), 'kept')} of the {better.sum():,} right ones, and "
            f"{tint(int((~good).sum()), 'rejected')} of the {(~better).sum():,} wrong"
        )
    facts = {"kept": len(links), "all": len(result.passed), "ratio": result.max_ratio}
    return Sheet(under_chooser(run, Row((both, 7), (plot, 3))), formula, facts=facts)


def _ransac_thumbnail(run: Run) -> Sequence[Layer]:
    corners = run[RANSAC].outline
    found = [] if corners is None else _outline(corners + 0.5, "current")
    return [Picture(run[SECOND].prepared.image), *found]


def _ransac_sheet(run: Run, selection: Selection) -> Sheet:
    result, matches, pair = run[RANSAC], run[MATCHING], Pair.of(run)
    links, draws = pair.links(matches.first_xy, matches.second_xy), len(result.draws)
    if not draws:
        both = Canvas("pair", "", *pair.pictures(), Lines(links, "neutral"))
        plot = Plot("plot", "", Label(0.5, 0.5, "A draw needs four matches", "muted"))
        return Sheet(under_chooser(run, Row((both, 3), plot)))
    frames = draws if result.outline is None else draws + 1
    beats = [*range(4), *np.unique(result.leaders).tolist(), frames - 1]  # Each new best.
    timeline = playhead(selection, RANSAC, frames, "draw", default=-1, rate=1, beats=beats)
    frame = timeline.index
    if frame == draws and result.outline is not None:
        agree, marks = result.inliers, _outline(pair.place(result.outline), "current")
        formula = _summary(result)
    else:
        draw = replay_draw(run[INPUT], matches, result, frame)
        agree, marks = draw.inliers, _outline(pair.place(draw.outline), "current")
        marks.append(Lines(links[draw.sample], "current", width=3, name="the four drawn"))
        marks.append(Points(links[draw.sample], "current"))
        formula = _verdict(result, frame)
    layers = *pair.pictures(), *_links(links, agree, "inliers", "outliers"), *marks
    both = Canvas("pair", "The matches that agree on one view", *layers)
    numbers, upto = np.arange(1, draws + 1), slice(frame + 1)
    plot = Plot(
        "plot",
        "Each draw, and the best so far",
        Points(np.c_[numbers, result.counts][upto], "neutral", size=4),
        Curve(numbers[upto], result.counts[result.leaders][upto], "kept"),
        Points([frame + 1, agree.sum()], "current", size=11),
        x=Axis("draw", (0, frames * 1.02), {float(n): f"{n:,}" for n in (1, draws // 2, draws)}),
        y=Axis("agree", (-0.08 * len(links), len(links) * 1.08)),
        pick=lambda point: timeline.seek(max(round(point[0]) - 1, 0)),
    )
    facts = {"matches": plural(len(links), "match")}
    return Sheet(under_chooser(run, Row((both, 3), plot)), formula, timeline, facts=facts)


def _links(links: Array, good: Array, good_name: str, bad_name: str) -> list[Layer]:
    """Of very many, an even selection is drawn, which keeps the two kinds in proportion."""
    shown = thinned(np.arange(len(links)), _MOST_LINKS)
    part = f" ({len(shown)} of {len(links):,} drawn)" if len(shown) < len(links) else ""
    return [
        Lines(links[shown[good[shown]]], "kept", width=1.5, opacity=0.8,
              name=f"{good.sum():,} {good_name}{'' if bad_name else part}"),
        Lines(links[shown[~good[shown]]], "rejected", width=2, dashed=True,
              name=bad_name and f"{(~good).sum():,} {bad_name}{part}"),
    ]  # fmt: skip


def _outline(corners: Array, role: str) -> list[Layer]:
    """Corners near the horizon land absurdly far away, and then nothing is drawn."""
    return [Polygons([corners], role, width=3)] if (np.abs(corners) < 1e5).all() else []


def _verdict(result: Ransac, number: int) -> str:
    count, leader = result.counts[number], result.leaders[number]
    if not count:
        return (
            f"Draw {number + 1}: these four would {tint('fold, flatten or mirror', 'rejected')} "
            "the picture, so nobody is asked."
        )
    standing = (
        tint("The best so far.", "current")
        if leader == number
        else f"Draw {leader + 1} still leads, with {result.counts[leader]:,}."
    )
    return (
        f"Draw {number + 1}: {tint(count, 'kept')} of {len(result.inliers):,} matches land within "
        f"{result.inlier_distance:g} px of their partners. {standing}"
    )


def _summary(result: Ransac) -> str:
    share = float(result.inliers.mean())
    error = result.corner_error
    off = "" if error is None else f" The corners are {error:.2f} px from the truth."
    return terms(
        f"Refitted to all who agree: {tint(result.inliers.sum(), 'kept')} of "
        f"{plural(len(result.inliers), 'match')}.{off}<br>",
        f"A clean draw is {CONFIDENCE:.1%} sure after log({1 - CONFIDENCE:.3f}) / "
        f"log(1 − {share:.2f}<sup>4</sup>) = {draws_needed(share):,} draws",
    )


NEIGHBOURS_PAGE = Page(
    _neighbours_sheet, _neighbours_thumbnail, related=(SECOND,), point_at=point_at_spot
)
MATCHING_PAGE = Page(_matching_sheet, _matching_thumbnail, related=(SECOND,))
RANSAC_PAGE = Page(_ransac_sheet, _ransac_thumbnail, related=(MATCHING,))
