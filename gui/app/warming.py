"""Going through the lessons unseen, so that their kernels are compiled before anybody waits."""

import gc
import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from algorithms.debugging.explain import explain
from algorithms.formats.files import atomic_write
from algorithms.pipeline import InputError, Run, checkpoint
from algorithms.pipeline.cache import SHARED_CACHE
from algorithms.pipeline.picture import PICTURE
from algorithms.registry import ENTRIES
from gui.shell.heap import trim_heap
from gui.shell.lesson import outline_of
from gui.shell.opening import Opened, Request, read_request
from gui.shell.sheets.memo import forget_all
from gui.shell.start import application
from gui.state.memory import Memory
from gui.state.selection import Selection

# The deep methods have few kernels and need their backbones, so theirs are compiled when missed.
LESSONS = (
    *("viola-jones", "hog", "dpm", "sift", "selective-search"),
    *("nms", "average-precision", "adaboost", "cascade", "svm", "hog-training", "latent-svm"),
)


def warm(name: str) -> None:
    """Do what the window would, on the lesson's sample. It runs in the compiler's process."""
    application("offscreen")  # Pages measure text.
    SHARED_CACHE.budget = 0
    try:
        _go_through(read_request(name, Request(), None, Memory()))
    finally:
        forget_all()
        gc.collect()
        trim_heap()


def _go_through(opened: Opened) -> None:
    run, outline = opened.run, outline_of(opened.run.method)
    if not ENTRIES[run.method.name].lab:
        Run(run.method.lean, run.sources)["result"]  # For batches and the bench.
        rows, cols = run[PICTURE].shape[:2]
        explain(run, [0, 0, cols / 4, rows / 2])
    for step in outline.steps:
        checkpoint()
        if not outline.waits(run, step):
            run[step]
            page = opened.lesson.page(step)
            page.thumbnail(run)
            page.sheet(run, Selection())


class Warmed:
    """The lessons that are done. The list lies among the compiled kernels, and goes with them."""

    def __init__(self) -> None:
        """Raises InputError if kernels cannot be kept, so that compiling ahead is in vain."""
        from algorithms.pipeline.kernel_cache import cache_folder, compiled_for  # With Numba.

        self._path = cache_folder() / f"warmed.{sys.implementation.cache_tag}.txt"
        sources = sorted((Path(__file__).parents[2] / "algorithms").rglob("*kernels.py"))
        state = compiled_for(), [(path, path.stat().st_mtime_ns) for path in sources]
        self._stamp = hashlib.sha256(repr(state).encode()).hexdigest()
        self.names: set[str] = set()
        with suppress(OSError, ValueError):
            stamp, *names = self._path.read_text("ascii").split()
            self.names = set(names) if stamp == self._stamp else set()

    def add(self, names: set[str]) -> None:
        self.names = self.names | names
        with suppress(InputError), atomic_write(self._path) as temporary:
            temporary.write_text("\n".join([self._stamp, *sorted(self.names)]), "ascii")
