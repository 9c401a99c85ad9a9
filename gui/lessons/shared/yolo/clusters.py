"""k-means on the training boxes, round by round."""

from collections.abc import Sequence

import numpy as np

from algorithms.one_stage.yolo.clusters import Clustering, shape_iou
from algorithms.one_stage.yolo.stages import GRID, PRIORS
from algorithms.pipeline import Array, Run
from gui.lessons.shared.yolo.cells import TINTS, finest_first
from gui.shell.sheets import Canvas, Column, Page, Plot, Row, Sheet, Timeline, follow, playhead
from gui.state.selection import Followed, Selection
from gui.views import Axis, Boxes, Curve, Layer, Lines, Points, number, tint

SHAPE = Followed("shape")
_ROLES = (*TINTS, "neutral")
_FRAME = (-0.53, -0.53, 0.53, 0.53)
_SHARE = (0.0, 1.03)


def _roles(run: Run, count: int) -> list[str]:
    """Colour so many anchors, from the smallest: by their grids, if there are several."""
    grids = len(run[GRID].scales)
    places = [at * grids // count if grids > 1 else at for at in range(count)]
    return [_ROLES[place % len(_ROLES)] for place in places]


def _centred(shapes: Array) -> Array:
    return np.concatenate([-shapes / 2, shapes / 2], axis=-1)


def _nested(run: Run, shapes: Array) -> list[Layer]:
    frame = Boxes(_centred(np.ones(2)), "muted", width=1, opacity=0.4)
    return [frame, *map(Boxes, _centred(shapes), _roles(run, len(shapes)))]


def _own_anchors(run: Run) -> Array:
    grid = run[GRID]
    shapes = [grid.anchors.levels[level].shapes for level in finest_first(grid.anchors)]
    return np.vstack(shapes) / grid.image.shape[1::-1]


def _thumbnail(run: Run) -> Sequence[Layer]:
    return [*_nested(run, _own_anchors(run)), Points(np.reshape(_FRAME, (2, 2)), opacity=0)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    clustering = run[PRIORS].clustering
    if clustering is None:
        centres, caption = _own_anchors(run), "The cfg's anchors; it has no training boxes"
        formula = f"This model's {len(centres)} anchors are given by its cfg"
        timeline, layers, below = None, list[Layer](), []
    else:
        rounds = len(clustering.centres)
        timeline = playhead(selection, PRIORS, rounds, "round", default=-1, rate=4, first=0)
        centres, below = clustering.centres[timeline.index], [(_progress(clustering, timeline), 2)]
        caption = f"{len(clustering.shapes):,} training boxes, and their anchors"
        layers, formula = _round(clustering, timeline.index, _roles(run, len(centres)))

    boxes, roles = _nested(run, centres), _roles(run, len(centres))
    if point := SHAPE.at(selection):
        shape = np.clip(point, 0.01, 1)
        overlaps = shape_iou(shape, centres)
        nearest = int(overlaps.argmax())
        layers += [Lines(np.r_[shape, centres[nearest]]), Points(shape, size=9)]
        boxes.append(Boxes(_centred(shape), "current", fill=0.2))
        formula += (
            f"<br>A box of {tint(f'{shape[0]:.2f} × {shape[1]:.2f}', 'current')} goes to "
            f"{tint(f'anchor {nearest + 1}', roles[nearest])}: the distance is 1 − IoU = "
            + number(1 - overlaps[nearest], 2)
        )
    for cluster, centre in enumerate(centres):
        layers += [Points(centre, "text", size=15), Points(centre, roles[cluster], size=10)]
    across, up = Axis("width, as a share of the picture", _SHARE), Axis("height", _SHARE)
    scatter = Plot("scatter", caption, *layers, x=across, y=up, **follow(SHAPE))
    shapes = Canvas("shapes", "The anchors", *boxes, extent=_FRAME, zoomable=False)
    layout = Row((scatter, 2), (Column((shapes, 3), *below), 1))
    return Sheet(
        layout, formula, timeline, facts={"k": len(centres), "grids": len(run[GRID].scales)}
    )


def _progress(clustering: Clustering, rounds: Timeline) -> Plot:
    return Plot(
        "progress",
        "Mean IoU, by round",
        Curve(np.arange(rounds.count), clustering.mean_iou),
        Points((rounds.index, clustering.mean_iou[rounds.index]), size=9),
        x=Axis(whole=True),
        pick=lambda point: rounds.seek(max(round(point[0]), 0)),
    )


def _round(clustering: Clustering, now: int, roles: Sequence[str]) -> tuple[list[Layer], str]:
    members, clusters = clustering.members[now], clustering.centres.shape[1]
    layers: list[Layer] = [
        Points(clustering.shapes[members == cluster], roles[cluster], size=3, opacity=0.55)
        for cluster in range(clusters)
    ]
    paths = clustering.centres[: now + 1].swapaxes(0, 1)
    layers += [Curve(path[:, 0], path[:, 1], "text") for path in paths]
    moved = (members != clustering.members[now - 1]).sum()
    change = f"{moved:,} boxes changed anchor" if now else "the anchors are random boxes"
    mean = tint(number(clustering.mean_iou[now], 3), "current")
    return layers, f"k = {clusters}, round {now}: {change}, and the mean IoU is {mean}"


CLUSTERS_PAGE = Page(_sheet, _thumbnail, selection=(SHAPE,))
