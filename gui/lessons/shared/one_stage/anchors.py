"""The anchors of every level, and what the network makes of them."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes import clip
from algorithms.boxes.decoding import centre_and_size, centred_boxes
from algorithms.boxes.scored import ScoredBoxes
from algorithms.one_stage.anchors import ANCHORS, Anchors
from algorithms.one_stage.predictions import PREDICTIONS, box_sizes, score_maps
from algorithms.pipeline import Array, Key, Run
from algorithms.pipeline.picture import INPUT
from gui.lessons.shared.networks.bars import named_bars
from gui.lessons.shared.one_stage.choosing import ANCHOR, ANCHOR_FIELDS, HOVERED, Chosen, choose
from gui.lessons.shared.one_stage.tiles import Tile, level_tiles, pin_in
from gui.lessons.shared.threshold import threshold_page
from gui.shell.sheets import Canvas, Column, Memo, Page, PictureCanvas, Row, Sheet, picture_of
from gui.state.selection import Selection
from gui.views import Axis, Boxes, HeatMap, Later, Layer, Lines, Picture, number, plural, tint
from gui.views.contact_sheet import around

_NEAR_BEST = 0.9  # A lesson opens on an anchor that has this share of the best score.
_heats = Memo[list[Array]]()
_examples = Memo[int]()


def chosen_anchor(run: Run, selection: Selection) -> Chosen:
    """Until another is pinned, it is the confident anchor that the network moves farthest."""
    if selection[ANCHOR] is None:
        example = _examples.get(run.keys[PREDICTIONS], lambda: _farthest_moved(run))
        selection = selection.after(ANCHOR.to(example))
    return choose(run[ANCHORS], run[PREDICTIONS], selection)


def anchor_noun(run: Run) -> str:
    return "default box" if run.method.name == "ssd" else "anchor"


def _farthest_moved(run: Run) -> int:
    best = run[PREDICTIONS].scores.max(axis=1)
    sure = np.flatnonzero(best >= _NEAR_BEST * best.max())
    moves = run[PREDICTIONS].boxes[sure] - clip(run[ANCHORS].boxes[sure], *run[INPUT].size)
    return int(sure[abs(moves).sum(axis=1).argmax()])


def box_threshold_page(scored: Key[ScoredBoxes]) -> Page:
    return threshold_page(lambda run: run[scored].scores.max(axis=1), "box")


def _anchors_thumbnail(run: Run) -> Sequence[Layer]:
    own = chosen_anchor(run, Selection()).siblings
    return [picture_of(run, 0.3), Boxes(run[ANCHORS].boxes[own], "current")]


def _anchors_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, noun = chosen_anchor(run, selection), anchor_noun(run)
    anchors, level = chosen.anchors, chosen.level
    own = anchors.boxes[chosen.siblings]
    folded = Boxes(np.tile(chosen.cell, (len(own), 1)), "tint2", opacity=0)
    picture = PictureCanvas(
        "picture",
        f"The {plural(len(own), noun)} of one cell of {level.name}",
        picture_of(run, 0.25),
        chosen.grid(),
        Later("anchors", Boxes(own, "tint2", name="its boxes"), before=folded),
        Boxes(chosen.cell, "current", fill=0.4, name="the cell"),
        **chosen.mouse(),
    )
    bars = []
    for place, each in enumerate(anchors.levels):
        sizes = box_sizes(anchors.boxes[anchors.at_cell(place, 0, 0)])
        text = f"{each.name}: {each.count:,} boxes of {sizes.min():.0f} to {sizes.max():.0f} px"
        bars.append((text, each.count, "current" if each is level else "neutral"))
    across = Axis("boxes", (0, 1.05 * max(each.count for each in anchors.levels)))
    caption = "Small boxes need many places. Click a map"
    counts = named_bars("counts", caption, bars, across, choose=chosen.pin_level, sliding=True)
    every = plural(len(anchors.boxes), noun)
    formula = (
        f"{level.name}: {level.cols} × {level.rows} cells × {tint(len(own), 'tint2')} = "
        f"{tint(level.count, 'current')}&emsp;all maps: {every}"
    )
    layout = Row((Column(picture, chosen.level_slider()), 3), (counts, 2))
    facts = {"each": plural(len(own), noun), "all": every}
    return Sheet(layout, formula, chosen.timeline(), facts=facts)


def _predictions_thumbnail(run: Run) -> Sequence[Layer]:
    chosen = chosen_anchor(run, Selection())
    heat = score_maps(chosen.anchors, chosen.scored)[chosen.place.level]
    return [HeatMap(heat, (0, 0, *run[INPUT].size), levels=(0, 1))]


def _predictions_sheet(run: Run, selection: Selection) -> Sheet:
    chosen, predictions = chosen_anchor(run, selection), run[PREDICTIONS]
    anchor, box = chosen.anchors.boxes[chosen.index], predictions.boxes[chosen.index]
    moved = Boxes(box, "current", labels=[chosen.verdict], width=3, name="corrected and scored")
    shift = np.r_[centre_and_size(anchor)[0], centre_and_size(box)[0]]
    pinned = chosen_anchor(run, selection.after(HOVERED.to(None)))  # Hovering keeps the crop.
    picture = PictureCanvas(
        "picture",
        f"One {anchor_noun(run)} of {chosen.level.name}, before and after",
        picture_of(run, 0.2),
        Boxes(anchor, "tint2", name=anchor_noun(run)),
        Later("move", moved, before=Boxes(anchor, "current", width=3)),
        Later("move", Lines(shift, arrows=True)),
        focus=_close_up(pinned, run[INPUT].size),
        **chosen.mouse(),
    )
    dx, dy, dw, dh = (number(each, 2, sign=True) for each in predictions.offsets[chosen.index])
    width, height = centre_and_size(anchor)[1]
    formula = (
        f"{tint(f'{width:.0f} × {height:.0f} px', 'tint2')} moves by ({dx}, {dy}) of its size, "
        f"and is scaled by (e<sup>{dw}</sup>, e<sup>{dh}</sup>) → {tint(chosen.verdict, 'current')}"
    )
    sliders = Row((chosen.level_slider(), 1), (chosen.shape_slider("Box"), 1), spacing=18)
    layout = Row((Column(picture, sliders), 1), (_maps(run, chosen), 1))
    facts = {"noun": anchor_noun(run), "verdict": chosen.verdict}
    return Sheet(layout, formula, chosen.timeline(), lead="picture", facts=facts)


def _close_up(chosen: Chosen, size: tuple[int, int]) -> Array:
    """Give a square around the anchor and its box, moved onto the picture as far as it fits."""
    boxes = chosen.anchors.boxes[chosen.index], chosen.scored.boxes[chosen.index]
    centre, sides = centre_and_size(around(np.array(boxes)))
    sides = np.minimum(sides.max(), size)
    return centred_boxes(np.clip(centre, sides / 2, size - sides / 2), sides)


def _maps(run: Run, chosen: Chosen) -> Canvas:
    heats = _heats.get(run.keys[PREDICTIONS], lambda: score_maps(chosen.anchors, chosen.scored))
    tiles, extent = level_tiles(run[INPUT].size, len(heats), shape=1.7)
    layers: list[Layer] = []
    for tile, heat, level in zip(tiles, heats, chosen.anchors.levels, strict=True):
        layers += scores_on_picture(run, tile, heat, chosen.anchors)
        layers.append(tile.title(f"{level.name}: {number(heat.max(), 2)}", level is chosen.level))
    layers.append(tiles[chosen.place.level].cell_mark(chosen))
    caption, pin = "Where each map sees an object. Click one", pin_in(tiles, chosen)
    return Canvas("maps", caption, *layers, extent=extent, zoomable=False, pick=pin)


def scores_on_picture(run: Run, tile: Tile, scores: Array, anchors: Anchors) -> list[Layer]:
    """One level's best probabilities, over a small copy of the picture."""
    finest, level = anchors.levels[0], anchors.levels[tile.level]
    side = int(level.stride // finest.stride)  # A coarse level's last cells overhang the picture.
    fine = scores.repeat(side, axis=0).repeat(side, axis=1)[: finest.rows, : finest.cols]
    name = "best probability"
    return [
        Picture(run[INPUT].image, tile.box, dim=0.5),
        HeatMap(fine, tile.box, levels=(0, 1), opacity=0.9, numbers=False, name=name),
    ]


ANCHORS_PAGE = Page(_anchors_sheet, _anchors_thumbnail, selection=ANCHOR_FIELDS)
PREDICTIONS_PAGE = Page(_predictions_sheet, _predictions_thumbnail, selection=ANCHOR_FIELDS)
