"""A data set, and a detector that recites made-up boxes for each of its pictures."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image

from algorithms.boxes.scored import ScoredBoxes, placement_report, threshold_step
from algorithms.boxes.steps import nms_step, result_step
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from algorithms.pipeline import Cutoff, Key, Method, Real, Source, Step
from algorithms.pipeline.picture import INPUT_STEP
from algorithms.viola_jones.models import MODELS

SIZE = 200
CALLS = []


@dataclass(frozen=True)
class Script:
    rows: tuple  # for each picture: (box, label, score)
    labels: tuple


def recite(prepared, model, *, shift):
    """A picture's grey level is its number. `shift` moves every box off its object."""
    CALLS.append(shift)
    rows = model.rows[int(prepared.image.flat[0])]
    scores = [[score * (label == each) for each in model.labels] for _, label, score in rows]
    boxes = prepared.from_original(np.reshape([row[0] for row in rows], (-1, 4)) + shift)
    return ScoredBoxes(boxes, model.labels, np.reshape(scores, (len(rows), -1)))


METHOD = Method(
    "scripted",
    "Scripted",
    (
        INPUT_STEP,
        Step(
            Key("predictions").made_by(recite, "input", "model"),
            (Real("shift", 0.0, "Moves the boxes.", low=0, high=40, step=1),),
            report=partial(placement_report, "predictions", "anchor", "max_side"),
        ),
        threshold_step("predictions", 0.6, "anchor", capped=False),
        nms_step("threshold", iou_threshold=0.4, classes=True),
        result_step("nms"),
    ),
    cutoff=Cutoff("score_threshold", lowest=0.01),
    models=MODELS,  # Never loaded: a trial brings its own.
)


def write_pictures(folder, objects):
    """`objects` has, for each picture, its (box, label) pairs."""
    folder.mkdir(exist_ok=True)
    for number, own in enumerate(objects):
        path = folder / f"{number:03}.png"
        Image.fromarray(np.full((SIZE, SIZE), number, np.uint8)).save(path)
        truth = Truth.of([box for box, _ in own], [label for _, label in own])
        write_voc(path.with_suffix(".xml"), truth, path, (SIZE, SIZE))
    return folder


def scripted(folder, objects, rows, **settings):
    dataset = read_dataset(write_pictures(folder, objects))
    return Trial(dataset, METHOD, settings, Source.of(Script(tuple(rows), dataset.labels)))


def random_case(seed, pictures, labels=("cat", "dog", "hen")):
    """Objects that crowd each other, and boxes on them that are loose, mislabelled or doubled."""
    random, objects, rows = np.random.default_rng(seed), [], []

    def box():
        corner = random.integers(0, 80, 2)
        return np.r_[corner, corner + random.integers(20, 120, 2)].tolist()

    for _ in range(pictures):
        own = [(box(), str(random.choice(labels))) for _ in range(random.integers(1, 6))]
        found = [(box(), str(random.choice(labels)), 0.02 + random.random() / 2) for _ in range(3)]
        for at, label in own * 2:
            loose = np.clip(at + random.normal(0, random.choice([1, 4, 9]), 4), 0, SIZE).tolist()
            said = label if random.random() < 0.8 else str(random.choice(labels))
            found += [(loose, said, random.uniform(0.2, 1))] if random.random() < 0.7 else []
        objects.append(own)
        rows.append(found)
    return objects, rows


def with_settings(trial, **settings):
    return replace(trial, settings=settings)
