"""The box that the user draws: how it is warped, and what the network calls it."""

import numpy as np

from algorithms.boxes import Detections
from algorithms.cnn.alexnet.crops import margin_of
from algorithms.cnn.alexnet.lab import BOXES, CLASSES, CROP, MODEL
from algorithms.cnn.alexnet.stages import Crop
from algorithms.pipeline import Run
from gui.lessons.shared.networks.bars import named_bars
from gui.shell.sheets import Canvas, Column, Page, Row, Sheet
from gui.state.actions import Reply, SetSource
from gui.state.selection import Field, Selection
from gui.views import Axis, Boxes, ContactSheet, Drag, Later, Picture, tint
from gui.views.pointer import dragged_box

RANK = Field[int]("rank", 0)
_BEST = 5


def _board(crop: Crop, caption: str, label: str = "") -> Canvas:
    height, width = crop.image.shape[:2]

    def drag(drag: Drag) -> Reply:
        box = dragged_box(crop.box, drag, (width, height))
        if (box[2:] - box[:2]).min() < 1:
            return None
        return SetSource(BOXES, Detections.of(box / (width, height, width, height), 1.0, "box"))

    box = Boxes(crop.box, "current", width=3, handles=True, labels=[label])
    return Canvas("picture", caption, Picture(crop.image), box, drag=drag)


def _crop(run: Run, selection: Selection) -> Sheet:
    crop, side = run[CROP], run[MODEL].side
    margin, (width, height) = margin_of(side), np.rint(crop.box[2:] - crop.box[:2])
    whole, shape = (0, 0, len(crop.pixels), len(crop.pixels)), crop.box[2:] - crop.box[:2]
    half = shape / shape.max() / 2
    unwarped = (0.5 + np.r_[-half, half]) * len(crop.pixels)
    warped = Canvas(
        "warped",
        "What the network gets",
        Later("warp", Picture(crop.pixels, whole), before=Picture(crop.pixels, unwarped)),
        Later(
            "warp",
            Boxes(
                np.add(whole, (margin, margin, -margin, -margin)),
                "tint2",
                width=3,
                name="one patch",
            ),
        ),
        extent=whole,
    )
    formula = (
        f"{tint(f'{width:.0f} × {height:.0f}', 'current')} pixels → "
        f"{tint(f'{side} × {side}', 'tint2')} × 3 colours = <b>{crop.patch.size:,}</b> numbers"
    )
    layout = Row((_board(crop, "Drag a box around something"), 3), (warped, 2))
    return Sheet(layout, formula, facts={"side": side})


def _classes(run: Run, selection: Selection) -> Sheet:
    answer, labels = run[CLASSES], run[MODEL].labels
    best = np.argsort(-answer.probabilities, kind="stable")[:_BEST].tolist()
    chosen = best[selection[RANK] % len(best)]
    names = {each: f"{labels[each]} {answer.probabilities[each]:.2f}" for each in best}
    bars = named_bars(
        "classes",
        f"The likeliest of {len(labels):,} classes",
        [
            (names[n], answer.probabilities[n], "current" if n == chosen else "neutral")
            for n in best
        ],
        Axis(range=(0, 1), ticks={}),
        choose=RANK.to,
    )
    tiles = ContactSheet(len(answer.patches), shape=2.5)
    patches = Canvas(
        "patches",
        "Ten patches vote",
        *(Picture(patch, box) for patch, box in zip(answer.patches, tiles.boxes, strict=True)),
        zoomable=False,
    )
    terms = " + ".join(f"{each:.2f}" for each in answer.by_patch[:, chosen])
    formula = (
        f"p({tint(labels[chosen], 'current')}) = ({terms}) / 10 = "
        f"{tint(f'{answer.probabilities[chosen]:.2f}', 'current')}"
    )
    picture = _board(run[CROP], "Drag the box, or draw another", names[best[0]])
    facts = {"label": labels[best[0]], "chance": answer.probabilities[best[0]]}
    return Sheet(Row(picture, Column((bars, 2), patches)), formula, lead="classes", facts=facts)


CROP_PAGE = Page(_crop, lambda run: [Picture(run[CROP].pixels)])
CLASSES_PAGE = Page(_classes, lambda run: [Picture(run[CROP].image), Boxes(run[CROP].box)])
