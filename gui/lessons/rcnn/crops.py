"""One proposal is warped into a crop, and the crop goes through the network."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.networks.features import Features
from algorithms.networks.heads import MODEL
from algorithms.pipeline import Array, Run
from algorithms.proposals.ranking import PROPOSALS
from algorithms.two_stage.crop_scores import FEATURES
from algorithms.two_stage.warping import CONTEXT, WARP_KINDS, WARPS, Warps, plan_warps
from gui.lessons.shared.networks.browser import BROWSER_FIELDS, browse
from gui.lessons.shared.networks.channels import CELL
from gui.lessons.shared.proposals.following import PROPOSAL, proposal_page
from gui.lessons.shared.proposals.ranking import faint
from gui.lessons.shared.two_stage.chosen import follow_scored, most_improved
from gui.shell.sheets import Canvas, Column, Row, Sheet, follow, nothing, on_box, picture_of
from gui.state.actions import SetParameters
from gui.state.selection import Selection
from gui.views import Boxes, HeatMap, Label, Later, Layer, Picture, number, plural, tint
from gui.views.formula import duration

_PAPER_PROPOSALS = 2000
_VECTOR_ROWS = 32


def _warps_thumbnail(run: Run) -> Sequence[Layer]:
    return [
        Picture(run[WARPS].crop(index), np.array([0, 0, 1, 1]) + divmod(index, 2) * 2)
        for index in range(min(6, len(run[WARPS].boxes)))
    ]


def _warps_sheet(run: Run, selection: Selection) -> Sheet:
    warps = run[WARPS]
    if not len(warps.boxes):
        return nothing(picture_of(run))
    following = follow_scored(run, selection, partial(most_improved, selection))
    context = int(run.settings["context"])
    index, box = following.index, warps.boxes[following.index]
    picture = following.picture(
        f"Proposal {index + 1:,}",
        picture_of(run),
        Boxes(warps.windows[index], "tint2", name="what the crop spans"),
        Boxes(box, "current", width=3, name="the proposal"),
    )
    inner, square = warps.in_crop(index, box), (-1, -1, warps.side + 1, warps.side + 1)
    patch = Canvas("patch", "What the network gets", *_stretching(warps, index), extent=square)
    size, scaled = box[2:] - box[:2], inner[2:] - inner[:2]
    across, down = (number(factor, 2) for factor in scaled / size)
    before, after = (tint("{:.0f} × {:.0f}".format(*s), "current") for s in (size, scaled))
    formula = (
        f"{before} px, scaled by {across} across and {down} down = {after} &emsp; with "
        f"{context} px of context around it: {tint(f'{warps.side} × {warps.side}', 'tint2')}"
    )
    # The default becomes a choice, or every change of warp would wait for the network.
    keep = following.seek(index) if selection[PROPOSAL] is None else None
    layout = Row((Column((picture, 3), _variants(run, index), fixed=True), 1), (patch, 1))
    first, facts = ("picture", "patch"), {"side": warps.side}
    return Sheet(layout, formula, following.timeline, first, keep, lead="patch", facts=facts)


def _stretching(warps: Warps, index: int) -> list[Layer]:
    """The crop and its two boxes, which start in the shape that they have in the picture."""
    square = np.array([0.0, 0, warps.side, warps.side])
    sides = warps.windows[index, 2:] - warps.windows[index, :2]
    squeeze, middle = np.tile(sides / sides.max(), 2), warps.side / 2
    crop, inner = warps.crop(index), warps.in_crop(index, warps.boxes[index])

    def drawn(outer: Array, inner: Array) -> list[Layer]:
        return [Picture(crop, outer), Boxes(outer, "tint2", width=3), Boxes(inner, "current")]

    before = drawn(*(middle + (box - middle) * squeeze for box in (square, inner)))
    return [Later("stretch", *pair) for pair in zip(drawn(square, inner), before, strict=True)]


def _variants(run: Run, index: int) -> Canvas:
    warps, now = run[WARPS], (str(run.settings["warp"]), int(run.settings["context"]))
    variants = [(warp, context) for warp in WARP_KINDS for context in (0, now[1] or CONTEXT)]
    corners = np.c_[np.arange(len(variants)) * 1.06, np.zeros(len(variants))]
    tiles = np.c_[corners, corners + 1]
    layers: list[Layer] = []
    for (warp, context), tile in zip(variants, tiles, strict=True):
        plan = plan_warps(warps.image, warps.boxes[index, None], warps.side, context, warp)
        layers.append(Picture(plan.crop(0), tile))
        text = f"+ {context} px" if context else warp.removeprefix("square_")
        layers.append(Label(tile[0], tile[3] + 0.02, text, anchor=(0, 0), size=0.8, optional=True))
    layers.append(Boxes(tiles[variants.index(now)], "tint2", width=3))
    changes = [SetParameters({"warp": warp, "context": context}) for warp, context in variants]
    extent = (-0.04, -0.04, tiles[-1, 2] + 0.04, tiles[-1, 3] + 0.4)
    caption, click = "The variants. Click one", on_box(tiles, lambda tile: changes[tile])
    return Canvas("variants", caption, *layers, extent=extent, zoomable=False, click=click)


def _features_thumbnail(run: Run) -> Sequence[Layer]:
    return [HeatMap(run[FEATURES].vectors[:24, -36:])]


def _features_sheet(run: Run, selection: Selection) -> Sheet:
    vectors, warps = run[FEATURES].vectors, run[WARPS]
    if not len(vectors):
        return nothing(picture_of(run))
    following = follow_scored(run, selection)
    index, vector = following.index, vectors[following.index]
    precision = str(run.settings["precision"])
    crop = Features(run[MODEL].backbone, warps.crop(index), np.ones(4), {}, precision)
    browser = browse((run.keys[FEATURES], index), crop, selection, camera="crop")
    proposal = Boxes(warps.boxes[index], "current", width=3)
    others = Later(
        "others", Boxes(warps.boxes, "neutral", width=1, opacity=1.5 * faint(len(vectors)))
    )
    caption = f"Proposal {index + 1:,} of {len(vectors):,}"
    picture = following.picture(caption, picture_of(run), others, proposal)
    layers = Picture(crop.image), *browser.marks
    patch = Canvas("patch", "Its crop", *layers, camera="crop", **follow(CELL))
    heat = HeatMap(vector.reshape(np.gcd(len(vector), _VECTOR_ROWS), -1), (0, 0, 6, 1), decimals=1)
    output = Canvas("vector", f"Its feature vector: {len(vector):,} numbers", heat)
    seconds = run.seconds(FEATURES)
    each = seconds / len(vectors)
    formula = (
        f"{plural(len(vectors), 'crop')} × {duration(each)} = {tint(duration(seconds), 'rejected')}"
    )
    if len(vectors) < _PAPER_PROPOSALS:
        paper = duration(each * _PAPER_PROPOSALS)
        formula += f" &emsp; the paper's {_PAPER_PROPOSALS:,} would take {paper}"
    network = Column((Row(patch, browser.chosen, fixed=True), 5), browser.depth, (output, 2))
    facts = {"passes": plural(len(vectors), "forward pass"), "time": duration(seconds)}
    return Sheet(Row(picture, network), formula, following.timeline, facts=facts)


WARPS_PAGE = proposal_page(_warps_sheet, _warps_thumbnail)
FEATURES_PAGE = proposal_page(
    _features_sheet, _features_thumbnail, *BROWSER_FIELDS, related=(PROPOSALS,)
)
