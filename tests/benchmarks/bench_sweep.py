"""A sweep beside the OpenCV calls that it replaces. Run as a module: the peak memory of --why."""

import multiprocessing
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from algorithms.debugging.findings import findings_of
from algorithms.debugging.funnel import LossTracer
from algorithms.evaluation.evaluate import evaluate_method
from algorithms.evaluation.sweep import run_sweep
from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from algorithms.formats.truth import Truth
from algorithms.formats.voc import write_voc
from algorithms.registry import get_method
from tests.benchmarks.harness import Ratio, side_by_side, vga_picture

AXES = {"scale_factor": np.linspace(1.05, 1.5, 10).tolist(), "min_neighbors": list(range(1, 11))}


def write_dataset(folder, pictures):
    """No two pictures are alike, so no cache can help."""
    photograph = vga_picture()
    for number in range(pictures):
        path, down, across = folder / f"{number:04}.jpg", *divmod(number, 40)
        Image.fromarray(np.roll(photograph, (down, across), (0, 1))).save(path)
        face = np.add([221, 82, 340, 201], [across, down] * 2)
        write_voc(path.with_suffix(".xml"), Truth.of(face, "face"), path, (640, 480))


def measure():
    method = get_method("viola-jones")
    cascade = cv2.CascadeClassifier(str(method.models.locate(method.models.default)))
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(Path(folder), 1)
        trial = Trial(read_dataset(folder), method, model=method.models.load())
        grey = cv2.imread(str(trial.dataset.examples[0].picture), cv2.IMREAD_GRAYSCALE)

        def theirs():
            for factor in AXES["scale_factor"]:
                for neighbours in AXES["min_neighbors"]:
                    cascade.detectMultiScale(grey, factor, neighbours)

        times = side_by_side(lambda: run_sweep(trial, AXES), theirs, repeats=3)
    yield Ratio("10x10 sweep, scored, 640x480", "100 detectMultiScale calls", *times, 0.15)


def peak_megabytes(folder, limit):
    import resource  # Not on Windows. Linux counts in kilobytes.

    # So strict that every face is missed, and has to be explained.
    trial = Trial(read_dataset(folder, limit=limit), get_method("viola-jones"))
    tracer = LossTracer(trial, cutoff_value=100)
    findings_of(evaluate_method(trial, "coco", tracer), tracer)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_dataset(Path(scratch), 1000)
        for count in (1, 100, 1000):  # The first may include compiling.
            with multiprocessing.get_context("spawn").Pool(1) as process:
                print(f"{count} pictures: {process.apply(peak_megabytes, (scratch, count)):.0f} MB")
