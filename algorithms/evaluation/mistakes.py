"""Lists of a scorecard's detections and objects, the worst first, and close-ups of them."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from algorithms.boxes import area
from algorithms.evaluation.errors import KINDS, Error
from algorithms.evaluation.scoring import Scorecard
from algorithms.formats.pictures import read_picture
from algorithms.formats.truth import Example
from algorithms.pipeline import Array


@dataclass(frozen=True)
class Mistake:
    is_object: bool  # or else a detection
    picture: int  # Its place among the data set's examples.
    box: Array  # (4,)
    label: str
    score: float | None  # For an object: the score at which it is found, if any.
    overlap: float | None  # Of a poor box, with the object that it is on.


@dataclass(frozen=True)
class Mistakes:
    records: Array  # Some of a scorecard's `detections`, or of its `objects`.
    labels: tuple[str, ...]

    @classmethod
    def of_objects(cls, card: Scorecard, chosen: Array) -> Self:
        """The furthest from found come first, and then the largest. `chosen` is (objects,) bool."""
        objects = card.objects[chosen]
        return cls(objects[np.lexsort((-area(objects["box"]), objects["found_at"]))], card.labels)

    @classmethod
    def of_detections(cls, card: Scorecard, chosen: Array) -> Self:
        """The surest come first. `chosen` is (detections,) bool."""
        rows = card.detections[chosen]
        return cls(rows[np.argsort(-rows["score"], kind="stable")], card.labels)

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: int) -> Mistake:
        record = self.records[index]
        is_object = "found_at" in record.dtype.names
        score = float(record["found_at" if is_object else "score"])
        return Mistake(
            is_object,
            int(record["picture"]),
            np.array(record["box"], np.float64),
            self.labels[int(record["label"])],
            score if np.isfinite(score) else None,
            None if is_object or record["error"] != Error.POOR_BOX else float(record["overlap"]),
        )


@dataclass(frozen=True)
class CloseUp:
    pixels: Array  # (side, side[, 3]) uint8: the mistake with some of its surroundings
    zoom: float
    offset: Array  # (4,)

    def placed(self, boxes: Array) -> Array:
        """Map boxes from the pixels of the file to these."""
        return boxes * self.zoom + self.offset


def worst_mistakes(
    card: Scorecard, threshold: float = -np.inf, label: str | None = None
) -> dict[str, Mistakes]:
    """Give the errors at a threshold, by kind."""
    kept = (card.detections["score"] >= threshold) & card.of_label(card.detections, label)
    lost = card.missed(threshold) & card.of_label(card.objects, label)
    return {
        kind: Mistakes.of_objects(card, lost)
        if kind == "missed"
        else Mistakes.of_detections(card, kept & (card.detections["error"] == Error.named(kind)))
        for kind in KINDS
    }


def close_up(example: Example, box: Array | None, side: int) -> CloseUp:
    """Cut out a square around a box, or with None the whole picture. All beyond is black."""
    picture = read_picture(example.picture)
    room = 1.0 if box is None else 1.5
    box = np.array([0, 0, *picture.shape[1::-1]]) if box is None else box
    zoom = side / max(room * (box[2:] - box[:2]).max(), 24)
    shift = side / 2 - zoom * (box[:2] + box[2:]) / 2
    shrink = min(zoom, 1.0)  # warpAffine alone would alias.
    size = np.maximum(np.rint(np.multiply(picture.shape[1::-1], shrink)), 1).astype(int)
    picture = cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA)
    transform = np.c_[np.eye(2) * zoom / shrink, shift + (zoom / shrink - 1) / 2]
    return CloseUp(cv2.warpAffine(picture, transform, (side, side)), zoom, np.tile(shift, 2))
