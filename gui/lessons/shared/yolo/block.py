"""The network's output as the papers draw it: a block behind the picture's grid."""

from collections.abc import Sequence

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.one_stage.choosing import Chosen
from gui.lessons.shared.yolo.cells import cell_lines
from gui.shell.sheets import Canvas, picture_of
from gui.views import Boxes, Label, Layer, Polygons

_DEPTH = np.array([0.3, -0.3])  # Where the block's back lies, in the picture's longer side.

Slab = tuple[str, int, str]  # Its name, how many numbers deep it is, and its role.


def block_panel(
    run: Run, chosen: Chosen, caption: str, slabs: Sequence[Slab], *on: Layer
) -> Canvas:
    """`on` is drawn on the block's front, which is the picture."""
    width, height = run[INPUT].size
    depth = _DEPTH * max(width, height)
    edge = np.array([[0, 0], [width, 0], [width, height]])  # The top and the right of the front.
    ends = np.cumsum([0, *(count for _, count, _ in slabs)])
    layers: list[Layer] = []
    for (name, _, role), start, end in zip(
        slabs, ends / ends[-1], ends[1:] / ends[-1], strict=False
    ):
        near, far = edge + start * depth, edge + end * depth
        faces = [_between(near[side : side + 2], far[side : side + 2]) for side in (0, 1)]
        x, y = (near[0] + near[1] + far[0] + far[1]) / 4
        layers += [Polygons(faces, role, width=1, fill=0.4), Label(x, y, name, optional=True)]
    return Canvas(
        "picture",
        caption,
        *layers,
        picture_of(run, 0.1),
        *on,
        cell_lines(chosen),
        Boxes(chosen.cell, "current", width=3),
        extent=(0, depth[1], width + depth[0], height),
        **chosen.mouse(),
    )


def _between(near: Array, far: Array) -> Array:
    return np.vstack([near, far[::-1]])
