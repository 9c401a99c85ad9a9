"""The models that a method can run: those it knows by name, and the user's own files.

Nothing is fetched unasked. `entry.missing` lists what a model still needs, be that its own file or
a backbone: each has its size in `download.size`, and `formats.downloads.fetch` gets it. Loading a
model that needs something raises `NotFetched`, whose `entries` are that same list.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from algorithms.pipeline.errors import InputError
from algorithms.pipeline.graph import Key
from algorithms.pipeline.parameters import unknown
from algorithms.pipeline.sources import Source


class Model(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """The classes that it detects."""


MODEL = Key[Model]("model")


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str


@dataclass(frozen=True)
class Download:
    source: str | HubFile  # A URL, or a file on the Hugging Face hub, whose client fetches it.
    sha256: str
    size: int  # bytes

    @property
    def url(self) -> str:
        if isinstance(file := self.source, str):
            return file
        from huggingface_hub import hf_hub_url  # Slow to import. It honours HF_ENDPOINT.

        return hf_hub_url(file.repository, file.name, revision=file.revision)


@dataclass(frozen=True)
class ModelEntry:
    name: str
    description: str
    path: Path  # Where it is, or where it will be once fetched.
    download: Download | None = None
    needs: tuple["ModelEntry", ...] = ()  # Other files that it runs on, such as a backbone.

    @property
    def missing(self) -> tuple["ModelEntry", ...]:
        """What must be fetched before it can run."""
        return tuple(e for e in (self, *self.needs) if e.download and not e.path.is_file())


class NotFetched(InputError):
    """A model needs files that are not here yet. The window offers to fetch these `entries`."""

    def __init__(self, message: str, entries: Sequence[ModelEntry]) -> None:
        super().__init__(message)
        self.entries = tuple(entries)


class NoModel(InputError):
    """The method has no model of its own, and none was named."""


@dataclass(frozen=True)
class Models:
    default: str  # Empty if the user has to name a file.
    entries: Callable[[], Sequence[ModelEntry]]
    read: Callable[[Path], Model]  # Raises InputError for a file that it cannot use.
    suffixes: tuple[str, ...]
    # All the files of a model, by name, so that a lecture can carry it.
    contents: Callable[[Path], dict[str, bytes]] = lambda path: {path.name: path.read_bytes()}
    # The same model with the class names in a file, if its own files may lack them.
    named: Callable[[Any, Path], Model] | None = None
    folders: bool = False  # May a model be a folder of such files?

    def locate(self, name_or_file: str) -> Path:
        """Find a model's file. Never touches the network."""
        entries = {entry.name: entry for entry in self.entries()}
        path = Path(name_or_file).expanduser()
        if name_or_file in entries:
            entry = entries[name_or_file]
            if entry.download and entry.missing:
                files = (f"{e.download.url} as {e.path}" for e in entry.missing if e.download)
                raise NotFetched(
                    f"model {entry.name} is not fetched yet: run `detscope models fetch "
                    f"{entry.name}`, or save {' and '.join(files)}",
                    entry.missing,
                )
            return entry.path
        if path.is_file() or (self.folders and path.is_dir()):
            return path
        by_file_name = {entry.path.name: entry.name for entry in entries.values()}
        by_file_name |= {entry.path.stem: entry.name for entry in entries.values()}
        if name_or_file in by_file_name:
            return self.locate(by_file_name[name_or_file])
        if path.suffix or len(path.parts) > 1 or not entries:
            raise InputError(f"{name_or_file}: no such model file")
        raise unknown("model", name_or_file, entries)

    def load(self, name_or_file: str | None = None, names: Path | None = None) -> Source:
        if not (name := name_or_file or self.default):
            raise NoModel(f"this method runs a file of yours: give --model FILE{self.suffixes[0]}")
        model = self.read(self.locate(name))
        return Source.of(self.named(model, names) if names and self.named else model, name)
