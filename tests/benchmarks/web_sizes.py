"""The size of each shipped lecture as HTML, which must be under 25 MB, and the time that it takes.

python -m tests.benchmarks.web_sizes [NAME...]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from algorithms.formats.lectures import shipped_lecture
from algorithms.formats.samples import SHIPPED_LECTURES
from gui.tools.export.headless import render_handout

LIMIT = 25e6


def main(names):
    print("| Lecture | Scenes | MB | Seconds |\n| --- | --- | --- | --- |")
    sizes = []
    for name in names:
        with TemporaryDirectory() as folder:
            lecture, page, began = shipped_lecture(name), Path(folder, "a.html"), time.monotonic()
            render_handout(lecture, page, dark=False)
            sizes.append(page.stat().st_size)
        figures = f"{len(lecture.scenes)} | {sizes[-1] / 1e6:.1f} | {time.monotonic() - began:.0f}"
        print(f"| {name} | {figures} |", flush=True)
    return max(sizes) >= LIMIT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(SHIPPED_LECTURES)))
