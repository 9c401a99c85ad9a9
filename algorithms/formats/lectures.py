"""Lectures: scenes in order, in one `.detscope` file.

The file is a ZIP archive of `lecture.json` and of `files/<sha256>`: each picture as a PNG of the
very pixels that were shown, and any model file of the user's. Reading it runs and unpacks nothing.
"""

import hashlib
import io
import itertools
import json
import tomllib
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from algorithms.formats.files import ChangedOnDisk, Stamp, atomic_write, naming, read_bytes
from algorithms.formats.folders import home_folder
from algorithms.formats.pictures import decode_picture, read_picture, unpacked_size
from algorithms.formats.samples import SAMPLES, SHIPPED_LECTURES
from algorithms.pipeline import Array, InputError, Value, checkpoint

VERSION = 1
MAX_UNPACKED = 2 * 10**9  # bytes, counting pictures as their pixels
MAX_SCRIPT = 20 * 10**6  # bytes of lecture.json
_SCRIPT = "lecture.json"

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
FileName = Annotated[str, Field(pattern=r"^[^./\\:\x00][^/\\:\x00]*$", max_length=200)]
Box = tuple[float, float, float, float]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class StoredPicture(_Record):
    name: str = ""
    file: Digest | None = None
    sample: str | None = None  # Only the lectures that come with detscope refer to samples.

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if self.file is None and self.sample not in SAMPLES:
            raise ValueError("a picture needs its file")
        return self


class StoredBox(_Record):
    box: Box
    label: str
    score: float = 1.0
    difficult: bool = False
    crowd: bool = False


class Scene(_Record):
    title: str = ""
    note: str = ""
    question: str = ""  # Put to the class before the scene is revealed.
    method: str
    code: str | None = (
        None  # FILE.py:NAME, if the method is the user's. It is run only if they agree.
    )
    step: str
    model: FileName | None = None  # One that the method knows, or one of `model_files`.
    model_files: dict[FileName, Digest] = {}
    settings: dict[str, Value] = {}
    pictures: dict[str, StoredPicture]  # by source: picture, second_picture
    boxes: dict[str, list[StoredBox]] = {}  # by source: truth, boxes
    marked: Box | None = None
    marked_class: str | None = None  # "" is any class; None, that of the true box there.
    selection: dict[str, JsonValue] = {}
    zooms: list[tuple[float, float, float]] = []  # zoom and centre of each panel
    build: Annotated[int, Field(ge=0)] = 0  # The one that it opens on, when it is presented.
    enlarged: str = ""  # The panel that has all the room, if any.

    @property
    def digests(self) -> set[str]:
        return {each.file for each in self.pictures.values() if each.file} | {
            *self.model_files.values()
        }


class _Script(_Record):
    format: Literal["detscope-lecture"] = "detscope-lecture"
    version: int = VERSION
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

    def model_path(self, scene: Scene) -> Path:
        """Put a scene's own model files into detscope's folder, where a method can read them."""
        folder = home_folder() / "lecture-models" / digest(repr(scene.model_files).encode())[:16]
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name, file in scene.model_files.items():
            with atomic_write(folder / name) as temporary:
                temporary.write_bytes(self.files[file])
        return folder / str(scene.model)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def encode_picture(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=3)
    return buffer.getvalue()


def shipped_lecture(name: str) -> Lecture:
    script = _Script.model_validate(tomllib.loads(SHIPPED_LECTURES[name].read_text("utf-8")))
    return Lecture(script.title, script.scenes)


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
    files, stored = dict(lecture.files), {}
    for name in {p.sample for s in lecture.scenes for p in s.pictures.values() if p.sample}:
        content = encode_picture(read_picture(SAMPLES[name].path))
        files[digest(content)] = content
        stored[name] = StoredPicture(name=SAMPLES[name].path.name, file=digest(content))

    def with_files(scene: Scene) -> Scene:
        pictures = {role: stored.get(p.sample or "", p) for role, p in scene.pictures.items()}
        return scene.model_copy(update={"pictures": pictures})

    scenes = tuple(map(with_files, lecture.scenes))
    used = {name: files[name] for scene in scenes for name in sorted(scene.digests)}
    _check_size(path, scenes, used)  # Never write what could not be opened again.
    with atomic_write(path, stamp) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        write_script(archive, lecture.title, scenes)
        for name, content in used.items():
            checkpoint()
            archive.writestr(f"files/{name}", content)


def write_script(archive: zipfile.ZipFile, title: str, scenes: tuple[Scene, ...]) -> None:
    script = _Script(title=title, scenes=scenes).model_dump_json(indent=1).encode()
    if len(script) > MAX_SCRIPT:
        raise InputError(f"the lecture's words and boxes are over {MAX_SCRIPT // 10**6} MB")
    archive.writestr(_SCRIPT, script, zipfile.ZIP_DEFLATED)


def read_lecture(path: Path, folder: Path | None = None) -> Lecture:
    """A recovery copy has a `folder` for the files that are not in the archive."""
    with naming(path), path.open("rb") as file:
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
        return _Script.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error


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
