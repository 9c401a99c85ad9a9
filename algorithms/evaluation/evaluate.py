"""Score a method, or another tool's detections, on a data set."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from algorithms.boxes import Detections
from algorithms.boxes.result import RESULT
from algorithms.evaluation.class_ids import read_ids
from algorithms.evaluation.curves import DEFAULT_METRIC
from algorithms.evaluation.labels import relabelled, some
from algorithms.evaluation.scoring import Scorecard, Scorer
from algorithms.evaluation.trial import Trial, require_objects, scoring_order
from algorithms.formats.coco_results import CocoResults
from algorithms.formats.layouts import key_of
from algorithms.formats.pictures import picture_size
from algorithms.formats.text import as_path, tidy
from algorithms.formats.truth import Ambiguous, Dataset, Example
from algorithms.pipeline import Array, InputError, Run, report_progress

# Gets each picture's run or detections, its objects, and what `Scorer.add_now` says of those.
Watcher = Callable[[Run | Detections, Example, Array], None]


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    card: Scorecard
    seconds: float | None = None  # The method's median time for a picture.
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # One for each picture that could not be read, and is left out.
    reading: str = ""  # For a file of detections: how its ids were read.


def evaluate_method(
    trial: Trial, metric: str = DEFAULT_METRIC, watch: Watcher | None = None
) -> Evaluation:
    """Detect in one picture at a time, and keep only how each detection fared."""
    scorer, seconds = Scorer(trial.labels, metric), []
    problems: list[str] = []
    for number, example, run in trial.runs(problems):
        detections, truth = trial.compared(run[RESULT].detections, example.truth)
        if watch:
            watch(run, example, scorer.add_now(number, detections, truth))
        else:
            scorer.add(number, detections, truth)
        seconds.append(run.total_seconds())
    card = scorer.scorecard()
    notes = (*trial.dataset.notes, *_emptiness(card))
    return Evaluation(trial.dataset, card, float(np.median(seconds)), notes, tuple(problems))


def evaluate_results(
    dataset: Dataset,
    results: CocoResults,
    metric: str = DEFAULT_METRIC,
    limit: int | None = None,
    first_id: int | None = None,
    watch: Watcher | None = None,
) -> Evaluation:
    """Score a file of detections on the first `limit` pictures; the others help to read its ids."""
    require_objects(dataset)
    reading, rows = read_ids(dataset, results, first_id), rows_by_picture(dataset, results)
    notes = _strangers(dataset, results, sorted(set(reading.labels.values())))
    detections = relabelled(results.detections, reading.labels)
    scorer = Scorer(dataset.labels or sorted(set(reading.labels.values())), metric)
    dataset = dataset.first(limit)
    for done, number in enumerate(scoring_order(dataset)):
        example = dataset.examples[number]
        report_progress(done / len(dataset), example.picture.name)
        own = detections[np.array(sorted(rows[number]), int)]
        own = _in_pixels(own, example) if results.from_text and len(own) else own
        if watch:
            watch(own, example, scorer.add_now(number, own, example.truth))
        else:
            scorer.add(number, own, example.truth)
    card = scorer.scorecard()
    notes = [*dataset.notes, *notes, *_emptiness(card)]
    return Evaluation(dataset, card, None, tuple(notes), (), reading.about)


def _in_pixels(shares: Detections, example: Example) -> Detections:
    size = example.stated_size
    if size is None or example.picture.is_file():
        size = picture_size(example.picture)
    return replace(shares, boxes=(shares.boxes * np.tile(size, 2)).round(2))


def _strangers(dataset: Dataset, results: CocoResults, found: list[str]) -> list[str]:
    """Say which of the detections' labels the data lacks. If it knows none, refuse."""
    strange = [label for label in found if label not in dataset.labels]
    if not strange or not dataset.labels:
        return []
    declared = {name for each in dataset.class_lists for name in each.names.values()}
    if strange != found:
        return [f"detections of labels that no object has are not scored: {some(strange)}"]
    fault = (
        f"{results.path}: none of its labels ({some(found)}) is that of an object in "
        f"{dataset.path} ({some(dataset.labels)})"
    )
    if declared & set(found) or all(map(str.isdecimal, found)):
        return [fault]
    if all(map(str.isdecimal, dataset.labels)):
        raise Ambiguous(f"{fault}, whose classes have no names", "names")
    raise InputError(fault)


def _emptiness(card: Scorecard) -> list[str]:
    return [] if card.ap else ["these pictures have no object to find, so every figure is 0"]


def rows_by_picture(
    dataset: Dataset, results: CocoResults, *, strict: bool = True
) -> dict[int, list[Array]]:
    """An image_id is a picture's id, or its file's name: with or without suffix and zeros.

    If `strict`, one that is no picture of the data set is an error.
    """
    by_id: dict[str, list[int]] = defaultdict(list)
    by_file: dict[str, list[int]] = defaultdict(list)
    for number, example in enumerate(dataset.examples):
        by_id[example.name].append(number)
        for spelling in set(_spellings(example.picture.as_posix())):
            by_file[spelling].append(number)
    left_out = {_spellings(name)[-1] for name in dataset.left_out}
    rows: dict[int, list[Array]] = defaultdict(list)
    by_image, has_ids = results.by_image(), dataset.format == "coco" and not results.from_text
    if has_ids and by_image.keys() - by_id.keys() - dataset.left_out:
        # Ultralytics gives 0012.jpg the id 12, whatever the COCO file calls it.
        has_ids = not all(_spellings(results.files.get(e, e))[-1] in by_file for e in by_image)
    for image, own in by_image.items():
        spellings = _spellings(results.files.get(image, image))
        numbers = next((by_file[each] for each in spellings if each in by_file), [])
        if has_ids:
            if image not in results.files:
                numbers = by_id.get(image, [] if image.isdecimal() else numbers)
            elif len(numbers) != 1 and image in by_id:
                # Its id counts only if the data set does not call that picture something else.
                picture = dataset.examples[by_id[image][0]].picture
                numbers = by_id[image] if numbers or picture.name == image else []
        if len(numbers) == 1:
            rows[numbers[0]].extend(own)
        elif numbers or (strict and not {spellings[-1], _spellings(image)[-1]} & left_out):
            fault = "fits several pictures" if numbers else "is no picture"
            place = f"{image}.txt" if results.from_text else f"entry {own[0] + 1}: image_id {image}"
            advice = "; choose a --split" if numbers and dataset.splits else ""
            raise InputError(
                f"{results.path}: {place} {fault} of {dataset.path}, "
                f"whose first is {dataset.examples[0].name}{advice}"
            )
    return rows


def _spellings(file_name: str) -> list[str]:
    """The ways to name a picture, from the most exact to the least."""
    path = as_path(tidy(file_name))  # macOS spells accents otherwise.
    stem = key_of(path)[-1]
    in_folder = ["/".join(path.parts[-2:])] if len(path.parts) > 1 else []
    return [*in_folder, path.name, stem, f"#{stem.lstrip('0') if stem.isdecimal() else stem}"]
