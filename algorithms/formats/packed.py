"""Named arrays as the bytes of an .npz file, for the results that a lecture holds."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from algorithms.pipeline import Array, InputError

MAX_UNPACKED = 10**9  # bytes


def pack(arrays: Mapping[str, ArrayLike]) -> bytes:
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


@contextmanager
def unpacking(content: bytes) -> Iterator[Mapping[str, Array]]:
    """An array that is missing, or of the wrong shape, is reported as damage."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_UNPACKED:
                raise InputError(f"this scene's results are over {MAX_UNPACKED / 1e9:g} GB")
            yield arrays
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError, EOFError) as error:
        raise InputError(f"this scene's results are damaged ({error})") from error
