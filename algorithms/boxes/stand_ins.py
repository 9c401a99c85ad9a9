"""Greedy suppression by a student's NMS, or with a student's IoU."""

from collections.abc import Callable
from typing import Any

import numpy as np

from algorithms.boxes.detections import Candidates, Detections
from algorithms.boxes.geometry import iou
from algorithms.boxes.nms import Rule, Suppression
from algorithms.pipeline import Array, InputError, SettingsConflict
from algorithms.pipeline.exercises import Calls

MOST_PAIRS = 2_000_000


def suppress_with_their_nms(calls: Calls, candidates: Candidates, **settings: Any) -> Suppression:
    """Keep the boxes that your function keeps, class by class."""

    def keep(groups: list[Detections]) -> list[Array]:
        limit = settings["iou_threshold"]
        cases = [{"boxes": x.boxes, "scores": x.scores, "iou_threshold": limit} for x in groups]
        kept = calls(cases, [None] * len(cases))
        for group, rows in zip(groups, kept, strict=True):
            if rows.ndim != 1 or not np.isin(rows, np.arange(len(group))).all():
                raise InputError(f"nms must return a list of indices from 0 to {len(group) - 1}")
        return [np.unique(rows).astype(int) for rows in kept]

    return _suppress(keep, candidates, settings)


def suppress_with_their_iou(calls: Calls, candidates: Candidates, **settings: Any) -> Suppression:
    """Keep the best box, drop those that overlap it too much by your IoU, and repeat."""

    def keep(groups: list[Detections]) -> list[Array]:
        pairs = (np.broadcast_arrays(each.boxes[:, None], each.boxes) for each in groups)
        cases = [{"first": first, "second": second} for first, second in pairs]
        tables = calls(cases, [(len(each), len(each)) for each in groups])
        return [
            _greedy(group.ranking(), overlaps > settings["iou_threshold"])
            for group, overlaps in zip(groups, tables, strict=True)
        ]

    return _suppress(keep, candidates, settings)


def _greedy(ranking: Array, suppresses: Array) -> Array:
    kept: list[int] = []
    for row in ranking:
        if not suppresses[kept, row].any():
            kept.append(row)
    return np.array(kept, int)


def _suppress(
    keep: Callable[[list[Detections]], list[Array]],
    candidates: Candidates,
    settings: dict[str, Any],
) -> Suppression:
    rule, boxes = Rule(**{"per_class": True, **settings}), candidates.detections
    if (rule.nms, rule.overlap) != ("greedy", "iou"):
        way_back = {"nms": "greedy", "overlap": "iou"}
        raise SettingsConflict("the exercise is greedy NMS by IoU", way_back)
    classes = boxes.labels if rule.per_class else np.zeros(len(boxes))
    members = [np.flatnonzero(classes == label) for label in np.unique(classes)]
    if sum(len(rows) ** 2 for rows in members) > MOST_PAIRS:
        raise InputError(f"{len(boxes):,} boxes are too many for plain Python; raise the threshold")
    is_kept = np.zeros(len(boxes), bool)
    for rows, own in zip(members, keep([boxes[rows] for rows in members]), strict=True):
        if not len(own):
            raise InputError("nms kept no box, though nothing can suppress the best one")
        is_kept[rows[own]] = True
    kept = boxes.ranking()[is_kept[boxes.ranking()]]
    # Their code does not say which box suppressed which: take the first that would have.
    decided_in = np.zeros(len(boxes), np.int64)
    for rows in members:
        rounds = np.flatnonzero(classes[kept] == classes[rows[0]])
        overlaps = iou(boxes.boxes[rows, None], boxes.boxes[kept[rounds]])
        decided_in[rows] = rounds[np.minimum(overlaps, rule.iou_threshold + 1e-12).argmax(axis=1)]
    decided_in[kept] = np.arange(len(kept))
    return Suppression(boxes[kept], boxes, kept, decided_in, rule, floor=candidates.floor)
