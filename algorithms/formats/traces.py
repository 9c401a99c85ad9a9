"""A trace: every step's arrays in one `.npz`, named `step.field`."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from algorithms.formats.files import atomic_write
from algorithms.pipeline import Array, Run, named_arrays

VERSION = 1


def write_trace(path: Path, run: Run) -> None:
    arrays: dict[str, Any] = {
        f"{step}.{field}": array
        for step in run.method.step_names
        for field, array in named_arrays(run[step]).items()
    }
    arrays |= {
        "format_version": VERSION,
        "method": run.method.name,
        "settings": json.dumps(run.settings),
    }
    # `np.savez_compressed` squeezes harder, which takes over twice as long and gains about 3%.
    with (
        atomic_write(path) as temporary,
        ZipFile(temporary, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def write_array(path: Path, array: Array) -> None:
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        np.save(file, array, allow_pickle=False)
