"""The method `detections`: its model is a file of them, and its first step looks a picture up."""

import json
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from algorithms.evaluation.trial import DATASET
from algorithms.foreign.detections.lookup import DetectionsFile, Reading, image_id
from algorithms.foreign.given_boxes import CUTOFF, Given, closing_steps, given_step, usable
from algorithms.formats.coco_results import read_detections
from algorithms.formats.description import Choices
from algorithms.formats.roles import listing, plain
from algorithms.formats.samples import is_sample_set
from algorithms.formats.truth import FORMATS, Dataset
from algorithms.pipeline import Array, Choice, Key, Method, Models, Run, Settings
from algorithms.pipeline.identity import fingerprint
from algorithms.pipeline.parameters import Text
from algorithms.pipeline.picture import INPUT, INPUT_STEP, PICTURE, Input
from algorithms.pipeline.sources import PICTURE_PATH

FILE, ENTRIES = Key[DetectionsFile]("model"), Key[Given]("entries")
_AUTO = "auto"


def look_up(
    prepared: Input,
    file: DetectionsFile,
    pixels: Array,
    picture: Path | None,
    scored_on: Dataset | None,
    *,
    dataset: str = "",
    split: str = "",
    names: str = "",
    format: str = _AUTO,
    first_id: str = _AUTO,
) -> Given:
    """Take the boxes that the file has for this picture, and give their classes names."""
    choices = Choices(split or None, _path(names), None if format == _AUTO else format)
    reading = Reading(_path(dataset), choices, None if first_id == _AUTO else int(first_id))
    entries, classes = file.entries_for(pixels, picture, reading, scored_on)
    found, note = usable(prepared.from_original(entries.boxes), entries.scores, entries.labels)
    if not len(entries):
        note = f"This picture is not in {file.results.path.name}, or nothing was found in it."
    return Given(found, classes=classes, note=note)


def settings_for(dataset: Path, choices: Choices, first_id: int | None) -> Settings:
    """Give the settings with which the method reads its file as `evaluate --detections` did."""
    return {
        "dataset": str(dataset if is_sample_set(dataset) else plain(dataset)),
        "split": choices.split or "",
        "names": str(plain(choices.names)) if choices.names else "",
        "format": choices.format or _AUTO,
        "first_id": _AUTO if first_id is None else str(first_id),
    }


def _path(text: str) -> Path | None:
    return Path(text).expanduser() if text else None


def _read(path: Path) -> DetectionsFile:
    return _read_once(path, fingerprint([plain(path), *listing(path), *listing(path / "labels")]))


@lru_cache(maxsize=2)
def _read_once(path: Path, state: str) -> DetectionsFile:
    return DetectionsFile(read_detections(path))


def _excerpt(run: Run) -> tuple[str, bytes]:
    """A lecture keeps this picture's entries, with their classes named, as a COCO file."""
    given, image = run[ENTRIES], image_id(run[PICTURE])
    found = given.detections
    boxes = run[INPUT].to_original(found.boxes).round(6)
    boxes[:, 2:] -= boxes[:, :2]
    rows = zip(boxes.tolist(), found.scores.tolist(), found.labels.tolist(), strict=True)
    content = {
        "images": [{"id": image, "file_name": image}],
        "categories": [{"id": name, "name": name} for name in given.classes],
        "annotations": [
            {"image_id": image, "category_id": label, "bbox": box, "score": score}
            for box, score, label in rows
        ],
    }
    return f"{run[FILE].results.path.stem.lstrip('.')}.json", json.dumps(content).encode()


_SHOWN = {
    "max_side": "Show larger pictures at this size; 0 never shrinks.",
    "scale": "Resize the picture on show. The boxes follow.",
}
_SIZE = tuple(replace(x, help=_SHOWN[x.name]) for x in INPUT_STEP.parameters if x.name in _SHOWN)
_READING = (
    Text("dataset", "", "The data set that it was made on. Empty is the picture's own.",
         title="Data set"),
    Text("split", "", "That data set's split, if names or ids come again in another.",
         title="Split"),
    Text("names", "", "A file that lists the detector's classes in order.",
         title="Class names file"),
    Choice("format", _AUTO, "If the data set's folder holds several.", options=(_AUTO, *FORMATS),
           title="Annotation format"),
    Choice("first_id", _AUTO, "Where the class ids start.", options=(_AUTO, "0", "1"),
           title="First class id"),
)  # fmt: skip
METHOD = Method(
    "detections",
    "A file of detections",
    (
        replace(INPUT_STEP, parameters=_SIZE),  # The boxes would not notice a broken picture.
        given_step(
            ENTRIES.made_by(look_up, INPUT, FILE, PICTURE, PICTURE_PATH, DATASET),
            _READING,
            "The file has",
            adjustable=False,
        ),
        *closing_steps(ENTRIES, score_threshold=0.25, iou_threshold=1.0),
    ),
    models=Models("", tuple, _read, (".json", ".txt"), folders=True),
    cutoff=CUTOFF,
    open_classes=True,
    excerpt=_excerpt,
)
