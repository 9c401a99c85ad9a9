"""EfficientDet beside its bare network, and its peak memory."""

import subprocess
import sys
from functools import partial

from algorithms.networks.backbone import run_backbone
from algorithms.one_stage.efficientdet import head
from algorithms.pipeline import Source
from algorithms.registry import get_method
from tests.benchmarks.bench_one_pass import detect
from tests.benchmarks.harness import Ratio, side_by_side, vga_picture

PEAK = """
import detscope
from algorithms.formats.samples import SAMPLES
run = detscope.run("efficientdet", SAMPLES["dog"].path)
[run[step] for step in run.method.step_names]
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def bare(model, image):
    """From the resized picture to the raw outputs."""
    batches = run_backbone(model.backbone, image[None], head.STAGES)
    stages = {stage: batch[0] for stage, batch in zip(head.STAGES, batches, strict=True)}
    levels = head.feature_maps(model.weights, stages)
    return [head.predict(model.weights, level, maps) for level, maps in enumerate(levels)]


def measure():
    method = get_method("efficientdet")
    sources = {"picture": Source.of(vga_picture()), "model": method.models.load()}
    run = detect(method, sources)
    network = partial(bare, run["model"], run["features"].image)
    times = side_by_side(partial(detect, method, sources), network, repeats=41)
    yield Ratio("EfficientDet, 640x480", "its bare network", *times, 1.2)
    if sys.platform == "linux":
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK])) * 1024
        yield Ratio("EfficientDet, peak memory with every step", "the limit", peak, 2e9, 1, "MB")
