"""Does the funnel agree with `explain` on each object of VOC's first 100 test pictures?

Run it with python -m, and name methods or ONNX files.
"""

import sys

from algorithms.evaluation.trial import Trial
from algorithms.formats.datasets import read_dataset
from tests.algorithms.evaluation.test_why import assert_agrees_with_explain
from tests.benchmarks.bench_dataset import VOC, run_of, with_why

YOLOX = str(VOC.parent / "onnx/yolox/yolox_nano.onnx")

if __name__ == "__main__":
    for name in sys.argv[1:] or ("hog", "faster-rcnn", YOLOX):
        trial = Trial.of(run_of(name), read_dataset(VOC, "test", 100), {})
        print(name, "agrees:", dict(assert_agrees_with_explain(trial, with_why(trial))), flush=True)
