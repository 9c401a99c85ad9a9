"""The .npz files in which our models are kept: arrays by name, and never a pickle."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.formats.files import MAX_MODEL, atomic_write, read_bytes, require_within
from algorithms.pipeline import Array, InputError


def read_arrays(path: Path) -> dict[str, Array]:
    content = read_bytes(path, MAX_MODEL)
    try:
        with np.lib.npyio.NpzFile(BytesIO(content), allow_pickle=False) as archive:
            assert archive.zip
            require_within(path, sum(each.file_size for each in archive.zip.infolist()), MAX_MODEL)
            return {name: np.asarray(archive[name]) for name in archive.files}
    except InputError:
        raise
    except Exception as error:  # The archive, zlib and the headers each fail in their own ways.
        cause = " ".join(str(error).split())[:80]
        raise InputError(f"{path}: damaged, or not an .npz file ({cause})") from error


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
