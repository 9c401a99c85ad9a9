"""A frozen backbone's maps of training pictures, kept on disk so that they are computed once.

Training that is stopped and started again, or that trains another head, picks up what is there.
Files are named by the picture's content. Each holds one stage, at one byte a value: most values
are near the map's lowest, so the byte is the square root of the share of its range.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np

from algorithms.formats.files import atomic_write, naming
from algorithms.formats.folders import home_folder
from algorithms.formats.pictures import picture_size, read_picture
from algorithms.networks.backbone import run_backbone
from algorithms.networks.views import View
from algorithms.pipeline import Array

FORMAT_VERSION = 1
_SHARES = np.linspace(0, 1, 256, dtype=np.float32) ** 2  # What each byte stands for.


def cache_folder() -> Path:
    return home_folder() / "cache"


def content_name(picture: Path) -> str:
    with naming(picture):
        state = picture.stat()
        return _digest(picture.absolute(), state.st_size, state.st_mtime_ns, state.st_ctime_ns)


@lru_cache(maxsize=64)  # A picture's views come one after another.
def _digest(picture: Path, *state: int) -> str:
    return hashlib.sha256(picture.read_bytes()).hexdigest()[:24]


def save_arrays(path: Path, arrays: dict[str, Array]) -> None:
    with naming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)


def saved_arrays(path: Path) -> dict[str, Array] | None:
    """Give what `save_arrays` wrote, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            return dict(saved) if saved["format_version"] == FORMAT_VERSION else None
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def window_of(picture: Path, view: View) -> Array:
    return view.window(picture_size(picture), int(content_name(picture), 16))


@dataclass(frozen=True)
class FeatureCache:
    backbone: str
    view: View

    def maps(self, picture: Path, stages: Sequence[str]) -> list[Array]:
        """Give each stage's (rows, cols, channels) map, computing and saving what is missing."""
        view = self.view
        folder = cache_folder() / f"{self.backbone}-{view.side}-{view.square:d}-{view.jitter}"
        name = content_name(picture) + ("-mirrored" if view.mirrored else "")
        paths = [folder / f"{name}.{stage}.npz" for stage in stages]
        found = [saved for path in paths if (saved := saved_arrays(path))]
        if len(found) < len(paths):
            batch = view.show(read_picture(picture), window_of(picture, view))[None]
            found = [_to_bytes(maps[0]) for maps in run_backbone(self.backbone, batch, stages)]
            for path, arrays in zip(paths, found, strict=True):
                save_arrays(path, arrays)
        return [_from_bytes(each["codes"], *each["range"]) for each in found]


def _to_bytes(values: Array) -> dict[str, Array]:
    low = values.min()
    span = max(float(values.max() - low), 1e-6)
    roots = np.sqrt(values - low).reshape(len(values), -1)
    codes = cv2.convertScaleAbs(roots, alpha=255 / span**0.5).reshape(values.shape)
    return {"codes": codes, "range": np.array([low, span], np.float32)}


def _from_bytes(codes: Array, low: Array, span: Array) -> Array:
    return cv2.LUT(codes.reshape(len(codes), -1), low + _SHARES * span).reshape(codes.shape)
