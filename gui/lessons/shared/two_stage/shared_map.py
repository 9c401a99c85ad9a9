"""Two stages of the backbone, mixed into the one map that the heads read."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes import iou
from algorithms.networks.features import FEATURES
from algorithms.networks.heads import MODEL
from algorithms.networks.inspection import telling_channels
from algorithms.one_stage.colours import false_colours
from algorithms.pipeline import Array, Run
from algorithms.two_stage.decisions import SCORES
from algorithms.two_stage.inspection import mix_terms
from algorithms.two_stage.roi_pooling import ROIS
from algorithms.two_stage.shared_map import SHARED_MAP
from gui.lessons.shared.detail import Detail
from gui.lessons.shared.proposals.following import centres
from gui.lessons.shared.proposals.regions import whole
from gui.lessons.shared.two_stage.chosen import cell_at, cell_box, example_box
from gui.shell.sheets import (
    Column,
    Memo,
    Page,
    PictureCanvas,
    Row,
    Sheet,
    picture_of,
    playhead,
)
from gui.state.actions import Reply
from gui.state.selection import POINT, Point, Selection, frame_of
from gui.views import Boxes, Grid, HeatMap, Later, Layer, Picture, number, plural, tint

_BEATS = 10
_READERS = {"A": "current", "B": "tint2", "C": "tint1"}
_terms = Memo[tuple[Array, Array]]()
_DETAIL = Detail("shared_map", "how it is made")


def _thumbnail(run: Run) -> Sequence[Layer]:
    values = run[SHARED_MAP].values
    return [HeatMap(values[..., telling_channels(values)[0]])]


def _pin(point: Point) -> Reply:
    """Back to the channel that is strongest at the pinned cell."""
    return _DETAIL.field.to(True), frame_of(SHARED_MAP).to(None), POINT.pin(point)


def _sheet(run: Run, selection: Selection) -> Sheet:
    in_detail = _DETAIL.wanted(selection) or selection[frame_of(SHARED_MAP)] is not None
    sheet = _making(run, selection) if in_detail else _sharing(run)
    shown = selection.after(_DETAIL.field.to(in_detail))
    return _DETAIL.offered(sheet, shown, also=frame_of(SHARED_MAP).to(None))


def _readers(run: Run) -> Array:
    """A few of the best-scored proposals, which hardly overlap."""
    boxes = run[ROIS].boxes[np.argsort(-run[SCORES].scores.max(axis=1), kind="stable")]
    taken: list[Array] = []
    while len(boxes) and len(taken) < len(_READERS):
        taken.append(boxes[0])
        boxes = boxes[1:][iou(boxes[1:], boxes[0]) < 0.02]
    return np.reshape(taken, (-1, 4))


def _sharing(run: Run) -> Sheet:
    shared, readers, count = run[SHARED_MAP], _readers(run), len(run[ROIS].boxes)
    rows, cols, channels = shared.values.shape
    extent = np.array([0, 0, cols, rows]) / shared.to_cells

    def marks(words: str) -> list[Layer]:
        return [
            Later("readers", Boxes(box, role, width=5, labels=[words.format(letter)]))
            for box, (letter, role) in zip(readers, _READERS.items(), strict=False)
        ]

    caption = f"{len(readers)} of the picture's {plural(count, 'proposal')}"
    picture = PictureCanvas("picture", caption, picture_of(run, 0.1), *marks("proposal {}"))
    colours = false_colours([shared.values], like=shared.values)[0]
    cells = Picture(colours, extent, dim=0.25), Grid(extent, rows, cols)
    caption = "The one map: alike features have alike colours"
    mixed = PictureCanvas("mixed", caption, *cells, *marks("{} reads here"), extent=whole(run))
    formula = f"Passes of the backbone: {tint(1, 'current')}, where R-CNN would need {count:,}"
    facts = {"cols": cols, "rows": rows, "channels": channels}
    return Sheet(Row(picture, mixed), formula, facts=facts)


def _making(run: Run, selection: Selection) -> Sheet:
    shared, example, box = run[SHARED_MAP], centres(example_box(run)), whole(run)
    rows, cols, channels = shared.values.shape
    pinned, cell = (
        cell_at(shared.to_cells[:2] * (place or example), (rows, cols))
        for place in (selection[POINT], POINT.at(selection))
    )
    strongest = int(shared.values[pinned].argmax())
    beats = telling_channels(shared.values)[:_BEATS].tolist()
    timeline = playhead(selection, SHARED_MAP, channels, "channel", default=strongest, beats=beats)
    channel, vector = timeline.index, shared.values[cell]
    terms = _terms.get(run.keys[SHARED_MAP], lambda: mix_terms(run[FEATURES], run[MODEL]))
    fine, coarse = (term[..., channel] for term in terms)
    reach = float(f"{max(abs(fine).max(), abs(coarse).max(), 0.01):.2g}")

    def canvas(name: str, caption: str, *layers: Layer, role: str = "current") -> PictureCanvas:
        here = Boxes(cell_box(*cell) / shared.to_cells, role)
        return PictureCanvas(name, caption, *layers, here, hover=POINT.hover.to, click=_pin)

    def signed(values: Array) -> HeatMap:
        return HeatMap(values, box, palette="signed", levels=(-reach, reach))

    stages = Column(
        canvas("fine", "It adds a finer stage…", signed(fine), role="tint1"),
        canvas("coarse", "…and the last stage", signed(coarse), role="tint2"),
    )
    heat = Later("heat", HeatMap(shared.values[..., channel], box, opacity=0.75))
    caption = f"The shared map, channel {channel + 1} of {channels}"
    mixed = canvas("mixed", caption, picture_of(run, 0.2), heat, Grid(box, rows, cols, opacity=0.2))
    formula = (
        f"channel {channel + 1} of this cell = max(0, {tint(number(fine[cell], 2), 'tint1')} + "
        f"{tint(number(coarse[cell], 2), 'tint2')}) = {tint(number(vector[channel], 2), 'current')}"
    )
    facts = {"cols": cols, "rows": rows, "channels": channels}
    return Sheet(Row((mixed, 5), (stages, 2)), formula, timeline, facts=facts)


SHARED_MAP_PAGE = Page(_sheet, _thumbnail, related=(FEATURES,), selection=(_DETAIL.field,))
