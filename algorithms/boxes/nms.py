"""Non-maximum suppression: keep the best box, drop those that overlap it too much, repeat.

Soft-NMS (Bodla, Singh, Chellappa and Davis 2017) lowers the others' scores instead. The paper
multiplies by a weight w, which would raise an SVM's negative score; here every score loses the
share 1 − w of its size, which is the same for positive scores.
"""

from dataclasses import dataclass, replace

import numpy as np

from algorithms.boxes import nms_kernels
from algorithms.boxes.detections import Candidates, Detections
from algorithms.boxes.geometry import area, covered_share, iou
from algorithms.pipeline import Array, Key, checkpoint


@dataclass(frozen=True)
class Rule:
    nms: str  # greedy, linear or gaussian
    iou_threshold: float
    sigma: float
    overlap: str  # iou, or own_area: the share of the weaker box that the winner covers
    per_class: bool

    def measure(self, winner: Array, others: Array) -> Array:
        return iou(winner, others) if self.overlap == "iou" else covered_share(others, winner)

    def weight(self, overlap: Array) -> Array:
        """What Soft-NMS multiplies a score by. Greedy NMS is the case of 0 or 1."""
        if self.nms == "gaussian":
            return np.exp(-overlap * overlap / self.sigma)
        return np.where(
            overlap > self.iou_threshold, 1 - overlap if self.nms == "linear" else 0, 1.0
        )


@dataclass(frozen=True)
class Suppression(Candidates):
    """`detections` are the kept boxes, best first, with their final scores."""

    candidates: Detections  # (n) all that came in
    kept: Array  # (k,) indices into `candidates`; round r is won by kept[r]
    decided_in: Array  # (n,) the round in which each was kept or dropped
    rule: Rule


NMS = Key[Suppression]("nms")


@dataclass(frozen=True)
class Round:
    """One winner against every undecided box that touches it, the most overlapped first."""

    winner: int
    others: Array  # (m,) indices into the candidates
    overlaps: Array  # (m,)
    scores_before: Array  # (m,)
    scores_after: Array  # (m,)
    dropped: Array  # (m,) bool


def suppress(
    candidates: Candidates,
    *,
    iou_threshold: float = 0.5,
    nms: str = "greedy",
    sigma: float = 0.5,
    overlap: str = "iou",
    per_class: bool = True,
) -> Suppression:
    """Thin out overlapping boxes. A box is suppressed when its overlap is above the threshold."""
    rule = Rule(nms, iou_threshold, sigma, overlap, per_class)
    boxes = candidates.detections
    decider, scores = _decide(boxes, rule, candidates.floor)
    rescored = replace(boxes, scores=scores)
    ranking = rescored.ranking()
    kept = ranking[decider[ranking] == ranking]
    round_of = np.zeros(len(boxes), np.int64)
    round_of[kept] = np.arange(len(kept))
    return Suppression(rescored[kept], boxes, kept, round_of[decider], rule, floor=candidates.floor)


def rivals(result: Suppression, number: int) -> tuple[Array, Array]:
    """Give the undecided boxes that touch the winner of a round, and their overlaps with it."""
    boxes, winner = result.candidates, result.kept[number]
    x0, y0, x1, y1 = boxes.boxes[winner]
    left, top, right, bottom = boxes.boxes.T
    near = (result.decided_in >= number) & (left < x1) & (right > x0) & (top < y1) & (bottom > y0)
    near[winner] = False
    others = np.flatnonzero(near)
    if result.rule.per_class:
        others = others[boxes.labels[others] == boxes.labels[winner]]
    overlaps = result.rule.measure(boxes.boxes[winner], boxes.boxes[others])
    order = np.argsort(-overlaps, kind="stable")
    return others[order], overlaps[order]


def replay_round(result: Suppression, number: int) -> Round:
    """Work one round out again in plain code, with every number that went into it."""
    others, overlaps = rivals(result, number)
    before = scores_at(result, number, others)
    weights = result.rule.weight(overlaps)
    if result.rule.nms == "greedy":
        after, dropped = before, weights == 0
    else:
        after = _lowered(before, weights)
        dropped = (weights < 1) & (after < result.floor)
    return Round(int(result.kept[number]), others, overlaps, before, after, dropped)


def scores_at(result: Suppression, number: int, rows: Array) -> Array:
    """Give the scores that some still undecided candidates have when a round starts."""
    boxes, rule = result.candidates[rows], result.rule
    scores = boxes.scores
    if rule.nms != "greedy":
        winners = result.detections[:number]
        for box, label in zip(winners.boxes, winners.labels, strict=True):
            overlaps = rule.measure(box, boxes.boxes) * (
                (boxes.labels == label) | (not rule.per_class)
            )
            scores = _lowered(scores, rule.weight(overlaps))
    return scores


def _lowered(scores: Array, weights: Array) -> Array:
    return scores * np.where(scores > 0, weights, 2 - weights)


def _decide(boxes: Detections, rule: Rule, floor: float) -> tuple[Array, Array]:
    """Give the box that decided each one's fate, and the final scores."""
    decider, scores = np.arange(len(boxes)), boxes.scores.copy()
    if not len(boxes) or (rule.iou_threshold >= 1 and rule.nms != "gaussian"):
        return decider, scores
    classes = np.zeros(len(boxes), np.int64)
    if rule.per_class and (boxes.labels != boxes.labels[0]).any():
        classes[:] = np.unique(boxes.labels, return_inverse=True)[1]
    edges = np.vstack([boxes.boxes.T, area(boxes.boxes)])
    threshold, own_area = float(rule.iou_threshold), rule.overlap == "own_area"
    if rule.nms == "greedy":
        order = np.argsort(edges[0])
        order = order[np.argsort(classes[order], kind="stable")]
        place = np.empty_like(order)
        place[order] = decider
        ranking = place[boxes.ranking()]
        within = nms_kernels.greedy(
            edges.take(order, 1), classes[order], ranking, threshold, own_area
        )
        return order[within[place]], scores
    sigma = float(rule.sigma) if rule.nms == "gaussian" else 0.0
    for number in range(classes.max() + 1):
        checkpoint()
        members = np.flatnonzero(classes == number)
        own, lowered = edges.take(members, 1), scores[members]
        within = nms_kernels.soft(own, lowered, threshold, own_area, sigma, float(floor))
        decider[members], scores[members] = members[within], lowered
    return decider, scores
