"""`tune`, from poor settings and in a tenth of the time, against a full grid. Run with python -m.

The grid reuses early steps as `tune` does, and tries every threshold. Both choose on the same half
of the pictures, and are scored on all of the other half. It takes a case, and a limit.
"""

import itertools
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from algorithms.evaluation.replay import Replay
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Dataset, Example, Truth
from algorithms.registry import get_method
from algorithms.tuning.goal import Goal, best_cutoff
from algorithms.tuning.tune import split_pictures, tune
from tests.benchmarks.explain_mit_cmu import face_box

DATA = Path(__file__).parents[3] / "shared/data"


def mit_cmu():
    folder, faces = DATA / "faces/mit_cmu", defaultdict(list)
    for line in (folder / "landmarks.txt").read_text().splitlines():
        name, *numbers = line.split()
        faces[name].append(face_box(np.array(numbers, float).reshape(6, 2)))
    pictures = sorted((folder / "images").iterdir())
    examples = (Example(each.stem, each, Truth.of(faces[each.name], "face")) for each in pictures)
    return Dataset(folder, "voc", tuple(examples))


def voc_people():
    dataset = read_dataset(DATA / "voc2007", "test")
    return replace(
        dataset, examples=tuple(e for e in dataset.examples if "person" in e.truth.labels)
    )


# The data, the poor start, and the grid's early and late parameters.
CASES = {
    "viola-jones": (
        mit_cmu,
        {"scale_factor": 1.5, "stride": 4, "min_size": 60, "min_neighbors": 12},
        {"scale": (0.7, 1, 1.4), "scale_factor": (1.05, 1.1, 1.2, 1.4), "stride": (1, 2, 4),
         "min_size": (0, 25, 60)},
        {"iou_threshold": (0.1, 0.3, 0.5, 1)},
    ),
    "hog": (
        voc_people,
        {"scale_factor": 1.4, "stride": 16, "score_threshold": 2, "iou_threshold": 0.9},
        {"scale": (0.7, 1, 1.4), "scale_factor": (1.05, 1.1, 1.2, 1.4), "stride": (4, 8, 16),
         "padding": (12, 24, 48)},
        {"iou_threshold": (0.1, 0.3, 0.5, 0.7, 0.9), "overlap": ("iou", "own_area")},
    ),
}  # fmt: skip


def combinations(axes):
    return [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]


def f1_on(trial, settings, pictures):
    cutoff = trial.method.cutoff
    replay = Replay(
        lenient := replace(trial, settings={**settings, cutoff.parameter: cutoff.lowest})
    )
    card = replay.score(replay.detect(pictures, lenient.all_settings()), "voc12")
    return card.curve().at(settings[cutoff.parameter] + cutoff.offset).f1


def best_of_grid(trial, early, late, pictures):
    cutoff, results = trial.method.cutoff, []
    for first in combinations(early):
        replay = Replay(replace(trial, settings=first))
        for second in combinations(late):
            found = replay.detect(pictures, replay.trial.all_settings(second))
            curve = replay.score(found, "voc12").curve()
            value = best_cutoff(curve, trial.method, Goal(), cutoff.lowest)
            settings = {**first, **second, cutoff.parameter: value}
            results.append((curve.at(value + cutoff.offset).f1, settings))
    return max(results, key=lambda each: each[0])[1]


def shuffled(dataset):
    order = np.random.default_rng(0).permutation(len(dataset))
    truths = (dataset.examples[at].truth for at in order)
    examples = (replace(each, truth=next(truths)) for each in dataset.examples)
    return replace(dataset, examples=tuple(examples))


def compare(name, limit=None):
    read, poor, early, late = CASES[name]
    method = get_method(name)
    trial = Trial(read().first(limit), method, poor, method.models.load())
    seen, unseen = split_pictures(trial)
    start = f1_on(trial, poor, unseen)
    started = time.perf_counter()
    chosen = best_of_grid(trial, early, late, seen)
    seconds = time.perf_counter() - started
    print(f"{name}, {len(unseen)} unseen pictures: the start has F1 {start:.3f}")
    print(f"grid, {seconds:.0f} s: F1 {f1_on(trial, chosen, unseen):.3f} with {chosen}", flush=True)
    started = time.perf_counter()
    tuned = tune(trial, Goal(seconds=0.095 * seconds)).settings
    taken = time.perf_counter() - started
    print(f"tune, {taken:.0f} s: F1 {f1_on(trial, tuned, unseen):.3f} with {tuned}")
    control = tune(replace(trial, dataset=shuffled(trial.dataset)), Goal(seconds=0.095 * seconds))
    print(f"shuffled labels: {control.interval}. {control.verdict}", flush=True)


if __name__ == "__main__":
    for case in sys.argv[1:2] or CASES:
        compare(case, *map(int, sys.argv[2:]))
