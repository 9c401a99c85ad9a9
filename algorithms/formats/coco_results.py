"""Another tool's detections: COCO results, or the text files of Ultralytics' `save_txt`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.boxes import Detections, xywh_to_xyxy
from algorithms.formats.class_lists import is_class_list
from algorithms.formats.coco import Entry, bbox, identifier, names_by_id
from algorithms.formats.roles import listing
from algorithms.formats.text import LARGEST, entries, number, read_json, tidy
from algorithms.formats.yolo_predictions import read_predictions
from algorithms.pipeline import Array, InputError

_Columns = tuple[Array, Array, list[str], list[str]]  # boxes as given, scores, categories, images


@dataclass(frozen=True)
class CocoResults:
    path: Path
    entries: tuple[Entry, ...]  # As the file has them, with all their other fields.
    detections: Detections  # One for each entry. A label is the category_id, as text.
    image_ids: Array  # (n,) str
    # Some tools write a whole data set with scores. Then ids have names.
    categories: Mapping[str, str]  # id -> label
    files: Mapping[str, str]  # id -> file name
    # From `save_txt`: boxes are shares of their picture's size, and classes count from 0.
    from_text: bool = False

    def by_image(self) -> dict[str, Array]:
        """Give each image_id's rows, in the file's order."""
        rows: dict[str, list[int]] = {}
        for row, image in enumerate(self.image_ids.tolist()):
            rows.setdefault(image, []).append(row)
        return {image: np.array(own) for image, own in rows.items()}


def read_detections(path: str | Path) -> CocoResults:
    """Read COCO results, or `save_txt`'s folder, its labels/ or one of its files."""
    path = Path(path)
    if path.is_dir():
        texts = listing(path / "labels" if (path / "labels").is_dir() else path, ".txt")
        if not (files := [file for file in texts if not is_class_list(file)]):
            raise InputError(f"{path}: found no .txt predictions in it")
    elif path.suffix.lower() == ".txt":
        files = [path]
    else:
        return read_coco_results(path)
    rows: list[tuple[Any, ...]] = [*read_predictions(files)]
    images, labels, boxes, scores = ([row[column] for row in rows] for column in range(4))
    detections, names = Detections.of(boxes, scores, labels), {each: each for each in images}
    return CocoResults(path, (), detections, np.array(images, str), {}, names, from_text=True)


def read_coco_results(path: str | Path) -> CocoResults:
    """Read a list of {image_id, category_id, bbox, score}. As in pycocotools, a box may have a
    negative side, and then overlaps nothing."""
    path = Path(path)
    content = read_json(path)
    whole = content if isinstance(content, dict) else {"annotations": content}
    if not isinstance(whole.get("annotations"), list):
        raise InputError(f"{path}: not COCO results: expected a list of detections")
    categories = names_by_id(whole, "categories", "name", path)
    files = names_by_id(whole, "images", "file_name", path)
    listed, kind = whole["annotations"], f"{path}: entry"
    boxes, scores, labels, images = _plain_columns(listed) or _any_columns(listed, kind)
    if set().union(*listed) & {"category_name", "label", "file_name"}:
        for entry, label, image in zip(listed, labels, images, strict=True):
            name = entry.get("category_name", entry.get("label"))
            if isinstance(name, str) and label not in categories:
                categories[label] = tidy(name)
            if isinstance(name := entry.get("file_name"), str):
                files.setdefault(image, name)
    tidied = {label: tidy(label) for label in set(labels)}
    labels, categories = (
        [tidied[each] for each in labels],
        {tidy(k): v for k, v in categories.items()},
    )
    detections = Detections.of(xywh_to_xyxy(np.reshape(boxes, (-1, 4))), scores, labels)
    return CocoResults(path, tuple(listed), detections, np.array(images, str), categories, files)


def _any_columns(listed: list[Any], kind: str) -> _Columns:
    boxes, scores, labels, images = [], [], [], []
    for place, entry in entries(listed, kind):
        boxes.append(bbox(entry, place))
        scores.append(number(entry.get("score"), f"{place}: score"))
        labels.append(identifier(entry, "category_id", place))
        images.append(identifier(entry, "image_id", place))
    return np.array(boxes), np.array(scores), labels, images


def _plain_columns(listed: list[Any]) -> _Columns | None:
    """Read whole columns at once, several times as fast. Gives None if any entry is unusual."""
    try:
        boxes, scores, labels, images = (
            list(map(itemgetter(key), listed))
            for key in ("bbox", "score", "category_id", "image_id")
        )
        numbers, ids = [*chain.from_iterable(boxes), *scores], labels + images
        if {*map(type, numbers)} - {int, float} or {*map(type, ids)} - {int, str}:
            return None
        values = np.array(numbers, np.float64)
    except (KeyError, TypeError, OverflowError):
        return None
    if {*map(len, boxes)} != {4} or not (np.abs(values) < LARGEST).all():
        return None
    if any("bbox_mode" in entry for entry in listed):
        return None
    spelt = {each: identifier({"id": each}, "id", "") for each in {*ids}}
    labels, images = ([spelt[each] for each in column] for column in (labels, images))
    return values[: -len(scores)], values[-len(scores) :], labels, images
