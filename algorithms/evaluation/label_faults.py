"""False alarms that may be faults of the labels, and adding them to the annotation."""

from collections.abc import Sequence

import numpy as np

from algorithms.boxes import clip
from algorithms.evaluation.errors import Error
from algorithms.evaluation.matching import Outcome
from algorithms.evaluation.mistakes import Mistake, Mistakes
from algorithms.evaluation.scoring import Scorecard
from algorithms.formats.annotations import new_place, save_changes
from algorithms.formats.pictures import picture_size
from algorithms.formats.samples import is_sample
from algorithms.formats.truth import Dataset, Labelled, Truth
from algorithms.pipeline import InputError


def label_faults(card: Scorecard, label: str | None = None) -> Mistakes:
    """Give the detections that have no true box, and are as sure as the median hit."""
    rows = card.detections
    hits = rows["score"][rows["outcomes"][:, 0, 0] == Outcome.HIT]
    sure = rows["score"] >= (np.median(hits) if len(hits) else np.inf)
    alone = np.isin(rows["error"], (Error.BACKGROUND, Error.BOTH))
    return Mistakes.of_detections(card, sure & alone & card.of_label(rows, label))


def accept(dataset: Dataset, detections: Sequence[Mistake]) -> list[str]:
    """Save detections as true objects, in whole pixels. Gives a problem for each picture that
    failed; the others are saved all the same."""
    problems = []
    for number in dict.fromkeys(each.picture for each in detections):
        try:
            _add(dataset, number, [each for each in detections if each.picture == number])
        except InputError as error:
            problems.append(str(error))
    return problems


def _add(dataset: Dataset, number: int, detections: list[Mistake]) -> None:
    example = dataset.examples[number]
    picture, before = example.picture, example.truth
    if is_sample(picture):
        raise InputError(f"{picture.name}: the labels of the built-in samples cannot be changed")
    if strange := {each.label for each in detections} - {*dataset.labels}:
        raise InputError(f"{picture.name}: no object in the data set is labelled {min(strange)}")
    size = picture_size(picture)
    added = (Labelled.of(clip(each.box.round(), *size).tolist(), each.label) for each in detections)
    after = Truth.listing([*before.objects(), *added])
    save_changes(example.place or new_place(picture), picture, size, before, after)
