"""The AP that mending each kind of error would gain, as TIDE defines it: one kind at a time."""

from dataclasses import dataclass

import numpy as np

from algorithms.evaluation.curves import precision_recall
from algorithms.evaluation.errors import KINDS, Error
from algorithms.evaluation.matching import Outcome
from algorithms.evaluation.scoring import Scorecard
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Gains:
    ap: float  # The mAP at IoU 0.5, of the whole curve.
    gains: dict[str, float]  # by KINDS
    counts: dict[str, int]
    unseen: Array  # (objects,) bool: missed, and no poor box or wrong label is on it either


def error_gains(card: Scorecard) -> Gains:
    """A poor box or a wrong label becomes a hit, if it is the surest such error on an object that
    was missed. All other errors are removed, and so are missed objects that have neither."""
    rows, objects, missed = card.detections, card.objects, card.missed()
    errors, counted = rows["error"], objects["counted"][:, 0]
    mendable = np.flatnonzero((errors != Error.NONE) & np.append(missed, False)[rows["object"]])
    mendable = mendable[np.argsort(-rows["score"][mendable], kind="stable")]
    rescued, first = np.unique(rows["object"][mendable], return_index=True)
    rescuers, unseen = mendable[first], missed.copy()
    unseen[rescued] = False

    def mean_ap(mended: Error | None, to_find: Array) -> float:
        labels, outcomes = rows["label"].copy(), rows["outcomes"][:, 0, 0].copy()
        if mended:
            hits = rescuers[errors[rescuers] == mended]
            outcomes[errors == mended] = Outcome.IGNORED
            outcomes[hits], labels[hits] = Outcome.HIT, objects["label"][rows["object"][hits]]
        precisions = []
        for label in np.unique(objects["label"][counted]):
            own, count = labels == label, int((objects["label"][to_find] == label).sum())
            curve = precision_recall(rows["score"][own], outcomes[own], count)
            if count or len(curve.scores):  # Else nothing is left of the class.
                precisions.append(curve.average_precision(card.metric))
        return float(np.mean(precisions)) if precisions else 0.0

    ap = mean_ap(None, counted)
    mended, counts = {"missed": mean_ap(None, counted & ~unseen)}, {"missed": int(unseen.sum())}
    for kind in list(KINDS)[1:]:
        error = Error.named(kind)
        mended[kind], counts[kind] = mean_ap(error, counted), int((errors == error).sum())
    return Gains(ap, {kind: max(each - ap, 0.0) for kind, each in mended.items()}, counts, unseen)
