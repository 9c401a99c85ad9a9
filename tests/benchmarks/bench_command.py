"""`detect` on one picture, from the command to its exit, beside the same in the first release.

That release is checked out beside the tests' backbones, where its compiled kernels last.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from algorithms.formats.folders import home_folder
from algorithms.formats.samples import SAMPLES
from tests.benchmarks.harness import Ratio, side_by_side

RELEASE = "85b12cc"
CLASSIC = ("viola-jones", "hog", "dpm", "sift", "selective-search")
DEEP = ("detr", "ssd", "faster-rcnn")
OURS = Path(__file__).parents[2]
KEPT = user_cache_path("detscope-tests", appauthor=False)


def released():
    folder = KEPT / RELEASE
    if not (folder / ".git").exists():
        subprocess.run(["git", "clone", "-q", "--no-checkout", OURS, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "-qf", "--detach", RELEASE], check=True)
    return folder


def measure(methods=CLASSIC + DEEP, repeats=5):
    theirs = released()
    weights = {"DETSCOPE_WEIGHTS": str(home_folder() / "models")}
    environment = weights | os.environ | {"PYTHONPYCACHEPREFIX": str(KEPT / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def detect(checkout, method, home):
        command = [sys.executable, checkout / "main.py", "detect", method, SAMPLES["dog"].path]
        own = environment | {"PYTHONPATH": str(checkout), "DETSCOPE_HOME": home}
        return lambda: subprocess.run(command, env=own, check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as home:
        for method in methods:
            times = side_by_side(detect(OURS, method, home), detect(theirs, method, home), repeats)
            yield Ratio(f"`detect {method}` on one picture", f"The same at {RELEASE}", *times, 0.6)
