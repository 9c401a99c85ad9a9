"""Empty float32 arrays for kernels, where it matters which memory they get."""

import math
import threading
import time
import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from algorithms.pipeline.arrays import Array

_LINE = 16  # Entries in a cache line.
_PATIENCE = 3.0  # s after the last request, for which memory that comes back is kept
_spare = deque[Array](maxlen=2)


class _Expiry(threading.Thread):
    """Lets go of the spare memory at a deadline, which every request puts off."""

    def __init__(self) -> None:
        super().__init__(name="spare memory", daemon=True)
        self.deadline, self.now = time.monotonic() + _PATIENCE, threading.Event()

    def run(self) -> None:
        while (left := self.deadline - time.monotonic()) > 0 and not self.now.wait(left):
            pass
        _spare.clear()


_expiry, _starting = _Expiry(), threading.Lock()


def aligned_empty(shape: tuple[int, ...]) -> Array:
    """It starts on a cache line: a vector that straddles two costs twice."""
    room = np.empty(math.prod(shape) + _LINE, np.float32)
    return room[-room.ctypes.data // 4 % _LINE :][: math.prod(shape)].reshape(shape)


def recycled_empty(shapes: list[tuple[int, ...]]) -> list[Array]:
    """Give aligned arrays, in the memory of the last such that nobody holds any more, if it fits.

    The system can take longer to hand out large fresh pages than a kernel takes to fill them.
    """
    global _expiry
    with _starting:
        _expiry.deadline = time.monotonic() + _PATIENCE
        if not _expiry.is_alive():
            _expiry = _Expiry()
            _expiry.start()

    sizes = [math.prod(shape) for shape in shapes]
    starts = np.cumsum([0, *(size + -size % _LINE for size in sizes)]).tolist()
    block = np.empty(0, np.float32)
    with suppress(IndexError):
        block = _spare.pop()
    if not starts[-1] <= len(block) <= 2 * starts[-1]:
        del block  # Before the new one takes room.
        block = aligned_empty((starts[-1],))
    lent = np.asarray(block.data)  # An array of its own, which all views of it keep alive.
    weakref.finalize(lent, _take_back, block)
    places = zip(starts, sizes, shapes, strict=False)
    return [lent[start : start + size].reshape(shape) for start, size, shape in places]


def _take_back(block: Array) -> None:
    if _expiry.is_alive():
        _spare.append(block)


def release_spare() -> None:
    """Let go of spare memory now."""
    with _starting:
        _expiry.now.set()
        if _expiry.is_alive():
            _expiry.join()
    _spare.clear()
