"""Data sets in any of our formats, and the ground truth of one picture."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from algorithms.formats.annotations import find_place, read_place
from algorithms.formats.class_lists import read_class_list
from algorithms.formats.description import Choices, Description, describe, several_formats
from algorithms.formats.editing import same_objects
from algorithms.formats.reading import in_one_line, read_described
from algorithms.formats.samples import (
    SAMPLE_SET_NAME,
    is_sample,
    is_sample_set,
    sample_set,
    sample_truth,
)
from algorithms.formats.truth import HELD_OUT, Dataset, Truth
from algorithms.pipeline import InputError

_PARTS = ("learnt", "held-out")


def read_dataset(
    path: str | Path,
    split: str | None = None,
    limit: int | None = None,
    *,
    names: str | Path | None = None,
    format: str | None = None,
) -> Dataset:
    """Read a folder in any of our formats, a YOLO data.yaml, a COCO file or CVAT's XML.

    `samples` is the built-in set, unless a file or folder has that name.
    `names` is a list of class names, and `format` picks one where a folder holds several. Where
    one of these or `split` is needed to settle a doubt, `Ambiguous` is raised.
    A split that ends in `:held-out` is every tenth picture of it, and in `:learnt` the others.
    """
    path = Path(path)
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}")
    whole, colon, part = (split or "").rpartition(":")
    if colon and part in _PARTS:
        return _part(read_dataset(path, whole or None, names=names, format=format), part).first(
            limit
        )
    choices = Choices(split, Path(names) if names else None, format and format.lower())
    if is_sample_set(path):
        return _samples(choices).first(limit)
    first, *others = describe(path, choices)
    if others:
        _check_agreement([first, *others])
    dataset = read_described(first, limit)
    if not len(dataset):
        raise InputError(f"{path}: {f'split {split}' if split else 'it'} has no pictures")
    return replace(dataset, names_given=bool(names), description=in_one_line(first, dataset))


def truth_for(picture: str | Path) -> Truth | None:
    """Give a picture's ground truth, if it has any. A broken annotation raises InputError."""
    if is_sample(Path(picture)):
        return sample_truth(Path(picture))
    place = find_place(Path(picture))
    return read_place(place, Path(picture)) if place else None


def _part(dataset: Dataset, part: str) -> Dataset:
    learnt = list(dataset.examples)
    held_out = learnt[HELD_OUT]
    del learnt[HELD_OUT]
    kept, others = (learnt, held_out) if part == "learnt" else (held_out, learnt)
    if not kept:
        raise InputError(f"{dataset.path}: it has under ten pictures, so no tenth to hold out")
    left_out = dataset.left_out | {example.name for example in others}
    description = f"{dataset.description}; {len(kept):,} of them {part}"
    return replace(dataset, examples=tuple(kept), left_out=left_out, description=description)


def _samples(choices: Choices) -> Dataset:
    if choices.split or choices.format not in (None, "coco"):
        raise InputError(f"{SAMPLE_SET_NAME}: the built-in set is one COCO file, with no splits")
    if choices.names is None:
        return sample_set()
    return replace(sample_set(), class_lists=(read_class_list(choices.names),), names_given=True)


def _check_agreement(descriptions: list[Description]) -> None:
    """A folder may hold the same boxes in several formats. Then any of them will do."""
    doubt = several_formats(descriptions[0].path, [each.format for each in descriptions])
    try:
        first, *others = (
            {example.picture: example.truth for example in read_described(each, None).examples}
            for each in descriptions
        )
    except InputError as error:
        raise doubt from error
    for other in others:
        if other.keys() != first.keys() or not all(_alike(first[p], other[p]) for p in first):
            raise doubt


def _alike(first: Truth, second: Truth) -> bool:
    return same_objects(first, second) and np.array_equal(first.ignored, second.ignored)
