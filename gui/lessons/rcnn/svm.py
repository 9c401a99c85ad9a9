"""The SVMs' margins."""

import numpy as np

from algorithms.networks.heads import MODEL
from algorithms.pipeline import Array, Run
from algorithms.two_stage.crop_scores import FEATURES
from algorithms.two_stage.decisions import SCORES
from algorithms.two_stage.inspection import svm_evidence
from gui.lessons.shared.two_stage.scores import Scoring
from gui.views import number, tint
from gui.views.formula import telling_apart


def _span(margins: Array) -> tuple[float, float]:
    return float(np.floor(margins.min(initial=-1))), float(margins.max(initial=1))


def _formula(run: Run, index: int, class_index: int) -> str:
    scores, threshold = run[SCORES], float(run.settings["score_threshold"])
    evidence = svm_evidence(run[FEATURES].vectors[index], run[MODEL], class_index)
    margin = scores.scores[index, class_index]
    sign, verdict = ("≥", "kept") if margin >= threshold else ("&lt;", "rejected")
    decimals = telling_apart(margin, threshold)
    return (
        f"{tint(scores.labels[class_index], 'current')}: w · x + b = features for "
        f"{tint(number(evidence.in_favour, 2), 'kept')} − against "
        f"{tint(number(evidence.against, 2), 'rejected')} + bias ({number(evidence.bias, 2)})"
        f" = {tint(number(margin, decimals), 'current')} "
        f"{sign} {number(threshold, decimals)} → {tint(verdict, verdict)}"
    )


SVM_PAGE = Scoring("SVM score", _span, _formula).page
