"""The three YOLOs, each beside its bare network, and the memory of a process that runs one."""

import subprocess
import sys
from functools import partial

from algorithms.formats.samples import SAMPLES
from algorithms.one_stage.yolo.model import run_network
from algorithms.one_stage.yolov1.model import run_network as run_v1
from algorithms.pipeline import Source
from algorithms.registry import get_method
from tests.benchmarks.bench_one_pass import detect, lower_threshold
from tests.benchmarks.harness import Ratio, side_by_side, vga_picture

_DETECTING = """import resource, sys
from cli.app import run
assert run(["detect", *sys.argv[1:]]) == 0
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"""


def peak_bytes(name):
    command = [sys.executable, "-c", _DETECTING, name, str(SAMPLES["dog"].path)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return int(printed.split()[-1]) * (1 if sys.platform == "darwin" else 1024)


def measure():
    networks = {"yolov1": run_v1, "yolo": run_network, "yolov3": run_network}
    for name in networks:  # First, since a child starts with its parent's peak.
        yield Ratio(
            f"{get_method(name).title}, peak memory", "2 GB", peak_bytes(name), 2e9, 1, "MB"
        )
    picture = Source.of(vga_picture())
    for name, network in networks.items():
        method = get_method(name)
        whole = partial(detect, method, {"picture": picture, "model": method.models.load()})
        run = whole()
        times = side_by_side(whole, partial(network, run["model"], run["grid"].image), repeats=9)
        yield Ratio(f"{method.title}, 640x480", "its bare network", *times, 1.2)
        times = side_by_side(partial(lower_threshold, run), whole, repeats=3)
        yield Ratio(f"{method.title}, a change of threshold", "the whole detection", *times, 0.05)
