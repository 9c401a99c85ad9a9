"""What each proposal would be to training, by the paper's three rules on IoU."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.pipeline import Array, Run
from algorithms.two_stage.crop_scores import (
    FINE_TUNING_POSITIVE,
    REGRESSION_POSITIVE,
    ROLES,
    SVM_NEGATIVE,
)
from algorithms.two_stage.warping import WARPS
from gui.lessons.shared.proposals.following import Following, follow_proposal, proposal_page
from gui.lessons.shared.proposals.ranking import faint
from gui.lessons.shared.truth import DRAWING, asking_for_truth, being_drawn, drag_truth
from gui.shell.sheets import (
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    nothing,
    picture_of,
)
from gui.state.selection import Selection
from gui.views import Axis, Bars, Boxes, Later, Layer, Rule, tint
from gui.views.axes import LOG_FLOOR, log_height

_RULES = (SVM_NEGATIVE, FINE_TUNING_POSITIVE, REGRESSION_POSITIVE)
_BANDS = {
    "rejected": "SVM negative",
    "neutral": "in between",
    "tint2": "fine-tuning positive",
    "kept": "regressor too",
}
_BINS = 20


def _thumbnail(run: Run) -> Sequence[Layer]:
    boxes, positive = run[WARPS].boxes, run[ROLES].fine_tuning_positive
    others = Boxes(boxes[~positive][:15], "rejected", width=1, solid=True)
    return [picture_of(run, 0.4), others, Boxes(boxes[positive][:15], width=1)]


def _sheet(run: Run, selection: Selection) -> Sheet:
    roles, boxes = run[ROLES], run[WARPS].boxes
    if not len(roles.objects):
        return asking_for_truth(run, selection, (6, 5))
    if not len(boxes):
        return nothing(picture_of(run))
    following = follow_proposal(run, selection, boxes, lambda _: int(roles.overlaps.argmax()))
    index, overlap = following.index, roles.overlaps[following.index]
    bands = np.sum([~roles.svm_negative, roles.fine_tuning_positive, roles.teaches_regression], 0)
    layers = []
    for band, (role, name) in enumerate(_BANDS.items()):
        width, opacity = (1.5, 1.0) if band > 1 else (1.0, faint(len(boxes)) * (1 + band))
        some = boxes[bands == band]
        drawn = Boxes(some, role, width=width, opacity=opacity, solid=True, name=name)
        layers.append(Later("positives" if band > 1 else "negatives", drawn))
    picture = PictureCanvas(
        "picture",
        "Every proposal, by its IoU with a true box",
        picture_of(run, 0.3),
        *layers,
        Boxes(roles.objects, "truth", width=3, name="true box"),
        Boxes(boxes[index], "current", width=3, labels=[f"IoU {overlap:.2f}"]),
        being_drawn(selection),
        click=following.click,
        drag=partial(drag_truth, run),
    )
    layout = Row((picture, 3), (_histogram(roles.overlaps, bands, following), 2))
    facts = {"positives": int(np.sum(bands > 1)), "proposals": len(boxes)}
    return Sheet(layout, _formula(overlap, bands[index]), following.timeline, facts=facts)


ROLES_PAGE = proposal_page(_sheet, _thumbnail, DRAWING)


def _formula(overlap: float, band: int) -> str:
    role, svm = list(_BANDS)[band], "not used" if band else "negative"
    tuning = "positive" if band > 1 else "background"
    return (
        f"IoU {tint(f'{overlap:.2f}', 'current')} "
        f"{'≥' if band > 1 else '&lt;'} {FINE_TUNING_POSITIVE} → "
        f"fine-tuning {tint(tuning, role)} &emsp;"
        f"{'≥' if band else '&lt;'} {SVM_NEGATIVE} → SVM {tint(svm, role)} &emsp;"
        f"{'&gt;' if band > 2 else '≤'} {REGRESSION_POSITIVE} → regressor "
        + tint("trains on it" if band > 2 else "not used", role)
    )


def _histogram(overlaps: Array, bands: Array, following: Following) -> Plot:
    bars = []
    for band, role in enumerate(_BANDS):
        counts, edges = np.histogram(overlaps[bands == band], _BINS, (0, 1))
        middles, heights = (edges[:-1] + 0.5 / _BINS)[counts > 0], log_height(counts[counts > 0])
        bars.append(Bars(middles, heights, role, base=LOG_FLOOR, width=0.9 / _BINS))
    return Plot(
        "histogram",
        "How many proposals. Drag to choose one",
        *bars,
        *(Rule(x=rule, role="text", width=1) for rule in _RULES),
        Rule(x=overlaps[following.index], dashed=False, width=2),
        x=Axis("IoU", (-0.01, 1.01), {at: f"{at:g}" for at in (0, *_RULES, 1)}),
        y=Axis.powers_of_ten("", len(overlaps)),
        pick=lambda point: following.seek(int(abs(overlaps - point[0]).argmin())),
    )
