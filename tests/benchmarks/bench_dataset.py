"""`--why`, and a slider that a data set follows, beside a plain evaluation of VOC's test pictures.

Run as a module, it takes methods or ONNX files, and a number of pictures: by default all 503.
"""

import sys
import time
from pathlib import Path

from algorithms.debugging.findings import findings_of
from algorithms.debugging.funnel import LossTracer
from algorithms.evaluation.evaluate import evaluate_method
from algorithms.evaluation.following import Contestant, Follower
from algorithms.evaluation.trial import Trial
from algorithms.foreign.methods import named_method
from algorithms.formats.datasets import read_dataset
from algorithms.pipeline import Run
from tests.benchmarks.harness import Ratio

VOC = Path(__file__).parents[3] / "shared/data/voc2007"


def run_of(name):
    method = named_method("onnx" if name.endswith(".onnx") else name)
    return Run(method, method.model_source(name if name.endswith(".onnx") else None))


def with_why(trial):
    tracer = LossTracer(trial)
    return findings_of(evaluate_method(trial, watch=tracer), tracer)


def timed(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def ratios(name, pictures=None):
    run, dataset = run_of(name), read_dataset(VOC, "test", pictures)
    about, follower = f"{Path(name).stem}, {len(dataset)} pictures", Follower()

    def contestant(**changes):
        moved = run.changed(changes)
        return Contestant.of(moved, Trial.of(moved, dataset, {}))

    def follow(**changes):
        return timed(lambda: follower.compare(contestant(), contestant(**changes), "voc12"))

    with_why(Trial.of(run, dataset.first(5), {}))
    plain = timed(lambda: evaluate_method(Trial.of(run, dataset, {})).card.map)
    why = timed(with_why, Trial.of(run, dataset, {}))
    yield Ratio(f"evaluate --why: {about}", "evaluate", why, plain, 1.3)
    follow()
    for slider in {"score_threshold", "iou_threshold"} & run.settings.keys():
        moves = sorted(follow(**{slider: value}) for value in (0.2, 0.35, 0.5, 0.65, 0.8))
        yield Ratio(f"A move of {slider}: {about}", "evaluate", moves[2], plain, 0.02)


def measure():
    if VOC.is_dir():
        yield from ratios("hog")


if __name__ == "__main__":
    count = next((int(each) for each in sys.argv[1:] if each.isdecimal()), None)
    for method in [each for each in sys.argv[1:] if not each.isdecimal()] or ["hog"]:
        for each in ratios(method, count):
            print(f"{each.work}: {each.ours / each.theirs:.3f} of {each.theirs:.1f} s")
