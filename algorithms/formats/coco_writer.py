"""Detections written as COCO results, one picture at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from algorithms.boxes import Detections
from algorithms.formats.files import atomic_write


class ResultsWriter:
    """Each entry also names its file and its class, so that no reader has to guess from the ids.

    An `image_id` is the file's number where all are named by different numbers, as COCO's are, and
    else its path. A `category_id` counts from 1 through `classes`, then through any others.
    """

    def __init__(self, file: TextIO, pictures: Sequence[str], classes: Sequence[str]) -> None:
        self.count = 0
        self._file = file
        self._classes = {name: at for at, name in enumerate(dict.fromkeys(classes), 1)}
        stems = {each: Path(each).stem for each in pictures}
        numbers = {each: int(x) for each, x in stems.items() if x.isdecimal() and len(x) < 16}
        self._numbers = numbers if len(set(numbers.values())) == len(stems) else {}

    def add(self, picture: str, frame: int | None, found: Detections) -> None:
        name = Path(picture).as_posix()
        where: dict[str, object] = {"image_id": self._numbers.get(picture, name), "file_name": name}
        if frame is not None:
            where |= {"image_id": f"{name}#{frame}", "frame": frame}
        sides = (found.boxes[:, 2:] - found.boxes[:, :2]).round(6)
        columns = np.c_[found.boxes[:, :2], sides], found.scores, found.labels
        for box, score, label in zip(*(each.tolist() for each in columns), strict=True):
            category = self._classes.setdefault(label, len(self._classes) + 1)
            entry = {"category_id": category, "category_name": label, "bbox": box, "score": score}
            self._file.write((",\n" if self.count else "\n") + json.dumps(where | entry))
            self.count += 1


@contextmanager
def writing_results(
    path: Path, pictures: Sequence[str], classes: Sequence[str]
) -> Iterator[ResultsWriter]:
    """A failure leaves no file."""
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write("[")
        yield ResultsWriter(file, pictures, classes)
        file.write("\n]\n")
