"""Lectures: scenes in order, in one `.detscope` file.

The file is a ZIP archive of `lecture.json` and of `files/<sha256>`: each picture as a PNG of the
very pixels that were shown, any model file of the user's, clips of video, and measured results.
Reading it runs and unpacks nothing.
"""

import hashlib
import io
import itertools
import json
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal

from PIL import Image
from pydantic import ValidationError

from algorithms.formats.files import ChangedOnDisk, Stamp, atomic_write, naming, read_bytes
from algorithms.formats.folders import home_folder
from algorithms.formats.lecture_scripts import first_fault, read_script
from algorithms.formats.lectures_1 import migrated
from algorithms.formats.pictures import decode_picture, read_picture, unpacked_size
from algorithms.formats.samples import LECTURE_SERIES, SAMPLES, SHIPPED_LECTURES
from algorithms.formats.scenes import Detector, Record, Scene, StoredPicture
from algorithms.pipeline import Array, InputError, checkpoint

VERSION = 2
MAX_UNPACKED = 2 * 10**9  # bytes, counting pictures as their pixels
MAX_SCRIPT = 20 * 10**6  # bytes of lecture.json
_SCRIPT = "lecture.json"
_COPIED = Path("the copied scenes")


class _Script(Record):
    format: Literal["detscope-lecture"]
    version: int
    title: str = ""
    scenes: tuple[Scene, ...]


@dataclass(frozen=True)
class Lecture:
    title: str = ""
    scenes: tuple[Scene, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)  # by digest

    def pixels(self, picture: StoredPicture) -> Array:
        if picture.file:
            return decode_picture(self.files[picture.file], picture.name)
        return read_picture(SAMPLES[str(picture.sample)].path)

    def model_path(self, detector: Detector) -> Path:
        """Put a detector's own model files into detscope's folder, where a method can read them."""
        return self._unpacked("lecture-models", detector.model_files) / str(detector.model)

    def clip_path(self, scene: Scene) -> Path:
        if self.files[str(scene.clip)][4:8] != b"ftyp":  # A playlist could name other files.
            raise InputError("this scene's video is damaged")
        return self._unpacked("lecture-clips", {"clip.mp4": str(scene.clip)}) / "clip.mp4"

    def _unpacked(self, kind: str, files: Mapping[str, str]) -> Path:
        folder = home_folder() / kind / digest(repr(files).encode())[:16]
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for name, file in files.items():
                path, content = folder / name, self.files[file]
                if not (path.exists() and path.read_bytes() == content):
                    with atomic_write(path) as temporary:
                        temporary.write_bytes(content)
        return folder


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def encode_picture(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=3)
    return buffer.getvalue()


def shipped_lecture(name: str) -> Lecture:
    if name in LECTURE_SERIES:
        title, parts = LECTURE_SERIES[name]
        return Lecture(title, tuple(x for part in parts for x in shipped_lecture(part).scenes))
    return Lecture(*read_script(SHIPPED_LECTURES[name]))


def save_lecture(stamp: Stamp, lecture: Lecture) -> Stamp:
    """Write to the stamp's file or, if that has changed meanwhile, to a new one beside it."""
    path = stamp.path
    names = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    while True:
        try:
            write_lecture(stamp.path, lecture, stamp)
        except ChangedOnDisk:
            stamp = Stamp.recalled(next(name for name in names if not name.exists()), None)
        else:
            return stamp


def write_lecture(path: Path, lecture: Lecture, stamp: Stamp | None = None) -> None:
    whole = _self_contained(path, lecture)
    with atomic_write(path, stamp) as temporary:
        _write_archive(temporary, whole)


def lecture_as_bytes(lecture: Lecture) -> bytes:
    _write_archive(buffer := io.BytesIO(), _self_contained(_COPIED, lecture))
    return buffer.getvalue()


def lecture_from_bytes(content: bytes) -> Lecture:
    return _read_archive(_COPIED, io.BytesIO(content), None)


def _self_contained(path: Path, lecture: Lecture) -> Lecture:
    """With the samples that it shows, and without what it no longer does."""
    files, stored = dict(lecture.files), {}
    for name in {p.sample for s in lecture.scenes for p in s.pictures.values() if p.sample}:
        content = encode_picture(read_picture(SAMPLES[name].path))
        files[digest(content)] = content
        stored[name] = StoredPicture(name=SAMPLES[name].path.name, file=digest(content))

    def with_files(scene: Scene) -> Scene:
        pictures = {
            role: stored.get(picture.sample or "", picture)
            for role, picture in scene.pictures.items()
            if scene.kind != "text" or re.search(rf"[(<:]\s*{re.escape(role)}(?!\w)", scene.text)
        }
        return scene.model_copy(update={"pictures": pictures})

    scenes = tuple(map(with_files, lecture.scenes))
    used = {name: files[name] for scene in scenes for name in sorted(scene.digests)}
    _check_size(path, scenes, used)  # Never write what could not be opened again.
    return Lecture(lecture.title, scenes, used)


def _write_archive(target: Path | BinaryIO, lecture: Lecture) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        write_script(archive, lecture.title, lecture.scenes)
        for name, content in lecture.files.items():
            checkpoint()
            archive.writestr(f"files/{name}", content)


def write_script(archive: zipfile.ZipFile, title: str, scenes: tuple[Scene, ...]) -> None:
    whole = _Script(format="detscope-lecture", version=VERSION, title=title, scenes=scenes)
    script = whole.model_dump_json(indent=1, exclude_defaults=True).encode()
    if len(script) > MAX_SCRIPT:
        raise InputError(f"the lecture's words and boxes are over {MAX_SCRIPT // 10**6} MB")
    archive.writestr(_SCRIPT, script, zipfile.ZIP_DEFLATED)


def read_lecture(path: Path, folder: Path | None = None) -> Lecture:
    """A recovery copy has a `folder` for the files that are not in the archive."""
    with naming(path), path.open("rb") as file:
        return _read_archive(path, file, folder)


def _read_archive(path: Path, file: BinaryIO, folder: Path | None) -> Lecture:
    try:
        with zipfile.ZipFile(file) as archive:
            _refuse_over(path, sum(entry.file_size for entry in archive.infolist()))
            if archive.getinfo(_SCRIPT).file_size > MAX_SCRIPT:
                raise InputError(f"{path}: its {_SCRIPT} is over {MAX_SCRIPT // 10**6} MB")
            script = _parse(path, _member(archive, _SCRIPT))
            wanted = {name for scene in script.scenes for name in scene.digests}
            inside = set(archive.namelist())
            files = {
                name: read_bytes(folder / name, MAX_UNPACKED)
                if folder and f"files/{name}" not in inside
                else _member(archive, f"files/{name}")
                for name in wanted
            }
    except (
        zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, OSError, RuntimeError
    ) as error:  # fmt: skip
        cause = str(error.args[-1] if error.args else "it ends early")
        raise InputError(f"{path}: not a detscope lecture, or damaged ({cause})") from error
    if any(digest(content) != name for name, content in files.items()):
        raise InputError(f"{path}: damaged (a picture or model in it has changed)")
    if folder is None:  # Work that has grown too large to save must still come back.
        _check_size(path, script.scenes, files)
    return Lecture(script.title, script.scenes, files)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Inflate no more than the size that the archive declares, which has been checked."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("an unknown kind of compression")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _parse(path: Path, content: bytes) -> _Script:
    document = json.loads(content)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path}: made by a newer detscope (format {version}; this one reads up to {VERSION})"
        )
    try:
        return _Script.model_validate(_from_format_1(document) if version == 1 else document)
    except ValidationError as error:
        raise ValueError(first_fault(error)) from error


def _from_format_1(document: dict[str, object]) -> dict[str, object]:
    scenes = document.get("scenes")
    scenes = [*map(migrated, scenes)] if isinstance(scenes, list) else scenes
    return {**document, "version": VERSION, "scenes": scenes}


def _check_size(path: Path, scenes: tuple[Scene, ...], files: Mapping[str, bytes]) -> None:
    pictures = {p.file: p.name for scene in scenes for p in scene.pictures.values() if p.file}
    sizes = (
        max(
            unpacked_size(content, f"{path}: {pictures[name]}") if name in pictures else 0,
            len(content),
        )
        for name, content in files.items()
    )
    _refuse_over(path, sum(sizes))


def _refuse_over(path: Path, size: int) -> None:
    if size > MAX_UNPACKED:
        raise InputError(
            f"{path}: unpacks to {size / 1e9:.1f} GB, over the limit of {MAX_UNPACKED / 1e9:g} GB"
        )
