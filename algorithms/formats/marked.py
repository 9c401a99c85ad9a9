"""Copies of pictures and videos with the detections drawn on them."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from algorithms.boxes import Detections
from algorithms.formats.files import atomic_write, naming, refuse_existing
from algorithms.formats.folders import RESOURCES
from algorithms.formats.pictures import PICTURE_SUFFIXES
from algorithms.formats.video import VIDEO_SUFFIXES
from algorithms.pipeline import Array, InputError

_INK, _HALO = "#4cc2ff", "#0a0c10"  # As the window draws a detection.
_MOST_LABELS = 100  # Among more boxes, no one could tell whose a label is.


class MarkedCopies(ExitStack):
    """Writes one into a folder for each of some files. A video is complete once the next starts."""

    def __init__(self, folder: Path, files: Sequence[str], force: bool) -> None:
        super().__init__()
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is a file, and --draw takes a folder")
        if folder.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES and not folder.exists():
            raise InputError(f"{folder}: --draw takes a folder, in which copies keep their names")
        self._folder, self._targets = folder, _targets(folder, files)
        sources = {_identity(Path(file)) for file in files} - {None}
        for target in self._targets.values():
            if _identity(target) in sources:
                raise InputError(
                    f"{target}: --draw would replace this original; name another folder"
                )
            refuse_existing(target, force)
        self._playing: tuple[str, int] | None = None
        self._add_frame: Callable[[Array], None] = lambda frame: None

    def add_picture(self, file: str, pixels: Array, found: Detections) -> None:
        with atomic_write(self._target(file)) as temporary:
            marked(pixels, found).save(temporary, quality=92, compress_level=3)

    def add_frame(
        self, file: str, number: int, rate: float, pixels: Array, found: Detections
    ) -> None:
        from algorithms.formats.animations import writing_animation  # PyAV is slow to import.

        if not self._playing or self._playing[0] != file or self._playing[1] >= number:
            self.close()
            self._add_frame = self.enter_context(writing_animation(self._target(file), rate))
        self._playing = file, number
        self._add_frame(np.asarray(marked(pixels, found)))

    def _target(self, file: str) -> Path:
        with naming(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        return self._targets[file]


def marked(pixels: Array, found: Detections) -> Image.Image:
    """Lines and type grow with the picture. The best boxes are drawn last, and so on top."""
    image = Image.fromarray(pixels).convert("RGB")
    draw, crowded = ImageDraw.Draw(image), len(found) > _MOST_LABELS
    width = math.ceil(max(image.size) / (1200 if crowded else 400))
    boxes = found.boxes[::-1].round().astype(int).tolist()
    for x0, y0, x1, y1 in boxes:
        right, bottom = max(x1 - 1, x0), max(y1 - 1, y0)
        if not crowded:
            draw.rectangle((x0 - 1, y0 - 1, right + 1, bottom + 1), outline=_HALO, width=width + 2)
        draw.rectangle((x0, y0, right, bottom), outline=_INK, width=width)
    if crowded:
        return image
    font = _font(max(round(max(image.size) / 55), 11))
    for (x0, y0, *_), label, score in zip(
        boxes, found.labels[::-1], found.scores[::-1], strict=True
    ):
        text = " ".join([*label[:60].split(), f"{score:.3g}"])
        length, height = draw.textlength(text, font) + 4, font.size * 1.25
        left, top = max(min(x0 - 1, image.width - length), 0), max(y0 - 1 - height, 0)
        draw.rectangle((left, top, left + length, top + height), fill=_HALO)
        draw.text((left + 2, top), text, _INK, font)
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    with (RESOURCES / "fonts" / "DejaVuSans.ttf").open("rb") as file:
        return ImageFont.truetype(file, size)


def _targets(folder: Path, files: Sequence[str]) -> dict[str, Path]:
    """JPEGs and PNGs keep their names. Other pictures become PNG, and videos MP4."""
    targets: dict[str, Path] = {}
    taken: set[str] = set()
    numbers: dict[str, count[int]] = {}
    for file in dict.fromkeys(files):
        stem, suffix = Path(file).stem, Path(file).suffix
        if suffix.lower() not in (".jpg", ".jpeg", ".png"):
            suffix = ".mp4" if suffix.lower() in VIDEO_SUFFIXES else ".png"
        name = first = stem + suffix
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(first, count(2)))}{suffix}"
        taken.add(name.casefold())
        targets[file] = folder / name
    return targets


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
