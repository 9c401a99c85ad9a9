"""Keeps Python's garbage collector from searching the libraries, in a process that is ours alone.

Imports make some 300,000 objects that last to the end. Searching them again and again, and a few
times more at the exit, would take a third of a short command's time.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sparing_imports() -> Iterator[None]:
    """Around all that a process does. Garbage that is made between imports is still collected."""
    modules = 0

    def spare(phase: str, _: object) -> None:
        nonlocal modules
        # The window turns the collector off and calls it itself. Its widgets must stay in reach.
        if phase == "start" and gc.isenabled() and len(sys.modules) != modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(spare)
    try:
        yield
    finally:
        gc.callbacks.remove(spare)
        gc.freeze()


@contextmanager
def without_collecting() -> Iterator[None]:
    """The collector would search a large file's entries repeatedly, for a third of the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
