"""Is `explain` truthful about VOC's test objects? Run it with python -m, and name any methods.

Whether an object is found, and what a fix does, is worked out here again from the detections.
Objects marked difficult, and those of classes that the model lacks, are left out.
"""

import sys
from collections import Counter
from pathlib import Path

from algorithms.boxes import iou
from algorithms.debugging.explain import explain
from algorithms.debugging.fixes import search_fix
from algorithms.evaluation.labels import pair_labels, relabelled
from algorithms.evaluation.matching import match
from algorithms.formats.datasets import read_dataset
from algorithms.formats.pictures import read_picture
from algorithms.pipeline import Cache, Run
from algorithms.registry import get_method

VOC = Path(__file__).parents[3] / "shared/data/voc2007"
METHODS = ("hog", "faster-rcnn", "retinanet", "detr")
PICTURES = 100


def finds(run, pairs, box, label):
    found = relabelled(run["result"].detections, pairs)
    return bool(((iou(found.boxes, box) >= 0.5) & (found.labels == label)).any())


def tally_picture(run, pairs, truth):
    counts = Counter()
    truth = truth[[label in pairs.values() for label in truth.labels]]
    unmatched = match(relabelled(run["result"].detections, pairs), truth).missed
    for index in (~truth.difficult).nonzero()[0]:
        box, label = truth.boxes[index], str(truth.labels[index])
        answer, found = explain(run, box, label), finds(run, pairs, box, label)
        counts["objects"] += 1
        counts["wrongly called found"] += answer.found and not found
        counts["wrongly called missed"] += found and not answer.found
        counts["found by a box that scoring gives to a neighbour"] += found and unmatched[index]
        if found:
            continue
        counts.update(["missed", f"lost at {answer.lost_at}"])
        counts["found as another class"] += answer.found_as is not None
        if fix := search_fix(run, box, answer).fix:
            fixed = run.changed(fix.changes)
            added = len(fixed["result"].detections) - len(run["result"].detections) - 1
            counts["fixes"] += 1
            counts["wrong fixes"] += not finds(fixed, pairs, box, label) or added > 20
    return counts


def measure(name):
    dataset, counts = read_dataset(VOC, split="test", limit=PICTURES), Counter()
    blank = Run(get_method(name), {}, cache=Cache(1 << 29))
    pairs = pair_labels(blank["model"].labels, dataset.labels)
    for number, example in enumerate(dataset.examples, 1):
        if set(example.truth.labels) & set(pairs.values()):
            run = blank.changed(sources={"picture": read_picture(example.picture)})
            counts.update(tally_picture(run, pairs, example.truth))
        print(name, number, {key: int(n) for key, n in counts.items()}, file=sys.stderr, flush=True)
    return counts


if __name__ == "__main__":
    for method in sys.argv[1:] or METHODS:
        tally = measure(method)
        print(f"{method}: " + ", ".join(f"{key} {count}" for key, count in sorted(tally.items())))
        print(
            f"{method}: {tally['fixes'] / tally['missed']:.0%} of the missed get a fix", flush=True
        )
