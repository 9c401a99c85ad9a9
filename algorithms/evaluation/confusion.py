"""What each object was called."""

from dataclasses import dataclass

import numpy as np

from algorithms.evaluation.errors import Error
from algorithms.evaluation.matching import NOBODY
from algorithms.evaluation.mistakes import Mistakes
from algorithms.evaluation.scoring import Scorecard
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Confusion:
    """Labels are numbered as in the scorecard. One more number stands for nothing."""

    counts: Array  # (labels + 1, labels + 1): the true label down, and the detector's across
    called: Array  # (objects,) the label of each one's detection, or NOBODY if it need not be found
    spare: Array  # (detections,) bool: false alarms that stand for no object, in the last row

    def cell(self, card: Scorecard, true: int, called: int) -> Mistakes:
        if true == len(card.labels):
            return Mistakes.of_detections(card, self.spare & (card.detections["label"] == called))
        return Mistakes.of_objects(card, (card.objects["label"] == true) & (self.called == called))


def confusion_at(card: Scorecard, threshold: float) -> Confusion:
    """A missed object takes the label of the surest detection on it, if there is one."""
    rows, objects, nothing = card.detections, card.objects, len(card.labels)
    missed, counted = card.missed(threshold), objects["counted"][:, 0]
    spare = (rows["score"] >= threshold) & (rows["error"] != Error.NONE)
    on_a_miss = np.append(missed, False)[rows["object"]]
    wrong = np.flatnonzero(spare & on_a_miss & (rows["error"] == Error.WRONG_LABEL))
    wrong = wrong[np.argsort(-rows["score"][wrong], kind="stable")]
    mislabelled, first = np.unique(rows["object"][wrong], return_index=True)

    called = np.select([missed, counted], [nothing, objects["label"].astype(int)], NOBODY)
    called[mislabelled], spare[wrong[first]] = rows["label"][wrong[first]], False
    counts = np.zeros((nothing + 1, nothing + 1), np.int32)
    np.add.at(counts, (objects["label"][counted], called[counted]), 1)
    np.add.at(counts[nothing], rows["label"][spare], 1)
    return Confusion(counts, called, spare)
