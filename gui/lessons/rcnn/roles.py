"""What each proposal would be to training, by the paper's three rules on IoU."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from algorithms.boxes import iou
from algorithms.pipeline import Array, Run
from algorithms.two_stage.crop_scores import (
    FINE_TUNING_POSITIVE,
    REGRESSION_POSITIVE,
    ROLES,
    SVM_NEGATIVE,
)
from algorithms.two_stage.warping import WARPS
from gui.lessons.shared.proposals.following import (
    PROPOSAL,
    Following,
    follow_proposal,
    proposal_page,
)
from gui.lessons.shared.truth import DRAWING, asking_for_truth, being_drawn, drag_truth
from gui.shell.sheets import (
    Canvas,
    Column,
    PictureCanvas,
    Plot,
    Row,
    Sheet,
    nothing,
    picture_of,
)
from gui.state.selection import Selection
from gui.views import Axis, Bars, Boxes, Layer, Rule, tint
from gui.views.axes import LOG_FLOOR, log_height
from gui.views.contact_sheet import around

_RULES = (SVM_NEGATIVE, FINE_TUNING_POSITIVE, REGRESSION_POSITIVE)
_BAND_ROLES = ("rejected", "neutral", "kept", "kept")  # By how many of the rules it passes.
_LESSONS = (  # A panel's name and caption, and the IoU that its example should come near.
    ("background", "Teaches “background”", 0.1),
    ("doubtful", "Too doubtful for the SVMs", 0.4),
    ("object", "Teaches “object”", 1.0),
)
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
    picture = PictureCanvas(
        "picture",
        "The true boxes",
        picture_of(run, 0.2),
        Boxes(roles.objects, "truth", width=3),
        Boxes(boxes[index], "current", width=3),
        being_drawn(selection),
        click=following.click,
        drag=partial(drag_truth, run),
    )
    true_box = roles.objects[iou(roles.objects, boxes[index]).argmax()]
    kinds = np.minimum(bands, 2)
    examples = [_example(run, true_box, kind, kinds == kind, index) for kind in range(3)]
    overview = Column(picture, _histogram(roles.overlaps, bands, following), fixed=True)
    counts = [tint(int(np.sum(kinds == kind)), _BAND_ROLES[kind]) for kind in range(3)]
    formula = f"Of {len(boxes):,} proposals: " + "{} background, {} doubtful, {} object".format(
        *counts
    )
    if selection[PROPOSAL] is not None:
        formula = _formula(overlap, bands[index])
    facts = {"positives": int(np.sum(bands > 1)), "proposals": len(boxes)}
    layout = Row(overview, *examples, fixed=True)
    return Sheet(layout, formula, following.timeline, facts=facts)


def _example(run: Run, true_box: Array, kind: int, among: Array, followed: int) -> Canvas:
    """The followed proposal if it is of this kind, or else a typical one by the true box."""
    (name, caption, typical), boxes = _LESSONS[kind], run[WARPS].boxes
    if not among.any():
        return Canvas(name, f"{caption}: none", zoomable=False)
    spread = np.abs(boxes - true_box).max(axis=1) / (true_box[2:] - true_box[:2]).max()
    unlike = abs(iou(boxes, true_box) - typical) + 0.2 * spread
    index = followed if among[followed] else int(np.where(among, unlike, np.inf).argmin())
    box, role, objects = boxes[index], _BAND_ROLES[kind], run[ROLES].objects
    true_box = objects[iou(objects, box).argmax()]
    overlap = f"IoU {run[ROLES].overlaps[index]:.2f}"
    return Canvas(
        name,
        caption,
        picture_of(run),
        Boxes(true_box, "truth", width=3, name="true box"),
        Boxes(box, role, width=6, fill=0.2, solid=True, labels=[overlap], name="proposal"),
        focus=around(np.array([box, true_box]), 0.12),
    )


ROLES_PAGE = proposal_page(_sheet, _thumbnail, DRAWING)


def _formula(overlap: float, band: int) -> str:
    role, svm = _BAND_ROLES[band], "not used" if band else "negative"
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
    for band, role in enumerate(_BAND_ROLES):
        counts, edges = np.histogram(overlaps[bands == band], _BINS, (0, 1))
        middles, heights = (edges[:-1] + 0.5 / _BINS)[counts > 0], log_height(counts[counts > 0])
        bars.append(Bars(middles, heights, role, base=LOG_FLOOR, width=0.9 / _BINS))
    return Plot(
        "histogram",
        "All the proposals",
        *bars,
        *(Rule(x=rule, role="text", width=1) for rule in _RULES[:2]),
        Rule(x=overlaps[following.index], dashed=False, width=2),
        x=Axis("overlap (IoU)", (-0.01, 1.01), {at: f"{at:g}" for at in (0, *_RULES[:2], 1)}),
        y=Axis.powers_of_ten("", len(overlaps)),
        pick=lambda point: following.seek(int(abs(overlaps - point[0]).argmin())),
    )
