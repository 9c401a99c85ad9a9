"""`evaluate --metric coco` beside faster-coco-eval, as whole processes, on made-up boxes.

It needs that package: here, or in the interpreter that DETSCOPE_PEER_PYTHON names.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Ratio, side_by_side

MAIN = Path(__file__).parents[2] / "main.py"
PICTURES, OBJECTS, DETECTIONS, CLASSES = 5000, 37_000, 300_000, 80
PEER = """
import sys
from faster_coco_eval import COCO, COCOeval_faster
truth = COCO(sys.argv[1])
scored = COCOeval_faster(truth, truth.loadRes(sys.argv[2]), "bbox")
scored.evaluate(), scored.accumulate(), scored.summarize()
print(scored.stats[0])
"""


def write_files(folder):
    """A third of the detections lie near an object, and the others anywhere."""
    random = np.random.default_rng(0)

    def drawn(count):
        boxes = np.c_[random.uniform(0, 400, (count, 2)), random.lognormal(4, 0.8, (count, 2))]
        return (
            random.integers(1, PICTURES + 1, count),
            random.integers(1, CLASSES + 1, count),
            boxes,
        )

    def entries(images, classes, boxes):
        rows = zip(images.tolist(), classes.tolist(), boxes.round(2).tolist(), strict=True)
        return [{"image_id": image, "category_id": kind, "bbox": box} for image, kind, box in rows]

    objects, found = drawn(OBJECTS), drawn(DETECTIONS)
    near = random.integers(0, OBJECTS, DETECTIONS // 3)
    for column, true in zip(found, objects, strict=True):
        column[: len(near)] = true[near]
    jitter = random.normal(0, 0.08, (len(near), 4))
    found[2][: len(near)] += jitter * np.tile(objects[2][near, 2:], 2)
    scores = random.random(DETECTIONS) ** np.where(np.arange(DETECTIONS) < len(near), 1, 3)
    truth = {
        "images": [
            {"id": at, "file_name": f"{at:012}.jpg", "width": 640, "height": 480}
            for at in range(1, PICTURES + 1)
        ],
        "categories": [{"id": at, "name": f"class {at}"} for at in range(1, CLASSES + 1)],
        "annotations": [
            each | {"id": at, "iscrowd": 0, "area": each["bbox"][2] * each["bbox"][3]}
            for at, each in enumerate(entries(*objects), 1)
        ],
    }
    results = [x | {"score": s} for x, s in zip(entries(*found), scores.round(5), strict=True)]
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "found.json").write_text(json.dumps(sorted(results, key=lambda x: x["image_id"])))
    return folder / "truth.json", folder / "found.json"


def last_line(folder, *command):
    """Both sides keep their bytecode after the first turn, as installed packages do."""
    settings = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    ended = subprocess.run(command, capture_output=True, check=True, env=settings)
    return ended.stdout.splitlines()[-1]


def measure():
    python = os.environ.get("DETSCOPE_PEER_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import faster_coco_eval"], capture_output=True).returncode:
        print("coco: skipped, since faster-coco-eval is not installed", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        truth, found = write_files(Path(folder))
        options, figures = ("--detections", found, "--metric", "coco", "--json"), {}

        def ours():
            printed = last_line(folder, sys.executable, MAIN, "evaluate", truth, *options)
            figures["ours"] = json.loads(printed)["map"]

        def theirs():
            figures["theirs"] = float(last_line(folder, python, "-c", PEER, truth, found))

        times = side_by_side(ours, theirs, repeats=3)
    assert abs(figures["ours"] - figures["theirs"]) < 1e-9, figures
    yield Ratio("evaluate --metric coco, 300,000 detections", "faster-coco-eval", *times, 0.5)
