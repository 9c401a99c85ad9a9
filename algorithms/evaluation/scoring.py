"""Scores over many pictures. Only a short record of each detection and object is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.boxes import FOUND_IOU, Detections
from algorithms.evaluation.curves import METRICS, Curve, precision_recall
from algorithms.evaluation.errors import Error, error_kinds
from algorithms.evaluation.matching import NOBODY, Outcome
from algorithms.evaluation.matching_kernels import OTHER, OWN, match_pictures
from algorithms.formats.truth import Truth
from algorithms.pipeline import Array
from algorithms.pipeline.parameters import unknown

COCO_IOUS = np.linspace(0.5, 0.95, 10)
COCO_SIZES = {
    "": (0, 1e10),
    "_small": (0, 32**2),
    "_medium": (32**2, 96**2),
    "_large": (96**2, 1e10),
}
COCO_MOST = 100  # detections of one label in one picture
_PLACE = [("picture", "u4"), ("label", "u2"), ("box", "f4", (4,))]
BATCH = 20_000  # boxes that wait to be matched together
_PICTURE = 20  # A picture's arrays take the memory of so many boxes.


@dataclass(frozen=True)
class Scorecard:
    """`outcomes` are (size ranges, IoU thresholds); [0, 0] is any size at IoU 0.5."""

    metric: str
    labels: tuple[str, ...]
    # Records with picture, label, box, score, rank (within its picture and label), outcomes, error
    # (an `Error`), overlap (the best IoU with an object of its label) and object (the row of the
    # one that it hit, fits poorly or mislabels, or NOBODY).
    detections: Array
    # Records with picture, label, box, counted (in each size range) and found_at (the score of
    # its hit, or −inf).
    objects: Array

    def curve(self, label: str | None = None) -> Curve:
        """Give the curve at IoU 0.5 of one label, or of all in one ranking."""
        rows, objects = self.detections, self.objects
        own, to_find = self.of_label(rows, label), self.of_label(objects, label)
        count = int(objects["counted"][to_find, 0].sum())
        return precision_recall(rows["score"][own], rows["outcomes"][own, 0, 0], count)

    def missed(self, threshold: float = -np.inf) -> Array:
        """Give (objects,) bool: which should have been found at a threshold, and were not?"""
        found_at = self.objects["found_at"]
        return self.objects["counted"][:, 0] & ((found_at < threshold) | (found_at == -np.inf))

    def by_picture(self, threshold: float, pictures: int) -> Array:
        """Give (pictures, 3): the hits, false alarms and misses in each, at a threshold."""
        rows, objects = self.detections, self.objects
        kept = rows["score"] >= threshold
        hits = rows["picture"][kept & (rows["outcomes"][:, 0, 0] == Outcome.HIT)]
        false = rows["picture"][kept & (rows["error"] != Error.NONE)]
        places = hits, false, objects["picture"][self.missed(threshold)]
        return np.stack([np.bincount(each, minlength=pictures) for each in places], axis=1)

    @cached_property
    def ap(self) -> dict[str, float]:
        """The average precision of each label that has an object to find."""
        return {label: float(each.mean()) for label, each in self._overall.items()}

    @property
    def map(self) -> float:
        return float(np.mean(list(self.ap.values()))) if self.ap else 0.0

    @property
    def recall(self) -> float:
        """The share of all objects that are found at IoU 0.5."""
        return self.curve().at(-np.inf).recall

    def coco_summary(self) -> dict[str, float | None]:
        """Give COCO's twelve figures, in its order. None stands where no object has that size."""
        overall = list(self._overall.values())
        sizes = list(enumerate(COCO_SIZES))[1:]
        figures = {"ap": overall}
        figures |= {f"ap{50 + 5 * at}": [each[at : at + 1] for each in overall] for at in (0, 5)}
        figures |= {f"ap{name}": list(self._precisions(size).values()) for size, name in sizes}
        figures |= {f"ar{most}": self._recalls(0, most) for most in (1, 10, COCO_MOST)}
        figures |= {f"ar{name}": self._recalls(size, COCO_MOST) for size, name in sizes}
        return {name: float(np.mean(each)) if each else None for name, each in figures.items()}

    def of_label(self, records: Array, label: str | None) -> Array:
        """Give (records,) bool, for its detections or its objects. None stands for any label."""
        if label is None:
            return np.ones(len(records), bool)
        return records["label"] == self.labels.index(label)

    @cached_property
    def _overall(self) -> dict[str, Array]:
        return self._precisions(0)

    @cached_property
    def _rankings(self) -> list[Array]:
        """For each label, the rows of its detections from the best down."""
        labels = self.detections["label"]
        order = np.lexsort((-self.detections["score"], labels))
        return np.split(order, np.searchsorted(labels[order], range(1, len(self.labels))))

    def _to_find(self, size: int) -> Iterator[tuple[str, Array, int]]:
        """Yield each label that has objects of a size, with its ranking and their number."""
        labels = self.objects["label"][self.objects["counted"][:, size]]
        for number, count in enumerate(np.bincount(labels).tolist()):
            if count:
                yield self.labels[number], self._rankings[number], count

    def _precisions(self, size: int) -> dict[str, Array]:
        """Give each label's AP at each IoU threshold."""
        found, columns = {}, self.detections["outcomes"][:, size].T
        scores, outcomes = self.detections["score"].copy(), columns.copy()  # Quicker to gather.
        for label, rows, count in self._to_find(size):
            ranked, by_iou = scores[rows], outcomes.take(rows, axis=1)
            curves = (Curve.of_ranked(ranked, each, count) for each in by_iou)
            found[label] = np.array([each.average_precision(self.metric) for each in curves])
        return found

    def _recalls(self, size: int, most: int) -> list[Array]:
        rows = self.detections
        row, level = np.nonzero(rows["outcomes"][:, size] == Outcome.HIT.value)
        early, hits = rows["rank"][row] < most, np.zeros((len(self.labels), len(COCO_IOUS)))
        np.add.at(hits, (rows["label"][row[early]], level[early]), 1)
        return [hits[self.labels.index(label)] / count for label, _, count in self._to_find(size)]


class Scorer:
    """Takes one picture at a time. Detections and objects with other labels are not scored."""

    def __init__(self, labels: Sequence[str], metric: str, batch: int = BATCH) -> None:
        if metric not in METRICS:
            raise unknown("metric", metric, METRICS)
        self.labels, self.metric = tuple(labels), metric
        self._numbers = {label: number for number, label in enumerate(labels)}
        coco = metric == "coco"
        self._sizes = np.array(list(COCO_SIZES.values()) if coco else [(-np.inf, np.inf)])
        self._ious = COCO_IOUS if coco else np.array([FOUND_IOU])
        grid = len(self._sizes), len(self._ious)
        self._detection = np.dtype([
            *_PLACE, ("score", "f8"), ("rank", "u4"), ("outcomes", "i1", grid),
            ("error", "i1"), ("overlap", "f4"), ("object", "i4"),
        ])  # fmt: skip
        self._object = np.dtype([*_PLACE, ("counted", "?", grid[:1]), ("found_at", "f8")])
        self._detections, self._objects = bytearray(), bytearray()
        self._waiting: list[tuple[int, Detections, Truth]] = []
        self._load, self._batch = 0, batch

    def add(self, picture: int, detections: Detections, truth: Truth) -> None:
        self._waiting.append((picture, detections, truth))
        self._load += _PICTURE + len(detections) + len(truth)
        if self._load >= self._batch:
            self._score_waiting()

    def add_now(self, picture: int, detections: Detections, truth: Truth) -> Array:
        """As `add`, and give (objects,) the score of each one's hit: −inf for none, and NaN for
        one that need not be found."""
        self._score_waiting()
        self._waiting.append((picture, detections, truth))
        return self._score_waiting()

    def scorecard(self) -> Scorecard:
        self._score_waiting()
        rows = np.frombuffer(bytes(self._detections), self._detection)
        objects = np.frombuffer(bytes(self._objects), self._object)
        return Scorecard(self.metric, self.labels, rows, objects)

    def _score_waiting(self) -> Array:
        if not self._waiting:
            return np.zeros(0)
        pictures, found, truths = zip(*self._waiting, strict=True)
        self._waiting, self._load = [], 0
        boxes, scores, labels = _columns(found)
        labels, slots = self._numbered(labels), _slots(found)
        order, ranks = self._ranked(slots, labels, scores)
        boxes, scores, labels, slots = boxes[order], scores[order], labels[order], slots[order]
        truth, true_slots = Truth(*_columns(truths)), _slots(truths)
        true_labels = self._numbered(truth.labels)
        counted = ~(truth.ignored[:, None] | self._outside(truth.areas))

        # A box with one negative side has a negative area, and so lies outside every COCO range.
        stray = self._outside((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
        outcomes = np.zeros((len(boxes), len(self._sizes), len(self._ious)), np.int8)
        outcomes[stray] = Outcome.IGNORED
        claimed, nearest = np.full(len(boxes), NOBODY), np.full((len(boxes), 2), NOBODY)
        overlaps = np.zeros(nearest.shape)
        spans = np.searchsorted(true_slots, np.stack([slots, slots + 1], axis=1))
        match_pictures(
            boxes, labels, spans, truth.boxes, true_labels, truth.ignored, truth.crowd, counted,
            self._ious, self.metric == "coco", outcomes, claimed, nearest, overlaps,
        )  # fmt: skip
        hits, found_at = claimed != NOBODY, np.full(len(truth), -np.inf)
        found_at[claimed[hits]] = scores[hits]
        errors = error_kinds(outcomes[:, 0, 0], *overlaps.T)
        about = np.where(errors == Error.POOR_BOX, nearest[:, OWN], claimed)
        about = np.where(errors == Error.WRONG_LABEL, nearest[:, OTHER], about)

        scored, earlier = true_labels >= 0, len(self._objects) // self._object.itemsize
        place = np.append(np.where(scored, earlier + scored.cumsum() - 1, NOBODY), NOBODY)
        self._detections += _packed(
            self._detection, picture=np.take(pictures, slots), label=labels, box=boxes,
            score=scores, rank=ranks, outcomes=outcomes, error=errors, overlap=overlaps[:, OWN],
            object=place[about],
        )  # fmt: skip
        self._objects += _packed(
            self._object, picture=np.take(pictures, true_slots[scored]), label=true_labels[scored],
            box=truth.boxes[scored], counted=counted[scored], found_at=found_at[scored],
        )  # fmt: skip
        return np.where(scored & counted[:, 0], found_at, np.nan)

    def _ranked(self, slots: Array, labels: Array, scores: Array) -> tuple[Array, Array]:
        """Give the rows that are scored, each picture's best first, and their ranks by label."""
        order = np.lexsort((-scores, slots))
        order = order[labels[order] >= 0]
        groups = slots[order] * len(self.labels) + labels[order]
        by_group, ranks = np.argsort(groups, kind="stable"), np.empty(len(order), int)
        ranks[by_group] = np.arange(len(order)) - groups[by_group].searchsorted(groups[by_group])
        kept = (ranks < COCO_MOST) | (self.metric != "coco")
        return order[kept], ranks[kept]

    def _numbered(self, labels: Array) -> Array:
        return np.array([self._numbers.get(label, -1) for label in labels.tolist()], np.int64)

    def _outside(self, areas: Array) -> Array:
        """Give (boxes, size ranges) bool."""
        return (areas[:, None] < self._sizes[:, 0]) | (areas[:, None] > self._sizes[:, 1])


def _columns(tables: Sequence[Detections | Truth]) -> list[Array]:
    columns = zip(*(vars(each).values() for each in tables), strict=True)
    return [np.concatenate(column) for column in columns]


def _slots(tables: Sequence[Detections | Truth]) -> Array:
    """For each row of the joined tables, which of them it came from."""
    return np.repeat(np.arange(len(tables)), [len(each) for each in tables])


def _packed(kind: np.dtype[np.void], **columns: Array) -> bytes:
    records = np.zeros(len(columns["label"]), kind)
    for name, column in columns.items():
        records[name] = column
    return records.tobytes()
