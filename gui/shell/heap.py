"""Handing freed memory back to the system."""

import ctypes
import sys


def trim_heap() -> None:
    """The GNU C library keeps the gaps between live arrays: a gigabyte, after many lessons."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
